package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"rohrpost/internal/blob"
	"rohrpost/internal/builtin"
	"rohrpost/internal/component"
	"rohrpost/internal/config"
	"rohrpost/internal/engine"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
)

// dryRun is a configuration that is ready to try files, and keeps nothing of them.
type dryRun struct {
	plan    *config.Plan
	pool    *pages.Pool
	db      *store.Store // is only read; nil if there is none
	scratch string
}

// readOrStarter falls back on the shipped configuration where none was named or found.
func (a *app) readOrStarter(ctx context.Context) (file *config.File, shipped bool, err error) {
	file, err = a.effective(ctx)
	if _, missing := errors.AsType[missingConfig](err); !missing || a.named {
		return file, false, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, false, err
	}
	file, err = config.Parse("the shipped configuration", dir, builtin.Starter)
	return file, true, err
}

// startDryRun lets components see what the installation has learned and received
// if remembering is set.
func (a *app) startDryRun(ctx context.Context, file *config.File, remembering bool) (*dryRun, error) {
	dry := &dryRun{pool: pages.NewPool()}
	var err error
	if dry.plan, err = file.Compile(ctx, a.surroundings(dry.pool, component.ContextMemory{})); err != nil {
		return nil, err
	}
	if remembering {
		if dry.db, err = a.openIfThere(ctx, file); err != nil {
			a.log.WarnContext(ctx, "trying without what was learned and received before", "error", err)
		}
	}
	if dry.scratch, err = os.MkdirTemp("", "rohrpost-try-"); err != nil {
		return nil, errors.Join(err, dry.close())
	}
	return dry, nil
}

// openIfThere returns nil rather than create a SQLite database.
func (a *app) openIfThere(ctx context.Context, file *config.File) (*store.Store, error) {
	if _, err := os.Stat(filepath.Join(string(file.Data), store.SQLiteFile)); err != nil && file.Database == "" {
		return nil, nil
	}
	return a.openStore(ctx, file.Settings)
}

// scratchOver is a memory that reads db, which may be nil.
func scratchOver(db *store.Store) *component.Scratch {
	if db == nil {
		return &component.Scratch{}
	}
	return &component.Scratch{Under: db.Memory()}
}

func (dry *dryRun) close() error {
	err := errors.Join(dry.plan.Close(), dry.pool.Close(), os.RemoveAll(dry.scratch))
	if dry.db != nil {
		err = errors.Join(err, dry.db.Close())
	}
	return err
}

// try shows visit each document that comes of a file, while its files can be read.
func (dry *dryRun) try(ctx context.Context, scenario *config.Scenario, path string, visit func(*store.Record)) {
	files := blob.Open(dry.scratch).NewWriter()
	for r := range engine.Try(component.WithMemory(ctx, scratchOver(dry.db)), dry.plan, scenario, files, path) {
		visit(r)
	}
	_ = files.Close()
	for _, name := range files.Made() {
		_ = files.Remove(ctx, name) // the whole folder goes at the end
	}
}
