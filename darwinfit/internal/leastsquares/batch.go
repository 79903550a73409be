package leastsquares

import (
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// batch evaluates expressions of a point and a state, for many states at once.
type batch struct {
	machine *expr.Machine
	in, out [][]float64
}

func newBatch(inputs int, outputs []expr.Node) *batch {
	const lanes = 32
	return &batch{model.MustCompile(inputs, outputs...).NewMachine(), draws.Filled(lanes, inputs, 0), draws.Filled(lanes, len(outputs), 0)}
}

// each calls visit with the outputs at x for each state. It may change them.
func (b *batch) each(x []float64, states [][]float64, visit func(k int, out []float64)) {
	for _, in := range b.in[:min(len(states), len(b.in))] {
		copy(in, x)
	}
	for first := 0; first < len(states); first += len(b.in) {
		count := min(len(b.in), len(states)-first)
		for lane, state := range states[first:][:count] {
			copy(b.in[lane][len(x):], state)
		}
		b.machine.Eval(b.out[:count], b.in[:count])
		for lane, out := range b.out[:count] {
			visit(first+lane, out)
		}
	}
}

// at stores in dst the outputs for one state.
func (b *batch) at(dst, x, state []float64) {
	copy(b.in[0], x)
	copy(b.in[0][len(x):], state)
	b.machine.Eval(b.out[:1], b.in[:1])
	copy(dst, b.out[0])
}
