package raster

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"io"
)

// The second bytes of JPEG's markers.
const (
	markerBaseline     = 0xc0
	markerExtended     = 0xc1
	markerProgressive  = 0xc2
	markerHuffman      = 0xc4
	markerFirstRestart = 0xd0
	markerLastRestart  = 0xd7
	markerQuantizers   = 0xdb
	markerInterval     = 0xdd
	markerStart        = 0xd8
	markerScan         = 0xda
	markerJFIF         = 0xe0
	markerEXIF         = 0xe1
	markerAdobe        = 0xee
)

type jpegFile struct {
	file       *io.SectionReader
	width      int
	height     int
	components int
	adobe      bool // Adobe's programs store CMYK inverted
}

func openJPEG(file *io.SectionReader) (Page, error) {
	var info Info
	j := &jpegFile{file: file}
	r := bufio.NewReader(io.NewSectionReader(file, 2, file.Size()))
	for {
		marker, body, err := readSegment(r)
		if err != nil {
			return Page{}, err
		}
		switch {
		case marker == markerJFIF && len(body) >= 12 && bytes.HasPrefix(body, []byte("JFIF\x00")):
			unit := map[byte]float32{1: 1, 2: centimetresPerInch}[body[7]]
			info.DPIX = unit * float32(binary.BigEndian.Uint16(body[8:]))
			info.DPIY = unit * float32(binary.BigEndian.Uint16(body[10:]))
		case marker == markerEXIF && bytes.HasPrefix(body, []byte("Exif\x00\x00")):
			info.readEXIF(body[6:])
		case marker == markerAdobe:
			j.adobe = true
		case marker >= markerBaseline && marker <= markerProgressive && len(body) >= 6 && body[0] == 8:
			info.Height, info.Width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
			j.width, j.height, j.components = info.Width, info.Height, int(body[5])
			info.Color = map[int]Color{1: Gray, 3: RGB, 4: CMYK}[j.components]
		case marker == markerScan && info.Color == 0:
			return Page{}, errors.New("it is a lossless, arithmetic or 12-bit JPEG")
		case marker == markerScan:
			return Page{Info: info, codec: j}, nil
		}
	}
}

type byteReader interface {
	io.Reader
	io.ByteReader
}

// readSegment skips to the next marker and returns it with the bytes that belong to it.
func readSegment(r byteReader) (marker byte, body []byte, err error) {
	for previous := byte(0); previous != 0xff || marker == 0xff || marker == 0; {
		previous = marker
		if marker, err = r.ReadByte(); err != nil {
			return 0, nil, err
		}
	}
	var length uint16
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return 0, nil, err
	}
	body = make([]byte, max(2, length)-2)
	_, err = io.ReadFull(r, body)
	return marker, body, err
}

// readEXIF takes the orientation, and the resolution unless there is one. Broken
// metadata is no reason to refuse an image.
func (i *Info) readEXIF(data []byte) {
	file := io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	order, offset, err := readTIFFHeader(file)
	if err != nil {
		return
	}
	dir, _, err := readDirectory(file, order, offset)
	if err != nil {
		return
	}
	i.Orientation = Orientation(dir.number(tagOrientation, 0))
	if i.DPIX == 0 {
		i.DPIX, i.DPIY = dir.resolution()
	}
}

func (j *jpegFile) gray() (*image.Gray, error) {
	s, err := j.stream()
	if err != nil {
		return nil, err
	}
	return s.decode(j.width)
}

func (j *jpegFile) color() (image.Image, error) {
	data, err := readAt(j.file, 0, j.file.Size())
	if err != nil {
		return nil, err
	}
	return decodeJPEGColor(data, image.Pt(j.width, j.height))
}

func (j *jpegFile) stream() (*Stream, error) {
	data, err := readAt(j.file, 0, j.file.Size())
	if err != nil {
		return nil, err
	}
	return &Stream{
		Encoding: JPEG, Strips: []Strip{{Rows: j.height, Data: data}},
		Components: j.components, Bits: 8, Inverted: j.adobe && j.components == 4,
	}, nil
}

// decodeJPEG fills dst with the brightness of a JPEG image.
func decodeJPEG(dst *image.Gray, data []byte) error {
	switch d, err := openBaseline(data); {
	case err == nil:
		return d.decode(dst)
	case !errors.Is(err, errUncommon):
		return err
	}
	img, err := decodeUncommon(data, dst.Rect.Size())
	if err == nil {
		gray := ToGray(img)
		for y := range dst.Rect.Dy() {
			copy(Row(dst, y), Row(gray, y))
		}
	}
	return err
}

// decodeJPEGColor returns an image of at least the given size.
func decodeJPEGColor(data []byte, size image.Point) (img image.Image, err error) {
	d, err := openBaseline(data)
	if err == nil {
		img, err = d.color(size)
	}
	if errors.Is(err, errUncommon) {
		return decodeUncommon(data, size)
	}
	return img, err
}

// decodeUncommon refuses an image that is smaller or much larger than expected.
func decodeUncommon(data []byte, size image.Point) (image.Image, error) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	// The last strip of a TIFF may be as high as the others.
	const slack = 1 << 22
	if config.Width < size.X || config.Height < size.Y || config.Width*config.Height > 2*size.X*size.Y+slack {
		return nil, errWrongSize
	}
	return jpeg.Decode(bytes.NewReader(data))
}

var errWrongSize = errors.New("its size is not the one that was declared")
