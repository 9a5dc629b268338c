package store

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
)

// maxGroup bounds how many writes share a transaction.
const maxGroup = 1024

type write struct {
	apply func(*Tx) error
	done  chan error
}

var errClosed = errors.New("the store is closed")

// Write runs apply in a transaction and returns once that is durable. No other
// writer, on any instance, runs meanwhile.
//
// Writes that wait together share a transaction and its sync. If one of them
// fails, each is run again alone, so apply must change nothing outside tx that
// a second run would not set afresh. It must not call the store's own methods.
func (s *Store) Write(ctx context.Context, apply func(tx *Tx) error) error {
	w := &write{apply: apply, done: make(chan error, 1)}
	select {
	case s.writes <- w:
		return <-w.done
	case <-ctx.Done():
		return ctx.Err()
	case <-s.closing:
		return errClosed
	}
}

func (s *Store) commitLoop() {
	for {
		select {
		case first := <-s.writes:
			s.commitGroup(s.gather(first))
		case <-s.closing:
			return
		}
	}
}

// gather takes the writes that are waiting, and those of goroutines that are
// ready to run and about to make one.
func (s *Store) gather(first *write) []*write {
	group := []*write{first}
	for yielded := false; len(group) < maxGroup; {
		select {
		case w := <-s.writes:
			group, yielded = append(group, w), false
		default:
			if yielded {
				return group
			}
			runtime.Gosched()
			yielded = true
		}
	}
	return group
}

func (s *Store) commitGroup(group []*write) {
	blamable, err := s.commit(group)
	if blamable && len(group) > 1 {
		for _, w := range group {
			s.commitGroup([]*write{w})
		}
		return
	}
	for _, w := range group {
		w.done <- err
	}
}

// commit reports whether its error may be the fault of a single write.
func (s *Store) commit(group []*write) (blamable bool, err error) {
	tx, err := s.begin()
	if err != nil {
		return false, err
	}
	defer tx.rollback()
	for _, w := range group {
		if err := w.apply(tx); err != nil {
			return true, err
		}
	}
	if err := tx.finish(); err != nil {
		return true, err
	}
	if err := tx.sql.Commit(); err != nil {
		return false, err
	}
	for _, then := range tx.committed {
		then()
	}
	return false, nil
}

// Tx is a write transaction. It collects rows and writes them in bulk, before
// anything is read and before it commits.
type Tx struct {
	store     *Store
	sql       *sql.Tx
	ctx       context.Context // a write that has begun is never cancelled
	head, end link            // of the history: as we found it, and as we leave it
	changes   []*Change
	waiting   []ticket // get their jobs last, so that these are few and full
	stacks    map[stackKey]*Stack
	events    [][]any
	committed []func()
}

func (s *Store) begin() (*Tx, error) {
	tx := &Tx{store: s, ctx: context.Background(), stacks: map[stackKey]*Stack{}}
	var err error
	if tx.sql, err = s.writer.BeginTx(tx.ctx, nil); err != nil {
		return nil, err
	}
	if err := tx.readHead(); err != nil {
		tx.rollback()
		return nil, err
	}
	return tx, nil
}

// readHead also waits for our turn among the writers.
func (tx *Tx) readHead() error {
	err := tx.sql.QueryRowContext(tx.ctx, "SELECT seq, hash FROM history_head"+tx.store.forUpdate).Scan(&tx.head.seq, &tx.head.hash)
	tx.end = tx.head
	return err
}

// rollback does nothing after a commit.
func (tx *Tx) rollback() { _ = tx.sql.Rollback() }

func (tx *Tx) finish() error {
	for _, write := range []func() error{tx.flush, tx.writeStacks, tx.writeJobs, tx.writeHead} {
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) writeHead() error {
	if err := tx.writeEvents(nil); err != nil || tx.end == tx.head {
		return err
	}
	_, err := tx.exec("UPDATE history_head SET seq = $1, hash = $2", tx.end.seq, tx.end.hash)
	return err
}

// onCommit runs then once the transaction is durable.
func (tx *Tx) onCommit(then func()) { tx.committed = append(tx.committed, then) }
