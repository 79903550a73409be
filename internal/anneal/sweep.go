package anneal

import (
	"cmp"
	"math"
	"slices"
)

// node is a value on one axis, with its cost.
type node struct{ at, cost float64 }

// cool draws each parameter in turn from its conditional density exp(−V/D),
// from a fresh start and at a falling D, and ends with a sweep at D = 0.
func (s *Search) cool() Point {
	const nodes = 12
	p := s.restart()
	for _, heat := range []float64{1, 0.3} {
		for _, i := range s.rng.Perm(len(p.X)) {
			s.move(&p, i, s.draw(s.scan(p, i, nodes), heat))
		}
	}
	return s.quench(p, 2*nodes)
}

// draw picks a node with probability ∝ exp(−V/D). D is heat times the rise
// from the line's lowest cost to its lower quartile, so it needs no units.
func (s *Search) draw(line []node, heat float64) node {
	slices.SortStableFunc(line, func(a, b node) int { return cmp.Compare(a.cost, b.cost) })
	d := heat * (line[len(line)/4].cost - line[0].cost)
	if !(d < math.Inf(1)) {
		return line[0]
	}
	// Adding Gumbel noise and taking the lowest is a draw from that density.
	best, lowest := line[0], math.Inf(1)
	for _, n := range line {
		if noisy := n.cost + d*math.Log(s.rng.ExpFloat64()); noisy < lowest {
			best, lowest = n, noisy
		}
	}
	return best
}

// sweepBest looks along every axis through the best point, more finely as
// time goes on.
func (s *Search) sweepBest() Point {
	s.sweeps++
	return s.quench(Point{slices.Clone(s.Best.X), s.Best.Cost}, 24*min(s.sweeps, 8))
}

// quench moves each parameter in turn to the lowest point on its axis, which
// solves a separable problem outright if the nodes see every dip.
func (s *Search) quench(p Point, nodes int) Point {
	for _, i := range s.rng.Perm(len(p.X)) {
		line := s.scan(p, i, nodes)
		best := node{p.X[i], p.Cost}
		for _, k := range dips(line, nodes/6) {
			if n := s.deepen(p, i, line, k, best.cost); n.cost < best.cost {
				best = n
			}
		}
		s.move(&p, i, best)
	}
	return p
}

// scan returns p and a randomly shifted grid on its i-th axis, in order.
func (s *Search) scan(p Point, i, nodes int) []node {
	values, shift := make([]float64, nodes), s.rng.Float64()
	for k := range values {
		values[k] = s.place(i, (float64(k)+shift)/float64(nodes))
	}
	line := append(s.along(p, i, values...), node{p.X[i], p.Cost})
	slices.SortStableFunc(line, func(a, b node) int { return cmp.Compare(a.at, b.at) })
	return line
}

// dips returns the indices of the lowest few nodes that are below their neighbours.
func dips(line []node, few int) []int {
	var found []int
	for k, n := range line {
		if (k == 0 || n.cost < line[k-1].cost) && (k == len(line)-1 || n.cost <= line[k+1].cost) {
			found = append(found, k)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(line[a].cost, line[b].cost) })
	return found[:min(len(found), few)]
}

// deepen follows the dip at line[k] down by fitting parabolas, for as long as
// it might go below the cost to beat.
func (s *Search) deepen(p Point, i int, line []node, k int, beat float64) node {
	mid := line[k]
	if k == 0 || k == len(line)-1 {
		return mid
	}
	left, right := line[k-1], line[k+1]
	for range 5 {
		l, r := mid.at-left.at, right.at-mid.at
		fall, rise := (left.cost-mid.cost)/l, (right.cost-mid.cost)/r
		offset := (fall*r - rise*l) / (2 * (fall + rise))
		if !(math.Abs(offset) > 1e-3*(l+r)) {
			break
		}
		trial := s.along(p, i, mid.at+offset)[0]
		gain := math.Abs(mid.cost - trial.cost)
		switch {
		case trial.cost < mid.cost && offset < 0:
			mid, right = trial, mid
		case trial.cost < mid.cost:
			left, mid = mid, trial
		case offset < 0:
			left = trial
		default:
			right = trial
		}
		if mid.cost-3*gain > beat {
			break
		}
	}
	return mid
}

// along evaluates p with its i-th parameter set to each of values.
func (s *Search) along(p Point, i int, values ...float64) []node {
	costs := make([]float64, len(values))
	if s.obj.Axis == nil {
		points := make([][]float64, len(values))
		for k, v := range values {
			points[k] = slices.Clone(p.X)
			points[k][i] = v
		}
		s.costs(costs, points)
	} else if n := s.afford(costs); n > 0 {
		s.obj.Axis(costs[:n], p.X, i, values[:n])
	}
	line := make([]node, len(values), len(values)+1)
	for k, v := range values {
		line[k] = node{v, costs[k]}
	}
	return line
}

func (s *Search) move(p *Point, i int, to node) {
	if to.at == p.X[i] {
		return
	}
	p.X[i], p.Cost = to.at, to.cost
	if s.obj.Axis != nil {
		// Axis may round differently, and differences would magnify that.
		*p = s.point(p.X)
	}
}
