// Package anneal searches a box for the global minimum of a cost.
//
// Several kinds of search take turns, each ending in a local descent. Each
// gets an equal share of the evaluations, and a turn that lowers the best cost
// is free, so the kind that suits the problem soon does most of the work.
//
//   - Drawing each parameter in turn from its conditional, as D falls to 0, suits
//     rugged, nearly separable costs. That is Berrones' proposal.
//   - The lowest point on each axis through the best point, on ever finer grids, suits
//     the same with narrow trenches.
//   - A random point, spread over values or over orders of magnitude, suits least
//     squares in a wide box.
//   - A hop from a good minimum, at random or by the gap between two others, suits
//     minima that lie in clusters.
//   - A Gaussian cloud that shrinks from the whole box (CMA-ES), larger each time,
//     suits ripples that lie across the axes.
//   - A small cloud from the best point suits kinks, steps and curved edges.
//
// Clouds are left out above 100 parameters, and the searches along axes above 2,000. A
// descent stops early if it is heading for a worse minimum than the best. With a
// gradient and more than 128 parameters it is L-BFGS.
package anneal

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/internal/descent"
)

// Objective is a cost on a box.
type Objective struct {
	descent.Objective
	// Axis, if set, stores in costs[k] the cost of x with x[axis] set to
	// values[k], more cheaply than Costs would.
	Axis func(costs, x []float64, axis int, values []float64)
}

// Point is a place in the box with its cost.
type Point struct {
	X    []float64
	Cost float64
}

// Search is one global search. Its exported fields are up to date even if the
// objective panics.
type Search struct {
	// Best is the lowest point evaluated. Its X is nil until a cost is finite.
	Best Point
	// Hits counts the independent starts that ended at the best cost.
	Hits int
	// Loose marks the parameters in which points of the best cost differ.
	Loose []bool

	obj         Objective
	rng         *rand.Rand
	budget      int
	evaluations int

	// from and to are the part of the box that is searched: all of it, unless an axis is open.
	from, to []float64

	minima       []Point // the best distinct local minima, lowest first
	lowestRandom float64 // sets the scale of costs near zero
	sweeps       int     // from the best point, so far
	cmaRuns      int
}

// New returns a search that will make at most budget evaluations.
func New(obj Objective, budget int, seed uint64) *Search {
	return &Search{
		Best:         Point{Cost: math.Inf(1)},
		Loose:        make([]bool, len(obj.Lower)),
		obj:          obj,
		from:         slices.Clone(obj.Lower),
		to:           slices.Clone(obj.Upper),
		rng:          rand.New(rand.NewPCG(seed, 0x5eed)),
		budget:       budget,
		lowestRandom: math.Inf(1),
	}
}

// vastWidth is that of a box whose bounds say nothing of the parameters' size.
const vastWidth = 1e7

func (s *Search) spent() bool { return s.evaluations >= s.budget }

// resolution is the difference below which two low costs count as the same.
func (s *Search) resolution() float64 {
	r := 1e-10 * math.Abs(s.Best.Cost)
	if drop := s.lowestRandom - s.Best.Cost; drop < math.Inf(1) {
		if s.obj.Widest() > vastWidth {
			// Random points tell nothing of the costs near the minimum here.
			drop = min(drop, 1+math.Abs(s.Best.Cost))
		}
		r += 1e-14 * drop
	}
	return r
}

// costs evaluates the points that the budget allows, and gives the rest +Inf.
func (s *Search) costs(costs []float64, points [][]float64) {
	n := s.afford(costs[:len(points)])
	s.obj.Costs(costs[:n], points[:n])
	for k, cost := range costs[:n] {
		if cost < s.Best.Cost {
			s.Best = Point{slices.Clone(points[k]), cost}
		}
	}
}

// afford charges for as many of costs as it can, and sets the rest to +Inf.
func (s *Search) afford(costs []float64) int {
	n := min(len(costs), s.budget-s.evaluations)
	s.evaluations += n
	for k := n; k < len(costs); k++ {
		costs[k] = math.Inf(1)
	}
	return n
}

func (s *Search) point(x []float64) Point { return s.lowest([][]float64{x}) }

func (s *Search) lowest(points [][]float64) Point {
	costs := make([]float64, len(points))
	s.costs(costs, points)
	k := slices.Index(costs, slices.Min(costs))
	return Point{points[k], costs[k]}
}

// polish descends from p, and remembers where that ends. A descent that is
// heading for a worse minimum than the best is cut short.
func (s *Search) polish(p Point) Point {
	if math.IsInf(p.Cost, 1) || len(s.minima) > 0 && p.Cost == s.minima[0].Cost {
		return p
	}
	obj := s.obj.Objective
	obj.Costs = s.costs
	if obj.Gradient != nil {
		obj.Gradient = func(grad, x []float64) {
			s.evaluations++
			s.obj.Gradient(grad, x)
		}
	}
	settings := descent.Settings{MaxEvaluations: s.budget - s.evaluations}
	if len(s.minima) > 0 {
		settings.Record, settings.Shortfall = s.minima[0].Cost, 1
	}
	r := descent.Minimize(obj, p.X, p.Cost, settings)
	p = Point{r.X, r.Cost}
	s.remember(p)
	return p
}

// remember files p among the minima, in place of any worse one at its spot.
func (s *Search) remember(p Point) {
	const keep = 24
	s.minima = append(s.minima, p)
	for k, m := range s.minima[:len(s.minima)-1] {
		if s.distance(m.X, p.X) < 1e-3 {
			if p.Cost < m.Cost {
				s.minima[k] = p
			}
			s.minima = s.minima[:len(s.minima)-1]
			break
		}
	}
	slices.SortStableFunc(s.minima, byCost)
	s.minima = s.minima[:min(len(s.minima), keep)]
}

func byCost(a, b Point) int { return cmp.Compare(a.Cost, b.Cost) }

// follow sets the search on each open axis to a few times the size of x, around it.
func (s *Search) follow(x []float64) {
	for i, v := range x {
		if reach := 4 * (1 + math.Abs(v)); s.obj.IsOpen(i) {
			s.from[i], s.to[i] = max(v-reach, s.obj.Lower[i]), min(v+reach, s.obj.Upper[i])
		}
	}
}

func (s *Search) width(i int) float64 { return s.to[i] - s.from[i] }

// distance is Euclidean, in widths of the box.
func (s *Search) distance(a, b []float64) (d float64) {
	for i := range a {
		gap := (a[i] - b[i]) / s.width(i)
		d += gap * gap
	}
	return math.Sqrt(d)
}

// place returns the value a part u of the way along axis i, mirrored in the
// walls if u is outside [0, 1].
func (s *Search) place(i int, u float64) float64 {
	return min(s.from[i]+mirror(u)*s.width(i), s.to[i])
}

// part is the inverse of place.
func (s *Search) part(i int, x float64) float64 { return (x - s.from[i]) / s.width(i) }

func mirror(u float64) float64 { return math.Abs(u - 2*math.Round(u/2)) }
