package cli

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestATableStaysAlignedAndPlain(t *testing.T) {
	var out strings.Builder
	table := newTable(&out, "")
	table.row("a", "long name", "why")
	table.row("b", "x", "")
	table.row("c", "y\x1b\n", "because")
	table.flush()
	if want := "a  long name  why\nb  x\nc  y          because\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestResultsComeInOrder(t *testing.T) {
	second := make(chan struct{})
	var got []int
	for _, result := range inOrder(t.Context(), []int{1, 2, 3}, 2, func(n int) int {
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
	for range inOrder(ctx, make([]int, 100), 4, func(int) int32 { return begun.Add(1) }) {
		stop()
		reported.Add(1)
	}
	if begun.Load() != 4 || reported.Load() != 4 {
		t.Errorf("%d were begun and %d reported", begun.Load(), reported.Load())
	}
}
