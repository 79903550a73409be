package simd

import (
	"encoding/binary"
	"math/bits"
)

// neon encodes the vector instructions of 64-bit Arm, on two lanes each, as the
// Arm Architecture Reference Manual describes them.
type neon struct {
	code  []byte
	start int // of the present kernel
	lanes int
}

// General registers, as call_arm64.s fills them.
const (
	xFrame = iota
	xData
	xTape
	xRows
	xConstants
	xArguments
	xAddress // scratch
	xSlot    // scratch
)

var neonBases = [...]int{Frame: xFrame, Tape: xTape, Tile: xData, Indirect: xFrame, Row: xData, Argument: xArguments, constant: xConstants}

const (
	fmla, fmls, fneg     = 0x4E60CC00, 0x4EE0CC00, 0x6EE0F800
	fcmge, fcmgt         = 0x6E60E400, 0x6EE0E400
	bic, bsl, orr        = 0x4E601C00, 0x6E601C00, 0x4EA01C00
	ldrQ, strQ           = 0x3DC00000, 0x3D800000
	ld1r, ldrX           = 0x4D40CC00, 0xF9400000
	addX, subX, addSmall = 0x8B000000, 0xCB000000, 0x91000000
	movz, movkHigh       = 0xD2800000, 0xF2A00000

	maxImmediate = 1<<12 - 1
)

// neonDirect holds the operations that are one instruction, with the arguments in order.
var neonDirect = [opExponent + 1]uint32{
	opAdd: 0x4E60D400, opSub: 0x4EE0D400, opMul: 0x6E60DC00, opDiv: 0x6E60FC00, opSqrt: 0x6EE1F800, opFloor: 0x4E619800,
	opEqual: 0x4E60E400, opAnd: 0x4E201C00, opOr: orr, opXor: 0x6E201C00, opAddBits: 0x4EE08400,
	opToExponent: 0x4F005400 | (64+fractionBits)<<16, opOfExponent: 0x6F000400 | (128-fractionBits)<<16,
}

func (e *neon) registers() int { return 32 }

func (e *neon) readsMemory(op, int, operand) bool { return false }

func (e *neon) overwrites(o op) []int {
	switch o {
	case opMulAdd, opNegMulAdd:
		return anyArgument[2:]
	case opSelect:
		return anyArgument[:1]
	case opMulSub, opMin, opMax:
		return nil
	}
	return anyArgument
}

// emit writes an instruction with the registers Rd, Rn and Rm.
func (e *neon) emit(code uint32, d, n, m int) {
	e.code = binary.LittleEndian.AppendUint32(e.code, code|uint32(m<<16|n<<5|d))
}

// advance sets the general register to, to the register from plus some float64s.
func (e *neon) advance(to, from, offset int) {
	size, code := uint32(8*offset), uint32(addX)
	if offset < 0 {
		size, code = -size, subX
	} else if size <= maxImmediate {
		e.emit(addSmall|size<<10, to, from, 0)
		return
	}
	e.emit(movz|size&0xFFFF<<5, xAddress, 0, 0)
	e.emit(movkHigh|size>>16<<5, xAddress, 0, 0)
	e.emit(code, to, from, xAddress)
}

func (e *neon) move(to, from operand) {
	code, r, m := uint32(ldrQ), to.register, from
	if to.register == inMemory {
		code, r, m = strQ, from.register, to
	} else if from.register != inMemory {
		if to != from {
			e.emit(orr, r, from.register, from.register)
		}
		return
	}
	base := neonBases[m.space]
	if m.space == Indirect {
		e.advance(xSlot, xData, m.column)
		e.emit(ldrX, xSlot, xSlot, 0)
		e.emit(addX|uint32(bits.TrailingZeros(uint(8*e.lanes)))<<10, xSlot, xFrame, xSlot)
		base = xSlot
	}
	switch vectors := m.offset / 2; {
	case m.space.scalar():
		e.advance(xAddress, base, m.offset)
		e.emit(ld1r, r, xAddress, 0)
	case vectors <= maxImmediate:
		e.emit(code|uint32(vectors)<<10, r, base, 0)
	default:
		e.advance(xAddress, base, m.offset)
		e.emit(code, r, xAddress, 0)
	}
}

func (e *neon) compute(o op, result int, args []operand) {
	var r [3]int
	for i, arg := range args {
		r[i] = arg.register
	}
	switch a, b := r[0], r[1]; o {
	case opMulAdd:
		e.move(register(result), args[2])
		e.emit(fmla, result, a, b)
	case opNegMulAdd:
		e.move(register(result), args[2])
		e.emit(fmls, result, a, b)
	case opMulSub:
		e.emit(fneg, result, r[2], 0)
		e.emit(fmla, result, a, b)
	case opMin: // NEON's own fmin and fmax treat NaN and zeros differently
		e.emit(fcmgt, result, b, a)
		e.emit(bsl, result, a, b)
	case opMax:
		e.emit(fcmgt, result, a, b)
		e.emit(bsl, result, a, b)
	case opLess:
		e.emit(fcmgt, result, b, a)
	case opLessEq:
		e.emit(fcmge, result, b, a)
	case opAndNot:
		e.emit(bic, result, b, a)
	case opSelect:
		e.move(register(result), args[0])
		e.emit(bsl, result, b, r[2])
	default:
		e.emit(neonDirect[o], result, a, b)
	}
}

func (e *neon) endLoop(dataStride, tapeStride int) {
	const subsOne, skipNextIfZero, branch, ret = 0xF1000400, 0x54000040, 0x14000000, 0xD65F03C0
	e.advance(xData, xData, dataStride)
	e.advance(xTape, xTape, tapeStride)
	e.emit(subsOne, xRows, xRows, 0)
	e.emit(skipNextIfZero, 0, 0, 0)
	e.emit(branch|uint32((e.start-len(e.code))/4)&(1<<26-1), 0, 0, 0)
	e.emit(ret, 0, 0, 0)
	e.start = len(e.code)
}

func (e *neon) bytes() []byte { return e.code }
