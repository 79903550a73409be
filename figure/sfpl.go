package figure

import (
	"fmt"
	"math"
	"slices"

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
