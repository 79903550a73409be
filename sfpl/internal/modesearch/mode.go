package modesearch

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

const (
	// NegligibleLogMass is how far a mode's log mass may lie below the heaviest's, and be kept.
	NegligibleLogMass = 15
	// importantLogMass is the same for a mode that matters.
	importantLogMass = 3
)

// Mode is a local minimum of the cost with the normal that fits it: its
// Laplace approximation.
type Mode struct {
	target.Point
	Shape      mixture.Student
	foundAgain bool
}

// covers reports whether a point is where the mode's normal expects it.
func (m Mode) covers(x []float64, cost float64) bool {
	limit := float64(4 + len(x))
	return cost > m.Cost-1 && m.Shape.SquaredDistance(x, limit) < limit
}

func (m Mode) logMass() float64 { return m.Shape.LogVolume() - m.Cost }

// surroundings returns points where another mode may well be. The first is the
// mode's mirror image in the origin. Half of the rest lie about the origin, in
// boxes such as a user would draw who knew the parameters' sizes. The others lie
// about the mode, from 2 to 16 times as far out as its own draws.
func (m Mode) surroundings(count int, bounds []box.Interval, rng *rand.Rand) [][]float64 {
	points, widths := numeric.Matrix(count, len(m.X)), m.Shape.Widths()
	for k, x := range points {
		switch {
		case k == 0:
			floats.ScaleTo(x, -1, m.X)
		case k%2 == 0:
			reach := 1 + 2*rng.Float64()
			for i := range x {
				x[i] = reach * max(math.Abs(m.X[i]), 3*widths[i]) * (2*rng.Float64() - 1)
			}
		default:
			squares := kernel.Normals(x, rng.Uint64())
			floats.Scale(math.Exp2(1+3*rng.Float64())*math.Sqrt(float64(len(x)+1)/squares), x)
			m.Shape.Colour(x)
		}
		for i, b := range bounds {
			if !b.Contains(x[i]) {
				x[i] = b.Clamp(m.X[i] + rng.Float64()*(b.Clamp(x[i])-m.X[i]))
			}
		}
	}
	return points
}

// CountImportant returns the number of modes that are nearly as heavy as the heaviest.
func CountImportant(modes []Mode) (count int) {
	heaviest := math.Inf(-1)
	for _, m := range modes {
		heaviest = max(heaviest, m.logMass())
	}
	for _, m := range modes {
		if heaviest-m.logMass() < importantLogMass {
			count++
		}
	}
	return count
}

// heaviest returns the few modes that matter, by falling mass, and whether
// there are likely to be more: some had to be left out, or several were found
// only once, as happens when many are still to be found (Good 1953).
func heaviest(modes []Mode) (kept []Mode, incomplete bool) {
	const most, manyFoundOnce = 8, 3
	slices.SortStableFunc(modes, func(a, b Mode) int { return cmp.Compare(b.logMass(), a.logMass()) })
	foundOnce := 0
	for k, m := range modes {
		deficit := modes[0].logMass() - m.logMass()
		if k == 0 || k < most && deficit < NegligibleLogMass {
			kept = append(kept, m)
		}
		if deficit < importantLogMass && !m.foundAgain {
			foundOnce++
		}
		incomplete = incomplete || foundOnce >= manyFoundOnce || k >= most && deficit < importantLogMass
	}
	return kept, incomplete
}

// MapOfModes weighs the heaviest modes by the mass of their normals. It
// flattens the weights, since a normal can misjudge a mass badly.
func MapOfModes(modes []Mode) mixture.Mixture {
	m := make(mixture.Mixture, len(modes))
	var total float64
	for k, mode := range modes {
		m[k] = mode.Shape
		m[k].Weight = math.Exp((mode.logMass() - modes[0].logMass()) / 2)
		total += m[k].Weight
	}
	for k := range m {
		m[k].Weight /= total
	}
	return m
}

// separate returns the modes that a ridge in the cost, of more than lowRidge, parts from all heavier ones.
// Descents that a cliff of +Inf stops end at many places in one basin. Modes that
// the budget cannot test count as separate.
func separate(t *target.Target, modes []Mode, lowRidge float64, budget int) (kept []Mode) {
	shares, x := [...]float64{0.5, 0.25, 0.75}, make([]float64, len(t.Bounds))
	for _, m := range modes {
		joined := slices.IndexFunc(kept, func(heavier Mode) bool {
			direction := floats.SubTo(make([]float64, len(x)), heavier.X, m.X)
			return t.Evaluations+len(shares) <= budget && !slices.ContainsFunc(shares[:], func(share float64) bool {
				return t.CostAt(box.Along(x, t.Bounds, m.X, share, direction)) > max(m.Cost, heavier.Cost)+lowRidge
			})
		})
		if joined < 0 {
			kept = append(kept, m)
		} else {
			kept[joined].foundAgain = true
		}
	}
	return kept
}
