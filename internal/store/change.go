package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"rohrpost/internal/doc"
)

// Change is a record made ready to commit: fields, history, checkpoints and the
// next job go together or not at all.
type Change struct {
	ticket

	record    *Record
	values    []any
	events    []encodedEvent
	pages     *string // nil if unchanged, "" to remove
	was, is   stored
	updated   time.Time
	untouched bool
}

// Prepare encodes a record as it is now. The work of that is done here, and not
// while other writers wait.
func Prepare(r *Record) (*Change, error) {
	if accepted := r.AsAccepted(); !slices.Equal(accepted, r.Files) {
		r.Accepted = accepted
	}
	c := &Change{
		ticket: ticket{r.ID, r.Scenario, r.Batch, r.Grouped, r.Crashes, r.Priority, r.Created},
		record: r, was: r.stored, is: stored{r.Scenario, r.State, slices.Clone(r.Files), r.Blobs(), r.Pages},
		updated: time.Now(), untouched: !r.Touched,
	}
	if err := c.encodePages(r); err != nil {
		return nil, err
	}
	body, err := encodeBody(r)
	if err != nil {
		return nil, err
	}
	for _, e := range r.events {
		c.events = append(c.events, e.encode())
	}
	var key sql.NullString
	if r.Version == 0 {
		key = sql.NullString{String: r.Key, Valid: r.Key != ""}
	}
	if r.Catalog != nil {
		r.CatalogName = r.Catalog.Name
	}
	var grouped, due int64
	if r.Grouped {
		grouped = 1
	}
	if r.State == doc.Deferred {
		due = millis(r.Due)
	}
	if r.State != doc.Running {
		r.lease = ""
	}
	c.values = []any{
		key, r.ID, millis(r.Created), r.Source, r.Sender, storable(r.Input),
		r.Version + 1, r.Batch, grouped, r.Arrival, r.Scenario, r.CatalogName, string(r.State), int64(r.Phase), int64(r.Priority),
		millis(c.updated), due, millis(r.Expires), r.Instance, r.lease, int64(r.Crashes), encodeMessage(r.Reason), body,
	}
	return c, nil
}

// encodePages keeps pages out of the document's row, which is written far more
// often than they change, and drops them when the document is finished.
func (c *Change) encodePages(r *Record) error {
	now, before := r.Pages, r.stored.pages
	unchanged := len(now) == len(before) && (len(now) == 0 || &now[0] == &before[0])
	switch {
	case r.Phase == Finished || len(now) == 0 && !unchanged:
		if r.HasPages {
			c.pages = new("")
		}
		r.HasPages = false
	case !unchanged:
		encoded, err := encodeBody(now)
		if err != nil {
			return err
		}
		c.pages, r.HasPages = &encoded, true
	}
	return nil
}

// Save commits records together. It fails with [ErrStale] if one has moved on.
func (s *Store) Save(ctx context.Context, records ...*Record) error {
	changes := make([]*Change, len(records))
	for i, r := range records {
		var err error
		if changes[i], err = Prepare(r); err != nil {
			return err
		}
	}
	return s.Write(ctx, func(tx *Tx) error {
		tx.Apply(changes...)
		return nil
	})
}

// Apply adds changes to the transaction. A waiting document gets its job.
func (tx *Tx) Apply(changes ...*Change) { tx.changes = append(tx.changes, changes...) }

// Save prepares a record and applies it.
func (tx *Tx) Save(r *Record) error {
	c, err := Prepare(r)
	if err == nil {
		tx.Apply(c)
	}
	return err
}

var updateIfCurrent = func() string {
	columns := strings.Split(movingColumns, ", ")
	for i, name := range columns {
		columns[i] = name + " = excluded." + name
	}
	return "ON CONFLICT (id) DO UPDATE SET " + strings.Join(columns, ", ") + " WHERE documents.version = excluded.version - 1"
}()

// flushSize bounds the rows that are in the making at one time.
const flushSize = 1024

func (tx *Tx) flush() error {
	pending := tx.changes
	if len(pending) == 0 {
		return nil
	}
	tx.changes = nil
	for changes := range slices.Chunk(pending, flushSize) {
		for _, write := range []func([]*Change) error{tx.writeDocuments, tx.writePages, tx.writeBlobUses, tx.writeTallies, tx.writeEvents} {
			if err := write(changes); err != nil {
				return err
			}
		}
	}
	for _, c := range pending {
		if c.is.state == doc.Waiting {
			tx.waiting = append(tx.waiting, c.ticket)
		}
	}
	tx.onCommit(func() {
		for _, c := range pending {
			if r := c.record; r != nil {
				r.Version, r.Updated, r.stored, r.events = r.Version+1, c.updated, c.is, nil
			}
		}
		tx.store.changed.fire()
	})
	return nil
}

func (tx *Tx) writeDocuments(changes []*Change) error {
	rows := make([][]any, len(changes))
	for i, c := range changes {
		rows[i] = c.values
	}
	written, err := tx.insert("documents (delivery_key, "+recordColumns+")", updateIfCurrent, rows)
	if err == nil && int(written) != len(rows) {
		return ErrStale
	}
	return err
}

func (tx *Tx) writePages(changes []*Change) (err error) {
	for _, c := range changes {
		switch {
		case c.pages == nil:
		case *c.pages == "":
			_, err = tx.exec("DELETE FROM pages WHERE document = $1", c.id)
		default:
			_, err = tx.exec("INSERT INTO pages VALUES ($1, $2) ON CONFLICT (document) DO UPDATE SET body = excluded.body", c.id, *c.pages)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) writeBlobUses(changes []*Change) error {
	var added [][]any
	for _, c := range changes {
		for _, name := range c.is.blobs {
			if _, known := slices.BinarySearch(c.was.blobs, name); !known {
				added = append(added, []any{name, c.id})
			}
		}
		for _, name := range c.was.blobs {
			if _, kept := slices.BinarySearch(c.is.blobs, name); kept {
				continue
			}
			if _, err := tx.exec("DELETE FROM blob_uses WHERE name = $1 AND document = $2", name, c.id); err != nil {
				return err
			}
		}
	}
	_, err := tx.insert("blob_uses (name, document)", "", added)
	return err
}
