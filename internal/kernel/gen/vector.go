package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// The sizes of a YMM register, which holds four float64s, and of a ZMM one.
const narrow, wide = 32, 64

// vectorBytes is the size of the registers that are being emitted, and stride
// the distance between successive vectors in memory.
var vectorBytes, stride = narrow, narrow

// bundle is a few independent vectors, in registers or in memory. An operation
// on bundles emits one instruction for each vector, so that their latencies
// overlap. A bundle of one vector stands for any number of copies of it.
type bundle []operand.Op

func (b bundle) at(i int) operand.Op { return b[i%len(b)] }

func (b bundle) inMemory() bool { return operand.IsMem(b[0]) }

func registers(width int) bundle {
	b := make(bundle, width)
	for i := range b {
		if b[i] = build.YMM(); vectorBytes == wide {
			b[i] = build.ZMM()
		}
	}
	return b
}

// memory is width vectors in a row, from the first'th vector after base.
func memory(base register, first, width int) bundle {
	b := make(bundle, width)
	for i := range b {
		b[i] = operand.Mem{Base: base, Disp: (first + i) * stride}
	}
	return b
}

var constants = map[string]bundle{}

// bits is a vector in read-only memory with the given pattern in each lane.
func bits(pattern uint64) bundle {
	lanes := vectorBytes / 8
	name := fmt.Sprintf("c%016x_%d", pattern, lanes)
	if constants[name] == nil {
		symbol := build.GLOBL(name, build.RODATA|build.NOPTR)
		for lane := range lanes {
			build.DATA(8*lane, operand.U64(pattern))
		}
		constants[name] = bundle{symbol}
	}
	return constants[name]
}

func constant(x float64) bundle { return bits(math.Float64bits(x)) }

func broadcast(scalar operand.Mem) bundle {
	b := registers(1)
	build.VBROADCASTSD(scalar, b[0])
	return b
}

func store(dst, src bundle) {
	for i := range dst {
		build.VMOVUPD(src.at(i), dst[i])
	}
}

// clone copies b to width new registers.
func clone(b bundle, width int) bundle {
	c := registers(width)
	store(c, b)
	return c
}

// load returns b in registers.
func load(b bundle) bundle {
	if b.inMemory() {
		return clone(b, len(b))
	}
	return b
}

// shared loads a single vector that all of a wider bundle is about to use.
func shared(b bundle, width int) bundle {
	if len(b) < width {
		return load(b)
	}
	return b
}

// binary makes a function of an instruction that computes "a op b".
func binary(instruction func(...operand.Op)) func(a, b bundle) bundle {
	return func(a, b bundle) bundle {
		result := registers(max(len(a), len(b)))
		a, b = load(a), shared(b, len(result))
		for i := range result {
			instruction(b.at(i), a.at(i), result[i])
		}
		return result
	}
}

var (
	add    = binary(build.VADDPD)
	sub    = binary(build.VSUBPD)
	mul    = binary(build.VMULPD)
	div    = binary(build.VDIVPD)
	and    = binary(build.VANDPD)
	or     = binary(build.VORPD)
	addInt = binary(build.VPADDQ)
	subInt = binary(build.VPSUBQ)

	// These return their second operand if either is NaN.
	atLeast = binary(build.VMAXPD)
	atMost  = binary(build.VMINPD)

	equal = comparison(0x00)
	less  = comparison(0x11)

	shiftLeft  = shift(build.VPSLLQ)
	shiftRight = shift(build.VPSRLQ)
)

func comparison(predicate operand.U8) func(a, b bundle) bundle {
	return binary(func(ops ...operand.Op) { build.VCMPPD(predicate, ops[0], ops[1], ops[2]) })
}

func shift(instruction func(...operand.Op)) func(bundle, operand.U8) bundle {
	return func(a bundle, by operand.U8) bundle {
		result := registers(len(a))
		for i, v := range load(a) {
			instruction(by, v, result[i])
		}
		return result
	}
}

// choose is yes in the lanes where mask is set, and no in the others.
func choose(mask, yes, no bundle) bundle {
	result := registers(len(mask))
	no = load(no)
	for i := range result {
		build.VBLENDVPD(mask[i], yes.at(i), no.at(i), result[i])
	}
	return result
}

// fused makes a method of a fused multiply-add, which overwrites its receiver.
func (b bundle) fused(instruction func(...operand.Op), x, y bundle) bundle {
	x, y = load(x), shared(y, len(b))
	for i := range b {
		instruction(y.at(i), x.at(i), b[i])
	}
	return b
}

// addProduct sets b to b + x·y.
func (b bundle) addProduct(x, y bundle) bundle { return b.fused(build.VFMADD231PD, x, y) }

// subProduct sets b to b − x·y.
func (b bundle) subProduct(x, y bundle) bundle { return b.fused(build.VFNMADD231PD, x, y) }

// mulAdd sets b to b·x + y.
func (b bundle) mulAdd(x, y bundle) bundle { return b.fused(build.VFMADD213PD, x, y) }

// horner evaluates a polynomial, lowest coefficient first, in the fewest
// instructions.
func horner(x bundle, coefficients []float64) bundle {
	last := len(coefficients) - 1
	p := clone(shared(constant(coefficients[last]), len(x)), len(x))
	for i := last - 1; i >= 0; i-- {
		p.mulAdd(x, constant(coefficients[i]))
	}
	return p
}
