// Generate writes the assembly of package kernel, whose plain.go says what each
// kernel computes. It is a module of its own, so that the product does not
// depend on avo.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The shapes, as package kernel has them.
const (
	lanes    = 4
	outputs  = 64
	group    = 4
	stretch  = 16
	panel    = 16
	units    = 16
	channels = 16
	window   = 3
	one      = 127

	word, float = 2, 4 // bytes
)

// target is an instruction set.
type target struct {
	name   string
	floats int // in a vector
	vector func() VecVirtual
	held   map[float32]VecVirtual // constants that are in registers
}

func (t target) wide() bool { return t.floats == 16 }

func main() {
	widenAVX2()
	multiplyAVX2()
	multiplyAVX512()
	for _, t := range []target{{name: "AVX2", floats: 8, vector: YMM}, {name: "AVX512", floats: 16, vector: ZMM}} {
		t.gates()
		t.convolve()
	}
	Generate()
}

// gates makes two passes of short, independent rounds, which the processor can
// overlap: first the cells, then their outputs.
func (t target) gates() {
	TEXT("gates"+t.name, NOSPLIT, "func(h, cells, gates []byte)")
	t = t.holding(tanhConstants...)
	parts := units / t.floats
	each := func(name string, body func(h, cell, gate Mem)) {
		h, cell, gate, stride := base("h"), base("cells"), base("gates"), length("h")
		SHRQ(U8(2), stride)
		repeat(name+"Block", length("gates"), func() {
			laneH := Mem{Base: GP64()}
			MOVQ(h.Base, laneH.Base)
			repeat(name+"Lane", number(lanes), func() {
				for p := range parts {
					body(laneH.Offset(p*t.floats), cell.Offset(p*t.floats*float), gate.Offset(p*t.floats*float))
				}
				ADDQ(stride, laneH.Base)
				advance(units*float, cell)
				advance(outputs*float, gate)
			})
			advance(units, h)
		})
	}
	each("cell", func(_, cell, gate Mem) {
		value := t.tanh(gate)
		VMULPS(t.sigmoid(gate.Offset(units*float)), value, value)
		VFMADD231PS(cell, t.sigmoid(gate.Offset(2*units*float)), value)
		VMOVUPS(value, cell)
	})
	each("output", func(h, cell, gate Mem) {
		value := t.tanh(cell)
		VMULPS(t.sigmoid(gate.Offset(3*units*float)), value, value)
		t.storeActivations(value, h)
	})
	leave()
}

func (t target) convolve() {
	TEXT("convolve"+t.name, NOSPLIT, "func(out, pixels []byte, filters *byte, height int)")
	t = t.holding(tanhConstants...)
	const taps = window * window
	filters, stride := Mem{Base: Load(Param("filters"), GP64())}, Load(Param("height"), GP64())
	LEAQ(Mem{Disp: 2 * float, Base: number(0), Index: stride, Scale: float}, stride)
	for part := range channels / t.floats {
		weights := vectors(taps+1, t.vector, func(i int, w VecVirtual) { VMOVUPS(filters.Offset((i*channels+part*t.floats)*float), w) })
		out, top, rows := base("out"), base("pixels"), Load(Param("height"), GP64())
		Label(fmt.Sprint("square", part))
		greatest, left := t.vector(), Mem{Base: GP64()}
		VMOVUPS(t.constant(-1e9), greatest)
		MOVQ(top.Base, left.Base)
		repeat(fmt.Sprint("column", part), number(window), func() {
			columns := []Mem{left, left.Idx(stride, 1), left.Idx(stride, 2)}
			for y := range window {
				response := t.vector()
				VMOVAPS(weights[taps], response)
				for tap := range taps {
					t.addProduct(response, weights[tap], columns[tap/window].Offset((y+tap%window)*float))
				}
				VMAXPS(response, greatest, greatest)
			}
			ADDQ(stride, left.Base)
		})
		t.storeActivations(t.tanh(greatest), out.Offset(part*t.floats))
		advance(channels, out)
		advance(window*float, top)
		SUBQ(U8(window), rows)
		JG(LabelRef(fmt.Sprint("square", part)))
	}
	leave()
}

// addProduct adds a vector times a single float to the sum.
func (t target) addProduct(sum, vector VecVirtual, single Mem) {
	if t.wide() {
		VFMADD231PS_BCST(single, vector, sum)
		return
	}
	spread := YMM()
	VBROADCASTSS(single, spread)
	VFMADD231PS(spread, vector, sum)
}

var tanhConstants = []float32{4.97, -4.97, 378, 17325, 135135, 28, 3150, 62370, 0.5, one}

func (t target) tanh(of Op) VecVirtual {
	x, square, above, below := t.vector(), t.vector(), t.vector(), t.vector()
	VMOVUPS(of, x)
	VMINPS(t.constant(4.97), x, x)
	VMAXPS(t.constant(-4.97), x, x)
	VMULPS(x, x, square)
	VADDPS(t.constant(378), square, above)
	VFMADD213PS(t.constant(17325), square, above)
	VFMADD213PS(t.constant(135135), square, above)
	VMULPS(above, x, x)
	VMOVUPS(t.constant(28), below)
	VFMADD213PS(t.constant(3150), square, below)
	VFMADD213PS(t.constant(62370), square, below)
	VFMADD213PS(t.constant(135135), square, below)
	if t.wide() {
		VRCP14PS(below, below)
		VMULPS(below, x, x)
	} else {
		VDIVPS(below, x, x)
	}
	return x
}

func (t target) sigmoid(ofHalf Op) VecVirtual {
	x, half := t.tanh(ofHalf), t.vector()
	VMOVUPS(t.constant(0.5), half)
	VFMADD213PS(half, half, x)
	return x
}

func (t target) storeActivations(x VecVirtual, to Mem) {
	VMULPS(t.constant(one), x, x)
	VCVTPS2DQ(x, x)
	if t.wide() {
		VPMOVDB(x, to)
		return
	}
	upper := XMM()
	VEXTRACTI128(U8(1), x, upper)
	VPACKSSDW(upper, x.AsX(), upper)
	VPACKSSWB(upper, upper, upper)
	VMOVQ(upper, to)
}
