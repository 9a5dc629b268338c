package extraction

import (
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/doc"
	"rohrpost/internal/extract"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/i18n"
	"rohrpost/internal/pages"
)

var illegibleValue = i18n.Define("extract_illegible_at",
	`What stands at "{label}" is illegible.`, "Was bei „{label}“ steht, ist unleserlich.")

// flagIllegible keeps a value that OCR could not read from passing for one that
// is not there.
func flagIllegible(d *doc.Document, text *layout.Sheet) {
	const plainLabel = 0.75 // a lighter one often means something else
	if !slices.ContainsFunc(d.Pages, func(p doc.Page) bool { return p.Recognized }) {
		return
	}
	shows := subject.Shows(d)
	for _, page := range d.Pages {
		if why := pages.Illegible(page); !why.IsZero() && shows(page) {
			d.Flag(doc.Error, "", why)
		}
	}
	finder := extract.NewFinder(text, extract.LabelsOf(d.Catalog.Fields))
	for _, field := range d.Catalog.Fields {
		if cell := d.Fields[field.Name]; !subject.IsOpen(cell) || cell.Doubtful {
			continue
		}
		meanings := []string{field.Name}
		if field.Name == "seller_vat_id" {
			meanings = append(meanings, "vat_id")
		}
		for label := range finder.Labels(meanings...) {
			if !label.Row.Scanned || finder.HeadsItems(label.Row) || label.Weight(meanings...) < plainLabel {
				continue
			}
			if misread(finder, label.Span) || hidden(finder, label.Span, d.Pages[label.Row.Page-1]) {
				d.Unreadable(doc.Ref{Field: field.Name}, illegibleValue.With("label", label.Text()))
				break
			}
		}
	}
}

// misread reports whether a label is followed by a number or a code that OCR is unsure of.
func misread(finder *extract.Finder, label layout.Span) bool {
	slot, found := finder.Beside(label)
	if !found {
		slot, found = finder.Under(label)
	}
	first, _, _ := strings.Cut(slot.Text(), " ")
	return found && strings.ContainsFunc(first, unicode.IsDigit) && slot.Legibility() < extract.Legible
}

// hidden reports whether there is illegible print between a label and the next in
// its row, or right under it.
func hidden(finder *extract.Finder, label layout.Span, page doc.Page) bool {
	const under = 1.5 // heights of the label
	at, end := label.Place().Box, page.Width
	if next := finder.LabelsIn(label.Row.All().Since(label.To)); len(next) > 0 {
		end = next[0].Place().Box.X0
	}
	return slices.ContainsFunc(page.Illegible, func(b doc.Box) bool {
		level := (at.Y0+at.Y1)/2 + page.Skew*(b.X0+b.X1-at.X0-at.X1)/2
		return b.X0 > at.X0 && b.X0 < end && b.Y0 < level && level < b.Y1 ||
			layout.Overlap(at, b) > 0 && b.Y0 > level && b.Y0 < at.Y1+under*at.Height()
	})
}
