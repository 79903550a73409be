package target

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// ErrNoFinitePoint says that no start was found.
var ErrNoFinitePoint = errors.New("sfpl: the cost was not finite at any point tried: " +
	"narrow Problem.Bounds, or give a point where it is as Options.Start")

// Point is a point with its cost.
type Point struct {
	X    []float64
	Cost float64
}

// ByCost orders points from the lowest.
func ByCost(a, b Point) int { return cmp.Compare(a.Cost, b.Cost) }

// Scatter returns count random points of finite cost, or as many as it can
// find within a budget. Where such points are rare it settles for fewer. If
// narrowed is set, every second point comes from a narrower box about the
// origin, so that a wide box does not lose what a narrow one would find.
func (t *Target) Scatter(rng *rand.Rand, count, budget int, narrowed bool) []Point {
	const triesEach = 20
	var found []Point
	objective, scarce := t.Objective(), false
	for tried := 0; len(found) < count && tried < budget && (found == nil || tried < triesEach*count); {
		points := make([][]float64, min(count-len(found), budget-tried))
		for k := range points {
			reach := math.Inf(1)
			if tried++; narrowed && tried%2 == 0 {
				reach = objective.RandomReach(rng)
			}
			points[k] = objective.RandomPoint(reach, rng)
			if scarce {
				objective.Arrange(points[k], rng)
			}
		}
		costs := make([]float64, len(points))
		t.CostsAt(costs, points)
		for k, cost := range costs {
			if numeric.IsFinite(cost) {
				found = append(found, Point{points[k], cost})
			}
		}
		scarce = scarce || narrowed && found == nil
	}
	return found
}

// StartAt returns the user's start, if there is one and its cost is finite.
func (t *Target) StartAt(start []float64) []Point {
	if len(start) == 0 {
		return nil
	}
	x := t.Reduce(start)
	if cost := t.CostAt(x); numeric.IsFinite(cost) {
		return []Point{{x, cost}}
	}
	return nil
}

// RoughWidths returns, for a point about which nothing else is known, a small
// part of each parameter's size.
func RoughWidths(x []float64, bounds []box.Interval) []float64 {
	widths := make([]float64, len(x))
	for i, b := range bounds {
		widths[i] = min(1+math.Abs(x[i]), b.Width()) / 100
	}
	return widths
}
