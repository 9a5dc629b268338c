// Package kernel holds the three loops in which the OCR network spends its
// time. Each has a reference in plain Go, and versions in generated assembly
// that compute the same.
package kernel

//go:generate go run -C generate . -out ../kernel_amd64.s

import (
	"fmt"
	"os"
)

// The shapes that the kernels work on.
const (
	Lanes    = 4  // lines of text that are computed together, sharing each load of a weight
	Outputs  = 64 // rows of a matrix in one block
	Stretch  = 16 // inputs come in multiples of so many
	Units    = 16 // LSTM cells in one block, with four gates each
	Channels = 16 // filters of the convolution
	Window   = 3  // the side of a filter, and of the square that is pooled

	// One is the activation that stands for 1.0. None is below -One.
	One = 127
)

type (
	// Tile is the outputs of one block for every lane. In an LSTM, a lane has
	// Units values for each of the candidate, input, forget and output gates.
	Tile [Lanes][Outputs]float32

	// Cells is the memory of one block of an LSTM.
	Cells [Lanes][Units]float32

	// Filters is the convolution's weights by column and row, and then its biases.
	Filters [Window*Window + 1][Channels]float32
)

// Set is the kernels for one kind of processor. They do not check that the
// slices fit each other.
type Set struct {
	Name string

	multiply func(out []Tile, m *Matrix, x, h []int8)
	words    bool // it multiplies 16 bits at a time

	// Gates advances LSTM cells by one step and writes their outputs to h, lane
	// after lane. The three sigmoid gates must come in at half their value, since
	// they are computed as (1 + tanh(x/2)) / 2.
	Gates func(h []int8, cells []Cells, gates []Tile)

	// Convolve filters Window columns of an image and writes tanh of the greatest
	// response in each square, from the top down, to out.
	// The pixels lie column after column, with a margin of one on every side.
	Convolve func(out []int8, pixels []float32, filters *Filters, height int)
}

// Plain is the reference. It runs anywhere, but slowly.
var Plain = Set{Name: "plain", multiply: multiplyPlain, Gates: gatesPlain, Convolve: convolvePlain}

// LimitVariable names the environment variable that keeps [Best] from going
// beyond a set.
const LimitVariable = "ROHRPOST_OCR_KERNELS"

// Best returns the fastest set that this processor can run.
func Best() (Set, error) {
	limit := os.Getenv(LimitVariable)
	switch limit {
	case "", "plain", "avx2", "avx512":
	default:
		return Set{}, fmt.Errorf("%s is %q, but must be plain, avx2 or avx512", LimitVariable, limit)
	}
	sets := Supported()
	for _, set := range sets {
		if set.Name == limit {
			return set, nil
		}
	}
	return sets[len(sets)-1], nil
}
