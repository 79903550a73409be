package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// layer emits the loops of a neural network's layer.
func layer() {
	combine()
	dots()
	tanhSlope()
}

func nextColumn(column, rows register) {
	build.LEAQ(operand.Mem{Base: column, Index: rows, Scale: 8}, column)
}

func combine() {
	function("combineAVX2", "func(dst, weights, columns []float64)", "is Combine for whole groups of four rows.")
	dst, rows := slice("dst")
	weights, count := slice("weights")
	columns := address("columns")
	overRows(rows, []register{dst, columns}, func(label string, width int) {
		sum := clone(load(constant(0)), width)
		weight, column := copyOf(weights), copyOf(columns)
		repeat(label+"Column", count, func() {
			sum.addProduct(broadcast(scalar(weight, 0)), memory(column, 0, width))
			advanceBytes(weight, 8)
			nextColumn(column, rows)
		})
		store(memory(dst, 0, width), sum)
	})
	finish()
}

func dots() {
	function("dotsAVX2", "func(dst, x, columns []float64)", "is Dots for whole groups of four rows.")
	dst, count := slice("dst")
	x, rows := slice("x")
	columns := address("columns")
	repeat("column", count, func() {
		sum := clone(load(constant(0)), 4)
		a, b := copyOf(x), copyOf(columns)
		overRows(rows, []register{a, b}, func(_ string, width int) {
			sum[:width].addProduct(memory(a, 0, width), memory(b, 0, width))
		})
		pairs := add(sum[:2], sum[2:])
		lanes, low, high := add(pairs[:1], pairs[1:])[0], build.XMM(), build.XMM()
		build.VEXTRACTF128(operand.U8(0), lanes, low)
		build.VEXTRACTF128(operand.U8(1), lanes, high)
		build.VADDPD(high, low, low)
		build.VHADDPD(low, low, low)
		build.VMOVSD(low, scalar(dst, 0))
		advanceBytes(dst, 8)
		nextColumn(columns, rows)
	})
	finish()
}

func tanhSlope() {
	function("tanhSlopeAVX2", "func(dst, h []float64)", "is TanhSlope for whole groups of four.")
	dst, rows := slice("dst")
	h := address("h")
	overRows(rows, []register{dst, h}, func(_ string, width int) {
		value := load(memory(h, 0, width))
		slope := clone(constant(1), width).subProduct(value, value)
		store(memory(dst, 0, width), mul(slope, memory(dst, 0, width)))
	})
	finish()
}
