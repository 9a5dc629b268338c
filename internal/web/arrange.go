package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/i18n"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
	"rohrpost/internal/web/view"
)

// arrangeable is false for an e-invoice, whose values do not come from its pages.
func arrangeable(r *store.Record) bool {
	return !subject.IsEInvoice(r.Document) && len(pages.Files(r.Document, nil)) > 0
}

var errFixedPages = refusal{http.StatusUnprocessableEntity, i18n.Text{
	EN: "This document is an e-invoice or has no pages, so there is nothing to arrange.",
	DE: "Dieses Dokument ist eine E-Rechnung oder hat keine Seiten; es gibt nichts anzuordnen.",
}}

type lightTable struct {
	view.Summary

	Revision   int64
	Leaves     []view.Page
	Neighbours []neighbour
}

// neighbour is a document that could be merged in.
type neighbour struct {
	view.Summary

	Pages []view.Page
}

func (s *Site) showLeaves(v *visit) error {
	r, err := s.document(v)
	if err != nil {
		return err
	}
	if !arrangeable(r) {
		return errFixedPages
	}
	w, err := s.take(v, r)
	if err != nil {
		return err
	}
	leaves, err := s.engine.Leaves(v.ctx, s.pool, r.Document)
	if err != nil {
		return err
	}
	page := lightTable{Summary: v.Summary(r), Revision: w.saved.Revision, Leaves: view.PagesOf(r.Document, leaves)}
	if page.Neighbours, err = s.neighbours(v, r); err != nil {
		return err
	}
	return s.render(v, "arrange", page)
}

// neighbours returns the documents that arrived around r, or those that the clerk searches for.
func (s *Site) neighbours(v *visit, r *store.Record) (found []neighbour, err error) {
	const eitherSide = 4
	filter := store.Filter{State: doc.Verification, Scenarios: []string{r.Scenario}, Limit: 2 * eitherSide}
	if v.Given("q") == "" {
		ids, err := s.store.Neighbours(v.ctx, r, eitherSide)
		if err != nil || ids == nil {
			return nil, err
		}
		filter.IDs = ids
	}
	records, err := s.engine.Search(v.ctx, v.Given("q"), filter)
	for _, other := range slices.Backward(records) {
		if other.ID != r.ID && arrangeable(other) {
			err = errors.Join(err, s.store.LoadPages(v.ctx, other))
			found = append(found, neighbour{v.Summary(other), s.viewer(v).Pages(v.ctx, other).Pages})
		}
	}
	return found, err
}

func (s *Site) rearrange(v *visit, w work) error {
	var parts [][]engine.Leaf
	switch {
	case !arrangeable(w.Record):
		return errFixedPages
	case json.Unmarshal([]byte(v.Given("parts")), &parts) != nil:
		return errMalformed
	}
	_, err := s.engine.Rearrange(v.ctx, w.order(v), s.pool, parts)
	return err
}

func (s *Site) merge(v *visit, w work) error {
	other, err := s.seen(v, v.Given("other"))
	switch {
	case err != nil:
		return err
	case !arrangeable(w.Record) || !arrangeable(other):
		return errFixedPages
	}
	if _, err := s.take(v, other); err != nil {
		return err
	}
	_, err = s.engine.Merge(v.ctx, w.order(v), s.pool, other.ID)
	return errors.Join(err, s.store.Unclaim(v.ctx, other.ID, v.Actor()))
}
