package kernel

// These are in kernel_amd64.s, which the program in the generate folder writes.

// widenAVX2 copies each lane's inputs in stretches, which take turns by lane.
//
//go:noescape
func widenAVX2(wide []int16, in []int8)

//go:noescape
func multiplyAVX2(out []Tile, blocks []block, weights, in []int16)

//go:noescape
func gatesAVX2(h []int8, cells []Cells, gates []Tile)

//go:noescape
func convolveAVX2(out []int8, pixels []float32, filters *Filters, height int)

//go:noescape
func multiplyAVX512(out []Tile, blocks []block, weights, x, h []int8)

//go:noescape
func gatesAVX512(h []int8, cells []Cells, gates []Tile)

//go:noescape
func convolveAVX512(out []int8, pixels []float32, filters *Filters, height int)
