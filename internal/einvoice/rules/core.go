package rules

import (
	"slices"
	"strings"
	"unicode/utf8"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

var (
	backwards     = i18n.Define("rule_backwards", "{term} ends on {end}, before it starts on {start}.", "{term} endet am {end} und damit vor dem Beginn am {start}.")
	endless       = i18n.Define("rule_endless", "{term} has neither a start nor an end.", "{term} hat weder Beginn noch Ende.")
	twoTaxPoints  = i18n.Define("rule_two_tax_points", "{term} is given both as a date and as a code (BT-8).", "{term} ist zugleich als Datum und als Code (BT-8) angegeben.")
	unidentified  = i18n.Define("rule_unidentified", "The seller needs an identifier (BT-29), a registration number (BT-30) or a VAT id (BT-31).", "Der Verkäufer braucht eine Kennung (BT-29), eine Registernummer (BT-30) oder eine USt-IdNr. (BT-31).")
	payeeIsSeller = i18n.Define("rule_payee_is_seller", "A payee is named only if it is not the seller, but this one has the seller's name or identifier.", "Ein Zahlungsempfänger wird nur genannt, wenn er nicht der Verkäufer ist; dieser hat dessen Namen oder Kennung.")
	noPrefix      = i18n.Define("rule_no_prefix", `{term} is "{value}", which does not start with a country code.`, "{term} ist „{value}“ und beginnt nicht mit einem Ländercode.")
	wholeCard     = i18n.Define("rule_whole_card", "{term} shows more than ten characters; an invoice should not give away a card.", "{term} zeigt mehr als zehn Zeichen; eine Rechnung soll keine Karte preisgeben.")
	whenToPay     = i18n.Define("rule_when_to_pay", "{term} and payment terms (BT-20) are both missing, although something is to be paid.", "{term} und Zahlungsbedingungen (BT-20) fehlen, obwohl etwas zu zahlen ist.")
)

func (c *checker) header() {
	c.needValue("BR-01", "BT-24", c.Specification)
	c.needValue("BR-02", "BT-1", c.Number)
	c.needValue("BR-03", "BT-2", c.Issued.Text)
	c.needValue("BR-04", "BT-3", c.TypeCode)
	c.needValue("BR-05", "BT-5", c.Currency)
	c.listed("BR-CL-01", "BT-3", c.TypeCode, c.documentTypes())
	c.listed("BR-CL-04", "BT-5", c.Currency, currencies)
	c.listed("BR-CL-05", "BT-6", c.TaxCurrency, currencies)
	c.listed("BR-CL-06", "BT-8", c.TaxPointCode, bySyntax(c, ublTaxPoints, ciiTaxPoints))
	if c.TaxPoint.Given() && c.TaxPointCode.Given() {
		c.fail("BR-CO-03", "BT-7", c.TaxPoint.Origin, twoTaxPoints)
	}
	for _, note := range c.Notes {
		c.listed("BR-CL-08", "BT-21", note.Subject, noteSubjects)
	}
	c.inOrder("BR-29", "BG-14", c.Period)
	if !c.Syntax.IsUBL() || !c.TaxPointCode.Given() { // UBL keeps that code in the period
		c.bounded("BR-CO-19", "BG-14", c.Period)
	}
}

func (c *checker) documentTypes() *codeList {
	if c.Root.First("CreditNoteTypeCode") != nil {
		return ublCreditTypes
	}
	return bySyntax(c, ublInvoiceTypes, documentTypes)
}

// bySyntax chooses where the official rules for UBL and CII differ.
func bySyntax[T any](c *checker, inUBL, inCII T) T {
	if c.Syntax.IsUBL() {
		return inUBL
	}
	return inCII
}

func (c *checker) inOrder(rule string, term einvoice.Term, p einvoice.Period) {
	if p.Start.Valid() && p.End.Valid() && p.End.Day.Before(p.Start.Day) {
		c.fail(rule, term, p.Origin, backwards, "start", day(p.Start), "end", day(p.End))
	}
}

func (c *checker) bounded(rule string, term einvoice.Term, p einvoice.Period) {
	if p.Given() && !p.Start.Given() && !p.End.Given() {
		c.fail(rule, term, p.Origin, endless)
	}
}

func (c *checker) parties() {
	defer c.leave()
	seller, buyer, agent := &c.Seller, &c.Buyer, &c.TaxRepresentative

	c.enter(seller.Origin, 0)
	c.needValue("BR-06", "BT-27", seller.Name)
	c.need("BR-08", "BG-5", seller.Address.Origin)
	c.partyCountry("BR-09", "BT-40", seller.Address)
	c.needScheme("BR-62", "BT-34", seller.Endpoint)
	c.identifiers(seller, "BT-29", "BT-30", "BT-31", "BT-34")
	if seller.Given() && len(seller.IDs) == 0 && !seller.LegalID.Given() && !seller.VATID.Given() {
		c.fail("BR-CO-26", "BT-31", seller.Origin, unidentified)
	}

	c.enter(buyer.Origin, 0)
	c.needValue("BR-07", "BT-44", buyer.Name)
	c.need("BR-10", "BG-8", buyer.Address.Origin)
	c.partyCountry("BR-11", "BT-55", buyer.Address)
	c.needScheme("BR-63", "BT-49", buyer.Endpoint)
	c.identifiers(buyer, "BT-46", "BT-47", "BT-48", "BT-49")

	if c.enter(c.Payee.Origin, 0); c.Payee.Given() {
		c.need("BR-17", "BT-59", c.Payee.Name.Origin)
		if c.paysSeller() {
			c.fail("BR-17", "BT-59", c.Payee.Origin, payeeIsSeller)
		}
		c.identifiers(&c.Payee, "BT-60", "BT-61", "BT-60", "BT-60")
	}

	if c.enter(agent.Origin, 0); agent.Given() {
		c.needValue("BR-18", "BT-62", agent.Name)
		c.need("BR-19", "BG-12", agent.Address.Origin)
		c.country("BR-20", "BT-69", agent.Address)
		c.needInCIIValue("BR-56", "BT-63", agent.VATID)
		c.identifiers(agent, "BT-62", "BT-62", "BT-63", "BT-62")
	}

	if to := c.Delivery.Address; to.Given() {
		c.enter(to.Origin, 0)
		c.needInCIIValue("BR-57", "BT-80", to.Country)
		c.listed("BR-CL-14", "BT-80", to.Country, countries)
	}
	c.listed("BR-CL-26", "BT-71", c.Delivery.Location.Scheme, organisations)
}

// needInCIIValue demands an element, which UBL's rule lets be empty and CII's does not.
func (c *checker) needInCIIValue(rule string, term einvoice.Term, t einvoice.Text) {
	if !t.Given() || !t.Filled() && !c.Syntax.IsUBL() {
		c.fail(rule, term, t.Origin, missing)
	}
}

// partyCountry is for the seller and the buyer, whose country CII asks for even if there is no address.
func (c *checker) partyCountry(rule string, term einvoice.Term, address einvoice.Address) {
	if !c.Syntax.IsUBL() {
		c.need(rule, term, address.Origin)
	}
	c.country(rule, term, address)
}

func (c *checker) country(rule string, term einvoice.Term, address einvoice.Address) {
	if address.Given() && !address.Country.Filled() {
		c.fail(rule, term, address.Origin, missing)
	}
	c.listed("BR-CL-14", term, address.Country, countries)
}

func (c *checker) identifiers(party *einvoice.Party, id, legal, vat, endpoint einvoice.Term) {
	for _, identifier := range party.IDs {
		c.listed("BR-CL-10", id, identifier.Scheme, organisations)
	}
	c.listed("BR-CL-11", legal, party.LegalID.Scheme, organisations)
	c.listed("BR-CL-25", endpoint, party.Endpoint.Scheme, endpoints)
	c.vatPrefix(vat, party.VATID)
}

func (c *checker) vatPrefix(term einvoice.Term, id einvoice.Text) {
	const greece = "EL"
	if prefix := id.Value[:min(2, len(id.Value))]; id.Filled() && prefix != greece && !countries.has(prefix) {
		c.fail("BR-CO-09", term, id.Origin, noPrefix, "value", shown(id.Value))
	}
}

func (c *checker) paysSeller() bool {
	same := func(a, b einvoice.Text) bool { return a.Filled() && a.Value == b.Value }
	sellerIDs := map[string]bool{}
	for _, id := range c.Seller.IDs {
		sellerIDs[id.Value] = c.Syntax.IsUBL() || !id.Scheme.Given()
	}
	return same(c.Payee.Name, bySyntax(c, c.Seller.TradingName, c.Seller.Name)) ||
		!c.Syntax.IsUBL() && same(c.Payee.LegalID.Text, c.Seller.LegalID.Text) ||
		slices.ContainsFunc(c.Payee.IDs, func(id einvoice.ID) bool { return sellerIDs[id.Value] })
}

// The means of payment (BT-81) that rules name.
const (
	creditTransfer = "30"
	directDebit    = "49"
	sepaTransfer   = "58"
	sepaDebit      = "59"
)

const shownOfCard = 10

func (c *checker) payment() {
	for _, means := range c.Means {
		c.enter(means.Origin, 0)
		c.need("BR-49", "BT-81", means.Code.Origin)
		c.listed("BR-CL-16", "BT-81", means.Code, paymentMeans)
		if means.Code.Value == creditTransfer || means.Code.Value == sepaTransfer {
			c.need(bySyntax(c, "BR-61", "CII-SR-470"), "BT-84", means.Transfer.Account.Origin)
			if means.Transfer.Given() {
				if !c.Syntax.IsUBL() {
					c.need("BR-61", "BT-84", means.Transfer.Account.Origin)
				}
				c.needValue("BR-50", "BT-84", means.Transfer.Account)
			}
		}
		if utf8.RuneCountInString(means.Card.Number.Value) > shownOfCard {
			c.fail("BR-51", "BT-87", means.Card.Number.Origin, wholeCard)
		}
	}
	c.leave()
	hasTerms := slices.ContainsFunc(c.Terms, func(t einvoice.Terms) bool { return t.Note.Given() })
	credit := c.Syntax == einvoice.UBLCreditNote || einvoice.IsCredit(c.TypeCode.Value)
	if c.Totals.Due.Exact.IsPositive() && !credit && !c.Due.Given() && !hasTerms {
		c.fail("BR-CO-25", "BT-9", c.Totals.Due.Origin, whenToPay)
	}
}

func (c *checker) documents() {
	defer c.leave()
	for _, earlier := range c.Preceding {
		c.enter(earlier.Origin, 0)
		c.needInCIIValue("BR-55", "BT-25", earlier.Number)
	}
	for _, d := range c.Documents {
		c.enter(d.Origin, 0)
		c.needValue("BR-52", "BT-122", d.ID.Text)
		c.listed("BR-CL-24", "BT-125", d.Media, mediaTypes)
		c.object("BT-18", d)
	}
}

func (c *checker) object(term einvoice.Term, d einvoice.Document) {
	if d.TypeCode.Value == einvoice.InvoicedObject {
		c.listed("BR-CL-07", term, d.ID.Scheme, referenceTypes)
	}
}

// adjustmentRules are the ids and terms under which the same demands are made
// of allowances and of charges, on the invoice and on a line.
type adjustmentRules struct {
	amount, reason, reasonAgain, category, cents, baseCents, code string

	amountTerm, baseTerm, percentTerm, reasonTerm, codeTerm, categoryTerm einvoice.Term
}

var (
	onInvoice = map[einvoice.Direction]*adjustmentRules{
		einvoice.Allowance: {"BR-31", "BR-33", "BR-CO-21", "BR-32", "BR-DEC-01", "BR-DEC-02", "BR-CL-19", "BT-92", "BT-93", "BT-94", "BT-97", "BT-98", "BT-95"},
		einvoice.Charge:    {"BR-36", "BR-38", "BR-CO-22", "BR-37", "BR-DEC-05", "BR-DEC-06", "BR-CL-20", "BT-99", "BT-100", "BT-101", "BT-104", "BT-105", "BT-102"},
	}
	onLine = map[einvoice.Direction]*adjustmentRules{
		einvoice.Allowance: {"BR-41", "BR-42", "BR-CO-23", "", "BR-DEC-24", "BR-DEC-25", "BR-CL-19", "BT-136", "BT-137", "BT-138", "BT-139", "BT-140", "BT-95"},
		einvoice.Charge:    {"BR-43", "BR-44", "BR-CO-24", "", "BR-DEC-27", "BR-DEC-28", "BR-CL-20", "BT-141", "BT-142", "BT-143", "BT-144", "BT-145", "BT-102"},
	}
)

// eachAdjustment visits the allowances and charges of the invoice and of its lines.
func (c *checker) eachAdjustment(visit func(*einvoice.Adjustment, *adjustmentRules)) {
	defer c.leave()
	within := func(all []einvoice.Adjustment, rules map[einvoice.Direction]*adjustmentRules, row int) {
		for i := range all {
			if a := &all[i]; a.Direction != 0 {
				c.enter(a.Origin, row)
				visit(a, rules[a.Direction])
			}
		}
	}
	within(c.Adjustments, onInvoice, 0)
	for i := range c.Lines {
		within(c.Lines[i].Adjustments, onLine, i+1)
	}
}

func (c *checker) adjustments() {
	c.eachAdjustment(func(a *einvoice.Adjustment, r *adjustmentRules) {
		c.need(r.amount, r.amountTerm, a.Amount.Origin)
		c.inCents(r.cents, r.amountTerm, a.Amount)
		c.inCents(r.baseCents, r.baseTerm, a.Base)
		c.need(r.reason, r.reasonTerm, a.Reason.Or(a.ReasonCode).Origin)
		c.need(r.reasonAgain, r.reasonTerm, a.Reason.Or(a.ReasonCode).Origin)
		c.listed(r.code, r.codeTerm, a.ReasonCode, reasons[a.Direction])
		c.listed("BR-CL-17", r.categoryTerm, a.Tax.Category, taxCategories)
		if r.category != "" {
			c.need(r.category, r.categoryTerm, c.vat(a.Tax).Category.Origin)
		}
	})
}

// vat returns the tax if the rules for VAT apply to it, and else none.
func (c *checker) vat(t einvoice.Tax) einvoice.Tax {
	if t.IsVAT() || c.profile.extended {
		return t
	}
	return einvoice.Tax{}
}

func (c *checker) lines() {
	if len(c.Lines) == 0 {
		c.fail("BR-16", "BG-25", einvoice.Origin{}, missing)
	}
	defer c.leave()
	for i := range c.Lines {
		line := &c.Lines[i]
		c.enter(line.Origin, i+1)
		c.needValue("BR-21", "BT-126", line.ID)
		c.inCents("BR-DEC-23", "BT-131", line.Net)
		c.inOrder("BR-30", "BG-26", line.Period)
		c.bounded("BR-CO-20", "BG-26", line.Period)
		c.object("BT-128", line.Object)
		c.listed("BR-CL-18", "BT-151", line.Tax.Category, taxCategories)
		c.listed("BR-CL-23", "BT-130", line.Quantity.Unit, units)
		c.listed("BR-CL-23", "BT-150", line.Price.Per.Unit, units)
		c.item(&line.Item)
		if c.counts(line) {
			c.billed(line)
		}
	}
}

// counts reports whether the line is part of the totals.
func (c *checker) counts(line *einvoice.Line) bool {
	return line.Kind == einvoice.Detail || !c.profile.extended
}

func (c *checker) billed(line *einvoice.Line) {
	c.need("BR-22", "BT-129", line.Quantity.Origin)
	c.need("BR-23", "BT-130", line.Quantity.Unit.Origin)
	c.need("BR-24", "BT-131", line.Net.Origin)
	c.needValue("BR-25", "BT-153", line.Item.Name)
	c.need("BR-26", "BT-146", line.Price.Net.Origin)
	c.need("BR-CO-04", "BT-151", c.vat(line.Tax).Category.Origin)
	if net := line.Price.Net; !net.Valid || net.Exact.IsNegative() {
		c.fail("BR-27", "BT-146", net.Origin, negative, "value", shown(net.Value))
	}
	if gross := line.Price.Gross; gross.Exact.IsNegative() {
		c.fail("BR-28", "BT-148", gross.Origin, negative, "value", gross.Value)
	}
}

func (c *checker) item(item *einvoice.Item) {
	c.needScheme("BR-64", "BT-157", item.StandardID)
	c.listed("BR-CL-21", "BT-157", item.StandardID.Scheme, organisations)
	c.listed("BR-CL-15", "BT-159", item.Country, countries)
	for _, class := range item.Classes {
		c.needScheme("BR-65", "BT-158", class)
		c.listed("BR-CL-13", "BT-158", class.Scheme, itemClasses)
	}
	for _, attribute := range item.Attributes {
		c.need("BR-54", "BT-160", attribute.Name.Origin)
		c.need("BR-54", "BT-161", attribute.Value.Origin)
	}
}

// eachTaxRow visits the VAT breakdown, in whichever currency.
func (c *checker) eachTaxRow(visit func(*einvoice.TaxRow)) {
	defer c.leave()
	for _, total := range c.TaxTotals {
		for i := range total.Rows {
			c.enter(total.Rows[i].Origin, i+1)
			visit(&total.Rows[i])
		}
	}
}

func (c *checker) breakdown() {
	if len(c.Breakdown()) == 0 {
		c.fail("BR-CO-18", "BG-23", einvoice.Origin{}, missing)
	}
	c.eachTaxRow(func(row *einvoice.TaxRow) {
		tax := c.vat(row.Tax)
		c.need("BR-45", "BT-116", row.Base.Origin)
		c.need("BR-46", "BT-117", row.Amount.Origin)
		c.need("BR-47", "BT-118", tax.Category.Origin)
		if tax.Category.Value != notSubject {
			c.need("BR-48", "BT-119", tax.Rate.Origin)
		}
		c.inCents("BR-DEC-19", "BT-116", row.Base)
		c.inCents("BR-DEC-20", "BT-117", row.Amount)
		c.listed(bySyntax(c, "BR-CL-17", "BR-CL-18"), "BT-118", row.Tax.Category, taxCategories)
		exemption := row.ReasonCode
		exemption.Value = strings.ToUpper(exemption.Value)
		c.listed("BR-CL-22", "BT-121", exemption, exemptions)
		c.taxAmount(row, tax.Rate)
	})
}
