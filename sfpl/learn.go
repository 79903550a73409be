package sfpl

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Learn returns the marginal distributions of the density ∝ exp(−V/D) on the
// problem's box, with draws from it and diagnostics. Read the result's
// Warnings before its numbers.
//
// The default budget is 10,000 evaluations for each free parameter, and at
// least 100,000, or 1,000 sweeps under Grid and Collocation. With a goal (Draws,
// MinESS or Tolerance) it is 100 times that. Warm-up takes what it needs, up to
// about 40% of the budget. Given a gradient, Learn uses the No-U-Turn sampler
// wherever it measures that to be quicker. With no goal and no budget, such a
// run ends at an effective sample size of 1,000 or after 2,000,000 evaluations,
// and any other with 50 or more parameters once every CDFError is below 0.01.
//
// If ctx is cancelled, Learn returns promptly with ctx's error and what it
// has learned so far, which is nil if it had made no draws.
func Learn(ctx context.Context, problem Problem, opts Options) (*Result, error) {
	j, err := newJob(ctx, problem, opts)
	if err != nil {
		return nil, err
	}
	j.run = &run{Method: j.opts.Method, D: j.opts.D, Seed: j.opts.Seed, Nodes: j.opts.Nodes, Bounds: slices.Clone(problem.Bounds)}
	least := leastBudget(j)
	switch {
	case j.opts.MaxEvaluations < least:
		return nil, fmt.Errorf("sfpl: Options.MaxEvaluations is %d: this problem needs at least %d", j.opts.MaxEvaluations, least)
	case len(j.bounds) == 0:
		return nil, errors.New("sfpl: Problem.Bounds fixes every parameter: give at least one a Min below its Max")
	}
	if j.Method == Adaptive {
		err = warmUp(j)
	} else {
		err = startSweeps(j, j.opts.MaxEvaluations-least)
	}
	if err == nil && j.opts.MaxEvaluations-j.WarmUp.Evaluations-fingerprintPoints >= least/2 {
		t := j.newTargets(1)[0]
		err = t.guard(func() { j.Fingerprint = t.fingerprint() })
		j.charge(t)
	}
	if err != nil {
		return nil, err
	}
	return sample(j)
}

// leastBudget returns the fewest evaluations with which a job can start.
func leastBudget(j *job) int {
	const perChain = 1000
	switch {
	case j.Method != Adaptive:
		return j.opts.Chains * (1 + j.sweepCost())
	case j.skipsMap():
		return 2 * perChain * j.opts.Chains
	}
	return 6*widthsBudget(len(j.bounds)) + perChain*j.opts.Chains
}

// Resume continues the run that gave from, which it leaves unchanged. The
// problem must be the same. The budget and the goals in opts count from the
// start of the run. D, Seed, Start, Method, Nodes and Chains stay as they were.
//
// The result equals that of one unbroken run with these options, as long as
// the first budget did not cut warm-up short, and the two either both or
// neither aim at Draws or MinESS alone, since warm-up plans for that.
func Resume(ctx context.Context, problem Problem, from *Result, opts Options) (*Result, error) {
	if from == nil || len(from.runs) != 1 {
		return nil, errors.New("sfpl: Resume needs the result of one run: resume the runs one by one, and merge them afterwards")
	}
	r := *from.runs[0]
	opts.D, opts.Method, opts.Nodes, opts.Chains = r.D, r.Method, r.Nodes, len(r.Chains)
	j, err := newJob(ctx, problem, opts)
	if err != nil {
		return nil, err
	}
	j.run, r.Chains = &r, slices.Clone(r.Chains)
	for k, c := range r.Chains {
		r.Chains[k] = c.detached()
	}
	if err := checkSameProblem(j); err != nil {
		return nil, err
	}
	if r.Tuning.NeedsGradient {
		if err := switchToNUTS(j); err != nil {
			return nil, err
		}
	}
	res, err := sample(j)
	if err == nil && res.Evaluations == from.Evaluations {
		res.Warnings = append(res.Warnings, "there was nothing to resume: the budget and the goals count from the start of the run, so give larger ones")
	}
	return res, err
}

// checkSameProblem checks the job's problem against its run. The run's counts
// do not include the few evaluations that this takes.
func checkSameProblem(j *job) error {
	switch {
	case !slices.Equal(j.problem.Bounds, j.Bounds):
		return errors.New("sfpl: Problem.Bounds differs from that of the run to resume: give the same problem")
	case (j.NUTS != nil || j.Tuning.NeedsGradient) && !j.problem.hasGradient():
		return errors.New("sfpl: Problem.Gradient is nil, but the run to resume had one: give the same problem")
	}
	const drawsChecked, mostChecks = 16, 200
	t := j.newTargets(1)[0]
	return t.guard(func() {
		var stored spot
		for k := range drawsChecked {
			c := j.Chains[k%len(j.Chains)]
			stored = spot{c.X, c.Cost}
			if k > 0 {
				stored = c.draw(k * len(c.Costs) / drawsChecked)
			}
			if cost := t.cost(stored.x); !sameCost(cost, stored.cost) {
				panic(abort{fmt.Errorf("sfpl: Problem.Cost differs from that of the run to resume: it is %.10g at %s, and was %.10g; give the same problem",
					cost*j.D, brief(t.expand(stored.x)), stored.cost*j.D)})
			}
		}
		t.checkAgreement(stored.x, roughWidths(stored.x, j.bounds), mostChecks)
	})
}

// switchToNUTS goes on by NUTS with a run that relied on the Hamiltonian moves
// of format 1. If there is no budget to tune it, the map's moves must do.
func switchToNUTS(j *job) error {
	// Warm-up's share of the budget is taken from what is left of it.
	whole, used := j.opts.MaxEvaluations, j.tally().Evaluations
	j.opts.MaxEvaluations = whole - used
	trial, err := tuneNUTS(j, startFromMap(j.Tuning, places(j.Chains)))
	j.opts.MaxEvaluations, j.Tuning.NeedsGradient = whole, false
	if errors.Is(err, errNoNUTS) || errors.Is(err, errNotSmooth) {
		return nil
	} else if err != nil {
		return err
	}
	return trial.restart(j.Chains, nutsState{})
}
