package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"rohrpost/internal/doc"
)

// members finds a lone document, a batch's members, and those that arrived in it.
const members = `id IN (
	SELECT id FROM documents WHERE id = $1 AND grouped = 0
	UNION SELECT id FROM documents WHERE batch = $1 AND grouped = 1
	UNION SELECT id FROM documents WHERE arrival = $1 AND arrival <> '')`

// Members returns a batch's documents, oldest first, without their pages.
func (s *Store) Members(ctx context.Context, batch string) ([]*Record, error) {
	found, err := all(ctx, s, scanRecord, "SELECT "+recordColumns+" FROM documents WHERE "+members+" ORDER BY id", storable(batch))
	if err == nil && len(found) == 0 {
		return nil, fmt.Errorf("batch %s: %w", batch, ErrNotFound)
	}
	return found, err
}

// Roll is [Store.Members] at a fraction of the cost, for finding out who has to act.
// The records have only their id, scenario, sender and state and, if they are held,
// their reason and doubt.
func (s *Store) Roll(ctx context.Context, batch string) ([]*Record, error) {
	return all(ctx, s, func(rows *sql.Rows) (*Record, error) {
		r := &Record{Document: &doc.Document{}}
		scanned := row{record: r}
		if err := rows.Scan(&r.ID, &r.Scenario, &r.Sender, (*string)(&r.State), &scanned.reason, &scanned.body); err != nil || r.State != doc.Held {
			return r, err
		}
		return scanned.decode()
	}, `SELECT id, scenario, sender, state, CASE WHEN state = 'held' THEN reason END, CASE WHEN state = 'held' AND phase = $2 THEN body ELSE '{}' END
		FROM documents WHERE `+members+" ORDER BY id", storable(batch), int(Exporting))
}

// Processing reports whether a member of the batch is waiting, running or deferred.
func (s *Store) Processing(ctx context.Context, batch string) (bool, error) {
	return exists(ctx, s, "documents WHERE "+members+" AND state IN ('waiting', 'running', 'deferred')", storable(batch))
}

// BatchSize counts a batch's documents.
func (s *Store) BatchSize(ctx context.Context, batch string) (int, error) {
	return first(ctx, s, column[int], "SELECT count(*) FROM documents WHERE "+members, batch)
}

const gathered = "batch = $1 AND grouped = 1 AND phase = $2 AND state IN ('held', 'deferred')"

// GatheredIn lists the scenarios in which members of a batch wait for the rest of it.
func (s *Store) GatheredIn(ctx context.Context, batch string) ([]string, error) {
	return all(ctx, s, column[string], "SELECT DISTINCT scenario FROM documents WHERE "+gathered, batch, int(Gathering))
}

// Gathered returns those members in one scenario, oldest first.
func (s *Store) Gathered(ctx context.Context, batch, scenario string) ([]*Record, error) {
	return all(ctx, s, scanRecord, "SELECT "+recordColumns+" FROM documents WHERE "+gathered+" AND scenario = $3 ORDER BY id",
		batch, int(Gathering), scenario)
}

// Straggling reports whether a member of the batch has yet to get to where the
// others wait for it. A rejected one never will, and does not count.
func (s *Store) Straggling(ctx context.Context, batch string) (bool, error) {
	return exists(ctx, s, `documents WHERE batch = $1 AND grouped = 1 AND phase <= $2
		AND state <> $3 AND NOT (phase = $2 AND state IN ('held', 'deferred'))`, batch, int(Gathering), string(doc.Rejected))
}

// Stack is the batch that documents with one key are joining.
type Stack struct {
	Batch  string
	Size   int
	Closes time.Time
}

func scanStack(rows *sql.Rows) (stack Stack, err error) {
	var closes int64
	err = rows.Scan(&stack.Batch, &stack.Size, &closes)
	stack.Closes = fromMillis(closes)
	return stack, err
}

type stackKey struct{ scenario, name string }

// Stack returns the newest batch for a key, or the zero Stack. What is changed in
// it is written with the transaction.
func (tx *Tx) Stack(scenario, name string) (*Stack, error) {
	key := stackKey{scenario, storable(name)}
	if tx.stacks[key] == nil {
		stack, err := first(tx.ctx, tx, scanStack, "SELECT batch, size, closes FROM stacks WHERE scenario = $1 AND name = $2", key.scenario, key.name)
		if err != nil {
			return nil, err
		}
		tx.stacks[key] = &stack
	}
	return tx.stacks[key], nil
}

func (tx *Tx) writeStacks() error {
	var rows [][]any
	for key, stack := range tx.stacks {
		rows = append(rows, []any{key.scenario, key.name, stack.Batch, stack.Size, millis(stack.Closes)})
	}
	_, err := tx.insert("stacks", "ON CONFLICT (scenario, name) DO UPDATE SET batch = excluded.batch, size = excluded.size, closes = excluded.closes", rows)
	return err
}

// Closes returns until when documents can join a batch, or the zero time.
func (s *Store) Closes(ctx context.Context, batch string) (time.Time, error) {
	stack, err := first(ctx, s, scanStack, "SELECT batch, size, closes FROM stacks WHERE batch = $1", batch)
	return stack.Closes, err
}

// DropStacks forgets the keys whose batches closed before the given time.
func (s *Store) DropStacks(ctx context.Context, before time.Time) error {
	_, err := s.exec(ctx, "DELETE FROM stacks WHERE closes < $1", millis(before))
	return err
}

// HeldBatches lists the batches with a member that waits for the others.
func (s *Store) HeldBatches(ctx context.Context) ([]string, error) {
	return all(ctx, s, column[string], "SELECT DISTINCT batch FROM documents WHERE "+isOpen+" AND state = 'held' AND phase = $1", int(Gathering))
}
