package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"time"

	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/spec"
	"rohrpost/internal/store"
)

// flow takes one document through its scenario. Between commits its progress is
// only in memory: after a crash, the work since the last one is done again.
type flow struct {
	*store.Record

	plan     *config.Plan
	scenario *config.Scenario
	missing  error // is set if the scenario has left the configuration
	ledger   ledger
}

func newFlow(plan *config.Plan, r *store.Record, l ledger) *flow {
	f := &flow{Record: r, plan: plan, ledger: l}
	if f.scenario, f.missing = plan.Scenario(r.Scenario); f.missing != nil {
		f.scenario = &config.Scenario{Name: r.Scenario, Keep: config.DefaultKeep()}
	}
	return f
}

func (f *flow) checkTarget(name string) error {
	var names []string
	for _, target := range f.scenario.Targets {
		if target.Name == name {
			return nil
		}
		names = append(names, target.Name)
	}
	return spec.Unknown("target", name, names)
}

// advance runs the document until it stops or its result is ready for export.
func (f *flow) advance(ctx context.Context) (err error) {
	defer survive(&err)
	for err == nil && f.State == doc.Running && f.Phase < store.Exporting {
		switch f.Phase {
		case store.Unpacking:
			err = f.unpack(ctx)
		case store.Reading:
			err = f.read(ctx)
		case store.Stepping:
			err = f.step(ctx)
		case store.Gathering:
			if err = f.ledger.gather(ctx, f); err == nil && f.State == doc.Running {
				enter(f.Record, store.Preparing)
			}
		default:
			err = f.prepare(ctx)
		}
	}
	return err
}

// survive makes a component's panic the failure of one document.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.Permanent(&crash{cause, debug.Stack()})
	}
}

type crash struct {
	cause any
	stack []byte
}

func (c *crash) Error() string { return fmt.Sprint("internal error: ", c.cause) }

func enter(r *store.Record, phase store.Phase) { r.Phase, r.Passed, r.Last = phase, 0, "" }

// stop ends a document's run in a state, for a reason.
func stop(r *store.Record, actor string, state doc.State, reason i18n.Message) {
	entry := stopped[state].With()
	if state != doc.Done {
		entry = entry.Quoting("reason", reason)
	}
	// An outage that lasts all night is one entry, not one for each look.
	if state != doc.Deferred || reason.String() != r.Reason.String() {
		r.Log(actor, entry)
	}
	r.State, r.Reason, r.Crashes, r.Expires = state, reason, 0, time.Time{}
	r.Touched = r.Touched || state == doc.Verification || state == doc.Failed || actor != ""
}

// resume puts a document back in the queue, in its old place.
func resume(r *store.Record) {
	r.State, r.Reason, r.Attempts, r.Crashes, r.Expires = doc.Waiting, i18n.Message{}, 0, 0, time.Time{}
}

// shortestPause keeps work that cannot go on from spinning.
const shortestPause = 5 * time.Second

// stumble stops the document as the class of err asks.
func (f *flow) stumble(err error) {
	text, retry := err.Error(), f.scenario.Retry
	switch class := fault.ClassOf(err); {
	case class == fault.ClassInDoubt && f.Doubt != "":
		stop(f.Record, "", doc.Held, deliveryUnsure.With("error", text))
	case class == fault.ClassUnavailable:
		pause := fault.RetryAfter(err)
		if pause == 0 {
			pause = shortestPause
		}
		f.Due = time.Now().Add(pause)
		stop(f.Record, "", doc.Deferred, unavailable.With("error", text))
	case class != fault.ClassPassing || retry.Attempts == 1:
		stop(f.Record, "", doc.Failed, i18n.Verbatim(text))
	case f.Attempts+1 >= retry.Attempts:
		f.Attempts++
		stop(f.Record, "", doc.Failed, gaveUp.With("error", text, "attempts", strconv.Itoa(f.Attempts)))
	default:
		f.Attempts++
		f.Due = time.Now().Add(retry.After(f.Attempts))
		stop(f.Record, "", doc.Deferred, willRetry.With("attempt", strconv.Itoa(f.Attempts), "attempts", strconv.Itoa(retry.Attempts), "error", text))
	}
}

// errAbandoned wraps what keeps a worker from going on with a document through
// no fault of the document's. It goes back in the queue as it was last committed.
var errAbandoned = errors.New("abandoned")

func abandon(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", errAbandoned, err)
}
