//go:build unix

package formula_test

import (
	"math"
	"slices"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// A Gaussian process on 200 points, written in several ways, beside gonum's
// Cholesky factorisation of that size. It reports CPU time.
func BenchmarkGaussianProcess(b *testing.B) {
	const n = 200
	d := newFixture(n)
	squares, covariance := make([][]float64, n), mat.NewSymDense(n, nil)
	for i, x := range d.x {
		for j, other := range d.x {
			squares[i] = append(squares[i], square(x-other))
			covariance.SetSym(i, j, math.Exp(-square(x-other)/2))
		}
		covariance.SetSym(i, i, 2)
	}
	data := formula.Data{"x": d.x, "y": d.y, "D": squares, "n": n}
	var factor mat.Cholesky
	b.Run("gonum", func(b *testing.B) { loopByCPU(b, func() { factor.Factorize(covariance) }) })
	for _, form := range [][2]string{
		{"function", "K := add_diag(gp_exp_quad_cov(x, a, r), s*s)"},
		{"matrix", "K := a*a*exp(-D/(2*r*r)) + diag_matrix(s*s + zeros(n))"},
		{"loops", "K := zeros(n, n)\nfor i := range n {\nfor j := range n { K[i][j] = a*a*exp(-pow(x[i]-x[j], 2)/(2*r*r)) }\nK[i][i] += s*s }"},
	} {
		source := "a, r, s := param(0, inf), param(0, inf), param(0, inf)\n" + form[1] + "\nreturn -multi_normal_cholesky_lpdf(y, 0, cholesky_decompose(K))"
		x, grad := []float64{1, 1, 1}, make([]float64, 3)
		compile := func() sfpl.Problem {
			model, err := formula.NewModel(b.Context(), source, nil, data)
			if err != nil {
				b.Fatal(err)
			}
			model.Problem.Gradient(grad, x)
			return model.Problem
		}
		b.Run(form[0]+"/compile", func(b *testing.B) { loopByCPU(b, func() { compile() }) })
		problem := compile()
		gradients, batch, costs := problem.NewGradientBatch(), problem.NewBatch(), make([]float64, 8)
		points := slices.Repeat([][]float64{x}, len(costs))
		b.Run(form[0]+"/8 costs", func(b *testing.B) { loopByCPU(b, func() { batch(costs, points) }) })
		b.Run(form[0]+"/gradient", func(b *testing.B) {
			loopByCPU(b, func() { gradients(costs[:1], [][]float64{grad}, [][]float64{x}) })
		})
	}
}

func loopByCPU(b *testing.B, work func()) {
	seconds := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	work()
	start := seconds()
	for b.Loop() {
		work()
	}
	b.ReportMetric(1000*(seconds()-start)/float64(b.N), "CPU-ms/op")
}
