package data

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// A visit is one population at one time.
type visit struct {
	population string
	time       float64
}

func compareVisits(a, b visit) int {
	return cmp.Or(cmp.Compare(a.population, b.population), cmp.Compare(a.time, b.time))
}

// aggregate turns a series with one row for each individual into one with a row
// for each visit. It also returns, for each new row, an old one to point to.
func aggregate(individuals darwinfit.Series, all table, c Columns) (darwinfit.Series, []int, error) {
	caught := map[visit][]int{}
	for i, time := range individuals.Time {
		v := visit{time: time}
		if individuals.Population != nil {
			v.population = individuals.Population[i]
		}
		caught[v] = append(caught[v], i)
	}
	notes := append(individuals.Notes, fmt.Sprintf("The %d rows of individuals were counted by %s.", len(individuals.Time), c.Time))
	absences, err := addZeros(caught, all, c)
	if err != nil {
		return darwinfit.Series{}, nil, err
	}
	s := darwinfit.Series{TimeName: individuals.TimeName, DensityName: "count", Notes: append(notes, absences...)}

	var groups [][]int
	var sources []int
	source := 0
	for _, v := range slices.SortedFunc(maps.Keys(caught), compareVisits) {
		rows := caught[v]
		if len(rows) > 0 {
			source = rows[0]
		}
		groups, sources = append(groups, rows), append(sources, source)
		s.Time, s.Density = append(s.Time, v.time), append(s.Density, float64(len(rows)))
		if individuals.Population != nil {
			s.Population = append(s.Population, v.population)
		}
	}
	for _, measured := range individuals.Traits {
		trait, notes := average(measured, groups)
		s.Traits, s.Notes = append(s.Traits, trait), append(s.Notes, notes...)
	}
	return s, sources, nil
}

// average returns a trait's mean and standard error in each group of rows.
func average(measured darwinfit.Trait, groups [][]int) (trait darwinfit.Trait, notes []string) {
	trait = darwinfit.Trait{Name: measured.Name, Mean: make([]float64, len(groups)), SE: make([]float64, len(groups))}
	var squares, freedom float64
	unmeasured := len(measured.Mean)
	tooFew := map[int]float64{} // the sizes of groups that show no spread
	for g, rows := range groups {
		var values []float64
		for _, i := range rows {
			if x := measured.Mean[i]; !math.IsNaN(x) {
				values = append(values, x)
			}
		}
		unmeasured -= len(values)
		n := float64(len(values))
		slices.Sort(values) // Rounding must not depend on the order of the rows.
		switch {
		case n == 0:
			trait.Mean[g], trait.SE[g] = math.NaN(), math.NaN()
		case values[0] == values[len(values)-1]:
			trait.Mean[g], trait.SE[g], tooFew[g] = values[0], math.NaN(), n
			freedom += n - 1
		default:
			mean, variance := stat.MeanVariance(values, nil)
			trait.Mean[g], trait.SE[g] = mean, math.Sqrt(variance/n)
			squares, freedom = squares+(n-1)*variance, freedom+n-1
		}
	}
	if unmeasured > 0 {
		notes = append(notes, fmt.Sprintf("%q is missing in %d of the %d rows. Those are in the counts, but not in its means.", trait.Name, unmeasured, len(measured.Mean)))
	}
	if len(tooFew) > 0 && squares > 0 {
		// With no error, the mean of one animal would pass for the best known of all.
		for g, n := range tooFew {
			trait.SE[g] = math.Sqrt(squares / freedom / n)
		}
		notes = append(notes, fmt.Sprintf("For %d of the means of %q there was only one value, so the standard error comes from the spread pooled over all times.", len(tooFew), trait.Name))
	}
	return trait, notes
}

// addZeros adds to caught the visits that found nothing, and returns notes that
// tell them from the gaps.
func addZeros(caught map[visit][]int, all table, c Columns) ([]string, error) {
	surveyed, err := surveys(all, c)
	if err != nil {
		return nil, err
	}
	found := map[string][]float64{}
	for _, v := range slices.SortedFunc(maps.Keys(caught), compareVisits) {
		found[v.population] = append(found[v.population], v.time)
	}
	var notes []string
	for _, population := range slices.Sorted(maps.Keys(found)) {
		times := found[population]
		var before, zeros []float64
		for _, time := range surveyed(population) {
			switch v := (visit{population, time}); {
			case time < times[0]:
				before = append(before, time)
			case caught[v] == nil:
				if len(caught) > darwinfit.MaxRows {
					return nil, fmt.Errorf("with its zeros the series has more than the limit of %d rows: choose fewer populations", darwinfit.MaxRows)
				}
				caught[v], zeros = []int{}, append(zeros, time)
			}
		}
		note := func(format string, times []float64) {
			if len(times) == 0 {
				return
			}
			where := list(times)
			if population != "" {
				where += " for population " + quote(population)
			}
			notes = append(notes, fmt.Sprintf(format, where))
		}
		note("None was found in %s, before the first record: the series starts with that record, since the model has no immigration.", before)
		note("None was found in %s, when the table has other rows: the count is taken as a true zero.", zeros)
		note("There is no sign of a survey in %s: taken as a gap, not a zero.", skipped(slices.Sorted(slices.Values(append(times, zeros...)))))
	}
	const most = 30
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("%d more such cases were treated by the same rules.", len(notes)-most))
	}
	return notes, nil
}

// surveys returns a function that lists the times at which rows that Where
// leaves out may show that a population was looked for.
func surveys(all table, c Columns) (func(population string) []float64, error) {
	if c.NoZeros || len(c.Where) == 0 {
		return func(string) []float64 { return nil }, nil
	}
	// A condition on the time chooses a period, not a kind of individual.
	period, selectsPopulations := map[string][]string{}, false
	for name, values := range c.Where {
		if fold(name) == fold(c.Time) {
			period[name] = values
		}
		selectsPopulations = selectsPopulations || fold(name) == fold(c.Population)
	}
	all, err := all.where(period)
	if err != nil {
		return nil, err
	}
	times, _, err := all.times(c)
	if err != nil {
		return nil, err
	}
	// A survey of one site says nothing about another.
	bySite := c.Population != "" && !selectsPopulations
	sites := make([]string, len(times))
	if bySite {
		if sites, err = all.labels(c.Population); err != nil {
			return nil, err
		}
	}
	surveyed := map[string][]float64{}
	for i, time := range times {
		if !math.IsNaN(time) {
			surveyed[sites[i]] = append(surveyed[sites[i]], time)
		}
	}
	for site, times := range surveyed {
		slices.Sort(times)
		surveyed[site] = slices.Compact(times)
	}
	return func(population string) []float64 {
		if !bySite {
			population = ""
		}
		return surveyed[population]
	}, nil
}

// skipped returns the first of the times that sorted times pass over, if they
// are whole numbers and some are one apart, as years are.
func skipped(times []float64) []float64 {
	const most = 1000
	var gaps []float64
	yearly := false
	for i := 1; i < len(times); i++ {
		interval := times[i] - times[i-1]
		if interval != math.Trunc(interval) || interval > most {
			return nil
		}
		yearly = yearly || interval == 1
		for k := 1.0; k < interval && len(gaps) < most; k++ {
			gaps = append(gaps, times[i-1]+k)
		}
	}
	if !yearly {
		return nil
	}
	return gaps
}

// list writes sorted numbers for a note, with runs as ranges: "1995, 1996, 2000–2002".
func list(numbers []float64) string {
	const most = 20
	var parts []string
	for len(numbers) > 0 && len(parts) < most {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[run-1]+1 {
			run++
		}
		if run < 3 {
			parts, numbers = append(parts, formatNumber(numbers[0])), numbers[1:]
		} else {
			parts, numbers = append(parts, formatNumber(numbers[0])+"–"+formatNumber(numbers[run-1])), numbers[run:]
		}
	}
	if len(numbers) > 0 {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, ", ")
}
