package classify

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/extracttest"
	"rohrpost/internal/extract/layout/layouttest"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/pages"
	"rohrpost/internal/specimen"
)

func build(t *testing.T, settings string, catalogs ...*doc.Catalog) component.Step {
	t.Helper()
	return componenttest.Build(t, Kind(pages.NewPool()), settings, componenttest.Env(t, catalogs...))
}

func TestOnlyInvoicesPass(t *testing.T) {
	text, err := os.ReadFile("testdata/classes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	catalog := extracttest.Invoices(t)
	step := build(t, "{}", catalog)
	for _, file := range txtar.Parse(text).Files {
		t.Run(file.Name, func(t *testing.T) {
			d := extracttest.Typed(t, catalog, "Ahornbach GmbH · Am Hafen 1 · 24103 Kiel\n\nBirkental AG\nLindenstraße 8\n50667 Köln\n\n"+string(file.Data))
			extracttest.Run(t, step, d)
			want, _, _ := strings.Cut(file.Name, ":")
			if got := d.Get("document_class").String(); got != want && want != "any" {
				t.Errorf("the class is %s (%s)", got, d.Fields["document_class"].Reason)
			}
			if passes := want == "invoice" || want == "credit_note"; d.Blocked() == passes || !passes && !d.Findings[0].Guarded {
				t.Errorf("findings are %v", extracttest.Codes(d))
			}
		})
	}
}

func TestGeneratedInvoicesAreInvoices(t *testing.T) {
	catalog := extracttest.Invoices(t)
	step := build(t, "{}", catalog)
	for seed := range uint64(100) {
		inv, layout := specimen.Random(seed, 1+int(seed%40))
		inv.Credit = seed%5 == 0
		d := extracttest.Filled(t, catalog, nil)
		extracttest.AddPDF(d, layout.Draw(inv).Pages("a.pdf"))
		if extracttest.Run(t, step, d); d.Blocked() || (d.Get("document_class").String() == "credit_note") != inv.Credit {
			t.Errorf("seed %d: %s, %v", seed, d.Get("document_class"), d.Findings)
		}
	}
}

func TestClassesOfOnesOwn(t *testing.T) {
	invoices, contracts := extracttest.Invoices(t), componenttest.Catalog(t, "contract", "fields: {document_class: text}")
	step := build(t, `
otherwise: reject
classes:
  invoice: {}
  contract: {catalog: contract, titles: [Mietvertrag]}
  sick_note: {words: [arbeitsunfähig, Krankenkasse]}`, invoices, contracts)
	for text, want := range map[string]string{
		"**Mietvertrag**\nzwischen A und B":                        "contract contract ",
		"Zur Vorlage bei der Krankenkasse\nEr ist arbeitsunfähig.": "invoice sick_note ",
		"**Mahnung**\nBitte zahlen Sie.":                           "invoice reminder rejected",
	} {
		d := extracttest.Typed(t, invoices, text)
		outcome := extracttest.Run(t, step, d)
		if got := d.Catalog.Name + " " + d.Get("document_class").String() + " " + string(outcome.State); got != want || d.Blocked() {
			t.Errorf("%q gives %q with %v, want %q", text, got, d.Findings, want)
		}
	}
	d := extracttest.Typed(t, invoices, "**Mahnung**")
	d.Note(component.ClassNote, "contract")
	if extracttest.Run(t, step, d); d.Catalog != contracts {
		t.Error("a person's choice was not taken")
	}
}

func TestFaultsInTheSettings(t *testing.T) {
	_, err := componenttest.Try(t, Kind(nil), "classes: {invoise: {}, memo: {catalog: memos, titles: [Memo]}}", componenttest.Env(t))
	if err == nil || !strings.Contains(err.Error(), `did you mean "invoice"`) || !strings.Contains(err.Error(), `unknown catalog "memos"`) {
		t.Errorf("got %v", err)
	}
}

func TestSeveralFiles(t *testing.T) {
	catalog := extracttest.Invoices(t)
	step := build(t, "{}", catalog)
	inv, layout := specimen.Random(1, 2)
	d := extracttest.Filled(t, catalog, nil)
	extracttest.AddPDF(d, layouttest.Pages("terms.pdf", "**Allgemeine Geschäftsbedingungen**\nRechnungen sind sofort zahlbar."))
	extracttest.AddPDF(d, layout.Draw(inv).Pages("invoice.pdf"))
	two := d.Clone()
	if extracttest.Run(t, step, d); d.Blocked() || len(subject.Files(d)) != 1 || subject.Files(d)[0].Name != "invoice.pdf" {
		t.Errorf("the subject is %v, with %v", subject.Files(d), d.Findings)
	}
	extracttest.AddPDF(two, layout.Draw(inv.Next(2, layout.Language, 1)).Pages("second.pdf"))
	if extracttest.Run(t, step, two); !slices.Equal(extracttest.Codes(two), []string{"several_documents"}) {
		t.Errorf("a second invoice gives %v", two.Findings)
	}
}
