// Package problems holds the test problems of Berrones' paper, and standard
// costs for comparing global optimisers. Each comes with its gradient.
//
// A dimension below 1 gives a problem with no bounds, which sfpl refuses.
package problems

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/sfpl"
)

// Michalewicz returns −Σ sin(xᵢ)·sin²⁰(i·xᵢ²/π) on [0, π]ⁿ: a plateau cut by
// narrow trenches. Its minimum is −1.8013034101 for n = 2, −4.6876581791 for
// n = 5 and −9.6601517156 for n = 10.
func Michalewicz(n int) sfpl.Problem {
	return separable(cube(n, 0, math.Pi), func(i int, x float64) (value, slope float64) {
		k := float64(i+1) / math.Pi
		sin, cos := math.Sincos(x)
		s, c := math.Sincos(k * x * x)
		s4 := s * s * s * s
		s19 := s4 * s4 * s4 * s4 * s * s * s
		return -sin * s19 * s, -s19 * (cos*s + 40*k*x*sin*c)
	})
}

// Schwefel returns Σ 418.98… − xᵢ·sin √|xᵢ| on [−500, 500]ⁿ. Its minimum is 0,
// at xᵢ = 420.9687, and its next best minima lie far from there.
func Schwefel(n int) sfpl.Problem {
	const depth = 418.9828872724338
	return separable(cube(n, -500, 500), func(_ int, x float64) (value, slope float64) {
		root := math.Sqrt(math.Abs(x))
		sin, cos := math.Sincos(root)
		return depth - x*sin, -sin - root*cos/2
	})
}

// Rastrigin returns Σ zᵢ² + 10·(1 − cos 2πzᵢ) with z = x − shift, on
// [−5.12, 5.12]ⁿ: a bowl with about 10ⁿ dimples. Its minimum is 0, at z = 0.
func Rastrigin(n int, shift float64) sfpl.Problem {
	return separable(cube(n, -5.12, 5.12), func(_ int, x float64) (value, slope float64) {
		return dimples(x - shift)
	})
}

// RotatedRastrigin is Rastrigin with z = Q·(x − shift), so that no move along
// an axis leads from one dimple to the next. Q is the orthogonal matrix with
// Qᵢⱼ = √(2/n)·cos(π(i+½)(j+½)/n), counting from 0.
func RotatedRastrigin(n int, shift float64) sfpl.Problem {
	bounds := cube(n, -5.12, 5.12)
	rows, offsets := make([][]float64, len(bounds)), make([]float64, len(bounds))
	for i := range rows {
		for j := range n {
			angle := math.Pi * (float64(i) + 0.5) * (float64(j) + 0.5) / float64(n)
			rows[i] = append(rows[i], math.Sqrt(2/float64(n))*math.Cos(angle))
		}
		offsets[i] = shift * floats.Sum(rows[i])
	}
	return sfpl.Problem{
		Bounds: bounds,
		Cost: func(x []float64) (sum float64) {
			for i, row := range rows {
				value, _ := dimples(floats.Dot(row, x) - offsets[i])
				sum += value
			}
			return sum
		},
		Gradient: func(grad, x []float64) {
			clear(grad)
			for i, row := range rows {
				_, slope := dimples(floats.Dot(row, x) - offsets[i])
				floats.AddScaled(grad, slope, row)
			}
		},
	}
}

func dimples(z float64) (value, slope float64) {
	sin, cos := math.Sincos(2 * math.Pi * z)
	return z*z + 10*(1-cos), 2*z + 20*math.Pi*sin
}

// Rosenbrock returns Σ 100·(xᵢ₊₁ − xᵢ²)² + (1 − xᵢ)² on [−5, 10]ⁿ: a narrow,
// curved valley. Its minimum is 0, at xᵢ = 1.
func Rosenbrock(n int) sfpl.Problem {
	return sfpl.Problem{
		Bounds: cube(n, -5, 10),
		Cost: func(x []float64) (sum float64) {
			for i := range n - 1 {
				across, along := x[i+1]-x[i]*x[i], 1-x[i]
				sum += 100*across*across + along*along
			}
			return sum
		},
		Gradient: func(grad, x []float64) {
			clear(grad)
			for i := range n - 1 {
				across, along := x[i+1]-x[i]*x[i], 1-x[i]
				grad[i] -= 400*across*x[i] + 2*along
				grad[i+1] += 200 * across
			}
		},
	}
}

func cube(n int, lower, upper float64) []sfpl.Interval {
	return slices.Repeat([]sfpl.Interval{{Min: lower, Max: upper}}, max(n, 0))
}

// separable returns the sum of one term for each parameter.
func separable(bounds []sfpl.Interval, term func(i int, x float64) (value, slope float64)) sfpl.Problem {
	return sfpl.Problem{
		Bounds: bounds,
		Cost: func(x []float64) (sum float64) {
			for i, v := range x {
				value, _ := term(i, v)
				sum += value
			}
			return sum
		},
		Gradient: func(grad, x []float64) {
			for i, v := range x {
				_, grad[i] = term(i, v)
			}
		},
	}
}
