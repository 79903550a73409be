package machine

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// TiledSums is a stage that adds up several terms over the same rows.
//
// The rows are dealt in turn to simd.TileLanes partial sums, which are added in
// order at the end. The first tile is the incomplete one. That order can be kept
// with either rows or points in the lanes, so both give the same bits.
type TiledSums struct {
	Rows      int
	Number    int   // of its kernel among the plan's TileKernels
	Pair      int   // the same of a kernel for two tiles, or 0
	Arguments []int // the slots that the terms read
	Totals    []int // the slots of the sums
	Condition int   // the slot that is 0 for points that need no sums, or −1
	Stride    int   // of the tiles
	Tiles     []float64

	Wide *WideSums // nil unless the rows have many columns
}

// WideSums is the form with points in the lanes. It suits a matrix times a
// vector: the matrix is read once for all the points, and each element of the
// vector once for a block of rows.
type WideSums struct {
	Start, Short, Long, Collect int // kernels
	Columns                     int

	// Each partial sum is taken in this many blocks, of ShortRows or one more.
	// That leaves no row to be taken alone, which would be several times slower.
	Blocks, ShortRows int

	Data func() []float64 // the rows of each partial sum in turn
}

// Padding returns the number of lanes that the first tile leaves out.
func (s *TiledSums) Padding() int { return -s.Rows & (simd.TileLanes - 1) }

// TileCount returns the number of tiles.
func (s *TiledSums) TileCount() int { return (s.Rows + s.Padding()) / simd.TileLanes }

// tileSpace is the memory for sums whose lanes are rows.
type tileSpace struct {
	lanes int
	code  *simd.Code
	frame []float64
	last  []lastSum
}

// lastSum is what a sum was last asked, and its answer. The points of a line
// often differ only in parameters that the sum does not use.
type lastSum struct {
	arguments, totals []float64
}

func (s *TiledSums) run(w *workspace, points int) {
	if s.Wide != nil && 2*points > w.lanes && s.differ(w, points) {
		s.runWide(w)
		return
	}
	last := &w.tiles.last[s.Number]
	for lane := range points {
		frame := w.frame[lane:]
		if s.Condition >= 0 && frame[s.Condition*w.lanes] == 0 {
			continue
		}
		known := last.totals != nil
		if !known {
			last.arguments, last.totals = make([]float64, len(s.Arguments)), make([]float64, len(s.Totals))
		}
		for j, slot := range s.Arguments {
			v := frame[slot*w.lanes]
			known = known && math.Float64bits(v) == math.Float64bits(last.arguments[j])
			last.arguments[j] = v
		}
		if !known {
			s.runTiles(w.tiles, last)
		}
		for j, slot := range s.Totals {
			frame[slot*w.lanes] = last.totals[j]
		}
	}
}

// differ reports whether the points need more than one pass between them.
func (s *TiledSums) differ(w *workspace, points int) bool {
	return slices.ContainsFunc(s.Arguments, func(slot int) bool { return !isUniform(w.frame[slot*w.lanes:][:points]) })
}

// runTiles finds the sums for one point.
func (s *TiledSums) runTiles(t *tileSpace, sum *lastSum) {
	clear(sum.totals)
	partial := t.frame[:len(s.Totals)*t.lanes]
	for lane := 0; lane < simd.TileLanes; lane += t.lanes {
		clear(partial)
		m := simd.Memory{Frame: t.frame, Arguments: sum.arguments, Data: s.Tiles[lane:]}
		count := s.TileCount()
		if absent := min(s.Padding()-lane, t.lanes); absent > 0 {
			t.code.Run(s.Number, 1, &m)
			for j := range s.Totals {
				clear(partial[j*t.lanes:][:absent])
			}
			m.Data, count = m.Data[s.Stride:], count-1
		}
		if s.Pair != 0 {
			t.code.Run(s.Number, count%2, &m)
			m.Data = m.Data[count%2*s.Stride:]
			t.code.Run(s.Pair, count/2, &m)
		} else {
			t.code.Run(s.Number, count, &m)
		}
		for j, total := range sum.totals {
			for _, v := range partial[j*t.lanes:][:t.lanes] {
				total += v
			}
			sum.totals[j] = total
		}
	}
}

func (s *TiledSums) runWide(w *workspace) {
	m := simd.Memory{Frame: w.frame, Data: s.Wide.Data()}
	w.code.Run(s.Wide.Start, 1, &m)
	for lane := range simd.TileLanes {
		rows := s.TileCount()
		if lane < s.Padding() {
			rows--
		}
		long := rows - s.Wide.Blocks*s.Wide.ShortRows
		w.code.Run(s.Wide.Long, long, &m)
		m.Data = m.Data[long*(s.Wide.ShortRows+1)*s.Wide.Columns:]
		w.code.Run(s.Wide.Short, s.Wide.Blocks-long, &m)
		m.Data = m.Data[(s.Wide.Blocks-long)*s.Wide.ShortRows*s.Wide.Columns:]
		w.code.Run(s.Wide.Collect, 1, &m)
	}
}

func isUniform(s []float64) bool {
	return !slices.ContainsFunc(s, func(v float64) bool { return v != s[0] })
}
