package invoice

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
)

// readDueDate takes the day that is printed, or else counts it from the terms.
func (r *reader) readDueDate(due extract.Choice, terms periods) {
	const month = 31 // days
	date := r.Fields["invoice_date"]
	counted := after(date, terms.days, terms.at)
	for i, c := range due {
		if c.Value.String() < date.Value.String() {
			due[i].Doubt = dueTooEarly.With()
		} else if c.Value == addDays(date.Value, terms.days) {
			due[i].Proven, due[i].Score = true, max(c.Score, 1)
		}
	}
	r.set("due_date", counted)
	r.set("due_date", faintless(due).Cell())
	if len(due) > 1 && due[1].Score >= extract.Convincing && !due[0].Proven {
		r.doubt("due_date", secondDeadline.With("other", due[1].Value.String()))
	}
	for _, other := range r.strayDates() {
		day := other.Readings[0].String()
		if len(due) == 0 && day > date.Value.String() && day != counted.Value.String() && day <= addDays(counted.Value, month).String() {
			r.doubt("due_date", otherDate.With("other", day))
		}
	}
}

// readDiscount reads the cash discount, and doubts a due date that may be its last day.
func (r *reader) readDiscount(due layout.Span, discounted extract.Choice, terms periods) {
	if !due.IsEmpty() {
		if heading, found := r.LabelOf(due); found && heading.Row != due.Row && r.says(heading.Row.All(), "discount") {
			r.doubt("due_date", discountDeadline.With())
		}
	}
	if terms.discount.Row == nil {
		return
	}
	date := r.Fields["invoice_date"]
	if len(discounted) == 0 && terms.discountDays < 0 || r.Fields["due_date"].Value == addDays(date.Value, terms.discountDays) {
		r.doubt("due_date", discountDeadline.With())
	}
	r.set("discount_percent", extract.Choice{{At: terms.discount.Span, Value: terms.discount.Value, Score: 1, Reason: inTerms.With()}}.SureCell())
	r.set("discount_date", after(date, terms.discountDays, terms.discount.Span))
	r.set("discount_date", discounted.SureCell())
}

// dueDates returns the days by which to pay in full, and those for a cash discount.
func (r *reader) dueDates() (due, discounted extract.Choice) {
	const deadline, onDay, leadWords = 0.85, 0.75, 4
	found := r.Labelled("due_date", extract.TakeDate)
	for _, row := range r.Rows {
		for _, date := range row.Dates {
			words := date.Before().Words()
			if above, wraps := r.Above(date.Cell(), 1); wraps && len(words) <= 1 && len(above.Words()) > leadWords {
				words = append(above.Words(), words...)
			}
			if len(words) == 0 || r.itemRow[row] || isRange(date.Span) {
				continue
			}
			c := extract.DateCandidate(date)
			c.Reason = inTerms.With()
			led := slices.ContainsFunc(words[max(0, len(words)-leadWords):], func(w layout.Span) bool { return r.says(w, "deadline") })
			if led && r.inSentenceWith(date.Span, "pay", "discount") {
				c.Score = deadline
			} else if r.says(words[len(words)-1], "on") && r.inSentenceWith(date.Span, "debit") {
				c.Score = onDay
			}
			found = append(found, c)
		}
	}
	var full, early []extract.Candidate
	for _, c := range found {
		if clause := clauseAround(c.At); r.says(clause, "discount") && !r.says(clause, "net") || r.inDiscountRow(c.At) {
			early = append(early, c)
		} else {
			full = append(full, c)
		}
	}
	return extract.Rank(full), extract.Rank(early)
}

// inDiscountRow is true of a date in a table of terms, beside a few words about a discount.
func (r *reader) inDiscountRow(date layout.Span) bool {
	const words = 7
	return date.Before().IsBlank() && slices.ContainsFunc(date.Row.Cells, func(cell layout.Span) bool {
		return cell.From < date.From && len(cell.Words()) <= words && r.says(cell, "discount") && !r.says(cell, "net")
	})
}

// inSentenceWith reports whether the span's row, or the text just above or below, has one of the terms.
func (r *reader) inSentenceWith(s layout.Span, meanings ...string) bool {
	above, hasAbove := r.Above(s.Cell(), 1)
	below, hasBelow := r.Below(s.Cell(), 1)
	return r.says(s.Cell(), meanings...) || hasAbove && r.says(above, meanings...) || hasBelow && r.says(below, meanings...)
}

var clauseEnd = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[,;] | (?:oder|or|ou|of|sonst|danach) |\pL{4}\. |\d{4}\. `)
})

// clauseAround returns the part of a sentence in which the span stands.
func clauseAround(s layout.Span) layout.Span {
	clause := s.Cell()
	for _, m := range clauseEnd().FindAllStringIndex(clause.Text(), -1) {
		if end := s.Cell().From + m[1]; end <= s.From {
			clause.From = end
		} else if end > s.To {
			return clause.Until(end)
		}
	}
	return clause
}

// periods are the terms of payment in days. They are -1 where there are none, or several.
type periods struct {
	days, discountDays int
	at                 layout.Span
	discount           layout.Number // per cent
}

func (r *reader) paymentPeriods() periods {
	p := periods{days: -1, discountDays: -1}
	var several bool
	for _, row := range r.Rows {
		for _, n := range row.Numbers {
			clause := clauseAround(n.Span)
			discounted := r.says(clause, "discount") && !r.says(clause, "net")
			if n.Percent && discounted && p.discount.Row == nil && r.inSentenceWith(n.Span, "pay", "days", "deadline") && !r.itemRow[row] {
				p.discount = n
			}
			days, isPeriod := r.period(n)
			switch {
			case !isPeriod:
			case discounted && p.discountDays < 0:
				p.discountDays = days
			case discounted || strings.Contains(clause.Text(), "%"):
			case p.days < 0:
				p.days, p.at = days, n.Span
			default:
				several = several || days != p.days
			}
		}
	}
	if several {
		p.days = -1
	}
	return p
}

// period reads "within 30 days" and "Net 30" in the terms of payment.
func (r *reader) period(n layout.Number) (days int, ok bool) {
	const longest = 180
	if n.Places > 0 || n.Percent || n.Size < 1 || n.Size > longest || r.itemRow[n.Row] {
		return 0, false
	}
	next, previous := n.After().Words(), n.Before().Words()
	counted := len(next) > 0 && r.says(next[0], "days")
	net := len(previous) > 0 && strings.EqualFold(previous[len(previous)-1].Text(), "net") && (counted || len(next) == 0)
	label, labelled := r.LabelOf(n.Cell())
	payment := labelled && label.Is("payment_terms", "due_date") || r.inSentenceWith(n.Span, "pay")
	return int(n.Size), (net || counted && payment) && !r.says(n.Cell(), "month_end")
}

func addDays(date doc.Value, days int) doc.Value {
	day, ok := date.Time()
	if !ok || days < 0 {
		return doc.Value{}
	}
	return doc.DateValue(day.AddDate(0, 0, days))
}

// after counts days from an invoice date that is beyond doubt.
func after(date doc.Cell, days int, at layout.Span) doc.Cell {
	if date.Doubtful || at.Legibility() < extract.Legible {
		return doc.Cell{}
	}
	return doc.Cell{Value: addDays(date.Value, days), Reason: daysAfter.With("days", strconv.Itoa(days)), Place: at.Place(), Confidence: date.Confidence}
}
