package bench

import (
	"fmt"
	"testing"
	"time"

	"rohrpost/internal/testbin"
)

// BenchmarkCommands times what an operator does, on a small and on a large
// installation in which every tenth document has failed.
func BenchmarkCommands(b *testing.B) {
	const config = `
catalogs: {note: {fields: {number: integer}}}
scenarios:
  notes:
    sources: [{folder: {path: in, settle: 0s}}]
    catalog: note
    read: [{json: {fields: {number: $.no}}}]
    export: [{folder: out, when: 'number % 10 != 0'}]
`
	for _, documents := range []int{100, 10_000} {
		b.Run(fmt.Sprint(documents, " documents"), func(b *testing.B) {
			s, restored := newSite(b, config), newSite(b, config)
			for i := range documents {
				s.write(fmt.Sprintf("in/%d.json", i), fmt.Appendf(nil, `{"no": %d}`, i))
			}
			_ = s.command("run").Run() // some fail
			timed := func(name string, at site, args ...string) {
				began := time.Now()
				testbin.Run(b, at.dir, args...)
				b.ReportMetric(milliseconds(time.Since(began)), name+"-ms")
			}
			timed("status", s, "status")
			timed("list", s, "documents", "list")
			timed("verify", s, "audit", "verify")
			timed("export", s, "audit", "export", "audit.zip")
			timed("backup", s, "backup", "backup.zip")
			timed("restore", restored, "restore", s.path("backup.zip"))
			timed("retry", restored, "documents", "retry", "--state", "failed")
			if states := restored.states(); states["waiting"] != documents/10 || states["done"] != documents-documents/10 {
				b.Fatalf("the documents are %v", states)
			}
		})
	}
}
