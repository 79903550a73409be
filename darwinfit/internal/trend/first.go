package trend

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// FirstCount is the measurement of ln density from which a history starts.
type FirstCount struct {
	Value, Variance float64
	// Unexplained falls from 1 to 0 as the table gives a cause for a large first change.
	Unexplained float64
}

// Redraw returns the first value of a draw of ln density, given the later ones.
//
// The filter has no prior for the first state. So where a population soon forgets
// its past, that state is the first count, error and all, while every later one is
// drawn toward its neighbours. The prior here is the history's own backcast. A start
// far from that is either real or a wrong record, which no count can tell.
func (c FirstCount) Redraw(logs []float64, rng *rand.Rand) float64 {
	const (
		shortest = 10   // steps, for a backcast
		odd      = 0.02 // the prior chance of a start that is unlike the rest
		oddWidth = 3    // the scale of its Cauchy distribution, in sds of the others
		wrong    = 0.4  // the share of such starts that are wrong records: under half, so that a median keeps to the data
	)
	if len(logs) < shortest {
		return logs[0]
	}
	mean, variance := backcast(logs[1:], rng)
	sd := math.Sqrt(variance + c.Variance)
	unlike := odd * distuv.StudentsT{Mu: mean, Sigma: oddWidth * sd, Nu: 1}.Prob(c.Value)
	unlike /= unlike + (1-odd)*distuv.Normal{Mu: mean, Sigma: sd}.Prob(c.Value)
	switch u, z := rng.Float64(), rng.NormFloat64(); {
	case u < unlike*wrong*c.Unexplained:
		return mean + math.Sqrt(variance)*z
	case u >= unlike:
		gain := variance / (variance + c.Variance)
		return mean + gain*(c.Value-mean) + math.Sqrt(gain*c.Variance)*z
	}
	return logs[0]
}

// backcast returns the mean of the value before the first, and a draw of its
// variance, from the regression of each value on time and on the next.
func backcast(logs []float64, rng *rand.Rand) (mean, variance float64) {
	const coefficients, least = 3, 1e-12
	n := len(logs) - 1
	times := floats.Span(make([]float64, n), 1, float64(n))
	// Taking time out of both sides leaves a regression on one variable.
	detrend := func(values []float64) (atZero float64, rest []float64) {
		atZero, slope := stat.LinearRegression(times, values, nil, false)
		rest = floats.AddScaledTo(make([]float64, n), values, -slope, times)
		floats.AddConst(-atZero, rest)
		return atZero, rest
	}
	line, own := detrend(logs[:n])
	nextLine, next := detrend(logs[1:])
	squares, excess := floats.Dot(next, next)+least, logs[0]-nextLine
	slope := floats.Dot(own, next) / squares
	floats.AddScaled(own, -slope, next)
	leverage := float64(4*n+2)/float64(n*(n-1)) + excess*excess/squares
	return line + slope*excess, (1 + leverage) * floats.Dot(own, own) / distuv.ChiSquared{K: float64(n - coefficients), Src: rng}.Rand()
}
