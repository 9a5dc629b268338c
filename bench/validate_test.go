package bench

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/testbin"
)

// BenchmarkValidateProcess times `rohrpost validate` on one XML file, from the
// start of the process to its end. The target is 50 ms.
func BenchmarkValidateProcess(b *testing.B) {
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "invoice.xml"), []byte(sample.UBL("R-1", 10)), 0o600); err != nil {
		b.Fatal(err)
	}
	testbin.Path(b)
	for b.Loop() {
		testbin.Run(b, dir, "validate", "invoice.xml")
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/process")
}

// BenchmarkValidateLarge has the process's time and memory for many lines and
// for a large embedded file. Neither may grow faster than the invoice.
func BenchmarkValidateLarge(b *testing.B) {
	enclosing := func(megabytes int) string {
		const seller = "<cac:AccountingSupplierParty>"
		return strings.Replace(sample.UBL("R-1", 1), seller, `<cac:AdditionalDocumentReference><cbc:ID>1</cbc:ID><cac:Attachment>`+
			`<cbc:EmbeddedDocumentBinaryObject mimeCode="text/csv" filename="a.csv">`+base64.StdEncoding.EncodeToString(make([]byte, megabytes<<20))+
			`</cbc:EmbeddedDocumentBinaryObject></cac:Attachment></cac:AdditionalDocumentReference>`+seller, 1)
	}
	for _, c := range []struct{ name, xml string }{
		{"lines=1000", sample.CII("R-1", 1000)}, {"lines=20000", sample.CII("R-1", 20_000)},
		{"embedded=5MB", enclosing(5)}, {"embedded=50MB", enclosing(50)},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := site{b, b.TempDir()}
			s.write("invoice.xml", []byte(c.xml))
			testbin.Path(b)
			for b.Loop() {
				took, peak := s.timed(s.command("validate", "invoice.xml"))
				b.ReportMetric(took.Seconds()*1000, "ms/process")
				b.ReportMetric(peak, "MB")
			}
		})
	}
}
