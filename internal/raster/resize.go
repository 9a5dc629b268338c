package raster

import (
	"encoding/binary"
	"image"
	"image/draw"
)

// Fit returns an image on white paper, in an orientation and at a size. It is a
// *image.Gray if the image is, and else a *image.RGBA. It may be the image itself.
func Fit(img image.Image, o Orientation, size image.Point) image.Image {
	stored := size
	if o.Transposes() {
		stored.X, stored.Y = size.Y, size.X
	}
	fit := func(plane *image.Gray) *image.Gray { return o.Apply(resize(plane, stored)) }
	switch img := img.(type) {
	case *image.Gray:
		return fit(img)
	case *image.YCbCr:
		planes := planesOf(img)
		y, cb, cr := fit(planes[0]), fit(planes[1]), fit(planes[2])
		return onPaper(&image.YCbCr{Y: y.Pix, Cb: cb.Pix, Cr: cr.Pix, YStride: y.Stride, CStride: cb.Stride, Rect: y.Rect})
	}
	colors := onPaper(img)
	if o <= Upright && colors.Rect.Size() == size {
		return colors
	}
	out, plane := image.NewRGBA(image.Rectangle{Max: size}), image.NewGray(colors.Rect)
	draw.Draw(out, out.Rect, image.Black, image.Point{}, draw.Src)
	for channel := range 3 {
		for i := range plane.Pix {
			plane.Pix[i] = colors.Pix[4*i+channel]
		}
		for i, v := range fit(plane).Pix {
			out.Pix[4*i+channel] = v
		}
	}
	return out
}

// planesOf returns the brightness and the two colour differences, each at its own size.
func planesOf(img *image.YCbCr) []*image.Gray {
	last := img.COffset(img.Rect.Max.X-1, img.Rect.Max.Y-1)
	chroma := image.Rect(0, 0, last%img.CStride+1, last/img.CStride+1)
	return []*image.Gray{ToGray(img), {Pix: img.Cb, Stride: img.CStride, Rect: chroma}, {Pix: img.Cr, Stride: img.CStride, Rect: chroma}}
}

// onPaper returns an opaque image with no gaps between its rows.
func onPaper(img image.Image) *image.RGBA {
	if same, ok := img.(*image.RGBA); ok && same.Stride == 4*same.Rect.Dx() && same.Opaque() {
		return same
	}
	paper := image.NewRGBA(image.Rectangle{Max: img.Bounds().Size()})
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, img, img.Bounds().Min, draw.Over)
	return paper
}

func resize(img *image.Gray, size image.Point) *image.Gray {
	if img = resizeRows(img, size.Y); img.Rect.Dx() == size.X {
		return img
	}
	return transposed(resizeRows(transposed(img), size.X))
}

// resizeRows makes each new row the mean of the rows that it covers, or of one
// row's height around its middle if that is more.
func resizeRows(img *image.Gray, height int) *image.Gray {
	const whole, evenBytes, half = 256, 0x00ff00ff00ff00ff, 0x0080008000800080
	width, rows := img.Rect.Dx(), img.Rect.Dy()
	if height == rows {
		return img
	}
	out, scale := image.NewGray(image.Rect(0, 0, width, height)), float64(rows)/float64(height)
	words := (width + word - 1) / word
	sums, padded := make([][2]uint64, words), make([]byte, words*word) // four pixels to a sum
	for y := range height {
		clear(sums)
		covered := max(1, scale)
		top := max(0, (float64(y)+0.5)*scale-covered/2)
		for from, given := int(top), uint64(0); given < whole; from++ {
			weight := min(whole, uint64((float64(from+1)-top)/covered*whole+0.5)) - given
			given += weight
			copy(padded, Row(img, min(from, rows-1)))
			for i := range sums {
				pixels := load(padded[i*word:])
				sums[i][0] += (pixels & evenBytes) * weight
				sums[i][1] += (pixels >> 8 & evenBytes) * weight
			}
		}
		for i, sum := range sums {
			binary.LittleEndian.PutUint64(padded[i*word:], (sum[0]+half)>>8&evenBytes|(sum[1]+half)&^evenBytes)
		}
		copy(Row(out, y), padded)
	}
	return out
}
