package darwinfit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// leastPast is the number of observed times that precede the first forecast.
const leastPast = 12

// origins returns the times that are forecast from their past: the later half
// of those at which anything was observed.
func (st *study) origins() []float64 {
	var times []float64
	for _, p := range st.populations {
		for k, row := range p.values {
			if slices.ContainsFunc(row, isFinite) {
				times = append(times, p.time[k])
			}
		}
	}
	slices.Sort(times)
	times = slices.Compact(times)
	return times[min(max(leastPast, len(times)/2), len(times)):]
}

// swarm is a weighted set of draws, each with its belief about every population.
type swarm struct {
	past       *study // what the draws were fitted to
	converged  bool
	systems    []kernel.System
	logWeights []float64 // normalised
	flocks     map[string]*flock
}

// flock holds the draws' beliefs about one population at one of its steps.
type flock struct {
	step    int
	beliefs []*kernel.Belief
}

// newSwarm fits a model to the rows before a time. Nothing later has any part
// in it, not even through the scales of the priors.
func (st *study) newSwarm(ctx context.Context, k links, before float64) (*swarm, error) {
	series := st.series.subset(func(row int) bool { return st.series.Time[row] < before })
	series.Step = st.step
	past, err := newStudy(series, st.options)
	if err != nil {
		return nil, err
	}
	o := st.options
	s, err := past.sampleRoughly(ctx, k, sfpl.Options{Seed: o.Seed, Workers: o.Workers, Draws: max(cmp.Or(o.Draws, 1000), 100), MinESS: o.MinESS})
	if err != nil {
		return nil, err
	}
	rows := thin(s.rows, past.affordable(500))
	w := &swarm{past: past, converged: s.converged(), systems: past.systemsOf(rows, k), flocks: map[string]*flock{},
		logWeights: slices.Repeat([]float64{-math.Log(float64(len(rows)))}, len(rows))}
	for i, track := range past.tracks() {
		f := &flock{step: len(track.Values) - 1}
		for d := range rows {
			past.setStart(&w.systems[d], rows[d], i)
			f.beliefs = append(f.beliefs, filterThrough(&w.systems[d], &track, nil))
		}
		w.flocks[past.populations[i].name] = f
	}
	return w, nil
}

// evenness is the effective share of the draws, from 0 to 1.
func (w *swarm) evenness() float64 {
	var squares float64
	for _, logWeight := range w.logWeights {
		squares += math.Exp(2 * logWeight)
	}
	return 1 / squares / float64(len(w.logWeights))
}

// predict moves the beliefs about a population on to one of its steps.
func (w *swarm) predict(f *flock, step int) {
	for d, b := range f.beliefs {
		for range step - f.step {
			b.Predict(&w.systems[d])
		}
	}
	f.step = step
}

// observe reweighs the draws by a population's current row, and returns the
// log of the density that the swarm gave to it, in the data's units.
func (w *swarm) observe(f *flock, p population) float64 {
	values, noise := w.past.frame.standardRow(p, f.step)
	for d, b := range f.beliefs {
		if w.logWeights[d] += observeRow(b, &w.systems[d], values, noise); math.IsNaN(w.logWeights[d]) {
			w.logWeights[d] = math.Inf(-1)
		}
	}
	score := floats.LogSumExp(w.logWeights)
	floats.AddConst(-score, w.logWeights)
	for c, v := range values {
		if !math.IsNaN(v) {
			score -= math.Log(w.past.frame.Scale[c])
		}
	}
	return score
}

// roll forecasts each origin from its past.
type roll struct {
	links links
	// refitBelow is the evenness at which the model is fitted afresh. Until
	// then the draws are reweighted by each new row, which gives the same
	// posterior but for the priors' scales.
	refitBelow float64
	// visit, if set, sees each forecast before its row is observed.
	visit func(w *swarm, f *flock, population int)
	// progress is told the share of the origins that are done.
	progress func(share float64)
}

// run returns the log predictive density at each origin, or NaN where the past
// was too poor to fit, with any warnings.
func (r roll) run(ctx context.Context, st *study) (scores []float64, warnings []string, err error) {
	origins := st.origins()
	due := make([][][2]int, len(origins)) // the populations and steps at each
	for i, p := range st.populations {
		for k := 1; k < len(p.time); k++ {
			if at, found := slices.BinarySearch(origins, p.time[k]); found {
				due[at] = append(due[at], [2]int{i, k})
			}
		}
	}
	var w *swarm
	var fits, unconverged int
	for at, time := range origins {
		unknown := func(d [2]int) bool { return w.flocks[st.populations[d[0]].name] == nil }
		if w == nil || !(w.evenness() >= r.refitBelow) || slices.ContainsFunc(due[at], unknown) {
			var poor *SeriesError
			if w, err = st.newSwarm(ctx, r.links, time); errors.As(err, &poor) {
				scores = append(scores, math.NaN())
				continue
			} else if err != nil {
				return nil, nil, err
			}
			if fits++; !w.converged {
				unconverged++
			}
		}
		scores = append(scores, r.score(st, w, due[at]))
		r.progress(float64(at+1) / float64(len(origins)))
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
	}
	if unconverged > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the %d fits to earlier data did not converge, so the out-of-sample figures are rough.", unconverged, fits))
	}
	return scores, warnings, nil
}

// score forecasts the rows of one time, and only then observes them.
func (r roll) score(st *study, w *swarm, due [][2]int) (total float64) {
	for _, d := range due {
		f := w.flocks[st.populations[d[0]].name]
		w.predict(f, d[1])
		if r.visit != nil {
			r.visit(w, f, d[0])
		}
	}
	for _, d := range due {
		p := st.populations[d[0]]
		total += w.observe(w.flocks[p.name], p)
	}
	return total
}
