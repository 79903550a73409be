// Package targets holds densities whose marginals are known by other means
// than sfpl, for tests and benchmarks to measure it against.
package targets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// Target is the density ∝ exp(−Cost) on a box that cuts off a negligible mass.
type Target struct {
	Name         string
	Cost         func(x []float64) float64
	Lower, Upper []float64
	// Gradient is that of Cost. It may be nil.
	Gradient func(grad, x []float64)
	// CDF is parameter i's marginal CDF.
	CDF func(i int, x float64) float64
}

// Quantiler is a learned marginal.
type Quantiler interface{ Quantile(p float64) float64 }

// Error returns the largest CDF error at the percentiles 1 to 99, averaged
// over the parameters.
func Error[Q Quantiler](t Target, marginals []Q) float64 {
	var sum float64
	for i, m := range marginals {
		sum += t.ErrorOf(i, m)
	}
	return sum / float64(len(marginals))
}

// ErrorOf returns that error for parameter i alone.
func (t Target) ErrorOf(i int, m Quantiler) (largest float64) {
	for k := 1; k < 100; k++ {
		p := float64(k) / 100
		largest = max(largest, math.Abs(t.CDF(i, m.Quantile(p))-p))
	}
	return largest
}

func repeat(v float64, n int) []float64 { return slices.Repeat([]float64{v}, n) }

// overNormal returns the mean of f over a standard normal, by quadrature.
func overNormal(f func(z float64) float64) float64 {
	const pieces = 64
	var sum float64
	for k := range pieces {
		left := 12*float64(k)/pieces - 6
		sum += quad.Fixed(func(z float64) float64 { return f(z) * distuv.UnitNormal.Prob(z) }, left, left+12.0/pieces, 8, nil, 0)
	}
	return sum
}

// Gaussian has n standard normal parameters with one correlation between all pairs.
func Gaussian(n int, correlation float64) Target {
	return Target{
		Name: "Gaussian", Lower: repeat(-10, n), Upper: repeat(10, n),
		Cost: func(x []float64) float64 {
			var sum, squares float64
			for _, v := range x {
				sum, squares = sum+v, squares+v*v
			}
			return (squares - correlation*sum*sum/(1+float64(n-1)*correlation)) / (2 * (1 - correlation))
		},
		Gradient: func(grad, x []float64) {
			shared := correlation * floats.Sum(x) / (1 + float64(n-1)*correlation)
			for i, v := range x {
				grad[i] = (v - shared) / (1 - correlation)
			}
		},
		CDF: func(_ int, x float64) float64 { return distuv.UnitNormal.CDF(x) },
	}
}

// TwoModes mixes 30% of a normal at (−3, …, −3) of width 0.5 with 70% of one
// at (3, …, 3) of width 1, so no axis joins them.
func TwoModes(n int) Target {
	a, b := distuv.Normal{Mu: -3, Sigma: 0.5}, distuv.Normal{Mu: 3, Sigma: 1}
	logs := func(x []float64) (first, second float64) {
		first, second = math.Log(0.3), math.Log(0.7)
		for _, v := range x {
			first, second = first+a.LogProb(v), second+b.LogProb(v)
		}
		return first, second
	}
	return Target{
		Name: "Two modes", Lower: repeat(-10, n), Upper: repeat(10, n),
		Cost: func(x []float64) float64 {
			first, second := logs(x)
			return -max(first, second) - math.Log1p(math.Exp(-math.Abs(first-second)))
		},
		Gradient: func(grad, x []float64) {
			first, second := logs(x)
			share := 1 / (1 + math.Exp(second-first))
			for i, v := range x {
				grad[i] = -share*a.ScoreInput(v) - (1-share)*b.ScoreInput(v)
			}
		},
		CDF: func(_ int, x float64) float64 { return 0.3*a.CDF(x) + 0.7*b.CDF(x) },
	}
}

// Banana has x₁ ~ N(0, 1) and x₂ ~ N(x₁², width²).
func Banana(width float64) Target {
	return Target{
		Name: "Banana", Lower: []float64{-6, -5}, Upper: []float64{6, 40},
		Cost: func(x []float64) float64 {
			r := (x[1] - x[0]*x[0]) / width
			return (x[0]*x[0] + r*r) / 2
		},
		Gradient: func(grad, x []float64) {
			grad[1] = (x[1] - x[0]*x[0]) / (width * width)
			grad[0] = x[0] * (1 - 2*grad[1])
		},
		CDF: func(i int, x float64) float64 {
			if i == 0 {
				return distuv.UnitNormal.CDF(x)
			}
			return overNormal(func(z float64) float64 { return distuv.UnitNormal.CDF((x - z*z) / width) })
		},
	}
}

// Funnel is Neal's: x₁ ~ N(0, 3²), and n−1 parameters ~ N(0, exp(x₁)).
func Funnel(n int) Target {
	t := Target{
		Name: "Funnel", Lower: repeat(-1000, n), Upper: repeat(1000, n),
		Cost: func(x []float64) float64 {
			var squares float64
			for _, v := range x[1:] {
				squares += v * v
			}
			return x[0]*x[0]/18 + (float64(n-1)*x[0]+squares*math.Exp(-x[0]))/2
		},
		Gradient: func(grad, x []float64) {
			floats.ScaleTo(grad, math.Exp(-x[0]), x)
			grad[0] = x[0]/9 + (float64(n-1)-floats.Dot(grad[1:], x[1:]))/2
		},
		CDF: func(i int, x float64) float64 {
			if i == 0 {
				return distuv.UnitNormal.CDF(x / 3)
			}
			return overNormal(func(z float64) float64 { return distuv.UnitNormal.CDF(x * math.Exp(-1.5*z)) })
		},
	}
	t.Lower[0], t.Upper[0] = -15, 15
	return t
}

// Within returns t on the box from −reach to reach.
func (t Target) Within(reach float64) Target {
	t.Lower, t.Upper = repeat(-reach, len(t.Lower)), repeat(reach, len(t.Upper))
	return t
}
