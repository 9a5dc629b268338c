package component

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"sync"

	"rohrpost/internal/doc"
)

// CounterSpace is the space in which [Memory.Next] keeps its counters.
const CounterSpace = "counter"

// TokenSpace keeps credentials that replace themselves when they are used.
const TokenSpace = "imap.token"

// Scratch is the [Memory] of a dry run: its writes stay in this process. Only those
// to [TokenSpace] go through, since using a token cannot be taken back.
type Scratch struct {
	// Under, if set, answers for the keys that were not written here.
	Under Memory

	mu     sync.Mutex
	spaces map[string]map[string]string
}

func (s *Scratch) get(ctx context.Context, space, key string) (string, error) {
	if value, written := s.spaces[space][key]; written || s.Under == nil {
		return value, nil
	}
	return s.Under.Get(ctx, space, key)
}

func (s *Scratch) put(space, key, value string) {
	if s.spaces == nil {
		s.spaces = map[string]map[string]string{}
	}
	if s.spaces[space] == nil {
		s.spaces[space] = map[string]string{}
	}
	s.spaces[space][key] = value
}

// Get implements [Memory].
func (s *Scratch) Get(ctx context.Context, space, key string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.get(ctx, space, key)
}

// Put implements [Memory].
func (s *Scratch) Put(ctx context.Context, space, key, value string) error {
	if space == TokenSpace && s.Under != nil {
		return s.Under.Put(ctx, space, key, value)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(space, key, value)
	return nil
}

// Claim implements [Memory].
func (s *Scratch) Claim(ctx context.Context, space, value string, keys ...string) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owners := make([]string, len(keys))
	for i, key := range keys {
		owner, err := s.get(ctx, space, key)
		if err != nil {
			return nil, err
		}
		if owner == "" {
			owner = value
			s.put(space, key, value)
		}
		owners[i] = owner
	}
	return owners, nil
}

// List implements [Memory].
func (s *Scratch) List(ctx context.Context, space, prefix string) (map[string]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]string{}
	if s.Under != nil {
		under, err := s.Under.List(ctx, space, prefix)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, under)
	}
	maps.Copy(all, s.spaces[space])
	maps.DeleteFunc(all, func(key, value string) bool { return value == "" || !strings.HasPrefix(key, prefix) })
	return all, nil
}

// Next implements [Memory].
func (s *Scratch) Next(ctx context.Context, counter string) (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last, err := s.get(ctx, CounterSpace, counter)
	if err != nil {
		return 0, err
	}
	n, _ := strconv.ParseInt(last, 10, 64) // a new counter is at 0
	s.put(CounterSpace, counter, strconv.FormatInt(n+1, 10))
	return n + 1, nil
}

// State implements [Memory].
func (s *Scratch) State(ctx context.Context, document string) (doc.State, error) {
	if s.Under == nil {
		return "", nil
	}
	return s.Under.State(ctx, document)
}
