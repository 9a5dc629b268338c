package raster

import (
	"errors"
	"image"
	"image/draw"
	"io"
	"math/bits"
	"slices"

	"golang.org/x/image/tiff"

	"rohrpost/internal/fault"
)

// Values of TIFF's tags.
const (
	compressionNone       = 1
	compressionHuffman    = 2
	compressionGroup3     = 3
	compressionGroup4     = 4
	compressionLZW        = 5
	compressionOldJPEG    = 6
	compressionJPEG       = 7
	compressionDeflate    = 8
	compressionPackBits   = 32773
	compressionOldDeflate = 32946

	photometricWhiteIsZero = 0
	photometricBlackIsZero = 1
	photometricRGB         = 2
	photometricCMYK        = 5
	photometricYCbCr       = 6

	subfileThumbnail = 1
	subfileMask      = 4

	twoDimensional  = 1
	differences     = 2
	associatedAlpha = 1
	plainAlpha      = 2
	lowBitFirst     = 2
	separatePlanes  = 2
)

type tiffPage struct {
	directory

	width, height int
	compression   int
	photometric   int
}

func openTIFF(file *io.SectionReader, maxPages int) ([]Page, error) {
	order, offset, err := readTIFFHeader(file)
	if err != nil {
		return nil, damaged(err)
	}
	var pages []Page
	for seen := map[int64]bool{}; offset != 0 && !seen[offset]; {
		seen[offset] = true
		var dir directory
		if dir, offset, err = readDirectory(file, order, offset); err != nil {
			return nil, damaged(err)
		}
		page := newTIFFPage(dir)
		if len(pages) > 0 && accompanies(dir.number(tagSubfileType, 0), page, pages[len(pages)-1]) {
			continue
		}
		if pages = append(pages, page); maxPages > 0 && len(pages) > maxPages {
			return nil, fault.Limit("pages", "the image has more than %d pages", maxPages)
		}
	}
	if len(pages) == 0 {
		return nil, damaged(errors.New("it has no pages"))
	}
	return pages, nil
}

// accompanies reports whether an image is a mask or a thumbnail. Some writers flag
// every page as the latter, so it must be small too.
func accompanies(kind int, img, page Page) bool {
	return kind&subfileMask != 0 || kind&subfileThumbnail != 0 && 2*max(img.Width, img.Height) <= max(page.Width, page.Height)+1
}

func newTIFFPage(dir directory) Page {
	t := &tiffPage{
		directory: dir, width: dir.number(tagWidth, 0), height: dir.number(tagHeight, 0),
		compression: dir.number(tagCompression, compressionNone), photometric: dir.number(tagPhotometric, 0),
	}
	info := Info{Width: t.width, Height: t.height, Orientation: Orientation(dir.number(tagOrientation, 0))}
	info.DPIX, info.DPIY = dir.resolution()
	switch {
	case t.photometric == photometricCMYK:
		info.Color = CMYK
	case t.photometric > photometricBlackIsZero:
		info.Color = RGB
	case dir.number(tagBitsPerSample, 1) == 1:
		info.Color = Bilevel
	default:
		info.Color = Gray
	}
	return Page{Info: info, codec: t}
}

// strips returns the page's compressed strips, each complete in itself.
func (t *tiffPage) strips() ([]Strip, error) {
	offsets, sizes := t.numbers(tagStripOffsets), t.numbers(tagStripSizes)
	rows := t.number(tagRowsPerStrip, 0)
	if rows <= 0 || rows > t.height {
		rows = t.height
	}
	count := (t.height + rows - 1) / rows
	if len(offsets) < count || len(sizes) < count {
		return nil, errors.New("some of its strips are missing")
	}
	tables, _ := t.raw(tagJPEGTables)
	reversed := t.compression != compressionJPEG && t.number(tagFillOrder, 1) == lowBitFirst
	strips, total := make([]Strip, count), int64(0)
	for i := range strips {
		if total += int64(sizes[i]); total > t.file.Size() {
			return nil, io.ErrUnexpectedEOF
		}
		data, err := readAt(t.file, int64(offsets[i]), int64(sizes[i]))
		if err != nil {
			return nil, err
		}
		if reversed {
			for j, b := range data {
				data[j] = bits.Reverse8(b)
			}
		}
		if t.compression == compressionJPEG && len(tables) > 4 && len(data) > 2 {
			data = slices.Concat(tables[:len(tables)-2], data[2:]) // less the end and start markers between them
		}
		strips[i] = Strip{Rows: min(rows, t.height-i*rows), Data: data}
	}
	return strips, nil
}

func (t *tiffPage) tiled() bool { return t.number(tagTileWidth, 0) != 0 }

func (t *tiffPage) readable() error {
	switch {
	case t.number(tagPlanar, 1) == separatePlanes && t.number(tagSamples, 1) > 1:
		return errors.New("its colours are stored in separate planes")
	case t.compression == compressionOldJPEG:
		return errors.New("it has the kind of JPEG compression that TIFF withdrew in 1995")
	}
	return nil
}

func (t *tiffPage) gray() (*image.Gray, error) {
	if t.tiled() || t.photometric > photometricRGB && t.photometric != photometricYCbCr || t.readable() != nil {
		return grayOf(t.color())
	}
	strips, err := t.strips()
	if err != nil {
		return nil, err
	}
	s := Stream{Encoding: Fax, Strips: strips, Inverted: t.photometric == photometricBlackIsZero}
	switch t.compression {
	case compressionHuffman:
		s.ByteAligned = true
	case compressionGroup3:
		s.K = t.number(tagGroup3Options, 0) & twoDimensional
	case compressionGroup4:
		s.K = -1
	case compressionJPEG:
		s.Encoding, s.Inverted = JPEG, t.photometric == photometricWhiteIsZero
	default:
		return t.decodeSamples(strips)
	}
	return s.decode(t.width)
}

func (t *tiffPage) color() (image.Image, error) {
	switch err := t.readable(); {
	case err != nil:
		return nil, err
	case t.tiled():
	case t.photometric <= photometricBlackIsZero:
		return t.gray()
	case t.compression == compressionJPEG:
		return t.decodeJPEG()
	}
	return tiff.Decode(io.NewSectionReader(t, 0, t.file.Size()))
}

// ReadAt reads the file as if this page were its first, the only one that the
// TIFF library decodes.
func (t *tiffPage) ReadAt(p []byte, offset int64) (int, error) {
	n, err := t.file.ReadAt(p, offset)
	var first [4]byte
	t.order.PutUint32(first[:], uint32(t.offset))
	for at := max(offset, 4); at < min(offset+int64(n), tiffHeaderSize); at++ {
		p[at-offset] = first[at-4]
	}
	return n, err
}

func (t *tiffPage) decodeJPEG() (image.Image, error) {
	strips, err := t.strips()
	if err != nil {
		return nil, err
	}
	page, top := image.NewRGBA(image.Rect(0, 0, t.width, t.height)), 0
	for _, strip := range strips {
		part, err := decodeJPEGColor(strip.Data, image.Pt(t.width, strip.Rows))
		if err != nil {
			return nil, err
		}
		draw.Draw(page, image.Rect(0, top, t.width, top+strip.Rows), part, image.Point{}, draw.Src)
		top += strip.Rows
	}
	return page, nil
}

func (t *tiffPage) stream() (*Stream, error) {
	var s Stream
	switch {
	case t.tiled():
		return nil, nil
	case t.compression == compressionGroup4:
		s = Stream{Encoding: Fax, Components: 1, Bits: 1, K: -1, Inverted: t.photometric == photometricBlackIsZero}
	case t.compression == compressionJPEG && t.photometric == photometricBlackIsZero:
		s = Stream{Encoding: JPEG, Components: 1, Bits: 8}
	case t.compression == compressionJPEG && t.photometric == photometricYCbCr:
		s = Stream{Encoding: JPEG, Components: 3, Bits: 8}
	default:
		return nil, nil
	}
	var err error
	s.Strips, err = t.strips()
	return &s, err
}
