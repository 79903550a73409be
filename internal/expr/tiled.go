package expr

import (
	"math"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// tiledSums is a stage that adds up several terms over the same rows.
//
// The rows are dealt in turn to simd.TileLanes partial sums, which are added in
// order at the end. The first tile is the incomplete one. That order can be kept
// with either rows or points in the lanes, so both give the same bits.
type tiledSums struct {
	rows      int
	number    int   // of its kernel among the plan's tileKernels
	arguments []int // the slots that the terms read
	totals    []int // the slots of the sums
	condition int   // the slot that is 0 for points that need no sums, or −1
	stride    int   // of the tiles
	tiles     []float64

	wide *wideSums // nil unless the rows have many columns
}

// wideSums is the form with points in the lanes. It suits a matrix times a
// vector: the matrix is read once for all the points, and each element of the
// vector once for a block of rows.
type wideSums struct {
	start, short, long, collect int // kernels
	columns                     int

	// Each partial sum is taken in this many blocks, of shortRows or one more.
	// That leaves no row to be taken alone, which would be several times slower.
	blocks, shortRows int

	data func() []float64 // the rows of each partial sum in turn
}

// leastWide is the number of columns from which sums have a wide form.
const leastWide = 6

// padding returns the number of lanes that the first tile leaves out.
func (s *tiledSums) padding() int { return -s.rows & (simd.TileLanes - 1) }

func (s *tiledSums) tileCount() int { return (s.rows + s.padding()) / simd.TileLanes }

func (p *planner) addTiled(key jobKey, sums []id) {
	g := p.g
	s := &tiledSums{rows: key.rows, number: len(p.tileKernels), condition: -1}
	if key.condition != 0 {
		s.condition = p.slot(g.at(key.condition))
	}
	var terms []Node
	for _, n := range g.all(sums) {
		terms, s.totals = append(terms, n.arg(0)), append(s.totals, p.slot(n))
	}
	var t table
	column := func(n Node) int { return t.number(n.id, func() []float64 { return g.column(n.id, s.rows) }) }
	k, numbers := new(simd.Kernel), map[id]int{}
	accumulate(k, inSlots(terms, 0), 1, func(n Node) simd.Address {
		if n.def().inRow() {
			return simd.Address{Space: simd.Tile, Slot: column(n)}
		}
		if _, ok := numbers[n.id]; !ok {
			numbers[n.id], s.arguments = len(s.arguments), append(s.arguments, p.slot(n))
		}
		return simd.Address{Space: simd.Argument, Slot: numbers[n.id]}
	})
	s.stride = len(t.columns) * simd.TileLanes
	k.DataStride, s.tiles = s.stride, simd.Aligned(s.tileCount()*s.stride)
	for c, values := range t.columns {
		for i := range s.rows + s.padding() {
			s.tiles[i/simd.TileLanes*s.stride+c*simd.TileLanes+i%simd.TileLanes] = values[max(i-s.padding(), 0)]
		}
	}
	p.tileKernels, p.tileSlots = append(p.tileKernels, k), max(p.tileSlots, len(sums))
	p.stages = append(p.stages, s)
	if len(t.columns) >= leastWide && key.condition == 0 {
		p.addWide(s, terms, &t)
	}
}

// inSlots has the terms added up in the slots from first on.
func inSlots(terms []Node, first int) []total {
	totals := make([]total, len(terms))
	for j, term := range terms {
		totals[j] = total{term, inFrame(first + j)}
	}
	return totals
}

func (p *planner) addWide(s *tiledSums, terms []Node, t *table) {
	w, partial := &wideSums{columns: len(t.columns)}, p.newSlots(len(terms))
	body := func(rows int) int {
		k, number := p.newKernel()
		k.DataStride = rows * w.columns
		accumulate(k, inSlots(terms, partial), rows, func(n Node) simd.Address {
			if n.def().inRow() {
				return simd.Address{Space: simd.Row, Slot: t.numbers[n.id]}
			}
			return inFrame(p.slot(n))
		})
		return number
	}
	w.blocks = (s.tileCount() + blockRows) / (blockRows + 1)
	w.shortRows = (s.tileCount() - 1) / w.blocks
	w.short, w.long = body(w.shortRows), body(w.shortRows+1)
	var start, collect *simd.Kernel
	start, w.start = p.newKernel()
	collect, w.collect = p.newKernel()
	for j, total := range s.totals {
		start.Store(inFrame(total), start.Const(0))
		start.Store(inFrame(partial+j), start.Const(0))
		collect.Store(inFrame(total), collect.Add(collect.Load(inFrame(total)), collect.Load(inFrame(partial+j))))
		collect.Store(inFrame(partial+j), collect.Const(0))
	}
	w.data = sync.OnceValue(func() []float64 {
		var order []int
		for lane := range simd.TileLanes {
			for i := lane - s.padding(); i < s.rows; i += simd.TileLanes {
				if i >= 0 {
					order = append(order, i)
				}
			}
		}
		return t.byRows(s.rows, func(i int) int { return order[i] })
	})
	s.wide = w
}

func (s *tiledSums) run(w *workspace, points int) {
	if s.wide != nil && 2*points > w.lanes && s.differ(w, points) {
		s.runWide(w)
		return
	}
	last := &w.tiles.last[s.number]
	for lane := range points {
		frame := w.frame[lane:]
		if s.condition >= 0 && frame[s.condition*w.lanes] == 0 {
			continue
		}
		known := last.totals != nil
		if !known {
			last.arguments, last.totals = make([]float64, len(s.arguments)), make([]float64, len(s.totals))
		}
		for j, slot := range s.arguments {
			v := frame[slot*w.lanes]
			known = known && math.Float64bits(v) == math.Float64bits(last.arguments[j])
			last.arguments[j] = v
		}
		if !known {
			s.runTiles(w.tiles, last)
		}
		for j, slot := range s.totals {
			frame[slot*w.lanes] = last.totals[j]
		}
	}
}

// differ reports whether the points need more than one pass between them.
func (s *tiledSums) differ(w *workspace, points int) bool {
	return slices.ContainsFunc(s.arguments, func(slot int) bool { return !isUniform(w.frame[slot*w.lanes:][:points]) })
}

// runTiles finds the sums for one point.
func (s *tiledSums) runTiles(t *tileSpace, sum *lastSum) {
	clear(sum.totals)
	partial := t.frame[:len(s.totals)*t.lanes]
	for lane := 0; lane < simd.TileLanes; lane += t.lanes {
		clear(partial)
		m := simd.Memory{Frame: t.frame, Arguments: sum.arguments, Data: s.tiles[lane:]}
		count := s.tileCount()
		if absent := min(s.padding()-lane, t.lanes); absent > 0 {
			t.code.Run(s.number, 1, &m)
			for j := range s.totals {
				clear(partial[j*t.lanes:][:absent])
			}
			m.Data, count = m.Data[s.stride:], count-1
		}
		t.code.Run(s.number, count, &m)
		for j, total := range sum.totals {
			for _, v := range partial[j*t.lanes:][:t.lanes] {
				total += v
			}
			sum.totals[j] = total
		}
	}
}

func (s *tiledSums) runWide(w *workspace) {
	m := simd.Memory{Frame: w.frame, Data: s.wide.data()}
	w.code.Run(s.wide.start, 1, &m)
	for lane := range simd.TileLanes {
		rows := s.tileCount()
		if lane < s.padding() {
			rows--
		}
		long := rows - s.wide.blocks*s.wide.shortRows
		w.code.Run(s.wide.long, long, &m)
		m.Data = m.Data[long*(s.wide.shortRows+1)*s.wide.columns:]
		w.code.Run(s.wide.short, s.wide.blocks-long, &m)
		m.Data = m.Data[(s.wide.blocks-long)*s.wide.shortRows*s.wide.columns:]
		w.code.Run(s.wide.collect, 1, &m)
	}
}
