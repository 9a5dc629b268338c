package web

import (
	"net/url"
	"slices"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/store"
	"rohrpost/internal/web/view"
)

// claimLife is how long a document stays a clerk's after the last sign of them.
// The screen gives one twice a minute while it is in use.
const claimLife = 3 * time.Minute

// Pile is the query that keeps a clerk within a batch or a scenario from one
// document to the next, with its "?".
func (v *visit) Pile() string {
	for _, name := range []string{"batch", "scenario"} {
		if value := v.r.URL.Query().Get(name); value != "" {
			return "?" + name + "=" + url.QueryEscape(value)
		}
	}
	return ""
}

// pile returns what the clerk is working through and, if that is a batch, its roll.
func (s *Site) pile(v *visit) (p store.Pile, members []*store.Record, err error) {
	p = store.Pile{Clerk: v.Actor(), Scenarios: v.Scenarios}
	switch batch, scenario := v.Given("batch"), v.Given("scenario"); {
	case batch != "":
		if members, err = s.store.Roll(v.ctx, batch); err != nil {
			return p, nil, err
		}
		if members = slices.DeleteFunc(members, func(r *store.Record) bool { return !v.Sees(r) }); len(members) == 0 {
			return p, nil, store.ErrNotFound
		}
		p.IDs = []string{}
		for _, r := range members {
			if engine.AwaitsPerson(r) {
				p.IDs = append(p.IDs, r.ID)
			}
		}
	case scenario != "" && !v.Covers(scenario):
		return p, nil, store.ErrNotFound
	case scenario != "":
		p.Scenarios = []string{scenario}
	}
	return p, members, nil
}

// nextDocument leads to the clerk's next document, or says why there is none.
func (s *Site) nextDocument(v *visit) error {
	p, members, err := s.pile(v)
	if err != nil {
		return err
	}
	switch id, err := s.store.ClaimNext(v.ctx, p, claimLife); {
	case err != nil:
		return err
	case id != "":
		return v.redirect("/verify/" + id + v.Pile())
	case members != nil:
		return s.showRest(v, "batch", members)
	}
	others, err := s.engine.List(v.ctx, store.Filter{State: doc.Verification, Scenarios: p.Scenarios, Limit: pageSize})
	if err != nil {
		return err
	}
	return s.showRest(v, "queue", others)
}

// rest is documents of which none is for the clerk right now.
type rest struct {
	Of                          string // queue, batch or document
	Items                       []restItem
	Processing, Waiting, Failed int
}

type restItem struct {
	view.Summary
	store.Claim
}

func (s *Site) showRest(v *visit, of string, records []*store.Record) error {
	page := rest{Of: of}
	for _, r := range records {
		switch doc.StageOf(r.State) {
		case doc.StageProcessing:
			page.Processing++
		case doc.StageVerification:
			page.Waiting++
		case doc.StageExceptions:
			page.Failed++
		}
	}
	listed, err := s.engine.List(v.ctx, store.Filter{IDs: firstOpen(records)})
	if err != nil {
		return err
	}
	for _, r := range slices.Backward(listed) {
		claim, err := s.store.ClaimOn(v.ctx, r.ID)
		if err != nil {
			return err
		}
		page.Items = append(page.Items, restItem{v.Summary(r), claim})
	}
	return s.render(v, "rest", page)
}

// firstOpen returns the ids of a page of documents, with finished ones only as far as there is room.
func firstOpen(records []*store.Record) []string {
	open, done := []string{}, []string{}
	for _, r := range records {
		if r.State == doc.Done {
			done = append(done, r.ID)
		} else {
			open = append(open, r.ID)
		}
	}
	return append(open, done...)[:min(len(records), pageSize)]
}

// upcoming says how many documents wait, and which image the screen should fetch ahead.
func (s *Site) upcoming(v *visit) error {
	var answer struct {
		Waiting int    `json:"waiting"`
		Image   string `json:"image"`
	}
	p, _, err := s.pile(v)
	if err != nil {
		return err
	}
	if answer.Waiting = len(p.IDs); p.IDs == nil {
		counts, err := s.store.Counts(v.ctx)
		if err != nil {
			return err
		}
		for scenario, states := range counts {
			if len(p.Scenarios) == 0 || slices.Contains(p.Scenarios, scenario) {
				answer.Waiting += states[doc.Verification]
			}
		}
	}
	id, err := s.store.Upcoming(v.ctx, p)
	if err != nil {
		return err
	}
	if id != "" {
		r, err := s.seen(v, id) // which also has it ready on the shelf
		if err != nil {
			return err
		}
		if pages := s.viewer(v).Pages(v.ctx, r).Pages; len(pages) > 0 {
			answer.Image = pages[0].Image
		}
	}
	return v.sendJSON(answer)
}
