package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os/user"

	"github.com/spf13/cobra"

	"rohrpost/internal/builtin"
	"rohrpost/internal/component"
	"rohrpost/internal/config"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
)

// app is the flags that all commands share.
type app struct {
	path     string
	named    bool // the path was given, not the default
	logLevel string
	logFile  string
	logJSON  bool
	log      *slog.Logger
}

func (a *app) read() (*config.File, error) {
	if err := config.LoadEnvironment(a.path); err != nil {
		return nil, err
	}
	file, err := config.Read(a.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingConfig{a.path}
	}
	return file, err
}

type missingConfig struct{ path string }

func (m missingConfig) Error() string {
	return fmt.Sprintf("there is no %s here; make one with `rohrpost init`, or name yours with -c", m.path)
}

func (a *app) surroundings(pool *pages.Pool, memory component.Memory) config.Surroundings {
	return config.Surroundings{Components: builtin.Components(pool), Catalogs: builtin.Catalogs, Memory: memory, Log: a.log}
}

func (a *app) openStore(ctx context.Context, settings config.Settings) (*store.Store, error) {
	return store.Open(ctx, a.storeOptions(settings))
}

func (a *app) storeOptions(settings config.Settings) store.Options {
	return store.Options{Dir: string(settings.Data), URL: string(settings.Database), Log: a.log}
}

// withStore makes a command that needs only the database, and so works without
// the scenarios' secrets and while a scenario is faulty.
func (a *app) withStore(run func(cmd *cobra.Command, args []string, db *store.Store) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		file, err := a.read()
		if err == nil {
			err = file.Sound()
		}
		if err != nil {
			return err
		}
		db, err := a.openStore(cmd.Context(), file.Settings)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, args, db), db.Close())
	}
}

// operator is who the history names for what is done on the command line.
func operator() string {
	if u, err := user.Current(); err == nil {
		return "cli:" + u.Username
	}
	return "cli"
}
