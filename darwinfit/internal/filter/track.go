package filter

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Track holds a population's observations in a model's standard units.
type Track struct {
	*census.Population
	// Site is its index among the model's populations.
	Site int
	// Standard and Known hold the measurements and their known variances, by
	// step and variable, with NaN where one is missing. Inputs holds each step's.
	Standard, Known, Inputs [][]float64
	// Strays has one for each measured variable. Known includes their doubt.
	Strays []census.Stray

	// The state starts from the first row, which then counts as no observation.
	start, startVariance []float64
}

// NewTrack converts a population, which may go on beyond the model's own data.
//
// A variable that is missing from the first row starts about its first later
// value, as uncertain as the variable is variable.
func NewTrack(m *model.Model, p *census.Population, site int) *Track {
	n := len(m.Variables)
	t := &Track{Population: p, Site: site, Standard: draws.Filled(len(p.Time), n, math.NaN()), Known: draws.Filled(len(p.Time), n, 0)}
	for k := range p.Time {
		for v, unit := range m.Frame.Variables[:m.Measured()] {
			t.Standard[k][v], t.Known[k][v] = unit.Standard(p.Values[k][v]), unit.Variance(p.Noise[k][v])
		}
		t.Inputs = append(t.Inputs, m.Inputs(p, k))
	}
	// Only the model's own data say what is a stray, so that a backtest sees no future.
	for v, unit := range m.Frame.Variables[:m.Measured()] {
		stray := m.Stray(v, m.Drivers)
		if t.Strays = append(t.Strays, stray); stray.Doubt > 0 {
			t.Known[stray.Step][v] += unit.Variance(stray.Variance())
		}
	}
	t.start, t.startVariance = slices.Clone(t.Standard[0]), slices.Clone(t.Known[0])
	for v, variable := range m.Variables {
		if !math.IsNaN(t.start[v]) {
			continue
		}
		t.start[v] = 0
		if k := slices.IndexFunc(t.Standard, func(row []float64) bool { return !math.IsNaN(row[v]) }); k >= 0 {
			t.start[v] = t.Standard[k][v]
		}
		if spread := m.Frame.Variables[v].Spread; variable.IsDensity() {
			t.startVariance[v] = math.Log1p(spread * spread)
		} else if v < m.Measured() { // or else its start is a parameter
			t.startVariance[v] = 1
		}
	}
	return t
}

// observation returns a measurement, or 0 if it is missing, and 1 if it was seen.
func (t *Track) observation(step, variable int) (value, seen float64) {
	if v := t.Standard[step][variable]; !math.IsNaN(v) {
		return v, 1
	}
	return 0, 0
}

// Nearest returns a measurement or, if it is missing, the last before it, or else the start.
func (t *Track) Nearest(step, variable int) float64 {
	for _, row := range slices.Backward(t.Standard[:step+1]) {
		if !math.IsNaN(row[variable]) {
			return row[variable]
		}
	}
	return t.start[variable]
}
