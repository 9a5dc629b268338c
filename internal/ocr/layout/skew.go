package layout

import "math"

// turned returns the glyphs as they lie after clockwise quarter turns of the page.
func (p *Page) turned(turn int) []glyph {
	glyphs := make([]glyph, len(p.glyphs))
	for i, g := range p.glyphs {
		glyphs[i] = p.turn(g, turn)
	}
	return glyphs
}

func (p *Page) turn(g glyph, quarters int) glyph {
	w, h := float32(p.levels[0].Rect.Dx()), float32(p.levels[0].Rect.Dy())
	for range quarters {
		g.x0, g.y0, g.x1, g.y1, w, h = h-g.y1, g.x0, h-g.y0, g.x1, h, w
	}
	return g
}

// findSkew returns the slope at which the feet of the glyphs line up best.
func (p *Page) findSkew(glyphs []glyph) float32 {
	const (
		steepest     = 0.27 // 15 degrees
		coarseStep   = 0.006
		fineStep     = 0.0005
		mostSamples  = 3000
		levelFavored = 1.03 // a few glyphs line up at some slope by chance
	)
	var feet []Point
	for i := 0; i < len(glyphs); i += 1 + len(glyphs)/mostSamples {
		if g := glyphs[i]; g.kind != fence && g.height() >= p.size/2 && g.height() < 3*p.size {
			feet = append(feet, Point{g.middle(), g.y1})
		}
	}
	extent := float32(max(p.levels[0].Rect.Dx(), p.levels[0].Rect.Dy()))
	rows := make([]float32, int(2*extent/p.pixel)+8)
	// sharpness counts the pairs of feet that are within about a band of each other.
	sharpness := func(slope, band float32) (sum float32) {
		used := rows[:int(2*extent/band)+8]
		clear(used)
		for _, f := range feet {
			at := (f.Y-slope*f.X+extent/2)/band + 2
			i := int(at)
			share := at - float32(i)
			sum += used[i]*(1-share) + used[i+1]*share + (used[i-1]*(1-share)+used[i]*share+used[i+1]*(1-share)+used[i+2]*share)/2
			used[i], used[i+1] = used[i]+1-share, used[i+1]+share
		}
		return sum
	}
	search := func(centre, reach, step, band float32) float32 {
		best, bestScore := centre, sharpness(centre, band)
		if centre == 0 {
			bestScore *= levelFavored
		}
		for slope := centre - reach; slope <= centre+reach; slope += step {
			if score := sharpness(slope, band); score > bestScore {
				best, bestScore = slope, score
			}
		}
		return best
	}
	coarse := search(0, steepest, coarseStep, max(p.pixel, p.size/5))
	return search(coarse, coarseStep, fineStep, p.pixel)
}

// Point is a place or a direction, in pixels.
type Point struct{ X, Y float32 }

// direction returns the unit vector of a slope.
func direction(slope float32) Point {
	length := float32(math.Hypot(1, float64(slope)))
	return Point{1 / length, slope / length}
}

// rotate turns p by the angle of a unit vector.
func (p Point) rotate(by Point) Point { return Point{p.X*by.X - p.Y*by.Y, p.X*by.Y + p.Y*by.X} }

// straighten moves the glyphs to where they would be without the skew.
func straighten(glyphs []glyph, skew float32) {
	back := direction(-skew)
	for i, g := range glyphs {
		centre := Point{g.middle(), (g.y0 + g.y1) / 2}.rotate(back)
		// A slanted glyph's box is higher than the glyph.
		w, h := g.width()/2, max(g.height()/2, g.height()-abs(skew)*g.width()/2)/2
		glyphs[i] = glyph{centre.X - w, centre.Y - h, centre.X + w, centre.Y + h, g.kind}
	}
}
