package darwinfit

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// Forecast is the distribution of the next observations.
type Forecast struct {
	// Fans holds density and then each trait, for one population after another.
	Fans []Fan
}

// Fan is the forecast of one variable of one population. Its Observed values
// are all NaN.
type Fan struct {
	Path
	// Draws[k][i] is the value at Time[k] in the i-th simulated future. The
	// fans of one forecast share their futures.
	Draws [][]float64
}

// ChanceBelow returns, for each time, the chance that the variable will have
// been observed below the level at least once by then.
func (f Fan) ChanceBelow(level float64) []float64 {
	chances := make([]float64, len(f.Draws))
	fallen := map[int]bool{}
	for k, draws := range f.Draws {
		for i, v := range draws {
			if v < level {
				fallen[i] = true
			}
		}
		chances[k] = float64(len(fallen)) / float64(len(draws))
	}
	return chances
}

var errNotFitted = errors.New("darwinfit: the Result is empty: get one from Fit or Load")

// Forecast simulates the observations of the given number of steps after each
// population's last. It carries the uncertainty of the parameters, of the last
// state, of the process and of measurement. The fit's seed fixes the outcome.
func (r *Result) Forecast(steps int) (*Forecast, error) {
	st := r.study
	if st == nil {
		return nil, errNotFitted
	}
	if most := MaxForecast / len(st.populations); steps < 1 || steps > most {
		return nil, fmt.Errorf("darwinfit: cannot forecast %d steps: give from 1 to %d, since the limit is %d over all populations", steps, most, MaxForecast)
	}
	m := len(st.names)
	const mostValues = 10_000_000
	futures := min(4000, max(mostValues/(steps*m*len(st.populations)), 200))
	rows := thin(r.draws, st.affordable(1000))
	systems, rng := st.systemsOf(rows, allLinks), st.random(forecastStream)
	f := new(Forecast)
	for i, track := range st.tracks() {
		fans := st.newFans(st.populations[i], steps, futures)
		var last []*kernel.Belief
		var able []*kernel.System
		for d := range systems {
			st.setStart(&systems[d], rows[d], i)
			if b := filterThrough(&systems[d], &track, nil); isFinite(floats.Sum(b.Mean) + floats.Sum(b.Covariance)) {
				last, able = append(last, b), append(able, &systems[d])
			}
		}
		if last == nil {
			return nil, errors.New("darwinfit: the fitted model overflows on its own data, so it cannot forecast: see the fit's warnings")
		}
		w := newWalker(st.traits, rng)
		for future := range futures {
			d := future * len(last) / futures
			w.start(able[d], last[d])
			for k := range steps {
				w.step()
				for c := range fans {
					fans[c].Draws[k][future] = st.frame.natural(c, w.measure(c, st.frame.standardVariance(c, st.typicalNoise[c])))
				}
			}
		}
		for _, fan := range fans {
			for k, draws := range fan.Draws {
				fan.Estimates[k] = estimateOf(slices.Clone(draws))
			}
		}
		f.Fans = append(f.Fans, fans...)
	}
	return f, nil
}

func (st *study) newFans(p population, steps, futures int) []Fan {
	fans := make([]Fan, len(st.names))
	for c := range fans {
		times := make([]float64, steps)
		for k := range times {
			times[k] = p.time[len(p.time)-1] + float64(k+1)*st.step
		}
		fans[c] = Fan{Draws: filledRows(steps, futures, 0), Path: Path{Population: p.name, Variable: st.variable(c), Trait: c - 1,
			Time: times, Observed: slices.Repeat([]float64{math.NaN()}, steps), Estimates: make([]Estimate, steps)}}
	}
	return fans
}

// filterThrough returns the belief after a track's last row. It shows
// predicted, if given, the belief about each later row before that is observed.
func filterThrough(s *kernel.System, t *kernel.Track, predicted func(step int, b *kernel.Belief)) *kernel.Belief {
	b := kernel.NewBelief(len(t.Mean) - 1)
	b.Start(s, t)
	for k := 1; k < len(t.Values); k++ {
		b.Predict(s)
		if predicted != nil {
			predicted(k, b)
		}
		observeRow(b, s, t.Values[k], t.Noise[k])
	}
	return b
}

// observeRow conditions b on one row, and returns that row's log density.
func observeRow(b *kernel.Belief, s *kernel.System, values, noise []float64) (logDensity float64) {
	for c, v := range values {
		if !math.IsNaN(v) {
			innovation, variance := b.Observe(c, v, noise[c]+s.Observation[c])
			logDensity -= (innovation*innovation/variance + math.Log(variance) + logTwoPi) / 2
		}
	}
	return logDensity
}

// walker simulates a system in standard units. Its state is a belief that it
// keeps certain, so that it takes the very step that the filter assumes.
type walker struct {
	state  *kernel.Belief
	system *kernel.System
	rng    *rand.Rand
	before []float64
}

func newWalker(traits int, rng *rand.Rand) *walker {
	return &walker{state: kernel.NewBelief(traits), rng: rng, before: make([]float64, traits+1)}
}

// start draws a state from a belief, one component at a time.
func (w *walker) start(s *kernel.System, from *kernel.Belief) {
	w.system = s
	b := w.state
	copy(b.Mean, from.Mean)
	copy(b.Covariance, from.Covariance)
	for c := range b.Mean {
		if variance := b.Covariance[c*(len(b.Mean)+1)]; variance > 0 {
			b.Observe(c, b.Mean[c]+math.Sqrt(variance)*w.rng.NormFloat64(), 0)
		}
	}
}

func (w *walker) step() {
	copy(w.before, w.state.Mean)
	clear(w.state.Covariance)
	w.state.Predict(w.system)
	for c := range w.state.Mean {
		w.state.Mean[c] += math.Sqrt(w.system.Process[c]) * w.rng.NormFloat64()
	}
	// The map overflows only when its energy does, which ends the population.
	if !(floats.Norm(w.state.Mean, 1) < largestValue) {
		copy(w.state.Mean, w.before)
		w.state.Mean[0] = -largestValue
	}
}

// measure observes a component with the system's error and a known variance.
func (w *walker) measure(component int, noise float64) float64 {
	return w.state.Mean[component] + math.Sqrt(noise+w.system.Observation[component])*w.rng.NormFloat64()
}
