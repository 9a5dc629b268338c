package ocr

import (
	"context"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"unicode"

	"rohrpost/internal/doc"
	"rohrpost/internal/fault"
	"rohrpost/internal/ocr/decode"
	"rohrpost/internal/ocr/kernel"
	"rohrpost/internal/ocr/layout"
	"rohrpost/internal/ocr/lstm"
	"rohrpost/internal/ocr/traineddata"
	"rohrpost/internal/raster"
)

// native runs Tesseract's networks in this process. It reads every line once,
// and a line in doubt again, in another view or language, until its readings agree.
type native struct {
	models  []model
	page    layout.Page
	decoder decode.Decoder
}

type model struct {
	language *traineddata.Language
	network  *lstm.Network
}

// views are the ways in which a line is cut out, in the order of their use.
var views = []layout.View{
	{Above: 0.28, Below: 0.25, Left: 0.1, Right: 0.08, Stretch: 1.08, Bold: 0.5, Blur: 1},
	{Above: 0.4, Below: 0.3, Left: 0.12, Right: 0.12, Stretch: 1.3, Bold: 0.4, Blur: 0},
	{Above: 0.2, Below: 0.2, Left: 0.1, Right: 0.06, Stretch: 1.1, Bold: 0.9, Blur: 2},
	{Above: 0.35, Below: 0.15, Left: 0.05, Right: 0.06, Stretch: 0.9, Bold: 0.1, Blur: 0},
}

const (
	// The confidence at which a word needs no further reading. A wrong digit
	// does more harm than a wrong letter, and nothing else gives it away.
	settledWord   = 0.85
	settledNumber = 0.98
	// A passage that is this illegible after so many readings is given up.
	hopeless        = 0.3
	patientReadings = 2
	// linesAtOnce bounds the memory, and the time until a cancellation is seen.
	linesAtOnce = 128
)

func newNative(folder string, languages []string, kernels kernel.Set) (Recognizer, error) {
	n := &native{}
	for _, name := range languages {
		path := traineddata.Path(folder, name)
		m, err := loadModel(path, kernels)
		if err != nil {
			return nil, fmt.Errorf("language data %s: %w", path, err)
		}
		n.models = append(n.models, m)
		n.decoder.Dictionaries = append(n.decoder.Dictionaries, m.language.Words)
	}
	return n, nil
}

func loadModel(path string, kernels kernel.Set) (model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return model{}, err
	}
	language, err := traineddata.Parse(data)
	if err != nil {
		return model{}, err
	}
	network, err := lstm.New(language.Network, kernels)
	return model{language, network}, err
}

// line is a line of the page with its words.
type line struct {
	layout.Line

	words []decode.Word
}

func (n *native) Recognize(ctx context.Context, img *image.Gray, dpi float32) (doc.Page, error) {
	if dpi <= 0 {
		return doc.Page{}, fault.Permanentf("an image cannot have %g dpi", dpi)
	}
	n.page.Load(img)
	upright := n.orient()
	lines := make([]*line, len(upright.lines))
	for i, l := range upright.lines {
		lines[i] = &line{Line: l}
	}
	for some := range slices.Chunk(lines, linesAtOnce) {
		if err := ctx.Err(); err != nil {
			return doc.Page{}, err
		}
		n.settle(some)
	}
	points := raster.PointsPerInch / dpi
	page := blankPage(img.Rect.Size(), points, upright.turn)
	page.Skew = upright.skew
	text := withoutShadows(onlyText(lines))
	for _, l := range text {
		l.respace()
		n.checkZeros(l)
		n.checkBlots(l)
		n.checkStrokes(l)
		if words := l.placeWords(points); len(words) > 0 {
			page.Lines = append(page.Lines, doc.Line{Words: words})
		}
	}
	page.SortLines()
	page.Illegible = n.illegible(lines, text, upright.turn, points)
	return page, nil
}

// settle reads the lines, and then their doubtful passages until those are
// beyond doubt or the views are used up. The languages take turns.
func (n *native) settle(lines []*line) {
	whole := make([]*passage, len(lines))
	for i, l := range lines {
		whole[i] = &passage{line: &l.Line, span: layout.Span{To: l.Length}}
	}
	n.read(whole, views[0], n.models[0])
	parts := make([][]*passage, len(lines))
	for i, p := range whole {
		parts[i] = p.divide(func(w decode.Word) bool { return n.unsettled(w, 1) })
	}
	open := slices.Concat(parts...)
	for round := 1; round < max(len(views), len(n.models)); round++ {
		open = slices.DeleteFunc(open, func(p *passage) bool {
			if round >= patientReadings && legibility(p.words) < hopeless {
				return true
			}
			return len(p.words) > 0 && !slices.ContainsFunc(p.words, func(w decode.Word) bool { return n.unsettled(w, round) })
		})
		n.read(open, views[round%len(views)], n.models[round%len(n.models)])
	}
	for i, l := range lines {
		for _, p := range parts[i] {
			l.words = append(l.words, p.words...)
		}
	}
}

func (n *native) unsettled(w decode.Word, readings int) bool {
	settled := float32(settledWord)
	if strings.ContainsFunc(w.Text, unicode.IsDigit) {
		settled = settledNumber
	}
	return w.Confidence < settled || readings < len(n.models) && n.foreign(w)
}

// read adds a reading to each passage.
func (n *native) read(passages []*passage, view layout.View, m model) {
	strips, images := make([]layout.Strip, len(passages)), make([]lstm.Image, len(passages))
	for i, p := range passages {
		strips[i] = n.page.Cut(*p.line, p.span, view, m.network.Height())
		images[i] = strips[i].Pixels
	}
	for i, frames := range m.network.Read(images) {
		p := passages[i]
		p.readings = append(p.readings, decode.Reading{
			Language: m.language, Frames: frames, From: strips[i].From, Step: strips[i].Step * lstm.FrameWidth,
		})
		p.words = n.decoder.Words(p.readings)
	}
}

// foreign reports whether a word may hold a character that the languages so far
// do not have. A network reads such a one as its nearest look-alike, often
// with no doubt at all.
func (n *native) foreign(w decode.Word) bool {
	const likeSection = "$8S5&" // what § becomes
	text := strings.TrimFunc(w.Text, unicode.IsPunct)
	if strings.Contains(text, "$") || len(text) <= 2 && text != "" && strings.Trim(text, likeSection) == "" {
		return true
	}
	return len(text) > 2 && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) && !n.decoder.Listed(text)
}
