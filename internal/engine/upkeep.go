package engine

import (
	"context"
	"time"

	"rohrpost/internal/pause"
)

const (
	heartbeat = time.Second
	// deadAfter is the silence after which an instance's work goes to the others.
	deadAfter = 5 * time.Second

	tidyEvery  = 5 * time.Second
	sweepEvery = 6 * time.Hour
	trimEvery  = 10 * time.Minute
	// copyLife is how long an unused copy of a blob in a bucket stays on this machine.
	copyLife = 3 * time.Hour
	// lostAfter is how long a document may wait beside idle workers before its job
	// is taken for lost.
	lostAfter = 5 * time.Second
	// longestWrite is the longest that a blob may take from its first byte to the
	// commit that refers to it.
	longestWrite = 7 * 24 * time.Hour
)

// pulse keeps our heartbeat and listens for the others'.
func (w *Worker) pulse(ctx context.Context) {
	heard, last := time.Now(), time.Now()
	for pause.For(ctx, heartbeat) {
		beat, cancel := context.WithTimeout(ctx, deadAfter)
		err := w.store.Heartbeat(beat, w.id, w.Report())
		cancel()
		// After a gap of our own, the others may have been cut off just as we were.
		if err != nil || time.Since(last) > deadAfter/2 {
			heard = time.Now()
		}
		if last = time.Now(); w.store.Shared() && time.Since(heard) > deadAfter/2 {
			w.background.Go(func() { w.complain(ctx, "look for dead instances", w.retireSilent(ctx, deadAfter)) })
		}
	}
}

// retireSilent hands the work of instances that have been silent so long to the rest.
func (w *Worker) retireSilent(ctx context.Context, silence time.Duration) error {
	instances, err := w.store.Instances(ctx)
	if err != nil {
		return err
	}
	var dead []string
	for _, instance := range instances {
		if instance.ID != w.id && instance.Silence > silence {
			dead = append(dead, instance.ID)
		}
	}
	if len(dead) == 0 {
		if orphaned, err := w.store.Orphaned(ctx); !orphaned {
			return err
		}
	}
	recovered, err := w.store.Retire(ctx, dead...)
	if recovered > 0 {
		w.log.InfoContext(ctx, "documents that were interrupted are due again", "count", recovered)
	}
	return err
}

// wakeDeferred queues deferred documents on time.
func (w *Worker) wakeDeferred(ctx context.Context) {
	const longest, shortest = 250 * time.Millisecond, 10 * time.Millisecond
	for wait := time.Duration(0); pause.For(ctx, wait); {
		due, err := w.store.NextDue(ctx, w.served())
		switch wait = longest; {
		case err != nil || due.IsZero():
		case due.After(time.Now()):
			wait = min(longest, time.Until(due))
		default:
			if w.store.WakeDue(ctx, time.Now()) == nil {
				wait = shortest
			}
		}
	}
}

func (w *Worker) keepHouse(ctx context.Context) {
	var swept, trimmed time.Time
	for ok := true; ok; ok = pause.For(ctx, tidyEvery) {
		w.complain(ctx, "tidy up", w.Tidy(ctx))
		w.complain(ctx, "look for lost jobs", w.findLostJobs(ctx))
		if time.Since(trimmed) > trimEvery {
			trimmed = time.Now()
			w.complain(ctx, "remove copies of files", w.blobs.TrimCopies(time.Now().Add(-copyLife)))
		}
		if time.Since(swept) > sweepEvery {
			swept = time.Now()
			w.complain(ctx, "sweep", w.sweep(ctx))
		}
	}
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

func (w *Worker) complain(ctx context.Context, task string, err error) {
	if err != nil && ctx.Err() == nil {
		w.log.WarnContext(ctx, "upkeep failed and will be tried again", "task", task, "error", err)
	}
}

// findLostJobs is the net under the queue: a job can be lost if the database
// goes away in the moment that it is fetched.
func (w *Worker) findLostJobs(ctx context.Context) error {
	if w.active.Load() > 0 || time.Since(time.UnixMilli(w.moved.Load())) < lostAfter {
		return nil
	}
	for _, scenario := range w.served() {
		since, err := w.store.WaitingSince(ctx, scenario)
		if err != nil {
			return err
		}
		if !since.IsZero() && time.Since(since) > lostAfter {
			return w.store.RebuildQueue(ctx)
		}
	}
	return nil
}

// sweep removes the blobs that a crash left behind: those that no document refers
// to and that no living instance can still be about to commit.
func (w *Worker) sweep(ctx context.Context) error {
	instances, err := w.store.Instances(ctx)
	if err != nil || len(instances) == 0 {
		return err
	}
	before := time.Now().Add(-longestWrite)
	// Among several instances, one that was struck off may only be frozen.
	if started := instances[0].Started; !w.store.Shared() && started.After(before) {
		before = started
	}
	old, err := w.blobs.Before(ctx, before)
	if err != nil {
		return err
	}
	w.discard(ctx, old)
	return w.store.DropStacks(ctx, time.Now().Add(-stackLife))
}
