package rules_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rohrpost/internal/corpus"
	"rohrpost/internal/einvoice/rules"
)

func TestOfficialUnitCases(t *testing.T) {
	dir := corpus.Dir(t, "einvoice-rules")
	met := 0
	for line := range bytes.Lines(read(t, filepath.Join(dir, "truth.jsonl"))) {
		var truth struct {
			File   string
			Fields struct{ Cases []map[string][]string }
		}
		if err := json.Unmarshal(line, &truth); err != nil {
			t.Fatal(err)
		}
		for i, fragment := range fragments(t, read(t, filepath.Join(dir, truth.File))) {
			fired := map[string]string{}
			for _, f := range check(t, fragment).Findings {
				fired[f.Code] = string(f.Level)
			}
			for want, codes := range truth.Fields.Cases[i] {
				for _, code := range codes {
					if got := fired[code]; got == strings.TrimPrefix(want, "success") {
						met++
					} else {
						t.Errorf("%s, case %d: %s gave %q, want %s", truth.File, i, code, got, want)
					}
				}
			}
		}
	}
	if met == 0 {
		t.Error("the corpus has no cases")
	}
}

// fragments cuts the invoices out of an official test set.
func fragments(t *testing.T, set []byte) (all []string) {
	t.Helper()
	const invoiceDepth = 3 // testSet, test, invoice
	d := xml.NewDecoder(bytes.NewReader(set))
	for depth := 0; ; {
		start := d.InputOffset()
		token, err := d.Token()
		if err != nil {
			return all
		}
		switch token := token.(type) {
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if depth++; depth == invoiceDepth && strings.HasPrefix(token.Name.Space, "urn:") {
				if err := d.Skip(); err != nil {
					t.Fatal(err)
				}
				all, depth = append(all, string(set[start:d.InputOffset()])), depth-1
			}
		}
	}
}

func TestTheXRechnungSuiteHasNoError(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(corpus.Dir(t, "einvoice"), "kosit_*.xml"))
	if len(files) == 0 {
		t.Error("the corpus has no files of the suite")
	}
	for _, file := range files {
		if report := check(t, string(read(t, file))); report.Verdict != rules.Valid {
			t.Errorf("%s: %s: %v", filepath.Base(file), report.Verdict, codes(report))
		}
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
