package store_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/store"
	"rohrpost/internal/testserver"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func places(tb testing.TB) map[string]store.Options {
	log := slog.New(slog.DiscardHandler)
	return map[string]store.Options{
		"sqlite": {Dir: filepath.Join(tb.TempDir(), "with space, #, ? and %20"), Log: log}, "postgres": {URL: testserver.Postgres(tb), Log: log},
	}
}

func openAt(tb testing.TB, o store.Options) *store.Store {
	s, err := store.Open(tb.Context(), o)
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	return s
}

func onBoth(t *testing.T, test func(*testing.T, *store.Store)) {
	t.Parallel()
	for name, o := range places(t) {
		t.Run(name, func(t *testing.T) { test(t, openAt(t, o)) })
	}
}

func TestInstancesThatStartTogetherMigrateSafely(t *testing.T) {
	t.Parallel()
	for name, o := range places(t) {
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				s, err := store.Open(t.Context(), o)
				if err == nil {
					err = s.Close()
				}
				if err != nil {
					t.Error(name, err)
				}
			})
		}
		wg.Wait()
	}
}

func TestDataOfANewerReleaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	o := store.Options{Dir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	openAt(t, o)
	db, err := sql.Open("sqlite", filepath.Join(o.Dir, store.SQLiteFile))
	must(t, err)
	_, err = db.Exec("INSERT INTO migrations (version_id, is_applied) VALUES (9999, true)")
	must(t, errors.Join(err, db.Close()))
	if _, err := store.Open(t.Context(), o); err == nil || !strings.Contains(err.Error(), "use a newer release") {
		t.Errorf("got %v", err)
	}
}

func TestOfWritersFromOneVersionOneWinsAndTheirNeighboursAllDo(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		contested := store.NewRecord(&doc.Document{Scenario: "s", Input: "nul \x00 and \xff"})
		must(t, s.Save(t.Context(), contested))
		const writers = 20
		rivals, neighbours := make([]error, writers), make([]error, writers)
		var wg sync.WaitGroup
		var copies []*store.Record
		for range writers {
			r, err := s.Get(t.Context(), contested.ID)
			must(t, err)
			r.Log("rival", i18n.Verbatim("mine"))
			copies = append(copies, r)
		}
		for i, r := range copies {
			wg.Go(func() { rivals[i] = s.Save(t.Context(), r) })
			wg.Go(func() { neighbours[i] = s.Save(t.Context(), store.NewRecord(&doc.Document{Scenario: "s"})) })
		}
		wg.Wait()
		must(t, errors.Join(neighbours...))
		stale := slices.DeleteFunc(rivals, func(err error) bool { return !errors.Is(err, store.ErrStale) })
		history, err := s.History(t.Context(), contested.ID)
		must(t, err)
		counts, err := s.Counts(t.Context())
		must(t, err)
		if len(stale) != writers-1 || len(history) != 1 || counts["s"][doc.Waiting] != writers+1 {
			t.Errorf("%d were refused, the history has %d entries, and the counts are %v", len(stale), len(history), counts)
		}
	})
}

func TestABulkIsCommittedWholeOrNotAtAll(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		const parts = 1500
		var bulk store.Bulk
		for range parts {
			must(t, bulk.Add(store.NewRecord(&doc.Document{Scenario: "s"})))
		}
		parent := store.NewRecord(&doc.Document{Scenario: "s"})
		change, err := store.Prepare(parent)
		must(t, errors.Join(err, s.Save(t.Context(), parent)))
		if err := s.Commit(t.Context(), change, bulk); !errors.Is(err, store.ErrStale) {
			t.Fatalf("with a stale parent: %v", err)
		}
		change, err = store.Prepare(parent)
		must(t, err)
		must(t, s.Commit(t.Context(), change, bulk))
		if counts, err := s.Counts(t.Context()); err != nil || counts["s"][doc.Waiting] != parts+1 {
			t.Errorf("the counts are %v: %v", counts, err)
		}
	})
}

func TestJobsAreFullAndPassOnWhatIsNotClaimed(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		const members, claimed = 130, 100
		must(t, s.Write(t.Context(), func(tx *store.Tx) error {
			for i := range members {
				r := store.NewRecord(&doc.Document{Scenario: "s"})
				r.Batch, r.Grouped = "batch", true
				if _, err := tx.Stack("s", strconv.Itoa(i)); err != nil { // reading writes what came before
					return err
				}
				if err := tx.Save(r); err != nil {
					return err
				}
			}
			return nil
		}))
		sizes := make(chan int, members)
		var queue *store.Queue
		queue, err := s.OpenQueue(store.NewID(), 1, func(ctx context.Context, job store.Job) {
			records, err := queue.Lease(job).Claim(ctx, claimed)
			if sizes <- len(records); err != nil {
				t.Error(err)
			}
		})
		must(t, errors.Join(err, queue.Serve("s"), queue.Start(t.Context())))
		got := []int{<-sizes, <-sizes, <-sizes}
		must(t, queue.Stop(t.Context()))
		if slices.Sort(got); !slices.Equal(got, []int{2, 28, 100}) {
			t.Errorf("the jobs took %v documents", got)
		}
	})
}

func TestMemory(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		m, ctx, long := s.Memory(), t.Context(), strings.Repeat("long ", 2000)
		_, err := m.Claim(ctx, "twins", "first", "a_1", long+"1")
		must(t, err)
		owners, err := m.Claim(ctx, "twins", "second", "a_1", "a_2", "A-3", long+"1", long+"2")
		must(t, err)
		if want := []string{"first", "second", "second", "first", "second"}; !slices.Equal(owners, want) {
			t.Errorf("the owners are %v, want %v", owners, want)
		}
		must(t, m.Put(ctx, "twins", "a_2", ""))
		if listed, err := m.List(ctx, "twins", "a_"); err != nil || !maps.Equal(listed, map[string]string{"a_1": "first"}) {
			t.Errorf("listed %v: %v", listed, err)
		}

		numbers := make([]int64, 30)
		var wg sync.WaitGroup
		for i := range numbers {
			wg.Go(func() { numbers[i], _ = m.Next(ctx, "serial") })
		}
		wg.Wait()
		if slices.Sort(numbers); numbers[0] != 1 || numbers[29] != 30 || len(slices.Compact(numbers)) != 30 {
			t.Errorf("the counter gave %v", numbers)
		}
	})
}

func TestNoBlobIsUnusedWhileABackupRuns(t *testing.T) {
	onBoth(t, func(t *testing.T, s *store.Store) {
		must(t, s.Save(t.Context(), store.NewRecord(&doc.Document{Files: []doc.File{{Blob: "used"}}})))
		for until, want := range map[time.Duration][]string{time.Hour: nil, -time.Hour: {"unused"}} {
			must(t, s.KeepBlobs(t.Context(), time.Now().Add(until)))
			if got, err := s.UnusedBlobs(t.Context(), []string{"used", "unused"}); err != nil || !slices.Equal(got, want) {
				t.Errorf("kept for %v, the unused are %v: %v", until, got, err)
			}
		}
	})
}

// BenchmarkDuplicateCheck claims one invoice's keys, durably, among a million.
func BenchmarkDuplicateCheck(b *testing.B) {
	for name, o := range places(b) {
		m := openAt(b, o).Memory()
		key := func(n int) string { return fmt.Sprintf("%x", uint64(n)*0x9e3779b97f4a7c15) }
		n := 0
		for range 100 {
			keys := make([]string, 10_000)
			for i := range keys {
				keys[i], n = key(n), n+1
			}
			_, err := m.Claim(b.Context(), "twins", "earlier", keys...)
			must(b, err)
		}
		b.Run(name, func(b *testing.B) {
			for ; b.Loop(); n += 3 {
				_, err := m.Claim(b.Context(), "twins", "new", key(n), key(n+1), key(n+2))
				must(b, err)
			}
		})
	}
}

// BenchmarkCeiling takes documents through their four commits with no other work,
// which is as fast as any number of instances can be on one database.
func BenchmarkCeiling(b *testing.B) {
	const count, group = 20_000, 64
	for name, o := range places(b) {
		b.Run(name, func(b *testing.B) {
			s := openAt(b, o)
			var left sync.WaitGroup
			var queue *store.Queue
			queue, err := s.OpenQueue(store.NewID(), 4, func(ctx context.Context, job store.Job) {
				records, err := queue.Lease(job).Claim(ctx, len(job.Documents))
				for _, state := range []doc.State{doc.Running, doc.Done} {
					for _, r := range records {
						r.State = state
						r.Log("", i18n.Verbatim("a step was taken"))
					}
					err = errors.Join(err, s.Save(ctx, records...))
				}
				if left.Add(-len(records)); err != nil {
					b.Error(err)
				}
			})
			must(b, errors.Join(err, queue.Serve("s"), queue.Start(b.Context())))
			for b.Loop() {
				left.Add(count / group * group)
				for range count / group {
					records, blob := make([]*store.Record, group), store.NewID()
					for i := range records {
						records[i] = store.NewRecord(&doc.Document{
							Scenario: "s", Files: []doc.File{{Blob: blob}}, Notes: map[string]string{"fields": strings.Repeat("value ", 250)},
						})
						records[i].Key = rand.Text()
						records[i].Log("", i18n.Verbatim("received"))
					}
					must(b, s.Save(b.Context(), records...))
				}
				left.Wait()
			}
			b.ReportMetric(float64(b.N*count)/b.Elapsed().Seconds(), "documents/s")
			must(b, queue.Stop(b.Context()))
		})
	}
}
