package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// layer emits the loops of a neural network's layer.
func layer() {
	combine()
	combineFour()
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
	// Each sum is a chain of dependent steps, so as many as possible run at once.
	overRowsBy([]int{8, 7, 6, 5, 4, 3, 2, 1}, rows, []register{dst, columns}, func(label string, width int) {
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

// combineFour loads each part of the matrix once for four products. It adds in combine's order.
func combineFour() {
	function("combineFourAVX2", "func(dst, weights *[4]*float64, columns *float64, rows, count int)", "is Combine for four sets of weights.")
	var weights [4]register
	for k := range weights {
		weights[k] = build.GP64()
		build.MOVQ(scalar(integer("weights"), 8*k), weights[k])
	}
	columns, rows, done := integer("columns"), integer("rows"), build.GP64()
	build.XORQ(done, done)
	overRowsBy([]int{3, 2, 1}, rows, []register{columns, done}, func(label string, width int) {
		var sums [4]bundle
		for k := range sums {
			sums[k] = clone(constant(0), width)
		}
		column, j := copyOf(columns), build.GP64()
		build.XORQ(j, j)
		repeat(label+"Column", place(build.Param("count")), func() {
			part := load(memory(column, 0, width))
			for k, sum := range sums {
				sum.addProduct(broadcast(operand.Mem{Base: weights[k], Index: j, Scale: 8}), part)
			}
			build.INCQ(j)
			nextColumn(column, rows)
		})
		for k, sum := range sums {
			dst := integer("dst")
			build.MOVQ(scalar(dst, 8*k), dst)
			build.ADDQ(done, dst)
			store(memory(dst, 0, width), sum)
		}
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
		build.VMOVSD(total(sum), scalar(dst, 0))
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
