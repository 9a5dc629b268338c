package raster

import (
	"image"
	"image/draw"
	"slices"
)

// Orientation says what a viewer does to the stored pixels. The values are
// those of EXIF and TIFF.
type Orientation int

// The orientations.
const (
	Upright Orientation = iota + 1
	FlipHorizontal
	TurnAround
	FlipVertical
	Transpose
	TurnRight
	Transverse
	TurnLeft
)

// Turned returns the orientation that makes so many clockwise quarter turns.
func Turned(quarters int) Orientation {
	return [...]Orientation{Upright, TurnRight, TurnAround, TurnLeft}[quarters&3]
}

// Transposes reports whether width and height change places.
func (o Orientation) Transposes() bool { return o >= Transpose }

// Apply returns the image in this orientation. The image is left as it is, and
// is itself the result if there is nothing to do.
func (o Orientation) Apply(img *image.Gray) *image.Gray {
	if o <= Upright {
		return img
	}
	var out *image.Gray
	if o.Transposes() {
		out = transposed(img)
	} else {
		out = image.NewGray(image.Rectangle{Max: img.Rect.Size()})
		for y := range out.Rect.Dy() {
			copy(Row(out, y), Row(img, y))
		}
	}
	switch o {
	case TurnAround, Transverse:
		slices.Reverse(out.Pix)
	case FlipVertical, TurnLeft:
		slices.Reverse(out.Pix)
		fallthrough
	case FlipHorizontal, TurnRight:
		for y := range out.Rect.Dy() {
			slices.Reverse(Row(out, y))
		}
	}
	return out
}

// Row returns the pixels of the row that is y below the image's top.
func Row(img *image.Gray, y int) []byte { return img.Pix[y*img.Stride:][:img.Rect.Dx()] }

func transposed(img *image.Gray) *image.Gray {
	const band = 32 // rows that are read together, so that both images stay in the cache
	w, h := img.Rect.Dx(), img.Rect.Dy()
	out := image.NewGray(image.Rect(0, 0, h, w))
	for top := 0; top < h; top += band {
		rows := min(band, h-top)
		for x := range w {
			dst, src := out.Pix[x*h+top:][:rows], img.Pix[top*img.Stride+x:]
			for y := range dst {
				dst[y] = src[y*img.Stride]
			}
		}
	}
	return out
}

// ToGray returns the brightness of an image that lies on white paper. The
// result may share the image's pixels.
func ToGray(img image.Image) *image.Gray {
	switch img := img.(type) {
	case *image.Gray:
		return img
	case *image.YCbCr:
		return &image.Gray{Pix: img.Y, Stride: img.YStride, Rect: img.Rect}
	}
	bounds := img.Bounds()
	out := image.NewGray(image.Rectangle{Max: bounds.Size()})
	row := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	for y := range bounds.Dy() {
		draw.Draw(row, row.Rect, img, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		dst := Row(out, y)
		for x := range dst {
			p := row.Pix[4*x:][:4]
			dst[x] = luma(p[0], p[1], p[2]) + (255 - p[3]) // the colours are premultiplied
		}
	}
	return out
}

func luma(r, g, b uint8) uint8 { return uint8((77*uint32(r) + 150*uint32(g) + 29*uint32(b)) >> 8) }

func grayOf(img image.Image, err error) (*image.Gray, error) {
	if err != nil {
		return nil, err
	}
	return ToGray(img), nil
}
