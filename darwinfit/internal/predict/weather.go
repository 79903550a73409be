package predict

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
)

// climate is a covariate's own past: a straight trend, and about it an
// autoregression of order 1.
type climate struct {
	census.Record
	// The standard errors of the line's level at the middle step, and of its slope.
	middle, levelError, slopeError float64
	persistence                    float64
	// shocks holds the past innovations, in order of time.
	shocks []float64
}

// newClimate fits the values before a step.
func newClimate(r census.Record, before int) climate {
	const mostPersistence = 0.95
	steps, values := r.Past(before)
	c, n := climate{Record: r, middle: stat.Mean(steps, nil)}, float64(len(values))
	var squares, products float64
	for i, step := range steps {
		values[i] -= r.Line(int(step))
		if squares += values[i] * values[i]; i > 0 && step == steps[i-1]+1 {
			products += values[i] * values[i-1]
		}
	}
	freedom := max(n-1, 1)
	if len(values) >= census.LeastForTrend && squares > 0 {
		// The second term undoes the bias that a fitted trend leaves (Marriott and Pope 1954).
		sample := products / squares
		c.persistence, freedom = min(max(sample+(2+4*sample)/n, -mostPersistence), mostPersistence), n-3
		c.slopeError = 1 / stat.PopStdDev(steps, nil)
	}
	for i, v := range values {
		if i > 0 && steps[i] == steps[i-1]+1 {
			v -= c.persistence * values[i-1]
		} else {
			v *= math.Sqrt(1 - c.persistence*c.persistence)
		}
		c.shocks = append(c.shocks, v*math.Sqrt(n/freedom))
	}
	// A persistent series holds fewer independent values than it seems to.
	c.levelError = draws.RootMeanSquare(c.shocks) / max(math.Sqrt(n)*(1-c.persistence), 1)
	c.slopeError *= c.levelError
	return c
}

// future stores one future of covariate j in a population, from the last
// step on. A value that given holds is taken as it is.
//
// Each step repeats the innovation of one past step. That step is the same for
// all covariates and sites whose records are as long, so they vary together as
// they did.
func (c climate) future(path, given []float64, p *census.Population, j int, years *filter.Years, future int) {
	const pickSeries = -1 // the series of years below that belong to the covariates' lines
	level, slope := years.Score(pickSeries-1-j, 0, future)*c.levelError, years.Score(pickSeries-1-j, 1, future)*c.slopeError
	line := func(step int) float64 { return c.Line(step) + level + slope*(float64(step)-c.middle) }
	last := len(p.Time) - 1
	departure := c.At(last-1) - line(last-1)
	for k := range path {
		step := last + k
		if math.IsNaN(given[k]) {
			pick := distuv.UnitNormal.CDF(years.Score(pickSeries, p.First+step, future))
			departure = c.persistence*departure + c.shocks[min(int(pick*float64(len(c.shocks))), len(c.shocks)-1)]
			path[k] = line(step) + departure
		} else {
			path[k], departure = given[k], given[k]-line(step)
		}
	}
}
