package lstm

import (
	"bytes"
	"slices"

	"rohrpost/internal/ocr/kernel"
)

// summary is the front of the network: a convolution, and an LSTM that runs down
// each frame. Much of a frame's top is bare paper, and what the LSTM makes of that
// is worked out only once.
type summary struct {
	*recurrent

	height  int
	filters *kernel.Filters
	paper   []int8  // the squares of a frame that has nothing else
	primed  []state // by the number of squares of paper seen

	pixels  []float32
	squares []int8 // by slot, from the top down
}

// square is the filters' response to one square of a frame.
type square = [kernel.Channels]int8

func newSummary(height int, filters *kernel.Filters, layer *recurrent) *summary {
	s := &summary{recurrent: layer, height: height, filters: filters}
	s.paper = make([]int8, height/kernel.Window*kernel.Channels)
	s.setPixels(bytes.Repeat([]byte{255}, 3*FrameWidth*height))
	s.filter(s.paper, 1) // the one that touches neither end
	s.primed = []state{s.clone()}
	for square := range slices.Chunk(s.paper, kernel.Channels) {
		s.advance(slices.Repeat(square, kernel.Lanes))
		s.primed = append(s.primed, s.clone())
	}
	return s
}

// column is a frame, with the number of squares of paper at its top.
type column struct{ slot, paper int }

// run writes the LSTM's last output for each frame to its slot of out.
func (s *summary) run(out []int8, lines []Image, plan schedule) {
	// Frames that share a pass should be alike, as it lasts for the longest.
	columns := s.convolve(lines, plan)
	slices.SortFunc(columns, func(a, b column) int { return a.paper - b.paper })
	count, in := s.height/kernel.Window, make([]int8, kernel.Lanes*kernel.Channels)
	for pass := range slices.Chunk(columns, kernel.Lanes) {
		s.set(s.primed[pass[0].paper])
		for y := pass[0].paper; y < count; y++ {
			for lane, c := range pass {
				*(*square)(in[lane*kernel.Channels:]) = square(s.squares[(c.slot*count+y)*kernel.Channels:])
			}
			s.advance(in)
		}
		for lane, c := range pass {
			copy(out[c.slot*s.units:], s.h[lane*s.units:][:s.units])
		}
	}
}

// convolve fills s.squares.
func (s *summary) convolve(lines []Image, plan schedule) []column {
	count := s.height / kernel.Window
	s.squares = resize(s.squares, len(plan.slots)*count*kernel.Channels)
	columns := make([]column, 0, len(plan.slots))
	for i, img := range lines {
		s.setPixels(img)
		for t := range len(img) / s.height / FrameWidth {
			c := column{slot: plan.at(i, t)}
			squares := s.squares[c.slot*count*kernel.Channels:]
			s.filter(squares, t)
			for c.paper < count && square(squares[c.paper*kernel.Channels:]) == square(s.paper[c.paper*kernel.Channels:]) {
				c.paper++
			}
			columns = append(columns, c)
		}
	}
	return columns
}

func (s *summary) filter(squares []int8, frame int) {
	s.kernels.Convolve(squares, s.pixels[frame*FrameWidth*(s.height+2):], s.filters, s.height)
}

// setPixels gives an image a margin of 0, the mean of the noise that surrounded
// the lines in training.
func (s *summary) setPixels(img Image) {
	stride, width := s.height+2, len(img)/s.height
	s.pixels = resize(s.pixels, (width+2)*stride)
	clear(s.pixels)
	for x := range width {
		src := img[x*s.height:][:s.height]
		dst := s.pixels[(x+1)*stride+1:][:len(src)]
		for y, v := range src {
			dst[y] = level(v)
		}
	}
}

// level scales a shade to between -1 and 1.
func level(shade byte) float32 { return float32(shade)*(2.0/255) - 1 }
