package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

func (s *Store) riverConfig() *river.Config {
	return &river.Config{
		Logger:     slog.New(warningsOnly{s.log.Handler()}),
		Middleware: []rivertype.Middleware{availableAtOnce},
		// River's usual pause of 100 ms between fetches is felt on every document.
		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: 500 * time.Millisecond,
		// Work has deadlines of its own, and dead instances are found by their heartbeat.
		JobTimeout:                  365 * 24 * time.Hour,
		RescueStuckJobsAfter:        366 * 24 * time.Hour,
		CompletedJobRetentionPeriod: time.Second,
		ReindexerSchedule:           river.NeverSchedule(),
	}
}

// warningsOnly keeps River's routine messages out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && ctx.Err() == nil && h.Handler.Enabled(ctx, level)
}

// Queue hands jobs to one instance.
type Queue struct {
	store    *Store
	instance string
	workers  int
	client   *river.Client[*sql.Tx]
	serving  []string
}

// OpenQueue prepares an instance to work. Each scenario gets the given number of
// workers. It fails if [Store.Reserve] does.
func (s *Store) OpenQueue(instance string, workers int, work func(context.Context, Job)) (*Queue, error) {
	q := &Queue{store: s, instance: instance, workers: workers}
	config := s.riverConfig()
	config.ID, config.Workers = instance, river.NewWorkers()
	// The instance's own queue gets the jobs of the batches that it has begun.
	config.Queues = map[string]river.QueueConfig{queueOf(instance): {MaxWorkers: workers}}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[Job]) error {
		work(ctx, job.Args)
		return nil
	}))
	var err error
	if q.client, err = river.NewClient(s.driver, config); err != nil {
		return nil, err
	}
	return q, s.Reserve()
}

// Reserve makes this the one process that works a SQLite queue, until the store is
// closed. It fails while another is.
func (s *Store) Reserve() error {
	if s.Shared() {
		return nil
	}
	return s.working()
}

// Serve adds to the scenarios whose jobs the instance takes.
func (q *Queue) Serve(scenarios ...string) error {
	for _, name := range scenarios {
		if slices.Contains(q.serving, name) {
			continue
		}
		if err := q.client.Queues().Add(queueOf(name), river.QueueConfig{MaxWorkers: q.workers}); err != nil {
			return err
		}
		q.serving = append(q.serving, name)
	}
	return nil
}

// Start begins to take jobs.
func (q *Queue) Start(ctx context.Context) error { return q.client.Start(context.WithoutCancel(ctx)) }

// Stop takes no more jobs, and gives those under way until ctx ends before it
// cancels them. It returns when they have.
func (q *Queue) Stop(ctx context.Context) error {
	if err := q.client.Stop(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return q.client.StopAndCancel(context.WithoutCancel(ctx))
}
