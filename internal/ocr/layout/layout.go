// Package layout finds the lines of text on the image of a page, and cuts them
// out for the network. It never turns or straightens the image: it turns the
// boxes of the glyphs, and samples each line along its own direction.
package layout

import (
	"image"
	"slices"
)

const (
	// Glyphs are looked for in a copy that is halved until it has at most so
	// many pixels, unless that leaves them too small.
	mostPixels    = 4_500_000
	smallestGlyph = 7
	largestGlyph  = 36
)

// Page is the glyphs of one image. Its memory is used again for the next.
type Page struct {
	levels  []*image.Gray // the image, and halves of it as they are needed
	buffers [][]byte      // for the levels
	copied  bool          // the first level is no longer the caller's image
	tiles   tiles
	cutout  []byte
	glyphs  []glyph // in the image's pixels
	posts   int     // how many of them, at the start, are pieces of rules
	bars    []glyph
	size    float32 // of a typical glyph
	pixel   float32 // the side of a pixel of the level that the glyphs were found in
}

// glyph is the box around some connected ink.
type glyph struct {
	x0, y0, x1, y1 float32
	kind           kind
}

type kind uint8

const (
	dark    kind = iota
	inverse      // light on dark
	fence        // a short piece of a rule, with no thickness; no line crosses it
)

func (g glyph) width() float32  { return g.x1 - g.x0 }
func (g glyph) height() float32 { return g.y1 - g.y0 }
func (g glyph) middle() float32 { return (g.x0 + g.x1) / 2 }

// Load finds the glyphs of an image, which must not change while the page is in use.
func (p *Page) Load(img *image.Gray) {
	p.levels, p.glyphs, p.bars, p.copied = append(p.levels[:0], img), p.glyphs[:0], nil, false
	if negative(img) {
		pixels := p.own(0).Pix
		for i, v := range pixels {
			pixels[i] = ^v
		}
	}
	level := 0
	for img.Rect.Dx()*img.Rect.Dy()>>(2*level) > mostPixels {
		level++
	}
	blobs, size := p.findInk(level)
	switch {
	case size > 0 && size < smallestGlyph && level > 0:
		level--
		blobs, size = p.findInk(level)
	case size > largestGlyph:
		level++
		blobs, size = p.findInk(level)
	}
	p.pixel = float32(int(1) << level)
	light, panels := p.findLight(level)
	if size == 0 {
		size = typicalSize(light)
	}
	var found rules
	blobs = found.remove(blobs, size)
	blobs = found.removeBroken(blobs, size, shading{&p.tiles, p.level(level)})
	p.erase(slices.DeleteFunc(found.runs, panels.has), level) // the gaps between light letters are no rules
	for _, post := range found.posts {
		p.glyphs = append(p.glyphs, p.scaled(post, fence))
	}
	p.posts, p.size = len(found.posts), float32(size)*p.pixel
	p.addGlyphs(blobs, dark)
	p.addGlyphs(light, inverse)
}

func (p *Page) findInk(level int) (blobs []blob, size int32) {
	img := p.level(level)
	p.tiles.measure(img)
	blobs = connect(p.tiles.ink(img))
	if areas := grainy(blobs, img.Rect.Size()); len(areas) > 0 {
		// Blurred, dots run together into strokes or fade into a gray ground.
		img = p.own(level)
		for _, area := range areas {
			p.blur(img, area)
		}
		p.tiles.measure(img)
		blobs = connect(p.tiles.ink(img))
	}
	return blobs, typicalSize(blobs)
}

func (p *Page) addGlyphs(blobs []blob, kind kind) {
	const leastInk = 3 // pixels; fewer make a full stop only in the smallest print
	for _, b := range blobs {
		if b.ink >= leastInk || float32(b.ink)*2*smallestGlyph > p.size/p.pixel {
			p.glyphs = append(p.glyphs, p.scaled(b, kind))
		}
	}
}

func (p *Page) scaled(b blob, kind kind) glyph {
	return glyph{float32(b.x0) * p.pixel, float32(b.y0) * p.pixel, float32(b.x1) * p.pixel, float32(b.y1) * p.pixel, kind}
}

// resize returns a slice of n elements whose values do not matter.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// quantile sorts the values and returns the one that the given share lies below.
func quantile(values []float32, share float32) float32 {
	slices.Sort(values)
	return values[int(share*float32(len(values)-1)+0.5)]
}

func abs(x float32) float32 { return max(x, -x) }
