package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"rohrpost/internal/backup"
	"rohrpost/internal/config"
	"rohrpost/internal/durable"
	"rohrpost/internal/store"
)

func backupCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "backup [FILE]",
		Short: "Write database, files, configuration and what was learned into one file",
		Long:  "Backup works beside running instances, and holds everything as of one moment.\nFILE may be a folder. It is never overwritten.",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.withStore(func(cmd *cobra.Command, args []string, db *store.Store) error {
			file, err := a.effective(cmd.Context())
			if err == nil {
				err = inUse(cmd.Context(), db)
			}
			if err != nil {
				return err
			}
			blobs, err := openBlobs(cmd.Context(), file.Settings, db)
			if err != nil {
				return err
			}
			path := firstOr(args, ".")
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				path = filepath.Join(path, time.Now().Format("rohrpost-2006-01-02-150405.zip"))
			}
			err = durable.WriteNew(path, func(w io.Writer) error { return backup.Write(cmd.Context(), w, db, blobs) })
			if err == nil {
				cmd.Println("Wrote", path)
			}
			return err
		}),
	}
}

// inUse keeps a wrong or unmounted data folder from passing for a sound backup or audit.
func inUse(ctx context.Context, db *store.Store) error {
	err := db.CheckEmpty(ctx)
	if errors.Is(err, store.ErrNotEmpty) {
		return nil
	}
	return cmp.Or(err, errors.New("the database is empty; is this the right configuration, and is its data folder mounted?"))
}

func restoreCommand(a *app) *cobra.Command {
	var onlyCheck bool
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Restore a backup into the empty database that the configuration names",
		Long: "Restore checks every hash first. Where there is no configuration file, it writes the\n" +
			"backup's, with its scripts. Exports are paused afterwards.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b, err := backup.Open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer b.Close() //nolint:errcheck // it was only read
			if onlyCheck {
				cmd.Printf("%s is whole. It is of %s.\n", args[0], b.Created.Local().Format(time.DateTime))
				return nil
			}
			if err := a.restore(cmd.Context(), b); err != nil {
				return err
			}
			cmd.Printf("Restored the backup of %s.\nExports are paused, because its documents may have gone out since. Reject those that have, then run:\n"+
				"  rohrpost exports resume\n", b.Created.Local().Format(time.DateTime))
			return nil
		},
	}
	cmd.Flags().BoolVar(&onlyCheck, "check", false, "only check the hashes")
	return cmd
}

func (a *app) restore(ctx context.Context, b *backup.Backup) error {
	settings, err := a.settingsForRestore(b)
	if err != nil {
		return err
	}
	options := a.storeOptions(settings)
	options.Format = b.Format
	db, err := store.Open(ctx, options)
	if err != nil {
		return err
	}
	blobs, err := openBlobs(ctx, settings, db)
	if err == nil {
		err = b.Restore(ctx, db, blobs, operator())
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	if db, err = a.openStore(ctx, settings); err != nil {
		return err
	}
	_, err = db.Retire(ctx) // what was running or waiting gets its jobs
	return errors.Join(err, db.Close())
}

func (a *app) settingsForRestore(b *backup.Backup) (config.Settings, error) {
	c := b.Configuration
	if _, err := os.Stat(a.path); errors.Is(err, fs.ErrNotExist) && c.Version > 0 {
		if err := b.WriteConfiguration(a.path); err != nil {
			return config.Settings{}, err
		}
	}
	file, err := a.read()
	if err == nil && file.Joins() && c.Version > 0 {
		file, err = stored(file, c)
	}
	if err != nil {
		return config.Settings{}, err
	}
	return file.Settings, file.Sound()
}
