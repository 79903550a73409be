package figure

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// Residuals draws each variable's standardised one-step errors through time,
// and against the normal distribution that they should follow. Populations
// are pooled.
func Residuals(checks *darwinfit.Checks) *Figure {
	if checks == nil {
		return failed("there are no checks to draw")
	}
	var variables []string
	times, values := map[string][]float64{}, map[string][]float64{}
	for _, r := range checks.Residuals {
		name := variableOf(darwinfit.Path{Variable: r.Variable, Species: r.Species, Class: r.Class})
		variables, times[name], values[name] = append(variables, name), append(times[name], r.Time...), append(values[name], r.Values...)
	}
	var panels []*Figure
	for _, name := range distinct(variables) {
		const dots, expected = "one-step error", "expected"
		label, limit := name+": error (sd)", distuv.UnitNormal.Quantile(0.975)
		first, last := ruler.Scale{}.Extent(times[name])
		sorted := ruler.SortedOn(ruler.Scale{}, values[name])
		scores := apply(func(rank float64) float64 {
			return distuv.UnitNormal.Quantile((rank - 0.5) / float64(len(sorted)))
		}, counting(len(sorted)))
		axes := timeAxis(checks.TimeName, checks.Clock)
		axes.Y = label
		panels = append(panels,
			Plot(axes,
				Band("where 95% should fall", []float64{first, last}, []float64{-limit, -limit}, []float64{limit, limit}).Colour(Sky),
				Line(expected, []float64{first, last}, []float64{0, 0}).Colour(Blue).Dashed(),
				Points(dots, times[name], values[name]).Colour(Black)),
			Plot(Axes{X: "normal quantile", Y: label},
				Line(expected, scores, scores).Colour(Blue).Dashed(),
				Points(dots, scores, sorted).Colour(Black)))
	}
	return titled("", 2, 2.2, panels)
}

// Checks draws each posterior predictive check: a feature of the data against
// the same feature of series simulated from the fit. A line far out in a
// tail marks something that the model misses.
func Checks(checks *darwinfit.Checks) *Figure {
	if checks == nil {
		return failed("there are no checks to draw")
	}
	const columns = 3
	var panels []*Figure
	for i, s := range checks.Statistics {
		ends := bulkOf(ruler.Scale{}, s.Replicates)
		shown := slices.DeleteFunc(slices.Clone(s.Replicates), func(v float64) bool { return v < ends[0] || v > ends[1] })
		panels = append(panels, Plot(Axes{
			Title: fmt.Sprintf("%s: %.0f%% above", s.Variable, 100*s.P), X: s.Name, Y: onlyIf(i%columns == 0, "probability density"), YNames: []string{},
		}, Histogram("simulated from the fit", shown), VLine("observed", s.Observed)))
	}
	return titled("", columns, 2, panels)
}

// Comparison draws each rival model's evidence and out-of-sample score,
// relative to the best. Further right is better.
func Comparison(c *darwinfit.Comparison) *Figure {
	if c == nil || len(c.Rivals) == 0 {
		return failed("there is no comparison to draw")
	}
	rivals := slices.Clone(c.Rivals)
	slices.Reverse(rivals) // the first goes on top
	names := apply(func(r darwinfit.Rival) string { return r.Name }, rivals)
	rows := apply(func(row float64) float64 { return row - 1 }, counting(len(rivals)))
	panel := func(axes Axes, of func(darwinfit.Rival) (value, err float64)) *Figure {
		const name = "estimate ±2 standard errors"
		values, errors := make([]float64, len(rivals)), make([]float64, len(rivals))
		for i, r := range rivals {
			values[i], errors[i] = of(r)
		}
		bars := newLayer(xBars, name, shifted(values, errors, -2), rows).upTo(shifted(values, errors, 2))
		return Plot(axes, VLine("", 0).Colour(Grey), bars, Points(name, values, rows))
	}
	f := Grid(2,
		panel(Axes{Title: "Evidence", X: "log evidence, less the best", YNames: names},
			func(r darwinfit.Rival) (float64, float64) { return r.LogEvidence, r.LogEvidenceError }),
		panel(Axes{Title: "Out-of-sample prediction", X: "log score, less the best", YNames: names},
			func(r darwinfit.Rival) (float64, float64) { return r.Score, r.ScoreError }))
	f.Height = vg.Length(max(2.5, 1.4+0.35*float64(len(rivals)))) * vg.Inch
	return f
}
