package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"rohrpost/internal/corpus"
	"rohrpost/internal/ocr/kernel"
	pt "rohrpost/internal/pages/pagestest"
	"rohrpost/internal/specimen"
)

// ocrSample is an image with the text that is on it.
type ocrSample struct{ path, text string }

// BenchmarkOCR reports CPU time and word F1 beside Tesseract's, in whichever of
// its two usual modes reads better. Our time is that of all processes, from start to end.
func BenchmarkOCR(b *testing.B) {
	pt.Need(b, "tesseract")
	b.Run("invoices", func(b *testing.B) { raceTesseract(b, scannedInvoices(b), "deu", "eng") })
	b.Run("pages", func(b *testing.B) { raceTesseract(b, corpusScans(b, ""), "eng") })
	b.Run("receipts", func(b *testing.B) {
		receipts := corpusScans(b, "upper")
		raceTesseract(b, receipts[:len(receipts)*2/3], "eng")
	})
}

func raceTesseract(b *testing.B, samples []ocrSample, languages ...string) {
	var peerF1 float64
	var peerCPU time.Duration
	for _, mode := range []string{"3", "6"} {
		var texts []string
		var cpu time.Duration
		for _, sample := range samples {
			cmd := exec.CommandContext(b.Context(), "tesseract", sample.path, "-", "-l", strings.Join(languages, "+"), "--psm", mode)
			cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
			text, used := outputAndCPU(b, cmd)
			texts, cpu = append(texts, string(text)), cpu+used
		}
		if f1 := wordF1(samples, texts); f1 > peerF1 {
			peerF1, peerCPU = f1, cpu
		}
	}
	b.ReportMetric(peerF1, "tesseract-F1")
	b.ReportMetric(milliseconds(peerCPU)/float64(len(samples)), "tesseract-ms/page")
	for _, set := range kernel.Supported()[1:] {
		b.Setenv(kernel.LimitVariable, set.Name)
		texts, cpu := tryOCR(b, samples, languages)
		b.ReportMetric(wordF1(samples, texts), set.Name+"-F1")
		b.ReportMetric(milliseconds(cpu)/float64(len(samples)), set.Name+"-ms/page")
		b.ReportMetric(peerCPU.Seconds()/cpu.Seconds(), set.Name+"-x-tesseract")
	}
	b.ReportMetric(0, "ns/op")
}

func tryOCR(b *testing.B, samples []ocrSample, languages []string) (texts []string, cpu time.Duration) {
	s := newSite(b, fmt.Sprintf("scenarios: {scans: {steps: [{ocr: {languages: [%s]}}]}}", strings.Join(languages, ", ")))
	args := []string{"try", "--json"}
	for _, sample := range samples {
		args = append(args, sample.path)
	}
	output, cpu := outputAndCPU(b, s.command(args...))
	texts = make([]string, len(samples))
	for line := range bytes.Lines(output) {
		var result struct {
			Input string
			Pages []struct{ Text string }
		}
		s.check(json.Unmarshal(line, &result))
		at := slices.IndexFunc(samples, func(sample ocrSample) bool { return filepath.Base(sample.path) == filepath.Base(result.Input) })
		for _, page := range result.Pages {
			texts[at] += page.Text + "\n"
		}
	}
	return texts, cpu
}

func outputAndCPU(b *testing.B, cmd *exec.Cmd) ([]byte, time.Duration) {
	output, err := cmd.Output()
	if err != nil {
		b.Fatalf("%s: %v", cmd, err)
	}
	return output, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// wordF1 compares bags of words, without regard to case or to the punctuation around them.
func wordF1(samples []ocrSample, texts []string) float64 {
	var hits, words int
	bag := func(text string) map[string]int {
		counts := map[string]int{}
		for word := range strings.FieldsSeq(strings.ToUpper(text)) {
			if word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }); word != "" {
				counts[word]++
				words++
			}
		}
		return counts
	}
	for i, sample := range samples {
		read := bag(texts[i])
		for word, count := range bag(sample.text) {
			hits += min(count, read[word])
		}
	}
	return 2 * float64(hits) / float64(words)
}

// scannedInvoices are made-up invoices of one page, as worn JPEGs at 300 dpi.
func scannedInvoices(b *testing.B) []ocrSample {
	const count, rows = 8, 8
	s := newSite(b, "")
	var samples []ocrSample
	for seed := range uint64(count) {
		invoice, layout := specimen.Random(seed, rows)
		var pdf bytes.Buffer
		s.check(layout.PDF(&pdf, invoice))
		name := fmt.Sprintf("invoice-%d.jpg", seed)
		s.write(name, pt.JPEG(b, specimen.Wear(pt.Picture(b, pdf.Bytes(), 300))))
		samples = append(samples, ocrSample{s.path(name), layout.Draw(invoice).Pages(name)[0].Text()})
	}
	return samples
}

// corpusScans returns the upright images with a transcript in the given case.
// Those of the till receipts are in upper case.
func corpusScans(b *testing.B, textCase string) []ocrSample {
	dir := corpus.Dir(b, "scans")
	truth, err := os.ReadFile(filepath.Join(dir, "truth.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	var samples []ocrSample
	for line := range bytes.Lines(truth) {
		var row struct {
			File     string
			TextCase string `json:"text_case"`
			Fields   struct{ Text string }
		}
		if err := json.Unmarshal(line, &row); err != nil {
			b.Fatal(err)
		}
		if row.Fields.Text != "" && row.TextCase == textCase && filepath.Ext(row.File) != ".pdf" && !strings.Contains(row.File, "rotated") {
			samples = append(samples, ocrSample{filepath.Join(dir, row.File), row.Fields.Text})
		}
	}
	return samples
}
