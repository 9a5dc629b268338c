package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func widenAVX2() {
	TEXT("widenAVX2", NOSPLIT, "func(wide, in []byte)")
	wide, in, stride, stretches := base("wide"), base("in"), length("in"), length("in")
	SHRQ(U8(2), stride)
	SHRQ(U8(6), stretches)
	JZ(LabelRef("done"))
	lane := strided(in, stride)
	repeat("stretch", stretches, func() {
		for l := range lanes {
			words := YMM()
			VPMOVSXBW(lane[l], words)
			VMOVUPS(words, wide.Offset(l*stretch*word))
		}
		advance(stretch, in)
		advance(lanes*stretch*word, wide)
	})
	Label("done")
	leave()
}

// multiplyAVX2 works on words. AVX2 multiplies twice as many bytes at once, but
// keeping their sums from saturating costs more than that saves.
func multiplyAVX2() {
	const columns, bytes = 2, 32 // the vectors of a panel
	TEXT("multiplyAVX2", NOSPLIT, "func(out, blocks, weights, in []byte)")
	out, block, weights := base("out"), base("blocks"), base("weights")
	repeat("block", length("out"), func() {
		repeat("panel", number(outputs/panel), func() {
			sums := vectors(lanes*columns, YMM, func(_ int, sum VecVirtual) { VMOVUPS(table("zeros", 0), sum) })
			in, stretches := base("in"), length("in")
			SHRQ(U8(6), stretches)
			repeat("stretch", stretches, func() {
				for pair := range stretch / 2 {
					w := vectors(columns, YMM, func(c int, w VecVirtual) { VMOVUPS(weights.Offset((pair*columns+c)*bytes), w) })
					for l := range lanes {
						inputs := YMM()
						VBROADCASTSS(in.Offset((l*stretch+2*pair)*word), inputs)
						for c := range columns {
							product := YMM()
							VPMADDWD(w[c], inputs, product)
							VPADDD(product, sums[l*columns+c], sums[l*columns+c])
						}
					}
				}
				advance(lanes*stretch*word, in)
				advance(stretch*panel*word, weights)
			})
			storeSums(sums, bytes, block, out)
			advance(panel*float, out, block)
		})
		advance((lanes-1)*outputs*float, out)
		advance(2*outputs*float, block)
	})
	leave()
}

// multiplyAVX512 keeps the sums of a whole block in registers.
func multiplyAVX512() {
	const columns, bytes = outputs / panel, 64
	TEXT("multiplyAVX512", NOSPLIT, "func(out, blocks, weights, x, h []byte)")
	out, block, weights, panelSize := base("out"), base("blocks"), base("weights"), length("x")
	ADDQ(length("h"), panelSize)
	IMUL3Q(U32(panel/lanes), panelSize, panelSize)
	panels, signBits := strided(weights, panelSize), ZMM()
	VMOVUPS(table("signBits", 0x80808080), signBits)
	repeat("block", length("out"), func() {
		sums := vectors(lanes*columns, ZMM, func(i int, sum VecVirtual) { VMOVUPS(block.Offset(2*outputs*float+i%columns*bytes), sum) })
		for _, name := range []string{"x", "h"} {
			in, stride, groups := base(name), length(name), length(name)
			SHRQ(U8(2), stride)
			SHRQ(U8(4), groups)
			JZ(LabelRef(name + "Done"))
			lane := strided(in, stride)
			repeat(name, groups, func() {
				w := vectors(columns, ZMM, func(c int, w VecVirtual) { VMOVUPS(panels[c], w) })
				for l := range lanes {
					unsigned := ZMM()
					VPXORD_BCST(lane[l], signBits, unsigned)
					for c := range columns {
						VPDPBUSD(w[c], unsigned, sums[l*columns+c])
					}
				}
				advance(group, in)
				advance(group*panel, weights)
			})
			Label(name + "Done")
		}
		storeSums(sums, bytes, block, out)
		advance(lanes*outputs*float, out)
		advance(3*outputs*float, block)
		LEAQ(panels[columns-1], weights.Base) // past the other panels
	})
	leave()
}

// storeSums scales the sums, which are by lane and column, and adds the biases.
func storeSums(sums []VecVirtual, bytes int, block, out Mem) {
	columns := len(sums) / lanes
	for i, sum := range sums {
		column := i % columns * bytes
		VCVTDQ2PS(sum, sum)
		VMULPS(block.Offset(column), sum, sum)
		VADDPS(block.Offset(outputs*float+column), sum, sum)
		VMOVUPS(sum, out.Offset(i/columns*outputs*float+column))
	}
}
