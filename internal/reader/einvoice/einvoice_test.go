package einvoice_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/einvoicetest"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/fault"
	"rohrpost/internal/pages/pagestest"
	"rohrpost/internal/reader/einvoice"
)

func TestMain(m *testing.M) { pagestest.Main(m) }

func read(tb testing.TB, settings string, d *doc.Document) error {
	tb.Helper()
	_, err := componenttest.Build(tb, einvoice.Kind(pagestest.Pool), settings, componenttest.Env(tb)).Read(tb.Context(), d)
	return err
}

func mustRead(tb testing.TB, name string, content []byte) *doc.Document {
	tb.Helper()
	d := einvoicetest.Document(tb, name, content)
	if err := read(tb, "{}", d); err != nil {
		tb.Fatal(err)
	}
	return d
}

var (
	ubl = sample.UBL("R-1", 2)
	cii = sample.CII("R-1", 2)
)

// values spells the header fields that are filled, and the first row of each table.
func values(d *doc.Document) string {
	var all []string
	for ref := range d.Cells() {
		if v := d.At(ref).Value; !v.IsZero() && ref.Row <= 1 {
			all = append(all, ref.String()+"="+v.String())
		}
	}
	return strings.Join(all, "|")
}

func names(d *doc.Document) string {
	var all []string
	for _, f := range d.Files[1:] {
		all = append(all, f.Parent+">"+f.Name)
	}
	return strings.Join(all, " ")
}

func TestEveryFormGivesTheSameValues(t *testing.T) {
	want := values(mustRead(t, "a.xml", []byte(ubl)))
	for _, value := range []string{
		"invoice_number=R-1", "invoice_date=2026-12-01", "due_date=2026-12-31", "delivery_date=2026-11-27", "seller_name=Muster Bürobedarf GmbH",
		"seller_city=Köln", "iban=DE02120300000000202051", "discount_percent=2.00", "discount_date=2026-12-15", "tax_total=38.00",
		"gross_total=238.00", "lines[1].article_number=T-1", "lines[1].quantity=2", "lines[1].unit_price=50.00", "taxes[1].base_amount=200.00",
	} {
		if !slices.Contains(strings.Split(want, "|"), value) {
			t.Errorf("%s is not among %s", value, want)
		}
	}
	encoded := func(e encoding.Encoding, name string) []byte {
		data, _ := e.NewEncoder().Bytes([]byte(strings.Replace(ubl, "UTF-8", name, 1)))
		return data
	}
	_, undeclared, _ := strings.Cut(cii, "\n")
	for name, content := range map[string][]byte{
		"cii.xml":        []byte(cii),
		"no extension":   []byte("<!-- made by hand -->\n" + undeclared),
		"crlf.txt":       []byte(strings.ReplaceAll(cii, "\n", "\r\n")),
		"bom.xml":        encoded(unicode.UTF8BOM, "UTF-8"),
		"utf16":          encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16"),
		"latin1.xml":     encoded(charmap.ISO8859_1, "ISO-8859-1"),
		"hybrid.pdf":     einvoicetest.Hybrid(t, "factur-x.xml", cii),
		"any name.pdf":   einvoicetest.Hybrid(t, "times.xml", "<times/>", "ZUGFeRD_001.dat", ubl),
		"with proof.pdf": einvoicetest.Hybrid(t, "earlier.xml", sample.CII("R-0", 1), "xrechnung.xml", cii),
		"peppol.xml":     []byte("<StandardBusinessDocument><StandardBusinessDocumentHeader/>" + undeclared + "</StandardBusinessDocument>"),
	} {
		d := mustRead(t, name, content)
		if got := values(d); got != want || len(d.Findings) > 0 || d.File(d.Notes["einvoice.file"]) == nil {
			t.Errorf("%s: %s, with %v and %v", name, got, d.Findings, d.Notes)
		}
	}
}

func TestWhatIsStatedIsKept(t *testing.T) {
	const terms = "<ram:SpecifiedTradePaymentTerms>…</ram:Description>"
	for _, c := range []struct {
		edits           []string
		value, findings string
	}{
		{[]string{">238.00<", ">283.00<"}, "gross_total=283.00", "error BR-CO-16 amount_due; error BR-CO-15 gross_total"},
		{[]string{">2<", ">3<", ">50.00<", ">7<"}, "lines[1].net_amount=100.00", ""},
		{[]string{"20261201", "20260230"}, "invoice_number=R-1|due_date", "error unreadable_value invoice_date"},
		{[]string{`"H87">2<`, `"H87">2,5<`}, "description=Toner, schwarz|lines[1].unit=", "error unreadable_value lines[1].quantity"},
		{[]string{"50.00</ram:ChargeAmount>", "5000</ram:ChargeAmount><ram:BasisQuantity>100</ram:BasisQuantity>"}, "unit_price=50.00", ""},
		{[]string{"<ram:GrandTotalAmount>", "<ram:RoundingAmount>-0.01</ram:RoundingAmount><ram:GrandTotalAmount>", "<ram:DuePayableAmount>238.00",
			"<ram:TotalPrepaidAmount>38</ram:TotalPrepaidAmount><ram:DuePayableAmount>199.99"}, "prepaid_amount=38.00|rounding_amount=-0.01|amount_due=199.99", ""},
		{[]string{`currencyID="EUR"`, `currencyID="Euro"`}, "tax_total=38.00", ""},
		{[]string{"<ram:TaxTotalAmount", `<ram:TaxTotalAmount currencyID="CHF">35.00</ram:TaxTotalAmount><ram:TaxTotalAmount`}, "tax_total=38.00", ""},
		{[]string{"DE02120300000000202051", "de02 1203 0000 0000 2020 51"}, "iban=DE02120300000000202051", ""},
		{[]string{"#SKONTO…</", "#skonto#tage=7#prozent=3#</"}, "discount_percent=3|discount_date=2026-12-08", ""},
		{[]string{terms, `<ram:SpecifiedTradePaymentTerms><ram:ApplicableTradePaymentDiscountTerms><ram:BasisPeriodMeasure unitCode="DAY">10</ram:BasisPeriodMeasure>
			<ram:CalculationPercent>1.5</ram:CalculationPercent></ram:ApplicableTradePaymentDiscountTerms></ram:SpecifiedTradePaymentTerms>
			<ram:SpecifiedTradePaymentTerms>`}, "discount_percent=1.5|discount_date=2026-12-11", ""},
	} {
		d := mustRead(t, "a.xml", []byte(einvoicetest.Edit(t, cii, c.edits...)))
		if !strings.Contains(values(d), c.value) || einvoicetest.Findings(d) != c.findings {
			t.Errorf("%q: %s with %q, want %s with %q", c.edits, values(d), einvoicetest.Findings(d), c.value, c.findings)
		}
	}
}

func TestTheFirstOfSeveralDueDatesIsDoubted(t *testing.T) {
	const terms = "<ram:SpecifiedTradePaymentTerms>"
	before := func(day string) *doc.Document {
		due := `<ram:DueDateDateTime><udt:DateTimeString format="102">` + day + "</udt:DateTimeString></ram:DueDateDateTime>"
		return mustRead(t, "a.xml", []byte(einvoicetest.Edit(t, cii, terms, terms+due+"</ram:SpecifiedTradePaymentTerms>"+terms)))
	}
	if cell := before("20261208").Fields["due_date"]; cell.Value.String() != "2026-12-08" || !cell.Doubtful || cell.Others[0].Value.String() != "2026-12-31" {
		t.Errorf("with a discount first: %+v", cell)
	}
	for day, want := range map[string]string{"20270131": "2027-01-31", "20261231": "2026-12-31", "": "2026-12-31"} {
		if cell := before(day).Fields["due_date"]; cell.Value.String() != want || cell.Doubtful {
			t.Errorf("with %q first: %+v", day, cell)
		}
	}
}

func TestTheIBANIsFoundAmongSeveralAccounts(t *testing.T) {
	const account = "<ram:PayeePartyCreditorFinancialAccount>"
	other := account + "<ram:ProprietaryID>4711</ram:ProprietaryID></ram:PayeePartyCreditorFinancialAccount>"
	if got := mustRead(t, "a.xml", []byte(einvoicetest.Edit(t, cii, account, other+account))).Get("iban"); got.String() != "DE02120300000000202051" {
		t.Errorf("the IBAN is %q", got)
	}
}

func TestACreditNoteIsOneEvenWithoutItsTypeCode(t *testing.T) {
	xml := strings.NewReplacer("InvoicedQ", "CreditedQ", "Invoice", "CreditNote").Replace(ubl)
	d := mustRead(t, "a.xml", []byte(einvoicetest.Edit(t, xml, "<cbc:CreditNoteTypeCode>…Code>", "")))
	if got := values(d); !strings.Contains(got, "type_code=381") || !strings.Contains(got, "lines[1].quantity=2") {
		t.Error(got)
	}
	if got := fmt.Sprint(mustRead(t, "a.xml", []byte(xml)).Doubtful()); got != "[type_code]" {
		t.Errorf("with an invoice's type code, %s is doubtful", got)
	}
}

func TestOldZUGFeRDIsRead(t *testing.T) {
	old := strings.NewReplacer(
		"rsm:CrossIndustryInvoice", "rsm:CrossIndustryDocument", "rsm:ExchangedDocumentContext", "rsm:SpecifiedExchangedDocumentContext",
		"rsm:ExchangedDocument", "rsm:HeaderExchangedDocument", "rsm:SupplyChain", "rsm:SpecifiedSupplyChain", "HeaderTrade", "SupplyChainTrade",
		"LineTrade", "SupplyChainTrade", "HeaderMonetary", "Monetary", "LineMonetary", "Monetary", "RateApplicable", "Applicable", "IssuerAssignedID", "ID",
	).Replace(cii)
	if got, want := values(mustRead(t, "a.xml", []byte(old))), values(mustRead(t, "a.xml", []byte(cii))); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestAPersonIsAskedWhereTheMeaningIsOpen(t *testing.T) {
	refund := regexp.MustCompile(`Amount([^>]*)>(100|200|38|238)`).ReplaceAllString(cii, "Amount$1>-$2")
	for want, xml := range map[string]string{
		"[]":                 refund,
		"[gross_total]":      einvoicetest.Edit(t, refund, ">380<", ">381<"),
		"[discount_percent]": einvoicetest.Edit(t, cii, "2.00#", "2.00#BASISBETRAG=100.00#"),
	} {
		if got := fmt.Sprint(mustRead(t, "a.xml", []byte(xml)).Doubtful()); got != want {
			t.Errorf("doubtful: %s, want %s", got, want)
		}
	}
}

func TestEmbeddedFilesAreAddedOnce(t *testing.T) {
	enclosing := func(name, content string) string {
		return `<ram:AdditionalReferencedDocument><ram:AttachmentBinaryObject filename="` + name + `">` + content + `</ram:AttachmentBinaryObject></ram:AdditionalReferencedDocument>`
	}
	const end = "</ram:ApplicableHeaderTradeAgreement>"
	earlier := base64.StdEncoding.EncodeToString([]byte(sample.UBL("R-0", 1)))
	xml := einvoicetest.Edit(t, cii, end, enclosing(`..\..\hours.csv`, "YTti\n Cg==")+enclosing("earlier", earlier)+enclosing("copy.csv", "YTtiCg")+enclosing("torn.pdf", "?")+enclosing("short.pdf", "YTtiC")+end)
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"a.xml": {[]byte(xml), "a.xml>hours.csv a.xml>earlier.xml a.xml>copy.csv"},
		"a.pdf": {einvoicetest.Hybrid(t, "factur-x.xml", xml, "timesheet.txt", "8 h"), "a.pdf>factur-x.xml a.pdf>timesheet.txt factur-x.xml>hours.csv factur-x.xml>earlier.xml factur-x.xml>copy.csv"},
	} {
		d := mustRead(t, name, c.content)
		d.UseCatalog(d.Catalog)
		if err := read(t, "{}", d); err != nil || names(d) != c.want || einvoicetest.Findings(d) != "error einvoice_broken_attachment" {
			t.Fatalf("%s: %s with %q, %v", name, names(d), einvoicetest.Findings(d), err)
		}
		if hours, _ := d.ReadFile(t.Context(), *d.File("hours.csv")); string(hours) != "a;b\n" || len(d.Tables["lines"]) != 2 {
			t.Errorf("%s: hours.csv is %q, and there are %d lines", name, hours, len(d.Tables["lines"]))
		}
	}
}

func TestASecondInvoiceIsNotOverlooked(t *testing.T) {
	for second, want := range map[string]string{ubl: "", sample.UBL("R-2", 2): "error einvoice_another"} {
		d := einvoicetest.Document(t, "a.pdf", einvoicetest.Hybrid(t, "factur-x.xml", cii))
		componenttest.Deliver(t, d, "terms.pdf", []byte("%PDF-1.7\ntorn"))
		componenttest.Deliver(t, d, "b.xml", []byte(second))
		if err := read(t, "{}", d); err != nil || einvoicetest.Findings(d) != want {
			t.Errorf("got %q, %v, want %q", einvoicetest.Findings(d), err, want)
		}
	}
}

func TestOtherFilesArePassedOverUnlessAnInvoiceIsRequired(t *testing.T) {
	for name, content := range map[string][]byte{
		"plain.pdf": einvoicetest.Hybrid(t), "other.pdf": einvoicetest.Hybrid(t, "order.xml", "<order"),
		"order.xml": []byte("<Invoice><ID>1</ID></Invoice>"), "note.txt": []byte("hello"),
	} {
		d := mustRead(t, name, content)
		if values(d) != "" || len(d.Files) != 1 || len(d.Notes) > 0 {
			t.Errorf("%s: %s, files %s", name, values(d), names(d))
		}
		if err := read(t, "required: true", d); fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), name+": not an e-invoice") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDamageFailsWithItsCause(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.xml", cii[:2000], "a.xml: the XML is cut off in line"},
		{"a.xml", strings.Replace(cii, "Köln", "K\xf6ln", 1), "not in UTF-8"},
		{"a.xml", strings.Replace(cii, "Köln", strings.Repeat("<a>", 300), 1), "limits.depth"},
		{"a.pdf", string(einvoicetest.Hybrid(t, "invoice.xml", cii[:2000])), "invoice.xml: the XML is cut off"},
		{"a.pdf", string(einvoicetest.Hybrid(t, "factur-x.xml", "")), "factur-x.xml: the XML is empty"},
	} {
		err := read(t, "{}", einvoicetest.Document(t, c.name, []byte(c.content)))
		if fault.ClassOf(err) != fault.ClassPermanent || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// BenchmarkRead fills a document. The time for a line must not grow with their number.
func BenchmarkRead(b *testing.B) {
	reader := componenttest.Build(b, einvoice.Kind(pagestest.Pool), "{}", componenttest.Env(b))
	for _, lines := range []int{10, 1000, 10_000} {
		d := einvoicetest.Document(b, "a.xml", []byte(sample.CII("R-1", lines)))
		d.Files[0].SHA256 = "" // or the invoice would be recalled rather than parsed
		b.Run(fmt.Sprint("lines=", lines), func(b *testing.B) {
			for b.Loop() {
				if _, err := reader.Read(b.Context(), d.Clone()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*lines), "µs/line")
		})
	}
}
