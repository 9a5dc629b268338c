package rules_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/rules"
)

// element finds "Name(" or "Name attribute(", and ")", in the shorthand that [tags] expands.
var element = regexp.MustCompile(`(\w+)((?: \w+="[^"]*")*)\(|\)`)

// tags turns `A(b(1)C(d(2)))` into UBL, where a name that starts small is a leaf.
func tags(short string) string {
	var open []string
	return element.ReplaceAllStringFunc(short, func(match string) string {
		if match == ")" {
			name := open[len(open)-1]
			open = open[:len(open)-1]
			return "</" + name + ">"
		}
		m := element.FindStringSubmatch(match)
		name := "cac:" + m[1]
		if first := m[1][:1]; first == strings.ToLower(first) {
			name = "cbc:" + strings.ToUpper(first) + m[1][1:]
		}
		open = append(open, name)
		return "<" + name + m[2] + ">"
	})
}

// bothForms returns a fragment as an invoice and as a credit note.
func bothForms(short string) []string {
	head, _, _ := strings.Cut(ubl, "<cbc:")
	invoice := head + tags(short) + "</Invoice>"
	return []string{invoice, strings.NewReplacer(
		"<Invoice", "<CreditNote", "</Invoice>", "</CreditNote>", "Invoice-2", "CreditNote-2", "InvoiceLine", "CreditNoteLine",
		"InvoicedQ", "CreditedQ", "InvoiceTypeCode>380", "CreditNoteTypeCode>381", "InvoiceTypeCode", "CreditNoteTypeCode",
	).Replace(invoice)}
}

func levelOf(t *testing.T, xml, rule string) doc.Level {
	t.Helper()
	findings := check(t, xml).Findings
	if i := slices.IndexFunc(findings, func(f rules.Finding) bool { return f.Code == rule }); i >= 0 {
		return findings[i].Level
	}
	return ""
}

// choice marks where the passing and the failing form of a case differ: {passing|failing}.
var choice = regexp.MustCompile(`\{([^|}]*)\|([^}]*)\}`)

// judge tries each line of cases: the rules, a colon, and a fragment with choices.
func judge(t *testing.T, level doc.Level, cases string, forms func(string) []string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		ids, short, _ := strings.Cut(strings.TrimSpace(line), ": ")
		for rule := range strings.FieldsSeq(ids) {
			for side, want := range map[string]doc.Level{"$1": "", "$2": level} {
				for _, xml := range forms(choice.ReplaceAllString(short, side)) {
					if got := levelOf(t, xml, rule); got != want {
						t.Errorf("%s is %q, want %q, for %s", rule, got, want, choice.ReplaceAllString(short, side))
					}
				}
			}
		}
	}
}

func TestEachRuleOfTheStandard(t *testing.T) {
	judge(t, doc.Error, `
		BR-02: iD({1| })
		BR-11: AccountingCustomerParty(Party(PostalAddress(Country(identificationCode({DE|})))))
		BR-12: LegalMonetaryTotal({lineExtensionAmount(0)|})
		BR-15: LegalMonetaryTotal({payableAmount(0)|})
		BR-18: TaxRepresentativeParty(PartyName(name({A|})))
		BR-20: TaxRepresentativeParty(PostalAddress({Country(identificationCode(DE))|}))
		BR-21: InvoiceLine(iD({1|}))
		BR-23: InvoiceLine(invoicedQuantity{ unitCode="C62"|}(1))
		BR-24: InvoiceLine({lineExtensionAmount(0)|})
		BR-26: InvoiceLine(Price({priceAmount(0)|}))
		BR-28: InvoiceLine(Price(AllowanceCharge(baseAmount({0|-0.01}))))
		BR-30: InvoiceLine(InvoicePeriod(startDate(2026-01-02)endDate(2026-01-0{2|1})))
		BR-45: TaxTotal(TaxSubtotal({taxableAmount(0)|}))
		BR-46: TaxTotal(TaxSubtotal({taxAmount(0)|}))
		BR-48: TaxTotal(TaxSubtotal(TaxCategory(iD({O|E})TaxScheme(iD( vat )))))
		BR-50: PaymentMeans(paymentMeansCode(30)PayeeFinancialAccount(iD({1|})))
		BR-54: InvoiceLine(Item(AdditionalItemProperty(name(a){value()|})))
		BR-54: InvoiceLine(SubInvoiceLine(Item(AdditionalItemProperty({name(a)|}value(b)))))
		BR-56: TaxRepresentativeParty(PartyTaxScheme(companyID(DE1)TaxScheme(iD({VAT|TAX}))))
		BR-57: Delivery(DeliveryLocation(Address(Country({identificationCode()|}))))
		BR-61: PaymentMeans(paymentMeansCode({31|58}))
		BR-63: AccountingCustomerParty(Party(endpointID{ schemeID="EM"|}(a)))
		BR-64: InvoiceLine(Item(StandardItemIdentification(iD{ schemeID="0160"|}(1))))
		BR-B-01: InvoiceLine(Item(OriginCountry(identificationCode({IT|DE}))ClassifiedTaxCategory(iD(B)TaxScheme(iD(VAT)))))
		BR-B-02: InvoiceLine(Item(ClassifiedTaxCategory(iD(B)TaxScheme(iD(VAT)))))InvoiceLine(Item(ClassifiedTaxCategory(iD({B|S}))))
		BR-CL-01: invoiceTypeCode({380|38})
		BR-CL-04: documentCurrencyCode({ EUR |eur})
		BR-CL-06: InvoicePeriod(descriptionCode(35)descriptionCode({432|4}))
		BR-CL-08: note(#{AAI|AAH}#text)
		BR-CL-08: note(Order #{1234|123}# is shipped)
		BR-CL-11: TaxRepresentativeParty(PartyLegalEntity()PartyLegalEntity(companyID schemeID="{0088|88}"(1)))
		BR-CL-15: InvoiceLine(Item(OriginCountry(identificationCode({GR|EL}))))
		BR-CL-18: InvoiceLine(SubInvoiceLine(Item(ClassifiedTaxCategory(iD({S|AA})))))
		BR-CL-22: AllowanceCharge(TaxCategory(taxExemptionReasonCode({vatex-eu-ae|AE})))
		BR-CL-22: TaxTotal(TaxSubtotal(TaxCategory(taxExemptionReasonCode(VATEX-EU-{G|H}))))
		BR-CL-25: AccountingSupplierParty(Party(endpointID schemeID="{9930|9921}"(1)))
		BR-CL-26: Delivery(DeliveryLocation(iD schemeID="{0088|GLN}"(1)))
		BR-CO-04: InvoiceLine(Item(ClassifiedTaxCategory(iD(S))ClassifiedTaxCategory(iD(S)TaxScheme(iD({VAT|GST})))))
		BR-CO-09: Delivery(DeliveryParty(PartyTaxScheme(companyID({EL|}123)TaxScheme(iD(VAT)))))
		BR-CO-10: LegalMonetaryTotal(lineExtensionAmount({0.30|0.31}))InvoiceLine(lineExtensionAmount(0.1))InvoiceLine(lineExtensionAmount(0.2))
		BR-CO-11: AllowanceCharge(chargeIndicator(0)amount(0))LegalMonetaryTotal({allowanceTotalAmount(0)|})
		BR-CO-12: LegalMonetaryTotal(chargeTotalAmount({0|1}))
		BR-CO-15: documentCurrencyCode(EUR)TaxTotal(taxAmount currencyID="{EUR|SEK}"(1))LegalMonetaryTotal(taxExclusiveAmount(1)taxInclusiveAmount(2))
		BR-CO-19: InvoicePeriod({descriptionCode(3)|})
		BR-CO-22: AllowanceCharge(chargeIndicator(true){allowanceChargeReasonCode(FC)|})
		BR-CO-23: InvoiceLine(AllowanceCharge(chargeIndicator(false){allowanceChargeReason()|}))
		BR-CO-26: AccountingSupplierParty(Party(PartyTaxScheme(companyID(DE1)TaxScheme(iD({VAT|TAX})))))
		BR-DEC-01 BR-DEC-02: AllowanceCharge(chargeIndicator(false)amount(1.00{|0})baseAmount(1.00{|0}))
		BR-DEC-05 BR-DEC-06: AllowanceCharge(chargeIndicator(true)amount(1.00{|0})baseAmount(1.00{|0}))
		BR-DEC-09 BR-DEC-10 BR-DEC-11: LegalMonetaryTotal(lineExtensionAmount(1.00{|0})allowanceTotalAmount(1.00{|0})chargeTotalAmount(1.00{|0}))
		BR-DEC-12 BR-DEC-14 BR-DEC-16: LegalMonetaryTotal(taxExclusiveAmount(1.00{|0})taxInclusiveAmount(1.00{|0})prepaidAmount(1.00{|0}))
		BR-DEC-17 BR-DEC-18: LegalMonetaryTotal(payableRoundingAmount(1.00{|0})payableAmount(1.00{|0}))
		BR-DEC-13 BR-DEC-15: documentCurrencyCode(EUR)taxCurrencyCode(SEK)TaxTotal(taxAmount currencyID="EUR"(1.00{|1}))TaxTotal(taxAmount currencyID="SEK"(1.00{|1}))
		BR-DEC-19 BR-DEC-20: TaxTotal(TaxSubtotal(taxableAmount(1.00{|0})taxAmount(1.00{|0})))
		BR-DEC-23 BR-DEC-24 BR-DEC-25: InvoiceLine(lineExtensionAmount(1.00{|0})AllowanceCharge(chargeIndicator(false)amount(1.00{|0})baseAmount(1.00{|0})))
		BR-DEC-27 BR-DEC-28: InvoiceLine(AllowanceCharge(chargeIndicator(true)amount(1.00{|0})baseAmount(1.00{|0})))
		BR-IC-11: {InvoicePeriod(description(May))|}TaxTotal(TaxSubtotal(TaxCategory(iD(K)TaxScheme(iD(VAT)))))
		BR-O-11: TaxTotal(TaxSubtotal(TaxCategory(iD(O)TaxScheme(iD(VAT))))TaxSubtotal(TaxCategory(iD(S)TaxScheme(iD({GST|VAT})))))
		BR-O-12: TaxTotal(TaxSubtotal(TaxCategory(iD(O)TaxScheme(iD(VAT)))))InvoiceLine(Item(ClassifiedTaxCategory(iD({O|E})TaxScheme(iD(VAT)))))
		UBL-CR-666: AdditionalDocumentReference({|documentTypeCode(130)}Attachment(ExternalReference(uRI(a))))
		UBL-CR-673: AdditionalDocumentReference({|documentTypeCode(130)}documentDescription(a))
		UBL-DT-01: InvoiceLine(lineExtensionAmount(1.00{|1})Price(priceAmount(1.001)AllowanceCharge(amount(0.001))))
		UBL-DT-06: AdditionalDocumentReference(Attachment(embeddedDocumentBinaryObject{ mimeCode="text/csv"|}()))
		UBL-SR-07: BillingReference(InvoiceDocumentReference({iD(1)|}))
		UBL-SR-13: AccountingSupplierParty(Party(PartyTaxScheme(companyID(1)TaxScheme(iD(A)))PartyTaxScheme({|companyID(2)}TaxScheme(iD(B)))))
		UBL-SR-19 UBL-SR-20 UBL-SR-21: AccountingSupplierParty(Party(PartyLegalEntity(registrationName(A))))PayeeParty(PartyName(name({B|A})))
		UBL-SR-23: TaxRepresentativeParty(PartyTaxScheme(companyID(DE1)TaxScheme(iD(VAT)))PartyTaxScheme(companyID(DE2)TaxScheme(iD({TAX|VAT}))))
		UBL-SR-29: AccountingSupplierParty(Party(PartyIdentification(iD schemeID="SEPA"(1))))PayeeParty(PartyIdentification(iD{| schemeID="SEPA"}(1)))
		UBL-SR-42: AccountingSupplierParty(Party(PartyTaxScheme()PartyTaxScheme(){|PartyTaxScheme()}))
		UBL-SR-44: PaymentMeans(paymentID(a))PaymentMeans(paymentID({a|b}))
		UBL-SR-48: InvoiceLine(Item({ClassifiedTaxCategory()|}))
		UBL-SR-53: AccountingCustomerParty(Party(PartyTaxScheme({companyID(DE1)|}TaxScheme(iD(VAT)))))
	`, bothForms)
	judge(t, doc.Warning, `
		UBL-CR-001: {|UBLExtensions()}
		UBL-CR-002: uBLVersionID(2.{1|0})
		UBL-CR-012: {InvoiceLine(InvoicePeriod(startTime(1)))|InvoicePeriod(startTime(1))}
		UBL-CR-561: {|InvoiceLine}{InvoicePeriod|}(TaxTotal())
		UBL-CR-660: {Item(OriginCountry|Address(Country}(identificationCode listID="a"(DE)))
		UBL-CR-665: AdditionalDocumentReference(iD schemeID="AAA"(1){documentTypeCode(130)|})
		UBL-CR-679: InvoiceLine(Item(ClassifiedTaxCategory(iD{| schemeID="a"}(S))))
		UBL-DT-18: PaymentMeans({paymentMeansCode|paymentID} name="a"(1))
	`, bothForms)
	for i, attribute := range strings.Fields(`schemeName schemeAgencyName schemeDataURI schemeURI format unitCodeListIdentifier
		unitCodeListAgencyIdentifier unitCodeListAgencyName listAgencyName listName name languageID listURI listSchemeURI
		languageLocaleID uri currencyCodeListVersionID characterSetCode encodingCode schemeAgencyID listAgencyID`) {
		judge(t, doc.Warning, fmt.Sprintf(`UBL-DT-%02d: note{| %s="a"}(a)`, i+8, attribute), bothForms)
	}
}

// Each of these lets what is in brackets stand once, but not twice.
func TestEachLimitOnRepeats(t *testing.T) {
	twice := regexp.MustCompile(`\[(.*)\]`)
	judge(t, doc.Error, twice.ReplaceAllString(strings.NewReplacer("Seller(", "AccountingSupplierParty(", "Buyer(", "AccountingCustomerParty(").Replace(`
		UBL-SR-01: [ContractDocumentReference(iD(1))]
		UBL-SR-02: [ReceiptDocumentReference(iD(1))]
		UBL-SR-03: [DespatchDocumentReference(iD(1))]
		UBL-SR-04: [AdditionalDocumentReference(iD(1)documentTypeCode(130))]
		UBL-SR-05: [PaymentTerms(note(a))]
		UBL-SR-06: BillingReference([InvoiceDocumentReference()])
		UBL-SR-08 UBL-SR-49: [InvoicePeriod(descriptionCode(3))]
		UBL-SR-09 UBL-SR-11 UBL-SR-14: Seller(Party([PartyLegalEntity(registrationName(a)companyID(1)companyLegalForm(a))]))
		UBL-SR-10: Seller(Party([PartyName(name(a))]))
		UBL-SR-15 UBL-SR-17: Buyer(Party([PartyLegalEntity(registrationName(a)companyID(1))]))
		UBL-SR-16 UBL-SR-40: Buyer(Party([PartyIdentification(iD(1))PartyName(name(a))]))
		UBL-SR-22: TaxRepresentativeParty([PartyName(name(a))])
		UBL-SR-24: [Delivery()]
		UBL-SR-25: Delivery(DeliveryParty([PartyName(name(a))]))
		UBL-SR-26 UBL-SR-27 UBL-SR-28: PaymentMeans([paymentMeansCode(1)paymentID(a)PaymentMandate(iD(1))])
		UBL-SR-30: AllowanceCharge(chargeIndicator(false)[allowanceChargeReason(a)])
		UBL-SR-31: AllowanceCharge(chargeIndicator(true)[allowanceChargeReason(a)])
		UBL-SR-32: TaxTotal(TaxSubtotal(TaxCategory([taxExemptionReason(a)])))
		UBL-SR-33: AdditionalDocumentReference([documentDescription(a)])
		UBL-SR-34 UBL-SR-35 UBL-SR-36 UBL-SR-52: InvoiceLine([note(a)InvoicePeriod()OrderLineReference(lineID(1))DocumentReference()])
		UBL-SR-37: InvoiceLine(Price([AllowanceCharge(amount(1))]))
		UBL-SR-39 UBL-SR-56: [ProjectReference(iD(1))OriginatorDocumentReference(iD(1))]
		UBL-SR-45 UBL-SR-46 UBL-SR-54 UBL-SR-55: [PaymentMeans(paymentMeansCode name="a"(1)paymentDueDate(2026-01-01)CardAccount()PaymentMandate())]
		UBL-SR-48 UBL-SR-50: InvoiceLine(Item([description(a)ClassifiedTaxCategory()]))
		UBL-SR-51: Buyer(Party(PostalAddress([AddressLine()])))
	`), "$1{|$1}"), bothForms)
}

func TestTheTenRulesOfEachCategory(t *testing.T) {
	const cases = `
		P-01: {TaxTotal(TaxSubtotal(TaxCategory(KIND)))|}InvoiceLine(Item(ClassifiedTaxCategory(KIND)))
		P-01: AllowanceCharge(TaxCategory(KIND)){TaxTotal(TaxSubtotal(TaxCategory(KIND)))|}
		P-02: PARTIES InvoiceLine(Item(ClassifiedTaxCategory(KIND)))
		P-03: PARTIES AllowanceCharge(chargeIndicator(false)TaxCategory(KIND))
		P-04: PARTIES AllowanceCharge(chargeIndicator(true)TaxCategory(KIND))
		P-05: InvoiceLine(Item(ClassifiedTaxCategory(KIND {RATE|percent(-1)})))
		P-06: AllowanceCharge(chargeIndicator(false)TaxCategory(KIND {RATE|percent(-1)}))
		P-07: AllowanceCharge(chargeIndicator(true)TaxCategory(KIND {RATE|percent(-1)}))
		P-08: TaxTotal(TaxSubtotal(taxableAmount({100|101})TaxCategory(KIND RATE)))InvoiceLine(lineExtensionAmount(100)Item(ClassifiedTaxCategory(KIND RATE)))
		P-09: TaxTotal(TaxSubtotal(taxableAmount(0)taxAmount({0|1})TaxCategory(KIND RATE)))
		P-10: TaxTotal(TaxSubtotal(TaxCategory(KIND REASON)))`
	const (
		registered     = "Party(PartyTaxScheme(companyID(DE1)TaxScheme(iD(VAT))))"
		parties        = "AccountingSupplierParty(" + registered + ")AccountingCustomerParty(" + registered + ")"
		reason         = "taxExemptionReason(a)"
		taxed, untaxed = "percent(7)", "percent(0)"
	)
	needed, barred := func(s string) string { return "{" + s + "|}" }, func(s string) string { return "{|" + s + "}" }
	for _, k := range []struct{ code, prefix, rate, parties, reason string }{
		{"S", "S", taxed, needed(parties), barred(reason)}, {"L", "AF", taxed, needed(parties), barred(reason)},
		{"M", "AG", taxed, needed(parties), barred(reason)}, {"Z", "Z", untaxed, needed(parties), barred(reason)},
		{"E", "E", untaxed, needed(parties), needed(reason)}, {"AE", "AE", untaxed, needed(parties), needed(reason)},
		{"K", "IC", untaxed, needed(parties), needed(reason)}, {"G", "G", untaxed, needed(parties), needed(reason)},
		{"O", "O", "", barred(parties), needed(reason)},
	} {
		judge(t, doc.Error, strings.NewReplacer(
			"P-", "BR-"+k.prefix+"-", "KIND", "iD("+k.code+")TaxScheme(iD(VAT))", "RATE", k.rate, "PARTIES", k.parties, "REASON", k.reason,
		).Replace(cases), bothForms)
	}
}

func TestEachRuleOfXRechnung(t *testing.T) {
	german := func(short string) []string {
		return bothForms("customizationID(urn:cen.eu:en16931:2017" + xrechnung + ")" + short)
	}
	judge(t, doc.Error, `
		BR-DE-1: {PaymentMeans()|}
		BR-DE-2: AccountingSupplierParty(Party({Contact()|}))
		BR-DE-3 BR-DE-4: AccountingSupplierParty(Party(PostalAddress(cityName({a| })postalZone({1| }))))
		BR-DE-5 BR-DE-6 BR-DE-7: AccountingSupplierParty(Party(Contact({name(a)telephone(1)electronicMail(a)|})))
		BR-DE-8 BR-DE-9: AccountingCustomerParty(Party(PostalAddress({cityName(a)postalZone(1)|})))
		BR-DE-10 BR-DE-11: Delivery(DeliveryLocation({|Address()}))
		BR-DE-14: TaxTotal(TaxSubtotal(TaxCategory(iD(O){percent(0)|})))
		BR-DE-15: buyerReference({a| })
		BR-DE-16: InvoiceLine(Item(ClassifiedTaxCategory(iD({O|Z}))))
		BR-DE-18: PaymentTerms(note({a |}#skonto#))
		BR-DE-23-a: PaymentMeans(paymentMeansCode(30){PayeeFinancialAccount()|})
		BR-DE-23-b: PaymentMeans(paymentMeansCode(58){|CardAccount()})
		BR-DE-24-a BR-DE-24-b: PaymentMeans(paymentMeansCode(48){CardAccount()|PaymentMandate()})
		BR-DE-25-a BR-DE-25-b: PaymentMeans(paymentMeansCode(59){PaymentMandate()|CardAccount()})
		BR-DE-30: {PayeeParty(PartyIdentification(iD schemeID="SEPA"(1)))|}PaymentMeans(PaymentMandate())
		BR-DE-31: PaymentMeans(PaymentMandate({PayerFinancialAccount(iD(1))|}))
	`, german)
	judge(t, doc.Warning, `
		BR-DE-17: invoiceTypeCode({380|81})
		BR-DE-19: PaymentMeans(paymentMeansCode({30|58})PayeeFinancialAccount(iD(1)))
		BR-DE-20: PaymentMeans(paymentMeansCode(59)PaymentMandate(PayerFinancialAccount(iD(DE0{2|3}120300000000202051))))
		BR-DE-26: invoiceTypeCode(384){BillingReference(InvoiceDocumentReference())|}
		BR-DE-27 BR-DE-28: AccountingSupplierParty(Party(Contact(telephone(1-2{-3|})electronicMail(ab@cd{.de|.}))))
	`, german)
}

func TestEachRuleForCleanVehicles(t *testing.T) {
	judge(t, doc.Error, strings.NewReplacer(
		"CATEGORY", `CommodityClassification(itemClassificationCode listID="CVD"(M1))`, "CLEAN", "AdditionalItemProperty(name(cva)value(clean))",
	).Replace(`
		BR-DE-CVD-01 BR-DE-CVD-02: {OriginatorDocumentReference(iD(1))ContractDocumentReference(iD(1))|}
		BR-DE-CVD-03 BR-DE-CVD-06-a: InvoiceLine(Item(CATEGORY{CLEAN|}))
		BR-DE-CVD-04: InvoiceLine(Item(CommodityClassification(itemClassificationCode listID="CVD"({N3|N4}))))
		BR-DE-CVD-05: InvoiceLine(Item(AdditionalItemProperty(name(cva)value({other|dirty}))))
		BR-DE-CVD-06-b: InvoiceLine(Item(CATEGORY{|CATEGORY}CLEAN))
		BR-TMP-CVD-01: InvoiceLine(Item(CommodityClassification(itemClassificationCode listID="{CVD|XYZ}"(M1))))
	`), func(short string) []string {
		return bothForms("customizationID(urn:cen.eu:en16931:2017" + xrechnung + "#compliant#urn:xeinkauf.de:kosit:xrechnung:cvd_0.9)" + short)
	})
}

func TestWhereCIIDiffers(t *testing.T) {
	const agreed = "</ram:ApplicableHeaderTradeAgreement>"
	reference := func(typeCode, rest string) string {
		return "<ram:AdditionalReferencedDocument><ram:IssuerAssignedID>1</ram:IssuerAssignedID><ram:TypeCode>" + typeCode + "</ram:TypeCode>" +
			rest + "</ram:AdditionalReferencedDocument>" + agreed
	}
	try(t, plain(cii),
		edit("BR-08 BR-09", "<ram:PostalTradeAddress>…</ram:PostalTradeAddress>", ""),
		edit("CII-SR-470", "<ram:PayeePartyCreditorFinancialAccount>…</ram:PayeePartyCreditorFinancialAccount>", ""),
		edit("BR-50 BR-61 CII-SR-470", "<ram:IBANID>…</ram:IBANID>", ""),
		edit("", `"EUR">19.00<`, `"EUR">19.000<`),
		edit("BR-CO-14 BR-DEC-13", `"EUR">19.00<`, `"EUR">19.001<`),
		edit("BR-S-09 einvoice_tax_arithmetic", ">19.00<", ">20.00<", ">19.00<", ">20.00<", ">119.00<", ">120.00<", ">119.00<", ">120.00<"),
		edit("CII-SR-467 CII-SR-468", ">58</ram:TypeCode>", ">10</ram:TypeCode><ram:Information>a</ram:Information></ram:SpecifiedTradeSettlementPaymentMeans>"+
			"<ram:SpecifiedTradeSettlementPaymentMeans><ram:TypeCode>58</ram:TypeCode><ram:Information>b</ram:Information>"),
		edit("CII-SR-469", "<ram:PaymentReference>", "<ram:PaymentReference>a</ram:PaymentReference><ram:PaymentReference>"),
		edit("BR-CO-26 BR-S-02", `schemeID="VA"`, `schemeID="VAT"`),
		edit("BR-O-02 BR-O-05 BR-O-08 BR-O-09 BR-O-10", ">S<", ">O<", ">S<", ">O<", "100.00</ram:BasisAmount>", "100.01</ram:BasisAmount>"),
		edit("BR-64 CII-SR-046", "<ram:SellerAssignedID>", "<ram:GlobalID>4</ram:GlobalID><ram:SellerAssignedID>"),
		edit("CII-SR-119", "<ram:NetPrice", "<ram:GrossPriceProductTradePrice><ram:AppliedTradeAllowanceCharge><ram:ActualAmount>1</ram:ActualAmount>"+
			"</ram:AppliedTradeAllowanceCharge></ram:GrossPriceProductTradePrice><ram:NetPrice"),
		edit("CII-SR-236", "<ram:EmailURI", "<ram:FaxUniversalCommunication/><ram:EmailURI"),
		edit("CII-SR-450", "<ram:BuyerTradeParty>", `<ram:BuyerTradeParty><ram:ID>1</ram:ID><ram:GlobalID schemeID="0088">2</ram:GlobalID>`),
		edit("CII-SR-455", "<ram:PostalTradeAddress>", "<ram:DefinedTradeContact/><ram:PostalTradeAddress>"),
		edit("CII-SR-458", agreed, reference("130", ""), agreed, reference("130", "")),
		edit("CII-SR-487 einvoice_repeated_element", "<ram:DuePayableAmount>", "<ram:DuePayableAmount>119.00</ram:DuePayableAmount><ram:DuePayableAmount>"),
		edit("CII-DT-097", "20261201", "2026-12-01"),
		edit("CII-DT-005", "<ram:ID>R-1", `<ram:ID schemeID="a">R-1`),
		edit("CII-DT-101", `schemeID="VA"`, `schemeID="VA" schemeName="a"`),
		edit("CII-DT-031", "<ram:GrandTotalAmount>", `<ram:GrandTotalAmount currencyID="EUR">`),
		edit("CII-DT-037", ">VAT<", ">vat<"),
		edit("CII-DT-088", "<ram:CityName>", "<ram:StreetName>a</ram:StreetName><ram:CityName>"),
		edit("CII-DT-027", "</ram:IssuerAssignedID>", `</ram:IssuerAssignedID><ram:FormattedIssueDateTime>
			<DateTimeString xmlns="urn:un:unece:uncefact:data:standard:QualifiedDataType:100" format="102">20261101</DateTimeString></ram:FormattedIssueDateTime>`),
		edit("", agreed, reference("916", "<ram:Name>a</ram:Name>")),
		edit("CII-DT-021", agreed, reference("130", "<ram:Name>a</ram:Name>")),
		edit("CII-DT-018", agreed, reference("1", "")),
		edit("CII-DT-024", agreed, reference("50", "<ram:ReferenceTypeCode>AAA</ram:ReferenceTypeCode>")),
	)
	listPrice := func(amount, per string) string {
		return "<ram:GrossPriceProductTradePrice><ram:ChargeAmount>" + amount + "</ram:ChargeAmount>" + per + "</ram:GrossPriceProductTradePrice><ram:NetPrice"
	}
	try(t, cii,
		edit("R046", "<ram:NetPrice", listPrice("60", "")),
		edit("BR-TMP-3", "</ram:NetPrice", "<ram:BasisQuantity>1</ram:BasisQuantity></ram:NetPrice", "<ram:NetPrice", listPrice("50", "<ram:BasisQuantity>2</ram:BasisQuantity>")),
		edit("BR-DEX-15 CII-SR-036", xrechnung, xrechnung+"#conformant#urn:xeinkauf.de:kosit:extension:xrechnung_3.0",
			"</ram:LineID>", "</ram:LineID><ram:ParentLineID>0</ram:ParentLineID>"),
	)
	try(t, cii, edit("BR-DE-23-b BR-DE-30 BR-DE-31", "<ram:PaymentReference>", "<ram:CreditorReferenceID>1</ram:CreditorReferenceID><ram:PaymentReference>"))
	for _, profile := range []string{"#conformant#urn:factur-x.eu:1p0:extended", "#compliant#urn:factur-x.eu:1p0:basic"} {
		try(t, cii, edit("", xrechnung, profile, "<ram:GrandTotalAmount>", `<ram:GrandTotalAmount currencyID="EUR">`))
	}
}
