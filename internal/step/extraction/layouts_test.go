package extraction

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/extracttest"
	"rohrpost/internal/pages"
	"rohrpost/internal/specimen"
)

func TestMain(m *testing.M) {
	pages.ServeIfChild()
	os.Exit(m.Run())
}

// build makes the step for documents whose pages have no file behind them.
func build(tb testing.TB, settings string, catalog *doc.Catalog) (component.Step, component.Env) {
	tb.Helper()
	env := componenttest.Env(tb, catalog)
	return componenttest.Build(tb, Kind(pages.NewPool()), "codes: never\n"+settings, env), env
}

// rows spells two columns of a table as "a=1; b=2".
func rows(d *doc.Document, table, key, value string) string {
	var all []string
	for _, row := range d.Tables[table] {
		all = append(all, row[key].Value.String()+"="+row[value].Value.String())
	}
	return strings.Join(all, "; ")
}

// expect checks lines such as "gross_total: 119.00". A value that ends in "?" must
// be doubted, one that ends in "~" may be, and any other must not.
func expect(t *testing.T, d *doc.Document, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		field, want, _ := strings.Cut(strings.TrimSpace(line), ":")
		want, doubted := strings.CutSuffix(strings.TrimSpace(want), " ?")
		want, either := strings.CutSuffix(want, " ~")
		cell := d.Fields[field]
		got := cell.Value.String()
		switch field {
		case "lines":
			got = rows(d, field, "description", "net_amount")
		case "taxes":
			got = rows(d, field, "rate", "tax_amount")
		}
		if got != want || cell.Doubtful != doubted && !either {
			t.Errorf("%s is %q, doubted %v (%s); want %q, doubted %v", field, got, cell.Doubtful, cell.Reason, want, doubted)
		}
	}
}

func TestLayouts(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/layouts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	catalog := extracttest.Invoices(t)
	step, _ := build(t, "", catalog)
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			page, want, _ := strings.Cut(string(file.Data), "\n>>>>>\n")
			d := extracttest.Typed(t, catalog, page)
			extracttest.Run(t, step, d)
			expect(t, d, want)
		})
	}
}

func drawn(tb testing.TB, catalog *doc.Catalog, l specimen.Layout, inv specimen.Invoice) *doc.Document {
	tb.Helper()
	d := &doc.Document{}
	d.UseCatalog(catalog)
	extracttest.AddPDF(d, l.Draw(inv).Pages("a.pdf"))
	return d
}

func TestGeneratedInvoicesPassUntouched(t *testing.T) {
	catalog := extracttest.Invoices(t)
	step, _ := build(t, "", catalog)
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inv, layout := specimen.Random(seed, 1+int(seed*seed%31))
			d := drawn(t, catalog, layout, inv)
			extracttest.Run(t, step, d)
			var lines []string
			for _, l := range inv.Lines {
				lines = append(lines, l.Description+"="+l.Net().StringFixed(2))
			}
			expect(t, d, "lines: "+strings.Join(lines, "; "))
			for field, want := range inv.Fields() {
				expect(t, d, field+": "+want)
				if cell := d.Fields[field]; cell.Place.Page == 0 || cell.Reason.IsZero() || cell.Confidence <= 0 {
					if field != "tax_total" || len(inv.Taxes()) == 1 { // the sum of two rates is not printed
						t.Errorf("%s lacks its evidence: %+v", field, cell)
					}
				}
			}
			if doubtful := d.Doubtful(); doubtful != nil {
				t.Errorf("doubted: %v", doubtful)
			}
		})
	}
}
