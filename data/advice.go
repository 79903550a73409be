package data

import (
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Index returns the index of each trend, with the columns species if there are
// several, variable, time, estimate, lower and upper. The trend's percent_per_step,
// with its own lower and upper, its category, the length of its step and,
// to compare series whose steps differ, percent_per_year follow in every row.
func Index(trends ...darwinfit.Trend) dataframe.DataFrame {
	columns, rows := pathColumns(trends, func(t darwinfit.Trend) darwinfit.Path { return t.Path })
	return dataframe.New(append(columns,
		resultColumn("percent_per_step", rows, func(m moment) float64 { return trends[m.i].PerStep.Median }),
		resultColumn("percent_per_step_lower", rows, func(m moment) float64 { return trends[m.i].PerStep.Lower }),
		resultColumn("percent_per_step_upper", rows, func(m moment) float64 { return trends[m.i].PerStep.Upper }),
		resultColumn("category", rows, func(m moment) string { return trends[m.i].Category }),
		resultColumn("step", rows, func(m moment) float64 { return trendStep(trends[m.i]) }),
		resultColumn("percent_per_year", rows, func(m moment) float64 { return percentPerYear(trends[m.i]) }))...)
}

func trendStep(t darwinfit.Trend) float64 {
	return (t.Time[len(t.Time)-1] - t.Time[0]) / float64(len(t.Time)-1)
}

// percentPerYear is NaN unless times are of a calendar, which is when a trend has a category.
func percentPerYear(t darwinfit.Trend) float64 {
	if t.Category == "" {
		return math.NaN()
	}
	return 100 * math.Expm1(math.Log1p(t.PerStep.Median/100)*t.Clock.YearLength()/trendStep(t))
}

// RedList returns a row for each criterion and category, with the columns species
// if there are several, criterion, category, event, years, probability, lower, upper and met.
func RedList(list *darwinfit.RedList) dataframe.DataFrame {
	if list == nil {
		return noResult("list of criteria", "RedList")
	}
	type criterion = darwinfit.Criterion
	rows := list.Criteria
	return dataframe.New(slices.Concat(labelColumn("species", rows, func(c criterion) string { return c.Species }), []series.Series{
		resultColumn("criterion", rows, func(c criterion) string { return c.Name }),
		resultColumn("category", rows, func(c criterion) string { return c.Category }),
		resultColumn("event", rows, func(c criterion) string { return c.Event }),
		resultColumn("years", rows, func(c criterion) float64 { return c.Years }),
		resultColumn("probability", rows, func(c criterion) float64 { return c.Probability }),
		resultColumn("lower", rows, func(c criterion) float64 { return c.Lower }),
		resultColumn("upper", rows, func(c criterion) float64 { return c.Upper }),
		resultColumn("met", rows, func(c criterion) string { return c.Met })})...)
}
