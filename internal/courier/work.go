package courier

import (
	"context"
	"errors"
	"sync"
	"time"

	"rohrpost/internal/fault"
	"rohrpost/internal/pause"
	"rohrpost/internal/store"
)

// fatal is an error that no item is to blame for and no waiting mends.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

func isFatal(err error) bool {
	_, is := errors.AsType[fatal](err)
	return is
}

func isPassing(err error) bool {
	class := fault.ClassOf(err)
	return err != nil && !isFatal(err) && (class == fault.ClassPassing || class == fault.ClassUnavailable)
}

const (
	// patience is how long one thing is tried again before others get their turn,
	// or a single run gives up.
	patience     = 15 * time.Second
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
)

// patiently repeats an attempt while its error is passing.
func (c *courier) patiently(ctx context.Context, attempt func() error) error {
	var deadline time.Time
	for rest := firstPause; ; rest = min(2*rest, longestPause) {
		err := attempt()
		switch {
		case err == nil && c.outage.Swap(false):
			c.Log.InfoContext(ctx, "it works again")
			return nil
		case !isPassing(err) || ctx.Err() != nil:
			return err
		case deadline.IsZero():
			deadline = time.Now().Add(patience)
		}
		if !c.outage.Swap(true) {
			c.Log.WarnContext(ctx, "trying again", "error", err)
		}
		if time.Now().After(deadline) || !pause.For(ctx, rest) {
			return err
		}
	}
}

// write commits, and wakes those who wait for a queue.
func (c *courier) write(ctx context.Context, apply func(*store.Tx) error) error {
	err := c.store.Write(ctx, apply)
	for _, bell := range c.bells {
		select {
		case bell <- struct{}{}:
		default:
		}
	}
	return err
}

// handler deals with an item and updates it. Crowded says that others may be
// waiting for its slot.
type handler func(ctx context.Context, item store.Item, crowded bool) error

// work hands a queue's items, as they fall due, to so many handlers at a time.
func (c *courier) work(ctx context.Context, queue string, slots int, handle handler) error {
	type outcome struct {
		id  string
		err error
	}
	ctx, cancel := context.WithCancel(ctx)
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer cancel()
	busy, outcomes := map[string]bool{}, make(chan outcome, slots)
	for {
		items, err := c.store.Items(ctx, queue, store.ItemOpen, slots+1)
		if err != nil {
			return err
		}
		rest := c.IterationTimeout
		for _, item := range items {
			switch wait := time.Until(item.Due); {
			case busy[item.ID]:
			case wait > 0:
				rest = min(rest, wait)
			case len(busy) < slots:
				busy[item.ID] = true
				crowded := len(busy) > slots/2
				handlers.Go(func() { outcomes <- outcome{item.ID, c.attempt(ctx, item, crowded, handle)} })
			}
		}
		select {
		case o := <-outcomes:
			if delete(busy, o.id); o.err != nil {
				return o.err
			}
		case <-c.bells[queue]:
		case <-time.After(rest):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// attempt returns only the errors that end the run.
func (c *courier) attempt(ctx context.Context, item store.Item, crowded bool, handle handler) error {
	err := c.patiently(ctx, func() error { return handle(ctx, item, crowded) })
	switch {
	case err == nil || ctx.Err() != nil:
		return nil
	case isFatal(err), isPassing(err) && c.Once:
		return err
	case isPassing(err):
		item.Due = time.Now().Add(c.IterationTimeout)
	default:
		item = c.except(ctx, item, err.Error())
	}
	return c.write(ctx, func(tx *store.Tx) error { return tx.UpdateItem(item) })
}

// except returns the item as an exception.
func (c *courier) except(ctx context.Context, item store.Item, reason string) store.Item {
	c.exceptions.Add(1)
	c.Log.WarnContext(ctx, "exception", "file", item.Name, "reason", reason)
	item.Status, item.Due, item.Note = store.ItemException, time.Now(), reason
	return item
}

func (c *courier) complete(ctx context.Context, item store.Item) error {
	item.Status, item.Note = store.ItemDone, ""
	return c.write(ctx, func(tx *store.Tx) error { return tx.UpdateItem(item) })
}
