package sample_test

import (
	"io"
	"strings"
	"testing"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/readable"
	"rohrpost/internal/einvoice/rules"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/i18n"
)

// FuzzInvoice puts a fragment into a sample, before one of its tags, and takes
// the result through the model, the rules and the layout. Changing a whole file
// instead would rarely get past the XML parser.
func FuzzInvoice(f *testing.F) {
	const id = "#compliant#urn:xeinkauf.de:kosit:xrechnung_3.0"
	ubl, cii := sample.UBL("R-1", 1), sample.CII("R-1", 1)
	samples := []string{
		ubl, cii, strings.Replace(cii, id, "#conformant#urn:factur-x.eu:1p0:extended", 1),
		strings.Replace(ubl, id, id+"#conformant#urn:xeinkauf.de:kosit:extension:xrechnung_3.0", 1),
	}
	for _, seed := range [][2]string{
		{"<cac:TaxTotal>", "<cac:AllowanceCharge><cbc:ChargeIndicator>0</cbc:ChargeIndicator><cbc:Amount>1</cbc:Amount></cac:AllowanceCharge>"},
		{"</cac:Price>", `<cbc:BaseQuantity unitCode="H87">0.3</cbc:BaseQuantity>`},
		{"</cac:InvoiceLine>", "<cac:SubInvoiceLine><cbc:LineExtensionAmount>-1</cbc:LineExtensionAmount></cac:SubInvoiceLine>"},
		{"</ram:SpecifiedTradePaymentTerms>", "<ApplicableTradePaymentDiscountTerms><BasisPeriodMeasure>9</BasisPeriodMeasure><CalculationPercent>2</CalculationPercent></ApplicableTradePaymentDiscountTerms>"},
		{"</ram:ApplicableHeaderTradeAgreement>", "<AdditionalReferencedDocument><AttachmentBinaryObject>YQ==</AttachmentBinaryObject></AdditionalReferencedDocument>"},
		{"</ram:Description>", "#SKONTO#TAGE=7#PROZENT=3,5#BASISBETRAG=-1.5#"},
		{"</ram:GrandTotalAmount>", "1"},
	} {
		for i, xml := range samples {
			if before, _, found := strings.Cut(xml, seed[0]); found {
				f.Add(uint8(i), uint8(strings.Count(before, "<")), seed[1])
			}
		}
	}
	f.Fuzz(func(t *testing.T, which, tag uint8, fragment string) {
		tags := strings.Split(samples[int(which)%len(samples)], "<")
		tags[int(tag)%len(tags)] += fragment
		inv, err := einvoice.Parse(strings.NewReader(strings.Join(tags, "<")), 200)
		if err != nil {
			return
		}
		report := rules.Check(inv)
		if report.Verdict.Passed() && len(rules.Totals(inv)) > 0 {
			t.Errorf("%s, although the totals do not add up", report.Verdict)
		}
		if err := report.WriteJSON(io.Discard, i18n.German); err != nil {
			t.Error(err)
		}
		readable.Of(inv, i18n.German)
	})
}
