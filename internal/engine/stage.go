package engine

import (
	"context"
	"slices"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/pause"
	"rohrpost/internal/store"
)

// Batch is a batch as a client sees it.
type Batch struct {
	ID    string
	Stage doc.Stage
	// Reason is that of the first document that failed or was rejected.
	Reason    i18n.Message
	Documents []*store.Record
}

// Batch returns a batch with the documents that arrived in it or joined it.
func (e *Engine) Batch(ctx context.Context, id string) (Batch, error) {
	members, err := e.store.Members(ctx, id)
	if err != nil {
		return Batch{}, err
	}
	e.furnish(e.Plan(), members...)
	b := Batch{ID: id, Reason: firstFailure(members), Documents: members}
	var states []doc.State
	gathering := false
	for _, r := range members {
		// A member that only waits for the others must not hide what they need.
		if r.State == doc.Held && r.Reason.Code == awaitsBatch {
			gathering = true
		} else {
			states = append(states, r.State)
		}
	}
	if b.Stage = doc.StageOf(states...); gathering && b.Stage != doc.StageVerification && !slices.Contains(states, doc.Failed) {
		b.Stage = doc.StageProcessing
	}
	return b, nil
}

// Only returns the batch with the documents that someone sees, and with a reason
// that tells nothing of the others.
func (b Batch) Only(sees func(*store.Record) bool) Batch {
	b.Documents = slices.DeleteFunc(slices.Clone(b.Documents), func(r *store.Record) bool { return !sees(r) })
	b.Reason = firstFailure(b.Documents)
	return b
}

func firstFailure(members []*store.Record) i18n.Message {
	for _, r := range members {
		if r.State == doc.Failed || r.State == doc.Rejected {
			return r.Reason
		}
	}
	return i18n.Message{}
}

// otherInstances is how often a wait looks for what other processes have done.
const otherInstances = 100 * time.Millisecond

// AwaitBatch is [Engine.Batch], but holds the answer for up to wait while the
// stage is processing.
func (e *Engine) AwaitBatch(ctx context.Context, id string, wait time.Duration) (Batch, error) {
	deadline := time.Now().Add(wait)
	for time.Now().Before(deadline) {
		changed, looked := e.store.Changed(), time.Now()
		processing, err := e.store.Processing(ctx, id)
		if err != nil {
			return Batch{}, err
		}
		if !processing {
			if b, err := e.Batch(ctx, id); err != nil || b.Stage != doc.StageProcessing {
				return b, err
			}
		}
		// A large batch on a busy server is not looked at again at every change.
		pause.For(ctx, min(8*time.Since(looked), time.Until(deadline)))
		pause.Unless(ctx, changed, min(otherInstances, time.Until(deadline)))
	}
	return e.Batch(ctx, id)
}
