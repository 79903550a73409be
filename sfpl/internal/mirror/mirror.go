// Package mirror samples a target that is near normal, with one cost for each draw
// and no gradient.
//
// NUTS' warm-up learns coordinates z in which such a target p is near a standard
// normal. A chain stands on a pair of mirror images, z and −z. It is offered fresh
// pairs from a Student's t, q, by independence Metropolis (Tierney 1994) on
//
//	W = w(z) + w(−z),  where w = p/q.
//
// Skew makes most of the difference between p and q, and cancels in W (Geweke 1988).
// So nearly all pairs are taken, and their two draws balance each other.
//
// The draws are exact, but would be slow to fill a tail where q is too thin. So a search
// for such a tail comes first, and a run that meets a heavy weight starts again by NUTS.
package mirror

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/nuts"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

const (
	// trialPairs is the number of pairs, over all chains, that test the proposal.
	trialPairs = 256
	// lostMass is the most that may seem to lie beyond its reach.
	lostMass = 2e-4
	// Below these shares of pairs taken and of sides crossed, NUTS does better.
	leastTaken, leastCrossed = 0.75, 0.7
	// No one of m pairs may hold more than heaviest/√m of their weight, which is about
	// the standard error of a CDF.
	heaviest = 0.3
)

// Sampler makes a run's draws from pairs, or by NUTS once it has given those up.
type Sampler struct {
	*nuts.Sampler
	workers []*worker
}

// Resume returns the sampler of a run that has pairs.
func Resume(fallback *nuts.Sampler) (*Sampler, error) {
	if fallback.Engine.Centre == nil {
		return nil, nuts.ErrDamaged
	}
	return newSampler(fallback), nil
}

func newSampler(fallback *nuts.Sampler) *Sampler {
	s, n := &Sampler{Sampler: fallback}, len(fallback.Box)
	// This costs about one pair in 25 on a normal, in any dimension.
	proposal := mixture.Spherical(n, float64(12+6*n))
	for _, t := range fallback.Targets() {
		s.workers = append(s.workers, &worker{Unbounded: t, chart: s.Engine.NewChart(), proposal: proposal, chains: len(s.Chains)})
	}
	return s
}

// Try gives pairs to a run that has just adopted NUTS, if a trial shows them to do well.
func Try(adopted *nuts.Sampler) error {
	each := max(trialPairs/len(adopted.Chains), 2*batchPairs)
	needed := 1 + searchSteps*hamiltonian.Lanes*adopted.Problem.EvaluationsPerGradient() + 2*each*len(adopted.Chains)
	if !adopted.Engine.QuarterTurns || adopted.Jumpers != nil || needed > adopted.WarmUpLeft() {
		return nil
	}
	s := newSampler(adopted)
	logPeak, mass, err := s.survey()
	if err != nil || !(mass < lostMass) {
		return err
	}
	state := &run.Mirror{LogUnit: logPeak - s.workers[0].proposal.LogProb(0)}
	for k := range s.Chains {
		points := numeric.Matrix(2, len(s.Box))
		state.Pairs = append(state.Pairs, run.Pair{Random: *run.NewSource(s.Seed, run.MirrorStream+uint64(k)), Points: [2][]float64(points)})
	}
	trial, state, err := s.walk(run.Restarted(s.Chains, nil), state, each)
	if err != nil {
		return err
	}
	for _, c := range trial {
		s.WarmUp.Add(c.Tally)
	}
	all := total(state)
	offered := float64(all.Offered)
	state.Typical = all.Sum / offered
	standing := !slices.ContainsFunc(state.Pairs, func(p run.Pair) bool { return p.Taken == 0 })
	if standing && float64(all.Taken) >= leastTaken*offered && float64(all.Crossed) >= leastCrossed*offered && !TooHeavy(state) {
		s.Mirror = state
	}
	return nil
}

// total adds up what the chains have been offered.
func total(m *run.Mirror) (all run.Pair) {
	for _, p := range m.Pairs {
		all.Offered, all.Taken, all.Crossed = all.Offered+p.Offered, all.Taken+p.Taken, all.Crossed+p.Crossed
		all.Sum, all.Squares, all.Heaviest = all.Sum+p.Sum, all.Squares+p.Squares, max(all.Heaviest, p.Heaviest)
	}
	return all
}

// TooHeavy reports whether a weight has shown q to be too thin. Once true it stays so,
// which makes a resumed run give up if an unbroken one would.
func TooHeavy(m *run.Mirror) bool { return !(total(m).Heaviest < heaviest*m.Typical) }

// walk offers count pairs to each chain. It works on copies, so that a cancelled stage leaves no trace.
func (s *Sampler) walk(from []*run.Chain, m *run.Mirror, count int) ([]*run.Chain, *run.Mirror, error) {
	chains, next := make([]*run.Chain, len(from)), new(*m)
	next.Pairs = slices.Clone(m.Pairs)
	for k, c := range from {
		chains[k] = c.Fork()
	}
	run.Reserve(chains, 2*count/chains[0].Thin)
	return chains, next, parallel.ForWorker(len(chains), len(s.workers), func(worker, k int) error {
		w, p := s.workers[worker], &next.Pairs[k]
		p.Points = [2][]float64{slices.Clone(p.Points[0]), slices.Clone(p.Points[1])}
		err := w.Guard(func() { w.walk(chains[k], p, count, m.LogUnit) })
		chains[k].Tally.Add(w.TakeTally())
		return err
	})
}

// Advance implements run.Sampler.
func (s *Sampler) Advance(stage, draws int) (reached int, err error) {
	if s.Mirror == nil {
		return s.Sampler.Advance(stage, draws)
	}
	const firstPause = 10 // draws
	first := s.Chains[0]
	count := int(firstPause*math.Pow(run.StageGrowth, float64(stage-1))) - first.Made
	if missing := draws - len(first.Costs); missing < count {
		count = min(count, missing*first.Thin)
	}
	chains, state, err := s.walk(s.Chains, s.Mirror, min((count+1)/2, s.affordable()))
	if err != nil {
		return s.Stage, err
	}
	used, offered := s.Sampled().Evaluations, total(s.Mirror).Offered
	if s.Chains, s.Mirror = chains, state; s.Sampled().Evaluations == used && total(state).Offered-offered >= trialPairs {
		return s.Stage, nuts.ErrDamaged // no pair lies in the box, so the budget would never run out
	}
	if s.AwaitsReview() {
		s.WarmUp.Add(s.Sampled())
		s.Chains, s.Mirror = run.Restarted(s.Chains, nil), nil
		return 0, nil
	}
	return stage, nil
}

// AwaitsReview reports that the run must not end before it has started again.
func (s *Sampler) AwaitsReview() bool {
	if s.Mirror == nil {
		return s.Sampler.AwaitsReview()
	}
	return TooHeavy(s.Mirror) && s.AffordsRestart()
}

func (s *Sampler) affordable() int {
	return (s.Options.MaxEvaluations - s.Total().Evaluations) / (2 * len(s.Chains))
}

// Spent implements run.Sampler.
func (s *Sampler) Spent(draws int) bool {
	if s.Mirror == nil {
		return s.Sampler.Spent(draws)
	}
	return s.affordable() <= 0
}

// Finish estimates the evidence, as the mean weight.
func (s *Sampler) Finish() error {
	if s.Mirror == nil {
		return s.Sampler.Finish()
	}
	all, state := total(s.Mirror), *s.NUTS
	count := float64(all.Offered)
	state.Evidence = run.Evidence{Log: s.Mirror.LogUnit + math.Log(all.Sum/count), Variance: all.Squares/(all.Sum*all.Sum) - 1/count}
	s.NUTS = &state
	return nil
}
