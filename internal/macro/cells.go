package macro

import (
	"context"
	"fmt"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
)

var computed = i18n.Define("computed", "computed as {expression}", "berechnet als {expression}")

// Read returns the value of a header field or of a row's cell.
func (r *Run) Read(ref doc.Ref) any {
	cell := r.doc.At(ref)
	if cell.Doubtful || cell.Confidence > 0 || cell.Place.Page > 0 {
		if r.evidence == nil {
			r.evidence = map[doc.Ref]bool{}
		}
		r.evidence[ref] = true
		r.doubt = r.doubt || cell.Doubtful && !cell.Confirmed
	}
	return FromValue(cell.Value)
}

// Write puts a cell into the document. If the run has read the cell before, the
// new value is taken to be made of the old one: it keeps its doubt and its place
// on the page, and a value that could not be read stays empty, with its finding.
func (r *Run) Write(ref doc.Ref, cell doc.Cell) {
	old := r.doc.At(ref)
	wasRead := r.evidence[ref] || r.pass.evidence[ref]
	if old.Value.IsZero() && old.Doubtful && (cell.Value.IsZero() || wasRead && r.unreadable(ref)) {
		return
	}
	if wasRead {
		old.Value, old.Doubtful = cell.Value, old.Doubtful || cell.Doubtful
		cell = old
	}
	r.doc.SetAt(ref, cell)
}

func (r *Run) unreadable(ref doc.Ref) bool {
	if r.pass.unreadable != nil {
		return r.pass.unreadable[ref]
	}
	return slices.ContainsFunc(r.doc.Findings, func(f doc.Finding) bool { return f.Ref == ref && isUnreadable(f) })
}

func isUnreadable(f doc.Finding) bool { return f.Code == "unreadable_value" && f.Blocks() }

// Assign evaluates the expression for each of the cells, and only then writes the
// values as [Run.Write] does, so that no row sees what another has become. What is
// computed from a doubtful value is doubtful too.
func (e *Expr) Assign(ctx context.Context, d *doc.Document, to ...doc.Ref) error {
	runs, values, shared := make([]*Run, len(to)), make([]doc.Value, len(to)), new(pass)
	for i, ref := range to {
		if d.Declared(ref) == nil {
			continue
		}
		runs[i] = e.start(ctx, d, ref.Row, shared)
		var err error
		if values[i], err = e.run(runs[i]); err != nil {
			return fmt.Errorf("set %s: %w", ref, err)
		}
	}
	shared.unreadable = map[doc.Ref]bool{}
	for _, f := range d.Findings {
		if isUnreadable(f) {
			shared.unreadable[f.Ref] = true
		}
	}
	for i, r := range runs {
		if r != nil {
			r.assign(to[i], doc.Cell{Value: values[i], Reason: e.reason, Doubtful: r.doubt})
		}
	}
	return nil
}

// assign reads text for a field of another type with no locale, since we cannot
// tell who wrote it.
func (r *Run) assign(to doc.Ref, cell doc.Cell) {
	if typ := r.doc.Declared(to).Type; cell.Value.Type() == doc.Text && typ != doc.Text {
		var why i18n.Message
		if cell.Value, why = (locale.Locale{}).Read(typ, cell.Value.String()); !why.IsZero() {
			r.doc.Unreadable(to, why)
			return
		}
	}
	r.Write(to, cell)
}

// Cells evaluates the expression for each of the [Rows], and gives each value
// its reason and its doubt.
func (e *Expr) Cells(ctx context.Context, d *doc.Document) ([]doc.Cell, error) {
	rows, shared := Rows(d, e.compiler.table), new(pass)
	cells := make([]doc.Cell, len(rows))
	for i, row := range rows {
		r := e.start(ctx, d, row, shared)
		v, err := e.run(r)
		if err != nil {
			return nil, err
		}
		cells[i] = doc.Cell{Value: v, Reason: e.reason, Doubtful: r.doubt}
	}
	return cells, nil
}

// Total compiles the sum of an expression over all rows; see [Compiler.ForRows].
func (c *Compiler) Total(src string) (*Expr, error) {
	e, err := c.compile(src, Number)
	if err != nil {
		return nil, err
	}
	each := e.root.eval
	e.reason = computed.With("expression", fmt.Sprintf("sum(%s, %s)", c.table, e.source))
	e.root.eval = func(r *Run) (_ any, err error) {
		values := make([]any, len(r.doc.Tables[c.table]))
		for i := range values {
			r.row = i + 1
			if values[i], err = each(r); err != nil {
				return nil, err
			}
		}
		return Sum(values)
	}
	return e, nil
}

// Rows lists the rows that an expression from [Compiler.ForRows] is evaluated
// for: those of the table, or only 0 for the header.
func Rows(d *doc.Document, table string) []int {
	if table == "" {
		return header
	}
	numbers := make([]int, len(d.Tables[table]))
	for i := range numbers {
		numbers[i] = i + 1
	}
	return numbers
}

var header = []int{0}

// Refs lists the cells of a column, or the one of a header field.
func Refs(d *doc.Document, table, field string) []doc.Ref {
	rows := Rows(d, table)
	refs := make([]doc.Ref, len(rows))
	for i, row := range rows {
		refs[i] = doc.Ref{Table: table, Row: row, Field: field}
	}
	return refs
}
