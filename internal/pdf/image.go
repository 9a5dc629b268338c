package pdf

import (
	"image"
	"io"
	"slices"

	"rohrpost/internal/pdf/object"
	"rohrpost/internal/raster"
)

// Gray decodes an image as it is stored, which is far quicker than drawing its
// page. It returns nil for an image that only PDFium can make sense of.
func (d *Document) Gray(i Image) *image.Gray {
	s, known := d.stored(i)
	if !known {
		return nil
	}
	img, _ := s.Gray(i.Width)
	return img
}

// Colors is [Document.Gray] in the image's own colours.
func (d *Document) Colors(i Image) image.Image {
	s, known := d.stored(i)
	if !known || d.isStencil(i.stream) && slices.ContainsFunc(i.Fill, func(level float64) bool { return level > 0 }) {
		return nil
	}
	if img, err := s.Image(i.Width); err == nil {
		return img
	}
	return nil
}

func (d *Document) stored(i Image) (s raster.Stream, known bool) {
	dict, filters := i.stream.Dict, d.file.Filters(i.stream)
	if len(filters) == 0 || dict["SMask"] != nil || dict["Mask"] != nil {
		return s, false
	}
	last := len(filters) - 1
	if s, known = d.samples(i); !known || !d.encoding(&s, filters[last], i.Width) {
		return s, false
	}
	data, err := i.stream.Bytes()
	if last > 0 {
		var r io.Reader
		if r, err = d.file.Decode(i.stream.Raw(), filters[:last]); err == nil {
			data, err = io.ReadAll(r)
		}
	}
	s.Strips = []raster.Strip{{Rows: i.Height, Data: data}}
	return s, err == nil
}

// samples says what an image's numbers mean, if they are grey, RGB or indices into RGB.
func (d *Document) samples(i Image) (s raster.Stream, known bool) {
	dict := i.stream.Dict
	space, decode := d.file.List(dict["ColorSpace"]), d.file.Numbers(dict["Decode"])
	s = raster.Stream{Components: d.components(space), Bits: d.file.Int(dict["BitsPerComponent"])}
	switch {
	case d.isStencil(i.stream) && len(i.Fill) > 0 && slices.Max(i.Fill) < 1:
		s.Components, s.Bits = 1, 1
	case len(space) == 4 && d.file.Name(space[0]) == "Indexed" && d.components(d.file.List(space[1])) == 3 && decode == nil:
		s.Components, s.Palette = 1, []byte(object.As[object.String](d.file, space[3]))
		if table, ok := d.file.Resolve(space[3]).(object.Stream); ok {
			s.Palette, _ = d.file.ReadAll(table)
		}
		return s, len(s.Palette) > 0 && len(s.Palette)%3 == 0 && s.Bits <= 8
	}
	s.Inverted = slices.Equal(decode, slices.Repeat([]float64{1, 0}, s.Components))
	return s, s.Components > 0 && (decode == nil || s.Inverted || slices.Equal(decode, slices.Repeat([]float64{0, 1}, s.Components)))
}

// components is 1 for grey, 3 for RGB, and 0 for any other colour space.
func (d *Document) components(space object.Array) int {
	if len(space) == 0 {
		return 0
	}
	switch name := d.file.Name(space[0]); {
	case name == "DeviceGray" || name == "CalGray":
		return 1
	case name == "DeviceRGB" || name == "CalRGB":
		return 3
	case name == "ICCBased" && len(space) > 1:
		if n := d.file.Int(d.file.Dict(space[1])["N"]); n == 1 || n == 3 {
			return n
		}
	}
	return 0
}

// encoding fills in how a stream is compressed, and reports whether raster knows that way.
func (d *Document) encoding(s *raster.Stream, filter object.Filter, width int) bool {
	const faxWidth, firstPNGPredictor = 1728, 10
	number := func(key object.Name, absent int) int {
		if filter.Parameters[key] == nil {
			return absent
		}
		return d.file.Int(filter.Parameters[key])
	}
	flag := func(key object.Name) bool { return bool(object.As[object.Bool](d.file, filter.Parameters[key])) }
	switch s.Encoding = raster.Encoding(filter.Name); s.Encoding {
	case raster.JPEG:
		return s.Palette == nil && number("ColorTransform", 1) == 1
	case raster.Fax:
		s.K, s.ByteAligned, s.Inverted = number("K", 0), flag("EncodedByteAlign"), s.Inverted != flag("BlackIs1")
		return s.Palette == nil && number("Columns", faxWidth) == width
	case raster.PNG:
		return number("Predictor", 1) >= firstPNGPredictor && number("Columns", 1) == width && slices.Contains([]int{1, 2, 4, 8, 16}, s.Bits) &&
			number("Colors", 1) == s.Components && number("BitsPerComponent", 8) == s.Bits && (s.Components == 1 || s.Bits >= 8)
	}
	return false
}
