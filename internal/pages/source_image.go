package pages

import (
	"image"

	"rohrpost/internal/pdf/object"
	"rohrpost/internal/raster"
)

type imageSource []raster.Page

func (s imageSource) Pages() int { return len(s) }

func (s imageSource) Size(number int) (width, height float64) {
	w, h := s[number-1].Size()
	return float64(w), float64(h)
}

func (s imageSource) gray(number int, _ float64) (view, error) {
	img, dpi, err := s[number-1].Gray()
	width, height := s.Size(number)
	return view{img, float64(dpi), object.Rect{X1: width, Y1: height}}, err
}

func (s imageSource) picture(number int, size image.Point) (image.Image, error) {
	page := s[number-1]
	if page.Color <= raster.Gray {
		img, _, err := page.Gray()
		if err != nil {
			return nil, err
		}
		return raster.Fit(img, raster.Upright, size), nil
	}
	stored, err := page.Image()
	if err != nil {
		return nil, err
	}
	return leastColors(raster.Fit(stored, page.Orientation, size)), nil
}

// orientation maps the unit square of the stored pixels to that of the page, both
// with y growing downwards.
func orientation(o raster.Orientation) object.Matrix {
	turn := [...]int{raster.TurnAround: 2, raster.FlipVertical: 2, raster.Transpose: 3, raster.TurnRight: 1, raster.Transverse: 1, raster.TurnLeft: 3}[o]
	if o == raster.Turned(turn) {
		return object.Turn(turn, 1, 1)
	}
	return object.Matrix{-1, 0, 0, 1, 1, 0}.Then(object.Turn(turn, 1, 1))
}
