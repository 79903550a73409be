// Package findings derives what ecologists report from draws of the parameters
// and of the states: capacity, selection, lag, and the causes of a trait's change.
package findings

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Kind names a finding.
type Kind string

// The kinds. Meaning explains each.
const (
	Capacity        Kind = "capacity"
	CapacityNow     Kind = "capacity_now"
	Gradient        Kind = "selection_gradient"
	Lag             Kind = "lag"
	LagCost         Kind = "lag_cost"
	NetRate         Kind = "net_rate"
	CriticalRate    Kind = "critical_rate"
	CriticalTrend   Kind = "critical_trend"
	Optimum         Kind = "optimum"
	RecruitGradient Kind = "recruit_gradient"
	Slope           Kind = "slope"
	Change          Kind = "change"
	Plasticity      Kind = "change_by_plasticity"
	Selection       Kind = "change_by_selection"
	Noise           Kind = "change_by_noise"
	Synchrony       Kind = "synchrony"
)

// Meaning says in a few words what a finding is.
func (k Kind) Meaning() string {
	return k.classMeaning() + map[Kind]string{
		Capacity:        "carrying capacity: the density at which growth stops",
		CapacityNow:     "the same, with the traits and the environment of the last time",
		Gradient:        "rise in log fitness for one more unit of the trait",
		Lag:             "the optimum less the mean trait",
		LagCost:         "log growth that is lost by lagging behind the optimum",
		NetRate:         "movement of the optimum in one step, beyond what plasticity follows",
		CriticalRate:    "fastest net movement under which the population persists",
		CriticalTrend:   "fastest change of the covariate, in one step, under which the population persists",
		Optimum:         "trait value that maximises births",
		RecruitGradient: "rise in log recruits for one more unit of the trait",
		Slope:           "trend of the true mean trait, for one step",
		Change:          "change of the true mean trait, from the first time to the last",
		Plasticity:      "the part that the covariates caused directly",
		Selection:       "the part that is an inherited response to selection",
		Noise:           "the part that is left to chance",
		PercentPerStep:  "trend of the true density, in percent a step",
		PercentChange:   "its change over the series, in percent",
		Yield:           "maximum sustainable yield: the most that can be taken in every step",
		YieldStock:      "the density, before the catch, that gives that yield",
		YieldRate:       "the share that is then taken",
		RelativeStock:   "the last density over that at the maximum sustainable yield",
		RelativeRate:    "the last share taken over that at the maximum sustainable yield",
		Synchrony:       "share of the variance of density's shocks that sites have in common",
	}[k]
}

// Find returns the findings in each population. The histories of the states come
// from one source of random numbers, and all else from another.
func Find(f *filter.Filter, rows [][]float64, histories, others *rand.Rand) []*Site {
	lanes := max(len(f.Drivers)+1, 2*triedLags*len(f.Variables), landscapePoints, yieldLanes)
	for _, t := range f.Tracks {
		lanes = max(lanes, len(t.Time)+1)
	}
	p := compileProbe(f.Model, lanes, 0, ofStep)
	var rates *probe
	if f.Classed() {
		rates = newRates(f.Model)
	}
	var recorders []recorder
	moving := map[int]bool{} // by density
	for _, trait := range f.Census.Where(census.Variable.IsTrait) {
		if density := f.Variables[trait].Density; f.Senior(trait) == trait && !f.SteadyLag(trait) && f.Moving(trait) {
			moving[density] = true
		}
		if f.Has(model.Jitter, trait) {
			recorders = append(recorders, newRecorder(f.Model, trait, lanes))
		}
	}
	var sites []*Site
	for _, t := range f.Tracks {
		s := &Site{Values: map[Key][]float64{}, Curves: map[Key][][]float64{}, Margins: map[int][]float64{}, Landscapes: map[int]*Landscape{}}
		// The capacity is that of an unharvested population.
		steps, inputs, unharvested, weather := len(t.Time), withMean(t.Inputs), withMean(t.Inputs), newClimate(f.Model, t)
		for _, in := range unharvested {
			clear(in[f.RemovalInput(0):])
		}
		taken := harvested(f, t)
		f.Histories(t, rows, histories, func(d int, states [][]float64) {
			row := rows[d]
			s.rows, states = append(s.rows, row), withMean(states)
			for i, density := range f.Densities() {
				if f.Classed() {
					break // A class has no capacity of its own.
				}
				p.load(row, t.Site, states, unharvested)
				capacities := p.capacities(len(states), i, states[steps][density])
				s.addCurve(Key{Kind: Capacity, Variable: density}, steps, func(lane int) float64 { return f.Natural(density, capacities[lane]) })
			}
			if taken {
				s.addHarvest(p, row, t, states, unharvested[steps])
			}
			p.load(row, t.Site, states, inputs)
			p.evaluate(len(states))
			s.addTraits(p, states, others)
			if f.Classed() {
				s.addCycle(rates, row, t.Site)
				s.addComposition(p, states[:steps], others)
			}
			for _, r := range recorders {
				s.addLandscape(r, row, t.Site, states[steps], inputs[steps], p.optimum(steps, r.trait))
				s.addGradients(r, row, t, states, others)
			}
			for _, density := range f.Densities() {
				if moving[density] {
					s.addPursuit(newPursuit(p, row, t.Site, density, states[steps-1], weather), weather, others)
				}
			}
		})
		s.tidy()
		sites = append(sites, s)
	}
	return sites
}

// tidy drops the findings that some draw lacks, such as the lag of a fitness
// function with no peak, and puts the rest in the order of a report.
func (s *Site) tidy() {
	order := []Kind{Lambda, GenerationTime, StableShare, ReproductiveValue, Rate, Sensitivity, Elasticity, Capacity,
		Yield, YieldStock, YieldRate, RelativeStock, RelativeRate, LagCost, Slope, WithinClasses, Composition,
		Gradient, RecruitGradient, Optimum, Lag, NetRate, CriticalRate, Change, Plasticity, Selection, Noise, CriticalTrend}
	place := func(k Key) []int {
		if k.Kind == Capacity {
			return []int{-1}
		} else if k.Whole {
			return []int{-1, k.Variable, slices.Index(order, k.Kind)}
		} else if k.Kind == CriticalTrend {
			return []int{math.MaxInt}
		}
		return []int{k.Variable, slices.Index(order, k.Kind)}
	}
	s.Keys = slices.DeleteFunc(s.Keys, func(key Key) bool {
		return key.Kind != Capacity && (floats.HasNaN(s.Values[key]) || slices.ContainsFunc(s.Curves[key], floats.HasNaN))
	})
	slices.SortStableFunc(s.Keys, func(a, b Key) int { return slices.Compare(place(a), place(b)) })
	maps.DeleteFunc(s.Landscapes, func(_ int, l *Landscape) bool { return slices.ContainsFunc(l.Relative, floats.HasNaN) })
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
// been evaluated along one history, and at its mean.
func (s *Site) addTraits(p *probe, states [][]float64, rng *rand.Rand) {
	steps, last := len(states)-1, len(states)-2
	for v, variable := range p.Census.Variables {
		axis := p.Frame.Variables[v].Axis
		add := func(kind Kind, value float64) { s.add(Key{Kind: kind, Variable: v}, value*axis.Scale) }
		curve := func(kind Kind, r reading, unit float64) {
			s.addCurve(Key{Kind: kind, Variable: v}, steps, func(lane int) float64 { return p.read(lane, v, r) * unit })
		}
		if variable.IsDensity() {
			if p.Census.Traits(v) != nil && !p.Classed() {
				curve(LagCost, cost, 1)
			}
			continue
		}
		means, selected := make([]float64, steps), 0.0
		for k := range means {
			if means[k] = states[k][v] + p.read(k, v, plastic); k < last {
				selected += p.read(k, v, response)
			}
		}
		direct, lasting := p.read(last, v, plastic)-p.read(0, v, plastic), states[last][v]-states[0][v]
		if steps > 1 {
			add(Slope, slope(means, rng))
		}
		add(Change, direct+lasting)
		if p.Senior(v) != v { // The last class speaks for the species' selection.
			continue
		}
		curve(Gradient, force, 1/axis.Scale)
		curve(Lag, lag, axis.Scale)
		// A class's own trend acts as plasticity does, so there it is not told apart.
		if !p.Classed() && slices.ContainsFunc(p.Slots, func(s model.Slot) bool { return s.Kind == model.Plasticity && s.Variable == v }) {
			add(Plasticity, direct)
		}
		if p.Placed(v) {
			s.addCurve(Key{Kind: Optimum, Variable: v}, steps, func(lane int) float64 { return axis.Natural(p.optimum(lane, v)) })
		}
		if p.Bounded(v) && p.Placed(v) {
			add(Selection, selected)
			add(Noise, lasting-selected)
		}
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
