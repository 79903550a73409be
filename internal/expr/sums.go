package expr

import (
	"sync"

	"github.com/darwinlab/darwinlab/internal/machine"
	"github.com/darwinlab/darwinlab/internal/simd"
)

const (
	// blockRows is the number of independent rows that a kernel takes together.
	// Their operations are interleaved, so that the processor need not wait for
	// each result.
	blockRows = 4
	// shortBody is the number of operations up to which a row gains from that. Longer
	// rows go fewer at a time.
	shortBody = 150
	// leastPaired is the number of tiles from which they are taken two at a time, for the same reason.
	leastPaired = 8
)

// total is a term, and where its values are added up.
type total struct {
	term    Node
	address simd.Address
	alone   bool // each row has a place of its own, so nothing is added
}

// addSums adds the passes for sums and scatters that have points in their lanes.
func (p *planner) addSums(rows int, j *job) {
	var t table
	k, number := p.newKernel()
	first := &machine.Pass{Kernel: number, Rows: rows}
	totals, address := p.totals(j, first, &t), func(n Node) simd.Address { return p.locate(n, rows, &t) }
	accumulate(k, totals, 1, address)
	k.DataStride, first.Data = len(t.columns), t.byRows(rows, func(i int) int { return i })
	if together := min(blockRows, blockRows*shortBody/max(k.Len(), 1)); together > 1 && rows >= leastTiled {
		block, number := p.newKernel()
		block.DataStride, first.Rows = together*k.DataStride, rows%together
		accumulate(block, totals, together, address)
		p.Stages = append(p.Stages, &machine.Pass{Kernel: number, Rows: rows / together, Data: first.Data[first.Rows*k.DataStride:]})
	}
	p.Stages = append(p.Stages, first)
}

// totals returns a job's sums, scatters and tables, and has the pass start them at 0.
func (p *planner) totals(j *job, first *machine.Pass, t *table) (totals []total) {
	for _, n := range p.g.all(j.sums) {
		slot := p.slot(n)
		totals, first.Zeroed = append(totals, total{term: n.arg(0), address: inFrame(slot)}), append(first.Zeroed, [2]int{slot, slot + 1})
	}
	into := func(n Node, index []int32) simd.Address {
		slot := p.slot(n)
		return t.indirect(n.id, n.size(), index, func(k int) int { return slot + k })
	}
	for _, n := range p.g.all(j.scatters) {
		totals = append(totals, total{term: n.arg(0), address: into(n, n.arg(1).index())})
		first.Zeroed = append(first.Zeroed, [2]int{p.slot(n), p.slot(n) + n.size()})
	}
	for _, n := range p.g.all(j.tables) {
		totals = append(totals, total{n.arg(0), into(n, upTo(n.size())), true})
	}
	return totals
}

// locate returns where a row finds a gather, a column, or a value from outside the rows.
func (p *planner) locate(n Node, rows int, t *table) simd.Address {
	switch {
	case !n.def().inRow():
		return inFrame(p.slot(n))
	case n.op() == opGather:
		vector, index := n.gathered()
		return t.indirect(n.id, vector.size(), index, func(k int) int { return p.itemSlot(vector, k) })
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
	waiting := map[Node][]total{}
	for _, t := range totals {
		terms, waiting[t.term] = append(terms, t.term), append(waiting[t.term], t)
	}
	add := func(term Node) {
		for _, t := range waiting[term] {
			a := t.address
			if t.alone {
				for row, l := range lowerings {
					k.Store(inRow(a, row), l.value(term))
				}
				continue
			}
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

// leastWide is the number of columns from which sums have a wide form.
const leastWide = 6

func (p *planner) addTiled(key jobKey, sums []id) {
	g := p.g
	s := &machine.TiledSums{Rows: key.rows, Number: len(p.TileKernels), Condition: -1}
	if key.condition != 0 {
		s.Condition = p.slot(g.at(key.condition))
	}
	var terms []Node
	for _, n := range g.all(sums) {
		terms, s.Totals = append(terms, n.arg(0)), append(s.Totals, p.slot(n))
	}
	var t table
	column := func(n Node) int { return t.number(n.id, func() []float64 { return g.column(n.id, s.Rows) }) }
	k, numbers := new(simd.Kernel), map[id]int{}
	address := func(n Node) simd.Address {
		if n.def().inRow() {
			return simd.Address{Space: simd.Tile, Slot: column(n)}
		}
		if _, ok := numbers[n.id]; !ok {
			numbers[n.id], s.Arguments = len(s.Arguments), append(s.Arguments, p.slot(n))
		}
		return simd.Address{Space: simd.Argument, Slot: numbers[n.id]}
	}
	accumulate(k, inSlots(terms, 0), 1, address)
	s.Stride = len(t.columns) * simd.TileLanes
	k.DataStride, s.Tiles = s.Stride, simd.Aligned(s.TileCount()*s.Stride)
	for c, values := range t.columns {
		for i := range s.Rows + s.Padding() {
			s.Tiles[i/simd.TileLanes*s.Stride+c*simd.TileLanes+i%simd.TileLanes] = values[max(i-s.Padding(), 0)]
		}
	}
	p.TileKernels, p.TileSlots = append(p.TileKernels, k), max(p.TileSlots, len(sums))
	if k.Len() <= shortBody && s.TileCount() >= leastPaired {
		pair := &simd.Kernel{DataStride: 2 * s.Stride}
		accumulate(pair, inSlots(terms, 0), 2, address)
		s.Pair, p.TileKernels = len(p.TileKernels), append(p.TileKernels, pair)
	}
	p.Stages = append(p.Stages, s)
	if len(t.columns) >= leastWide && key.condition == 0 {
		p.addWide(s, terms, &t)
	}
}

// inSlots has the terms added up in the slots from first on.
func inSlots(terms []Node, first int) []total {
	totals := make([]total, len(terms))
	for j, term := range terms {
		totals[j] = total{term: term, address: inFrame(first + j)}
	}
	return totals
}

func (p *planner) addWide(s *machine.TiledSums, terms []Node, t *table) {
	w, partial := &machine.WideSums{Columns: len(t.columns)}, p.newSlots(len(terms))
	body := func(rows int) int {
		k, number := p.newKernel()
		k.DataStride = rows * w.Columns
		accumulate(k, inSlots(terms, partial), rows, func(n Node) simd.Address {
			if n.def().inRow() {
				return simd.Address{Space: simd.Row, Slot: t.numbers[n.id]}
			}
			return inFrame(p.slot(n))
		})
		return number
	}
	w.Blocks = (s.TileCount() + blockRows) / (blockRows + 1)
	w.ShortRows = (s.TileCount() - 1) / w.Blocks
	w.Short, w.Long = body(w.ShortRows), body(w.ShortRows+1)
	var start, collect *simd.Kernel
	start, w.Start = p.newKernel()
	collect, w.Collect = p.newKernel()
	for j, total := range s.Totals {
		start.Store(inFrame(total), start.Const(0))
		start.Store(inFrame(partial+j), start.Const(0))
		collect.Store(inFrame(total), collect.Add(collect.Load(inFrame(total)), collect.Load(inFrame(partial+j))))
		collect.Store(inFrame(partial+j), collect.Const(0))
	}
	w.Data = sync.OnceValue(func() []float64 {
		var order []int
		for lane := range simd.TileLanes {
			for i := lane - s.Padding(); i < s.Rows; i += simd.TileLanes {
				if i >= 0 {
					order = append(order, i)
				}
			}
		}
		return t.byRows(s.Rows, func(i int) int { return order[i] })
	})
	s.Wide = w
}
