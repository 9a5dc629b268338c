// Package backup writes an installation into one ZIP file, and restores it into
// either database.
//
// The file holds tables/NAME.jsonl for each table, files/NAME for each blob, and
// last manifest.json with the SHA-256 of all the others.
package backup

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"rohrpost/internal/blob"
	"rohrpost/internal/store"
)

const (
	manifestName = "manifest.json"
	blobsDir     = "files/"
)

func tableEntry(table string) string { return "tables/" + table + ".jsonl" }

// Manifest describes a backup.
type Manifest struct {
	Format  int64     `json:"format"` // of the stored data
	Created time.Time `json:"created"`
	// Configuration is the one that was in force, so that a restore can write it out.
	Configuration store.Configuration `json:"configuration"`
	SHA256        map[string]string   `json:"sha256"`
}

// Write backs up the store and its blobs as of one moment, while work goes on.
func Write(ctx context.Context, out io.Writer, db *store.Store, blobs *blob.Store) error {
	release, err := keepBlobs(ctx, db)
	if err != nil {
		return err
	}
	defer release()

	w := writer{zip.NewWriter(out), Manifest{Created: time.Now(), SHA256: map[string]string{}}}
	var names []string
	err = db.Snapshot(ctx, func(snapshot *store.Snapshot) (err error) {
		w.Format = snapshot.Format
		for _, table := range snapshot.Tables {
			if err := w.add(tableEntry(table), zip.Deflate, func(entry io.Writer) error { return snapshot.Dump(ctx, table, entry) }); err != nil {
				return err
			}
		}
		if w.Configuration, err = snapshot.Configuration(ctx); err == nil {
			names, err = snapshot.Blobs(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := w.add(blobsDir+name, zip.Store, func(entry io.Writer) error { return blobs.CopyTo(ctx, entry, name) }); err != nil {
			return err
		}
	}
	manifest, err := json.MarshalIndent(w.Manifest, "", " ")
	if err != nil {
		return err
	}
	err = w.add(manifestName, zip.Deflate, func(entry io.Writer) error {
		_, err := entry.Write(manifest)
		return err
	})
	return errors.Join(err, w.archive.Close())
}

// keepBlobs holds off clean-up in steps, so that a backup that is killed does not
// hold it off for good.
func keepBlobs(ctx context.Context, db *store.Store) (release func(), err error) {
	const step = time.Minute
	if err := db.KeepBlobs(ctx, time.Now().Add(5*step)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for tick := time.Tick(step); ctx.Err() == nil; {
			select {
			case <-tick:
				_ = db.KeepBlobs(ctx, time.Now().Add(5*step)) // a blob that goes missing fails the backup
			case <-ctx.Done():
			}
		}
	})
	return func() {
		cancel()
		renewing.Wait()
		_ = db.KeepBlobs(context.WithoutCancel(ctx), time.Time{}) // it runs out by itself
	}, nil
}

type writer struct {
	archive *zip.Writer

	Manifest
}

func (w *writer) add(name string, method uint16, write func(io.Writer) error) error {
	entry, err := w.archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: w.Created})
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := write(io.MultiWriter(entry, hash)); err != nil {
		return fmt.Errorf("back up %s: %w", name, err)
	}
	w.SHA256[name] = hex.EncodeToString(hash.Sum(nil))
	return nil
}
