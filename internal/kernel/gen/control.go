package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// register is a general-purpose register.
type register = reg.Register

// function starts an assembly function whose arguments do not escape.
func function(name, signature, doc string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
	build.Doc(name + " " + doc)
}

// slice loads the address and the length of a slice argument.
func slice(name string) (base, length register) {
	return address(name), build.Load(build.Param(name).Len(), build.GP64())
}

func address(name string) register {
	return build.Load(build.Param(name).Base(), build.GP64())
}

func integer(name string) register { return build.Load(build.Param(name), build.GP64()) }

// repeat emits body in a loop that runs count times, which may be none. It
// leaves count unchanged.
func repeat(label string, count operand.Op, body func()) {
	left := build.GP64()
	build.MOVQ(count, left)
	build.TESTQ(left, left)
	build.JZ(operand.LabelRef(label + "Done"))
	build.Label(label)
	body()
	build.DECQ(left)
	build.JNZ(operand.LabelRef(label))
	build.Label(label + "Done")
}

// overRows emits body for each whole group of four rows, several groups at a
// time while it can, and advances the pointers past them.
func overRows(rows register, pointers []register, body func(label string, width int)) {
	overRowsBy([]int{4, 1}, rows, pointers, body)
}

// overRowsBy is overRows with the numbers of groups to try, from most to fewest.
func overRowsBy(widths []int, rows register, pointers []register, body func(label string, width int)) {
	left := copyOf(rows)
	for _, width := range widths {
		label := fmt.Sprint("by", width)
		build.Label(label)
		build.CMPQ(left, operand.U8(4*width))
		build.JL(operand.LabelRef(label + "Done"))
		body(label, width)
		for _, p := range pointers {
			advance(p, width)
		}
		build.SUBQ(operand.U8(4*width), left)
		build.JMP(operand.LabelRef(label))
		build.Label(label + "Done")
	}
}

// advance moves a pointer on by some vectors.
func advance(pointer register, vectors int) { advanceBytes(pointer, vectors*stride) }

func advanceBytes(pointer register, bytes int) { build.ADDQ(operand.U32(bytes), pointer) }

// scalar is the eight bytes at an offset from a pointer.
func scalar(pointer register, offset int) operand.Mem {
	return operand.Mem{Base: pointer, Disp: offset}
}

func copyOf(r register) register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}
