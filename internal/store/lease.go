package store

import (
	"context"
	"slices"
	"strings"
)

// Lease is one worker's hold on some documents.
type Lease struct {
	queue *Queue
	token string
	job   Job
}

// Lease prepares to take the documents that a job names.
func (q *Queue) Lease(job Job) Lease { return Lease{q, NewID(), job} }

// Claim makes up to most of the job's documents running, if they are still waiting,
// and returns them, oldest first. The rest get a new job. If another live instance
// has begun their batch, it gets them all. A claim whose outcome was lost can be
// made again.
func (l Lease) Claim(ctx context.Context, most int) ([]*Record, error) {
	s, ids := l.queue.store, l.job.Documents
	most = min(most, len(ids))
	var rows []row
	err := s.Write(ctx, func(tx *Tx) error {
		rows = nil
		switch owner, err := l.batchOwner(tx); {
		case err != nil:
			return err
		case owner != "" && owner != l.queue.instance:
			return l.passOn(tx, ids, owner)
		}
		err := l.passOn(tx, ids[most:], "")
		if err == nil {
			rows, err = all(ctx, tx, scanRow, "UPDATE documents SET state = 'running', version = version + 1, lease = $3, instance = $4, updated = "+
				s.now+" WHERE "+l.claimable()+" RETURNING "+recordColumns, s.list(ids[:most]), l.job.Scenario, l.token, l.queue.instance)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	records := make([]*Record, 0, len(rows))
	for _, scanned := range rows {
		r, err := scanned.decode()
		if err != nil {
			if err := s.failDamaged(ctx, scanned.record.ID, err); err != nil {
				return nil, err
			}
			continue
		}
		records = append(records, r)
	}
	slices.SortFunc(records, func(a, b *Record) int { return strings.Compare(a.ID, b.ID) })
	return records, nil
}

func (l Lease) claimable() string {
	return "id " + l.queue.store.anyOf(1) + " AND scenario = $2 AND (state = 'waiting' OR lease = $3)"
}

// passOn makes a job of documents, for one instance or, with "", for any.
func (l Lease) passOn(tx *Tx, ids []string, instance string) error {
	if len(ids) == 0 {
		return nil
	}
	tickets, err := all(tx.ctx, tx, scanTicket, "SELECT "+ticketColumns+" FROM documents WHERE "+l.claimable(), tx.store.list(ids), l.job.Scenario, l.token)
	if err != nil {
		return err
	}
	return tx.enqueue(instance, tickets)
}

func (l Lease) batchOwner(tx *Tx) (string, error) {
	if l.job.Batch == "" || !tx.store.Shared() {
		return "", nil
	}
	return first(tx.ctx, tx, column[string], `SELECT instance FROM documents WHERE batch = $1 AND grouped = 1 AND scenario = $2
		AND instance IN (SELECT id FROM instances) LIMIT 1`, l.job.Batch, l.job.Scenario)
}

// failDamaged stops a document that cannot be decoded, and leaves its body for repair.
func (s *Store) failDamaged(ctx context.Context, id string, cause error) error {
	s.log.ErrorContext(ctx, "a document cannot be read from the database", "error", cause)
	_, err := s.exec(ctx, "UPDATE documents SET state = 'failed', lease = '', version = version + 1 WHERE id = $1", id)
	return err
}

// Return puts those of the documents back in the queue that are still running
// under this lease. They are as at their last commit, and keep their place.
func (l Lease) Return(ctx context.Context, documents []string) error {
	s := l.queue.store
	return s.Write(ctx, func(tx *Tx) error {
		_, err := tx.requeue("", "id "+s.anyOf(1)+" AND lease = $2", s.list(documents), l.token)
		return err
	})
}
