package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// From is where a retry begins.
type From string

// The places that a retry can begin at.
const (
	FromHere   From = ""       // where it stopped, with the same result if that is frozen
	FromExport From = "export" // at before_export, with a new result
	FromStart  From = "start"  // with the files as they arrived
)

// Retry queues a document that failed, was rejected or is deferred. Starting over
// is also possible for one that waits for a person, but never once a target has
// anything of it.
func (e *Engine) Retry(ctx context.Context, o Order, from From) (*store.Record, error) {
	states := []doc.State{doc.Failed, doc.Rejected, doc.Deferred}
	if from != FromHere {
		states = append(states, doc.Held, doc.Verification)
	}
	return e.decide(ctx, o, states, func(f *flow) error {
		if err := f.mayGoOn(); err != nil {
			return err
		}
		f.Unverified = f.Unverified || f.State == doc.Verification
		switch {
		case from == FromHere:
			f.Log(o.Actor, retried.With())
		case len(f.Targets) > 0:
			return Refusal{alreadySent.With()}
		case from == FromExport || from == FromStart && f.Cloned:
			f.unfreeze()
			f.Log(o.Actor, startedOver.With("from", string(FromExport)))
		case from == FromStart && f.Merged:
			return Refusal{isMerged.With()}
		case from == FromStart:
			f.rewind()
			f.Log(o.Actor, startedOver.With("from", string(FromStart)))
		default:
			return fmt.Errorf("a retry cannot begin at %q; use export or start", from)
		}
		f.goOn(o.Actor)
		return nil
	})
}

var stoppedByPerson = i18n.Define("stopped_by_person", "A person has stopped this document, so its sender cannot have it tried again.",
	"Eine Person hat das Dokument gestoppt; der Absender kann es daher nicht erneut versuchen lassen.")

// Resend is the retry that a document's sender may order: of one that failed by
// itself, from where it stopped. It never undoes what a person has decided.
func (e *Engine) Resend(ctx context.Context, o Order) (*store.Record, error) {
	f, err := e.open(ctx, o, []doc.State{doc.Failed})
	if err != nil {
		return nil, err
	}
	history, err := e.store.History(ctx, o.Document)
	if err != nil {
		return nil, err
	}
	for _, event := range slices.Backward(history) {
		if event.Message.Code != stopped[doc.Failed] {
			continue
		}
		if event.Actor != "" {
			return nil, Refusal{stoppedByPerson.With()}
		}
		break
	}
	o.Version = f.Version
	return e.Retry(ctx, o, FromHere)
}

// unfreeze drops the result, so that it is made again.
func (f *flow) unfreeze() {
	switch f.Result = nil; {
	case f.Phase < store.Exporting:
	case f.Cloned:
		enter(f.Record, store.Converting)
	default:
		enter(f.Record, store.Preparing)
	}
}

// rewind drops all work on the document. One that is a part of a delivery keeps
// its own files, or it would be split into all the parts again.
func (f *flow) rewind() {
	forgetReading(f.Record, nil)
	f.Result, f.AsRead, f.Switched, f.Unverified, f.Hops = nil, nil, false, false, 0
	if !f.Part {
		f.Files, f.Findings, f.Notes, f.Pages = slices.Clone(f.AsAccepted()), nil, nil, nil
		enter(f.Record, store.Unpacking)
	}
}

// Settle records what a person found out about a delivery or an after_export step
// that was in doubt. A delivery that did not happen is made again; a step never is.
func (e *Engine) Settle(ctx context.Context, o Order, happened bool) (*store.Record, error) {
	r, err := e.decide(ctx, o, []doc.State{doc.Held, doc.Failed, doc.Rejected, doc.Done}, func(f *flow) error {
		name, entry := f.Doubt, settledNot
		if name == "" {
			return Refusal{noDoubt.With()}
		}
		if f.Doubt = ""; happened {
			entry = settledDelivered
		}
		if f.Log(o.Actor, entry.With("name", name)); f.Phase != store.Exporting {
			return nil
		}
		if f.settle(name, happened); f.State != doc.Rejected {
			resume(f.Record)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, e.store.Memory().Put(ctx, DoubtSpace, r.ID, "")
}

// ExportAgain deliberately sends a finished document to the named targets, or to
// all, a second time. Its after_export steps do not run again.
func (e *Engine) ExportAgain(ctx context.Context, o Order, targets ...string) (*store.Record, error) {
	return e.decide(ctx, o, []doc.State{doc.Done}, func(f *flow) error {
		if err := f.mayGoOn(); err != nil {
			return err
		}
		switch {
		case strings.TrimSpace(o.Reason) == "":
			return Refusal{needsReason.With()}
		case f.Reason.Code == mergedInto:
			return Refusal{f.Reason}
		case len(targets) == 0:
			f.Targets = nil
		}
		for _, name := range targets {
			if err := f.checkTarget(name); err != nil {
				return Refusal{i18n.Verbatim(err.Error())}
			}
			delete(f.Targets, name)
		}
		for _, name := range f.formerTargets() {
			delete(f.Targets, name)
		}
		f.Round++
		f.Touched = true
		f.Log(o.Actor, exportedAgain.With("reason", o.Reason, "targets", strings.Join(targets, ", ")))
		enter(f.Record, store.Exporting)
		resume(f.Record)
		return nil
	})
}
