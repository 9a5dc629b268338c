package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"rohrpost/internal/doc"
)

// jobSize is the most documents that one job names. A job and a transaction for
// each document would cost ten times the work itself.
const jobSize = 128

// Job names waiting documents of one scenario and priority, oldest first: lone
// ones, or members of one batch. A document that is no longer waiting when its
// job comes up is passed over, so a job too many does no harm.
type Job struct {
	Scenario  string   `json:"scenario"`
	Batch     string   `json:"batch,omitempty"`
	Documents []string `json:"documents"`
	// Crashes is each document's [Record.Crashes].
	Crashes int `json:"crashes,omitempty"`
}

// Kind implements [river.JobArgs].
func (Job) Kind() string { return "documents" }

// ticket is what the queue needs to know of a waiting document.
type ticket struct {
	id, scenario, batch string
	grouped             bool
	crashes             int
	priority            doc.Priority
	created             time.Time
}

const ticketColumns = "id, scenario, batch, grouped, crashes, priority, created"

func scanTicket(rows *sql.Rows) (t ticket, err error) {
	var grouped, created int64
	err = rows.Scan(&t.id, &t.scenario, &t.batch, &grouped, &t.crashes, (*int)(&t.priority), &created)
	t.grouped, t.created = grouped == 1, fromMillis(created)
	return t, err
}

// queueOf names the queue of a scenario or an instance, within River's alphabet.
func queueOf(name string) string { return fmt.Sprintf("q%.10x", sha256.Sum256([]byte(name))) }

func (tx *Tx) writeJobs() error { return tx.enqueue("", tx.waiting) }

// enqueue makes jobs for one instance alone, or for any if instance is "".
func (tx *Tx) enqueue(instance string, tickets []ticket) error {
	if len(tickets) == 0 {
		return nil
	}
	slices.SortFunc(tickets, func(a, b ticket) int { return cmp.Or(a.created.Compare(b.created), strings.Compare(a.id, b.id)) })
	var jobs []river.InsertManyParams
	filling := map[ticket]*Job{}
	for _, t := range tickets {
		kind := ticket{scenario: t.scenario, crashes: t.crashes, priority: t.priority}
		if t.grouped {
			kind.batch = t.batch
		}
		job := filling[kind]
		if job == nil || len(job.Documents) == jobSize {
			job = &Job{Scenario: t.scenario, Batch: kind.batch, Crashes: t.crashes}
			filling[kind] = job
			// Scheduled at its creation, a retried or deferred document keeps its place.
			opts := &river.InsertOpts{Queue: queueOf(cmp.Or(instance, t.scenario)), Priority: int(doc.Urgent-t.priority) + 1, ScheduledAt: notAfterNow(t.created)}
			jobs = append(jobs, river.InsertManyParams{Args: job, InsertOpts: opts})
			tx.onCommit(func() { tx.store.wake(opts.Queue) })
		}
		job.Documents = append(job.Documents, t.id)
	}
	_, err := tx.store.inserter.InsertManyFastTx(tx.ctx, tx.sql, jobs)
	return err
}

// notAfterNow allows for a clock that was set back, and for River's rounding.
func notAfterNow(t time.Time) time.Time {
	return time.UnixMilli(min(t.UnixMilli(), time.Now().UnixMilli()) - 1)
}

// availableAtOnce keeps River from holding a job for its scheduler only because it has a time.
var availableAtOnce = river.JobInsertMiddlewareFunc(func(
	ctx context.Context, jobs []*rivertype.JobInsertParams, insert func(context.Context) ([]*rivertype.JobInsertResult, error),
) ([]*rivertype.JobInsertResult, error) {
	for _, job := range jobs {
		job.State = rivertype.JobStateAvailable
	}
	return insert(ctx)
})

// requeue makes the documents that a condition finds wait, each with a job.
func (tx *Tx) requeue(alsoSet, condition string, args ...any) (int, error) {
	tickets, err := all(tx.ctx, tx, scanTicket, fmt.Sprintf(
		"UPDATE documents SET state = 'waiting', version = version + 1, lease = '', due = 0, updated = %s %s WHERE %s RETURNING %s",
		tx.store.now, alsoSet, condition, ticketColumns), args...)
	if err != nil {
		return 0, err
	}
	tx.onCommit(tx.store.changed.fire)
	tx.waiting = append(tx.waiting, tickets...)
	return len(tickets), nil
}

// WakeDue queues the deferred documents whose time has come.
func (s *Store) WakeDue(ctx context.Context, now time.Time) error {
	return s.Write(ctx, func(tx *Tx) error {
		_, err := tx.requeue("", isOpen+" AND state = 'deferred' AND due <= $1", millis(now))
		return err
	})
}

// RebuildQueue replaces the jobs that nobody has taken by new ones for all
// waiting documents. It finds a document whose job was lost, whatever the cause.
func (s *Store) RebuildQueue(ctx context.Context) error { return s.Write(ctx, (*Tx).rebuildQueue) }

func (tx *Tx) rebuildQueue() error {
	const most = 10_000 // that River deletes at a time
	for deleted := most; deleted == most; {
		result, err := tx.store.inserter.JobDeleteManyTx(tx.ctx, tx.sql, river.NewJobDeleteManyParams().States(rivertype.JobStateAvailable).First(most))
		if err != nil {
			return err
		}
		deleted = len(result.Jobs)
	}
	tickets, err := all(tx.ctx, tx, scanTicket, "SELECT "+ticketColumns+" FROM documents WHERE "+isOpen+" AND state = 'waiting'")
	tx.waiting = tickets
	return err
}
