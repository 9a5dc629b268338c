package extraction

import (
	"context"
	"slices"

	"rohrpost/internal/checkdigit"
	"rohrpost/internal/doc"
	"rohrpost/internal/extract/invoice"
	"rohrpost/internal/extract/layout"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/fault"
	"rohrpost/internal/i18n"
	"rohrpost/internal/pages"
)

var (
	pageDiffers = i18n.Define("page_differs", "The page shows {page}, but the e-invoice's XML, which is what counts, says {xml}.",
		"Die Seite zeigt {page}, das maßgebliche XML der E-Rechnung nennt aber {xml}.")
	pageUnread = i18n.Define("page_not_compared", "The visible page could not be compared with the XML: {cause}", "Die sichtbare Seite ließ sich nicht mit dem XML vergleichen: {cause}")
)

// compare flags a page that says something else than the XML of its e-invoice.
func (s *step) compare(ctx context.Context, work pages.Work, d *doc.Document) error {
	if len(subject.Files(d)) == 0 {
		return nil
	}
	if err := subject.Read(ctx, work, d); fault.ClassOf(err) == fault.ClassPermanent {
		d.Flag(doc.Warning, "", pageUnread.With("cause", err.Error()))
		return nil
	} else if err != nil {
		return err
	}
	text, page := s.read(d)
	for _, field := range []string{"invoice_number", "gross_total", "iban"} {
		shown, xml := page.Fields[field], d.Get(field)
		if !shown.Value.IsZero() && !xml.IsZero() && differs(field, text, page, xml) {
			d.Findings = append(d.Findings, doc.Finding{
				Field: field, Code: string(pageDiffers), Level: doc.Error, Guarded: field == "iban",
				Message: pageDiffers.With("page", shown.Value.String(), "xml", xml.String()),
			})
		}
	}
	return nil
}

// differs wants more than another reading, which may be our own mistake: the page's
// value must be beyond doubt, or the XML's must be nowhere on it.
func differs(field string, text *layout.Sheet, page invoice.Invoice, xml doc.Value) bool {
	shown := page.Fields[field]
	switch field {
	case "iban":
		iban := checkdigit.Compact(xml.String())
		return iban != shown.Value.String() && !slices.Contains(page.IBANs, iban) && (len(page.IBANs) > 0 || !text.Rows[0].Scanned && text.Find(iban) == nil)
	case "gross_total":
		total, _ := xml.Decimal()
		isTotal := func(v doc.Value) bool {
			n, _ := v.Decimal()
			return n.Abs().Equal(total.Abs()) // credit notes are printed with either sign
		}
		printed := slices.ContainsFunc(text.Rows, func(row *layout.Row) bool {
			return slices.ContainsFunc(row.Numbers, func(n layout.Number) bool { return isTotal(n.Value) })
		})
		return !isTotal(shown.Value) && (!shown.Doubtful || !printed && !text.Rows[0].Scanned)
	}
	return !shown.Doubtful && layout.Fold(shown.Value.String()) != layout.Fold(xml.String()) && !holdsWhole(text, shown, xml)
}

// holdsWhole reports whether the XML's number stands where we read only a part of it.
func holdsWhole(text *layout.Sheet, shown doc.Cell, xml doc.Value) bool {
	return slices.ContainsFunc(text.Find(xml.String()), func(at layout.Span) bool { return at.Contains(text.At(shown.Place)) })
}
