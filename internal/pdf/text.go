package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/text/unicode/norm"

	"rohrpost/internal/doc"
	"rohrpost/internal/pdf/object"
)

// Distances are in ems of the font.
const (
	ascent, descent = 0.8, 0.2 // the box of a word, whatever its font claims
	wordGap         = 0.25     // parts two characters even with no space between them
	overlap         = 0.6      // how far kerning or an accent may step back
	baselineShift   = 0.3
	slopeShift      = 0.5 // from one word to the next that is drawn
)

// word is a word as it is found. Its box is on the page after that was turned
// for the word to stand upright.
type word struct {
	runes   []rune
	box     object.Rect
	turn    int
	em      float64
	middle  float64 // of its last character, as the font has it
	garbled bool    // the font does not say what a character is
}

// Text reads a page's own text. A word whose font does not say what its
// characters are has a confidence of 0.
func (d *Document) Text(number int) (doc.Page, error) {
	var words []word
	err := d.withPage(number, func(s *session, p requests.Page) {
		text := call(s, s.FPDFText_LoadPage, requests.FPDFText_LoadPage{Page: p}).TextPage
		words = characters{s, text, d.pages[number-1]}.words()
		call(s, s.FPDFText_ClosePage, requests.FPDFText_ClosePage{TextPage: text})
	})
	width, height := d.Size(number)
	return layOut(words, width, height), err
}

// characters are those of one page, in the order in which they are drawn.
type characters struct {
	*session

	text references.FPDF_TEXTPAGE
	page page
}

func (c characters) words() []word {
	var frames [4]object.Matrix
	width, height := c.page.size()
	for turn := range frames {
		frames[turn] = c.page.view().Then(object.Turn(turn, width, height))
	}
	var words []word
	var open *word
	for i := range call(c.session, c.FPDFText_CountChars, requests.FPDFText_CountChars{TextPage: c.text}).Count {
		r := rune(call(c.session, c.FPDFText_GetUnicode, requests.FPDFText_GetUnicode{TextPage: c.text, Index: i}).Unicode)
		garbled := call(c.session, c.FPDFText_HasUnicodeMapError, requests.FPDFText_HasUnicodeMapError{TextPage: c.text, Index: i}).HasUnicodeMapError
		if unicode.IsSpace(r) {
			open = nil
			continue
		}
		b := call(c.session, c.FPDFText_GetLooseCharBox, requests.FPDFText_GetLooseCharBox{TextPage: c.text, Index: i}).Rect
		box := object.Rect{X0: float64(b.Left), Y0: float64(b.Bottom), X1: float64(b.Right), Y1: float64(b.Top)}
		if box.X1 < c.page.box.X0 || box.X0 > c.page.box.X1 || box.Y1 < c.page.box.Y0 || box.Y0 > c.page.box.Y1 {
			continue // nobody sees it
		}
		if open == nil || !open.goesOnAt(frames[open.turn].Bounds(box)) {
			words = append(words, c.begin(i, box, &frames))
			open = &words[len(words)-1]
		}
		open.add(r, frames[open.turn].Bounds(box))
		open.garbled = open.garbled || garbled
	}
	return words
}

// begin starts a word at a character.
func (c characters) begin(index int, box object.Rect, frames *[4]object.Matrix) word {
	m := call(c.session, c.FPDFText_GetMatrix, requests.FPDFText_GetMatrix{TextPage: c.text, Index: index}).Matrix
	size := call(c.session, c.FPDFText_GetFontSize, requests.FPDFText_GetFontSize{TextPage: c.text, Index: index}).FontSize
	origin := call(c.session, c.FPDFText_GetCharOrigin, requests.FPDFText_GetCharOrigin{TextPage: c.text, Index: index})

	glyph := object.Matrix{float64(m.A) * size, float64(m.B) * size, float64(m.C) * size, float64(m.D) * size}
	heading, _ := glyph.Then(frames[0]).Heading()
	w := word{turn: -heading & 3, em: math.Hypot(glyph[2], glyph[3])}
	w.box = frames[w.turn].Bounds(box)
	if height := w.box.Height(); height > 0 && (w.em < height/3 || w.em > height*3) {
		w.em = height // a Type 3 font has a scale of its own
	}
	_, baseline := frames[w.turn].Apply(origin.X, origin.Y)
	w.box.Y0, w.box.Y1 = baseline-ascent*w.em, baseline+descent*w.em
	return w
}

func (w *word) goesOnAt(box object.Rect) bool {
	near := box.X0 < w.box.X1+wordGap*w.em && box.X1 > w.box.X1-overlap*w.em
	return near && math.Abs((box.Y0+box.Y1)/2-w.middle) < 2*baselineShift*w.em
}

func (w *word) add(r rune, box object.Rect) {
	w.runes = append(w.runes, r)
	w.box.X0, w.box.X1, w.middle = min(w.box.X0, box.X0), max(w.box.X1, box.X1), (box.Y0+box.Y1)/2
}

// text spells the word as people would type it.
func (w *word) text() string {
	const lineEndHyphen, softHyphen, firstLigature, lastLigature = 2, 0xad, 0xfb00, 0xfb06
	var text strings.Builder
	for i := 0; i < len(w.runes); i++ {
		switch r := w.runes[i]; {
		case r == lineEndHyphen && !w.garbled || r == softHyphen:
			text.WriteByte('-')
		case r >= firstLigature && r <= lastLigature:
			text.WriteString(norm.NFKC.String(string(r)))
		case utf16.IsSurrogate(r) && i+1 < len(w.runes):
			i++
			text.WriteRune(utf16.DecodeRune(r, w.runes[i]))
		case unicode.IsControl(r):
			text.WriteRune(unicode.ReplacementChar)
		case r < softHyphen || !unicode.Is(unicode.Cf, r):
			text.WriteRune(r)
		}
	}
	return norm.NFC.String(text.String())
}

// layOut stands the page so that most of its words are upright, and puts the
// others, such as a note along the margin, last.
func layOut(words []word, width, height float64) doc.Page {
	var byTurn [4][]doc.Word
	for _, w := range words {
		found := doc.Word{Text: w.text(), Box: Box(w.box), Confidence: 1}
		if w.garbled || strings.ContainsRune(found.Text, unicode.ReplacementChar) {
			found.Confidence = 0
		}
		if found.Text != "" {
			byTurn[w.turn] = append(byTurn[w.turn], found)
		}
	}
	var page doc.Page
	for turn := range byTurn {
		if len(byTurn[turn]) > len(byTurn[page.Turn]) {
			page.Turn = turn
		}
	}
	sizes := [2][2]float64{{width, height}, {height, width}}
	page.Width, page.Height = float32(sizes[page.Turn%2][0]), float32(sizes[page.Turn%2][1])
	for further := range byTurn {
		turn := (page.Turn + further) % 4
		group := doc.Page{Lines: joinWords(byTurn[turn])}
		group.Skew = slope(group.Lines)
		if group.SortLines(); further == 0 {
			page.Skew = group.Skew
		}
		MapBoxes(&group, object.Turn(-further, sizes[turn%2][0], sizes[turn%2][1]))
		page.Lines = slices.Concat(page.Lines, group.Lines)
	}
	return page
}
