package run

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// The default budget, in evaluations.
const (
	BudgetPerParameter = 10_000
	leastDefaultBudget = 100_000
	budgetPerChain     = 2000
	defaultSweeps      = 1000
	// goalBudgetFactor enlarges it for a run that has a goal to stop at.
	goalBudgetFactor = 100
	// DefaultESS is the aim of a run by NUTS with no goal and no budget.
	DefaultESS = 1000
	// DefaultNUTSBudget is what it may spend on that.
	DefaultNUTSBudget = 2_000_000
)

// Job is one call of Learn or Resume: the run, with what it was asked to do.
type Job struct {
	*Run
	Ctx     context.Context
	Problem target.Problem
	Options Options        // with the defaults filled in
	asked   Options        // as the user gave them
	Box     []box.Interval // of the free parameters
	// fraction is the progress reported last.
	fraction float64
}

// NewJob checks the problem and the options, and fills in the defaults. It has no run yet.
func NewJob(ctx context.Context, problem target.Problem, asked Options) (*Job, error) {
	opts, err := asked.Prepare(ctx, problem)
	if err != nil {
		return nil, err
	}
	j := &Job{Ctx: ctx, Problem: problem, Options: opts, asked: asked}
	_, j.Box = box.FreeParameters(problem.Bounds)
	if draws := max(float64(opts.Draws), opts.MinESS); draws*float64(len(problem.Bounds)) > MaxValues {
		return nil, fmt.Errorf("sfpl: %.0f draws of %d parameters are over the limit of %d values: lower Options.Draws or MinESS", draws, len(problem.Bounds), MaxValues)
	}
	if opts.Method != Adaptive && len(problem.Bounds) > target.MaxWithoutGradient {
		return nil, fmt.Errorf("sfpl: Problem.Bounds has %d parameters, and the limit under Grid and Collocation is %d: use the Adaptive method", len(problem.Bounds), target.MaxWithoutGradient)
	}
	if i := slices.IndexFunc(problem.Bounds, func(b box.Interval) bool { return math.IsInf(b.Width(), 1) }); i >= 0 && opts.Method != Adaptive {
		return nil, fmt.Errorf("sfpl: Problem.Bounds[%d] is infinite, and Grid and Collocation spread their nodes over it: give finite bounds, or use the Adaptive method", i)
	}
	if opts.MaxEvaluations == 0 {
		budget := max(BudgetPerParameter*len(j.Box), leastDefaultBudget, budgetPerChain*opts.Chains)
		if opts.Method != Adaptive {
			budget = max(defaultSweeps, opts.Draws+opts.Chains) * j.SweepCost()
		}
		if j.HasGoal() {
			budget = int(min(goalBudgetFactor*(float64(budget)+float64(opts.Draws)), math.MaxInt/2))
		}
		j.Options.MaxEvaluations = budget
	}
	return j, nil
}

// NewTargets returns targets for count goroutines.
func (j *Job) NewTargets(count int) []*target.Target {
	targets := make([]*target.Target, count)
	for k := range targets {
		targets[k] = target.New(j.Ctx, j.Problem, j.Options.D)
	}
	return targets
}

// SweepCost returns the number of evaluations in one sweep over the axes.
func (j *Job) SweepCost() int {
	nodes := j.Options.Nodes
	switch {
	case j.Options.Method == Collocation && j.Problem.HasGradient():
		nodes--
	case j.Options.Method == Collocation:
		nodes = 2 * (nodes - 1)
	}
	return len(j.Box)*nodes + 1
}

// HasGoal reports whether anything but the budget can end the run.
func (j *Job) HasGoal() bool { return j.Options.Draws > 0 || j.SeeksAccuracy() }

// LeftToItself reports whether the user gave neither a goal nor a budget.
func (j *Job) LeftToItself() bool {
	return j.asked.MaxEvaluations == 0 && j.asked.Draws == 0 && j.asked.MinESS == 0 && j.asked.Tolerance == 0
}

// SeeksAccuracy reports whether the goal depends on the diagnostics.
func (j *Job) SeeksAccuracy() bool { return j.Options.MinESS > 0 || j.Options.Tolerance > 0 }

// LearnsLines reports whether the marginals' accuracy is what counts. Lines
// buy that, but make fewer effective draws than the other moves.
func (j *Job) LearnsLines() bool { return !j.HasGoal() || j.Options.Tolerance > 0 }

// DrawsPerChain returns each chain's share of Options.Draws.
func (j *Job) DrawsPerChain() int { return (j.Options.Draws + len(j.Chains) - 1) / len(j.Chains) }

// Report tells the user of progress. Nearness is the part of the goal that has been reached.
func (j *Job) Report(stage string, nearness float64, evaluations int) {
	j.fraction = min(max(j.fraction, nearness, float64(evaluations)/float64(j.Options.MaxEvaluations)), 1)
	j.Options.Progress(Progress{Stage: stage, Fraction: j.fraction, Evaluations: evaluations})
}

// ReportWarmUp tells the user of warm-up's progress.
func (j *Job) ReportWarmUp() { j.Report("warm-up", 0, j.WarmUp.Evaluations) }

// WarmUpLeft returns the evaluations that warm-up may still make: two fifths of the budget in all.
func (j *Job) WarmUpLeft() int { return j.Options.MaxEvaluations/5*2 - j.WarmUp.Evaluations }

// Charge moves the targets' counts to warm-up's.
func (j *Job) Charge(targets ...*target.Target) {
	for _, t := range targets {
		j.WarmUp.Add(t.TakeTally())
	}
}

// CheckAgreement checks the problem's optional functions around a point, as part of warm-up.
func (j *Job) CheckAgreement(centre, widths []float64) error {
	t := j.NewTargets(1)[0]
	defer j.Charge(t)
	return t.Guard(func() { t.CheckAgreement(centre, widths, j.WarmUpLeft()/4) })
}

// maxMapped is the most parameters for which a problem with a gradient is
// mapped. The map's work for each point grows with their square.
const maxMapped = 128

// NUTSChains returns the number of chains for NUTS. Where gradients come in
// batches, a chain for each lane costs little more than one.
func (j *Job) NUTSChains() int {
	if j.asked.Chains == 0 && j.Problem.NewGradientBatch != nil {
		return hamiltonian.Lanes
	}
	return j.Options.Chains
}

// SkipsMap reports whether the adaptive method goes straight to NUTS.
func (j *Job) SkipsMap() bool { return j.Problem.HasGradient() && len(j.Box) > maxMapped }
