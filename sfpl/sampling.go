package sfpl

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/parallel"
)

const (
	// A run by NUTS with no goal and no budget aims at defaultESS, within defaultNUTSBudget.
	defaultESS, defaultNUTSBudget = 1000, 2_000_000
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
	*job
	sampler
	// order lists the free parameters, those furthest from the goal first.
	order []int
	// nearness holds how much of the goal each had reached when it was last looked at.
	nearness   []float64
	diagnosers []diagnoser // one for each worker
}

// sample takes a job that has warmed up to its end.
func sample(j *job) (*Result, error) {
	s := &sampling{job: j, nearness: make([]float64, len(j.bounds)), diagnosers: make([]diagnoser, min(j.opts.Workers, len(j.bounds)))}
	for i := range j.bounds {
		s.order = append(s.order, i)
	}
	switch {
	case j.NUTS != nil:
		if j.leftToItself() {
			j.opts.MinESS, j.opts.MaxEvaluations = defaultESS, j.WarmUp.Evaluations+defaultNUTSBudget
		}
		var err error
		if s.sampler, err = resumeNUTS(j); err != nil {
			return nil, err
		}
	case j.Method == Adaptive:
		if j.leftToItself() && len(j.bounds) >= manyParameters {
			j.opts.Tolerance = defaultTolerance
		}
		s.sampler = newMapSampler(j)
	default:
		s.sampler = newSweepSampler(j)
	}
	return s.toGoal()
}

func (s *sampling) toGoal() (*Result, error) {
	wanted, enough := s.drawsPerChain(), math.MaxInt
	if wanted > 0 && !s.seeksAccuracy() {
		enough = wanted
	}
	s.makeRoom()
	for {
		if !s.repeatsTooOften() {
			if digests := s.checkGoal(); digests != nil {
				return s.result(digests)
			}
		}
		stage, err := s.advance(s.nextStage(), enough)
		if err != nil {
			return s.interrupted(err)
		}
		s.boundMemory()
		switch {
		case shortest(s.Chains) >= enough:
			return s.result(nil)
		case s.spent(enough):
			return s.outOfBudget()
		}
		s.Stage = stage
		nearness := min(s.nearness[s.order[0]], 0.95)
		if enough == wanted {
			nearness = float64(shortest(s.Chains)) / float64(wanted)
		}
		s.report("sampling", nearness, s.tally().Evaluations)
	}
}

// makeRoom saves copying the draws as they grow towards a goal. Memory that no
// draw reaches costs next to nothing.
func (s *sampling) makeRoom() {
	const mostValues = 1 << 25
	expected := s.leastDraws()
	if s.seeksAccuracy() {
		expected *= 3
	}
	for _, c := range s.Chains {
		c.reserve(min(expected, mostValues/len(s.Chains)/(len(s.bounds)+1)) - len(c.Costs))
	}
}

// leastDraws returns the number of draws in each chain with which a run may end.
func (s *sampling) leastDraws() int {
	if !s.seeksAccuracy() {
		return s.drawsPerChain()
	}
	needed := s.opts.MinESS
	if s.NUTS != nil && !s.NUTS.Jumps {
		needed /= 2 // such draws balance each other, and can be worth more than independent ones
	}
	return max(s.drawsPerChain(), int(math.Ceil(max(needed, leastESS)/float64(len(s.Chains)))), 4)
}

// nextStage returns where the chains pause next. Workers wait for each other
// there, so while the end is known to be far off, it takes longer strides.
func (s *sampling) nextStage() int {
	done := float64(s.tally().Evaluations-s.WarmUp.Evaluations) / float64(s.opts.MaxEvaluations-s.WarmUp.Evaluations)
	if s.hasGoal() {
		// The margin allows for draws that come in bursts.
		done = max(done, float64(shortest(s.Chains)+2*jumpBatch)/float64(s.leastDraws()))
	}
	// A stride adds about a tenth of the whole, and at most doubles the run.
	tenths := int(math.Log1p(min(0.1/done, 1)) / math.Log(1.1))
	return s.Stage + 2*max(tenths, 1)
}

// boundMemory thins the draws of a long run to what the goals can use.
func (s *sampling) boundMemory() {
	needed := s.opts.MinESS
	if s.opts.Tolerance > 0 && s.Knots == nil {
		band := bandFactor / s.opts.Tolerance
		needed = max(needed, drawVariance*band*band)
	}
	n := len(s.bounds)
	total := max(min(keptDraws, keptValues/n), leastKept, int(min(drawsPerEffective*needed, float64(2*maxValues/n))))
	most := max(total/len(s.Chains), 3*s.drawsPerChain(), 100)
	for slices.ContainsFunc(s.Chains, func(c *chain) bool { return len(c.Costs) > most }) {
		for _, c := range s.Chains {
			c.halve()
		}
	}
}

// repeatsTooOften reports whether refused moves alone keep the draws short of
// MinESS, which is far quicker to tell than their ESS. Independent values that
// are each repeated mᵢ times are worth (Σmᵢ)²/Σmᵢ² (Kish 1965). NUTS' draws can be
// worth more than independent ones.
func (s *sampling) repeatsTooOften() bool {
	if s.NUTS != nil || s.opts.MinESS == 0 {
		return false
	}
	var count, squares int
	for _, c := range s.Chains {
		repeats := 0
		for k := 1; k < len(c.Costs); k++ {
			repeats = (repeats + 1) * int(oneIf(c.Costs[k] == c.Costs[k-1])&oneIf(c.Columns[0][k] == c.Columns[0][k-1]))
			count, squares = count+1, squares+2*repeats+1
		}
	}
	const margin = 0.95
	return float64(count)*float64(count) < margin*s.opts.MinESS*float64(squares)
}

// checkGoal returns every free parameter's digest, if all have met MinESS and
// Tolerance. It starts with the one that was furthest behind, which is usually
// the only one that it needs to look at.
func (s *sampling) checkGoal() []digest {
	if !s.seeksAccuracy() || shortest(s.Chains) < s.leastDraws() {
		return nil
	}
	digests := make([]digest, len(s.bounds))
	behind := func(i int) bool { return !(s.nearness[i] >= 1) }
	for done, count := 0, 1; done < len(s.order); done, count = done+count, len(s.diagnosers)*(1+done/16) {
		next := s.order[done:min(done+count, len(s.order))]
		_ = parallel.ForWorker(len(next), len(s.diagnosers), func(worker, k int) error { // no job can fail
			digests[next[k]], s.nearness[next[k]] = s.progressOf(next[k], &s.diagnosers[worker])
			return nil
		})
		if slices.ContainsFunc(next, behind) {
			// Those that have never been looked at come after those known to be behind.
			slices.SortStableFunc(s.order, func(a, b int) int { return cmp.Compare(cmp.Or(s.nearness[a], 1), cmp.Or(s.nearness[b], 1)) })
			return nil
		}
	}
	return digests
}

// progressOf returns how much of the goal free parameter i has reached. Its
// digest is complete if that is 1 or more.
func (s *sampling) progressOf(i int, d *diagnoser) (found digest, nearness float64) {
	least := max(s.opts.MinESS, leastESS)
	found = newDigest([]*run{s.run}, i, s.bounds[i], trace(s.Chains, i), least, d)
	nearness = min(found.ESSBulk/least, found.ESSTail/leastESS)
	if s.opts.Tolerance > 0 {
		ratio := s.opts.Tolerance / (bandFactor * found.noise)
		nearness = min(nearness, ratio*ratio)
	}
	if !(found.RHat < maxRHat) {
		nearness = min(nearness, 0.99)
	}
	return found, nearness
}

// outOfBudget ends a run whose budget is used up.
func (s *sampling) outOfBudget() (*Result, error) {
	if shortest(s.Chains) == 0 {
		return nil, fmt.Errorf("sfpl: Options.MaxEvaluations (%d) ran out before the first draw: raise it", s.opts.MaxEvaluations)
	}
	digests := s.checkGoal()
	if shortest(s.Chains) < s.drawsPerChain() || s.seeksAccuracy() && digests == nil && !s.leftToItself() {
		return s.result(nil, fmt.Sprintf("the budget of %d evaluations ran out before the goal was met: "+
			"raise Options.MaxEvaluations, and Resume", s.opts.MaxEvaluations))
	}
	return s.result(digests)
}

// interrupted returns an error, with the draws so far if it is a cancellation.
func (s *sampling) interrupted(err error) (*Result, error) {
	if !errors.Is(err, s.ctx.Err()) || shortest(s.Chains) == 0 {
		return nil, err
	}
	return s.summary(nil, "the run was cancelled, and these results rest on the draws so far: Resume can go on from here"), err
}

func (s *sampling) result(digests []digest, warnings ...string) (*Result, error) {
	if err := s.finish(); err != nil {
		return s.interrupted(err)
	}
	return s.summary(digests, warnings...), nil
}

func (s *sampling) summary(digests []digest, warnings ...string) *Result {
	length := shortest(s.Chains)
	if wanted := s.drawsPerChain(); wanted > 0 && !s.seeksAccuracy() {
		length = min(length, wanted)
	}
	res := summarise(s.problem.names(), []*run{s.run}, length, digests, s.opts.Workers)
	res.Warnings = append(warnings, res.Warnings...)
	s.report("done", 1, res.Evaluations)
	return res
}
