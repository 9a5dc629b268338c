package invoice

import (
	"cmp"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/company"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/i18n"
)

// clue is one kind of evidence for who a party is. Each counts once for a party.
type clue struct {
	seller, buyer float32
	reason        i18n.Code
}

var (
	inLetterhead = i18n.Define("invoice_letterhead", "in the letterhead", "im Briefkopf")
	inAddress    = i18n.Define("invoice_address", "in the address field", "im Anschriftfeld")
	namedAs      = i18n.Define("invoice_named_as", "the page names it as such", "die Seite nennt den Namen in dieser Rolle")
	inFoot       = i18n.Define("invoice_footer", "in the footer or the signature", "in der Fußzeile oder Grußformel")
	asSender     = i18n.Define("invoice_sender", "in the return address", "in der Absenderzeile")
	asPayee      = i18n.Define("invoice_payee", "the holder of the account", "Inhaber des Kontos")
	asOurs       = i18n.Define("invoice_own_name", "our own name", "unser eigener Name")

	labelledSeller = &clue{7, 0, namedAs}
	labelledBuyer  = &clue{0, 7, namedAs}
	hintedSeller   = &clue{3.5, 0, namedAs}
	hintedBuyer    = &clue{0, 3.5, namedAs}
	creditor       = &clue{5, 0, asPayee}
	returnAddress  = &clue{4, 0, asSender}
	payee          = &clue{2.5, 0, asPayee}
	footer         = &clue{2.5, 0, inFoot}
	signature      = &clue{1.5, 0, inFoot}
	website        = &clue{2, 0, inLetterhead}
	mailDomain     = &clue{1, 0, inLetterhead}
	topmost        = &clue{1.5, 0, inLetterhead}
	largest        = &clue{1, 0, inLetterhead}
	firstBlock     = &clue{1, 0, inLetterhead}
	reachable      = &clue{1, 0, inLetterhead}
	firm           = &clue{0.8, 0.5, inLetterhead}
	addressed      = &clue{1, 1, inLetterhead}
	underSender    = &clue{0, 4, inAddress}
	saluted        = &clue{0, 2.5, inAddress}
	inWindow       = &clue{0, 1.8, inAddress}
	secondBlock    = &clue{0, 0.8, inAddress}
	shippedTo      = &clue{-2, 1.5, inAddress}
	ours           = &clue{-20, 6, asOurs}
)

const (
	senderDepth = 0.4 // of the page: a one-line address above this is a return address
	// An assignment is sure from this score, if it leads the next by the margin.
	sureParty, partyMargin = 3.0, 1.4
	mostParties            = 40
)

// party is everyone with one name.
type party struct {
	key      string
	name     layout.Span
	text     string      // of the name, which may go on in the next line
	named    bool        // by a label
	vouched  bool        // it heads an address, or stands right beside a clear label
	rival    layout.Span // another line that may be the name
	mentions int
	address  address
	clues    []*clue
}

func (p *party) add(clues ...*clue) {
	for _, c := range clues {
		if !slices.Contains(p.clues, c) {
			p.clues = append(p.clues, c)
		}
	}
}

// scores tells how well the party suits as the seller and as the buyer. What speaks
// for one role speaks against the other.
func (p *party) scores() (seller, buyer float32) {
	const against = 0.6
	if p == nil {
		return 0, 0
	}
	for _, c := range p.clues {
		seller += c.seller - against*max(0, c.buyer-max(0, c.seller))
		buyer += c.buyer - against*max(0, c.seller-c.buyer)
	}
	return seller, buyer
}

type parties []*party

// mention returns the party with that name, and makes it if it is new.
func (r *reader) mention(ps *parties, name layout.Span, byLabel bool) *party {
	text := r.fullName(name)
	key := company.Key(text)
	i := slices.IndexFunc(*ps, func(p *party) bool { return p.key == key })
	if i < 0 && len(*ps) == mostParties {
		return &party{}
	}
	if i < 0 {
		i, *ps = len(*ps), append(*ps, &party{key: key, name: name, text: text})
	}
	p := (*ps)[i]
	// Of two spellings, that with the legal form is better, then that by a label, then the more legible.
	fuller, alike := isFirm(name) && !isFirm(p.name), isFirm(name) == isFirm(p.name)
	if fuller && text == name.Text() || alike && !p.named && (byLabel || name.Legibility() > p.name.Legibility()) {
		p.name, p.text = name, text
	}
	p.named = p.named || byLabel
	if p.mentions++; isFirm(name) || text != name.Text() {
		p.add(firm)
	}
	return p
}

func (r *reader) readParties() {
	var all parties
	r.findBlocks()
	r.weighBlocks(&all)
	r.weighLetterhead(&all)
	r.weighMentions(&all)
	all = r.mergeBrands(all)
	r.weighDomains(all)
	code := r.code()
	for _, p := range all {
		if r.own.hasName(p.text) {
			p.add(ours)
		}
		if p.key == company.Key(code.Creditor) {
			p.add(creditor)
		} else if p.key == company.Key(code.Debtor) {
			p.add(labelledBuyer)
		}
	}
	r.assign(all)
	if r.seller == nil {
		r.set("seller_name", code.cell(doc.TextValue(code.Creditor)))
	}
	if r.buyer == nil {
		r.set("buyer_name", code.cell(doc.TextValue(code.Debtor)))
	}
}

type assignment struct {
	seller, buyer *party
	score         float32
}

// assign chooses the pair of seller and buyer that scores best. Either may be missing.
func (r *reader) assign(all parties) {
	const leastSeller, leastBuyer = 0.7, 0.8
	var pairs []assignment
	for _, seller := range append(all, nil) {
		for _, buyer := range append(all, nil) {
			s, _ := seller.scores()
			_, b := buyer.scores()
			if seller != nil && buyer != nil && slices.Contains(buyer.clues, addressed) && !slices.Contains(buyer.clues, footer) {
				b = max(b, leastBuyer) // of two addresses, one is the buyer's
			}
			if (seller != buyer || seller == nil) && (seller == nil || s >= leastSeller) && (buyer == nil || b >= leastBuyer) {
				pairs = append(pairs, assignment{seller, buyer, s + b})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b assignment) int { return cmp.Compare(b.score, a.score) })
	r.seller, r.buyer = pairs[0].seller, pairs[0].buyer
	r.set("seller_name", r.nameCell(pairs, func(a assignment) *party { return a.seller }, func(c *clue) float32 { return c.seller }))
	r.set("buyer_name", r.nameCell(pairs, func(a assignment) *party { return a.buyer }, func(c *clue) float32 { return c.buyer }))
	r.doubtParties(all)
	if r.seller != nil && !r.Fields["seller_name"].Doubtful {
		r.readAddress(r.seller.address)
	}
}

// has reports whether any of the clues speaks of the party.
func (p *party) has(clues ...*clue) bool {
	return p != nil && slices.ContainsFunc(clues, func(c *clue) bool { return slices.Contains(p.clues, c) })
}

// nameCell is sure of a party if the best pair without it is clearly worse.
func (r *reader) nameCell(pairs []assignment, of func(assignment) *party, weight func(*clue) float32) doc.Cell {
	p := of(pairs[0])
	if p == nil {
		return doc.Cell{}
	}
	var own float32
	for _, c := range p.clues {
		own += weight(c)
	}
	rival := pairs[slices.IndexFunc(pairs, func(a assignment) bool { return of(a) != p })]
	strongest := slices.MaxFunc(p.clues, func(a, b *clue) int { return cmp.Compare(weight(a), weight(b)) })
	score := extract.Convincing * min(own/sureParty, (pairs[0].score-rival.score)/partyMargin)
	choice := extract.Choice{{At: p.name, Value: doc.TextValue(p.text), Score: min(score, 1), Reason: strongest.reason.With(), Proven: p.mentions > 1 || r.isSpelledAlike(p.name)}}
	if other := of(rival); other != nil {
		choice = append(choice, extract.Candidate{At: other.name, Value: doc.TextValue(other.text), Score: choice[0].Score / 2})
	}
	return choice.Cell()
}

func (r *reader) readAddress(a address) {
	text := func(at layout.Span, value string) doc.Cell {
		return extract.Choice{{At: at, Value: doc.TextValue(value), Score: 1, Reason: r.Fields["seller_name"].Reason}}.SureCell()
	}
	if m := addressPatterns().postcodeFirst.FindStringSubmatch(a.postal.Text()); m != nil {
		r.set("seller_street", text(a.street, a.street.Text()))
		r.set("seller_postcode", text(a.postal, m[2]))
		r.set("seller_city", text(a.postal, strings.TrimSpace(m[3])))
	}
	r.set("seller_country", text(a.postal, a.country))
}
