package transport

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// rippled is a banana with ripples that a line's nodes cannot resolve, in a
// box that cuts off much of it.
func rippled() target.Problem {
	return target.Problem{
		Bounds: []box.Interval{{Min: -1, Max: 2.5}, {Min: -0.5, Max: 3}},
		Cost: func(x []float64) float64 {
			r := x[1] - x[0]*x[0]
			return x[0]*x[0]/2 + 2*r*r + 0.7*(1+math.Cos(40*x[0]))
		},
	}
}

// exactDraws draws by rejection from a problem whose cost is not negative.
func exactDraws(p target.Problem, count int, rng *rand.Rand) (draws [][]float64) {
	for len(draws) < count {
		x := make([]float64, len(p.Bounds))
		for i, b := range p.Bounds {
			x[i] = b.Min + rng.Float64()*b.Width()
		}
		if rng.ExpFloat64() > p.Cost(x) {
			draws = append(draws, x)
		}
	}
	return draws
}

// poorTuning fits the rippled target badly, so that every correction matters.
func poorTuning() run.Tuning {
	a, _ := mixture.NewStudent([]float64{-0.5, 0.3}, mat.NewSymDense(2, []float64{0.1, 0.03, 0.03, 0.1}), 2)
	b, _ := mixture.NewStudent([]float64{1, -0.4}, mat.NewSymDense(2, []float64{0.3, -0.05, -0.05, 0.05}), 2)
	frame, _ := mixture.NewStudent([]float64{0.4, 0.2}, mat.NewSymDense(2, []float64{0.5, 0.2, 0.2, 0.6}), 3)
	warp := mixture.Warp{
		{Index: 0, Unbound: unbound.Coordinate{Near: -1, Far: math.Inf(1)}, Centre: 0.1, SD: 0.8, LogSD: math.Log(0.8)},
		{Index: 1, Unbound: unbound.Coordinate{Near: -0.5, Far: 3}, Centre: -0.7, SD: 1.2, LogSD: math.Log(1.2), Slopes: []float64{0.2}, Products: []mixture.Term{{Coefficient: 0.3}}, Spreads: []mixture.Term{{Coefficient: 0.6}}},
	}
	return run.Tuning{
		Warp: warp, Map: mixture.Mixture{a}.With(b, 0.4), Overall: frame, Quartiles: make([][3]float64, 2),
		Beta: 0.6, ThinAbove: 0.5, Spacing: math.Inf(1),
	}
}

func evenKnots(bounds []box.Interval, cells int) (knots [][]float64) {
	for _, b := range bounds {
		k := make([]float64, cells+1)
		for j := range k {
			k[j] = b.Min + b.Width()*float64(j)/float64(cells)
		}
		knots = append(knots, k)
	}
	return knots
}

func repeated(times int, m run.Move) func(*Walker) {
	return func(w *Walker) {
		for range times {
			newSchedule(w).apply(m)
		}
	}
}

// Points that start as exact draws must still be exact draws after any move.
func TestEachMoveLeavesTheTargetUnchanged(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const count = 12_000
	// Kolmogorov's statistic for two samples exceeds this once in 30,000 trials.
	limit := 2.35 * math.Sqrt(2.0/count)
	views := map[string]func(x []float64) float64{
		"x1": func(x []float64) float64 { return x[0] }, "x2": func(x []float64) float64 { return x[1] },
		"the distance from the ridge": func(x []float64) float64 { return x[1] - x[0]*x[0] }, "the cost": rippled().Cost,
	}
	batched := rippled()
	batched.NewBatch = func() func([]float64, [][]float64) {
		return func(costs []float64, points [][]float64) {
			for k, x := range points {
				costs[k] = batched.Cost(x)
			}
		}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	starts, reference := exactDraws(rippled(), count, rng), exactDraws(rippled(), count, rng)
	for _, test := range []struct {
		name    string
		move    func(*Walker)
		problem target.Problem
	}{
		{"jump", (*Walker).jump, rippled()}, {"jump in batches", (*Walker).jump, batched},
		{"rescue", func(w *Walker) { w.locate(); w.Rescue() }, rippled()},
		{"Crank–Nicolson", repeated(20, run.CrankNicolsonMove), rippled()}, {"Crank–Nicolson in batches", repeated(8, run.CrankNicolsonMove), batched},
		{"axis", repeated(6, run.AxisSliceMove), rippled()}, {"slice", repeated(4, run.MapSliceMove), rippled()},
		{"line", repeated(2, run.LineMove), rippled()},
	} {
		t.Run(test.name, func(t *testing.T) {
			knots := evenKnots(test.problem.Bounds, 12)
			w := NewWalker(target.New(t.Context(), test.problem, 1), poorTuning(), poorTuning().Covariance(), knots, JumpBatch)
			w.Attach((&run.Chain{Source: run.NewSource(2, 0), X: make([]float64, 2)}).Restarted(knots))
			ends, moved := make([][]float64, count), 0
			for k, x := range starts {
				w.moveTo(x, test.problem.Cost(x))
				test.move(w)
				if ends[k] = slices.Clone(w.X); !slices.Equal(x, w.X) {
					moved++
				}
			}
			if moved < count/4 {
				t.Errorf("only %d of %d points moved", moved, count)
			}
			for name, view := range views {
				sorted := func(points [][]float64) (values []float64) {
					for _, x := range points {
						values = append(values, view(x))
					}
					slices.Sort(values)
					return values
				}
				if d := stat.KolmogorovSmirnov(sorted(ends), nil, sorted(reference), nil); d > limit {
					t.Errorf("the CDF of %s moved by %.4f, limit %.4f", name, d, limit)
				}
			}
		})
	}
}

// Metropolis' rule mends the draws, but the averaged conditionals need their own correction.
func TestLinesLearnAnUnbiasedMarginalFromPoorConditionals(t *testing.T) {
	const count, cells = 30_000, 90
	p, rng := rippled(), rand.New(rand.NewPCG(3, 3))
	knots := evenKnots(p.Bounds, cells)
	w := NewWalker(target.New(t.Context(), p, 1), poorTuning(), poorTuning().Covariance(), knots, JumpBatch)
	w.Attach((&run.Chain{Source: run.NewSource(4, 0), X: make([]float64, 2)}).Restarted(knots))
	counts := make([]float64, cells)
	for _, x := range exactDraws(p, count, rng) {
		counts[numeric.CellOf(knots[0], x[0])]++
		w.moveTo(x, p.Cost(x))
		w.learnLine(0)
	}
	for j, n := range counts {
		// Each of the two counts has at most a Poisson variance.
		if got := w.Sums[0].Masses[j]; math.Abs(got-n) > 4.5*math.Sqrt(2*n+2) {
			t.Errorf("cell %d has mass %.0f from the lines and %.0f from exact draws", j, got, n)
		}
	}
}
