package darwinfit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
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

	// Warnings says what should not be trusted, and what the data left open.
	Warnings []string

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
func newPath(p *census.Population, v census.Variable) Path {
	return Path{Population: p.Name, Variable: v.Name, Trait: v.Trait, Species: v.Species}
}

// observedPath returns a path of all of a population's steps.
func observedPath(c *census.Census, site, variable int, estimates []draws.Estimate) Path {
	p := &c.Populations[site]
	path := newPath(p, c.Variables[variable])
	path.Time = slices.Clone(p.Time)
	for k, row := range p.Shown {
		path.Observed, path.Estimates = append(path.Observed, row[variable]), append(path.Estimates, Estimate(estimates[k]))
	}
	return path
}

// summarise returns the estimate from a sample, which it leaves as it is.
func summarise(sample []float64) Estimate { return Estimate(draws.Summarise(slices.Clone(sample))) }

// words returns the estimate in the form that can write itself.
func (e Estimate) words() draws.Estimate { return draws.Estimate(e) }

// unbounded reports that the interval is written with an ∞.
func (e Estimate) unbounded() bool { return e.Upper >= math.MaxFloat64 }
