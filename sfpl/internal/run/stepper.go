package run

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// StageGrowth is the factor by which a run grows from one stage to the next.
const StageGrowth = 1.05

// Sampler advances all the chains of a run.
type Sampler interface {
	// Advance samples to the end of a stage, or until the chains have kept
	// enough draws. If it pauses for a reason of its own, it returns the last
	// stage that it did complete. After an error the draws are still valid.
	Advance(stage, draws int) (reached int, err error)
	// Spent reports whether the budget allows no more of those draws.
	Spent(draws int) bool
	// Finish does whatever the result needs beyond the draws.
	Finish() error
}

// Stepper is a way to advance one chain by itself.
type Stepper interface {
	Attach(*Chain)
	// Dearest returns the most evaluations that a step can take.
	Dearest() int
	Step()
}

// Limits ends a stretch of a chain: once it has made pause evaluations, before
// it could exceed budget, or once it has kept enough draws.
type Limits struct{ Pause, Budget, Draws int }

// AdvanceChain steps c, on the target t, up to its limits.
func AdvanceChain(c *Chain, s Stepper, t *target.Target, l Limits) error {
	s.Attach(c)
	t.Tally = c.Tally
	err := t.Guard(func() {
		for t.Evaluations < l.Pause && t.Evaluations <= l.Budget-s.Dearest() && len(c.Costs) < l.Draws {
			s.Step()
		}
	})
	c.Tally = t.TakeTally()
	return err
}

// SeparateChains is the sampler in which each chain has its own stepper and
// an equal part of the budget.
type SeparateChains struct {
	*Job
	Targets  []*target.Target
	Steppers []Stepper
}

func (s SeparateChains) budget() int {
	return (s.Options.MaxEvaluations - s.WarmUp.Evaluations) / len(s.Chains)
}

// Advance implements Sampler.
func (s SeparateChains) Advance(stage, draws int) (reached int, err error) {
	const firstPause = 100 // evaluations
	limit := Limits{int(firstPause * math.Pow(StageGrowth, float64(stage-1))), s.budget(), draws}
	// The stage runs on forks, so that a cancelled one leaves no trace.
	next := make([]*Chain, len(s.Chains))
	err = parallel.For(len(next), s.Options.Workers, func(k int) error {
		next[k] = s.Chains[k].Fork()
		return AdvanceChain(next[k], s.Steppers[k], s.Targets[k], limit)
	})
	if err == nil {
		s.Chains = next
	}
	return stage, err
}

// Spent implements Sampler.
func (s SeparateChains) Spent(draws int) bool {
	return !slices.ContainsFunc(s.Chains, func(c *Chain) bool {
		return c.Tally.Evaluations <= s.budget()-s.Steppers[0].Dearest() && len(c.Costs) < draws
	})
}

// Finish implements Sampler.
func (SeparateChains) Finish() error { return nil }
