package invoice

import (
	"slices"

	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/vocabulary"
	"rohrpost/internal/i18n"
)

// The best reading of the totals may be the best only because the right label is
// unknown to us. Such a label leaves a stray: an amount for which the reading has no place.

var (
	strayAmount = i18n.Define("invoice_stray_amount", "the page also shows {other}, which these totals do not explain", "die Seite zeigt auch {other}, was diese Summen nicht erklären")
	strayRate   = i18n.Define("invoice_stray_rate", "the page names a tax of {rate}%", "die Seite nennt eine Steuer von {rate} %")
)

// doubtByStrays doubts the totals that a stray could take the place of.
func (r *reader) doubtByStrays(l *ledger, t totals) {
	due, _ := centsOf(r.Fields["amount_due"].Value)
	confirmed, dueLabelled := t.tax != 0 && t.rated, l.fit(due, asDue) >= 1
	doubt := func(a *amount, fields ...string) {
		for _, field := range fields {
			r.doubt(field, strayAmount.With("other", a.cents.value().String()))
		}
	}
	column := l.columnUnder(t.gross)
	for _, a := range l.strays(t, due) {
		larger, under := a.cents.abs() > t.gross.abs(), column[a]
		switch {
		case a.roles[asDue] >= 1:
			doubt(a, "amount_due")
		case l.fit(t.gross, asGross) >= decisive:
		case larger && (under || !confirmed), t.tax != 0 && !t.rated && l.fit(t.gross, asGross) < extract.Convincing:
			doubt(a, "gross_total", "net_total", "tax_total")
		case t.tax == 0 && l.mayBeTax(a.cents, t.gross), t.tax != 0 && !t.rated && l.fit(t.net, netRoles...) == 0 && a.fit(netRoles...) > 0:
			doubt(a, "net_total", "tax_total")
		}
		if !dueLabelled && (under || r.Fields["gross_total"].Doubtful) {
			doubt(a, "amount_due")
		}
	}
	if t.tax != 0 && l.fit(t.net, netRoles...) < extract.Plausible && l.fit(t.gross, asNet) >= 1 {
		doubt(l.best(t.gross, asNet), "net_total", "tax_total") // the page calls the whole sum net
	}
	if rate, named := r.taxRate(l); named && t.tax == 0 && l.fit(0, asTax) == 0 {
		r.doubt("net_total", strayRate.With("rate", rate.Value.String()))
		r.doubt("tax_total", strayRate.With("rate", rate.Value.String()))
	}
}

// strays returns the amounts, apart from those in sentences, that are neither a part
// of the reading nor named as something else.
func (l *ledger) strays(t totals, due cents) (strays []*amount) {
	const named, wordsAround = 0.5, 6
	known := slices.Concat(l.lineSums, []cents{0, t.net, t.tax, t.gross, t.gross - t.rounding, due, t.gross - due})
	for _, tax := range slices.Concat(t.taxes, l.taxes) {
		if tax.amount != nil && t.tax != 0 {
			known = append(known, tax.cents, tax.base, tax.base+tax.cents)
		}
	}
	itemsFit := t.itemed || slices.ContainsFunc(l.lineSums, func(sum cents) bool { return l.adjusts(sum, t.net) || l.adjusts(sum, t.gross) })
	for i := range l.amounts {
		a := &l.amounts[i]
		switch {
		case !a.IsMoney(), len(a.Cell().Words()) > wordsAround, slices.Contains(known, a.cents), slices.Contains(known, -a.cents):
		case a.inItem && (itemsFit || t.rated || a.cents.abs() <= t.gross.abs()):
		case max(a.roles[asOther], a.roles[asAdjustment], a.roles[asPaid], a.roles[asRounding]) >= named:
		case l.adjusts(a.cents, t.net), l.adjusts(a.cents, t.gross):
		default:
			strays = append(strays, a)
		}
	}
	return strays
}

// columnUnder returns the amounts that go on with a column in which the total stands.
func (l *ledger) columnUnder(total cents) map[*amount]bool {
	const rowsApart, linesApart = 2, 3
	column := map[*amount]bool{}
	var last *amount
	for i := range l.amounts {
		a := &l.amounts[i]
		switch {
		case a.inItem:
		case a.cents == total:
			last = a
		case last != nil && a.Row.Page == last.Row.Page && a.Row != last.Row && a.Row.Index <= last.Row.Index+rowsApart &&
			a.Box().Y0-last.Box().Y1 < linesApart*a.Box().Height() && layout.Overlap(a.Box(), last.Box()) > 0:
			column[a], last = true, a
		}
	}
	return column
}

// mayBeTax reports whether an amount could be the tax or the net part of a total.
func (l *ledger) mayBeTax(part, gross cents) bool {
	tax := min(part.abs(), gross.abs()-part.abs())
	net := gross.abs() - tax
	rated := slices.ContainsFunc(l.rates, func(rate layout.Number) bool { return isRateOf(tax, net, rate.Size) })
	return tax > 0 && (rated || l.byValue[gross-part] != nil && tax*100 <= net*highestRate && l.fit(gross, netRoles...) < extract.Convincing)
}

// taxRate returns a percentage that stands by a word for tax.
func (r *reader) taxRate(l *ledger) (layout.Number, bool) {
	const words = 5
	for _, rate := range l.rates {
		row := rate.Row.All()
		if len(row.Words()) <= words && rolesOf(vocabulary.Amounts().In(row))[asTax] > 0 && !r.saysAnywhere("exempt") {
			return rate, true
		}
	}
	return layout.Number{}, false
}
