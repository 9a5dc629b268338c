package engine

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"rohrpost/internal/blob"
	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
)

// Intake takes documents in: first their files, as they stream by, then the
// documents, all in one commit. It serves one goroutine, once.
type Intake struct {
	engine         *Engine
	limits         doc.Limits
	scenario       *config.Scenario
	source, sender string
	blobs          *blob.Writer
	// unsure is set when a commit's outcome is unknown, so its blobs must stay.
	unsure, wasted bool
}

// NewIntake starts a delivery to a scenario. The source is what the history will
// name, and the sender is the user or token, if there is one.
func (e *Engine) NewIntake(scenario *config.Scenario, source, sender string) *Intake {
	return &Intake{engine: e, limits: e.Plan().Limits, scenario: scenario, source: source, sender: sender, blobs: e.blobs.NewWriter(), wasted: true}
}

// Close removes the files that no document came to have.
func (in *Intake) Close(ctx context.Context) {
	_ = in.blobs.Close() // what matters was synced by the commit
	if in.wasted && !in.unsure {
		in.engine.discard(context.WithoutCancel(ctx), in.blobs.Made())
	}
}

// Put stores an original. Past the limit on a file's size it fails permanently.
func (in *Intake) Put(ctx context.Context, name string, r io.Reader) (doc.File, error) {
	return putOriginal(ctx, in.blobs, in.limits, name, r)
}

// Room refuses a batch of so many documents, so that the rest need not be read.
func (in *Intake) Room(documents int) error {
	if documents > in.limits.BatchDocuments {
		return batchTooLarge(in.limits)
	}
	return nil
}

// Fits refuses a file of that size, so that it need not be read.
func (in *Intake) Fits(name string, size int64) error { return checkSize(in.limits, name, size) }

// Open reads a file that was [Intake.Put].
func (in *Intake) Open(ctx context.Context, f doc.File) (doc.Reader, error) {
	return (&doc.Document{Storage: in.blobs}).Open(ctx, f)
}

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func putOriginal(ctx context.Context, storage doc.Storage, limits doc.Limits, name string, r io.Reader) (doc.File, error) {
	content, err := storage.Put(ctx, name, func(w io.Writer) error {
		buffer, _ := copyBuffers.Get().(*[64 << 10]byte)
		defer copyBuffers.Put(buffer)
		size, err := io.CopyBuffer(w, io.LimitReader(r, int64(limits.FileSize)+1), buffer[:])
		return errors.Join(err, checkSize(limits, name, size))
	})
	return doc.File{Content: content, Name: name, Role: doc.Original}, err
}

// Submission is the makings of one document whose files are stored already.
type Submission struct {
	Name     string
	Files    []doc.File
	Index    []byte // JSON that becomes index.json, if any
	Stack    string
	Priority doc.Priority
	Hold     bool
	// Problem, if set, stores the document as failed, with this as its reason.
	Problem error
}

// key is short whatever a source makes it of, and apart from other senders' keys.
func (in *Intake) key(key string) string {
	if key == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(in.scenario.Name + "\n" + in.sender + "\n" + key))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// arrival is a document that is about to be committed for the first time.
type arrival struct {
	*store.Record

	stack  string
	change *store.Change // nil while its batch is not known
}

func (in *Intake) arrive(ctx context.Context, s Submission) (*arrival, error) {
	r, err := newRecord(ctx, in.blobs, in.scenario, s)
	if err != nil {
		return nil, err
	}
	r.Source, r.Sender = in.source, in.sender
	var originals strings.Builder
	for _, f := range r.Files {
		if f.Role == doc.Original {
			fmt.Fprintf(&originals, "%s %s\n", f.SHA256, strings.ReplaceAll(f.Name, "\n", " "))
		}
	}
	r.Log(in.sender, Received.With("source", in.source, "files", originals.String()))
	switch {
	case s.Problem != nil:
		stop(r, "", doc.Failed, i18n.Verbatim(s.Problem.Error()))
	case s.Hold:
		stop(r, "", doc.Held, arrivedOnHold.With())
	}
	return &arrival{Record: r, stack: s.Stack}, nil
}

func newRecord(ctx context.Context, storage doc.Storage, scenario *config.Scenario, s Submission) (*store.Record, error) {
	d := &doc.Document{Input: doc.TextValue(s.Name).String(), Scenario: scenario.Name, Priority: s.Priority, Storage: storage}
	for _, f := range s.Files {
		d.Attach(f)
	}
	if s.Index != nil {
		if _, err := d.AddFile(ctx, doc.File{Name: "index.json", Role: doc.Index}, doc.Bytes(s.Index)); err != nil {
			return nil, err
		}
	}
	return store.NewRecord(d), nil
}

// commit stores each set of arrivals unless the key of its first is known. It
// returns the batch of each key that was.
func (in *Intake) commit(ctx context.Context, sets [][]*arrival) (known map[string]string, err error) {
	if err := in.blobs.Sync(ctx); err != nil {
		return nil, err
	}
	keys := make([]string, len(sets))
	for i, set := range sets {
		keys[i] = set[0].Key
		for _, a := range set {
			if a.stack != "" {
				continue
			}
			if a.change, err = store.Prepare(a.Record); err != nil {
				return nil, err
			}
		}
	}
	err = in.engine.store.Write(ctx, func(tx *store.Tx) error {
		if known, err = tx.Delivered(keys); err != nil {
			return err
		}
		for i, set := range sets {
			if known[keys[i]] != "" || keys[i] != "" && slices.Contains(keys[:i], keys[i]) {
				continue
			}
			for _, a := range set {
				if err := in.apply(tx, a); err != nil {
					return err
				}
			}
		}
		return nil
	})
	in.unsure, in.wasted = err != nil, len(known) > 0
	return known, err
}

func (in *Intake) apply(tx *store.Tx, a *arrival) error {
	if a.change != nil {
		tx.Apply(a.change)
		return nil
	}
	// The write may be run again, so the arrival itself only learns its batch.
	r, d := *a.Record, *a.Document
	r.Document = &d
	if err := enrol(tx, &r, "stack:"+a.stack, in.scenario.Batch, in.limits); err != nil {
		return err
	}
	a.Batch = r.Batch
	return tx.Save(&r)
}
