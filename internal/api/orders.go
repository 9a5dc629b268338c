package api

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"rohrpost/internal/auth"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

// Order is what any order may say.
type Order struct {
	Reason  string `json:"reason,omitempty" maxLength:"2000" doc:"Why, for the history."`
	Version int64  `json:"version,omitempty" doc:"Refuse the order if the document has moved on from this version."`
}

func (o Order) order() Order { return o }

type retryOrder struct {
	Order

	From engine.From `json:"from,omitempty" enum:"export,start" doc:"Start over from there, while nothing is delivered. Not for a sender."`
}

type releaseOrder struct {
	Order

	Override []string `json:"override,omitempty" doc:"The codes of guarded findings, such as a duplicate, to pass with the reason. Other errors need only the reason."`
}

type correctOrder struct {
	Order

	Fields map[string]doc.Value `json:"fields" doc:"New values by field, or by a cell such as lines[2].quantity, spelled as they are shown."`
}

type settleOrder struct {
	Order

	Delivered bool `json:"delivered" doc:"Whether it did take place. A delivery that did not is made again."`
}

func (s *service) orderRoutes() {
	verify := needs(auth.Verify)
	order(s, verify, "hold", "Stop a document until it is released", plainly(s.Worker.Hold))
	order(s, verify, "reject", "End a document without exporting it", plainly(s.Worker.Reject))
	order(s, verify, "correct", "Change values of a document that waits for a person", s.correct)
	order(s, verify, "release", "Let a held document go on, or approve one that waits for verification", s.release)
	order(s, needs(auth.Verify, auth.Send), "retry", "Queue a failed, rejected or deferred document again", s.retry)
	order(s, needs(auth.Send), "fetched", "Confirm that a result was fetched, which starts its time of keeping", plainly(s.Worker.ConfirmFetch))
	order(s, needs(auth.Settle), "settle", "Say whether a delivery that is in doubt did take place", s.settle)
}

type carryOut[B any] func(context.Context, call, engine.Order, *B) (*store.Record, error)

// order adds the route for one kind of order, whose body is B.
func order[B interface{ order() Order }](s *service, rights []auth.Right, name, summary string, carry carryOut[B]) {
	op := huma.Operation{OperationID: name + "Document", Method: http.MethodPost, Path: documentPath + "/" + name, Summary: summary}
	route(s, rights, op, func(ctx context.Context, c call, in *struct {
		Target

		Body *B
	}) (*body[wire.Document], error) {
		r, err := c.Seen(s.Worker.Get(ctx, in.ID))
		if err != nil {
			return nil, err
		}
		o := engine.Order{Document: r.ID, Actor: c.Actor()}
		if in.Body != nil {
			said := (*in.Body).order()
			o.Reason, o.Version = said.Reason, said.Version
		}
		if r, err = carry(ctx, c, o, in.Body); err != nil {
			return nil, err
		}
		return &body[wire.Document]{s.documentView(c, r)}, nil
	})
}

func plainly(carry func(context.Context, engine.Order) (*store.Record, error)) carryOut[Order] {
	return func(ctx context.Context, _ call, o engine.Order, _ *Order) (*store.Record, error) {
		return carry(ctx, o)
	}
}

func (s *service) retry(ctx context.Context, c call, o engine.Order, said *retryOrder) (*store.Record, error) {
	from := engine.FromHere
	if said != nil {
		from = said.From
	}
	switch {
	case c.May(auth.Verify):
		return s.Worker.Retry(ctx, o, from)
	case from != engine.FromHere:
		return nil, huma.Error403Forbidden("A sender cannot start a document over.")
	}
	return s.Worker.Resend(ctx, o)
}

func (s *service) release(ctx context.Context, _ call, o engine.Order, said *releaseOrder) (*store.Record, error) {
	overrides := map[string]string{engine.AllFindings: o.Reason}
	if said != nil {
		for _, code := range said.Override {
			overrides[code] = o.Reason
		}
	}
	return s.Worker.Release(ctx, o, engine.Approval{Overrides: overrides})
}

func (s *service) settle(ctx context.Context, _ call, o engine.Order, said *settleOrder) (*store.Record, error) {
	if said == nil {
		return nil, huma.Error422UnprocessableEntity(`Say {"delivered": true} or {"delivered": false}.`)
	}
	return s.Worker.Settle(ctx, o, said.Delivered)
}

func (s *service) correct(ctx context.Context, _ call, o engine.Order, said *correctOrder) (*store.Record, error) {
	if said == nil {
		return nil, huma.Error422UnprocessableEntity(`Say what to change, such as {"fields": {"gross_total": "119.00"}}.`)
	}
	return s.Worker.Correct(ctx, o, func(d *doc.Document) error {
		for _, name := range slices.Sorted(maps.Keys(said.Fields)) {
			ref, value := doc.ParseRef(name), said.Fields[name]
			// A program's 1,234 is refused, since no locale applies to it.
			if field := d.Declared(ref); field != nil {
				if _, err := value.As(field.Type); err != nil {
					return huma.Error422UnprocessableEntity(name + ": " + err.Error())
				}
			}
			if err := engine.Enter(d, ref, value.String(), doc.Place{}, locale.For(i18n.English), o.Actor); err != nil {
				return err
			}
		}
		return nil
	})
}
