package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/pause"
	"rohrpost/internal/store"
)

const (
	// slice is how long a job's documents wait behind each other before the rest
	// go back to the queue, so that priorities hold and all cores work.
	slice = 200 * time.Millisecond
	// jobTime is what a job should take with its exports, and fewestInJob what it
	// takes on however slow they are.
	jobTime     = time.Second
	fewestInJob = 4
	// A crash in company proves nothing. After the first, a document runs in a job of
	// its own; after inCompany, with nothing beside it; and it fails after whileAlone more.
	inCompany, whileAlone = 2, 4
)

func (w *Worker) work(ctx context.Context, job store.Job) {
	w.active.Add(1)
	defer w.active.Add(-1)
	size, company := len(job.Documents), w.company.RLocker()
	if job.Crashes > 0 {
		size = 1
	}
	if job.Crashes >= inCompany {
		company = &w.company
	}
	for job.Documents = range slices.Chunk(job.Documents, size) {
		company.Lock()
		w.workGroup(ctx, job)
		company.Unlock()
	}
}

// workGroup reads its documents one after the other, then delivers them all at
// once, so that they share their commits and their syncs.
func (w *Worker) workGroup(ctx context.Context, job store.Job) {
	if w.stopping.Err() != nil {
		return // the documents get new jobs when the instance is retired
	}
	plan, done := w.borrowPlan()
	defer done()
	g := &group{Worker: w, lease: w.queue.Lease(job)}
	pace := w.paceOf(job.Scenario)
	most := int(pace.Load()) // a claim that is made again must be the same
	if w.patiently(ctx, func(ctx context.Context) (err error) {
		if g.paused, err = w.store.ExportsPaused(ctx); err == nil {
			g.unstarted, err = g.lease.Claim(ctx, most)
		}
		return err
	}) != nil || len(g.unstarted) == 0 {
		return
	}
	w.furnish(plan, g.unstarted...)

	began := time.Now()
	taken, reading := g.run(ctx, plan)
	fit := func(allowed, took time.Duration) int64 {
		return int64(len(taken)) * int64(allowed) / int64(max(took, time.Millisecond))
	}
	pace.Store(max(fewestInJob, min(fit(slice, reading), fit(jobTime, time.Since(began)))))
	w.openGates(ctx, plan, taken...)
}

// group is the documents of one job.
type group struct {
	*Worker

	lease  store.Lease
	paused string // why nothing may be exported

	mu        sync.Mutex
	unstarted []*store.Record
}

// run returns the documents that it took on, and how long it took to read them.
func (g *group) run(ctx context.Context, plan *config.Plan) (taken []*store.Record, took time.Duration) {
	began := time.Now()
	// Reading can be done again, so it ends as soon as we are told to stop. A
	// delivery is given time to finish.
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.stopping, cancel)()

	var wg sync.WaitGroup
	ready := make(chan struct{})
	release := sync.OnceFunc(func() {
		g.handBack(ctx)
		close(ready)
	})
	timer := time.AfterFunc(slice, release)
	defer timer.Stop()
	for r := g.next(reading); r != nil; r = g.next(reading) {
		f := newFlow(plan, r, g.Worker)
		blobs := f.Blobs()
		err := g.begin(reading, f)
		wg.Go(func() {
			<-ready
			g.end(ctx, f, err, blobs)
		})
		taken = append(taken, r)
	}
	took = time.Since(began)
	release()
	wg.Wait()
	return taken, took
}

func (g *group) next(ctx context.Context) *store.Record {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.unstarted) == 0 || ctx.Err() != nil {
		return nil
	}
	r := g.unstarted[0]
	g.unstarted = g.unstarted[1:]
	return r
}

// handBack returns the unstarted documents to the queue.
func (g *group) handBack(ctx context.Context) {
	g.mu.Lock()
	rest := g.unstarted
	g.unstarted = nil
	g.mu.Unlock()
	g.giveUp(ctx, rest...)
}

func (g *group) giveUp(ctx context.Context, records ...*store.Record) {
	if len(records) == 0 {
		return
	}
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID
	}
	// If even this fails we are stopping, and they are recovered as after a crash.
	_ = g.patiently(ctx, func(ctx context.Context) error { return g.lease.Return(ctx, ids) })
}

// begin takes a document as far as it goes without touching a target.
func (g *group) begin(ctx context.Context, f *flow) error {
	f.Config = f.plan.Version
	switch {
	case f.missing != nil:
		return fault.Permanent(f.missing)
	case f.Crashes >= inCompany+whileAlone:
		stop(f.Record, "", doc.Failed, keptCrashing.With("count", strconv.Itoa(f.Crashes-inCompany)))
		return nil
	}
	if err := g.store.LoadPages(ctx, f.Record); err != nil {
		return abandon(err)
	}
	err := f.advance(ctx)
	if err != nil && ctx.Err() != nil {
		return abandon(err)
	}
	return err
}

// end delivers the document if it is ready, and commits where it has stopped.
// blobs are those that it had when it was claimed.
func (g *group) end(ctx context.Context, f *flow, err error, blobs []string) {
	writer := writerOf(f.Record)
	defer writer.Close() //nolint:errcheck // what matters was synced by the commit
	switch {
	case err != nil || f.State != doc.Running:
	case g.paused != "" && len(f.scenario.Targets)+len(f.scenario.AfterExport) > 0:
		err = fault.Unavailable(fmt.Errorf("exports wait for `rohrpost exports resume`: %s", g.paused), time.Minute)
	default:
		if err = g.deliver(ctx, f); err != nil && ctx.Err() != nil {
			err = abandon(err)
		}
	}
	if err != nil && !errors.Is(err, errAbandoned) {
		g.logStumble(ctx, f, err)
		f.stumble(err)
		err = nil
	}
	if err == nil && f.Unsaved() {
		err = g.commit(ctx, f)
	}
	if err != nil {
		if !errors.Is(err, store.ErrStale) && g.stopping.Err() == nil {
			g.log.ErrorContext(ctx, "a document goes back in the queue", "document", f.ID, "error", err)
			pause.For(g.stopping, time.Second)
		}
		g.giveUp(ctx, f.Record)
		return
	}
	g.moved.Store(time.Now().UnixMilli())
	kept := f.Blobs()
	g.discard(ctx, slices.DeleteFunc(append(blobs, writer.Made()...), func(name string) bool { return slices.Contains(kept, name) }))
}

func (w *Worker) logStumble(ctx context.Context, f *flow, err error) {
	if fault.ClassOf(err) == fault.ClassUnavailable {
		return // it is said once for the target, not for each document
	}
	log := w.log.With("document", f.ID, "input", f.Input, "error", err)
	if c, ok := errors.AsType[*crash](err); ok {
		log.ErrorContext(ctx, "a component crashed", "stack", string(c.stack))
		return
	}
	log.InfoContext(ctx, "a document met an error")
}
