package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rohrpost/internal/config"
	"rohrpost/internal/doc"
	"rohrpost/internal/store"
)

// Stranded returns an error if documents wait in a scenario that the plan no longer has.
func Stranded(ctx context.Context, s *store.Store, plan *config.Plan) error {
	counts, err := s.Counts(ctx)
	errs := []error{err}
	for scenario, states := range counts {
		open := states[doc.Waiting] + states[doc.Deferred] + states[doc.Held] + states[doc.Verification] + states[doc.Failed]
		if open > 0 && !slices.Contains(plan.ScenarioNames(), scenario) {
			errs = append(errs, fmt.Errorf("%d unfinished documents are in the scenario %s, which the configuration no longer has; put it back, or reject them", open, scenario))
		}
	}
	return errors.Join(errs...)
}

// stuckAfter is how long documents may wait while none is finished.
const stuckAfter = 15 * time.Minute

// Ready returns what keeps the instance from doing its job: a database that does
// not answer, a source that does not work, or a queue that does not move.
func (w *Worker) Ready(ctx context.Context) error {
	var problems []error
	for _, source := range w.sources.list() {
		if source.Problem != "" {
			problems = append(problems, fmt.Errorf("source %s of %s: %s", source.Name, source.Scenario, source.Problem))
		}
	}
	moved := time.UnixMilli(w.moved.Load())
	for _, scenario := range w.served() {
		since, err := w.store.WaitingSince(ctx, scenario)
		if err != nil {
			return errors.Join(append(problems, fmt.Errorf("the database does not answer: %w", err))...)
		}
		if !since.IsZero() && time.Since(since) > stuckAfter && time.Since(moved) > stuckAfter {
			problems = append(problems, fmt.Errorf("the queue of %s has not moved since %s", scenario, since.Format(time.RFC3339)))
		}
	}
	return errors.Join(problems...)
}
