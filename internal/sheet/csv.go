package sheet

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"rohrpost/internal/fault"
)

// Delimiter is what stands between the cells of a CSV file.
type Delimiter byte

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Delimiter) UnmarshalText(text []byte) error {
	switch s := string(text); {
	case s == "tab" || s == `\t`:
		*d = '\t'
	case len(s) == 1 && !strings.ContainsAny(s, "\"\r\n"):
		*d = Delimiter(s[0])
	default:
		return fmt.Errorf(`%q is not a delimiter; use one character such as ";", or tab`, text)
	}
	return nil
}

// The semicolon comes first, so that a file of one column keeps its decimal commas.
var delimiters = []Delimiter{';', '\t', ',', '|'}

func readCSV(file *io.SectionReader, options Options, yield func(Row, error) bool) error {
	scan := func(d Delimiter, size int64) *scanner {
		return &scanner{in: bufio.NewReader(options.Encoding.NewReader(io.NewSectionReader(file, 0, size))), delimiter: byte(d), line: 1}
	}
	candidates := delimiters
	if options.Delimiter != 0 {
		candidates = []Delimiter{options.Delimiter}
	}
	var (
		best     layout
		chosen   Delimiter
		problems []error
	)
	for _, d := range candidates {
		const headings = 1 << 20 // bounds the cost of a wrong delimiter that opens a quote
		l, err := findLayout(scan(d, min(file.Size(), headings)).rows, options)
		if err != nil {
			problems = append(problems, err)
		} else if chosen == 0 || l.beats(best) {
			best, chosen = l, d
		}
	}
	if err := best.check(options); err != nil {
		return cmp.Or(append(problems, err)...)
	}
	s, widths := scan(chosen, file.Size()), widths{want: len(best.head.Headings)}
	for row, err := range s.rows {
		if err != nil {
			return err
		}
		if !best.isData(row) || widths.want > 1 && len(row.Cells) == 1 && strings.HasPrefix(row.Cells[0].Text, "#") {
			continue
		}
		if err := widths.check(row, s.unfinished); err != nil {
			return err
		}
		if row.Head = best.head; !yield(row, nil) {
			break
		}
	}
	return nil
}

// widths finds the rows whose cells cannot be trusted to stand under their headings.
type widths struct {
	want   int
	ragged bool // some programs leave out the empty cells at a row's end
}

func (w *widths) check(row Row, unfinished bool) error {
	switch got := len(row.Cells); {
	case w.want == 0:
	case got > w.want && !(Row{Cells: row.Cells[w.want:]}).isEmpty():
		return fault.Permanentf("line %d has %d cells under %d headings; a value that contains the delimiter must be in quotes", row.Number, got, w.want)
	case got == 1 && w.want > 2:
		return fault.Permanentf("line %d has one cell under %d headings: %.80q", row.Number, w.want, row.Cells[0].Text)
	case got < w.want && unfinished && !w.ragged:
		return fault.Permanentf("the file seems cut off: its last line, %d, has %d cells under %d headings", row.Number, got, w.want)
	case got < w.want:
		w.ragged = true
	}
	return nil
}
