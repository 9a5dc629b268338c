package view

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/carrier"
	"rohrpost/internal/einvoice/readable"
	"rohrpost/internal/einvoice/rules"
	"rohrpost/internal/extract/subject"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
	"rohrpost/internal/store"
)

// Viewer shows what is in a document's files. A file that cannot be shown says so
// in its tab, and spoils nothing else.
type Viewer struct {
	Reader

	Pool   *pages.Pool
	Limits doc.Limits
}

// Tab is one way to look at a document. It has an invoice, pages, text or files.
type Tab struct {
	Title   string
	Problem string

	Invoice *readable.Layout
	Verdict string
	Pages   []Page
	Entries []readable.Entry // above the text
	Text    string
	Files   []File
}

// Page is a page's image, with its size in points.
type Page struct {
	Image         string
	Width, Height float32
	Count         int // from 1, among those shown
	// Place is the page's number in a [doc.Place]. It is 0 for a page without words.
	Place int
}

// Tabs returns the document itself first, then what came with it. Its pages must be loaded.
func (v Viewer) Tabs(ctx context.Context, r *store.Record) (tabs []Tab) {
	if r.Purged {
		return []Tab{{Title: v.Say("Files", "Dateien"), Problem: v.Say("The files are no longer kept.", "Die Dateien werden nicht mehr aufbewahrt.")}}
	}
	if subject.IsEInvoice(r.Document) {
		tabs = append(tabs, v.invoice(ctx, r.Document))
	}
	own := subject.Files(r.Document)
	if len(own) > 0 {
		tabs = append(tabs, v.Pages(ctx, r))
	}
	const mostTabs = 8 // the rest are among the files
	var indexes []Tab
	for _, f := range (doc.Selection{}).Inputs(r.Files) {
		switch {
		case f.Role == doc.Index:
			if tab := v.index(ctx, r.Document, f); tab.Entries != nil || tab.Text != "" {
				indexes = append(indexes, tab)
			}
		case len(tabs) >= mostTabs || slices.Contains(own, f) || f.Name == r.Notes[carrier.Note]:
		case pages.Has(f):
			tabs = append(tabs, v.pagesIn(ctx, r.Document, f.Name, f))
		case slices.Contains([]string{media.Text, media.CSV, media.JSON, media.XML}, f.Media):
			tabs = append(tabs, v.text(ctx, r.Document, f))
		}
	}
	return slices.Concat(tabs, indexes, []Tab{{Title: v.Say("Files", "Dateien"), Files: FilesOf(r)}})
}

func (v Viewer) unshowable(err error) string {
	return v.Say("This cannot be shown: ", "Das lässt sich nicht anzeigen: ") + err.Error()
}

// Pages returns the pages that show the document itself, without its enclosures.
func (v Viewer) Pages(ctx context.Context, r *store.Record) Tab {
	return v.pagesIn(ctx, r.Document, v.Say("Document", "Beleg"), subject.Files(r.Document)...)
}

func (v Viewer) pagesIn(ctx context.Context, d *doc.Document, title string, files ...doc.File) Tab {
	urgent := *d
	urgent.Priority = doc.Urgent // a person is waiting
	listed, err := v.Pool.For(&urgent, v.Limits).List(ctx, files...)
	if err != nil {
		return Tab{Title: title, Problem: v.unshowable(err)}
	}
	return Tab{Title: title, Pages: PagesOf(d, listed)}
}

// PagesOf returns the images of some of a document's pages.
func PagesOf(d *doc.Document, listed []doc.Page) []Page {
	type key struct {
		file   string
		number int
	}
	places := map[key]int{}
	for i, p := range d.Pages {
		places[key{p.File, p.Number}] = i + 1
	}
	shown := make([]Page, len(listed))
	for i, p := range listed {
		image := fmt.Sprintf("/documents/%s/images/%s/%d?turn=%d", d.ID, d.File(p.File).SHA256, p.Number, p.Turn)
		shown[i] = Page{image, p.Width, p.Height, i + 1, places[key{p.File, p.Number}]}
	}
	return shown
}

func (v Viewer) invoice(ctx context.Context, d *doc.Document) Tab {
	tab := Tab{Title: v.Say("E-invoice", "E-Rechnung")}
	switch found, err := (carrier.Finder{Pool: v.Pool, Limits: v.Limits}).Lead(ctx, d); {
	case err != nil:
		tab.Problem = v.unshowable(err)
	case found != nil:
		tab.Invoice = new(readable.Of(found.Invoice, v.Lang))
	}
	if verdict := d.Notes[carrier.VerdictNote]; verdict != "" {
		tab.Verdict = rules.Verdict(verdict).In(v.Lang)
	}
	return tab
}

// head returns the start of a file.
func head(ctx context.Context, d *doc.Document, f doc.File, size int64) ([]byte, error) {
	content, err := d.Open(ctx, f)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, size))
}

func (v Viewer) text(ctx context.Context, d *doc.Document, f doc.File) Tab {
	const shown = 64 << 10
	data, err := head(ctx, d, f, shown)
	tab := Tab{Title: f.Name, Text: strings.ToValidUTF8(string(data), "\uFFFD")}
	switch {
	case err != nil:
		tab.Problem = v.unshowable(err)
	case f.Size > shown:
		tab.Text += "\n…"
	}
	return tab
}

// index shows the mail that a document came with, or else the index as it is.
func (v Viewer) index(ctx context.Context, d *doc.Document, f doc.File) Tab {
	const largest = 4 << 20
	var mail struct{ From, To, Cc, Date, Subject, Body string }
	if data, err := head(ctx, d, f, largest); err != nil || json.Unmarshal(data, &mail) != nil || mail.From == "" {
		tab := v.text(ctx, d, f)
		tab.Title = v.Say("Delivery", "Einlieferung")
		return tab
	}
	return Tab{Title: v.Say("Mail", "E-Mail"), Text: mail.Body, Entries: slices.DeleteFunc([]readable.Entry{
		{Label: v.Say("From", "Von"), Value: mail.From},
		{Label: v.Say("To", "An"), Value: mail.To},
		{Label: "Cc", Value: mail.Cc},
		{Label: v.Say("Date", "Datum"), Value: mail.Date},
		{Label: v.Say("Subject", "Betreff"), Value: mail.Subject, Strong: true},
	}, func(e readable.Entry) bool { return e.Value == "" })}
}

// Twin is the document that another one resembles.
type Twin struct {
	Summary

	Tab         Tab
	Differences []Difference
}

// Difference is a header field in which the two disagree.
type Difference struct{ Label, Here, There string }

// Twin shows other for comparison with r.
func (v Viewer) Twin(ctx context.Context, r, other *store.Record) *Twin {
	twin := &Twin{Summary: v.Summary(other), Tab: v.Tabs(ctx, other)[0]}
	for ref, field := range r.Cells() {
		if here, there := r.At(ref).Value, other.At(ref).Value; ref.Table == "" && !here.Equal(there) {
			at := len(twin.Differences)
			if slices.ContainsFunc(r.Findings, func(f doc.Finding) bool { return f.Ref == ref && f.Twin == other.ID }) {
				at = 0 // it is why the twin is shown
			}
			twin.Differences = slices.Insert(twin.Differences, at, Difference{field.Title(v.Lang), v.Locale.Format(here), v.Locale.Format(there)})
		}
	}
	return twin
}
