package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode"

	"rohrpost/internal/fault"
	"rohrpost/internal/locale"
)

// scanner reads CSV. Unlike package csv it takes a quote within a cell, as in
// 5" disk, for text, and still refuses a quote that is never closed.
type scanner struct {
	in         *bufio.Reader
	delimiter  byte
	line       int
	cell       []byte
	unfinished bool // the last row had no line break
}

func (s *scanner) rows(yield func(Row, error) bool) {
	// Excel names the delimiter in a first line such as sep=;
	if hint, _ := s.in.Peek(len("sep=;\n")); len(hint) == len("sep=;\n") && bytes.EqualFold(hint[:4], []byte("sep=")) && hint[5] <= '\r' {
		s.delimiter = hint[4]
		_, _ = s.in.Discard(len("sep=;")) // what was peeked is there
	}
	for width := 0; !s.unfinished; {
		row := Row{Number: s.line, Cells: make([]locale.Datum, 0, width)}
		for more := true; more; {
			var err error
			if more, err = s.next(); len(row.Cells) == maxColumns {
				err = fault.Permanentf("line %d has more than %d cells", row.Number, maxColumns)
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			row.Cells = append(row.Cells, locale.Datum{Text: unguard(string(bytes.TrimFunc(s.cell, isPadding)))})
		}
		if width = len(row.Cells); !row.isEmpty() && !yield(row, nil) {
			return
		}
	}
}

// isPadding includes the NUL with which exports of a fixed width fill a cell.
func isPadding(r rune) bool { return r == 0 || unicode.IsSpace(r) }

// next reads one cell, and reports whether its row has more.
func (s *scanner) next() (more bool, err error) {
	s.cell = s.cell[:0]
	for blank := true; ; {
		b, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			s.unfinished = true
			return false, nil
		case err != nil:
			return false, fmt.Errorf("line %d: %w", s.line, err)
		case b == s.delimiter:
			return true, nil
		case b == '\r' || b == '\n':
			s.endLine(b)
			return false, nil
		case b == '"' && blank:
			if err := s.quoted(); err != nil {
				return false, err
			}
		default:
			s.cell = append(s.cell, b)
		}
		blank = blank && b == ' '
	}
}

func (s *scanner) peek() byte {
	next, err := s.in.Peek(1)
	if err != nil {
		return '\n' // an error comes again at the next read
	}
	return next[0]
}

func (s *scanner) endLine(b byte) {
	if s.line++; b == '\r' && s.peek() == '\n' {
		_, _ = s.in.Discard(1)
	}
}

// quoted reads up to the closing quote.
func (s *scanner) quoted() error {
	start := s.line
	for s.cell = s.cell[:0]; ; {
		b, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return fault.Permanentf("the quote that opens in line %d is never closed", start)
		case err != nil:
			return fmt.Errorf("line %d: %w", s.line, err)
		case b == '\r' || b == '\n':
			s.endLine(b)
			b = '\n'
		case b != '"':
		case s.peek() == '"':
			_, _ = s.in.Discard(1)
		default:
			return s.closed(start)
		}
		s.cell = append(s.cell, b)
	}
}

// closed looks at what follows a closing quote.
func (s *scanner) closed(start int) error {
	var spaces []byte
	for s.delimiter != ' ' && s.peek() == ' ' {
		_, _ = s.in.Discard(1)
		spaces = append(spaces, ' ')
	}
	switch next := s.peek(); {
	case next == s.delimiter || next == '\r' || next == '\n':
	case start < s.line || bytes.IndexByte(s.cell, s.delimiter) >= 0:
		return fault.Permanentf("the quote that opens in line %d is not closed at the end of its cell", start)
	default: // the quotes were text, as in "Adler" GmbH
		s.cell = slices.Concat([]byte(`"`), s.cell, []byte(`"`), spaces)
	}
	return nil
}
