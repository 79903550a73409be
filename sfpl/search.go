package sfpl

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/descent"
	"github.com/darwinlab/darwinlab/internal/mixture"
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
// find within a budget. Where such points are rare it settles for fewer.
func (t *target) scatter(rng *rand.Rand, count, budget int) []spot {
	var found []spot
	for tried := 0; len(found) < count && tried < budget && (found == nil || tried < 20*count); {
		points := matrix(min(count-len(found), budget-tried), len(t.free))
		for _, x := range points {
			for i, b := range t.bounds {
				x[i] = b.clamp(b.Min + rng.Float64()*b.width())
			}
		}
		costs := make([]float64, len(points))
		t.costs(costs, points)
		tried += len(points)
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

// descendToMode follows the cost down from a start. It gives up on reaching
// a known mode, since the rest of the way would tell nothing new.
func (t *target) descendToMode(start spot, known []mode, budget int) spot {
	objective := descent.Objective{Costs: t.costs}
	if t.problem.Gradient != nil {
		objective.Gradient = t.gradient
	}
	for _, b := range t.bounds {
		objective.Lower, objective.Upper = append(objective.Lower, b.Min), append(objective.Upper, b.Max)
	}
	seen := func(x []float64, cost float64) bool {
		return slices.ContainsFunc(known, func(m mode) bool { return m.covers(x, cost) })
	}
	r := descent.Minimize(objective, start.x, start.cost, descent.Settings{MaxEvaluations: budget, Tolerance: 1e-3, Stop: seen})
	return spot{r.X, r.Cost}
}

// mode is a local minimum of the cost with the normal that fits it.
type mode struct {
	spot
	shape mixture.Student
}

// covers reports whether a point is where the mode's normal expects it.
func (m mode) covers(x []float64, cost float64) bool {
	z := make([]float64, len(x))
	m.shape.Whiten(z, x)
	return floats.Dot(z, z) < float64(4+len(x)) && cost > m.cost-1
}

func (m mode) logMass() float64 { return m.shape.LogVolume() - m.cost }

// heaviest returns the few modes that matter, by falling mass.
func heaviest(modes []mode) []mode {
	const (
		most       = 8
		negligible = 15 // in log mass
	)
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Compare(b.logMass(), a.logMass()) })
	least := modes[0].logMass() - negligible
	return slices.DeleteFunc(modes[:min(len(modes), most)], func(m mode) bool { return m.logMass() < least })
}

// mapOfModes weighs the heaviest modes by the mass of their normals. It
// flattens the weights, since a normal can misjudge a mass badly.
func mapOfModes(modes []mode) mixture.Mixture {
	m := make(mixture.Mixture, len(modes))
	var total float64
	for k, mode := range modes {
		m[k] = mode.shape
		m[k].Weight = math.Exp((mode.logMass() - modes[0].logMass()) / 2)
		total += m[k].Weight
	}
	for k := range m {
		m[k].Weight /= total
	}
	return m
}
