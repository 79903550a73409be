package filter

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
)

// Trip is one simulated future of one population.
type Trip struct {
	Track *Track
	// Row is the draw of the parameters, and Start its belief at the step From.
	Row         []float64
	Start       Belief
	From, Steps int
	// Future numbers the future, which populations share.
	Future int
}

// Walk says how trips are simulated.
type Walk struct {
	Random *rand.Rand
	Years  *Years
	// Inputs stores those of one step of a trip. The default is the track's own.
	Inputs func(in []float64, t *Trip, step int)
	// Known returns the known variance of a measurement, or NaN if none is made.
	Known func(t *Trip, step, variable int) float64
	// Visit is given the measurements at each step after the start, and each
	// variable's lag behind its optimum. It must not keep them.
	Visit func(t *Trip, step int, measured, lags []float64)
}

// Simulate takes the trips. They use the random numbers one after another, so
// the outcome does not depend on how many share the vector lanes.
func (f *Filter) Simulate(trips []Trip, w Walk) {
	const mostLanes, mostNormals = 64, 1 << 22
	longest, n := 1, len(f.Variables)
	for _, t := range trips {
		longest = max(longest, t.Steps)
	}
	if w.Inputs == nil {
		w.Inputs = func(in []float64, t *Trip, step int) { copy(in, t.Track.Inputs[step]) }
	}
	each := f.StateSize() + n // normals for one step
	count := min(max(mostNormals/(longest*each), 1), mostLanes)
	mover, normals := f.NewMover(count), make([]float64, count*longest*each)
	measured, densities := make([]float64, n), f.Densities()
	for part := range slices.Chunk(trips, count) {
		for lane := range part {
			t := &part[lane]
			mover.Bind(lane, t.Row, t.Track.Site)
			t.Start.Sample(mover.State(lane), w.Random)
			_, next := mover.Inputs(lane)
			w.Inputs(next, t, t.From)
			for i := range t.Steps * each {
				if v := i%each - f.StateSize(); v < 0 || !math.IsNaN(w.Known(t, t.From+i/each+1, v)) {
					normals[lane*longest*each+i] = w.Random.NormFloat64()
				}
			}
		}
		for k := range longest {
			for lane := range part {
				if t := &part[lane]; k < t.Steps {
					now, next := mover.Inputs(lane)
					copy(now, next)
					w.Inputs(next, t, t.From+k+1)
					w.Years.Fill(now, &f.Layout, t.Row, t.Track.First+t.From+k, t.Future)
					copy(mover.Shocks(lane), normals[(lane*longest+k)*each:])
				}
			}
			mover.Move(len(part))
			for lane := range part {
				t, step := &part[lane], part[lane].From+k+1
				if k >= t.Steps {
					continue
				}
				means, variances := mover.Measurements(lane)
				if state := mover.State(lane); floats.Norm(mover.Next(lane), 1) < census.LargestValue {
					copy(state, mover.Next(lane))
				} else { // The map overflows only when its energy does, which ends the population.
					for _, density := range densities {
						state[density] = -census.LargestValue
					}
					means = state
				}
				for v, score := range normals[(lane*longest+k+1)*each-n:][:n] {
					measured[v] = means[v] + math.Sqrt(w.Known(t, step, v)+variances[v])*score
				}
				_, lags := mover.Lags(lane)
				w.Visit(t, step, measured, lags)
			}
		}
	}
}
