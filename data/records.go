package data

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// records is a series on its way from a table. Row i of the one is, or starts
// with, chosen row i of the other.
type records struct {
	darwinfit.Series
	table table.Table
	clock calendar.Clock
}

// A stock is one species, or one class, in one population.
type stock struct {
	population, species string
	// class counts a class from 1. Its label then stands in species.
	class int
}

// suffix names the stock in a note, if there is anything to name.
func (s stock) suffix() (text string) {
	if s.class > 0 {
		text += " for class " + phrase.Quote(s.species)
	} else if s.species != "" {
		text += " for species " + phrase.Quote(s.species)
	}
	if s.population != "" {
		text += " for population " + phrase.Quote(s.population)
	}
	return text
}

// whole returns the stock of all its classes together.
func (s stock) whole() stock {
	if s.class > 0 {
		return stock{population: s.population}
	}
	return s
}

// A visit is one stock at one time.
type visit struct {
	stock
	time float64
}

func compareStocks(a, b stock) int {
	return cmp.Or(cmp.Compare(a.population, b.population), cmp.Compare(a.class, b.class), cmp.Compare(a.species, b.species))
}

func compareVisits(a, b visit) int {
	return cmp.Or(compareStocks(a.stock, b.stock), cmp.Compare(a.time, b.time))
}

// stocksOf returns the stock of each of n rows.
func stocksOf(s darwinfit.Series, n int) []stock {
	stocks := make([]stock, n)
	for i, label := range s.Population {
		stocks[i].population = label
	}
	for i, label := range s.Species {
		stocks[i].species = label
	}
	for i, label := range s.Class {
		stocks[i].species, stocks[i].class = label, slices.Index(s.Classes, label)+1
	}
	return stocks
}

// visits returns the rows of each visit.
func (r records) visits() map[visit][]int {
	rows := map[visit][]int{}
	for i, s := range stocksOf(r.Series, len(r.Time)) {
		v := visit{s, r.Time[i]}
		rows[v] = append(rows[v], i)
	}
	return rows
}

// measures points to the columns of numbers that are in use, other than the time.
func (r *records) measures() []*[]float64 {
	columns := []*[]float64{&r.Density, &r.LogDensity, &r.DensitySE, &r.Effort, &r.Removals, &r.AtRisk, &r.Survived}
	for i := range r.Traits {
		columns = append(columns, &r.Traits[i].Mean, &r.Traits[i].SE)
		for _, c := range summariesOf(&r.Traits[i]) {
			columns = append(columns, c.values)
		}
	}
	for i := range r.Covariates {
		columns = append(columns, &r.Covariates[i].Values)
	}
	return slices.DeleteFunc(columns, func(column *[]float64) bool { return *column == nil })
}

// emptyRows reports for each row whether it holds no value.
func (r records) emptyRows() []bool {
	empty := slices.Repeat([]bool{true}, len(r.Time))
	for _, column := range r.measures() {
		for i, x := range *column {
			empty[i] = empty[i] && math.IsNaN(x)
		}
	}
	return empty
}

// keep narrows the records to some of their rows.
func (r *records) keep(rows []int) {
	r.table = r.table.Pick(rows)
	r.pickValues(rows)
}

// sort puts the series in order of stock and time, and so parts it from the table.
func (r *records) sort() {
	visits := r.visits()
	var rows []int
	for _, v := range slices.SortedFunc(maps.Keys(visits), compareVisits) {
		rows = append(rows, visits[v]...)
	}
	r.pickValues(rows)
}

func (r *records) pickValues(rows []int) {
	r.Time, r.Population, r.Species = table.Picked(r.Time, rows), table.Picked(r.Population, rows), table.Picked(r.Species, rows)
	r.Class = table.Picked(r.Class, rows)
	for _, column := range r.measures() {
		*column = table.Picked(*column, rows)
	}
}

// oneRowEach returns records with the time and labels of each visit, and the
// rows of r that make up each.
func (r records) oneRowEach(visits map[visit][]int) (joined records, groups [][]int) {
	joined.TimeName, joined.DensityName, joined.clock = r.TimeName, r.DensityName, r.clock
	joined.InDays, joined.DayZero = r.InDays, r.DayZero
	var sources []int
	some := map[stock]int{}
	for i, of := range slices.Backward(stocksOf(r.Series, len(r.Time))) {
		some[of] = i
	}
	for _, v := range slices.SortedFunc(maps.Keys(visits), compareVisits) {
		source := some[v.stock] // for a visit with no row
		if len(visits[v]) > 0 {
			source = visits[v][0]
			some[v.stock] = source
		}
		groups, sources, joined.Time = append(groups, visits[v]), append(sources, source), append(joined.Time, v.time)
	}
	joined.table, joined.Population, joined.Species = r.table.Pick(sources), table.Picked(r.Population, sources), table.Picked(r.Species, sources)
	joined.Class, joined.Classes = table.Picked(r.Class, sources), r.Classes
	return joined, groups
}

// combine applies f to the values of each group of rows that are not missing,
// and gives NaN if all are. It sorts them, so that rounding does not depend on
// the order of the rows.
func combine(column []float64, groups [][]int, f func([]float64) float64) []float64 {
	if column == nil {
		return nil
	}
	combined := make([]float64, len(groups))
	for g, rows := range groups {
		values := slices.DeleteFunc(table.Picked(column, rows), math.IsNaN)
		if combined[g] = math.NaN(); len(values) > 0 {
			slices.Sort(values)
			combined[g] = f(values)
		}
	}
	return combined
}

// total adds in order, as floats.Sum does not on every processor.
func total(values []float64) (sum float64) {
	for _, x := range values {
		sum += x
	}
	return sum
}

// mean is exact where the values are all the same.
func mean(values []float64) float64 {
	if low := floats.Min(values); low == floats.Max(values) {
		return low
	}
	return total(values) / float64(len(values))
}

func meanCovariates(covariates []darwinfit.Covariate, groups [][]int) (means []darwinfit.Covariate) {
	for _, c := range covariates {
		means = append(means, darwinfit.Covariate{Name: c.Name, Values: combine(c.Values, groups, mean)})
	}
	return means
}

// stockNumbers gives the rows of each stock a number of their own.
func stockNumbers(s darwinfit.Series, n int) []int {
	numbers, known := make([]int, n), map[stock]int{}
	for i, of := range stocksOf(s, n) {
		if _, seen := known[of]; !seen {
			known[of] = i
		}
		numbers[i] = known[of]
	}
	return numbers
}
