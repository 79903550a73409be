package figure

import (
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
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
		values := ruler.SortedOn(ruler.Scale{}, e.covariate.Values)
		mean := stat.Mean(values, nil)
		low, high := ruler.Scale{}.Extent(values)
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

// Interactions draws what each species does to its own growth and to the
// others'. Effects are for one unit of the acting species, so each of those has
// its own axis.
func Interactions(findings *darwinfit.Findings) *Figure {
	if findings == nil || findings.Stability == nil || findings.Stability.Species == nil {
		return failed("there is no interaction to draw: give the findings of a series with Species")
	}
	s := findings.Stability
	labels := apply(func(name string) string { return "on " + name }, s.Species)
	var panels []*Figure
	for j, actor := range s.Species {
		panels = append(panels, Forest(Axes{Title: "The effect of " + actor, X: "change in log growth for each unit of " + actor},
			labels, apply(func(row []darwinfit.Estimate) darwinfit.Estimate { return row[j] }, s.Interactions), VLine("no effect", 0).Colour(Grey)))
	}
	f := forests(panels)
	f.Columns = 2
	return f
}
