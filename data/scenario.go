package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/grid"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// Scenario takes a frame as a future for a series. Its columns are named as the
// series' are: the time, some of the covariates, and perhaps the removals and
// the population. Dates are counted as the series' were.
func Scenario(name string, frame dataframe.DataFrame, s darwinfit.Series) (darwinfit.Scenario, error) {
	return scenarioIn(name, grid.Contents{Frame: frame}, Format{}, s)
}

// ReadScenario is [Read] and then [Scenario], with the file's name less its
// folder and extension as the scenario's.
func ReadScenario(path string, format Format, s darwinfit.Series) (darwinfit.Scenario, error) {
	c, err := grid.Read(path, format.options())
	if err != nil {
		return darwinfit.Scenario{}, err
	}
	future, err := scenarioIn(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), c, format, s)
	if err != nil {
		return future, fmt.Errorf("scenario %s: %w", path, err)
	}
	return future, nil
}

func scenarioIn(name string, c grid.Contents, format Format, s darwinfit.Series) (darwinfit.Scenario, error) {
	future := darwinfit.Scenario{Name: name}
	t, err := table.New(c.Frame, c.Notes...)
	if err != nil {
		return future, err
	}
	var timeParts []string
	if future.Time, timeParts, err = futureTimes(t, format, s); err != nil {
		return future, err
	}
	var unknown, lacking []string
	known := slices.Clone(timeParts)
	for _, c := range s.Covariates {
		if !t.Has(c.Name) {
			lacking = append(lacking, c.Name)
			continue
		}
		if c.Values, err = t.Amounts(c.Name); err != nil {
			return future, err
		} else if !slices.ContainsFunc(c.Values, func(x float64) bool { return !math.IsNaN(x) }) {
			return future, fmt.Errorf("column %q is empty: fill it in, or remove it to let it follow its past", c.Name)
		}
		future.Covariates, known = append(future.Covariates, c), append(known, c.Name)
	}
	known = append(known, Frame(s).Names()...)
	for _, column := range t.Names {
		labels, _ := t.Labels(column)
		switch {
		case lex.Fold(column) == "removals" || slices.ContainsFunc(s.Notes, func(note string) bool { return lex.Fold(note) == lex.Fold(removalsNote(column)) }):
			future.Removals, err = t.Measures(column)
		case lex.Fold(column) != "population" && slices.ContainsFunc(known, func(name string) bool { return lex.Fold(name) == lex.Fold(column) }):
		case lex.Fold(column) == "population" || slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(s.Population, label) }):
			future.Population, err = t.StockLabels(column, "population")
		case t.IsNumeric(column):
			unknown = append(unknown, column)
		}
		if err != nil {
			return future, err
		}
	}
	if err := shortfall(future, s, lacking, unknown); err != nil {
		return future, fmt.Errorf("its columns are %s, %w", phrase.QuoteAll(t.Names), err)
	}
	future.Notes = t.NotesOn("the scenario " + phrase.Quote(name))
	return future, nil
}

// shortfall refuses a scenario that gives nothing, or whose unknown columns may be
// misspelt. Those would otherwise leave their future to chance, in silence. It is
// told which covariates are lacking.
func shortfall(future darwinfit.Scenario, s darwinfit.Series, lacking, unknown []string) error {
	const instead = "to plan removals, fit with --removals and give them in later rows of the series, with the counts left empty"
	groups := ""
	if len(s.Class) > 0 && slices.Min(s.Class) != slices.Max(s.Class) {
		groups = "classes"
	} else if len(s.Species) > 0 && slices.Min(s.Species) != slices.Max(s.Species) {
		groups = "several species"
	} else if s.Removals != nil && future.Removals == nil {
		lacking = append(lacking, "removals")
	}
	doubtful := unknown != nil || future.Covariates == nil && future.Removals == nil
	switch {
	case groups != "" && len(s.Covariates) == 0:
		return fmt.Errorf("but with %s a scenario gives only covariates, and the fit has none: %s", groups, instead)
	case doubtful && lacking != nil:
		return fmt.Errorf("and it lacks %s: name the columns as the fit does, and remove any that the fit does not have", phrase.QuoteAll(lacking))
	case groups != "" && (future.Removals != nil || doubtful && s.Removals != nil):
		return fmt.Errorf("but with %s a scenario gives only covariates: remove the other columns; %s", groups, instead)
	case len(s.Covariates) == 0 && future.Removals == nil:
		return errors.New(`but the fit has no covariate, so a scenario gives only removals: call their column "removals", or fit again with --covariate`)
	}
	return nil
}

// futureTimes reads a scenario's times in a series' units, and names their columns.
func futureTimes(t table.Table, format Format, s darwinfit.Series) (times []float64, parts []string, err error) {
	name := ""
	if s.TimeName != "" && t.Has(s.TimeName) {
		name = s.TimeName
	}
	if parts, err = timing.Columns(t, name, timing.Options{}); err != nil {
		return nil, nil, fmt.Errorf("name the column of its times %q, as the series does: the columns are %s", cmp.Or(s.TimeName, "time"), phrase.QuoteAll(t.Names))
	}
	k, hasClock := clockOf(s).ForDates(s.Time)
	if timing.IsYear(parts[0]) && k.Per == calendar.PerDay {
		parts = timing.Finer(t, parts[0])
	} else if timing.IsYear(parts[0]) {
		parts = timing.WithMonthAndDay(t, parts[0])
	}
	options := timing.Options{YearStart: max(k.YearStart, time.January), DayFirst: lex.Answer(format.DayFirst)}
	// Numbers are the series' own times, unless they lie far beyond those, as day numbers do.
	const latestYear = 2200
	if numbers, _ := t.Numbers(parts[0]); len(numbers) > 0 && numbers[0] > 2*slices.Max(append([]float64{latestYear}, s.Time...)) {
		options.DateOrigin = format.DateOrigin
	}
	column, err := timing.Read(t, parts, options)
	switch times = column.Numbers; {
	case err != nil:
	case column.Dated() && !hasClock:
		err = errors.New("it has dates, but the series' times are neither dates nor years: number its rows as the series' are")
	case column.Dated():
		times, err = column.On(k)
	}
	if i := slices.IndexFunc(times, math.IsNaN); i >= 0 && err == nil {
		err = t.Fault(i, parts[0], "the time is missing: fill it in, or remove the row")
	}
	return times, parts, err
}

// A saved fit keeps only the notes on how its table was read, so the next two
// are how a scenario learns of that.

func removalsNote(column string) string { return fmt.Sprintf("The removals are those in %q.", column) }

// clockOf returns the clock that a series or its notes name, if its times alone do not tell.
func clockOf(s darwinfit.Series) calendar.Clock {
	if s.InDays && !s.DayZero.IsZero() {
		return calendar.Clock{Per: calendar.PerDay, DayZero: calendar.DayNumber(s.DayZero)}
	}
	for _, note := range s.Notes {
		_, since, _ := strings.Cut(note, " were taken as days since ")
		if zero, err := time.Parse(time.DateOnly+".", since); err == nil {
			return calendar.Clock{Per: calendar.PerDay, DayZero: calendar.DayNumber(zero)}
		}
		for month := time.February; month <= time.December; month++ {
			if k := (calendar.Clock{Per: calendar.PerYear, YearStart: month}); strings.HasSuffix(note, k.String()+".") {
				return k
			}
		}
	}
	return calendar.Clock{}
}
