package invoice

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/i18n"
)

var (
	besideTotals   = i18n.Define("invoice_currency_sign", "the currency of the amounts", "die Währung der Beträge")
	whichDollar    = i18n.Define("invoice_which_dollar", "the page does not say which dollar", "die Seite nennt nicht, welcher Dollar gemeint ist")
	whichCrown     = i18n.Define("invoice_which_crown", "the page does not say which crown", "die Seite nennt nicht, welche Krone gemeint ist")
	secondCurrency = i18n.Define("invoice_second_currency", "the page also gives a total in {other}", "die Seite nennt auch eine Summe in {other}")
	homeCurrency   = i18n.Define("invoice_home_currency", "the page names no currency; this is that of the account's country", "die Seite nennt keine Währung; dies ist die des Landes, in dem das Konto liegt")
)

var euroCountries = []string{
	"AT", "BE", "BG", "CY", "DE", "EE", "ES", "FI", "FR", "GR", "HR", "IE", "IT", "LT", "LU", "LV", "MT", "NL", "PT", "SI", "SK",
}

var dollars = map[string]string{"US": "USD", "CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD", "HK": "HKD", "MX": "MXN"}

var crowns = map[string]string{"DK": "DKK", "SE": "SEK", "NO": "NOK", "IS": "ISK"}

// The votes that a sign has, by where it stands.
const mention, besideAmount, besideTotal, byLabel = 1, 2, 10, 30

// readCurrency counts the signs on the pages, and most those beside the totals.
func (r *reader) readCurrency(amounts []amount) string {
	votes, first := map[string]float32{}, map[string]layout.Span{}
	vote := func(code string, at layout.Span, weight float32) {
		if votes[code] += weight; first[code].Row == nil {
			first[code] = at
		}
	}
	for _, a := range amounts {
		total := besideTotal * max(a.roles[asGross], a.roles[asDue])
		if a.Currency != "" {
			vote(a.Currency, a.Cell(), besideAmount+total)
			continue
		}
		for _, w := range a.label.Words() { // "Total EUR"
			if c, ok := takeCurrency(w); ok {
				vote(c.Value.String(), w, total)
			}
		}
	}
	for _, row := range r.Rows {
		for _, w := range row.All().Words() {
			if c, ok := takeCurrency(w); ok {
				vote(c.Value.String(), w, mention)
			}
		}
	}
	for _, c := range r.Labelled("currency", takeCurrency) {
		vote(c.Value.String(), c.At, byLabel*c.Score)
	}
	doubt := r.nameDollar(votes, first)
	var found []extract.Candidate
	var all float32
	for code, count := range votes {
		all += count
		found = append(found, extract.Candidate{At: first[code], Value: doc.TextValue(code), Score: count, Reason: besideTotals.With(), Proven: count > mention})
	}
	slices.SortFunc(found, func(a, b extract.Candidate) int { return strings.Compare(a.Value.String(), b.Value.String()) })
	for i, c := range found {
		if found[i].Score = min(1, c.Score/all+forRepeat); slices.Contains(doubt, c.Value.String()) {
			found[i].Doubt = whichDollar.With()
		}
	}
	if iban := r.Fields["iban"].Value.String(); len(found) == 0 && iban != "" && slices.Contains(euroCountries, iban[:min(2, len(iban))]) {
		found = append(found, extract.Candidate{Value: doc.TextValue("EUR"), Score: extract.Convincing, Reason: homeCurrency.With()})
	}
	cell := r.code().settle(extract.Rank(found), doc.TextValue(r.code().Currency))
	r.set("currency", cell)
	if i := slices.IndexFunc(amounts, func(a amount) bool {
		return a.isForeignTo(cell.Value.String()) && max(a.roles[asGross], a.roles[asDue]) >= 1
	}); i >= 0 && r.Labelled("currency", takeCurrency) == nil {
		r.doubt("currency", secondCurrency.With("other", amounts[i].Currency))
	}
	r.nameCrown(amounts)
	return r.Fields["currency"].Value.String()
}

func (a amount) isForeignTo(currency string) bool {
	return a.Currency != "" && a.Currency != layout.Dollar && a.Currency != currency
}

// nameCrown guesses which currency "kr" is, unless the page names one.
func (r *reader) nameCrown(amounts []amount) {
	i := slices.IndexFunc(amounts, func(a amount) bool {
		return slices.ContainsFunc(a.Cell().Words(), func(w layout.Span) bool { return layout.Fold(w.Text()) == "kr" })
	})
	if i < 0 || slices.Contains(slices.Collect(maps.Values(crowns)), r.Fields["currency"].Value.String()) {
		return
	}
	if r.seller != nil {
		r.set("currency", doc.Cell{Value: doc.TextValue(crowns[r.seller.address.country]), Place: amounts[i].Cell().Place()})
	}
	r.doubt("currency", whichCrown.With())
}

// nameDollar gives the votes for a bare $ to the dollar that the page names, or else
// to that of the seller's country. It returns the code if that is a guess.
func (r *reader) nameDollar(votes map[string]float32, first map[string]layout.Span) (guessed []string) {
	if votes[layout.Dollar] == 0 {
		return nil
	}
	code := "USD"
	for _, named := range []string{"CAD", "AUD", "NZD", "SGD", "HKD", "MXN"} {
		if votes[named] > votes[code] {
			code = named
		}
	}
	if votes[code] == 0 && r.seller != nil {
		if home := dollars[r.seller.address.country]; home != "" && home != code {
			if r.buyer == nil || r.buyer.address.country == "" || r.buyer.address.country == r.seller.address.country {
				code = home
			}
			guessed = []string{code}
		}
	}
	// A stray CAD may be a kind of drawing, and a GST is not levied in the USA.
	if code == "USD" && votes[code] == 0 && r.saysAnywhere("other_dollar") || code != "USD" && votes[code] < besideAmount && (r.seller == nil || dollars[r.seller.address.country] != code) {
		guessed = []string{code}
	}
	votes[code], first[code] = votes[code]+votes[layout.Dollar], first[layout.Dollar]
	delete(votes, layout.Dollar)
	return guessed
}

// takeCurrency takes a code or a sign, but no abbreviation that is also a word.
func takeCurrency(slot layout.Span) (extract.Candidate, bool) {
	word := slot.Words()[0]
	for part := range strings.FieldsFuncSeq(word.Text(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.Is(unicode.Sc, r) }) {
		code := layout.Currency(part)
		if i := strings.IndexAny(part, "€£"); code == "" && i >= 0 {
			code = layout.Currency(string([]rune(part[i:])[0]))
		} else if len(part) == len("Fr") && part != "RM" && part != "£" || strings.ContainsAny(word.Text(), "0123456789") && len(part) == len("EUR") && code == part {
			continue
		}
		if code != "" {
			return extract.Candidate{At: word, Value: doc.TextValue(code), Score: 1}, true
		}
	}
	return extract.Candidate{}, false
}
