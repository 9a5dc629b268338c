package courier

import (
	"context"
	"fmt"
	"slices"
	"time"

	"rohrpost/internal/pause"
	"rohrpost/internal/safename"
	"rohrpost/internal/store"
	"rohrpost/internal/wire"
)

const (
	// verifierPause is how soon the next batch follows one that was verified.
	verifierPause = 500 * time.Millisecond
	// restPerLook keeps the looks at a large batch from taking the server's time from its clerk.
	restPerLook = 10
)

// verify stays with one batch until it is verified.
func (c *courier) verify(ctx context.Context, item store.Item, _ bool) error {
	for presented := false; ; {
		asked := time.Now()
		b, err := c.server.batch(ctx, item.ID, 0)
		switch {
		case err != nil && (!presented || !isPassing(err)):
			return err
		case err != nil: // starting over would open the links again
		case isVerified(b):
			return c.verified(ctx, item)
		case !presented:
			c.present(ctx, item, b, c.Browse)
			presented = true
		}
		if !pause.For(ctx, max(verifierPause, restPerLook*time.Since(asked))) {
			return ctx.Err()
		}
	}
}

// isVerified goes by the documents, since the stage is processing for a moment each
// time that one is released, and verification also for what only an admin can settle.
func isVerified(b wire.Batch) bool {
	return !slices.ContainsFunc(b.Documents, func(d wire.Document) bool { return d.VerificationURL != "" })
}

// verified completes the item, and spares the result the monitor's timeout. Should
// the batch need a person again, the monitor brings it back.
func (c *courier) verified(ctx context.Context, item store.Item) error {
	watched, err := c.store.Item(ctx, MonitorQueue, item.ID)
	if err != nil {
		return err
	}
	item.Status, watched.Due = store.ItemDone, time.Now()
	return c.write(ctx, func(tx *store.Tx) error {
		if err := tx.PutItem(item); err != nil || watched.Status != store.ItemOpen {
			return err
		}
		return tx.UpdateItem(watched)
	})
}

// present prints each document's link. Several are opened as their batch, in one tab.
func (c *courier) present(ctx context.Context, item store.Item, b wire.Batch, browse func(string) error) {
	var links []string
	for _, d := range b.Documents {
		if isWebLink(d.VerificationURL) {
			links = append(links, d.VerificationURL)
			fmt.Fprintf(c.Links, "Verify %s: %s\n", safename.Path(item.Name), d.VerificationURL)
		}
	}
	if len(links) > 1 && isWebLink(b.VerificationURL) {
		links[0] = b.VerificationURL
	}
	if browse == nil || len(links) == 0 {
		return
	}
	if err := browse(links[0]); err != nil {
		c.Log.WarnContext(ctx, "the browser did not open", "error", err)
	}
}

// presentAll is the verifier of a single run, which waits for nobody. It opens
// the first batch and prints all.
func (c *courier) presentAll(ctx context.Context) error {
	items, err := c.store.Items(ctx, VerifierQueue, store.ItemOpen, all)
	if err != nil || !c.has(Verifier) {
		return err
	}
	browse := c.Browse
	look := func(ctx context.Context, item store.Item, _ bool) error {
		b, err := c.server.batch(ctx, item.ID, 0)
		switch {
		case err != nil:
			return err
		case isVerified(b):
			return c.verified(ctx, item)
		}
		c.present(ctx, item, b, browse)
		browse = nil
		return nil
	}
	for _, item := range items {
		if err := c.attempt(ctx, item, false, look); err != nil {
			return err
		}
	}
	return nil
}
