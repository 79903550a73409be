package figure

import (
	"cmp"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// observed marks a path's measurements. Zeros have no place on the log axis
// of density, so the legend explains the triangles that stand for them.
func observed(path darwinfit.Path) []Layer {
	var layers []Layer
	if slices.ContainsFunc(path.Observed, ruler.Finite) {
		layers = append(layers, Points("observed", path.Time, path.Observed).Colour(Black))
	}
	if path.Trait < 0 && slices.Contains(path.Observed, 0) {
		zeros := Points("zero", nil, nil).Colour(Black)
		zeros.offScale = true
		layers = append(layers, zeros)
	}
	return layers
}

// Series draws the counts, mean traits and covariates through time, for a first
// look. Lines break at gaps. It shows the named populations, or all.
func Series(s darwinfit.Series, populations ...string) *Figure {
	density := darwinfit.Trait{Name: cmp.Or(s.DensityName, "density"), Mean: s.Density, SE: s.DensitySE}
	logged := s.Density == nil
	if logged {
		density = darwinfit.Trait{Name: "ln " + density.Name, Mean: s.LogDensity}
	}
	columns := append([]darwinfit.Trait{density}, s.Traits...)
	for _, column := range []darwinfit.Trait{{Name: "effort", Mean: s.Effort}, {Name: "removals", Mean: s.Removals}} {
		if column.Mean != nil {
			columns = append(columns, column)
		}
	}
	for _, c := range s.Covariates {
		columns = append(columns, darwinfit.Trait{Name: c.Name, Mean: c.Values})
	}
	if s.Class != nil {
		s.Species = s.Class // They are drawn alike.
	}
	n := len(s.Time)
	for _, column := range columns {
		if len(column.Mean) != n || column.SE != nil && len(column.SE) != n || s.Population != nil && len(s.Population) != n || s.Species != nil && len(s.Species) != n {
			return failed("the series' columns differ in length: give each one value for each of the %d times", n)
		}
	}

	var (
		paths  []darwinfit.Path
		errors [][]float64
		taken  = map[[2]string]bool{}
	)
	stocks, rowsOf := rowsByStock(s)
	for _, of := range stocks {
		rows := rowsOf[of]
		for c, column := range columns {
			path := darwinfit.Path{Population: of.population, Species: of.species, Variable: column.Name, Trait: c - 1,
				Time: pick(s.Time, rows), Observed: pick(column.Mean, rows)}
			if logged {
				path.Trait = c // already on a log scale
			}
			if c >= len(columns)-len(s.Covariates) {
				path.Species = "" // Species share the weather.
			}
			if panel := [2]string{path.Population, variableOf(path)}; c == 0 || of.species == "" || !taken[panel] && slices.ContainsFunc(path.Observed, ruler.Finite) {
				taken[panel] = true
				paths, errors = append(paths, path), append(errors, pick(column.SE, rows))
			}
		}
	}
	return byPopulation(paths, populations, seriesAxis(s), func(i int, axes Axes) *Figure {
		path := paths[i]
		joined := apply(func(v float64) float64 {
			if !(ruler.Scale{Log: axes.LogY}).Holds(v) {
				return math.NaN()
			}
			return v
		}, path.Observed)
		layers := []Layer{Line("", path.Time, joined).Colour(Black).Thin()}
		if slices.ContainsFunc(errors[i], ruler.Finite) {
			layers = append(layers, ErrorBars("±2 standard errors", path.Time, shifted(path.Observed, errors[i], -2), shifted(path.Observed, errors[i], 2)).Colour(Blue))
		}
		return Plot(axes, append(layers, observed(path)...)...)
	})
}

// timeAxis returns axes with time along x, given the name of its column.
func timeAxis(name string, clock darwinfit.Clock) Axes {
	if !clock.DayZero.IsZero() {
		name = "date"
	}
	return Axes{X: cmp.Or(name, "time"), XClock: clock}
}

// pathAxis is timeAxis for paths of one fit.
func pathAxis(name string, paths []darwinfit.Path) Axes {
	if len(paths) == 0 {
		return timeAxis(name, darwinfit.Clock{})
	}
	return timeAxis(name, paths[0].Clock)
}

// seriesAxis is timeAxis for a series.
func seriesAxis(s darwinfit.Series) Axes { return timeAxis(s.TimeName, s.Clock()) }

// A stock is one species in one population.
type stock struct{ population, species string }

// rowsByStock returns each stock's rows in order of time, with -1 for each gap.
func rowsByStock(s darwinfit.Series) (stocks []stock, rowsOf map[stock][]int) {
	rowsOf = map[stock][]int{}
	for row := range s.Time {
		var of stock
		if s.Population != nil {
			of.population = s.Population[row]
		}
		if s.Species != nil {
			of.species = s.Species[row]
		}
		if rowsOf[of] == nil {
			stocks = append(stocks, of)
		}
		rowsOf[of] = append(rowsOf[of], row)
	}
	for of, rows := range rowsOf {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(s.Time[a], s.Time[b]) })
		intervals := make([]float64, len(rows))
		for k := 1; k < len(rows); k++ {
			intervals[k] = s.Time[rows[k]] - s.Time[rows[k-1]]
		}
		step := cmp.Or(s.Step, quantile(ruler.SortedOn(ruler.Scale{Log: true}, intervals), 0.5))
		rowsOf[of] = nil
		for k, row := range rows {
			if intervals[k] > 1.5*step {
				rowsOf[of] = append(rowsOf[of], -1)
			}
			rowsOf[of] = append(rowsOf[of], row)
		}
	}
	return stocks, rowsOf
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

// estimates returns an overflow as infinite, so that it does not stretch an axis.
func estimates(values []darwinfit.Estimate) (lower, median, upper []float64) {
	open := func(v float64) float64 {
		if math.Abs(v) == math.MaxFloat64 {
			return 2 * v
		}
		return v
	}
	for _, e := range values {
		lower, median, upper = append(lower, open(e.Lower)), append(median, open(e.Median)), append(upper, open(e.Upper))
	}
	return lower, median, upper
}

func estimatedBand(name string, path darwinfit.Path) []Layer {
	lower, median, upper := estimates(path.Estimates)
	return []Layer{Band(name, path.Time, lower, upper).Colour(Blue), Line(name, path.Time, median)}
}

func fittedBand(path darwinfit.Path) []Layer {
	return append(estimatedBand("fit: "+medianAndInterval, path), observed(path)...)
}

// Paths draws the observations with the fit's estimate of the true density and
// traits. It shows the named populations, or all.
func Paths(fit *darwinfit.Result, populations ...string) *Figure {
	if fit == nil {
		return failed("there is no fit to draw")
	}
	return byPopulation(fit.Paths, populations, seriesAxis(fit.Series), func(i int, axes Axes) *Figure {
		return Plot(axes, fittedBand(fit.Paths[i])...)
	})
}
