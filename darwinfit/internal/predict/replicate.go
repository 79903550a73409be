package predict

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Statistic is a feature of one variable in the data, beside the same feature
// of series that the model simulates.
type Statistic struct {
	Name     string
	Variable int
	// Site is the index of its population, or model.AllSites.
	Site       int
	Observed   float64
	Replicates []float64
}

// series holds measurements by population, step and variable.
type series [][][]float64

// feature is a statistic of variable v, whose species' density is the variable given.
type feature struct {
	name                              string
	traitsOnly, densityOnly, unitless bool
	of                                func(s series, v, density int) float64
}

func features() []feature {
	return []feature{
		{name: "standard deviation", of: func(s series, v, _ int) float64 {
			values, _ := s.lagged(v, v, 0)
			return stat.StdDev(values, nil)
		}},
		{name: "largest one-step change", of: func(s series, v, _ int) float64 {
			before, after := s.lagged(v, v, 1)
			return floats.Distance(before, after, math.Inf(1))
		}},
		{name: "autocorrelation at lag 1", unitless: true, of: func(s series, v, _ int) float64 { return correlation(s.lagged(v, v, 1)) }},
		{name: "autocorrelation at lag 2", unitless: true, of: func(s series, v, _ int) float64 { return correlation(s.lagged(v, v, 2)) }},
		{name: "correlation with density", unitless: true, traitsOnly: true, of: func(s series, v, density int) float64 {
			return correlation(s.lagged(density, v, 0))
		}},
	}
}

// lagged pairs each measurement of variable a with that of b, lag steps later.
func (s series) lagged(a, b, lag int) (first, second []float64) {
	for _, rows := range s {
		for k := lag; k < len(rows); k++ {
			if x, y := rows[k-lag][a], rows[k][b]; !math.IsNaN(x + y) {
				first, second = append(first, x), append(second, y)
			}
		}
	}
	return first, second
}

// withinSites returns a copy in which each population's variables have mean 0.
// Sites of unlike size would otherwise swamp every feature.
func (s series) withinSites() series {
	centred := make(series, len(s))
	for i, rows := range s {
		centred[i] = draws.Filled(len(rows), len(rows[0]), 0)
		for v := range rows[0] {
			values, _ := s[i:i+1].lagged(v, v, 0)
			mean := stat.Mean(values, nil)
			for k, row := range rows {
				centred[i][k][v] = row[v] - mean
			}
		}
	}
	return centred
}

func correlation(x, y []float64) float64 {
	if len(x) < 3 {
		return math.NaN()
	}
	return stat.Correlation(x, y, nil)
}

// Replicate makes the posterior predictive checks (Gelman, Meng and Stern 1996).
// For each row it simulates the series again, with the same start and gaps. With
// several populations, each one's statistics follow those of all together.
func Replicate(f *filter.Filter, rows [][]float64, rng *rand.Rand) []Statistic {
	var observed series
	for _, t := range f.Tracks {
		observed = append(observed, t.Standard)
	}
	statistics := measure(f, observed)
	const together = 64 // draws, which share the vector lanes
	for part := range slices.Chunk(rows, together) {
		for _, s := range simulateAgain(f, part, rng) {
			for j, again := range measure(f, s) {
				if draws.Finite(again.Observed) {
					statistics[j].Replicates = append(statistics[j].Replicates, again.Observed)
				}
			}
		}
	}
	return slices.DeleteFunc(statistics, func(s Statistic) bool { return s.Replicates == nil || s.Observed == 0 || !draws.Finite(s.Observed) })
}

// measure returns the statistics of one set of series.
func measure(f *filter.Filter, s series) (statistics []Statistic) {
	add := func(site int, s series, features []feature) {
		for v, variable := range f.Variables[:f.Measured()] {
			for _, feature := range features {
				if feature.traitsOnly && variable.IsDensity() || feature.densityOnly && !variable.IsDensity() {
					continue
				}
				value := feature.of(s, v, variable.Density)
				if !feature.unitless {
					value *= f.Frame.Variables[v].Scale
				}
				statistics = append(statistics, Statistic{Name: feature.name, Site: site, Variable: v, Observed: value})
			}
		}
	}
	if slices.ContainsFunc(f.Slots, model.Slot.Hierarchical) {
		add(model.AllSites, s.withinSites(), features())
	} else {
		add(model.AllSites, s, features())
	}
	if len(s) > 1 {
		add(model.AllSites, s, jointFeatures(f.Census))
		for site := range s {
			add(site, s[site:site+1], siteFeatures())
		}
	}
	return statistics
}

// simulateAgain returns one set of series for each row.
func simulateAgain(f *filter.Filter, rows [][]float64, rng *rand.Rand) []series {
	var paths []filter.Path
	var starts []*filter.Bank
	for _, t := range f.Tracks {
		starts = append(starts, f.Follow(t, rows))
	}
	all := make([]series, len(rows))
	for d, row := range rows {
		for i, t := range f.Tracks {
			all[d] = append(all[d], draws.Filled(len(t.Time), len(f.Variables), math.NaN()))
			copy(all[d][i][0], t.Standard[0])
			if start := starts[i].Belief(d); start != nil {
				paths = append(paths, filter.Path{Track: t, Row: row, Start: start, Steps: len(t.Time) - 1, Future: d})
			}
		}
	}
	f.Simulate(paths, filter.Simulation{Random: rng,
		Known: func(t *filter.Path, step, v int) float64 { return t.Track.Known[step][v] + 0*t.Track.Standard[step][v] },
		Visit: func(t *filter.Path, step int, measured, _ []float64) {
			for v, value := range measured {
				all[t.Future][t.Track.Site][step][v] = f.AsFitted(v, value)
			}
		},
	})
	return all
}
