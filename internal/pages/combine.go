package pages

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"rohrpost/internal/doc"
	"rohrpost/internal/pdf"
	"rohrpost/internal/pdf/object"
)

// combine lets a page's own words stand where they are sound, since they are
// exact, and adds the recognised words from everywhere else.
func combine(own, read doc.Page) doc.Page {
	if own.Lines == nil {
		return read
	}
	if read.Lines == nil { // nothing has shown which way up the pixels stand
		pdf.MapBoxes(&read, object.Turn(own.Turn-read.Turn, float64(read.Width), float64(read.Height)))
		read.Width, read.Height, read.Turn, read.Skew = own.Width, own.Height, own.Turn, own.Skew
	}
	pdf.MapBoxes(&own, object.Turn(read.Turn-own.Turn, float64(own.Width), float64(own.Height)))
	if own.Lines = soundLines(own, wordsOf(read)); len(own.Lines) == 0 {
		return read
	}
	kept := wordsOf(own)
	written := func(b doc.Box) bool {
		return slices.ContainsFunc(kept, func(k doc.Word) bool { return overlaps(b, k.Box) })
	}
	for _, line := range read.Lines {
		line.Words = slices.DeleteFunc(line.Words, func(w doc.Word) bool { return written(w.Box) })
		if len(line.Words) > 0 {
			own.Lines = append(own.Lines, line)
		}
	}
	read.Lines, read.Illegible = own.Lines, slices.DeleteFunc(read.Illegible, written)
	read.SortLines()
	return read
}

// soundLines returns the lines of a page that the pixels do not contradict, or none
// if they contradict many.
func soundLines(own doc.Page, seen []doc.Word) (sound []doc.Line) {
	if !garbled(wordsOf(own)) {
		return own.Lines
	}
	for _, line := range own.Lines {
		if slices.ContainsFunc(line.Words, func(w doc.Word) bool { return contradicted(w, seen) }) {
			continue
		}
		for i, w := range line.Words {
			if utf8.RuneCountInString(w.Text) > 1 {
				line.Words[i].Confidence = 1 // the pixels bore it out
			}
		}
		sound = append(sound, line)
	}
	if 2*len(sound) < len(own.Lines) {
		return nil
	}
	return sound
}

// contradicted reports whether the pixels under a word spell quite another one. A
// word that its font is unsure of must be spelled exactly.
func contradicted(w doc.Word, seen []doc.Word) bool {
	const shortest = 3 // recognition gets a shorter word wholly wrong too often
	var parts []string
	for _, s := range seen {
		if overlaps(s.Box, w.Box) {
			parts = append(parts, s.Text)
		}
	}
	under, length := strings.Join(parts, ""), utf8.RuneCountInString(w.Text)
	switch {
	case strings.Contains(under, w.Text):
		return false
	case unreadable(w):
		return length > 1 || under != ""
	}
	surplus := max(0, utf8.RuneCountInString(under)-length)
	return under != "" && length >= shortest && 2*(levenshtein.ComputeDistance(w.Text, under)-surplus) > length
}

// overlaps reports whether two boxes share a good part of the smaller one.
func overlaps(a, b doc.Box) bool {
	const part = 0.3
	r, s := pdf.Rect(a), pdf.Rect(b)
	return r.Intersect(s).Area() > part*min(r.Area(), s.Area())
}
