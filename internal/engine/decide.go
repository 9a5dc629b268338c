package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// Order is a person's say on one document.
type Order struct {
	Document string
	// Version, unless it is 0, is the one that they were looking at. If the document
	// has moved on since, the order fails with [store.ErrStale].
	Version int64
	Actor   string
	Reason  string
}

func (o Order) reason() i18n.Message {
	if strings.TrimSpace(o.Reason) == "" {
		return stoppedBy.With("by", o.Actor)
	}
	return personSaid.With("reason", o.Reason)
}

// Refusal is an order that the document's state does not allow.
type Refusal struct{ i18n.Message }

func (r Refusal) Error() string { return r.String() }

var (
	wrongState    = i18n.Define("wrong_state", "This is not possible for a document that is {state}.", "Das geht nicht bei einem Dokument im Zustand {state}.")
	beingExported = i18n.Define("being_exported", "The document is being exported at this moment.", "Das Dokument wird gerade exportiert.")
	filesGone     = i18n.Define("files_gone", "The document's files are not here; send it in again.", "Die Dateien des Dokuments liegen nicht vor; bitte erneut einliefern.")
	settleFirst   = i18n.Define("settle_first", "The delivery to {target} is in doubt and must be settled first.", "Die Übergabe an {target} ist ungewiss und muss erst geklärt werden.")
	noDoubt       = i18n.Define("no_doubt", "Nothing about this document is in doubt.", "An diesem Dokument ist nichts ungewiss.")
	needsReason   = i18n.Define("needs_reason", "This needs a reason.", "Dafür ist eine Begründung nötig.")
	isMerged      = i18n.Define("is_merged", "The document was merged from several, and reading it again would lose the others' values.",
		"Das Dokument wurde aus mehreren zusammengeführt; erneutes Lesen würde die Werte der anderen verlieren.")
	alreadySent = i18n.Define("already_sent", "The result is frozen, because a target has some or all of it.", "Das Ergebnis ist eingefroren, weil ein Ziel es ganz oder teilweise hat.")
)

// decide loads a document, lets change work on it if it is in one of the states,
// and commits it.
func (e *Engine) decide(ctx context.Context, o Order, states []doc.State, change func(*flow) error) (*store.Record, error) {
	for {
		f, err := e.open(ctx, o, states)
		if err != nil {
			return nil, err
		}
		writer := writerOf(f.Record)
		if err = change(f); err == nil {
			err = writer.Sync(ctx)
		}
		if err = errors.Join(err, writer.Close()); err == nil {
			err = e.store.Save(ctx, f.Record)
		}
		switch {
		case errors.Is(err, store.ErrStale) && o.Version == 0:
			continue // a worker got in between
		case err != nil:
			return nil, err
		}
		e.openGates(ctx, f.plan, f.Record)
		return f.Record, nil
	}
}

func (e *Engine) open(ctx context.Context, o Order, states []doc.State) (*flow, error) {
	r, err := e.Get(ctx, o.Document)
	switch {
	case err != nil:
		return nil, err
	case o.Version != 0 && o.Version != r.Version:
		return nil, store.ErrStale
	case !slices.Contains(states, r.State):
		return nil, Refusal{wrongState.With("state", string(r.State))}
	case r.State == doc.Running && r.Phase >= store.Exporting:
		return nil, Refusal{beingExported.With()}
	}
	return newFlow(e.Plan(), r, nil), e.store.LoadPages(ctx, r)
}

// mayGoOn refuses to queue a document that could not be worked on.
func (f *flow) mayGoOn() error {
	switch {
	case f.missing != nil:
		return Refusal{i18n.Verbatim(f.missing.Error())}
	case f.Purged:
		return Refusal{filesGone.With()}
	case f.Doubt != "" && f.Phase == store.Exporting:
		return Refusal{settleFirst.With("target", f.Doubt)}
	}
	return nil
}

var unfinished = []doc.State{doc.Waiting, doc.Running, doc.Deferred, doc.Held, doc.Verification, doc.Failed}

// Hold stops a document until it is released. Work under way on it is dropped.
func (e *Engine) Hold(ctx context.Context, o Order) (*store.Record, error) {
	return e.decide(ctx, o, []doc.State{doc.Waiting, doc.Running, doc.Deferred, doc.Verification}, func(f *flow) error {
		f.Unverified = f.Unverified || f.State == doc.Verification
		stop(f.Record, o.Actor, doc.Held, o.reason())
		return nil
	})
}

// Reject ends a document without exporting it any further.
func (e *Engine) Reject(ctx context.Context, o Order) (*store.Record, error) {
	return e.decide(ctx, o, unfinished, func(f *flow) error {
		f.Unverified = f.Unverified || f.State == doc.Verification
		stop(f.Record, o.Actor, doc.Rejected, o.reason())
		f.Expires = time.Now().Add(f.scenario.Keep)
		return nil
	})
}

// Fail sends a document that waits for a person to the exceptions.
func (e *Engine) Fail(ctx context.Context, o Order) (*store.Record, error) {
	return e.decide(ctx, o, []doc.State{doc.Held, doc.Verification}, func(f *flow) error {
		f.Unverified = f.Unverified || f.State == doc.Verification
		stop(f.Record, o.Actor, doc.Failed, o.reason())
		return nil
	})
}

// goOn queues the document, unless it was taken out of verification unapproved:
// holding and releasing it must be no way round that.
func (f *flow) goOn(actor string) {
	if f.Unverified {
		f.Unverified = false
		stop(f.Record, actor, doc.Verification, backToVerification.With())
		return
	}
	resume(f.Record)
}

// ConfirmFetch says that a client has the result of a document that no target
// took, which starts its time of keeping. Saying so again changes nothing.
func (e *Engine) ConfirmFetch(ctx context.Context, o Order) (*store.Record, error) {
	if r, err := e.Get(ctx, o.Document); err != nil || r.State == doc.Done && !r.Unfetched {
		return r, err
	}
	return e.decide(ctx, o, []doc.State{doc.Done}, func(f *flow) error {
		f.Unfetched, f.Expires = false, time.Now().Add(f.scenario.Keep)
		f.Log(o.Actor, fetched.With())
		return nil
	})
}
