package data

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// surveys lists the times at which a table shows that a population was looked for.
type surveys func(population string) []float64

func noSurveys(string) []float64 { return nil }

// surveysAt takes every row as the sign of a survey, of its own site if bySite.
// times is the time of each row.
func surveysAt(t table.Table, times []float64, site string) (surveys, error) {
	sites := make([]string, len(times))
	if site != "" {
		var err error
		if sites, err = t.Labels(site); err != nil {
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
		if site == "" {
			population = ""
		}
		return surveyed[population]
	}, nil
}

// addZeros adds to caught the visits that found nothing, takes out those before
// the first record, and notes which are zeros and which are gaps.
func addZeros(t table.Table, caught map[visit][]int, surveyed surveys) error {
	found, looked := map[stock][]float64{}, map[stock][]float64{}
	for _, v := range slices.SortedFunc(maps.Keys(caught), compareVisits) {
		if looked[v.stock] = append(looked[v.stock], v.time); len(caught[v]) > 0 {
			found[v.stock] = append(found[v.stock], v.time)
		} else {
			delete(caught, v)
		}
	}
	if len(found) == 0 {
		return fmt.Errorf("every chosen row says that none was found: check %s and %s", occurrenceStatus, individualCount)
	}
	starts := map[stock]float64{}
	for s, times := range found {
		if start, started := starts[s.whole()]; !started || times[0] < start {
			starts[s.whole()] = times[0]
		}
	}
	var notes []string
	for _, s := range slices.SortedFunc(maps.Keys(looked), compareStocks) {
		times := found[s]
		start, started := starts[s.whole()]
		var before, zeros []float64
		for _, time := range slices.Compact(slices.Sorted(slices.Values(append(looked[s], surveyed(s.population)...)))) {
			switch v := (visit{s, time}); {
			case !started || time < start:
				before = append(before, time)
			case caught[v] == nil:
				if len(caught) > darwinfit.MaxRows {
					return fmt.Errorf("with its zeros the series has more than the limit of %d rows: choose fewer populations", darwinfit.MaxRows)
				}
				caught[v], zeros = []int{}, append(zeros, time)
			}
		}
		note := func(format string, times []float64) {
			if len(times) > 0 {
				notes = append(notes, fmt.Sprintf(format, phrase.List(times)+s.suffix()))
			}
		}
		note("None was found in %s, before the first record: the series starts with that record, since the model has no immigration.", before)
		note("None was found in %s, when the table has other rows: the count is taken as a true zero.", zeros)
		note("There is no sign of a survey in %s: taken as a gap, not a zero.", skipped(slices.Sorted(slices.Values(append(times, zeros...)))))
	}
	for _, note := range phrase.FirstCases(notes) {
		t.Note("%s", note)
	}
	return nil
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
