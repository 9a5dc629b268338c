// Package extraction is the step that fills a catalog's fields from the pages.
package extraction

import (
	"context"
	"slices"

	"rohrpost/internal/component"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/invoice"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/learned"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/pages"
)

type config struct {
	Own   invoice.Own `yaml:"own" doc:"The company that receives the documents. It is never taken for the seller."`
	Codes string      `yaml:"codes" default:"auto" enum:"auto,always,never" doc:"When to look for codes on the first and the last page. auto looks for a GiroCode or a Swiss QR bill where the text speaks of one, or leaves the IBAN or the total open; always also finds barcodes for fields with a pattern."`
	Learn bool        `yaml:"learn" default:"true" doc:"Whether corrections are kept, and applied to the same supplier's next documents."`
}

// Kind declares the step.
func Kind(pool *pages.Pool) component.Kind[component.Step] {
	return component.Declare(component.About{
		Name: "extract",
		Doc: "Fills the catalog's empty fields and tables from the pages, each value with its place, a confidence and a reason. " +
			"It knows the fields of an invoice by their names, and finds others by their labels, pattern and check digits. " +
			"For an e-invoice it changes nothing, but compares the visible page with the XML.",
		Example: "own: {names: [Muster GmbH], vat_ids: [DE136695976]}",
	}, func(c config, env component.Env) (component.Step, error) {
		return &step{c, pool, env.Limits, learned.Lessons{Memory: env.Memory}}, nil
	})
}

type step struct {
	config

	pool    *pages.Pool
	limits  doc.Limits
	lessons learned.Lessons
}

func (s *step) Run(ctx context.Context, d *doc.Document) (component.Outcome, error) {
	if d.Catalog == nil {
		return component.Outcome{}, nil
	}
	work := s.pool.For(d, s.limits)
	if subject.IsEInvoice(d) {
		return component.Outcome{}, s.compare(ctx, work, d)
	}
	if err := subject.Read(ctx, work, d); err != nil {
		return component.Outcome{}, err
	}
	text, found := s.read(d)
	if s.wantsCodes(d, text, found) {
		if some, err := s.findCodes(ctx, work, d); err != nil {
			return component.Outcome{}, err
		} else if some {
			text, found = s.read(d)
		}
	}
	if s.config.Learn {
		if err := s.lessons.Apply(ctx, text, d.Catalog, found.Fields); err != nil {
			return component.Outcome{}, err
		}
	}
	fill(d, found)
	flagIllegible(d, text)
	return component.Outcome{}, nil
}

// Learn implements [component.Learner].
func (s *step) Learn(ctx context.Context, read, approved *doc.Document) error {
	if !s.config.Learn || approved.Catalog == nil || subject.IsEInvoice(approved) {
		return nil
	}
	text, unaided := s.read(approved)
	return s.lessons.Learn(ctx, text, unaided.Fields, read, approved)
}

// read returns what the pages give for the document's catalog. The seller is among
// it even where the catalog has none, as it tells whose rules apply.
func (s *step) read(d *doc.Document) (*layout.Sheet, invoice.Invoice) {
	text := layout.New(d.Pages, subject.Shows(d))
	finder := extract.NewFinder(text, extract.LabelsOf(d.Catalog.Fields))
	lines := d.Catalog.Columns("lines")
	found := invoice.Read(finder, s.Own, lines)
	for _, field := range d.Catalog.Fields {
		known := found.Fields[field.Name].Value
		if !slices.Contains(invoice.Fields, field.Name) || !extract.Fits(field, known) || known.IsZero() && len(field.Labels) > 0 {
			if cell := finder.Field(field); !cell.Value.IsZero() || !slices.Contains(invoice.Fields, field.Name) || !known.IsZero() && !isOfType(known, field) {
				found.Fields[field.Name] = cell
			}
		}
	}
	for _, table := range d.Catalog.Tables {
		if table.Name != "taxes" && (table.Name != "lines" || lines.Get("net_amount") == nil) {
			found.Tables[table.Name] = finder.TableRows(table.Columns)
		}
	}
	return text, found
}

func isOfType(v doc.Value, field *doc.Field) bool {
	_, err := v.As(field.Type)
	return err == nil
}

// fill overwrites nothing but defaults.
func fill(d *doc.Document, found invoice.Invoice) {
	for _, field := range d.Catalog.Fields {
		if cell := found.Fields[field.Name]; !cell.Value.IsZero() && subject.IsOpen(d.Fields[field.Name]) {
			d.Set(field.Name, cell)
		}
	}
	for _, table := range d.Catalog.Tables {
		if len(d.Tables[table.Name]) == 0 {
			for _, row := range found.Tables[table.Name] {
				d.AddRow(table.Name, row)
			}
		}
	}
}

var codeWords = []string{"GiroCode", "QR", "EPC", "Zahlteil", "Payment part", "Section paiement", "Sezione pagamento"}

// wantsCodes spares the rendering of a page where a code could add nothing.
func (s *step) wantsCodes(d *doc.Document, text *layout.Sheet, found invoice.Invoice) bool {
	if s.Codes != "auto" || d.Catalog.Field("iban") == nil {
		return s.Codes == "always"
	}
	open := func(field string) bool { return found.Fields[field].Value.IsZero() || found.Fields[field].Doubtful }
	inEurope := slices.Contains([]string{"EUR", "CHF", ""}, found.Fields["currency"].Value.String())
	return inEurope && (open("iban") || open("gross_total") || open("seller_name")) || slices.ContainsFunc(codeWords, func(word string) bool { return text.Find(word) != nil })
}

// findCodes reports whether it found any.
func (s *step) findCodes(ctx context.Context, work pages.Work, d *doc.Document) (some bool, err error) {
	var shown []int
	shows := subject.Shows(d)
	for i, page := range d.Pages {
		if shows(page) {
			shown = append(shown, i)
		}
	}
	if len(shown) > 2 {
		shown = []int{shown[0], shown[len(shown)-1]}
	}
	kinds, all := pages.QR, slices.Clone(d.Pages)
	if s.Codes == "always" {
		kinds = pages.AllCodes
	}
	for _, i := range shown {
		if all[i].Barcodes == nil {
			if all[i].Barcodes, err = work.Barcodes(ctx, all[i], kinds); err != nil {
				return false, err
			}
			some = some || len(all[i].Barcodes) > 0
		}
	}
	d.Pages = all
	return some, nil
}
