package invoice

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/vocabulary"
	"rohrpost/internal/i18n"
)

// entry is an item with the table that it is in.
type entry struct {
	table *extract.Table
	extract.Item

	column int // that of its amount
	cents  cents
}

// isContained is true of "incl. levy 4.24", whose amount may be a part of the item above.
func (e entry) isContained() bool {
	text := e.Cell(e.table.Column("description"))
	hits := vocabulary.Amounts().In(text)
	return len(hits) > 0 && hits[0].From == text.From && hits[0].Is("including", "contained")
}

// lineReadings returns the items of each table, and of all together, once for each column that may hold their amounts.
func (r *reader) lineReadings() (readings [][]entry) {
	var together []entry
	for i := range r.tables {
		t := &r.tables[i]
		columns := []int{t.Column("net_amount")}
		for column, c := range slices.Backward(t.Columns) {
			if column != columns[0] && slices.Contains([]string{"net_amount", "gross_amount", "unit_price"}, c.Meaning) {
				columns = append(columns, column)
			}
		}
		first := len(readings)
		for _, column := range columns {
			if entries := entriesOf(t, column); len(entries) > 0 {
				readings = append(readings, entries)
				if whole := slices.DeleteFunc(slices.Clone(entries), entry.isContained); len(whole) > 0 && len(whole) < len(entries) {
					readings = append(readings, whole)
				}
			}
		}
		if len(readings) > first {
			together = append(together, readings[first]...)
		}
	}
	if len(r.tables) > 1 {
		readings = append(readings, together)
	}
	return readings
}

func entriesOf(t *extract.Table, column int) (entries []entry) {
	for _, item := range t.Items {
		if n, found := item.Number(column); found {
			value, _ := centsOf(n.Value) // a fraction of a cent makes the sum fail
			entries = append(entries, entry{t, item, column, value})
		}
	}
	return entries
}

func sumOf(entries []entry) (sum cents) {
	for _, e := range entries {
		sum += e.cents
	}
	return sum
}

func (r *reader) lineSums() (sums []cents) {
	for _, entries := range r.lineReadings() {
		if len(entries) > 0 && entries[0].table.Columns[entries[0].column].Meaning != "unit_price" {
			sums = append(sums, sumOf(entries))
		}
	}
	return sums
}

var (
	itemsFail   = i18n.Define("invoice_items_fail", "the items add up to {sum}, which is no total of the invoice", "die Positionen ergeben {sum}, was keine Summe der Rechnung ist")
	betweenSums = i18n.Define("invoice_between_sums", "the difference between the items and the net total", "der Unterschied zwischen den Positionen und dem Nettobetrag")
	netOfGross  = i18n.Define("invoice_net_of_gross", "{gross} without {rate}% tax", "{gross} ohne {rate} % Steuer")
)

// readLines takes the items that add up to a total. If none do, it takes the
// likeliest, and doubts their amounts.
func (r *reader) readLines(t totals, l *ledger, columns doc.Fields) {
	readings := r.lineReadings()
	if len(readings) == 0 || columns == nil {
		return
	}
	entries, sum, addUp := addingUp(readings, t, l)
	priced := addUp && t.tax != 0 && sum != t.net && (sum == t.gross || l.adjusts(sum, t.gross))
	if gap := t.net - sum; addUp && !priced && gap != 0 {
		field := "charge_total"
		if (gap < 0) == (t.net > 0) {
			field, gap = "allowance_total", -gap
		}
		r.set(field, doc.Cell{Value: gap.value(), Reason: betweenSums.With(), Place: l.candidate(gap, asAdjustment).At.Place(), Confidence: 1})
	}
	for _, e := range entries {
		row := doc.Row{}
		for _, field := range columns {
			if cell := r.ItemCell(*e.table, e.Item, field); !cell.Value.IsZero() && field.Name != "net_amount" {
				cell.Doubtful = cell.Doubtful && !addUp
				row[field.Name] = cell
			}
		}
		n, _ := e.Number(e.column)
		c := extract.Candidate{At: n.Span, Value: n.Value, Score: 1, Reason: e.table.Columns[e.column].Reason(), Proven: addUp}
		if !addUp {
			c.Doubt = itemsFail.With("sum", sum.value().String())
		}
		row["net_amount"] = c.Cell()
		tidy(row, e)
		if priced {
			withoutTax(row, e.cents, t)
		}
		r.Tables["lines"] = append(r.Tables["lines"], row)
	}
}

// addingUp finds the longest run of items from the top that makes a total.
func addingUp(readings [][]entry, t totals, l *ledger) (entries []entry, sum cents, ok bool) {
	const rowsOver = 6 // rows of charges and taxes that may have passed for items
	for _, isTotal := range []func(cents) bool{
		func(sum cents) bool { return sum == t.net },
		func(sum cents) bool {
			return sum == t.gross || l.fit(sum, asSubtotal, asNet) >= extract.Convincing && l.adjusts(sum, t.net)
		},
		func(sum cents) bool { return l.adjusts(sum, t.net) || l.adjusts(sum, t.gross) },
	} {
		for _, entries := range readings {
			sum := sumOf(entries)
			for n := len(entries); n > max(0, len(entries)-rowsOver); n-- {
				if isTotal(sum) {
					return entries[:n], sum, true
				}
				if n == len(entries) && (sum-t.net).abs() <= cents(n/2) { // each item was rounded by itself
					return entries, t.net, true
				}
				sum -= entries[n-1].cents
			}
		}
	}
	return readings[0], sumOf(readings[0]), false
}

// withoutGTIN leaves off the GTIN that stands beside or under an article's own number.
func withoutGTIN(number string) string {
	own := slices.DeleteFunc(strings.Fields(number), func(word string) bool {
		key := layout.Fold(word)
		return key == "gtin" || key == "ean" || len(key) >= len("036000291452") && checkdigit.GTIN(key)
	})
	if rest := strings.Join(own, " "); strings.ContainsFunc(rest, unicode.IsDigit) {
		return rest
	}
	return number // what is left is only a label or a size
}

// tidy takes the unit from beside the quantity, and drops a GTIN and a tax rate that is an amount.
func tidy(row doc.Row, e entry) {
	if number, found := row["article_number"]; found && number.Value.Type() == doc.Text {
		number.Value = doc.TextValue(withoutGTIN(number.Value.String()))
		row["article_number"] = number
	}
	if quantity, found := e.Number(e.table.Column("quantity")); found && row["unit"].Value.IsZero() {
		if unit := e.Cell(e.table.Column("quantity")).Since(quantity.To).Trim(""); !unit.IsBlank() {
			row["unit"] = doc.Cell{Value: doc.TextValue(unit.Text()), Reason: row["quantity"].Reason, Place: unit.Place(), Confidence: unit.Legibility()}
		}
	}
	if rate, found := e.Number(e.table.Column("tax_rate")); found && !rate.Percent && (rate.Currency != "" || rate.Size > highestRate || rate.Places == 2 && rate.Size != math.Trunc(rate.Size)) {
		delete(row, "tax_rate")
	}
}

// withoutTax turns an item whose price includes tax into its net amount, or
// empties that where its rate is unknown.
func withoutTax(row doc.Row, gross cents, t totals) {
	rate, known := row["tax_rate"].Value.Decimal()
	if !known && len(t.taxes) == 1 && t.taxes[0].hasRate() {
		rate, known = t.taxes[0].rate.Value.Decimal()
	}
	cell := row["net_amount"]
	delete(row, "net_amount")
	delete(row, "unit_price")
	if known && !rate.IsNegative() {
		cell.Value = cents(math.Round(float64(gross) * 100 / (100 + rate.InexactFloat64()))).value()
		cell.Reason = netOfGross.With("gross", gross.value().String(), "rate", rate.String())
		row["net_amount"] = cell
	}
}
