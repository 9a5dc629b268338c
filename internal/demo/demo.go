// Package demo makes the sample documents of `rohrpost demo`.
package demo

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/einvoice/sample"
	"rohrpost/internal/media"
	"rohrpost/internal/pages"
	"rohrpost/internal/specimen"
)

// Sample is a file, and what it is there to show.
type Sample struct {
	Name, Shows string
	Content     []byte
}

// Samples returns the post of two days. The second day's only stands out against
// the first's. Making the scans needs a pool, and storage for their pages.
func Samples(ctx context.Context, pool *pages.Pool, storage doc.Storage, limits doc.Limits) (days [2][]Sample, err error) {
	printed := func(inv specimen.Invoice, layout specimen.Layout) []byte {
		var pdf bytes.Buffer
		err = errors.Join(err, layout.PDF(&pdf, inv))
		return pdf.Bytes()
	}
	scanned := func(pdf []byte, blotOut string) []byte {
		d := &doc.Document{Storage: storage}
		picture, failed := scan(ctx, pool.For(d, limits), d, pdf, blotOut)
		err = errors.Join(err, failed)
		return picture
	}
	toner, tonerLayout := inLanguage("de", 0)
	paper, paperLayout := inLanguage("de", 4)
	smudged, smudgedLayout := inLanguage("de", 2)
	hosting, hostingLayout := inLanguage("en", 0)
	forged := toner.Next(1, "de", 3)
	forged.IBAN = specimen.IBAN(4711)

	days[0] = []Sample{
		{"xrechnung.xml", "an e-invoice, validated", []byte(sample.UBL("X-2027-001", 3))},
		{"rechnung.pdf", "a PDF of a new supplier", printed(toner, tonerLayout)},
		{"invoice.pdf", "the same in English", printed(hosting, hostingLayout)},
		{"scan.jpg", "a scan", scanned(printed(paper, paperLayout), "")},
		{"scan-smudged.jpg", "a scan with a smudged number", scanned(printed(smudged, smudgedLayout), smudged.Number)},
	}
	days[1] = []Sample{
		{"rechnung-copy.jpg", "a duplicate, this time on paper", scanned(printed(toner, tonerLayout), "")},
		{"rechnung-new-iban.pdf", "a changed IBAN", printed(forged, tonerLayout)},
	}
	return days, err
}

// inLanguage returns the nth of the generated invoices in a language, from 0.
func inLanguage(language string, n int) (specimen.Invoice, specimen.Layout) {
	for seed := uint64(1); ; seed++ {
		if inv, layout := specimen.Random(seed, 4); layout.Language == language && !inv.Credit {
			if n--; n < 0 {
				return inv, layout
			}
		}
	}
}

const (
	dpi           = 300
	pointsPerInch = 72
)

// scan returns a PDF's first page as a scanner would, with a smudge on a word.
func scan(ctx context.Context, work pages.Work, d *doc.Document, pdf []byte, word string) ([]byte, error) {
	file, err := d.AddFile(ctx, doc.File{Name: "page.pdf", Role: doc.Working}, doc.Bytes(pdf))
	if err != nil {
		return nil, err
	}
	text, err := work.OwnText(ctx, file)
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := work.Render(ctx, &encoded, text[0], pages.Rendering{Media: media.PNG, DPI: dpi, Colors: pages.Gray}); err != nil {
		return nil, err
	}
	rendered, err := png.Decode(&encoded)
	if err != nil {
		return nil, err
	}
	page := image.NewGray(rendered.Bounds())
	draw.Draw(page, page.Rect, rendered, image.Point{}, draw.Src)
	for _, line := range text[0].Lines {
		for _, w := range line.Words {
			if word != "" && strings.Contains(w.Text, word) {
				smudge(page, w.Box)
			}
		}
	}
	encoded.Reset()
	err = jpeg.Encode(&encoded, specimen.Wear(page), &jpeg.Options{Quality: 70})
	return encoded.Bytes(), err
}

// smudge smears ink over the last but one character of a word.
func smudge(page *image.Gray, box doc.Box) {
	pixel := func(points float32) int { return int(points * dpi / pointsPerInch) }
	character := box.Height() / 2
	area := image.Rect(pixel(box.X1-1.9*character), pixel(box.Y0+0.25*box.Height()), pixel(box.X1-0.9*character), pixel(box.Y0+0.7*box.Height()))
	draw.Draw(page, area, image.NewUniform(color.Gray{Y: 70}), image.Point{}, draw.Src)
}
