package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// order is something that can be done to documents from the monitor.
type order struct {
	right auth.Right
	// fits says where the order is offered. Whether it can be carried out is the engine's to say.
	fits func(*store.Record) bool
	give func(*engine.Engine, context.Context, engine.Order) (*store.Record, error)
}

func inState(states ...doc.State) func(*store.Record) bool {
	return func(r *store.Record) bool { return slices.Contains(states, r.State) && r.Doubt == "" && !r.Purged }
}

func retry(from engine.From, fits func(*store.Record) bool) order {
	return order{auth.Verify, fits, func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
		return e.Retry(ctx, o, from)
	}}
}

func settle(happened bool) order {
	return order{
		auth.Settle, func(r *store.Record) bool { return r.Doubt != "" },
		func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
			return e.Settle(ctx, o, happened)
		},
	}
}

var orders = map[string]order{
	"retry": retry(engine.FromHere, inState(doc.Failed, doc.Rejected, doc.Deferred)),
	"restart": retry(engine.FromStart, func(r *store.Record) bool {
		return inState(doc.Failed, doc.Rejected, doc.Deferred, doc.Held, doc.Verification)(r) && len(r.Targets) == 0
	}),
	"hold": {auth.Verify, inState(doc.Waiting, doc.Deferred, doc.Verification), (*engine.Engine).Hold},
	"reject": {auth.Verify, func(r *store.Record) bool {
		return r.State != doc.Done && r.State != doc.Rejected && r.Doubt == ""
	}, (*engine.Engine).Reject},
	// Only what is held: approving values is done on the verification screen, where they are seen.
	"release": {auth.Verify, inState(doc.Held), func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
		return e.Release(ctx, o, engine.Approval{})
	}},
	"export": {auth.Settle, inState(doc.Done), func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
		return e.ExportAgain(ctx, o)
	}},
	"happened":     settle(true),
	"not_happened": settle(false),
}

// mayOrder also lets a sender have its own failed document tried again.
func mayOrder(v *visit, name string, state doc.State) bool {
	return v.May(orders[name].right) || name == "retry" && v.May(auth.Send) && state == doc.Failed
}

func ordersFor(v *visit, r *store.Record) map[string]bool {
	offered := map[string]bool{}
	for name, o := range orders {
		if mayOrder(v, name, r.State) && o.fits(r) {
			offered[name] = true
		}
	}
	return offered
}

// chosen returns the documents that the form names as "ID VERSION", or else all in a state.
func (s *Site) chosen(v *visit) (chosen []engine.Order, err error) {
	add := func(id string, version int64) {
		chosen = append(chosen, engine.Order{Document: id, Version: version, Actor: v.Actor(), Reason: v.Given("reason")})
	}
	if state := doc.State(v.Given("all")); slices.Contains(exceptional, state) {
		for r, err := range s.engine.All(v.ctx, v.filter(state)) {
			if err != nil {
				return nil, err
			}
			add(r.ID, r.Version)
		}
		return chosen, nil
	}
	for _, named := range v.r.PostForm["document"] {
		id, digits, _ := strings.Cut(named, " ")
		version, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || version < 1 {
			return nil, errMalformed
		}
		add(id, version)
	}
	return chosen, nil
}

// giveOrders carries one order out on each chosen document, and says how many it worked for.
func (s *Site) giveOrders(v *visit) error {
	name := v.Given("order")
	switch _, known := orders[name]; {
	case !known:
		return errMalformed
	case !mayOrder(v, name, doc.Failed):
		return errForbidden
	}
	chosen, err := s.chosen(v)
	if err != nil {
		return err
	}
	const sharingCommits = 32
	var (
		group    errgroup.Group
		refusals atomic.Int64
	)
	group.SetLimit(sharingCommits)
	for _, o := range chosen {
		group.Go(func() error {
			err := s.giveOrder(v, name, o)
			if err != nil {
				refusals.Add(1)
			}
			return err
		})
	}
	switch err := group.Wait(); {
	case len(chosen) == 0:
		v.Problem = v.Say("No document was selected.", "Es war kein Dokument ausgewählt.")
	case err != nil:
		_, v.Problem = s.explain(v, err)
		if len(chosen) > 1 {
			v.Problem = fmt.Sprintf(v.Say("Not done for %d of %d documents: %s", "Bei %d von %d Dokumenten nicht ausgeführt: %s"), refusals.Load(), len(chosen), v.Problem)
		}
	case len(chosen) == 1:
		v.Notice = v.Say("Done.", "Ausgeführt.")
	default:
		v.Notice = fmt.Sprintf(v.Say("Done for %d documents.", "Für %d Dokumente ausgeführt."), len(chosen))
	}
	v.leaveOutcome()
	return v.goBack()
}

var errUnfit = refusal{http.StatusUnprocessableEntity, i18n.Text{
	EN: "That is not possible in the document's present state.", DE: "Das geht im jetzigen Zustand des Dokuments nicht.",
}}

func (s *Site) giveOrder(v *visit, name string, o engine.Order) error {
	r, err := v.Seen(s.engine.Get(v.ctx, o.Document))
	switch {
	case err != nil:
		return err
	case !mayOrder(v, name, r.State):
		return errForbidden
	case r.Version != o.Version:
		return store.ErrStale
	case !orders[name].fits(r):
		return errUnfit
	}
	_, err = orders[name].give(s.engine, v.ctx, o)
	return err
}
