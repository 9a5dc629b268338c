package store

import (
	"context"
	"database/sql"
	"time"
)

const keepBlobsKey = "keep blobs until"

// KeepBlobs stops all removal of blobs for a while, as a backup needs. What would
// have gone meanwhile is swept later.
func (s *Store) KeepBlobs(ctx context.Context, until time.Time) error {
	return s.Memory().Put(ctx, installationSpace, keepBlobsKey, until.UTC().Format(time.RFC3339))
}

// BlobsKept reports whether [Store.KeepBlobs] is in force.
func (s *Store) BlobsKept(ctx context.Context) (bool, error) {
	until, err := s.Memory().Get(ctx, installationSpace, keepBlobsKey)
	return until > time.Now().UTC().Format(time.RFC3339), err
}

// UnusedBlobs returns those of the blobs that may be removed.
func (s *Store) UnusedBlobs(ctx context.Context, names []string) ([]string, error) {
	var unused []string
	for _, name := range names {
		used, err := exists(ctx, s, "blob_uses WHERE name = $1", name)
		if err != nil {
			return nil, err
		}
		if !used {
			unused = append(unused, name)
		}
	}
	if len(unused) == 0 {
		return nil, nil
	}
	// This is asked last: a backup that begins later no longer sees these blobs in use.
	if kept, err := s.BlobsKept(ctx); kept || err != nil {
		return nil, err
	}
	return unused, nil
}

// ContentsIn returns where in a blob the contents begin that documents still have.
func (s *Store) ContentsIn(ctx context.Context, blob string) (map[int64]bool, error) {
	offsets := map[int64]bool{}
	err := each(ctx, s, func(rows *sql.Rows) error {
		r, err := scanRecord(rows)
		if err != nil {
			return err
		}
		for _, c := range r.Contents() {
			if c.Blob == blob {
				offsets[c.Offset] = true
			}
		}
		return nil
	}, "SELECT "+recordColumns+" FROM documents WHERE id IN (SELECT document FROM blob_uses WHERE name = $1)", blob)
	return offsets, err
}

// SomeBlob names a blob that is in use, or "" if none is.
func (s *Store) SomeBlob(ctx context.Context) (string, error) {
	return first(ctx, s, column[string], "SELECT name FROM blob_uses ORDER BY name DESC LIMIT 1")
}
