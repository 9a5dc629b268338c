package dispatch_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"rohrpost/internal/component"
	"rohrpost/internal/dispatch"
	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

func TestAQueueGivesUpTogetherWhenTheTargetIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, attempts := dispatch.NewGate(1), 0
		down := func() error {
			attempts++
			time.Sleep(time.Minute)
			return fault.Unavailable(errors.New("silence"), 0)
		}
		var queue sync.WaitGroup
		for range 10 {
			queue.Go(func() {
				if err := gate.Do(t.Context(), down); fault.ClassOf(err) != fault.ClassUnavailable {
					t.Error(err)
				}
			})
		}
		queue.Wait()
		if err := gate.Do(t.Context(), func() error { return nil }); attempts != 1 || err != nil {
			t.Errorf("%d attempts, and then %v", attempts, err)
		}
	})
}

func TestADeliveryThatOutlivesAStopIsRemembered(t *testing.T) {
	p, gate, attempts := &component.Parcel{}, dispatch.NewGate(1), 0
	p.Save = func(ctx context.Context, memo string) error {
		if ctx.Err() == nil {
			p.Memo = memo
		}
		return ctx.Err()
	}
	stopped, stop := context.WithCancel(t.Context())
	defer stop()
	for _, ctx := range []context.Context{stopped, t.Context()} {
		receipt, err := gate.Once(ctx, p, false, func(_ context.Context, commit func() error) (doc.Receipt, error) {
			defer stop()
			attempts++
			return doc.Receipt{"id": "7"}, commit()
		})
		if err != nil || receipt["id"] != "7" || attempts != 1 {
			t.Errorf("got %v, %v in %d attempts", receipt, err, attempts)
		}
	}
}

func TestAddress(t *testing.T) {
	for server, want := range map[string]string{
		"a.example": "a.example:22", "a.example:2": "a.example:2", "::1": "[::1]:22", "[::1]": "[::1]:22", "[::1]:2": "[::1]:2",
		"": "", "a.example:ssh": "", "sftp://a.example": "", "me@a.example": "",
	} {
		if _, got, err := dispatch.Address(server, "22"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", server, got, err)
		}
	}
}
