package figure

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// samePath finds the path that belongs to the same variable and population as another.
func samePath(paths []darwinfit.Path, other darwinfit.Path) (darwinfit.Path, bool) {
	at := slices.IndexFunc(paths, func(p darwinfit.Path) bool {
		return p.Population == other.Population && variableOf(p) == variableOf(other)
	})
	if at < 0 {
		return darwinfit.Path{}, false
	}
	return paths[at], true
}

// Optimum draws each trait's optimum through time, with its mean. It shows the
// named populations, or all.
func Optimum(fit *darwinfit.Result, findings *darwinfit.Findings, populations ...string) *Figure {
	curves := curvesOf(findings, "optimum")
	if fit == nil || curves == nil {
		return failed("the data do not place an optimum: give a fit to records of recruits, and its findings")
	}
	return byPopulation(curves, populations, pathAxis(findings.TimeName, curves), func(i int, axes Axes) *Figure {
		mean, found := samePath(fit.Paths, curves[i])
		if !found {
			return failed("the fit has no %s: give the one that the findings come from", variableOf(curves[i]))
		}
		_, median, _ := estimates(mean.Estimates)
		return Plot(axes, slices.Concat(estimatedBand("optimum: "+medianAndInterval, curves[i]),
			[]Layer{Line("mean", mean.Time, median).Colour(Orange)}, observed(mean))...)
	})
}

// Fitness draws an individual's recruits against its trait. Each time's records
// are a short stroke at that time's mean, with the slope that they show, over one
// standard deviation among individuals. It shows the named populations, or all.
func Fitness(fit *darwinfit.Result, findings *darwinfit.Findings, populations ...string) *Figure {
	if fit == nil || findings == nil || findings.Landscapes == nil {
		return failed("there is no fitness function to draw: give a fit to records of recruits, and its findings")
	}
	var s sheet
	for _, l := range findings.Landscapes {
		own := darwinfit.Path{Population: l.Population, Species: l.Species, Variable: l.Variable, Time: l.Offsets, Estimates: l.Recruits}
		s.add(l.Population, "recruits, as a share of the most", false, func(axes Axes) *Figure {
			axes.X = variableOf(own) + " less its optimum"
			lags, _ := samePath(curvesOf(findings, "lag"), own)
			gradients, _ := samePath(curvesOf(findings, "recruit_gradient"), own)
			return Plot(axes, append(strokes(l, lags, gradients), estimatedBand("fit: "+medianAndInterval, own)...)...)
		})
	}
	return s.figure(populations, Axes{})
}

// strokes draws each time's observed gradient through the fitted function.
func strokes(l darwinfit.Landscape, lags, gradients darwinfit.Path) []Layer {
	const parts = 24 // the offsets span twelve standard deviations
	last := len(l.Offsets) - 1
	half := (l.Offsets[last] - l.Offsets[0]) / parts
	var x, y []float64
	for k := range min(len(lags.Time), len(gradients.Time)) {
		offset := -lags.Estimates[k].Median
		below, share := math.Modf((offset - l.Offsets[0]) / (l.Offsets[1] - l.Offsets[0]))
		if math.IsNaN(gradients.Observed[k]) || !(0 <= below+share && int(below) < last) {
			continue
		}
		height := (1-share)*l.Recruits[int(below)].Median + share*l.Recruits[int(below)+1].Median
		rise := height * gradients.Observed[k] * half
		x, y = append(x, offset-half, offset+half, math.NaN()), append(y, height-rise, height+rise, math.NaN())
	}
	return []Layer{Line("one time's records", x, y).Colour(Black).Thin()}
}
