package simulate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Outcome holds one population by step and variable, with densities as logarithms.
type Outcome struct {
	True, Observed [][]float64
	// states holds the whole state before each step, if it is kept.
	states [][]float64
}

// population is one lane of a run.
type population struct {
	Outcome
	// The variables' shocks and errors have streams of their own, so that a
	// drift or an error changes no other random number.
	process, observation, other *rand.Rand
}

// Run simulates every population.
func (s *Simulator) Run(ctx context.Context) ([]Outcome, error) {
	const mostLanes = 64
	var all []Outcome
	mover := s.NewMover(min(s.Populations, mostLanes))
	for first := 0; first < s.Populations; first += mostLanes {
		part := make([]population, min(mostLanes, s.Populations-first))
		for lane := range part {
			part[lane] = s.begin(mover, lane, first+lane)
		}
		if err := s.advance(ctx, mover, part, first); err != nil {
			return nil, err
		}
		for _, p := range part {
			all = append(all, p.Outcome)
		}
	}
	return all, nil
}

// begin gives a lane the parameters and the first state of a population.
func (s *Simulator) begin(mover *filter.Mover, lane, number int) population {
	n, shared := len(s.Variables), &s.Census.Populations[0]
	p := population{Outcome{True: draws.Filled(s.Length, n, 0), Observed: draws.Filled(s.Length, n, 0)},
		s.stream(number, 'p'), s.stream(number, 'o'), s.stream(number, 'e')}
	row, state, in := slices.Clone(s.Row), mover.State(lane), s.Inputs(shared, 0)
	for v := range n {
		p.True[0][v] = s.Start[v] + s.startSD[v]*p.process.NormFloat64()
	}
	s.vary(row, p.True[0], p.other)
	mover.Bind(lane, row, 0)
	// The variables are as given. Hidden states start as a fit would have them, and echoes at rest.
	first := s.First(row, p.True[0], in)
	for at, hidden := range s.States {
		if state[at] = first[at]; at >= n && !hidden.Echo {
			state[at] += math.Sqrt(first.Variance(len(state), at)) * p.other.NormFloat64()
		}
	}
	for _, h := range s.births {
		h.Round(state, 1)
		p.True[0][h.Density] = state[h.Density]
	}
	return p
}

func (s *Simulator) observe(p *population, step int) {
	for v, value := range p.True[step] {
		p.Observed[step][v] = value + s.Slots[s.Shared(model.Observation, v)].Value*p.observation.NormFloat64()
	}
	for _, h := range s.births {
		truth, v := p.True[step], h.Density
		p.Observed[step][v] = h.Count(truth, p.Observed[step][v]-truth[v], 1, p.observation.Float64())
		truth[v] = math.Log(h.Animals(truth))
	}
}

// advance takes the populations in the mover's lanes through all their steps.
func (s *Simulator) advance(ctx context.Context, mover *filter.Mover, part []population, first int) error {
	years := s.stream(0, 'y')
	inputs := func(step int) []float64 {
		in := s.Inputs(&s.Census.Populations[0], step)
		for v := range s.Variables {
			in[s.YearInput(v)] = s.Slots[s.Shared(model.YearSD, v)].Value * years.NormFloat64()
		}
		return in
	}
	ahead := inputs(0)
	for lane := range part {
		for _, v := range s.Where(census.Variable.IsTrait) {
			part[lane].True[0][v] += ahead[s.YearInput(v)]
		}
		s.observe(&part[lane], 0)
	}
	for k := 1; k < s.Length; k++ {
		if k%1024 == 1 && ctx.Err() != nil {
			return ctx.Err()
		}
		in := ahead
		ahead = inputs(k)
		for lane, p := range part {
			if s.keepStates {
				part[lane].states = append(p.states, slices.Clone(mover.State(lane)))
			}
			now, next := mover.Inputs(lane)
			copy(now, in)
			copy(next, ahead)
			for c, shocks := 0, mover.Shocks(lane); c < len(shocks); c++ {
				if c < len(s.Variables) {
					shocks[c] = p.process.NormFloat64()
				} else {
					shocks[c] = p.other.NormFloat64()
				}
			}
		}
		mover.Move(len(part))
		for lane := range part {
			means, _ := mover.Measurements(lane)
			if finite := draws.AllFinite(means...); !finite && !s.Has(model.W, len(s.Variables)-1) {
				return fmt.Errorf("darwinfit: the fitness function is not a finite number in population %d at time %d: "+
					"look for the logarithm of a negative number, or simulate fewer steps of a collapse", first+lane+1, k)
			} else if !finite {
				return fmt.Errorf("darwinfit: population %d overflows at time %d: the traits overshoot further at each step, "+
					"so lower sigma, widen w or start nearer the equilibrium", first+lane+1, k+1)
			}
			for _, h := range s.births {
				h.Breed(mover.Next(lane), mover.State(lane), in, 0, part[lane].other.Float64())
				means[h.Density] = mover.Next(lane)[h.Density]
			}
			copy(mover.State(lane), mover.Next(lane))
			copy(part[lane].True[k], means)
			s.observe(&part[lane], k)
		}
	}
	return nil
}
