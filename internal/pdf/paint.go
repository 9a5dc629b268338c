package pdf

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"rohrpost/internal/pdf/object"
)

// Paint is what a page is made of.
type Paint struct {
	Images []Image
	// Text is whether it writes text that can be seen, and Hidden whether it writes
	// text that cannot, as OCR programs do.
	Text, Hidden bool
	Shapes       int // paths and shadings
	Figures      int // the rectangles and lines that paths are made of
	// Effects is whether anything else has a say in how it looks, such as a clip
	// through an image, transparency or an annotation.
	Effects bool
	// Broken is whether some of its content is lost.
	Broken bool
}

// Scan reports whether the page is nothing but its images.
func (p Paint) Scan() bool { return len(p.Images) > 0 && !p.Text && p.Shapes == 0 && !p.Effects }

// Image is an image on a page.
type Image struct {
	// Place maps the unit square that PDF draws an image in to the page as it is viewed.
	Place         object.Matrix
	Width, Height int       // in pixels
	Fill          []float64 // the grey or RGB colour with which a stencil paints

	stream object.Stream
}

var unitSquare = object.Rect{X1: 1, Y1: 1}

// Bounds is where the image is on the page as it is viewed.
func (i Image) Bounds() object.Rect { return i.Place.Bounds(unitSquare) }

// DPI is the image's resolution on the page, along its finer axis.
func (i Image) DPI() float64 {
	return 72 * max(float64(i.Width)/math.Hypot(i.Place[0], i.Place[1]), float64(i.Height)/math.Hypot(i.Place[2], i.Place[3]))
}

// Paint goes through a page's content without drawing it.
func (d *Document) Paint(number int) (paint Paint, err error) {
	err = d.sound(func() {
		p := d.pages[number-1]
		w := walker{f: d.file, page: p.view().Bounds(p.box),
			Effects: d.annotated(p)}
		w.walk(w.content(d.file.List(p.dict["Contents"])...), d.file.Dict(p.dict["Resources"]), state{matrix: p.view(), clip: w.page, fill: []float64{0}}, 0)
		paint = w.Paint
	})
	return paint, err
}

// state is the part of the graphics state that matters to images.
type state struct {
	matrix object.Matrix
	clip   object.Rect
	fill   []float64 // nil for a colour that is neither grey nor RGB
	hidden bool
}

type walker struct {
	Paint

	f      *object.File
	page   object.Rect
	path   object.Rect // the current path, if that is one rectangle
	sides  int
	unsure bool // a stream did not decode cleanly
}

func (w *walker) content(streams ...object.Value) []byte {
	var content []byte
	for _, v := range streams {
		data, err := w.f.ReadAll(object.As[object.Stream](w.f, v))
		if err != nil { // viewers forgive a missing end or a wrong checksum, and PDFium knows more filters
			_, corrupt := errors.AsType[flate.CorruptInputError](err)
			w.Broken = w.Broken || corrupt || errors.Is(err, zlib.ErrHeader)
			w.Text, w.Effects, w.unsure = true, true, true
		}
		content = append(append(content, data...), '\n')
	}
	return content
}

func (w *walker) walk(content []byte, resources object.Dict, now state, depth int) {
	var saved []state
	var operands object.Array
	for s := object.NewScanner(content); ; {
		v, err := s.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil { // it may do anything
			w.Text, w.Effects, w.Broken = true, true, w.Broken || w.unsure
			continue
		}
		switch operator, _ := v.(object.Operator); operator {
		case "":
			operands = append(operands, v)
			continue
		case "q":
			saved = append(saved, now)
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				now, saved = saved[last], saved[:last]
			}
		case "ID":
			s.SkipInlineImage()
			w.Images, w.Effects = append(w.Images, Image{Place: now.matrix}), true
		case "Do":
			w.draw(w.resource(resources, "XObject", operands), resources, now, depth)
		case "gs":
			w.Effects = w.Effects || w.blends(w.f.Dict(w.resource(resources, "ExtGState", operands)))
		default:
			w.apply(operator, operands, &now)
		}
		operands = operands[:0]
	}
}

func (w *walker) resource(resources object.Dict, kind object.Name, operands object.Array) object.Value {
	if len(operands) == 0 {
		return nil
	}
	return w.f.Dict(resources[kind])[w.f.Name(operands[0])]
}

func (w *walker) blends(settings object.Dict) bool {
	for key, v := range settings {
		v = w.f.Resolve(v)
		if key == "ca" && v != object.Number(1) || (key == "BM" || key == "SMask" || key == "TR" || key == "TR2") &&
			!slices.Contains([]object.Name{"Normal", "Compatible", "None", "Identity", "Default"}, w.f.Name(v)) {
			return true
		}
	}
	return false
}

func (w *walker) apply(operator object.Operator, operands object.Array, now *state) {
	const invisible = 3
	switch operator {
	case "cm":
		if n := w.f.Numbers(operands); len(n) == len(now.matrix) {
			now.matrix = object.Matrix(n).Then(now.matrix)
		}
	case "Tr":
		now.hidden = slices.Equal(w.f.Numbers(operands), []float64{invisible})
	case "Tj", "TJ", "'", `"`:
		w.Text, w.Hidden = w.Text || !now.hidden, w.Hidden || now.hidden
	case "g", "rg":
		now.fill = w.f.Numbers(operands)
	case "k", "cs", "sc", "scn":
		now.fill = nil
	case "re":
		if n := w.f.Numbers(operands); len(n) == 4 {
			w.path = now.matrix.Bounds(object.Rect{X0: n[0], Y0: n[1], X1: n[0] + n[2], Y1: n[1] + n[3]})
		}
		w.sides, w.Figures = w.sides+1, w.Figures+1
	case "m":
		w.path = object.Rect{}
		w.sides, w.Figures = w.sides+1, w.Figures+1
	case "W", "W*":
		if now.clip = now.clip.Intersect(w.path); w.sides != 1 {
			now.clip = object.Rect{}
		}
	case "BDC":
		w.Effects = w.Effects || len(operands) > 0 && w.f.Name(operands[0]) == "OC" // a layer, which may be off
	case "f", "F", "f*":
		if paper := len(w.Images) == 0 && len(now.fill) > 0 && slices.Min(now.fill) == 1; !paper {
			w.Shapes++
		}
		w.sides = 0
	case "S", "s", "B", "B*", "b", "b*", "sh":
		w.Shapes, w.sides = w.Shapes+1, 0
	case "n":
		w.sides = 0
	}
}

func (w *walker) draw(v object.Value, resources object.Dict, now state, depth int) {
	const maxDepth, seen = 16, 0.995
	stream := object.As[object.Stream](w.f, v)
	w.Effects = w.Effects || stream.Dict["OC"] != nil
	switch kind := w.f.Name(stream.Dict["Subtype"]); {
	case kind == "Image":
		image := Image{now.matrix, w.f.Int(stream.Dict["Width"]), w.f.Int(stream.Dict["Height"]), now.fill, stream}
		if shown := image.Bounds().Intersect(w.page); shown.Area() > 0 {
			w.Images = append(w.Images, image)
			w.Effects = w.Effects || shown.Intersect(now.clip).Area() < seen*shown.Area()
		}
	case kind == "Form" && depth < maxDepth:
		if n := w.f.Numbers(stream.Dict["Matrix"]); len(n) == len(now.matrix) {
			now.matrix = object.Matrix(n).Then(now.matrix)
		}
		if n := w.f.Numbers(stream.Dict["BBox"]); len(n) == 4 {
			now.clip = now.clip.Intersect(now.matrix.Bounds(object.Rect{X0: n[0], Y0: n[1], X1: n[2], Y1: n[3]}))
		}
		if own := w.f.Dict(stream.Dict["Resources"]); own != nil {
			resources = own
		}
		w.walk(w.content(v), resources, now, depth+1)
	default:
		w.Text, w.Effects = true, true
	}
}
