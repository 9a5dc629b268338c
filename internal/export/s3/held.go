package s3

import (
	"slices"
	"sync"
)

// heldNames keeps the deliveries under way from choosing the same names.
type heldNames struct {
	mu      sync.Mutex
	holders map[string]*delivery
}

// take gives d the names in place of those it had, unless another has one of them.
func (h *heldNames) take(d *delivery, names []string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if slices.ContainsFunc(names, func(name string) bool { return h.holders[name] != nil && h.holders[name] != d }) {
		return false
	}
	for _, name := range d.holds {
		delete(h.holders, name)
	}
	for _, name := range names {
		h.holders[name] = d
	}
	d.holds = names
	return true
}

func (h *heldNames) release(d *delivery) { h.take(d, nil) }
