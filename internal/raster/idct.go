package raster

import (
	"encoding/binary"
	"image"
	"math"
)

// zigzag is the place in a block of each coefficient, in the order they are stored.
var zigzag = [blockSize]uint8{
	0, 1, 8, 16, 9, 2, 3, 10, 17, 24, 32, 25, 18, 11, 4, 5, 12, 19, 26, 33, 40, 48, 41, 34, 27, 20, 13, 6, 7, 14, 21, 28,
	35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23, 30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
}

// The inverse cosine transform is that of Arai, Agui and Nakajima, which leaves
// most of its multiplications to the quantizers. It counts in 4096ths.
const fractionBits = 12

// cosineScales is 1, and then cos(kπ/16) times the root of two.
var cosineScales = [blockSide]float64{1, 1.387039845, 1.306562965, 1.175875602, 1, 0.785694958, 0.541196100, 0.275899379}

// Most blocks of a scan are paper, with a few small coefficients. Adding up their
// patterns, four pixels to a word, is much quicker than the transform.
const (
	patternBits  = 6 // of fraction, in each 16 bits
	mostTerms    = 12
	mostSteps    = 48  // all values together, which bounds the rounding error
	mostDetail   = 720 // all values times their steps, which keeps the lanes apart
	everyLane    = 0x0001000100010001
	patternWords = blockSize / 8
)

// quantizer turns the values of coefficients, in zigzag order, into brightness.
type quantizer struct {
	steps     [blockSize]byte
	prescaled [blockSize]int32
	// A pattern is what a value of 1 adds to the upper half of a block: for each
	// row, a word with the even pixels and a word with the odd ones. The lower half
	// mirrors it, and does so negated for an odd vertical frequency.
	patterns [blockSize][patternWords]uint64
}

func (q *quantizer) prepare() {
	*q = quantizer{steps: q.steps} // two components may share it
	var waves [blockSide][blockSide]float64
	for u := range blockSide {
		for x := range blockSide {
			waves[u][x] = math.Cos(float64((2*x+1)*u)*math.Pi/16) / 2
			waves[0][x] = math.Sqrt2 / 4
		}
	}
	for k, at := range zigzag {
		step, u, v := float64(q.steps[k]), at%blockSide, at/blockSide
		q.prescaled[k] = int32(step*cosineScales[u]*cosineScales[v]*(1<<fractionBits)/blockSide + 0.5)
		for i := range blockSize / 2 {
			x, y := i%blockSide, i/blockSide
			q.patterns[k][2*y+x%2] += uint64(int64(math.Round(step*waves[u][x]*waves[v][y]*(1<<patternBits)))) << (x / 2 * 16)
		}
	}
}

// block is 8 x 8 pixels as coefficients.
type block struct {
	*quantizer

	dc    int32
	terms [blockSize]term // the others that are not zero
	count uint
}

type term struct {
	value int16
	index uint8
}

// draw writes the block's pixels, as far as they lie in dst.
func (b *block) draw(dst *image.Gray, x, y int) {
	if x+blockSide <= dst.Rect.Max.X && y+blockSide <= dst.Rect.Max.Y {
		b.render(dst.Pix[y*dst.Stride+x:], dst.Stride)
		return
	}
	var pixels [blockSize]byte
	b.render(pixels[:], blockSide)
	for row := 0; row < blockSide && y+row < dst.Rect.Max.Y && x < dst.Rect.Max.X; row++ {
		copy(Row(dst, y+row)[x:], pixels[row*blockSide:][:blockSide])
	}
}

func (b *block) render(pixels []byte, stride int) {
	mean := 128<<patternBits + int(b.dc)*int(b.steps[0])<<patternBits/blockSide
	if b.count > mostTerms || mean < -64<<patternBits || mean > 320<<patternBits {
		b.transform(pixels, stride)
		return
	}
	var steps, detail int
	var sums [2][patternWords]uint64 // of the even and the odd frequencies
	for _, t := range b.terms[:b.count] {
		k, v, size := t.index%blockSize, uint64(t.value), max(int(t.value), -int(t.value))
		steps, detail = steps+size, detail+size*int(b.steps[k])
		s, p := &sums[zigzag[k]/blockSide%2], &b.patterns[k]
		s[0] += v * p[0]
		s[1] += v * p[1]
		s[2] += v * p[2]
		s[3] += v * p[3]
		s[4] += v * p[4]
		s[5] += v * p[5]
		s[6] += v * p[6]
		s[7] += v * p[7]
	}
	if steps > mostSteps || detail > mostDetail {
		b.transform(pixels, stride)
		return
	}
	const offset = 256<<patternBits + 1<<(patternBits-1) // keeps the lanes positive, and rounds
	flat := uint64(mean+offset) * everyLane
	for y := range blockSide / 2 {
		a, b, c, d := flat+sums[0][2*y], flat+sums[0][2*y+1], sums[1][2*y], sums[1][2*y+1]
		binary.LittleEndian.PutUint64(pixels[y*stride:], clampLanes(a+c)|clampLanes(b+d)<<8)
		binary.LittleEndian.PutUint64(pixels[(blockSide-1-y)*stride:], clampLanes(a-c)|clampLanes(b-d)<<8)
	}
}

// clampLanes turns lanes of 256 to 511 into bytes, with 0 below and 255 above.
func clampLanes(lanes uint64) uint64 {
	within, above := lanes>>(patternBits+8)&everyLane, lanes>>(patternBits+9)&everyLane
	return lanes>>patternBits&(within*255) | above*255
}

func (b *block) transform(pixels []byte, stride int) {
	const middleGray = 128<<fractionBits + 1<<(fractionBits-1)
	var c [blockSize]int32
	var used uint8
	c[0] = b.dc*b.prescaled[0] + middleGray
	for _, t := range b.terms[:b.count] {
		at := zigzag[t.index%blockSize] % blockSize
		c[at], used = int32(t.value)*b.prescaled[t.index%blockSize], used|at
	}
	var between [blockSide][blockSide]int
	for x := range used%blockSide + 1 { // no column beyond has anything
		v := [blockSide]int{int(c[x]), int(c[x+8]), int(c[x+16]), int(c[x+24]), int(c[x+32]), int(c[x+40]), int(c[x+48]), int(c[x+56])}
		between[0][x], between[1][x], between[2][x], between[3][x], between[4][x], between[5][x], between[6][x], between[7][x] = inverseCosine(&v)
	}
	for y := range blockSide {
		p0, p1, p2, p3, p4, p5, p6, p7 := inverseCosine(&between[y])
		binary.LittleEndian.PutUint64(pixels[y*stride:],
			shade(p0)|shade(p1)<<8|shade(p2)<<16|shade(p3)<<24|shade(p4)<<32|shade(p5)<<40|shade(p6)<<48|shade(p7)<<56)
	}
}

// shades clamps a value, given by its ten lowest bits, to a byte.
var shades = func() (table [1024]byte) {
	for v := range 640 {
		table[v] = byte(min(v, 255))
	}
	return table
}()

func shade(v int) uint64 { return uint64(shades[v>>fractionBits&1023]) }

func inverseCosine(v *[blockSide]int) (p0, p1, p2, p3, p4, p5, p6, p7 int) {
	const (
		rootTwo    = 5793  // 2 cos(4π/16)
		twoCos2    = 7568  // 2 cos(2π/16)
		difference = 4433  // 2 (cos(2π/16) - cos(6π/16))
		sum        = 10703 // 2 (cos(2π/16) + cos(6π/16))
	)
	s04, d04, s26 := v[0]+v[4], v[0]-v[4], v[2]+v[6]
	d26 := (v[2]-v[6])*rootTwo>>fractionBits - s26
	e0, e1, e2, e3 := s04+s26, d04+d26, d04-d26, s04-s26

	s53, d53, s17, d17 := v[5]+v[3], v[5]-v[3], v[1]+v[7], v[1]-v[7]
	shared := (d53 + d17) * twoCos2
	o0 := s17 + s53
	o1 := (shared-d53*sum)>>fractionBits - o0
	o2 := (s17-s53)*rootTwo>>fractionBits - o1
	o3 := (shared-d17*difference)>>fractionBits - o2
	return e0 + o0, e1 + o1, e2 + o2, e3 + o3, e3 - o3, e2 - o2, e1 - o1, e0 - o0
}
