package figure

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// An effect is a parameter that says what one unit of a covariate does.
type effect struct {
	darwinfit.Parameter
	covariate darwinfit.Covariate
	outcome   string
}

// effectsOf finds the effects that sites share by their names: growth[E],
// plasticity[T,E] and optimum[T,E].
func effectsOf(fit *darwinfit.Result) (effects []effect) {
	outcomes := map[string]string{"growth[": "change in log growth"}
	for _, trait := range fit.Series.Traits {
		outcomes["plasticity["+trait.Name+","] = "direct change in " + trait.Name
		outcomes["optimum["+trait.Name+","] = "change in the optimum " + trait.Name
	}
	sites := populationsOf(fit.Paths)
	for _, p := range fit.Parameters {
		found, matched := effect{Parameter: p}, 0
		for start, outcome := range outcomes {
			for _, c := range fit.Series.Covariates {
				// One name may begin with another, as rain_may does with rain.
				if prefix := start + c.Name; strings.HasPrefix(p.Name, prefix) && len(prefix) > matched {
					found.covariate, found.outcome, matched = c, outcome, len(prefix)
				}
			}
		}
		if matched > 0 && siteOf(p.Name, sites) == "" {
			effects = append(effects, found)
		}
	}
	return effects
}

// Effects draws what each covariate does to growth, to a trait or to its
// optimum, over the values that it took and relative to their mean. Where the
// band holds the dashed line, the effect may have either sign.
func Effects(fit *darwinfit.Result) *Figure {
	if fit == nil {
		return failed("there is no fit to draw")
	}
	effects := effectsOf(fit)
	if effects == nil {
		return failed("the fit has no effect of a covariate: give the series some Covariates")
	}
	panels := apply(func(e effect) *Figure {
		values := sortedOn(scale{}, e.covariate.Values)
		mean := stat.Mean(values, nil)
		low, high := scale{}.extent(values)
		line := func(slope float64, at []float64) []float64 {
			return apply(func(v float64) float64 { return slope * (v - mean) }, at)
		}
		ends := []float64{low, mean, high}
		return Plot(Axes{Title: e.Name, X: e.covariate.Name, Y: e.outcome},
			HLine("no effect", 0).Colour(Grey),
			Band(medianAndInterval, ends, line(e.Lower, ends), line(e.Upper, ends)).Colour(Blue),
			Line(medianAndInterval, ends, line(e.Median, ends)),
			Points("values that occurred", values, line(e.Median, values)).Colour(Black).Thin())
	}, effects[:min(len(effects), maxPanels)])
	columns := 3
	if len(panels) <= 4 {
		columns = 2
	}
	return titled(firstOf(len(panels), len(effects), "effects"), columns, 2.6, panels)
}

func interactionsOf(fit *darwinfit.Result) []darwinfit.Parameter {
	sites := populationsOf(fit.Paths)
	return slices.DeleteFunc(slices.Clone(fit.Parameters), func(p darwinfit.Parameter) bool {
		return !strings.HasPrefix(p.Name, "interaction[") || siteOf(p.Name, sites) != ""
	})
}

// Interactions draws what each species does to the growth of each other. Effects
// are for one unit of the acting species, so each of those has its own axis.
func Interactions(fit *darwinfit.Result) *Figure {
	if fit == nil || len(interactionsOf(fit)) == 0 {
		return failed("there is no interaction to draw: give the fit of a series with Species")
	}
	var panels []*Figure
	species := distinct(apply(func(p darwinfit.Path) string { return p.Species }, fit.Paths))
	for _, actor := range species {
		var labels []string
		var values []darwinfit.Estimate
		for _, target := range species {
			if p, found := fit.Parameter("interaction[" + target + "," + actor + "]"); found {
				labels, values = append(labels, "on "+target), append(values, p.Estimate)
			}
		}
		if labels != nil {
			panels = append(panels, Forest(Axes{Title: "The effect of " + actor, X: "change in log growth for each unit of " + actor},
				labels, values, VLine("no effect", 0).Colour(Grey)))
		}
	}
	f := forests(panels)
	f.Columns = 2
	return f
}
