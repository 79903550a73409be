package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
)

// leapfrog emits the loops of a Hamiltonian step. They take pointers rather than
// slices, since on short vectors passing the arguments is much of the work.
func leapfrog() {
	drift()
	kick()
	spread()
	multiplyAdd()
}

// spreadOut copies a float64 argument to every lane.
func spreadOut(name string) bundle {
	return broadcast(place(build.Param(name)))
}

// place is where an argument or a result lies. Avo's own Load and Store use SSE
// instructions, which are slow beside AVX ones.
func place(c gotypes.Component) operand.Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// total adds up the lanes of four vectors, in one fixed order.
func total(sum bundle) register {
	pairs := add(sum[:2], sum[2:])
	lanes, low, high := add(pairs[:1], pairs[1:])[0], build.XMM(), build.XMM()
	build.VEXTRACTF128(operand.U8(0), lanes, low)
	build.VEXTRACTF128(operand.U8(1), lanes, high)
	build.VADDPD(high, low, low)
	build.VHADDPD(low, low, low)
	return low
}

func result(index int, value register) { build.VMOVSD(value, place(build.ReturnIndex(index))) }

func drift() {
	function("driftAVX2", "func(n int, z, p, z0, p0, slope *float64, kick, drift float64)", "is Drift.")
	z, p, z0, p0, slope := integer("z"), integer("p"), integer("z0"), integer("p0"), integer("slope")
	kick, drift := spreadOut("kick"), spreadOut("drift")
	overRows(integer("n"), []register{z, p, z0, p0, slope}, func(_ string, width int) {
		momentum := load(memory(p0, 0, width)).subProduct(kick, memory(slope, 0, width))
		store(memory(p, 0, width), momentum)
		store(memory(z, 0, width), momentum.mulAdd(drift, memory(z0, 0, width)))
	})
	finish()
}

func kick() {
	function("kickAVX2", "func(n int, p, slope *float64, kick float64) float64", "is Kick.")
	p, slope := integer("p"), integer("slope")
	kick, sum := spreadOut("kick"), clone(load(constant(0)), 4)
	overRows(integer("n"), []register{p, slope}, func(_ string, width int) {
		momentum := load(memory(p, 0, width)).subProduct(kick, memory(slope, 0, width))
		store(memory(p, 0, width), momentum)
		sum[:width].addProduct(momentum, momentum)
	})
	result(0, total(sum))
	finish()
}

func spread() {
	function("spreadAVX2", "func(n int, a, b, p, q *float64) (alongP, alongQ float64)", "is Spread.")
	a, b, p, q := integer("a"), integer("b"), integer("p"), integer("q")
	alongP, alongQ := clone(load(constant(0)), 4), clone(load(constant(0)), 4)
	overRows(integer("n"), []register{a, b, p, q}, func(_ string, width int) {
		for i := range width {
			gap := sub(memory(b, i, 1), memory(a, i, 1))
			alongP[i:i+1].addProduct(gap, memory(p, i, 1))
			alongQ[i:i+1].addProduct(gap, memory(q, i, 1))
		}
	})
	result(0, total(alongP))
	result(1, total(alongQ))
	finish()
}

func multiplyAdd() {
	function("mulAddAVX2", "func(n int, dst, x, y, z *float64)", "is MulAdd.")
	dst, x, y, z := integer("dst"), integer("x"), integer("y"), integer("z")
	overRows(integer("n"), []register{dst, x, y, z}, func(_ string, width int) {
		store(memory(dst, 0, width), load(memory(z, 0, width)).addProduct(memory(x, 0, width), memory(y, 0, width)))
	})
	finish()
}
