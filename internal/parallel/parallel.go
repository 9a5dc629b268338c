// Package parallel works on several things at once, and hands out the results in order.
package parallel

import (
	"context"
	"iter"
)

// InOrder works on so many items at once, and yields each with its result in the
// order given. It begins no more once ctx has ended, and leaves no work running.
func InOrder[T, R any](ctx context.Context, items []T, atOnce int, work func(T) R) iter.Seq2[T, R] {
	return func(yield func(T, R) bool) {
		var running []chan R
		defer func() {
			for _, result := range running {
				<-result
			}
		}()
		for i, item := range items {
			for len(running) < min(atOnce, len(items)-i) && ctx.Err() == nil {
				next, result := items[i+len(running)], make(chan R, 1)
				running = append(running, result)
				go func() { result <- work(next) }()
			}
			if len(running) == 0 {
				return
			}
			result := <-running[0]
			if running = running[1:]; !yield(item, result) {
				return
			}
		}
	}
}
