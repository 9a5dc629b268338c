package pages

import (
	"context"
	"image"
	"io"
	"math"

	"rohrpost/internal/doc"
	"rohrpost/internal/imagewrite"
	"rohrpost/internal/media"
	"rohrpost/internal/pdf"
	"rohrpost/internal/pdf/object"
	"rohrpost/internal/pdfwrite"
	"rohrpost/internal/raster"
)

// sheet is a page on its way into a new PDF: a copy of a PDF's page, or images.
type sheet struct {
	Copied        *pdfwrite.Copied
	Images        []pdfwrite.Image
	Width, Height float64
}

func (s sheet) addTo(out *pdfwrite.Writer, from doc.Page, searchable bool) {
	if s.Copied != nil {
		out.Copy(from.File, *s.Copied)
		return
	}
	page := out.Page(s.Width, s.Height)
	var lines []doc.Line
	if searchable {
		lines = s.straighten(from)
	}
	page.Images(from.File, s.Images)
	page.Hidden(lines)
	page.Finish()
}

// straighten turns the images of a page that is too skewed for level text to lie on
// its print, and shrinks them so that no corner is lost. It returns the lines to match.
func (s sheet) straighten(from doc.Page) []doc.Line {
	const tolerable = 0.014 // 0.8 degrees, or 3 points at the ends of a full line
	if math.Abs(float64(from.Skew)) < tolerable {
		return from.Lines
	}
	sin, cos := math.Sincos(-math.Atan(float64(from.Skew)))
	turn := object.Move(-s.Width/2, -s.Height/2).Then(object.Matrix{cos, sin, -sin, cos, 0, 0})
	around := turn.Bounds(object.Rect{X1: s.Width, Y1: s.Height})
	scale := min(s.Width/around.Width(), s.Height/around.Height())
	m := turn.Then(object.Scale(scale, scale)).Then(object.Move(s.Width/2, s.Height/2))
	for i := range s.Images {
		s.Images[i].Place = s.Images[i].Place.Then(m)
	}
	lines := make([]doc.Line, len(from.Lines))
	for i, line := range from.Lines {
		for _, w := range line.Words {
			box := pdf.Rect(w.Box)
			x, y := m.Apply((box.X0+box.X1)/2, (box.Y0+box.Y1)/2)
			dx, dy := scale*box.Width()/2, scale*box.Height()/2
			w.Box = pdf.Box(object.Rect{X0: x - dx, Y0: y - dy, X1: x + dx, Y1: y + dy})
			lines[i].Words = append(lines[i].Words, w)
		}
	}
	return lines
}

type taking struct {
	Turn     int
	Archival bool
	Has      []object.Ref // of the file's objects, some that the new PDF has already
}

var takeSheet = function("take sheet", func(s source, number int, ask taking, _ io.Writer) (sheet, error) {
	if file, isPDF := s.(pdfSource); isPDF && !ask.Archival {
		copied, err := file.Copy(number, ask.Turn, ask.Has)
		return sheet{Copied: &copied}, err
	}
	images, err := s.images(number)
	width, height := s.Size(number)
	turn := object.Turn(ask.Turn, width, height)
	for i := range images {
		images[i].Place = images[i].Place.Then(turn)
	}
	area := turn.Bounds(object.Rect{X1: width, Y1: height})
	return sheet{Images: images, Width: area.Width(), Height: area.Height()}, err
})

func (s pdfSource) images(number int) ([]pdfwrite.Image, error) {
	paint, err := s.drawable(number)
	if err != nil {
		return nil, err
	}
	if paint.Scan() {
		if kept, err := s.Archival(paint); kept != nil || err != nil {
			return kept, err
		}
	}
	size, dpi := pixels(s, number, bestDPI(paint, scanDPI))
	img, err := s.picture(number, size)
	if err != nil {
		return nil, err
	}
	frame := object.Scale(s.Size(number))
	if _, colored := img.(*image.RGBA); !colored || paint.Images == nil {
		return pdfwrite.Lossless(img, frame)
	}
	photo, err := imagewrite.JPEG(img, dpi)
	if err != nil {
		return nil, err
	}
	return pdfwrite.FromFile(photo, frame)
}

func (s imageSource) images(number int) ([]pdfwrite.Image, error) {
	page, area := s[number-1], object.Scale(s.Size(number))
	frame := orientation(page.Orientation).Then(area)
	stream, err := page.Stream()
	if kept := pdfwrite.Stored(stream, image.Pt(page.Width, page.Height), frame); kept != nil || err != nil {
		return kept, err
	}
	if page.Color > raster.Gray {
		img, err := page.Image()
		if err != nil {
			return nil, err
		}
		return pdfwrite.Lossless(leastColors(raster.Fit(img, raster.Upright, img.Bounds().Size())), frame)
	}
	img, _, err := page.Gray()
	switch {
	case err != nil:
		return nil, err
	case page.Color == raster.Gray:
		return pdfwrite.Lossless(img, area)
	}
	fax := raster.Strip{Rows: img.Rect.Dy(), Data: raster.EncodeG4(img)}
	return pdfwrite.Stored(&raster.Stream{Encoding: raster.Fax, Strips: []raster.Strip{fax}, Components: 1, Bits: 1, K: -1}, img.Rect.Size(), area), nil
}

// Scanned reports whether a file is an image, or a PDF with a page that is only images.
func (w Work) Scanned(ctx context.Context, f doc.File) (bool, error) {
	if f.Media != media.PDF {
		return true, nil
	}
	return call(ctx, w, findScan, place{file: f}, struct{}{}, nil)
}

var findScan = function("find scan", func(s source, _ int, _ struct{}, _ io.Writer) (bool, error) {
	for i := range s.Pages() {
		if paint, err := s.(pdfSource).Paint(i + 1); err != nil || len(paint.Images) > 0 && !paint.Text {
			return true, err
		}
	}
	return false, nil
})
