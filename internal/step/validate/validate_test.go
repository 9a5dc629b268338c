package validate_test

import (
	"strings"
	"testing"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/einvoicetest"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/pages/pagestest"
	"rohrpost/internal/reader/einvoice"
	"rohrpost/internal/step/validate"
)

func TestMain(m *testing.M) { pagestest.Main(m) }

// run reads and validates a file, the latter twice, as after a crash.
func run(t *testing.T, settings, name string, content []byte) *doc.Document {
	t.Helper()
	d, env := einvoicetest.Document(t, name, content), componenttest.Env(t, einvoicetest.Catalog())
	if _, err := componenttest.Build(t, einvoice.Kind(pagestest.Pool), "{}", env).Read(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if _, err := componenttest.Build(t, validate.Kind(pagestest.Pool), settings, env).Run(t.Context(), d); err != nil {
			t.Fatal(err)
		}
	}
	return d
}

func TestFindingsShowAtTheirFieldsAndInTheReport(t *testing.T) {
	broken := einvoicetest.Edit(t, sample.CII("R-1", 2), "Einkauf Nord", "", "T-2…H87", `T-2</ram:SellerAssignedID><ram:Name>Toner</ram:Name></ram:SpecifiedTradeProduct>
		<ram:SpecifiedLineTradeAgreement><ram:NetPriceProductTradePrice><ram:ChargeAmount>50</ram:ChargeAmount></ram:NetPriceProductTradePrice></ram:SpecifiedLineTradeAgreement>
		<ram:SpecifiedLineTradeDelivery><ram:BilledQuantity unitCode="Stk`, "238.00</ram:Due", "283.00</ram:Due")
	for _, c := range []struct{ settings, findings, file, report string }{
		{"{}", "error BR-CO-16 amount_due; error BR-DE-15 buyer_reference; warning BR-CL-23 lines[2].unit; warning einvoice_wrong_name",
			"validation.txt", "Buyer reference (BT-10) is missing."},
		{"{errors: warn, language: de}", "error BR-CO-16 amount_due; warning BR-DE-15 buyer_reference; warning BR-CL-23 lines[2].unit; warning einvoice_wrong_name",
			"validation.txt", "Fehler         BR-DE-15, Zeile 39: Käuferreferenz (BT-10) fehlt."},
		{"{report: json}", "", "validation.json", `{"input":"a.pdf","verdict":"rule_error",`},
	} {
		d := run(t, c.settings, "a.pdf", einvoicetest.Hybrid(t, "invoice.xml", broken))
		if got := einvoicetest.Findings(d); c.findings != "" && got != c.findings {
			t.Errorf("%s: %s", c.settings, got)
		}
		if len(d.Files) != 3 || d.Files[2].Name != c.file {
			t.Fatalf("%s: files %v", c.settings, d.Files)
		}
		if report, _ := d.ReadFile(t.Context(), d.Files[2]); !strings.Contains(string(report), c.report) || !strings.Contains(string(report), d.Files[1].SHA256) {
			t.Errorf("%s: the report is\n%s", c.settings, report)
		}
	}
}

func TestTheVerdictGoesToAField(t *testing.T) {
	d := run(t, "{field: supplier_id, report: none}", "a.xml", []byte(sample.UBL("R-1", 1)))
	if got := d.Get("supplier_id").String(); got != "valid" || len(d.Findings) > 0 || len(d.Files) != 1 {
		t.Errorf("%q with %v and %v", got, d.Findings, d.Files)
	}
}

func TestPaperIsPassedOver(t *testing.T) {
	if d := run(t, "{}", "a.pdf", einvoicetest.Hybrid(t)); len(d.Findings) > 0 || len(d.Files) != 1 {
		t.Errorf("%v and %v", d.Findings, d.Files)
	}
}
