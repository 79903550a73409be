package transport

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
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
	if !numeric.IsFinite(a + b) {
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
func within(knots []float64, j int, span box.Interval) box.Interval {
	return box.Interval{Min: max(knots[j], span.Min), Max: min(knots[j+1], span.Max)}
}

// integrate stores the conditional's mass in each cell, and reports success.
func (l *line) integrate(knots []float64, span box.Interval) bool {
	first := numeric.CellOf(knots, span.Min)
	masses := l.masses[first : numeric.CellOf(knots, span.Max)+1]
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
		masses[j] *= within(knots, first+j, span).Width()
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
func (l *line) tilt(cell box.Interval) float64 {
	k := min(max(sort.SearchFloat64s(l.nodes, (cell.Min+cell.Max)/2)-1, 0), len(l.nodes)-2)
	c, _ := l.interpolant(k)
	if fall := c.at(cell.Max) - c.at(cell.Min); math.Abs(fall) > 1e-9 {
		return min(max(fall, -20), 20)
	}
	return 1e-9
}

// draw inverts the conditional: u picks a cell, and v a place in it.
func (l *line) draw(knots []float64, span box.Interval, u, v float64) (j int, s float64) {
	j = numeric.PickCell(l.masses, u)
	cell := within(knots, j, span)
	fall := l.tilt(cell)
	return j, cell.Clamp(cell.Min - cell.Width()*math.Log1p(v*math.Expm1(-fall))/fall)
}

// logProb returns the conditional's log density at s, which lies in cell j.
func (l *line) logProb(knots []float64, span box.Interval, j int, s float64) float64 {
	if l.masses[j] == 0 || !span.Contains(s) {
		return math.Inf(-1)
	}
	cell := within(knots, j, span)
	fall := l.tilt(cell)
	return math.Log(l.masses[j]/cell.Width()*fall/-math.Expm1(-fall)) - fall*(s-cell.Min)/cell.Width()
}

// lineSpan is how far a line's nodes reach, in standard deviations.
const lineSpan = 6

// learnLine finds the conditional distribution along the line on which the
// covariance C regresses every parameter on parameter i, which is C·eᵢ. It adds
// that to i's marginal, and moves by it. For a normal target that conditional is
// the marginal itself.
//
// The conditional q comes from a few nodes, so it is not exact. Metropolis'
// rule corrects the move, and what the rule refuses corrects the marginal.
// Neither holds unless the nodes depend on the line alone, and not on the
// chain's place along it.
func (w *Walker) learnLine(i int) {
	x, knots := w.X[i], w.knots[i]
	floats.ScaleTo(w.direction, 1/w.covariance[i][i], w.covariance[i])
	// A normal's conditional on this line has its centre at the overall mean.
	centre, reach := w.Overall.Mean[i], lineSpan*math.Sqrt(w.covariance[i][i])
	inBox := box.Chord(w.Bounds, w.X, w.direction)
	span := box.Interval{Min: max(x+inBox.Min, centre-reach), Max: min(x+inBox.Max, centre+reach)}

	l, from := &w.line, numeric.CellOf(knots, x)
	l.masses = slices.Grow(l.masses[:0], len(knots)-1)[:len(knots)-1]
	clear(l.masses)
	refused := 1.0
	if w.probe(i, span) && l.integrate(knots, span) {
		to, y := l.draw(knots, span, w.Rng.Float64(), w.Rng.Float64())
		cost := w.CostAt(box.Along(w.trial, w.Bounds, w.X, y-x, w.direction))
		if ratio := w.Cost - cost + l.logProb(knots, span, from, x) - l.logProb(knots, span, to, y); ratio > math.Inf(-1) {
			refused = 1 - min(math.Exp(ratio), 1)
		}
		l.masses[to] -= refused
		if w.Rng.Float64() >= refused {
			w.moveTo(w.trial, cost)
		}
	}
	l.masses[from] += refused

	var probes [3]float64
	for k, quartile := range w.Quartiles[i] {
		probes[k] = floats.Sum(l.masses[:numeric.CellOf(knots, quartile)])
	}
	w.Sums[i].AddLine(l.masses, probes)
}

// probe evaluates the cost at five nodes, or eight to fill a batch, and then halves
// the most doubtful interval between them until the conditional is clear. It reports whether
// the line has any mass.
func (w *Walker) probe(i int, span box.Interval) bool {
	l := &w.line
	if !(span.Width() > 1e-9*max(math.Abs(span.Min), math.Abs(span.Max))) {
		return false
	}
	l.nodes = l.nodes[:0]
	shares := []float64{0.001, 0.35, 0.5, 0.65, 0.999}
	if w.Problem.NewBatch != nil {
		shares = []float64{0.001, 0.22, 0.35, 0.45, 0.55, 0.65, 0.78, 0.999}
	}
	for k, share := range shares {
		l.nodes = append(l.nodes, span.Min+share*span.Width())
		box.Along(w.Far.points[k], w.Bounds, w.X, l.nodes[k]-w.X[i], w.direction)
	}
	w.CostsAt(w.Far.costs, w.Far.points[:len(l.nodes)])
	l.costs = append(l.costs[:0], w.Far.costs[:len(l.nodes)]...)
	if math.IsInf(floats.Min(l.costs), 1) {
		return false
	}
	for len(l.nodes) < maxLineNodes {
		k, settled := l.mostDoubtful()
		if settled {
			break
		}
		s := (l.nodes[k] + l.nodes[k+1]) / 2
		cost := w.CostAt(box.Along(w.trial, w.Bounds, w.X, s-w.X[i], w.direction))
		l.nodes, l.costs = slices.Insert(l.nodes, k+1, s), slices.Insert(l.costs, k+1, cost)
	}
	return true
}
