// Package sampling advances a run until it meets its goal or spends its budget.
package sampling

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/mirror"
	"github.com/darwinlab/darwinlab/sfpl/internal/nuts"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/sweep"
	"github.com/darwinlab/darwinlab/sfpl/internal/transport"
)

const (
	// One that follows a map of manyParameters or more ends early at defaultTolerance,
	// since the map's own work for each point grows with their square.
	manyParameters, defaultTolerance = 50, 0.01
	// A long run is thinned to keptDraws, or keptValues numbers, but to no
	// fewer than leastKept draws, nor drawsPerEffective for each that a goal needs.
	keptDraws, keptValues, leastKept, drawsPerEffective = 200_000, 2_000_000, 4000, 8
)

// sampling advances a run in stages until it meets its goal. Near the goal, each
// is a tenth as long as all before it. Where those end depends on nothing else,
// so that a resumed run looks at its goal at the same points as an unbroken one.
type sampling struct {
	*run.Job
	run.Sampler
	// order lists the free parameters, those furthest from the goal first.
	order []int
	// nearness holds how much of the goal each had reached when it was last looked at.
	nearness  []float64
	digesters []Digester // one for each worker
}

// Outcome is how sampling ended.
type Outcome struct {
	// Length is the number of draws in each chain that the result shows.
	Length int
	// Digests has one for each free parameter, if the goal's check left them.
	Digests []Digest
	// Unmet says that the budget ran out before the goal was met.
	Unmet bool
}

// ToGoal takes a job that has warmed up to its end. If that is cancelled after
// the first draw, it returns an outcome as well as the error.
func ToGoal(j *run.Job) (*Outcome, error) {
	s := &sampling{Job: j, nearness: make([]float64, len(j.Box)), digesters: make([]Digester, min(j.Options.Workers, len(j.Box)))}
	switch {
	case j.NUTS != nil:
		if j.LeftToItself() {
			j.Options.MinESS, j.Options.MaxEvaluations = run.DefaultESS, j.WarmUp.Evaluations+run.DefaultNUTSBudget
		}
		n, err := nuts.Resume(j)
		if s.Sampler = n; err == nil && j.Mirror != nil {
			s.Sampler, err = mirror.Resume(n)
		}
		if err != nil {
			return nil, err
		}
	case j.Method == run.Adaptive:
		if j.LeftToItself() && len(j.Box) >= manyParameters {
			j.Options.Tolerance = defaultTolerance
		}
		s.Sampler = transport.NewSampler(j)
	default:
		s.Sampler = sweep.NewSampler(j)
	}
	return s.toGoal()
}

func (s *sampling) toGoal() (*Outcome, error) {
	wanted, enough := s.DrawsPerChain(), math.MaxInt
	if wanted > 0 && !s.SeeksAccuracy() {
		enough = wanted
	}
	s.makeRoom()
	for {
		if n, isNUTS := s.Sampler.(interface{ AwaitsReview() bool }); !s.repeatsTooOften() && (!isNUTS || !n.AwaitsReview()) {
			if digests := s.checkGoal(); digests != nil {
				return s.result(digests, false)
			}
		}
		stage, err := s.Advance(s.nextStage(), enough)
		if err != nil {
			return s.interrupted(err)
		}
		s.boundMemory()
		switch {
		case run.Shortest(s.Chains) >= enough:
			return s.result(nil, false)
		case s.Spent(enough):
			return s.outOfBudget()
		}
		s.Stage = stage
		var nearness float64
		if enough == wanted {
			nearness = float64(run.Shortest(s.Chains)) / float64(wanted)
		} else if s.order != nil {
			nearness = min(s.nearness[s.order[0]], 0.95)
		}
		s.Report("sampling", nearness, s.Total().Evaluations)
	}
}

// makeRoom reserves memory for the draws that the goal is sure to need.
func (s *sampling) makeRoom() {
	const mostValues = 1 << 25
	count := min(s.leastDraws(), mostValues/len(s.Chains)/(len(s.Box)+1)) - run.Shortest(s.Chains)
	parallel.Each(len(s.Chains), s.Options.Workers, func(_, k int) { run.Reserve(s.Chains[k:k+1], count) })
}

// leastDraws returns the number of draws in each chain with which a run may end.
func (s *sampling) leastDraws() int {
	if !s.SeeksAccuracy() {
		return s.DrawsPerChain()
	}
	needed := s.Options.MinESS
	if s.NUTS != nil && !s.NUTS.Jumps {
		needed /= 2 // such draws balance each other, and can be worth more than independent ones
	}
	return max(s.DrawsPerChain(), int(math.Ceil(max(needed, diagnostics.LeastESS)/float64(len(s.Chains)))), 4)
}

// nextStage returns where the chains pause next. Workers wait for each other
// there, so while the end is known to be far off, it takes longer strides.
func (s *sampling) nextStage() int {
	done := float64(s.Total().Evaluations-s.WarmUp.Evaluations) / float64(s.Options.MaxEvaluations-s.WarmUp.Evaluations)
	// A stride adds about this share of the whole, and at most doubles the run. The
	// margin allows for draws that come in bursts.
	share, margin := 0.1, 2*transport.JumpBatch
	if s.NUTS != nil {
		share, margin = 0.25, 0 // lanes fall idle before each pause
	}
	if s.HasGoal() {
		done = max(done, float64(run.Shortest(s.Chains)+margin)/float64(s.leastDraws()))
	}
	tenths := int(math.Log1p(min(max(min(share, 1-done), 0)/done, 1)) / math.Log(1.1))
	return s.Stage + 2*max(tenths, 1)
}

// boundMemory thins the draws of a long run to what the goals can use.
func (s *sampling) boundMemory() {
	needed := s.Options.MinESS
	if s.Options.Tolerance > 0 && s.Knots == nil {
		band := diagnostics.BandFactor / s.Options.Tolerance
		needed = max(needed, diagnostics.DrawVariance*band*band)
	}
	n := len(s.Box)
	total := max(min(keptDraws, keptValues/n), leastKept, int(min(drawsPerEffective*needed, float64(2*run.MaxValues/n))))
	most := max(total/len(s.Chains), 3*s.DrawsPerChain(), 100)
	for slices.ContainsFunc(s.Chains, func(c *run.Chain) bool { return len(c.Costs) > most }) {
		for _, c := range s.Chains {
			c.Halve()
		}
	}
}

// repeatsTooOften reports whether refused moves alone keep the draws short of
// MinESS, which is far quicker to tell than their ESS. Independent values that
// are each repeated mᵢ times are worth (Σmᵢ)²/Σmᵢ² (Kish 1965). NUTS' draws can be
// worth more than independent ones.
func (s *sampling) repeatsTooOften() bool {
	if s.NUTS != nil || s.Options.MinESS == 0 {
		return false
	}
	var count, squares int
	for _, c := range s.Chains {
		repeats := 0
		for k := 1; k < len(c.Costs); k++ {
			repeats++
			if c.Costs[k] != c.Costs[k-1] || c.Row(k)[0] != c.Row(k - 1)[0] {
				repeats = 0
			}
			count, squares = count+1, squares+2*repeats+1
		}
	}
	const margin = 0.95
	return float64(count)*float64(count) < margin*s.Options.MinESS*float64(squares)
}

// checkGoal returns every free parameter's digest, if all have met MinESS and
// Tolerance. It starts with the one that was furthest behind, which is usually
// the only one that it needs to look at.
func (s *sampling) checkGoal() []Digest {
	if !s.SeeksAccuracy() || run.Shortest(s.Chains) < s.leastDraws() {
		return nil
	}
	if s.order == nil {
		s.order = slowestFirst(s.Chains)
	}
	digests, behind, workers := make([]Digest, len(s.Box)), make([]bool, len(s.Box)), len(s.digesters)
	var failed atomic.Bool
	check := func(order []int, each int) {
		parts := slices.Collect(slices.Chunk(order, each))
		parallel.Each(len(parts), workers, func(worker, k int) {
			for _, i := range parts[k] {
				if failed.Load() {
					return
				}
				if digests[i], s.nearness[i] = s.progressOf(i, &s.digesters[worker]); !(s.nearness[i] >= 1) {
					behind[i] = true
					failed.Store(true)
				}
			}
		})
	}
	// A worker takes neighbours, which are quickest to gather.
	const mostEach = 49
	check(s.order[:workers], 1)
	if check(s.order[workers:], min(len(s.order)/(4*workers)+1, mostEach)); !failed.Load() {
		return digests
	}
	first := slices.IndexFunc(s.order, func(i int) bool { return behind[i] })
	i := s.order[first]
	s.order = slices.Insert(slices.Delete(s.order, first, first+1), 0, i)
	return nil
}

// slowestFirst lists the free parameters, but starts with the few that have moved
// least from one draw to the next, against their distance from another chain.
func slowestFirst(chains []*run.Chain) []int {
	const few, mostDraws = 4, 256
	n := len(chains[0].X)
	steps, gaps := make([]float64, n), make([]float64, n)
	for j, c := range chains {
		for k := 1; k < min(run.Shortest(chains), mostDraws); k++ {
			before, other := c.Row(k-1), chains[(j+1)%len(chains)].Row(k/2)
			for i, x := range c.Row(k) {
				steps[i] += math.Abs(x - before[i])
				gaps[i] += math.Abs(x - other[i])
			}
		}
	}
	order := make([]int, n)
	floats.Div(steps, gaps)
	floats.Argsort(steps, order)
	slices.Sort(order[min(few, n):])
	return order
}

// progressOf returns how much of the goal free parameter i has reached. Its
// digest is complete if that is 1 or more.
func (s *sampling) progressOf(i int, d *Digester) (found Digest, nearness float64) {
	least := max(s.Options.MinESS, diagnostics.LeastESS)
	found = d.Digest([]*run.Run{s.Run}, i, s.Box[i], run.Shortest(s.Chains), least)
	nearness = min(found.ESSBulk/least, found.ESSTail/diagnostics.LeastESS)
	if s.Options.Tolerance > 0 {
		ratio := s.Options.Tolerance / (diagnostics.BandFactor * found.Noise)
		nearness = min(nearness, ratio*ratio)
	}
	if !(found.RHat < diagnostics.MaxRHat) {
		nearness = min(nearness, 0.99)
	}
	return found, nearness
}

// outOfBudget ends a run whose budget is used up.
func (s *sampling) outOfBudget() (*Outcome, error) {
	if run.Shortest(s.Chains) == 0 {
		return nil, fmt.Errorf("sfpl: Options.MaxEvaluations (%d) ran out before the first draw: raise it", s.Options.MaxEvaluations)
	}
	digests := s.checkGoal()
	if run.Shortest(s.Chains) < s.DrawsPerChain() || s.SeeksAccuracy() && digests == nil && !s.LeftToItself() {
		return s.result(nil, true)
	}
	return s.result(digests, false)
}

// interrupted returns an error, with the draws so far if it is a cancellation.
func (s *sampling) interrupted(err error) (*Outcome, error) {
	if !errors.Is(err, s.Ctx.Err()) || run.Shortest(s.Chains) == 0 {
		return nil, err
	}
	return s.outcome(nil, false), err
}

func (s *sampling) result(digests []Digest, unmet bool) (*Outcome, error) {
	if err := s.Finish(); err != nil {
		return s.interrupted(err)
	}
	return s.outcome(digests, unmet), nil
}

func (s *sampling) outcome(digests []Digest, unmet bool) *Outcome {
	length := run.Shortest(s.Chains)
	if wanted := s.DrawsPerChain(); wanted > 0 && !s.SeeksAccuracy() {
		length = min(length, wanted)
	}
	return &Outcome{length, digests, unmet}
}
