//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rohrpost/internal/corpus"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/store"
	"rohrpost/internal/store/storetest"
	"rohrpost/internal/testbin"
	"rohrpost/internal/testserver"
)

const (
	spineDocuments = 5000
	spineConfig    = `
listen: 127.0.0.1:0
catalogs:
  bill:
    fields: {number: text, vendor: text, net: decimal, gross: decimal, status: text, note: text}
scenarios:
  bills:
    sources:
      - folder: {path: in, index: json, settle: 0s}
      - folder: {path: urgent, index: json, settle: 0s, priority: urgent}
    catalog: bill
    read: [{json: {fields: {number: $.number, vendor: $.vendor, net: $.net, status: $.status, note: $.note}}}]
    steps: [{set: {vendor: upper(vendor), gross: "round(net * 1.19, 2)", status: '"exported"'}}]
    export: [{folder: {path: out, files: "*.bin", index: json}}]
`
)

func newSpine(b *testing.B, settings string) site {
	s := newSite(b, settings+spineConfig)
	s.check(os.Mkdir(s.path("urgent"), 0o755))
	return s
}

// timed runs a command with nothing left for the disk to write, and returns its
// time and its peak of memory in MB, child processes included.
func (s site) timed(cmd *exec.Cmd) (time.Duration, float64) {
	s.b.Helper()
	var said bytes.Buffer
	cmd.Stdout, cmd.Stderr = &said, &said
	syscall.Sync()
	began := time.Now()
	peak, err := runWatchingFamily(cmd)
	if err != nil {
		s.b.Fatalf("%v\n%.2000s", err, &said)
	}
	return time.Since(began), float64(peak) / 1e6
}

func (s site) runPairs(count int) (time.Duration, float64) {
	s.fillWithPairs("in", count)
	took, peak := s.timed(s.command("run"))
	s.wantFiles("out", 2*count)
	s.wantFiles("in", 0)
	return took, peak
}

func runBenthos(b *testing.B, binary string) time.Duration {
	s := newSite(b, "")
	s.fillWithPairs("in", spineDocuments)
	cmd := exec.Command(binary, "-c", filepath.Join(corpus.Dir(b, "../peers"), "benthos.yaml"))
	cmd.Env = append(os.Environ(), "GOGC=400", "IN="+s.path("in"), "OUT="+s.path("out"))
	took, _ := s.timed(cmd)
	s.wantFiles("out", 2*spineDocuments)
	return took
}

const rounds = 5

// BenchmarkFolderToFolder sets our fully synced run beside tuned Benthos, which
// never syncs. They take turns, and the medians are compared.
func BenchmarkFolderToFolder(b *testing.B) {
	benthos, err := exec.LookPath("benthos")
	if err != nil {
		b.Skip("skipped, because benthos is not on PATH")
	}
	for b.Loop() {
		var ours, theirs []time.Duration
		var peak float64
		for range rounds {
			took, memory := newSpine(b, "").runPairs(spineDocuments)
			ours, theirs, peak = append(ours, took), append(theirs, runBenthos(b, benthos)), max(peak, memory)
		}
		b.Log(ours, theirs)
		b.ReportMetric(spineDocuments/median(ours).Seconds(), "documents/s")
		b.ReportMetric(float64(median(theirs))/float64(median(ours)), "x-benthos")
		b.ReportMetric(peak, "MB")
	}
}

// BenchmarkDatabases sets the same run on PostgreSQL, and on either database with
// a million finished documents, beside that on an empty SQLite.
func BenchmarkDatabases(b *testing.B) {
	const history = 1_000_000
	for b.Loop() {
		old := map[string]site{"sqlite": newSpine(b, "")}
		storetest.Fill(b, store.Options{Dir: old["sqlite"].path("data")}, "bills", history)
		url := testserver.Postgres(b)
		old["postgres"] = newSpine(b, "database: "+url)
		storetest.Fill(b, store.Options{URL: url}, "bills", history)

		times := map[string][]time.Duration{}
		note := func(name string, s site) {
			took, _ := s.runPairs(spineDocuments)
			times[name] = append(times[name], took)
			s.check(os.Rename(s.path("out"), filepath.Join(b.TempDir(), "out")))
			s.check(os.Mkdir(s.path("out"), 0o755))
		}
		for range 3 {
			note("sqlite", newSpine(b, ""))
			note("postgres", newSpine(b, "database: "+testserver.Postgres(b)))
			note("old sqlite", old["sqlite"])
			note("old postgres", old["postgres"])
		}
		ratio := func(a, than string) float64 { return float64(median(times[than])) / float64(median(times[a])) }
		b.ReportMetric(spineDocuments/median(times["postgres"]).Seconds(), "postgres-documents/s")
		b.ReportMetric(ratio("postgres", "sqlite"), "postgres/sqlite")
		b.ReportMetric(ratio("old sqlite", "sqlite"), "sqlite-million/empty")
		b.ReportMetric(ratio("old postgres", "postgres"), "postgres-million/empty")
	}
}

// BenchmarkEInvoices takes XRechnung files through the shipped scenario, with its
// validation and its checks for duplicates and changed IBANs.
func BenchmarkEInvoices(b *testing.B) {
	const count = 3000
	for b.Loop() {
		s := site{b, b.TempDir()}
		testbin.Run(b, s.dir, "init")
		config, err := os.ReadFile(s.path("rohrpost.yaml"))
		s.check(err)
		s.write("rohrpost.yaml", bytes.Replace(config, []byte("{path: in"), []byte("{settle: 0s, path: in"), 1))
		for i := range count {
			// The same supplier, day and amount would be a duplicate.
			invoice := []func(string, int) string{sample.UBL, sample.CII}[i%2](fmt.Sprint("R-", i), 1+i%10)
			day := time.Date(2026, 12, 1-i/10, 0, 0, 0, 0, time.UTC)
			invoice = strings.NewReplacer("2026-12-01", day.Format(time.DateOnly), "20261201", day.Format("20060102")).Replace(invoice)
			s.write(fmt.Sprintf("in/%d.xml", i), []byte(invoice))
		}
		took, peak := s.timed(s.command("run"))
		if states := s.states(); states["done"] != count {
			b.Fatalf("the invoices are %v", states)
		}
		b.ReportMetric(count/took.Seconds(), "files/s")
		b.ReportMetric(peak, "MB")
	}
}

// BenchmarkMergedBatch makes one document of all that are in a subfolder.
func BenchmarkMergedBatch(b *testing.B) {
	config := strings.NewReplacer("path: in,", "path: in, batches: true,", "    catalog: bill\n",
		"    catalog: bill\n    batch: {merge: {by: status, sum: [net, gross], first: [number, vendor]}}\n").Replace(spineConfig)
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				s := newSpine(b, "")
				s.write("rohrpost.yaml", []byte(config))
				s.check(os.Mkdir(s.path("in/batch"), 0o755))
				s.fillWithPairs("in/batch", count)
				took, peak := s.timed(s.command("run"))
				s.wantFiles("out", count+1)
				b.ReportMetric(milliseconds(took)/float64(count), "ms/document")
				b.ReportMetric(peak, "MB")
			}
		})
	}
}

// BenchmarkMemory has the peaks with a long queue and with a large file.
func BenchmarkMemory(b *testing.B) {
	for b.Loop() {
		took, queue := newSpine(b, "").runPairs(50_000)
		b.ReportMetric(50_000/took.Seconds(), "documents/s-50000-waiting")
		b.ReportMetric(queue, "MB-50000-waiting")

		s := newSpine(b, "")
		s.write("in/large.json", []byte(`{"number": "R-1"}`))
		s.write("in/large.bin", bytes.Repeat([]byte{1, 2, 3, 4}, 100_000_000))
		_, large := s.timed(s.command("run"))
		s.wantFiles("out", 2)
		b.ReportMetric(large, "MB-400MB-file")
	}
}

// dropPair moves a finished document into a watched folder, and returns how long it
// takes until it is exported.
func (s site) dropPair(folder, name string) time.Duration {
	s.write("next.bin", make([]byte, 20_000))
	s.write("next.json", []byte(`{"number": "R-1"}`))
	for _, ext := range []string{".bin", ".json"} {
		s.check(os.Rename(s.path("next"+ext), s.path(folder+"/"+name+ext)))
	}
	return s.await("out/" + name + ".index.json")
}

// BenchmarkLatency is the time from a settled file to its export on an idle server.
func BenchmarkLatency(b *testing.B) {
	s := newSpine(b, "")
	s.serve()
	s.dropPair("in", "warm")
	for b.Loop() {
		var times []time.Duration
		for i := range 40 {
			time.Sleep(50 * time.Millisecond)
			times = append(times, s.dropPair("in", fmt.Sprint(i)))
		}
		b.ReportMetric(milliseconds(median(times)), "ms-median")
		b.ReportMetric(milliseconds(slices.Max(times)), "ms-worst")
	}
}

// backlog returns a site with documents that wait for a worker.
func backlog(b *testing.B) site {
	s := newSpine(b, "")
	s.fillWithPairs("in", spineDocuments)
	testbin.Run(b, s.dir, "exports", "pause")
	testbin.Run(b, s.dir, "run")
	testbin.Run(b, s.dir, "exports", "resume")
	return s
}

// BenchmarkUrgent is the time that an urgent document takes past a backlog.
func BenchmarkUrgent(b *testing.B) {
	for b.Loop() {
		s := backlog(b)
		s.serve()
		s.await("out/000000.index.json")
		b.ReportMetric(milliseconds(s.dropPair("urgent", "urgent")), "ms")
		b.ReportMetric(float64(s.states()["waiting"]), "still-waiting")
	}
}

// BenchmarkResume is the time from the start after kill -9 to the next export.
func BenchmarkResume(b *testing.B) {
	for b.Loop() {
		s := backlog(b)
		killed := s.serve()
		s.await("out/000100.index.json")
		s.check(killed.Process.Kill())
		_ = killed.Wait()
		before := s.exported()
		s.serve()
		b.ReportMetric(milliseconds(s.until("work has resumed", func() bool { return s.exported() > before })), "ms")
	}
}
