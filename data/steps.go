package data

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/join"
)

// This file gives a series what its steps take from joined tables, and refuses
// steps with no record of their removals.

// usualLongestLag is the default of Columns.LongestLag.
const usualLongestLag = 5

// complete checks the series, before and after it gets what it lacks.
func (q query) complete(r *records) error {
	r.gapWithoutEffort()
	if err := r.Validate(); err != nil || q.sources == nil && q.Removals == "" {
		return err
	}
	rows := len(r.Time)
	if err := q.addSources(r); err != nil {
		return err
	}
	r.gapWithoutEffort()
	if q.Removals != "" {
		if err := q.checkRemovals(r); err != nil {
			return err
		}
	}
	if err := r.Validate(); err != nil {
		return err
	}
	if q.sources != nil || len(r.Time) > rows {
		r.sort()
	}
	return nil
}

// addSources gives a valid series the columns of the joined tables. It adds rows
// for the gaps, the lags and the future, where they have covariates or removals.
func (q query) addSources(r *records) error {
	k, _ := r.clock.ForDates(r.Time)
	step, visits, times := stepOf(r.Series), r.visits(), r.timesByStock()
	stocks := slices.SortedFunc(maps.Keys(times), compareStocks)
	steps := func(of stock) []float64 {
		return everyStep(times[of], step, cmp.Or(q.LongestLag, usualLongestLag), darwinfit.MaxGap+1)
	}
	var added []float64
	for _, s := range q.sources {
		layer, err := s.On(k)
		if err != nil {
			return err
		}
		values := r.addColumn(s)
		for _, of := range stocks {
			steps := steps(of)
			for i, time := range steps[:len(steps)-1] {
				v := visit{of, time}
				if visits[v] == nil && (s.Role == join.Effort || s.Role == join.Removals && time < times[of][0]) {
					continue
				}
				value, err := layer.Value(join.Labels{of.population, of.species, q.label}, time, steps[i+1])
				if err != nil {
					return err
				}
				if math.IsNaN(value) {
					continue
				}
				if visits[v] == nil {
					visits[v], added = []int{r.addRow(v)}, append(added, time)
				}
				(*values)[visits[v][0]] = value
			}
			if len(r.Time) > darwinfit.MaxRows {
				return fmt.Errorf("with the joined tables' times the series has more than the limit of %d rows: choose fewer populations", darwinfit.MaxRows)
			}
		}
		if s.Role != join.Removals && !slices.ContainsFunc(*values, func(x float64) bool { return !math.IsNaN(x) }) {
			return layer.Empty()
		}
		of := stocks[0]
		first, next := times[of][0], steps(of)[cmp.Or(q.LongestLag, usualLongestLag)+1]
		layer.Describe(r.table, join.Labels{of.population, of.species, q.label}, first, next, len(stocks) > 1)
	}
	if len(added) > 0 {
		r.table.Note("Rows with no count were added from the joined tables, for gaps, lags and the forecast: %s.", k.Labels(added))
	}
	// The covariates come in the order in which they were named.
	slices.SortStableFunc(r.Covariates, func(a, b darwinfit.Covariate) int {
		return cmp.Compare(uint(slices.Index(q.Covariates, a.Name)), uint(slices.Index(q.Covariates, b.Name)))
	})
	return nil
}

// timesByStock returns each stock's times in order.
func (r records) timesByStock() map[stock][]float64 {
	times := map[stock][]float64{}
	for _, v := range slices.SortedFunc(maps.Keys(r.visits()), compareVisits) {
		times[v.stock] = append(times[v.stock], v.time)
	}
	return times
}

// addColumn adds a column with no values for a source, and points to it.
func (r *records) addColumn(s join.Source) *[]float64 {
	column := &r.Effort
	switch s.Role {
	case join.Removals:
		column = &r.Removals
	case join.Covariate:
		r.Covariates = append(r.Covariates, darwinfit.Covariate{Name: s.Name})
		column = &r.Covariates[len(r.Covariates)-1].Values
	}
	*column = slices.Repeat([]float64{math.NaN()}, len(r.Time))
	return column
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

// addRow adds a row with no values, and returns its index.
func (r *records) addRow(v visit) int {
	for _, column := range r.measures() {
		*column = append(*column, math.NaN())
	}
	if r.Population != nil {
		r.Population = append(r.Population, v.population)
	}
	if r.Class != nil {
		r.Class = append(r.Class, v.species)
	}
	if r.Species != nil {
		r.Species = append(r.Species, v.species)
	}
	r.Time = append(r.Time, v.time)
	return len(r.Time) - 1
}

// gapWithoutEffort makes a gap of each count whose effort is not known, and of a zero that had none.
func (r *records) gapWithoutEffort() {
	var unknown, none []float64
	for i, effort := range r.Effort {
		for _, counts := range [][]float64{r.Density, r.LogDensity} {
			if counts != nil && math.IsNaN(effort) && !math.IsNaN(counts[i]) {
				counts[i], unknown = math.NaN(), append(unknown, r.Time[i])
			}
		}
		if effort == 0 && r.Density != nil && r.Density[i] == 0 {
			r.Density[i], none = math.NaN(), append(none, r.Time[i])
		}
	}
	k, _ := r.clock.ForDates(r.Time)
	if unknown != nil {
		r.table.Warn("the effort is not known in %s, so the count was taken as a gap.", k.Labels(unknown))
	}
	if none != nil {
		r.table.Note("There was no effort in %s, so the count of zero was taken as a gap.", k.Labels(none))
	}
}

// checkRemovals refuses a step between counts that has no record of its removals,
// since the model would take it for one with none. If the user says that it had
// none, it gets its zero. So does a stock with no removals at all in its own table.
func (q query) checkRemovals(r *records) error {
	k, _ := r.clock.ForDates(r.Time)
	step, visits, times := stepOf(r.Series), r.visits(), r.timesByStock()
	known := func(v visit, columns ...[]float64) bool {
		return visits[v] != nil && slices.ContainsFunc(columns, func(c []float64) bool { return c != nil && !math.IsNaN(c[visits[v][0]]) })
	}
	var filled []float64
	for _, of := range slices.SortedFunc(maps.Keys(times), compareStocks) {
		counted := slices.DeleteFunc(slices.Clone(times[of]), func(time float64) bool { return !known(visit{of, time}, r.Density, r.LogDensity) })
		steps := everyStep(times[of], step, 0, 0)
		untouched := q.own(q.Removals) != "" && !slices.ContainsFunc(steps, func(time float64) bool { return known(visit{of, time}, r.Removals) })
		steps = slices.DeleteFunc(steps, func(time float64) bool {
			return len(counted) == 0 || time < counted[0] || time >= counted[len(counted)-1] || known(visit{of, time}, r.Removals)
		})
		if len(steps) > 0 && !untouched && !q.joining().Fills(q.Removals) {
			return fmt.Errorf("%q has no whole record for %s%s, which is not the same as none taken: fill it in, choose other times with --where, "+
				"or give --zero-fill %[1]q if none was (Columns.ZeroFill in Go)", q.Removals, k.Labels(steps), of.suffix())
		}
		for _, time := range steps {
			v := visit{of, time}
			if visits[v] == nil {
				visits[v] = []int{r.addRow(v)}
			}
			r.Removals[visits[v][0]] = 0
		}
		filled = append(filled, steps...)
	}
	if filled != nil {
		r.table.Note("%q has no record for %s, and was taken as zero.", q.Removals, k.Labels(filled))
	}
	return nil
}
