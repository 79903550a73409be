package simd

import (
	"encoding/binary"
	"math/bits"
)

// x86 encodes AVX2 or AVX-512, as volume 2 of Intel's Software Developer's
// Manual describes them.
type x86 struct {
	code         []byte
	start        int // of the present kernel
	lanes, width int
	evex         bool // AVX-512's encoding, which also has 32 registers of 4 lanes
	indexed      int  // 1 + the column whose slot rax holds, or 0
}

// General registers, as call_amd64.s fills them. r8 counts the rows.
const (
	rax = 0
	rcx = 1 // arguments
	rdx = 2 // tape
	rbx = 3 // constants
	rsi = 6 // data
	rdi = 7 // frame
)

// spareRegister is the last of AVX-512's vector registers, which the encoder keeps for itself.
const spareRegister = 31

var x86Bases = [...]byte{Frame: rdi, Tape: rdx, Tile: rsi, Indirect: rdi, Row: rsi, Argument: rcx, constant: rbx}

// opcode is an instruction's map (1 for 0F, 2 for 0F38, 3 for 0F3A) and byte.
type opcode struct{ table, code byte }

var (
	x86Binary = [opExponent + 1]opcode{
		opAdd: {1, 0x58}, opMul: {1, 0x59}, opSub: {1, 0x5C}, opMin: {1, 0x5D}, opDiv: {1, 0x5E}, opMax: {1, 0x5F},
		opAnd: {1, 0x54}, opAndNot: {1, 0x55}, opOr: {1, 0x56}, opXor: {1, 0x57}, opAddBits: {1, 0xD4}, opScale: {2, 0x2C},
	}
	// The forms that end in 132. Those in 213 and 231 are 0x10 and 0x20 higher.
	x86Fused      = [opExponent + 1]byte{opMulAdd: 0x98, opMulSub: 0x9A, opNegMulAdd: 0x9C}
	x86Predicates = [opExponent + 1]byte{opEqual: 0x00, opLess: 0x11, opLessEq: 0x12}

	vmovupdLoad, vmovupdStore = opcode{1, 0x10}, opcode{1, 0x11}
	vsqrtpd, vcmppd, vpshiftq = opcode{1, 0x51}, opcode{1, 0xC2}, opcode{1, 0x73}
	vbroadcastsd, vgetexppd   = opcode{2, 0x19}, opcode{2, 0x42}
	vpmovm2q                  = opcode{2, 0x38}
	vroundpd, vpternlogq      = opcode{3, 0x09}, opcode{3, 0x25}
	vgetmantpd, vblendvpd     = opcode{3, 0x26}, opcode{3, 0x4B}
)

func (o op) commutes() bool {
	return o == opAdd || o == opMul || o == opAnd || o == opOr || o == opXor || o == opAddBits
}

func (e *x86) registers() int {
	if e.evex {
		return spareRegister
	}
	return 16
}

func (e *x86) readsMemory(o op, i int, m operand) bool {
	if m.space.scalar() && !e.evex {
		return false
	}
	return x86Fused[o] != 0 || o.commutes() || i == 1 && (x86Binary[o] != opcode{} || opLess <= o && o <= opEqual)
}

func (e *x86) overwrites(o op) []int {
	switch {
	case x86Fused[o] != 0:
		return addendFirst
	case o == opSelect && e.evex:
		return anyArgument[:1]
	case o == opExponent:
		return nil
	}
	return anyArgument
}

func (e *x86) move(to, from operand) {
	switch {
	case to.register == inMemory:
		e.emit(vmovupdStore, from.register, 0, to)
	case from.register == inMemory && from.space.scalar():
		e.emit(vbroadcastsd, to.register, 0, from)
	case to != from:
		e.emit(vmovupdLoad, to.register, 0, from)
	}
}

func (e *x86) compute(o op, result int, args []operand) {
	const (
		roundDown     = 0x09 // without raising the inexact flag
		firstChooses  = 0xCA // the truth table of a ? b : c
		threeQuarters = 0x0F // a mantissa in [¾, 3/2), and NaN for a negative number
		left, right   = 6, 2 // the kinds of vpshiftq
		maskRegister  = 1
	)
	switch a := args[0]; o {
	case opMulAdd, opMulSub, opNegMulAdd:
		e.fused(x86Fused[o], result, a, args[1], args[2])
	case opSqrt:
		e.emit(vsqrtpd, result, 0, a)
	case opFloor:
		e.emit(vroundpd, result, 0, a, roundDown)
	case opToExponent:
		e.emit(vpshiftq, left, result, a, fractionBits)
	case opOfExponent:
		e.emit(vpshiftq, right, result, a, fractionBits)
	case opMantissa:
		e.emit(vgetmantpd, result, 0, a, threeQuarters)
	case opExponent:
		// vgetexppd suits a mantissa in [1, 2). Ours has 1 more where it is below 1.
		e.emit(vgetexppd, result, 0, a)
		e.emit(vgetexppd, spareRegister, 0, args[1])
		e.emit(x86Binary[opSub], result, result, register(spareRegister))
	case opLess, opLessEq, opEqual:
		if !e.evex {
			e.emit(vcmppd, result, a.register, args[1], x86Predicates[o])
			break
		}
		e.emit(vcmppd, maskRegister, a.register, args[1], x86Predicates[o])
		e.emit(vpmovm2q, result, 0, register(maskRegister))
	case opSelect:
		if !e.evex {
			e.emit(vblendvpd, result, args[2].register, args[1], byte(a.register<<4))
			break
		}
		e.move(register(result), a)
		e.emit(vpternlogq, result, args[1].register, args[2], firstChooses)
	default:
		b := args[1]
		if a.register == inMemory {
			a, b = b, a
		}
		e.emit(x86Binary[o], result, a.register, b)
	}
}

// fused writes a×b ± c in the form that overwrites the right argument.
func (e *x86) fused(form132 byte, result int, a, b, c operand) {
	if a.register == inMemory || b.register == result {
		a, b = b, a
	}
	switch {
	case a.register != result:
		e.move(register(result), c)
		e.emit(opcode{2, form132 + 0x20}, result, a.register, b)
	case b.register == inMemory:
		e.emit(opcode{2, form132}, result, c.register, b)
	default:
		e.emit(opcode{2, form132 + 0x10}, result, b.register, c)
	}
}

// emit writes one vector instruction, with its registers in ModRM.reg and vvvv.
func (e *x86) emit(o opcode, reg, vvvv int, rm operand, immediate ...byte) {
	const prefix66, prefixF3 = 1, 2
	memory := rm.register == inMemory
	if memory && rm.space == Indirect && e.indexed != 1+rm.column {
		e.indexed = 1 + rm.column
		e.code = append(e.code, 0x48, 0x8B) // mov rax, [rsi + 8 column]
		e.address(rax, operand{space: Row, offset: rm.column}, 1)
		e.code = append(e.code, 0x48, 0xC1, 0xE0, byte(bits.TrailingZeros(uint(8*e.lanes)))) // shl rax, …
	}
	// The high bits of register numbers are stored inverted.
	inverted := func(r, bit, to int) byte { return byte(^r>>bit&1) << to }
	last, scale := max(rm.register, 0), 1
	second := byte(^vvvv&15)<<3 | prefix66
	if e.evex {
		if o == vpmovm2q {
			second ^= prefix66 | prefixF3
		}
		third := byte(e.width/4)<<5 | inverted(vvvv, 4, 3)
		if scale = 8 * e.width; memory && rm.space.scalar() {
			if scale = 8; o != vbroadcastsd {
				third |= 1 << 4
			}
		}
		first := inverted(reg, 3, 7) | inverted(last, 4, 6) | inverted(last, 3, 5) | inverted(reg, 4, 4) | o.table
		e.code = append(e.code, 0x62, first, 1<<7|second|1<<2, third, o.code)
	} else if o.table == 1 && last < 8 {
		e.code = append(e.code, 0xC5, inverted(reg, 3, 7)|second|1<<2, o.code) // the short form of what follows
	} else {
		if o.table == 2 && o != vbroadcastsd {
			second |= 1 << 7 // W picks the fused operations on float64s
		}
		e.code = append(e.code, 0xC4, inverted(reg, 3, 7)|1<<6|inverted(last, 3, 5)|o.table, second|1<<2, o.code)
	}
	if memory {
		e.address(reg, rm, scale)
	} else {
		e.code = append(e.code, 0xC0|byte(reg&7)<<3|byte(last&7))
	}
	e.code = append(e.code, immediate...)
}

// address writes ModRM and what follows it. A short displacement counts in
// units of scale bytes.
func (e *x86) address(reg int, m operand, scale int) {
	const short, long, withIndex = 0x40, 0x80, 4
	displacement, mode := 8*m.offset, byte(long)
	if displacement/scale <= 127 {
		mode = short
	}
	if mode |= byte(reg&7) << 3; m.space == Indirect {
		e.code = append(e.code, mode|withIndex, rax<<3|x86Bases[m.space])
	} else {
		e.code = append(e.code, mode|x86Bases[m.space])
	}
	if mode&short != 0 {
		e.code = append(e.code, byte(displacement/scale))
	} else {
		e.append32(displacement)
	}
}

func (e *x86) append32(v int) { e.code = binary.LittleEndian.AppendUint32(e.code, uint32(v)) }

func (e *x86) endLoop(dataStride, tapeStride int) {
	e.code = append(e.code, 0x48, 0x81, 0xC0|rsi) // add rsi, …
	e.append32(8 * dataStride)
	e.code = append(e.code, 0x48, 0x81, 0xC0|rdx) // add rdx, …
	e.append32(8 * tapeStride)
	e.code = append(e.code, 0x49, 0xFF, 0xC8, 0x0F, 0x85) // dec r8; jnz …
	e.append32(e.start - len(e.code) - 4)
	e.code = append(e.code, 0xC3) // ret
	for len(e.code)%cacheLine != 0 {
		e.code = append(e.code, 0xCC) // int3
	}
	e.start, e.indexed = len(e.code), 0
}

func (e *x86) bytes() []byte { return e.code }
