package expr

import "github.com/darwinlab/darwinlab/internal/simd"

const (
	// blockRows is the number of independent rows that a kernel takes together.
	// Their operations are interleaved, so that the processor need not wait for
	// each result.
	blockRows = 4
	// shortBody is the number of operations up to which a row gains from that.
	shortBody = 150
)

// total is a term, and where its values are added up.
type total struct {
	term    Node
	address simd.Address
}

// addSums adds the passes for sums and scatters that have points in their lanes.
func (p *planner) addSums(rows int, j *job) {
	var t table
	k, number := p.newKernel()
	first := &pass{kernel: number, rows: rows}
	totals, address := p.totals(j, first, &t), func(n Node) simd.Address { return p.locate(n, rows, &t) }
	accumulate(k, totals, 1, address)
	k.DataStride, first.data = len(t.columns), t.byRows(rows, func(i int) int { return i })
	if k.Len() <= shortBody && rows >= leastTiled {
		block, number := p.newKernel()
		block.DataStride, first.rows = blockRows*k.DataStride, rows%blockRows
		accumulate(block, totals, blockRows, address)
		p.stages = append(p.stages, &pass{kernel: number, rows: rows / blockRows, data: first.data[first.rows*k.DataStride:]})
	}
	p.stages = append(p.stages, first)
}

// totals returns a job's sums and scatters, and has the pass start them at 0.
func (p *planner) totals(j *job, first *pass, t *table) (totals []total) {
	for _, n := range p.g.all(j.sums) {
		slot := p.slot(n)
		totals, first.zeroed = append(totals, total{n.arg(0), inFrame(slot)}), append(first.zeroed, [2]int{slot, slot + 1})
	}
	for _, n := range p.g.all(j.scatters) {
		vector, _ := n.arg(1).gathered()
		slot := p.slot(n)
		totals = append(totals, total{n.arg(0), t.indirect(n.id, n.arg(1), func(k int) int { return slot + k })})
		first.zeroed = append(first.zeroed, [2]int{slot, slot + len(vector)})
	}
	return totals
}

// locate returns where a row finds a gather, a column, or a value from outside the rows.
func (p *planner) locate(n Node, rows int, t *table) simd.Address {
	switch {
	case !n.def().inRow():
		return inFrame(p.slot(n))
	case n.op() == opGather:
		vector, _ := n.gathered()
		return t.indirect(n.id, n, func(k int) int { return p.slot(p.g.at(vector[k])) })
	}
	return simd.Address{Space: simd.Row, Slot: t.number(n.id, func() []float64 { return p.g.column(n.id, rows) })}
}

// accumulate writes a kernel that adds the terms of some rows to their totals,
// in the rows' order. The addresses are those of the first row. With more rows
// than one, the kernel must have its DataStride.
func accumulate(k *simd.Kernel, totals []total, rows int, address func(Node) simd.Address) {
	inRow := func(a simd.Address, row int) simd.Address { return a.Further(row * k.DataStride / rows) }
	lowerings := make([]*lowering, rows)
	for row := range lowerings {
		lowerings[row] = newLowering(k, func(n Node) simd.Value { return k.Load(inRow(address(n), row)) })
	}
	var terms []Node
	waiting := map[Node][]simd.Address{}
	for _, t := range totals {
		terms, waiting[t.term] = append(terms, t.term), append(waiting[t.term], t.address)
	}
	add := func(term Node) {
		for _, a := range waiting[term] {
			sum := k.Load(a)
			for row, l := range lowerings {
				sum = l.accumulate(sum, term)
				// Rows that scatter may each have a slot of their own.
				if here, next := inRow(a, row), inRow(a, row+1); row == rows-1 {
					k.Store(here, sum)
				} else if here != next {
					k.Store(here, sum)
					sum = k.Load(next)
				}
			}
		}
		delete(waiting, term)
	}
	for _, n := range terms[0].g.computed(idsOf(terms), nil) {
		for _, l := range lowerings {
			l.define(n)
		}
		add(n)
	}
	for _, term := range terms {
		add(term)
	}
}
