package sfpl

import (
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/internal/mixture"
)

// Warm-up can miss a narrow place that holds little of the mass. A chain that
// comes upon it later is stuck there for long: trajectories diverge, and the map
// is too thin for a jump to be accepted. So a run that jumps reviews its draws a
// few times. If they show such a place, it counts them as warm-up, fits the map
// to them, and starts again.

// Reviews come after firstReview trajectories over all chains, and then after
// twice as many each time.
const firstReview, reviews = 2048, 5

// untilReview returns the trajectories that each chain has yet to make before the next review.
func (s *nuts) untilReview() int {
	if s.jumpers == nil || s.NUTS.Reviews >= reviews {
		return maxDraws
	}
	return firstReview<<s.NUTS.Reviews/len(s.Chains) - s.drawn()
}

// review starts the run again with a better map, if it needs one and can afford to.
func (s *nuts) review() error {
	state, drawn := *s.NUTS, newRound(s.Chains, shortest(s.Chains), 1)
	state.Reviews++
	if !drawn.stuck() || s.left() < 4*state.Tally.Evaluations {
		return s.commit(state)
	}
	m := mapping{job: s.job, rng: rand.New(newSource(s.Seed, reviewStream)), fitted: mixture.Map{Warp: s.Tuning.Warp, Mixture: s.Tuning.Map}}
	m.refit(drawn)
	s.followMap()
	s.WarmUp.add(state.Tally)
	return s.restart(restarted(s.Chains, nil), nutsState{Reviews: state.Reviews})
}
