package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The interpreter stands in silently, so every other test would pass without machine code.
func TestMachineCodeIsMade(t *testing.T) {
	t.Log("back ends:", Backends())
	k := new(Kernel)
	k.Store(Address{Frame, 0}, k.Const(1))
	for _, b := range Backends() {
		if code := Assemble(b, b.Lanes()[0], 1, []*Kernel{k}); (code.native != nil) != (b != PureGo) {
			t.Errorf("%v has %d bytes of machine code", b, len(code.native))
		}
	}
}

const testSlots, testRows = 6, 3

// randomKernel returns one that stores to slots whose old values it still needs.
// A long one also stores a sum of many of its values.
func randomKernel(rng *rand.Rand, long bool) *Kernel {
	k := &Kernel{DataStride: 2 * TileLanes, TapeStride: 1}
	values := []Value{k.Const(0.5), k.Load(Address{Argument, 1}), k.Load(Address{Tile, 1}), k.Load(Address{Row, 0}), k.Load(Address{Row, 1})}
	pick := func() Value {
		if rng.IntN(3) == 0 {
			return k.Load(Address{Frame, rng.IntN(testSlots)})
		}
		return values[rng.IntN(len(values))]
	}
	unstored := []Address{{Tape, 0}}
	for _, slot := range rng.Perm(testSlots) {
		unstored = append(unstored, Address{Frame, slot})
	}
	for len(unstored) > 0 {
		switch last := values[len(values)-1]; rng.IntN(7) {
		case 0:
			if long && len(unstored) == 1 {
				for range longKernel {
					last = k.MulAdd(last, values[0], pick())
				}
				k.Store(unstored[0], last)
				return k
			}
			k.Store(unstored[0], []Value{last, pick()}[rng.IntN(2)])
			unstored = unstored[1:]
		case 1:
			values = append(values, k.Sub(pick(), pick()))
		case 2:
			values = append(values, k.Mul(pick(), pick()))
		case 3:
			values = append(values, k.NegMulAdd(pick(), pick(), pick()))
		default: // A sum of products, as in a regression
			values = append(values, k.MulAdd(pick(), values[rng.IntN(5)], last))
		}
	}
	return k
}

// runPlainly runs one lane of a randomKernel, one value at a time.
func runPlainly(k *Kernel, m Memory, lanes, lane int) {
	for row := range testRows {
		data, v := m.Data[row*k.DataStride:], make([]float64, len(k.code)+1)
		start := slices.Clone(m.Frame)
		for i, in := range k.code {
			slot, a, b, c := int(in.slot), v[in.args[0]], v[in.args[1]], v[in.args[2]]
			memory := [][]float64{Frame: m.Frame, Tape: m.Tape[row*lanes:], Tile: data, Row: data, Argument: m.Arguments, constant: k.constants}[in.space]
			if in.space == Tile {
				slot = slot*TileLanes + lane
			} else if !in.space.scalar() {
				slot = slot*lanes + lane
			}
			if in.op == opStore {
				memory[slot] = a
			} else if in.space == Frame {
				memory = start
			}
			v[i+1] = []float64{opLoad: memory[slot], opSub: a - b, opMul: a * b, opMulAdd: math.FMA(a, b, c), opNegMulAdd: math.FMA(-a, b, c)}[in.op]
		}
	}
}

func TestRandomKernelsGiveThePlainBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	random := func(n int) []float64 {
		s := Aligned(n)
		for i := range s {
			s[i] = rng.Float64() - 0.5
		}
		return s
	}
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	for trial := range 200 {
		k := randomKernel(rng, trial%4 == 0)
		for _, b := range Backends() {
			for _, lanes := range append(b.Lanes(), b.TileLanes()) {
				code := Assemble(b, lanes, testSlots, []*Kernel{k})
				got := Memory{Frame: random(code.FrameLen), Tape: random(testRows * lanes), Data: random(testRows * k.DataStride), Arguments: random(2)}
				want := got
				want.Frame, want.Tape = slices.Clone(got.Frame[:testSlots*lanes]), slices.Clone(got.Tape)
				code.Run(0, testRows, &got)
				for lane := range lanes {
					runPlainly(k, want, lanes, lane)
				}
				if !slices.EqualFunc(got.Frame[:testSlots*lanes], want.Frame, same) || !slices.EqualFunc(got.Tape, want.Tape, same) {
					t.Fatalf("kernel %d differs on %v with %d lanes", trial, b, lanes)
				}
			}
		}
	}
}
