package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"rohrpost/internal/i18n"
)

// Instance is a process that works the queue.
type Instance struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Seen    time.Time `json:"seen"`
	// Silence is the time since its last heartbeat, by the database's clock.
	Silence time.Duration `json:"-"`

	Report
}

// Report is what an instance says of itself with each heartbeat.
type Report struct {
	Host      string   `json:"host"`
	PID       int      `json:"pid"`
	Config    int64    `json:"config,omitempty"`
	Scenarios []string `json:"scenarios"`
	Sources   []Health `json:"sources,omitempty"`
	Targets   []Health `json:"targets,omitempty"`
}

// Health is how a source or a target is doing.
type Health struct {
	Scenario string    `json:"scenario"`
	Name     string    `json:"name"`
	Problem  string    `json:"problem,omitempty"`
	Since    time.Time `json:"since,omitzero"`     // when the problem began
	LastGood time.Time `json:"last_good,omitzero"` // the last look or delivery that worked
	NextTry  time.Time `json:"next_try,omitzero"`
}

// Heartbeat registers an instance or says that it still lives. It does not wait
// its turn among the writers, so that a long write elsewhere starves nobody.
func (s *Store) Heartbeat(ctx context.Context, id string, report Report) error {
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	_, err = s.writer.ExecContext(ctx, "INSERT INTO instances VALUES ($1, "+s.now+", "+s.now+`, $2)
		ON CONFLICT (id) DO UPDATE SET seen = excluded.seen, report = excluded.report`, id, string(encoded))
	return err
}

// Instances lists the registered instances, oldest first.
func (s *Store) Instances(ctx context.Context) ([]Instance, error) {
	return all(ctx, s, func(rows *sql.Rows) (i Instance, err error) {
		var started, seen, now int64
		var report []byte
		if err = rows.Scan(&i.ID, &started, &seen, &now, &report); err != nil {
			return i, err
		}
		i.Started, i.Seen, i.Silence = fromMillis(started), fromMillis(seen), time.Duration(now-seen)*time.Millisecond
		err = json.Unmarshal(report, &i.Report)
		return i, err
	}, "SELECT id, started, seen, "+s.now+", report FROM instances ORDER BY started")
}

var interrupted = i18n.Define("interrupted", "Interrupted, because its instance stopped.", "Unterbrochen, weil seine Instanz ausgefallen ist.")

const orphaned = isOpen + " AND state = 'running' AND instance NOT IN (SELECT id FROM instances)"

// Retire strikes instances off, and returns how many documents were running on
// no registered instance. These get a new version, which fences off a worker that
// was only frozen, and are due again at once.
func (s *Store) Retire(ctx context.Context, instances ...string) (recovered int, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		if _, err := tx.exec("DELETE FROM instances WHERE id "+s.anyOf(1), s.list(instances)); err != nil {
			return err
		}
		ids, err := all(ctx, tx, column[string], "SELECT id FROM documents WHERE "+orphaned)
		if err != nil {
			return err
		}
		for _, id := range ids {
			tx.chain(Event{Document: id, At: time.Now(), Message: interrupted.With()}.encode())
		}
		if recovered, err = tx.requeue(", crashes = crashes + 1", orphaned); err != nil {
			return err
		}
		// They may also have taken jobs whose documents they had not claimed yet.
		return tx.rebuildQueue()
	})
	return recovered, err
}

// Orphaned reports whether a document is running on no registered instance,
// which happens if one dies just after it was struck off while frozen.
func (s *Store) Orphaned(ctx context.Context) (bool, error) {
	return exists(ctx, s, "documents WHERE "+orphaned)
}
