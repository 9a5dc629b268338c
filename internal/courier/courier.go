// Package courier sends a folder to a server and brings the results back.
//
// Its roles share nothing but three durable queues. Each step is either safe to
// repeat or committed before it shows, so either side may be killed at any time.
package courier

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"rohrpost/internal/doc"
	"rohrpost/internal/pause"
	"rohrpost/internal/spec"
	"rohrpost/internal/store"
)

// The roles.
const (
	Sender   = "sender"
	Monitor  = "monitor"
	Verifier = "verifier"
	Saver    = "saver"
)

// Roles lists all roles.
var Roles = []string{Sender, Monitor, Verifier, Saver}

// TokenVariable is where in the environment the token is.
const TokenVariable = "ROHRPOST_TOKEN"

// Options are a courier's settings.
type Options struct {
	Server, Token, Scenario string
	TLS                     *tls.Config
	In, Out                 string
	Roles                   []string
	// Once ends the run when nothing is left but what waits for a person.
	Once   bool
	Settle time.Duration
	Index  string // the kind of index file that comes with each document, as for a hot folder

	IterationTimeout    time.Duration // before looking at an empty queue again
	OtherStageTimeout   time.Duration // before asking again about a batch that is being processed
	VerificationTimeout time.Duration // before asking again about one that waits for a person

	// Browse opens a link for the clerk. It is nil where there is no browser.
	Browse func(url string) error
	Links  io.Writer // where verification links are printed
	Log    *slog.Logger
}

// Summary counts what one run did.
type Summary struct{ Sent, Saved, Exceptions int64 }

type courier struct {
	Options
	*State

	server *client
	// bells tell those who work on a queue that this process has added to it.
	bells map[string]chan struct{}

	sent, saved, exceptions atomic.Int64
	outage                  atomic.Bool
}

// errFinished ends the roles of a run that is to happen once.
var errFinished = errors.New("nothing is left")

// Run works until ctx ends, the server refuses the token, or a single run is over.
func Run(ctx context.Context, state *State, o Options) (Summary, error) {
	server, err := newClient(o)
	if err != nil {
		return Summary{}, err
	}
	defer server.http.CloseIdleConnections()
	c := &courier{Options: o, State: state, server: server, bells: map[string]chan struct{}{}}
	for _, queue := range Queues {
		c.bells[queue] = make(chan struct{}, 1)
	}
	for _, role := range slices.Compact(slices.Sorted(slices.Values(o.Roles))) {
		lock, err := c.lock(role)
		if err != nil {
			return Summary{}, err
		}
		defer lock.Close() //nolint:errcheck // the system releases it at the latest
	}
	if err = c.run(ctx); errors.Is(err, errFinished) {
		err = c.presentAll(ctx)
	} else if ctx.Err() != nil && !o.Once {
		err = nil
	}
	return Summary{c.sent.Load(), c.saved.Load(), c.exceptions.Load()}, err
}

func (c *courier) has(role string) bool { return slices.Contains(c.Roles, role) }

// lock lets the roles be spread over processes, but none run twice.
func (c *courier) lock(role string) (*flock.Flock, error) {
	if !slices.Contains(Roles, role) {
		return nil, spec.Unknown("role", role, Roles)
	}
	lock := flock.New(filepath.Join(c.dir, role+".lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another courier is already the %s for %s; stop it first", role, c.dir)
	}
	return lock, err
}

func (c *courier) run(ctx context.Context) error {
	limits, err := c.greet(ctx)
	if err == nil {
		err = c.hurry(ctx)
	}
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	if c.has(Monitor) {
		group.Go(func() error { return c.work(ctx, MonitorQueue, monitorSlots, c.monitor) })
	}
	if c.has(Saver) {
		group.Go(func() error { return c.saveAll(ctx) })
	}
	if c.has(Verifier) && !c.Once {
		group.Go(func() error { return c.work(ctx, VerifierQueue, 1, c.verify) })
	}
	group.Go(func() error {
		if c.has(Sender) {
			if err := c.sendAll(ctx, limits); err != nil {
				return err
			}
		}
		if c.Once {
			return c.awaitEnd(ctx)
		}
		return nil
	})
	return group.Wait()
}

// greet finds a wrong address, token or scenario before any file is touched, and
// returns the server's limits as far as a client can know them.
func (c *courier) greet(ctx context.Context) (doc.Limits, error) {
	limits := spec.Defaults[doc.Limits]()
	for {
		err := c.patiently(ctx, func() error {
			me, err := c.server.caller(ctx)
			if limits.FileSize = spec.Size(me.FileSize); err == nil && c.has(Sender) && !slices.Contains(me.Scenarios, c.Scenario) {
				return fatal{fmt.Errorf("for this token: %w", spec.Unknown("scenario", c.Scenario, me.Scenarios))}
			}
			return err
		})
		if !isPassing(err) || c.Once || ctx.Err() != nil {
			return limits, err
		}
	}
}

// hurry makes all that an earlier run deferred due at once, and forgets which
// batches waited for a person then.
func (c *courier) hurry(ctx context.Context) error {
	var items []store.Item
	for _, queue := range []string{MonitorQueue, FetcherQueue} {
		open, err := c.store.Items(ctx, queue, store.ItemOpen, all)
		if err != nil {
			return err
		}
		items = append(items, open...)
	}
	return c.write(ctx, func(tx *store.Tx) error {
		for _, item := range items {
			if item.Due = time.Now(); item.Note == string(doc.StageVerification) {
				item.Note = ""
			}
			if err := tx.UpdateItem(item); err != nil {
				return err
			}
		}
		return nil
	})
}

// awaitEnd looks at the queues in the order that items pass through them, so that
// none slips by.
func (c *courier) awaitEnd(ctx context.Context) error {
	const glance = 10 * time.Millisecond
	for _, step := range []struct{ role, queue string }{{Monitor, MonitorQueue}, {Saver, FetcherQueue}} {
		for busy := c.has(step.role); busy; {
			var err error
			if busy, err = c.store.HasOpenItem(ctx, step.queue, string(doc.StageVerification)); err != nil {
				return err
			}
			if busy && !pause.For(ctx, glance) {
				return ctx.Err()
			}
		}
	}
	return errFinished
}
