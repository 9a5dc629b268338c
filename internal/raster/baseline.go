package raster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
)

// errUncommon is for a JPEG that is left to the standard library.
var errUncommon = errors.New("not a baseline JPEG with the brightness in its first component")

var errBadCode = errors.New("its compressed data is damaged")

const (
	blockSide = 8
	blockSize = blockSide * blockSide
	tableIDs  = 4
)

// baseline decodes a JPEG as scanners and cameras write it, straight into planes.
// It passes over the components that are not asked for.
type baseline struct {
	scan          []byte // all that follows the headers
	width, height int
	components    []component
	quantizers    [tableIDs]*quantizer
	huffman       [2][tableIDs]*huffman // for DC and AC
	interval      int                   // units between restarts
}

type component struct {
	id           byte
	across, down int // blocks in a unit
	quantizerID  byte
	quantizer    *quantizer
	dc, ac       *huffman
	last         int32 // the DC coefficient of the block before
}

func openBaseline(data []byte) (*baseline, error) {
	var d baseline
	for r := bytes.NewReader(data[min(2, len(data)):]); ; {
		marker, body, err := readSegment(r)
		switch {
		case err != nil:
			return nil, err
		case !d.readHeader(marker, body):
			return nil, errUncommon
		case marker == markerScan:
			d.scan = data[len(data)-r.Len():]
			return &d, nil
		}
	}
}

// color returns the top left of the image, at the given size.
func (d *baseline) color(size image.Point) (image.Image, error) {
	if len(d.components) == 1 {
		img := image.NewGray(image.Rectangle{Max: size})
		return img, d.decode(img)
	}
	luma, cb, cr := d.components[0], d.components[1], d.components[2]
	ratio, usual := map[image.Point]image.YCbCrSubsampleRatio{
		{1, 1}: image.YCbCrSubsampleRatio444, {2, 1}: image.YCbCrSubsampleRatio422,
		{1, 2}: image.YCbCrSubsampleRatio440, {2, 2}: image.YCbCrSubsampleRatio420,
	}[image.Pt(luma.across, luma.down)]
	if !usual || cb.across*cb.down*cr.across*cr.down != 1 {
		return nil, errUncommon
	}
	img := image.NewYCbCr(image.Rectangle{Max: size}, ratio)
	return img, d.decode(planesOf(img)...)
}

// readHeader reports whether the image is still one for this decoder.
func (d *baseline) readHeader(marker byte, body []byte) bool {
	switch marker {
	case markerBaseline, markerExtended:
		return d.readFrame(body)
	case markerQuantizers:
		for ; len(body) > blockSize && body[0] < tableIDs; body = body[1+blockSize:] {
			d.quantizers[body[0]] = &quantizer{steps: [blockSize]byte(body[1:])}
		}
		return len(body) == 0
	case markerHuffman:
		for len(body) > 0 && body[0]>>4 < 2 && body[0]&15 < tableIDs {
			table, rest := newHuffman(body[1:])
			d.huffman[body[0]>>4][body[0]&15], body = table, rest
		}
		return len(body) == 0
	case markerInterval:
		if len(body) == 2 {
			d.interval = int(binary.BigEndian.Uint16(body))
		}
	case markerAdobe:
		const untransformed = 0 // red, green and blue
		return len(body) < 12 || body[11] != untransformed
	case markerScan:
		return d.readScanHeader(body)
	}
	return true
}

func (d *baseline) readFrame(body []byte) bool {
	const header, each = 6, 3
	if len(body) != header+each && len(body) != header+3*each || body[0] != 8 || body[header] == 'R' || d.components != nil {
		return false
	}
	d.height, d.width = int(binary.BigEndian.Uint16(body[1:])), int(binary.BigEndian.Uint16(body[3:]))
	for c := body[header:]; len(c) > 0; c = c[each:] {
		d.components = append(d.components, component{id: c[0], across: int(c[1] >> 4), down: int(c[1] & 15), quantizerID: c[2] % tableIDs})
	}
	luma := &d.components[0]
	if len(d.components) == 1 {
		luma.across, luma.down = 1, 1
	}
	for _, c := range d.components {
		if c.across < 1 || c.down < 1 || c.across > luma.across || c.down > luma.down {
			return false
		}
	}
	return true
}

func (d *baseline) readScanHeader(body []byte) bool {
	if len(d.components) == 0 || len(body) != 4+2*len(d.components) {
		return false
	}
	for i := range d.components {
		c, id, tables := &d.components[i], body[1+2*i], body[2+2*i]
		c.dc, c.ac, c.quantizer = d.huffman[0][tables>>4%tableIDs], d.huffman[1][tables%tableIDs], d.quantizers[c.quantizerID]
		if id != c.id || c.dc == nil || c.ac == nil || c.quantizer == nil {
			return false
		}
	}
	return true
}

// decode fills a plane for each of the first components.
func (d *baseline) decode(planes ...*image.Gray) error {
	size, luma := planes[0].Rect.Size(), d.components[0]
	if d.width < size.X || d.height < size.Y {
		return errWrongSize
	}
	for i := range planes {
		d.components[i].quantizer.prepare()
	}
	unitWidth, unitHeight := luma.across*blockSide, luma.down*blockSide
	across, down := (d.width+unitWidth-1)/unitWidth, (size.Y+unitHeight-1)/unitHeight
	s, data := &scan{}, d.scan
	for unit := range across * down {
		if unit == 0 || d.interval > 0 && unit%d.interval == 0 {
			data = s.restart(data)
			for i := range d.components {
				d.components[i].last = 0
			}
		}
		d.decodeUnit(s, planes, unit%across, unit/across)
		switch {
		case s.left() < 0 && len(data) == 0:
			return io.ErrUnexpectedEOF
		case s.left() < 0 || s.broken:
			return errBadCode
		}
	}
	return nil
}

func (d *baseline) decodeUnit(s *scan, planes []*image.Gray, x, y int) {
	for i := range d.components {
		c := &d.components[i]
		for row := range c.down {
			for column := range c.across {
				if s.decodeBlock(c); i < len(planes) {
					s.block.draw(planes[i], (x*c.across+column)*blockSide, (y*c.down+row)*blockSide)
				}
			}
		}
	}
}

// scan reads the coefficients between two restart markers.
type scan struct {
	bitReader

	block  block
	broken bool
}

// restart takes the data up to the next marker, and returns what follows a restart marker.
func (s *scan) restart(data []byte) (rest []byte) {
	if s.data == nil {
		s.data = make([]byte, 0, len(data))
	}
	s.data, s.at = s.data[:0], 0
	for {
		i := bytes.IndexByte(data, 0xff)
		if i < 0 || i == len(data)-1 {
			s.data = append(s.data, data...)
			return nil
		}
		s.data = append(s.data, data[:i]...)
		switch next := data[i+1]; {
		case next == 0:
			s.data, data = append(s.data, 0xff), data[i+2:]
		case next == 0xff:
			data = data[i+1:]
		case next >= markerFirstRestart && next <= markerLastRestart:
			return data[i+2:]
		default:
			return nil
		}
	}
}

func (s *scan) decodeBlock(c *component) {
	e := s.symbol(c.dc, s.peek())
	s.at += uint(e.length)
	c.last += int32(e.value)
	b, count := &s.block, uint(0)
	// One load lasts for several symbols, which keeps it off the path from one to the next.
	bits, used := s.peek(), uint(0)
	for k := uint(1); k < blockSize; k++ {
		if used > peekBits-longestEntry {
			s.at += used
			bits, used = s.peek(), 0
		}
		if e = c.ac.quick[bits>>(64-quickBits)]; e.length == 0 {
			e = s.symbol(c.ac, bits)
		}
		bits, used = bits<<(e.length%64), used+uint(e.length)
		if k += uint(e.zeros); k >= blockSize {
			break
		}
		b.terms[count%blockSize] = term{value: e.value, index: uint8(k)}
		count++
	}
	b.quantizer, b.dc, b.count, s.at = c.quantizer, c.last, count, s.at+used
}

func (s *scan) symbol(h *huffman, bits uint64) entry {
	e := h.quick[bits>>(64-quickBits)]
	if e.length == 0 {
		if e = h.search(bits); e.length == 0 {
			s.broken, e.zeros = true, blockSize
		}
	}
	return e
}
