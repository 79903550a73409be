package data

import (
	"errors"
	"math"
	"regexp"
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
// ess_tail, meaning and warning. The last holds the fit's warnings that name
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
			resultColumn("warning", rows, func(p parameter) string { return warningsAbout(p, result.Warnings) }),
		})...)
}

func warningsAbout(p darwinfit.Parameter, warnings []string) string {
	// Neither c0@north nor sd_c0 names c0.
	names := regexp.MustCompile(`(^|[^\w\[@])` + regexp.QuoteMeta(strings.ToValidUTF8(p.Name, "\ufffd")) + `($|[^\w\[\]@])`)
	about := slices.DeleteFunc(slices.Clone(warnings), func(warning string) bool { return !names.MatchString(warning) })
	if max(-p.Lower, p.Upper) >= math.MaxFloat64 {
		about = append(about, "The interval has no finite end, because the data put no bound on it there.")
	}
	return strings.Join(about, " ")
}

// A moment is one time of a path.
type moment struct {
	path *darwinfit.Path
	k    int
}

// pathColumns returns the columns that States and Forecast share.
func pathColumns(paths []darwinfit.Path) (columns []series.Series, rows []moment) {
	for i := range paths {
		for k := range paths[i].Time {
			rows = append(rows, moment{&paths[i], k})
		}
	}
	if slices.ContainsFunc(paths, func(p darwinfit.Path) bool { return p.Population != "" }) {
		columns = append(columns, resultColumn("population", rows, func(m moment) string { return m.path.Population }))
	}
	columns = append(columns,
		resultColumn("variable", rows, func(m moment) string { return m.path.Variable }),
		resultColumn("time", rows, func(m moment) float64 { return m.path.Time[m.k] }))
	return append(columns, estimateColumns(rows, func(m moment) darwinfit.Estimate { return m.path.Estimates[m.k] })...), rows
}

// States returns a fit's estimates of the true density and traits, gaps
// included. The columns are population if there are several, variable, time,
// estimate, lower, upper and observed.
func States(result *darwinfit.Result) dataframe.DataFrame {
	if result == nil {
		return noResult("fit", "Fit")
	}
	columns, rows := pathColumns(result.Paths)
	return dataframe.New(append(columns, resultColumn("observed", rows, func(m moment) float64 { return m.path.Observed[m.k] }))...)
}

// Forecast returns the columns population if there are several, variable, time,
// estimate, lower and upper. If below is positive, chance_below follows: in the
// rows of density, the chance of an observation below that level by then.
func Forecast(forecast *darwinfit.Forecast, below float64) dataframe.DataFrame {
	if forecast == nil {
		return noResult("forecast", "Forecast")
	}
	var paths []darwinfit.Path
	var chances []float64
	for _, fan := range forecast.Fans {
		if paths = append(paths, fan.Path); fan.Trait < 0 {
			chances = append(chances, fan.ChanceBelow(below)...)
		} else {
			chances = append(chances, slices.Repeat([]float64{math.NaN()}, len(fan.Time))...)
		}
	}
	columns, _ := pathColumns(paths)
	if below > 0 {
		columns = append(columns, series.New(chances, series.Float, "chance_below"))
	}
	return dataframe.New(columns...)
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
