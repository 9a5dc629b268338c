package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/specimen"
	"rohrpost/internal/store"
	"rohrpost/internal/store/storetest"
	"rohrpost/internal/testbin"
	"rohrpost/internal/testbrowser"
	"rohrpost/internal/wire"
)

// timeToNext gives the time from the next key until another document is painted
// with its first page, in milliseconds.
const timeToNext = `void (window.took = new Promise((resolve) => addEventListener("keydown", async ({timeStamp}) => {
	const frame = () => new Promise(requestAnimationFrame), old = $("main");
	while ($("main") == old) await frame();
	await $(".page img").decode();
	await frame();
	resolve(performance.now() - timeStamp);
}, {capture: true, once: true})))`

// noLookAhead keeps the screen from learning which page to fetch ahead.
const noLookAhead = `((send) => void (window.fetch = (url, options) => url.includes("upcoming") ? Promise.reject() : send(url, options)))(fetch)`

const verifiedInvoices = `
    catalog: invoice
    read: [{einvoice: {}}]
    steps: [{classify: {}}, {extract: {}}, {supplier: {}}, {check_invoice: {}}, {duplicates: {}}, {verify: {always: true}}]`

// newOffice returns a service that has worked on the files, in the scenario "invoices".
func newOffice(b *testing.B, scenario string, files ...[]byte) *service {
	s := newServiceWith(b, "scenarios:\n  invoices:\n    sources: [{folder: {path: in, settle: 1ms}}]\n    export: [{name: archive, folder: {path: out}}]"+scenario)
	for i, content := range files {
		s.write(fmt.Sprintf("in/%02d", i), content)
	}
	testbin.Run(b, s.dir, "run")
	return s.start()
}

func printedInvoice(b *testing.B, seed, lines int) []byte {
	var pdf bytes.Buffer
	inv, layout := specimen.Random(uint64(seed), lines)
	if err := layout.PDF(&pdf, inv); err != nil {
		b.Fatal(err)
	}
	return pdf.Bytes()
}

// BenchmarkNextDocument releases documents in Chromium: digital invoices, and colour
// scans of 300 dpi. "looked" is a clerk who takes a second over each, in which the
// next page is drawn ahead. For "not-ahead", nothing is.
func BenchmarkNextDocument(b *testing.B) {
	const each = 8
	b.Cleanup(testbrowser.Close)
	release := func(b *testing.B, scenario string, file func(i int) []byte) {
		files := make([][]byte, 2*each+2)
		for i := range files {
			files[i] = file(i)
		}
		s, tab := newOffice(b, scenario, files...), testbrowser.Open(b, "de")
		tab.Go(regexp.MustCompile(`http\S+`).FindString(testbin.Run(b, s.dir, "user", "add", "anna", "--role", "verifier", "--link")))
		tab.Until(`$(".page img").complete`)
		report := func(name string, took []float64) {
			b.ReportMetric(slices.Sorted(slices.Values(took))[len(took)/2], name+"-median-ms")
			b.ReportMetric(slices.Max(took), name+"-slowest-ms")
		}
		report("looked", timeReleases(tab, each))
		testbrowser.Eval[any](tab, noLookAhead)
		report("not-ahead", timeReleases(tab, 1+each)[1:]) // the first was fetched ahead
		b.ReportMetric(0, "ns/op")
	}
	b.Run("digital", func(b *testing.B) {
		release(b, verifiedInvoices, func(i int) []byte { return printedInvoice(b, i+1, 10) })
	})
	b.Run("scan", func(b *testing.B) {
		scan := scannedLetters(b, "jpeg", 1)
		release(b, "\n    steps: [{ocr: {}}, {verify: {always: true}}]", func(i int) []byte { return fmt.Appendf(slices.Clip(scan), "%% %d\n", i) })
	})
}

func timeReleases(tab *testbrowser.Tab, count int) (took []float64) {
	for range count {
		time.Sleep(time.Second)
		testbrowser.Eval[any](tab, timeToNext)
		tab.Press("Ctrl+Enter")
		took = append(took, testbrowser.Eval[float64](tab, "took"))
	}
	return took
}

// BenchmarkTyping has the server's answer to a change on the verification screen,
// for short and long invoices. 1,700 printed lines are 50 pages.
func BenchmarkTyping(b *testing.B) {
	for _, c := range []struct {
		name    string
		invoice []byte
	}{
		{"xml-10-lines", []byte(sample.UBL("X-1", 10))}, {"xml-5000-lines", []byte(sample.UBL("X-1", 5000))},
		{"pdf-10-lines", printedInvoice(b, 1, 10)}, {"pdf-1700-lines", printedInvoice(b, 1, 1700)},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := newOffice(b, verifiedInvoices, c.invoice)
			var list struct{ Documents []wire.Document }
			s.check(json.Unmarshal(s.must(http.MethodGet, "/api/v1/documents", nil), &list))
			d, took := list.Documents[0], make([]time.Duration, 11)
			for i := range took {
				change := url.QueryEscape(fmt.Sprintf(`[{"kind": "enter", "field": "order_number", "text": "B-%d"}]`, i))
				took[i] = s.timed(http.MethodPost, fmt.Sprintf("/verify/%s/draft?version=%d&revision=%d&changes=%s", d.ID, d.Version, i, change))
			}
			b.ReportMetric(milliseconds(median(took)), "ms-change")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkPagesOfAMillion has the slowest of each kind of page, with a million
// documents. Filling the store takes most of its time.
func BenchmarkPagesOfAMillion(b *testing.B) {
	s := newService(b, "")
	storetest.Fill(b, store.Options{Dir: s.path("data")}, "invoices", 1_000_000)
	s.start()
	kinds := map[string]map[string]string{ // a path, and what its page must show
		"overview": {"/overview": "1,000,000", "/overview?span=month": "1,000,000"},
		"list": {
			"/documents": "scan-1000000.pdf", "/documents?state=done&before=" + storetest.ID(500): "scan-499.pdf",
			"/documents?scenario=empty": "No document", "/documents?state=failed": "No document",
			"/exceptions": "There are none", "/verify": "Nothing to verify", "/documents/" + storetest.ID(7): "RE-7",
		},
		"search": {
			"/documents?q=RE-4711": "scan-4711.pdf", "/documents?q=seller+17+gmbh": "Seller 17 GmbH", "/documents?q=robot-3": "token:robot-3",
			"/documents?q=scan-77.pdf": "RE-77", "/documents?q=17,90": "17.90", "/documents?q=nowhere": "No document",
		},
	}
	for b.Loop() {
		for kind, paths := range kinds {
			var slowest time.Duration
			for path, want := range paths {
				began := time.Now()
				page, err := s.call(http.MethodGet, path, nil)
				slowest = max(slowest, time.Since(began))
				if s.check(err); !strings.Contains(string(page), want) {
					b.Fatalf("%s does not show %q", path, want)
				}
			}
			b.ReportMetric(milliseconds(slowest), kind+"-ms")
		}
	}
}
