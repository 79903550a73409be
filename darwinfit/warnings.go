package darwinfit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Caution is a warning in a form that programs can read.
type Caution struct {
	// Code names its kind, such as "unconverged". docs/command.md lists them.
	Code string `json:"code"`
	// Parameters names those that it concerns, if any.
	Parameters []string `json:"parameters,omitempty"`
	// Text is its sentence.
	Text string `json:"text"`
}

func cautionOf(w warning.Warning) Caution { return Caution{string(w.Code), w.Parameters, w.Text} }

// publish returns lists of warnings as sentences, and with their codes.
func publish(lists ...[]warning.Warning) (sentences []string, cautions []Caution) {
	for _, w := range slices.Concat(lists...) {
		sentences, cautions = append(sentences, w.Text), append(cautions, cautionOf(w))
	}
	return sentences, cautions
}

// warns reports that the fit has a warning of one kind.
func (r *Result) warns(code warning.Code) bool {
	return slices.ContainsFunc(r.Cautions, func(c Caution) bool { return c.Code == string(code) })
}

// Thresholds of the warnings. docs/command.md explains each.
const (
	maxRHat      = 1.01
	trustedESS   = 400
	barelyLearnt = 0.2
	halfLearnt   = 0.5
	tradeOff     = 0.8 // rank correlation
)

// unconverged names the parameters that miss R-hat's bound or the given ESS.
func (r *Result) unconverged(ess float64) []string {
	var names []string
	for _, p := range r.Parameters {
		if !p.Fixed && !(p.RHat < maxRHat && p.ESSBulk >= ess && p.ESSTail >= min(ess, trustedESS)) {
			names = append(names, p.Name)
		}
	}
	return names
}

func (r *Result) convergenceWarnings(goal float64) []warning.Warning {
	ess := min(goal, trustedESS)
	names := r.unconverged(ess)
	if names == nil {
		return nil
	}
	return []warning.Warning{warning.Unconverged.Say("The chains have not converged for %s (R-hat of %g or more, or an ESS below %.0f), so do not rely on this fit. "+
		"The model may explain these data in several unrelated ways: fix a parameter that you know, or ask for more draws.", text.Join(names), maxRHat, ess).About(names...)}
}

func (r *Result) dataWarnings() (warnings []warning.Warning) {
	for _, sentence := range r.Series.Warnings {
		warnings = append(warnings, warning.Input.Say("%s", sentence))
	}
	return append(warnings, caution.Data(r.fitted.Model)...)
}

// learningMarks names what the data left open.
func (r *Result) learningMarks() []warning.Warning {
	var warnings, pairs []warning.Warning
	var unlearnt []string
	var loose []Parameter
	var ranks [][]float64
	rows := draws.Thin(r.draws, 1000)
	for i, p := range r.Parameters {
		if s := r.fitted.Slots[r.slots[i]]; p.Fixed || p.PriorDraws == nil || s.Hierarchical() || s.Source == model.Derived {
			continue
		}
		if p.Learned < barelyLearnt {
			unlearnt = append(unlearnt, p.Name)
		}
		if p.Learned < halfLearnt {
			loose, ranks = append(loose, p), append(ranks, draws.Ranks(r.fitted.Column(rows, r.slots[i])))
		}
	}
	for i, p := range loose {
		for j, q := range loose[:i] {
			if correlation := stat.Correlation(ranks[i], ranks[j], nil); math.Abs(correlation) > tradeOff {
				pairs = append(pairs, warning.TradeOff.Say("%s and %s only trade off (rank correlation %.2f): the data pin down a combination, "+
					"but neither alone. Fix one if you know it.", q.Name, p.Name, correlation).About(q.Name, p.Name))
			}
		}
	}
	if unlearnt != nil {
		warnings = append(warnings, warning.Unlearned.Say("These data say little about %s: the posterior is much the same as the prior, "+
			"so do not report it as a finding.", text.Join(unlearnt)).About(unlearnt...))
	}
	return append(warnings, pairs...)
}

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
//
// The fast filter takes chance births and sightings as normal. The particle filter has
// whole animals and the exact step. If a series has a zero before a positive count,
// animals reach an empty site at a rate that is 0, or from 0.02 to 2 in a step, with
// equal prior odds.
//
// Fit also corrects its draws by that filter, in full if some count is 10 or less, and
// not at all from 20 on. The log ratio of the two likelihoods, on 160 draws, is
// regressed on the parameters' ranks, and each chain is resampled by the fitted
// weights. Forecasts of such counts start from the particles, and weigh the draws by
// what is left of the ratio. If the weights' effective share is below 15%, they are
// flattened, and a note says so. Past 400 steps there are no weights.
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
func (r *Result) filterWarnings(asked bool) []warning.Warning {
	f := r.fitted
	if r.Options.Method == Posterior && (f.Individuals() || !f.Exactly() && (asked || f.Delicate())) {
		if c, _ := r.CheckFilter(); c.Warning != "" {
			return []warning.Warning{warning.RoughLikelihood.Say("%s", c.Warning)}
		}
	}
	return nil
}
