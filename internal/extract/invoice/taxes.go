package invoice

import (
	"cmp"
	"math"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/i18n"

	"github.com/shopspring/decimal"
)

// taxRow is a tax amount, with its rate and base if those are known.
type taxRow struct {
	*amount

	rate layout.Number
	base cents
}

func (t taxRow) hasRate() bool { return t.rate.Row != nil }

// isRateOf allows for the rounding of each item's tax.
func isRateOf(tax, base cents, rate float64) bool {
	exact := float64(base) * rate / 100
	return base != 0 && tax != 0 && math.Abs(exact-float64(tax)) <= min(2.5, 0.6+math.Abs(exact)/200)
}

// taxRows returns the amounts that could be a tax or a part of it.
func (l *ledger) taxRows() (rows []taxRow) {
	const least = 0.3
	for i := range slices.Backward(l.amounts) {
		if a := &l.amounts[i]; a.cents != 0 && a.roles[asOther] == 0 && a.roles[asAdjustment] == 0 {
			if row := l.rated(a); a.roles[asTax] >= least || row.hasRate() && row.rate.Row == a.Row && !a.inItem {
				rows = append(rows, row)
			}
		}
	}
	based := slices.Clone(rows)
	rows = slices.DeleteFunc(rows, func(t taxRow) bool {
		return slices.ContainsFunc(based[:min(len(based), 4*mostTaxRows)], func(of taxRow) bool { return of.Row == t.Row && of.hasRate() && of.base == t.cents })
	})
	slices.SortStableFunc(rows, func(a, b taxRow) int { return cmp.Compare(b.fit(), a.fit()) })
	return rows[:min(len(rows), mostTaxRows)]
}

func (t taxRow) fit() float32 {
	const byRate = 0.6
	if t.hasRate() {
		return max(t.roles[asTax], byRate) + forRepeat
	}
	return t.roles[asTax]
}

// rated finds the rate in the amount's row, and the base that it is that rate of.
func (l *ledger) rated(a *amount) taxRow {
	const mostNumbers = 12
	if len(a.Row.Numbers) > mostNumbers {
		return taxRow{amount: a}
	}
	for _, rate := range a.Row.Numbers {
		if rate.From == a.From || rate.Size <= 0 || rate.Size > highestRate || rate.Currency != "" {
			continue
		}
		for _, n := range a.Row.Numbers {
			if base, exact := centsOf(n.Value); exact && n.From != rate.From && n.IsMoney() && isRateOf(a.cents, base, rate.Size) {
				return taxRow{a, rate, base}
			}
		}
	}
	return taxRow{amount: a}
}

// taxTotal is a value that the tax could have.
type taxTotal struct {
	rows []taxRow
	fit  float32
}

// taxTotals adds up the tax rows in every way.
func (l *ledger) taxTotals() map[cents]taxTotal {
	const perRow = 0.03
	rows, sums := l.taxes, map[cents]taxTotal{}
	for chosen := 1; chosen < 1<<len(rows); chosen++ {
		var t taxTotal
		var sum cents
		for i, row := range rows {
			if chosen>>i&1 == 1 {
				t.rows, sum, t.fit = append(t.rows, row), sum+row.cents, t.fit+row.fit()
			}
		}
		t.fit = t.fit/float32(len(t.rows)) - perRow*float32(len(t.rows)-1)
		if known, seen := sums[sum]; sum != 0 && (!seen || ratedCount(t.rows) > ratedCount(known.rows) && ratedCount(t.rows) == len(t.rows)) {
			sums[sum] = taxTotal{t.rows, max(t.fit, known.fit)}
		} else if seen {
			sums[sum] = taxTotal{known.rows, max(t.fit, known.fit)}
		}
	}
	return sums
}

func ratedCount(rows []taxRow) (n int) {
	for _, row := range rows {
		if row.hasRate() {
			n++
		}
	}
	return n
}

func (r *reader) readTaxRows(l *ledger, t totals) {
	if ratedCount(t.taxes) < len(t.taxes) {
		return
	}
	slices.SortFunc(t.taxes, func(a, b taxRow) int { return a.rate.Row.Index - b.rate.Row.Index })
	untaxed := t.net
	for _, tax := range t.taxes {
		untaxed -= tax.base
		share := t.tax
		cell := doc.Cell{Place: tax.rate.Place(), Confidence: 1}
		if tax.amount != nil {
			share, cell.Place = tax.cents, tax.Place()
		}
		cell.Reason = rateOfBase.With("rate", tax.rate.Value.String(), "base", tax.base.value().String(), "tax", share.value().String())
		with := func(v doc.Value) doc.Cell { cell.Value = v; return cell }
		r.Tables["taxes"] = append(r.Tables["taxes"], doc.Row{"rate": with(tax.rate.Value), "base_amount": with(tax.base.value()), "tax_amount": with(share.value())})
	}
	if len(t.taxes) > 0 && untaxed.abs() > coarsest && (untaxed > 0) == (t.net > 0) && l.byValue[untaxed] != nil {
		with := func(v doc.Value) doc.Cell {
			return doc.Cell{Value: v, Reason: untaxedRest.With(), Place: l.candidate(untaxed, asBase).At.Place(), Confidence: 1}
		}
		r.Tables["taxes"] = append(r.Tables["taxes"], doc.Row{"rate": with(doc.DecimalValue(decimal.Zero)), "base_amount": with(untaxed.value()), "tax_amount": with(cents(0).value())})
	}
}

var (
	rateOfBase  = i18n.Define("invoice_rate_of_base", "{rate}% of {base} is {tax}", "{rate} % von {base} sind {tax}")
	untaxedRest = i18n.Define("invoice_untaxed_rest", "the part of the net total that bears no tax", "der Teil des Nettobetrags, auf den keine Steuer entfällt")
)
