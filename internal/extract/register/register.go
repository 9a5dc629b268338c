// Package register remembers which document was the first to show something, such
// as an invoice number. A document that was rejected or has failed gives way to the next.
package register

import (
	"context"
	"slices"
	"strings"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/company"
)

// Entry is what is kept of a document.
type Entry struct {
	ID     string
	IBAN   string
	Origin string // the batch and the file that its bytes came in
	Input  string
}

// vacated is the origin of a place that a document has given up. It stays only as
// the way to its successor.
const vacated = "-"

// EntryOf describes a document.
func EntryOf(d *doc.Document) Entry {
	return Entry{ID: d.ID, IBAN: checkdigit.Compact(d.Get("iban").String()), Input: d.Input}
}

func (e Entry) encode() string { return strings.Join([]string{e.ID, e.IBAN, e.Origin, e.Input}, "\n") }

func decode(value string) Entry {
	parts := append(strings.SplitN(value, "\n", 4), "", "", "")
	return Entry{parts[0], parts[1], parts[2], parts[3]}
}

// Suppliers returns every name under which the document's supplier may have been
// seen: an e-invoice may have a VAT id where its scan has only a name.
func Suppliers(d *doc.Document) (names []string) {
	for _, name := range [][2]string{
		{"id", d.Get("supplier_id").String()},
		{"vat", checkdigit.Compact(d.Get("seller_vat_id").String())},
		{"name", company.Key(d.Get("seller_name").String())},
	} {
		if name[1] != "" {
			names = append(names, name[0]+":"+name[1])
		}
	}
	return names
}

// Register is one space of the memory. A key belongs to one document for good; the
// successor of one that no longer counts gets a key of its own, named after it. So
// each step is a single claim, and of two instances that check at once one is first.
type Register struct {
	Memory component.Memory
	Space  string
}

func successor(key string, of Entry) string { return key + "\n" + of.ID }

// Claim enters a document under the keys that are free, and returns for each the
// other document that holds it, or the zero Entry.
func (r Register) Claim(ctx context.Context, me Entry, keys []string) ([]Entry, error) {
	return r.holders(ctx, me, keys, func(keys ...string) ([]string, error) {
		return r.Memory.Claim(ctx, r.Space, me.encode(), keys...)
	})
}

// Look is [Register.Claim] without entering anything.
func (r Register) Look(ctx context.Context, me Entry, keys []string) ([]Entry, error) {
	return r.holders(ctx, me, keys, func(keys ...string) ([]string, error) { return r.get(ctx, keys) })
}

func (r Register) get(ctx context.Context, keys []string) (values []string, err error) {
	values = make([]string, len(keys))
	for i := 0; i < len(keys) && err == nil; i++ {
		values[i], err = r.Memory.Get(ctx, r.Space, keys[i])
	}
	return values, err
}

func (r Register) holders(ctx context.Context, me Entry, keys []string, take func(...string) ([]string, error)) ([]Entry, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	values, err := take(keys...)
	if err != nil {
		return nil, err
	}
	holders := make([]Entry, len(keys))
	for i, key := range keys {
		if holders[i], err = r.holder(ctx, me, key, values[i], take); err != nil {
			return nil, err
		}
	}
	return holders, nil
}

// holder follows a key past the documents that no longer count, and past me: if I
// failed and am now retried, another may have taken my place meanwhile.
func (r Register) holder(ctx context.Context, me Entry, key, value string, take func(...string) ([]string, error)) (Entry, error) {
	for value != "" {
		entry := decode(value)
		switch {
		case entry.Origin == vacated:
		case entry.ID == me.ID:
			take = func(keys ...string) ([]string, error) { return r.get(ctx, keys) }
		default:
			if state, err := r.Memory.State(ctx, entry.ID); err != nil || state != doc.Rejected && state != doc.Failed {
				return entry, err
			}
		}
		key = successor(key, entry)
		values, err := take(key)
		if err != nil {
			return Entry{}, err
		}
		value = values[0]
	}
	return Entry{}, nil
}

// Amend follows a person's corrections: it frees what the document held under the
// old keys, and enters it under the new ones.
func (r Register) Amend(ctx context.Context, me Entry, old, keys []string) error {
	for _, key := range old {
		if err := r.release(ctx, me, key, slices.Contains(keys, key)); err != nil {
			return err
		}
	}
	_, err := r.Claim(ctx, me, keys)
	return err
}

// release frees my place in the line of a key's holders, or brings its entry up to date if
// I keep it.
func (r Register) release(ctx context.Context, me Entry, key string, keep bool) error {
	for {
		value, err := r.Memory.Get(ctx, r.Space, key)
		if err != nil || value == "" {
			return err
		}
		entry := decode(value)
		if entry.ID == me.ID && entry.Origin != vacated {
			break
		}
		key = successor(key, entry)
	}
	next, err := r.Memory.Get(ctx, r.Space, successor(key, me))
	switch {
	case err != nil:
		return err
	case keep:
		return r.Memory.Put(ctx, r.Space, key, me.encode())
	case next != "":
		return r.Memory.Put(ctx, r.Space, key, Entry{ID: me.ID, Origin: vacated}.encode())
	}
	return r.Memory.Put(ctx, r.Space, key, "")
}
