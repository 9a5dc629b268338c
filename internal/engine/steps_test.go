package engine_test

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"testing"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/engine"
	"rohrpost/internal/fault"
	"rohrpost/internal/locale"
	"rohrpost/internal/store"
)

const threeSteps = `
scenarios:
  s:
    ` + "catalog: order\n    read: [{json: {fields: {number: $.no, total: $.sum}}}]" + `
    steps: [{set: {total: total + 1}}, {call: work}, {set: {note: '"last"'}}]
    export: [{sink: out}]
    retry: {attempts: 3, delay: 1ms}
`

func TestAFailedStepsDraftIsDroppedAndARetryGoesOnFromIt(t *testing.T) {
	both(t, threeSteps, func(t *testing.T, w *world) {
		w.on("work", func(ctx context.Context, d *doc.Document) (component.Outcome, error) {
			d.Set("number", doc.Cell{Value: doc.TextValue("spoiled")})
			_, err := d.AddFile(ctx, doc.File{Name: "half.txt", Role: doc.Generated}, doc.Bytes([]byte("half")))
			return component.Outcome{}, errors.Join(err, fault.Permanentf("no such supplier"))
		})
		id := w.send(`{"no": "A-1", "sum": 1}`)
		w.drain()
		r := w.want(id, doc.Failed, "call: no such supplier")
		equal(t, "number, files, blobs, calls", []any{r.Get("number").String(), len(r.Files), w.storedBlobs(), w.count("work")}, []any{"A-1", 1, 1, 1})

		w.failing("work", nil)
		w.do(w.Retry(t.Context(), order(id), engine.FromHere))
		w.drain()
		equal(t, "totals", w.values("out", "total"), []string{"2"})
	})
}

func TestAPassingErrorIsRetriedUntilTheLastAttempt(t *testing.T) {
	both(t, threeSteps, func(t *testing.T, w *world) {
		w.failing("work", errors.New("timeout"))
		id := w.send(`{"no": "A-1"}`)
		w.drain()
		w.want(id, doc.Failed, "timeout (after 3 attempts)")
		equal(t, "history", w.history(id), []string{"received", "state_deferred", "state_deferred", "state_failed"})
	})
}

func TestAFullDiskPausesTheDocumentAndCostsNoAttempt(t *testing.T) {
	both(t, threeSteps, func(t *testing.T, w *world) {
		w.failing("work", fault.Permanent(fmt.Errorf("write: %w", syscall.ENOSPC)))
		id := w.send(`{"no": "A-1"}`)
		w.drain()
		equal(t, "attempts", w.want(id, doc.Deferred, "no space left").Attempts, 0)
	})
}

func TestAPanicFailsItsDocumentAlone(t *testing.T) {
	both(t, threeSteps, func(t *testing.T, w *world) {
		w.on("work", func(_ context.Context, d *doc.Document) (component.Outcome, error) {
			if d.Get("number").String() == "bad" {
				panic("out of range")
			}
			return component.Outcome{}, nil
		})
		batch := w.send(`{"no": "A-1"}`, `{"no": "bad"}`, `{"no": "A-3"}`)
		w.drain()
		b := w.batch(batch)
		equal(t, "stage and reason", []string{string(b.Stage), b.Reason.String()}, []string{"exceptions", "internal error: out of range"})
		equal(t, "numbers", w.values("out", "number"), []string{"A-1", "A-3"})
	})
}

func TestWaitingOccupiesNoWorker(t *testing.T) {
	both(t, `
workers: 1
scenarios:
  s:
    catalog: order
    read: [{json: {fields: {number: $.no}}}]
    steps:
      - {defer: 1h, when: 'number == "later"'}
      - {defer: 20ms, when: 'number == "soon"'}
      - {verify: {always: true}, when: 'number == "look"'}
    export: [{sink: out}]
`, func(t *testing.T, w *world) {
		later, look := w.send(`{"no": "later"}`), w.send(`{"no": "look"}`)
		w.send(`{"no": "soon"}`, `{"no": "now"}`)
		w.drain()
		w.want(later, doc.Deferred, "")
		w.want(look, doc.Verification, "")
		equal(t, "numbers", w.values("out", "number"), []string{"now", "soon"})
	})
}

const checked = `
scenarios:
  s:
    ` + "catalog: order\n    read: [{json: {fields: {number: $.no, total: $.sum}}}]" + `
    steps:
      - check: {that: total < 100, field: total, code: too_much}
      - verify: {always: true}
      - set: {note: '"approved"'}
    export: [{sink: out}]
`

func typing(field, text string) engine.Edit {
	return func(d *doc.Document) error {
		return engine.Enter(d, doc.ParseRef(field), text, doc.Place{}, locale.For("de"), "clerk")
	}
}

func TestAnOpenErrorIsCorrectedOrOverriddenButNeverJustReleased(t *testing.T) {
	both(t, checked, func(t *testing.T, w *world) {
		corrected, overridden := w.send(`{"no": "A-1", "sum": 500}`), w.send(`{"no": "A-2", "sum": 500}`)
		w.drain()
		_, err := w.Release(t.Context(), order(corrected), engine.Approval{})
		wantError(t, err, "too_much is open")
		_, err = w.Correct(t.Context(), order(corrected), typing("total", "lots"))
		wantError(t, err, "lots")

		preview, err := w.Preview(t.Context(), w.want(corrected, doc.Verification, ""), "anna", typing("total", "50,5"))
		w.check(err)
		equal(t, "findings in the preview", codes(preview.Document), nil)
		equal(t, "stored findings", codes(w.want(corrected, doc.Verification, "").Document), []string{"too_much"})

		w.do(w.Release(t.Context(), order(corrected), engine.Approval{Edit: typing("total", "50,5")}))
		w.do(w.Release(t.Context(), order(overridden), engine.Approval{Overrides: map[string]string{engine.AllFindings: "agreed by phone"}}))
		w.drain()
		equal(t, "totals", w.values("out", "total"), []string{"50.5", "500"})
		equal(t, "notes", w.values("out", "note"), []string{"approved", "approved"})
		equal(t, "history", w.history(corrected), []string{"received", "state_verification", "corrected", "released", "exported", "state_done"})
	})
}

func TestAGuardedFindingNeedsAnOverrideOfItsOwn(t *testing.T) {
	both(t, threeSteps, func(t *testing.T, w *world) {
		w.on("work", func(_ context.Context, d *doc.Document) (component.Outcome, error) {
			d.Findings = append(d.Findings, doc.Finding{Code: "twin", Level: doc.Error, Guarded: true})
			return component.Outcome{}, nil
		})
		id := w.send(`{"no": "A-1"}`)
		w.drain()
		_, err := w.Release(t.Context(), order(id), engine.Approval{Overrides: map[string]string{engine.AllFindings: "fine"}})
		wantError(t, err, "twin is open")
		w.do(w.Release(t.Context(), order(id), engine.Approval{Overrides: map[string]string{"twin": "a second delivery"}}))
		w.drain()
		w.want(id, doc.Done, "")
	})
}

func TestNoOtherOrderLeadsRoundVerification(t *testing.T) {
	both(t, checked, func(t *testing.T, w *world) {
		id := w.send(`{"no": "A-1", "sum": 5}`)
		w.drain()
		w.do(w.Hold(t.Context(), order(id)))
		w.do(w.Release(t.Context(), order(id), engine.Approval{}))
		w.want(id, doc.Verification, "")
		w.do(w.Reject(t.Context(), order(id)))
		w.do(w.Retry(t.Context(), order(id), engine.FromHere))
		w.do(w.Retry(t.Context(), order(id), engine.FromExport))
		w.drain()
		w.want(id, doc.Verification, "")
	})
}

func TestAStaleVersionIsRefused(t *testing.T) {
	both(t, checked, func(t *testing.T, w *world) {
		id := w.send(`{"no": "A-1", "sum": 5}`)
		w.drain()
		tab := order(id)
		tab.Version = w.want(id, doc.Verification, "").Version
		w.do(w.Correct(t.Context(), tab, typing("number", "A-2")))
		if _, err := w.Correct(t.Context(), tab, typing("number", "A-3")); !errors.Is(err, store.ErrStale) {
			t.Errorf("the second edit from one version gave %v", err)
		}
	})
}

func TestAWaitingDocumentFindsItsPlaceInAChangedConfiguration(t *testing.T) {
	both(t, checked, func(t *testing.T, w *world) {
		id := w.send(`{"no": "A-1", "sum": 5}`)
		w.drain()
		w.check(w.worker.Use(w.compile(w.Store(), `
scenarios:
  s:
    catalog: order
    steps: [{call: before}, {check: total < 100}, {verify: {always: true}}, {call: after}]
`)))
		w.do(w.Release(t.Context(), order(id), engine.Approval{}))
		w.drain()
		w.want(id, doc.Done, "")
		equal(t, "calls", []int{w.count("before"), w.count("after")}, []int{0, 1})
	})
}

func TestStartingOverBeginsWithTheFilesAsTheyArrived(t *testing.T) {
	both(t, threeSteps, func(t *testing.T, w *world) {
		w.on("work", func(_ context.Context, d *doc.Document) (component.Outcome, error) {
			d.Files = nil
			return component.Outcome{State: doc.Held}, nil
		})
		id := w.send(`{"no": "A-1", "sum": 1}`)
		w.drain()
		w.failing("work", nil)
		w.do(w.Retry(t.Context(), order(id), engine.FromStart))
		w.drain()
		equal(t, "totals", w.values("out", "total"), []string{"2"})
	})
}
