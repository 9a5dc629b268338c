package raster

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"io"
)

const (
	pngSignature   = "\x89PNG\r\n\x1a\n"
	metresPerInch  = centimetresPerInch / 100
	pngChunkHeader = 8 // a length and a name
	pngChunkCheck  = 4
)

// PNG's colour types.
const (
	pngGray      = 0
	pngRGB       = 2
	pngPalette   = 3
	pngGrayAlpha = 4
	pngRGBA      = 6
)

type pngFile struct {
	file          *io.SectionReader
	width, height int
	bits          int
	kind          byte
	interlaced    bool
	keyed         bool // some colours stand for transparency
	palette       []byte
	data          int64 // where the first IDAT chunk starts
}

func openPNG(file *io.SectionReader) (Page, error) {
	config, err := png.DecodeConfig(whole(file))
	if err != nil {
		return Page{}, err
	}
	info := Info{Width: config.Width, Height: config.Height}
	p := &pngFile{file: file, width: config.Width, height: config.Height}
	for next := int64(len(pngSignature)); ; {
		p.data = next
		var name string
		var body []byte
		if name, body, next, err = p.chunk(next); err != nil {
			return Page{}, err
		}
		switch {
		case name == "IHDR" && len(body) == 13 && p.bits == 0:
			p.bits, p.kind, p.interlaced = int(body[8]), body[9], body[12] != 0
		case name == "PLTE" && p.kind == pngPalette:
			p.palette = body
		case name == "tRNS":
			p.keyed = true
		case name == "eXIf":
			info.readEXIF(body)
		case name == "pHYs" && len(body) == 9 && body[8] == 1:
			info.DPIX = metresPerInch * float32(binary.BigEndian.Uint32(body))
			info.DPIY = metresPerInch * float32(binary.BigEndian.Uint32(body[4:]))
		case name == "IDAT":
			info.Color = p.colorKind()
			return Page{Info: info, codec: p}, nil
		}
	}
}

// chunk reads and checks the chunk at an offset, and says where the next one starts.
func (p *pngFile) chunk(offset int64) (name string, body []byte, next int64, err error) {
	header, err := readAt(p.file, offset, pngChunkHeader)
	if err != nil {
		return "", nil, 0, err
	}
	length := int64(binary.BigEndian.Uint32(header))
	if body, err = readAt(p.file, offset+pngChunkHeader, length+pngChunkCheck); err != nil {
		return "", nil, 0, err
	}
	sum := crc32.Update(crc32.ChecksumIEEE(header[4:]), crc32.IEEETable, body[:length])
	if sum != binary.BigEndian.Uint32(body[length:]) {
		return "", nil, 0, errors.New("a checksum is wrong")
	}
	return string(header[4:]), body[:length], offset + pngChunkHeader + length + pngChunkCheck, nil
}

// compressed joins the IDAT chunks.
func (p *pngFile) compressed() ([]byte, error) {
	data := make([]byte, 0, p.file.Size()-p.data)
	for offset := p.data; ; {
		name, body, next, err := p.chunk(offset)
		if err != nil || name != "IDAT" {
			return data, err
		}
		data, offset = append(data, body...), next
	}
}

func (p *pngFile) colorKind() Color {
	switch {
	case p.kind == pngGray && p.bits == 1:
		return Bilevel
	case p.kind == pngGray, p.kind == pngGrayAlpha:
		return Gray
	}
	return RGB
}

func (p *pngFile) components() int {
	return map[byte]int{pngGray: 1, pngPalette: 1, pngGrayAlpha: 2, pngRGB: 3, pngRGBA: 4}[p.kind]
}

func (p *pngFile) gray() (*image.Gray, error) {
	if p.interlaced || p.keyed {
		return grayOf(p.color())
	}
	data, err := p.compressed()
	if err != nil {
		return nil, err
	}
	img := image.NewGray(image.Rect(0, 0, p.width, p.height))
	return img, decodePNG(img, data, samples{components: p.components(), bits: p.bits, palette: p.palette, alpha: p.hasAlpha()})
}

func (p *pngFile) hasAlpha() bool { return p.kind == pngGrayAlpha || p.kind == pngRGBA }

func (p *pngFile) color() (image.Image, error) { return png.Decode(bufio.NewReader(whole(p.file))) }

func (p *pngFile) stream() (*Stream, error) {
	if p.interlaced || p.keyed || p.hasAlpha() {
		return nil, nil
	}
	data, err := p.compressed()
	if err != nil {
		return nil, err
	}
	return &Stream{
		Encoding: PNG, Strips: []Strip{{Rows: p.height, Data: data}},
		Components: p.components(), Bits: p.bits, Palette: p.palette,
	}, nil
}
