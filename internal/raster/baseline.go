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

// lumaDecoder decodes only the brightness of a baseline JPEG, as scanners and
// cameras write it. That is several times faster than decoding all of it.
type lumaDecoder struct {
	width, height int
	components    []component
	quantizers    [tableIDs]*quantizer
	quantizer     *quantizer            // of the brightness
	huffman       [2][tableIDs]*huffman // for DC and AC
	interval      int                   // units between restarts
}

type component struct {
	id           byte
	across, down int // blocks in a unit
	quantizerID  byte
	dc, ac       *huffman
}

func decodeLuma(dst *image.Gray, data []byte) error {
	var d lumaDecoder
	r := bytes.NewReader(data[min(2, len(data)):])
	for {
		marker, body, err := readSegment(r)
		if err != nil {
			return err
		}
		if !d.readHeader(marker, body) {
			return errUncommon
		}
		if marker == markerScan {
			break
		}
	}
	if d.width < dst.Rect.Dx() || d.height < dst.Rect.Dy() {
		return errWrongSize
	}
	return d.decodeScan(dst, data[len(data)-r.Len():])
}

// readHeader reports whether the image is still one for this decoder.
func (d *lumaDecoder) readHeader(marker byte, body []byte) bool {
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

func (d *lumaDecoder) readFrame(body []byte) bool {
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

func (d *lumaDecoder) readScanHeader(body []byte) bool {
	if len(d.components) == 0 || len(body) != 4+2*len(d.components) {
		return false
	}
	for i := range d.components {
		c, id, tables := &d.components[i], body[1+2*i], body[2+2*i]
		if c.dc, c.ac = d.huffman[0][tables>>4%tableIDs], d.huffman[1][tables%tableIDs]; id != c.id || c.dc == nil || c.ac == nil {
			return false
		}
	}
	d.quantizer = d.quantizers[d.components[0].quantizerID]
	return d.quantizer != nil
}

func (d *lumaDecoder) decodeScan(dst *image.Gray, data []byte) error {
	luma := d.components[0]
	unitWidth, unitHeight := luma.across*blockSide, luma.down*blockSide
	across, down := (d.width+unitWidth-1)/unitWidth, (dst.Rect.Dy()+unitHeight-1)/unitHeight
	d.quantizer.prepare()
	s := scan{block: block{quantizer: d.quantizer}}
	for unit := range across * down {
		if unit == 0 || d.interval > 0 && unit%d.interval == 0 {
			data = s.restart(data)
		}
		x, y := unit%across*unitWidth, unit/across*unitHeight
		for row := range luma.down {
			for column := range luma.across {
				s.decodeBlock(&luma)
				s.block.draw(dst, x+column*blockSide, y+row*blockSide)
			}
		}
		for i := 1; i < len(d.components); i++ {
			for range d.components[i].across * d.components[i].down {
				s.skipBlock(&d.components[i])
			}
		}
		switch {
		case s.left() < 0 && len(data) == 0:
			return io.ErrUnexpectedEOF
		case s.left() < 0 || s.broken:
			return errBadCode
		}
	}
	return nil
}

// scan reads the coefficients between two restart markers.
type scan struct {
	bitReader

	dc     int32
	block  block
	broken bool
}

// restart takes the data up to the next marker, and returns what follows a restart marker.
func (s *scan) restart(data []byte) (rest []byte) {
	if s.data == nil {
		s.data = make([]byte, 0, len(data))
	}
	s.data, s.at, s.dc = s.data[:0], 0, 0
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
	s.dc += int32(e.value)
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
	b.dc, b.count, s.at = s.dc, count, s.at+used
}

func (s *scan) skipBlock(c *component) {
	s.at += uint(s.symbol(c.dc, s.peek()).length)
	for k := uint(1); k < blockSize; k++ {
		bits := s.peek()
		e := c.ac.quick[bits>>(64-quickBits)]
		if e.length == 0 {
			e = s.symbol(c.ac, bits)
		}
		s.at, k = s.at+uint(e.length), k+uint(e.zeros)
	}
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

const (
	quickBits      = 11
	longestHuffman = 16
	longestEntry   = longestHuffman + 15
)

// entry is a decoded symbol together with the value that follows it.
type entry struct {
	value  int16
	zeros  uint8 // coefficients to skip; a whole block's for the end of the block
	length uint8 // of the symbol and the value, in bits
}

type huffman struct {
	quick   [1 << quickBits]entry // by the next bits, where those are enough
	counts  [longestHuffman]byte  // of the codes of each length
	symbols []byte
}

// newHuffman reads a table from the start of data. It returns nil if that is cut short.
func newHuffman(data []byte) (h *huffman, rest []byte) {
	h = &huffman{}
	total := copy(h.counts[:], data)
	for _, count := range h.counts {
		total += int(count)
	}
	if total > len(data) || total < longestHuffman {
		return nil, nil
	}
	h.symbols = data[longestHuffman:total]
	for bits := range uint64(len(h.quick)) {
		if e := h.search(bits << (64 - quickBits)); e.length <= quickBits {
			h.quick[bits] = e
		}
	}
	return h, data[total:]
}

// search decodes the symbol at the top of bits. Its length is 0 if there is none.
func (h *huffman) search(bits uint64) entry {
	var first, index uint64 // the first code of this length, and its symbol's place
	for i, count := range h.counts {
		length := uint8(i + 1)
		if offset := bits>>(64-length) - first; offset < uint64(count) {
			symbol := h.symbols[index+offset]
			e, size := entry{zeros: symbol >> 4}, symbol&15
			value := int32(bits << length >> (64 - size))
			if size > 0 && value>>(size-1) == 0 {
				value -= 1<<size - 1
			}
			if size == 0 && e.zeros != 15 {
				e.zeros = blockSize
			}
			e.value, e.length = int16(value), length+size
			return e
		}
		first, index = (first+uint64(count))<<1, index+uint64(count)
	}
	return entry{}
}
