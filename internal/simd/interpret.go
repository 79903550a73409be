package simd

import "math"

// interpreter is the pure-Go back end. Its registers are the frame's last slots.
type interpreter struct {
	lanes   int
	kernels [][]action
	pending []action
}

// action is one instruction. A move has its memory in m, and its register in result.
type action struct {
	op              op
	result, a, b, c int32 // offsets among the registers
	m               operand
}

const interpreterRegisters = 64

func (e *interpreter) registers() int { return interpreterRegisters }

func (e *interpreter) readsMemory(op, int, operand) bool { return false }

func (e *interpreter) overwrites(op) []int { return anyArgument }

func (e *interpreter) move(to, from operand) {
	if to.register == inMemory {
		e.pending = append(e.pending, action{op: opStore, result: int32(from.register * e.lanes), m: to})
	} else {
		e.pending = append(e.pending, action{op: opLoad, result: int32(to.register * e.lanes), m: from})
	}
}

func (e *interpreter) compute(o op, result int, args []operand) {
	var r [3]int32
	for i, arg := range args {
		r[i] = int32(arg.register * e.lanes)
	}
	e.pending = append(e.pending, action{op: o, result: int32(result * e.lanes), a: r[0], b: r[1], c: r[2]})
}

func (e *interpreter) endLoop(int, int) { e.kernels, e.pending = append(e.kernels, e.pending), nil }

// row runs a kernel once. The spaces start at the present row.
func (e *interpreter) row(kernel int, spaces *[constant + 1][]float64, registers []float64) {
	n := e.lanes
	for i := range e.kernels[kernel] {
		in := &e.kernels[kernel][i]
		result := registers[in.result:][:n]
		if in.op > opStore {
			apply(in.op, result, registers[in.a:], registers[in.b:], registers[in.c:])
			continue
		}
		memory := spaces[in.m.space][in.m.offset:]
		if in.m.space == Indirect {
			memory = memory[int(math.Float64bits(spaces[Row][in.m.column]))*n:]
		}
		switch {
		case in.op == opStore:
			copy(memory, result)
		case in.m.space.scalar():
			for k := range result {
				result[k] = memory[0]
			}
		default:
			copy(result, memory)
		}
	}
}

// apply is the definition of each primitive.
func apply(o op, result, a, b, c []float64) {
	a, b, c = a[:len(result)], b[:len(result)], c[:len(result)]
	switch o {
	case opAdd:
		for k := range result {
			result[k] = a[k] + b[k]
		}
	case opSub:
		for k := range result {
			result[k] = a[k] - b[k]
		}
	case opMul:
		for k := range result {
			result[k] = a[k] * b[k]
		}
	case opDiv:
		for k := range result {
			result[k] = a[k] / b[k]
		}
	case opMulAdd:
		for k := range result {
			result[k] = math.FMA(a[k], b[k], c[k])
		}
	case opMulSub:
		for k := range result {
			result[k] = math.FMA(a[k], b[k], -c[k])
		}
	case opNegMulAdd:
		for k := range result {
			result[k] = math.FMA(-a[k], b[k], c[k])
		}
	case opSqrt:
		for k := range result {
			result[k] = math.Sqrt(a[k])
		}
	case opFloor:
		for k := range result {
			result[k] = math.Floor(a[k])
		}
	default:
		for k := range result {
			result[k] = math.Float64frombits(applyToBits(o, a[k], b[k], c[k]))
		}
	}
}

func applyToBits(o op, x, y, z float64) uint64 {
	a, b, c := math.Float64bits(x), math.Float64bits(y), math.Float64bits(z)
	switch o {
	case opMin:
		return b ^ (a^b)&mask(x < y)
	case opMax:
		return b ^ (a^b)&mask(x > y)
	case opLess:
		return mask(x < y)
	case opLessEq:
		return mask(x <= y)
	case opEqual:
		return mask(x == y)
	case opSelect:
		return a&b | c&^a
	case opAnd:
		return a & b
	case opAndNot:
		return b &^ a
	case opOr:
		return a | b
	case opXor:
		return a ^ b
	case opAddBits:
		return a + b
	case opToExponent:
		return a << fractionBits
	case opOfExponent:
		return a >> fractionBits
	}
	panic("simd: the interpreter was given an operation that is not portable")
}

func mask(holds bool) uint64 {
	if holds {
		return math.MaxUint64
	}
	return 0
}
