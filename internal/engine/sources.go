package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"rohrpost/internal/component"
	"rohrpost/internal/pause"
)

// Collect takes what the sources hold now.
func (w *Worker) Collect(ctx context.Context) error {
	return w.eachSource(func(source component.Source, b inbox) error {
		err := source.Collect(ctx, b)
		if b.Report(err); err != nil {
			return fmt.Errorf("source %s of %s: %w", b.source, b.scenario.Name, err)
		}
		return nil
	})
}

// Watch runs the sources until ctx ends.
func (w *Worker) Watch(ctx context.Context) {
	for ctx.Err() == nil {
		w.mu.Lock()
		replaced := w.replaced
		w.mu.Unlock()
		watching, cancel := context.WithCancel(ctx)
		var wg sync.WaitGroup
		wg.Go(func() {
			_ = w.eachSource(func(source component.Source, b inbox) error {
				for ok := true; ok; ok = pause.For(watching, shortestPause) {
					if err := source.Watch(watching, b); watching.Err() == nil {
						b.Report(errors.Join(errors.New("the source has stopped"), err))
					}
				}
				return nil
			})
		})
		select {
		case <-replaced:
		case <-ctx.Done():
		}
		cancel()
		wg.Wait()
		w.sources.clear()
	}
}

// eachSource runs all the served scenarios' sources at once.
func (w *Worker) eachSource(run func(component.Source, inbox) error) error {
	plan, done := w.borrowPlan()
	defer done()
	var wg sync.WaitGroup
	var mu sync.Mutex
	var errs []error
	for _, scenario := range plan.Scenarios {
		if !slices.Contains(w.served(), scenario.Name) {
			continue
		}
		for _, entry := range scenario.Sources {
			wg.Go(func() {
				err := run(entry.Component, inbox{w.Engine, scenario, entry.Name, w.sources.of(scenario.Name, entry.Name)})
				mu.Lock()
				defer mu.Unlock()
				errs = append(errs, err)
			})
		}
	}
	wg.Wait()
	return errors.Join(errs...)
}
