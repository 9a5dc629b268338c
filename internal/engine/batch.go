package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// stackLife is how long after its latest document a stack can still be joined,
// where the scenario sets no waiting time.
const stackLife = time.Hour

// enrol puts a record into the open batch for a key, opening one if need be.
func enrol(tx *store.Tx, r *store.Record, key string, batching config.Batching, limits doc.Limits) error {
	stack, err := tx.Stack(r.Scenario, key)
	if err != nil {
		return err
	}
	now := time.Now()
	if !stack.Closes.After(now) {
		*stack = store.Stack{Batch: store.NewID(), Closes: now.Add(batching.Wait)}
	}
	if stack.Size >= limits.BatchDocuments {
		stop(r, "", doc.Failed, i18n.Verbatim(batchTooLarge(limits).Error()))
		return nil
	}
	switch stack.Size++; {
	case stack.Size == batching.Size:
		stack.Closes = now.Add(-time.Millisecond)
	case batching.Wait == 0:
		stack.Closes = now.Add(stackLife)
	}
	r.Batch, r.Grouped = stack.Batch, true
	return nil
}

// join sends the document back to the queue, since its new batch may be another
// instance's.
func (w *Worker) join(ctx context.Context, f *flow, key string) error {
	if err := writerOf(f.Record).Sync(ctx); err != nil {
		return abandon(err)
	}
	if f.Arrival == "" {
		f.Arrival = f.Batch
	}
	resume(f.Record)
	f.Instance = ""
	return abandon(w.store.Write(ctx, again(f.Record, func(tx *store.Tx) error {
		if err := enrol(tx, f.Record, "by:"+key, f.scenario.Batch, f.plan.Limits); err != nil {
			return err
		}
		f.Log("", joinedBatch.With("batch", f.Batch))
		return tx.Save(f.Record)
	})))
}

// again makes a write that changes a record safe to run a second time.
func again(r *store.Record, write func(*store.Tx) error) func(*store.Tx) error {
	record, document := *r, *r.Document
	return func(tx *store.Tx) error {
		*r, *r.Document = record, document
		return write(tx)
	}
}

func (w *Worker) gather(ctx context.Context, f *flow) error {
	batching := f.scenario.Batch
	if !f.Grouped || !batching.Gathers() {
		return nil
	}
	closes, err := w.closes(ctx, batching, f.Batch)
	switch {
	case err != nil:
		return abandon(err)
	case closes.After(time.Now()):
		f.Due = closes
		stop(f.Record, "", doc.Deferred, awaitsBatch.With())
	case batching.Together:
		stop(f.Record, "", doc.Held, awaitsBatch.With())
	}
	return nil
}

func (e *Engine) closes(ctx context.Context, batching config.Batching, batch string) (time.Time, error) {
	if batching.Wait == 0 {
		return time.Time{}, nil
	}
	return e.store.Closes(ctx, batch)
}

// openGates lets the batches of the given documents go on, if these were what
// the others waited for. Whoever commits last sees that; upkeep looks again in
// case they died just then.
func (e *Engine) openGates(ctx context.Context, plan *config.Plan, records ...*store.Record) {
	if !slices.ContainsFunc(plan.Scenarios, func(s *config.Scenario) bool { return s.Batch.Gathers() }) {
		return
	}
	seen := map[string]bool{}
	for _, r := range records {
		if r.Grouped && !seen[r.Batch] {
			seen[r.Batch] = true
			e.tryGate(ctx, plan, r.Batch)
		}
	}
}

func (e *Engine) tryGate(ctx context.Context, plan *config.Plan, batch string) {
	// Of several that send on a batch at once, all but one would work in vain.
	e.gate.Lock()
	defer e.gate.Unlock()
	if err := e.openGate(ctx, plan, batch); err != nil && !errors.Is(err, store.ErrStale) && ctx.Err() == nil {
		e.log.WarnContext(ctx, "a batch could not be sent on", "batch", batch, "error", err)
	}
}

func (e *Engine) openGate(ctx context.Context, plan *config.Plan, batch string) error {
	names, err := e.store.GatheredIn(ctx, batch)
	if err != nil {
		return err
	}
	for _, name := range names {
		scenario, err := plan.Scenario(name)
		if err != nil {
			return err
		}
		switch complete, err := e.isComplete(ctx, scenario.Batch, batch); {
		case err != nil:
			return err
		case complete:
			if err := e.sendOn(ctx, plan, scenario, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Engine) isComplete(ctx context.Context, batching config.Batching, batch string) (bool, error) {
	closes, err := e.closes(ctx, batching, batch)
	if err != nil || closes.After(time.Now()) {
		return false, err
	}
	if !batching.Together {
		return true, nil
	}
	straggling, err := e.store.Straggling(ctx, batch)
	return !straggling, err
}

// sendOn merges and releases a batch's waiting members in one commit.
func (e *Engine) sendOn(ctx context.Context, plan *config.Plan, scenario *config.Scenario, batch string) error {
	members, err := e.store.Gathered(ctx, batch, scenario.Name)
	if err != nil {
		return err
	}
	// One that a person is holding stays, and keeps the others if they go together.
	heldByPerson := func(r *store.Record) bool { return r.Reason.Code != awaitsBatch }
	if scenario.Batch.Together && slices.ContainsFunc(members, heldByPerson) {
		return nil
	}
	members = slices.DeleteFunc(members, heldByPerson)
	e.furnish(plan, members...)
	for _, r := range members {
		enter(r, store.Preparing)
		resume(r)
	}
	if scenario.Batch.Merge != nil {
		if err := e.merge(ctx, plan, scenario, members); err != nil {
			return err
		}
	}
	return e.store.Save(ctx, members...)
}
