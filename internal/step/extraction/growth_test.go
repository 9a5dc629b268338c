package extraction

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"rohrpost/internal/extract/extracttest"
)

// BenchmarkGrowth repeats one part of a page. The time for each repeat should not grow with their number.
func BenchmarkGrowth(b *testing.B) {
	catalog := extracttest.Invoices(b)
	step, _ := build(b, "", catalog)
	for _, c := range []struct{ name, part string }{
		{"addresses", "Ahorn GmbH\nWeg 1\n12345 Ort\nUSt-IdNr. DE12345§\n\n\n"},
		{"totals", "Gesamt   §,00\n"},
		{"one_word", "DE§x"},
	} {
		for _, repeats := range []int{400, 4000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, repeats), func(b *testing.B) {
				var text strings.Builder
				for i := range repeats {
					text.WriteString(strings.ReplaceAll(c.part, "§", strconv.Itoa(1000+i)))
				}
				d := extracttest.Typed(b, catalog, text.String())
				for b.Loop() {
					extracttest.Run(b, step, d.Clone())
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*repeats), "µs/repeat")
			})
		}
	}
}
