package engine

import (
	"context"
	"encoding/json"
	"errors"

	"rohrpost/internal/component"
	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// inbox is one source's way in.
type inbox struct {
	*Engine

	scenario *config.Scenario
	source   string
	gauge    *gauge
}

func (b inbox) Report(err error) { b.gauge.report(err) }

func (b inbox) Accept(ctx context.Context, deliveries ...component.Delivery) []error {
	in := b.NewIntake(b.scenario, b.source, "")
	defer in.Close(ctx)
	errs := make([]error, len(deliveries))
	var sets [][]*arrival
	var offered []int
	for i, delivery := range deliveries {
		var a *arrival
		if a, errs[i] = in.receive(ctx, delivery); a != nil {
			sets, offered = append(sets, []*arrival{a}), append(offered, i)
		}
	}
	if len(sets) == 0 {
		return errs
	}
	if _, err := in.commit(ctx, sets); err != nil {
		for _, i := range offered {
			errs[i] = err
		}
	}
	in.wasted = in.wasted || len(sets) < len(deliveries)
	return errs
}

// receive copies a delivery. For one that is refused it returns both the error
// and a failed document without files, which puts the refusal on record.
func (in *Intake) receive(ctx context.Context, delivery component.Delivery) (*arrival, error) {
	s, refusal := copyDelivery(ctx, in.blobs, in.limits, delivery)
	if refusal != nil && fault.ClassOf(refusal) != fault.ClassPermanent {
		return nil, refusal
	}
	s.Problem = errors.Join(refusal, delivery.Problem)
	a, err := in.arrive(ctx, s)
	if err != nil {
		return nil, err
	}
	// A refusal has a key of its own. Once the limit is raised, the delivery must not
	// pass for one that is stored already, or its source would let go of it.
	if a.Key, a.Purged = in.key(delivery.Key), refusal != nil; a.Purged && a.Key != "" {
		a.Key = "refused " + a.Key
	}
	return a, refusal
}

// copyDelivery returns a submission without files along with any error.
func copyDelivery(ctx context.Context, storage doc.Storage, limits doc.Limits, delivery component.Delivery) (Submission, error) {
	bare := Submission{Name: delivery.Name, Stack: delivery.Stack, Priority: delivery.Priority, Hold: delivery.Hold}
	for _, incoming := range delivery.Files {
		if err := checkSize(limits, incoming.Name, incoming.Size); err != nil {
			return bare, err
		}
	}
	s := bare
	for _, incoming := range delivery.Files {
		r, err := incoming.Open()
		if err != nil {
			return bare, err
		}
		f, err := putOriginal(ctx, storage, limits, incoming.Name, r)
		if err := errors.Join(err, r.Close()); err != nil {
			return bare, err
		}
		s.Files = append(s.Files, f)
	}
	if delivery.Confirm != nil {
		if err := delivery.Confirm(); err != nil {
			return bare, err
		}
	}
	if delivery.Index != nil {
		s.Index, _ = json.MarshalIndent(delivery.Index, "", "  ") // strings always encode
	}
	return s, nil
}
