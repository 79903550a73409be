package sfpl

import (
	"context"
	"fmt"
	"math"
)

// The default budget, in evaluations.
const (
	budgetPerParameter = 10_000
	leastDefaultBudget = 100_000
	budgetPerChain     = 2000
	defaultSweeps      = 1000
	// goalBudgetFactor enlarges it for a run that has a goal to stop at.
	goalBudgetFactor = 100
)

// job is one call of Learn or Resume: the run, with what it was asked to do.
type job struct {
	*run
	ctx     context.Context
	problem Problem
	opts    Options    // with the defaults filled in
	asked   Options    // as the user gave them
	bounds  []Interval // of the free parameters
	// fraction is the progress reported last.
	fraction float64
}

func newJob(ctx context.Context, problem Problem, asked Options) (*job, error) {
	opts, err := asked.prepare(ctx, problem)
	if err != nil {
		return nil, err
	}
	j := &job{ctx: ctx, problem: problem, opts: opts, asked: asked}
	_, j.bounds = freeParameters(problem.Bounds)
	if draws := max(float64(opts.Draws), opts.MinESS); draws*float64(len(problem.Bounds)) > maxValues {
		return nil, fmt.Errorf("sfpl: %.0f draws of %d parameters are over the limit of %d values: lower Options.Draws or MinESS", draws, len(problem.Bounds), maxValues)
	}
	if opts.Method != Adaptive && len(problem.Bounds) > maxWithoutGradient {
		return nil, fmt.Errorf("sfpl: Problem.Bounds has %d parameters, and the limit under Grid and Collocation is %d: use the Adaptive method", len(problem.Bounds), maxWithoutGradient)
	}
	if opts.MaxEvaluations == 0 {
		budget := max(budgetPerParameter*len(j.bounds), leastDefaultBudget, budgetPerChain*opts.Chains)
		if opts.Method != Adaptive {
			budget = max(defaultSweeps, opts.Draws+opts.Chains) * j.sweepCost()
		}
		if j.hasGoal() {
			budget = int(min(goalBudgetFactor*(float64(budget)+float64(opts.Draws)), math.MaxInt/2))
		}
		j.opts.MaxEvaluations = budget
	}
	return j, nil
}

// newTargets returns targets for count goroutines.
func (j *job) newTargets(count int) []*target {
	targets := make([]*target, count)
	for k := range targets {
		targets[k] = newTarget(j.ctx, j.problem, j.opts.D)
	}
	return targets
}

// sweepCost returns the number of evaluations in one sweep over the axes.
func (j *job) sweepCost() int {
	nodes := j.opts.Nodes
	switch {
	case j.opts.Method == Collocation && j.problem.hasGradient():
		nodes--
	case j.opts.Method == Collocation:
		nodes = 2 * (nodes - 1)
	}
	return len(j.bounds)*nodes + 1
}

func (j *job) hasGoal() bool { return j.opts.Draws > 0 || j.seeksAccuracy() }

// leftToItself reports whether the user gave neither a goal nor a budget.
func (j *job) leftToItself() bool {
	return j.asked.MaxEvaluations == 0 && j.asked.Draws == 0 && j.asked.MinESS == 0 && j.asked.Tolerance == 0
}

func (j *job) seeksAccuracy() bool { return j.opts.MinESS > 0 || j.opts.Tolerance > 0 }

// learnsLines reports whether the marginals' accuracy is what counts. Lines
// buy that, but make fewer effective draws than the other moves.
func (j *job) learnsLines() bool { return !j.hasGoal() || j.opts.Tolerance > 0 }

// drawsPerChain returns each chain's share of Options.Draws.
func (j *job) drawsPerChain() int { return (j.opts.Draws + len(j.Chains) - 1) / len(j.Chains) }

// report tells the user of progress. Nearness is the part of the goal that has been reached.
func (j *job) report(stage string, nearness float64, evaluations int) {
	j.fraction = min(max(j.fraction, nearness, float64(evaluations)/float64(j.opts.MaxEvaluations)), 1)
	j.opts.Progress(Progress{Stage: stage, Fraction: j.fraction, Evaluations: evaluations})
}

// reportWarmUp tells the user of warm-up's progress.
func (j *job) reportWarmUp() { j.report("warm-up", 0, j.WarmUp.Evaluations) }

// warmUpLeft returns the evaluations that warm-up may still make: two fifths of the budget in all.
func (j *job) warmUpLeft() int { return j.opts.MaxEvaluations/5*2 - j.WarmUp.Evaluations }

// charge moves the targets' counts to warm-up's.
func (j *job) charge(targets ...*target) {
	for _, t := range targets {
		j.WarmUp.add(t.takeTally())
	}
}

// checkAgreement checks the problem's optional functions around a point, as part of warm-up.
func (j *job) checkAgreement(centre, widths []float64) error {
	t := j.newTargets(1)[0]
	defer j.charge(t)
	return t.guard(func() { t.checkAgreement(centre, widths, j.warmUpLeft()/4) })
}
