package pages

import (
	"cmp"
	"context"
	"image"
	"io"

	"rohrpost/internal/doc"
	"rohrpost/internal/imagewrite"
	"rohrpost/internal/media"
	"rohrpost/internal/raster"
)

// Rendering says how a page is drawn. The zero Rendering is a JPEG for a screen.
type Rendering struct {
	Media  string // media.JPEG, media.PNG or media.TIFF
	DPI    int    // lowered for a page that would be too large
	Colors Colors
}

// Colors is how many colours an image may have.
type Colors string

// The choices. Anything else keeps the colours.
const (
	Gray    Colors = "gray"
	Bilevel Colors = "bilevel"
)

type rendering struct {
	Rendering Rendering
	Turn      int
}

// rendered is a whole file, or a page for a TIFF.
type rendered struct {
	File  []byte
	Strip imagewrite.Strip
}

// Render writes a page as JPEG or PNG. It stands upright, and spans the same width
// and height as the boxes of the page's words do.
func (w Work) Render(ctx context.Context, to io.Writer, page doc.Page, r Rendering) error {
	return w.RenderEach(ctx, []doc.Page{page}, r, func(_ int, file []byte) error { return doc.Bytes(file)(to) })
}

// RenderEach is [Work.Render] on all cores. Use is called in order,
// and must not change the document.
func (w Work) RenderEach(ctx context.Context, pages []doc.Page, r Rendering, use func(i int, file []byte) error) error {
	return w.render(ctx, pages, r, func(i int, out rendered) error { return use(i, out.File) })
}

// RenderTIFF writes pages as one TIFF.
func (w Work) RenderTIFF(ctx context.Context, to io.Writer, pages []doc.Page, r Rendering) error {
	file := imagewrite.NewTIFF(to, len(pages))
	r.Media = media.TIFF
	return w.render(ctx, pages, r, func(_ int, out rendered) error { return file.Add(out.Strip) })
}

func (w Work) render(ctx context.Context, pages []doc.Page, r Rendering, use func(int, rendered) error) error {
	return inOrder(ctx, w, len(pages), func(ctx context.Context, i int) (rendered, error) {
		return onPage(ctx, w, renderPage, pages[i], rendering{r, pages[i].Turn}, nil)
	}, use)
}

var renderPage = function("render", func(s source, number int, ask rendering, _ io.Writer) (out rendered, err error) {
	const screenDPI = 150
	r := ask.Rendering
	size, dpi := pixels(s, number, float64(cmp.Or(r.DPI, screenDPI)))
	img, err := s.picture(number, size)
	if err != nil {
		return out, err
	}
	if r.Colors == Gray || r.Colors == Bilevel {
		img = raster.ToGray(img)
	}
	if ask.Turn%2 == 1 {
		size.X, size.Y = size.Y, size.X
	}
	if img = raster.Fit(img, raster.Turned(ask.Turn), size); r.Colors == Bilevel {
		gray := raster.ToGray(img)
		img = imagewrite.Threshold(gray, max(1, paperLevel(gray)/4*3)) // pale print stays
	}
	switch r.Media {
	case media.TIFF:
		out.Strip = imagewrite.Compress(img, dpi)
	case media.PNG:
		out.File, err = imagewrite.PNG(img, dpi)
	default:
		out.File, err = imagewrite.JPEG(img, dpi)
	}
	return out, err
})

// leastColors returns an image as grey if none of its pixels has a colour.
func leastColors(img image.Image) image.Image {
	if colored, ok := img.(*image.RGBA); ok {
		for p := colored.Pix; len(p) >= 4; p = p[4:] {
			if p[0] != p[1] || p[1] != p[2] {
				return img
			}
		}
	}
	return raster.ToGray(img)
}
