package sfpl

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"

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
	return s, nil
}

// commit makes state, with the engine as it is now, that of the run.
func (s *nuts) commit(state nutsState) error {
	var saved bytes.Buffer
	if err := gob.NewEncoder(&saved).Encode(s.engine); err != nil {
		return fmt.Errorf("sfpl: cannot encode the sampler: %w", err)
	}
	state.Coordinates, state.Sampler = s.coordinates, saved.Bytes()
	s.NUTS = &state
	return nil
}

// dearest returns the most evaluations that one draw in every chain can take.
func (s *nuts) dearest() int {
	return len(s.engine.Chains) * s.problem.evaluationsPerGradient() << s.engine.Options.MaxDepth
}

// drawn returns the number of draws that each of the engine's chains has made.
func (s *nuts) drawn() int { return s.engine.Stats().Draws / len(s.engine.Chains) }

// draw adds up to count draws to each of chains, within a budget. It returns
// state with those added.
func (s *nuts) draw(chains []*chain, count, budget int, state nutsState) (nutsState, error) {
	recorders := make([]recorder, len(chains))
	keep := func(k int, u []float64, cost float64) {
		c := &recorders[k]
		c.Cost = cost + s.spaces[k].Confine(c.X, u)
		c.record()
	}
	for k, c := range chains {
		recorders[k].chain = c
		defer recorders[k].flush()
	}
	before := s.engine.Stats()
	for count > 0 && budget >= s.dearest() {
		step := min(count, budget/s.dearest())
		counts, impossible, err := s.workers.run(func(ctx context.Context, gradients []hamiltonian.Gradient) error {
			return s.engine.Draw(ctx, gradients, s.drawn()+step, keep)
		})
		if err != nil {
			return state, err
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

// left returns the evaluations that sampling may still make.
func (s *nuts) left() int {
	return s.opts.MaxEvaluations - s.tally().Evaluations + s.NUTS.Evidence.Tally.Evaluations - s.evidenceBudget()
}

// evidenceBudget is the number of points that the evidence takes.
func (s *nuts) evidenceBudget() int { return min(bridgePoints, s.opts.MaxEvaluations/20) }

func (s *nuts) advance(stage, draws int) error {
	const firstPause = 10 // draws
	count := int(firstPause*math.Pow(stageGrowth, float64(stage-1))) - s.drawn()
	if missing := draws - shortest(s.Chains); missing < count {
		count = min(count, missing*s.Chains[0].Thin)
	}
	if count <= 0 {
		return nil
	}
	// The stage runs on forks, so that a cancelled one leaves no trace.
	next := make([]*chain, len(s.Chains))
	for k, c := range s.Chains {
		next[k] = c.fork()
	}
	state, err := s.draw(next, count, s.left(), *s.NUTS)
	if err != nil {
		return err
	}
	s.Chains, state.Evidence = next, evidence{}
	return s.commit(state)
}

func (s *nuts) spent(int) bool { return s.left() < s.dearest() }

// finish estimates the evidence.
func (s *nuts) finish() error {
	t, state := s.workers.targets[0], *s.NUTS
	err := t.guard(func() { state.Evidence = bridgeToNormal(s.run, t, &s.engine.Metric, s.evidenceBudget()) })
	if state.Evidence.Tally = t.takeTally(); err == nil {
		s.NUTS = &state
	}
	return err
}
