// Package audit checks the history and the originals against each other, and
// hands both to an auditor.
package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/store"
)

// Result is what [Verify] has looked at.
type Result struct {
	Entries, Originals, Problems int
	// Head is the hash at the end of the history. Whoever keeps it elsewhere can
	// later tell that nothing up to here was written anew.
	Head string
}

// Verify checks the history's chain, and each original that is still kept against
// the hash in the chain. It tells report of every problem. earlier, if set, is the
// head of an earlier run, which must still be in the chain.
func Verify(ctx context.Context, e *engine.Engine, earlier string, report func(problem string)) (Result, error) {
	var result Result
	problem := func(text string) {
		result.Problems++
		report(text)
	}
	var err error
	result.Head, err = e.Store().WalkHistory(ctx, func(event store.Event) error {
		if result.Entries++; event.Hash == earlier {
			earlier = ""
		}
		if event.Message.Code != engine.Received {
			return nil
		}
		checked, err := verifyOriginals(ctx, e, event, func(text string) { problem("document " + event.Document + ": " + text) })
		result.Originals += checked
		return err
	}, problem)
	if err == nil && earlier != "" {
		problem("the history has no entry with the hash " + earlier + "; it was cut short or written anew")
	}
	return result, err
}

func verifyOriginals(ctx context.Context, e *engine.Engine, received store.Event, problem func(string)) (checked int, err error) {
	listed := received.Message.Args["files"]
	r, err := e.Get(ctx, received.Document)
	switch {
	case errors.Is(err, store.ErrNotFound):
		problem("it is missing")
		return 0, nil
	case err != nil || listed == "":
		return 0, err
	case r.Purged:
		return 0, verifyPurge(ctx, e, r.ID, problem)
	}
	for line := range strings.Lines(listed) {
		want, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		i := slices.IndexFunc(r.AsAccepted(), func(f doc.File) bool { return f.SHA256 == want })
		if i < 0 {
			problem(fmt.Sprintf("the original %s is no longer among its files", name))
			continue
		}
		switch got, err := copyHashed(ctx, io.Discard, r.Document, r.AsAccepted()[i]); {
		case errors.Is(err, fs.ErrNotExist):
			if now, err := e.Get(ctx, r.ID); err != nil || now.Purged { // just now, by retention
				return checked, err
			}
			problem(fmt.Sprintf("the original %s is missing", name))
		case err != nil:
			return checked, err
		case got != want:
			problem(fmt.Sprintf("the original %s was changed", name))
		}
		checked++
	}
	return checked, nil
}

func verifyPurge(ctx context.Context, e *engine.Engine, id string, problem func(string)) error {
	history, err := e.Store().History(ctx, id)
	if err == nil && !slices.ContainsFunc(history, func(event store.Event) bool { return event.Message.Code == engine.Purged }) {
		problem("its files are gone, but the history has no record of that")
	}
	return err
}

// copyHashed writes a file to out, and returns its SHA-256.
func copyHashed(ctx context.Context, out io.Writer, d *doc.Document, f doc.File) (string, error) {
	r, err := d.Open(ctx, f)
	if err != nil {
		return "", err
	}
	defer r.Close()
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(hash, out), r)
	return hex.EncodeToString(hash.Sum(nil)), err
}
