package main

import "github.com/mmcloughlin/avo/build"

// sliceBytes is the size of a slice's header, which starts with its address.
const sliceBytes = 24

// nextScalar broadcasts the float64 at pointer, and moves past it.
func nextScalar(pointer register) bundle {
	value := broadcast(scalar(pointer, 0))
	advanceBytes(pointer, 8)
	return value
}

func zeros(width int) bundle { return clone(load(constant(0)), width) }

func distances() {
	function("distancesAVX2", "func(dst []float64, columns [][]float64, centre, lower, scratch []float64)", "is Distances for whole groups of four points.")
	dst, points := slice("dst")
	offset := build.GP64()
	build.XORQ(offset, offset)
	overRows(points, []register{dst, offset}, func(label string, width int) {
		header, count := slice("columns")
		centre, element, end := address("centre"), address("lower"), address("scratch")
		sum, length := zeros(width), build.GP64()
		build.XORQ(length, length)
		repeat(label+"Row", count, func() {
			column := copyOf(offset)
			build.ADDQ(scalar(header, 0), column)
			advanceBytes(header, sliceBytes)
			store(memory(end, 0, width), sub(memory(column, 0, width), nextScalar(centre)))
			advance(end, width)
			build.INCQ(length)

			centred, whitened := address("scratch"), zeros(width)
			repeat(label+"Term", length, func() {
				whitened.addProduct(nextScalar(element), memory(centred, 0, width))
				advance(centred, width)
			})
			sum.addProduct(whitened, whitened)
		})
		store(memory(dst, 0, width), sum)
	})
	finish()
}
