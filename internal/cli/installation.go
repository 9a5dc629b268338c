package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"rohrpost/internal/blob"
	"rohrpost/internal/component"
	"rohrpost/internal/config"
	"rohrpost/internal/engine"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
)

// installation is a configuration with its database open.
type installation struct {
	*engine.Engine

	own   *config.File // the file that was named
	file  *config.File // what was in force at the start
	pool  *pages.Pool
	blobs *blob.Store
}

type installationCommand func(cmd *cobra.Command, args []string, in *installation) error

// purpose is what an installation is opened for.
type purpose int

const (
	toLook purpose = iota
	toDecide
	toWork
)

// withRecords makes a command that only looks at documents, and so works without
// the scenarios' secrets and while a scenario is faulty.
func (a *app) withRecords(run installationCommand) func(*cobra.Command, []string) error {
	return a.withInstallation(toLook, run)
}

// withEngine makes a command that needs the whole configuration and its database.
func (a *app) withEngine(run installationCommand) func(*cobra.Command, []string) error {
	return a.withInstallation(toDecide, run)
}

// withWork makes a command that works on documents. An edited configuration
// becomes a new version when it starts.
func (a *app) withWork(run installationCommand) func(*cobra.Command, []string) error {
	return a.withInstallation(toWork, run)
}

func (a *app) withInstallation(why purpose, run installationCommand) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		in, err := a.open(cmd.Context(), why)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, args, in), in.close())
	}
}

// effective returns the configuration, from the database if the file only names that.
func (a *app) effective(ctx context.Context) (*config.File, error) {
	own, err := a.read()
	if err != nil || !own.Joins() {
		return own, err
	}
	if err := own.Sound(); err != nil {
		return nil, err
	}
	db, err := a.openStore(ctx, own.Settings)
	if err != nil {
		return nil, err
	}
	newest, err := db.Configuration(ctx)
	if err = errors.Join(err, db.Close()); err != nil {
		return nil, err
	}
	if newest.Version == 0 {
		return nil, fmt.Errorf("%s has no scenarios, and its database has no configuration yet; start the instance that has one, or run `rohrpost config push` there", a.path)
	}
	return stored(own, newest)
}

func stored(own *config.File, c store.Configuration) (*config.File, error) {
	return own.With(c.Version, c.Dir, c.Text, c.Files)
}

// laterMemory lets a configuration be checked before any database is created for it.
type laterMemory struct{ component.Memory }

func (a *app) open(ctx context.Context, why purpose) (_ *installation, err error) {
	in, memory := &installation{pool: pages.NewPool()}, &laterMemory{}
	if in.own, err = a.read(); err != nil {
		return nil, err
	}
	if in.file, err = a.effective(ctx); err != nil {
		return nil, err
	}
	surroundings := a.surroundings(in.pool, memory)
	surroundings.OnlyCatalogs = why == toLook
	plan, err := in.file.Compile(ctx, surroundings)
	if err != nil {
		return nil, err
	}
	db, err := a.openStore(ctx, in.file.Settings)
	if err != nil {
		return nil, errors.Join(err, plan.Close())
	}
	memory.Memory = db.Memory()
	if why == toWork {
		err = db.Reserve() // first, so that a process which may not work changes nothing
	}
	if why == toWork && err == nil && !in.own.Joins() {
		plan, err = a.offer(ctx, in, db, plan)
	}
	if err == nil {
		in.blobs, err = openBlobs(ctx, plan.Settings, db)
	}
	if err != nil {
		return nil, errors.Join(err, plan.Close(), db.Close())
	}
	in.Engine = engine.New(plan, db, in.blobs, a.log)
	return in, nil
}

func (in *installation) close() error {
	return errors.Join(in.Plan().Close(), in.pool.Close(), in.Store().Close())
}

func configurationOf(file *config.File, plan *config.Plan) (store.Configuration, error) {
	text, err := file.Shared()
	return store.Configuration{Actor: operator(), Dir: file.Dir, Text: text, Files: plan.Files}, err
}

// offer returns the plan that is in force once the database has seen our file. With
// an error, it returns the one that it was given.
func (a *app) offer(ctx context.Context, in *installation, db *store.Store, plan *config.Plan) (*config.Plan, error) {
	ours, err := configurationOf(in.own, plan)
	if err != nil {
		return plan, err
	}
	host, _ := os.Hostname()
	newest, err := db.Offer(ctx, ours, host+":"+filepath.Join(in.own.Dir, filepath.Base(a.path)))
	if plan.Version = newest.Version; err != nil || newest.Hash() == ours.Hash() {
		return plan, err
	}
	a.log.WarnContext(ctx, "the database has a newer configuration than this file, and that is used; `rohrpost config push` would replace it", "version", newest.Version)
	file, newer, err := a.compileStored(ctx, in, db, newest)
	if err != nil {
		return plan, err
	}
	in.file = file
	return newer, plan.Close()
}

func (a *app) compileStored(ctx context.Context, in *installation, db *store.Store, c store.Configuration) (*config.File, *config.Plan, error) {
	if err := config.LoadEnvironment(a.path); err != nil { // the version may name a new secret
		return nil, nil, err
	}
	file, err := stored(in.own, c)
	if err != nil {
		return nil, nil, err
	}
	plan, err := file.Compile(ctx, a.surroundings(in.pool, db.Memory()))
	return file, plan, err
}

// followConfigurations puts each new version in force, unless it is faulty on this
// instance, which can lack a secret that the others have.
func (a *app) followConfigurations(ctx context.Context, in *installation, worker *engine.Worker) {
	seen := in.Plan().Version
	for tick := time.Tick(time.Second); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		versions, err := in.Store().Configurations(ctx, seen)
		if err != nil || len(versions) == 0 {
			continue // a database that is away is reported by whoever has work for it
		}
		newest := versions[len(versions)-1]
		_, plan, err := a.compileStored(ctx, in, in.Store(), newest)
		if seen = newest.Version; err == nil {
			err = worker.Use(plan)
		}
		if err != nil {
			a.log.ErrorContext(ctx, "a new configuration cannot be used here; the former stays in force", "version", seen, "error", err)
			continue
		}
		a.log.InfoContext(ctx, "a new configuration is in force", "version", seen)
	}
}

func openBlobs(ctx context.Context, settings config.Settings, db *store.Store) (*blob.Store, error) {
	id, err := db.Installation(ctx)
	if err != nil {
		return nil, err
	}
	if settings.Blobs != nil {
		if _, err := os.Stat(filepath.Join(string(settings.Data), "files-"+id)); err == nil {
			return nil, errors.New("the documents' files are in the data folder; to move them into a bucket, make a backup and restore it into a new database")
		}
		return blob.OpenBucket(filepath.Join(string(settings.Data), "copies-"+id), *settings.Blobs, "files-"+id)
	}
	dir := filepath.Join(string(settings.Data), "files-"+id)
	some, err := db.SomeBlob(ctx)
	if _, missing := os.Stat(dir); some != "" && missing != nil {
		return nil, fmt.Errorf("the database has documents, but their files are not here; is `data` the folder that all instances share, and is it mounted? %w", missing)
	}
	return blob.Open(dir), err
}
