package rules

import (
	"slices"
	"strings"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/i18n"
	"rohrpost/internal/xmlin"
)

var (
	missingAttribute = i18n.Define("rule_missing_attribute", "<{element}> lacks the attribute {attribute}.", "An <{element}> fehlt das Attribut {attribute}.")
	notAnotherName   = i18n.Define("rule_not_another_name", "{term} and the seller's name must both be given, and differ.", "{term} und der Name des Verkäufers müssen beide angegeben sein und sich unterscheiden.")
	otherVersion     = i18n.Define("rule_other_version", "The UBL version is {value} rather than 2.1.", "Die UBL-Version ist {value} statt 2.1.")
	notForObject     = i18n.Define("rule_not_for_object", "{term} does not go with the reference to an invoiced object (130).", "{term} passt nicht zum Verweis auf ein abgerechnetes Objekt (130).")
	strayDocument    = i18n.Define("rule_stray_document", "A document reference has a type code or a scheme only for an invoiced object (130) or a credit note's project (50).", "Ein Dokumentverweis hat Typcode oder Schema nur für ein abgerechnetes Objekt (130) oder das Projekt einer Gutschrift (50).")
)

// registers tests whether a party's tax scheme holds a number for VAT, or for another tax.
func registers(vat bool) func(*xmlin.Element) bool {
	return func(e *xmlin.Element) bool {
		return e.First("CompanyID") != nil && e.First("TaxScheme") != nil && strings.EqualFold(e.First("TaxScheme/ID").Value(), "VAT") == vat
	}
}

func isCreditor(party *xmlin.Element) bool {
	scheme, _ := party.First("ID").Attr("schemeID")
	return strings.EqualFold(scheme, "SEPA")
}

var (
	forVAT      = registers(true)
	forOtherTax = registers(false)

	onceInDocument = []count{
		{"01", "ContractDocumentReference/ID", nil}, {"02", "ReceiptDocumentReference/ID", nil}, {"03", "DespatchDocumentReference/ID", nil},
		{"04", "AdditionalDocumentReference", having("DocumentTypeCode", einvoice.InvoicedObject)},
		{"05", "PaymentTerms/Note", nil}, {"08", "InvoicePeriod", nil}, {"24", "Delivery", nil}, {"39", "ProjectReference/ID", nil},
		{"45", "PaymentMeans/PaymentDueDate", nil}, {"49", "InvoicePeriod/DescriptionCode", nil},
		{"46", "PaymentMeans/PaymentMeansCode", func(e *xmlin.Element) bool { _, named := e.Attr("name"); return named }},
		{"54", "PaymentMeans/CardAccount", nil}, {"55", "PaymentMeans/PaymentMandate", nil}, {"56", "OriginatorDocumentReference/ID", nil},
	}
	onceInLine = []count{
		{"34", "Note", nil}, {"35", "OrderLineReference/LineID", nil}, {"36", "InvoicePeriod", nil}, {"37", "Price/AllowanceCharge/Amount", nil},
		{"48", "Item/ClassifiedTaxCategory", nil}, {"50", "Item/Description", nil}, {"52", "DocumentReference", nil},
	}
	ublCounts = &counts{prefix: "UBL-SR-", atLeastOnce: map[string][]count{
		"InvoiceLine":      {{"48", "Item/ClassifiedTaxCategory", nil}},
		"CreditNoteLine":   {{"48", "Item/ClassifiedTaxCategory", nil}},
		"BillingReference": {{"07", "InvoiceDocumentReference/ID", nil}},
		"PartyTaxScheme":   {{"53", "CompanyID", nil}, {"53", "TaxScheme/ID", nil}},
	}, atMostOnce: map[string][]count{
		"Invoice": onceInDocument, "CreditNote": onceInDocument, "InvoiceLine": onceInLine, "CreditNoteLine": onceInLine,
		"AccountingSupplierParty": {
			{"09", "Party/PartyLegalEntity/RegistrationName", nil}, {"10", "Party/PartyName/Name", nil}, {"11", "Party/PartyLegalEntity/CompanyID", nil},
			{"12", "Party/PartyTaxScheme", forVAT}, {"13", "Party/PartyTaxScheme", forOtherTax}, {"14", "Party/PartyLegalEntity/CompanyLegalForm", nil},
		},
		"AccountingCustomerParty": {
			{"15", "Party/PartyLegalEntity/RegistrationName", nil}, {"16", "Party/PartyIdentification/ID", nil},
			{"17", "Party/PartyLegalEntity/CompanyID", nil}, {"18", "Party/PartyTaxScheme", forVAT}, {"40", "Party/PartyName/Name", nil},
		},
		"PayeeParty": {
			{"19", "PartyName/Name", nil}, {"21", "PartyLegalEntity/CompanyID", nil},
			{"20", "PartyIdentification", func(e *xmlin.Element) bool { return !isCreditor(e) }},
		},
		"TaxRepresentativeParty":      {{"22", "PartyName/Name", nil}, {"23", "PartyTaxScheme", forVAT}},
		"BillingReference":            {{"06", "InvoiceDocumentReference", nil}},
		"Delivery":                    {{"25", "DeliveryParty/PartyName/Name", nil}},
		"PaymentMeans":                {{"26", "PaymentID", nil}, {"27", "PaymentMeansCode", nil}, {"28", "PaymentMandate/ID", nil}},
		"TaxSubtotal":                 {{"32", "TaxCategory/TaxExemptionReason", nil}},
		"AdditionalDocumentReference": {{"33", "DocumentDescription", nil}},
		"PostalAddress":               {{"51", "AddressLine", nil}},
		"Address":                     {{"51", "AddressLine", nil}},
	}}
)

// ublSyntax runs the official rules about how the standard is written in UBL.
func (c *checker) ublSyntax() {
	c.countWithin(c.Root, ublCounts)
	c.ublElement(c.Root)
	c.ublPlaces(c.Root)
	const taxSchemes = 2 // VAT and one other
	c.atMost("UBL-SR-42", taxSchemes, slices.Collect(c.Root.All("AccountingSupplierParty/Party/PartyTaxScheme")))
	creditors := slices.AppendSeq(slices.Collect(c.Root.All("AccountingSupplierParty/Party/PartyIdentification")), c.Root.All("PayeeParty/PartyIdentification"))
	c.atMost("UBL-SR-29", 1, slices.DeleteFunc(creditors, func(e *xmlin.Element) bool { return !isCreditor(e) }))
	c.allAlike("UBL-SR-44", "BT-83", "PaymentMeans/PaymentID")
	c.allAlike("UBL-SR-47", "BT-81", "PaymentMeans/PaymentMeansCode")
	if payee, seller := c.Payee.Name, c.Seller.Name; c.Payee.Given() && (!payee.Given() || !seller.Given() || payee.Value == seller.Value) {
		for _, rule := range []string{"UBL-SR-19", "UBL-SR-20", "UBL-SR-21"} {
			c.fail(rule, "BT-59", c.Payee.Origin, notAnotherName)
		}
	}
	if version := c.Root.First("UBLVersionID"); version != nil && version.Value() != "2.1" {
		c.fail("UBL-CR-002", "", at(version), otherVersion, "value", shown(version.Value()))
	}
	for _, d := range c.Documents {
		c.ublReference(d)
	}
	c.subjectsInNotes()
}

func (c *checker) ublReference(d einvoice.Document) {
	if d.TypeCode.Value == einvoice.InvoicedObject {
		if attached := d.Content.Or(d.URL); attached.Given() {
			c.fail("UBL-CR-666", "BT-125", attached.Origin, notForObject)
		}
		if d.Description.Given() {
			c.fail("UBL-CR-673", "BT-123", d.Description.Origin, notForObject)
		}
		return
	}
	if d.ID.Scheme.Given() {
		c.fail("UBL-CR-665", "", d.Origin, strayDocument)
	}
	if project := d.TypeCode.Value == "50" && c.Syntax == einvoice.UBLCreditNote; !project && (d.TypeCode.Given() || d.ID.Scheme.Given()) {
		c.fail("UBL-SR-43", "", d.Origin, strayDocument)
	}
}

func (c *checker) ublElement(e *xmlin.Element) {
	switch e.Name.Local {
	case ublExtensions:
		return
	case "EmbeddedDocumentBinaryObject":
		c.needAttribute("UBL-DT-06", e, "mimeCode")
		c.needAttribute("UBL-DT-07", e, "filename")
	case "AllowanceCharge":
		rule := "UBL-SR-30"
		if indicator := e.First("ChargeIndicator").Value(); indicator == "true" || indicator == "1" {
			rule = "UBL-SR-31"
		}
		c.atMost(rule, 1, slices.Collect(e.All("AllowanceChargeReason")))
	}
	for _, child := range e.Children {
		c.ublElement(child)
	}
}

func (c *checker) needAttribute(rule string, e *xmlin.Element, name string) {
	if _, given := e.Attr(name); !given {
		c.fail(rule, "", at(e), missingAttribute, "element", e.Name.Local, "attribute", name)
	}
}
