package mapping

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"rohrpost/internal/budget"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// excerpt is the working file of a document that was split off. Readers take it
// in place of the whole file, so they see only this document's records, and
// read them with all that the whole file showed.
type excerpt[R any] struct {
	Evidence evidence `json:"evidence,omitempty"`
	Records  []R      `json:"records"`
}

const excerptSuffix = ".record"

// resume reads the document's excerpt, if it has one for this reader.
func (r *reader[R]) resume(ctx context.Context, d *doc.Document) (bool, error) {
	for _, f := range d.Files {
		if f.Role != doc.Working || f.Name != f.Parent+excerptSuffix {
			continue
		}
		whole := d.File(f.Parent)
		if whole == nil || !r.fits(*whole) {
			continue
		}
		data, err := d.ReadFile(ctx, f)
		if err != nil {
			return false, err
		}
		e := excerpt[R]{Evidence: evidence{}}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		decoder.DisallowUnknownFields()
		if decoder.Decode(&e) != nil {
			continue // a reader of another format made it
		}
		memory := budget.New(r.memory)
		records, covered := r.format.Resume(e.Records)
		if !covered {
			if records, err = r.collect(ctx, d, *whole, memory); err != nil {
				return false, err
			}
		}
		r.observe(d, e.Evidence, records...)
		return true, r.fill(ctx, d, *whole, records, e.Evidence, memory)
	}
	return false, nil
}

func (r *reader[R]) collect(ctx context.Context, d *doc.Document, f doc.File, memory *budget.Memory) (records []R, err error) {
	for record, err := range r.records(ctx, d, f, memory) {
		if err == nil {
			records, err = r.keep(records, record, memory)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return records, nil
}

// groups reads a surveyed file again, and yields the records of each document
// as soon as they are complete, in the order of their first records.
func (r *reader[R]) groups(ctx context.Context, d *doc.Document, s *survey[R]) iter.Seq2[[]R, error] {
	return func(yield func([]R, error) bool) {
		open, owners, next, memory := map[int][]R{}, s.owners, 0, budget.New(r.memory)
		for record, err := range r.records(ctx, d, s.file, memory) {
			if err == nil {
				open[owners[0]], err = r.keep(open[owners[0]], record, memory)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for owners = owners[1:]; next < len(s.sizes) && len(open[next]) == s.sizes[next]; next++ {
				if !yield(open[next], nil) {
					return
				}
				for _, done := range open[next] {
					memory.Refund(r.format.Size(done))
				}
				delete(open, next)
			}
		}
	}
}

func (r *reader[R]) parts(ctx context.Context, whole *doc.Document, surveys []*survey[R]) iter.Seq2[*doc.Document, error] {
	return func(yield func(*doc.Document, error) bool) {
		indexes := make([]doc.File, len(surveys))
		for i, s := range surveys {
			indexes[i] = s.file
		}
		byName := slices.ContainsFunc(r.attachments, func(a attachment[R]) bool { return a.name.Path != nil })
		splitter, written := NewSplitter(whole, indexes, byName), int64(0)
		for _, s := range surveys {
			for records, err := range r.groups(ctx, whole, s) {
				var part *doc.Document
				if err == nil {
					part = splitter.Part(s.file, Named(r.enclosures(records)))
					part.File(s.file.Name).Spent = true
					err = r.furnish(ctx, part, s, records, &written)
				}
				if err != nil {
					yield(nil, fmt.Errorf("%s: %w", s.file.Name, err))
					return
				}
				if !yield(part, nil) {
					return
				}
			}
		}
		if rest := splitter.Rest(); rest != nil {
			yield(rest, nil)
		}
	}
}

// furnish gives a part its excerpt and its values.
func (r *reader[R]) furnish(ctx context.Context, part *doc.Document, s *survey[R], records []R, written *int64) error {
	data, err := json.Marshal(excerpt[R]{s.evidence, records})
	if err != nil {
		return err
	}
	// What surrounds the records is repeated in every excerpt.
	if *written += int64(len(data)); *written > int64(r.limits.Unpacked) {
		return fault.Limit("unpacked", "the records, each with what surrounds them, come to more than %s", r.limits.Unpacked)
	}
	f := doc.File{Name: s.file.Name + excerptSuffix, Role: doc.Working, Parent: s.file.Name, Spent: true}
	if _, err := part.AddFile(ctx, f, doc.Bytes(data)); err != nil {
		return err
	}
	return r.fill(ctx, part, s.file, records, s.evidence, budget.New(r.memory))
}
