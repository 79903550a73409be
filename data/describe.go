package data

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// Describe says in sentences what was read: the series' Notes and Warnings, and
// then its times, step, gaps, zeros and missing values.
func Describe(s darwinfit.Series) []string {
	sentences := slices.Clone(s.Notes)
	for _, warning := range s.Warnings {
		sentences = append(sentences, "Warning: "+warning)
	}
	if err := s.Validate(); err != nil {
		return append(sentences, "The series cannot be fitted: "+strings.TrimPrefix(err.Error(), "darwinfit: "))
	}
	stocks := stocksOf(s, len(s.Time))
	step := stepOf(s)
	rows := map[stock][]int{}
	for i, of := range stocks {
		rows[of] = append(rows[of], i)
	}
	size := phrase.Plural(len(s.Time), "row")
	kinds := func(labels []string) int { return len(slices.Compact(slices.Sorted(slices.Values(labels)))) }
	if n := len(s.Classes); n > 1 {
		size += fmt.Sprintf(" in %d classes", n)
	}
	if n := kinds(s.Species); n > 1 {
		size += fmt.Sprintf(" for %d species", n)
	}
	if n := kinds(s.Population); n > 1 {
		size += " of " + phrase.Plural(n, "population")
	}
	first, last := slices.Min(s.Time), slices.Max(s.Time)
	extent := fmt.Sprintf("%.10g to %.10g in steps of %.4g", first, last, step)
	k, dated := datesOf(s)
	if dated {
		length := step
		if k.Per == calendar.PerMonth {
			length *= 12
		}
		extent = fmt.Sprintf("%s to %s in steps of %.4g %s", k.Label(first), k.Label(last), length, k.Per)
		if math.Abs(length-1) > 1e-6 {
			extent += "s"
		}
	}
	sentences = append(sentences, fmt.Sprintf("The series has %s at %s, from %s.", size, phrase.Plural(len(phrase.Distinct(s.Time)), "time"), extent))

	var gaps, zeros, missing []string
	for _, of := range slices.SortedFunc(maps.Keys(rows), compareStocks) {
		slices.SortFunc(rows[of], func(a, b int) int { return cmp.Compare(s.Time[a], s.Time[b]) })
		say := func(to *[]string, what string, times []float64) {
			if len(times) > 0 {
				*to = append(*to, fmt.Sprintf("%s at %s%s: %s.", what, phrase.Plural(len(times), "time"), of.suffix(), k.Labels(times)))
			}
		}
		when := func(column []float64, is func(float64) bool) []float64 {
			return table.Picked(s.Time, slices.DeleteFunc(slices.Clone(rows[of]), func(i int) bool { return column == nil || !is(column[i]) }))
		}
		say(&gaps, "There is a gap", passedOver(table.Picked(s.Time, rows[of]), step))
		say(&zeros, "The count is zero", when(s.Density, func(x float64) bool { return x == 0 }))
		say(&missing, "The count is missing", append(when(s.Density, math.IsNaN), when(s.LogDensity, math.IsNaN)...))
		for _, trait := range s.Traits {
			say(&missing, phrase.Quote(trait.Name)+" is missing", when(trait.Mean, math.IsNaN))
		}
		for _, covariate := range s.Covariates {
			say(&missing, phrase.Quote(covariate.Name)+" is missing", when(covariate.Values, math.IsNaN))
		}
	}
	if len(gaps)+len(zeros)+len(missing) == 0 {
		return append(sentences, "It has no gaps, zeros or missing values.")
	}
	return slices.Concat(sentences, phrase.FirstCases(gaps), phrase.FirstCases(zeros), phrase.FirstCases(missing))
}

// passedOver returns the steps that have no row between sorted times.
func passedOver(times []float64, step float64) (gaps []float64) {
	for i := 1; i < len(times); i++ {
		for k := 1.0; k < math.Round((times[i]-times[i-1])/step); k++ {
			gaps = append(gaps, times[i-1]+k*step)
		}
	}
	return gaps
}

// stepOf returns the longest step that fits every interval of a valid series.
func stepOf(s darwinfit.Series) float64 {
	lengths := timing.Intervals(s.Time, stockNumbers(s, len(s.Time)))
	if s.Step > 0 || len(lengths) == 0 {
		return cmp.Or(s.Step, 1)
	}
	if step, err := s.StepLength(); err == nil && step < 0.6*lengths[0] && step == math.Round(step) {
		return step // as in a rota of sites
	}
	for parts := 1.0; parts <= 8; parts++ {
		s.Step = lengths[0] / parts
		if !slices.ContainsFunc(lengths, func(x float64) bool { return math.Abs(math.Remainder(x/s.Step, 1)) > 0.1 }) {
			return s.Step
		}
	}
	return lengths[0]
}
