package trend

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Percent turns a change of ln density into a percentage.
func Percent(change float64) float64 { return 100 * math.Expm1(change) }

// Slope returns that of the least-squares line through ln density.
func Slope(times, logs []float64) float64 {
	_, slope := stat.LinearRegression(times, logs, nil, false)
	return slope
}

// Change returns that of ln density from the first cycle of so many steps to the last.
func Change(logs []float64, cycle int) float64 {
	return floats.LogSumExp(logs[len(logs)-cycle:]) - floats.LogSumExp(logs[:cycle])
}

// RecentChange is Change over the last steps, of which the earliest may be a part. Where the
// history is too short, it is carried back as a random walk with drift, whose own error counts too.
func RecentChange(logs []float64, steps float64, cycle int, rng *rand.Rand) float64 {
	seen := len(logs) - cycle
	if steps < float64(seen) {
		whole, part := math.Modf(steps)
		return (1-part)*Change(logs[seen-int(whole):], cycle) + part*Change(logs[seen-int(whole)-1:], cycle)
	}
	changes := floats.SubTo(make([]float64, seen), logs[cycle:], logs[:seen])
	unseen, variance := steps-float64(seen), stat.PopVariance(changes, nil)/float64(cycle)
	return Change(logs, cycle)*steps/float64(seen) + math.Sqrt(variance*unseen*(1+unseen/float64(seen)))*rng.NormFloat64()
}

// The categories whose interval holds 0.
const (
	Stable    = "stable"
	Uncertain = "uncertain"
)

// Category returns TRIM's words for draws of the percent change in a year. They
// rest on the 95% interval, with 5% a year as the line (Pannekoek and van Strien 2005).
func Category(percents []float64) string {
	const tail, line = 0.025, 5
	sorted := slices.Sorted(slices.Values(percents))
	switch lower, upper := draws.Quantile(sorted, tail), draws.Quantile(sorted, 1-tail); {
	case lower > line:
		return "strong increase"
	case lower > 0:
		return "moderate increase"
	case upper < -line:
		return "steep decline"
	case upper < 0:
		return "moderate decline"
	case lower > -line && upper < line:
		return Stable
	}
	return Uncertain
}
