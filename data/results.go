package data

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// The frames here are tidy, with one estimate in a row, and their columns are
// named as the keys of the JSON are. A number that does not apply is NaN.

func noResult(what, from string) dataframe.DataFrame {
	return dataframe.DataFrame{Err: errors.New("there is no " + what + " to make a table of: check the error that " + from + " returned")}
}

// resultColumn returns a column with one value of each row.
func resultColumn[Row any, Value string | float64 | bool](name string, rows []Row, of func(Row) Value) series.Series {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = of(row)
	}
	switch any(values).(type) {
	case []float64:
		return series.New(values, series.Float, name)
	case []bool:
		return series.New(values, series.Bool, name)
	}
	return series.New(values, series.String, name)
}

func estimateColumns[Row any](rows []Row, of func(Row) darwinfit.Estimate) []series.Series {
	return []series.Series{
		resultColumn("estimate", rows, func(row Row) float64 { return of(row).Median }),
		resultColumn("lower", rows, func(row Row) float64 { return of(row).Lower }),
		resultColumn("upper", rows, func(row Row) float64 { return of(row).Upper }),
	}
}

// Parameters returns a row for each parameter of a fit, with the columns
// parameter, estimate, lower, upper, se, fixed, learned, rhat, ess_bulk,
// ess_tail, meaning and warning. The last holds the fit's warnings and marks that name
// the parameter, so that they stay with its numbers.
func Parameters(result *darwinfit.Result) dataframe.DataFrame {
	if result == nil {
		return noResult("fit", "Fit")
	}
	type parameter = darwinfit.Parameter
	rows := result.Parameters
	ifFree := func(name string, applies bool, of func(parameter) float64) series.Series {
		return resultColumn(name, rows, func(p parameter) float64 {
			if p.Fixed || !applies {
				return math.NaN()
			}
			return of(p)
		})
	}
	sampled := result.Options.Method == darwinfit.Posterior
	return dataframe.New(slices.Concat(
		[]series.Series{resultColumn("parameter", rows, func(p parameter) string { return p.Name })},
		estimateColumns(rows, func(p parameter) darwinfit.Estimate { return p.Estimate }),
		[]series.Series{
			ifFree("se", true, func(p parameter) float64 { return p.SE }),
			resultColumn("fixed", rows, func(p parameter) bool { return p.Fixed }),
			ifFree("learned", sampled, func(p parameter) float64 { return p.Learned }),
			ifFree("rhat", sampled, func(p parameter) float64 { return p.RHat }),
			ifFree("ess_bulk", sampled, func(p parameter) float64 { return p.ESSBulk }),
			ifFree("ess_tail", sampled, func(p parameter) float64 { return p.ESSTail }),
			resultColumn("meaning", rows, func(p parameter) string { return p.Meaning }),
			resultColumn("warning", rows, func(p parameter) string { return warningsAbout(p, slices.Concat(result.Cautions, result.Marks)) }),
		})...)
}

func warningsAbout(p darwinfit.Parameter, cautions []darwinfit.Caution) string {
	var about []string
	for _, c := range cautions {
		if slices.Contains(c.Parameters, p.Name) {
			about = append(about, c.Text)
		}
	}
	if max(-p.Lower, p.Upper) >= math.MaxFloat64 {
		about = append(about, "The interval has no finite end, because the data put no bound on it there.")
	} else if p.Unbounded {
		about = append(about, "The data do not bound it: do not report it.")
	}
	return strings.Join(about, " ")
}

// labelColumn returns a column of labels, or none if they are all empty.
func labelColumn[Row any](name string, rows []Row, of func(Row) string) []series.Series {
	if !slices.ContainsFunc(rows, func(row Row) bool { return of(row) != "" }) {
		return nil
	}
	return []series.Series{resultColumn(name, rows, of)}
}

// variableColumns says whose each row is: population, species and class where there
// are several, and variable.
func variableColumns[Row any](rows []Row, of func(Row) *darwinfit.Path) []series.Series {
	return slices.Concat(
		labelColumn("population", rows, func(row Row) string { return of(row).Population }),
		labelColumn("species", rows, func(row Row) string { return of(row).Species }),
		labelColumn("class", rows, func(row Row) string { return of(row).Class }),
		[]series.Series{resultColumn("variable", rows, func(row Row) string { return of(row).Variable })})
}

// A moment is one time of the i-th of some paths.
type moment struct {
	path *darwinfit.Path
	i, k int
}

// pathColumns returns the columns that all tables through time share. Where
// times are months or days, date follows time.
func pathColumns[Whole any](wholes []Whole, pathOf func(Whole) darwinfit.Path) (columns []series.Series, rows []moment) {
	for i, whole := range wholes {
		path := pathOf(whole)
		for k := range path.Time {
			rows = append(rows, moment{&path, i, k})
		}
	}
	columns = append(variableColumns(rows, func(m moment) *darwinfit.Path { return m.path }),
		resultColumn("time", rows, func(m moment) float64 { return m.path.Time[m.k] }))
	columns = append(columns, labelColumn("date", rows, func(m moment) string { return m.path.Clock.Date(m.path.Time[m.k]) })...)
	return append(columns, estimateColumns(rows, func(m moment) darwinfit.Estimate { return m.path.Estimates[m.k] })...), rows
}

// States returns a fit's estimates of the true density and traits, gaps
// included. The columns are population and species if there are several,
// variable, time, estimate, lower, upper and observed.
func States(result *darwinfit.Result) dataframe.DataFrame {
	if result == nil {
		return noResult("fit", "Fit")
	}
	columns, rows := pathColumns(result.Paths, func(p darwinfit.Path) darwinfit.Path { return p })
	return dataframe.New(append(columns, resultColumn("observed", rows, func(m moment) float64 { return m.path.Observed[m.k] }))...)
}

// Forecast returns the columns scenario, population and species where there are
// any, variable, time, estimate, lower and upper. If below is positive,
// chance_below follows: in the rows of density, the chance of an observation
// below that level by then. Counts of whole animals add chance_extinct. Last
// come their intervals, as in chance_below_lower and chance_below_upper.
func Forecast(forecast *darwinfit.Forecast, below float64) dataframe.DataFrame {
	if forecast == nil {
		return noResult("forecast", "Forecast")
	}
	return fanFrame(forecast.Fans, below)
}

// ForecastTotals is [Forecast] for the sum of several populations.
func ForecastTotals(forecast *darwinfit.Forecast, below float64) dataframe.DataFrame {
	if forecast == nil {
		return noResult("forecast", "Forecast")
	}
	return fanFrame(forecast.Totals, below)
}

// ForecastLags is [Forecast] for each trait's lag behind its optimum.
func ForecastLags(forecast *darwinfit.Forecast) dataframe.DataFrame {
	if forecast == nil {
		return noResult("forecast", "Forecast")
	}
	return fanFrame(forecast.Lags, 0)
}

func fanFrame(fans []darwinfit.Fan, below float64) dataframe.DataFrame {
	columns, rows := pathColumns(fans, func(f darwinfit.Fan) darwinfit.Path { return f.Path })
	columns = append(labelColumn("scenario", rows, func(m moment) string { return fans[m.i].Scenario }), columns...)
	var intervals []series.Series
	ofDensity := func(name string, chancesOf func(darwinfit.Fan) []darwinfit.Chance) {
		var chances []darwinfit.Chance
		for _, fan := range fans {
			own := slices.Repeat([]darwinfit.Chance{{Probability: math.NaN(), Lower: math.NaN(), Upper: math.NaN()}}, len(fan.Time))
			if fan.Trait < 0 {
				copy(own, chancesOf(fan))
			}
			chances = append(chances, own...)
		}
		columns = append(columns, resultColumn(name, chances, func(c darwinfit.Chance) float64 { return c.Probability }))
		intervals = append(intervals, resultColumn(name+"_lower", chances, func(c darwinfit.Chance) float64 { return c.Lower }),
			resultColumn(name+"_upper", chances, func(c darwinfit.Chance) float64 { return c.Upper }))
	}
	if below > 0 {
		ofDensity("chance_below", func(fan darwinfit.Fan) []darwinfit.Chance { return fan.RiskBelow(below) })
	}
	if slices.ContainsFunc(fans, func(fan darwinfit.Fan) bool { return fan.Extinct != nil }) {
		ofDensity("chance_extinct", darwinfit.Fan.RiskExtinct)
	}
	columns = append(columns, intervals...)
	return dataframe.New(columns...)
}

// Findings returns a row for each finding, with the columns population and
// species if there are several, variable, finding, estimate, lower, upper and
// meaning. A probability, such as outrun, has no interval.
func Findings(findings *darwinfit.Findings) dataframe.DataFrame {
	if findings == nil {
		return noResult("finding", "Findings")
	}
	type quantity = darwinfit.Quantity
	rows := slices.Clone(findings.Quantities)
	for _, r := range findings.Outrun {
		rows = append(rows, quantity{Name: "outrun", Meaning: "probability that the net rate exceeds the critical rate",
			Population: r.Population, Species: r.Species, Variable: r.Variable, Estimate: probability(r.Probability)})
	}
	if s := findings.Stability; s != nil {
		rows = append(rows, stabilityRows(s)...)
	}
	return dataframe.New(slices.Concat(
		variableColumns(rows, func(q quantity) *darwinfit.Path {
			return &darwinfit.Path{Population: q.Population, Species: q.Species, Class: q.Class, Variable: q.Variable}
		}),
		labelColumn("to", rows, func(q quantity) string { return q.To }),
		[]series.Series{resultColumn("finding", rows, func(q quantity) string { return q.Name })},
		estimateColumns(rows, func(q quantity) darwinfit.Estimate { return q.Estimate }),
		[]series.Series{resultColumn("meaning", rows, func(q quantity) string {
			if q.Unbounded {
				return q.Meaning + " (the data cannot tell: do not report it)"
			}
			return q.Meaning
		})})...)
}

func probability(p float64) darwinfit.Estimate {
	return darwinfit.Estimate{Median: p, Lower: math.NaN(), Upper: math.NaN()}
}

func stabilityRows(s *darwinfit.Stability) []darwinfit.Quantity {
	rows := append([]darwinfit.Quantity{
		{Name: "chance_coexist", Meaning: "probability of an equilibrium with every species present", Estimate: probability(s.ChanceCoexist)},
		{Name: "chance_stable", Meaning: "probability of a stable one", Estimate: probability(s.ChanceStable)},
	}, s.Equilibrium...)
	for i, effects := range s.Interactions {
		for j, effect := range effects {
			rows = append(rows, darwinfit.Quantity{Name: "interaction", Species: s.Species[i], Variable: s.Species[j], Estimate: effect,
				Meaning: "change in the species' log growth for one more unit of the variable's density"})
		}
	}
	return rows
}

// Curves returns the findings that change through time, with the column finding
// and then those of [States] but observed.
func Curves(findings *darwinfit.Findings) dataframe.DataFrame {
	if findings == nil {
		return noResult("finding", "Findings")
	}
	columns, rows := pathColumns(findings.Curves, func(c darwinfit.Curve) darwinfit.Path { return c.Path })
	return dataframe.New(slices.Insert(columns, 0, resultColumn("finding", rows, func(m moment) string { return findings.Curves[m.i].Name }))...)
}

// Backtest returns a row for each variable and horizon, with the columns
// variable, horizon, forecasts, error, naive_error, relative_error and coverage.
func Backtest(hindcast *darwinfit.Hindcast) dataframe.DataFrame {
	if hindcast == nil {
		return noResult("backtest", "Backtest")
	}
	type skill = darwinfit.Skill
	rows := hindcast.Skills
	return dataframe.New(
		resultColumn("variable", rows, func(s skill) string { return s.Variable }),
		resultColumn("horizon", rows, func(s skill) float64 { return float64(s.Horizon) }),
		resultColumn("forecasts", rows, func(s skill) float64 { return float64(s.Forecasts) }),
		resultColumn("error", rows, func(s skill) float64 { return s.Error }),
		resultColumn("naive_error", rows, func(s skill) float64 { return s.NaiveError }),
		resultColumn("relative_error", rows, func(s skill) float64 { return s.RelativeError }),
		resultColumn("coverage", rows, func(s skill) float64 { return s.Coverage }))
}

// Comparison returns a row for each rival model, with the columns model,
// probability, log_evidence, log_evidence_error, score, score_error and meaning.
func Comparison(comparison *darwinfit.Comparison) dataframe.DataFrame {
	if comparison == nil {
		return noResult("comparison", "Compare")
	}
	type rival = darwinfit.Rival
	rows := comparison.Rivals
	return dataframe.New(
		resultColumn("model", rows, func(r rival) string { return r.Name }),
		resultColumn("probability", rows, func(r rival) float64 { return r.Probability }),
		resultColumn("log_evidence", rows, func(r rival) float64 { return r.LogEvidence }),
		resultColumn("log_evidence_error", rows, func(r rival) float64 { return r.LogEvidenceError }),
		resultColumn("score", rows, func(r rival) float64 { return r.Score }),
		resultColumn("score_error", rows, func(r rival) float64 { return r.ScoreError }),
		resultColumn("meaning", rows, func(r rival) string { return r.Meaning }))
}
