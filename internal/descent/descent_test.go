package descent

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type testCase struct {
	name         string
	cost         func(x []float64) float64
	lower, upper []float64
	minimum      float64
	budget       int // for the median start, at a tolerance of 1e-6
}

func fill(n int, v float64) []float64 { return slices.Repeat([]float64{v}, n) }

func square(x float64) float64 { return x * x }

// correlated is minus the log of a normal density with equal correlations rho.
func correlated(rho float64, mean, sd []float64) func([]float64) float64 {
	return func(x []float64) float64 {
		n := float64(len(x))
		var centre, spread float64
		for i := range x {
			centre += (x[i] - mean[i]) / sd[i] / n
		}
		for i := range x {
			spread += square((x[i]-mean[i])/sd[i] - centre)
		}
		return (spread/(1-rho) + n*centre*centre/(1+(n-1)*rho)) / 2
	}
}

var testCases = []testCase{
	{"scales", correlated(0.5, []float64{3.7, 1e4}, []float64{1e-5, 1e3}), []float64{0, 0}, []float64{10, 1e5}, 0, 100},
	{"correlation", correlated(0.9999, fill(10, 1), fill(10, 1)), fill(10, -10), fill(10, 10), 0, 300},
	{"offset", func(x []float64) float64 { return 1e6 + math.Cosh(x[0]-x[1]) + square(x[1]-2) }, fill(2, -9), fill(2, 9), 1e6 + 1, 200},
	// Given x0 = 0, the others' best is the regression on it, and the cost is 2²/2.
	{"wall", correlated(0.99, []float64{-2, 3, 3, 3}, fill(4, 1)), fill(4, 0), fill(4, 10), 2, 150},
	{"corner", func(x []float64) float64 { return x[0] - x[1] }, fill(2, 0), fill(2, 1), -1, 50},
	{"valley", func(x []float64) float64 { return 100*square(x[1]-x[0]*x[0]) + square(1-x[0]) }, fill(2, -5), fill(2, 10), 0, 300},
	{"log scale", func(x []float64) float64 {
		return 100 * (math.Log(x[0]/1e-3) + (1e-6+square(x[1]-5))/(2*x[0]*x[0]))
	}, []float64{1e-9, -100}, []float64{100, 100}, 50, 500},
	{"infinite region", func(x []float64) float64 {
		if x[0] < 1 {
			return math.Inf(1)
		}
		return x[0] + square(x[1]-x[0])
	}, fill(2, -5), fill(2, 5), 1, 400},
	{"flat axis", func(x []float64) float64 { return square(x[0] - 1) }, fill(2, -5), fill(2, 5), 0, 50},
}

// run descends from a random start, and checks the contract on the way.
func (c testCase) run(t *testing.T, seed uint64, gradient bool, s Settings) Result {
	t.Helper()
	calls := 0
	obj := Objective{Lower: c.lower, Upper: c.upper, Costs: func(costs []float64, points [][]float64) {
		for k, x := range points {
			for i := range x {
				if !(c.lower[i] <= x[i] && x[i] <= c.upper[i]) {
					t.Fatalf("%s: %v is outside the box", c.name, x)
				}
			}
			costs[k] = c.cost(x)
			calls++
		}
	}}
	if gradient {
		obj.Gradient = func(grad, x []float64) {
			calls++
			for i := range x {
				up, down := slices.Clone(x), slices.Clone(x)
				up[i] += 1e-6 * max(math.Abs(x[i]), 1e-3)
				down[i] -= 1e-6 * max(math.Abs(x[i]), 1e-3)
				grad[i] = (c.cost(up) - c.cost(down)) / (up[i] - down[i])
			}
		}
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	start, cost := make([]float64, len(c.lower)), math.Inf(1)
	for math.IsInf(cost, 1) {
		for i := range start {
			start[i] = c.lower[i] + rng.Float64()*(c.upper[i]-c.lower[i])
		}
		cost = c.cost(start)
	}
	r := Minimize(obj, start, cost, s)
	if r.Evaluations != calls || calls > s.MaxEvaluations || r.Cost != c.cost(r.X) || r.Cost > cost {
		t.Fatalf("%s: %+v after %d calls of %d, from cost %g", c.name, r, calls, s.MaxEvaluations, cost)
	}
	return r
}

func TestMinimize(t *testing.T) {
	for _, c := range testCases {
		for _, gradient := range []bool{false, true} {
			for _, tolerance := range []float64{1e-2, 1e-6, 0} {
				var counts []int
				for seed := range uint64(21) {
					r := c.run(t, seed, gradient, Settings{MaxEvaluations: 5000, Tolerance: tolerance})
					if !r.Converged || r.Cost-c.minimum > max(tolerance, 1e-8) {
						t.Errorf("%s, gradient %t, tolerance %g, seed %d: %+v", c.name, gradient, tolerance, seed, r)
					}
					counts = append(counts, r.Evaluations)
				}
				slices.Sort(counts)
				if tolerance == 1e-6 && counts[10] > c.budget {
					t.Errorf("%s, gradient %t: median of %d evaluations, want at most %d", c.name, gradient, counts[10], c.budget)
				}
			}
		}
	}
}

func TestEveryBudgetIsKept(t *testing.T) {
	for _, c := range testCases {
		for budget := range 60 {
			c.run(t, 1, budget%2 == 0, Settings{MaxEvaluations: budget})
		}
	}
}

func TestStop(t *testing.T) {
	r := testCases[5].run(t, 1, false, Settings{MaxEvaluations: 5000, Stop: func(_ []float64, cost float64) bool { return cost < 0.1 }})
	if r.Converged || r.Cost >= 0.1 || r.Cost < 1e-4 {
		t.Errorf("got %+v, want to stop just below 0.1", r)
	}
}
