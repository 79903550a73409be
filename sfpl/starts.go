package sfpl

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
)

var errNoFinitePoint = errors.New("sfpl: the cost was not finite at any point tried: " +
	"narrow Problem.Bounds, or give a point where it is as Options.Start")

// spot is a point with its cost.
type spot struct {
	x    []float64
	cost float64
}

func byCost(a, b spot) int { return cmp.Compare(a.cost, b.cost) }

// scatter returns count random points of finite cost, or as many as it can
// find within a budget. Where such points are rare it settles for fewer. If
// narrowed is set, every second point comes from a narrower box about the
// origin, so that a wide box does not lose what a narrow one would find.
func (t *target) scatter(rng *rand.Rand, count, budget int, narrowed bool) []spot {
	const triesEach = 20
	var found []spot
	box := t.objective()
	for tried := 0; len(found) < count && tried < budget && (found == nil || tried < triesEach*count); {
		points := make([][]float64, min(count-len(found), budget-tried))
		for k := range points {
			reach := math.Inf(1)
			if tried++; narrowed && tried%2 == 0 {
				reach = box.RandomReach(rng)
			}
			points[k] = box.RandomPoint(reach, rng)
		}
		costs := make([]float64, len(points))
		t.costs(costs, points)
		for k, cost := range costs {
			if isFinite(cost) {
				found = append(found, spot{points[k], cost})
			}
		}
	}
	return found
}

// startAt returns the user's start, if there is one and its cost is finite.
func (t *target) startAt(start []float64) []spot {
	if len(start) == 0 {
		return nil
	}
	x := t.reduce(start)
	if cost := t.cost(x); isFinite(cost) {
		return []spot{{x, cost}}
	}
	return nil
}

// roughWidths returns, for a point about which nothing else is known, a small
// part of each parameter's size.
func roughWidths(x []float64, bounds []Interval) []float64 {
	widths := make([]float64, len(x))
	for i, b := range bounds {
		widths[i] = min(1+math.Abs(x[i]), b.width()) / 100
	}
	return widths
}
