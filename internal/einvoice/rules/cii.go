package rules

import (
	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

var (
	notVAT       = i18n.Define("rule_not_vat", `The kind of tax is "{value}"; EN 16931 knows only VAT.`, "Die Steuerart ist „{value}“; die EN 16931 kennt nur VAT.")
	notBoth      = i18n.Define("rule_not_both", "<{parent}> has <{one}> or <{other}>, but not both.", "In <{parent}> steht <{one}> oder <{other}>, aber nicht beides.")
	notADiscount = i18n.Define("rule_not_a_discount", "What is applied to a price must be marked as an allowance and have an amount.", "Was auf einen Preis angewandt wird, muss als Nachlass gekennzeichnet sein und einen Betrag haben.")
	onlyForType  = i18n.Define("rule_only_for_type", "{term} is only for a referenced document of type {code}.", "{term} gibt es nur bei einem Dokumentverweis vom Typ {code}.")
)

// supportingDocument is the type code of BG-24.
const supportingDocument = "916"

var referenceKinds = newList("EN 16931 (50, 130, 916)", "50 130 916")

var ciiCounts = &counts{prefix: "CII-SR-", atLeastOnce: map[string][]count{
	"ExchangedDocumentContext":        {{"009", "GuidelineSpecifiedDocumentContextParameter", nil}, {"010", "GuidelineSpecifiedDocumentContextParameter/ID", nil}},
	"ExchangedDocument":               {{"014", "TypeCode", nil}},
	"ApplicableProductCharacteristic": {{"069", "Description", nil}, {"072", "Value", nil}},
	"OriginTradeCountry":              {{"090", "ID", nil}},
	"SpecifiedLineTradeAgreement":     {{"439", "NetPriceProductTradePrice/ChargeAmount", nil}},
	"SpecifiedLineTradeSettlement":    {{"454", "ApplicableTradeTax", nil}},
	"SpecifiedTradeAllowanceCharge":   {{"463", "ChargeIndicator", nil}},
}, atMostOnce: map[string][]count{
	"ExchangedDocumentContext": {
		{"003", "BusinessProcessSpecifiedDocumentContextParameter", nil},
		{"009", "GuidelineSpecifiedDocumentContextParameter", nil}, {"010", "GuidelineSpecifiedDocumentContextParameter/ID", nil},
	},
	"ExchangedDocument":               {{"014", "TypeCode", nil}},
	"IncludedNote":                    {{"030", "Content", nil}},
	"AssociatedDocumentLineDocument":  {{"039", "IncludedNote", nil}, {"040", "IncludedNote/Content", nil}},
	"ApplicableProductCharacteristic": {{"069", "Description", nil}, {"072", "Value", nil}},
	"OriginTradeCountry":              {{"090", "ID", nil}},
	"NetPriceProductTradePrice":       {{"439", "ChargeAmount", nil}, {"441", "ChargeAmount", nil}},
	"AppliedTradeAllowanceCharge":     {{"440", "ActualAmount", nil}},
	"SpecifiedTradeAllowanceCharge":   {{"472", "CategoryTradeTax", nil}, {"473", "ActualAmount", nil}},
	"SpecifiedLineTradeSettlement": {
		{"454", "ApplicableTradeTax", nil}, {"474", "AdditionalReferencedDocument", having("TypeCode", einvoice.InvoicedObject)},
	},
	"ApplicableHeaderTradeAgreement": {
		{"457", "AdditionalReferencedDocument", having("TypeCode", "50")},
		{"458", "AdditionalReferencedDocument", having("TypeCode", einvoice.InvoicedObject)},
	},
	"SellerTradeParty":             {{"455", "DefinedTradeContact", nil}, {"459", "URIUniversalCommunication", nil}},
	"BuyerTradeParty":              {{"456", "DefinedTradeContact", nil}, {"460", "URIUniversalCommunication", nil}},
	"AdditionalReferencedDocument": {{"475", "Name", nil}, {"476", "AttachmentBinaryObject", nil}},
	"ApplicableHeaderTradeSettlement": {
		{"452", "SpecifiedTradePaymentTerms", nil}, {"453", "SpecifiedTradePaymentTerms/Description", nil},
		{"461", "ApplicableTradeTax/TaxPointDate", nil}, {"469", "PaymentReference", nil},
	},
	"SpecifiedTradeSettlementHeaderMonetarySummation": {
		{"477", "LineTotalAmount", nil}, {"478", "ChargeTotalAmount", nil}, {"479", "AllowanceTotalAmount", nil},
		{"480", "TaxBasisTotalAmount", nil}, {"481", "RoundingAmount", nil}, {"482", "GrandTotalAmount", nil},
		{"484", "TotalPrepaidAmount", nil}, {"487", "DuePayableAmount", nil},
	},
}}

// Where CII keeps the parts of an invoice.
const (
	ciiLines      = "SupplyChainTradeTransaction/IncludedSupplyChainTradeLineItem/"
	ciiAgreement  = "SupplyChainTradeTransaction/ApplicableHeaderTradeAgreement/"
	ciiDelivery   = "SupplyChainTradeTransaction/ApplicableHeaderTradeDelivery/"
	ciiSettlement = "SupplyChainTradeTransaction/ApplicableHeaderTradeSettlement/"
)

// ciiSyntax runs the official rules about how the standard is written in CII,
// where they go by a value rather than by a name alone.
func (c *checker) ciiSyntax() {
	c.countWithin(c.Root, ciiCounts)
	c.allAlike("CII-SR-462", "BT-8", ciiSettlement+"ApplicableTradeTax/DueDateTypeCode")
	c.allAlike("CII-SR-467", "BT-81", ciiSettlement+"SpecifiedTradeSettlementPaymentMeans/TypeCode")
	c.allAlike("CII-SR-468", "BT-82", ciiSettlement+"SpecifiedTradeSettlementPaymentMeans/Information")
	c.oneOf("CII-SR-449", c.Root.First(ciiDelivery+"ShipToTradeParty"), "ID", "GlobalID")
	c.oneOf("CII-SR-450", c.Root.First(ciiAgreement+"BuyerTradeParty"), "ID", "GlobalID")
	c.oneOf("CII-SR-451", c.Root.First(ciiSettlement+"PayeeTradeParty"), "ID", "GlobalID")
	c.oneOf("CII-SR-465", c.Root.First(ciiAgreement+"SellerTradeParty/DefinedTradeContact"), "PersonName", "DepartmentName")
	c.oneOf("CII-SR-466", c.Root.First(ciiAgreement+"BuyerTradeParty/DefinedTradeContact"), "PersonName", "DepartmentName")
	for _, d := range c.Documents {
		c.ciiReference(d)
	}
	for i := range c.Lines {
		c.ciiLine(&c.Lines[i])
	}
	c.eachAdjustment(func(a *einvoice.Adjustment, _ *adjustmentRules) { c.onlyVAT(a.Tax) })
	c.eachTaxRow(func(row *einvoice.TaxRow) { c.onlyVAT(row.Tax) })
}

func (c *checker) oneOf(rule string, parent *xmlin.Element, one, other string) {
	if second := parent.First(other); second != nil && parent.First(one) != nil {
		c.fail(rule, "", at(second), notBoth, "parent", parent.Name.Local, "one", one, "other", other)
	}
}

func (c *checker) ciiLine(line *einvoice.Line) {
	c.ciiReference(line.Object)
	c.onlyVAT(line.Tax)
	c.needScheme("CII-SR-046", "BT-157", line.Item.StandardID)
	for _, applied := range line.Price.Discounts {
		if applied.Direction != einvoice.Allowance || !applied.Amount.Given() {
			c.fail("CII-SR-119", "", applied.Origin, notADiscount)
		}
	}
}

func (c *checker) ciiReference(d einvoice.Document) {
	only := func(rule string, term einvoice.Term, t einvoice.Text, typeCode string) {
		if t.Given() && d.TypeCode.Value != typeCode {
			c.fail(rule, term, t.Origin, onlyForType, "code", typeCode)
		}
	}
	c.listed("CII-DT-018", "BT-122", d.TypeCode, referenceKinds)
	only("CII-DT-015", "BT-124", d.URL, supportingDocument)
	only("CII-DT-021", "BT-123", d.Description, supportingDocument)
	only("CII-DT-022", "BT-125", d.Content, supportingDocument)
	only("CII-DT-024", "BT-18", d.ID.Scheme, einvoice.InvoicedObject)
}

func (c *checker) onlyVAT(t einvoice.Tax) {
	if t.Scheme.Given() && t.Scheme.Value != "VAT" {
		c.fail("CII-DT-037", "", t.Scheme.Origin, notVAT, "value", shown(t.Scheme.Value))
	}
}
