package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"rohrpost/internal/config"
	"rohrpost/internal/engine"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
)

func checkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Find every fault in the configuration and its surroundings",
		Long: "Check reads the configuration, compiles every expression and script, and tries the\n" +
			"folders, servers and programs that it names. It stores and exports nothing.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := a.effective(cmd.Context())
			if err != nil {
				return err
			}
			plan, err := a.check(cmd.Context(), file, true)
			if err != nil {
				return err
			}
			if len(plan.Scenarios) == 0 {
				cmd.Printf("%s is sound, but has no scenario.\n", a.path)
				return nil
			}
			cmd.Printf("%s is sound. Scenarios: %s\n", a.path, strings.Join(plan.ScenarioNames(), ", "))
			return nil
		},
	}
}

// check returns the plan, closed already, if nothing is wrong with the file, nor
// with its surroundings if those are to be probed.
func (a *app) check(ctx context.Context, file *config.File, probe bool) (*config.Plan, error) {
	var db *store.Store
	var faults []error
	if file.Sound() == nil {
		var err error
		db, err = a.openIfThere(ctx, file)
		faults = append(faults, file.FaultAt(err, "database"))
	}
	pool := pages.NewPool()
	surroundings := a.surroundings(pool, scratchOver(db))
	surroundings.Probe = probe
	plan, err := file.Compile(ctx, surroundings)
	if err == nil {
		err = plan.Close()
	}
	if db != nil && plan != nil && probe {
		faults = append(faults, file.FaultAt(engine.Stranded(ctx, db, plan), "scenarios"))
	}
	if db != nil {
		faults = append(faults, db.Close())
	}
	return plan, errors.Join(append(faults, err, pool.Close())...)
}
