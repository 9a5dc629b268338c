// Package set is the step that computes fields and columns.
package set

import (
	"context"
	"strings"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "set",
	Doc: "Gives fields the values of expressions, one after the other. A key like `lines.amount` sets that column " +
		"in every row. What is computed from a doubtful value stays doubtful.",
	Example: "invoice_number: upper(invoice_number)\nlines.net_amount: round(quantity * unit_price, 2)",
}, build)

type assignment struct {
	table, field string
	value        *macro.Expr
}

type step []assignment

func build(config spec.Map[string], env component.Env) (component.Step, error) {
	compiler := macro.For(env)
	var s step
	var faults spec.Faults
	for key, source := range config.All() {
		a := assignment{field: key}
		var err error
		if table, column, dotted := strings.Cut(key, "."); dotted {
			a.table, a.field, err = table, column, env.Catalogs.CheckTable(table)
		}
		if err == nil {
			a.value, err = compiler.ForRows(a.table).ExprFor(a.field, source)
		}
		faults.Add(err, key)
		s = append(s, a)
	}
	return s, faults.Err()
}

func (s step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	for _, a := range s {
		if err := a.value.Assign(ctx, d, macro.Refs(d, a.table, a.field)...); err != nil {
			return component.Outcome{}, err
		}
	}
	return component.Outcome{}, nil
}

// Follow implements [component.Follower].
func (s step) Follow(ctx context.Context, before, edited *doc.Document) error {
	for _, a := range s {
		if err := a.value.Follow(ctx, before, edited, a.table, a.field); err != nil {
			return err
		}
	}
	return nil
}
