package extraction

import (
	"strings"
	"testing"

	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/extracttest"
	"rohrpost/internal/extract/layout/layouttest"
	"rohrpost/internal/specimen"
)

// Bills of many trades, some of which cannot be read for sure. No value may be wrong
// without a doubt, and the share that is right must not fall.
func TestNoBillIsSilentlyWrong(t *testing.T) {
	t.Run("typed", func(t *testing.T) {
		score(t, "testdata/bills.txtar", func(text string) []doc.Page { return layouttest.Pages("a.pdf", text) })
	})
	t.Run("sketched", func(t *testing.T) {
		score(t, "testdata/sketches.txtar", func(text string) []doc.Page {
			sketch, err := specimen.Sketch(text)
			if err != nil {
				t.Fatal(err)
			}
			return sketch.Pages("a.pdf")
		})
	})
}

func score(t *testing.T, path string, set func(string) []doc.Page) {
	t.Helper()
	const leastRight, leastSure = 0.93, 0.84
	catalog := extracttest.Invoices(t)
	step, _ := build(t, "", catalog)
	var all, right, sure float64
	for _, bill := range extracttest.ReadLabelled(t, path) {
		d := componenttest.Document(t, catalog)
		extracttest.AddPDF(d, set(bill.Pages))
		extracttest.Run(t, step, d)
		for field, want := range bill.Fields {
			cell := d.Fields[field]
			all++
			switch got := cell.Value.String(); {
			case strings.EqualFold(got, want) && cell.Doubtful:
				right++
				t.Logf("%s: %s is right, but doubted", bill.Name, field)
			case strings.EqualFold(got, want):
				right, sure = right+1, sure+1
			case got == "" || cell.Doubtful:
				t.Logf("%s: %s is %q, want %q", bill.Name, field, got, want)
			default:
				t.Errorf("%s: %s is %q with no doubt, want %q", bill.Name, field, got, want)
			}
		}
	}
	t.Logf("of %.0f values, %.0f are right, and %.0f right and not doubted", all, right, sure)
	if right < leastRight*all || sure < leastSure*all {
		t.Error("too few values are right")
	}
}
