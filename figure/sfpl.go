package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
	"github.com/darwinlab/darwinlab/formula/posterior"
	"github.com/darwinlab/darwinlab/sfpl"
)

func freeOfResult(res *sfpl.Result) (free []sampled) {
	if res == nil {
		return nil
	}
	for i, m := range res.Marginals {
		if bounds := m.Bounds(); bounds.Min < bounds.Max {
			free = append(free, sampled{
				index: i, name: res.Names[i], chains: func() [][]float64 { return res.Trace(i) },
				log: spansDecades(m.Quantile), rHat: res.Diagnostics[i].RHat, ess: res.Diagnostics[i].ESSBulk,
			})
		}
	}
	return free
}

// Marginals draws the learned density of each named parameter, or of every
// free one. Each x axis spans the mass, however wide the box, and is
// logarithmic if the mass spans decades.
func Marginals(res *sfpl.Result, names ...string) *Figure {
	return eachParameter(freeOfResult(res), names, func(p sampled, firstColumn bool) *Figure {
		axes := Axes{X: p.name, Y: onlyIf(firstColumn, "density"), LogX: p.log}
		if p.log {
			axes.Y = "density of ln " + p.name
		}
		curve := Density("", res.Marginals[p.index]).Colour(Blue)
		return Plot(axes, shaded(curve), curve)
	})
}

// Traces draws the chains of each named parameter, or of every free one.
// Chains that have mixed overlap, and show no trend. Long ones are thinned.
func Traces(res *sfpl.Result, names ...string) *Figure { return traces(freeOfResult(res), names) }

// Pairs draws the named parameters against each other, to show which trade
// off. With no names it takes the five that are most correlated.
func Pairs(res *sfpl.Result, names ...string) *Figure { return pairs(freeOfResult(res), names) }

// Convergence draws how one or more runs settled. Where all have a History,
// it shows their average mean and spread, av and s, by sweep. Otherwise it
// shows the worst R-hat and bulk ESS as the chains grew.
func Convergence(runs ...*sfpl.Result) *Figure {
	if len(runs) == 0 || slices.Contains(runs, nil) {
		return failed("there is no result to draw")
	}
	bySweep := !slices.ContainsFunc(runs, func(res *sfpl.Result) bool { return len(res.History) == 0 })
	var left, right []Layer
	for k, res := range runs {
		name := onlyIf(len(runs) > 1, fmt.Sprint("run ", k+1))
		var x, a, b []float64
		if bySweep {
			a = apply(func(s sfpl.Sweep) float64 { return s.Average }, res.History)
			b = apply(func(s sfpl.Sweep) float64 { return s.Spread }, res.History)
		} else {
			x, a, b = worstDiagnostics(res)
		}
		left, right = append(left, Line(name, x, a)), append(right, Line(name, x, b))
	}
	if bySweep {
		return Grid(2,
			Plot(Axes{X: "sweep", Y: "av: average of the means"}, left...),
			Plot(Axes{X: "sweep", Y: "s: average of the standard deviations"}, right...))
	}
	return Grid(2,
		Plot(Axes{X: "draws in each chain", Y: "largest R-hat", LogX: true}, append(left, HLine("usual limit", 1.01))...),
		Plot(Axes{X: "draws in each chain", Y: "smallest bulk ESS", LogX: true, LogY: true}, append(right, HLine("usual limit", 400))...))
}

// worstDiagnostics diagnoses longer and longer beginnings of the chains.
func worstDiagnostics(res *sfpl.Result) (lengths, rHat, ess []float64) {
	const shortest = 20
	for n := len(res.Draws) / max(res.Chains, 1); n >= shortest; n = n * 2 / 3 {
		lengths, rHat, ess = append(lengths, float64(n)), append(rHat, 0), append(ess, math.Inf(1))
	}
	for _, p := range freeOfResult(res) {
		chains := p.chains()
		for i, n := range lengths {
			d := sfpl.Diagnose(apply(func(chain []float64) []float64 { return chain[:int(n)] }, chains))
			rHat[i], ess[i] = max(rHat[i], d.RHat), min(ess[i], d.ESSBulk)
		}
	}
	return lengths, rHat, ess
}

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
