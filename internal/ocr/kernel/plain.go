package kernel

import "math"

func multiplyPlain(out []Tile, m *Matrix, x, h []int8) {
	for first := 0; first < len(m.blocks)*Outputs; first += panel {
		b, column := first/Outputs, first%Outputs
		for lane := range Lanes {
			var sums [panel]int32
			w := accumulate(&sums, m.bytes[first*m.inputs:], x[lane*len(x)/Lanes:][:len(x)/Lanes])
			accumulate(&sums, w, h[lane*len(h)/Lanes:][:len(h)/Lanes])
			for o, sum := range sums {
				out[b][lane][column+o] = float32(sum)*m.blocks[b].scale[column+o] + m.blocks[b].bias[column+o]
			}
		}
	}
}

// accumulate returns the weights that it has not used.
func accumulate(sums *[panel]int32, weights, in []int8) []int8 {
	for ; len(in) > 0; in, weights = in[byteGroup:], weights[byteGroup*panel:] {
		w, a, b, c, d := (*[byteGroup * panel]int8)(weights), int32(in[0]), int32(in[1]), int32(in[2]), int32(in[3])
		for o := range sums {
			sums[o] += a*int32(w[byteGroup*o]) + b*int32(w[byteGroup*o+1]) + c*int32(w[byteGroup*o+2]) + d*int32(w[byteGroup*o+3])
		}
	}
	return weights
}

func gatesPlain(h []int8, cells []Cells, gates []Tile) {
	sigmoid := func(half float32) float32 { return (1 + tanh(half)) / 2 }
	for b := range gates {
		for lane := range Lanes {
			g := &gates[b][lane]
			for u := range Units {
				cell := tanh(g[u])*sigmoid(g[Units+u]) + cells[b][lane][u]*sigmoid(g[2*Units+u])
				cells[b][lane][u] = cell
				h[(lane*len(gates)+b)*Units+u] = activation(tanh(cell) * sigmoid(g[3*Units+u]))
			}
		}
	}
}

func convolvePlain(out []int8, pixels []float32, filters *Filters, height int) {
	const taps = Window * Window
	stride := height + 2
	at := func(i int) int { return i/Window*stride + i%Window }
	for square := range height / Window {
		var greatest [Channels]float32
		for position := range taps {
			response := filters[taps]
			for tap := range taps {
				pixel := pixels[square*Window+at(position)+at(tap)]
				for c := range response {
					response[c] += pixel * filters[tap][c]
				}
			}
			for c, r := range response {
				if position == 0 || r > greatest[c] {
					greatest[c] = r
				}
			}
		}
		for c, r := range greatest {
			out[square*Channels+c] = activation(tanh(r))
		}
	}
}

// tanh is Lambert's continued fraction, cut off where it is exact to 0.0001.
func tanh(x float32) float32 {
	const reachesOne = 4.97
	x = max(-reachesOne, min(reachesOne, x))
	s := x * x
	return x * (((s+378)*s+17325)*s + 135135) / (((28*s+3150)*s+62370)*s + 135135)
}

func activation(x float32) int8 { return int8(math.RoundToEven(float64(x * One))) }
