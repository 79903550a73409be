package expr

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// planner makes a plan from its end. Each stage asks for the values that it
// reads, so the earlier ones compute nothing else.
//
// Stages are ordered by phase: the number of passes over rows that must come
// one after another before a node is known. So what a loop does not change is
// computed before it, and sums that wait for the same things share one pass.
type planner struct {
	*plan
	g      *Graph
	phase  []int32
	slotOf map[id]int
	wanted [][]id // by phase: the nodes that have a slot, but no stage yet
	tapes  map[id]*tape
}

// tape holds the values of a loop's rows that its backward loop reads.
type tape struct {
	nodes []id
	at    int // its first slot
}

// job is what one pass over rows must produce.
type job struct {
	finals, sums, scatters []id
}

// jobKey tells which work can share a pass.
type jobKey struct {
	loop, condition id
	rows            int
	tiled           bool
}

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

func (p *planner) newSlots(n int) int {
	p.slots += n
	return p.slots - n
}

// slot returns where a value from outside all rows will be.
func (p *planner) slot(n Node) int {
	d := n.def()
	if d.op == opInput {
		return int(d.ref)
	}
	if d.op == opElement && n.arg(0).op() == opScatter {
		return p.slot(n.arg(0)) + int(d.ref)
	}
	if _, ok := p.slotOf[n.id]; !ok {
		size := 1
		if d.op == opScatter {
			vector, _ := n.arg(1).gathered()
			size = len(vector)
		}
		p.slotOf[n.id] = p.newSlots(size)
		p.wanted[p.phase[n.id]] = append(p.wanted[p.phase[n.id]], n.id)
	}
	return p.slotOf[n.id]
}

func inFrame(slot int) simd.Address { return simd.Address{Space: simd.Frame, Slot: slot} }

func (p *planner) newKernel() (*simd.Kernel, int) {
	p.kernels = append(p.kernels, new(simd.Kernel))
	return p.kernels[len(p.kernels)-1], len(p.kernels) - 1
}

func (o op) isArithmetic() bool { return o >= opAdd }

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

// table numbers the columns of data that a kernel reads.
type table struct {
	columns [][]float64
	numbers map[id]int
}

func (t *table) number(of id, column func() []float64) int {
	if _, ok := t.numbers[of]; !ok {
		if t.numbers == nil {
			t.numbers = map[id]int{}
		}
		t.numbers[of], t.columns = len(t.columns), append(t.columns, column())
	}
	return t.numbers[of]
}

// byRows returns the table's rows in the given order.
func (t *table) byRows(count int, row func(i int) int) []float64 {
	data := make([]float64, 0, count*len(t.columns))
	for i := range count {
		r := row(i)
		for _, column := range t.columns {
			data = append(data, column[r])
		}
	}
	return data
}

// indirect returns the address that is, in each row, the slot of the element
// that a gather picks.
func (t *table) indirect(of id, gather Node, slot func(element int) int) simd.Address {
	return simd.Address{Space: simd.Indirect, Slot: t.number(of, func() []float64 {
		vector, index := gather.gathered()
		numbers, column := make([]float64, len(vector)), make([]float64, len(index))
		for k := range vector {
			numbers[k] = simd.SlotNumber(slot(k))
		}
		for i, k := range index {
			column[i] = numbers[k]
		}
		return column
	})}
}

// computed returns the parts of the roots that a kernel computes in each row.
func (g *Graph) computed(roots []id, taped map[id]bool) []Node {
	return g.all(g.reach(roots, func(i id) bool {
		n := &g.nodes[i]
		return n.inRow() && n.varies && n.op.isArithmetic() && !taped[i]
	}))
}
