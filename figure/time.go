package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// observed marks a path's measurements. Zeros have no place on the log axis
// of density, so the legend explains the triangles that stand for them.
func observed(path darwinfit.Path) []Layer {
	var layers []Layer
	if slices.ContainsFunc(path.Observed, finite) {
		layers = append(layers, Points("observed", path.Time, path.Observed).Colour(Black))
	}
	if path.Trait < 0 && slices.Contains(path.Observed, 0) {
		zeros := Points("zero", nil, nil).Colour(Black)
		zeros.offScale = true
		layers = append(layers, zeros)
	}
	return layers
}

// Series draws the counts and mean traits through time, for a first look.
// Lines break at gaps. It shows the named populations, or all.
func Series(s darwinfit.Series, populations ...string) *Figure {
	density := darwinfit.Trait{Name: cmp.Or(s.DensityName, "density"), Mean: s.Density}
	logged := s.Density == nil
	if logged {
		density = darwinfit.Trait{Name: "ln " + density.Name, Mean: s.LogDensity}
	}
	columns := append([]darwinfit.Trait{density}, s.Traits...)
	n := len(s.Time)
	for _, column := range columns {
		if len(column.Mean) != n || column.SE != nil && len(column.SE) != n || s.Population != nil && len(s.Population) != n {
			return failed("the series' columns differ in length: give each one value for each of the %d times", n)
		}
	}

	var (
		paths  []darwinfit.Path
		errors [][]float64
	)
	names, rowsOf := rowsByPopulation(s)
	for _, name := range names {
		rows := rowsOf[name]
		for c, column := range columns {
			paths = append(paths, darwinfit.Path{Population: name, Variable: column.Name, Trait: c - 1, Time: pick(s.Time, rows), Observed: pick(column.Mean, rows)})
			if logged {
				paths[len(paths)-1].Trait = c // already on a log scale
			}
			errors = append(errors, pick(column.SE, rows))
		}
	}
	return byPopulation(paths, populations, s.TimeName, func(i int, axes Axes) *Figure {
		path := paths[i]
		joined := apply(func(v float64) float64 {
			if !(scale{axes.LogY}).holds(v) {
				return math.NaN()
			}
			return v
		}, path.Observed)
		layers := []Layer{Line("", path.Time, joined).Colour(Black).Thin()}
		if slices.ContainsFunc(errors[i], finite) {
			layers = append(layers, ErrorBars("±2 standard errors", path.Time, shifted(path.Observed, errors[i], -2), shifted(path.Observed, errors[i], 2)).Colour(Blue))
		}
		return Plot(axes, append(layers, observed(path)...)...)
	})
}

// rowsByPopulation returns each population's rows in order of time, with -1 for each gap.
func rowsByPopulation(s darwinfit.Series) (names []string, rowsOf map[string][]int) {
	rowsOf = map[string][]int{}
	for row := range s.Time {
		name := ""
		if s.Population != nil {
			name = s.Population[row]
		}
		if rowsOf[name] == nil {
			names = append(names, name)
		}
		rowsOf[name] = append(rowsOf[name], row)
	}
	for name, rows := range rowsOf {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(s.Time[a], s.Time[b]) })
		intervals := make([]float64, len(rows))
		for k := 1; k < len(rows); k++ {
			intervals[k] = s.Time[rows[k]] - s.Time[rows[k-1]]
		}
		step := cmp.Or(s.Step, quantile(sortedOn(scale{log: true}, intervals), 0.5))
		rowsOf[name] = nil
		for k, row := range rows {
			if intervals[k] > 1.5*step {
				rowsOf[name] = append(rowsOf[name], -1)
			}
			rowsOf[name] = append(rowsOf[name], row)
		}
	}
	return names, rowsOf
}

func pick(column []float64, rows []int) []float64 {
	return apply(func(row int) float64 {
		if row < 0 || column == nil {
			return math.NaN()
		}
		return column[row]
	}, rows)
}

// shifted returns values + times·errors.
func shifted(values, errors []float64, times float64) []float64 {
	out := slices.Clone(values)
	for i := range out {
		out[i] += times * errors[i]
	}
	return out
}

var noEstimate = darwinfit.Estimate{Median: math.NaN(), Lower: math.NaN(), Upper: math.NaN()}

func estimates(values []darwinfit.Estimate) (lower, median, upper []float64) {
	for _, e := range values {
		lower, median, upper = append(lower, e.Lower), append(median, e.Median), append(upper, e.Upper)
	}
	return lower, median, upper
}

func fittedBand(path darwinfit.Path) []Layer {
	const name = "fit: median and 90% interval"
	lower, median, upper := estimates(path.Estimates)
	return append([]Layer{Band(name, path.Time, lower, upper).Colour(Blue), Line(name, path.Time, median)}, observed(path)...)
}

// Paths draws the observations with the fit's estimate of the true density and
// traits. It shows the named populations, or all.
func Paths(fit *darwinfit.Result, populations ...string) *Figure {
	if fit == nil {
		return failed("there is no fit to draw")
	}
	return byPopulation(fit.Paths, populations, fit.Series.TimeName, func(i int, axes Axes) *Figure {
		return Plot(axes, fittedBand(fit.Paths[i])...)
	})
}

// Forecast draws [Paths] followed by the fan of a forecast from that fit.
func Forecast(fit *darwinfit.Result, forecast *darwinfit.Forecast, populations ...string) *Figure {
	if fit == nil || forecast == nil {
		return failed("a fan chart needs a fit and its forecast")
	}
	return byPopulation(fit.Paths, populations, fit.Series.TimeName, func(i int, axes Axes) *Figure {
		path := fit.Paths[i]
		k := slices.IndexFunc(forecast.Fans, func(f darwinfit.Fan) bool { return f.Population == path.Population && f.Variable == path.Variable })
		if k < 0 {
			return failed("the forecast has no %s: give the fit that it was made from", path.Variable)
		}
		const name = "forecast: median, 50% and 90% intervals"
		fan := forecast.Fans[k]
		lower, median, upper := estimates(fan.Estimates)
		var first, third []float64
		for _, draws := range fan.Draws {
			sorted := sortedOn(scale{}, draws)
			first, third = append(first, quantile(sorted, 0.25)), append(third, quantile(sorted, 0.75))
		}
		return Plot(axes, append(fittedBand(path),
			Band(name, fan.Time, lower, upper).Colour(Red), Band(name, fan.Time, first, third), Line(name, fan.Time, median))...)
	})
}

// Backtest draws each one-step forecast beside what was then observed. It
// shows the named populations, or all.
func Backtest(hindcast *darwinfit.Hindcast, populations ...string) *Figure {
	if hindcast == nil {
		return failed("there is no backtest to draw")
	}
	return byPopulation(hindcast.Paths, populations, "time", func(i int, axes Axes) *Figure {
		const name = "forecast: median and 90% interval"
		path := hindcast.Paths[i]
		for _, skill := range hindcast.Skills {
			if skill.Variable == path.Variable && path.Population == "" {
				axes.Title = fmt.Sprintf("error %.2f times that of “same as last time”; %.0f%% inside the intervals", skill.RelativeError, 100*skill.Coverage)
			}
		}
		lower, median, upper := estimates(path.Estimates)
		return Plot(axes, append([]Layer{
			ErrorBars(name, path.Time, lower, upper).Colour(Red), Points(name, path.Time, median).Dashed(),
		}, observed(path)...)...)
	})
}
