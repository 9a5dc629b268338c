package pdf

import (
	"cmp"
	"slices"

	"rohrpost/internal/doc"
	"rohrpost/internal/pdf/object"
)

// columnGap, in heights of a word, is wider than a space of any font.
const columnGap = 0.9

// Box converts a rectangle.
func Box(r object.Rect) doc.Box {
	return doc.Box{X0: float32(r.X0), Y0: float32(r.Y0), X1: float32(r.X1), Y1: float32(r.Y1)}
}

// Rect converts a box.
func Rect(b doc.Box) object.Rect {
	return object.Rect{X0: float64(b.X0), Y0: float64(b.Y0), X1: float64(b.X1), Y1: float64(b.Y1)}
}

// MapBoxes moves all that has a place on a page to another frame. It changes no
// slice that the page had.
func MapBoxes(page *doc.Page, m object.Matrix) {
	move := func(b *doc.Box) { *b = Box(m.Bounds(Rect(*b))) }
	page.Lines, page.Barcodes, page.Illegible = slices.Clone(page.Lines), slices.Clone(page.Barcodes), slices.Clone(page.Illegible)
	for i, line := range page.Lines {
		page.Lines[i].Words = slices.Clone(line.Words)
		for j := range line.Words {
			move(&page.Lines[i].Words[j].Box)
		}
	}
	for i := range page.Barcodes {
		move(&page.Barcodes[i].Box)
	}
	for i := range page.Illegible {
		move(&page.Illegible[i])
	}
}

// joinWords groups upright words into lines. The order in which a PDF draws its
// words says little, but neighbours in that order hold a sloping line together.
func joinWords(words []doc.Word) []doc.Line {
	var runs [][]doc.Word
	for len(words) > 0 {
		n := 1
		for n < len(words) && follows(words[n-1].Box, words[n].Box, slopeShift) {
			n++
		}
		runs, words = append(runs, words[:n:n]), words[n:]
	}
	slices.SortStableFunc(runs, func(a, b []doc.Word) int { return cmp.Compare(baseline(a[0].Box), baseline(b[0].Box)) })

	var lines []doc.Line
	for len(runs) > 0 {
		n := 1
		for n < len(runs) && level(runs[0][0].Box, runs[n][0].Box, baselineShift) {
			n++
		}
		lines, runs = append(lines, joinRow(runs[:n])...), runs[n:]
	}
	return lines
}

// joinRow joins the runs of one row that stand close together.
func joinRow(row [][]doc.Word) []doc.Line {
	slices.SortStableFunc(row, func(a, b []doc.Word) int { return cmp.Compare(a[0].Box.X0, b[0].Box.X0) })
	lines := []doc.Line{{Words: row[0]}}
	for _, run := range row[1:] {
		if last := &lines[len(lines)-1]; follows(last.Words[len(last.Words)-1].Box, run[0].Box, baselineShift) {
			last.Words = append(last.Words, run...)
		} else {
			lines = append(lines, doc.Line{Words: run})
		}
	}
	return lines
}

// slope is the median of the longer lines. Only text over a skewed scan has any.
func slope(lines []doc.Line) float32 {
	const fewestWords, fewestLines = 3, 3
	var slopes []float32
	for _, line := range lines {
		a, b := line.Words[0].Box, line.Words[len(line.Words)-1].Box
		if run := (b.X0 + b.X1 - a.X0 - a.X1) / 2; len(line.Words) >= fewestWords && run > 0 {
			slopes = append(slopes, (baseline(b)-baseline(a))/run)
		}
	}
	if slices.Sort(slopes); len(slopes) < fewestLines {
		return 0
	}
	return slopes[len(slopes)/2]
}

func baseline(b doc.Box) float32 { return b.Y1 - descent*b.Height() }

func level(a, b doc.Box, tolerance float32) bool {
	shift := baseline(a) - baseline(b)
	return max(shift, -shift) <= tolerance*max(a.Height(), b.Height())
}

func follows(a, b doc.Box, tolerance float32) bool {
	gap, em := b.X0-a.X1, min(a.Height(), b.Height())
	return level(a, b, tolerance) && gap > -overlap*em && gap < columnGap*em
}
