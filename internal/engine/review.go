package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// Edit is a person's change to a document: to its values, rows, catalog, files or
// pages. It works on a draft.
type Edit func(d *doc.Document) error

var awaitingPerson = []doc.State{doc.Verification, doc.Held}

// Correct makes an edit to a document that waits for a person, and records each
// changed value in the history.
func (e *Engine) Correct(ctx context.Context, o Order, edit Edit) (*store.Record, error) {
	return e.decide(ctx, o, append(awaitingPerson, doc.Failed, doc.Rejected), func(f *flow) error { return f.edit(ctx, o.Actor, edit) })
}

var notReadYet = i18n.Define("not_read_yet", "The document has not been read yet, so there is nothing to correct.",
	"Das Dokument wurde noch nicht gelesen; es gibt nichts zu korrigieren.")

func (f *flow) edit(ctx context.Context, actor string, edit Edit) error {
	switch {
	case f.Phase < store.Stepping:
		return Refusal{notReadYet.With()}
	case len(f.Targets) > 0:
		return Refusal{alreadySent.With()}
	}
	draft := f.Clone()
	if err := edit(draft); err != nil {
		return err
	}
	attribute(draft, "person")
	if err := f.recheck(ctx, draft); err != nil {
		return err
	}
	if f.AsRead == nil {
		f.AsRead = f.Document
	}
	logChanges(f.Record, actor, draft)
	f.Document, f.Touched = draft, true
	if f.unfreeze(); f.State == doc.Verification {
		return nil
	}
	why, err := f.wanted(ctx)
	f.Unverified = f.Unverified || !why.IsZero()
	return err
}

func logChanges(r *store.Record, actor string, draft *doc.Document) {
	if draft.Catalog != r.Catalog && draft.Catalog != nil {
		r.Log(actor, switchedCatalog.With("catalog", draft.Catalog.Name))
	}
	seen := map[doc.Ref]bool{}
	for _, d := range []*doc.Document{draft, r.Document} {
		for ref := range d.Cells() {
			if old, now := r.At(ref).Value, draft.At(ref).Value; old != now && !seen[ref] {
				seen[ref] = true
				r.Log(actor, Corrected.With("field", ref.String(), "old", old.String(), "new", now.String()))
			}
		}
	}
}

var (
	backToVerification = i18n.Define("back_to_verification", "It has not been approved yet.", "Es wurde noch nicht freigegeben.")
	openFinding        = i18n.Define("open_finding", "The finding {code} is open; correct it, or override it with a reason: {finding}",
		"Der Befund {code} ist offen; bitte korrigieren oder mit Begründung übergehen: {finding}")
)

// Approval is what goes with the release of a document.
type Approval struct {
	// Edit, if set, is made first, in the same commit.
	Edit Edit
	// Overrides gives a reason for passing the open errors with each code. The code
	// AllFindings stands for all that are not guarded.
	Overrides map[string]string
}

// AllFindings is the key of [Approval.Overrides] for all unguarded findings.
const AllFindings = "*"

// Release lets a held document go on, or approves one that waits for verification.
// That confirms its values, and is refused while an error is open.
func (e *Engine) Release(ctx context.Context, o Order, a Approval) (*store.Record, error) {
	var learn func()
	r, err := e.decide(ctx, o, awaitingPerson, func(f *flow) error {
		if err := f.mayGoOn(); err != nil {
			return err
		}
		if a.Edit != nil {
			if err := f.edit(ctx, o.Actor, a.Edit); err != nil {
				return err
			}
		}
		if learn = nil; f.State == doc.Verification {
			read, steps := f.asRead(), f.stepsPassed()
			if err := f.approve(o.Actor, a.Overrides); err != nil {
				return err
			}
			learn = func() { e.learn(ctx, f, steps, read) }
		}
		if f.Phase == store.Gathering && f.Reason.Code == awaitsBatch {
			enter(f.Record, store.Preparing)
		}
		f.Log(o.Actor, released.With())
		f.goOn(o.Actor)
		return nil
	})
	if err == nil && learn != nil {
		learn()
	}
	return r, err
}

// asRead returns the document as it was given to people.
func (f *flow) asRead() *doc.Document {
	read := f.Clone()
	if old := f.AsRead; old != nil {
		read.Fields, read.Tables, read.Findings, read.Notes = maps.Clone(old.Fields), old.Tables, old.Findings, old.Notes
	}
	return read
}

func (f *flow) approve(actor string, overrides map[string]string) error {
	for i, finding := range f.Findings {
		if !finding.Blocks() {
			continue
		}
		reason := strings.TrimSpace(overrides[finding.Code])
		if reason == "" && !finding.Guarded {
			reason = strings.TrimSpace(overrides[AllFindings])
		}
		if reason == "" {
			return Refusal{openFinding.With("code", finding.Code).Quoting("finding", finding.Message)}
		}
		f.Findings[i].Override = doc.Override{By: actor, Reason: reason}
		f.Log(actor, overridden.With("code", finding.Code, "reason", reason))
	}
	for _, ref := range f.Doubtful() {
		f.Confirm(ref)
	}
	f.AsRead, f.Unverified = nil, false
	return nil
}

// learn comes after the commit: what is not learned only costs another correction.
func (e *Engine) learn(ctx context.Context, f *flow, steps int, read *doc.Document) {
	for _, entry := range f.scenario.Steps[:steps] {
		if learner, ok := entry.Component.(component.Learner); ok {
			if err := learner.Learn(ctx, read, f.Document); err != nil {
				e.log.WarnContext(ctx, "nothing was learned from a document", "document", f.ID, "step", entry.Name, "error", err)
			}
		}
	}
}

// Suggest completes what a person has begun to type into a field.
func (e *Engine) Suggest(ctx context.Context, scenario, field, typed string) ([]component.Suggestion, error) {
	s, err := e.Plan().Scenario(scenario)
	if err != nil {
		return nil, err
	}
	var all []component.Suggestion
	for _, entry := range s.Steps {
		if suggester, ok := entry.Component.(component.Suggester); ok {
			found, err := suggester.Suggest(ctx, field, typed)
			if err != nil {
				return nil, err
			}
			all = slices.Concat(all, found)
		}
	}
	return all, nil
}
