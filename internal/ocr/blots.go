package ocr

import (
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/doc"
)

// blotted is the most confidence in what is struck out, or under or beside a blot.
const blotted = 0.4

// checkBlots puts numbers in doubt that are partly hidden. The networks read a
// blot as some digit or as none, often with no doubt at all.
func (n *native) checkBlots(l *line) {
	if l.Ascent < smallestMeasured {
		return
	}
	for i, span := range l.wordSpans() {
		w := &l.words[i]
		if !strings.ContainsFunc(w.Text, unicode.IsDigit) {
			continue
		}
		place, found := n.page.Blot(l.Line, span)
		if !found {
			continue
		}
		at, _ := slices.BinarySearch(w.Places, place)
		text := []rune(w.Text)
		for at = min(at, len(text)-1); !unicode.IsDigit(text[at]); {
			at = (at + len(text) - 1) % len(text)
		}
		doubt := doubtAt(&w.Word, at)
		doubt.Confidence, w.Confidence = min(doubt.Confidence, blotted), min(w.Confidence, blotted)
	}
}

// checkStrokes puts words in doubt that are struck out. A straight stroke is taken
// out like a table's rule, after which they may read as well as any.
func (n *native) checkStrokes(l *line) {
	strokes := n.page.Strokes(l.Line)
	for i, span := range l.wordSpans() {
		if slices.ContainsFunc(strokes, func(at float32) bool { return span.From < at && at < span.To }) {
			l.words[i].Confidence = min(l.words[i].Confidence, blotted)
		}
	}
}

// doubtAt returns the word's doubt about a character, which it adds if there is none.
func doubtAt(w *doc.Word, at int) *doc.Doubt {
	i, found := slices.BinarySearchFunc(w.Doubts, at, func(d doc.Doubt, at int) int { return d.Index - at })
	if !found {
		w.Doubts = slices.Insert(w.Doubts, i, doc.Doubt{Index: at, Confidence: 1})
	}
	return &w.Doubts[i]
}
