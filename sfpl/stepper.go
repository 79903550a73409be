package sfpl

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/parallel"
)

// stageGrowth is the factor by which a run grows from one stage to the next.
const stageGrowth = 1.05

// sampler advances all the chains of a run.
type sampler interface {
	// advance samples to the end of a stage, or until the chains have kept
	// enough draws. If it pauses for a reason of its own, it returns the last
	// stage that it did complete. After an error the draws are still valid.
	advance(stage, draws int) (reached int, err error)
	// spent reports whether the budget allows no more of those draws.
	spent(draws int) bool
	// finish does whatever the result needs beyond the draws.
	finish() error
}

// stepper is a way to advance one chain by itself.
type stepper interface {
	attach(*chain)
	// dearest returns the most evaluations that a step can take.
	dearest() int
	step()
}

// limits ends a stretch of a chain: once it has made pause evaluations, before
// it could exceed budget, or once it has kept enough draws.
type limits struct{ pause, budget, draws int }

func advanceChain(c *chain, s stepper, t *target, l limits) error {
	s.attach(c)
	t.tally = c.Tally
	err := t.guard(func() {
		for t.Evaluations < l.pause && t.Evaluations <= l.budget-s.dearest() && len(c.Costs) < l.draws {
			s.step()
		}
	})
	c.Tally = t.takeTally()
	return err
}

// separateChains is the sampler in which each chain has its own stepper and
// an equal part of the budget.
type separateChains struct {
	*job
	targets  []*target
	steppers []stepper
}

func (s separateChains) budget() int {
	return (s.opts.MaxEvaluations - s.WarmUp.Evaluations) / len(s.Chains)
}

func (s separateChains) advance(stage, draws int) (reached int, err error) {
	const firstPause = 100 // evaluations
	limit := limits{int(firstPause * math.Pow(stageGrowth, float64(stage-1))), s.budget(), draws}
	// The stage runs on forks, so that a cancelled one leaves no trace.
	next := make([]*chain, len(s.Chains))
	err = parallel.For(len(next), s.opts.Workers, func(k int) error {
		next[k] = s.Chains[k].fork()
		return advanceChain(next[k], s.steppers[k], s.targets[k], limit)
	})
	if err == nil {
		s.Chains = next
	}
	return stage, err
}

func (s separateChains) spent(draws int) bool {
	return !slices.ContainsFunc(s.Chains, func(c *chain) bool {
		return c.Tally.Evaluations <= s.budget()-s.steppers[0].dearest() && len(c.Costs) < draws
	})
}

func (separateChains) finish() error { return nil }
