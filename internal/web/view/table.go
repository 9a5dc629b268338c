package view

import (
	"cmp"
	"slices"

	"rohrpost/internal/doc"
)

// Window chooses the rows that a form has of each table, so that the size of an
// answer does not grow with the tables.
type Window struct {
	Size int
	// Rows names, by table, a row that must be shown. Without one, it is the first that needs a look.
	Rows map[string]int
}

// Table has a cell for each column in the rows from First to Last.
type Table struct {
	Name               string
	Columns            []Column
	Rows               [][]Cell
	First, Last, Count int
	Stops              int // in all of its rows
}

// Column is a table's heading.
type Column struct {
	Label         string
	Numeric, Wide bool
}

// Beyond is a cell that is not shown. The zero Beyond is none.
type Beyond struct {
	doc.Ref

	Slip bool
}

func (b *builder) addTable(declared doc.Table, window Window) {
	table := Table{Name: declared.Name, Columns: b.columns(declared), Count: len(b.d.Tables[declared.Name])}
	stops := b.stopsIn(declared)
	row := window.Rows[table.Name]
	if len(stops) > 0 {
		row = cmp.Or(row, stops[0].Row)
	}
	before := max(0, min(row, table.Count)-1) / window.Size * window.Size
	table.First, table.Last, table.Stops = before+1, before+min(window.Size, table.Count-before), len(stops)
	for row := table.First; row <= table.Last; row++ {
		cells := make([]Cell, len(declared.Columns))
		for i, column := range declared.Columns {
			cells[i] = b.cell(doc.Ref{Table: table.Name, Row: row, Field: column.Name}, column)
		}
		table.Rows = append(table.Rows, cells)
	}

	form := &b.form
	form.Tables, form.Stops = append(form.Tables, table), form.Stops+len(stops)
	for _, ref := range stops {
		if _, slipped := b.slips[ref]; table.hides(ref) && (form.Beyond.Row == 0 || slipped && !form.Beyond.Slip) {
			form.Beyond = Beyond{ref, slipped}
		}
	}
	all := len(form.Findings)
	form.Findings = slices.DeleteFunc(form.Findings, func(f Finding) bool { return table.hides(f.Ref) })
	form.Further += all - len(form.Findings)
}

func (t Table) hides(ref doc.Ref) bool {
	return ref.Table == t.Name && ref.Row > 0 && ref.Row <= t.Count && (ref.Row < t.First || ref.Row > t.Last)
}

// columns goes by the stored rows, so that no width changes while a clerk types.
func (b *builder) columns(table doc.Table) (columns []Column) {
	const wide = 16 // characters
	for _, column := range table.Columns {
		isWide := func(row doc.Row) bool { return column.Type == doc.Text && len(row[column.Name].Value.String()) > wide }
		columns = append(columns, Column{column.Title(b.Lang), isNumeric(column), slices.ContainsFunc(b.stored.Tables[table.Name], isWide)})
	}
	return columns
}

func (b *builder) stopsIn(table doc.Table) (stops []doc.Ref) {
	for i := range b.d.Tables[table.Name] {
		for _, column := range table.Columns {
			if ref := (doc.Ref{Table: table.Name, Row: i + 1, Field: column.Name}); b.isStop(ref) {
				stops = append(stops, ref)
			}
		}
	}
	return stops
}
