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
	"rohrpost/internal/extract/vocabulary"
	"rohrpost/internal/i18n"
)

var (
	byTitle       = i18n.Define("invoice_by_title", `by the title "{title}"`, "beim Titel „{title}“")
	secondInvoice = i18n.Define("invoice_second", "page {page} shows the number {other}; it may be another invoice", "Seite {page} zeigt die Nummer {other}; vielleicht ist das eine weitere Rechnung")
	perhapsQuoted = i18n.Define("invoice_perhaps_quoted", "it may belong to the corrected invoice; the page also shows {other}", "gehört vielleicht zur korrigierten Rechnung; die Seite zeigt auch {other}")
	signedCredit  = i18n.Define("invoice_signed_credit", "a credit note whose amounts carry their minus", "eine Gutschrift, deren Beträge ihr Minus tragen")
)

// readNumber returns every place that shows the number.
func (r *reader) readNumber() []layout.Span {
	const (
		inText = 0.9
		inItem = 0.3
	)
	var found []extract.Candidate
	for label := range r.Labels("invoice_number") {
		weight := label.Weight("invoice_number")
		for _, c := range r.ValuesAt(label.Span, weight, extract.TakeCode) {
			if titles := vocabulary.Titles().In(label.Span); len(titles) > 0 && titles[0].Span == label.Span {
				c.Score *= r.titleFit(label.Span, c.At)
			}
			deducted := !label.Before().IsBlank() && slices.ContainsFunc(label.Row.Numbers, layout.Number.IsMoney) // as earlier instalments are
			if r.itemRow[label.Row] || r.isInAddress(c.At) || deducted {
				c.Score *= inItem
			} else if !r.OnFirstPage(label.Row) {
				c.Score *= inText
			}
			found = append(found, c)
		}
	}
	found = append(found, r.bareNumbers()...)
	choice := extract.Rank(found)
	if best := choice.Best(); len(choice) > 0 && len(best.Value.String()) > len("2027") && extract.Agree(r.Find(best.Value.String())...) {
		choice[0].Proven = true
	}
	if len(choice) > 1 && choice[1].Score >= extract.Convincing && choice[1].At.Row.Page != choice[0].At.Row.Page {
		choice[0].Doubt = secondInvoice.With("other", choice[1].Value.String(), "page", strconv.Itoa(choice[1].At.Row.Page))
	}
	cell := r.code().settle(choice, doc.TextValue(r.code().InvoiceNumber))
	r.set("invoice_number", cell)

	var places []layout.Span
	for _, c := range found {
		if c.Value == cell.Value {
			places = append(places, c.At)
		}
	}
	return places
}

// titleFit is how likely a code by the word "Invoice" is its number, and not a
// street, a year or a telephone number that happens to stand there.
func (r *reader) titleFit(title, code layout.Span) float32 {
	const unlikely, apart, beside = 0.3, 0.8, 0.95
	marked := strings.Contains(code.Before().Text(), "#") || strings.Contains(title.After().Text(), ":")
	switch text := code.Text(); {
	case marked:
		return 1
	case code.Cell() != title.Cell() && (!code.After().IsBlank() || !code.Before().IsBlank()), isYear(text), len(text) < len("100") && code.Cell() != title.Cell():
		return unlikely
	case code.Row == title.Row && len(text) > len("2027") && code.To == len(code.Row.Text):
		return beside
	case code.Cell() != title.Cell(), len(text) < len("100"):
		return apart
	}
	return 1
}

// isInAddress reports whether a cell of its own is a line of someone's address.
func (r *reader) isInAddress(s layout.Span) bool {
	return s.Before().IsBlank() && r.isAddressLine(s.Cell()) && slices.ContainsFunc(r.blocks, func(b *block) bool { return slices.Contains(b.lines, s.Cell()) })
}

func isYear(text string) bool { return len(text) == len("2027") && "1990" <= text && text <= "2099" }

// bareNumbers finds "No. 17" where it follows the title, or stands alone in the head of the page.
func (r *reader) bareNumbers() (found []extract.Candidate) {
	const byTheTitle, dated, alone, rowsNear, head = 0.85, 0.7, 0.45, 3, 0.5
	for label := range r.Labels("bare_number") {
		row := label.Row
		if !r.OnFirstPage(row) || row.Depth() > head && row.PageHeight > row.PageWidth || r.HeadsItems(row) || r.itemRow[row] || r.ownerOf(label.Span) != nil {
			continue
		}
		weight, near := float32(alone), r.Rows[max(0, row.Index-rowsNear):row.Index+1]
		if before := label.Before(); !before.IsBlank() {
			if _, titled := titleIn(before); titled || strings.Contains(strings.ToLower(before.Text()), "rechnung") && len(before.Words()) <= 2 {
				weight = byTheTitle
			} else if r.says(label.After(), "dated") && len(row.Dates) > 0 && len(r.LabelsIn(before)) == 0 { // "Beitragsbescheid Nr. 17 vom ..."
				weight = dated
			} else {
				continue
			}
		} else if slices.ContainsFunc(near, func(above *layout.Row) bool {
			title, titled := titleIn(above.All())
			return titled && (above == row || layout.Overlap(title.Cell().Box(), label.Cell().Box()) > 0)
		}) {
			weight = byTheTitle
		}
		for _, c := range r.ValuesAt(label.Span, weight, extract.TakeCode) {
			if _, hasDate := layout.DateIn(c.At.After()); hasDate || c.At.After().IsBlank() || r.says(c.At.After(), "dated") {
				found = append(found, c)
			}
		}
	}
	return found
}

// titleIn finds a word for an invoice or a credit note that opens a cell.
func titleIn(s layout.Span) (layout.Hit, bool) {
	for _, h := range vocabulary.Titles().In(s) {
		if h.Is("invoice", "credit_note") && h.Before().IsBlank() {
			return h, true
		}
	}
	return layout.Hit{}, false
}

func (r *reader) readReferences() {
	number := r.Fields["invoice_number"].Value
	references := func(field string, take extract.Taker) extract.Choice {
		found := r.Labelled(field, take)
		return extract.Rank(slices.DeleteFunc(found, func(c extract.Candidate) bool {
			_, dated := layout.DateIn(c.At)
			return dated || c.Value == number && field == "preceding_invoice" || r.itemRow[c.At.Row]
		}))
	}
	order := faintless(references("order_number", extract.TakeCode))
	reference := references("buyer_reference", takeReference)
	if best := reference.Best(); len(order) == 0 && orderCode().MatchString(best.Value.String()) {
		order = extract.Choice{best}
	}
	r.set("order_number", order.Cell())
	r.set("buyer_reference", r.code().settle(faintless(reference), doc.TextValue(r.code().BuyerReference)))
	r.set("preceding_invoice", references("preceding_invoice", extract.TakeCode).SureCell())
	r.set("payment_terms", extract.Rank(r.Labelled("payment_terms", takeTerms)).SureCell())
	r.set("payment_reference", references("payment_reference", extract.TakeText).SureCell())
	r.set("payment_reference", r.code().cell(doc.TextValue(r.code().Reference)))
}

// orderCode matches a buyer's reference that says itself that it is an order's number.
var orderCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:PO|BC|CDE|CMD)[ -]?\d`) })

// takeTerms takes a phrase, and so no heading that happens to follow the label.
func takeTerms(slot layout.Span) (extract.Candidate, bool) {
	c, ok := extract.TakeText(slot)
	return c, ok && !strings.HasSuffix(slot.Text(), ":") && (len(slot.Words()) > 1 || !slot.Before().IsBlank())
}

// faintless drops the values of an optional field that are too unlikely to trouble a person with.
func faintless(choice extract.Choice) extract.Choice {
	const faint = 0.5
	return slices.DeleteFunc(choice, func(c extract.Candidate) bool { return c.Score < faint })
}

// takeReference takes a code, or a few words that stand right by their label.
func takeReference(slot layout.Span) (extract.Candidate, bool) {
	const words, apart = 4, 0.6
	if c, ok := extract.TakeCode(slot); ok && c.Score == 1 {
		return c, true
	} else if strings.HasSuffix(slot.Text(), ":") { // the label of the next column
		return c, false
	}
	c, ok := extract.TakeText(slot)
	if slot.Before().IsBlank() && slot.To < len(slot.Row.Text) && !strings.HasSuffix(strings.TrimSpace(slot.Row.Text[:slot.From]), ":") || slot.From == 0 {
		c.Score = apart
	}
	return c, ok && len(slot.Words()) <= words
}

// Type codes of EN 16931.
const commercialInvoice, creditNote, selfBilled = "380", "381", "389"

// readType follows the norm, in which a credit note has positive amounts: one that
// prints them with a minus is an invoice over a negative sum.
func (r *reader) readType(t totals) {
	title, found := extract.Title(r.Sheet, vocabulary.Titles(), "invoice", "credit_note")
	if !found {
		return
	}
	cell := doc.Cell{Value: doc.TextValue(commercialInvoice), Reason: byTitle.With("title", title.Text()), Place: title.Place(), Confidence: 1}
	switch {
	case r.saysAnywhere("self_billed"):
		cell.Value = doc.TextValue(selfBilled)
	case title.Is("credit_note") && t.gross < 0:
		cell.Reason = signedCredit.With()
	case title.Is("credit_note"):
		cell.Value = doc.TextValue(creditNote)
	}
	r.set("type_code", cell)
	if title.Is("credit_note") {
		r.doubtQuoted("invoice_number")
		r.doubtQuoted("invoice_date")
	}
}

// doubtQuoted doubts a credit note's field that has a fair rival, since the invoice
// that it corrects is often quoted under the better label.
func (r *reader) doubtQuoted(field string) {
	const fair = 0.55
	if others := r.Fields[field].Others; len(others) > 0 && others[0].Confidence >= fair {
		r.doubt(field, perhapsQuoted.With("other", others[0].Value.String()))
	}
}
