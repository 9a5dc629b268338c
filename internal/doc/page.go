package doc

import "strings"

// Page is the text of one page. Positions are in points (1/72 inch) from the top
// left of the page as it looks when it stands upright.
type Page struct {
	File   string  `json:"file"`   // the name of the file that it is in
	Number int     `json:"number"` // counted from 1 within that file
	Width  float32 `json:"width"`
	Height float32 `json:"height"`
	// Turn is the clockwise quarter turns that make the page, as a viewer shows
	// it, stand upright.
	Turn int `json:"turn,omitzero"`
	// Skew is the slope of the text lines: their rise in y for each unit of x.
	Skew float32 `json:"skew,omitzero"`
	// Recognized is false where the text is the file's own.
	Recognized bool      `json:"recognized,omitzero"`
	Lines      []Line    `json:"lines,omitempty"` // in reading order
	Barcodes   []Barcode `json:"barcodes,omitempty"`
	// Illegible is where there seems to be print that could not be read.
	Illegible []Box `json:"illegible,omitempty"`
}

// Line is words that stand close together on one baseline. A wide gap, as
// between the columns of a table, starts a new line.
type Line struct {
	Words []Word `json:"words"`
}

// Word is characters with no space between them.
type Word struct {
	Text       string  `json:"text"`
	Box        Box     `json:"box"`
	Confidence float32 `json:"confidence"` // 0 to 1; 1 for a file's own text
	Doubts     []Doubt `json:"doubts,omitempty"`
}

// Doubt is a character that might be another.
type Doubt struct {
	Index        int     `json:"index"` // of the rune in the word
	Confidence   float32 `json:"confidence"`
	Alternatives string  `json:"alternatives"` // one rune each, most likely first
}

// Barcode is a bar or matrix code on a page.
type Barcode struct {
	Format string `json:"format"`
	Text   string `json:"text"`
	Box    Box    `json:"box"`
}

// Box is an upright rectangle; y grows downwards.
type Box struct {
	X0 float32 `json:"x0"`
	Y0 float32 `json:"y0"`
	X1 float32 `json:"x1"`
	Y1 float32 `json:"y1"`
}

// Width is the box's extent in x.
func (b Box) Width() float32 { return b.X1 - b.X0 }

// Height is the box's extent in y.
func (b Box) Height() float32 { return b.Y1 - b.Y0 }

// Union is the smallest box around both. The zero Box adds nothing.
func (b Box) Union(c Box) Box {
	switch {
	case b == Box{}:
		return c
	case c == Box{}:
		return b
	}
	return Box{min(b.X0, c.X0), min(b.Y0, c.Y0), max(b.X1, c.X1), max(b.Y1, c.Y1)}
}

// Box is the smallest box around the line's words.
func (l Line) Box() Box {
	var box Box
	for _, w := range l.Words {
		box = box.Union(w.Box)
	}
	return box
}

// Text joins the line's words with spaces.
func (l Line) Text() string {
	words := make([]string, len(l.Words))
	for i, w := range l.Words {
		words[i] = w.Text
	}
	return strings.Join(words, " ")
}

// Text joins the page's lines with line breaks.
func (p Page) Text() string {
	lines := make([]string, len(p.Lines))
	for i, l := range p.Lines {
		lines[i] = l.Text()
	}
	return strings.Join(lines, "\n")
}
