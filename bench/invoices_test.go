package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"rohrpost/internal/builtin"
	"rohrpost/internal/corpus"
	"rohrpost/internal/pdf/object"
	"rohrpost/internal/pdfwrite"
	"rohrpost/internal/raster"
	"rohrpost/internal/specimen"
)

// pagesOnly reads a hybrid's pages as if it had no XML.
const pagesOnly = "scenarios: {invoices: {catalog: invoice, steps: [extract: {}]}}"

type readInvoice struct {
	Input    string
	Fields   map[string]*string
	Tables   map[string][]map[string]*string
	Doubtful []string
}

// tryInvoices returns the documents by their file's name, and the CPU time of the run.
func tryInvoices(b *testing.B, config string, files ...string) (map[string]readInvoice, time.Duration) {
	s := newSite(b, config)
	output, cpu := outputAndCPU(b, s.command(append([]string{"try", "--json"}, files...)...))
	read := map[string]readInvoice{}
	for line := range bytes.Lines(output) {
		var d readInvoice
		s.check(json.Unmarshal(line, &d))
		read[filepath.Base(d.Input)] = d
	}
	return read, cpu
}

func madeUpInvoices(b *testing.B, count uint64, lines int) (files []string, pages int) {
	s := newSite(b, "")
	for seed := range count {
		invoice, layout := specimen.Random(seed, lines)
		var pdf bytes.Buffer
		s.check(layout.PDF(&pdf, invoice))
		name := fmt.Sprintf("%d.pdf", seed)
		s.write(name, pdf.Bytes())
		files, pages = append(files, s.path(name)), pages+len(layout.Draw(invoice).Pages(name))
	}
	return files, pages
}

// BenchmarkDigitalInvoice times the shipped scenario from file to fields, with the
// start of the processes. The long invoices have about 100 and 400 pages.
func BenchmarkDigitalInvoice(b *testing.B) {
	for _, c := range []struct {
		count uint64
		lines int
	}{{200, 8}, {4, 3300}, {1, 13200}} {
		b.Run(fmt.Sprintf("%dx%d_lines", c.count, c.lines), func(b *testing.B) {
			files, pages := madeUpInvoices(b, c.count, c.lines)
			for b.Loop() {
				read, cpu := tryInvoices(b, string(builtin.Starter), files...)
				for name, d := range read {
					if len(d.Tables["lines"]) != c.lines || len(d.Doubtful) > 0 {
						b.Fatalf("%s has %d lines and %d doubts", name, len(d.Tables["lines"]), len(d.Doubtful))
					}
				}
				b.ReportMetric(milliseconds(cpu)/float64(pages), "cpu-ms/page")
				b.ReportMetric(float64(pages)/float64(c.count), "pages/invoice")
			}
		})
	}
}

type trueInvoice struct {
	File     string
	NeedsOCR bool `json:"needs_ocr"`
	Fields   map[string]any
}

// truthOf returns the files of a folder of the corpus that keep takes.
func truthOf(b *testing.B, folder string, keep func(trueInvoice) bool) (all []trueInvoice) {
	dir := corpus.Dir(b, folder)
	text, err := os.ReadFile(filepath.Join(dir, "truth.jsonl"))
	for line := range bytes.Lines(text) {
		var t trueInvoice
		if err == nil {
			err = json.Unmarshal(line, &t)
		}
		if delete(t.Fields, "text"); keep(t) {
			t.File = filepath.Join(dir, t.File)
			all = append(all, t)
		}
	}
	if err != nil {
		b.Fatal(err)
	}
	return all
}

func filesOf(truth []trueInvoice) (files []string) {
	for _, t := range truth {
		files = append(files, t.File)
	}
	return files
}

var numericFields = []string{"net_total", "tax_total", "gross_total", "amount_due", "net_amount", "quantity"}

// sameValue compares amounts as numbers and codes without spaces. A name may lack or add a tail.
func sameValue(field, want string, got *string) bool {
	if got == nil {
		return false
	}
	name := strings.HasSuffix(field, "_name")
	squeeze := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || name && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				return -1
			}
			return unicode.ToLower(r)
		}, text)
	}
	short, long := squeeze(want), squeeze(*got)
	if len(short) > len(long) {
		short, long = long, short
	}
	if x, err := decimal.NewFromString(want); err == nil && slices.Contains(numericFields, field) {
		y, err := decimal.NewFromString(*got)
		return err == nil && x.Equal(y)
	}
	return short == long || name && strings.Contains(long, short) && 10*len(short) >= 6*len(long)
}

// scoreInvoices reports the share of the true values that were read, in all and for the given fields.
func scoreInvoices(b *testing.B, truth []trueInvoice, fields ...string) {
	for b.Loop() {
		read, _ := tryInvoices(b, string(builtin.Starter), filesOf(truth)...)
		var all float64
		counts := map[string]float64{"wrong-undoubted": 0}
		for _, t := range truth {
			d := read[filepath.Base(t.File)]
			for field, want := range t.Fields {
				right, doubted := sameValue(field, fmt.Sprint(want), d.Fields[field]), slices.Contains(d.Doubtful, field)
				for metric, holds := range map[string]bool{
					"right": right, "right-undoubted": right && !doubted, "wrong-undoubted": !right && !doubted && d.Fields[field] != nil,
					field: right && slices.Contains(fields, field),
				} {
					if holds {
						counts[metric]++
					}
				}
				all++
			}
		}
		for metric, count := range counts {
			if slices.Contains(fields, metric) {
				b.ReportMetric(100*count/float64(len(truth)), "%"+metric)
			} else {
				b.ReportMetric(100*count/all, "%"+metric)
			}
		}
	}
}

// BenchmarkInvoiceAccuracy reads the invoices and the till receipts of the corpus.
func BenchmarkInvoiceAccuracy(b *testing.B) {
	digital := func(t trueInvoice) bool { return !t.NeedsOCR }
	b.Run("all", func(b *testing.B) { scoreInvoices(b, truthOf(b, "invoices", func(trueInvoice) bool { return true })) })
	b.Run("digital", func(b *testing.B) { scoreInvoices(b, truthOf(b, "invoices", digital)) })
	b.Run("digital_scanned", func(b *testing.B) {
		truth := truthOf(b, "invoices", digital)
		for i, t := range truth {
			truth[i].File = printAndScan(b, t.File)
		}
		scoreInvoices(b, truth)
	})
	b.Run("receipts", func(b *testing.B) {
		scoreInvoices(b, truthOf(b, "scans", func(t trueInvoice) bool { return t.Fields["gross_total"] != nil }), "seller_name", "invoice_date", "gross_total")
	})
}

// printAndScan returns a PDF of the same name whose pages are worn JPEGs at 300 dpi.
func printAndScan(b *testing.B, file string) string {
	const dpi = 300
	s := newSite(b, "")
	s.check(exec.CommandContext(b.Context(), "pdftoppm", "-r", fmt.Sprint(dpi), "-gray", "-png", file, s.path("in/page")).Run())
	printed, err := filepath.Glob(s.path("in/page*"))
	s.check(err)
	var pdf bytes.Buffer
	w := pdfwrite.New(&pdf, pdfwrite.Info{})
	for _, name := range printed {
		content, err := os.ReadFile(name)
		s.check(err)
		img, err := png.Decode(bytes.NewReader(content))
		s.check(err)
		var scan bytes.Buffer
		s.check(jpeg.Encode(&scan, specimen.Wear(raster.ToGray(img)), &jpeg.Options{Quality: 60}))
		width, height := float64(img.Bounds().Dx())*72/dpi, float64(img.Bounds().Dy())*72/dpi
		images, err := pdfwrite.FromFile(scan.Bytes(), object.Scale(width, height))
		s.check(err)
		page := w.Page(width, height)
		page.Images(name, images)
		page.Finish()
	}
	s.check(w.Close())
	s.write(filepath.Base(file), pdf.Bytes())
	return s.path(filepath.Base(file))
}

// BenchmarkItemAccuracy compares the items on the pages of hybrid invoices with those in
// their XML. An item counts as found if its net amount is, with either sign.
func BenchmarkItemAccuracy(b *testing.B) {
	files := filesOf(truthOf(b, "einvoice", func(t trueInvoice) bool { return strings.HasSuffix(t.File, ".pdf") }))
	for b.Loop() {
		xml, _ := tryInvoices(b, string(builtin.Starter), files...)
		pages, _ := tryInvoices(b, pagesOnly, files...)
		var wanted, given, found, counted, described float64
		for name, d := range xml {
			rest := pages[name].Tables["lines"]
			if len(d.Tables["lines"]) > 0 {
				given += float64(len(rest))
			}
			for _, want := range d.Tables["lines"] {
				same := func(column string, got map[string]*string) bool {
					return want[column] != nil && (sameValue(column, *want[column], got[column]) || sameValue(column, "-"+*want[column], got[column]))
				}
				wanted++
				i := slices.IndexFunc(rest, func(got map[string]*string) bool { return same("net_amount", got) })
				if i < 0 {
					continue
				}
				if found++; same("quantity", rest[i]) {
					counted++
				}
				if a, z := want["description"], rest[i]["description"]; a != nil && z != nil && strings.Contains(*z, strings.Fields(*a)[0]) {
					described++
				}
				rest = slices.Delete(rest, i, i+1)
			}
		}
		b.ReportMetric(wanted, "items")
		b.ReportMetric(100*found/wanted, "%recall")
		b.ReportMetric(100*found/given, "%precision")
		b.ReportMetric(100*counted/found, "%quantity")
		b.ReportMetric(100*described/found, "%description")
	}
}
