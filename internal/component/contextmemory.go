package component

import (
	"context"

	"rohrpost/internal/doc"
)

// ContextMemory passes each call on to the memory that its context carries. With
// it, one plan can try many files, none of which sees what another has left.
type ContextMemory struct{}

// WithMemory returns a context in which a [ContextMemory] is memory.
func WithMemory(ctx context.Context, memory Memory) context.Context {
	return context.WithValue(ctx, ContextMemory{}, memory)
}

func (m ContextMemory) in(ctx context.Context) Memory {
	if memory, ok := ctx.Value(m).(Memory); ok {
		return memory
	}
	return &Scratch{}
}

// Get implements [Memory].
func (m ContextMemory) Get(ctx context.Context, space, key string) (string, error) {
	return m.in(ctx).Get(ctx, space, key)
}

// Put implements [Memory].
func (m ContextMemory) Put(ctx context.Context, space, key, value string) error {
	return m.in(ctx).Put(ctx, space, key, value)
}

// Claim implements [Memory].
func (m ContextMemory) Claim(ctx context.Context, space, value string, keys ...string) ([]string, error) {
	return m.in(ctx).Claim(ctx, space, value, keys...)
}

// List implements [Memory].
func (m ContextMemory) List(ctx context.Context, space, prefix string) (map[string]string, error) {
	return m.in(ctx).List(ctx, space, prefix)
}

// Next implements [Memory].
func (m ContextMemory) Next(ctx context.Context, counter string) (int64, error) {
	return m.in(ctx).Next(ctx, counter)
}

// State implements [Memory].
func (m ContextMemory) State(ctx context.Context, document string) (doc.State, error) {
	return m.in(ctx).State(ctx, document)
}
