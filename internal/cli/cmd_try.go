package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/spf13/cobra"

	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/durable"
	"rohrpost/internal/i18n"
	"rohrpost/internal/parallel"
	"rohrpost/internal/safename"
	"rohrpost/internal/store"
)

func tryCommand(a *app) *cobra.Command {
	var name string
	var t trial
	cmd := &cobra.Command{
		Use:   "try FILE...",
		Short: "Show what a scenario makes of files, storing and exporting nothing",
		Long: "Try takes each file through a scenario, up to and including conversion, and shows each\n" +
			"value and where it came from. With no configuration it uses the shipped invoices scenario.\n" +
			"The exit code is 1 if a document failed.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			file, shipped, err := a.readOrStarter(cmd.Context())
			if err != nil {
				return err
			}
			if t.dryRun, err = a.startDryRun(cmd.Context(), file, !shipped); err != nil {
				return err
			}
			if t.scenario, err = t.plan.ScenarioOrMain(name); err == nil {
				err = t.run(cmd.Context(), cmd.OutOrStdout(), expandPatterns(paths))
			}
			return errors.Join(err, t.close())
		},
	}
	cmd.Flags().StringVar(&name, "scenario", "", "the scenario, if there are several")
	cmd.Flags().BoolVar(&t.json, "json", false, "print one line of JSON for each document")
	cmd.Flags().StringVar(&t.saveTo, "save", "", "put the files that were converted or generated into this `folder`")
	return cmd
}

type trial struct {
	*dryRun

	scenario *config.Scenario
	json     bool
	saveTo   string
	failed   atomic.Bool
}

// run works on several files at once, and prints them in the order given.
func (t *trial) run(ctx context.Context, out io.Writer, paths []string) error {
	type outcome struct {
		text bytes.Buffer
		err  error
	}
	try := func(path string) *outcome {
		o := &outcome{}
		t.try(ctx, t.scenario, path, func(r *store.Record) { o.err = errors.Join(o.err, t.show(ctx, &o.text, r)) })
		return o
	}
	var errs []error
	for _, o := range parallel.InOrder(ctx, paths, filesAtOnce(), try) {
		_, err := o.text.WriteTo(out)
		errs = append(errs, o.err, err)
	}
	if err := errors.Join(append(errs, ctx.Err())...); err != nil || !t.failed.Load() {
		return err
	}
	return exitCode(1)
}

func (t *trial) show(ctx context.Context, out io.Writer, r *store.Record) error {
	if r.State == doc.Failed {
		t.failed.Store(true)
	}
	if err := t.save(ctx, r.Document); err != nil {
		return err
	}
	if !t.json {
		printDocument(out, r)
		_, err := io.WriteString(out, "\n")
		return err
	}
	view := r.View(i18n.English)
	view.ID, view.Batch = "", ""
	for _, page := range r.Pages {
		view.Pages = append(view.Pages, doc.PageView{Text: page.Text()})
	}
	return printJSON(out, view)
}

func (t *trial) save(ctx context.Context, d *doc.Document) error {
	for _, f := range d.Files {
		if t.saveTo != "" && (f.Role == doc.Converted || f.Role == doc.Generated) {
			if err := saveFile(ctx, d, f, t.saveTo); err != nil {
				return err
			}
		}
	}
	return nil
}

// saveFile copies one of a document's files into a folder, and never overwrites.
func saveFile(ctx context.Context, d *doc.Document, f doc.File, dir string) error {
	if err := os.MkdirAll(dir, 0o775); err != nil {
		return err
	}
	r, err := d.Open(ctx, f)
	if err != nil {
		return err
	}
	defer r.Close()
	return durable.Create(filepath.Join(dir, safename.Name(f.Name)), r)
}
