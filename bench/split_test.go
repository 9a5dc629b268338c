//go:build linux

package bench

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"rohrpost/internal/mapping/readertest"
	"rohrpost/internal/testbin"
)

const splitConfig = `
limits: {batch_documents: 100000}
catalogs:
  order:
    fields: {number: text, customer: text, total: decimal, ordered: date}
scenarios:
  orders:
    sources: [{folder: {path: in, settle: 0s}}]
    catalog: order
    read:
      - csv: {fields: {number: Order, customer: Customer, total: Total, ordered: Date}}
`

// BenchmarkSplitCSV takes one CSV file from a hot folder to 100,000 finished
// documents, which must fit in 300 MB.
func BenchmarkSplitCSV(b *testing.B) {
	const rows = 100_000
	orders := "Order;Customer;Total;Date\n" + readertest.Repeat(rows, "A-#;Müller & Söhne #;#,50;04.03.2026", "\n")
	for b.Loop() {
		dir := b.TempDir()
		if err := errors.Join(
			os.Mkdir(filepath.Join(dir, "in"), 0o750),
			os.WriteFile(filepath.Join(dir, "in", "orders.csv"), []byte(orders), 0o600),
			os.WriteFile(filepath.Join(dir, "rohrpost.yaml"), []byte(splitConfig), 0o600),
		); err != nil {
			b.Fatal(err)
		}
		run := testbin.Command(b, dir, "run")
		_, peak := site{b, dir}.timed(run) // the kernel's own figure would include this process's peak
		var status struct{ States map[string]int }
		if err := json.Unmarshal([]byte(testbin.Run(b, dir, "status", "--json")), &status); err != nil || status.States["done"] != rows {
			b.Fatalf("got %v, %v", status.States, err)
		}
		b.ReportMetric(peak, "peak-MB")
		b.ReportMetric(rows/(run.ProcessState.UserTime()+run.ProcessState.SystemTime()).Seconds(), "docs/cpu-s")
	}
}
