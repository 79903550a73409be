package sfpl

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
)

// nuts is the No-U-Turn sampler on a problem's unbounded coordinates.
type nuts struct {
	*job
	engine      *hamiltonian.Sampler
	coordinates []unbound.Coordinate
	workers     gradientWorkers
	// spaces has one for each chain, to bring its draws back to the box.
	spaces []*unbound.Space
	// jumpers has one for each chain too, or is nil if the chains make no jumps.
	jumpers []*jumper
}

func newNUTS(j *job, engine *hamiltonian.Sampler, coordinates []unbound.Coordinate) *nuts {
	s := &nuts{job: j, engine: engine, coordinates: coordinates, workers: newGradientWorkers(j, coordinates, len(engine.Chains))}
	for range engine.Chains {
		s.spaces = append(s.spaces, unbound.NewSpace(coordinates))
	}
	return s
}

var errDamagedSampler = errors.New("sfpl: the saved sampler is damaged: restore the file, or start afresh with Learn")

// resumeNUTS returns the sampler of a run that has one.
func resumeNUTS(j *job) (*nuts, error) {
	engine := new(hamiltonian.Sampler)
	err := gob.NewDecoder(bytes.NewReader(j.NUTS.Sampler)).Decode(engine)
	if err != nil || !engine.Valid(len(j.bounds)) || len(engine.Chains) != len(j.Chains) || engine.Stats().Draws != j.NUTS.Trajectories {
		return nil, errDamagedSampler
	}
	s, x := newNUTS(j, engine, j.NUTS.Coordinates), make([]float64, len(j.bounds))
	for _, c := range engine.Chains {
		if s.spaces[0].Confine(x, c.Position()); !s.workers.targets[0].contains(x) {
			return nil, errDamagedSampler
		}
	}
	if j.NUTS.Jumps {
		s.followMap()
	}
	return s, nil
}

// followMap has the chains jump by the run's present map.
func (s *nuts) followMap() {
	if s.jumpers == nil {
		for _, t := range s.newTargets(len(s.spaces)) {
			s.jumpers = append(s.jumpers, &jumper{free: newUnboundedTarget(t, s.coordinates)})
		}
	}
	for k, old := range s.jumpers {
		s.jumpers[k] = newJumper(old.free, s.Tuning)
	}
}

// commit makes state, with the engine as it is now, that of the run.
func (s *nuts) commit(state nutsState) error {
	var saved bytes.Buffer
	if err := gob.NewEncoder(&saved).Encode(s.engine); err != nil {
		return fmt.Errorf("sfpl: cannot encode the sampler: %w", err)
	}
	state.Coordinates, state.Sampler, state.Jumps = s.coordinates, saved.Bytes(), s.jumpers != nil
	s.NUTS = &state
	return nil
}

// restart makes s the run's sampler, to go on from the given chains with its counts at zero.
func (s *nuts) restart(chains []*chain, state nutsState) error {
	for _, c := range s.engine.Chains {
		c.Stats = hamiltonian.Stats{}
	}
	s.Chains, s.Stage = chains, 0
	return s.commit(state)
}

// dearest returns the most evaluations that one trajectory in every chain can take, with its jumps.
func (s *nuts) dearest() int {
	perGradient := s.problem.evaluationsPerGradient()
	return len(s.engine.Chains)*perGradient<<s.engine.Options.MaxDepth + len(s.jumpers)*(jumpsPerTrajectory+rescueEffort+perGradient)
}

// drawsEach returns the number of draws for each trajectory: one at its end, and
// one after any jumps.
func (s *nuts) drawsEach() int { return 1 + min(len(s.jumpers), 1) }

// drawn returns the number of trajectories that each of the engine's chains has made.
func (s *nuts) drawn() int { return s.engine.Stats().Draws / len(s.engine.Chains) }

// draw adds up to count trajectories to each of chains, within a budget. It
// returns state with those added.
func (s *nuts) draw(chains []*chain, count, budget int, state nutsState) (nutsState, error) {
	recorders := make([]recorder, len(chains))
	for k, c := range chains {
		recorders[k].chain = c
		defer recorders[k].flush()
	}
	for k, j := range s.jumpers {
		j.attach(chains[k])
	}
	before := s.engine.Stats()
	for count > 0 && budget >= s.dearest() {
		step := min(count, budget/s.dearest())
		counts, impossible, err := s.workers.run(func(ctx context.Context, gradients []hamiltonian.Gradient, fail func(error)) error {
			return s.engine.Draw(ctx, gradients, s.drawn()+step, func(k int, u []float64, cost float64) {
				if err := s.keep(&recorders[k], k, u, cost); err != nil {
					fail(err)
				}
			})
		})
		if err != nil {
			return state, err
		}
		for _, j := range s.jumpers {
			counts.add(j.takeTally())
		}
		// A path that meets a point which the user has ruled out is no fault.
		state.Divergences -= impossible
		state.Tally.add(counts)
		count, budget = count-step, budget-counts.Evaluations
	}
	after := s.engine.Stats()
	state.Trajectories = after.Draws
	state.Divergences += after.Divergences - before.Divergences
	state.Saturated += after.Saturated - before.Saturated
	return state, nil
}

// keep records the end of one of chain k's trajectories, and makes its jumps.
func (s *nuts) keep(r *recorder, k int, u []float64, cost float64) error {
	r.Cost = cost + s.spaces[k].Confine(r.X, u)
	if r.record(); s.jumpers == nil {
		return nil
	}
	defer r.record()
	return s.jumpers[k].guard(func() { s.jumpers[k].jump(s.engine.Chains[k]) })
}

// left returns the evaluations that sampling may still make.
func (s *nuts) left() int {
	return s.opts.MaxEvaluations - s.tally().Evaluations + s.NUTS.Evidence.Tally.Evaluations - s.evidenceBudget()
}

// evidenceBudget is the number of points that the evidence takes. Jumps supply their own.
func (s *nuts) evidenceBudget() int {
	if s.jumpers != nil {
		return 0
	}
	return min(bridgePoints, s.opts.MaxEvaluations/20)
}
