package nuts

import (
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/transport"
)

// Warm-up can miss a narrow place that holds little of the mass. A chain that
// comes upon it later is stuck there for long: trajectories diverge, and the map
// is too thin for a jump to be accepted. So a run that jumps reviews its draws a
// few times. If they show such a place, it counts them as warm-up, fits the map
// to them, and starts again.
//
// A run that has done without jumps reviews its divergences instead. If they are
// too many it starts again with a shorter step, and if they still are, with jumps.
// It also takes those up if its draws turn out to mix slowly.
//
// A run with a hamiltonian.Funnel is reviewed likewise. Once its step is well below
// the one that it had without, it gives the funnel up.

const (
	// With jumps, reviews come after firstReview trajectories over all chains, and
	// then after twice as many each time.
	firstReview, reviews = 2048, 5
	// Without, they begin at firstCheck and never end.
	firstCheck = 512
	// RareDivergence is the share of trajectories that may diverge on steep sides,
	// which hold no mass to speak of.
	RareDivergence = 0.001
)

// slowMixing holds, by review, what a draw must be worth for a run to go on without jumps. The
// longer it has run, the likelier they are to repay a fresh start.
var slowMixing = map[int]float64{4: 0.15, 5: 0.3}

// untilReview returns the trajectories that each chain has yet to make before the next review.
func (s *Sampler) untilReview() int {
	switch state := s.NUTS; {
	case s.mendsDivergences():
		return int(min(math.Ldexp(firstCheck, state.Reviews), math.MaxInt32))/len(s.Chains) - s.drawn()
	case state.Jumps && state.Reviews < reviews:
		return firstReview<<state.Reviews/len(s.Chains) - s.drawn()
	}
	return run.MaxDraws
}

func (s *Sampler) diverges() bool {
	return float64(s.NUTS.Divergences) > RareDivergence*float64(s.NUTS.Trajectories)
}

// AffordsRestart reports whether the budget has room to make the draws so far again, and more dearly.
func (s *Sampler) AffordsRestart() bool { return s.left() >= 4*s.Sampled().Evaluations }

// AwaitsReview reports that too many trajectories have diverged, and that the next review may mend that.
func (s *Sampler) AwaitsReview() bool {
	return s.mendsDivergences() && s.diverges() && s.AffordsRestart()
}

func (s *Sampler) mendsDivergences() bool {
	return s.NUTS.MayJump || s.Engine.Funnel != nil && !s.NUTS.Jumps
}

// review starts the run again with a better sampler, if it needs one and can afford to.
func (s *Sampler) review() {
	state, next, funnel := *s.NUTS, run.NUTSState{}, s.Engine.Funnel
	state.Reviews++
	drawn := func() run.Round { return run.NewRound(s.Chains, run.Shortest(s.Chains), 1, s.Options.Workers) }
	diverges, slow := !state.Jumps && s.diverges(), false
	if state.Jumps {
		slow, next.Reviews = drawn().Stuck(), state.Reviews
	} else if least := slowMixing[state.Reviews]; state.MayJump && least > 0 {
		slow = drawn().Worst < least*float64(len(s.Chains)*run.Shortest(s.Chains))
	}
	switch {
	case !diverges && !slow || !s.AffordsRestart():
		s.NUTS = &state
		return
	case diverges && (!state.Shortened || funnel != nil && s.Engine.Step > shorterStep*funnel.PlainStep):
		s.Engine.Step *= shorterStep
		next.MayJump, next.Shortened = state.MayJump, true
	case funnel != nil && (diverges || state.Jumps):
		s.Engine.LeaveFunnel()
		next.MayJump, next.Shortened = state.MayJump, state.Shortened
	default:
		m := transport.Mapping{Job: s.Job, Rng: rand.New(run.NewSource(s.Seed, run.ReviewStream)), Fitted: mixture.Map{Warp: s.Tuning.Warp, Mixture: s.Tuning.Map}}
		m.Refit(drawn())
		s.FollowMap()
	}
	s.WarmUp.Add(state.Tally)
	s.Restart(run.Restarted(s.Chains, nil), next)
}
