package sfpl

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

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
func (w *walker) learnLine(i int) {
	x, knots := w.X[i], w.knots[i]
	floats.ScaleTo(w.direction, 1/w.covariance[i][i], w.covariance[i])
	// A normal's conditional on this line has its centre at the overall mean.
	centre, reach := w.Overall.Mean[i], lineSpan*math.Sqrt(w.covariance[i][i])
	inBox := chord(w.bounds, w.X, w.direction)
	span := Interval{max(x+inBox.Min, centre-reach), min(x+inBox.Max, centre+reach)}

	l, from := &w.line, cellOf(knots, x)
	l.masses = resized(l.masses, len(knots)-1)
	clear(l.masses)
	refused := 1.0
	if w.probe(i, span) && l.integrate(knots, span) {
		to, y := l.draw(knots, span, w.rng.Float64(), w.rng.Float64())
		cost := w.cost(along(w.trial, w.bounds, w.X, y-x, w.direction))
		if ratio := w.Cost - cost + l.logProb(knots, span, from, x) - l.logProb(knots, span, to, y); ratio > math.Inf(-1) {
			refused = 1 - min(math.Exp(ratio), 1)
		}
		l.masses[to] -= refused
		if w.rng.Float64() >= refused {
			w.moveTo(w.trial, cost)
		}
	}
	l.masses[from] += refused

	var probes [3]float64
	for k, quartile := range w.Quartiles[i] {
		probes[k] = floats.Sum(l.masses[:cellOf(knots, quartile)])
	}
	w.Sums[i].addLine(l.masses, probes)
}

// probe evaluates the cost at five nodes, and then halves the most doubtful
// interval between them until the conditional is clear. It reports whether
// the line has any mass.
func (w *walker) probe(i int, span Interval) bool {
	l := &w.line
	if !(span.width() > 1e-9*max(math.Abs(span.Min), math.Abs(span.Max))) {
		return false
	}
	l.nodes = l.nodes[:0]
	for k, share := range [...]float64{0.001, 0.35, 0.5, 0.65, 0.999} {
		l.nodes = append(l.nodes, span.Min+share*span.width())
		along(w.far.points[k], w.bounds, w.X, l.nodes[k]-w.X[i], w.direction)
	}
	w.costs(w.far.costs, w.far.points[:len(l.nodes)])
	l.costs = append(l.costs[:0], w.far.costs[:len(l.nodes)]...)
	if math.IsInf(floats.Min(l.costs), 1) {
		return false
	}
	for len(l.nodes) < maxLineNodes {
		k, settled := l.mostDoubtful()
		if settled {
			break
		}
		s := (l.nodes[k] + l.nodes[k+1]) / 2
		cost := w.cost(along(w.trial, w.bounds, w.X, s-w.X[i], w.direction))
		l.nodes, l.costs = slices.Insert(l.nodes, k+1, s), slices.Insert(l.costs, k+1, cost)
	}
	return true
}
