package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"rohrpost/internal/doc"
)

// Get returns a document's record, without its pages.
func (s *Store) Get(ctx context.Context, id string) (*Record, error) {
	r, err := first(ctx, s, scanRecord, "SELECT "+recordColumns+" FROM documents WHERE id = $1", storable(id))
	if err == nil && r == nil {
		return nil, fmt.Errorf("document %s: %w", id, ErrNotFound)
	}
	return r, err
}

// Version returns a document's present version, without reading the document.
func (s *Store) Version(ctx context.Context, id string) (int64, error) {
	version, err := first(ctx, s, column[int64], "SELECT version FROM documents WHERE id = $1", storable(id))
	if err == nil && version == 0 {
		err = fmt.Errorf("document %s: %w", id, ErrNotFound)
	}
	return version, err
}

// LoadPages fills in the record's pages, if it has any.
func (s *Store) LoadPages(ctx context.Context, r *Record) error {
	if !r.HasPages || r.Pages != nil {
		return nil
	}
	body, err := first(ctx, s, column[[]byte], "SELECT body FROM pages WHERE document = $1", r.ID)
	if err != nil || body == nil {
		return err
	}
	err = decodeBody(body, &r.Pages)
	r.stored.pages = r.Pages
	return err
}

// Filter chooses documents. What is left empty does not restrict.
type Filter struct {
	IDs       []string
	State     doc.State
	Scenarios []string
	Sender    string
	// Updated keeps those that were changed at or after it.
	Updated time.Time
	// Before continues a list after the document with this id.
	Before string
	Limit  int
}

// List returns the documents that pass the filter, newest first, without their pages.
func (s *Store) List(ctx context.Context, f Filter) ([]*Record, error) {
	conditions, args := []string{"1 = 1"}, []any{}
	where := func(given bool, condition string, arg any) {
		if given {
			args = append(args, arg)
			conditions = append(conditions, strings.ReplaceAll(condition, "$0", fmt.Sprint("$", len(args))))
		}
	}
	if f.State != "" && f.State != doc.Done {
		conditions = append(conditions, isOpen)
		if f.State != doc.Deferred {
			conditions = append(conditions, "due = 0")
		}
	}
	where(f.IDs != nil, "id "+s.anyOf(0), s.list(f.IDs))
	where(f.State != "", "state = $0", string(f.State))
	where(len(f.Scenarios) > 0, "scenario "+s.anyOf(0), s.list(f.Scenarios))
	where(f.Sender != "", "sender = $0", f.Sender)
	where(!f.Updated.IsZero(), "updated >= $0", millis(f.Updated))
	where(f.Before != "", "id < $0", storable(f.Before))
	ids := "SELECT id FROM documents WHERE " + strings.Join(conditions, " AND ") + " ORDER BY id DESC"
	if f.Limit > 0 {
		ids += fmt.Sprint(" LIMIT ", f.Limit)
	}
	// Choosing the ids first lets an index do the sorting without reading any body.
	return all(ctx, s, scanRecord, "SELECT "+recordColumns+" FROM documents WHERE id IN ("+ids+") ORDER BY id DESC", args...)
}

// isOpen must be spelled out for a query to use the index of open documents.
const isOpen = "state <> 'done'"

// Delivered returns the batch for each of the delivery keys that is known.
func (tx *Tx) Delivered(keys []string) (map[string]string, error) {
	return pairs(tx.ctx, tx, `SELECT delivery_key, CASE arrival WHEN '' THEN batch ELSE arrival END FROM documents
		WHERE delivery_key IS NOT NULL AND delivery_key `+tx.store.anyOf(1), tx.store.list(keys))
}

// Expired returns up to limit documents whose files have been kept long enough.
func (s *Store) Expired(ctx context.Context, now time.Time, limit int) ([]*Record, error) {
	return all(ctx, s, scanRecord, "SELECT "+recordColumns+" FROM documents WHERE expires > 0 AND expires <= $1 LIMIT $2", millis(now), limit)
}

// NextDue returns when the first deferred document of the scenarios is due, or
// the zero time.
func (s *Store) NextDue(ctx context.Context, scenarios []string) (time.Time, error) {
	due, err := first(ctx, s, column[int64], "SELECT due FROM documents WHERE "+isOpen+" AND state = 'deferred' AND scenario "+s.anyOf(1)+
		" ORDER BY due LIMIT 1", s.list(scenarios))
	return fromMillis(due), err
}

// Busy reports whether a document of the scenarios is waiting, running, or due
// by the given time.
func (s *Store) Busy(ctx context.Context, scenarios []string, dueBy time.Time) (bool, error) {
	return exists(ctx, s, "documents WHERE "+isOpen+
		" AND state IN ('waiting', 'running', 'deferred') AND due <= $1 AND scenario "+s.anyOf(2), millis(dueBy), s.list(scenarios))
}

// WaitingSince returns since when the scenario's oldest waiting document has
// been waiting, or the zero time.
func (s *Store) WaitingSince(ctx context.Context, scenario string) (time.Time, error) {
	since, err := first(ctx, s, column[int64], "SELECT updated FROM documents WHERE "+isOpen+
		" AND state = 'waiting' AND due = 0 AND scenario = $1 ORDER BY id LIMIT 1", scenario)
	return fromMillis(since), err
}
