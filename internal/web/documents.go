package web

import (
	"maps"
	"math"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/store"
	"rohrpost/internal/web/view"
)

const pageSize = 50

// listing is one page of documents.
type listing struct {
	Rows      []row
	Older     string // the id to go on from, if there are more
	Scenarios []string
	States    []doc.State
}

// row is a document with the orders that the visitor can give for it.
type row struct {
	view.Summary

	Orders map[string]bool
}

func rowsOf(v *visit, records []*store.Record) (rows []row) {
	for _, r := range records {
		rows = append(rows, row{v.Summary(r), ordersFor(v, r)})
	}
	return rows
}

// filter chooses the visitor's documents in a state, or in any, as the query says.
func (v *visit) filter(state doc.State) store.Filter {
	f := store.Filter{State: state, Before: v.Given("before")}
	if scenario := v.Given("scenario"); scenario != "" {
		f.Scenarios = []string{scenario}
	}
	return v.Narrow(f)
}

func (s *Site) list(v *visit, state doc.State) (listing, error) {
	filter := v.filter(state)
	filter.Limit = pageSize + 1
	records, err := s.engine.Search(v.ctx, v.Given("q"), filter)
	page := listing{Scenarios: s.scenarios(v), States: doc.States}
	if len(records) > pageSize {
		records, page.Older = records[:pageSize], records[pageSize-1].ID
	}
	page.Rows = rowsOf(v, records)
	return page, err
}

func (s *Site) listDocuments(v *visit) error {
	state := doc.State(v.Given("state"))
	if state != "" && !slices.Contains(doc.States, state) {
		return errMalformed
	}
	page, err := s.list(v, state)
	if err != nil {
		return err
	}
	return s.render(v, "documents", page)
}

func (s *Site) showDocument(v *visit) error {
	r, err := s.document(v)
	if err != nil {
		return err
	}
	history, err := s.store.History(v.ctx, r.ID)
	if err != nil {
		return err
	}
	shown := r.Shown()
	return s.render(v, "document", struct {
		row

		ForClerk bool
		Form     view.Form
		Tabs     []view.Tab
		Files    []view.File
		History  []store.Event
	}{row{v.Summary(r), ordersFor(v, r)}, engine.AwaitsPerson(r), v.Form(shown, shown, nil, view.Window{Size: math.MaxInt}), s.viewer(v).Tabs(v.ctx, r), view.FilesOf(r), history})
}

// exceptional are the states that the exceptions page has a list for.
var exceptional = []doc.State{doc.Failed, doc.Deferred, doc.Held, doc.Rejected}

func (s *Site) listExceptions(v *visit) error {
	counts, err := s.store.Counts(v.ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(counts, func(scenario string, _ map[doc.State]int) bool {
		return !v.Covers(scenario) || v.Given("scenario") != "" && scenario != v.Given("scenario")
	})
	total, state := counts.Total(), doc.State(v.Given("state"))
	if !slices.Contains(exceptional, state) {
		state = exceptional[max(0, slices.IndexFunc(exceptional, func(state doc.State) bool { return total[state] > 0 }))]
	}
	page, err := s.list(v, state)
	if err != nil {
		return err
	}
	page.States = exceptional
	doubts, err := s.inDoubt(v)
	if err != nil {
		return err
	}
	offered := map[string]bool{}
	for _, r := range page.Rows {
		maps.Copy(offered, r.Orders)
	}
	return s.render(v, "exceptions", struct {
		listing

		State  doc.State
		Counts map[doc.State]int
		Orders map[string]bool
		Doubts []row
	}{page, state, total, offered, rowsOf(v, doubts)})
}

// inDoubt returns the documents with a delivery or an after_export step to settle.
func (s *Site) inDoubt(v *visit) ([]*store.Record, error) {
	ids, err := s.store.HeldInExport(v.ctx)
	if err != nil {
		return nil, err
	}
	finished, err := s.store.Memory().List(v.ctx, engine.DoubtSpace, "")
	if ids = slices.AppendSeq(ids, maps.Keys(finished)); err != nil || ids == nil {
		return nil, err
	}
	records, err := s.engine.List(v.ctx, v.Narrow(store.Filter{IDs: ids}))
	return slices.DeleteFunc(records, func(r *store.Record) bool { return r.Doubt == "" }), err
}
