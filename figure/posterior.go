package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
	"github.com/darwinlab/darwinlab/formula/posterior"
)

// Predictive draws a model's observations against data simulated from its
// posterior: as distributions, and one by one in the order of their predictions.
// About nine in ten should lie within their intervals.
func Predictive(r *posterior.Result) *Figure {
	const curves, mostPoints, mostBars = 30, 400, 150
	if r == nil || len(r.Replicates) == 0 {
		return failed("the result has no simulated data: give observe a density of the data, as in observe(normal_lpdf(y, mu, s))")
	}
	distribution := func(name string, values []float64) Layer {
		sorted := ruler.SortedOn(ruler.Scale{}, values)
		var x, y []float64
		for step, k := len(sorted)/mostPoints+1, 0; k < len(sorted); k += step {
			x = append(x, sorted[k], sorted[k])
			y = append(y, float64(k)/float64(len(sorted)), float64(min(k+step, len(sorted)))/float64(len(sorted)))
		}
		return Line(name, x, y)
	}
	var layers []Layer
	for k := range min(curves, len(r.Replicates)) {
		layers = append(layers, distribution("simulated", r.Replicates[k*len(r.Replicates)/min(curves, len(r.Replicates))]).Colour(Sky).Thin())
	}
	layers = append(layers, distribution("observed", r.Outcomes).Colour(Black))
	least, most := ruler.Scale{}.Extent(r.Outcomes)
	left := Axes{X: "outcome", Y: "share at or below"}
	if least < most { // A wild simulation must not squeeze the data.
		left.XRange = [2]float64{least - (most-least)/4, most + (most-least)/4}
	}

	type prediction struct{ observed, mean, lower, upper float64 }
	var all []prediction
	for i, y := range r.Outcomes {
		if sorted := ruler.SortedOn(ruler.Scale{}, apply(func(row []float64) float64 { return row[i] }, r.Replicates)); len(sorted) > 0 {
			all = append(all, prediction{y, stat.Mean(sorted, nil), quantile(sorted, 0.05), quantile(sorted, 0.95)})
		}
	}
	slices.SortStableFunc(all, func(a, b prediction) int { return cmp.Compare(a.mean, b.mean) })
	var rank, observed, lower, upper []float64
	for k := 0; k < len(all); k += len(all)/mostBars + 1 {
		rank, observed = append(rank, float64(k+1)), append(observed, all[k].observed)
		lower, upper = append(lower, all[k].lower), append(upper, all[k].upper)
	}
	return Grid(2, Plot(left, layers...), Plot(Axes{X: "observation, by rank of its prediction", Y: "outcome"},
		ErrorBars("90% of simulations", rank, lower, upper).Colour(Sky), Points("observation", rank, observed).Colour(Black)))
}

// ParetoK draws how far each observation sways the posterior. Above the line,
// LOO cannot be trusted for it.
func ParetoK(loo *posterior.LOO) *Figure {
	const highest = 2
	if loo == nil {
		return failed("there is no LOO to draw: mark the model's likelihood with observe")
	}
	index := apply(func(n float64) float64 { return n - 1 }, counting(len(loo.ParetoK)))
	shown := apply(func(k float64) float64 { return math.Max(-1, math.Min(k, highest)) }, loo.ParetoK)
	return Plot(Axes{X: "observation, from 0", Y: "Pareto k"}, Points("", index, shown).Colour(Blue), HLine("highest that can be trusted", loo.GoodK))
}
