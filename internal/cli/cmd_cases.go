package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"rohrpost/internal/cases"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/parallel"
	"rohrpost/internal/store"
)

func testCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "test [CASES.yaml...]",
		Short: "Run your own sample cases",
		Long: "Test tries the files of each case and compares the documents with what it expects. By\n" +
			"default the cases are in *.test.yaml and tests/*.yaml beside the configuration. Nothing is\n" +
			"stored or exported, and nothing that was learned or received counts.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			file, _, err := a.readOrStarter(cmd.Context())
			if err != nil {
				return err
			}
			if paths = expandPatterns(paths); len(paths) == 0 {
				paths = cases.Find(filepath.Dir(a.path))
			}
			if len(paths) == 0 {
				return errors.New("there are no cases; put them into NAME.test.yaml beside the configuration, or name their file")
			}
			all, err := cases.Read(paths)
			if err != nil {
				return err
			}
			dry, err := a.startDryRun(cmd.Context(), file, false)
			if err != nil {
				return err
			}
			return errors.Join(runCases(cmd.Context(), cmd.OutOrStdout(), dry, all), dry.close())
		},
	}
}

func runCases(ctx context.Context, out io.Writer, dry *dryRun, all []cases.Case) error {
	failed := 0
	run := func(c cases.Case) []string { return runCase(ctx, dry, c) }
	for c, differences := range parallel.InOrder(ctx, all, filesAtOnce(), run) {
		if len(differences) == 0 {
			fmt.Fprintln(out, "ok  ", plain(c.Name))
			continue
		}
		failed++
		fmt.Fprintln(out, "FAIL", plain(c.Name))
		for _, difference := range differences {
			fmt.Fprintln(out, "      ", plain(difference))
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if fmt.Fprintf(out, "%d passed, %d failed\n", len(all)-failed, failed); failed > 0 {
		return exitCode(1)
	}
	return nil
}

func runCase(ctx context.Context, dry *dryRun, c cases.Case) []string {
	scenario, err := dry.plan.ScenarioOrMain(c.Scenario)
	if err != nil {
		return []string{err.Error()}
	}
	var documents []doc.View
	for _, path := range c.Files {
		// A case that expects a failure must not pass because its file is missing.
		if _, err := os.Stat(string(path)); err != nil {
			return []string{err.Error()}
		}
		dry.try(ctx, scenario, string(path), func(r *store.Record) { documents = append(documents, r.View(i18n.English)) })
	}
	return c.Compare(documents)
}
