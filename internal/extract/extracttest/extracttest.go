// Package extracttest makes documents for the tests of the steps that read and check invoices.
package extracttest

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"rohrpost/internal/component"
	"rohrpost/internal/component/componenttest"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/layout/layouttest"
	"rohrpost/internal/media"
	"rohrpost/internal/spec"
)

// Invoices returns the shipped catalog. It is read from its file, since package
// builtin imports the steps that are being tested.
func Invoices(tb testing.TB) *doc.Catalog {
	tb.Helper()
	_, here, _, _ := runtime.Caller(0)
	text, err := os.ReadFile(filepath.Join(filepath.Dir(here), "..", "..", "builtin", "catalogs.yaml"))
	if err != nil {
		tb.Fatal(err)
	}
	var layouts spec.Map[doc.Layout]
	node, err := spec.Parse(text)
	if err == nil {
		err = spec.Decoder{}.Decode(node, &layouts).Err()
	}
	if err != nil {
		tb.Fatal(err)
	}
	layout, _ := layouts.Get("invoice")
	return layout.Catalog("invoice", nil)
}

// Typed returns a document with one PDF that shows text, as [layouttest.Pages] sets it.
func Typed(tb testing.TB, catalog *doc.Catalog, text string) *doc.Document {
	tb.Helper()
	d := componenttest.Document(tb, catalog)
	AddPDF(d, layouttest.Pages("a.pdf", text))
	return d
}

// AddPDF adds a file of which only the pages exist.
func AddPDF(d *doc.Document, pages []doc.Page) {
	d.Attach(doc.File{Name: pages[0].File, Role: doc.Original, Media: media.PDF})
	d.Input, d.Pages = d.Files[0].Name, append(d.Pages, pages...)
}

// Filled returns a document with the given fields, spelled as a program would.
func Filled(tb testing.TB, catalog *doc.Catalog, fields map[string]string) *doc.Document {
	tb.Helper()
	d := componenttest.Document(tb, catalog)
	for field, value := range fields {
		d.Set(field, doc.Cell{Value: doc.TextValue(value)})
	}
	return d
}

// Run runs a step, which must succeed.
func Run(tb testing.TB, step component.Step, d *doc.Document) component.Outcome {
	tb.Helper()
	outcome, err := step.Run(tb.Context(), d)
	if err != nil {
		tb.Fatal(err)
	}
	return outcome
}

// Recheck does what the engine does after an edit.
func Recheck(tb testing.TB, step component.Step, d *doc.Document) {
	tb.Helper()
	d.Findings = nil
	if err := step.(component.Checker).Check(tb.Context(), d); err != nil {
		tb.Fatal(err)
	}
}

// Correct returns the document as a person leaves it who types these values and approves.
func Correct(tb testing.TB, step component.Step, read *doc.Document, fields map[string]string) *doc.Document {
	tb.Helper()
	approved := read.Clone()
	for field, value := range fields {
		approved.Set(field, doc.Cell{Value: doc.TextValue(value), Confirmed: true})
	}
	if err := step.(component.Learner).Learn(tb.Context(), read, approved); err != nil {
		tb.Fatal(err)
	}
	return approved
}

// Codes lists the codes of the document's findings.
func Codes(d *doc.Document) (codes []string) {
	for _, f := range d.Findings {
		codes = append(codes, f.Code)
	}
	return codes
}

// Memory is a memory that knows the states that a test gives it.
type Memory struct {
	component.Scratch

	States map[string]doc.State
}

// State implements [component.Memory].
func (m *Memory) State(_ context.Context, document string) (doc.State, error) {
	return m.States[document], nil
}
