package invoice

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/extract/company"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/vocabulary"
)

func (r *reader) weighBlocks(all *parties) {
	const windowTop, windowBottom = 0.1, 0.45
	slices.SortStableFunc(r.blocks, func(a, b *block) int { return a.name.Row.Index - b.name.Row.Index })
	first := true
	for _, b := range r.blocks {
		if isBank(b.name) && (b.label.Row == nil && inFooter(b.name.Row) || b.label.Is("payee")) {
			continue
		}
		p := r.mention(all, b.name, b.label.Is("seller", "buyer"))
		r.attach(b, p)
		plain := b.isPlainlyLabelled()
		row := b.name.Row
		head := r.OnFirstPage(row) && row.Depth() < windowBottom
		for _, weighed := range []struct {
			holds bool
			clue  *clue
		}{
			{b.label.Is("seller") && plain, labelledSeller},
			{b.label.Is("seller") && !plain, hintedSeller},
			{b.label.Is("buyer") && plain, labelledBuyer},
			{b.label.Is("buyer") && !plain, hintedBuyer},
			{b.label.Is("ship_to"), shippedTo},
			{b.label.Is("payee") && !b.label.Is("ship_to"), payee},
			{b.oneLine && row.Depth() < senderDepth, returnAddress},
			{b.label.Row == nil && row.Depth() > footerDepth, footer},
			{b.label.Row == nil, addressed},
			{b.label.Row == nil && head && first && !b.underSender, firstBlock},
			{b.label.Row == nil && head && !b.oneLine && !b.contact && b.name.Row.Index > 0 && (!first || r.hasFooterBlock(p)), secondBlock},
			{b.label.Row == nil && b.contact, reachable},
			{b.underSender && head && !b.contact, underSender},
			{b.saluted, saluted},
			{b.label.Row == nil && !b.oneLine && head && row.Depth() > windowTop && !b.contact, inWindow},
		} {
			if weighed.holds {
				p.add(weighed.clue)
			}
		}
		first = first && b.label.Row != nil
	}
}

// attach gives a party the address of one of its blocks, and what that shows of its name.
func (r *reader) attach(b *block, p *party) {
	b.party = p
	p.vouched = p.vouched || b.hasAddress() || b.isPlainlyLabelled() && r.isLabelsValue(b.name)
	if p.rival.IsEmpty() && !b.label.Is("ship_to") {
		p.rival = b.rival
	}
	if p.address.postal.IsEmpty() && (p.address.country == "" || !b.address.postal.IsEmpty()) {
		b.address.country = cmp.Or(b.address.country, p.address.country)
		p.address = b.address
	}
}

func (b *block) hasAddress() bool {
	return b.isPostable() || !b.address.postal.IsEmpty() || b.address.country != ""
}

// isPlainlyLabelled is true under "Bill to", but under a mere "To" only with an address.
func (b *block) isPlainlyLabelled() bool {
	return b.label.Weight("seller", "buyer") >= 1 || b.hasAddress() && !b.label.Is("payee")
}

// isLabelsValue reports whether a name stands beside a party's label, or under one that has nothing beside it.
func (r *reader) isLabelsValue(name layout.Span) bool {
	label, found := r.LabelOf(name)
	if !found || !label.Is("name", "seller", "buyer") {
		return false
	}
	slot, taken := r.Beside(label.Span)
	return label.Row == name.Row || !taken || slot.Box().X0-label.Box().X1 > label.Row.PageWidth/3
}

const footerDepth = 0.78

// hasFooterBlock reports whether the footer has the address of someone else than p.
func (r *reader) hasFooterBlock(p *party) bool {
	return slices.ContainsFunc(r.blocks, func(b *block) bool {
		return b.name.Row.Depth() > footerDepth && company.Key(b.name.Text()) != p.key && !isBank(b.name)
	})
}

func isBank(name layout.Span) bool {
	return slices.ContainsFunc(vocabulary.Parties().In(name.Cell().Until(name.To)), func(h layout.Hit) bool { return h.Is("bank") })
}

// weighLetterhead notes the first and the largest name at the top of the first page.
func (r *reader) weighLetterhead(all *parties) {
	const depth, rows, large = 0.2, 5, 1.25
	var first, tallest layout.Span
	var heights []float32
	for i, row := range r.Rows {
		if !r.OnFirstPage(row) {
			break
		}
		heights = append(heights, row.Box.Height())
		for _, cell := range joinedCells(row, 0) {
			if row.Depth() > depth && i >= rows || r.isLabelledValue(cell) {
				continue
			}
			if name, named := r.nameIn(cell); named && name.Legibility() > 0.3 && !strings.HasPrefix(name.Text(), "(") {
				if first.IsEmpty() && i < rows {
					first = name
				}
				if name.Box().Height() > tallest.Box().Height() {
					tallest = name
				}
			}
		}
	}
	if !first.IsEmpty() {
		r.partyAt(all, first).add(topmost)
	}
	if slices.Sort(heights); tallest.Box().Height() > large*heights[len(heights)/2] {
		r.partyAt(all, tallest).add(largest)
	}
}

func (r *reader) isLabelledValue(cell layout.Span) bool {
	label, labelled := r.LabelOf(cell)
	return labelled && (label.Row == cell.Row && strings.Contains(label.After().Text(), ":") || label.Is(partyLabels...))
}

// partyAt returns the party of the block that the name is a line of, or else one of that name.
func (r *reader) partyAt(all *parties, name layout.Span) *party {
	for _, b := range r.blocks {
		if b.party != nil && (b.name == name || slices.Contains(b.names, name)) {
			return b.party
		}
	}
	return r.mention(all, name, false)
}

// weighMentions notes the firms that stand outside of any address, and who signs.
func (r *reader) weighMentions(all *parties) {
	inBlock := map[layout.Span]bool{}
	for _, b := range r.blocks {
		inBlock[b.name], inBlock[r.tails[b.name]] = true, true
	}
	for _, row := range r.Rows {
		if !r.isOuter(row) || r.itemRow[row] {
			continue
		}
		hits := vocabulary.Parties().In(row.All())
		for _, h := range hits[:min(len(hits), mostCells)] {
			switch {
			case h.Is("closing"):
				if below, found := r.Below(h.Span, 2*looseGap); found {
					if name, named := r.nameIn(below); named {
						r.mention(all, name, false).add(signature)
					}
				}
			case h.Is("legal_form"):
				if name, found := r.firmEndingWith(h.Span); found && !inBlock[name] {
					inBlock[name] = true
					if p := r.mention(all, name, false); row.Depth() > footerDepth || strings.Contains(h.Before().Text(), "©") {
						p.add(footer)
					}
				}
			}
		}
	}
}

// firmEndingWith returns the name that a legal form closes, even within a sentence.
func (r *reader) firmEndingWith(form layout.Span) (layout.Span, bool) {
	const mostWords = 5
	parts := segments(form.Cell())
	i := slices.IndexFunc(parts, func(part layout.Span) bool { return part.Contains(form) })
	if i < 0 {
		return layout.Span{}, false
	}
	end, found := legalForm(parts[i])
	if !found || isBank(parts[i].Until(end)) || end < form.To {
		return layout.Span{}, false
	}
	if label, labelled := r.LabelOf(parts[i]); labelled && isBank(label.Span) {
		return layout.Span{}, false
	}
	words := parts[i].Until(form.From).Words()
	start := len(words)
	for ; start > 0 && len(words)-start < mostWords; start-- {
		text := words[start-1].Text()
		lower := unicode.IsLower([]rune(text)[0]) && start < len(words) && len(words) > 3
		if lower || strings.ContainsAny(text, ":©") || isYear(strings.Trim(text, ".,")) || text == "Copyright" {
			break
		}
	}
	if start == len(words) {
		return layout.Span{}, false
	}
	return r.nameIn(words[start].Until(end))
}

// mergeBrands joins "Acme" to "Acme Trading GmbH", unless they have opposite roles.
func (r *reader) mergeBrands(all parties) parties {
	const shortest = 4
	return slices.DeleteFunc(slices.Clone(all), func(brand *party) bool {
		seller, buyer := brand.scores()
		for _, p := range all {
			s, b := p.scores()
			opposed := (seller-buyer)*(s-b) < 0 && max(s-b, b-s) > sureParty || !brand.address.postal.IsEmpty() && !p.address.postal.IsEmpty() && brand.address.postal.Text() != p.address.postal.Text()
			if p == brand || brand.named || opposed || len(brand.key) < shortest || !strings.HasPrefix(p.key, brand.key) || isFirm(brand.name) || !isFirm(p.name) && p.address == (address{}) {
				continue
			}
			if p.add(brand.clues...); p.address == (address{}) {
				p.address = brand.address
			}
			for _, b := range r.blocks {
				if b.party == brand {
					b.party = p
				}
			}
			return true
		}
		return false
	})
}

// weighDomains notes whose name is in the web and mail addresses.
func (r *reader) weighDomains(all parties) {
	for _, row := range r.Rows {
		if !r.isOuter(row) || !strings.Contains(row.Text, "@") && !strings.Contains(row.Text, "www.") && !strings.Contains(row.Text, "://") {
			continue
		}
		for _, m := range addressPatterns().web.FindAllStringSubmatch(row.Text, -1) {
			domain, evidence := company.Key(m[2]), website
			if m[1] == "@" {
				evidence = mailDomain
			}
			for _, p := range all {
				if words := company.Words(p.name.Text()); len(domain) > 2 && strings.HasPrefix(p.key, domain) || len(words) > 0 && len(words[0]) > 3 && strings.Contains(domain, words[0]) {
					p.add(evidence)
				}
			}
		}
	}
}
