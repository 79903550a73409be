package sfpl_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

// boxed returns a problem whose bounds are given as min, max, min, max…
func boxed(cost func(x []float64) float64, limits ...float64) sfpl.Problem {
	p := sfpl.Problem{Cost: cost}
	for pair := range slices.Chunk(limits, 2) {
		p.Bounds = append(p.Bounds, sfpl.Interval{Min: pair[0], Max: pair[1]})
	}
	return p
}

func squared(x float64) float64 { return x * x }

func mustMinimize(t *testing.T, p sfpl.Problem, o sfpl.Options) *sfpl.Minimum {
	t.Helper()
	m, err := sfpl.Minimize(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestMinimizeAwkwardCosts(t *testing.T) {
	sliver := func(width float64) func([]float64) float64 {
		return func(x []float64) float64 {
			if math.Abs(x[0]+3.001) > width {
				return math.Inf(1)
			}
			return squared((x[0] + 3.001) / width)
		}
	}
	for _, c := range []struct {
		name           string
		problem        sfpl.Problem
		start          []float64
		want, accuracy []float64
		warning        string
	}{
		{"on a wall", boxed(func(x []float64) float64 { return x[0] }, 0, 10), nil, []float64{0}, []float64{0}, "bound of x1"},
		{"narrow", boxed(func(x []float64) float64 { return squared((x[0] - 3.7) / 1e-4) }, 0, 10), nil, []float64{3.7}, []float64{1e-9}, ""},
		{"sliver", boxed(sliver(0.0035), -4, -2), nil, []float64{-3.001}, []float64{1e-8}, ""},
		{"sliver with a start", boxed(sliver(1e-9), -4, -2), []float64{-3.001 + 5e-10}, []float64{-3.001}, []float64{1e-12}, ""},
		{"scales", boxed(func(x []float64) float64 { return squared((x[0]-1e-4)/1e-5) + squared((x[1]-1e4)/1e3) }, 0, 1, 0, 1e6),
			nil, []float64{1e-4, 1e4}, []float64{1e-10, 1e-2}, ""},
		{"NaN far off", boxed(func(x []float64) float64 { return x[0] - math.Log(x[0]) }, -5, 5), nil, []float64{1}, []float64{1e-6}, ""},
		{"NaN beside it", boxed(func(x []float64) float64 { return math.Sqrt(x[0] - 1) }, -5, 5), nil, []float64{1}, []float64{1e-6}, "NaN"},
		{"no minimum", boxed(func(x []float64) float64 { return -x[0] }, 0, math.Inf(1)), nil, []float64{1e101}, []float64{1e100}, "towards infinity"},
		{"trade-off", boxed(func(x []float64) float64 { return squared(x[0]*x[1]-1) + squared(x[2]-2) }, 0, 10, 0, 10, 0, 10),
			nil, []float64{5, 5, 2}, []float64{5, 5, 1e-6}, "values of x1, x2;"},
		{"constant", boxed(func([]float64) float64 { return 0 }, 0, 1), nil, []float64{0}, []float64{1}, "not unique"},
		{"fixed", boxed(func(x []float64) float64 { return squared(x[1] - x[0]) }, 2, 2, 0, 10), []float64{2, 9}, []float64{2, 2}, []float64{0, 1e-6}, ""},
		{"all fixed", boxed(func(x []float64) float64 { return x[0] }, 2, 2), nil, []float64{2}, []float64{0}, ""},
		{"huge costs", boxed(func(x []float64) float64 { return 1e300 * squared(x[0]-1) }, -1e3, 1e3), nil, []float64{1}, []float64{1e-6}, ""},
		{"tiny costs", boxed(func(x []float64) float64 { return 1e-200 * squared(x[0]-1) }, -1e3, 1e3), nil, []float64{1}, []float64{1e-6}, ""},
		{"huge box", boxed(func(x []float64) float64 { return squared(x[0]-1) + squared(x[1]-x[0]) }, -1e20, 1e20, -1e20, 1e20),
			nil, []float64{1, 1}, []float64{1e-6, 1e-6}, ""},
		{"far from zero", boxed(func(x []float64) float64 { return squared(x[0] - 1e9 - 0.25) }, 1e9, 1e9+1), nil, []float64{1e9 + 0.25}, []float64{1e-6}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(5) {
				m := mustMinimize(t, c.problem, sfpl.Options{Seed: seed, Start: c.start})
				for i, x := range m.X {
					if !(math.Abs(x-c.want[i]) <= c.accuracy[i]) {
						t.Errorf("seed %d: want %v, got %v", seed, c.want, m)
					}
				}
				warnings := strings.Join(m.Warnings, "\n")
				if m.Cost != c.problem.Cost(m.X) || !strings.Contains(warnings, c.warning) || c.warning == "" && c.start == nil && warnings != "" {
					t.Errorf("seed %d: want a true cost and the warning %q, got %v", seed, c.warning, m)
				}
			}
		})
	}
}

func TestMinimizeErrors(t *testing.T) {
	first := func(x []float64) float64 { return x[0] }
	var calls atomic.Int64
	for _, c := range []struct {
		problem sfpl.Problem
		options sfpl.Options
		want    string
	}{
		{boxed(first, 1, 0), sfpl.Options{}, "Bounds[0]"},
		{boxed(first, 0, 1e200), sfpl.Options{}, "Bounds[0]"},
		{boxed(first, 0, 1), sfpl.Options{D: -1}, "Options.D"},
		{boxed(nil, 0, 1), sfpl.Options{}, "Problem.Cost"},
		{boxed(func([]float64) float64 { return math.Inf(1) }, 0, 1), sfpl.Options{}, "Options.Start"},
		{boxed(func([]float64) float64 { return math.NaN() }, 0, 0), sfpl.Options{}, "not finite"},
		{boxed(func(x []float64) float64 { return x[1] }, 7, 7), sfpl.Options{}, "panicked at [7]"},
		// The cost is slow enough to be shared out by the time that it panics.
		{boxed(func(x []float64) float64 {
			if time.Sleep(200 * time.Microsecond); calls.Add(1) > 50 {
				panic("broken")
			}
			return x[0]
		}, 0, 1, 0, 1, 7, 7), sfpl.Options{Workers: 4}, " 7]: broken"},
	} {
		if m, err := sfpl.Minimize(t.Context(), c.problem, c.options); m != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v and error %v, want an error with %q", m, err, c.want)
		}
	}
}

func TestMinimizeKeepsToItsBudgetAndBox(t *testing.T) {
	for _, budget := range []int{1, 2, 13, 14, 20, 57, 300, 1001, 4000} {
		for extras := range 8 {
			base, calls := problems.RotatedRastrigin(3, 6), 0
			cost := func(x []float64) float64 {
				calls++
				if !(math.Abs(x[0]) <= 5.12 && math.Abs(x[1]) <= 5.12 && math.Abs(x[2]) <= 5.12) {
					t.Fatalf("%v is outside the box", x)
				}
				return base.Cost(x)
			}
			p := sfpl.Problem{Cost: cost, Bounds: base.Bounds}
			if extras&1 != 0 {
				p.Gradient = func(grad, x []float64) { cost(x); base.Gradient(grad, x) }
			}
			if extras&2 != 0 {
				p.NewBatch = func() func([]float64, [][]float64) {
					return func(costs []float64, points [][]float64) {
						for k, x := range points {
							costs[k] = cost(x)
						}
					}
				}
			}
			if extras&4 != 0 {
				p.NewAxis = func() func([]float64, []float64, int, []float64) {
					return func(costs, x []float64, axis int, values []float64) {
						x = slices.Clone(x)
						for k, v := range values {
							x[axis] = v
							costs[k] = cost(x) - 1e-9 // rounding that must not reach the result
						}
					}
				}
			}
			m := mustMinimize(t, p, sfpl.Options{MaxEvaluations: budget, Workers: 1})
			if calls > budget || m.Evaluations != calls || m.Cost != base.Cost(m.X) || (m.Reason == sfpl.OutOfEvaluations) != (calls == budget) {
				t.Errorf("budget %d, extras %03b: %d calls gave %v", budget, extras, calls, m)
			}
		}
	}
}

func TestMinimizeOnAnyNumberOfWorkers(t *testing.T) {
	var busy, overlaps atomic.Int64
	p := problems.RotatedRastrigin(4, 1)
	cost := p.Cost
	p.Cost = func(x []float64) float64 {
		if busy.Add(1) > 1 {
			overlaps.Add(1)
		}
		defer busy.Add(-1)
		time.Sleep(50 * time.Microsecond)
		return cost(x) + math.Sqrt(x[0]+3)
	}
	want := mustMinimize(t, p, sfpl.Options{Seed: 1, MaxEvaluations: 400, Workers: 1})
	if overlaps.Load() > 0 {
		t.Error("one worker evaluated two points at once")
	}
	for _, workers := range []int{2, 8} {
		if got := mustMinimize(t, p, sfpl.Options{Seed: 1, MaxEvaluations: 400, Workers: workers}); !reflect.DeepEqual(got, want) {
			t.Errorf("%d workers gave %v, and one gave %v", workers, got, want)
		}
	}
	if overlaps.Load() == 0 {
		t.Error("a slow cost was never shared among workers")
	}
}

func TestMinimizeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, calls, lowest := problems.Rosenbrock(10), 0, math.Inf(1)
	cost := p.Cost
	p.Gradient, p.Cost = nil, func(x []float64) float64 {
		if calls++; calls == 500 {
			cancel()
		} else if calls < 470 {
			lowest = min(lowest, cost(x))
		}
		return cost(x)
	}
	m, err := sfpl.Minimize(ctx, p, sfpl.Options{Workers: 1})
	if !errors.Is(err, context.Canceled) || calls != 500 || m.Reason != sfpl.Cancelled || m.Cost > lowest {
		t.Errorf("got %v and error %v after %d calls, want a cost of at most %g", m, err, calls, lowest)
	}
	if m, err := sfpl.Minimize(ctx, p, sfpl.Options{}); m != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and error %v from a context that had ended", m, err)
	}
}

func TestMinimizeSettlesAndReportsProgress(t *testing.T) {
	var reports []sfpl.Progress
	m := mustMinimize(t, problems.Schwefel(3), sfpl.Options{Progress: func(p sfpl.Progress) { reports = append(reports, p) }})
	if m.Reason != sfpl.Settled || m.Hits < 10 || m.Cost > 1e-9 {
		t.Errorf("got %v, want to settle at 0", m)
	}
	if last := reports[len(reports)-1]; len(reports) < 10 || last.Fraction != 1 || last.Evaluations != m.Evaluations {
		t.Errorf("progress was %v", reports)
	}
}
