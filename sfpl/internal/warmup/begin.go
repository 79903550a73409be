// Package warmup chooses and tunes a run's sampler.
package warmup

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/modesearch"
	"github.com/darwinlab/darwinlab/sfpl/internal/nuts"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/sweep"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Start readies a new run for sampling.
func Start(j *run.Job) error {
	least := leastBudget(j)
	switch {
	case j.Options.MaxEvaluations < least:
		return fmt.Errorf("sfpl: Options.MaxEvaluations is %d: this problem needs at least %d", j.Options.MaxEvaluations, least)
	case len(j.Box) == 0:
		return errors.New("sfpl: Problem.Bounds fixes every parameter: give at least one a Min below its Max")
	}
	var err error
	if j.Method == run.Adaptive {
		err = adapt(j)
	} else {
		err = sweep.Start(j, j.Options.MaxEvaluations-least)
	}
	if err == nil && j.Options.MaxEvaluations-j.WarmUp.Evaluations-target.FingerprintPoints >= least/2 {
		t := j.NewTargets(1)[0]
		err = t.Guard(func() { j.Fingerprint = t.Fingerprint() })
		j.Charge(t)
	}
	return err
}

// leastBudget returns the fewest evaluations with which a job can start.
func leastBudget(j *run.Job) int {
	const perChain = 1000
	switch {
	case j.Method != run.Adaptive:
		return j.Options.Chains * (1 + j.SweepCost())
	case j.SkipsMap():
		return 2 * perChain * j.Options.Chains
	}
	return 6*modesearch.WidthsBudget(len(j.Box)) + perChain*j.Options.Chains
}

// findStarts returns where NUTS should start on a target that no map suits.
// Nothing here grows faster than the number of parameters.
func findStarts(j *run.Job, rng *rand.Rand) (nuts.Start, error) {
	targets := j.NewTargets(modesearch.WaveSize)
	var starts []target.Point
	err := targets[0].Guard(func() {
		random := targets[0].Scatter(rng, modesearch.RandomStarts, min(j.WarmUpLeft()/8, 100*modesearch.RandomStarts), true)
		slices.SortStableFunc(random, target.ByCost)
		starts = append(targets[0].StartAt(j.Options.Start), random...)
	})
	if j.Charge(targets...); err != nil || len(starts) == 0 {
		return nuts.Start{}, cmp.Or(err, target.ErrNoFinitePoint)
	}
	ends, budget := make([]modesearch.Approximation, min(modesearch.WaveSize, len(starts))), j.WarmUpLeft()/4/modesearch.WaveSize
	err = target.Together(targets[:len(ends)], j.Options.Workers, func(k int) { ends[k] = modesearch.Pathfinder(targets[k], starts[k].X, budget) })
	if j.Charge(targets...); err != nil {
		return nuts.Start{}, err
	}
	slices.SortStableFunc(ends, func(a, b modesearch.Approximation) int { return cmp.Compare(b.LogMass, a.LogMass) })
	if err := j.CheckAgreement(ends[0].X, ends[0].Widths); err != nil {
		return nuts.Start{}, err
	}
	start := nuts.Start{Centre: ends[0].X, Widths: ends[0].Widths, Rival: math.Inf(1)}
	// Chains start at every end that may matter, so that R-hat compares them.
	// The error of a log mass grows with the number of parameters.
	for k, end := range ends {
		if k == 0 || ends[0].LogMass-end.LogMass < modesearch.NegligibleLogMass+math.Sqrt(float64(len(end.X))) {
			start.Points = append(start.Points, end.X)
		}
	}
	return start, nil
}

// Resume readies a run that has draws for more of them.
func Resume(j *run.Job) error {
	if err := checkSameProblem(j); err != nil || !j.Tuning.NeedsGradient {
		return err
	}
	return switchToNUTS(j)
}

// checkSameProblem checks the job's problem against its run. The run's counts
// do not include the few evaluations that this takes.
func checkSameProblem(j *run.Job) error {
	switch {
	case !slices.Equal(j.Problem.Bounds, j.Bounds):
		return errors.New("sfpl: Problem.Bounds differs from that of the run to resume: give the same problem")
	case (j.NUTS != nil || j.Tuning.NeedsGradient) && !j.Problem.HasGradient():
		return errors.New("sfpl: Problem.Gradient is nil, but the run to resume had one: give the same problem")
	}
	const drawsChecked, mostChecks = 16, 200
	t := j.NewTargets(1)[0]
	return t.Guard(func() {
		var stored target.Point
		for k := range drawsChecked {
			c := j.Chains[k%len(j.Chains)]
			stored = target.Point{X: c.X, Cost: c.Cost}
			if k > 0 {
				stored = c.Draw(k * len(c.Costs) / drawsChecked)
			}
			if cost := t.CostAt(stored.X); !target.SameCost(cost, stored.Cost) {
				panic(target.Abort{Err: fmt.Errorf("sfpl: Problem.Cost differs from that of the run to resume: it is %.10g at %s, and was %.10g; give the same problem",
					cost*j.D, target.Brief(t.Expand(stored.X)), stored.Cost*j.D)})
			}
		}
		t.CheckAgreement(stored.X, target.RoughWidths(stored.X, j.Box), mostChecks)
	})
}

// switchToNUTS goes on by NUTS with a run that relied on the Hamiltonian moves
// of format 1. If there is no budget to tune it, the map's moves must do.
func switchToNUTS(j *run.Job) error {
	// Warm-up's share of the budget is taken from what is left of it.
	whole, used := j.Options.MaxEvaluations, j.Total().Evaluations
	j.Options.MaxEvaluations = whole - used
	trial, err := nuts.Tune(j, nuts.StartFromMap(j.Tuning, run.Places(j.Chains)))
	j.Options.MaxEvaluations, j.Tuning.NeedsGradient = whole, false
	if errors.Is(err, nuts.ErrBudget) || errors.Is(err, nuts.ErrNotSmooth) {
		return nil
	} else if err != nil {
		return err
	}
	trial.Restart(j.Chains, run.NUTSState{})
	return nil
}
