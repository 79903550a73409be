// Package nuts runs the No-U-Turn sampler on a job, with or without the jumps of
// a map. The integrator and its adaptation are in internal/hamiltonian.
package nuts

import (
	"context"
	"errors"
	"math"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/bridge"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
	"github.com/darwinlab/darwinlab/sfpl/internal/transport"
)

// Sampler is the No-U-Turn sampler on a problem's unbounded coordinates.
type Sampler struct {
	*run.Job
	Engine      *hamiltonian.Sampler
	coordinates []unbound.Coordinate
	workers     gradientWorkers
	// spaces has one for each chain, to bring its draws back to the box.
	spaces []*unbound.Space
	// Jumpers has one for each chain too, or is nil if the chains make no jumps.
	Jumpers []*jumper
}

func newSampler(j *run.Job, engine *hamiltonian.Sampler, coordinates []unbound.Coordinate) *Sampler {
	s := &Sampler{Job: j, Engine: engine, coordinates: coordinates, workers: newGradientWorkers(j, coordinates, len(engine.Chains))}
	for range engine.Chains {
		s.spaces = append(s.spaces, unbound.NewSpace(coordinates))
	}
	return s
}

// ErrDamaged says that a saved sampler cannot go on.
var ErrDamaged = errors.New("sfpl: the saved sampler is damaged: restore the file, or start afresh with Learn")

// Resume returns the sampler of a run that has one.
func Resume(j *run.Job) (*Sampler, error) {
	engine, err := j.NUTS.Engine()
	if err != nil || !engine.Valid(len(j.Box)) || len(engine.Chains) != len(j.Chains) || engine.Stats().Draws != j.NUTS.Trajectories {
		return nil, ErrDamaged
	}
	s, x := newSampler(j, engine, j.NUTS.Coordinates), make([]float64, len(j.Box))
	for _, c := range engine.Chains {
		if s.spaces[0].Confine(x, c.Position()); !s.workers.targets[0].Contains(x) {
			return nil, ErrDamaged
		}
	}
	if j.NUTS.Jumps {
		s.FollowMap()
	}
	return s, nil
}

// Targets returns one for each worker.
func (s *Sampler) Targets() []*target.Unbounded { return s.workers.targets }

// FollowMap has the chains jump by the run's present map.
func (s *Sampler) FollowMap() {
	if s.Jumpers == nil {
		for _, t := range s.NewTargets(len(s.spaces)) {
			s.Jumpers = append(s.Jumpers, &jumper{Walker: &transport.Walker{Target: t}})
		}
	}
	for k, old := range s.Jumpers {
		s.Jumpers[k] = newJumper(old.Target, s.Tuning)
	}
}

// commit makes state, with the engine as it is now, that of the run.
func (s *Sampler) commit(state run.NUTSState) {
	state.Coordinates, state.Jumps = s.coordinates, s.Jumpers != nil
	state.SetEngine(s.Engine)
	s.NUTS = &state
}

// Restart makes s the run's sampler, to go on from the given chains with its counts at zero.
func (s *Sampler) Restart(chains []*run.Chain, state run.NUTSState) {
	for _, c := range s.Engine.Chains {
		c.Stats = hamiltonian.Stats{}
	}
	s.Chains, s.Stage = chains, 0
	s.commit(state)
}

// dearest returns the most evaluations that one trajectory in every chain can take, with its jumps.
func (s *Sampler) dearest() int {
	perGradient := s.Problem.EvaluationsPerGradient()
	return len(s.Engine.Chains)*perGradient<<s.Engine.Options.MaxDepth + len(s.Jumpers)*(jumpsPerTrajectory+transport.RescueEffort+perGradient)
}

// drawsEach returns the number of draws for each trajectory: one at its end, and
// one after any jumps.
func (s *Sampler) drawsEach() int { return 1 + min(len(s.Jumpers), 1) }

// drawn returns the number of trajectories that each of the engine's chains has made.
func (s *Sampler) drawn() int { return s.Engine.Stats().Draws / len(s.Engine.Chains) }

// draw adds up to count trajectories to each of chains, within a budget. It
// returns state with those added.
func (s *Sampler) draw(chains []*run.Chain, count, budget int, state run.NUTSState) (run.NUTSState, error) {
	for k, j := range s.Jumpers {
		j.Attach(chains[k])
	}
	before := s.Engine.Stats()
	for count > 0 && budget >= s.dearest() {
		step := min(count, budget/s.dearest())
		run.Reserve(chains, step*s.drawsEach()/chains[0].Thin)
		counts, err := s.workers.run(func(ctx context.Context, gradients []hamiltonian.Gradient, fail func(error)) error {
			return s.Engine.Draw(ctx, gradients, s.drawn()+step, func(k int, u []float64, cost float64) {
				if err := s.keep(chains[k], k, u, cost); err != nil {
					fail(err)
				}
			})
		})
		if err != nil {
			return state, err
		}
		for _, j := range s.Jumpers {
			counts.Add(j.TakeTally())
		}
		state.Tally.Add(counts)
		count, budget = count-step, budget-counts.Evaluations
	}
	after := s.Engine.Stats()
	state.Trajectories = after.Draws
	state.Divergences += after.Divergences - before.Divergences
	state.Saturated += after.Saturated - before.Saturated
	return state, nil
}

// keep records the end of one of chain k's trajectories, and makes its jumps.
func (s *Sampler) keep(r *run.Chain, k int, u []float64, cost float64) error {
	r.Cost = cost + s.spaces[k].Confine(r.X, u)
	if r.Record(); s.Jumpers == nil {
		return nil
	}
	defer r.Record()
	return s.Jumpers[k].Guard(func() { s.Jumpers[k].jump(s.Engine.Chains[k], s.spaces[k]) })
}

// left returns the evaluations that sampling may still make.
func (s *Sampler) left() int {
	return s.Options.MaxEvaluations - s.Total().Evaluations + s.NUTS.Evidence.Tally.Evaluations - s.evidenceBudget()
}

// evidenceBudget is the number of points that the evidence takes. Jumps supply their own.
func (s *Sampler) evidenceBudget() int {
	if s.Jumpers != nil {
		return 0
	}
	return min(bridge.Points, s.Options.MaxEvaluations/20)
}

// Advance implements run.Sampler.
func (s *Sampler) Advance(stage, draws int) (reached int, err error) {
	const firstPause = 10 // trajectories
	if s.untilReview() <= 0 {
		if s.review(); s.drawn() == 0 {
			stage = 1
		}
	}
	count := int(firstPause*math.Pow(run.StageGrowth, float64(stage-1))) - s.drawn()
	if s.untilReview() < count {
		count, stage = s.untilReview(), s.Stage
	}
	if missing := draws - run.Shortest(s.Chains); missing < count*s.drawsEach() {
		count = min(count, (missing*s.Chains[0].Thin+s.drawsEach()-1)/s.drawsEach())
	}
	if count <= 0 {
		return stage, nil
	}
	// The stage runs on forks, so that a cancelled one leaves no trace.
	next := make([]*run.Chain, len(s.Chains))
	for k, c := range s.Chains {
		next[k] = c.Fork()
	}
	state, err := s.draw(next, count, s.left(), *s.NUTS)
	if err != nil {
		return s.Stage, err
	}
	s.Chains, state.Evidence = next, run.Evidence{}
	s.commit(state)
	return stage, nil
}

// Spent implements run.Sampler.
func (s *Sampler) Spent(int) bool { return s.left() < s.dearest() }

// Finish estimates the evidence.
func (s *Sampler) Finish() error {
	if s.Jumpers != nil {
		return nil
	}
	evidence, err := bridge.ToNormal(s.Run, s.workers.targets, &s.Engine.Metric, s.evidenceBudget())
	for _, t := range s.workers.targets {
		evidence.Tally.Add(t.TakeTally())
	}
	if state := *s.NUTS; err == nil {
		state.Evidence, s.NUTS = evidence, &state
	}
	return err
}
