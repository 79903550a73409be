package darwinfit

import (
	"fmt"
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
)

// FilterCheck sets the fast likelihood that a fit uses against that of a
// particle filter, which makes no approximation. Its numbers are NaN if the
// particle filter cannot follow the data.
type FilterCheck struct {
	// Offset is the mean, over the posterior, of the particle filter's
	// log-likelihood less the fast one. It changes no parameter.
	Offset float64
	// Spread is the standard deviation of that difference. No posterior mean is
	// out by much more than Spread times the posterior's standard deviation.
	Spread float64
	// Warning is "" unless Spread is clearly above 1.
	Warning string
}

// CheckFilter runs the particle filter on draws from the fit, over at most the
// first 400 steps of the data. Fit does so itself, and keeps the warning, if
// there are small counts, removals or a fitness function. Check always does.
func (r *Result) CheckFilter() (FilterCheck, error) {
	const tolerable, compared = 1, 32
	r = r.orEmpty()
	f := r.fitted
	if f == nil {
		return FilterCheck{}, errNotFitted
	}
	// The particles' noise grows with the steps, and most of it comes from whole animals.
	particles := min(max(f.Span(), 48), 128)
	if !f.Individuals() {
		particles /= 2
	}
	d := predict.Discrepancies(f, draws.Thin(r.draws, compared), particles, r.Options.random(particleStream))
	c := FilterCheck{Offset: d.Offset, Spread: d.Spread}
	if math.IsNaN(d.Spread) {
		c.Warning = "The fast likelihood could not be checked, since a particle filter finds some step of these data all but impossible under the fit. " +
			"Take the parameters as rough, and look for a sudden crash, a wrong count, or a removal that leaves no animal."
	} else if d.Spread*d.Spread-d.Error > tolerable*tolerable {
		cause := "The model bends too much within one step's noise"
		if f.Individuals() {
			cause = "Zeros and very small counts do that. Forecasts start from the particle filter"
		}
		c.Warning = fmt.Sprintf("The fast likelihood is not good enough for these data: against a particle filter, its logarithm is out by %.1f "+
			"across the posterior. Take the parameters and the evidence as rough. %s.", d.Spread, cause)
	}
	return c, nil
}

// filterWarnings checks the fast likelihood. Unless asked, it does so only where that is most in doubt.
func (r *Result) filterWarnings(asked bool) []string {
	f := r.fitted
	if r.Options.Method == Posterior && (f.Individuals() || !f.Complete() && (asked || f.Formula != nil || f.Removals)) {
		if c, _ := r.CheckFilter(); c.Warning != "" {
			return []string{c.Warning}
		}
	}
	return nil
}
