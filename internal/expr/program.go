package expr

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// The limits on the loops and sums of one Program.
const (
	// MaxWork bounds the operations in their bodies times their rows.
	MaxWork = 2_000_000_000
	// MaxHistory bounds their states times their rows, which a gradient must keep.
	MaxHistory = 20_000_000
)

// Program is a compiled list of outputs. It is safe to share.
//
// A point's results have the same bits on every back end, in every lane, and
// in a batch of any size. Machine code is made when it is first needed.
type Program struct {
	values, cost, gradient func() *executable
}

// Compile returns the Program that computes the outputs at points with the
// given number of coordinates. The graph may be built on afterwards.
func Compile(inputs int, outputs ...Node) (*Program, error) {
	return compile(simd.Backends()[0], inputs, outputs)
}

func compile(backend simd.Backend, inputs int, outputs []Node) (*Program, error) {
	if len(outputs) == 0 || slices.ContainsFunc(outputs, func(n Node) bool { return n.g == nil || n.g != outputs[0].g }) {
		return nil, errors.New("a program needs outputs, all from one graph")
	}
	if err := check(inputs, outputs); err != nil {
		return nil, err
	}
	outputs, err := fold(outputs)
	if err != nil {
		return nil, err
	}
	g := outputs[0].g
	var building sync.Mutex // guards g
	lazily := func(results func() []Node) func() *executable {
		return sync.OnceValue(func() *executable {
			building.Lock()
			defer building.Unlock()
			return newExecutable(backend, newPlan(inputs, results()))
		})
	}
	p := &Program{
		cost:     lazily(func() []Node { return outputs[:1] }),
		gradient: lazily(func() []Node { return append(outputs[:1:1], g.gradient(outputs[0], inputs)...) }),
	}
	if p.values = p.cost; len(outputs) > 1 {
		p.values = lazily(func() []Node { return outputs })
	}
	return p, nil
}

// check refuses a graph with a mistake, or with too much work.
func check(inputs int, outputs []Node) error {
	g := outputs[0].g
	if g.err != nil {
		return g.err
	}
	var work, history int64
	for _, n := range g.all(g.reach(idsOf(outputs), func(id) bool { return true })) {
		switch d := n.def(); d.op {
		case opInput:
			if d.ref < 0 || int(d.ref) >= inputs {
				return fmt.Errorf("input %d is used, but a point has %d coordinates", d.ref, inputs)
			}
		case opLoop:
			history += int64(n.rows().count) * int64(len(n.loop().states))
			fallthrough
		case opSum:
			work += int64(n.rows().count) * int64(len(g.body(g.operands(n.id)...)))
		}
		if work > MaxWork {
			return fmt.Errorf("the loops and sums take more than %d operations for one point: use fewer rows", MaxWork)
		}
		if history > MaxHistory {
			return fmt.Errorf("the loops' rows times the values that they carry come to more than %d: use fewer of either", MaxHistory)
		}
	}
	return nil
}

// executable is a plan with its code for each number of lanes.
type executable struct {
	*plan
	lanes     []int // in rising order
	code      []func() *simd.Code
	tileLanes int
	tileCode  func() *simd.Code
}

const (
	// Beyond these sizes, in slots and in operations, a plan gains nothing from
	// filling more than fullLanes lanes, and its memory would leave the cache.
	smallFrame, smallTape, smallKernel = 300, 1 << 13, 1500
	fullLanes                          = 8
	// largeTape is the length, in float64s, beyond which fewer lanes are used.
	largeTape = 1 << 23
)

func newExecutable(backend simd.Backend, p *plan) *executable {
	all := backend.Lanes()
	e := &executable{plan: p, tileLanes: all[len(all)-1]}
	small := p.slots <= smallFrame && p.tapeLen <= smallTape &&
		!slices.ContainsFunc(p.kernels, func(k *simd.Kernel) bool { return k.Len() > smallKernel })
	for i, lanes := range all {
		if i > 0 && (lanes*p.tapeLen > largeTape || lanes > fullLanes && !small && backend != simd.PureGo) {
			break
		}
		e.lanes = append(e.lanes, lanes)
		e.code = append(e.code, sync.OnceValue(func() *simd.Code { return simd.Assemble(backend, lanes, p.slots, p.kernels) }))
	}
	e.tileCode = sync.OnceValue(func() *simd.Code { return simd.Assemble(backend, e.tileLanes, p.tileSlots, p.tileKernels) })
	return e
}
