package simd

import (
	"math"
	"unsafe"
)

// interpreter is the pure-Go back end. Each of its instructions is a loop over
// the lanes, whose number is fixed when Go compiles it.
type interpreter struct {
	lanes     int
	routines  []routine
	constants []float64 // each in every lane
}

type vector interface {
	[1]float64 | [4]float64 | [TileLanes]float64
}

// spaces holds where each space starts, in the present row. Code.Run has checked their lengths.
type spaces [8]unsafe.Pointer

func (s *spaces) set(space Space, memory []float64) {
	s[space] = unsafe.Pointer(unsafe.SliceData(memory))
}

func (s *spaces) at(l location) unsafe.Pointer { return unsafe.Add(s[l.space%8], 8*int(l.offset)) }

// run repeats a kernel, with the tape's first row at tapeAt. The strides are in float64s.
func (e *interpreter) run(kernel, rows int, m *Memory, dataStride, tapeAt, tapeStride int) {
	var s spaces
	s.set(Frame, m.Frame)
	s.set(Argument, m.Arguments)
	s.set(constant, e.constants)
	r := &e.routines[kernel]
	e.perform(r.setup, &s, m.Frame)
	for row := range rows {
		s.set(Row, m.Data[row*dataStride:])
		s.set(Tape, m.Tape[tapeAt+row*tapeStride:])
		s[Tile] = s[Row]
		e.perform(r.body, &s, m.Frame)
	}
}

func (e *interpreter) perform(actions []action, s *spaces, frame []float64) {
	switch e.lanes {
	case 1:
		perform[[1]float64](actions, s, frame)
	case 4:
		perform[[4]float64](actions, s, frame)
	default:
		perform[[TileLanes]float64](actions, s, frame)
	}
}

func perform[V vector](actions []action, s *spaces, frame []float64) {
	for i := 0; i < len(actions); i++ {
		in := &actions[i]
		if in.op == opStore {
			*follow[V](s, in.result, frame) = *follow[V](s, in.args[0], frame)
			continue
		}
		result, a, b, c := (*V)(s.at(in.result)), s.at(in.args[0]), (*V)(s.at(in.args[1])), (*V)(s.at(in.args[2]))
		switch {
		case in.paired:
			i++
			next := &actions[i]
			addTwoProducts((*V)(s.at(next.result)), c, *(*float64)(a), b, *(*float64)(s.at(next.args[0])), (*V)(s.at(next.args[1])))
		case in.scalar:
			applyScalar(in.op, result, *(*float64)(a), b, c)
		default:
			apply(in.op, result, (*V)(a), b, c)
		}
	}
}

// follow is at for a location that may be Indirect.
func follow[V vector](s *spaces, l location, frame []float64) (v *V) {
	if l.space != Indirect {
		return (*V)(s.at(l))
	}
	var lanes V
	slot := int(*(*uint64)(s.at(location{Row, l.offset})))
	return (*V)(unsafe.Pointer(&frame[slot*len(lanes):][:len(lanes)][0]))
}

// takesScalar reports that applyScalar has o. Its first two arguments commute.
func (o op) takesScalar() bool {
	return o == opAdd || o == opMul || o == opMulAdd || o == opMulSub || o == opNegMulAdd
}

// addTwoProducts is two scalar opMulAdds: r = (c + a×x) + b×y.
func addTwoProducts[V vector](r, c *V, a float64, x *V, b float64, y *V) {
	_, _, _, _ = (*r)[0], (*c)[0], (*x)[0], (*y)[0] // so that the loop does not check for nil
	for k := 0; k < len(*r); k += 4 {
		(*r)[k] = math.FMA(b, (*y)[k], math.FMA(a, (*x)[k], (*c)[k]))
		(*r)[k+1] = math.FMA(b, (*y)[k+1], math.FMA(a, (*x)[k+1], (*c)[k+1]))
		(*r)[k+2] = math.FMA(b, (*y)[k+2], math.FMA(a, (*x)[k+2], (*c)[k+2]))
		(*r)[k+3] = math.FMA(b, (*y)[k+3], math.FMA(a, (*x)[k+3], (*c)[k+3]))
	}
}

// applyScalar is apply with the same a in each of at least four lanes.
func applyScalar[V vector](o op, r *V, a float64, b, c *V) {
	_, _, _ = (*r)[0], (*b)[0], (*c)[0]
	switch n := len(*r); o {
	case opLoad:
		for k := range n {
			(*r)[k] = a
		}
	case opAdd:
		for k := range n {
			(*r)[k] = a + (*b)[k]
		}
	case opMul:
		for k := range n {
			(*r)[k] = a * (*b)[k]
		}
	case opNegMulAdd:
		a = -a
		fallthrough
	case opMulAdd:
		for k := 0; k < n; k += 4 {
			(*r)[k] = math.FMA(a, (*b)[k], (*c)[k])
			(*r)[k+1] = math.FMA(a, (*b)[k+1], (*c)[k+1])
			(*r)[k+2] = math.FMA(a, (*b)[k+2], (*c)[k+2])
			(*r)[k+3] = math.FMA(a, (*b)[k+3], (*c)[k+3])
		}
	case opMulSub:
		for k := range n {
			(*r)[k] = math.FMA(a, (*b)[k], -(*c)[k])
		}
	}
}

// apply is the definition of each primitive that the interpreter meets.
func apply[V vector](o op, r, a, b, c *V) {
	_, _, _, _ = (*r)[0], (*a)[0], (*b)[0], (*c)[0]
	switch n := len(*r); o {
	case opLoad:
		*r = *a
	case opAdd:
		for k := range n {
			(*r)[k] = (*a)[k] + (*b)[k]
		}
	case opSub:
		for k := range n {
			(*r)[k] = (*a)[k] - (*b)[k]
		}
	case opMul:
		for k := range n {
			(*r)[k] = (*a)[k] * (*b)[k]
		}
	case opDiv:
		for k := range n {
			(*r)[k] = (*a)[k] / (*b)[k]
		}
	case opMulAdd:
		for k := 0; k < n; k += 4 {
			(*r)[k] = math.FMA((*a)[k], (*b)[k], (*c)[k])
			if n > 1 {
				(*r)[k+1] = math.FMA((*a)[k+1], (*b)[k+1], (*c)[k+1])
				(*r)[k+2] = math.FMA((*a)[k+2], (*b)[k+2], (*c)[k+2])
				(*r)[k+3] = math.FMA((*a)[k+3], (*b)[k+3], (*c)[k+3])
			}
		}
	case opMulSub:
		for k := range n {
			(*r)[k] = math.FMA((*a)[k], (*b)[k], -(*c)[k])
		}
	case opNegMulAdd:
		for k := range n {
			(*r)[k] = math.FMA(-(*a)[k], (*b)[k], (*c)[k])
		}
	case opSqrt:
		for k := range n {
			(*r)[k] = math.Sqrt((*a)[k])
		}
	case opFloor:
		for k := range n {
			(*r)[k] = math.Floor((*a)[k])
		}
	case opScale:
		for k := range n {
			(*r)[k] = scale((*a)[k], (*b)[k]+rounder)
		}
	case opExp:
		expLanes(r, a)
	case opLog:
		logLanes(r, a)
	default:
		applyToBits(o, bitsOf(r), bitsOf(a), bitsOf(b), bitsOf(c))
	}
}

func bitsOf[V vector](v *V) []uint64 { return unsafe.Slice((*uint64)(unsafe.Pointer(v)), len(*v)) }

func applyToBits(o op, r, a, b, c []uint64) {
	a, b, c = a[:len(r)], b[:len(r)], c[:len(r)]
	switch o {
	case opMin:
		for k := range r {
			r[k] = b[k] ^ (a[k]^b[k])&mask(math.Float64frombits(a[k]) < math.Float64frombits(b[k]))
		}
	case opMax:
		for k := range r {
			r[k] = b[k] ^ (a[k]^b[k])&mask(math.Float64frombits(a[k]) > math.Float64frombits(b[k]))
		}
	case opLess:
		for k := range r {
			r[k] = mask(math.Float64frombits(a[k]) < math.Float64frombits(b[k]))
		}
	case opLessEq:
		for k := range r {
			r[k] = mask(math.Float64frombits(a[k]) <= math.Float64frombits(b[k]))
		}
	case opEqual:
		for k := range r {
			r[k] = mask(math.Float64frombits(a[k]) == math.Float64frombits(b[k]))
		}
	case opSelect:
		for k := range r {
			r[k] = a[k]&b[k] | c[k]&^a[k]
		}
	case opAnd:
		for k := range r {
			r[k] = a[k] & b[k]
		}
	case opAndNot:
		for k := range r {
			r[k] = b[k] &^ a[k]
		}
	case opOr:
		for k := range r {
			r[k] = a[k] | b[k]
		}
	case opXor:
		for k := range r {
			r[k] = a[k] ^ b[k]
		}
	default:
		panic("simd: the interpreter lacks an operation")
	}
}

func mask(holds bool) (bits uint64) {
	if holds {
		bits = math.MaxUint64
	}
	return bits
}
