package invoice

import (
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/i18n"
)

// clearLead is by how much the best reading of the totals must beat the next.
const clearLead = 0.35

var (
	addsUp      = i18n.Define("invoice_adds_up", "{net} + {tax} = {gross}", "{net} + {tax} = {gross}")
	itemsAddUp  = i18n.Define("invoice_items_add_up", "the items add up to it", "die Positionen ergeben diese Summe")
	amountLabel = i18n.Define("invoice_amount_label", `labelled "{label}"`, "bezeichnet als „{label}“")
	noTaxShown  = i18n.Define("invoice_no_tax", "the invoice charges no tax", "die Rechnung weist keine Steuer aus")
	allIsDue    = i18n.Define("invoice_all_due", "the gross total, less what was paid", "der Bruttobetrag abzüglich Zahlungen")
	sumsFail    = i18n.Define("invoice_sums_fail", "net total and tax do not add up to the gross total", "Netto und Steuer ergeben nicht den Bruttobetrag")
	unconfirmed = i18n.Define("invoice_unconfirmed", "no sum on the page confirms it", "keine Summe auf der Seite bestätigt den Wert")
	roundedBy   = i18n.Define("invoice_rounded_by", "the difference to the exact sum", "der Unterschied zur genauen Summe")
	unprinted   = i18n.Define("invoice_unprinted", "net total and tax give it, but it could not be read", "ergibt sich aus Netto und Steuer, war aber nicht lesbar")
	rivalTotal  = i18n.Define("invoice_rival_total", "the gross total could also be {other}", "der Bruttobetrag könnte auch {other} sein")
)

// readLedger gathers the amounts that are in the invoice's currency.
func (r *reader) readLedger() *ledger {
	amounts := r.amounts()
	currency := r.readCurrency(amounts)
	amounts = slices.DeleteFunc(amounts, func(a amount) bool { return a.isForeignTo(currency) })
	l := newLedger(amounts, r.rates())
	l.lineSums = r.lineSums()
	l.coded, _ = centsOf(r.code().Amount)
	return l
}

func (r *reader) readTotals(l *ledger) totals {
	readings := l.solve()
	if len(readings) == 0 {
		r.set("gross_total", r.code().cell(r.code().Amount))
		r.set("amount_due", r.code().cell(r.code().Amount))
		return totals{net: l.coded, gross: l.coded}
	}
	t := readings[0]
	gross := l.candidate(t.gross, asGross)
	l.vouch(t, &gross)
	if gross.At.IsEmpty() {
		gross.Doubt = unprinted.With()
	}
	if dues := l.with(asDue, 1); len(dues) > 0 && dues[0].cents > t.gross && !l.isRounding(dues[0].cents-t.gross) && t.gross > 0 && l.fit(dues[0].cents-t.gross, asOther) == 0 {
		gross.Doubt = rivalTotal.With("other", dues[0].cents.value().String())
	}
	if larger, found := l.largerTotal(t, readings[1:]); found {
		gross.Doubt = rivalTotal.With("other", larger.value().String())
	}
	if len(readings) > 1 && t.score-readings[1].score < clearLead {
		gross.Doubt = rivalTotal.With("other", readings[1].gross.value().String())
	}
	if why := r.Fields["currency"].Reason; why.Code == secondCurrency {
		gross.Doubt = why
	}
	if r.readNetAndTax(l, t, gross) && gross.Doubt.IsZero() {
		gross.Doubt = sumsFail.With()
	}
	cell := gross.Cell()
	for _, other := range readings[1:min(len(readings), 3)] {
		cell.Others = append(cell.Others, doc.Cell{Value: other.gross.value(), Place: l.candidate(other.gross, asGross).At.Place()})
	}
	r.set("gross_total", cell)
	r.readDue(l, t, cell)
	r.doubtByStrays(l, t)
	return t
}

// largerTotal finds a sum of which the chosen total may be only a part: one with a
// tax of its own, one that is called a total, or one that closes the column.
func (l *ledger) largerTotal(t totals, others []totals) (cents, bool) {
	const rowsBelow = 5
	at := l.best(t.gross, asGross)
	if at == nil || at.roles[asGross] >= decisive {
		return 0, false
	}
	for _, other := range others {
		a := l.best(other.gross, asGross)
		if other.gross.abs() <= t.gross.abs()+coarsest || a == nil || a.roles[asOther] > 0 || a.inItem {
			continue
		}
		under := a.Row.Index > at.Row.Index && a.Row.Index <= at.Row.Index+rowsBelow && layout.Overlap(a.Box(), at.Box()) > 0
		if other.tax != 0 && other.summed && other.rated || (under || a.roles[asGross] >= extract.Convincing) && a.roles[asDue] == 0 {
			return other.gross, true
		}
	}
	return 0, false
}

// rates returns one of each percentage that could be a tax rate.
func (r *reader) rates() (rates []layout.Number) {
	const most = 12
	for _, row := range slices.Backward(r.Rows) {
		for _, n := range row.Numbers {
			known := slices.ContainsFunc(rates, func(rate layout.Number) bool { return rate.Size == n.Size })
			if n.Percent && n.Size > 0 && n.Size <= highestRate && !known && len(rates) < most && !r.says(clauseAround(n.Span), "discount") {
				rates = append(rates, n)
			}
		}
	}
	return rates
}

// candidate is a value at the place where it fits the roles best, if it is printed at all.
func (l *ledger) candidate(value cents, rs ...role) extract.Candidate {
	c := extract.Candidate{Value: value.value()}
	if a := l.best(value, rs...); a != nil {
		c.At, c.Score, c.Proven = a.Span, a.fit(rs...), len(l.byValue[value]) > 1
		c.Reason = amountLabel.With("label", a.label.Text())
	}
	return c
}

// vouch raises a candidate by what adds up.
func (l *ledger) vouch(t totals, c *extract.Candidate) {
	switch {
	case t.tax != 0 && (t.summed || t.rated):
		c.Score, c.Proven = 1, true
		c.Reason = addsUp.With("net", t.net.value().String(), "tax", t.tax.value().String(), "gross", (t.net + t.tax).value().String())
	case t.itemed && c.Score >= extract.Plausible && (t.tax == 0 || c.Score >= 1):
		c.Score, c.Proven, c.Reason = 1, true, itemsAddUp.With()
	case t.gross == l.coded && t.gross != 0:
		c.Score, c.Proven = 1, true
	case c.Proven:
		c.Score += forRepeat
	case c.At.Row != nil && c.At.Row.Scanned:
		c.Doubt = unconfirmed.With()
	}
}

// readNetAndTax reports whether the page shows amounts that contradict the reading.
func (r *reader) readNetAndTax(l *ledger, t totals, gross extract.Candidate) (contradicted bool) {
	const strong = 0.85
	net, tax := l.candidate(t.net, netRoles...), l.candidate(t.tax, asTax)
	nets := slices.Concat(l.with(asNet, strong), l.with(asSubtotal, strong))
	taxes := slices.DeleteFunc(l.with(asTax, strong), func(a *amount) bool { return a.cents == 0 || a.cents == t.gross })
	netShown := net.Score >= extract.Plausible || len(nets) == 0 || l.adjusts(nets[0].cents, t.net) || l.adjusts(nets[0].cents, t.gross) && t.tax != 0
	switch {
	case t.tax != 0 && (t.summed || t.rated):
		l.vouch(t, &net)
		l.vouch(t, &tax)
		r.readTaxRows(l, t)
	case t.tax != 0 && netShown:
		net.Doubt, tax.Doubt = unconfirmed.With(), unconfirmed.With()
		contradicted = gross.Score < 1 || gross.At.Row.Scanned
	case t.tax != 0 || len(taxes) > 0 && !t.summed || !netShown:
		net, tax = extract.Candidate{}, extract.Candidate{}
		if len(nets) > 0 {
			net = l.candidate(nets[0].cents, netRoles...)
		}
		if t.tax != 0 {
			tax = l.candidate(t.tax, asTax)
		} else if len(taxes) > 0 {
			tax = l.candidate(taxes[0].cents, asTax)
		}
		net.Doubt, tax.Doubt, contradicted = sumsFail.With(), sumsFail.With(), true
	case tax.Score == 0 && net.Score < strong && r.saysAnywhere("taxed") && !r.saysAnywhere("exempt"):
		return false // there is tax in it, but the page does not say how much
	default:
		if net.Score < extract.Plausible {
			net.At, net.Reason = gross.At, noTaxShown.With()
		}
		net.Score, net.Proven, net.Doubt = gross.Score, gross.Proven, gross.Doubt
		if tax.Score == 0 {
			tax.At, tax.Reason = layout.Span{}, noTaxShown.With()
		}
		if tax.Score == 0 && !r.saysAnywhere("exempt") { // only as sure as that this is the whole sum
			tax.Score, tax.Proven = gross.Score, true
		} else {
			tax.Score, tax.Proven = 1, true
		}
	}
	if !gross.Doubt.IsZero() {
		net.Doubt, tax.Doubt = gross.Doubt, gross.Doubt
	}
	r.set("net_total", net.Cell())
	r.set("tax_total", tax.Cell())
	if t.rounding != 0 {
		r.setRounding(l, t.rounding)
	}
	return contradicted
}

func (r *reader) setRounding(l *ledger, by cents) {
	c := l.candidate(by, asRounding)
	c.Score, c.Proven, c.Reason = 1, true, roundedBy.With()
	r.set("rounding_amount", c.Cell())
}
