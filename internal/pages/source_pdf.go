package pages

import (
	"image"
	"image/draw"
	"math"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/pdf"
	"rohrpost/internal/pdf/object"
	"rohrpost/internal/raster"
)

type pdfSource struct {
	*pdf.Document

	limits doc.Limits
}

func (s pdfSource) area(number int) object.Rect {
	width, height := s.Size(number)
	return object.Rect{X1: width, Y1: height}
}

// drawable is the page's paint, unless one of its images is too large to be decoded.
func (s pdfSource) drawable(number int) (pdf.Paint, error) {
	paint, err := s.Paint(number)
	for _, i := range paint.Images {
		if float64(i.Width)*float64(i.Height) > float64(s.limits.Megapixels)*1e6 {
			return paint, fault.Limit("megapixels", "an image has %d x %d pixels, more than %d megapixels", i.Width, i.Height, s.limits.Megapixels)
		}
	}
	return paint, err
}

func (s pdfSource) gray(number int, dpi float64) (view, error) {
	paint, err := s.drawable(number)
	if err != nil {
		return view{}, err
	}
	if scan, turn, ok := soleScan(paint, s.area(number)); ok {
		if img := s.Gray(scan); img != nil {
			return view{raster.Turned(turn).Apply(img), scan.DPI(), scan.Bounds()}, nil
		}
	}
	size, dpi := pixels(s, number, bestDPI(paint, dpi))
	img, err := s.RenderGray(number, size)
	return view{img, dpi, s.area(number)}, err
}

// bestDPI is the resolution of a scan's finest image, so that it is drawn pixel for
// pixel. For other pages, and for an unusual resolution, it is the one asked for.
func bestDPI(paint pdf.Paint, asked float64) float64 {
	const least, most = 149, 401
	var finest float64
	for _, i := range paint.Images {
		finest = max(finest, i.DPI())
	}
	if paint.Scan() && finest > least && finest < most {
		return finest
	}
	return asked
}

// soleScan returns the image that is all of a page, if its pixels are square and
// lie straight after some quarter turns.
func soleScan(paint pdf.Paint, page object.Rect) (scan pdf.Image, turn int, ok bool) {
	const tolerance = 0.02
	if !paint.Scan() || len(paint.Images) != 1 {
		return scan, 0, false
	}
	scan = paint.Images[0]
	m := object.Scale(1/float64(scan.Width), 1/float64(scan.Height)).Then(object.Flip(1)).Then(scan.Place)
	turn, straight := m.Heading()
	square := math.Hypot(m[0]-m[3], m[1]+m[2]) < tolerance*math.Hypot(m[0], m[1])
	area := scan.Bounds()
	return scan, turn, straight && square && area.Intersect(page).Area() >= (1-tolerance)*area.Area()
}

func (s pdfSource) picture(number int, size image.Point) (image.Image, error) {
	paint, err := s.drawable(number)
	if err != nil {
		return nil, err
	}
	page := s.area(number)
	if scan, turn, ok := soleScan(paint, page); ok {
		at := object.Scale(float64(size.X)/page.Width(), float64(size.Y)/page.Height()).Bounds(scan.Bounds())
		place := image.Rect(int(math.Round(at.X0)), int(math.Round(at.Y0)), int(math.Round(at.X1)), int(math.Round(at.Y1)))
		if img := s.Colors(scan); img != nil && !place.Empty() {
			return leastColors(paste(raster.Fit(img, raster.Turned(turn), place.Size()), place, size)), nil
		}
	}
	img, err := s.Render(number, size)
	if err != nil {
		return nil, err
	}
	return leastColors(img), nil
}

// paste puts an image in its place on a white sheet.
func paste(img image.Image, place image.Rectangle, size image.Point) image.Image {
	if place == (image.Rectangle{Max: size}) {
		return img
	}
	sheet := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(sheet, sheet.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(sheet, place, img, image.Point{}, draw.Src)
	return sheet
}
