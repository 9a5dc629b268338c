package datev_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"uuid"

	"golang.org/x/text/encoding/charmap"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/corpus"
	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/einvoicetest"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/export/datev"
	"rohrpost/internal/export/folder"
	"rohrpost/internal/fault"
	"rohrpost/internal/pages/pagestest"
	"rohrpost/internal/payload"
	"rohrpost/internal/reader/einvoice"
	"rohrpost/internal/spec"
)

func TestMain(m *testing.M) { pagestest.Main(m) }

var kind = datev.Kind(func(path spec.Path, files payload.Config, env component.Env) (component.Exporter, error) {
	return folder.New(folder.Config{Path: path, Config: files}, env)
})

const books = `adviser: 29098, client: 55003, account_length: 4, account: "4930", tax_key: 'rate == 19 ? "9" : "8"'`

func unzip(t *testing.T, data []byte) map[string]string {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, f := range archive.File {
		content, err := fs.ReadFile(archive, f.Name)
		if files[f.Name] = string(content); err != nil || strings.Contains(f.Name, "/") {
			t.Fatal(f.Name, err)
		}
	}
	links := regexp.MustCompile(`(?:datafile| name)="([^"]+)"`).FindAllStringSubmatch(files["document.xml"], -1)
	for _, link := range links {
		if _, there := files[link[1]]; !there || len(links) != len(files)-1 {
			t.Fatalf("document.xml links %v, but the ZIP has %d files", links, len(files))
		}
	}
	return files
}

func ending(files map[string]string, suffix string) string {
	for name, content := range files {
		if strings.HasSuffix(name, suffix) {
			return content
		}
	}
	return ""
}

// published returns a folder's files by name.
func published(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if content, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			files[entry.Name()] = string(content)
		}
	}
	return files
}

func TestConformance(t *testing.T) {
	const values = `fields: {invoice_number: '"R-1"', invoice_date: '"2027-01-04"', currency: '"EUR"', gross_total: "119", supplier_id: "70001"}, text: title, files: "*.txt"`
	for format, settings := range map[string]string{
		"xml":         `name: "{{ title }}"`,
		"extf+images": `name: "EXTF_{{ title }}", adviser: 29098, client: 55003, account_length: 4, account: "4930"`,
	} {
		t.Run(format, func(t *testing.T) {
			componenttest.Exporter(t, kind, func(t *testing.T) componenttest.Target {
				dir := t.TempDir()
				return componenttest.Target{
					Settings: fmt.Sprintf("{path: %q, format: %s, %s, %s}", dir, format, settings, values),
					Copies: func() (copies []componenttest.Copy) {
						for name, content := range published(t, dir) {
							if strings.HasSuffix(name, ".zip") {
								copies = append(copies, componenttest.Copy{Name: name, Content: ending(unzip(t, []byte(content)), ".txt")})
							}
						}
						return copies
					},
				}
			})
		})
	}
}

// invoice reads a file, and then sets fields, given as pairs of name and value.
func invoice(t *testing.T, name string, content []byte, pairs ...string) *doc.Document {
	t.Helper()
	d := einvoicetest.Document(t, name, content)
	if _, err := componenttest.Build(t, einvoice.Kind(pagestest.Pool), "{}", componenttest.Env(t)).Read(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	d.Findings = nil
	pairs = append([]string{"supplier_id", "70001"}, pairs...)
	for i := 0; i < len(pairs); i += 2 {
		d.Set(pairs[i], doc.Cell{Value: doc.TextValue(pairs[i+1])})
	}
	return d
}

func ordinary(t *testing.T, pairs ...string) *doc.Document {
	t.Helper()
	return invoice(t, "a.xml", []byte(sample.UBL("R-1", 1)), pairs...)
}

// export vets d and returns what is published, which is nothing if a finding blocks it.
func export(t *testing.T, settings string, d *doc.Document) map[string]string {
	t.Helper()
	env := componenttest.Env(t, einvoicetest.Catalog())
	target := componenttest.Build(t, kind, "{path: out, "+settings+"}", env)
	if err := target.(component.Vetter).Vet(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	_, err := target.Export(t.Context(), &component.Parcel{Key: uuid.New().String(), Doc: d, Save: func(context.Context, string) error { return nil }})
	if refused := fault.ClassOf(err) == fault.ClassPermanent; refused != d.Blocked() || !refused && err != nil {
		t.Fatalf("%s: the findings are %q, but the export says %v", d.Input, einvoicetest.Findings(d), err)
	}
	return published(t, filepath.Join(env.Dir, "out"))
}

func TestTheProposal(t *testing.T) {
	for _, c := range []struct {
		fields                  []string
		findings, has, hasNoKey string
	}{
		{nil, "", "<amount>119.00</amount><discountAmount>2.38</discountAmount><accountNo>4930</accountNo><buCode>9</buCode><tax>19.00</tax>", "information"},
		{nil, "", "<discountPaymentDate>2026-12-15</discountPaymentDate><dueDate>2026-12-31</dueDate><bpAccountNo>70001<", "exchangeRate"},
		{[]string{"type_code", "381"}, "info datev_discount discount_percent", "<amount>-119.00<", "discountAmount"},
		{[]string{"invoice_number", "RE 2027_Ü.1"}, "info datev_number invoice_number", "<information>RE 2027_Ü.1</information><currencyCode>EUR</currencyCode><invoiceId>RE-2027-UE-1<", "exchangeRate"},
		{[]string{"due_date", "2026-12-01", "discount_percent", ""}, "", "<iban>DE02120300000000202051<", "dueDate"},
		{[]string{"prepaid_amount", "19"}, "info datev_prepaid prepaid_amount", "<paymentConditionsId>9<", "dueDate"},
		{[]string{"order_number", "by phone"}, "warning datev_left_out order_number", "<supplierCity>Köln<", "orderId"},
		{[]string{"seller_name", "A & B\n" + strings.Repeat("ü", 60)}, "", "<supplierName>A &amp; B " + strings.Repeat("ü", 44) + "<", "information"},
		{[]string{"supplier_id", ""}, "info datev_discount discount_percent", "<amount>119.00<", "bpAccountNo"},
		{[]string{"supplier_id", "7001"}, "error datev_creditor supplier_id", "", ""},
		{[]string{"invoice_number", "?", "invoice_date", ""}, "error datev_needed invoice_number; error datev_needed invoice_date", "", ""},
		{[]string{"currency", "€"}, "error datev_currency currency", "", ""},
		{[]string{"gross_total", "120"}, "error datev_sum gross_total", "", ""},
		{[]string{"gross_total", "0"}, "error datev_amount gross_total", "", ""},
	} {
		d := ordinary(t, c.fields...)
		files := export(t, books, d)
		if got := einvoicetest.Findings(d); got != c.findings || (len(files) == 0) != (c.has == "") {
			t.Errorf("%q: %q and %d files, want %q", c.fields, got, len(files), c.findings)
		} else if c.has != "" {
			inside := unzip(t, []byte(files["a.zip"]))
			ledger := regexp.MustCompile(`>\s+<`).ReplaceAllString(ending(inside, "-ledger.xml"), "><")
			if !strings.Contains(ledger, c.has) || strings.Contains(ledger, c.hasNoKey) || ending(inside, "-1.xml") != sample.UBL("R-1", 1) {
				t.Errorf("%q: %s", c.fields, ledger)
			}
		}
	}
}

// batch reads an EXTF file with another program's eyes.
func batch(t *testing.T, file string) [][]string {
	t.Helper()
	r := csv.NewReader(charmap.Windows1252.NewDecoder().Reader(strings.NewReader(file)))
	r.Comma, r.FieldsPerRecord = ';', -1
	rows, err := r.ReadAll()
	if err != nil || len(rows) < 3 || len(rows[0]) != 31 || strings.Count(file, "\r\n") != len(rows) {
		t.Fatalf("%v in %q", err, file)
	}
	for _, row := range rows[1:] {
		if len(row) != 125 {
			t.Fatalf("%d columns in %q", len(row), row)
		}
	}
	return rows
}

func TestTheBatch(t *testing.T) {
	for _, c := range []struct {
		settings string
		fields   []string
		findings string
		cells    map[int]string // of the booking, and negative of the header, counted from 1
	}{
		{"", nil, "", map[int]string{
			1: "119,00", 2: "H", 7: "70001", 8: "4930", 9: "9", 10: "0112", 11: "R-1", 14: "Muster Bürobedarf GmbH", 20: "", 114: "0", 117: "31122026",
			-5: "13", -11: "29098", -12: "55003", -13: "20260101", -14: "4", -15: "20261201", -16: "20261231", -21: "0", -22: "EUR",
		}},
		{`fiscal_year: 7, chart: "03", cost_centre: buyer_reference`, []string{"invoice_date", "2027-02-03"}, "", map[int]string{37: "Einkauf Nord", 117: "", -13: "20260701", -16: "20270228", -27: "03"}},
		{"automatic_accounts: [4930]", []string{"type_code", "381"}, "", map[int]string{1: "119,00", 2: "S", 9: ""}},
		{"", []string{"seller_name", `Müller € "Łódź"; 株`}, "warning datev_characters seller_name", map[int]string{14: `Müller € "Lódz"; ?`}},
		{"", []string{"seller_name", "=1+1" + strings.Repeat("x", 60), "invoice_number", "-R 1"}, "info datev_number invoice_number", map[int]string{14: "'=1+1" + strings.Repeat("x", 55), 11: "R-1", 22: "'-R 1"}},
		{"fields: {exchange_rate: 0.93}", []string{"currency", "CHF"}, "", map[int]string{3: "CHF", 4: "0,930000"}},
		{"", []string{"currency", "CHF"}, "error datev_exchange_rate currency", nil},
		{"", []string{"supplier_id", ""}, "error datev_needed supplier_id", nil},
		{"cost_centre: payment_terms", nil, "error datev_cost_centre taxes[1]", nil},
	} {
		d := ordinary(t, c.fields...)
		files := export(t, "format: extf, "+books+", "+c.settings, d)
		if got := einvoicetest.Findings(d); got != c.findings || (len(files) == 1) != (c.cells != nil) {
			t.Errorf("%s %q: %q and %d files, want %q", c.settings, c.fields, got, len(files), c.findings)
			continue
		}
		for column, want := range c.cells {
			rows := batch(t, files["EXTF_a.csv"])
			if column < 0 {
				rows[2], column = rows[0], -column
			}
			if got := rows[2][column-1]; got != want {
				t.Errorf("%s %q: column %d is %q, want %q", c.settings, c.fields, column, got, want)
			}
		}
	}
}

func TestInputTaxIsNeverDroppedSilently(t *testing.T) {
	d := ordinary(t)
	d.KeepRows("taxes") // as on a receipt, where no rate was read
	export(t, `format: extf, adviser: 29098, client: 1, account_length: 4, account: "4930", tax_key: 'rate == 19 ? "9" : nil'`, d)
	if got := einvoicetest.Findings(d); got != "error datev_no_tax_key" {
		t.Error(got)
	}
}

func TestTheBookingLinksItsImage(t *testing.T) {
	pdf := einvoicetest.Hybrid(t, "factur-x.xml", sample.CII("R-1", 1))
	files := export(t, "format: extf+images, "+books, invoice(t, "a.pdf", pdf))
	guid := strings.Trim(strings.TrimPrefix(batch(t, files["EXTF_a.csv"])[2][19], "BEDI "), `"`)
	inside := unzip(t, []byte(files["EXTF_a.zip"]))
	if len(inside) != 2 || !strings.Contains(inside["document.xml"], `guid="`+guid+`"`) || inside[guid+"-1.pdf"] != string(pdf) {
		t.Errorf("the link is %q, and the ZIP has %d files: %s", guid, len(inside), inside["document.xml"])
	}
}

func TestSettingsAreCheckedAllAtOnce(t *testing.T) {
	_, err := componenttest.Try(t, kind, `{path: out, format: extf, name: x, adviser: 12, tax_key: nope, fields: {curency: "1"}}`, componenttest.Env(t, einvoicetest.Catalog()))
	for _, want := range []string{"adviser: must be between", "needs client", "needs account_length", "starts with EXTF_", "tax_key:", `did you mean "currency"`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in %v", want, err)
		}
	}
}

func TestTheCorpusPassesDATEVsSchemasOrGetsAFinding(t *testing.T) {
	pagestest.Need(t, "xmllint")
	schemas, dir := corpus.Dir(t, "datev-xsd"), t.TempDir()
	written, refused := map[string][]string{}, 0
	for name, content := range einvoicetest.Corpus(t) {
		d := invoice(t, name, content)
		files := export(t, books, d)
		if d.Blocked() {
			t.Log(name, einvoicetest.Findings(d))
			refused++
			continue
		}
		inside := unzip(t, []byte(ending(files, ".zip")))
		for schema, xml := range map[string]string{"Document_v060.xsd": inside["document.xml"], "Belegverwaltung_online_ledger_import_v060.xsd": ending(inside, "-ledger.xml")} {
			path := filepath.Join(dir, name+schema[:3])
			if err := os.WriteFile(path, []byte(xml), 0o600); err != nil {
				t.Fatal(err)
			}
			written[schema] = append(written[schema], path)
		}
	}
	for schema, paths := range written {
		if out, err := exec.CommandContext(t.Context(), "xmllint", append([]string{"--noout", "--quiet", "--schema", filepath.Join(schemas, schema)}, paths...)...).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", schema, err, out)
		}
	}
	if passed := len(written["Document_v060.xsd"]); passed < 10*refused {
		t.Errorf("%d invoices were written and %d refused", passed, refused)
	}
}
