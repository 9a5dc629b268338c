package raster

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math/bits"
)

// changes is a row of a fax: the columns at which the colour changes, first to black.
type changes []int

// after returns the first change right of column a that is away from the colour
// (0 is white), and the change after that one. from remembers where to look.
func (c changes) after(a, color, width int, from *int) (first, second int) {
	i := max(0, *from-2)&^1 + color
	for i >= 2 && i-2 < len(c) && c[i-2] > a {
		i -= 2
	}
	for i < len(c) && c[i] <= a {
		i += 2
	}
	*from = i
	return c.at(i, width), c.at(i+1, width)
}

func (c changes) at(i, width int) int {
	if i < len(c) {
		return c[i]
	}
	return width
}

type faxDecoder struct {
	bitReader
	faxCodes

	width      int
	above, row changes
}

// decodeFax decodes Group 4 if k is negative, and else Group 3, which may have
// two-dimensional rows if k is positive.
func decodeFax(dst *image.Gray, data []byte, k int, byteAligned bool) error {
	// A telephone line spoils some rows of Group 3. The row above stands in for them.
	const spoiledShare = 20
	d := faxDecoder{data: data, faxCodes: loadFaxCodes(), width: dst.Rect.Dx()}
	white, spoiled := bytes.Repeat([]byte{255}, d.width), 0
	for y := range dst.Rect.Dy() {
		if byteAligned && (k < 0 || bits.LeadingZeros64(d.peek()) < endOfLineZeros) {
			d.at = (d.at + 7) &^ 7
		}
		start := d.at
		switch ok := d.decodeRow(k); {
		case ok && d.left() >= 0:
			d.above, d.row = d.row, d.above
		case d.atEndOfPage(start, k):
			d.above, d.at = nil, start
		case d.left() < longestCode:
			return io.ErrUnexpectedEOF
		case k < 0 || spoiled > dst.Rect.Dy()/spoiledShare:
			return fmt.Errorf("its fax coding breaks at row %d", y+1)
		default:
			spoiled++
			for d.left() > 0 && bits.LeadingZeros64(d.peek()) < endOfLineZeros {
				d.at++
			}
		}
		row := Row(dst, y)
		copy(row, white)
		for i := 0; i < len(d.above); i += 2 {
			clear(row[d.above[i]:d.above.at(i+1, d.width)])
		}
	}
	return nil
}

// atEndOfPage reports whether two ends of line follow each other at a position.
func (d *faxDecoder) atEndOfPage(at uint, k int) bool {
	r := bitReader{data: d.data, at: at}
	for range 2 {
		zeros := bits.LeadingZeros64(r.peek())
		if r.at += uint(zeros + 1 + max(0, min(k, 1))); zeros < endOfLineZeros || zeros == 64 {
			return false
		}
	}
	return true
}

func (d *faxDecoder) decodeRow(k int) bool {
	d.row = d.row[:0]
	if k < 0 {
		return d.relativeRow()
	}
	if bits.LeadingZeros64(d.peek()) >= endOfLineZeros {
		for d.left() > 0 && d.peek()>>63 == 0 {
			d.at++
		}
		d.at++
	}
	if k > 0 {
		relative := d.peek()>>63 == 0
		if d.at++; relative {
			return d.relativeRow()
		}
	}
	for a := 0; a < d.width; {
		var ok bool
		if a, ok = d.run(a); !ok {
			return false
		}
	}
	return true
}

func (d *faxDecoder) relativeRow() bool {
	for a, from := -1, 0; a < d.width; {
		mode := d.next(d.modes)
		first, second := d.above.after(a, len(d.row)&1, d.width, &from)
		switch mode {
		case -1:
			return false
		case modePass:
			a = second
		case modeHorizontal:
			for range 2 {
				var ok bool
				if a, ok = d.run(max(a, 0)); !ok {
					return false
				}
			}
		default:
			change := first + mode - farthestVertical
			if change < max(a, 0) || change > d.width || len(d.row) > 2*d.width {
				return false
			}
			a, d.row = change, append(d.row, change)
		}
	}
	return true
}

// run reads a run that starts at column a, and returns where it ends.
func (d *faxDecoder) run(a int) (end int, ok bool) {
	for a <= d.width && len(d.row) <= 2*d.width {
		switch n := d.next(d.runs[len(d.row)&1]); {
		case n < 0:
			return 0, false
		case n < shortRuns:
			d.row = append(d.row, a+n)
			return a + n, a+n <= d.width
		default:
			a += (n - shortRuns + 1) * shortRuns
		}
	}
	return 0, false
}

// next returns the number of the next code, or -1 if the book has none such.
func (d *faxDecoder) next(book *codebook) int {
	c := book.byBits[d.peek()>>(64-longestCode)]
	if c.length == 0 {
		return -1
	}
	d.at += uint(c.length)
	return int(c.number)
}

// EncodeG4 compresses an image as Group 4 fax. What is darker than middle gray
// becomes black.
func EncodeG4(img *image.Gray) []byte {
	e := faxEncoder{faxCodes: loadFaxCodes(), width: img.Rect.Dx()}
	var above, row changes
	for y := range img.Rect.Dy() {
		row = row[:0]
		for x, v := range Row(img, y) {
			if int(^v>>7) != len(row)&1 {
				row = append(row, x)
			}
		}
		e.encodeRow(row, above)
		above, row = row, above
	}
	endOfLine := code{bits: 1, length: endOfLineZeros + 1}
	e.write(endOfLine)
	e.write(endOfLine)
	e.write(code{length: 7}) // fills the last byte
	return e.data
}

type faxEncoder struct {
	bitWriter
	faxCodes

	width int
}

func (e *faxEncoder) encodeRow(row, above changes) {
	for a, i, from := -1, 0, 0; a < e.width; {
		change := row.at(i, e.width)
		first, second := above.after(a, i&1, e.width, &from)
		switch shift := change - first; {
		case second < change:
			e.write(e.modes.byNumber[modePass])
			a = second
		case max(shift, -shift) <= farthestVertical:
			e.write(e.modes.byNumber[shift+farthestVertical])
			a, i = change, i+1
		default:
			e.write(e.modes.byNumber[modeHorizontal])
			e.encodeRun(e.runs[i&1], change-max(a, 0))
			a = row.at(i+1, e.width)
			e.encodeRun(e.runs[^i&1], a-change)
			i += 2
		}
	}
}

func (e *faxEncoder) encodeRun(book *codebook, length int) {
	for length >= shortRuns {
		multiple := min(length/shortRuns, len(book.byNumber)-shortRuns)
		e.write(book.byNumber[shortRuns-1+multiple])
		length -= multiple * shortRuns
	}
	e.write(book.byNumber[length])
}
