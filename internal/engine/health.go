package engine

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"rohrpost/internal/fault"
	"rohrpost/internal/store"
)

// How long a target that is down is left alone: as long as it has been down,
// within these bounds.
const (
	shortestOutagePause = time.Second
	longestOutagePause  = 5 * time.Minute
)

// gauge is the health of one source or target.
type gauge struct {
	log *slog.Logger

	mu     sync.Mutex
	health store.Health
}

func (g *gauge) worked() { g.report(nil) }

// report logs only what changes.
func (g *gauge) report(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.note(err)
}

func (g *gauge) note(err error) {
	h := &g.health
	switch {
	case err == nil:
		if h.Problem != "" {
			g.log.Info("it works again")
		}
		*h = store.Health{Scenario: h.Scenario, Name: h.Name, LastGood: time.Now()}
	case h.Problem == "":
		g.log.Warn("it does not work", "error", err)
		h.Problem, h.Since = err.Error(), time.Now()
	default:
		h.Problem = err.Error()
	}
}

// pause backs a target off as a whole, and returns the error for the document
// that found it down.
func (g *gauge) pause(err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.note(err)
	wait := max(fault.RetryAfter(err), min(max(time.Since(g.health.Since), shortestOutagePause), longestOutagePause))
	g.health.NextTry = time.Now().Add(wait)
	return fault.Unavailable(err, wait)
}

// paused returns an error while the target is being left alone.
func (g *gauge) paused() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if wait := time.Until(g.health.NextTry); wait > 0 {
		return fault.Unavailable(errors.New(g.health.Problem), wait)
	}
	return nil
}

// gauges are those of all sources, or of all targets.
type gauges struct {
	log  *slog.Logger
	what string

	mu  sync.Mutex
	all map[[2]string]*gauge
}

func (gs *gauges) of(scenario, name string) *gauge {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	key := [2]string{scenario, name}
	if gs.all == nil {
		gs.all = map[[2]string]*gauge{}
	}
	if gs.all[key] == nil {
		gs.all[key] = &gauge{log: gs.log.With("scenario", scenario, gs.what, name), health: store.Health{Scenario: scenario, Name: name}}
	}
	return gs.all[key]
}

func (gs *gauges) clear() {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	gs.all = nil
}

func (gs *gauges) list() []store.Health {
	gs.mu.Lock()
	defer gs.mu.Unlock()
	var list []store.Health
	for _, g := range gs.all {
		g.mu.Lock()
		list = append(list, g.health)
		g.mu.Unlock()
	}
	slices.SortFunc(list, func(a, b store.Health) int {
		return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.Name, b.Name))
	})
	return list
}
