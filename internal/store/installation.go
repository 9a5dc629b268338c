package store

import (
	"context"
	"crypto/rand"
	"strings"

	"rohrpost/internal/i18n"
)

// installationSpace is the part of the memory that is about this very database,
// and so is not part of a backup.
const installationSpace = "installation"

// Installation returns a name that no other database has. Blobs are kept under
// it, so that one database never takes another's for leftovers.
func (s *Store) Installation(ctx context.Context) (string, error) {
	if id, err := s.Memory().Get(ctx, installationSpace, "id"); id != "" || err != nil {
		return id, err
	}
	id, err := s.Memory().Claim(ctx, installationSpace, strings.ToLower(rand.Text()[:10]), "id")
	return id[0], err
}

const pausedKey = "exports paused"

var (
	exportsPaused  = i18n.Define("exports_paused", "Exports were paused: {reason}", "Die Exporte wurden angehalten: {reason}")
	exportsResumed = i18n.Define("exports_resumed", "Exports were resumed.", "Die Exporte wurden wieder aufgenommen.")
)

// ExportsPaused returns why no instance may export, or "".
func (s *Store) ExportsPaused(ctx context.Context) (string, error) {
	return s.Memory().Get(ctx, installationSpace, pausedKey)
}

// PauseExports lets the exports that are under way finish, and begins no others.
func (s *Store) PauseExports(ctx context.Context, actor, reason string) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.pauseExports(actor, reason) })
}

func (tx *Tx) pauseExports(actor, reason string) error {
	tx.Log(actor, exportsPaused.With("reason", reason))
	_, err := tx.exec(putMemory, installationSpace, pausedKey, storable(reason))
	return err
}

// ResumeExports also makes the documents that were waiting for it due at once.
func (s *Store) ResumeExports(ctx context.Context, actor string) error {
	return s.Write(ctx, func(tx *Tx) error {
		tx.Log(actor, exportsResumed.With())
		if _, err := tx.exec(deleteMemory, installationSpace, pausedKey); err != nil {
			return err
		}
		_, err := tx.requeue("", isOpen+" AND state = 'deferred' AND phase >= $1", int(Exporting))
		return err
	})
}
