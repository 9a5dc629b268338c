package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/einvoicetest"
	"rohrpost/internal/einvoice/rules"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/i18n"
)

const depth = 200

func check(tb testing.TB, xml string) *rules.Report {
	tb.Helper()
	inv, err := einvoice.Parse(strings.NewReader(xml), depth)
	if err != nil {
		tb.Fatal(err)
	}
	return rules.Check(inv)
}

func codes(r *rules.Report) string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, strings.TrimPrefix(f.Code, "PEPPOL-EN16931-"))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " ")
}

// change is an edit of a sample, with all the rules that must then fire.
type change struct {
	want  string
	edits []string
}

func edit(want string, edits ...string) change { return change{want, edits} }

func try(t *testing.T, xml string, changes ...change) {
	t.Helper()
	for _, c := range changes {
		if got := codes(check(t, einvoicetest.Edit(t, xml, c.edits...))); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.edits, got, c.want)
		}
	}
}

const (
	xrechnung = "#compliant#urn:xeinkauf.de:kosit:xrechnung_3.0"
	vatScheme = "<cac:TaxScheme><cbc:ID>VAT</cbc:ID></cac:TaxScheme>"
)

var (
	ubl = sample.UBL("R-1", 1)
	cii = sample.CII("R-1", 1)
)

func plain(xml string) string { return strings.Replace(xml, xrechnung, "", 1) }

func TestWhatBothSyntaxesShare(t *testing.T) {
	for _, xml := range []string{ubl, cii} {
		try(t, xml,
			edit(""),
			edit("BR-CL-01 BR-DE-17", ">380<", ">999<"),
			edit("BR-DE-26", ">380<", ">384<"),
			edit("BR-CL-14", ">DE<", ">D<"),
			edit("BR-CL-16", ">58<", ">580<"),
			edit("BR-CL-23", `"H87"`, `"Stk"`),
			edit("BR-CL-25", `"EM"`, `"MAIL"`),
			edit("BR-CL-08", "AAI", "XYZ"),
			edit("BR-62", ` schemeID="EM"`, ""),
			edit("BR-CO-09", "DE123456788", "123456788"),
			edit("BR-27 R120", ">50.00<", ">-50.00<"),
			edit("BR-DE-18", "2.00#\n", "2.00#"),
			edit("BR-DE-18", "PROZENT=2.00", "PROZENT=2"),
			edit("BR-DE-19", "DE0212", "DE0312"),
			edit("BR-DE-21", "xrechnung_3.0", "xrechnung_3.0.2"),
			edit("BR-DE-24-a BR-DE-24-b", ">58<", ">54<"),
			edit("BR-DE-20 BR-DE-25-a BR-DE-25-b R061", ">58<", ">59<"),
			edit("BR-DE-27", "+49 221 4710-100", "ask"),
			edit("BR-DE-28", "buchhaltung@", "buchhaltung at "),
			edit("einvoice_not_a_number", ">2<", ">2,0<"),
			edit("R120", ">2<", ">3<"),
			edit("einvoice_line_arithmetic", xrechnung, "", ">2<", ">3<"),
			edit("einvoice_iban", xrechnung, "", "DE0212", "DE0312"),
		)
	}
}

func TestUBL(t *testing.T) {
	adjustment := func(charge bool, rest string) string {
		return fmt.Sprint("<cac:AllowanceCharge><cbc:ChargeIndicator>", charge, "</cbc:ChargeIndicator>", rest, "</cac:AllowanceCharge>")
	}
	attachment := func(attributes, content string) string {
		return "<cac:AdditionalDocumentReference><cbc:ID>1</cbc:ID><cac:Attachment><cbc:EmbeddedDocumentBinaryObject " + attributes + ">" +
			content + "</cbc:EmbeddedDocumentBinaryObject></cac:Attachment></cac:AdditionalDocumentReference>"
	}
	const seller, csv = "<cac:AccountingSupplierParty>", `mimeCode="text/csv" filename="a.csv"`
	try(t, plain(ubl),
		edit("BR-02", ">R-1<", "> <"),
		edit("BR-11", "28195</cbc:PostalZone>…</cac:Country>", "28195</cbc:PostalZone>"),
		edit("BR-12 BR-CO-10 BR-CO-13", "<cbc:LineExtensionAmount…</cbc:LineExtensionAmount>", ""),
		edit("BR-15 BR-CO-16", "<cbc:PayableAmount…</cbc:PayableAmount>", ""),
		edit("BR-18 BR-19 BR-56", "<cac:Delivery>", "<cac:TaxRepresentativeParty/><cac:Delivery>"),
		edit("BR-21", "<cbc:ID>1</cbc:ID>", ""),
		edit("BR-23", ` unitCode="H87"`, ""),
		edit("BR-26 BR-27", "<cac:Price>…</cac:Price>", ""),
		edit("BR-28", "</cac:Price>", adjustment(false, `<cbc:BaseAmount currencyID="EUR">-1.005</cbc:BaseAmount>`)+"</cac:Price>"),
		edit("BR-30", "<cac:Item>", "<cac:InvoicePeriod><cbc:StartDate>2026-02-02</cbc:StartDate><cbc:EndDate>2026-02-01</cbc:EndDate></cac:InvoicePeriod><cac:Item>"),
		edit("BR-41 BR-42 BR-CO-23", "<cac:Item>", adjustment(false, "")+"<cac:Item>"),
		edit("BR-36 BR-37 BR-38 BR-CO-12 BR-CO-22", "<cac:TaxTotal>", adjustment(true, "")+"<cac:TaxTotal>"),
		edit("BR-48 BR-CO-17 BR-S-09", "<cbc:Percent>19</cbc:Percent>", ""),
		edit("BR-50 BR-61", "<cbc:ID>DE0212…</cbc:ID>", ""),
		edit("BR-54", "</cac:Item>", "<cac:AdditionalItemProperty><cbc:Name>Colour</cbc:Name></cac:AdditionalItemProperty></cac:Item>"),
		edit("BR-64 BR-CL-15", "<cac:ClassifiedTaxCategory>", "<cac:StandardItemIdentification><cbc:ID>4</cbc:ID></cac:StandardItemIdentification>"+
			"<cac:OriginCountry><cbc:IdentificationCode>XX</cbc:IdentificationCode></cac:OriginCountry><cac:ClassifiedTaxCategory>"),
		edit("BR-CL-06", "<cac:OrderReference>", "<cac:InvoicePeriod><cbc:DescriptionCode>5</cbc:DescriptionCode></cac:InvoicePeriod><cac:OrderReference>"),
		edit("BR-CO-19", "<cac:OrderReference>", "<cac:InvoicePeriod/><cac:OrderReference>"),
		edit("BR-CL-11", "</cac:PartyLegalEntity>", `<cbc:CompanyID schemeID="0092">1</cbc:CompanyID></cac:PartyLegalEntity>`),
		edit("BR-CO-25", "<cbc:DueDate>…</cbc:DueDate>", "", "<cac:PaymentTerms>…</cac:PaymentTerms>", ""),
		edit("BR-CO-26 BR-S-02", "<cac:PartyTaxScheme>…</cac:PartyTaxScheme>", ""),
		edit("BR-CO-04 BR-S-01 BR-S-08 UBL-SR-48", "<cac:ClassifiedTaxCategory>…</cac:ClassifiedTaxCategory>", ""),
		edit("BR-DEC-18 UBL-DT-01", "119.00</cbc:PayableAmount>", "119.000</cbc:PayableAmount>"),
		edit("", "119.00</cbc:TaxInclusiveAmount>", `119.00</cbc:TaxInclusiveAmount><cbc:PrepaidAmount currencyID="EUR">19</cbc:PrepaidAmount>`+
			`<cbc:PayableRoundingAmount currencyID="EUR">-0.01</cbc:PayableRoundingAmount>`, "119.00</cbc:PayableAmount>", "99.99</cbc:PayableAmount>"),
		edit("UBL-DT-06", seller, attachment(`filename="a.csv"`, "YQ==")+seller),
		edit("einvoice_not_base64", seller, attachment(csv, "a?b")+seller),
		edit("UBL-SR-26 UBL-SR-44", "</cbc:PaymentID>", "</cbc:PaymentID><cbc:PaymentID>other</cbc:PaymentID>"),
		edit("UBL-SR-12 UBL-SR-42", "<cac:PartyLegalEntity>", strings.Repeat("<cac:PartyTaxScheme><cbc:CompanyID>DE1</cbc:CompanyID>"+vatScheme+"</cac:PartyTaxScheme>", 2)+"<cac:PartyLegalEntity>"),

		edit("einvoice_not_a_date", "2026-12-01", "2026-02-30"),
		edit("einvoice_not_a_date", "2026-12-01", "01.12.2026"),
		edit("einvoice_due_before_issue einvoice_unlikely_date", "2026-12-31", "1900-01-01"),
		edit("einvoice_double_negative", ">380<", ">381<", "<Invoice", "<CreditNote", "xsd:Invoice-2", "xsd:CreditNote-2", "</Invoice>", "</CreditNote>",
			"<cbc:DueDate>…</cbc:InvoiceTypeCode>", "<cbc:CreditNoteTypeCode>381</cbc:CreditNoteTypeCode>",
			"cac:InvoiceLine>", "cac:CreditNoteLine>", "cac:InvoiceLine>", "cac:CreditNoteLine>", "<cbc:InvoicedQuantity…Quantity>", `<cbc:CreditedQuantity unitCode="H87">-2</cbc:CreditedQuantity>`,
			">19.00<", ">-19.00<", ">19.00<", ">-19.00<", ">119.00<", ">-119.00<", ">119.00<", ">-119.00<",
			">100.00<", ">-100.00<", ">100.00<", ">-100.00<", ">100.00<", ">-100.00<", ">100.00<", ">-100.00<"),
		edit("einvoice_tax_arithmetic", ">19.00<", ">19.90<", ">19.00<", ">19.90<", ">119.00<", ">119.90<", ">119.00<", ">119.90<"),
		edit("einvoice_out_of_order", "<cbc:CityName>Köln</cbc:CityName>", "", "</cbc:PostalZone>", "</cbc:PostalZone><cbc:CityName>Köln</cbc:CityName>"),
		edit("einvoice_repeated_element", "<cbc:IssueDate>", "<cbc:ID>R-2</cbc:ID><cbc:IssueDate>"),
		edit("einvoice_wrong_namespace", "<cbc:ID>R-1</cbc:ID>", "<ID>R-1</ID>"),
		edit("UBL-CR-005", "<cbc:IssueDate>", "<cbc:UUID>1</cbc:UUID><cbc:IssueDate>"),
		edit("einvoice_foreign_element", "<cbc:IssueDate>", "<cbc:Colour>1</cbc:Colour><cbc:IssueDate>"),
		edit("einvoice_stray_element", "Einkauf Nord", "<cbc:Name>Einkauf Nord</cbc:Name>"),
		edit("einvoice_stray_element", "<cbc:IssueDate>", `<Colour xmlns="urn:example">1</Colour><cbc:IssueDate>`),
		edit("einvoice_stray_text", "<cac:PaymentTerms>…</cac:PaymentTerms>", "<cac:PaymentTerms>30 days</cac:PaymentTerms>"),
		edit("einvoice_stray_attribute", "<cac:Item>", `<cac:Item schemeID="a">`),
		edit("BR-23 einvoice_stray_attribute", "unitCode", "unit"),
		edit("UBL-CR-155 UBL-CR-218", "<cbc:CityName>K", "<cbc:BuildingNumber>4</cbc:BuildingNumber><cbc:CityName>K", "<cbc:CityName>B", "<cbc:BuildingNumber>4</cbc:BuildingNumber><cbc:CityName>B"),
		edit("UBL-CR-412", "<cbc:PaymentID>", "<cbc:PaymentDueDate>2026-12-31</cbc:PaymentDueDate><cbc:PaymentID>"),
		edit("BR-CO-15 einvoice_missing_element", "<cac:LegalMonetaryTotal>…</cac:LegalMonetaryTotal>", ""),
	)
	try(t, ubl,
		edit("BR-DE-1", "<cac:PaymentMeans>…</cac:PaymentMeans>", ""),
		edit("BR-DE-2", "<cac:Contact>…</cac:Contact>", ""),
		edit("BR-DE-3 BR-DE-4", "<cbc:CityName>…</cbc:PostalZone>", ""),
		edit("BR-DE-15 R008", "Einkauf Nord", ""),
		edit("BR-DE-22", seller, attachment(csv, "YQ==")+attachment(csv, "Yg==")+seller),
		edit("BR-DE-23-b BR-DE-30 BR-DE-31", "</cac:PaymentMeans>", "<cac:PaymentMandate><cbc:ID>M</cbc:ID></cac:PaymentMandate></cac:PaymentMeans>"),
		edit("R001 R020", "<cbc:ProfileID>…</cbc:ProfileID>", "", "<cbc:EndpointID…</cbc:EndpointID>", ""),
		edit("R046", "</cac:Price>", adjustment(false, `<cbc:Amount currencyID="EUR">1</cbc:Amount><cbc:BaseAmount currencyID="EUR">60</cbc:BaseAmount>`)+"</cac:Price>"),
		edit("R130", "</cac:Price>", `<cbc:BaseQuantity unitCode="KGM">1</cbc:BaseQuantity></cac:Price>`),
		edit("BR-CL-24", seller, attachment(`mimeCode="application/xml" filename="a.xml"`, "YQ==")+seller),
		edit("", xrechnung, xrechnung+"#conformant#urn:xeinkauf.de:kosit:extension:xrechnung_3.0", seller, attachment(`mimeCode="application/xml" filename="a.xml"`, "YQ==")+seller),
	)
}

// Each category's rules, on an invoice that was only relabelled and so keeps its rate and its tax.
func TestCategories(t *testing.T) {
	for category, want := range map[string]string{
		"L": "", "M": "", "B": "BR-B-01", "Z": "BR-Z-05 BR-Z-09", "E": "BR-E-05 BR-E-09 BR-E-10", "G": "BR-G-05 BR-G-09 BR-G-10",
		"AE": "BR-AE-02 BR-AE-05 BR-AE-09 BR-AE-10", "K": "BR-IC-02 BR-IC-05 BR-IC-09 BR-IC-10 BR-IC-12", "O": "BR-O-02 BR-O-05 BR-O-09 BR-O-10",
	} {
		for _, xml := range []string{ubl, cii} {
			try(t, xml, edit(want, ">S<", ">"+category+"<", ">S<", ">"+category+"<"))
		}
	}
}

func TestVerdicts(t *testing.T) {
	const id, facturX = "urn:cen.eu:en16931:2017" + xrechnung, "urn:factur-x.eu:1p0:"
	noLines := []string{"<ram:IncludedSupplyChainTradeLineItem>…</ram:IncludedSupplyChainTradeLineItem>", ""}
	subtotal := []string{"<ram:ApplicableHeaderTradeAgreement>", `<ram:IncludedSupplyChainTradeLineItem><ram:AssociatedDocumentLineDocument>
		<ram:LineID>G</ram:LineID><ram:LineStatusReasonCode>GROUP</ram:LineStatusReasonCode></ram:AssociatedDocumentLineDocument>
		<ram:SpecifiedLineTradeSettlement><ram:SpecifiedTradeSettlementLineMonetarySummation><ram:LineTotalAmount>100.00</ram:LineTotalAmount>
		</ram:SpecifiedTradeSettlementLineMonetarySummation></ram:SpecifiedLineTradeSettlement></ram:IncludedSupplyChainTradeLineItem><ram:ApplicableHeaderTradeAgreement>`}
	for _, c := range []struct {
		id    string
		edits []string
		want  rules.Verdict
	}{
		{id, nil, rules.Valid},
		{"urn:cen.eu:en16931:2017", nil, rules.Valid},
		{"urn:cen.eu:en16931:2017", subtotal, rules.RuleError},
		{"\n urn:cen.eu:en16931:2017#conformant#" + facturX + "extended ", subtotal, rules.PartlyChecked},
		{"urn:cen.eu:en16931:2017#compliant#urn:xoev-de:kosit:standard:xrechnung_2.0", nil, rules.PartlyChecked},
		{"urn:example:own", nil, rules.PartlyChecked},
		{"urn:example:own", noLines, rules.RuleError},
		{id, []string{"<ram:BuyerReference>", "<ram:Colour>red</ram:Colour><ram:BuyerReference>"}, rules.PartlyChecked},
		{id, []string{"<ram:BuyerReference>", "<ram:Reference>1</ram:Reference><ram:BuyerReference>"}, rules.Valid},
		{"", nil, rules.RuleError},
		{facturX + "basicwl", noLines, rules.NotAnEInvoice},
		{facturX + "minimum", noLines, rules.NotAnEInvoice},
		{id, []string{"20261201", "20261301"}, rules.FormatError},
	} {
		report := check(t, einvoicetest.Edit(t, cii, append(c.edits, id, c.id)...))
		if report.Verdict != c.want || c.want == rules.NotAnEInvoice && codes(report) != "einvoice_not_in_law" {
			t.Errorf("%q: %s with %s, want %s", c.id, report.Verdict, codes(report), c.want)
		}
	}
}

func TestXRechnungWeighsSomeRulesOtherwise(t *testing.T) {
	for rule, c := range map[string]struct {
		xml, old, changed       string
		inStandard, inXRechnung doc.Level
	}{
		"BR-CL-23":   {ubl, "H87", "Stk", doc.Error, doc.Warning},
		"CII-SR-452": {cii, "<ram:SpecifiedTradePaymentTerms>", "<ram:SpecifiedTradePaymentTerms/><ram:SpecifiedTradePaymentTerms>", doc.Warning, doc.Error},
		"CII-SR-465": {cii, "<ram:DepartmentName>", "<ram:PersonName>A</ram:PersonName><ram:DepartmentName>", doc.Warning, doc.Warning},
	} {
		xml := einvoicetest.Edit(t, c.xml, c.old, c.changed)
		if standard, german := levelOf(t, plain(xml), rule), levelOf(t, xml, rule); standard != c.inStandard || german != c.inXRechnung {
			t.Errorf("%s is %q, and in XRechnung %q", rule, standard, german)
		}
	}
}

func TestAFaultInEveryLineIsListedOnlySoOften(t *testing.T) {
	report := check(t, strings.ReplaceAll(sample.UBL("R-1", 50), "H87", "Stk"))
	if last := report.Findings[len(report.Findings)-1]; len(report.Findings) != 20 || report.Omitted != 30 || last.Row != 20 || last.Field != "unit" {
		t.Errorf("%d listed and %d omitted, the last at %s", len(report.Findings), report.Omitted, last.Ref)
	}
}

func TestEveryTermThatARuleNamesHasALabel(t *testing.T) {
	sources, _ := filepath.Glob("*.go")
	for _, source := range sources {
		code, _ := os.ReadFile(source)
		for _, m := range regexp.MustCompile(`"(B[TG]-[-A-Z0-9]+)"`).FindAllSubmatch(code, -1) {
			if einvoice.Term(m[1]).Label(i18n.German) == "" {
				t.Errorf("%s: %s is not in the glossary", source, m[1])
			}
		}
	}
}

func TestAnyChangedAmountIsNoticed(t *testing.T) {
	amounts := regexp.MustCompile(`>\d+\.00<`)
	rapid.Check(t, func(r *rapid.T) {
		xml := rapid.SampledFrom([]string{ubl, cii}).Draw(r, "invoice")
		at := rapid.SampledFrom(amounts.FindAllStringIndex(xml, -1)).Draw(r, "amount")
		changed := fmt.Sprintf("%s%02d%s", xml[:at[1]-3], rapid.IntRange(3, 99).Draw(r, "cents"), xml[at[1]-1:])
		// Less than a unit on the taxable amount moves the tax too little to tell.
		if codes(check(t, changed)) == "" && !strings.HasPrefix(xml[at[1]:], "/cbc:TaxableAmount") {
			r.Fatalf("nothing is said of %s", changed[at[0]-30:at[1]])
		}
	})
}

// BenchmarkCheck parses and checks an invoice. The time for a line must not grow with their number.
func BenchmarkCheck(b *testing.B) {
	for name, write := range map[string]func(string, int) string{"UBL": sample.UBL, "CII": sample.CII} {
		for _, lines := range []int{10, 100, 1000, 10_000} {
			xml := write("R-1", lines)
			b.Run(fmt.Sprint(name, "/lines=", lines), func(b *testing.B) {
				b.SetBytes(int64(len(xml)))
				for b.Loop() {
					if report := check(b, xml); report.Verdict != rules.Valid {
						b.Fatal(codes(report))
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*lines), "µs/line")
			})
		}
	}
}
