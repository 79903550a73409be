package filter

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Path is one simulated future of one population.
//
// In a Result, each interval is the normal one, on the log scale for density, with the
// mean and variance of the smoother over 200 draws.
type Path struct {
	Track *Track
	// Row is the draw of the parameters, and Start its belief at the step From.
	Row         []float64
	Start       Belief
	From, Steps int
	// Future numbers the future, which populations share.
	Future int
	// Arrivals is the mean number of animals that reach an empty site in a step.
	Arrivals float64

	// At each visit, Empty says by variable whether the step began or ended with no
	// animal, and Overdrawn whether it was to remove more than there were.
	Empty     []Emptiness
	Overdrawn bool
	// Broken reports that some step so far was not finite, which ended the population.
	Broken bool
}

// Emptiness says when in a step a site had no animal. It is 0 if it always had some.
type Emptiness uint8

const (
	beganEmpty Emptiness = 1 << iota
	endedEmpty
)

// Simulation says how paths are simulated.
type Simulation struct {
	Random *rand.Rand
	Years  *Years
	// Inputs stores those of one step of a path. The default is the track's own.
	Inputs func(in []float64, t *Path, step int)
	// Known returns the known variance of a measurement, or NaN if none is made.
	Known func(t *Path, step, variable int) float64
	// Visit is given the measurements at each step after the start, and each
	// variable's lag behind its optimum. A count of zero is −Inf. It must not keep them.
	Visit func(t *Path, step int, measured, lags []float64)
}

// chancesPerStep counts the uniform numbers that whole animals need: to breed and to be counted.
const chancesPerStep = 2

// AsFitted returns a simulated measurement as a fit would read it, with a
// stand-in for a count of zero.
func (f *Filter) AsFitted(variable int, measured float64) float64 {
	if math.IsInf(measured, -1) {
		return f.Frame.Variables[variable].Standard(f.Variables[variable].Zero)
	}
	return measured
}

// Simulate takes the paths. They use the random numbers one after another, so
// the outcome does not depend on how many share the vector lanes.
func (f *Filter) Simulate(paths []Path, w Simulation) {
	const mostLanes, mostNormals = 64, 1 << 22
	longest, n := 1, len(f.Variables)
	for _, t := range paths {
		longest = max(longest, t.Steps)
	}
	if w.Inputs == nil {
		w.Inputs = func(in []float64, t *Path, step int) { copy(in, t.Track.Inputs[step]) }
	}
	fillers := map[int]func(in, row []float64, future int){} // by calendar step
	inputs := func(in []float64, t *Path, step int) {
		w.Inputs(in, t, step)
		if step += t.Track.First; fillers[step] == nil {
			fillers[step] = w.Years.filler(f.Model, step)
		}
		fillers[step](in, t.Row, t.Future)
	}
	births := BirthDeaths(f.Model)
	chances := chancesPerStep * len(births)
	each := len(f.States) + chances + n // random numbers for one step
	count := min(max(mostNormals/(longest*each), 1), mostLanes)
	mover, normals := f.NewMover(count), make([]float64, count*longest*each)
	measured, densities := make([]float64, n), f.Densities()
	shifts := make([]float64, len(births)) // of what is seen against what is there
	for part := range slices.Chunk(paths, count) {
		for lane := range part {
			t := &part[lane]
			mover.Bind(lane, t.Row, t.Track.Site)
			t.Start.Sample(mover.State(lane), w.Random)
			t.Empty = make([]Emptiness, n)
			for _, h := range births {
				h.Round(mover.State(lane), 0)
			}
			_, next := mover.Inputs(lane)
			inputs(next, t, t.From)
			for i := range t.Steps * each {
				if v := i%each - len(f.States) - chances; -chances <= v && v < 0 {
					normals[lane*longest*each+i] = w.Random.Float64()
				} else if v < 0 || !math.IsNaN(w.Known(t, t.From+i/each+1, v)) {
					normals[lane*longest*each+i] = w.Random.NormFloat64()
				}
			}
		}
		for k := range longest {
			for lane := range part {
				if t := &part[lane]; k < t.Steps {
					now, next := mover.Inputs(lane)
					copy(now, next)
					inputs(next, t, t.From+k+1)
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
				now, _ := mover.Inputs(lane)
				state, numbers := mover.State(lane), normals[(lane*longest+k)*each:][len(f.States):each]
				t.Overdrawn = false
				for i, density := range densities {
					// A remnant of a remnant, step after step, would be a number with no meaning.
					if next := mover.Next(lane); f.Removals && now[f.RemovalInput(i)]*f.Caught(t.Row) > math.Exp(state[density]) {
						least := min(state[density], math.Log(model.Remnant))
						next[density], means[density], t.Overdrawn = least, means[density]-next[density]+least, true
					}
				}
				for j, h := range births {
					t.Empty[h.Density], shifts[j] = 0, means[h.Density]-mover.Next(lane)[h.Density]
					if h.vacant(state, now) {
						t.Empty[h.Density] = beganEmpty
					}
					h.Breed(mover.Next(lane), state, now, t.Arrivals, numbers[chancesPerStep*j])
				}
				if floats.Norm(mover.Next(lane), 1) < census.LargestValue {
					copy(state, mover.Next(lane))
				} else { // The map overflows only when its energy does, which ends the population.
					for _, density := range densities {
						state[density] = -census.LargestValue
					}
					means, t.Broken = state, true
					clear(shifts)
				}
				for v, score := range numbers[chances:] {
					measured[v] = means[v] + math.Sqrt(w.Known(t, step, v)+variances[v])*score
				}
				for j, h := range births {
					v := h.Density
					if h.Animals(state) == 0 {
						t.Empty[v] |= endedEmpty
					}
					if math.IsNaN(measured[v]) {
						continue
					} else if h.Sighting == 0 { // or else the known variance is that of the counting itself
						variances[v] += w.Known(t, step, v)
					}
					measured[v] = h.Count(state, shifts[j]+math.Sqrt(variances[v])*numbers[chances+v], t.Track.Exposed(step, v), numbers[chancesPerStep*j+1])
				}
				w.Visit(t, step, measured, mover.Lags(lane))
			}
		}
	}
}
