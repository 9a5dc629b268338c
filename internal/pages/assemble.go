package pages

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"rohrpost/internal/doc"
	"rohrpost/internal/pdf"
	"rohrpost/internal/pdf/object"
	"rohrpost/internal/pdfwrite"
)

// Pick is a page for a new file.
type Pick struct {
	Page     doc.Page // from Document.Pages or [Work.List]
	Quarters int      // clockwise turns from how it stands upright
}

// Picks takes pages as they are.
func Picks(pages []doc.Page) []Pick {
	picks := make([]Pick, len(pages))
	for i, p := range pages {
		picks[i].Page = p
	}
	return picks
}

// Enclosure is a file to be embedded.
type Enclosure struct {
	pdfwrite.File

	Content doc.Content
}

// Assemble adds to the document a PDF of the picked pages, as f. Nothing is
// recompressed that PDF can hold. It returns the file as added and its pages, with
// their words, and leaves Document.Pages and the other files as they are.
func (w Work) Assemble(ctx context.Context, f doc.File, picks []Pick, enclosures ...Enclosure) (doc.File, []doc.Page, error) {
	f, err := w.writePDF(ctx, f, pdfwrite.Info{}, picks, false, enclosures)
	pages := make([]doc.Page, len(picks))
	for i, pick := range picks {
		pages[i] = turned(pick.Page, pick.Quarters)
		pages[i].File, pages[i].Number, pages[i].Turn = f.Name, i+1, 0
	}
	return f, pages, err
}

// Archive adds to the document a searchable PDF/A of the pages, as f. Scanned
// images keep their streams, and any other page becomes an image.
func (w Work) Archive(ctx context.Context, f doc.File, info pdfwrite.Info, pages []doc.Page, enclosures ...Enclosure) (doc.File, error) {
	return w.writePDF(ctx, f, info, Picks(pages), true, enclosures)
}

// Enclosed returns what is embedded in the files, so that a new file can take it over.
func (w Work) Enclosed(ctx context.Context, files ...doc.File) ([]Enclosure, error) {
	var all []Enclosure
	for _, f := range files {
		embedded, err := w.Embedded(ctx, f)
		if err != nil {
			return nil, err
		}
		for _, e := range embedded {
			all = append(all, Enclosure{pdfwrite.File{Name: e.Name, Description: e.Description, Relationship: e.Relationship, Media: e.Media}, e.Content})
		}
	}
	return all, nil
}

func (w Work) writePDF(ctx context.Context, f doc.File, info pdfwrite.Info, picks []Pick, archival bool, enclosures []Enclosure) (doc.File, error) {
	if err := w.withinLimit(len(picks)); err != nil {
		return f, err
	}
	info.Created = w.d.Created
	return w.d.AddFile(ctx, f, func(to io.Writer) error {
		out := pdfwrite.New(to, info)
		err := w.addPages(ctx, out, picks, archival)
		if err != nil {
			return err
		}
		for _, e := range enclosures {
			content, err := w.d.Open(ctx, doc.File{Name: e.Name, Content: e.Content})
			if err != nil {
				return err
			}
			out.Embed(e.File, content)
			_ = content.Close()
		}
		return out.Close()
	})
}

func (w Work) addPages(ctx context.Context, out *pdfwrite.Writer, picks []Pick, archival bool) error {
	// Pages share their fonts, which need not be sent again with each.
	var written sync.Map // by file, the objects of the page that was copied last
	return inOrder(ctx, w, len(picks), func(ctx context.Context, i int) (sheet, error) {
		page := picks[i].Page
		ask := taking{Turn: page.Turn + picks[i].Quarters, Archival: archival}
		if has, ok := written.Load(page.File); ok {
			ask.Has = has.([]object.Ref)
		}
		return onPage(ctx, w, takeSheet, page, ask, nil)
	}, func(i int, s sheet) error {
		if s.addTo(out, picks[i].Page, archival); s.Copied != nil {
			written.Store(picks[i].Page.File, slices.Collect(maps.Keys(s.Copied.Needs)))
		}
		return out.Err()
	})
}

// turned returns a copy of a page after clockwise quarter turns.
func turned(p doc.Page, quarters int) doc.Page {
	if quarters&3 == 0 {
		return p
	}
	pdf.MapBoxes(&p, object.Turn(quarters, float64(p.Width), float64(p.Height)))
	if quarters&1 == 1 {
		p.Width, p.Height = p.Height, p.Width
	}
	return p
}
