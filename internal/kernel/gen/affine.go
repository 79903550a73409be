package main

import "github.com/mmcloughlin/avo/build"

func affine() {
	function("affineAVX2", "func(dst, weights []float64, columns [][]float64, intercept *float64)", "is Affine for whole groups of four points.")
	dst, points := slice("dst")
	offset := build.GP64()
	build.XORQ(offset, offset)
	// Each sum is a chain of dependent steps, so many run at once.
	overRowsBy([]int{8, 4, 1}, points, []register{dst, offset}, func(label string, width int) {
		weight, count := slice("weights")
		header := address("columns")
		sum := clone(broadcast(scalar(integer("intercept"), 0)), width)
		repeat(label+"Column", count, func() {
			column := copyOf(offset)
			build.ADDQ(scalar(header, 0), column)
			advanceBytes(header, sliceBytes)
			sum.addProduct(nextScalar(weight), memory(column, 0, width))
		})
		store(memory(dst, 0, width), sum)
	})
	finish()
}

func product() {
	function("mulAVX2", "func(dst, x, y []float64)", "is Mul for whole groups of four elements.")
	dst, count := slice("dst")
	x, y := address("x"), address("y")
	overRows(count, []register{dst, x, y}, func(_ string, width int) {
		store(memory(dst, 0, width), mul(load(memory(x, 0, width)), memory(y, 0, width)))
	})
	finish()
}
