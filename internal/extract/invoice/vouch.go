package invoice

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rohrpost/internal/extract"
	"rohrpost/internal/extract/company"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/i18n"
)

// The clues tell which party suits a role best. Whether that is a party at all, and
// which line of its address is its name, takes evidence of another kind.

var (
	forAnother    = i18n.Define("invoice_for_another", "the sender may be billing for someone else", "der Absender rechnet vielleicht für jemand anderen ab")
	perhapsBrand  = i18n.Define("invoice_perhaps_brand", "it may be a brand or a trade, and not the seller's name", "könnte eine Marke oder Branche statt des Namens sein")
	perhapsOther  = i18n.Define("invoice_perhaps_other", "another name heads the page", "im Kopf der Seite steht ein anderer Name")
	perhapsBuyer  = i18n.Define("invoice_perhaps_buyer", "the page shows only one party, which may be the buyer", "die Seite zeigt nur eine Partei, vielleicht den Empfänger")
	perhapsWords  = i18n.Define("invoice_perhaps_words", "neither a legal form nor an address shows that this is a name", "weder Rechtsform noch Anschrift zeigen, dass dies ein Name ist")
	otherLine     = i18n.Define("invoice_other_line", `the name could also be "{other}"`, "der Name könnte auch „{other}“ sein")
	perhapsAccent = i18n.Define("invoice_perhaps_accent", "the scan may have taken an accent for an umlaut", "der Scan hat vielleicht einen Akzent als Umlaut gelesen")
	perhapsTorn   = i18n.Define("invoice_perhaps_torn", "the scan may have cut a word of the name in two", "der Scan hat vielleicht ein Wort des Namens zerteilt")
)

func (r *reader) doubtParties(all parties) {
	if !r.seller.has(labelledSeller) && r.saysAnywhere("on_behalf") {
		r.doubt("seller_name", forAnother.With())
		if !r.buyer.has(labelledBuyer, ours, underSender) {
			r.doubt("buyer_name", forAnother.With())
		}
	}
	for field, p := range map[string]*party{"seller_name": r.seller, "buyer_name": r.buyer} {
		if why, doubted := r.nameDoubt(p); doubted {
			r.doubt(field, why)
		}
	}
	otherFirm := func(p *party) bool { return p != r.buyer && p.has(firm) && !p.has(shippedTo, ours) }
	heads := func(p *party) bool {
		akin := slices.ContainsFunc(company.Words(p.text), func(word string) bool { return slices.Contains(company.Words(r.seller.text), word) })
		return p != r.buyer && p.has(largest, firstBlock) && !p.has(shippedTo, ours) && !akin
	}
	switch p := r.seller; {
	case p == nil, p.has(creditor):
	case r.buyer == nil && !r.hasBuyersLabel() && !p.has(labelledSeller, hintedSeller, returnAddress, payee, footer, signature, website, reachable):
		r.doubt("seller_name", perhapsBuyer.With())
	case !p.has(labelledSeller, hintedSeller, returnAddress, topmost, largest, firstBlock, website, mailDomain) && slices.ContainsFunc(all, heads):
		r.doubt("seller_name", perhapsOther.With())
	case p.has(firm):
	case slices.ContainsFunc(all, otherFirm) && (!p.has(labelledSeller, payee) || p.rival != (layout.Span{})),
		p.mentions < 2 && !p.has(labelledSeller, hintedSeller, returnAddress, website, mailDomain) && (!p.has(topmost) || len(p.name.Words()) < 2):
		r.doubt("seller_name", perhapsBrand.With())
	}
}

// hasBuyersLabel reports whether the page has a place for the buyer, and not only for its number.
func (r *reader) hasBuyersLabel() bool {
	for label := range r.Labels("buyer") {
		if label.Weight("buyer") >= 1 && label.Cell().Trim(":") == label.Span && !hasColon(label.Span) {
			return true
		}
	}
	return false
}

// nameDoubt tells why the text that was taken for a party's name may be something else.
func (r *reader) nameDoubt(p *party) (why i18n.Message, doubted bool) {
	switch {
	case p == nil, p.has(ours, creditor):
		return why, false
	case p.name.Row.Scanned && isTorn(p.name) && !r.isSpelledAlike(p.name):
		return perhapsTorn.With(), true
	case p.name.Row.Scanned && r.Language == "fr" && strings.ContainsAny(p.text, "äö"):
		return perhapsAccent.With(), true
	case p.has(firm), p.has(returnAddress, website):
		return why, false
	case !p.rival.IsEmpty() && (p == r.buyer || p.mentions < 2 && !p.has(largest)) && !p.has(payee):
		return otherLine.With("other", p.rival.Text()), true
	case hasDigit(p.text), !p.vouched && p.mentions < 2 && !p.has(mailDomain):
		return perhapsWords.With(), true
	}
	return why, false
}

// isTorn reports whether one word of a name is in lower case, as in
// "Taxiunter nehmen", and is neither a legal form nor as short as "und" or "van".
func isTorn(name layout.Span) bool {
	const longestParticle = 3
	lower := slices.DeleteFunc(name.Words(), func(w layout.Span) bool {
		first, _ := utf8.DecodeRuneInString(w.Text())
		return !unicode.IsLower(first) || company.IsLegalForm(w.Text())
	})
	return len(lower) == 1 && lower[0].From > name.From && utf8.RuneCountInString(lower[0].Text()) > longestParticle
}

// isSpelledAlike reports whether a second place shows the same words.
func (r *reader) isSpelledAlike(name layout.Span) bool {
	return extract.Agree(slices.DeleteFunc(r.Find(name.Text()), func(at layout.Span) bool { return len(at.Words()) != len(name.Words()) })...)
}
