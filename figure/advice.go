package figure

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// Index draws each trend's index through time: a species' total over its sites, or an indicator.
func Index(trends ...darwinfit.Trend) *Figure {
	var panels []*Figure
	for _, t := range trends {
		if len(t.Time) == 0 || len(t.Estimates) != len(t.Time) {
			return failed("there is no index to draw: give what Result.Trends or Indicator returned")
		}
		axes := timeAxis(onlyIf(t.Category != "", "year"), t.Clock)
		axes.Title, axes.Y, axes.LogY = onlyIf(t.Category != "", "Trend: "+t.Category), variableOf(t.Path)+", % of the first", true
		panels = append(panels, Plot(axes, append([]Layer{HLine("", 100).Colour(Grey)}, estimatedBand(medianAndInterval, t.Path)...)...))
	}
	if panels == nil {
		return failed("there is no index to draw: give a trend")
	}
	return Grid(min(len(panels), 2), panels...)
}

// kobePaths returns each harvested population's relative stock and rate, if their medians can be drawn.
func kobePaths(findings *darwinfit.Findings) (pairs [][2]darwinfit.Path) {
	rates := curvesOf(findings, "relative_rate")
	for i, stock := range curvesOf(findings, "relative_stock") {
		if i < len(rates) && !slices.ContainsFunc(slices.Concat(stock.Estimates, rates[i].Estimates), func(e darwinfit.Estimate) bool { return !ruler.Finite(e.Median) }) {
			pairs = append(pairs, [2]darwinfit.Path{stock, rates[i]})
		}
	}
	return pairs
}

// Kobe draws the stock and the share that is taken, each against its value at the
// maximum sustainable yield. Left of 1 the stock is overfished, and above 1 the catch is too high.
func Kobe(findings *darwinfit.Findings) *Figure {
	const reach = 1.6 // times the medians, beyond which an interval leaves the panel
	var panels []*Figure
	for _, pair := range kobePaths(findings) {
		_, rates, _ := estimates(pair[1].Estimates)
		_, stocks, _ := estimates(pair[0].Estimates[:len(rates)])
		last := len(rates) - 1
		x, y := pair[0].Estimates[last], pair[1].Estimates[last]
		end := func(medians []float64, upper float64) float64 {
			most := max(slices.Max(medians), 1.2)
			return 1.05 * max(most, math.Min(upper, reach*most))
		}
		axes := Axes{Title: pair[0].Population, X: "stock ÷ stock at the maximum sustainable yield", Y: "share taken ÷ share at that yield",
			XRange: [2]float64{0, end(stocks, x.Upper)}, YRange: [2]float64{0, end(rates, y.Upper)}}
		const now = "last: median and 90% intervals"
		panels = append(panels, Plot(axes, HLine("", 1).Colour(Grey), VLine("", 1).Colour(Grey),
			Line("medians through time", stocks, rates).Colour(Blue), Points("first", stocks[:1], rates[:1]).Colour(Black).Dashed(),
			Line(now, []float64{x.Lower, min(x.Upper, axes.XRange[1])}, []float64{y.Median, y.Median}).Colour(Red),
			Line(now, []float64{x.Median, x.Median}, []float64{y.Lower, min(y.Upper, axes.YRange[1])}).Colour(Red),
			Points(now, stocks[last:], rates[last:]).Colour(Red)))
	}
	if panels == nil {
		return failed("there is no sustainable yield to draw: give the findings of one species with removals, whose growth the data bound")
	}
	return Grid(min(len(panels), 2), panels...)
}

// RedList draws the probability of each criterion's event, with its interval where it has one.
func RedList(list *darwinfit.RedList) *Figure {
	if list == nil || len(list.Criteria) == 0 {
		return failed("there are no criteria to draw: give what Result.RedList returned")
	}
	labels := apply(func(c darwinfit.Criterion) string {
		return onlyIf(c.Species != "", c.Species+": ") + c.Name + " " + c.Category + ", " + c.Event
	}, list.Criteria)
	values := apply(func(c darwinfit.Criterion) darwinfit.Estimate {
		if math.IsNaN(c.Lower) {
			c.Lower, c.Upper = c.Probability, c.Probability
		}
		return darwinfit.Estimate{Median: c.Probability, Lower: c.Lower, Upper: c.Upper}
	}, list.Criteria)
	return forest(Axes{X: "probability", XRange: [2]float64{-0.03, 1.03}}, "the probability, and for E its own 90% interval", labels, values)
}
