package lstm

import (
	"slices"

	"rohrpost/internal/ocr/kernel"
)

// recurrent is an LSTM layer.
type recurrent struct {
	state

	kernels       kernel.Set
	matrix        *kernel.Matrix
	inputs, units int
	reversed      bool
	gates         []kernel.Tile
}

// state is what an LSTM remembers, in every lane.
type state struct {
	cells []kernel.Cells
	h     []int8
}

func (s state) clone() state { return state{slices.Clone(s.cells), slices.Clone(s.h)} }

func (s state) set(to state) {
	copy(s.cells, to.cells)
	copy(s.h, to.h)
}

func (r *recurrent) advance(x []int8) {
	r.matrix.Multiply(r.gates, x, r.h)
	r.kernels.Gates(r.h, r.cells, r.gates)
}

// run goes along the lanes, and meets each line with an empty memory.
func (r *recurrent) run(out, in []int8, plan schedule) {
	size, steps := kernel.Lanes*r.inputs, len(plan.slots)/kernel.Lanes
	for t := range steps {
		if r.reversed {
			t = steps - 1 - t
		}
		for lane, s := range plan.slots[t*kernel.Lanes:][:kernel.Lanes] {
			if !r.reversed && s.first || r.reversed && s.last {
				r.forget(lane)
			}
		}
		r.advance(in[t*size:][:size])
		copy(out[t*len(r.h):], r.h)
	}
}

func (r *recurrent) forget(lane int) {
	clear(r.h[lane*r.units:][:r.units])
	for b := range r.cells {
		clear(r.cells[b][lane][:])
	}
}
