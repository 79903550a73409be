package modesearch

import (
	"cmp"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// A density need have no finite peak. That of a centred hierarchy grows without
// limit as its scale falls to 0, in a neck that holds no probability. A descent
// that ends there is replaced by the point on its way that holds the most.

// fellToWall reports whether some parameter ended far closer to a wall than it had been.
func fellToWall(bounds []box.Interval, path []target.Point, end []float64) bool {
	const closer = 100
	for i, b := range bounds {
		gap := func(x []float64) float64 { return min(x[i]-b.Min, b.Max-x[i]) }
		if slices.ContainsFunc(path, func(p target.Point) bool { return gap(p.X) > closer*gap(end) }) {
			return true
		}
	}
	return false
}

// beforeCollapse returns the end of a descent's path, unless an earlier point
// has far more mass around it. It looks at a few points, and then between the best's neighbours.
func beforeCollapse(t *target.Target, path []target.Point, budget int) target.Point {
	const looks, farMore = 6, 4
	budget += t.Evaluations
	masses, last := map[int]float64{}, len(path)-1
	mass := func(k int) float64 {
		if _, seen := masses[k]; !seen {
			masses[k] = math.Inf(-1)
			if t.Evaluations+WidthsBudget(len(t.Bounds)) <= budget {
				masses[k] = logMassAround(t, path[k])
			}
		}
		return masses[k]
	}
	best, atEnd := last, mass(last)
	for from, to := 0, last; ; {
		stride := (to-from)/looks + 1
		for k := from; k <= to; k += stride {
			// Far down the neck, no point has a mass that can be measured.
			if mass(k) > mass(best) || k == 0 && math.IsInf(atEnd, -1) {
				best = k
			}
		}
		if stride == 1 {
			break
		}
		from, to = max(best-stride+1, 0), min(best+stride-1, last)
	}
	if mass(best) > atEnd+farMore {
		return path[best]
	}
	return path[last]
}

// logMassAround returns the log of the density at p times the target's widths
// along the axes there, or −Inf if one is too small for a float64 to show.
func logMassAround(t *target.Target, p target.Point) float64 {
	logMass, axis := -p.Cost, make([]float64, len(p.X))
	for i, b := range t.Bounds {
		step := min(b.Width()/1000, 1+math.Abs(p.X[i]))
		axis[i] = step
		ahead := width(t, p, axis, 1)
		axis[i] = -step
		across := step * (ahead + width(t, p, axis, cmp.Or(ahead, 1)))
		if across < 1e-11*math.Abs(p.X[i])+1e-30 {
			return math.Inf(-1)
		}
		logMass, axis[i] = logMass+math.Log(across), 0
	}
	return logMass
}
