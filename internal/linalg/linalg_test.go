package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/machine"
	"github.com/darwinlab/darwinlab/internal/simd"
)

func random(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = rng.NormFloat64()
	}
	return v
}

func covariance(rng *rand.Rand, n int) *mat.SymDense {
	var s mat.SymDense
	s.SymOuterK(1/float64(n), mat.NewDense(n, 2*n, random(rng, 2*n*n)))
	return &s
}

func flat(m mat.Matrix) []float64 { return mat.DenseCopyOf(m.T()).RawMatrix().Data }

// The sizes leave every remainder of a tile.
func TestCholeskyMatchesGonumOnEveryBackEnd(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= 50; n++ {
		var factor mat.Cholesky
		var want mat.TriDense
		s := covariance(rng, n)
		factor.Factorize(s)
		factor.LTo(&want)
		var first []float64
		for _, backend := range simd.Backends() {
			c, l, bad := newCholesky(n, newTileCode(backend)), make([]float64, n*n), flat(s)
			bad[n*n-1] = -1
			c.forward(l, bad)
			if !math.IsNaN(l[0]) {
				t.Errorf("size %d, %v: a negative diagonal has a factor", n, backend)
			}
			c.forward(l, flat(s))
			if first == nil {
				first = l
			}
			if !floats.EqualApprox(l, flat(&want), 1e-12) || !slices.Equal(l, first) {
				t.Errorf("size %d, %v: the factor is wrong, or has other bits than at first", n, backend)
			}
		}
	}
}

func TestReverseMatchesFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	const n, k = 37, 3
	for _, c := range []struct {
		operation    machine.Operation
		x, direction []float64
	}{
		{Cholesky{n}, flat(covariance(rng, n)), flat(covariance(rng, n))},
		{Solve{n, k}, append(flat(covariance(rng, n)), random(rng, n*k)...), random(rng, n*(n+k))},
		{Product{n, 5, k}, random(rng, 5*(n+k)), random(rng, 5*(n+k))},
	} {
		const step = 1e-6
		w, size := c.operation.NewWorker(), c.operation.Results()
		weights, results, slopes := random(rng, size), make([]float64, size), make([]float64, len(c.x))
		at := func(step float64) float64 {
			w.Forward([][]float64{results}, [][]float64{floats.AddScaledTo(slices.Clone(c.x), c.x, step, c.direction)})
			return floats.Dot(weights, results)
		}
		want := (at(step) - at(-step)) / (2 * step)
		at(0)
		w.Reverse([][]float64{slopes}, [][]float64{weights}, [][]float64{results}, [][]float64{c.x})
		if got := floats.Dot(slopes, c.direction); !(math.Abs(got-want) < 1e-6*math.Abs(want)) {
			t.Errorf("%T: the slope is %v, want %v", c.operation, got, want)
		}
	}
}
