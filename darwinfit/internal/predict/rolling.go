package predict

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

// LeastPast is the number of observed times that precede the first forecast.
const LeastPast = 12

// Origins returns the times that are forecast from their past: the later half
// of those at which anything was observed.
func Origins(c *census.Census) []float64 {
	times := c.Times()
	return times[min(max(LeastPast, len(times)/2), len(times)):]
}

// Roll forecasts each origin from its past: a rolling-origin evaluation (Tashman 2000).
type Roll struct {
	// Fit samples a model of the past. A *census.Fault means that it is too poor to fit.
	Fit func(context.Context, *census.Census) (*posterior.Run, error)
	// RefitBelow is the effective share of the draws at which the model is fitted
	// afresh. Until then they are reweighted by each new row, which gives the same
	// posterior but for the priors' scales.
	RefitBelow float64
	// Visit, if set, sees each forecast of up to Horizon steps ahead.
	Visit   func(Trial)
	Horizon int
	// Scored, if set, is told the log density that the past gave to each row of a population.
	Scored func(origin, population int, score float64)
	Seed   uint64
	// Progress is told the share of the origins that are done.
	Progress func(share float64)
}

// Total is the Population of a Trial that forecasts the sum of the densities of
// those that were counted at its time and the one before. Its Step is a calendar step.
const Total = -1

// Trial is the forecast of one observation. Densities are on the log scale.
type Trial struct {
	Population, Variable, Step, Horizon int
	Forecast                            draws.Estimate
	// Naive is the observation from which the forecast was made.
	Observed, Naive float64
}

// place is a step of a population.
type place struct{ population, step int }

// Run returns the log predictive density at each origin, or NaN where the past
// was too poor to fit, with any warnings.
func (r Roll) Run(ctx context.Context, c *census.Census) (scores []float64, warnings []warning.Warning, err error) {
	origins := Origins(c)
	due := make([][]place, len(origins))
	for i, p := range c.Populations {
		for k := 1; k < len(p.Time); k++ {
			if at, found := slices.BinarySearch(origins, p.Time[k]); found {
				due[at] = append(due[at], place{i, k})
			}
		}
	}
	var w *importanceSample
	var fits, unconverged int
	rng := rand.New(rand.NewPCG(r.Seed, 0))
	for at, time := range origins {
		unknown := func(p place) bool { return w.banks[p.population] == nil }
		if w == nil || !(w.evenness() >= r.RefitBelow) || slices.ContainsFunc(due[at], unknown) {
			run, err := r.fitBefore(ctx, c, time)
			if poor := new(census.Fault); errors.As(err, &poor) {
				w, scores = nil, append(scores, math.NaN())
				continue
			} else if err != nil {
				return nil, nil, err
			}
			w = newImportanceSample(c, run.Filter, draws.Thin(run.Rows, run.Filter.Affordable(500)), r.Seed)
			if fits++; !run.Converged() {
				unconverged++
			}
		}
		scores = append(scores, r.score(w, at, due[at], rng))
		r.Progress(float64(at+1) / float64(len(origins)))
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
	}
	if unconverged > 0 {
		warnings = append(warnings, warning.Unconverged.Say("%d of the %d fits to earlier data did not converge, so the out-of-sample figures are rough.", unconverged, fits))
	}
	return scores, warnings, nil
}

// fitBefore fits the rows before a time. No later value has a part in that, not
// even through the scales of the priors.
func (r Roll) fitBefore(ctx context.Context, c *census.Census, time float64) (*posterior.Run, error) {
	past, err := c.Before(time)
	if err != nil {
		return nil, err
	}
	return r.Fit(ctx, past)
}

// score forecasts the rows of one time, and only then weighs the draws by them.
func (r Roll) score(w *importanceSample, origin int, due []place, rng *rand.Rand) (total float64) {
	for _, p := range due {
		c := w.banks[p.population]
		c.AdvanceTo(p.step - 1)
		var later [][]draws.Estimate
		if steps := min(r.Horizon, len(c.Track.Time)-p.step); steps > 1 {
			later = w.later(p.population, steps, rng)
		}
		if c.Advance(); r.Visit != nil {
			r.visit(w, p, later)
		}
	}
	for _, p := range due {
		if r.Scored != nil {
			r.Scored(origin, p.population, w.alone(p.population))
		}
	}
	if r.Visit != nil && len(w.banks) > 1 {
		r.visitTotals(w, due, rng)
	}
	for _, p := range due {
		total += w.reweigh(p.population)
	}
	return total
}

// visit shows the forecasts that were made at the step before p. It leaves out
// those whose start was not observed, since "same as last time" needs that.
func (r Roll) visit(w *importanceSample, p place, later [][]draws.Estimate) {
	values := w.banks[p.population].Track.Values
	for k := range max(len(later), 1) {
		for v, naive := range values[p.step-1] {
			t := Trial{Population: p.population, Variable: v, Step: p.step + k, Horizon: k + 1, Observed: values[p.step+k][v], Naive: naive}
			if math.IsNaN(t.Observed - naive) {
				continue
			} else if k == 0 {
				t.Forecast = w.next(p.population, v)
			} else {
				t.Forecast = later[k][v]
			}
			t.Forecast = t.Forecast.Map(w.Past.Frame.Variables[v].Natural)
			r.Visit(t)
		}
	}
}
