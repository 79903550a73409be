package main

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// horizon is the number of years held out.
const horizon = 10

// run is a series' longest unbroken run of positive values.
type run struct {
	darwinfit.Series
	source string
	// current is the run that is still growing.
	current darwinfit.Series
}

func (r *run) add(year, value float64) {
	c := &r.current
	if n := len(c.Time); !(value > 0) || n > 0 && year != c.Time[n-1]+1 {
		*c = darwinfit.Series{}
	}
	if value > 0 {
		c.Time, c.Density = append(c.Time, year), append(c.Density, value)
	}
	if len(c.Time) > len(r.Time) {
		r.Series = *c
	}
}

// collection holds real series in two halves that share no source, since the
// series of one source share their years.
type collection struct {
	name              string
	learning, heldOut []run
}

func collections() ([]collection, error) {
	wide, err := fieldData("living-planet.csv")
	if err != nil {
		return nil, err
	}
	planet := make([]run, wide.Nrow())
	for row, source := range wide.Col("Reference").Records() {
		planet[row].source = source
	}
	for _, name := range wide.Names() {
		if year, err := strconv.Atoi(name); err == nil {
			for row, value := range wide.Col(name).Float() {
				planet[row].add(float64(year), value)
			}
		}
	}
	long, err := fieldData("gpdd.csv")
	if err != nil {
		return nil, err
	}
	var gpdd []run
	ids, sources, years, counts := long.Col("series").Records(), long.Col("source").Records(), long.Col("year").Float(), long.Col("count").Float()
	for row, id := range ids {
		if row == 0 || id != ids[row-1] {
			gpdd = append(gpdd, run{source: sources[row]})
		}
		gpdd[len(gpdd)-1].add(years[row], counts[row])
	}
	const shortest = 28
	gpdd = slices.DeleteFunc(gpdd, func(r run) bool { return len(r.Time) < shortest })
	return []collection{halve("Living Planet", planet), halve("GPDD", gpdd)}, nil
}

// halve gives each source, from the largest down, to the half that has fewer series.
func halve(name string, runs []run) collection {
	bySource := map[string][]run{}
	for _, r := range runs {
		bySource[r.source] = append(bySource[r.source], r)
	}
	c := collection{name: name}
	for _, source := range slices.SortedFunc(maps.Keys(bySource), func(a, b string) int {
		return cmp.Or(len(bySource[b])-len(bySource[a]), cmp.Compare(a, b))
	}) {
		if len(c.learning) <= len(c.heldOut) {
			c.learning = append(c.learning, bySource[source]...)
		} else {
			c.heldOut = append(c.heldOut, bySource[source]...)
		}
	}
	return c
}

// trial is the ln densities that are fitted, and the ten that follow.
type trial struct {
	past, future []float64
	// change is the past's root mean square step, and walk the interval score of a random walk with such steps.
	change, walk float64
	whole        bool
}

// newTrial fits the first n of the densities, and keeps up to ten more.
func newTrial(densities []float64, n int) trial {
	var logs []float64
	for _, x := range densities[:min(n+horizon, len(densities))] {
		logs = append(logs, math.Log(x))
	}
	t := trial{past: logs[:n], future: logs[n:]}
	t.whole = !slices.ContainsFunc(densities[:n], func(x float64) bool { return x != math.Round(x) })
	for k := 1; k < n; k++ {
		t.change = math.Hypot(t.change, (logs[k]-logs[k-1])/math.Sqrt(float64(n-1)))
	}
	for k, truth := range t.future {
		reach := distuv.UnitNormal.Quantile(0.95) * t.change * math.Sqrt(float64(k+1))
		t.walk += intervalScore(logs[n-1]-reach, logs[n-1]+reach, truth)
	}
	return t
}

// skill is that of one forecast.
type skill struct {
	ratio    float64    // of the interval score to a random walk's
	coverage [2]float64 // in each half of the horizon
	change   float64
}

// judge scores the 90% intervals of ln density that a forecast gives for each year.
func (t trial) judge(interval func(year int) (lower, upper float64)) skill {
	s := skill{change: t.change}
	for k, truth := range t.future {
		lower, upper := interval(k)
		s.ratio += intervalScore(lower, upper, truth) / t.walk
		s.coverage[2*k/horizon] += one(lower <= truth && truth <= upper) * 2 / horizon
	}
	return s
}

// intervalScore is the width of a 90% interval, plus 2/0.1 times the distance by
// which it misses (Gneiting and Raftery 2007).
func intervalScore(lower, upper, truth float64) float64 {
	return upper - lower + 20*max(lower-truth, truth-upper, 0)
}
