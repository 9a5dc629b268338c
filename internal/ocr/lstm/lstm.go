// Package lstm runs the network that turns the image of a line into the
// likelihood of each character at each place.
package lstm

import (
	"cmp"
	"math"
	"slices"

	"rohrpost/internal/ocr/kernel"
)

// FrameWidth is the number of an image's columns that make one [Frame].
const FrameWidth = kernel.Window

// Image is a line of text, column after column, from 0 for ink to 255 for paper.
// Its height is [Network.Height].
type Image []byte

// Frame is the outputs that are at all likely at one place, the likeliest first.
type Frame []Guess

// Guess is one of the network's outputs with its probability.
type Guess struct {
	Class int32
	P     float32
}

// Network holds weights and working memory, so it serves one goroutine.
type Network struct {
	summary *summary
	layers  []*recurrent // along the line
	output  *kernel.Matrix
	classes int

	in, out []int8 // activations by slot and unit
	scores  []kernel.Tile
}

// Height is the height in pixels that the network reads lines at.
func (n *Network) Height() int { return n.summary.height }

// Read returns the frames of each line.
func (n *Network) Read(lines []Image) [][]Frame {
	lengths := make([]int, len(lines))
	for i, img := range lines {
		lengths[i] = len(img) / n.Height() / FrameWidth
	}
	plan := newSchedule(lengths)
	n.out = resize(n.out, len(plan.slots)*n.summary.units)
	n.summary.run(n.out, lines, plan)
	for _, layer := range n.layers {
		n.in, n.out = n.out, resize(n.in, len(plan.slots)*layer.units)
		layer.run(n.out, n.in, plan)
	}
	return n.classify(lengths, plan)
}

// schedule strings lines together in the lanes, so that none of those idles.
type schedule struct {
	slots  []slot // by step and lane
	starts []int  // each line's first slot
}

// slot is a frame of a line, or the zero slot, which is idle.
type slot struct {
	line, frame       int32
	used, first, last bool
}

func newSchedule(lengths []int) schedule {
	order := make([]int, len(lengths))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return lengths[b] - lengths[a] })
	s, ends := schedule{starts: make([]int, len(lengths))}, make([]int, kernel.Lanes)
	for _, i := range order {
		lane := slices.Index(ends, slices.Min(ends))
		s.starts[i], ends[lane] = ends[lane]*kernel.Lanes+lane, ends[lane]+lengths[i]
	}
	s.slots = make([]slot, slices.Max(ends)*kernel.Lanes)
	for i, length := range lengths {
		for t := range length {
			s.slots[s.at(i, t)] = slot{line: int32(i), frame: int32(t), used: true, first: t == 0, last: t == length-1}
		}
	}
	return s
}

// at returns the slot of a line's frame.
func (s schedule) at(line, frame int) int { return s.starts[line] + frame*kernel.Lanes }

func (n *Network) classify(lengths []int, plan schedule) [][]Frame {
	frames := make([][]Frame, len(lengths))
	for i, length := range lengths {
		frames[i] = make([]Frame, length)
	}
	guesses, out := make([]Guess, 0, 2*len(plan.slots)), n.out
	for step := range slices.Chunk(plan.slots, kernel.Lanes) {
		size := len(n.out) / len(plan.slots) * kernel.Lanes
		n.output.Multiply(n.scores, out[:size], nil)
		out = out[size:]
		for lane, s := range step {
			if s.used {
				start := len(guesses)
				guesses = n.softmax(guesses, lane)
				frames[s.line][s.frame] = guesses[start:]
			}
		}
	}
	return frames
}

// softmax appends the guesses of one frame.
func (n *Network) softmax(guesses []Guess, lane int) []Guess {
	const (
		negligible  = 6 // below the best score, which is a ratio of 1 to 400
		mostGuesses = 8
	)
	// The last class is the blank. It is most often the best, so it sets the floor.
	last := n.classes - 1
	start, floor := len(guesses), n.scores[last/kernel.Outputs][lane][last%kernel.Outputs]-negligible
	for b := range n.scores {
		for i, score := range n.scores[b][lane][:min(kernel.Outputs, n.classes-b*kernel.Outputs)] {
			if score >= floor {
				guesses = append(guesses, Guess{Class: int32(b*kernel.Outputs + i), P: score})
				floor = max(floor, score-negligible)
			}
		}
	}
	frame := slices.DeleteFunc(guesses[start:], func(g Guess) bool { return g.P < floor })
	slices.SortFunc(frame, func(a, b Guess) int { return cmp.Compare(b.P, a.P) })
	var sum float32
	for i := range frame {
		frame[i].P = float32(math.Exp(float64(frame[i].P - floor)))
		sum += frame[i].P
	}
	for i := range frame {
		frame[i].P /= sum
	}
	return guesses[:start+min(len(frame), mostGuesses)]
}

// resize returns a slice of n elements whose values do not matter.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
