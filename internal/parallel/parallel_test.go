package parallel_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"rohrpost/internal/parallel"
)

func TestResultsComeInOrder(t *testing.T) {
	second := make(chan struct{})
	var got []int
	for _, result := range parallel.InOrder(t.Context(), []int{1, 2, 3}, 2, func(n int) int {
		switch n {
		case 1:
			<-second
		case 2:
			close(second)
		}
		return 10 * n
	}) {
		got = append(got, result)
	}
	if !slices.Equal(got, []int{10, 20, 30}) {
		t.Errorf("got %v", got)
	}
}

func TestAllThatWasBegunBeforeAStopIsReported(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var begun, reported atomic.Int32
	for range parallel.InOrder(ctx, make([]int, 100), 4, func(int) int32 { return begun.Add(1) }) {
		stop()
		reported.Add(1)
	}
	if begun.Load() != 4 || reported.Load() != 4 {
		t.Errorf("%d were begun and %d reported", begun.Load(), reported.Load())
	}
}
