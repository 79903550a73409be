package darwinfit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Estimate is a median with the interval that holds 90% of the probability.
type Estimate struct {
	Median, Lower, Upper float64
}

// Parameter is what a fit says about one parameter, in the data's units.
type Parameter struct {
	// Name is the name that Options.Fixed takes, such as "w[mass]".
	Name string
	// Meaning says in a few words what the parameter means biologically.
	Meaning string
	// Fixed reports that the value was given, or set by convention. Such a
	// parameter has no draws and no diagnostics.
	Fixed bool
	// Positive reports that the parameter cannot be negative, so that a
	// logarithmic axis suits it.
	Positive bool
	// Unbounded reports that the data do not bound it, so that its numbers are the
	// prior's. Tables then give none, and figures draw it only if it is named.
	Unbounded bool

	Estimate
	// SE is the standard error: half the width of the central 68% of the
	// draws, which heavy tails do not inflate.
	SE float64

	// RHat, ESSBulk and ESSTail are the rank-normalised split R-hat and the
	// effective sample sizes of Draws. They are zero under the Transitions
	// method, which runs no chains.
	RHat, ESSBulk, ESSTail float64

	// Learned is 0 when the posterior is the same as the prior, and nears 1
	// as it becomes much narrower or moves away. It is one minus the overlap
	// of the two densities.
	Learned float64

	// Draws holds the posterior draws by chain, in chains of equal length.
	Draws [][]float64
	// PriorDraws is nil under the Transitions method, which has no prior.
	PriorDraws []float64
}

// Posterior returns the smooth marginal distribution of the parameter's draws.
func (p Parameter) Posterior() (sfpl.Marginal, error) { return p.marginal(slices.Concat(p.Draws...)) }

// Prior returns the smooth marginal distribution of the parameter's prior.
func (p Parameter) Prior() (sfpl.Marginal, error) { return p.marginal(p.PriorDraws) }

func (p Parameter) marginal(draws []float64) (sfpl.Marginal, error) {
	if len(draws) == 0 {
		return sfpl.Marginal{}, fmt.Errorf("darwinfit: %s has no such distribution: it is fixed, or the method uses no prior", p.Name)
	}
	bounds := sfpl.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
	if p.Positive {
		bounds.Min = 0
	}
	return sfpl.NewMarginal(draws, bounds)
}

// Path is one variable of one population through time.
type Path struct {
	// Population is "" for a Series without populations.
	Population string
	// Variable is the name of the density column or of a trait.
	Variable string
	// Trait is the index of the trait, or -1 for density.
	Trait int
	// Time holds every step, gaps included.
	Time []float64
	// Observed is the measurement at each time, or NaN.
	Observed []float64
	// Estimates holds the model's estimate at each time.
	Estimates []Estimate
	// Species is "" for a Series without species.
	Species string
	// Class is "" for a Series without classes, and for their total.
	Class string
	// Unbounded reports that the data do not bound it. A report neither prints nor draws it.
	Unbounded bool
	// Clock gives the dates of the times.
	Clock Clock
}

// Result is a fitted model. Its methods read its fields, so leave them as
// they are.
type Result struct {
	// Series and Options are copies of what Fit was given, with the default
	// environment and pooling named.
	Series  Series
	Options Options

	// Parameters holds every parameter, free or fixed.
	Parameters []Parameter

	// Paths holds the smoothed estimates of the true density and then of each
	// trait, for one species and one population after another.
	Paths []Path

	// LogEvidence is the log of the probability density that the model and
	// its priors give to ln density and the traits, each population's first
	// values aside. It and its error are zero under the Transitions method.
	LogEvidence, LogEvidenceError float64

	// Evaluations counts the evaluations of the likelihood.
	Evaluations int

	// Notes says what was done with each gap and zero, and which conventions
	// were used.
	Notes []string

	// Warnings says which conclusions may be wrong, and what to do.
	Warnings []string
	// Cautions holds the same, each with its code.
	Cautions []Caution
	// Marks names the parameters that the data left open, which is usual, and
	// changes no conclusion. The table marks them.
	Marks []Caution

	fitted *filter.Filter
	// draws and prior hold rows of parameters, as the fitted model lays them out.
	draws, prior [][]float64
	chains       int
	slots        []int // of the Parameters
}

// Parameter returns the parameter of the given name, and whether there is one.
func (r *Result) Parameter(name string) (Parameter, bool) {
	r = r.orEmpty()
	i := slices.IndexFunc(r.Parameters, func(p Parameter) bool { return p.Name == name })
	if i < 0 {
		return Parameter{}, false
	}
	return r.Parameters[i], true
}

var errNotFitted = errors.New("darwinfit: the Result is empty: get one from Fit or Load")

// orEmpty lets a method treat the nil result of a failed Fit as an empty one.
func (r *Result) orEmpty() *Result {
	if r == nil {
		return new(Result)
	}
	return r
}

// newPath returns a path of one variable with no times.
func newPath(c *census.Census, p *census.Population, v census.Variable) Path {
	return Path{Population: p.Name, Variable: v.Name, Trait: v.Trait, Species: v.Species, Class: v.Class, Clock: Clock(c.Clock())}
}

// observedPath returns a path of all of a population's steps.
func observedPath(c *model.Model, site, variable int, estimates []draws.Estimate) Path {
	p := &c.Populations[site]
	path := newPath(c.Census, p, c.Variables[variable])
	path.Time = slices.Clone(p.Time)
	for k, row := range p.Shown {
		observed := math.NaN()
		if variable < c.Measured() {
			observed = row[variable]
		}
		path.Observed, path.Estimates = append(path.Observed, observed), append(path.Estimates, Estimate(estimates[k]))
	}
	return path
}

// summarise returns the estimate from a sample, which it leaves as it is.
func summarise(sample []float64) Estimate { return Estimate(draws.Summarise(slices.Clone(sample))) }

// words returns the estimate in the form that can write itself.
func (e Estimate) words() draws.Estimate { return draws.Estimate(e) }

// unbounded reports that the interval has no upper end.
func (e Estimate) unbounded() bool { return e.Upper >= math.MaxFloat64 }

// vague reports that the interval of a positive quantity spans more than a factor of ten.
func (e Estimate) vague() bool { return e.Upper > 10*e.Lower }

// endless reports that the interval of a positive quantity ends so far above its median that the end is the prior's.
func (e Estimate) endless() bool { return e.unbounded() || e.Median > 0 && e.Upper > 1000*e.Median }

// clear reports that the interval leaves out 0.
func (e Estimate) clear() bool { return e.Lower > 0 || e.Upper < 0 }

// sense returns the word for the median's sign.
func (e Estimate) sense(positive, negative string) string {
	if e.Median < 0 {
		return negative
	}
	return positive
}

// brief writes the estimate for a sentence. sign is "+" to show it on positive numbers too.
func (e Estimate) brief(sign, unit string) string { return e.words().Brief(sign, unit) }

// size is brief for the magnitude of a clear estimate.
func (e Estimate) size(unit string) string {
	if e.Median < 0 {
		e = Estimate{-e.Median, -e.Upper, -e.Lower}
	}
	return e.brief("", unit)
}

// moved writes a rate as the predicate of a sentence.
func (e Estimate) moved(unit, per string) string {
	if !e.clear() {
		return "had no clear trend, at " + e.brief("+", unit) + " " + per
	}
	return e.sense("rose", "fell") + " by " + e.size(unit) + " " + per
}

// beyondOneSD is the probability that a standard normal value exceeds 1.
const beyondOneSD = 0.15865525393145707

// forEach runs jobs that cannot fail on the workers that the options allow.
func (r *Result) forEach(n int, job func(i int)) {
	parallel.Each(n, cmp.Or(r.Options.Workers, runtime.GOMAXPROCS(0)), func(_, i int) { job(i) })
}

// newResult summarises the parameters from rows that hold chain after chain.
func (d design) newResult(f *filter.Filter, rows [][]float64, chains int) *Result {
	r := &Result{Series: d.series, Options: d.options, fitted: f, draws: rows, chains: chains}
	for at, s := range f.Slots {
		if s.Role != model.Latent {
			r.slots = append(r.slots, at)
		}
	}
	r.Parameters = make([]Parameter, len(r.slots))
	r.forEach(len(r.slots), func(i int) {
		s, p := f.Slots[r.slots[i]], &r.Parameters[i]
		*p = Parameter{Name: s.Name, Meaning: s.Meaning, Positive: s.Positive()}
		if v := s.Value; s.Held() {
			p.Fixed, p.Estimate = true, Estimate{v, v, v}
			return
		}
		values := f.Column(rows, r.slots[i])
		p.Draws = slices.Collect(slices.Chunk(values, len(values)/chains))
		sorted := slices.Clone(values)
		p.Estimate = Estimate(draws.Summarise(sorted))
		p.SE = (draws.Quantile(sorted, 1-beyondOneSD) - draws.Quantile(sorted, beyondOneSD)) / 2
		if d.options.Method == Posterior {
			diagnostic := sfpl.Diagnose(p.Draws)
			p.RHat, p.ESSBulk, p.ESSTail = diagnostic.RHat, diagnostic.ESSBulk, diagnostic.ESSTail
		}
	})
	return r
}

// priorDraws is the number of draws from the prior that a result keeps.
const priorDraws = 2000

// complete adds the parts of a result that sampling does not wait on.
func (r *Result) complete() {
	f, n := r.fitted, len(r.fitted.Variables)
	rows := draws.Thin(r.draws, f.Affordable(200))
	r.Paths = make([]Path, len(f.Tracks)*n)
	r.forEach(len(f.Tracks), func(site int) {
		for v, estimates := range predict.Paths(f, f.Tracks[site], rows) {
			r.Paths[site*n+v] = observedPath(f.Model, site, v, estimates)
		}
	})
	r.markUnbounded()
	r.Notes = slices.Concat(r.Series.Notes, caution.Notes(f.Model, r.draws))
	if r.Options.Method == Posterior {
		r.compareWith(posterior.PriorRows(f.Model, priorDraws, r.Options.random(priorStream)))
	}
}

// markUnbounded marks the parameters that have no meaningful size, and a hidden
// trait whose path is lost in its own interval.
func (r *Result) markUnbounded() {
	const leastMovement = 0.1 // of the interval's width
	m := r.fitted.Model
	far := caution.FarOptima(m, r.draws)
	for i, at := range r.slots {
		s, p := m.Slots[at], &r.Parameters[i]
		extrapolated := slices.ContainsFunc(far, func(trait int) bool {
			return s.Kind == model.Optimum && s.Variable == trait || s.Kind == model.B0 && s.Variable == m.Variables[trait].Density
		})
		p.Unbounded = !p.Fixed && (extrapolated || p.Positive && p.endless())
	}
	for i, p := range r.Paths {
		if i%len(m.Variables) < m.Measured() {
			continue
		}
		low, high, narrowest := math.Inf(1), math.Inf(-1), math.Inf(1)
		for _, e := range p.Estimates {
			low, high, narrowest = min(low, e.Median), max(high, e.Median), min(narrowest, e.Upper-e.Lower)
		}
		r.Paths[i].Unbounded = high-low < leastMovement*narrowest
	}
}

// compareWith sets what each parameter has learned from draws of the prior.
func (r *Result) compareWith(prior [][]float64) {
	rows := draws.Thin(r.draws, 2*priorDraws)
	r.prior = prior
	for i, at := range r.slots {
		if p := &r.Parameters[i]; !p.Fixed && len(prior) > 0 {
			p.PriorDraws = r.fitted.Column(prior, at)
			p.Learned = draws.Separation(slices.Clone(p.PriorDraws), r.fitted.Column(rows, at))
		}
	}
}
