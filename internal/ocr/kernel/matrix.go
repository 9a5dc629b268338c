package kernel

import "slices"

const (
	// The weights of a panel of outputs for a group of inputs fill a cache line.
	panel                = 16
	byteGroup, wordGroup = 4, 2
)

// Row is one output of a matrix: Scale times the weighted sum of the
// activations, plus Bias.
type Row struct {
	Weights     []int8 // none is -128
	Scale, Bias float32
}

// Matrix is rows laid out in the order in which one set of kernels reads them. It
// holds working memory, so it serves one goroutine.
type Matrix struct {
	multiply func(out []Tile, m *Matrix, x, h []int8)
	inputs   int
	blocks   []block

	bytes             []int8
	words, wideInputs []int16 // in place of the bytes
}

type block struct {
	scale, bias [Outputs]float32
	// VNNI multiplies unsigned activations only, so it adds 128 to each. Sums
	// that start here end up right.
	unsignedStart [Outputs]int32
}

// NewMatrix packs rows of equal length, a multiple of [Stretch].
func (s Set) NewMatrix(rows []Row) *Matrix {
	m := &Matrix{multiply: s.multiply, inputs: len(rows[0].Weights), blocks: make([]block, (len(rows)+Outputs-1)/Outputs)}
	for r, row := range rows {
		b, output := &m.blocks[r/Outputs], r%Outputs
		b.scale[output], b.bias[output] = row.Scale, row.Bias
		for _, w := range row.Weights {
			b.unsignedStart[output] -= 128 * int32(w)
		}
	}
	if s.words {
		m.words, m.wideInputs = pack[int16](m, rows, wordGroup), make([]int16, Lanes*m.inputs)
	} else {
		m.bytes = pack[int8](m, rows, byteGroup)
	}
	return m
}

// pack orders weights by panel, group of inputs, output, and input within the group.
func pack[T int8 | int16](m *Matrix, rows []Row, group int) []T {
	packed := make([]T, len(m.blocks)*Outputs*m.inputs)
	for r, row := range rows {
		at := r/panel*panel*m.inputs + r%panel*group
		for weights := range slices.Chunk(row.Weights, group) {
			for i, w := range weights {
				packed[at+i] = T(w)
			}
			at += group * panel
		}
	}
	return packed
}

// Multiply sets out to m times the inputs of each lane, which are its part of x
// followed by its part of h.
func (m *Matrix) Multiply(out []Tile, x, h []int8) {
	if len(out) != len(m.blocks) || len(x)+len(h) != Lanes*m.inputs || len(x)%(Lanes*Stretch) != 0 || m.inputs%Stretch != 0 {
		panic("kernel: the operands do not fit the matrix")
	}
	m.multiply(out, m, x, h)
}

// Blocks is the number of tiles that the matrix fills.
func (m *Matrix) Blocks() int { return len(m.blocks) }
