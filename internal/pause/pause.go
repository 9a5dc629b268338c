// Package pause waits for a time, but no longer than a context lasts.
package pause

import (
	"context"
	"time"
)

// For waits for d, and reports whether ctx is still alive.
func For(ctx context.Context, d time.Duration) bool { return Unless(ctx, nil, d) }

// Unless is [For], but a signal on wake ends the wait early.
func Unless(ctx context.Context, wake <-chan struct{}, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
