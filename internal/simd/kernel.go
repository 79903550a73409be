// Package simd compiles straight runs of vector arithmetic to machine code at
// run time, with no cgo.
//
// A Kernel is a list of primitive operations, each applied to every lane, and
// is repeated for a number of rows. No operation mixes lanes. Each is rounded
// as IEEE 754 prescribes, and exp, log and the rest are built from them. So
// AVX-512, AVX2, NEON and the pure-Go interpreter give the same bits, except
// for which NaN they give. The build tag purego leaves only the interpreter.
package simd

import (
	"math"
	"math/bits"
	"slices"
)

type op uint8

const (
	opLoad op = iota + 1
	opStore
	opAdd
	opSub
	opMul
	opDiv
	opSqrt
	opFloor
	opMulAdd    // a×b + c, rounded once
	opMulSub    // a×b − c
	opNegMulAdd // c − a×b
	opMin       // a if a < b, and otherwise b
	opMax       // a if a > b, and otherwise b
	opLess      // comparisons give a mask: all bits set, or none
	opLessEq
	opEqual
	opSelect // b where the mask a is set, and otherwise c
	opAnd
	opAndNot // b without a's bits
	opOr
	opXor

	// Only Kernel.portable makes these.
	opAddBits    // as 64-bit integers
	opToExponent // shift left by fractionBits
	opOfExponent // shift right by fractionBits

	// Only AVX-512 has these. Elsewhere they are built from the others.
	opScale    // a × 2ᵇ, for a near 1 and a whole b within ±1100
	opMantissa // a/2ᵏ in [¾, 3/2)
	opExponent // the k of a, given its mantissa b: −Inf for 0, NaN below, and +Inf for +Inf

	// Only the interpreter has these: see Kernel.wholes.
	opExp
	opLog
)

const fractionBits = 52

// Space is a part of the memory that a kernel can reach.
type Space uint8

// The spaces. Those that hold scalars give the same value in every lane.
const (
	Frame    Space = iota // vectors
	Tape                  // vectors, in the present row of the tape
	Tile                  // vectors of TileLanes values, in the present row of the data
	Indirect              // the vector of the frame that SlotNumber names in the present row of the data
	Row                   // scalars, in the present row of the data
	Argument              // scalars
	constant              // scalars
)

// TileLanes is the number of lanes in a Tile. Code with fewer takes it in parts.
const TileLanes = 16

func (s Space) scalar() bool { return s >= Row }

// SlotNumber returns the data that make an Indirect address mean Frame's slot i.
func SlotNumber(i int) float64 { return math.Float64frombits(uint64(i)) }

// Address is a numbered slot in a space.
type Address struct {
	Space Space
	Slot  int
}

// Further returns a's address the given number of scalars further on in the data.
// Only addresses in the data move.
func (a Address) Further(scalars int) Address {
	switch a.Space {
	case Row, Indirect:
		a.Slot += scalars
	case Tile:
		a.Slot += scalars / TileLanes
	}
	return a
}

// Value is the result of one of a kernel's operations. Zero means none.
type Value int32

type instruction struct {
	args  [3]Value
	slot  int32
	op    op
	space Space
	_     [2]byte
}

// Kernel is the body of a loop over rows. An operation that is asked for twice
// is done once, so a load never sees the row's own store to that address. The
// zero Kernel is empty.
type Kernel struct {
	// DataStride and TapeStride are the scalars in a row of data, and the
	// vectors in a row of tape.
	DataStride, TapeStride int

	// Rewinds makes the kernel take the tape's rows from last to first.
	Rewinds bool

	code []instruction // Value v is made by code[v-1]
	// known is a hash table of the values, with linear probing. A map would take half the time to compile.
	known     []Value
	constants []float64
	numbered  map[uint64]Value // the constants, by their bits

	// wholes has a single instruction for each value that is a function, built from many.
	wholes map[Value]instruction
}

// Len returns the number of operations.
func (k *Kernel) Len() int { return len(k.code) }

func (k *Kernel) add(in instruction) Value {
	if 2*len(k.code) >= len(k.known) {
		k.reserve(2*len(k.code) + 16)
	}
	v := k.find(in)
	if *v == 0 {
		k.code = append(k.code, in)
		*v = Value(len(k.code))
	}
	return *v
}

// reserve makes room for count instructions in all.
func (k *Kernel) reserve(count int) {
	k.code, k.known = slices.Grow(k.code, count-len(k.code)), make([]Value, 1<<bits.Len(uint(2*count-1)))
	for i, in := range k.code {
		*k.find(in) = Value(i + 1)
	}
}

// find returns the place in known that has the value of an instruction, or is free for it.
func (k *Kernel) find(in instruction) *Value {
	const golden = 0x9e3779b97f4a7c15 // Fibonacci hashing
	hash := uint64(in.op)<<8 | uint64(in.space) | uint64(in.slot)<<16
	for _, arg := range in.args {
		hash = (hash + uint64(arg)) * golden
	}
	for at := hash >> 32; ; at++ {
		if v := &k.known[at&uint64(len(k.known)-1)]; *v == 0 || k.code[*v-1] == in {
			return v
		}
	}
}

func (k *Kernel) do(o op, args ...Value) Value {
	in := instruction{op: o}
	copy(in.args[:], args)
	return k.add(in)
}

// whole records that v is the function o of x, and returns v.
func (k *Kernel) whole(o op, x, v Value) Value {
	if k.wholes == nil {
		k.wholes = map[Value]instruction{}
	}
	k.wholes[v] = instruction{op: o, args: [3]Value{x}}
	return v
}

// Load returns the value that a slot has at the start of the row. An Indirect
// slot is read when its value is first used, so it sees earlier stores that
// reached it through another column.
func (k *Kernel) Load(a Address) Value {
	return k.add(instruction{op: opLoad, space: a.Space, slot: int32(a.Slot)})
}

// Store writes v to a slot of the frame or the tape.
func (k *Kernel) Store(a Address, v Value) {
	k.add(instruction{op: opStore, space: a.Space, slot: int32(a.Slot), args: [3]Value{v}})
}

// Const returns c in every lane.
func (k *Kernel) Const(c float64) Value { return k.bits(math.Float64bits(c)) }

func (k *Kernel) bits(pattern uint64) Value {
	v, ok := k.numbered[pattern]
	if !ok {
		if k.numbered == nil {
			k.numbered = map[uint64]Value{}
		}
		v = k.Load(Address{constant, len(k.constants)})
		k.constants, k.numbered[pattern] = append(k.constants, math.Float64frombits(pattern)), v
	}
	return v
}

// constantOf returns v's value, if it is a constant.
func (k *Kernel) constantOf(v Value) (float64, bool) {
	if in := k.code[v-1]; in.op == opLoad && in.space == constant {
		return k.constants[in.slot], true
	}
	return 0, false
}

// Add returns a + b.
func (k *Kernel) Add(a, b Value) Value { return k.do(opAdd, a, b) }

// Sub returns a − b.
func (k *Kernel) Sub(a, b Value) Value { return k.do(opSub, a, b) }

// Mul returns a × b.
func (k *Kernel) Mul(a, b Value) Value { return k.do(opMul, a, b) }

// Div returns a / b.
func (k *Kernel) Div(a, b Value) Value { return k.do(opDiv, a, b) }

// Sqrt returns √a.
func (k *Kernel) Sqrt(a Value) Value { return k.do(opSqrt, a) }

// Floor returns a rounded down.
func (k *Kernel) Floor(a Value) Value { return k.do(opFloor, a) }

// MulAdd returns a×b + c, rounded once.
func (k *Kernel) MulAdd(a, b, c Value) Value { return k.do(opMulAdd, a, b, c) }

// MulSub returns a×b − c, rounded once.
func (k *Kernel) MulSub(a, b, c Value) Value { return k.do(opMulSub, a, b, c) }

// NegMulAdd returns c − a×b, rounded once.
func (k *Kernel) NegMulAdd(a, b, c Value) Value { return k.do(opNegMulAdd, a, b, c) }

// Less returns the mask of a < b.
func (k *Kernel) Less(a, b Value) Value { return k.do(opLess, a, b) }

// LessEq returns the mask of a ≤ b.
func (k *Kernel) LessEq(a, b Value) Value { return k.do(opLessEq, a, b) }

// Equal returns the mask of a = b.
func (k *Kernel) Equal(a, b Value) Value { return k.do(opEqual, a, b) }

// Select returns a where the mask is set, and otherwise b.
func (k *Kernel) Select(mask, a, b Value) Value {
	switch zero := k.Const(0); zero {
	case b:
		return k.do(opAnd, mask, a)
	case a:
		return k.do(opAndNot, mask, b)
	}
	return k.do(opSelect, mask, a, b)
}

const signBit = 1 << 63

// Neg returns −a.
func (k *Kernel) Neg(a Value) Value { return k.do(opXor, a, k.bits(signBit)) }

// Abs returns |a|.
func (k *Kernel) Abs(a Value) Value { return k.do(opAnd, a, k.bits(signBit-1)) }

// Min returns the lesser of a and b, or NaN if either is NaN.
func (k *Kernel) Min(a, b Value) Value { return k.extreme(opMin, a, b) }

// Max returns the greater of a and b, or NaN if either is NaN.
func (k *Kernel) Max(a, b Value) Value { return k.extreme(opMax, a, b) }

// extreme makes up for the primitive, which passes on only b's NaN.
func (k *Kernel) extreme(o op, a, b Value) Value {
	if c, ok := k.constantOf(a); ok && !math.IsNaN(c) {
		return k.do(o, a, b)
	}
	return k.Select(k.Equal(a, a), k.do(o, a, b), a)
}
