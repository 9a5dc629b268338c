// Package check is the step that tests a condition of the user's own.
package check

import (
	"context"
	"errors"

	"rohrpost/internal/component"
	"rohrpost/internal/consequence"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name: "check",
	Doc: "Tests a condition, and otherwise raises a finding or defers, holds or rejects the document. " +
		"The test is repeated whenever a person edits the document.",
	Example: "that: gross_total <= 50000\nfield: gross_total\nmessage: {en: \"{{ gross_total }} is over the limit.\", de: \"{{ gross_total }} liegt über der Grenze.\"}",
}, build)

type config struct {
	That string `yaml:"that" required:"true" shorthand:"true" doc:"The condition that must hold."`
	Rows string `yaml:"rows" doc:"A table, if the condition is about each of its rows."`

	consequence.Otherwise
}

type step struct {
	table  string
	that   *macro.Condition
	policy *consequence.Policy
}

var failed = i18n.Define("check_failed", "This does not hold: {condition}", "Diese Bedingung ist nicht erfüllt: {condition}")

func build(c config, env component.Env) (component.Step, error) {
	if err := env.Catalogs.CheckTable(c.Rows); c.Rows != "" && err != nil {
		return nil, spec.At(err, "rows")
	}
	var faults spec.Faults
	that, err := macro.For(env).ForRows(c.Rows).Condition(c.That)
	if that == nil && err == nil {
		err = errors.New("the condition is empty")
	}
	faults.Add(err, "that")
	policy, err := consequence.New(c.Otherwise, env, c.Rows, c.That)
	faults.Add(err)
	return &step{c.Rows, that, policy}, faults.Err()
}

func (s *step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	failures, err := s.test(ctx, d)
	if err != nil {
		return component.Outcome{}, err
	}
	return s.policy.Apply(ctx, d, failures)
}

func (s *step) Check(ctx context.Context, d *doc.Document) error {
	failures, err := s.test(ctx, d)
	if err != nil {
		return err
	}
	return s.policy.Flag(ctx, d, failures)
}

func (s *step) test(ctx context.Context, d *doc.Document) (failures []consequence.Failure, err error) {
	holds, err := s.that.HoldsForRows(ctx, d)
	if err != nil {
		return nil, err
	}
	for i, row := range macro.Rows(d, s.table) {
		if !holds[i] {
			failures = append(failures, consequence.Failure{Row: row, Message: failed.With("condition", s.that.String())})
		}
	}
	return failures, nil
}
