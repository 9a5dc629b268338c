// Package blob stores the content of files. Small files that arrive together
// share one blob, so that a group of documents costs one file and one sync.
// What was written to a blob never changes while a document has it.
package blob

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
	"uuid"

	"rohrpost/internal/doc"
	"rohrpost/internal/durable"
)

// Store is a folder of blobs, or a bucket of them with copies in a folder.
type Store struct {
	dir    string
	syncs  *durable.Group
	remote *remote // nil if the folder is all there is
}

// Open returns the store in dir, which is made when the first blob is written.
func Open(dir string) *Store { return &Store{dir: dir, syncs: durable.NewGroup(dir)} }

// path spreads the blobs over 256 folders, by the random end of their names.
func (s *Store) path(name string) string {
	name = filepath.Base(name)
	return filepath.Join(s.dir, name[max(0, len(name)-2):], name)
}

// Locate says where on this machine the content can be read.
func (s *Store) Locate(ctx context.Context, c doc.Content) (doc.Span, error) {
	span := doc.Span{Path: s.path(c.Blob), Offset: c.Offset, Size: c.Size}
	if s.remote == nil {
		return span, nil
	}
	return span, s.fetch(ctx, c.Blob)
}

// Remove deletes a blob. It is no error if it is gone already.
func (s *Store) Remove(ctx context.Context, name string) error {
	if s.remote != nil {
		if err := s.remote.remove(ctx, name); err != nil {
			return err
		}
	}
	if err := os.Remove(s.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Erase overwrites contents that no document has any more with zeros.
func (s *Store) Erase(ctx context.Context, name string, contents []doc.Content) error {
	if len(contents) == 0 {
		return nil
	}
	span, err := s.Locate(ctx, doc.Content{Blob: name})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(span.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for _, c := range contents {
		// Only small files share a blob, and a large one's is removed whole.
		if _, err = file.WriteAt(make([]byte, min(c.Size, smallFile)), c.Offset); err != nil {
			break
		}
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return s.keep(ctx, span.Path)
}

// Before lists the blobs that were begun before t.
func (s *Store) Before(ctx context.Context, t time.Time) (names []string, err error) {
	note := func(name string) {
		// A name begins with its time, in 48 bits.
		if id, err := uuid.Parse(name); err == nil && int64(binary.BigEndian.Uint64(id[:])>>16) < t.UnixMilli() {
			names = append(names, name)
		}
	}
	if s.remote != nil {
		err = s.remote.list(ctx, note)
	} else {
		err = s.walk(func(_ string, entry fs.DirEntry) error {
			note(entry.Name())
			return nil
		})
	}
	return names, err
}

func (s *Store) walk(visit func(path string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			err = visit(path, entry)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// CopyTo writes a whole blob.
func (s *Store) CopyTo(ctx context.Context, w io.Writer, name string) error {
	if s.remote != nil {
		return s.remote.get(ctx, w, name)
	}
	file, err := os.Open(s.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// Restore stores a blob durably under the name that it had, in place of any that
// an earlier attempt has left.
func (s *Store) Restore(ctx context.Context, name string, content io.Reader) error {
	if _, err := uuid.Parse(name); err != nil {
		return fmt.Errorf("%q is not the name of a blob", name)
	}
	path := s.path(name)
	if err := s.makeFolder(path); err != nil {
		return err
	}
	_ = os.Remove(path) // if one stays, Create says so
	if err := durable.Create(path, content); err != nil {
		return err
	}
	if err := s.keep(ctx, path); err != nil || s.remote == nil {
		return err
	}
	return os.Remove(path)
}

// keep makes finished blobs durable. Those of many documents share their syncs.
func (s *Store) keep(ctx context.Context, paths ...string) error {
	dirs := make([]string, len(paths))
	for i, path := range paths {
		dirs[i] = filepath.Dir(path)
	}
	// A copy is synced too: cut short by a crash, it would pass for the blob.
	if err := s.syncs.Do(func() error { return nil }, paths, dirs); err != nil || s.remote == nil {
		return err
	}
	for _, path := range paths {
		if err := s.remote.put(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// create starts a blob under a new name.
func (s *Store) create() (*os.File, error) {
	path := s.path(uuid.NewV7().String())
	if err := s.makeFolder(path); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
}

func (s *Store) makeFolder(blob string) error {
	if _, err := os.Stat(filepath.Dir(blob)); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(blob), 0o750); err != nil {
		return err
	}
	return errors.Join(durable.SyncDir(s.dir), durable.SyncDir(filepath.Dir(s.dir)))
}
