package sfpl_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

type (
	batch         = func(costs []float64, points [][]float64)
	axis          = func(costs, x []float64, axis int, values []float64)
	gradientBatch = func(costs []float64, grads, points [][]float64)
)

// withEverything returns the target with each optional function.
func withEverything(target targets.Target) sfpl.Problem {
	p := inLanes(target)
	p.Gradient = target.Gradient
	p.NewBatch = func() batch {
		return func(costs []float64, points [][]float64) {
			for k, x := range points {
				costs[k] = target.Cost(x)
			}
		}
	}
	p.NewAxis = func() axis {
		return func(costs, x []float64, axis int, values []float64) {
			x = slices.Clone(x)
			for k, v := range values {
				x[axis] = v
				costs[k] = target.Cost(x)
			}
		}
	}
	return p
}

// inLanes returns the target with a NewGradientBatch.
func inLanes(target targets.Target) sfpl.Problem {
	p := problemOf(target)
	p.NewGradientBatch = func() gradientBatch {
		return func(costs []float64, grads, points [][]float64) {
			for k, x := range points {
				costs[k] = target.Cost(x)
				target.Gradient(grads[k], x)
			}
		}
	}
	return p
}

// everyCall returns the error of each function that evaluates a problem.
func everyCall(ctx context.Context, p sfpl.Problem, from *sfpl.Result) map[string]error {
	errs := map[string]error{}
	_, errs["Learn"] = sfpl.Learn(ctx, p, sfpl.Options{Draws: 100})
	_, errs["Learn on a grid"] = sfpl.Learn(ctx, p, sfpl.Options{Draws: 8, Method: sfpl.Grid})
	_, errs["Resume"] = sfpl.Resume(ctx, p, from, sfpl.Options{Draws: 200})
	_, errs["Minimize"] = sfpl.Minimize(ctx, p, sfpl.Options{MaxEvaluations: 5000})
	return errs
}

func wantError(t *testing.T, name string, err error, words ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		t.Errorf("%s: got error %v, want one with %q", name, err, words)
	}
}

func TestOptionalFunctionsMustAgreeWithTheCost(t *testing.T) {
	// The larger one goes straight to NUTS.
	for _, n := range []int{3, 130} {
		right, other := withEverything(targets.Gaussian(n, 0.5)), withEverything(targets.Gaussian(n, 0.6))
		slip := targets.Gaussian(n, 0.5)
		slip.Gradient = func(grad, x []float64) {
			right.Gradient(grad, x)
			grad[n-1] *= 2
		}
		from := mustLearn(t, right, sfpl.Options{Draws: 100})
		for _, test := range []struct {
			spoil func(*sfpl.Problem)
			want  []string
		}{
			{func(p *sfpl.Problem) { p.NewBatch = other.NewBatch }, []string{"Problem.NewBatch gives", " at ["}},
			{func(p *sfpl.Problem) { p.NewAxis = other.NewAxis }, []string{"Problem.NewAxis gives", " at ["}},
			{func(p *sfpl.Problem) { p.NewGradientBatch = other.NewGradientBatch }, []string{"Problem.NewGradientBatch gives the cost", " at ["}},
			{func(p *sfpl.Problem) { p.Gradient = slip.Gradient }, []string{"Problem.Gradient gives the slope", " at ["}},
			{func(p *sfpl.Problem) { p.NewGradientBatch = inLanes(slip).NewGradientBatch }, []string{"Problem.NewGradientBatch gives the slope"}},
			{func(p *sfpl.Problem) { p.NewBatch = func() batch { return nil } }, []string{"Problem.NewBatch returned nil"}},
			{func(p *sfpl.Problem) { p.NewAxis = func() axis { return nil } }, []string{"Problem.NewAxis returned nil"}},
			{func(p *sfpl.Problem) { p.NewGradientBatch = func() gradientBatch { return nil } }, []string{"Problem.NewGradientBatch returned nil"}},
		} {
			p := right
			test.spoil(&p)
			for name, err := range everyCall(t.Context(), p, from) {
				wantError(t, name, err, test.want...)
			}
		}
	}
}

func TestRightGradientsOfAwkwardCostsAreAccepted(t *testing.T) {
	bowl := targets.Gaussian(3, 0.5)
	kinked, rounded, raised := bowl, bowl, bowl
	kinked.Cost = func(x []float64) float64 { return math.Abs(x[0]) + math.Abs(x[1]) + math.Abs(x[2]) }
	kinked.Gradient = func(grad, x []float64) {
		for i, v := range x {
			grad[i] = math.Copysign(1, v)
		}
	}
	rounded.Cost = func(x []float64) float64 { return float64(float32(100 + bowl.Cost(x))) }
	raised.Cost = func(x []float64) float64 { return 1e10 + bowl.Cost(x) }
	// Adding 1e17 loses all the digits of the last term, which the gradient still has.
	stepped, huge := bowl, 1e17
	stepped.Cost = func(x []float64) float64 { return 1e7 + bowl.Cost(x) + 100*x[0] + 5*(x[0]/2+huge-huge) }
	stepped.Gradient = func(grad, x []float64) {
		bowl.Gradient(grad, x)
		grad[0] += 102.5
	}
	for kind, target := range map[string]targets.Target{"stepped": stepped, "kinked": kinked, "float32": rounded, "raised": raised, "a pole": targets.Gamma(0.1)} {
		p := withEverything(target)
		for name, err := range everyCall(t.Context(), p, mustLearn(t, p, sfpl.Options{Draws: 100})) {
			if err != nil {
				t.Errorf("%s, %s: %v", kind, name, err)
			}
		}
	}
}

func TestAnotherCostOnTheSameBoxIsRefused(t *testing.T) {
	p, other := withGradient(targets.Gaussian(3, 0.5)), withGradient(targets.Gaussian(3, 0.51))
	for name, method := range methods {
		opts := sfpl.Options{Method: method, Nodes: 20, Draws: 100}
		first := savedAndLoaded(t, mustLearn(t, p, opts))
		_, err := sfpl.Resume(t.Context(), other, first, sfpl.Options{Draws: 200})
		wantError(t, name, err, "Problem.Cost differs")
		opts.Seed++
		_, err = sfpl.Merge(first, mustLearn(t, other, opts))
		wantError(t, name, err, "differs from an earlier one in its Cost")
	}
}

func TestNilArgumentsAreErrors(t *testing.T) {
	p := problemOf(targets.Gaussian(2, 0))
	var noContext context.Context
	for name, err := range everyCall(noContext, p, mustLearn(t, p, sfpl.Options{Draws: 100})) {
		wantError(t, name, err, "context is nil")
	}
	var none *sfpl.Result
	_, err := sfpl.Resume(t.Context(), p, none, sfpl.Options{})
	wantError(t, "Resume", err, "needs the result")
	_, err = sfpl.Merge(none)
	wantError(t, "Merge", err, "did not come from")
	wantError(t, "Save", none.Save(t.TempDir()+"/none"), "only a result")
	wantError(t, "Result.UnmarshalBinary", none.UnmarshalBinary(nil), "nil *Result")
	wantError(t, "Marginal.UnmarshalBinary", (*sfpl.Marginal)(nil).UnmarshalBinary(nil), "nil *Marginal")
	if none.Trace(0) != nil || len(none.Table()) != 1 || none.String() != "<nil>" || (*sfpl.Minimum)(nil).String() != "<nil>" {
		t.Error("a nil result shows something")
	}
}

func TestSearchesThatShareBatches(t *testing.T) {
	p, opts := withEverything(targets.TwoModes(3)), sfpl.Options{Seed: 1, Draws: 400, Workers: 1}
	want := mustLearn(t, p, opts)
	for _, opts.Workers = range []int{2, 3, 8} {
		if !sameResult(mustLearn(t, p, opts), want) {
			t.Errorf("%d workers differ from one", opts.Workers)
		}
	}
	p.NewGradientBatch = func() gradientBatch { return func([]float64, [][]float64, [][]float64) { panic("a slip") } }
	for _, opts.Workers = range []int{1, 2} {
		_, err := sfpl.Learn(t.Context(), p, opts)
		wantError(t, "Learn", err, "panicked", "a slip")
	}
}
