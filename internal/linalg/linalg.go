// Package linalg holds the operations on matrices that formulas call, each with
// its derivative in reverse mode (Giles, Collected matrix derivative results for
// forward and reverse mode algorithmic differentiation, 2008).
//
// Matrices are stored by columns, and an operation's arguments follow each
// other. The loops rest on package kernel, which has fused vector arithmetic
// that gonum lacks: BenchmarkGaussianProcess in package formula compares them.
package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/machine"
)

// onePoint is an operation that takes its points one at a time.
type onePoint interface {
	forward(results, arguments []float64)
	reverse(slopes, weights, results, arguments []float64)
}

type worker struct{ onePoint }

func (w worker) Forward(results, arguments [][]float64) {
	for k := range results {
		w.forward(results[k], arguments[k])
	}
}

func (w worker) Reverse(slopes, weights, results, arguments [][]float64) {
	for k := range results {
		w.reverse(slopes[k], weights[k], results[k], arguments[k])
	}
}

// Product is AB, for an A of Rows × Inner and a B of Inner × Columns.
type Product struct{ Rows, Inner, Columns int }

// Results implements machine.Operation.
func (p Product) Results() int { return p.Rows * p.Columns }

// Work implements machine.Operation.
func (p Product) Work() int64 { return int64(p.Results()) * int64(p.Inner) }

// NewWorker implements machine.Operation.
func (p Product) NewWorker() machine.Worker { return worker{&product{p, make([]float64, p.Columns)}} }

type product struct {
	Product
	row []float64
}

func (p *product) forward(c, arguments []float64) {
	a, b := split(arguments, p.Rows*p.Inner)
	for j := range p.Columns {
		kernel.Combine(column(c, p.Rows, j), column(b, p.Inner, j), a)
	}
}

// reverse is Ā = C̄Bᵀ and B̄ = AᵀC̄.
func (p *product) reverse(slopes, weights, _, arguments []float64) {
	a, b := split(arguments, p.Rows*p.Inner)
	byA, byB := split(slopes, len(a))
	for k := range p.Inner {
		for j := range p.row {
			p.row[j] = b[j*p.Inner+k]
		}
		kernel.Combine(column(byA, p.Rows, k), p.row, weights)
	}
	for j := range p.Columns {
		kernel.Dots(column(byB, p.Inner, j), column(weights, p.Rows, j), a)
	}
}

// Solve is L⁻¹B, for the lower triangle of an L of N × N and a B of N × Columns.
type Solve struct{ N, Columns int }

// Results implements machine.Operation.
func (s Solve) Results() int { return s.N * s.Columns }

// Work implements machine.Operation.
func (s Solve) Work() int64 { return int64(s.Results()) * int64(s.N) / 2 }

// NewWorker implements machine.Operation.
func (s Solve) NewWorker() machine.Worker { return worker{s} }

func (s Solve) forward(results, arguments []float64) {
	l, b := split(arguments, s.N*s.N)
	copy(results, b)
	for c := range s.Columns {
		x := column(results, s.N, c)
		for j := range x {
			factors := column(l, s.N, j)
			x[j] /= factors[j]
			floats.AddScaled(x[j+1:], -x[j], factors[j+1:])
		}
	}
}

// reverse is B̄ = L⁻ᵀX̄, and L̄ is the lower triangle of −B̄Xᵀ.
func (s Solve) reverse(slopes, weights, results, arguments []float64) {
	byL, byB := split(slopes, s.N*s.N)
	clear(byL)
	for c := range s.Columns {
		x, given, back := column(results, s.N, c), column(weights, s.N, c), column(byB, s.N, c)
		for j := s.N - 1; j >= 0; j-- {
			factors := column(arguments, s.N, j)
			back[j] = (given[j] - floats.Dot(factors[j+1:], back[j+1:])) / factors[j]
			floats.AddScaled(column(byL, s.N, j)[j:], -x[j], back[j:])
		}
	}
}

// Cholesky is the lower triangular L for which LLᵀ = A, for an A of N × N. It is
// NaN unless A is symmetric and positive definite.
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
func (c Cholesky) NewWorker() machine.Worker {
	return worker{&cholesky{c.N, make([]float64, c.N), make([][]float64, c.N)}}
}

type cholesky struct {
	n       int
	factors []float64
	columns [][]float64
}

// The columns that are combined start a little early, so that their length is a
// multiple of this, and none of the work falls to scalar code.
const vectorLength = 4

func (c *cholesky) start(row int) int { return max(row-(row-c.n)&(vectorLength-1), 0) }

// forward finds each column from the earlier ones (Golub and Van Loan, Matrix
// Computations, 4th edition, algorithm 4.2.1).
func (c *cholesky) forward(l, a []float64) {
	n := c.n
	for j := range n {
		from, given, result := c.start(j), column(a, n, j), column(l, n, j)
		factors, columns := append(c.factors[:0], 1), append(c.columns[:0], given[from:])
		symmetric := true
		for k := range j {
			symmetric = symmetric && math.Abs(given[k]-a[k*n+j]) <= Asymmetry*(given[j]+a[k*n+k])
			if factor := l[k*n+j]; factor != 0 {
				factors, columns = append(factors, -factor), append(columns, column(l, n, k)[from:])
			}
		}
		kernel.Affine(result[from:], 0, factors, columns)
		if !symmetric || !(result[j] > 0) {
			for k := range l {
				l[k] = math.NaN()
			}
			return
		}
		clear(result[:j])
		least, inverse := negligible*result[j], 1/math.Sqrt(result[j])
		for i := j; i < n; i++ {
			if math.Abs(result[i]) < least {
				result[i] = 0
			}
			result[i] *= inverse
		}
	}
}

// reverse finds the symmetric Ā for which 2ĀL and L̄ have the same lower triangle,
// from the last column to the first (Smith, J. Comput. Graph. Stat. 4, 1995).
func (c *cholesky) reverse(slopes, weights, l, _ []float64) {
	n := c.n
	for j := n - 1; j >= 0; j-- {
		from, factor, given, result := c.start(j+1), column(l, n, j), column(weights, n, j), column(slopes, n, j)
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

func column(m []float64, rows, j int) []float64 { return m[j*rows:][:rows] }

func split(s []float64, n int) (first, rest []float64) { return s[:n], s[n:] }
