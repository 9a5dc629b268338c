package backup

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"rohrpost/internal/blob"
	"rohrpost/internal/durable"
	"rohrpost/internal/store"
)

// Backup is an open backup whose hashes were all found right.
type Backup struct {
	Manifest

	archive *zip.ReadCloser
}

// Open reads the whole backup and checks every hash, before anything is restored.
func Open(ctx context.Context, path string) (*Backup, error) {
	archive, err := zip.OpenReader(path)
	if _, cannotOpen := errors.AsType[*fs.PathError](err); cannotOpen {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a whole backup: %w", path, err)
	}
	b := &Backup{archive: archive}
	if err := b.verify(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is damaged: %w", path, err), b.Close())
	}
	return b, nil
}

// Close closes the file.
func (b *Backup) Close() error { return b.archive.Close() }

func (b *Backup) verify(ctx context.Context) error {
	err := b.read(manifestName, func(r io.Reader) error {
		text, err := io.ReadAll(r) // to its end, where the ZIP's own checksum is tested
		return errors.Join(err, json.Unmarshal(text, &b.Manifest))
	})
	if err != nil {
		return err
	}
	if b.Format < 1 || len(b.SHA256) == 0 {
		return errors.New("its manifest lists nothing")
	}
	return b.each(ctx, "", func(name string, r io.Reader) error {
		hash := sha256.New()
		_, err := io.Copy(hash, r)
		if err == nil && hex.EncodeToString(hash.Sum(nil)) != b.SHA256[name] {
			return errors.New("it does not have the hash that the manifest gives")
		}
		return err
	})
}

// atOnce is how many entries are read side by side. Restored files then share their syncs.
const atOnce = 32

// each reads the manifest's entries that start with prefix, and names them without it.
func (b *Backup) each(ctx context.Context, prefix string, use func(name string, r io.Reader) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, entry := range slices.Sorted(maps.Keys(b.SHA256)) {
		if name, ok := strings.CutPrefix(entry, prefix); ok && failed.Err() == nil {
			group.Go(func() error { return b.read(entry, func(r io.Reader) error { return use(name, r) }) })
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (b *Backup) read(name string, use func(io.Reader) error) error {
	entry, err := b.archive.Open(name)
	if err != nil {
		return err
	}
	defer entry.Close() //nolint:errcheck // it was only read
	if err := use(entry); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Restore fills an empty store, which was opened with the backup's format. The
// files come first and the database in one commit, so a restore that is cut off
// can simply be run again. Exports are paused afterwards.
func (b *Backup) Restore(ctx context.Context, db *store.Store, blobs *blob.Store, actor string) error {
	if err := db.CheckEmpty(ctx); err != nil {
		return err
	}
	if err := b.each(ctx, blobsDir, func(name string, r io.Reader) error { return blobs.Restore(ctx, name, r) }); err != nil {
		return err
	}
	reason := "the backup of " + b.Created.Local().Format(time.DateTime) + " was restored, and its documents may have gone out since"
	return db.Load(ctx, actor, reason, func(table string) (io.ReadCloser, error) {
		if b.SHA256[tableEntry(table)] == "" {
			return nil, errors.New("it is not in the backup")
		}
		return b.archive.Open(tableEntry(table))
	})
}

// WriteConfiguration writes the backup's configuration to path, and beside it the
// scripts that lay within its folder. It keeps any file that is there.
func (b *Backup) WriteConfiguration(path string) error {
	c := b.Configuration
	files := map[string][]byte{path: c.Text}
	for name, text := range c.Files {
		if filepath.IsLocal(name) {
			files[filepath.Join(filepath.Dir(path), name)] = text
		}
	}
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o775); err != nil {
			return err
		}
		if err := durable.Create(name, bytes.NewReader(text)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
