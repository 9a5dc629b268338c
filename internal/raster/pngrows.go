package raster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"
)

// How a row of a PNG is predicted.
const (
	filterNone = iota
	filterLeft
	filterAbove
	filterAverage
	filterPaeth
)

// decodePNG inflates rows straight into gray, so the colours never take up memory.
func decodePNG(dst *image.Gray, data []byte, format samples) error {
	if err := format.check(); err != nil {
		return err
	}
	r, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	size, step, convert := 1+format.rowSize(dst.Rect.Dx()), format.rowSize(1), format.converter()
	row, above := make([]byte, size), make([]byte, size)
	for y := range dst.Rect.Dy() {
		if _, err := io.ReadFull(r, row); err != nil {
			return err
		}
		if err := Unfilter(row, above, step); err != nil {
			return err
		}
		convert(Row(dst, y), row[1:])
		row, above = above, row
	}
	return nil
}

// Unfilter undoes the prediction of a PNG row, which starts with its kind, as does
// the row above. Step is the bytes of a pixel, rounded up.
func Unfilter(row, above []byte, step int) error {
	switch row[0] {
	case filterNone:
	case filterLeft:
		addLeft(row[1:], step)
	case filterAbove:
		addAbove(row[1:], above[1:])
	case filterAverage:
		addAverage(row[1:], above[1:], step)
	case filterPaeth:
		addPaeth(row[1:], above[1:], step)
	default:
		return errors.New("a row has an unknown filter")
	}
	return nil
}

// The filters go eight bytes at a time where they can, which on paper is mostly.
const word = 8

func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func addLeft(row []byte, step int) {
	for i := step; i < len(row); {
		end := min(i+word, len(row))
		if step <= word && i >= word && end-i == word && load(row[i:]) == 0 && load(row[i-word:]) == uint64(row[i-1])*0x0101010101010101 {
			*(*[word]byte)(row[i:]) = [word]byte(row[i-word:])
			i = end
		}
		for ; i < end; i++ {
			row[i] += row[i-step]
		}
	}
}

func addAbove(row, above []byte) {
	const highBits = 0x8080808080808080
	for ; len(row) >= word; row, above = row[word:], above[word:] {
		a, b := load(row), load(above)
		binary.LittleEndian.PutUint64(row, (a&^highBits+b&^highBits)^(a^b)&highBits)
	}
	for i := range row {
		row[i] += above[i]
	}
}

func addAverage(row, above []byte, step int) {
	for i := range step {
		row[i] += above[i] / 2
	}
	for i := step; i < len(row); i++ {
		row[i] += byte((int(row[i-step]) + int(above[i])) / 2)
	}
}

func addPaeth(row, above []byte, step int) {
	addAbove(row[:step], above)
	for i := step; i < len(row); {
		end := min(i+word, len(row))
		// Where the row has been like the one above, the prediction is that it stays so.
		if step <= word && i >= word && end-i == word && load(row[i:]) == 0 && load(row[i-word:]) == load(above[i-word:]) {
			*(*[word]byte)(row[i:]) = [word]byte(above[i:])
			i = end
		}
		for ; i < end; i++ {
			row[i] += paeth(int(row[i-step]), int(above[i]), int(above[i-step]))
		}
	}
}

// paeth returns the neighbour that is nearest to left + above - corner.
func paeth(left, above, corner int) byte {
	distance := func(d int) int { return max(d, -d) }
	best, nearest := left, distance(above-corner)
	if d := distance(left - corner); d < nearest {
		best, nearest = above, d
	}
	if distance(left+above-2*corner) < nearest {
		best = corner
	}
	return byte(best)
}
