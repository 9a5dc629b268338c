package specimen

import (
	"io"
	"strings"

	"rohrpost/internal/doc"
	"rohrpost/internal/pdfwrite"
)

// Print is the lines of text on some A4 pages.
type Print [][]text

// text is one line on a page, or with no text a rule.
type text struct {
	x, y  float64
	style pdfwrite.Style
	text  string
}

// PDF writes the pages as a file.
func (p Print) PDF(out io.Writer, info pdfwrite.Info) error {
	w := pdfwrite.New(out, info)
	for _, texts := range p {
		page := w.Page(pdfwrite.A4Width, pdfwrite.A4Height)
		for _, t := range texts {
			if t.text == "" {
				page.Line(left, t.y, right, t.y, 0.5, pdfwrite.Color{})
			} else {
				page.Text(t.x, t.y, t.style, t.text)
			}
		}
		page.Finish()
	}
	return w.Close()
}

// Pages returns the text that the PDF has, without making one.
func (p Print) Pages(file string) (pages []doc.Page) {
	const ascent, descent = 0.8, 0.2
	for i, texts := range p {
		page := doc.Page{File: file, Number: i + 1, Width: pdfwrite.A4Width, Height: pdfwrite.A4Height}
		for _, t := range texts {
			var line doc.Line
			x := t.x - t.style.Width(t.text)*float64(t.style.Align)/2
			for word := range strings.FieldsSeq(t.text) {
				box := doc.Box{X0: float32(x), Y0: float32(t.y - ascent*t.style.Size), X1: float32(x + t.style.Width(word)), Y1: float32(t.y + descent*t.style.Size)}
				line.Words, x = append(line.Words, doc.Word{Text: word, Box: box, Confidence: 1}), x+t.style.Width(word+" ")
			}
			if line.Words != nil {
				page.Lines = append(page.Lines, line)
			}
		}
		pages = append(pages, page)
	}
	return pages
}
