package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// activations are random, but often extreme, which is where sums saturate.
func activations(r *rand.Rand, n int) []int8 {
	values := make([]int8, n)
	for i := range values {
		values[i] = int8(max(-One, min(One, r.IntN(600)-300)))
	}
	return values
}

func fill(r *rand.Rand, values []float32, spread float64) {
	for i := range values {
		values[i] = float32(r.NormFloat64() * spread)
	}
}

func wantClose[T int8 | float32](t *testing.T, got, want []T, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i])-float64(want[i])) <= tolerance) {
			t.Fatalf("value %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func eachSet(t *testing.T, test func(*testing.T, Set, *rand.Rand)) {
	t.Helper()
	for _, set := range Supported() {
		t.Run(set.Name, func(t *testing.T) {
			for seed := range uint64(30) {
				test(t, set, rand.New(rand.NewPCG(seed, 0)))
			}
		})
	}
}

func TestMultiplyIsTheMatrixProduct(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, r *rand.Rand) {
		nx, nh := Stretch*(1+r.IntN(8)), Stretch*r.IntN(3)*r.IntN(8)
		rows := make([]Row, 1+r.IntN(3*Outputs))
		for i := range rows {
			rows[i] = Row{Weights: activations(r, nx+nh), Scale: r.Float32() / 100, Bias: r.Float32()}
		}
		m, x, h := set.NewMatrix(rows), activations(r, Lanes*nx), activations(r, Lanes*nh)
		out := make([]Tile, m.Blocks())
		m.Multiply(out, x, h)
		for lane := range Lanes {
			for i, row := range rows {
				sum := 0
				for k, in := range slices.Concat(x[lane*nx:][:nx], h[lane*nh:][:nh]) {
					sum += int(in) * int(row.Weights[k])
				}
				wantClose(t, out[i/Outputs][lane][i%Outputs:], []float32{float32(sum)*row.Scale + row.Bias}, 1e-3)
			}
		}
	})
}

func TestGatesMatchTheReference(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, r *rand.Rand) {
		blocks := 1 + r.IntN(5)
		gates, cells := make([]Tile, blocks), make([]Cells, blocks)
		for i := range blocks * Lanes {
			fill(r, gates[i/Lanes][i%Lanes][:], 4)
			fill(r, cells[i/Lanes][i%Lanes][:], 2)
		}
		wantCells, want, got := slices.Clone(cells), make([]int8, blocks*Lanes*Units), make([]int8, blocks*Lanes*Units)
		Plain.Gates(want, wantCells, gates)
		set.Gates(got, cells, gates)
		wantClose(t, got, want, 1)
		for i := range blocks * Lanes {
			wantClose(t, cells[i/Lanes][i%Lanes][:], wantCells[i/Lanes][i%Lanes][:], 1e-3)
		}
	})
}

func TestConvolveMatchesTheReference(t *testing.T) {
	eachSet(t, func(t *testing.T, set Set, r *rand.Rand) {
		squares := 1 + r.IntN(16)
		pixels := make([]float32, (Window+2)*(squares*Window+2))
		fill(r, pixels, 1)
		var filters Filters
		for i := range filters {
			fill(r, filters[i][:], 0.3)
		}
		want, got := make([]int8, squares*Channels), make([]int8, squares*Channels)
		Plain.Convolve(want, pixels, &filters, squares*Window)
		set.Convolve(got, pixels, &filters, squares*Window)
		wantClose(t, got, want, 1)
	})
}

func TestTanhIsCloseToTheRealOne(t *testing.T) {
	for x := -12.0; x < 12; x += 0.01 {
		wantClose(t, []float32{tanh(float32(x))}, []float32{float32(math.Tanh(x))}, 1e-4)
	}
}

func TestTheEnvironmentLimitsTheSet(t *testing.T) {
	for _, want := range Supported() {
		t.Setenv(LimitVariable, want.Name)
		if got, err := Best(); err != nil || got.Name != want.Name {
			t.Errorf("limited to %s: got %s, %v", want.Name, got.Name, err)
		}
	}
	t.Setenv(LimitVariable, "sse")
	if _, err := Best(); err == nil {
		t.Error("an unknown limit was accepted")
	}
}

// BenchmarkStep is one step of the largest LSTM of the usual networks.
func BenchmarkStep(b *testing.B) {
	const inputs, units = 96, 192
	r := rand.New(rand.NewPCG(1, 0))
	rows := make([]Row, 4*units)
	for i := range rows {
		rows[i] = Row{Weights: activations(r, inputs+units), Scale: 1e-5}
	}
	for _, set := range Supported() {
		m, x, h := set.NewMatrix(rows), activations(r, Lanes*inputs), make([]int8, Lanes*units)
		gates, cells := make([]Tile, m.Blocks()), make([]Cells, m.Blocks())
		b.Run(set.Name+"/multiply", func(b *testing.B) {
			for b.Loop() {
				m.Multiply(gates, x, h)
			}
		})
		b.Run(set.Name+"/gates", func(b *testing.B) {
			for b.Loop() {
				set.Gates(h, cells, gates)
			}
		})
	}
}
