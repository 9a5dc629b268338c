package courier

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"rohrpost/internal/blob"
	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/export/folder"
	"rohrpost/internal/fault"
	"rohrpost/internal/spec"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

const (
	saverSlots    = 32 // batches at a time, which share their syncs
	documentSlots = 4  // of each
)

type saver struct {
	*courier

	downloads *blob.Store
	export    component.Exporter
}

func (c *courier) saveAll(ctx context.Context) error {
	config := spec.Defaults[folder.Config]()
	config.Path, config.Index.Format = spec.Path(c.Out), "json"
	export, err := folder.New(config, component.Env{Scenario: ourName, Log: c.Log})
	if err != nil {
		return err
	}
	downloads := filepath.Join(c.dir, "downloads")
	if err := os.RemoveAll(downloads); err != nil {
		return err
	}
	s := saver{c, blob.Open(downloads), export}
	return c.work(ctx, FetcherQueue, saverSlots, s.saveBatch)
}

// saveBatch completes the item only when all that is finished is saved. One
// document's error does not keep the others from being saved.
func (s saver) saveBatch(ctx context.Context, item store.Item, _ bool) error {
	b, err := s.server.batch(ctx, item.ID, 0)
	if err != nil {
		return err
	}
	var documents errgroup.Group
	documents.SetLimit(documentSlots)
	for _, d := range results(b) {
		documents.Go(func() error {
			err := s.saveOnce(ctx, d, item.Note == retryNote)
			if err == nil && d.Unfetched {
				err = s.server.order(ctx, d.ID, "fetched")
			}
			return err
		})
	}
	if err := documents.Wait(); err != nil {
		return err
	}
	return s.complete(ctx, item)
}

// saveOnce keeps the folder export's memo in the document's entry. A save that is
// in doubt is repeated only after a person has asked for a retry.
func (s saver) saveOnce(ctx context.Context, d wire.Document, retry bool) error {
	entry, err := s.store.Item(ctx, savedDocuments, d.ID)
	if err != nil || entry.Status == store.ItemDone {
		return err
	}
	memo := entry.Note
	if retry && entry.Status == store.ItemException {
		memo = ""
	}
	record := func(ctx context.Context, status store.ItemStatus) error {
		entry := store.Item{Queue: savedDocuments, ID: d.ID, Status: status, Name: d.Input, Note: memo}
		return s.store.Write(ctx, func(tx *store.Tx) error { return tx.PutItem(entry) })
	}

	files := s.downloads.NewWriter()
	defer s.discard(ctx, files)
	result, err := s.download(ctx, d, files)
	if err != nil {
		return err
	}
	receipt, err := s.export.Export(ctx, &component.Parcel{
		// The key becomes part of a path, so it is not the server's to choose.
		Key: uuid.NewSHA1(uuid.NameSpaceURL, []byte(d.ID)).String(), Doc: result, Memo: memo,
		Save: func(ctx context.Context, progress string) error {
			memo = progress
			return record(ctx, store.ItemOpen)
		},
	})
	if fault.ClassOf(err) == fault.ClassInDoubt {
		return cmp.Or(record(ctx, store.ItemException), fmt.Errorf("%w; a retry saves it anew", err))
	} else if err != nil {
		return err
	}
	s.saved.Add(1)
	s.Log.InfoContext(ctx, "saved", "file", receipt["path"], "batch", d.Batch)
	memo = ""
	return record(ctx, store.ItemDone)
}

func (s saver) discard(ctx context.Context, files *blob.Writer) {
	_ = files.Close() // what is left is removed at the next start
	for _, name := range files.Made() {
		_ = files.Remove(ctx, name)
	}
}

// download returns the document as the server's own folder export would get it.
func (s saver) download(ctx context.Context, d wire.Document, storage doc.Storage) (*doc.Document, error) {
	result := d.Document()
	result.Storage = storage
	if i := strings.LastIndex(d.Input, " #"); i >= 0 {
		// One record of a data file does not bring the whole file with it.
		if whole := result.File(d.Input[:i]); whole != nil {
			whole.Spent = true
			result.Files = append(result.Files, doc.File{Role: doc.Working, Parent: whole.Name})
		}
	}
	for i, f := range result.Files {
		if f.Spent || f.Role == doc.Index || f.Role == doc.Working {
			continue
		}
		body, err := s.server.do(ctx, http.MethodGet, wire.FilePath(d.ID, f.Name), nil, nil)
		if err != nil {
			return nil, fmt.Errorf("fetch %s: %w", f.Name, err)
		}
		content, err := storage.Put(ctx, f.Name, doc.Copy(io.LimitReader(body, f.Size+1)))
		if body.Close(); err != nil {
			return nil, fmt.Errorf("fetch %s: %w", f.Name, err)
		}
		if content.SHA256 != f.SHA256 {
			return nil, fault.Permanentf("%s came back changed: its SHA-256 is not the one that the server has on record", f.Name)
		}
		result.Files[i].Blob, result.Files[i].Offset = content.Blob, content.Offset
	}
	return result, nil
}
