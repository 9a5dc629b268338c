package ocr

import (
	"slices"

	"rohrpost/internal/doc"
)

// What could not be read may have been print if it has the shape of a word, in
// ascents of the page's usual text. A logo or a signature can have that shape too.
const (
	lowestPrint, tallestPrint = 0.5, 2.0
	shortestPrint             = 2.0
)

// illegible returns where there may be print besides the legible words of text,
// which is some of all lines.
func (n *native) illegible(all, text []*line, turn int, points float32) (boxes []doc.Box) {
	var read []doc.Box
	kept := map[*line]bool{}
	for _, l := range text {
		read, kept[l] = append(read, l.box(0, l.Length, points)), true
		for i, span := range l.wordSpans() {
			if l.words[i].Legibility < legibleWord && span.To-span.From >= shortestPrint*l.Ascent {
				boxes = append(boxes, l.box(span.From, span.To, points))
			}
		}
	}
	if len(text) == 0 {
		text = all
	}
	usual := usualAscent(text)
	for _, bar := range n.page.Bars(turn) {
		all = append(all, &line{Line: bar})
	}
	for _, l := range all {
		if kept[l] || l.Ascent < lowestPrint*usual || l.Ascent > tallestPrint*usual || l.Length < shortestPrint*max(usual, l.Ascent) {
			continue
		}
		if box := l.box(0, l.Length, points); !slices.ContainsFunc(read, func(b doc.Box) bool { return overlap(box, b) }) {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// usualAscent is the median over the words, or 0 if there are none.
func usualAscent(lines []*line) float32 {
	ascents := []float32{0}
	for _, l := range lines {
		for range l.words {
			ascents = append(ascents, l.Ascent)
		}
	}
	slices.Sort(ascents)
	return ascents[len(ascents)/2]
}
