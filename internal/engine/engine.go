// Package engine is the life of a document, from its acceptance to its clean-up.
// It knows no component by name.
//
// An [Engine] takes documents in and carries out what people decide; it needs no
// running [Worker] for that, so commands work beside a server. [Try] goes
// through the same steps as a worker, and stores nothing.
package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"rohrpost/internal/blob"
	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/pause"
	"rohrpost/internal/store"
)

// Engine is safe for concurrent use.
type Engine struct {
	store *store.Store
	blobs *blob.Store
	log   *slog.Logger
	gate  sync.Mutex
	plan  atomic.Pointer[config.Plan]
}

// New returns an engine that follows plan.
func New(plan *config.Plan, s *store.Store, blobs *blob.Store, log *slog.Logger) *Engine {
	e := &Engine{store: s, blobs: blobs, log: log}
	e.plan.Store(plan)
	return e
}

// Plan returns the configuration that is in force.
func (e *Engine) Plan() *config.Plan { return e.plan.Load() }

// Store returns the database, for what only reads it or is no matter of documents.
func (e *Engine) Store() *store.Store { return e.store }

// Get returns a document with its catalog. Its files can be read; its pages are
// there after [store.Store.LoadPages].
func (e *Engine) Get(ctx context.Context, id string) (*store.Record, error) {
	r, err := e.store.Get(ctx, id)
	if err == nil {
		e.furnish(e.Plan(), r)
	}
	return r, err
}

// List is [store.Store.List], with documents as [Engine.Get] returns them.
func (e *Engine) List(ctx context.Context, f store.Filter) ([]*store.Record, error) {
	records, err := e.store.List(ctx, f)
	e.furnish(e.Plan(), records...)
	return records, err
}

// Search is [store.Store.Search], with documents as [Engine.Get] returns them.
func (e *Engine) Search(ctx context.Context, text string, f store.Filter) ([]*store.Record, error) {
	records, err := e.store.Search(ctx, text, f)
	e.furnish(e.Plan(), records...)
	return records, err
}

// All yields what [Engine.List] would return, a few documents in memory at a time.
func (e *Engine) All(ctx context.Context, f store.Filter) iter.Seq2[*store.Record, error] {
	const pageSize = 500
	return func(yield func(*store.Record, error) bool) {
		for left := cmp.Or(f.Limit, math.MaxInt); left > 0; left -= pageSize {
			f.Limit = min(left, pageSize)
			records, err := e.List(ctx, f)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, r := range records {
				if f.Before = r.ID; !yield(r, nil) {
					return
				}
			}
			if len(records) < pageSize {
				return
			}
		}
	}
}

// furnish gives records what the store knows nothing of.
func (e *Engine) furnish(plan *config.Plan, records ...*store.Record) {
	for _, r := range records {
		r.Storage = e.blobs.NewWriter()
		if r.Catalog = plan.Catalogs.Get(r.CatalogName); r.Catalog == nil && r.CatalogName != "" {
			r.Catalog = r.ImpliedCatalog(r.CatalogName)
		}
	}
}

// writerOf returns the storage that [Engine.furnish] gave a record.
func writerOf(r *store.Record) *blob.Writer {
	writer, _ := r.Storage.(*blob.Writer)
	return writer
}

// discard deletes those of the blobs that no document refers to any more. What it
// misses is swept later.
func (e *Engine) discard(ctx context.Context, blobs []string) {
	unused, err := e.store.UnusedBlobs(ctx, blobs)
	for _, name := range unused {
		err = errors.Join(err, e.blobs.Remove(ctx, name))
	}
	if err != nil && ctx.Err() == nil {
		e.log.WarnContext(ctx, "files that are no longer needed could not be removed", "error", err)
	}
}

// patiently repeats a write while the database is away or its disk is full. It
// tries once even if ctx has ended, so that finished work is not thrown away.
func (e *Engine) patiently(ctx context.Context, write func(context.Context) error) error {
	const firstWait = 20 * time.Millisecond
	for wait := firstWait; ; wait = min(2*wait, time.Second) {
		err := write(context.WithoutCancel(ctx))
		if err == nil || errors.Is(err, store.ErrStale) {
			return err
		}
		if wait == firstWait {
			e.log.ErrorContext(ctx, "the database takes no writes; work pauses until it does", "error", err)
		}
		if !pause.For(ctx, wait) {
			return err
		}
	}
}

func withoutWorkingFiles(files []doc.File) []doc.File {
	return slices.DeleteFunc(slices.Clone(files), func(f doc.File) bool { return f.Role == doc.Working })
}
