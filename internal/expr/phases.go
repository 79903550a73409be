package expr

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// leastTiled is the number of rows from which a sum puts rows in its lanes.
const leastTiled = 64

func newPlan(inputs int, outputs []Node) *plan {
	g := outputs[0].g
	p := &planner{plan: &plan{inputs: inputs, slots: inputs}, g: g, slotOf: map[id]int{}, tapes: map[id]*tape{}}
	p.phase = make([]int32, len(g.nodes))
	for i := range id(len(g.nodes)) {
		for _, a := range g.operands(i) {
			p.phase[i] = max(p.phase[i], p.phase[a])
		}
		if n := &g.nodes[i]; n.op == opSum || n.op == opLoop || n.op == opScatter && n.args[2] == 0 {
			p.phase[i]++
		}
	}
	p.wanted = make([][]id, slices.Max(p.phase)+1)
	for _, n := range outputs {
		p.outputs = append(p.outputs, p.slot(n))
	}
	for phase := len(p.wanted) - 1; phase >= 0; phase-- {
		p.addStraight(int32(phase))
		p.addPasses(phase)
	}
	slices.Reverse(p.stages)
	return p.plan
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
	p.stages = append(p.stages, &pass{kernel: number, rows: 1})
}

// addPasses adds the loops and sums that end as a phase starts.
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
