package lstm

import (
	"errors"
	"fmt"

	"rohrpost/internal/ocr/kernel"
	"rohrpost/internal/ocr/traineddata"
)

const tallestInput = 192

var errMismatch = errors.New("the layers of its network do not fit each other")

// step is a layer that computes something, with the direction that the layers
// around it give it.
type step struct {
	traineddata.Layer

	reversed, transposed bool
}

func flatten(s step) []step {
	switch s.Kind {
	case traineddata.Reversed:
		s.reversed = !s.reversed
	case traineddata.Transposed:
		s.transposed = !s.transposed
	case traineddata.Series:
	default:
		return []step{s}
	}
	var steps []step
	for _, inner := range s.Layers {
		steps = append(steps, flatten(step{inner, s.reversed, s.transposed})...)
	}
	return steps
}

// New builds the network that a file describes. It must be a convolution with
// pooling, an LSTM that sums up each column, any number of LSTMs along the line
// in either direction, and a softmax; their sizes are free.
func New(description traineddata.Layer, kernels kernel.Set) (*Network, error) {
	steps := flatten(step{Layer: description})
	if !supported(steps) {
		return nil, fmt.Errorf("a network of this shape is %w", traineddata.ErrUnsupported)
	}
	filters, err := newFilters(steps[2].Matrices[0])
	if err != nil {
		return nil, err
	}
	var layers []*recurrent
	depth, last := kernel.Channels, len(steps)-1
	for _, s := range steps[4:last] {
		layer, err := newRecurrent(s, depth, kernels)
		if err != nil {
			return nil, err
		}
		layers, depth = append(layers, layer), layer.units
	}
	n := &Network{summary: newSummary(steps[0].Height, filters, layers[0]), layers: layers[1:]}
	softmax := steps[last].Matrices[0]
	if n.classes = len(softmax.Scales); softmax.Inputs != depth || n.classes != description.Outputs {
		return nil, errMismatch
	}
	rows := make([]kernel.Row, n.classes)
	for i := range rows {
		rows[i] = row(softmax, i, 1)
	}
	n.output = kernels.NewMatrix(rows)
	n.scores = make([]kernel.Tile, n.output.Blocks())
	return n, nil
}

func supported(steps []step) bool {
	front := []traineddata.Kind{traineddata.Input, traineddata.Convolve, traineddata.Tanh, traineddata.Maxpool, traineddata.Summary}
	for i, s := range steps {
		want := traineddata.LSTM
		if i < len(front) {
			want = front[i]
		} else if i == len(steps)-1 {
			want = traineddata.Softmax
		}
		fits := s.Kind == want && s.transposed == (want == traineddata.Summary) && (!s.reversed || want == traineddata.LSTM)
		switch s.Kind {
		case traineddata.Input:
			fits = fits && s.Height > 0 && s.Height <= tallestInput && s.Height%kernel.Window == 0
		case traineddata.Convolve, traineddata.Maxpool:
			fits = fits && s.Width == kernel.Window && s.Height == kernel.Window
		case traineddata.Tanh:
			fits = fits && s.Outputs == kernel.Channels
		case traineddata.LSTM, traineddata.Summary:
			fits = fits && s.Outputs > 0 && s.Outputs%kernel.Units == 0
		}
		if !fits {
			return false
		}
	}
	return len(steps) > len(front)
}

func newFilters(m traineddata.Matrix) (*kernel.Filters, error) {
	var filters kernel.Filters
	if m.Inputs != len(filters)-1 || len(m.Scales) != kernel.Channels {
		return nil, errMismatch
	}
	for channel, scale := range m.Scales {
		weights, bias := m.Row(channel)
		for tap, w := range append(weights, bias) {
			filters[tap][channel] = float32(w) * scale
		}
	}
	return &filters, nil
}

func newRecurrent(s step, inputs int, kernels kernel.Set) (*recurrent, error) {
	for _, m := range s.Matrices {
		if len(m.Scales) != s.Outputs || m.Inputs != inputs+s.Outputs {
			return nil, errMismatch
		}
	}
	var rows []kernel.Row
	for first := 0; first < s.Outputs; first += kernel.Units {
		for gate, factor := range []float32{1, 0.5, 0.5, 0.5} { // see kernel.Set.Gates
			for unit := range kernel.Units {
				rows = append(rows, row(s.Matrices[gate], first+unit, factor))
			}
		}
	}
	matrix := kernels.NewMatrix(rows)
	return &recurrent{
		kernels: kernels, matrix: matrix, inputs: inputs, units: s.Outputs, reversed: s.reversed,
		gates: make([]kernel.Tile, matrix.Blocks()),
		state: state{make([]kernel.Cells, matrix.Blocks()), make([]int8, kernel.Lanes*s.Outputs)},
	}, nil
}

func row(m traineddata.Matrix, i int, factor float32) kernel.Row {
	weights, bias := m.Row(i)
	scale := m.Scales[i] * factor
	return kernel.Row{Weights: weights, Scale: scale / kernel.One, Bias: scale * float32(bias)}
}
