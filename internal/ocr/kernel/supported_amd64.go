package kernel

import "golang.org/x/sys/cpu"

// Supported returns the sets that this processor can run, the slowest first.
func Supported() []Set {
	sets := []Set{Plain}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, Set{Name: "avx2", multiply: multiplyWords, words: true, Gates: gatesAVX2, Convolve: convolveAVX2})
	}
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512VNNI {
		sets = append(sets, Set{Name: "avx512", multiply: multiplyBytes, Gates: gatesAVX512, Convolve: convolveAVX512})
	}
	return sets
}

func multiplyWords(out []Tile, m *Matrix, x, h []int8) {
	widenAVX2(m.wideInputs, x)
	widenAVX2(m.wideInputs[len(x):], h)
	multiplyAVX2(out, m.blocks, m.words, m.wideInputs)
}

func multiplyBytes(out []Tile, m *Matrix, x, h []int8) { multiplyAVX512(out, m.blocks, m.bytes, x, h) }
