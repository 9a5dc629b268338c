package layout

import "slices"

// In sizes of the typical glyph:
const (
	shortestRule   = 2.6 // along a row of pixels
	shortestColumn = 2.4 // down a column of pixels
	thickestRule   = 0.4
	// On a skewed page a hairline is a staircase of short runs.
	shortestStair    = 1.3
	thickestHairline = 0.17
)

// frameFill is the most of its box that a frame or a grid fills.
const frameFill = 0.12

// rules is the lines of tables, frames and underlining.
type rules struct {
	runs  []run
	posts []blob // short pieces along them, as boxes with no thickness
}

// remove takes the rules out of the blobs, which frees the glyphs that touch them.
func (found *rules) remove(blobs []blob, size int32) (kept []blob) {
	across, down := times(shortestRule, size), times(shortestColumn, size)
	kept = make([]blob, 0, len(blobs))
	for _, b := range blobs {
		if b.width() < across && b.height() < down || !b.ruled(size) {
			kept = append(kept, b)
			continue
		}
		before := len(found.runs)
		ink := found.take(b, size)
		ruled := len(found.runs) > before
		for _, piece := range connect(ink) {
			if ruled && piece.sliver() {
				found.runs = append(found.runs, piece.runs...)
			} else {
				kept = append(kept, piece)
			}
		}
	}
	return kept
}

// times returns a length in pixels, of at least 2.
func times(factor float32, size int32) int32 { return max(2, int32(factor*float32(size)+0.5)) }

// ruled reports whether a large blob is more likely to hold rules than to be a large letter.
func (b blob) ruled(size int32) bool {
	const (
		largestLetter = 6 // typical glyphs
		thinnestFill  = 0.2
		mostAspect    = 10
	)
	long, short := max(b.width(), b.height()), min(b.width(), b.height())
	return long > largestLetter*size || b.fill() < thinnestFill || long > mostAspect*short || b.height() < 2*size
}

// sliver reports whether a blob is what is left of a rule's ragged edge.
func (b blob) sliver() bool {
	return b.height() <= 2 && b.width() > 2*b.height() || b.width() == 1 || b.ink <= 2
}

// take returns the pixels of a blob that are not part of a rule. A pixel belongs to a rule
// if the blob goes on for long in one direction and is thin in the other.
func (found *rules) take(b blob, size int32) (ink []run) {
	across, down, thickest := times(shortestRule, size), times(shortestColumn, size), times(thickestRule, size)
	var hairline int32
	stair := times(shortestStair, size)
	if b.fill() < frameFill { // not in words whose letters touch
		hairline = times(thickestHairline, size)
	}
	post := 2 * thickest
	heights := b.columnHeights()
	add := func(runs []run, y, x int32) []run {
		if last := len(runs) - 1; last >= 0 && runs[last].y == y && runs[last].x1 == x {
			runs[last].x1++
			return runs
		}
		return append(runs, run{y, x, x + 1})
	}
	for _, r := range b.runs {
		width := r.x1 - r.x0
		for x := r.x0; x < r.x1; x++ {
			height := int32(heights[0])
			heights = heights[1:]
			switch {
			case width >= across && height <= thickest, width >= stair && height <= hairline:
				if found.runs = add(found.runs, r.y, x); x%post == 0 {
					found.posts = append(found.posts, blob{x0: x, x1: x + post, y0: r.y, y1: r.y})
				}
			case height >= down && width <= thickest, height >= down*3/4 && width <= hairline:
				if found.runs = add(found.runs, r.y, x); r.y%post == 0 && x == r.x0 {
					found.posts = append(found.posts, blob{x0: x, x1: x, y0: r.y, y1: r.y + post})
				}
			case height < down || b.width() < 2*size && width < across: // or a word on its side that the rule runs through
				ink = add(ink, r.y, x)
			}
		}
	}
	return ink
}

// columnHeights returns for each pixel the length of the vertical stretch of the
// blob that it lies in.
func (b blob) columnHeights() []uint16 {
	heights := make([]uint16, b.ink)
	lastRow, length := slices.Repeat([]int32{-2}, int(b.width())), make([]uint16, b.width())
	i := 0
	for _, r := range b.runs { // downwards, the length so far
		for x := r.x0 - b.x0; x < r.x1-b.x0; x++ {
			if lastRow[x] != r.y-1 {
				length[x] = 0
			}
			lastRow[x], length[x] = r.y, length[x]+1
			heights[i] = length[x]
			i++
		}
	}
	for _, r := range slices.Backward(b.runs) { // upwards, the length at the lower end
		for x := r.x1 - b.x0 - 1; x >= r.x0-b.x0; x-- {
			if i--; lastRow[x] != r.y+1 {
				length[x] = heights[i]
			}
			lastRow[x], heights[i] = r.y, length[x]
		}
	}
	return heights
}
