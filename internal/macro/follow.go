package macro

import (
	"context"
	"maps"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
)

var outdated = i18n.Define("computed_outdated", "computed as {expression} from a value that has changed since",
	"berechnet als {expression} aus einem Wert, der sich seither geändert hat")

// stoppedCounters lets an expression be tried without using up a number.
type stoppedCounters struct{}

func (stoppedCounters) Next(context.Context, string) (int64, error) { return 0, nil }

// Follow keeps a field or column that the expression has computed true to an edit.
// It computes it again if doing so before the edit gives what is there. If not, as
// when the expression reads its own field or a counter, it marks it as doubtful.
// What a person or a later step has put there stays.
func (e *Expr) Follow(ctx context.Context, before, edited *doc.Document, table, field string) error {
	compiler, trial := *e.compiler, *e
	compiler.counters, trial.compiler = stoppedCounters{}, &compiler
	was, is := trial.trying(ctx, before), trial.trying(ctx, edited)
	repeatable := !slices.ContainsFunc(Refs(before, table, field), func(ref doc.Ref) bool {
		c := before.At(ref)
		return e.made(c) && !was(ref).Equal(c.Value)
	})
	ours := slices.DeleteFunc(Refs(edited, table, field), func(ref doc.Ref) bool {
		c := edited.At(ref)
		inNewRow := table != "" && c.Reason.IsZero() && c.Value.IsZero()
		return !e.made(c) && !inNewRow
	})
	if repeatable {
		return trial.Assign(ctx, edited, ours...)
	}
	for _, ref := range ours {
		// An expression with uuid() differs from itself, and not because of the edit.
		if old := was(ref); !old.Equal(is(ref)) && old.Equal(was(ref)) {
			edited.SetAt(ref, doc.Cell{Value: edited.At(ref).Value, Reason: outdated.With("expression", e.source), Doubtful: true})
		}
	}
	return nil
}

func (e *Expr) made(c doc.Cell) bool {
	return c.Reason.Code == e.reason.Code && maps.Equal(c.Reason.Args, e.reason.Args)
}

// trying returns a function for the value that a cell of d would get, which is
// the empty one for an error.
func (e *Expr) trying(ctx context.Context, d *doc.Document) func(doc.Ref) doc.Value {
	shared := new(pass)
	return func(ref doc.Ref) doc.Value {
		value, _ := e.run(e.start(ctx, d, ref.Row, shared))
		if field := d.Declared(ref); field != nil {
			value, _ = value.As(field.Type)
		}
		return value
	}
}
