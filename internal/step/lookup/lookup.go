// Package lookup is the step that finds a document's row in master data.
package lookup

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/consequence"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/macro"
	"rohrpost/internal/masterdata"
	"rohrpost/internal/spec"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "lookup",
	Doc: "Finds a row in a CSV file, an Excel workbook or an SQL table, and fills fields from it. " +
		"If there is no such row, or several that disagree, it raises a finding or does what `else` says.",
	Example: "file: orders.csv\nmatch: {Order: order_number}\nset: {buyer_reference: Cost centre}\nelse: defer",
}, build)

type config struct {
	masterdata.Config

	Match   spec.Map[string] `yaml:"match" required:"true" doc:"Columns of the data, each with the expression that it must equal. Letter case does not matter."`
	Set     spec.Map[string] `yaml:"set" doc:"Fields, each with the column of the data that fills it."`
	Rows    string           `yaml:"rows" doc:"A table of the catalog, to look up each of its rows and fill its columns."`
	Compact bool             `yaml:"compact" doc:"Spaces, dots, hyphens and slashes do not matter either, as for an IBAN."`
	Locale  locale.Locale    `yaml:"locale" doc:"How numbers and dates are written in the data; by default the scenario's locale."`

	consequence.Otherwise
}

type step struct {
	*masterdata.Source[*index]

	table   string
	keys    []key
	set     spec.Map[string]
	compact bool
	locale  locale.Locale
	policy  *consequence.Policy
}

// key is one column to match on.
type key struct {
	heading string
	value   *macro.Expr
	typ     doc.Type // as which both sides are compared
}

var (
	foundIn   = i18n.Define("looked_up", "{column} in {data}", "{column} in {data}")
	notFound  = i18n.Define("lookup_missing", "{data} has no row with {key}.", "In {data} gibt es keine Zeile mit {key}.")
	ambiguous = i18n.Define("lookup_ambiguous", "{data} has {count} rows with {key}, and they disagree.",
		"In {data} gibt es {count} Zeilen mit {key}, die sich widersprechen.")
)

func build(c config, env component.Env) (component.Step, error) {
	if err := env.Catalogs.CheckTable(c.Rows); c.Rows != "" && err != nil {
		return nil, spec.At(err, "rows")
	}
	s := &step{table: c.Rows, set: c.Set, compact: c.Compact}
	compiler := macro.For(env).ForRows(c.Rows)
	var faults spec.Faults
	var err error
	wanted := c.Match.Keys()
	for heading, source := range c.Match.All() {
		value, err := compiler.Expr(source)
		if faults.Add(err, "match", heading); err == nil {
			s.keys = append(s.keys, key{heading, value, comparedAs(value.Kind())})
		}
	}
	for field, heading := range c.Set.All() {
		if err = env.Catalogs.CheckField(field); c.Rows != "" {
			err = env.Catalogs.CheckColumn(c.Rows, field)
		}
		if err == nil && heading == "" {
			err = errors.New("the column is missing")
		}
		faults.Add(err, "set", field)
		wanted = append(wanted, heading)
	}
	s.locale, err = c.Locale.Or(env.Locale)
	faults.Add(err, "locale")
	s.policy, err = consequence.New(c.Otherwise, env, c.Rows, strings.Join(wanted, ","))
	faults.Add(err)
	s.Source, err = masterdata.Open(c.Config, env, slices.Compact(slices.Sorted(slices.Values(wanted))), s.newIndex)
	faults.Add(err)
	return s, faults.Err()
}

func comparedAs(kind macro.Kind) doc.Type {
	switch kind {
	case macro.Number:
		return doc.Decimal
	case macro.Time:
		return doc.Date
	case macro.Bool:
		return doc.Bool
	default:
		return doc.Text
	}
}

func (s *step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	failures, err := s.lookUp(ctx, d, func(doc.Cell) bool { return true })
	if err != nil {
		return component.Outcome{}, err
	}
	return s.policy.Apply(ctx, d, failures)
}

// Check follows a key that a person has corrected. It leaves alone the values
// that they, or later steps, have put in place of ours.
func (s *step) Check(ctx context.Context, d *doc.Document) error {
	failures, err := s.lookUp(ctx, d, func(c doc.Cell) bool { return !c.Confirmed && (c.Value.IsZero() || c.Reason.Code == foundIn) })
	if err != nil {
		return err
	}
	return s.policy.Flag(ctx, d, failures)
}

func (s *step) lookUp(ctx context.Context, d *doc.Document, replaceable func(doc.Cell) bool) ([]consequence.Failure, error) {
	x, err := s.Get(ctx)
	if err != nil {
		return nil, err
	}
	keys := make([][]doc.Cell, len(s.keys))
	for i, k := range s.keys {
		if keys[i], err = k.value.Cells(ctx, d); err != nil {
			return nil, err
		}
	}
	var failures []consequence.Failure
	for n, row := range macro.Rows(d, s.table) {
		values, doubtful := make([]doc.Value, len(keys)), false
		for i, cells := range keys {
			values[i], doubtful = cells[n].Value, doubtful || cells[n].Doubtful
		}
		found := x.rows[s.keyOf(values)]
		switch {
		case found.count == 0:
			failures = append(failures, consequence.Failure{Row: row, Message: notFound.With("data", x.name, "key", s.describe(values))})
		case found.disagree:
			message := ambiguous.With("data", x.name, "key", s.describe(values), "count", strconv.Itoa(found.count))
			failures, found.cells = append(failures, consequence.Failure{Row: row, Message: message}), nil
		}
		for i, target := range x.targets {
			ref := doc.Ref{Table: s.table, Row: row, Field: s.set[i].Key}
			switch old := d.At(ref); {
			case !replaceable(old):
			case found.cells != nil:
				target.fill(d, ref, found.cells[i], doubtful)
			case maps.Equal(old.Reason.Args, target.reason.Args):
				d.SetAt(ref, doc.Cell{}) // it came from the row of an earlier key
			}
		}
	}
	return failures, nil
}

func (s *step) describe(values []doc.Value) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = s.keys[i].heading + ` = "` + v.String() + `"`
	}
	return strings.Join(parts, ", ")
}
