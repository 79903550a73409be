package expr

import (
	"github.com/darwinlab/darwinlab/internal/machine"
	"github.com/darwinlab/darwinlab/internal/simd"
)

// planner makes a plan from its end. Each stage asks for the values that it
// reads, so the earlier ones compute nothing else.
//
// Stages are ordered by phase: the number of passes over rows that must come
// one after another before a node is known. So what a loop does not change is
// computed before it, and sums that wait for the same things share one pass.
type planner struct {
	*machine.Plan
	g           *Graph
	phase       []int32
	slotOf      map[id]int
	wanted      [][]id // by phase: the nodes that have a slot, but no stage yet
	tapes       map[id]*tape
	calls       map[id]*machine.Call
	resultSlots map[id][]int // of each call's results, or 0 for those that stay out of the frame
}

// tape holds the values of a loop's rows that its backward loop reads.
type tape struct {
	nodes []id
	at    int // its first slot
}

// job is what one pass over rows must produce.
type job struct {
	finals, sums, scatters, tables []id
}

// jobKey tells which work can share a pass.
type jobKey struct {
	loop, condition id
	rows            int
	tiled           bool
}

func (p *planner) newSlots(n int) int {
	p.Slots += n
	return p.Slots - n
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
	if d.op == opElement && n.arg(0).op() == opCall {
		return p.resultSlot(n.arg(0), d.ref)
	}
	if _, ok := p.slotOf[n.id]; !ok {
		p.slotOf[n.id] = p.newSlots(n.size())
		p.wanted[p.phase[n.id]] = append(p.wanted[p.phase[n.id]], n.id)
	}
	return p.slotOf[n.id]
}

// itemSlot is slot for element k of a vector, a slice, a scatter or a table.
func (p *planner) itemSlot(of Node, k int) int {
	switch of.op() {
	case opVector:
		return p.slot(of.item(int32(k)))
	case opSlice:
		return p.resultSlot(of.arg(0), of.index()[k])
	}
	return p.slot(of) + k
}

// stageOf returns a call's stage, which addCall completes.
func (p *planner) stageOf(n Node) *machine.Call {
	if p.calls[n.id] == nil {
		c := n.call()
		p.calls[n.id] = &machine.Call{Number: p.Calls, Operation: c.operation, Known: c.known, Arguments: c.arguments, Results: c.results}
		p.Calls++
		p.wanted[p.phase[n.id]] = append(p.wanted[p.phase[n.id]], n.id)
	}
	return p.calls[n.id]
}

// resultSlot has one result of a call copied to the frame.
func (p *planner) resultSlot(call Node, k int32) int {
	stage := p.stageOf(call)
	if p.resultSlots[call.id] == nil {
		p.resultSlots[call.id] = make([]int, stage.Results)
	}
	slots := p.resultSlots[call.id]
	if slots[k] == 0 {
		p.Slots = max(p.Slots, 1)
		slots[k] = p.newSlots(1)
		stage.Exported, stage.Slots = append(stage.Exported, k), append(stage.Slots, slots[k])
	}
	return slots[k]
}

func (p *planner) addCall(n Node) {
	stage, c := p.stageOf(n), n.call()
	if c.forward != 0 {
		stage.Forward = p.stageOf(p.g.at(c.forward))
	}
	for _, l := range c.links {
		from, made := p.g.at(l.from), machine.Link{To: l.to, Weight: -1}
		if l.weight != 0 {
			made.Weight = p.slot(p.g.at(l.weight))
		}
		if from.op() == opSlice {
			made.Call, made.From = p.stageOf(from.arg(0)), from.index()
		} else {
			made.From = make([]int32, len(l.to))
			for k := range made.From {
				made.From[k] = int32(p.itemSlot(from, k))
			}
		}
		stage.Links = append(stage.Links, made)
	}
	p.Stages = append(p.Stages, stage)
}

func inFrame(slot int) simd.Address { return simd.Address{Space: simd.Frame, Slot: slot} }

func (p *planner) newKernel() (*simd.Kernel, int) {
	p.Kernels = append(p.Kernels, new(simd.Kernel))
	return p.Kernels[len(p.Kernels)-1], len(p.Kernels) - 1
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
// that the index picks from a vector of the given size.
func (t *table) indirect(of id, size int, index []int32, slot func(element int) int) simd.Address {
	return simd.Address{Space: simd.Indirect, Slot: t.number(of, func() []float64 {
		numbers, column := make([]float64, size), make([]float64, len(index))
		for k := range numbers {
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
