package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
	"rohrpost/internal/web/draft"
	"rohrpost/internal/web/view"
)

// work is a document that a clerk has claimed, with their draft.
type work struct {
	*store.Record

	saved   store.Draft
	changes draft.Draft
}

// take claims a document for the visitor, or renews their claim.
func (s *Site) take(v *visit, r *store.Record) (w work, err error) {
	if !engine.AwaitsPerson(r) {
		return w, store.ErrStale
	}
	if err := s.store.Claim(v.ctx, r.ID, v.Actor(), claimLife); err != nil {
		return w, err
	}
	if w.saved, err = s.store.Draft(v.ctx, r, v.Actor()); err == nil {
		w.changes, err = draft.Decode(w.saved.Body)
	}
	w.Record = r
	return w, err
}

// resume is [Site.take] for a screen that is open already. It refuses one that shows
// an older document or an older draft.
func (s *Site) resume(v *visit) (work, error) {
	r, err := s.document(v)
	if err != nil {
		return work{}, err
	}
	if r.Version != v.number("version") {
		return work{}, store.ErrStale
	}
	w, err := s.take(v, r)
	if err == nil && w.saved.Revision != v.number("revision") {
		err = store.ErrStale
	}
	return w, err
}

func (w work) order(v *visit) engine.Order {
	return engine.Order{Document: w.ID, Version: w.Version, Actor: v.Actor(), Reason: v.Given("reason")}
}

// editable is false for a document that was held before it was read, or after its export began.
func (w work) editable() bool { return w.Phase >= store.Stepping && len(w.Targets) == 0 }

// form is the part of the screen that changes with the draft.
type form struct {
	view.Form

	Version, Revision int64
	Held, Changed     bool
}

// shownRows is how many rows of a table the screen has at a time.
const shownRows = 50

// window takes the row to show of each table from the field "row.TABLE".
func (v *visit) window() view.Window {
	w := view.Window{Size: shownRows, Rows: map[string]int{}}
	for table, row := range v.prefixed("row.") {
		w.Rows[table], _ = strconv.Atoi(row) // 0 leaves the choice to the form
	}
	return w
}

// preview returns the form as the draft leaves the document, checked afresh.
func (s *Site) preview(v *visit, w work) (form, error) {
	f := form{Version: w.Version, Revision: w.saved.Revision, Held: w.State == doc.Held, Changed: len(w.changes) > 0}
	if !w.editable() {
		return f, nil
	}
	var slips map[doc.Ref]draft.Slip
	edited, err := s.engine.Preview(v.ctx, w.Record, v.Actor(), func(d *doc.Document) error {
		slips = w.changes.Play(d, v.Actor())
		return nil
	})
	if err != nil {
		return f, err
	}
	f.Form = v.Form(edited.Document, w.Document, slips, v.window())
	return f, nil
}

type desk struct {
	view.Summary

	Form        form
	Tabs        []view.Tab
	Twin        *view.Twin
	Classes     []component.Class
	Arrangeable bool
	// Notes are the entries of the history in which a clerk said why they postponed the document.
	Notes []store.Event
}

func (s *Site) showDesk(v *visit) error {
	r, err := s.document(v)
	if err != nil {
		return err
	}
	w, err := s.take(v, r)
	if _, claimed := errors.AsType[store.ClaimedError](err); claimed || errors.Is(err, store.ErrStale) {
		return s.showRest(v, "document", []*store.Record{r})
	}
	if err != nil {
		return err
	}
	page := desk{Summary: v.Summary(r), Tabs: s.viewer(v).Tabs(v.ctx, r)}
	if w.editable() {
		page.Classes, page.Arrangeable = s.engine.Classes(r.Scenario), arrangeable(r)
	}
	if page.Form, err = s.preview(v, w); err != nil {
		// A check that cannot run must not keep the clerk from putting the document aside.
		_, v.Problem = s.explain(v, err)
		page.Form.Form = v.Form(r.Document, r.Document, nil, v.window())
	}
	if page.Twin, err = s.twin(v, r, page.Form.Twin); err != nil {
		return err
	}
	history, err := s.store.History(v.ctx, r.ID)
	if err != nil {
		return err
	}
	page.Notes = slices.DeleteFunc(history, func(e store.Event) bool { return e.Message.Code != engine.Postponed || e.Message.Args["reason"] == "" })
	return s.render(v, "desk", page)
}

// twin returns the document to show beside r, or nil if the visitor sees none.
func (s *Site) twin(v *visit, r *store.Record, id string) (*view.Twin, error) {
	if id == "" {
		return nil, nil
	}
	other, err := s.seen(v, id)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return s.viewer(v).Twin(v.ctx, r, other), nil
}

func (s *Site) renewClaim(v *visit) error {
	_, err := s.resume(v)
	return err
}

// longestDraft is far more than anybody types into one document.
const longestDraft = 20_000

var errLongDraft = refusal{http.StatusRequestEntityTooLarge, i18n.Text{
	EN: "There are too many changes. Postpone the document, which saves them, and open it again.",
	DE: "Es sind zu viele Änderungen. Vertagen Sie das Dokument, das speichert sie, und öffnen Sie es erneut.",
}}

// changeDraft adds changes to the draft, and answers with the form.
func (s *Site) changeDraft(v *visit) error {
	w, err := s.resume(v)
	if err != nil {
		return err
	}
	var changes []draft.Change
	switch {
	case json.Unmarshal([]byte(v.Given("changes")), &changes) != nil:
		return errMalformed
	case len(w.changes)+len(changes) > longestDraft:
		return errLongDraft
	}
	for _, c := range changes {
		w.changes = w.changes.With(c, w.Document, v.Locale)
	}
	f, err := s.preview(v, w)
	if err != nil {
		return err
	}
	w.saved.Body = w.changes.Encode()
	if err := s.store.SaveDraft(v.ctx, &w.saved); err != nil {
		return err
	}
	f.Revision = w.saved.Revision
	return s.renderPart(v, "desk", "form", f)
}

func (s *Site) suggest(v *visit) error {
	r, err := s.document(v)
	if err != nil {
		return err
	}
	found, err := s.engine.Suggest(v.ctx, r.Scenario, v.Given("field"), v.Given("typed"))
	if err != nil {
		return err
	}
	return v.sendJSON(append([]component.Suggestion{}, found...))
}
