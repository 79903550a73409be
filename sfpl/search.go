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
	"github.com/darwinlab/darwinlab/internal/parallel"
)

var errNoFinitePoint = errors.New("sfpl: the cost was not finite at any point tried: " +
	"narrow Problem.Bounds, or give a point where it is as Options.Start")

// searchers is the number of descents that run at a time, in warm-up.
const searchers = 4

// spot is a point with its cost.
type spot struct {
	x    []float64
	cost float64
}

func byCost(a, b spot) int { return cmp.Compare(a.cost, b.cost) }

// search finds the modes, and points for the chains to start from.
func (w *warmUp) search() error {
	n, first := len(w.bounds), w.scouts[0]
	// Under a small budget, reaching a mode matters more than refining the map.
	allowed := max(w.budget/4, min(w.budget*3/4, 500*(n+1)))
	left := func() int {
		budget := allowed
		for _, t := range w.scouts {
			budget -= t.Evaluations
		}
		return budget
	}
	var given, random []spot
	err := first.guard(func() {
		given = first.startAt(w.opts.Start)
		budget := left() - widthsBudget(n)
		if given != nil {
			budget = min(budget, 256)
		}
		random = first.scatter(w.rng, min(64, budget/4), budget)
	})
	if err != nil {
		return err
	}
	if len(given)+len(random) == 0 {
		return errNoFinitePoint
	}
	// The best points go first. The rest stay in random order, since the
	// basin of a narrow mode need not look good from afar.
	best := slices.SortedStableFunc(slices.Values(random), byCost)
	w.starts = slices.Concat(given, best)
	queue := slices.Concat(w.starts[:min(searchers, len(w.starts))], random)

	for wave, fruitful := 0, true; len(queue) > 0 && (wave < 2 || fruitful || given == nil && allowed-left() < 400*(n+1)); wave++ {
		w.report("warm-up", 0, allowed-left())
		natural := 200 * (n + 1)
		allowance := min(natural, max(left()-min(2*widthsBudget(n)+n*(n+1), left()/2), 0)/searchers)
		if wave == 0 {
			allowance = min(allowance, max(left()-widthsBudget(n), 0)/searchers)
		} else if allowance < natural/10 {
			break
		}
		ends := make([]spot, min(searchers, len(queue)))
		err := parallel.For(len(ends), w.opts.Workers, func(k int) error {
			return w.scouts[k].guard(func() { ends[k] = w.scouts[k].descendToMode(queue[k], w.modes, allowance) })
		})
		if err != nil {
			return err
		}
		queue, fruitful = queue[len(ends):], false
		slices.SortStableFunc(ends, byCost)
		for _, end := range ends {
			if k := slices.IndexFunc(w.modes, func(m mode) bool { return m.covers(end.x, end.cost) }); k >= 0 {
				w.modes[k].foundAgain = true
				continue
			}
			// A mode this far above the best would need a vast volume to matter.
			if slices.ContainsFunc(w.modes, func(m mode) bool { return end.cost > m.cost+float64(15+2*n) }) ||
				w.modes != nil && left() < widthsBudget(n) {
				continue
			}
			if err := first.guard(func() { w.modes = append(w.modes, mode{spot: end, shape: first.shapeAt(end, left())}) }); err != nil {
				return err
			}
			fruitful = true
		}
	}
	for _, t := range w.scouts {
		w.WarmUp.add(t.tally)
	}
	w.modes, w.Rugged = heaviest(w.modes)
	w.setMap(mixture.Map{Mixture: mapOfModes(w.modes)}, nil)
	return nil
}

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
	shape      mixture.Student
	foundAgain bool
}

// covers reports whether a point is where the mode's normal expects it.
func (m mode) covers(x []float64, cost float64) bool {
	z := make([]float64, len(x))
	m.shape.Whiten(z, x)
	return floats.Dot(z, z) < float64(4+len(x)) && cost > m.cost-1
}

func (m mode) logMass() float64 { return m.shape.LogVolume() - m.cost }

// heaviest returns the few modes that matter, by falling mass, and whether
// there are likely to be more: some had to be left out, or several were found
// only once, as happens when many are still to be found.
func heaviest(modes []mode) (kept []mode, incomplete bool) {
	const (
		most                  = 8
		important, negligible = 3, 15 // in log mass below the heaviest
	)
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Compare(b.logMass(), a.logMass()) })
	foundOnce := 0
	for k, m := range modes {
		deficit := modes[0].logMass() - m.logMass()
		if k < most && deficit < negligible {
			kept = append(kept, m)
		}
		if deficit < important && !m.foundAgain {
			foundOnce++
		}
		incomplete = incomplete || foundOnce >= 3 || k >= most && deficit < important
	}
	return kept, incomplete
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
