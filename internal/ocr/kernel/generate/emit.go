package main

import (
	"fmt"
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// base loads the address of a slice parameter's first element.
func base(slice string) Mem { return Mem{Base: Load(Param(slice).Base(), GP64())} }

func length(slice string) Register { return Load(Param(slice).Len(), GP64()) }

func number(n int) Register {
	r := GP64()
	MOVQ(U32(n), r)
	return r
}

func advance(bytes int, pointers ...Mem) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p.Base)
	}
}

// repeat emits a loop that counts a register down from at least one.
func repeat(label string, times Register, body func()) {
	Label(label)
	body()
	DECQ(times)
	JNZ(LabelRef(label))
}

// strided returns four addresses that are a stride apart.
func strided(first Mem, stride Register) []Mem {
	triple := GP64()
	LEAQ(Mem{Base: stride}.Idx(stride, 2), triple)
	return []Mem{first, first.Idx(stride, 1), first.Idx(stride, 2), first.Idx(triple, 1)}
}

// vectors returns new registers, each of which load has set.
func vectors(count int, vector func() VecVirtual, load func(int, VecVirtual)) []VecVirtual {
	all := make([]VecVirtual, count)
	for i := range all {
		all[i] = vector()
		load(i, all[i])
	}
	return all
}

func leave() {
	VZEROUPPER()
	RET()
}

var tables = map[string]Mem{}

// table returns a read-only vector that is filled with a four-byte value.
func table(name string, value uint32) Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i := range 8 {
			DATA(i*2*float, U64(value)<<32|U64(value))
		}
	}
	return tables[name]
}

// holding loads constants into registers, if there are enough of those.
func (t target) holding(constants ...float32) target {
	if !t.wide() {
		return t
	}
	held := map[float32]VecVirtual{}
	for _, x := range constants {
		held[x] = t.vector()
		VMOVUPS(t.constant(x), held[x])
	}
	t.held = held
	return t
}

func (t target) constant(x float32) Op {
	if register, ok := t.held[x]; ok {
		return register
	}
	return table(strings.NewReplacer("-", "Minus", ".", "_", "+", "").Replace(fmt.Sprint("float", x)), math.Float32bits(x))
}
