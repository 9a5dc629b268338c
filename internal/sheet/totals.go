package sheet

import (
	"iter"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"rohrpost/internal/doc"
	"rohrpost/internal/i18n"
	"rohrpost/internal/locale"
)

var totalWords = []string{
	"total", "totals", "grandtotal", "subtotal", "sum", "summe", "summen", "gesamt", "gesamtsumme", "gesamtbetrag",
	"gesamtergebnis", "ergebnis", "insgesamt", "endsumme", "zwischensumme", "totaal", "totale",
}

// WithoutTotals keeps rows of totals from passing for data. It drops a last row
// that has a word for a total and is proven to add up the others, for which it goes
// through rows once more. In a row that only looks like one or only adds up, every
// cell is broken, so that a person decides: Total may also be a supplier.
func WithoutTotals(rows iter.Seq2[Row, error]) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var previous, last Row
		for row, err := range rows {
			if last.Cells != nil && !yield(last.unlessTotals(), nil) {
				return
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			previous, last = last, row
		}
		switch {
		case last.Cells == nil:
		case last.looksLikeTotals():
			if sums, _ := last.sumsOf(rows); sums == 0 {
				yield(last.doubted(), nil)
			}
		case last.mayBeTotals(rows, previous):
			yield(last.doubted(), nil)
		default:
			yield(last, nil)
		}
	}
}

func (r Row) unlessTotals() Row {
	if r.looksLikeTotals() {
		return r.doubted()
	}
	return r
}

func isFilled(c locale.Datum) bool { return !c.IsBlank() }

func isWords(c locale.Datum) bool { return isFilled(c) && locale.Readings(doc.Decimal, c.Text) == nil }

func isTotalWord(text string) bool {
	const longestWord = 20
	return len(text) <= longestWord && slices.Contains(totalWords, loosen(text))
}

// looksLikeTotals wants a word for a total, and after it only numbers.
func (r Row) looksLikeTotals() bool {
	label := slices.IndexFunc(r.Cells, isFilled)
	if label < 0 || !isTotalWord(r.Cells[label].Text) {
		return false
	}
	rest := r.Cells[label+1:]
	return slices.ContainsFunc(rest, isFilled) && !slices.ContainsFunc(rest, isWords)
}

// mayBeTotals finds the last rows that add up several others under a longer label,
// as in "Total net;12,50;EUR", or under none, as Excel's AutoSum leaves them.
func (r Row) mayBeTotals(rows iter.Seq2[Row, error], previous Row) bool {
	label := slices.IndexFunc(r.Cells, isWords)
	if label < 0 && r.filled() >= previous.filled() || label >= 0 && !slices.ContainsFunc(strings.Fields(r.Cells[label].Text), isTotalWord) {
		return false
	}
	sums, above := r.sumsOf(rows)
	return above > 1 && sums > 0 && (label >= 0 || sums == r.filled())
}

// sumsOf counts the cells of r that are the sum of those above them, be they read
// with decimal commas or points, and the rows above.
func (r Row) sumsOf(rows iter.Seq2[Row, error]) (sums, above int) {
	ways := [...]locale.Locale{locale.For(i18n.German), locale.For(i18n.English)}
	add := func(totals [][len(ways)]decimal.Decimal, row Row) {
		for column, cell := range row.Cells[:min(len(row.Cells), len(r.Cells))] {
			for i := 0; i < len(ways) && isFilled(r.Cells[column]); i++ {
				v, _ := cell.Read(doc.Decimal, ways[i])
				n, _ := v.Decimal() // what is no number adds nothing
				totals[column][i] = totals[column][i].Add(n)
			}
		}
	}
	stated, totals := make([][len(ways)]decimal.Decimal, len(r.Cells)), make([][len(ways)]decimal.Decimal, len(r.Cells))
	add(stated, r)
	for row, err := range rows {
		if err != nil || row.Number == r.Number {
			break
		}
		if !row.looksLikeTotals() {
			add(totals, row)
			above++
		}
	}
	for column, total := range totals {
		for i, n := range total {
			if !n.IsZero() && n.Equal(stated[column][i]) {
				sums++
				break
			}
		}
	}
	return sums, above
}

func (r Row) doubted() Row {
	r.Cells = slices.Clone(r.Cells)
	for i, c := range r.Cells {
		if !c.IsBlank() {
			r.Cells[i] = locale.Datum{Text: "a total (" + c.Text + ")", Broken: true}
		}
	}
	return r
}
