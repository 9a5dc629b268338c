package store

import (
	"context"
	"database/sql"
	"time"
)

// ItemStatus is where an [Item] stands.
type ItemStatus string

// The statuses of an item.
const (
	ItemOpen      ItemStatus = "open"
	ItemException ItemStatus = "exception"
	ItemDone      ItemStatus = "done"
)

// Item is an entry of one of the courier's queues. Unlike a job, it is in its
// queue at most once, and stays there when it is done.
type Item struct {
	Queue  string     `json:"queue"`
	ID     string     `json:"id"`
	Status ItemStatus `json:"status"`
	Due    time.Time  `json:"due"`
	Name   string     `json:"name"`
	Note   string     `json:"note,omitempty"`

	version int64
}

const (
	itemColumns  = "queue, id, status, due, name, note, version"
	isUnfinished = "status <> 'done'"
)

func scanItem(rows *sql.Rows) (item Item, err error) {
	var due int64
	err = rows.Scan(&item.Queue, &item.ID, (*string)(&item.Status), &due, &item.Name, &item.Note, &item.version)
	item.Due = fromMillis(due)
	return item, err
}

func (tx *Tx) putItem(item Item, onConflict string) error {
	_, err := tx.exec("INSERT INTO items ("+itemColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (queue, id) "+onConflict,
		item.Queue, storable(item.ID), string(item.Status), millis(item.Due), storable(item.Name), storable(item.Note), item.version+1)
	return err
}

// AddItem queues an item unless the queue has, or ever had, one with its id.
func (tx *Tx) AddItem(queue, id, name string) error {
	return tx.putItem(Item{Queue: queue, ID: id, Name: name, Status: ItemOpen, Due: time.Now()}, "DO NOTHING")
}

// ReopenItem is [Tx.AddItem], but also opens one that is done. One that is open
// keeps its place, and whoever is working on it can no longer complete it.
func (tx *Tx) ReopenItem(queue, id, name string) error {
	return tx.putItem(Item{Queue: queue, ID: id, Name: name, Status: ItemOpen, Due: time.Now()},
		"DO UPDATE SET version = items.version + 1, status = 'open' WHERE items.status <> 'exception'")
}

const replaceItem = "DO UPDATE SET version = items.version + 1, status = excluded.status, due = excluded.due, note = excluded.note"

// UpdateItem writes an item as it is now, unless it was changed since it was read.
func (tx *Tx) UpdateItem(item Item) error {
	return tx.putItem(item, replaceItem+" WHERE items.version = excluded.version - 1")
}

// PutItem adds or replaces an item.
func (tx *Tx) PutItem(item Item) error { return tx.putItem(item, replaceItem) }

// Item returns an item, or the zero Item.
func (s *Store) Item(ctx context.Context, queue, id string) (Item, error) {
	return first(ctx, s, scanItem, "SELECT "+itemColumns+" FROM items WHERE queue = $1 AND id = $2", queue, storable(id))
}

// Items returns up to limit of a queue's open items or exceptions, the first due first.
func (s *Store) Items(ctx context.Context, queue string, status ItemStatus, limit int) ([]Item, error) {
	return all(ctx, s, scanItem, "SELECT "+itemColumns+" FROM items WHERE "+isUnfinished+" AND queue = $1 AND status = $2 ORDER BY due, id LIMIT $3",
		queue, string(status), limit)
}

// HasOpenItem reports whether a queue has an open item whose note is not the given one.
func (s *Store) HasOpenItem(ctx context.Context, queue, except string) (bool, error) {
	return exists(ctx, s, "items WHERE "+isUnfinished+" AND queue = $1 AND status = 'open' AND note <> $2", queue, except)
}

// CountDoneItems counts those of a queue.
func (s *Store) CountDoneItems(ctx context.Context, queue string) (int, error) {
	return first(ctx, s, column[int], "SELECT count(*) FROM items WHERE queue = $1 AND status = 'done'", queue)
}
