package layout

import (
	"image"
	"math/bits"
	"slices"

	"rohrpost/internal/raster"
)

const (
	tileSide = word / 2
	// Statistics of the whole page look at one tile in so many.
	sampleEvery    = 7
	brightQuantile = 0.9

	// A pixel is ink if it is darker than the paper around it by this share of
	// the way to the darkest ink nearby, and by more than the paper's own grain.
	inkShare      = 0.24
	leastContrast = 18
	grainFactor   = 4.0
	faintShare    = 0.12 // of the contrast of the page's print
	// paperReach is how many tiles away paper is looked for. Anything dark that
	// is wider than twice this is a background.
	paperReach = 2
	inkReach   = 2
)

// tiles holds what is known of each small square of an image. Pixels beyond the
// last whole pair of tiles are left out.
type tiles struct {
	width, height int
	darkest       []byte
	paper         []byte
	threshold     []byte
	spare         []byte
	print         float32 // the contrast of the page's print
}

func (t *tiles) paperAt(x, y int) byte {
	return t.paper[min(y/tileSide, t.height-1)*t.width+min(x/tileSide, t.width-1)]
}

func (t *tiles) measure(img *image.Gray) {
	t.width, t.height = img.Rect.Dx()/word*2, img.Rect.Dy()/tileSide
	n := t.width * t.height
	t.darkest, t.paper, t.threshold, t.spare = resize(t.darkest, n), resize(t.paper, n), resize(t.threshold, n), resize(t.spare, n)
	for y := range t.height {
		r0, r1, r2, r3 := raster.Row(img, y*tileSide), raster.Row(img, y*tileSide+1), raster.Row(img, y*tileSide+2), raster.Row(img, y*tileSide+3)
		darkest, mean := t.darkest[y*t.width:][:t.width], t.paper[y*t.width:][:t.width]
		for x := 0; x < t.width; x += 2 {
			a, b, c, d := load(r0[x*tileSide:]), load(r1[x*tileSide:]), load(r2[x*tileSide:]), load(r3[x*tileSide:])
			low, sums := a, a
			if a&b&c&d != 1<<64-1 {
				low = darker(darker(a, b), darker(c, d))
				low = darker(low, low>>16)
				low = darker(low, low>>8)
				sums = pairSums(a) + pairSums(b) + pairSums(c) + pairSums(d)
				sums = (sums + sums>>16) / (tileSide * tileSide)
			}
			darkest[x], darkest[x+1], mean[x], mean[x+1] = byte(low), byte(low>>32), byte(sums), byte(sums>>32)
		}
	}
	// One more step back than forth lets the darker side have the edge of a tinted area.
	for i := range 2*paperReach + 1 {
		spread(t.paper, t.spare, t.width, i < paperReach)
	}
	t.setThresholds()
}

func (t *tiles) setThresholds() {
	copy(t.threshold, t.darkest)
	for range inkReach {
		spread(t.threshold, t.spare, t.width, false)
	}
	var depth [256]byte
	floor := t.faintestInk()
	for contrast := range depth {
		depth[contrast] = byte(min(255, max(floor, inkShare*float32(contrast))))
	}
	for i, paper := range t.paper {
		t.threshold[i] = paper - min(paper, depth[paper-min(paper, t.threshold[i])])
	}
}

// faintestInk returns the contrast below which a mark is the paper's grain, a
// stain, or print that shows through from the back.
func (t *tiles) faintestInk() float32 {
	const (
		grainQuantile   = 0.5
		printQuantile   = 0.85
		darkestQuantile = 0.9995
		mostGrain       = 0.5 // of the darkest contrast
	)
	bright := t.brightness(brightQuantile)
	var contrasts histogram
	for i := 0; i < len(t.paper); i += sampleEvery {
		if paper := t.paper[i]; int(paper) > bright/2 {
			contrasts[paper-min(paper, t.darkest[i])]++
		}
	}
	// In a close crop or a blizzard of specks, the typical tile is not empty.
	grain := min(grainFactor*float32(contrasts.quantile(grainQuantile)), mostGrain*float32(contrasts.quantile(darkestQuantile)))
	floor := max(leastContrast, grain)
	clear(contrasts[:int(floor)])
	t.print = float32(contrasts.quantile(printQuantile))
	return max(floor, faintShare*t.print)
}

// brightness returns the shade of paper that a share of the tiles is darker than.
func (t *tiles) brightness(share float32) int {
	var counts histogram
	for i := 0; i < len(t.paper); i += sampleEvery {
		counts[t.paper[i]]++
	}
	return counts.quantile(share)
}

type histogram [256]int32

func (h *histogram) quantile(share float32) int {
	var total, sum int32
	for _, count := range h {
		total += count
	}
	for value, count := range h {
		if sum += count; float32(sum) >= share*float32(total) {
			return value
		}
	}
	return len(h) - 1
}

// ink returns the pixels that are darker than their tile's threshold.
func (t *tiles) ink(img *image.Gray) []run {
	var runs []run
	var inked []int // the pairs of tiles in this row that have any
	for row := range t.height {
		darkest, threshold := t.darkest[row*t.width:][:t.width], t.threshold[row*t.width:][:t.width]
		inked = inked[:0]
		for x := 0; x < t.width; x += 2 {
			if darkest[x] < threshold[x] || darkest[x+1] < threshold[x+1] {
				inked = append(inked, x)
			}
		}
		for y := row * tileSide; y < (row+1)*tileSide; y++ {
			pixels := raster.Row(img, y)
			for _, x := range inked {
				limits := (uint64(threshold[x]) | uint64(threshold[x+1])<<32) * 0x01010101
				runs = appendRuns(runs, int32(y), int32(x*tileSide), below(load(pixels[x*tileSide:]), limits))
			}
		}
	}
	return runs
}

// appendRuns adds those of the eight pixels from x on whose byte in mask is set.
func appendRuns(runs []run, y, x int32, mask uint64) []run {
	for mask != 0 {
		skip := bits.TrailingZeros64(mask)
		length := bits.TrailingZeros64(^(mask >> skip))
		r := run{y, x + int32(skip/8), x + int32((skip+length)/8)}
		if last := len(runs) - 1; last >= 0 && runs[last].y == y && runs[last].x1 == r.x0 {
			runs[last].x1 = r.x1
		} else {
			runs = append(runs, r)
		}
		mask, x = mask>>(skip+length), r.x1
	}
	return runs
}

// findLight returns the glyphs that are lighter than their ground: the holes in
// dark panels. It notes the panels that have none, and overwrites the thresholds.
func (p *Page) findLight(level int) (light []blob, panels ground) {
	const (
		panelBrightness = 0.72 // of the page's paper
		lowestPanel     = 9    // pixels
		leastFill       = 0.4  // of a panel's box
		solidFill       = 0.75
	)
	t := &p.tiles
	limit := byte(panelBrightness * float32(t.brightness(brightQuantile)))
	for i := range t.threshold {
		t.threshold[i] = limit
	}
	panels = ground{}
	for _, panel := range connect(t.ink(p.level(level))) {
		if min(panel.width(), panel.height()) < lowestPanel || panel.fill() < leastFill {
			continue
		}
		if letters := panel.letters(); len(letters) > 0 {
			light = append(light, letters...)
			for _, r := range panel.runs {
				panels[r.y] = append(panels[r.y], r)
			}
		} else if panel.fill() >= solidFill {
			p.bars = append(p.bars, p.scaled(panel, dark))
		}
	}
	return light, panels
}

// ground is the dark pixels around light letters, by row.
type ground map[int32][]run

func (g ground) has(r run) bool {
	return slices.ContainsFunc(g[r.y], func(s run) bool { return s.x0 < r.x1 && r.x0 < s.x1 })
}
