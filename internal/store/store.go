// Package store keeps documents, their history and their queue in SQLite or
// PostgreSQL, through one code path.
//
// The document row is the truth, and a River job only names work. Writers take
// turns on either database, and those that wait together commit together.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
)

// The errors that callers act on.
var (
	ErrNotFound = errors.New("not found")
	ErrStale    = errors.New("the document was changed in the meantime")
)

// Options say where the store is.
type Options struct {
	Dir string // holds the SQLite file
	URL string // of a PostgreSQL database, in place of SQLite
	Log *slog.Logger
	// Format, if set, is the migration to stop at, so that an older backup can be loaded.
	Format int64
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	database

	log      *slog.Logger
	inserter *river.Client[*sql.Tx]
	writes   chan *write
	closing  chan struct{}
	closed   sync.WaitGroup
	changed  signal
}

// database is all that differs between SQLite and PostgreSQL.
type database struct {
	reader, writer *sql.DB
	dialect        goose.Dialect
	driver         riverdriver.Driver[*sql.Tx]

	// now is SQL for the database's own clock, which all instances share.
	now string
	// forUpdate makes a SELECT lock its rows, where a transaction does not already.
	forUpdate string
	// bytewise makes a text column compare by its bytes.
	bytewise string
	// tables is SQL that lists the tables.
	tables string
	// snapshot are the statements that make a transaction see one moment, for as long as it likes.
	snapshot []string
	// maxRows is how many rows are best written by one statement.
	maxRows int
	// anyOf completes "column ..." to test for one of the values in parameter n.
	anyOf func(n int) string
	list  func(values []string) any
	// wake tells this process's workers about new jobs, where the database does not.
	wake func(queue string)
	// migrating keeps other processes from migrating until release is called.
	migrating func(context.Context) (release func(), err error)
	// working is nil where several processes may work the queue.
	working func() error
	close   func() error
}

// Open opens the store, creating it and bringing its schema up to date if need be.
func Open(ctx context.Context, o Options) (*Store, error) {
	open := openSQLite
	if o.URL != "" {
		open = openPostgres
	}
	db, err := open(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	s := &Store{database: db, log: o.Log, writes: make(chan *write), closing: make(chan struct{})}
	if err = s.migrate(ctx, o.Format); err == nil {
		s.inserter, err = river.NewClient(s.driver, s.riverConfig())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", err), db.close())
	}
	s.closed.Go(s.commitLoop)
	return s, nil
}

// Close waits for the write that is under way, and closes the database.
func (s *Store) Close() error {
	close(s.closing)
	s.closed.Wait()
	return s.close()
}

// Shared reports whether several instances can work on this store.
func (s *Store) Shared() bool { return s.working == nil }

//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context, format int64) error {
	release, err := s.migrating(ctx)
	if release != nil {
		defer release()
	}
	if err != nil {
		return err
	}

	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	ours, err := goose.NewProvider(s.dialect, s.writer, files, goose.WithTableName("migrations"))
	if err != nil {
		return err
	}
	have, know, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	}
	switch {
	case max(have, format) > know:
		return fmt.Errorf("the data has format %d, but this release knows only up to %d; use a newer release", max(have, format), know)
	case format > 0 && have > format:
		return ErrNotEmpty
	}
	rivers, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := rivers.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	_, err = ours.UpTo(ctx, cmp.Or(format, know))
	return err
}

// Changed returns a channel that is closed at this process's next change to a
// document. Other processes' changes are only seen by looking.
func (s *Store) Changed() <-chan struct{} { return s.changed.next() }

// signal wakes everyone who is waiting.
type signal struct {
	mu      sync.Mutex
	waiting chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *signal) fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}
