package main

import "github.com/mmcloughlin/avo/build"

var lessOrEqual = comparison(0x12)

func within() {
	function("withinAVX2", "func(x, lower, upper []float64) uint32", "is Within for whole groups of four, with a bit for each lane.")
	x, rows := slice("x")
	lower, upper := address("lower"), address("upper")
	all := load(bits(1<<64 - 1))
	overRows(rows, []register{x, lower, upper}, func(_ string, width int) {
		value := load(memory(x, 0, width))
		for _, inside := range and(lessOrEqual(memory(lower, 0, width), value), lessOrEqual(value, memory(upper, 0, width))) {
			build.VANDPD(inside, all[0], all[0])
		}
	})
	lanes := build.GP32()
	build.VMOVMSKPD(all[0], lanes)
	build.Store(lanes, build.ReturnIndex(0))
	finish()
}
