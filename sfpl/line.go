package sfpl

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

const (
	maxLineNodes = 32
	// lineTolerance is the share of the conditional's mass that may be misplaced.
	lineTolerance = 0.02
)

// line holds the cost along one line, as a function of the parameter learned there.
type line struct {
	nodes, costs []float64
	masses       []float64 // of the interpolated density, by the marginal's cells
}

// cubic is a polynomial in Newton's form on the first three of four nodes.
type cubic struct {
	nodes [3]float64
	terms [4]float64
}

func (c *cubic) at(s float64) float64 {
	return c.terms[0] + (s-c.nodes[0])*(c.terms[1]+(s-c.nodes[1])*(c.terms[2]+(s-c.nodes[2])*c.terms[3]))
}

// interpolant returns the cost between nodes k and k+1, and an estimate of
// its error. It is the cubic through the nearest nodes where that can be
// trusted, and else a straight line.
func (l *line) interpolant(k int) (c cubic, doubt float64) {
	first := min(max(k-1, 0), len(l.nodes)-4)
	s, v := l.nodes[first:first+4], [4]float64(l.costs[first:first+4])
	for order := 1; order < 4; order++ {
		for j := 3; j >= order; j-- {
			v[j] = (v[j] - v[j-1]) / (s[j] - s[j-order])
		}
	}
	width := l.nodes[k+1] - l.nodes[k]
	if doubt = math.Abs(v[3]) * width * width * (s[3] - s[0]) / 8; doubt < 2 {
		return cubic{[3]float64(s), v}, doubt
	}
	a, b := l.costs[k], l.costs[k+1]
	if !isFinite(a + b) {
		return cubic{terms: [4]float64{min(a, b)}}, 2
	}
	return cubic{[3]float64{l.nodes[k]}, [4]float64{a, (b - a) / width}}, 2
}

// mostDoubtful returns the interval in which most mass may be misplaced, and
// whether all intervals together are within the tolerance.
func (l *line) mostDoubtful() (worst int, settled bool) {
	var lows, middles, doubts [maxLineNodes]float64
	n := len(l.nodes) - 1
	for k := range n {
		var c cubic
		c, doubts[k] = l.interpolant(k)
		middles[k] = c.at((l.nodes[k] + l.nodes[k+1]) / 2)
		lows[k] = min(l.costs[k], l.costs[k+1], middles[k])
	}
	lowest := floats.Min(lows[:n])
	var total, misplaced, most float64
	for k := range n {
		// A convex cost puts an interval's mass between these two guesses.
		mass := (l.nodes[k+1] - l.nodes[k]) * (math.Exp(lowest-lows[k]) + 3*math.Exp(lowest-middles[k])) / 4
		total += mass
		mass *= min(doubts[k], 1)
		if misplaced += mass; mass > most {
			worst, most = k, mass
		}
	}
	return worst, misplaced <= lineTolerance*total
}

// within returns the part of cell j that lies in the span.
func within(knots []float64, j int, span Interval) Interval {
	return Interval{max(knots[j], span.Min), min(knots[j+1], span.Max)}
}

// integrate stores the conditional's mass in each cell, and reports success.
func (l *line) integrate(knots []float64, span Interval) bool {
	first := cellOf(knots, span.Min)
	masses := l.masses[first : cellOf(knots, span.Max)+1]
	k := 0
	c, _ := l.interpolant(k)
	for j := range masses {
		cell := within(knots, first+j, span)
		s := (cell.Min + cell.Max) / 2
		for k < len(l.nodes)-2 && s > l.nodes[k+1] {
			k++
			c, _ = l.interpolant(k)
		}
		masses[j] = -c.at(s)
	}
	floats.AddConst(-floats.Max(masses), masses)
	kernel.Exp(masses, masses)
	for j := range masses {
		masses[j] *= within(knots, first+j, span).width()
	}
	total := floats.Sum(masses)
	if !(total > 0) {
		clear(masses)
		return false
	}
	floats.Scale(1/total, masses)
	return true
}

// tilt returns the fall of the log density across a cell, within which the
// conditional is exponential.
func (l *line) tilt(cell Interval) float64 {
	k := min(max(sort.SearchFloat64s(l.nodes, (cell.Min+cell.Max)/2)-1, 0), len(l.nodes)-2)
	c, _ := l.interpolant(k)
	if fall := c.at(cell.Max) - c.at(cell.Min); math.Abs(fall) > 1e-9 {
		return min(max(fall, -20), 20)
	}
	return 1e-9
}

// draw inverts the conditional: u picks a cell, and v a place in it.
func (l *line) draw(knots []float64, span Interval, u, v float64) (j int, s float64) {
	j = pickCell(l.masses, u)
	cell := within(knots, j, span)
	fall := l.tilt(cell)
	return j, cell.clamp(cell.Min - cell.width()*math.Log1p(v*math.Expm1(-fall))/fall)
}

// logProb returns the conditional's log density at s, which lies in cell j.
func (l *line) logProb(knots []float64, span Interval, j int, s float64) float64 {
	if l.masses[j] == 0 || !span.contains(s) {
		return math.Inf(-1)
	}
	cell := within(knots, j, span)
	fall := l.tilt(cell)
	return math.Log(l.masses[j]/cell.width()*fall/-math.Expm1(-fall)) - fall*(s-cell.Min)/cell.width()
}
