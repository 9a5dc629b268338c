// Package budget bounds the memory that reading one file may take. Go cannot tell
// what a goroutine holds, so a reader counts what it keeps by rough sizes.
package budget

import (
	"rohrpost/internal/fault"
	"rohrpost/internal/spec"
)

// Memory is what is left of a reader's setting "memory". A nil Memory has no end.
type Memory struct {
	most  spec.Size
	spent int64
}

// New returns a budget of which nothing is spent.
func New(most spec.Size) *Memory { return &Memory{most: most} }

// Spend counts bytes that are kept. It fails for good once they are too many.
func (m *Memory) Spend(bytes int) error {
	if m == nil {
		return nil
	}
	if m.spent += int64(bytes); m.spent > int64(m.most) {
		return fault.Permanentf(`reading it takes more than %s of memory; the setting is the reader's "memory"`, m.most)
	}
	return nil
}

// Refund takes back bytes that are no longer kept.
func (m *Memory) Refund(bytes int) { m.spent -= int64(bytes) }
