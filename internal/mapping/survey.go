package mapping

import (
	"context"
	"strings"

	"rohrpost/internal/budget"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/locale"
)

// survey is what a first pass over a file finds. Any fault of the file shows
// in it, before a single document has been made.
type survey[R any] struct {
	file      doc.File
	documents int
	first     []R   // the records, as long as they make one document
	owners    []int // the document of each record
	sizes     []int // the number of records of each document
	evidence  evidence
	memory    *budget.Memory
}

// evidence is what each column shows of how the file was written.
type evidence map[string]locale.Evidence

func columnKey(rows, path string) string { return rows + " " + path }

func (e evidence) ofFile() (all locale.Evidence) {
	for _, column := range e {
		all |= column
	}
	return all
}

func (r *reader[R]) survey(ctx context.Context, d *doc.Document, f doc.File, room int) (*survey[R], error) {
	s := &survey[R]{file: f, evidence: evidence{}, memory: budget.New(r.memory)}
	byKey := map[string]int{}
	for record, err := range r.records(ctx, d, f, s.memory) {
		if err != nil {
			return nil, err
		}
		owner := r.ownerOf(record, s, byKey)
		if owner == len(s.sizes) {
			s.sizes = append(s.sizes, 0)
		}
		if len(s.sizes) > room {
			return nil, fault.Limit("batch_documents", "the file would become more than %d documents", r.limits.BatchDocuments)
		}
		s.owners = append(s.owners, owner)
		if s.sizes[owner]++; len(s.sizes) > 1 {
			s.first = nil
		} else if s.first, err = r.keep(s.first, record, s.memory); err != nil {
			return nil, err
		}
		r.observe(d, s.evidence, record)
	}
	if len(s.sizes) == 0 && r.split {
		return nil, fault.Permanentf("the file holds no records")
	}
	s.documents = max(1, len(s.sizes))
	return s, nil
}

func (r *reader[R]) keep(records []R, record R, memory *budget.Memory) ([]R, error) {
	return append(records, record), memory.Spend(r.format.Size(record))
}

// ownerOf returns the number of the document that a record belongs to.
func (m *Mapping[R]) ownerOf(record R, s *survey[R], byKey map[string]int) int {
	if !m.split {
		return 0
	}
	next := len(s.sizes)
	var key strings.Builder
	for _, p := range m.key {
		for _, datum := range p.Values(record) {
			key.WriteString(doc.TextValue(strings.TrimSpace(datum.Text)).String())
		}
		key.WriteByte(0)
	}
	if key.Len() == len(m.key) {
		// People write a key and its header values once, and leave them out below.
		if m.key != nil && next > 0 && !m.hasHeader(record) {
			return s.owners[len(s.owners)-1]
		}
		return next
	}
	if _, known := byKey[key.String()]; !known {
		byKey[key.String()] = next
	}
	return byKey[key.String()]
}

func (m *Mapping[R]) hasHeader(record R) bool {
	for _, f := range m.fields {
		for _, datum := range f.Values(record) {
			if !datum.IsBlank() {
				return true
			}
		}
	}
	return false
}

func (m *Mapping[R]) observe(d *doc.Document, e evidence, records ...R) {
	note := func(table, rows string, f field[R], records []R) {
		typ := f.typ
		if declared := d.Declared(doc.Ref{Table: table, Field: f.name}); declared != nil {
			typ = declared.Type
		}
		if typ == doc.Text {
			return
		}
		var shown locale.Evidence
		for _, record := range records {
			for _, datum := range f.Values(record) {
				if datum.Exact.IsZero() {
					shown.Observe(typ, datum.Text)
				}
			}
		}
		if shown != 0 {
			e[columnKey(rows, f.source)] |= shown
		}
	}
	for _, f := range m.fields {
		note("", "", f, records)
	}
	for _, t := range m.tables {
		rows := t.rows.rowsOf(records)
		for _, f := range t.columns {
			note(t.name, t.rows.source, f, rows)
		}
	}
}
