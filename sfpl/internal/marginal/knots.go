package marginal

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
)

const (
	// The draws are cut into sections of equal number, each of cellsPerSection cells.
	sections, cellsPerSection = 16, 10
	// Away from a section its cells widen by cellGrowth each.
	cellGrowth = 0.08
	// Thinnest is the least width of a cell. The density in a thinner one could overflow.
	Thinnest = 1e-300
)

// PlaceKnots divides span into cells that each hold about 1/160 of the sorted
// draws, and that widen gradually where there are none. So a narrow peak in a
// wide box, or a tail over many decades, takes only a few hundred cells.
func PlaceKnots(sorted []float64, span box.Interval) []float64 {
	return KnotsAmong(slices.Compact(slices.Clone(sorted)), span)
}

// KnotsAmong is PlaceKnots for draws with no ties.
func KnotsAmong(distinct []float64, span box.Interval) []float64 {
	n := min(sections, len(distinct)-1)
	edges := []float64{distinct[0]}
	for j := range n {
		edges = appendSections(edges, distinct[j*(len(distinct)-1)/n:(j+1)*(len(distinct)-1)/n+1], j == 0, j == n-1)
	}
	knots := []float64{span.Min}
	for x := span.Min; x < span.Max; {
		step := span.Max/sections - span.Min/sections
		for j, right := range edges[1:] {
			wanted := (right - edges[j]) / cellsPerSection
			if x < edges[j] {
				wanted += cellGrowth * (edges[j] - x)
			} else if x > right {
				wanted += cellGrowth * (x - right)
			}
			if wanted < step {
				step = wanted
			}
		}
		if x = max(x+step, x+Thinnest, math.Nextafter(x, span.Max)); x > span.Max-max(step/2, Thinnest) {
			x = span.Max
		}
		knots = append(knots, x)
	}
	return knots
}

// appendSections appends the upper edge of a section of sorted draws. If half
// of them crowd into a small part of it, as beside a pole of the density, it
// halves the section first, and so follows them down to any scale. Towards the
// outer end of the lowest or the highest section, even a mild pole counts.
func appendSections(edges, draws []float64, lowest, highest bool) []float64 {
	const leastDraws, crowded, leaning = 8, 0.07, 0.35
	last := len(draws) - 1
	place := (draws[last/2] - draws[0]) / (draws[last] - draws[0])
	pole := min(place, 1-place) < crowded || lowest && place < leaning || highest && 1-place < leaning
	if last < leastDraws || !pole {
		return append(edges, draws[last])
	}
	return appendSections(appendSections(edges, draws[:last/2+1], lowest, false), draws[last/2:], false, highest)
}

// KnotsToWalls is PlaceKnots for the whole of a parameter's bounds. Far from the
// draws its cells grow fast, so that a vast box takes few.
func KnotsToWalls(sorted []float64, bounds box.Interval) []float64 {
	const farGrowth = 4
	first, last := sorted[0], sorted[len(sorted)-1]
	if first == last {
		return PlaceKnots(sorted, bounds)
	}
	margin := last - first
	knots := PlaceKnots(sorted, box.Interval{Min: bounds.Clamp(first - margin), Max: bounds.Clamp(last + margin)})
	for knots[0] > bounds.Min || knots[len(knots)-1] < bounds.Max {
		margin *= farGrowth
		knots = slices.Compact(slices.Concat([]float64{bounds.Clamp(first - margin)}, knots, []float64{bounds.Clamp(last + margin)}))
	}
	return knots
}

// Padded widens the span of n distinct draws to a wall that is as close as the draws
// are to each other, since the density then reaches that wall.
func Padded(span box.Interval, n int, bounds box.Interval) box.Interval {
	gap := 10 * span.Width() / float64(n)
	if span.Min-gap < bounds.Min {
		span.Min = bounds.Min
	}
	if span.Max+gap > bounds.Max {
		span.Max = bounds.Max
	}
	return span
}
