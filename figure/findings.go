package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

func zeroLine() Layer { return HLine("", 0).Colour(Grey) }

func lagLabel(path darwinfit.Path) string { return "lag of " + variableOf(path) }

func curvesOf(findings *darwinfit.Findings, name string) (paths []darwinfit.Path) {
	for i := 0; findings != nil && i < len(findings.Curves); i++ {
		if findings.Curves[i].Name == name {
			paths = append(paths, findings.Curves[i].Path)
		}
	}
	return paths
}

// withoutLongTail returns a range about zero that cuts off a one-sided tail of
// the intervals, which would flatten the medians. It is zero if there is none.
func withoutLongTail(values []darwinfit.Estimate) (ends [2]float64) {
	const reach = 10 // times the medians, or the intervals' shorter sides
	var size, low, high float64
	for _, e := range values {
		if core := max(math.Abs(e.Median), min(e.Upper-e.Median, e.Median-e.Lower)); ruler.Finite(core) {
			size, low, high = max(size, core), min(low, e.Lower), max(high, e.Upper)
		}
	}
	if size > 0 && max(-low, high) > reach*size {
		ends[0], ends[1] = ruler.Scale{}.Widen(max(low, -reach*size), min(high, reach*size), 0.03)
	}
	return ends
}

// addCurves adds a panel for each path, with a line at zero.
func (s *sheet) addCurves(paths []darwinfit.Path, label func(darwinfit.Path) string) {
	for _, path := range paths {
		s.add(path.Population, label(path), false, func(axes Axes) *Figure {
			axes.YRange = withoutLongTail(path.Estimates)
			return Plot(axes, slices.Concat([]Layer{zeroLine()}, estimatedBand(medianAndInterval, path), observed(path))...)
		})
	}
}

// Selection draws each trait's selection gradient through time: the rise in log
// fitness for one more unit of it, and in log recruits where there are records of
// them. It shows the named populations, or all.
func Selection(findings *darwinfit.Findings, populations ...string) *Figure {
	var s sheet
	s.addCurves(curvesOf(findings, "selection_gradient"), func(p darwinfit.Path) string { return "selection gradient, per unit of " + variableOf(p) })
	s.addCurves(curvesOf(findings, "recruit_gradient"), func(p darwinfit.Path) string { return "gradient of recruits, per unit of " + variableOf(p) })
	if s.paths == nil {
		return failed("there is no selection to draw: give the findings of a fit with a measured trait")
	}
	return s.figure(populations, timeAxis(findings.TimeName, findings.Curves[0].Clock))
}

// Lag draws each trait's optimum less its mean through time, and the growth
// that this costs. It shows the named populations, or all.
func Lag(findings *darwinfit.Findings, populations ...string) *Figure {
	var s sheet
	s.addCurves(curvesOf(findings, "lag"), lagLabel)
	s.addCurves(curvesOf(findings, "lag_cost"), func(p darwinfit.Path) string {
		return "log growth lost to the lag" + onlyIf(p.Species != "", " by "+p.Species)
	})
	if s.paths == nil {
		return failed("there is no lag to draw: give the findings of a Darwinian fit with a measured trait")
	}
	return s.figure(populations, timeAxis(findings.TimeName, findings.Curves[0].Clock))
}

// Capacity draws the carrying capacity through time, with the observed
// densities. A band that leaves the panel goes on far beyond them. It shows the
// named populations, or all.
func Capacity(fit *darwinfit.Result, findings *darwinfit.Findings, populations ...string) *Figure {
	curves := curvesOf(findings, "capacity")
	if fit == nil || curves == nil {
		return failed("a figure of capacity needs a fit and its findings")
	}
	return byPopulation(curves, populations, pathAxis(findings.TimeName, curves), func(i int, axes Axes) *Figure {
		const reach = 5 // times the observed densities
		curve := curves[i]
		path, found := samePath(fit.Paths, curve)
		if !found {
			return failed("the fit has no %s: give the one that the findings come from", variableOf(curve))
		}
		y, counts := ruler.Scale{Log: true}, path.Observed
		lower, _, upper := estimates(curve.Estimates)
		// The usual range serves unless the band goes far beyond the counts.
		if least, most := y.Extent(counts); least <= most && (slices.Min(lower) < least/reach || slices.Max(upper) > most*reach) {
			axes.YRange[0], axes.YRange[1] = y.Widen(max(min(least, slices.Min(lower)), least/reach), min(max(most, slices.Max(upper)), most*reach), 0.03)
		}
		return Plot(axes, append(estimatedBand("carrying capacity: "+medianAndInterval, curve), observed(path)...)...)
	})
}

// A comparand is one of the quantities that a forest plot sets against each other.
type comparand struct{ name, label string }

// compared draws quantities of one unit for each trait. One population has a
// row for each quantity. Several have a row each, in a panel for each quantity.
func compared(findings *darwinfit.Findings, unit string, comparands ...comparand) *Figure {
	var traits, populations []string
	values := map[[3]string]darwinfit.Estimate{}
	for _, q := range findings.Quantities {
		if trait := variableOf(darwinfit.Path{Variable: q.Variable, Species: q.Species}); slices.ContainsFunc(comparands, func(c comparand) bool { return c.name == q.Name }) {
			traits, populations, values[[3]string{trait, q.Population, q.Name}] = append(traits, trait), append(populations, q.Population), q.Estimate
		}
	}
	populations = distinct(populations)
	var panels []*Figure
	for _, trait := range distinct(traits) {
		axes, zero := Axes{X: fmt.Sprintf(unit, trait)}, VLine("", 0).Colour(Grey)
		if len(populations) == 1 {
			panels = append(panels, Forest(axes, apply(func(c comparand) string { return c.label }, comparands),
				apply(func(c comparand) darwinfit.Estimate { return values[[3]string{trait, populations[0], c.name}] }, comparands), zero))
			continue
		}
		for _, c := range comparands {
			axes.Title = c.label
			panels = append(panels, Forest(axes, populations,
				apply(func(population string) darwinfit.Estimate { return values[[3]string{trait, population, c.name}] }, populations), zero))
		}
	}
	f := forests(panels)
	if f.Columns = 2; len(populations) == 1 {
		f.Columns = 1
	}
	return f
}

func hasQuantity(findings *darwinfit.Findings, name string, also func(darwinfit.Quantity) bool) bool {
	return findings != nil && slices.ContainsFunc(findings.Quantities, func(q darwinfit.Quantity) bool { return q.Name == name && (also == nil || also(q)) })
}

// TraitChange draws each trait's change over the series, and its parts:
// plasticity where covariates give any and, where the data can tell them apart,
// the response to selection and noise.
// With classes, the parts are change within them and that of their shares.
func TraitChange(findings *darwinfit.Findings) *Figure {
	if !hasQuantity(findings, "change", nil) {
		return failed("there is no change to draw: give the findings of a fit with a measured trait")
	}
	if findings.Cycle != nil {
		return compared(findings, "change in mean %s along its trend", comparand{"change_within_classes", "within classes"}, comparand{"change_by_composition", "by their shares"})
	}
	parts := []comparand{{"change", "the whole change"}, {"change_by_plasticity", "plasticity"}, {"change_by_selection", "response to selection"}, {"change_by_noise", "noise"}}
	parts = slices.DeleteFunc(parts, func(c comparand) bool {
		return c.name != "change" && !hasQuantity(findings, c.name, func(q darwinfit.Quantity) bool { return q.Lower != q.Upper })
	})
	return compared(findings, "change in %s, from first to last", parts...)
}

// CriticalRate draws the speed of each trait's optimum beside the fastest, in
// either direction, under which the population persists.
func CriticalRate(findings *darwinfit.Findings) *Figure {
	if !hasQuantity(findings, "critical_rate", nil) || len(findings.Outrun) == 0 {
		return failed("these data cannot give a critical rate: fit records of recruits, or say what you know of sigma, w and the optimum")
	}
	f := compared(findings, "%s in one step", comparand{"net_rate", "net movement of the optimum"}, comparand{"critical_rate", "critical rate, either way"})
	worst := slices.MaxFunc(findings.Outrun, func(a, b darwinfit.Risk) int { return cmp.Compare(a.Probability, b.Probability) })
	f.Title = fmt.Sprintf("The probability that the critical rate is exceeded is %s%.0f%%", onlyIf(len(findings.Outrun) > 1, "at most "), 100*worst.Probability)
	if worst.Probability < 0.01 {
		f.Title = "The probability that the critical rate is exceeded is below 1%"
	}
	return f
}
