package sheet

import (
	"iter"
	"slices"
	"strings"

	"rohrpost/internal/fault"
	"rohrpost/internal/locale"
)

// titleRows is how far down the headings are looked for.
const titleRows = 100

// layout is where the data of a sheet starts.
type layout struct {
	head    *Head
	number  int // of the row of headings, or 0
	matches int // how many of the wanted headings it has
	width   int // how many of its cells are filled
}

func (l layout) beats(other layout) bool {
	return l.matches > other.matches || l.matches == other.matches && l.width > other.width
}

// named returns the wanted headings that are no column numbers.
func (o Options) named() []string {
	return slices.DeleteFunc(slices.Clone(o.Want), func(heading string) bool {
		_, numbered := position(heading)
		return numbered
	})
}

// findLayout looks at the first rows. An error below the first one is left for
// the real reading to meet.
func findLayout(rows iter.Seq2[Row, error], options Options) (best layout, err error) {
	want, seen := options.named(), 0
	for row, err := range rows {
		if err != nil {
			if best.matches > 0 || seen > 0 && len(want) == 0 {
				break
			}
			return best, err
		}
		candidate := layout{head: &Head{Headings: row.texts()}, number: row.Number, width: row.filled()}
		for _, heading := range want {
			if candidate.head.Columns(heading) != nil {
				candidate.matches++
			}
		}
		// Without names to go by, only a title of one cell is told from the headings.
		if candidate.matches > best.matches || best.head == nil || best.width == 1 && candidate.beats(best) {
			best = candidate
		}
		if seen++; seen == titleRows || best.matches == len(want) && best.width > 1 {
			break
		}
	}
	if options.NoHeadings && best.head != nil {
		best.head, best.number = &Head{}, 0
	}
	return best, nil
}

// check says why the layout is of no use.
func (l layout) check(options Options) error {
	switch want := options.named(); {
	case l.head == nil:
		return fault.Permanentf("the file is empty")
	case l.matches == 0 && len(want) > 0:
		const quoted = 200
		return fault.Permanentf("no row has any of the headings %s; row %d has %.*q",
			strings.Join(want, ", "), l.number, quoted, strings.Join(l.head.Headings, ", "))
	}
	return nil
}

// isData passes over titles, the headings, and their repeats after a page break.
func (l layout) isData(row Row) bool {
	return row.Number > l.number && !slices.EqualFunc(row.Cells, l.head.Headings, func(c locale.Datum, heading string) bool { return c.Text == heading })
}
