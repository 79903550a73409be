package sfpl_test

import (
	"math"
	"sync/atomic"
	"testing"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

// modesAndRidges has two modes, which NUTS cannot pass between, and more curved
// and skewed parameters than a map fits well.
func modesAndRidges() (target targets.Target, logEvidence float64) {
	const ridges, width = 7, 0.5
	parts := []targets.Target{targets.TwoModes(4)}
	for range ridges {
		parts = append(parts, targets.Banana(width), targets.Gamma(2))
	}
	return targets.Product(parts...), ridges * math.Log(2*math.Pi*width)
}

func mustJump(t *testing.T, p sfpl.Problem, opts sfpl.Options) *sfpl.Result {
	t.Helper()
	res := mustLearn(t, p, opts)
	if !sfpl.JumpsBetweenTrajectories(res) {
		t.Fatal("the run does not use NUTS with jumps, so this test needs another target")
	}
	return res
}

func TestJumpsTakeNUTSBetweenModes(t *testing.T) {
	slow(t)
	target, want := modesAndRidges()
	res := mustJump(t, inLanes(target), sfpl.Options{Seed: 1, MinESS: 3000})
	if !(math.Abs(res.LogEvidence-want) < 3*res.LogEvidenceError && res.LogEvidenceError < 0.05) || res.Warnings != nil {
		t.Errorf("log evidence %.3f ± %.3f, want %.3f; warnings %q", res.LogEvidence, res.LogEvidenceError, want, res.Warnings)
	}
	for i, m := range res.Marginals[:10] {
		if e := target.ErrorOf(i, m); e > 3*res.Diagnostics[i].CDFError {
			t.Errorf("parameter %d has a CDF error of %.4f against a stated %.4f", i, e, res.Diagnostics[i].CDFError)
		}
	}
}

func TestAStuckRunLearnsItsMapAgain(t *testing.T) {
	slow(t)
	target, _ := modesAndRidges()
	p := inLanes(target)
	stuck := savedAndLoaded(t, mustJump(t, p, sfpl.Options{Seed: 1, Draws: 16}))
	sfpl.MisplaceMap(stuck)
	opts := sfpl.Options{MinESS: 500, MaxEvaluations: 1_500_000, Workers: 1}
	res, err := sfpl.Resume(t.Context(), p, stuck, opts)
	if err != nil {
		t.Fatal(err)
	}
	// With 500 effective draws the share has a standard error of 0.02.
	if share := res.Marginals[0].CDF(0); math.Abs(share-0.3) > 0.06 || res.Warnings != nil {
		t.Errorf("the lesser mode holds %.3f, want 0.3; warnings %q", share, res.Warnings)
	}

	// Neither a pause before the review nor more workers may change the result.
	paused, err := sfpl.Resume(t.Context(), p, stuck, sfpl.Options{Draws: 1001})
	if opts.Workers = 3; err == nil {
		paused, err = sfpl.Resume(t.Context(), p, savedAndLoaded(t, paused), opts)
	}
	if err != nil || !sameResult(paused, res) {
		t.Errorf("a paused run resumed with error %v, or to another result", err)
	}
}

func TestJumpsKeepToTheBudgetAndReportAPanic(t *testing.T) {
	slow(t)
	const budget = 250_000
	target, _ := modesAndRidges()
	var calls atomic.Int64
	counted := target
	counted.Cost = func(x []float64) float64 { calls.Add(1); return target.Cost(x) }
	res := mustJump(t, inLanes(counted), sfpl.Options{Seed: 1, MaxEvaluations: budget})
	if n := int(calls.Load()); n != res.Evaluations || n > budget || n < budget*3/4 {
		t.Errorf("%d calls, and %d reported", n, res.Evaluations)
	}

	// Only jumps call Cost, once Resume has checked the problem.
	p := inLanes(target)
	calls.Store(0)
	p.Cost = func(x []float64) float64 {
		if calls.Add(1) > 1000 {
			panic("worn out")
		}
		return target.Cost(x)
	}
	_, err := sfpl.Resume(t.Context(), p, res, sfpl.Options{MaxEvaluations: 2 * budget})
	wantError(t, "a panic in a jump", err, "panicked", "worn out")
}
