package raster

import (
	"errors"
	"fmt"
	"image"
)

// Stream is a page's compressed pixels, in the terms of a PDF image.
type Stream struct {
	Encoding   Encoding
	Strips     []Strip // from the top down, each an image of its own
	Components int     // samples in a pixel: 1, 3 or 4
	Bits       int     // in a sample
	Palette    []byte  // RGB triples, if the samples are indices
	Inverted   bool    // the image needs a Decode array of [1 0] for each component

	// K and ByteAligned are the K and EncodedByteAlign parameters of a Fax
	// stream, whose BlackIs1 is false. [Page.Stream] gives Group 4 only.
	K           int
	ByteAligned bool
}

// Strip is some rows of a page, at its full width.
type Strip struct {
	Rows int
	Data []byte
}

// Encoding is how a [Stream] is compressed. Its value is the PDF filter's name.
type Encoding string

// The encodings. A PNG stream needs Predictor 15.
const (
	JPEG Encoding = "DCTDecode"
	Fax  Encoding = "CCITTFaxDecode"
	PNG  Encoding = "FlateDecode"
)

// Gray decodes the stream. The caller has checked the width and the rows against
// the limit on megapixels.
func (s *Stream) Gray(width int) (*image.Gray, error) {
	img, err := s.decode(width)
	return img, damaged(err)
}

// Image is [Stream.Gray] in colour, where the stream has any. Only a plain JPEG
// can be read that way; for other colours the image is nil.
func (s *Stream) Image(width int) (image.Image, error) {
	switch {
	case s.Components == 1 && s.Palette == nil:
		return s.Gray(width)
	case s.Encoding != JPEG || s.Inverted || len(s.Strips) != 1 || width <= 0 || s.Strips[0].Rows <= 0:
		return nil, nil
	}
	img, err := decodeJPEGColor(s.Strips[0].Data, image.Pt(width, s.Strips[0].Rows))
	return img, damaged(err)
}

func (s *Stream) decode(width int) (*image.Gray, error) {
	height := 0
	for _, strip := range s.Strips {
		height += max(0, strip.Rows)
	}
	if width <= 0 || height <= 0 {
		return nil, errors.New("it has no pixels")
	}
	img, top := image.NewGray(image.Rect(0, 0, width, height)), 0
	for _, strip := range s.Strips {
		if err := s.decodeStrip(rows(img, top, max(0, strip.Rows)), strip.Data); err != nil {
			return nil, err
		}
		top += max(0, strip.Rows)
	}
	if s.Inverted && s.Components != 4 { // the JPEG decoder sees to Adobe's CMYK
		for i, v := range img.Pix {
			img.Pix[i] = ^v
		}
	}
	return img, nil
}

func (s *Stream) decodeStrip(dst *image.Gray, data []byte) error {
	switch s.Encoding {
	case JPEG:
		return decodeJPEG(dst, data)
	case Fax:
		return decodeFax(dst, data, s.K, s.ByteAligned)
	case PNG:
		return decodePNG(dst, data, samples{components: s.Components, bits: s.Bits, palette: s.Palette})
	}
	return fmt.Errorf("its encoding is %q", s.Encoding)
}

// rows returns a part of an image that has no gaps between its rows.
func rows(img *image.Gray, top, count int) *image.Gray {
	return &image.Gray{Pix: img.Pix[top*img.Stride:][:count*img.Stride], Stride: img.Stride, Rect: image.Rect(0, 0, img.Stride, count)}
}
