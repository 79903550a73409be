// Package findings derives what ecologists report from draws of the parameters
// and of the states: capacity, selection, lag, and the causes of a trait's change.
package findings

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Kind names a finding.
type Kind string

// The kinds. Meaning explains each.
const (
	Capacity     Kind = "capacity"
	CapacityNow  Kind = "capacity_now"
	Gradient     Kind = "selection_gradient"
	Lag          Kind = "lag"
	LagCost      Kind = "lag_cost"
	NetRate      Kind = "net_rate"
	CriticalRate Kind = "critical_rate"
	Change       Kind = "change"
	Plasticity   Kind = "change_by_plasticity"
	Selection    Kind = "change_by_selection"
	Noise        Kind = "change_by_noise"
	Synchrony    Kind = "synchrony"
)

// Meaning says in a few words what a finding is.
func (k Kind) Meaning() string {
	return map[Kind]string{
		Capacity:     "carrying capacity: the density at which growth stops",
		CapacityNow:  "the same, with the traits and the environment of the last time",
		Gradient:     "rise in log fitness for one more unit of the trait",
		Lag:          "the optimum less the mean trait",
		LagCost:      "log growth that is lost by lagging behind the optimum",
		NetRate:      "movement of the optimum in one step, beyond what plasticity follows",
		CriticalRate: "fastest net movement under which the population persists",
		Change:       "change of the true mean trait, from the first time to the last",
		Plasticity:   "the part that the covariates caused directly",
		Selection:    "the part that is a response to selection, inherited or not",
		Noise:        "the part that is left to chance",
		Synchrony:    "share of the variance of density's shocks that sites have in common",
	}[k]
}

// Key identifies a finding in one population.
type Key struct {
	Kind     Kind
	Variable int
}

// Site holds the findings in one population, in the data's units.
type Site struct {
	// Keys lists them in the order in which they are reported.
	Keys []Key
	// Values holds the draws of each. Where a finding changes through time, they
	// are for the mean traits and environment of the series.
	Values map[Key][]float64
	// Curves holds the draws, by step, of those that change through time.
	Curves map[Key][][]float64
}

// Outrun returns the probability that a trait's net rate exceeds its critical rate.
func (s *Site) Outrun(trait int) float64 {
	rates, count := s.Values[Key{NetRate, trait}], 0.0
	for d, critical := range s.Values[Key{CriticalRate, trait}] {
		if math.Abs(rates[d]) >= critical {
			count++
		}
	}
	return count / float64(len(rates))
}

func (s *Site) add(key Key, v float64) {
	if s.Values[key] == nil {
		s.Keys = append(s.Keys, key)
	}
	s.Values[key] = append(s.Values[key], v)
}

// addCurve takes a finding at each step, and then at the series' means.
func (s *Site) addCurve(key Key, steps int, value func(lane int) float64) {
	if s.Curves[key] == nil {
		s.Curves[key] = make([][]float64, steps)
	}
	for k := range steps {
		s.Curves[key][k] = append(s.Curves[key][k], value(k))
	}
	s.add(key, value(steps))
}

// Find returns the findings in each population.
func Find(f *filter.Filter, rows [][]float64, rng *rand.Rand) []*Site {
	longest := 0
	for _, t := range f.Tracks {
		longest = max(longest, len(t.Time))
	}
	p := newProbe(f.Model, longest+1)
	var sites []*Site
	for _, t := range f.Tracks {
		s := &Site{Values: map[Key][]float64{}, Curves: map[Key][][]float64{}}
		// The capacity is that of an unharvested population.
		inputs, unharvested := withMean(t.Inputs), withMean(t.Inputs)
		for _, in := range unharvested {
			clear(in[f.RemovalInput(0):])
		}
		f.Histories(t, rows, rng, func(d int, states [][]float64) {
			states = withMean(states)
			for i, density := range f.Densities() {
				p.load(rows[d], t.Site, states, unharvested)
				capacities := p.capacities(len(states), i, states[len(t.Time)][density])
				s.addCurve(Key{Capacity, density}, len(t.Time), func(lane int) float64 { return f.Natural(density, capacities[lane]) })
			}
			p.load(rows[d], t.Site, states, inputs)
			p.evaluate(len(states))
			s.addTraits(p, rows[d], t, states)
		})
		// A fitness function with no peak has no lag.
		s.Keys = slices.DeleteFunc(s.Keys, func(key Key) bool {
			return (key.Kind == Lag || key.Kind == LagCost) && (floats.HasNaN(s.Values[key]) || slices.ContainsFunc(s.Curves[key], floats.HasNaN))
		})
		sites = append(sites, s)
	}
	return sites
}

// withMean returns a copy of the rows, with their mean as one more.
func withMean(rows [][]float64) [][]float64 {
	all := draws.Filled(len(rows)+1, len(rows[0]), 0)
	for k, row := range rows {
		copy(all[k], row)
		floats.AddScaled(all[len(rows)], 1/float64(len(rows)), row)
	}
	return all
}

// addTraits takes the findings about the measured traits from a probe that has
// been evaluated along one history.
func (s *Site) addTraits(p *probe, row []float64, t *filter.Track, states [][]float64) {
	steps, last := len(t.Time), len(t.Time)-1
	for v, variable := range p.Variables[:p.Measured()] {
		unit := p.Frame.Variables[v].Scale
		curve := func(kind Kind, r reading, unit float64) {
			s.addCurve(Key{kind, v}, steps, func(lane int) float64 { return p.read(lane, v, r) * unit })
		}
		if variable.IsDensity() {
			if p.Census.Traits(v) != nil {
				curve(LagCost, cost, 1)
			}
			continue
		}
		curve(Gradient, force, 1/unit)
		curve(Lag, lag, unit)
		if p.Has(model.W, v) {
			s.add(Key{NetRate, v}, netRate(p.Model, row, t, v)*unit)
			s.add(Key{CriticalRate, v}, criticalRate(p.Model, row, t.Site, v)*unit)
		}
		direct, lasting, selected := p.read(last, v, plastic)-p.read(0, v, plastic), states[last][v]-states[0][v], 0.0
		for k := range last {
			selected += p.read(k, v, response)
		}
		s.add(Key{Change, v}, (direct+lasting)*unit)
		s.add(Key{Plasticity, v}, direct*unit)
		s.add(Key{Selection, v}, selected*unit)
		s.add(Key{Noise, v}, (lasting-selected)*unit)
	}
}

// Synchronies returns the draws of a species' synchrony under partial pooling.
func Synchronies(l *model.Model, rows [][]float64, density int) []float64 {
	var values []float64
	for _, row := range rows {
		shared := row[l.Shared(model.YearSD, density)]
		values = append(values, shared/(shared+row[l.Shared(model.Process, density)]))
	}
	return values
}
