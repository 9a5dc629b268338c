package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
)

var (
	sellerUntaxed   = i18n.Define("rule_seller_untaxed", "The seller needs a VAT id (BT-31), a tax number (BT-32) or a tax representative (BG-11).", "Der Verkäufer braucht eine USt-IdNr. (BT-31), eine Steuernummer (BT-32) oder einen Steuervertreter (BG-11).")
	badDiscount     = i18n.Define("rule_bad_discount", `{term}: "{value}" is not written like #SKONTO#TAGE=14#PROZENT=2.00#.`, "{term}: „{value}“ ist nicht wie #SKONTO#TAGE=14#PROZENT=2.00# geschrieben.")
	unendedDiscount = i18n.Define("rule_unended_discount", "{term}: a line break must follow the last cash discount.", "{term}: Auf die letzte Skontoangabe muss ein Zeilenumbruch folgen.")
	illFormed       = i18n.Define("rule_ill_formed", `{term} is "{value}", which does not look like one.`, "{term} ist „{value}“ und hat nicht die übliche Form.")
	notAnIBAN       = i18n.Define("rule_not_an_iban", `{term} is "{value}", which is not a valid IBAN.`, "{term} ist „{value}“ und damit keine gültige IBAN.")
	sameFilename    = i18n.Define("rule_same_filename", `Two embedded files are both named "{value}".`, "Zwei eingebettete Dateien heißen „{value}“.")
	neededToPay     = i18n.Define("rule_needed_to_pay", "{term} is missing, which means of payment {code} calls for.", "{term} fehlt, ist aber bei Zahlungsart {code} nötig.")
	notForMeans     = i18n.Define("rule_not_for_means", "{term} does not go with means of payment {code}.", "{term} passt nicht zur Zahlungsart {code}.")
	notTheParts     = i18n.Define("rule_sum_parts", "{term} is {stated}, but its sub-lines add up to {computed}.", "{term} ist {stated}, die Unterpositionen ergeben aber {computed}.")
	otherPriceBase  = i18n.Define("rule_other_price_base", "{term} must be the same for the list price and the net price, and in the same unit.", "{term} muss bei Listenpreis und Nettopreis gleich sein, auch in der Einheit.")
	noSubLines      = i18n.Define("rule_no_sub_lines", "XRechnung has sub-lines only in UBL.", "Unterpositionen kennt XRechnung nur in UBL.")
	otherCurrency   = i18n.Define("rule_other_currency", "{term} is not in the invoice's currency.", "{term} ist nicht in der Rechnungswährung angegeben.")
)

var (
	xrechnungTypes = newList("XRechnung (326, 380, 381, 384, 389, 875, 876, 877)", "326 380 381 384 389 875..877")
	xrechnungIDs   = newList("XRechnung 3.0", xrechnungID+" "+extensionID+" "+vehiclesID)

	discountLine = regexp.MustCompile(`^#SKONTO#TAGE=\d+#PROZENT=\d+\.\d\d#(BASISBETRAG=-?\d+\.\d\d#)?$`)
	phoneNumber  = regexp.MustCompile(`\d\D*\d\D*\d`)
	mailAddress  = regexp.MustCompile(`^[^@\s]+@[^@\s.]+(\.[^@\s.]+)+$`)
	absoluteURL  = regexp.MustCompile(`(?i)^[a-z][a-z\d+.-]+:`)
)

// xrechnungLevels are the standard's rules that KoSIT's validator weighs otherwise.
var xrechnungLevels = map[string]doc.Level{
	"BR-CL-21": doc.Warning, "BR-CL-23": doc.Warning, "UBL-CR-646": doc.Error,
	"CII-SR-452": doc.Error, "CII-SR-453": doc.Error, "CII-SR-454": doc.Error,
}

const correction = "384"

// xrechnung runs Germany's rules on top of the standard's.
func (c *checker) xrechnung() {
	c.needValue("BR-DE-15", "BT-10", c.BuyerReference)
	c.listed("BR-DE-17", "BT-3", c.TypeCode, xrechnungTypes)
	c.listed("BR-DE-21", "BT-24", c.Specification, xrechnungIDs)
	if c.TypeCode.Value == correction && len(c.Preceding) == 0 {
		c.fail("BR-DE-26", "BT-25", c.TypeCode.Origin, missing)
	}
	c.locatable(c.Seller.Address, "BR-DE-3", "BT-37", "BR-DE-4", "BT-38")
	c.locatable(c.Buyer.Address, "BR-DE-8", "BT-52", "BR-DE-9", "BT-53")
	c.locatable(c.Delivery.Address, "BR-DE-10", "BT-77", "BR-DE-11", "BT-78")
	c.reachable()
	c.taxable()
	c.eachTaxRow(func(row *einvoice.TaxRow) { c.needValue("BR-DE-14", "BT-119", row.Tax.Rate.Text) })
	c.payable()
	for _, terms := range c.Terms {
		c.discountLines(terms)
	}
	c.supportingDocuments()
	c.priceBases()
}

func (c *checker) supportingDocuments() {
	named := map[string]bool{}
	for _, d := range c.Documents {
		if d.Filename.Given() && named[d.Filename.Value] {
			c.fail("BR-DE-22", "BT-125", d.Filename.Origin, sameFilename, "value", shown(d.Filename.Value))
		}
		named[d.Filename.Value] = d.Filename.Given()
		if d.URL.Given() {
			c.shaped("BR-TMP-2", "BT-124", d.URL, absoluteURL)
		}
	}
}

// priceBases is for CII, which has the quantity that a price is for beside each of the two prices.
func (c *checker) priceBases() {
	for prices := range c.Root.All(ciiLines + "SpecifiedLineTradeAgreement") {
		gross, net := prices.First("GrossPriceProductTradePrice/BasisQuantity"), prices.First("NetPriceProductTradePrice/BasisQuantity")
		grossUnit, inGross := gross.Attr("unitCode")
		netUnit, inNet := net.Attr("unitCode")
		if gross != nil && net != nil && gross.Value() != net.Value() || inGross && inNet && grossUnit != netUnit {
			c.fail("BR-TMP-3", "BT-149", at(net), otherPriceBase)
		}
	}
}

func (c *checker) locatable(address einvoice.Address, cityRule string, city einvoice.Term, postcodeRule string, postcode einvoice.Term) {
	defer c.leave()
	if c.enter(address.Origin, 0); address.Given() {
		c.needValue(cityRule, city, address.City)
		c.needValue(postcodeRule, postcode, address.Postcode)
	}
}

func (c *checker) reachable() {
	defer c.leave()
	contact := c.Seller.Contact
	c.enter(c.Seller.Origin, 0)
	c.need("BR-DE-2", "BG-6", contact.Origin)
	if c.enter(contact.Origin, 0); contact.Given() {
		c.needValue("BR-DE-5", "BT-41", contact.Name)
		c.needValue("BR-DE-6", "BT-42", contact.Phone)
		c.needValue("BR-DE-7", "BT-43", contact.Mail)
		c.shaped("BR-DE-27", "BT-42", contact.Phone, phoneNumber)
		c.shaped("BR-DE-28", "BT-43", contact.Mail, mailAddress)
	}
}

func (c *checker) shaped(rule string, term einvoice.Term, t einvoice.Text, shape *regexp.Regexp) {
	if !shape.MatchString(t.Value) {
		c.fail(rule, term, t.Origin, illFormed, "value", shown(t.Value))
	}
}

func (c *checker) taxable() {
	if c.Seller.VATID.Filled() || c.Seller.TaxNumber.Filled() || c.TaxRepresentative.Given() {
		return
	}
	subject := func(t einvoice.Tax) bool {
		k, known := categoryOf(t)
		return known && k.code != notSubject
	}
	if slices.ContainsFunc(c.Lines, func(l einvoice.Line) bool { return subject(l.Tax) }) ||
		slices.ContainsFunc(c.Adjustments, func(a einvoice.Adjustment) bool { return subject(a.Tax) }) {
		c.fail("BR-DE-16", "BT-31", c.Seller.Origin, sellerUntaxed)
	}
}

// paymentRules gives each means of payment the rule that demands its group and bars the others.
var paymentRules = map[string]string{
	creditTransfer: "BR-DE-23", sepaTransfer: "BR-DE-23", "48": "BR-DE-24", "54": "BR-DE-24", "55": "BR-DE-24", sepaDebit: "BR-DE-25",
}

func (c *checker) payable() {
	if len(c.Means) == 0 {
		c.fail("BR-DE-1", "BG-16", einvoice.Origin{}, missing)
	}
	var debit einvoice.Debit
	for _, means := range c.Means {
		c.enter(means.Origin, 0)
		c.oneWayToPay(means)
		switch means.Code.Value {
		case sepaTransfer:
			c.iban("BR-DE-19", "BT-84", means.Transfer.Account)
		case sepaDebit:
			c.iban("BR-DE-20", "BT-91", means.Debit.Account)
		}
		if means.Debit.Given() && !debit.Account.Given() {
			debit = means.Debit
		}
	}
	if c.enter(debit.Origin, 0); debit.Given() {
		c.need("BR-DE-30", "BT-90", c.Creditor.Origin)
		c.need("BR-DE-31", "BT-91", debit.Account.Origin)
		// CII has no element for the group, so each rule there also asks for a second of its parts.
		if !c.Syntax.IsUBL() && !c.Mandate.Given() && c.Creditor.Given() != debit.Account.Given() {
			rule := "BR-DE-31"
			if c.Creditor.Given() {
				rule = "BR-DE-30"
			}
			c.need(rule, "BT-89", c.Mandate.Origin)
		}
	}
	c.leave()
}

func (c *checker) oneWayToPay(means einvoice.Means) {
	rule, ruled := paymentRules[means.Code.Value]
	if !ruled {
		return
	}
	if bank := means.Transfer.BIC; rule == "BR-DE-25" && bank.Given() && !means.Transfer.Given() {
		c.fail(rule+"-b", "BT-86", bank.Origin, notForMeans, "code", means.Code.Value)
	}
	for _, group := range []struct {
		rule string
		term einvoice.Term
		at   einvoice.Origin
	}{{"BR-DE-23", "BG-17", means.Transfer.Origin}, {"BR-DE-24", "BG-18", means.Card.Origin}, {"BR-DE-25", "BG-19", means.Debit.Origin}} {
		switch wanted := group.rule == rule; {
		case wanted && !group.at.Given():
			c.fail(rule+"-a", group.term, group.at, neededToPay, "code", means.Code.Value)
		case !wanted && group.at.Given():
			c.fail(rule+"-b", group.term, group.at, notForMeans, "code", means.Code.Value)
		}
	}
}

func (c *checker) iban(rule string, term einvoice.Term, account einvoice.Text) {
	if !checkdigit.IBAN(account.Value) {
		c.fail(rule, term, account.Origin, notAnIBAN, "value", shown(account.Value))
	}
}

func (c *checker) discountLines(terms einvoice.Terms) {
	for line := range strings.Lines(terms.Raw) {
		switch coded := strings.TrimSpace(line); {
		case !strings.HasPrefix(coded, "#"):
		case !discountLine.MatchString(coded):
			c.fail("BR-DE-18", "BT-20", terms.Note.Origin, badDiscount, "value", shown(coded))
		case !strings.HasSuffix(line, "\n"):
			c.fail("BR-DE-18", "BT-20", terms.Note.Origin, unendedDiscount)
		}
	}
}

// extension runs the rules for what the XRechnung extension adds.
func (c *checker) extension() {
	defer c.leave()
	for i := range c.Lines {
		c.enter(c.Lines[i].Origin, i+1)
		c.parts(&c.Lines[i])
	}
	if parent := c.Root.First(ciiLines + "AssociatedDocumentLineDocument/ParentLineID"); parent != nil {
		c.fail("BR-DEX-15", "", at(parent), noSubLines)
	}
	for _, claim := range c.ThirdParty {
		c.enter(claim.Origin, 0)
		c.needValue("BR-DEX-10", "BT-DEX-001", claim.Kind)
		c.needValue("BR-DEX-11", "BT-DEX-002", claim.Amount.Text)
		c.needValue("BR-DEX-12", "BT-DEX-003", claim.Description)
		c.inCents("BR-DEX-13", "BT-DEX-002", claim.Amount)
		if claim.Amount.Unit.Value != c.Currency.Value {
			c.fail("BR-DEX-14", "BT-DEX-002", claim.Amount.Origin, otherCurrency)
		}
	}
}

func (c *checker) parts(line *einvoice.Line) {
	var total decimal.Decimal
	for i := range line.Parts {
		part := &line.Parts[i]
		total = total.Add(part.Net.Exact)
		if !part.Tax.Given() {
			c.fail("BR-DEX-03", "BT-151", part.Origin, missing)
		}
		c.parts(part)
	}
	if len(line.Parts) > 0 && !total.Equal(line.Net.Exact) {
		c.fail("BR-DEX-02", "BT-131", line.Net.Origin, notTheParts, "stated", shown(line.Net.Value), "computed", money(total))
	}
}
