package engine

import (
	"context"
	"time"

	"rohrpost/internal/pause"
	"rohrpost/internal/store"
)

// Search is [store.Store.Search], with documents as [Engine.Get] returns them.
func (e *Engine) Search(ctx context.Context, text string, f store.Filter) ([]*store.Record, error) {
	records, err := e.store.Search(ctx, text, f)
	e.furnish(e.Plan(), records...)
	return records, err
}

// indexEvery lets most documents finish before they are indexed for the first time.
const indexEvery = 2 * time.Second

// Attend does the upkeep that only a server needs, until ctx ends. It follows the
// history, so that no search has much to catch up on, and lets uploads expire.
func (w *Worker) Attend(ctx context.Context) {
	for ok := true; ok; ok = pause.For(ctx, indexEvery) {
		w.complain(ctx, "index", w.store.Index(ctx))
		w.complain(ctx, "expire uploads", w.ExpireUploads(ctx, time.Now()))
	}
}
