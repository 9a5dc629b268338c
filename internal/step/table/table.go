// Package table is the step that adds, filters, groups and sums a table's rows.
package table

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name:    "table",
	Doc:     "Works on the rows of a table. Of `add`, `filter`, `group` and `sum`, those that are given run in this order.",
	Example: "name: lines\nfilter: quantity != 0\ngroup: {by: [article_number], sum: [quantity, net_amount]}\nsum: {net_total: net_amount}",
}, build)

type config struct {
	Name   string             `yaml:"name" required:"true" doc:"The table."`
	Add    []spec.Map[string] `yaml:"add" doc:"Rows to append, each with an expression for any of its columns."`
	Filter string             `yaml:"filter" doc:"A condition for the rows to keep."`
	Group  *grouping          `yaml:"group" doc:"Makes one row of those that are equal in some columns."`
	Sum    spec.Map[string]   `yaml:"sum" doc:"Header fields, each with the column or the expression to add up. One empty value makes the sum empty."`
}

type grouping struct {
	By  []string `yaml:"by" required:"true" doc:"The columns that must be equal."`
	Sum []string `yaml:"sum" doc:"The columns to add up. Any other keeps its value only if all rows of the group agree on it."`
}

type assignment struct {
	field string
	value *macro.Expr
}

type step struct {
	table  string
	add    [][]assignment
	filter *macro.Condition
	group  *grouping
	sums   []assignment
}

var summed = i18n.Define("rows_summed", "the sum of {count} rows", "Summe von {count} Zeilen")

func build(c config, env component.Env) (component.Step, error) {
	if err := env.Catalogs.CheckTable(c.Name); err != nil {
		return nil, spec.At(err, "name")
	}
	if c.Add == nil && c.Filter == "" && c.Group == nil && c.Sum == nil {
		return nil, errors.New(`give at least one of "add", "filter", "group" and "sum"`)
	}
	s := &step{table: c.Name, group: c.Group, add: make([][]assignment, len(c.Add))}
	compiler := macro.For(env).ForRows(c.Name)
	var faults spec.Faults
	var err error
	for i, row := range c.Add {
		for column, source := range row.All() {
			faults.Add(env.Catalogs.CheckColumn(c.Name, column), "add", strconv.Itoa(i), column)
			value, err := compiler.ForRows("").Expr(source)
			faults.Add(err, "add", strconv.Itoa(i), column)
			s.add[i] = append(s.add[i], assignment{column, value})
		}
	}
	s.filter, err = compiler.Condition(c.Filter)
	faults.Add(err, "filter")
	if c.Group != nil {
		for _, column := range c.Group.By {
			faults.Add(env.Catalogs.CheckColumn(c.Name, column), "group", "by")
		}
		for _, column := range c.Group.Sum {
			faults.Add(checkSummable(env.Catalogs, c.Name, column), "group", "sum")
		}
	}
	for field, source := range c.Sum.All() {
		faults.Add(env.Catalogs.CheckField(field), "sum", field)
		total, err := compiler.Total(source)
		faults.Add(err, "sum", field)
		s.sums = append(s.sums, assignment{field, total})
	}
	return s, faults.Err()
}

func checkSummable(catalogs doc.Catalogs, table, column string) error {
	for _, c := range catalogs {
		if f := c.Columns(table).Get(column); f != nil && f.Type != doc.Decimal && f.Type != doc.Integer {
			return errors.New(column + " holds no numbers")
		}
	}
	return catalogs.CheckColumn(table, column)
}

func (s *step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	if d.Catalog.Columns(s.table) == nil {
		return component.Outcome{}, nil
	}
	for _, operation := range []func(context.Context, *doc.Document) error{s.addRows, s.filterRows, s.groupRows, s.sumRows} {
		if err := operation(ctx, d); err != nil {
			return component.Outcome{}, err
		}
	}
	return component.Outcome{}, nil
}

func (s *step) addRows(ctx context.Context, d *doc.Document) error {
	for _, assignments := range s.add {
		row := doc.Row{}
		for _, a := range assignments {
			cells, err := a.value.Cells(ctx, d)
			if err != nil {
				return err
			}
			row[a.field] = cells[0]
		}
		d.AddRow(s.table, row)
	}
	return nil
}

// filterRows keeps a row with an open error finding whatever the condition says:
// it may only fail the condition because its value could not be read.
func (s *step) filterRows(ctx context.Context, d *doc.Document) error {
	if s.filter == nil {
		return nil
	}
	holds, err := s.filter.HoldsForRows(ctx, d)
	if err != nil {
		return err
	}
	var kept []int
	blocked := s.blockedRows(d)
	for i, row := range macro.Rows(d, s.table) {
		if holds[i] || blocked[row] {
			kept = append(kept, row)
		}
	}
	d.KeepRows(s.table, kept...)
	return nil
}

func (s *step) blockedRows(d *doc.Document) map[int]bool {
	blocked := map[int]bool{}
	for _, f := range d.Findings {
		if f.Table == s.table && f.Blocks() {
			blocked[f.Row] = true
		}
	}
	return blocked
}

// groupRows merges each group into its first row, which takes over the findings
// of the others. A row with an open error finding stays by itself, for a person.
func (s *step) groupRows(_ context.Context, d *doc.Document) error {
	if s.group == nil {
		return nil
	}
	rows, blocked := d.Tables[s.table], s.blockedRows(d)
	var firsts []int
	firstOfKey, firstOfRow, members := map[string]int{}, map[int]int{}, map[int][]doc.Row{}
	for i, row := range rows {
		key := s.key(row)
		if blocked[i+1] {
			key = strconv.Itoa(i)
		}
		if firstOfKey[key] == 0 {
			firstOfKey[key], firsts = i+1, append(firsts, i+1)
		}
		first := firstOfKey[key]
		firstOfRow[i+1], members[first] = first, append(members[first], row)
	}
	for _, first := range firsts {
		if err := s.merge(d, first, members[first]); err != nil {
			return fault.Permanent(err)
		}
	}
	for i, f := range d.Findings {
		if f.Table == s.table {
			d.Findings[i].Row = firstOfRow[f.Row]
		}
	}
	d.KeepRows(s.table, firsts...)
	return nil
}

func (s *step) key(row doc.Row) string {
	var key strings.Builder
	for _, column := range s.group.By {
		key.WriteString(strconv.Quote(macro.Key(macro.FromValue(row[column].Value))))
	}
	return key.String()
}

func (s *step) merge(d *doc.Document, into int, rows []doc.Row) error {
	if len(rows) == 1 {
		return nil
	}
	for _, column := range d.Catalog.Columns(s.table) {
		cell, agree, doubtful := rows[0][column.Name], true, false
		values := make([]any, len(rows))
		for i, row := range rows {
			other := row[column.Name]
			values[i], agree = macro.FromValue(other.Value), agree && other.Value.Equal(cell.Value)
			doubtful = doubtful || other.Doubtful && !other.Confirmed
		}
		if slices.Contains(s.group.Sum, column.Name) {
			total, err := macro.Sum(values)
			if err != nil {
				return err
			}
			cell = doc.Cell{Reason: summed.With("count", strconv.Itoa(len(rows)))}
			cell.Value, _ = macro.ToValue(total) // a sum is a single value
		} else if !agree {
			cell = doc.Cell{}
		}
		cell.Doubtful, cell.Confirmed = doubtful, cell.Confirmed && !doubtful
		d.SetAt(doc.Ref{Table: s.table, Row: into, Field: column.Name}, cell)
	}
	return nil
}

func (s *step) sumRows(ctx context.Context, d *doc.Document) error {
	for _, a := range s.sums {
		if err := a.value.Assign(ctx, d, doc.Ref{Field: a.field}); err != nil {
			return err
		}
	}
	return nil
}

// Follow implements [component.Follower], for the sums.
func (s *step) Follow(ctx context.Context, before, edited *doc.Document) error {
	for _, sum := range s.sums {
		if err := sum.value.Follow(ctx, before, edited, "", sum.field); err != nil {
			return err
		}
	}
	return nil
}
