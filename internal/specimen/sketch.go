package specimen

import (
	"fmt"
	"strconv"
	"strings"

	"rohrpost/internal/pdfwrite"
)

const pointsPerMillimetre = 72 / 25.4

// Sketch sets pages from a short description, so that a test can show any layout:
//
//	@40 9 20 150r 190r
//	Toner|2|59,80
//	@+5 12m 105c
//	Thank you
//
// A line with an @ gives the height in millimetres (with a +, further down), the size
// of the type (with an m, of a typewriter) and the tab stops (with an r or a c, to
// the right or centred). The lines after it are rows, in which a bar leads to the
// next stop unless it has a space on both sides. A line "=====" starts a new page.
func Sketch(description string) (Print, error) {
	pages, pen := Print{nil}, pen{}
	for line := range strings.SplitSeq(description, "\n") {
		var err error
		if settings, is := strings.CutPrefix(line, "@"); is {
			err = pen.set(strings.Fields(settings))
		} else if line == "=====" {
			pages = append(pages, nil)
		} else {
			pages[len(pages)-1], err = pen.write(pages[len(pages)-1], line)
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
	}
	return pages, nil
}

// pen is where and how a sketch's next row is set.
type pen struct {
	y     float64
	style pdfwrite.Style
	stops []text
}

func (p *pen) set(settings []string) error {
	p.stops = nil
	for i, setting := range settings {
		digits := strings.TrimRight(setting, "mrc")
		n, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return err
		}
		switch suffix := setting[len(digits):]; {
		case i == 0 && digits[0] == '+':
			p.y += n * pointsPerMillimetre
		case i == 0:
			p.y = n * pointsPerMillimetre
		case i == 1:
			p.style = pdfwrite.Style{Size: n, Face: map[string]pdfwrite.Face{"m": pdfwrite.Mono}[suffix]}
		default:
			stop := text{x: n * pointsPerMillimetre, style: p.style}
			stop.style.Align = map[string]pdfwrite.Align{"r": pdfwrite.Right, "c": pdfwrite.Center}[suffix]
			p.stops = append(p.stops, stop)
		}
	}
	return nil
}

func (p *pen) write(page []text, row string) ([]text, error) {
	const keptBar = "\x00"
	for i, cell := range strings.Split(strings.ReplaceAll(row, " | ", keptBar), "|") {
		if cell == "" {
			continue
		}
		if i >= len(p.stops) {
			return nil, fmt.Errorf("there are only %d tab stops", len(p.stops))
		}
		page = append(page, text{p.stops[i].x, p.y + p.style.Size, p.stops[i].style, strings.ReplaceAll(cell, keptBar, " | ")})
	}
	p.y += p.style.Leading()
	return page, nil
}
