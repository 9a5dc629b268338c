package readable_test

import (
	"fmt"
	"strings"
	"testing"

	"rohrpost/internal/einvoice"
	"rohrpost/internal/einvoice/einvoicetest"
	"rohrpost/internal/einvoice/readable"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/i18n"
)

// spelled has a line for each entry and row of the layout, after its section's id.
func spelled(t *testing.T, xml string, lang i18n.Language) string {
	t.Helper()
	inv, err := einvoice.Parse(strings.NewReader(xml), 20)
	if err != nil {
		t.Fatal(err)
	}
	layout := readable.Of(inv, lang)
	var out strings.Builder
	fmt.Fprintln(&out, layout.Title)
	for _, s := range layout.Sections {
		for _, e := range s.Entries {
			fmt.Fprintf(&out, "%s: %s=%s [%s]\n", s.ID, e.Label, e.Value, e.Field)
		}
		for _, row := range s.Rows {
			if len(row.Cells) != len(s.Columns) {
				t.Errorf("%s: %q under %d columns", s.ID, row.Cells, len(s.Columns))
			}
			fmt.Fprintf(&out, "%s: %s\n", s.ID, strings.Join(row.Cells, "|"))
		}
	}
	return out.String()
}

func TestTheLayout(t *testing.T) {
	const subLine = `<cac:SubInvoiceLine><cbc:ID>1.1</cbc:ID><cbc:LineExtensionAmount>40</cbc:LineExtensionAmount></cac:SubInvoiceLine></cac:InvoiceLine>`
	const allowance = `<cac:AllowanceCharge><cbc:ChargeIndicator>false</cbc:ChargeIndicator><cbc:AllowanceChargeReason>Treue</cbc:AllowanceChargeReason>
		<cbc:Amount>5</cbc:Amount></cac:AllowanceCharge><cac:TaxTotal>`
	for _, c := range []struct {
		lang       i18n.Language
		edits      []string
		has, lacks string
	}{
		{i18n.German, nil, "totals: Bruttobetrag=119,00 EUR [gross_total]", "payee:"},
		{i18n.English, nil, "seller: Name=Muster Bürobedarf GmbH [seller_name]", "#SKONTO"},
		{i18n.German, []string{">380<", ">381<"}, "Gutschrift R-1\n", "Rechnung R-1"},
		{i18n.German, []string{"2026-12-01", "2026-02-30"}, "Rechnungsdatum=2026-02-30", "02.03.2026"},
		{i18n.German, []string{"119.00</cbc:PayableAmount>", "1,19</cbc:PayableAmount>"}, "Zahlbetrag=1,19 EUR", "Zahlbetrag=0"},
		{i18n.German, []string{">50.00<", ">0.12345<"}, "|0,12345|", "|0,12|"},
		{i18n.German, []string{"</cac:InvoiceLine>", subLine}, "lines: 1.1|||||(40,00)", "(100,00)"},
		{i18n.German, []string{"<cac:TaxTotal>", allowance}, "Treue||-5,00", "|5,00"},
	} {
		if got := spelled(t, einvoicetest.Edit(t, sample.UBL("R-1", 1), c.edits...), c.lang); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("%q: want %q and not %q in\n%s", c.edits, c.has, c.lacks, got)
		}
	}
}

func TestBothSyntaxesLookAlike(t *testing.T) {
	ubl, cii := spelled(t, sample.UBL("R-1", 2), i18n.German), spelled(t, sample.CII("R-1", 2), i18n.German)
	if strings.Replace(ubl, "=UBL Invoice", "=CII", 1) != cii {
		t.Errorf("UBL:\n%s\nCII:\n%s", ubl, cii)
	}
}
