package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/locale"
	"rohrpost/internal/parallel"
	"rohrpost/internal/store"
)

type carryOut func(*engine.Engine, context.Context, engine.Order) (*store.Record, error)

const (
	// together is how many orders are given at once, so that they share their commits.
	together = 64
	// inTurn is for orders that can depend on those before them.
	inTurn = 1
)

// orderCommand makes a command that gives the same order for one or many documents.
func orderCommand(a *app, name, short string, atOnce int, carry carryOut) *cobra.Command {
	var chosen choice
	var reason string
	cmd := &cobra.Command{
		Use:   name + " [ID...]",
		Short: short,
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, in *installation) error {
			ids, err := chosen.ids(cmd.Context(), in, args)
			if err != nil {
				return err
			}
			if len(ids) == 0 {
				cmd.PrintErrln("No document is in that state.")
			}
			type outcome struct {
				*store.Record
				err error
			}
			give := func(id string) (o outcome) {
				o.Record, o.err = carry(in.Engine, cmd.Context(), engine.Order{Document: id, Actor: operator(), Reason: reason})
				return o
			}
			var errs []error
			for id, o := range parallel.InOrder(cmd.Context(), ids, atOnce, give) {
				if o.err != nil {
					errs = append(errs, fmt.Errorf("%s: %s", id, plain(o.err.Error())))
					continue
				}
				cmd.Printf("%s  %s  %s\n", id, o.State, plain(o.Input))
			}
			return errors.Join(append(errs, cmd.Context().Err())...)
		}),
	}
	chosen.addFlags(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why, for the history")
	return cmd
}

func orderCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		correctCommand(a), releaseCommand(a), retryCommand(a), settleCommand(a), exportAgainCommand(a),
		orderCommand(a, "hold", "Stop documents until they are released", together, (*engine.Engine).Hold),
		orderCommand(a, "reject", "End documents without exporting them", together, (*engine.Engine).Reject),
	}
}

func releaseCommand(a *app) *cobra.Command {
	var codes []string
	cmd := orderCommand(a, "release", "Let held documents go on, or approve those that wait for verification", inTurn,
		func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
			overrides := map[string]string{engine.AllFindings: o.Reason}
			for _, code := range codes {
				overrides[code] = o.Reason
			}
			r, err := e.Release(ctx, o, engine.Approval{Overrides: overrides})
			if refusal, ok := errors.AsType[engine.Refusal](err); ok && refusal.Code == "open_finding" {
				err = fmt.Errorf("%w To pass it, add: --override %s --reason WHY", err, refusal.Args["code"])
			}
			return r, err
		})
	cmd.Long = "A document with an open error is only released with --reason. A duplicate or an unknown\n" +
		"IBAN must also be named with --override."
	cmd.Flags().StringSliceVar(&codes, "override", nil, "the `code` of a finding to pass deliberately")
	return cmd
}

func retryCommand(a *app) *cobra.Command {
	var from string
	cmd := orderCommand(a, "retry", "Queue failed, rejected or deferred documents again", together,
		func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
			return e.Retry(ctx, o, engine.From(from))
		})
	cmd.Flags().StringVar(&from, "from", "", `start over while nothing is delivered: from "export" (before_export and conversion) or from the "start"`)
	return cmd
}

func settleCommand(a *app) *cobra.Command {
	var delivered bool
	cmd := orderCommand(a, "settle", "Say whether a delivery that is in doubt did happen", together,
		func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
			return e.Settle(ctx, o, delivered)
		})
	cmd.Flags().BoolVar(&delivered, "delivered", false, "the target has the document; go on with the next")
	cmd.Flags().Bool("not-delivered", false, "the target does not have it; send it again")
	cmd.MarkFlagsOneRequired("delivered", "not-delivered")
	cmd.MarkFlagsMutuallyExclusive("delivered", "not-delivered")
	return cmd
}

func exportAgainCommand(a *app) *cobra.Command {
	var targets []string
	cmd := orderCommand(a, "export", "Deliberately export finished documents a second time; needs --reason", together,
		func(e *engine.Engine, ctx context.Context, o engine.Order) (*store.Record, error) {
			return e.ExportAgain(ctx, o, targets...)
		})
	cmd.Flags().StringSliceVar(&targets, "target", nil, "only to these targets")
	return cmd
}

func correctCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "correct ID FIELD=VALUE...",
		Short:   "Change values of a document that waits for a person",
		Long:    "Correct changes values and checks the document again. The scenario learns from the\ncorrections when the document is released.",
		Example: "  rohrpost documents correct ID invoice_number=R-17 gross_total=119.00 'lines[2].quantity=3'",
		Args:    cobra.MinimumNArgs(2),
		RunE: a.withEngine(func(cmd *cobra.Command, args []string, in *installation) error {
			r, err := in.Correct(cmd.Context(), engine.Order{Document: args[0], Actor: operator()}, func(d *doc.Document) error {
				var l locale.Locale
				if scenario, err := in.Plan().Scenario(d.Scenario); err == nil {
					l = scenario.Locale
				}
				var errs []error
				for _, assignment := range args[1:] {
					errs = append(errs, engine.Assign(d, assignment, l, operator()))
				}
				return errors.Join(errs...)
			})
			if err == nil {
				printDocument(cmd.OutOrStdout(), r)
			}
			return err
		}),
	}
}
