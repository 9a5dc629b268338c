package invoice

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/i18n"
)

var (
	afterNumber = i18n.Define("invoice_after_number", "after the invoice number", "hinter der Rechnungsnummer")
	dateLine    = i18n.Define("invoice_date_line", "the date in the head of the letter", "das Datum im Briefkopf")
	loneDate    = i18n.Define("invoice_lone_date", "the only date that could be it", "das einzige Datum, das infrage kommt")
	inTerms     = i18n.Define("invoice_in_terms", "in the terms of payment", "in den Zahlungsbedingungen")
	daysAfter   = i18n.Define("invoice_days_after", "{days} days after the invoice date", "{days} Tage nach dem Rechnungsdatum")
	dueTooEarly = i18n.Define("invoice_due_early", "it is before the invoice date", "liegt vor dem Rechnungsdatum")

	otherDate        = i18n.Define("invoice_other_date", "the page also shows {other}, and does not say what day that is", "die Seite zeigt auch {other}, ohne zu sagen, welcher Tag das ist")
	secondDeadline   = i18n.Define("invoice_second_deadline", "a payment is also due on {other}", "auch am {other} ist eine Zahlung fällig")
	discountDeadline = i18n.Define("invoice_discount_deadline", "it may be the last day for the cash discount", "könnte die Skontofrist sein")
)

func (r *reader) readDates(numbers []layout.Span) {
	issued := extract.Rank(r.issueDates(numbers))
	due, discounted := r.dueDates()
	delivered := extract.Rank(r.Labelled("delivery_date", extract.TakeDate))
	terms := r.paymentPeriods()
	if best := issued.Best(); len(issued) > 0 && extract.Agree(r.Find(best.At.Text())...) {
		issued[0].Proven = true
	}
	r.orderDayAndMonth(issued, due, terms.days)

	r.set("invoice_date", r.code().settle(issued, r.code().InvoiceDate))
	r.doubtIssueDate(issued.Best())
	r.set("delivery_date", delivered.SureCell())
	r.readDueDate(due, terms)
	r.readDiscount(due.Best().At, discounted, terms)
}

// doubtIssueDate doubts a day that is only called "Date", or nothing at all, where an
// earlier place has one with a label that we do not know.
func (r *reader) doubtIssueDate(best extract.Candidate) {
	if best.At.IsEmpty() || best.Reason.Code == afterNumber || best.Value == r.code().InvoiceDate {
		return
	}
	if label, _ := r.LabelOf(best.At); label.Weight("invoice_date") >= 1 {
		return
	}
	for _, other := range r.strayDates() {
		if other.Row.Index <= best.At.Row.Index && !slices.Contains(other.Readings, best.Value) {
			r.doubt("invoice_date", otherDate.With("other", other.Readings[0].String()))
		}
	}
}

// strayDates returns the dates on the first page that no label or table explains.
func (r *reader) strayDates() (strays []layout.Date) {
	for _, row := range r.Rows {
		if !r.OnFirstPage(row) {
			break
		}
		for _, date := range row.Dates {
			label, _ := r.LabelOf(date.Span)
			named := label.Is("other_date", "due_date", "delivery_date") || r.says(clauseAround(date.Span), "discount")
			if !named && !r.itemRow[row] && !isRange(date.Span) && !isMargin(row) {
				strays = append(strays, date)
			}
		}
	}
	return strays
}

func (r *reader) issueDates(numbers []layout.Span) []extract.Candidate {
	const later, ranged, quoted = 0.8, 0.4, 0.6
	found := r.Labelled("invoice_date", extract.TakeDate)
	for _, number := range numbers {
		if c, ok := r.dateAfter(number); ok {
			c.Score, c.Reason = 1, afterNumber.With()
			found = append(found, c)
		}
	}
	found = append(found, r.unlabelledDates(len(found) == 0)...)
	for i, c := range found {
		if !r.OnFirstPage(c.At.Row) {
			found[i].Score *= later
		}
		if isRange(c.At) || r.itemRow[c.At.Row] {
			found[i].Score *= ranged
		} else if r.followsPreceding(c.At) {
			found[i].Score *= quoted
		}
	}
	return found
}

// followsPreceding reports whether a date comes right after the mention of an earlier
// invoice, and so may be that invoice's.
func (r *reader) followsPreceding(date layout.Span) bool {
	quotes := func(s layout.Span) bool {
		return slices.ContainsFunc(r.LabelsIn(s), func(h layout.Hit) bool { return h.Is("preceding_invoice") && hasDigit(s.Since(h.To).Text()) })
	}
	above, found := r.Above(date.Cell(), 1)
	return quotes(date.Row.All().Until(date.To)) || found && quotes(above.Row.All().Until(above.To))
}

// dateAfter reads the end of "Invoice 17 of 4 January 2027", even where the line wraps within it.
func (r *reader) dateAfter(number layout.Span) (extract.Candidate, bool) {
	rest := number.Row.All().Since(number.To)
	if below, wraps := r.Below(number.Cell(), 1); wraps {
		switch tail := number.After(); {
		case tail.IsBlank() && r.says(below.Part(0, 1), "dated"):
			rest = below
		case len(tail.Words()) == 1 && r.says(tail, "dated"):
			return extract.TakeDate(below)
		}
	}
	c, ok := extract.TakeDate(rest)
	if !ok {
		return c, false
	}
	words := rest.Until(c.At.From).Trim("/-–|,(").Words()
	if len(words) == 0 {
		return c, c.At.Cell() == number.Cell()
	}
	return c, len(words) <= 2 && r.says(words[0], "dated")
}

// unlabelledDates weighs the dates on the first page that no label claims. One in the
// head convinces if it is all there is.
func (r *reader) unlabelledDates(noOthers bool) (found []extract.Candidate) {
	const placed, alone, loose, head = 0.85, 0.5, 0.3, 0.55
	for _, row := range r.Rows {
		for _, date := range row.Dates {
			if !r.OnFirstPage(row) {
				break
			}
			if label, labelled := r.LabelOf(date.Span); labelled && label.Is("other_date", "due_date", "delivery_date") || r.itemRow[row] {
				continue
			}
			c := extract.DateCandidate(date)
			c.Score, c.Reason = loose, loneDate.With()
			switch before := date.Before(); {
			case (dateline().MatchString(before.Text()) || r.isTown(before)) && date.After().IsBlank():
				c.Score, c.Reason = placed, dateLine.With()
			case before.IsBlank() && row.Depth() < head && !isMargin(row):
				c.Score, c.Reason = alone, dateLine.With()
			case r.says(before, "deadline"):
				continue
			}
			found = append(found, c)
		}
	}
	rivals := func(c extract.Candidate) bool { // a sentence may well speak of an earlier day
		const sentence = 3 // words
		return c.Value != found[0].Value && (c.Value.String() > found[0].Value.String() || len(c.At.Before().Words()) < sentence)
	}
	if noOthers && len(found) > 0 && found[0].Score == alone && !hasLabelCell(found[0].At) && !slices.ContainsFunc(found, rivals) {
		found[0].Score = extract.Convincing
	}
	return found
}

// hasLabelCell reports whether a few words stand close before the span's cell, as a label does.
func hasLabelCell(s layout.Span) bool {
	const words = 3
	if s.Cell().From == 0 {
		return false
	}
	left := s.Row.CellAt(s.Cell().From - len(" \t"))
	return len(left.Words()) <= words && !hasDigit(left.Text()) && !strings.HasSuffix(left.Text(), ",") && s.Box().X0-left.Box().X1 < s.Row.PageWidth/6
}

// isTown reports whether the span is the town of one of the addresses.
func (r *reader) isTown(s layout.Span) bool {
	town := layout.Fold(s.Text())
	return len(town) > 2 && slices.ContainsFunc(r.blocks, func(b *block) bool { return strings.HasSuffix(layout.Fold(b.address.postal.Text()), town) })
}

// isMargin is true of the rows where browsers put the day of printing.
func isMargin(row *layout.Row) bool { return row.Depth() < 0.03 && strings.Contains(row.Text, ":") }

// dateline matches the start of "Köln, den 4. Januar 2027" and "Paris, le 4 janvier 2027".
var dateline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:Le|Den) $|^(?:Fait à |À )?\p{Lu}[\pL./()-]*(?: [\pL./()-]+){0,3}(?:, ?(?:den |am |le |d\. )?| den | le )$`)
})

// isRange reports whether the date is one end of a period.
func isRange(date layout.Span) bool {
	return slices.ContainsFunc(date.Row.Dates, func(other layout.Date) bool {
		between := date.Row.All().Since(min(date.To, other.To)).Until(max(date.From, other.From))
		return other.Span != date && slices.Contains([]string{"-", "–", "—", "bis", "to", "au", "t/m", "tot"}, strings.TrimSpace(between.Text()))
	})
}

// orderDayAndMonth settles dates such as 03/04/2027 by the days between them. Where
// those do not tell, it puts the likelier reading first and leaves the doubt.
func (r *reader) orderDayAndMonth(issued, due extract.Choice, days int) {
	monthFirst, settled := r.looksAmerican(), false
	if from, to := issued.Best(), due.Best(); len(issued) > 0 && len(due) > 0 {
		asRead := plausibleTerm(from.Value, to.Value, days)
		swapped := plausibleTerm(swap(from).Value, swap(to).Value, days)
		if asRead != swapped && (max(asRead, swapped) == exactTerm || min(asRead, swapped) == noTerm) {
			monthFirst, settled = swapped > asRead, true
		}
	}
	for _, choice := range []extract.Choice{issued, due} {
		for i := range choice {
			if monthFirst {
				choice[i] = swap(choice[i])
			}
			if settled {
				choice[i].Other = doc.Value{}
			}
		}
	}
}

func swap(c extract.Candidate) extract.Candidate {
	if !c.Other.IsZero() {
		c.Value, c.Other = c.Other, c.Value
	}
	return c
}

const (
	noTerm = iota
	someTerm
	exactTerm
)

func plausibleTerm(from, to doc.Value, days int) int {
	switch {
	case to == addDays(from, days):
		return exactTerm
	case to.String() < from.String():
		return noTerm
	}
	return someTerm
}

// looksAmerican reports whether the seller's address, or else the money, is that of the USA.
func (r *reader) looksAmerican() bool {
	if r.seller != nil && r.seller.address.country != "" {
		return r.seller.address.country == "US"
	}
	return slices.ContainsFunc(r.Rows, func(row *layout.Row) bool {
		return slices.ContainsFunc(row.Numbers, func(n layout.Number) bool { return n.Currency == layout.Dollar || n.Currency == "USD" })
	})
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }
