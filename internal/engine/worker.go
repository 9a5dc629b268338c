package engine

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"rohrpost/internal/config"
	"rohrpost/internal/pause"
	"rohrpost/internal/store"
)

// grace is how long deliveries under way may take once the worker is told to stop.
const grace = 20 * time.Second

// Worker is one running instance: it takes jobs, keeps a heartbeat and does the
// upkeep. Its sources run while [Worker.Watch] or [Worker.Collect] does.
type Worker struct {
	*Engine

	id      string
	only    []string // the scenarios that it is limited to, if any
	queue   *store.Queue
	sources gauges
	targets gauges

	stopping   context.Context
	stop       context.CancelFunc
	stopPulse  context.CancelFunc
	background sync.WaitGroup

	company  sync.RWMutex // is shared by all jobs but one that must run alone
	alerting sync.Mutex
	active   atomic.Int64
	moved    atomic.Int64 // when a document last stopped, in Unix milliseconds

	mu       sync.Mutex
	paces    map[string]*atomic.Int64
	borrowed *sync.WaitGroup // the users of the plan that is in force
	replaced chan struct{}   // is closed when it no longer is
}

// Start begins to work on the given scenarios, or on all.
func (e *Engine) Start(ctx context.Context, scenarios ...string) (*Worker, error) {
	w := &Worker{
		Engine: e, id: store.NewID(), only: scenarios,
		sources: gauges{log: e.log, what: "source"}, targets: gauges{log: e.log, what: "target"},
		paces: map[string]*atomic.Int64{}, borrowed: &sync.WaitGroup{}, replaced: make(chan struct{}),
	}
	for _, name := range scenarios {
		if _, err := e.Plan().Scenario(name); err != nil {
			return nil, err
		}
	}
	var err error
	if w.queue, err = e.store.OpenQueue(w.id, e.Plan().Workers, w.work); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	w.stopping, w.stop = context.WithCancel(ctx)
	w.moved.Store(time.Now().UnixMilli())
	if err := w.begin(ctx); err != nil {
		w.stop()
		return nil, err
	}
	var pulse context.Context
	pulse, w.stopPulse = context.WithCancel(ctx)
	w.background.Go(func() { w.pulse(pulse) })
	w.background.Go(func() { w.wakeDeferred(w.stopping) })
	w.background.Go(func() { w.keepHouse(w.stopping) })
	w.background.Go(func() {
		for pause.For(w.stopping, tidyEvery) {
			w.complain(w.stopping, "send alerts", w.Alert(w.stopping))
		}
	})
	return w, nil
}

func (w *Worker) begin(ctx context.Context) error {
	if err := w.store.Heartbeat(ctx, w.id, w.Report()); err != nil {
		return err
	}
	// Holding the lock on SQLite proves that every other instance is dead.
	if !w.store.Shared() {
		if err := w.retireSilent(ctx, -time.Hour); err != nil {
			return err
		}
	}
	if err := Stranded(ctx, w.store, w.Plan()); err != nil {
		w.log.WarnContext(ctx, err.Error())
	}
	if err := w.queue.Serve(w.served()...); err != nil {
		return err
	}
	return w.queue.Start(ctx)
}

// Stop lets deliveries finish, puts all other work back in the queue, and signs off.
func (w *Worker) Stop(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	w.stop()
	patience, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	err := w.queue.Stop(patience)
	w.stopPulse()
	w.background.Wait()
	_, signOff := w.store.Retire(ctx, w.id)
	return errors.Join(err, signOff)
}

func (w *Worker) served() []string {
	return slices.DeleteFunc(w.Plan().ScenarioNames(), func(name string) bool { return len(w.only) > 0 && !slices.Contains(w.only, name) })
}

// Report says how the instance and its sources and targets are doing.
func (w *Worker) Report() store.Report {
	host, _ := os.Hostname() // a nameless host is still told apart by its id
	return store.Report{Host: host, PID: os.Getpid(), Config: w.Plan().Version, Scenarios: w.served(), Sources: w.sources.list(), Targets: w.targets.list()}
}

// Use puts another plan in force. Jobs under way finish with the old one, which
// is closed after them; sources start afresh.
func (w *Worker) Use(plan *config.Plan) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	old, users := w.plan.Swap(plan), w.borrowed
	close(w.replaced)
	w.borrowed, w.replaced = &sync.WaitGroup{}, make(chan struct{})
	w.targets.clear()
	go func() {
		users.Wait()
		if err := old.Close(); err != nil {
			w.log.Warn("the former configuration did not close cleanly", "error", err)
		}
	}()
	return w.queue.Serve(w.served()...)
}

func (w *Worker) borrowPlan() (plan *config.Plan, done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.borrowed.Add(1)
	return w.Plan(), w.borrowed.Done
}

// paceOf is how many documents a job of the scenario should take on: at first, all.
func (w *Worker) paceOf(scenario string) *atomic.Int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.paces[scenario] == nil {
		w.paces[scenario] = &atomic.Int64{}
		w.paces[scenario].Store(math.MaxInt)
	}
	return w.paces[scenario]
}

// dueSoon is how near a deferred document must be for [Worker.Drain] to wait for it.
const dueSoon = 500 * time.Millisecond

// Drain returns once nothing in the served scenarios is waiting, running or due.
func (w *Worker) Drain(ctx context.Context) error {
	for {
		// A job may still open a batch's gate after its last document has stopped.
		if w.active.Load() == 0 {
			if busy, err := w.store.Busy(ctx, w.served(), time.Now().Add(dueSoon)); err != nil || !busy && w.active.Load() == 0 {
				return err
			}
		}
		if !pause.For(ctx, 5*time.Millisecond) {
			return ctx.Err()
		}
	}
}
