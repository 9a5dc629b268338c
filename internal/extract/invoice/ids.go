package invoice

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/i18n"
)

var idPatterns = sync.OnceValue(func() (p struct{ vatID, taxID, taxNumber, iban, bic *regexp.Regexp }) {
	p.vatID = regexp.MustCompile(`^[A-Z]{2}[0-9A-Z]{2}\d{4}[0-9A-Z]{2,10}$`)
	p.taxID = regexp.MustCompile(`^\d[0-9A-Z]{7,14}$`)
	p.taxNumber = regexp.MustCompile(`^\d[\d /-]{7,15}\d$`)
	p.iban = regexp.MustCompile(`^[A-Z]{2}[0-9OISB]{2}[0-9A-Z]{10,30}$`)
	p.bic = regexp.MustCompile(`^[A-Z]{4} ?[A-Z]{2} ?[A-Z0-9]{2}(?: ?[A-Z0-9]{3})?$`)
	return p
})

// checkedCodes finds the codes that begin with a country and pass a check, labelled or not.
func (r *reader) checkedCodes(country func(string) bool, valid func(string) bool) (found []extract.Candidate) {
	const reach = 96 // bytes: more than any code takes, however it is spaced
	for _, row := range r.Rows {
		for i := 0; i+len("DE 12 345") < len(row.Text); i++ {
			if prefix := row.Text[i : i+2]; !isCapital(prefix[0]) || !isCapital(prefix[1]) || !hasDigit(row.Text[i+2:i+7]) || i > 0 && hasDigit(row.Text[i-1:i]) || !country(prefix) {
				continue
			}
			for _, at := range extract.CodeGroups(row.All().Part(i, min(i+reach, len(row.Text)))) {
				if c, ok := extract.Checked(at, valid); ok {
					found, i = append(found, c), at.To
					break
				}
			}
		}
	}
	return found
}

func isCapital(c byte) bool { return 'A' <= c && c <= 'Z' }

// takeShaped takes a code that has the right form, whatever its check digits.
func takeShaped(shape func(compact string) bool) extract.Taker {
	return func(slot layout.Span) (extract.Candidate, bool) {
		for _, at := range extract.CodeGroups(slot) {
			if compact := checkdigit.Compact(at.Text()); shape(compact) {
				return extract.Candidate{At: at, Value: doc.TextValue(compact), Score: 1}, true
			}
		}
		return extract.Candidate{}, false
	}
}

// joined adds the labelled codes to the checked ones, of which they may be some.
func joined(checked, labelled []extract.Candidate, unchecked func(*extract.Candidate)) []extract.Candidate {
	seen := map[layout.Span]bool{}
	for _, c := range checked {
		seen[c.At.Until(c.At.From)] = true
	}
	for _, c := range labelled {
		if start := c.At.Until(c.At.From); !seen[start] && c.Score >= extract.Plausible {
			seen[start] = true
			unchecked(&c)
			checked = append(checked, c)
		}
	}
	slices.SortStableFunc(checked, func(a, b extract.Candidate) int { return a.At.Row.Index - b.At.Row.Index })
	return checked
}

func isTaxID(compact string) bool {
	return idPatterns().vatID.MatchString(compact) || idPatterns().taxID.MatchString(compact)
}

var (
	notTheBuyers = i18n.Define("invoice_sellers_id", "the VAT id that is not the buyer's", "die USt-IdNr., die nicht dem Empfänger gehört")
	secondID     = i18n.Define("invoice_second_id", "the page also shows the VAT id {other}", "die Seite zeigt auch die USt-IdNr. {other}")
)

func (r *reader) readTaxIDs() {
	const atHome, unplaced, contested, foreign = 1.0, 0.8, 0.5, 0.6
	var labelled, sellers, buyers []extract.Candidate
	for _, meaning := range []string{"vat_id", "seller_vat_id", "buyer_vat_id"} {
		labelled = append(labelled, r.Labelled(meaning, takeShaped(isTaxID))...)
	}
	labelled = slices.DeleteFunc(labelled, func(c extract.Candidate) bool {
		return slices.ContainsFunc(layout.NumbersIn(c.At), layout.Number.IsMoney) && !idPatterns().vatID.MatchString(c.Value.String()) || strings.HasPrefix(c.At.After().Text(), "/")
	})
	all := joined(r.checkedCodes(checkdigit.VATCountry, checkdigit.VATID), labelled, func(c *extract.Candidate) {
		if id := c.Value.String(); c.At.Row.Scanned && checkdigit.VATCountry(id[:2]) && !extract.Agree(r.Find(id)...) {
			c.Doubt = extract.CheckFails.With()
		}
	})
	for _, c := range all {
		label, _ := r.LabelOf(c.At)
		if strings.HasPrefix(c.Value.String(), "CHE") { // the Swiss keep their punctuation
			c.Value = doc.TextValue(c.At.Text())
		}
		owner := r.ownerOf(c.At)
		switch c.Score = atHome; {
		case label.Is("other_number", "iban"):
		case among(r.own.VATIDs, c.Value), label.Is("buyer_vat_id"), owner != nil && owner == r.buyer && !label.Is("seller_vat_id"):
			buyers = append(buyers, c)
		case label.Is("seller_vat_id"), owner != nil && owner == r.seller:
			sellers = append(sellers, c)
		case inFooter(c.At.Row):
			if r.seller.has(labelledSeller) && !r.seller.has(footer) && owner != nil { // a marketplace's footer
				c.Score = contested
			}
			sellers = append(sellers, c)
		default:
			if c.Score, c.Reason = unplaced, notTheBuyers.With(); owner != nil {
				c.Score = contested
			} else if r.isBuyersCountry(c.Value.String()) || r.isUnderBuyer(c.At) {
				c.Score = foreign
			}
			sellers = append(sellers, c)
		}
	}
	buyer := extract.Rank(buyers)
	sellers = slices.DeleteFunc(sellers, func(c extract.Candidate) bool {
		return c.Score < atHome && c.Value == buyer.Best().Value
	})
	r.set("seller_vat_id", r.sellersID(extract.Rank(sellers)))
	if _, printed := r.Fields["seller_vat_id"]; !printed {
		r.set("seller_vat_id", r.code().cell(doc.TextValue(r.code().VATID)))
	}
	r.set("buyer_vat_id", buyer.SureCell())
	r.set("seller_tax_number", extract.Rank(slices.DeleteFunc(r.Labelled("seller_tax_number", extract.TakeMatch(idPatterns().taxNumber.MatchString)),
		func(c extract.Candidate) bool { return r.buyer != nil && r.ownerOf(c.At) == r.buyer })).SureCell())
}

// sellersID is sure of one id among several only if the others are plainly someone
// else's, and of any only as far as it is sure who sells.
func (r *reader) sellersID(ids extract.Choice) doc.Cell {
	if len(ids) == 0 {
		return doc.Cell{}
	}
	best, seller := &ids[0], r.Fields["seller_name"]
	own := func(c extract.Candidate) bool {
		label, _ := r.LabelOf(c.At)
		placed := r.seller != nil && r.ownerOf(c.At) == r.seller || inFooter(c.At.Row) && r.seller.has(footer) && !r.seller.has(labelledSeller)
		return label.Is("seller_vat_id") || placed && !seller.Doubtful
	}
	switch {
	case len(ids) > 1 && (!own(*best) || own(ids[1]) || inFooter(best.At.Row) && r.seller.has(labelledSeller)):
		best.Doubt = secondID.With("other", ids[1].Value.String())
	case seller.Reason.Code == perhapsBuyer, seller.Reason.Code == forAnother && !own(*best):
		best.Doubt = seller.Reason
	}
	return ids.Cell()
}

// isBuyersCountry reports whether an id is from another country than the seller's address.
func (r *reader) isBuyersCountry(id string) bool {
	return r.seller != nil && r.seller.address.country != "" && checkdigit.VATCountry(id[:2]) && !strings.HasPrefix(id, r.seller.address.country)
}

// isUnderBuyer reports whether the buyer's address is the last thing above an id, a little apart.
func (r *reader) isUnderBuyer(id layout.Span) bool {
	above, found := r.Above(id.Cell(), 2*looseGap)
	return found && r.buyer != nil && slices.ContainsFunc(r.blocks, func(b *block) bool {
		return b.party == r.buyer && slices.Contains(b.lines, above) && aligned(above.Box(), id.Cell().Box())
	})
}

func isIBANShaped(compact string) bool {
	const slack = 4 // characters that a typist may have dropped
	if !idPatterns().iban.MatchString(compact) {
		return false
	}
	length := checkdigit.IBANLength(compact[:2])
	return length-slack <= len(compact) && len(compact) <= length+1
}

// readAccount takes the first account that is not the one to be debited.
func (r *reader) readAccount() {
	const first, further, broken = 1.0, 0.6, 0.4
	hasIBANs := func(country string) bool { return checkdigit.IBANLength(country) > 0 }
	all := joined(r.checkedCodes(hasIBANs, checkdigit.IBAN), r.Labelled("iban", takeShaped(isIBANShaped)), func(c *extract.Candidate) {
		c.Doubt = extract.CheckFails.With()
		if mended, ok := extract.Checked(c.At, checkdigit.IBAN); ok {
			*c = mended
		}
	})
	var found []extract.Candidate
	for _, c := range all {
		if among(r.own.IBANs, c.Value) || r.isDebited(c.At) {
			continue
		}
		switch c.Score = further; {
		case !c.Proven:
			c.Score = broken
		case !slices.ContainsFunc(found, func(c extract.Candidate) bool { return c.Score == first }):
			c.Score = first
		}
		if found = append(found, c); c.Proven {
			r.IBANs = append(r.IBANs, c.Value.String())
		}
	}
	cell := r.code().settle(extract.Rank(found), doc.TextValue(r.code().IBAN))
	r.set("iban", cell)
	if code := r.code(); code.IBAN != "" {
		r.IBANs = append(r.IBANs, code.IBAN)
	}
	bics := r.Labelled("bic", extract.TakeMatch(idPatterns().bic.MatchString))
	for i := range bics {
		bics[i].Value = doc.TextValue(checkdigit.Compact(bics[i].Value.String()))
	}
	r.set("bic", extract.Rank(bics).SureCell())
	r.set("bic", r.code().cell(doc.TextValue(r.code().BIC)))
}

// isDebited reports whether an account stands in a sentence about a direct debit.
func (r *reader) isDebited(account layout.Span) bool {
	return !inFooter(account.Row) && r.inSentenceWith(account, "debit") && !r.inSentenceWith(account, "transfer")
}

func inFooter(row *layout.Row) bool { return row.Depth() > 0.85 }
