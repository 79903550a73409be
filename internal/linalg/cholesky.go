package linalg

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/machine"
	"github.com/darwinlab/darwinlab/internal/simd"
)

// Cholesky is the lower triangular L for which LLᵀ = A, for an A of N × N. Its
// lower triangle is NaN unless A is symmetric and positive definite.
type Cholesky struct{ N int }

// Asymmetry is the most by which A[i][j] and A[j][i] may differ, as a share of
// the sum of A[i][i] and A[j][j].
const Asymmetry = 1e-8

// negligible is the share of the diagonal below which an element is taken as 0.
// Products of such elements would be subnormal, and many times slower.
const negligible = 1e-100

// Results implements machine.Operation.
func (c Cholesky) Results() int { return c.N * c.N }

// Work implements machine.Operation.
func (c Cholesky) Work() int64 { return int64(c.Results()) * int64(c.N) / 6 }

// NewWorker implements machine.Operation.
func (c Cholesky) NewWorker() machine.Worker { return worker{newCholesky(c.N, fastestTiles())} }

// L is found in tiles of this many columns, each with a row in every lane.
const width = 4

// tileCode works on one tile, which is in the frame.
type tileCode struct {
	*simd.Code
	height int
}

// The kernels of a tileCode.
const (
	// subtract takes from the tile the products of earlier columns, width at a time.
	// The tape has the tile's rows of those, and the data the diagonal tile's.
	subtract = iota
	// divide stores on the tape the tile times the inverse transpose of the diagonal
	// tile's factor, which the arguments hold as a corner.
	divide
)

// corner holds a diagonal tile's factor by rows, but with the inverses of its
// diagonal. The last row has the least value that is kept in each column.
type corner [(width + 1) * width]float64

var fastestTiles = sync.OnceValue(func() tileCode { return newTileCode(simd.Backends()[0]) })

func newTileCode(backend simd.Backend) tileCode {
	lanes := backend.Lanes()
	height := lanes[len(lanes)-1]
	s, d := &simd.Kernel{DataStride: width * height, TapeStride: width}, &simd.Kernel{TapeStride: width}
	var sums, results [width]simd.Value
	for j := range sums {
		sums[j] = s.Load(simd.Address{Space: simd.Frame, Slot: j})
	}
	for k := range width {
		for j := range sums {
			sums[j] = s.NegMulAdd(s.Load(simd.Address{Space: simd.Tape, Slot: k}), s.Load(simd.Address{Space: simd.Row, Slot: k*height + j}), sums[j])
		}
	}
	argument := func(i, j int) simd.Value { return d.Load(simd.Address{Space: simd.Argument, Slot: i*width + j}) }
	for j := range width {
		s.Store(simd.Address{Space: simd.Frame, Slot: j}, sums[j])
		rest := d.Load(simd.Address{Space: simd.Frame, Slot: j})
		for k := range j {
			rest = d.NegMulAdd(results[k], argument(j, k), rest)
		}
		results[j] = d.Mul(d.Select(d.Less(d.Abs(rest), argument(width, j)), d.Const(0), rest), argument(j, j))
		d.Store(simd.Address{Space: simd.Tape, Slot: j}, results[j])
	}
	return tileCode{simd.Assemble(backend, height, width, []*simd.Kernel{subtract: s, divide: d}), height}
}

type cholesky struct {
	n      int
	tiles  tileCode
	frame  []float64
	bands  [][]float64 // of L: each holds a tile's height of rows, by columns
	corner corner

	factors []float64
	columns [][]float64
}

func newCholesky(n int, tiles tileCode) *cholesky {
	c := &cholesky{n: n, tiles: tiles, frame: simd.Aligned(tiles.FrameLen), factors: make([]float64, n), columns: make([][]float64, n)}
	for top := 0; top < n; top += tiles.height {
		c.bands = append(c.bands, simd.Aligned((top+tiles.height)*tiles.height))
	}
	return c
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// forward leaves the upper triangle of l as it is, which is 0.
func (c *cholesky) forward(l, a []float64) {
	ok := isSymmetric(a, c.n)
	for first := 0; ok && first < c.n; first += width {
		ok = c.findColumns(l, a, first)
	}
	for j := 0; !ok && j < c.n; j++ {
		for i := j; i < c.n; i++ {
			l[j*c.n+i] = math.NaN()
		}
	}
}

func isSymmetric(a []float64, n int) bool {
	for j := range n {
		for i, v := range column(a, n, j)[:j] {
			if mirror := a[i*n+j]; v != mirror && !(math.Abs(v-mirror) <= Asymmetry*(a[i*n+i]+a[j*n+j])) {
				return false
			}
		}
	}
	return true
}

// findColumns finds width columns of L from the earlier ones (Golub and Van Loan,
// Matrix Computations, 4th edition, 4.2.9), and reports whether they exist.
func (c *cholesky) findColumns(l, a []float64, first int) bool {
	n, height := c.n, c.tiles.height
	diagonal, columns := first/height, min(width, n-first)
	m := simd.Memory{Frame: c.frame, Data: c.bands[diagonal][first%height:], Arguments: c.corner[:]}
	for b := diagonal; b < len(c.bands); b++ {
		top, rows := b*height, min(height, n-b*height)
		clear(c.frame[:width*height])
		for j := range columns {
			copy(c.frame[j*height:], a[(first+j)*n+top:][:rows])
		}
		m.Tape = c.bands[b]
		c.tiles.Run(subtract, first/width, &m)
		if b == diagonal && !c.corner.factorise(c.frame[first%height:], height, columns) {
			return false
		}
		m.Tape = m.Tape[first*height:]
		c.tiles.Run(divide, 1, &m)
		for j := range columns {
			above := max(first+j-top, 0)
			clear(m.Tape[j*height:][:above])
			copy(l[(first+j)*n+top+above:], m.Tape[j*height:][above:rows])
		}
	}
	return true
}

// factorise takes a tile of n × n whose columns are stride apart, and reports
// whether it is positive definite.
func (c *corner) factorise(tile []float64, stride, n int) bool {
	*c = corner{}
	for i := range n {
		for j := range i + 1 {
			rest := tile[j*stride+i]
			for k := range j {
				rest = math.FMA(-c[i*width+k], c[j*width+k], rest)
			}
			switch {
			case j < i:
				c[i*width+j] = rest * c[j*width+j]
			case rest > 0:
				c[i*width+i], c[width*width+i] = 1/math.Sqrt(rest), negligible*rest
			default:
				return false
			}
		}
	}
	return true
}

// reverse finds the symmetric Ā for which 2ĀL and L̄ have the same lower triangle,
// from the last column to the first (Smith, J. Comput. Graph. Stat. 4, 1995).
func (c *cholesky) reverse(slopes, weights, l, _ []float64) {
	// The columns that are combined start early, so that their length is a multiple
	// of what kernel.Affine takes at once.
	const atOnce = 16
	n := c.n
	for j := n - 1; j >= 0; j-- {
		from := max(n-roundUp(n-j-1, atOnce), 0)
		factor, given, result := column(l, n, j), column(weights, n, j), column(slopes, n, j)
		inverse := 1 / factor[j]
		factors, columns := append(c.factors[:0], inverse/2), append(c.columns[:0], given[from:])
		for k := j + 1; k < n; k++ {
			if factor[k] != 0 {
				factors, columns = append(factors, -factor[k]*inverse), append(columns, column(slopes, n, k)[from:])
			}
		}
		kernel.Affine(result[from:], 0, factors, columns)
		result[j] = (given[j]/2 - floats.Dot(result[j+1:], factor[j+1:])) * inverse
		for i := j + 1; i < n; i++ {
			slopes[i*n+j] = result[i]
		}
	}
}
