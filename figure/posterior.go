package figure

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func freeOfFit(fit *darwinfit.Result) (free []sampled) {
	if fit == nil {
		return nil
	}
	sites := populationsOf(fit.Paths)
	for i, p := range fit.Parameters {
		if !p.Fixed {
			free = append(free, sampled{
				index: i, name: p.Name, chains: func() [][]float64 { return p.Draws },
				log: p.Positive && p.Lower > 0, rHat: p.RHat, ess: p.ESSBulk, local: siteOf(p.Name, sites) != "",
			})
		}
	}
	return free
}

// Posteriors draws the posterior of each named parameter, or of every free
// one that all sites share, against its prior. Where the two are alike, the
// data taught little. Positive parameters have log axes. [Sites] draws the rest.
func Posteriors(fit *darwinfit.Result, names ...string) *Figure {
	return eachParameter(freeOfFit(fit), names, func(p sampled, firstColumn bool) *Figure {
		parameter, x := fit.Parameters[p.index], scale{p.log}
		axes := Axes{X: p.name, Y: onlyIf(firstColumn, "probability density"), LogX: p.log, YNames: []string{}}
		draws := slices.Concat(parameter.Draws...)
		if parameter.PriorDraws == nil {
			return Plot(axes, shaded(smoothed("estimate and its error", draws, x)))
		}
		axes.Title = fmt.Sprintf("learned %.0f%%", 100*parameter.Learned)
		if share := offAxis(x, draws); share > 0.05 {
			axes.Title += fmt.Sprintf("; %.0f%% in far tails", 100*share)
		}
		posterior := smoothed("posterior", draws, x)
		prior := smoothed("prior", parameter.PriorDraws, x).Colour(Red).Dashed()
		prior.focus = priorView(x, draws, parameter.PriorDraws)
		// A prior's spike may run off the top, but must not flatten the posterior.
		peak := func(curve Layer) float64 { return Plot(axes, curve).Plots[0].Y.Max }
		axes.YRange[1] = max(peak(posterior), min(peak(prior), 1.5*peak(posterior)))
		return Plot(axes, shaded(posterior), posterior, prior)
	})
}

// offAxis returns the share of the draws that lie in tails too thin to show.
func offAxis(x scale, draws []float64) float64 {
	ends := bulkOf(x, draws)
	return float64(floats.Count(func(v float64) bool { return v < ends[0] || v > ends[1] }, draws)) / float64(len(draws))
}

// priorView returns as much of the prior's middle as leaves the posterior legible.
func priorView(x scale, posterior, prior []float64) []float64 {
	ends := bulkOf(x, posterior)
	low, high := x.widen(ends[0], ends[1], 0.3)
	prior = sortedOn(x, prior)
	return []float64{min(max(quantile(prior, 0.1), low), high), min(max(quantile(prior, 0.9), low), high)}
}

// FitTraces is [Traces] for a fit. If none are named and there are more than 12
// parameters, it shows the 9 with the least effective sample size.
func FitTraces(fit *darwinfit.Result, names ...string) *Figure {
	const many, shown = 12, 9
	free := freeOfFit(fit)
	if len(names) > 0 || len(free) <= many {
		return traces(free, names)
	}
	slices.SortStableFunc(free, func(p, q sampled) int { return cmp.Compare(p.ess, q.ess) })
	f := traces(free, apply(func(p sampled) string { return p.name }, free[:shown]))
	f.Title = fmt.Sprintf("The %d of %d parameters that mixed most slowly", shown, len(free))
	return f
}

// FitPairs is [Pairs] for a fit.
func FitPairs(fit *darwinfit.Result, names ...string) *Figure { return pairs(freeOfFit(fit), names) }
