package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"rohrpost/internal/store"
)

const (
	// shelfLife is how long a shelf that nobody uses keeps its documents.
	shelfLife = 3 * time.Minute
	// shelfRoom bounds what stays beside the latest document, in pages.
	shelfRoom = 1000
	// So many pages' worth of memory is a document without any, and so many rows are one.
	pagesOfRecord, rowsOfPage = 4, 10
)

// Shelf keeps the documents that people are looking at, so that a long one is not
// decoded again for each key that is pressed. The zero Shelf, given its engine, is
// ready and is safe for concurrent use.
type Shelf struct {
	Engine *Engine

	mu      sync.Mutex
	records []*store.Record // the latest first
	expiry  *time.Timer
}

// Get is [Engine.Get] with the document's pages. It is never out of date. What the
// record's fields refer to is shared, and must not be changed.
func (s *Shelf) Get(ctx context.Context, id string) (*store.Record, error) {
	db := s.Engine.store
	version, err := db.Version(ctx, id)
	if err != nil {
		return nil, err
	}
	r := s.find(id)
	if r == nil || r.Version != version {
		if r, err = db.Get(ctx, id); err == nil {
			err = db.LoadPages(ctx, r)
		}
		if err != nil {
			return nil, err
		}
	}
	s.put(r)
	r = shallowCopy(r)
	s.Engine.furnish(s.Engine.Plan(), r)
	return r, nil
}

func (s *Shelf) find(id string) *store.Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.records, func(r *store.Record) bool { return r.ID == id }); i >= 0 {
		return s.records[i]
	}
	return nil
}

func (s *Shelf) put(latest *store.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	room := shelfRoom
	s.records = slices.Insert(slices.DeleteFunc(s.records, func(r *store.Record) bool {
		if r.ID != latest.ID {
			room -= bulk(r)
		}
		return r.ID == latest.ID || room < 0
	}), 0, latest)
	if s.expiry == nil {
		s.expiry = time.AfterFunc(shelfLife, s.clear)
	}
	s.expiry.Reset(shelfLife)
}

func (s *Shelf) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records = nil
}

func bulk(r *store.Record) int {
	pages := pagesOfRecord + len(r.Pages)
	for _, rows := range r.Tables {
		pages += len(rows) / rowsOfPage
	}
	return pages
}

func shallowCopy(r *store.Record) *store.Record {
	record, document := *r, *r.Document
	record.Document = &document
	return &record
}

// Preview returns a document from a [Shelf] as an edit would leave it, with its
// findings up to date. It changes neither r nor what is stored.
func (e *Engine) Preview(ctx context.Context, r *store.Record, actor string, edit Edit) (*store.Record, error) {
	f := newFlow(e.Plan(), shallowCopy(r), nil)
	e.furnish(f.plan, f.Record)
	defer writerOf(f.Record).Close() //nolint:errcheck // nothing of it is kept
	return f.Record, f.edit(ctx, actor, edit)
}
