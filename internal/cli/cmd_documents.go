package cli

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/safename"
	"rohrpost/internal/spec"
	"rohrpost/internal/store"
)

func documentsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "documents",
		Short: "List, show, correct, retry, hold, release or reject documents",
		Long:  "These commands work beside a running server. What they queue is worked on by the server,\nor by the next `rohrpost run`.",
	}
	cmd.AddCommand(listCommand(a), showCommand(a), filesCommand(a))
	cmd.AddCommand(orderCommands(a)...)
	return cmd
}

// choice is the flags that choose documents.
type choice struct {
	state     string
	scenarios []string
}

func (c *choice) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.state, "state", "", "the documents in this state")
	cmd.Flags().StringSliceVar(&c.scenarios, "scenario", nil, "only those in these scenarios")
}

func (c *choice) filter(ctx context.Context, in *installation) (store.Filter, error) {
	counts, err := in.Store().Counts(ctx)
	if err != nil {
		return store.Filter{}, err
	}
	for _, name := range c.scenarios {
		// Documents can outlive their scenario.
		if known := in.file.Scenarios.Keys(); counts[name] == nil && !slices.Contains(known, name) {
			return store.Filter{}, spec.Unknown("scenario", name, known)
		}
	}
	if c.state != "" && !slices.Contains(doc.States, doc.State(c.state)) {
		var names []string
		for _, state := range doc.States {
			names = append(names, string(state))
		}
		return store.Filter{}, spec.Unknown("state", c.state, names)
	}
	return store.Filter{State: doc.State(c.state), Scenarios: c.scenarios}, nil
}

// ids returns the documents that are named, or else those that the flags choose, oldest first.
func (c *choice) ids(ctx context.Context, in *installation, named []string) (ids []string, err error) {
	switch {
	case len(named) > 0 && c.state == "" && c.scenarios == nil:
		return named, nil
	case len(named) > 0 || c.state == "":
		return nil, errors.New("either name the documents by their ids, or choose them with --state")
	}
	filter, err := c.filter(ctx, in)
	if err != nil {
		return nil, err
	}
	for r, err := range in.All(ctx, filter) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, r.ID)
	}
	slices.Reverse(ids)
	return ids, nil
}

func listCommand(a *app) *cobra.Command {
	var chosen choice
	var limit int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List documents, newest first",
		Args:  cobra.NoArgs,
		RunE: a.withRecords(func(cmd *cobra.Command, _ []string, in *installation) error {
			filter, err := chosen.filter(cmd.Context(), in)
			if err != nil {
				return err
			}
			if filter.Limit = limit; asJSON && !cmd.Flags().Changed("limit") {
				filter.Limit = 0
			}
			t := newTable(cmd.OutOrStdout(), "")
			defer t.flush()
			listed := 0
			for r, err := range in.All(cmd.Context(), filter) {
				switch listed++; {
				case err != nil:
					return err
				case asJSON:
					err = printJSON(cmd.OutOrStdout(), r.View(i18n.English))
				case listed == 1:
					t.row("ID", "RECEIVED", "SCENARIO", "STATE", "INPUT", "REASON")
					fallthrough
				default:
					t.row(r.ID, r.Created.Format(time.DateTime), r.Scenario, string(r.State), shorten(r.Input, widestValue), r.Reason.String())
				}
				if err != nil {
					return err
				}
			}
			if t.flush(); !asJSON && limit > 0 && listed == limit {
				cmd.PrintErrf("These are the newest %d; --limit 0 lists all.\n", limit)
			}
			return nil
		}),
	}
	chosen.addFlags(cmd)
	cmd.Flags().IntVar(&limit, "limit", 100, "the most to list, or 0 for all, which is the default with --json")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON for each document")
	return cmd
}

type documentWithHistory struct {
	doc.View

	History []store.EventView `json:"history"`
}

func showCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a document's values, findings, files and history",
		Args:  cobra.ExactArgs(1),
		RunE: a.withRecords(func(cmd *cobra.Command, args []string, in *installation) error {
			r, err := in.Get(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			history, err := in.Store().History(cmd.Context(), r.ID)
			if err != nil {
				return err
			}
			shown := documentWithHistory{View: r.View(i18n.English)}
			for _, event := range history {
				shown.History = append(shown.History, event.View(i18n.English))
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), shown)
			}
			printDocument(cmd.OutOrStdout(), r)
			t := newTable(cmd.OutOrStdout(), "  ")
			for _, target := range slices.Sorted(maps.Keys(r.Receipts)) {
				for _, key := range slices.Sorted(maps.Keys(r.Receipts[target])) {
					t.row("receipt", target, key, r.Receipts[target][key])
				}
			}
			t.flush()
			for _, event := range shown.History {
				t.row(event.At.Format(time.DateTime), cmp.Or(event.Actor, "-"), event.Message)
			}
			if r.State == doc.Deferred {
				t.row(r.Due.Format(time.DateTime), "-", "Is due again.")
			}
			t.flush()
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func filesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "files ID DIR",
		Short: "Copy a document's files into a folder, whatever its state",
		Args:  cobra.ExactArgs(2),
		RunE: a.withRecords(func(cmd *cobra.Command, args []string, in *installation) error {
			r, err := in.Get(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if r.Purged {
				return errors.New("the document's files are no longer kept")
			}
			for _, f := range filesToCopy(r) {
				if err := saveFile(cmd.Context(), r.Document, f, args[1]); err != nil {
					return err
				}
				cmd.Println(plain(f.Name))
			}
			return nil
		}),
	}
}

// filesToCopy returns what a document has and what it arrived with, under safe names that differ.
func filesToCopy(r *store.Record) []doc.File {
	var named doc.Document
	shown := r.Shown().Files
	for i, f := range slices.Concat(shown, r.AsAccepted()) {
		again := i >= len(shown) && slices.ContainsFunc(shown, func(own doc.File) bool { return own.Content == f.Content })
		if f.Name = safename.Name(f.Name); f.Role != doc.Working && !again {
			named.Attach(f)
		}
	}
	return named.Files
}
