package model

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

// The inputs of a step are what is known of it beforehand, in standard units.
// They start with these, and go on with the drivers, a removal for each species
// and a year effect for each variable.
const (
	// holdInput is the part of the drift that the step keeps.
	holdInput = iota
	// distanceInput counts the steps from the middle of the series.
	distanceInput
	// aheadInput counts the steps since the last observation.
	aheadInput
	// FortuneInput is 0 in the steps that were fitted. After them it is one
	// standard normal number for each future, which Inputs leaves at 0.
	FortuneInput
	// firstWaveInput starts the sines and cosines of the time of year.
	firstWaveInput
	firstDriverInput = firstWaveInput + census.Waves
)

// InputCount returns the number of inputs.
func (m *Model) InputCount() int { return m.YearInput(len(m.Variables)) }

// DriverInput returns the index of a driver among the inputs.
func (m *Model) DriverInput(driver int) int { return firstDriverInput + driver }

// RemovalInput returns the index of the removal from the i-th species.
func (m *Model) RemovalInput(i int) int { return m.DriverInput(len(m.Drivers)) + i }

// YearInput returns the index of a variable's year effect.
func (m *Model) YearInput(variable int) int { return m.RemovalInput(len(m.Densities())) + variable }

// Inputs returns those of one step of a population. The year effects are left
// at 0, since they are parameters.
//
// An undamped drift is a random walk that is 0 in the middle of the series, so that b0
// is the growth factor there. Before the middle that is a Brownian bridge: with
// k steps to go, it keeps 1 − 1/k of itself and of a step's variance.
func (m *Model) Inputs(p *census.Population, step int) []float64 {
	in := make([]float64, m.InputCount())
	toGo := math.Floor(m.Frame.Drivers[TimeDriver].Centre) - float64(p.First+step)
	if in[holdInput], in[distanceInput] = 1, math.Abs(toGo); toGo > 0 {
		in[holdInput] = 1 - 1/toGo
	}
	in[aheadInput] = float64(max(p.First+step-m.end, 0))
	copy(in[firstWaveInput:], m.Waves(p.First+step))
	for j, d := range m.Drivers {
		in[m.DriverInput(j)] = m.Frame.Drivers[j].Standard(p.Drive(d, step))
	}
	for i, density := range m.Densities() {
		if p.Removals != nil {
			in[m.RemovalInput(i)] = m.StandardRemoval(density, p.Removals[density].Given(step))
		}
	}
	return in
}

// StandardRemoval converts a number of animals to standard units. NaN is none.
func (m *Model) StandardRemoval(density int, animals float64) float64 {
	if math.IsNaN(animals) || animals == 0 {
		return 0
	}
	return units.Axis{Scale: math.Exp(m.Frame.Variables[density].Centre)}.Standard(m.Taken(animals))
}

// Caught returns the factor by which a row's catchability multiplies a removal
// in standard units. It is 1 if the model has none.
func (m *Model) Caught(row []float64) float64 {
	if at := m.Shared(Index, 0); at >= 0 {
		return math.Exp(row[at])
	}
	return 1
}

// DriverCorrelations returns those between the drivers, over all rows.
func (m *Model) DriverCorrelations() *mat.SymDense {
	n := len(m.Drivers)
	if n == 1 {
		return mat.NewSymDense(1, []float64{1})
	}
	var values []float64
	for i := range m.Populations {
		for k := range m.Populations[i].Time {
			values = append(values, m.Inputs(&m.Populations[i], k)[m.DriverInput(0):][:n]...)
		}
	}
	var correlations mat.SymDense
	stat.CorrelationMatrix(&correlations, mat.NewDense(len(values)/n, n, values), nil)
	return &correlations
}
