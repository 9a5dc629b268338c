package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"rohrpost/internal/blob"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/einvoice/rules"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/pages"
	"rohrpost/internal/parallel"
	"rohrpost/internal/spec"
)

// The exit codes of validate. The highest that any file earns is the command's.
const (
	exitInvalid      exitCode = 1
	exitNoEInvoice   exitCode = 2
	exitNotValidated exitCode = 3
)

func validateCommand(a *app) *cobra.Command {
	var v validation
	var language string
	cmd := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Check e-invoices against the official rules",
		Long: "Validate checks each XML or PDF file against EN 16931 and, where it says that it is one, XRechnung.\n" +
			"It needs no configuration; one that is named with -c sets the limits.\n\n" +
			"The exit code is 0 if no error was found, 1 for a format or rule error, 2 for a file that is\n" +
			"no e-invoice in law, and 3 for one that could not be opened. The highest counts.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch v.lang = i18n.Language(language); v.lang {
			case i18n.English, i18n.German:
			case "":
				v.lang = systemLanguage()
			default:
				return fmt.Errorf("--lang is en or de, not %q", language)
			}
			v.finder.Limits = spec.Defaults[doc.Limits]()
			if a.named {
				file, err := a.read()
				if err != nil {
					return err
				}
				v.finder.Limits = file.Limits
			}
			return v.run(cmd, expandPatterns(paths))
		},
	}
	cmd.Flags().BoolVar(&v.json, "json", false, "print one line of JSON for each file")
	cmd.Flags().StringVar(&language, "lang", "", "en or de; by default the system's language")
	return cmd
}

type validation struct {
	json   bool
	lang   i18n.Language
	finder carrier.Finder
}

func (v *validation) run(cmd *cobra.Command, paths []string) error {
	scratch, err := os.MkdirTemp("", "rohrpost-validate-")
	if err != nil {
		return err
	}
	v.finder.Pool = pages.NewPool()
	blobs := blob.Open(scratch)
	defer func() { _ = errors.Join(v.finder.Pool.Close(), os.RemoveAll(scratch)) }() // the reports are out by then

	type outcome struct {
		report *rules.Report
		err    error
	}
	ctx, worst := cmd.Context(), exitCode(0)
	for path, o := range parallel.InOrder(ctx, paths, filesAtOnce(), func(path string) outcome {
		files := blobs.NewWriter()
		defer files.Close() //nolint:errcheck // nothing of it is kept
		report, err := v.check(ctx, &doc.Document{Storage: files}, path)
		return outcome{report, err}
	}) {
		switch {
		case ctx.Err() != nil:
		case o.err != nil:
			cmd.PrintErrln(o.err)
			worst = exitNotValidated
		default:
			o.report.Input, worst = path, max(worst, exitFor(o.report.Verdict))
			if err := v.write(cmd.OutOrStdout(), o.report); err != nil {
				return err
			}
		}
	}
	if worst == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	return worst
}

func exitFor(verdict rules.Verdict) exitCode {
	switch {
	case verdict.Passed():
		return 0
	case verdict == rules.NotAnEInvoice:
		return exitNoEInvoice
	}
	return exitInvalid
}

func (v *validation) write(w io.Writer, report *rules.Report) error {
	if v.json {
		return report.WriteJSON(w, v.lang)
	}
	return report.WriteText(w, v.lang)
}

// check fails only for what is not the file's own fault.
func (v *validation) check(ctx context.Context, d *doc.Document, path string) (*rules.Report, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if info, err := in.Stat(); err == nil && info.Size() > int64(v.finder.Limits.FileSize) {
		return nil, fault.Limit("file_size", "%s is larger than %s", path, v.finder.Limits.FileSize)
	}
	file, err := d.AddFile(ctx, doc.File{Name: filepath.Base(path), Role: doc.Original}, doc.Copy(in))
	if err != nil {
		return nil, err
	}
	found, err := v.finder.In(ctx, d, file)
	if fault.ClassOf(err) == fault.ClassPermanent {
		return rules.Refused(err), nil
	} else if err != nil {
		return nil, err
	}
	return found.Check(), nil
}
