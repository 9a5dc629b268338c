package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"uuid"

	"rohrpost/internal/doc"
	"rohrpost/internal/terms"
)

// Search is [Store.List] for the documents that have all the words of a text in
// their values, file names or sender; see [terms.Parse]. An id finds its document
// or batch. Even without a text, it is the way to list by sender or scenario
// without reading all the documents in between.
func (s *Store) Search(ctx context.Context, text string, f Filter) ([]*Record, error) {
	text, f.Sender, f.Scenarios = strings.TrimSpace(text), storable(f.Sender), slices.Clone(f.Scenarios)
	for i, name := range f.Scenarios {
		f.Scenarios[i] = storable(name)
	}
	wantsOpen := f.State != "" && f.State != doc.Done
	switch id, err := uuid.Parse(text); {
	case f.IDs != nil && len(f.IDs) == 0:
		return nil, nil
	case text == "" && (wantsOpen || f.IDs != nil || f.Sender == "" && len(f.Scenarios) == 0):
		return s.List(ctx, f)
	case err == nil && f.IDs == nil:
		byID := f
		if byID.IDs, err = all(ctx, s, column[string], "SELECT id FROM documents WHERE id = $1 UNION SELECT id FROM documents WHERE "+members, id.String()); err != nil {
			return nil, err
		} else if len(byID.IDs) > 0 {
			return s.List(ctx, byID)
		}
	}
	search := &search{store: s, filter: f, query: terms.Parse(text)}
	if text != "" && len(search.query) == 0 {
		return nil, nil
	}
	if err := s.Index(ctx); err != nil {
		return nil, err
	}
	if wantsOpen {
		if err := search.keepTo(ctx, f.State); err != nil {
			return nil, err
		}
	}
	return search.run(ctx)
}

const (
	// fewCandidates in a block are cheaper to look at than to narrow down further.
	fewCandidates = 2
	// longestSpan is how many blocks one query may cover.
	longestSpan = 32
	// pageOfCandidates is how many are read at a time.
	pageOfCandidates = 64
)

type search struct {
	store  *Store
	filter Filter
	query  terms.Query
	only   map[int64]*bitset // by block; nil for all documents
	found  []*Record
}

// keepTo limits the search to a state that few documents are in.
func (s *search) keepTo(ctx context.Context, state doc.State) error {
	s.only = map[int64]*bitset{}
	return each(ctx, s.store, func(rows *sql.Rows) error {
		number, err := column[int64](rows)
		if s.only[number/blockSize] == nil {
			s.only[number/blockSize] = &bitset{}
		}
		s.only[number/blockSize].set(int(number % blockSize))
		return err
	}, "SELECT number FROM search_documents WHERE document IN (SELECT id FROM documents WHERE "+isOpen+" AND state = $1)", string(state))
}

func (s *search) run(ctx context.Context) ([]*Record, error) {
	query, args := "SELECT documents FROM search_head", []any{}
	if s.filter.Before != "" {
		query, args = "SELECT number FROM search_documents WHERE document = $1", []any{storable(s.filter.Before)}
	}
	end, err := first(ctx, s.store, column[int64], query, args...)
	if err != nil {
		return nil, err
	}
	limit, words := s.filter.Limit, s.words()
	if limit <= 0 {
		limit = math.MaxInt
	}
	// Most searches end in the newest block, and the others should take few queries.
	for span := int64(1); end > 0 && len(s.found) < limit; span = min(2*span, longestSpan) {
		from := max(0, (end-1)/blockSize-span+1)
		blocks, err := s.candidates(ctx, from, (end-1)/blockSize, words)
		if err != nil {
			return nil, err
		}
		var numbers []int64
		for i, block := range slices.Backward(blocks) {
			start := (from + int64(i)) * blockSize
			for n := block.before(int(min(blockSize, end-start))); n >= 0; n = block.before(n) {
				numbers = append(numbers, start+int64(n))
			}
		}
		for page := range slices.Chunk(numbers, pageOfCandidates) {
			if err := s.confirm(ctx, page); err != nil || len(s.found) >= limit {
				return s.found[:min(len(s.found), limit)], err
			}
		}
		end = from * blockSize
	}
	return s.found, nil
}

// words puts the cheap ones first: those that mean one row a block, then long ones.
func (s *search) words() terms.Query {
	var facets terms.Query
	if s.filter.Sender != "" {
		facets = append(facets, terms.Word{facet("sender", s.filter.Sender)})
	}
	if len(s.filter.Scenarios) > 0 {
		var word terms.Word
		for _, name := range s.filter.Scenarios {
			word = append(word, facet("scenario", name))
		}
		facets = append(facets, word)
	}
	words := slices.Clone(s.query)
	slices.SortStableFunc(words, func(a, b terms.Word) int { return len(b[0]) - len(a[0]) })
	return append(facets, words...)
}

// candidates returns, for each block of a span, at least the documents that have all the words.
func (s *search) candidates(ctx context.Context, from, to int64, words terms.Query) ([]bitset, error) {
	left := make([]bitset, to-from+1)
	for i := range left {
		if s.only == nil {
			left[i].fill()
		} else if only := s.only[from+int64(i)]; only != nil {
			left[i] = *only
		}
	}
	for _, word := range words {
		var crowded []int64
		for i := range left {
			if left[i].count() > fewCandidates {
				crowded = append(crowded, from+int64(i))
			}
		}
		if len(crowded) == 0 {
			break
		}
		having := make([]bitset, len(left))
		err := s.postings(ctx, crowded, word, func(block int64, members string) { having[block-from].add(members) })
		if err != nil {
			return nil, err
		}
		for _, block := range crowded {
			left[block-from].keep(&having[block-from])
		}
	}
	return left, nil
}

// postings visits the rows of the blocks whose terms a word may mean.
func (s *search) postings(ctx context.Context, blocks []int64, word terms.Word, visit func(block int64, members string)) error {
	var selects []string
	var args []any
	for _, prefix := range word {
		args = append(args, []byte(prefix), []byte(prefix+"\xff"))
		selects = append(selects, fmt.Sprintf("SELECT block, members FROM search_terms WHERE block IN %s AND term >= $%d AND term < $%d",
			numberList(blocks), len(args)-1, len(args)))
	}
	return each(ctx, s.store, func(rows *sql.Rows) error {
		var block int64
		var members string
		if err := rows.Scan(&block, &members); err != nil {
			return err
		}
		visit(block, members)
		return nil
	}, strings.Join(selects, " UNION ALL "), args...)
}

func numberList(numbers []int64) string {
	spelled := make([]string, len(numbers))
	for i, number := range numbers {
		spelled[i] = strconv.FormatInt(number, 10)
	}
	return "(" + strings.Join(spelled, ",") + ")"
}

// confirm reads candidates, and keeps those that pass as they are now.
func (s *search) confirm(ctx context.Context, numbers []int64) error {
	ids, err := all(ctx, s.store, column[string], "SELECT document FROM search_documents WHERE number IN "+numberList(numbers)+" ORDER BY number DESC")
	if err != nil {
		return err
	}
	f := s.filter
	if f.IDs != nil {
		ids = slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(f.IDs, id) })
	}
	f.IDs, f.Before, f.Limit = append([]string{}, ids...), "", 0
	records, err := s.store.List(ctx, f)
	records = slices.DeleteFunc(records, func(r *Record) bool { return len(s.query) > 0 && !s.query.Matches(termsOf(r)) })
	slices.SortFunc(records, func(a, b *Record) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	s.found = append(s.found, records...)
	return err
}

// bitset is some of a block's documents.
type bitset [blockSize / 64]uint64

func (b *bitset) set(i int) { b[i/64] |= 1 << (i % 64) }

func (b *bitset) fill() {
	for i := range b {
		b[i] = math.MaxUint64
	}
}

// add adds the members of a row.
func (b *bitset) add(changes string) {
	var members bitset
	for _, change := range changes {
		if i := int(change % blockSize); change < lost {
			members.set(i)
		} else {
			members[i/64] &^= 1 << (i % 64)
		}
	}
	for i := range b {
		b[i] |= members[i]
	}
}

func (b *bitset) keep(other *bitset) {
	for i := range b {
		b[i] &= other[i]
	}
}

func (b *bitset) count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

// before returns the highest member below i, or -1.
func (b *bitset) before(i int) int {
	for i--; i >= 0 && b[i/64]&(1<<(i%64)) == 0; {
		i--
	}
	return i
}
