package audit

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/i18n"
	"rohrpost/internal/safename"
	"rohrpost/internal/store"
)

// Period is from From up to, but not including, To.
type Period struct{ From, To time.Time }

// ParsePeriod reads two days in local time. Both belong to the period.
func ParsePeriod(from, to string) (Period, error) {
	first, badFrom := time.ParseInLocation(time.DateOnly, from, time.Local)
	last, badTo := time.ParseInLocation(time.DateOnly, to, time.Local)
	if badFrom != nil || badTo != nil || last.Before(first) {
		return Period{}, fmt.Errorf("%s to %s is not a period; write days like 2027-01-31, the earlier first", from, to)
	}
	return Period{From: first, To: last.AddDate(0, 0, 1)}, nil
}

func (p Period) holds(t time.Time) bool { return !t.Before(p.From) && t.Before(p.To) }

// entry is an entry of the history with its place in the chain.
type entry struct {
	Seq      int64  `json:"seq"`
	Document string `json:"document,omitempty"`

	store.EventView

	Hash string `json:"hash"`
}

// Export writes a ZIP file of the period: history.jsonl with all its entries, and
// for each document that anything happened to in it, a folder with the originals
// and document.json, which has its values, receipts and whole history. It returns
// the number of documents, and fails if the chain is broken or an original changed.
func Export(ctx context.Context, out io.Writer, e *engine.Engine, period Period, lang i18n.Language) (int, error) {
	x := exporter{e, zip.NewWriter(out), lang, map[doc.Content]string{}}
	ids, err := x.history(ctx, period)
	if err != nil {
		return 0, err
	}
	for _, id := range ids {
		if err := x.document(ctx, id); err != nil {
			return 0, fmt.Errorf("document %s: %w", id, err)
		}
	}
	return len(ids), x.archive.Close()
}

type exporter struct {
	engine  *engine.Engine
	archive *zip.Writer
	lang    i18n.Language
	written map[doc.Content]string // where in the archive each original is
}

func (x exporter) create(name string, method uint16, at time.Time) (io.Writer, error) {
	return x.archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: at})
}

// history returns the documents that the period's entries are about.
func (x exporter) history(ctx context.Context, period Period) (ids []string, err error) {
	out, err := x.create("history.jsonl", zip.Deflate, time.Now())
	if err != nil {
		return nil, err
	}
	var problems []string
	seen, encoder := map[string]bool{"": true}, json.NewEncoder(out)
	_, err = x.engine.Store().WalkHistory(ctx, func(event store.Event) error {
		if !period.holds(event.At) {
			return nil
		}
		if !seen[event.Document] {
			ids, seen[event.Document] = append(ids, event.Document), true
		}
		return encoder.Encode(entry{event.Seq, event.Document, event.View(x.lang), event.Hash})
	}, func(problem string) { problems = append(problems, problem) })
	if err == nil && len(problems) > 0 {
		err = fmt.Errorf("the history is not whole: %s", strings.Join(problems, "; "))
	}
	return ids, err
}

type description struct {
	doc.View

	Configuration int64    `json:"configuration"`
	FilesRemoved  bool     `json:"files_removed,omitempty"`
	Originals     []string `json:"originals"` // their paths in the archive
	History       []entry  `json:"history"`
}

func (x exporter) document(ctx context.Context, id string) error {
	r, err := x.engine.Get(ctx, id)
	if err != nil {
		return err
	}
	events, err := x.engine.Store().History(ctx, id)
	if err != nil {
		return err
	}
	described := description{View: r.View(x.lang), Configuration: r.Config, FilesRemoved: r.Purged}
	for _, event := range events {
		described.History = append(described.History, entry{event.Seq, "", event.View(x.lang), event.Hash})
	}
	if described.Originals, err = x.originals(ctx, r); err != nil {
		return err
	}
	out, err := x.create(id+"/document.json", zip.Deflate, r.Updated)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(described)
}

// originals writes those that are not in the archive yet: the parts of one
// delivery share theirs.
func (x exporter) originals(ctx context.Context, r *store.Record) ([]string, error) {
	paths := []string{}
	var named doc.Document // numbers the names that are alike once they are safe
	for _, f := range r.AsAccepted() {
		if f.Role != doc.Original || r.Purged {
			continue
		}
		if x.written[f.Content] == "" || f.Size == 0 {
			f.Name = safename.Name(f.Name)
			x.written[f.Content] = r.ID + "/originals/" + named.Attach(f).Name
			if err := x.file(ctx, r, f); err != nil {
				return nil, err
			}
		}
		paths = append(paths, x.written[f.Content])
	}
	return paths, nil
}

func (x exporter) file(ctx context.Context, r *store.Record, f doc.File) error {
	// Most originals are PDFs and images, which are compressed already.
	out, err := x.create(x.written[f.Content], zip.Store, r.Created)
	if err != nil {
		return err
	}
	hash, err := copyHashed(ctx, out, r.Document, f)
	if err == nil && hash != f.SHA256 {
		return fmt.Errorf("the original %s was changed", f.Name)
	}
	return err
}
