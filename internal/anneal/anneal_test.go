package anneal

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/descent"
)

// rastrigin has a local minimum near each whole point, and its lowest, 0, at (1, 1, ...).
func rastrigin(x []float64) (cost float64) {
	for _, v := range x {
		cost += (v-1)*(v-1) + 10*(1-math.Cos(2*math.Pi*v))
	}
	return cost
}

// searchOf counts its evaluations, and fails on one outside the box ±5.
func searchOf(t *testing.T, cost func([]float64) float64, n, budget int) (_ *Search, calls *int) {
	calls = new(int)
	box := descent.Objective{Lower: slices.Repeat([]float64{-5}, n), Upper: slices.Repeat([]float64{5}, n)}
	box.Costs = func(costs []float64, points [][]float64) {
		for k, x := range points {
			if floats.Norm(x, math.Inf(1)) > 5 {
				t.Fatalf("%v is outside the box", x)
			}
			costs[k] = cost(x)
		}
		*calls += len(points)
	}
	return New(Objective{Objective: box}, budget, 1), calls
}

func TestRunSettlesOnTheGlobalMinimumOrKeepsToItsBudget(t *testing.T) {
	s, _ := searchOf(t, rastrigin, 4, 100_000)
	if settled := s.Run(nil); !settled || s.Best.Cost > 1e-9 || slices.Contains(s.Loose, true) {
		t.Errorf("settled is %t at %v", settled, s.Best)
	}
	for _, budget := range []int{1, 17, 500} {
		if s, calls := searchOf(t, rastrigin, 4, budget); s.Run(nil) || *calls != budget {
			t.Errorf("a budget of %d settled, or took %d evaluations", budget, *calls)
		}
	}
}

func TestAParameterThatDoesNotMatterIsLoose(t *testing.T) {
	s, _ := searchOf(t, func(x []float64) float64 { return x[0] * x[0] }, 2, 5000)
	if s.Run(nil); !slices.Equal(s.Loose, []bool{false, true}) {
		t.Errorf("got %v", s.Loose)
	}
}

// No method that lacks a covariance gets down this oblique, kinked valley.
func TestCMAESLearnsANarrowValley(t *testing.T) {
	s, calls := searchOf(t, func(x []float64) float64 { return 1000*math.Abs(x[0]-x[1]) + math.Abs(x[0]+x[1]-2) }, 2, 5000)
	if p := s.evolve(newCMAES([]float64{0.3, 0.3}, 0.1, 12), 1e-13); p.Cost > 1e-6 {
		t.Errorf("it ended at %v after %d evaluations", p, *calls)
	}
}
