// Package caution says in words what should not be trusted in a fit, and which
// conventions it rests on. docs/command.md explains each threshold.
package caution

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Data names what is doubtful in the data themselves.
func Data(l *model.Model) []warning.Warning {
	const leastGap = 10
	warnings := slices.Clone(l.Warnings)
	for _, p := range l.Populations {
		seen, last, longest, after := 0, 0, 0, 0
		for k, row := range p.Values {
			if slices.ContainsFunc(row, draws.Finite) {
				if k-last > longest {
					longest, after = k-last, last
				}
				seen, last = seen+1, k
			}
		}
		// Where another site was counted meanwhile, the gap is only a lapse.
		if longest > max(seen, leastGap) && !countedBetween(l.Census, p.Time[after], p.Time[after+longest]) {
			warnings = append(warnings, warning.LongGap.Say("The gap from %s to %s%s is longer than all the observed steps together: check those times.",
				l.Date(p.Time[after]), l.Date(p.Time[after+longest]), text.InPopulation(p.Name)))
		}
	}
	for _, t := range l.Terms {
		warnings = append(warnings, t.Warnings...)
	}
	return append(warnings, collinear(l)...)
}

// countedBetween reports that some population's own observations fill much of the time between two others.
func countedBetween(c *census.Census, from, to float64) bool {
	const leastShare = 0.25
	return slices.ContainsFunc(c.Populations, func(p census.Population) bool {
		seen := 0.0
		for k, row := range p.Values {
			if from < p.Time[k] && p.Time[k] < to && slices.ContainsFunc(row, draws.Finite) {
				seen += c.Step
			}
		}
		return seen >= leastShare*(to-from)
	})
}

// Short warns of a series so short that the priors matter.
func Short(c *census.Census) []warning.Warning {
	const fewChanges = 15
	if _, changes := c.Observations(0); len(changes) < fewChanges {
		return []warning.Warning{warning.ShortSeries.Say("The counts show only %s, so the priors shape much of this result.", text.Plural(len(changes), "change"))}
	}
	return nil
}

// collinear names the covariates that the others, or time, nearly determine.
// The measure is the variance inflation factor, 1/(1 − R²).
func collinear(l *model.Model) []warning.Warning {
	const mostInflation, ridge = 5, 1e-6
	n := len(l.Drivers)
	correlation := l.DriverCorrelations()
	var inverse mat.SymDense
	var factor mat.Cholesky
	for j := range n {
		correlation.SetSym(j, j, 1+ridge)
	}
	if !factor.Factorize(correlation) || factor.InverseTo(&inverse) != nil {
		return nil
	}
	var names []string
	for j, d := range slices.Backward(l.Drivers) {
		if inverse.At(j, j) <= mostInflation {
			continue
		} else if d.Covariate == census.Calendar {
			names = append(names, "a steady trend through time")
		} else if names = slices.Insert(names, 0, l.Covariates[d.Covariate]); d.Lag > 0 {
			names[0] += fmt.Sprintf(" at lag %d", d.Lag)
		}
	}
	if len(names) == 1 {
		names = append(names, "the other covariates")
	} else if names == nil {
		return nil
	}
	return []warning.Warning{warning.Collinear.Say("These data can hardly tell %s apart, since they vary together. "+
		"Their joint effect is known better than any one, and forecasts in which they part ways rest on the priors.", text.Join(names))}
}
