// Package subject tells which of a document's files are the document itself, as
// against the terms, time sheets and other enclosures that came with it.
package subject

import (
	"context"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/fault"
	"rohrpost/internal/pages"
)

// EnclosuresNote lists, one a line, the files that were found to be enclosures.
const EnclosuresNote = "classify.enclosures"

// IsEInvoice reports whether an e-invoice's XML filled the fields.
func IsEInvoice(d *doc.Document) bool { return d.Notes[carrier.Note] != "" }

// Files returns the files with pages that show the document. For an e-invoice
// that is the PDF which holds its XML, or else those that came beside it.
func Files(d *doc.Document) []doc.File {
	files, enclosures := pages.Files(d, nil), strings.Split(d.Notes[EnclosuresNote], "\n")
	xml := d.File(d.Notes[carrier.Note])
	if xml != nil {
		if i := slices.IndexFunc(files, func(f doc.File) bool { return f.Name == xml.Parent }); i >= 0 {
			return files[i : i+1]
		}
	}
	return slices.DeleteFunc(files, func(f doc.File) bool {
		return slices.Contains(enclosures, f.Name) || xml != nil && f.Parent == xml.Name
	})
}

// Shows returns a test for the pages of those files.
func Shows(d *doc.Document) func(doc.Page) bool {
	files := Files(d)
	return func(p doc.Page) bool {
		return slices.ContainsFunc(files, func(f doc.File) bool { return f.Name == p.File })
	}
}

// Read makes sure that the document has the text of those files. One with nothing
// to read fails, unless a reader has given it values.
func Read(ctx context.Context, w pages.Work, d *doc.Document) error {
	files := Files(d)
	if len(files) == 0 && !hasValues(d) {
		return fault.Permanentf("there is nothing to read in %s: it takes a PDF, an image or an e-invoice", describe(d))
	}
	unread := slices.DeleteFunc(files, func(f doc.File) bool {
		return slices.ContainsFunc(d.Pages, func(p doc.Page) bool { return p.File == f.Name && (p.Recognized || p.Lines != nil) })
	})
	read, err := w.Text(ctx, pages.Recognition{}, unread...)
	if err != nil || len(read) == 0 {
		return err
	}
	pages.Keep(d, read)
	return nil
}

func hasValues(d *doc.Document) bool {
	for ref := range d.Cells() {
		if !IsOpen(d.At(ref)) {
			return true
		}
	}
	return IsEInvoice(d)
}

// IsOpen reports whether a cell holds nothing but, at most, the catalog's default.
func IsOpen(c doc.Cell) bool {
	return !c.Confirmed && (c.Value.IsZero() || c.Reason.Code == "by_default")
}

func describe(d *doc.Document) string {
	var files []string
	for _, f := range (doc.Selection{}).Inputs(d.Files) {
		switch {
		case f.Role == doc.Index:
		case f.Size == 0:
			files = append(files, f.Name+" (empty)")
		default:
			files = append(files, f.Name+" ("+f.Media+")")
		}
	}
	if files == nil {
		return d.Input
	}
	return strings.Join(files, ", ")
}
