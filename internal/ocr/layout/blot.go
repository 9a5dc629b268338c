package layout

// Blot returns where along part of a line there is solid ink that is thicker than
// any stroke of type, as from a stain, a stamp or a punched hole.
func (p *Page) Blot(l Line, part Span) (at float32, found bool) {
	const (
		height   = 20
		thickest = 0.42 // ascents; the joints of bold type stay below it
		solid    = 100
		beside   = 0.6 // ascents; a blot next to a word may hide its first or last character
	)
	l.Above, l.Below = 1.15*l.Ascent, leastDescent*l.Ascent
	strip := p.Cut(l, Span{part.From - beside*l.Ascent, part.To + beside*l.Ascent}, View{Stretch: 1}, height)
	// squares holds, for each pixel of a column, the largest solid square that ends there.
	var squares, left [height + 1]int
	for x := range len(strip.Pixels) / height {
		for y, shade := range strip.Pixels[x*height:][:height] {
			if squares[y+1] = 0; shade < solid {
				squares[y+1] = 1 + min(squares[y], left[y], left[y+1])
			}
			if float32(squares[y+1])*strip.Step >= thickest*l.Ascent {
				return strip.From + float32(x)*strip.Step, true
			}
		}
		left = squares
	}
	return 0, false
}

// Strokes returns places at which a rule runs along a line, through its letters.
func (p *Page) Strokes(l Line) (places []float32) {
	const lowest, highest = 0.2, 0.75 // ascents above the baseline
	if l.Inverse {
		return nil
	}
	back := Point{l.Direction.X, -l.Direction.Y}
	for _, post := range p.glyphs[:p.posts] {
		if post = p.turn(post, l.Turn); post.width() > 0 {
			at := Point{post.middle() - l.Start.X, post.y0 - l.Start.Y}.rotate(back)
			if at.X > 0 && at.X < l.Length && -at.Y > lowest*l.Ascent && -at.Y < highest*l.Ascent {
				places = append(places, at.X)
			}
		}
	}
	return places
}

// Bars returns the solid dark areas that have no letters in them, as after so many
// quarter turns. One may hide a line of text.
func (p *Page) Bars(turn int) []Line {
	bars := make([]Line, len(p.bars))
	for i, bar := range p.bars {
		bar = p.turn(bar, turn)
		bars[i] = Line{Turn: turn, Start: Point{bar.x0, bar.y1}, Direction: Point{X: 1}, Length: bar.width(), Ascent: bar.height()}
	}
	return bars
}
