// Package linalg holds the operations on matrices that formulas call, each with
// its derivative in reverse mode (Giles, Collected matrix derivative results for
// forward and reverse mode algorithmic differentiation, 2008).
//
// Matrices are stored by columns, and an operation's arguments follow each
// other. The loops rest on packages kernel and simd, whose fused vector arithmetic
// gonum lacks: BenchmarkGaussianProcess in package formula compares them.
package linalg

import (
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

func column(m []float64, rows, j int) []float64 { return m[j*rows:][:rows] }

func split(s []float64, n int) (first, rest []float64) { return s[:n], s[n:] }
