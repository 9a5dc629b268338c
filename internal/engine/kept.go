package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/store"
)

const (
	// UploadLife is how long documents can refer to a file that was uploaded ahead.
	UploadLife = 24 * time.Hour
	// uploadGrace lets a document that has just referred to one be committed.
	uploadGrace = time.Hour
)

// NewUploadID returns an id for [Intake.Keep], as 32 hex digits.
func NewUploadID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	return fmt.Sprintf("%X", id)
}

// Keep makes a file that was [Intake.Put] durable without a document, for the
// same sender to [Intake.Recall] later. It needs no scenario.
func (in *Intake) Keep(ctx context.Context, id string, f doc.File) error {
	if err := in.blobs.Sync(ctx); err != nil {
		return err
	}
	err := in.engine.store.PutUpload(ctx, id, in.sender, f, time.Now().Add(UploadLife))
	in.unsure, in.wasted = err != nil, false
	return err
}

// Recall returns a file that was kept, to be submitted.
func (in *Intake) Recall(ctx context.Context, id string) (doc.File, error) {
	f, err := in.engine.store.Upload(ctx, strings.ToUpper(id), in.sender)
	if errors.Is(err, store.ErrNotFound) {
		err = fault.Permanentf("the blob %.64q is unknown or has expired; upload it again", id)
	}
	return f, err
}

// ExpireUploads removes the kept files that no document has come to use by now.
func (e *Engine) ExpireUploads(ctx context.Context, now time.Time) error {
	blobs, err := e.store.DropUploads(ctx, now.Add(-uploadGrace))
	if err == nil {
		e.discard(ctx, blobs)
	}
	return err
}
