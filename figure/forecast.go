package figure

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// fansOf returns the fans of a path's variable and population, one for each scenario.
func fansOf(path darwinfit.Path, fans []darwinfit.Fan) []darwinfit.Fan {
	return slices.DeleteFunc(slices.Clone(fans), func(f darwinfit.Fan) bool {
		return f.Population != path.Population || groupOf(f.Path) != groupOf(path) || f.Variable != path.Variable
	})
}

// nthScenario returns a scenario's line, which differs from the others' in both
// colour and dashes, and from the fit's in colour.
func nthScenario(n int, name string, time, values []float64) Layer {
	colours := [...]Colour{Red, Green, Purple, Orange, Sky, Grey}
	line := Line(name, time, values).Colour(colours[n%len(colours)])
	line.dash = dash(n % 3)
	return line
}

// fanLayers draws one variable's forecast under each scenario. A lone forecast
// has room for an inner band.
func fanLayers(fans []darwinfit.Fan) (layers []Layer) {
	for n, fan := range fans {
		lower, median, upper := estimates(fan.Estimates)
		if fan.Scenario != "" {
			// Bands that overlap are told apart by their edges.
			layers = append(layers, Band("", fan.Time, lower, upper).Colour(nthScenario(n, "", nil, nil).colour).Thin(),
				nthScenario(n, "", fan.Time, lower).Thin(), nthScenario(n, "", fan.Time, upper).Thin(), nthScenario(n, fan.Scenario, fan.Time, median))
			continue
		}
		const name = "forecast: median, 50% and 90% intervals"
		var first, third []float64
		for _, draws := range fan.Draws {
			sorted := ruler.SortedOn(ruler.Scale{}, draws)
			first, third = append(first, quantile(sorted, 0.25)), append(third, quantile(sorted, 0.75))
		}
		layers = append(layers, Band(name, fan.Time, lower, upper).Colour(Red), Band(name, fan.Time, first, third), Line(name, fan.Time, median))
		if fan.Trait < 0 && slices.Contains(median, 0) { // which a line on a log axis cannot show
			zeros := Points("forecast: a median of zero", fan.Time, apply(func(v float64) float64 {
				if v > 0 {
					return math.NaN()
				}
				return 0
			}, median)).Colour(Red)
			zeros.offScale = true
			layers = append(layers, zeros)
		}
	}
	return layers
}

func hasScenarios(forecast *darwinfit.Forecast) bool {
	return len(forecast.Fans) > 0 && forecast.Fans[0].Scenario != ""
}

// explained says what a scenario's band is, for which the legend has no room.
func explained(f *Figure, forecast *darwinfit.Forecast) *Figure {
	if hasScenarios(forecast) && f.Title == "" {
		f.Title = "The median and 90% interval under each scenario"
	}
	return f
}

func (s *sheet) addForecast(path darwinfit.Path, forecast *darwinfit.Forecast) {
	s.add(path.Population, variableOf(path), path.Trait < 0, func(axes Axes) *Figure {
		fans := fansOf(path, forecast.Fans)
		if len(fans) == 0 {
			return failed("the forecast has no %s: give the fit that it was made from", variableOf(path))
		}
		return Plot(axes, append(fittedBand(path), fanLayers(fans)...)...)
	})
}

// addChances adds a panel with a line for each scenario of one density.
func (s *sheet) addChances(fans []darwinfit.Fan, label string, chances func(darwinfit.Fan) []darwinfit.Chance) {
	s.add(fans[0].Population, label, false, func(axes Axes) *Figure {
		var layers []Layer
		top := 0.04
		for n, fan := range fans {
			lower, risk, upper := estimates(apply(func(c darwinfit.Chance) darwinfit.Estimate {
				return darwinfit.Estimate{Median: c.Probability, Lower: c.Lower, Upper: c.Upper}
			}, chances(fan)))
			name, shown := fan.Scenario, risk
			if name == "" && slices.ContainsFunc(upper, ruler.Finite) { // Several scenarios' bands would hide each other.
				name = "the risk, and its own 90% interval"
				layers, shown = append(layers, Band(name, fan.Time, lower, upper).Colour(Red)), slices.Concat(risk, upper)
			}
			_, most := ruler.Scale{}.Extent(shown)
			top = max(top, most)
			layers = append(layers, nthScenario(n, name, fan.Time, risk))
		}
		top = min(1.25*top, 1)
		axes.YRange = [2]float64{-0.02 * top, 1.02 * top}
		return Plot(axes, layers...)
	})
}

// mayFallBelow reports that some future has a density below a positive level.
func mayFallBelow(forecast *darwinfit.Forecast, level float64) bool {
	return level > 0 && slices.ContainsFunc(forecast.Fans, func(fan darwinfit.Fan) bool {
		return fan.Trait < 0 && slices.ContainsFunc(fan.ChanceBelow(level), func(chance float64) bool { return chance >= 0.001 })
	})
}

// mayDieOut reports a chance of extinction that a figure can show.
func mayDieOut(forecast *darwinfit.Forecast) bool {
	const visible = 0.01
	return slices.ContainsFunc(forecast.Fans, func(fan darwinfit.Fan) bool { return len(fan.Extinct) > 0 && slices.Max(fan.Extinct) >= visible })
}

func (s *sheet) addRisks(forecast *darwinfit.Forecast, below float64) {
	extinction := mayDieOut(forecast)
	for _, fans := range densitiesOf(forecast.Fans) {
		whose := onlyIf(groupOf(fans[0].Path) != "", groupOf(fans[0].Path)+": ")
		if below > 0 {
			s.addChances(fans, fmt.Sprintf("%schance below %g by then", whose, below), func(fan darwinfit.Fan) []darwinfit.Chance { return fan.RiskBelow(below) })
		}
		if extinction && fans[0].Extinct != nil {
			s.addChances(fans, whose+"chance extinct by then", darwinfit.Fan.RiskExtinct)
		}
	}
}

// densitiesOf returns the fans of each density, by scenario.
func densitiesOf(fans []darwinfit.Fan) (groups [][]darwinfit.Fan) {
	for _, fan := range fans {
		if fan.Trait < 0 && fan.Scenario == fans[0].Scenario {
			groups = append(groups, fansOf(fan.Path, fans))
		}
	}
	return groups
}

// Forecast draws [Paths] followed by the fan of a forecast from that fit, or by
// a fan for each of its scenarios.
func Forecast(fit *darwinfit.Result, forecast *darwinfit.Forecast, populations ...string) *Figure {
	if fit == nil || forecast == nil {
		return failed("a fan chart needs a fit and its forecast")
	}
	var s sheet
	for _, path := range fit.Paths {
		s.addForecast(path, forecast)
	}
	return explained(s.figure(populations, seriesAxis(fit.Series)), forecast)
}

// Scenarios draws [Forecast], and beside it each trait's lag behind its optimum
// and any [Risk].
func Scenarios(fit *darwinfit.Result, forecast *darwinfit.Forecast, below float64, populations ...string) *Figure {
	if fit == nil || forecast == nil {
		return failed("a figure of scenarios needs a fit and its forecast")
	}
	var s sheet
	for _, path := range fit.Paths {
		s.addForecast(path, forecast)
	}
	for _, path := range fit.Paths {
		if lags := fansOf(path, forecast.Lags); len(lags) > 0 && !lags[0].Unbounded {
			s.add(path.Population, lagLabel(path), false, func(axes Axes) *Figure {
				axes.YRange = withoutLongTail(slices.Concat(apply(func(f darwinfit.Fan) []darwinfit.Estimate { return f.Estimates }, lags)...))
				return Plot(axes, append([]Layer{zeroLine()}, fanLayers(lags)...)...)
			})
		}
	}
	s.addRisks(forecast, below)
	f := explained(s.figure(populations, seriesAxis(fit.Series)), forecast)
	if f.Columns == 2 {
		f.rowHeight = 2.7 * vg.Inch
	}
	return f
}

// Risk draws, under each scenario, the chance that density will have been observed
// below a level by each time, if that level is positive, and the chance of
// extinction, if that reaches 1%. It shows the named populations, or all.
func Risk(forecast *darwinfit.Forecast, below float64, populations ...string) *Figure {
	if forecast == nil || !(below > 0) && !mayDieOut(forecast) {
		return failed("a figure of risk needs a forecast, and a level above 0 unless the population may die out")
	}
	var s sheet
	s.addRisks(forecast, below)
	return s.figure(populations, pathAxis(forecast.TimeName, apply(func(fan darwinfit.Fan) darwinfit.Path { return fan.Path }, forecast.Fans)))
}

// Totals draws the sum of several populations' densities, at the times when all
// were counted, and then its forecast.
func Totals(fit *darwinfit.Result, forecast *darwinfit.Forecast) *Figure {
	if fit == nil || forecast == nil || len(forecast.Totals) == 0 {
		return failed("there is no total to draw: give a fit of several populations, and its forecast")
	}
	var s sheet
	for _, fans := range densitiesOf(forecast.Totals) {
		s.add("", "total "+variableOf(fans[0].Path), true, func(axes Axes) *Figure {
			return Plot(axes, append(observed(observedTotal(fit.Paths, fans[0].Species)), fanLayers(fans)...)...)
		})
	}
	return explained(s.figure(nil, seriesAxis(fit.Series)), forecast)
}

func observedTotal(paths []darwinfit.Path, species string) (total darwinfit.Path) {
	for _, path := range paths {
		if path.Trait >= 0 || path.Species != species {
			continue
		}
		if total.Time == nil {
			total = darwinfit.Path{Trait: -1, Time: path.Time, Observed: make([]float64, len(path.Time))}
		}
		for k, time := range total.Time {
			count := math.NaN()
			if at := slices.IndexFunc(path.Time, func(t float64) bool { return math.Abs(t-time) < 1e-9*max(1, math.Abs(time)) }); at >= 0 {
				count = path.Observed[at]
			}
			total.Observed[k] += count
		}
	}
	return total
}

// Backtest draws each one-step forecast beside what was then observed. It
// shows the named populations, or all.
func Backtest(hindcast *darwinfit.Hindcast, populations ...string) *Figure {
	if hindcast == nil {
		return failed("there is no backtest to draw")
	}
	return byPopulation(hindcast.Paths, populations, pathAxis(hindcast.TimeName, hindcast.Paths), func(i int, axes Axes) *Figure {
		const name = "forecast: median and 90% interval"
		path := hindcast.Paths[i]
		for _, skill := range hindcast.Skills {
			if skill.Variable == variableOf(path) && skill.Horizon <= 1 && path.Population == "" {
				axes.Title = fmt.Sprintf("error %.2f times that of “same as last time”; %.0f%% inside the intervals", skill.RelativeError, 100*skill.Coverage)
			}
		}
		lower, median, upper := estimates(path.Estimates)
		return Plot(axes, append([]Layer{
			ErrorBars(name, path.Time, lower, upper).Colour(Red), Points(name, path.Time, median).Dashed(),
		}, observed(path)...)...)
	})
}

// Horizons draws how a backtest's error and coverage change as it looks further ahead.
func Horizons(hindcast *darwinfit.Hindcast) *Figure {
	if hindcast == nil || len(hindcast.Skills) == 0 {
		return failed("there is no backtest to draw")
	}
	panel := func(axes Axes, aim float64, of func(darwinfit.Skill) float64) *Figure {
		layers := []Layer{HLine("", aim).Colour(Grey)}
		for n, name := range distinct(apply(func(s darwinfit.Skill) string { return s.Variable }, hindcast.Skills)) {
			skills := slices.DeleteFunc(slices.Clone(hindcast.Skills), func(s darwinfit.Skill) bool { return s.Variable != name })
			x, y := apply(func(s darwinfit.Skill) float64 { return float64(s.Horizon) }, skills), apply(of, skills)
			marks := Points(name, x, y)
			marks.dash = dash(n % 3)
			layers = append(layers, Line(name, x, y), marks)
		}
		axes.X = "steps ahead"
		return Plot(axes, layers...)
	}
	return Grid(2,
		panel(Axes{Title: "Below 1 beats “same as last time”", Y: "ratio of the errors"},
			1, func(s darwinfit.Skill) float64 { return s.RelativeError }),
		panel(Axes{Title: "The intervals should hold 90%", Y: "inside the interval (%)", YRange: [2]float64{0, 103}},
			90, func(s darwinfit.Skill) float64 { return 100 * s.Coverage }))
}
