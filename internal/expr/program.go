package expr

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/machine"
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
	values, cost, gradient func() *machine.Executable
	work                   int64
}

// Work returns about how many operations the outputs take for one point.
func (p *Program) Work() int64 { return p.work }

// Machine runs a Program on one goroutine.
type Machine = machine.Machine

// Lanes is a Machine's own memory for some points.
type Lanes = machine.Lanes

// NewMachine returns a Machine for p.
func (p *Program) NewMachine() *Machine { return machine.New(p.values, p.cost, p.gradient) }

// Compile returns the Program that computes the outputs at points with the
// given number of coordinates. The graph may be built on afterwards.
func Compile(inputs int, outputs ...Node) (*Program, error) {
	return CompileFor(simd.Backends()[0], inputs, outputs...)
}

// CompileFor is Compile for a chosen back end.
func CompileFor(backend simd.Backend, inputs int, outputs ...Node) (*Program, error) {
	if len(outputs) == 0 || slices.ContainsFunc(outputs, func(n Node) bool { return n.g == nil || n.g != outputs[0].g }) {
		return nil, errors.New("a program needs outputs, all from one graph")
	}
	work, err := check(inputs, outputs)
	if err != nil {
		return nil, err
	}
	outputs, err = fold(outputs)
	if err != nil {
		return nil, err
	}
	g := outputs[0].g
	var building sync.Mutex // guards g
	lazily := func(results func() []Node) func() *machine.Executable {
		return sync.OnceValue(func() *machine.Executable {
			building.Lock()
			defer building.Unlock()
			return machine.NewExecutable(backend, newPlan(inputs, results()))
		})
	}
	p := &Program{
		work:     work,
		cost:     lazily(func() []Node { return outputs[:1] }),
		gradient: lazily(func() []Node { return append(outputs[:1:1], g.gradient(outputs[0], inputs)...) }),
	}
	if p.values = p.cost; len(outputs) > 1 {
		p.values = lazily(func() []Node { return outputs })
	}
	return p, nil
}

// check refuses a graph with a mistake, or with too much work.
func check(inputs int, outputs []Node) (work int64, err error) {
	g := outputs[0].g
	if g.err != nil {
		return 0, g.err
	}
	var history int64
	for _, n := range g.all(g.reach(idsOf(outputs), func(id) bool { return true })) {
		work++
		switch d := n.def(); d.op {
		case opInput:
			if d.ref < 0 || int(d.ref) >= inputs {
				return 0, fmt.Errorf("input %d is used, but a point has %d coordinates", d.ref, inputs)
			}
		case opLoop:
			history += int64(n.rows().count) * int64(len(n.loop().states))
			fallthrough
		case opSum, opTable:
			work += int64(n.rows().count) * int64(len(g.body(g.operands(n.id)...)))
		case opCall:
			work += n.call().operation.Work()
		}
		if work > MaxWork {
			return 0, fmt.Errorf("the loops, sums and matrices take more than %d operations for one point: use fewer rows", MaxWork)
		}
		if history > MaxHistory {
			return 0, fmt.Errorf("the loops' rows times the values that they carry come to more than %d: use fewer of either", MaxHistory)
		}
	}
	return work, nil
}

// leastTiled is the number of rows from which a sum puts rows in its lanes.
const leastTiled = 64

func newPlan(inputs int, outputs []Node) *machine.Plan {
	g := outputs[0].g
	p := &planner{Plan: &machine.Plan{Inputs: inputs, Slots: inputs}, g: g, slotOf: map[id]int{}, tapes: map[id]*tape{}}
	p.calls, p.resultSlots = map[id]*machine.Call{}, map[id][]int{}
	p.phase = make([]int32, len(g.nodes))
	for i := range id(len(g.nodes)) {
		for _, a := range g.operands(i) {
			p.phase[i] = max(p.phase[i], p.phase[a])
		}
		if n := &g.nodes[i]; n.op == opSum || n.op == opLoop || n.op == opCall || n.op == opTable || n.op == opScatter && n.args[2] == 0 {
			p.phase[i]++
		}
	}
	p.wanted = make([][]id, slices.Max(p.phase)+1)
	for _, n := range outputs {
		if n.op() != opSlice {
			p.Outputs = append(p.Outputs, p.slot(n))
			continue
		}
		for k := range n.size() {
			p.Outputs = append(p.Outputs, p.itemSlot(n, k))
		}
	}
	for phase := len(p.wanted) - 1; phase >= 0; phase-- {
		p.addStraight(int32(phase))
		p.addPasses(phase)
	}
	slices.Reverse(p.Stages)
	return p.Plan
}

// addStraight adds the stage for a phase's arithmetic outside rows.
func (p *planner) addStraight(phase int32) {
	g := p.g
	nodes := g.reach(p.wanted[phase], func(i id) bool {
		o := g.nodes[i].op
		return p.phase[i] == phase && (o.isArithmetic() || o == opConst)
	})
	if len(nodes) == 0 {
		return
	}
	k, number := p.newKernel()
	l := newLowering(k, func(n Node) simd.Value { return k.Load(inFrame(p.slot(n))) })
	for _, n := range g.all(nodes) {
		if n.op() != opConst {
			l.define(n)
		}
		if slot, ok := p.slotOf[n.id]; ok {
			k.Store(inFrame(slot), l.value(n))
		}
	}
	p.Stages = append(p.Stages, &machine.Pass{Kernel: number, Rows: 1})
}

// addPasses adds the loops, sums and calls that end as a phase starts.
func (p *planner) addPasses(phase int) {
	var keys []jobKey
	jobs := map[jobKey]*job{}
	jobFor := func(key jobKey) *job {
		if jobs[key] == nil {
			keys, jobs[key] = append(keys, key), &job{}
		}
		return jobs[key]
	}
	slices.Sort(p.wanted[phase])
	for _, n := range p.g.all(p.wanted[phase]) {
		switch d := n.def(); d.op {
		case opLoop: // only its tape is wanted
			jobFor(jobKey{loop: n.id, rows: n.rows().count})
		case opElement:
			j := jobFor(jobKey{loop: d.args[0], rows: n.arg(0).rows().count})
			j.finals = append(j.finals, n.id)
		case opScatter:
			j := jobFor(jobKey{loop: d.args[2], rows: n.rows().count})
			j.scatters = append(j.scatters, n.id)
		case opCall:
			p.addCall(n)
		case opTable:
			j := jobFor(jobKey{rows: n.rows().count})
			j.tables = append(j.tables, n.id)
		case opSum:
			key := jobKey{rows: n.rows().count, condition: d.args[1]}
			key.tiled = key.rows >= leastTiled && !n.arg(0).def().gathers
			j := jobFor(key)
			j.sums = append(j.sums, n.id)
		}
	}
	for _, key := range keys {
		switch {
		case key.tiled:
			p.addTiled(key, jobs[key].sums)
		case key.loop != 0:
			p.addLoop(key, jobs[key])
		default:
			p.addSums(key.rows, jobs[key])
		}
	}
}
