// Package raster reads the pages of JPEG, PNG and TIFF files, and the images of
// scanned PDFs: as gray pixels to recognise, in colour to show, or still
// compressed to be put into a PDF.
//
// It decodes the kinds that scanners write itself, because with image/jpeg,
// image/png and x/image/tiff that takes as long as recognising the page or
// longer. BenchmarkGray compares them. Those libraries also cannot read the bare
// streams in a PDF, and x/image/tiff knows neither further pages, nor JPEG
// compression, nor two of the three Group 3 codings. All other kinds are left to
// them: progressive and CMYK JPEG, interlaced PNG, tiled TIFF, and PNG and TIFF
// in colour.
//
// Every error that the file is to blame for is permanent.
package raster

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
)

// ErrFormat is the cause when [Open] is given some other kind of file.
var ErrFormat = errors.New("the file is not a JPEG, PNG or TIFF image")

// Page is one image of a file. Its pixels are read only when asked for.
type Page struct {
	Info

	codec codec
}

// codec reads one image as it is stored, with no regard to its orientation.
type codec interface {
	gray() (*image.Gray, error)
	color() (image.Image, error)
	stream() (*Stream, error)
}

// Open reads the headers of all pages, and refuses a file that is past the
// limits on pages or megapixels. A limit of zero is none. The pages read from r
// later, and may do so at the same time.
func Open(r io.ReaderAt, size int64, limits doc.Limits) ([]Page, error) {
	pages, err := readHeaders(io.NewSectionReader(r, 0, size), limits.Pages)
	if err != nil {
		return nil, err
	}
	for i := range pages {
		p := &pages[i]
		if p.Width <= 0 || p.Height <= 0 {
			return nil, damaged(fmt.Errorf("page %d has no pixels", i+1))
		}
		p.settle()
		w, h := p.squared()
		if megapixels := float64(w) * float64(h) / 1e6; limits.Megapixels > 0 && megapixels > float64(limits.Megapixels) {
			return nil, fault.Limit("megapixels", "page %d has %d x %d pixels, more than %d megapixels", i+1, w, h, limits.Megapixels)
		}
	}
	return pages, nil
}

func readHeaders(file *io.SectionReader, maxPages int) ([]Page, error) {
	head := make([]byte, len(pngSignature))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var page Page
	var err error
	switch {
	case bytes.HasPrefix(head, []byte{0xff, markerStart}):
		page, err = openJPEG(file)
	case string(head) == pngSignature:
		page, err = openPNG(file)
	case bytes.HasPrefix(head, []byte("II*\x00")), bytes.HasPrefix(head, []byte("MM\x00*")):
		return openTIFF(file, maxPages)
	case bytes.HasPrefix(head, []byte("II+\x00")), bytes.HasPrefix(head, []byte("MM\x00+")):
		return nil, fault.Permanentf("the image is a BigTIFF; save it as an ordinary TIFF")
	default:
		return nil, fault.Permanent(ErrFormat)
	}
	return []Page{page}, damaged(err)
}

// Gray returns the page as a viewer shows it, on white where it is transparent,
// and its resolution. Oblong pixels, as a fax has them, are made square.
func (p Page) Gray() (img *image.Gray, dpi float32, err error) {
	img, err = p.codec.gray()
	if err != nil {
		return nil, 0, damaged(err)
	}
	w, h := p.squared()
	return p.Orientation.Apply(resize(img, image.Pt(w, h))), max(p.DPIX, p.DPIY), nil
}

// Image returns the pixels as they are stored: in colour if they have any, and
// with neither the orientation nor the resolution applied.
func (p Page) Image() (image.Image, error) {
	img, err := p.codec.color()
	return img, damaged(err)
}

// Stream returns the stored pixels without decoding them, or nil if PDF has no
// filter that could take them as they are.
func (p Page) Stream() (*Stream, error) {
	s, err := p.codec.stream()
	return s, damaged(err)
}

func damaged(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.Permanentf("the image is cut short")
	}
	return fault.Permanentf("the image cannot be read: %w", err)
}

// readAt returns n bytes of the file, and allocates none that are not there.
func readAt(file *io.SectionReader, offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || offset+n > file.Size() {
		return nil, io.ErrUnexpectedEOF
	}
	data := make([]byte, n)
	_, err := io.ReadFull(io.NewSectionReader(file, offset, n), data)
	return data, err
}

// whole returns a reader of the file that has a position of its own.
func whole(file *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(file, 0, file.Size())
}
