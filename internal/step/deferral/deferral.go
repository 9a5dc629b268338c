// Package deferral is the step that lets a document wait for a time.
package deferral

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/macro"
	"rohrpost/internal/spec"
)

// Kind declares the step.
var Kind = component.Declare(component.About{
	Name:    "defer",
	Doc:     "Lets a document wait, for a time or until a date, and then go on with the next step. Waiting occupies no worker.",
	Example: "until: addDays(due_date, -3)",
}, build)

type config struct {
	For   time.Duration `yaml:"for" shorthand:"true" doc:"How long to wait."`
	Until string        `yaml:"until" doc:"An expression for the date or datetime to wait for. A date begins at midnight on the server. If it is past or empty, the document goes on at once."`
}

type step struct {
	wait  time.Duration
	until *macro.Expr
}

var waiting = i18n.Define("deferred_until", "Deferred until {time}.", "Zurückgestellt bis {time}.")

func build(c config, env component.Env) (component.Step, error) {
	if err := env.Phase.MayWait(); err != nil {
		return nil, err
	}
	if (c.For == 0) == (c.Until == "") {
		return nil, errors.New(`give either "for" or "until"`)
	}
	if c.Until == "" {
		return step{wait: c.For}, nil
	}
	until, err := macro.For(env).Expr(c.Until)
	if err == nil && until.Kind()&(macro.Time|macro.Text) == 0 {
		err = fmt.Errorf("%s gives %s, not a date", until, until.Kind())
	}
	return step{until: until}, spec.At(err, "until")
}

func (s step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	due, err := s.due(ctx, d)
	if err != nil || !due.After(time.Now()) {
		return component.Outcome{}, err
	}
	return component.Outcome{State: doc.Deferred, Until: due, Reason: waiting.With("time", due.Local().Format(time.DateTime))}, nil
}

func (s step) due(ctx context.Context, d *doc.Document) (time.Time, error) {
	if s.until == nil {
		return time.Now().Add(s.wait), nil
	}
	v, err := s.until.Value(ctx, d)
	if err != nil {
		return time.Time{}, err
	}
	v, err = v.As(doc.DateTime)
	due, _ := v.Time() // an empty value gives a time long past
	return due, fault.Permanent(err)
}
