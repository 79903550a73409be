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
)

// Scenario takes a frame as a future for a series. Its columns are named as the
// series' are: the time, some of the covariates, and perhaps the removals and
// the population. Dates are counted as the series' were.
func Scenario(name string, frame dataframe.DataFrame, s darwinfit.Series) (darwinfit.Scenario, error) {
	future := darwinfit.Scenario{Name: name}
	t, err := newTable(frame)
	if err != nil {
		return future, err
	}
	var timeParts []string
	if future.Time, timeParts, err = t.futureTimes(s); err != nil {
		return future, err
	}
	var unknown, lacking []string
	known := slices.Clone(timeParts)
	for _, c := range s.Covariates {
		if !t.has(c.Name) {
			lacking = append(lacking, c.Name)
			continue
		}
		if c.Values, err = t.numbers(c.Name); err != nil {
			return future, err
		} else if !slices.ContainsFunc(c.Values, func(x float64) bool { return !math.IsNaN(x) }) {
			return future, fmt.Errorf("column %q is empty: fill it in, or remove it to let it follow its past", c.Name)
		}
		future.Covariates, known = append(future.Covariates, c), append(known, c.Name)
	}
	known = append(known, Frame(s).Names()...)
	for _, column := range t.names {
		labels, _ := t.labels(column)
		switch {
		case fold(column) == "removals" || slices.ContainsFunc(s.Notes, func(note string) bool { return fold(note) == fold(removalsNote(column)) }):
			future.Removals, err = t.numbers(column)
		case fold(column) != "population" && slices.ContainsFunc(known, func(name string) bool { return fold(name) == fold(column) }):
		case fold(column) == "population" || slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(s.Population, label) }):
			future.Population = labels
		case t.isNumeric(column):
			unknown = append(unknown, column)
		}
		if err != nil {
			return future, err
		}
	}
	if future.Removals == nil && (s.Removals != nil || len(s.Covariates) == 0) {
		lacking = append(lacking, "removals")
	}
	// A misspelt column would otherwise leave its future to chance, in silence.
	if len(lacking) > 0 && (len(unknown) > 0 || future.Covariates == nil && future.Removals == nil) {
		return future, fmt.Errorf("its columns are %s, and it lacks %s: name the columns as the fit does, and remove any that the fit does not have", quoteAll(t.names), quoteAll(lacking))
	}
	return future, nil
}

// ReadScenario is [Read] and then [Scenario], with the file's name less its
// folder and extension as the scenario's.
func ReadScenario(path string, format Format, s darwinfit.Series) (darwinfit.Scenario, error) {
	frame, err := Read(path, format)
	if err != nil {
		return darwinfit.Scenario{}, err
	}
	future, err := Scenario(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), frame, s)
	if err != nil {
		return future, fmt.Errorf("scenario %s: %w", path, err)
	}
	return future, nil
}

// futureTimes reads a scenario's times in a series' units, and names their columns.
func (t table) futureTimes(s darwinfit.Series) (times []float64, parts []string, err error) {
	var c Columns
	if s.TimeName != "" && t.has(s.TimeName) {
		c.Time = s.TimeName
	}
	if parts, err = t.timeColumns(c); err != nil {
		return nil, nil, fmt.Errorf("name the column of its times %q, as the series does: the columns are %s", cmp.Or(s.TimeName, "time"), quoteAll(t.names))
	}
	if fold(parts[0]) == perYear {
		parts = t.withMonthAndDay(parts[0])
	}
	dates, times, err := t.timeDates(parts, Columns{})
	if dates != nil && err == nil {
		k, ok := clockOf(s).forDates(s.Time)
		if !ok {
			return nil, nil, errors.New("it has dates, but the series' times are neither dates nor years: number its rows as the series' are")
		}
		times, err = t.settle(parts[0], dates, func(dates []time.Time) []float64 { return eachDate(dates, k.time) })
	}
	if i := slices.IndexFunc(times, math.IsNaN); i >= 0 && err == nil {
		err = t.fault(i, parts[0], "the time is missing: fill it in, or remove the row")
	}
	return times, parts, err
}

// A saved fit keeps only the notes on how its table was read, so the next two
// are how a scenario learns of that.

func removalsNote(column string) string { return fmt.Sprintf("The removals are those in %q.", column) }

// clockOf returns the clock that a series' notes name, if its times alone do not tell.
func clockOf(s darwinfit.Series) clock {
	for _, note := range s.Notes {
		_, since, _ := strings.Cut(note, " were taken as days since ")
		if zero, err := time.Parse(time.DateOnly+".", since); err == nil {
			return clock{per: perDay, dayZero: dayNumber(zero)}
		}
		for month := time.February; month <= time.December; month++ {
			if k := (clock{per: perYear, yearStart: month}); strings.HasSuffix(note, k.String()+".") {
				return k
			}
		}
	}
	return clock{}
}
