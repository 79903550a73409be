package data

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// This file lays the readings of joined tables on the steps of a series.

const (
	// usualLongestLag is the default of Columns.LongestLag.
	usualLongestLag = 5
	// stepSlack is the share of a step by which rounded times may be off.
	stepSlack = 0.02
	// Dates that are usually this many days apart are months or years.
	monthlySpacing, yearlySpacing = 28, 300
)

// fits refuses a source that cannot be laid on a clock's steps.
func (s source) fits(k calendar.Clock) error {
	switch hasDays := !s.from.IsZero(); {
	case s.dated && k.Per == "":
		return fmt.Errorf("%s has dates, but the series' times are neither dates nor years: number its rows as the series' are", s.table)
	case !s.dated && k.Per == calendar.PerDay:
		return fmt.Errorf("the series has dates, but %s has none: name its dates with --join-time (Join.Time in Go)", s.table)
	case hasDays && k.Per != calendar.PerYear:
		return fmt.Errorf("the window %q is a part of a year, but the series is not yearly: leave out its days, or give --per year", s.name)
	case hasDays && (!s.dated || s.spacing >= yearlySpacing):
		return fmt.Errorf("the window %q is a part of a year, but %s has no days or months: name their columns, as in --join-time year,month,day", s.name, s.table)
	case hasDays && s.spacing >= monthlySpacing && !s.wholeMonths():
		return fmt.Errorf("the window %q splits a month, but %s is monthly: name whole months", s.name, s.table)
	}
	return nil
}

// between returns the source's value for the step from one time to the next, and
// whether some of its days or months had none.
func (s source) between(readings []reading, k calendar.Clock, from, to float64) (value float64, partial bool) {
	expected := 0.0
	if slack := stepSlack * (to - from); !s.dated {
		from, to = from-slack, to-slack
	} else {
		start, end := k.Date(from), k.Date(to)
		if !s.from.IsZero() {
			start, end = s.span(int(math.Round(from)), k.YearStart)
		}
		from, to = calendar.DayNumber(start), calendar.DayNumber(end)
		if expected = math.Floor((to - from) / s.spacing); s.spacing >= yearlySpacing {
			expected = 0
		} else if s.spacing >= monthlySpacing {
			const daysPerMonth = calendar.DaysPerYear / 12
			expected = math.Floor(math.Round((to-from)/daysPerMonth) / math.Round(s.spacing/daysPerMonth))
		}
	}
	var values []float64
	for i := sort.Search(len(readings), func(i int) bool { return readings[i].time >= from }); i < len(readings) && readings[i].time < to; i++ {
		values = append(values, readings[i].value)
	}
	switch n := float64(len(values)); {
	case n > 0 && s.role != asCovariate:
		return total(values), false
	case n == 0 || n < leastCover*expected:
		return math.NaN(), false
	default:
		return s.of(values, expected), n < expected
	}
}

// everyStep returns sorted times with the steps between them, and some before and after.
func everyStep(times []float64, step float64, before, after int) []float64 {
	all := slices.Concat(times, passedOver(times, step))
	for k := 1; k <= before; k++ {
		all = append(all, times[0]-float64(k)*step)
	}
	for k := 1; k <= after; k++ {
		all = append(all, times[len(times)-1]+float64(k)*step)
	}
	slices.Sort(all)
	return all
}

// addSources gives a valid series the columns of the joined tables. It adds rows
// for the gaps, the lags and the future, where they have covariates or removals.
func (q query) addSources(r *records) error {
	k, _ := r.clock.ForDates(r.Time)
	columns, partial := make([][]float64, len(q.sources)), make([][]float64, len(q.sources))
	for j, s := range q.sources {
		if err := s.fits(k); err != nil {
			return err
		}
		columns[j] = slices.Repeat([]float64{math.NaN()}, len(r.Time))
	}
	step, visits, times := stepOf(r.Series), r.visits(), map[stock][]float64{}
	for _, v := range slices.SortedFunc(maps.Keys(visits), compareVisits) {
		times[v.stock] = append(times[v.stock], v.time)
	}
	var added []float64
	for _, of := range slices.SortedFunc(maps.Keys(times), compareStocks) {
		readings, err := q.readingsOf(of)
		if err != nil {
			return err
		}
		steps := everyStep(times[of], step, cmp.Or(q.LongestLag, usualLongestLag), darwinfit.MaxGap+1)
		for i, time := range steps[:len(steps)-1] {
			rows := visits[visit{of, time}]
			for j, s := range q.sources {
				value, inPart := s.between(readings[j], k, time, steps[i+1])
				if math.IsNaN(value) || rows == nil && (s.role == asEffort || s.role == asRemovals && time < times[of][0]) {
					continue
				}
				if rows == nil {
					rows, added = []int{r.addRow(visit{of, time})}, append(added, time)
					for j := range columns {
						columns[j] = append(columns[j], math.NaN())
					}
				}
				if columns[j][rows[0]] = value; inPart {
					partial[j] = append(partial[j], time)
				}
			}
		}
		if len(r.Time) > darwinfit.MaxRows {
			return fmt.Errorf("with the joined tables' times the series has more than the limit of %d rows: choose fewer populations", darwinfit.MaxRows)
		}
	}
	for j, s := range q.sources {
		if !slices.ContainsFunc(columns[j], func(x float64) bool { return !math.IsNaN(x) }) && s.role != asRemovals {
			return fmt.Errorf("%s gives %q for none of the series' times: check the times of both, "+
				"and that four fifths of the days or months in a step or a window have a value", s.table, s.name)
		}
		s.addTo(r, columns[j], partial[j], k)
	}
	if len(added) > 0 {
		r.table.Note("Rows with no count were added from the joined tables, for gaps, lags and the forecast: %s.", phrase.TimeList(added))
	}
	// The covariates come in the order in which they were named.
	slices.SortStableFunc(r.Covariates, func(a, b darwinfit.Covariate) int {
		return cmp.Compare(uint(slices.Index(q.Covariates, a.Name)), uint(slices.Index(q.Covariates, b.Name)))
	})
	return nil
}

// readingsOf returns each source's readings for one stock.
func (q query) readingsOf(of stock) ([][]reading, error) {
	readings := make([][]reading, len(q.sources))
	labels := [3]string{of.population, of.species, q.label}
	for j, s := range q.sources {
		var key [3]string
		which := ""
		for k, column := range s.keys {
			if column != "" {
				key[k], which = lex.Likeness(labels[k]), which+fmt.Sprintf(" for %s %s", column, phrase.Quote(labels[k]))
			}
		}
		if readings[j] = s.readings[key]; readings[j] == nil && s.role != asRemovals {
			return nil, fmt.Errorf("%s has no value of %q%s: spell the labels alike in both tables, and give each some values", s.table, s.name, which)
		}
	}
	return readings, nil
}

// addRow adds a row with no values, and returns its index.
func (r *records) addRow(v visit) int {
	for _, column := range r.measures() {
		*column = append(*column, math.NaN())
	}
	if r.Population != nil {
		r.Population = append(r.Population, v.population)
	}
	if r.Species != nil {
		r.Species = append(r.Species, v.species)
	}
	r.Time = append(r.Time, v.time)
	return len(r.Time) - 1
}

// addTo makes values a column of the series, and notes where they came from.
func (s source) addTo(r *records, values, partial []float64, k calendar.Clock) {
	how := "added up over each step"
	switch s.role {
	case asEffort:
		r.Effort = values
	case asRemovals:
		r.Removals = values
	default:
		r.Covariates, how = append(r.Covariates, darwinfit.Covariate{Name: s.name, Values: values}), "as "+s.String()
		if s.from.IsZero() {
			how += " over each step"
		} else {
			start, end := s.span(int(r.Time[0]), k.YearStart)
			how += fmt.Sprintf(" (for %g, %s to %s)", r.Time[0], start.Format(time.DateOnly), end.AddDate(0, 0, -1).Format(time.DateOnly))
		}
	}
	whose := "the same for all rows of one time"
	if keys := slices.DeleteFunc(slices.Clone(s.keys[:]), func(name string) bool { return name == "" }); len(keys) > 0 {
		whose = "matched on " + phrase.QuoteAll(keys)
	}
	if len(r.visits()) > len(phrase.Distinct(r.Time)) || s.keys != [3]string{} {
		how += ", " + whose
	}
	r.table.Note("%q comes from %s, %s.", s.name, s.table, how)
	if len(partial) > 0 {
		rule := "they were left out"
		if s.summary == "sum" {
			rule = "the mean of the others stands in for them"
		}
		r.table.Note("%q lacks up to a fifth of its days or months in %s: %s.", s.name, phrase.TimeList(partial), rule)
	}
}
