package kernel

import "math"

// Track holds the observations of one population, with a row for every step
// of the model. Each inner slice has one element for each component of the
// state.
type Track struct {
	// Mean and Variance give the law of the state at row 0, before that row
	// is observed. To condition on a first observation instead, put it and
	// its known variance here, leave it out of Values, and copy the System's
	// Observation to its StartVariance.
	Mean, Variance []float64

	// Values holds the observations. NaN or a nil row marks missing ones.
	Values [][]float64

	// Noise holds known variances, which are added to the System's
	// Observation. It, or any of its rows, may be nil.
	Noise [][]float64
}

// Filter computes the extended Kalman filter's log-likelihood of some tracks.
// It keeps scratch space, so give each goroutine its own Clone.
type Filter struct {
	tracks []schedule
	belief *Belief
	lanes  *lanes // nil without a vector kernel
}

// schedule is a Track reduced to the work that it calls for.
type schedule struct {
	start        Track
	observations []observation
}

// observation is an alias, to match the declarations of the assembly.
type observation = struct {
	steps        int // to predict first
	component    int
	value, noise float64
}

// NewFilter returns a Filter for systems of the given number of traits.
func NewFilter(traits int, tracks []Track) *Filter {
	schedules := make([]schedule, len(tracks))
	for k, t := range tracks {
		schedules[k] = schedule{Track{Mean: t.Mean, Variance: t.Variance}, t.observations()}
	}
	return newFilter(traits, schedules)
}

func newFilter(traits int, tracks []schedule) *Filter {
	return &Filter{tracks: tracks, belief: NewBelief(traits), lanes: newLanes(traits)}
}

// Clone returns a Filter that shares f's data but not its scratch space.
func (f *Filter) Clone() *Filter { return newFilter(len(f.belief.Mean)-1, f.tracks) }

func (t Track) observations() []observation {
	var list []observation
	last := 0
	for row, values := range t.Values {
		for component, value := range values {
			if math.IsNaN(value) {
				continue
			}
			o := observation{steps: row - last, component: component, value: value}
			if t.Noise != nil && t.Noise[row] != nil {
				o.noise = t.Noise[row][component]
			}
			list, last = append(list, o), row
		}
	}
	return list
}

// LogLikelihood stores in dst[k] the log density of all the observations
// under systems[k], constants included. That is −Inf, never NaN, where the
// filter overflows or predicts an observation with no variance. No result
// depends on the other systems in the batch. Batches of 16 are fastest, and
// more than five traits run in pure Go.
func (f *Filter) LogLikelihood(dst []float64, systems []System) {
	if f.lanes == nil {
		for k := range systems {
			dst[k] = f.logLikelihoodGo(&systems[k])
		}
		return
	}
	for k := 0; k < len(systems); k += batchLanes {
		f.lanes.logLikelihood(dst[k:], systems[k:min(k+batchLanes, len(systems))], f.tracks)
	}
}

func (f *Filter) logLikelihoodGo(s *System) float64 {
	var deviance float64
	for i := range f.tracks {
		t := &f.tracks[i]
		f.belief.Start(s, &t.start)
		for _, o := range t.observations {
			for range o.steps {
				f.belief.Predict(s)
			}
			innovation, variance := f.belief.Observe(o.component, o.value, o.noise+s.Observation[o.component])
			deviance += innovation*innovation/variance + math.Log(variance) + logTwoPi
		}
	}
	return fromDeviance(deviance)
}

const logTwoPi = 1.8378770664093454835606594728112

// fromDeviance turns −2·ln L into ln L, and any failure into −Inf.
func fromDeviance(deviance float64) float64 {
	if !(math.Abs(deviance) <= math.MaxFloat64) {
		return math.Inf(-1)
	}
	return -deviance / 2
}
