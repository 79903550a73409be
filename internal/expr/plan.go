package expr

import (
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
