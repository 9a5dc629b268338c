package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// SQLiteFile is the name of the database in the data folder.
const SQLiteFile = "rohrpost.db"

func openSQLite(_ context.Context, o Options) (database, error) {
	if err := os.MkdirAll(o.Dir, 0o750); err != nil {
		return database{}, err
	}
	file := "file:" + (&url.URL{Path: filepath.ToSlash(filepath.Join(o.Dir, SQLiteFile))}).EscapedPath() + "?_pragma=busy_timeout(60000)"
	// synchronous is FULL because a source deletes its input after our commit.
	writer, err := openCaching(file + "&_txlock=immediate&_pragma=synchronous(FULL)" +
		"&_pragma=cache_size(-4000)&_pragma=wal_autocheckpoint(2000)&_pragma=journal_size_limit(33554432)&_pragma=temp_store(MEMORY)")
	if err != nil {
		return database{}, err
	}
	reader, err := openCaching(file + "&_pragma=query_only(1)&_pragma=cache_size(-1000)")
	if err != nil {
		return database{}, errors.Join(err, writer.Close())
	}
	writer.SetMaxOpenConns(1)
	reader.SetMaxOpenConns(8)
	reader.SetMaxIdleConns(8)

	queueLock := flock.New(filepath.Join(o.Dir, "queue.lock")) // the system releases it when the process dies
	driver := &wakingDriver{Driver: riversqlite.New(writer), queues: make(chan string, 256)}
	return database{
		reader: reader, writer: writer, dialect: goose.DialectSQLite3, driver: driver, maxRows: 1,
		now:    "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
		tables: "SELECT name FROM sqlite_master WHERE type = 'table'",
		anyOf:  func(n int) string { return fmt.Sprintf("IN (SELECT value FROM json_each($%d))", n) },
		list: func(values []string) any {
			encoded, _ := json.Marshal(append([]string{}, values...)) // strings always encode
			return string(encoded)
		},
		wake: driver.wake,
		migrating: func(ctx context.Context) (func(), error) {
			lock := flock.New(filepath.Join(o.Dir, "migrate.lock"))
			_, err := lock.TryLockContext(ctx, 5*time.Millisecond)
			if err == nil {
				// The size only takes before the mode. A document's row would fill half of a usual page.
				_, err = writer.ExecContext(ctx, "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
			}
			return func() { _ = lock.Close() }, err
		},
		working: func() error { return lockQueue(queueLock) },
		close:   func() error { return errors.Join(reader.Close(), writer.Close(), queueLock.Close()) },
	}, nil
}

func lockQueue(lock *flock.Flock) error {
	locked, err := lock.TryLock()
	if err == nil && !locked {
		return fmt.Errorf("another rohrpost is already working on %s; stop it first, or use PostgreSQL for several instances", filepath.Dir(lock.Path()))
	}
	return err
}

// wakingDriver hands news of jobs to River in memory. River's own listener for
// SQLite looks at a table every 50 ms, which each new document would wait for.
// Jobs from another process, such as a retry command, are found by polling.
type wakingDriver struct {
	*riversqlite.Driver

	queues chan string
}

func (d *wakingDriver) SupportsListenNotify() bool { return false }

func (d *wakingDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return wakingListener(d.queues)
}

func (d *wakingDriver) wake(queue string) {
	select {
	case d.queues <- queue:
	default: // nobody is working, or they are wide awake
	}
}

type wakingListener <-chan string

func (wakingListener) Close(context.Context) error            { return nil }
func (wakingListener) Connect(context.Context) error          { return nil }
func (wakingListener) Listen(context.Context, string) error   { return nil }
func (wakingListener) Ping(context.Context) error             { return nil }
func (wakingListener) Schema() string                         { return "" }
func (wakingListener) SetAfterConnectExec(string)             {}
func (wakingListener) Unlisten(context.Context, string) error { return nil }

func (l wakingListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-l:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, queue)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
