// Package filter follows a population's hidden state through its observations,
// with a second-order extended Kalman filter. It holds the likelihood, the
// smoother and the simulator, which all take the step that package model gives.
// Everything here is in standard units.
//
// The predicted mean is right to second order: E z = z·(1 + Var(ln z)/2), and E θ² = θ²
// + Var θ. The covariance is right to first order, and ln x also gains Σᵢⱼ
// Cov(θᵢ,θⱼ)²/(2wᵢ²wⱼ²), the rest of the variance of selection's cost. Without that
// term, a poorly measured trait near its optimum gives the likelihood false peaks.
//
// The state starts at the first row, with that row's measurement variance, and the row
// is not scored. A value that is missing there has the variable's variance over the
// series. Given the shared parameters and the year effects, sites are independent, so
// the cost is linear in their number.
package filter

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// belief is a normal distribution of the state, as expressions.
type belief struct {
	mean       []expr.Node
	covariance [][]expr.Node
}

// beliefSize returns the number of values in a belief about n components.
func beliefSize(n int) int { return n + n*(n+1)/2 }

// triangle returns the index of element (i, j) of a symmetric matrix that is
// held as its lower triangle, by rows.
func triangle(i, j int) int { return max(i, j)*(max(i, j)+1)/2 + min(i, j) }

// flat returns the mean, and then the covariance's lower triangle.
func (b belief) flat() []expr.Node {
	values := slices.Clone(b.mean)
	for i, row := range b.covariance {
		values = append(values, row[:i+1]...)
	}
	return values
}

// beliefOf is the inverse of flat.
func beliefOf(n int, values []expr.Node) belief {
	return belief{slices.Clone(values[:n]), symmetric(n, func(i, j int) expr.Node { return values[n+triangle(i, j)] })}
}

// symmetric builds a matrix from its elements with j ≤ i.
func symmetric(n int, element func(i, j int) expr.Node) [][]expr.Node {
	m := make([][]expr.Node, n)
	for i := range m {
		m[i] = make([]expr.Node, n)
		for j := range i + 1 {
			m[i][j] = element(i, j)
			m[j][i] = m[i][j]
		}
	}
	return m
}

// timesTranspose returns A·Bᵀ.
func timesTranspose(a, b [][]expr.Node) [][]expr.Node {
	product := make([][]expr.Node, len(a))
	for i, row := range a {
		for _, other := range b {
			product[i] = append(product[i], model.Dot(row, other))
		}
	}
	return product
}

// predict moves a belief with mean m and covariance P on by one step f, and
// returns the step's Jacobian J too. With Hᵢ the Hessian of fᵢ and Q the process noise,
//
//	mᵢ′ = fᵢ(m) + tr(Hᵢ·P)/2      P′ = J·P·Jᵀ + Q
//
// as in the truncated second-order filter (Jazwinski 1970, section 9.3).
//
// The variance of ln density also gains tr(S·P·S·P)/2, where S is the Hessian of
// log fitness without crowding. That is the variance of selection's cost that
// its tangent misses. Without it, a trait that is uncertain about its optimum
// would seem to leave density certain, and the likelihood would grow false peaks.
func predict(p model.Population, b belief, in []expr.Node) (next belief, jacobian [][]expr.Node) {
	g, n := in[0].Graph(), len(b.mean)
	state, atMean := make([]expr.Node, n), map[expr.Node]expr.Node{}
	for i, mean := range b.mean {
		state[i] = g.Variable()
		atMean[state[i]] = mean
	}
	t := p.Step(state, in)
	hessian := func(f expr.Node) [][]expr.Node {
		return symmetric(n, func(i, j int) expr.Node { return g.Derivative(g.Derivative(f, state[j]), state[i]) })
	}

	// slopes[j] holds the forces' derivatives by component j.
	expected, slopes := slices.Clone(t.Forces), make([][]expr.Node, n)
	for _, force := range t.Forces {
		for j, by := range state {
			slopes[j] = append(slopes[j], g.Derivative(force, by))
		}
	}
	if p.Curved() {
		for i, curvature := range g.Curvatures(t.Forces, state, b.covariance) {
			expected[i] = expected[i].Add(curvature.Scale(0.5))
		}
	}
	jacobian = timesTranspose(t.Response, slopes)
	for i, change := range model.Respond(t.Response, expected) {
		next.mean, jacobian[i][i] = append(next.mean, state[i].Add(change)), jacobian[i][i].Shift(1)
	}
	jacobian = slices.Collect(slices.Chunk(g.Regroup(g.Substitute(slices.Concat(jacobian...), atMean)), n))
	spread := timesTranspose(jacobian, b.covariance)
	next.covariance = symmetric(n, func(i, j int) expr.Node {
		covariance := model.Dot(spread[i], jacobian[j]).Add(model.Dot(t.Shocks[i], t.Shocks[j]))
		if i == j {
			covariance = covariance.Add(quadraticVariance(hessian(t.Sparse[i]), b.covariance))
		}
		return covariance
	})
	// Chance births and deaths leave the mean of x as it is, so they lower that of ln x.
	for _, density := range p.Densities() {
		chance := p.Demography(density, next.mean[density])
		next.mean[density], next.covariance[density][density] = next.mean[density].Sub(chance.Scale(0.5)), next.covariance[density][density].Add(chance)
	}

	return beliefOf(n, g.Substitute(next.flat(), atMean)), jacobian
}

// quadraticVariance returns tr(S·P·S·P)/2. An element of S that is not finite,
// as a user's formula may have at zero density, counts as 0.
func quadraticVariance(s, p [][]expr.Node) expr.Node {
	g := s[0][0].Graph()
	product := timesTranspose(symmetric(len(s), func(i, j int) expr.Node { return finiteOr(s[i][j], 0) }), p)
	sum := g.Const(0)
	for i, row := range product {
		sum = sum.Add(row[i].Square().Scale(0.5))
		for j := range i {
			sum = sum.Add(row[j].Mul(product[j][i]))
		}
	}
	return sum
}

// finiteOr returns x, or the given value where x is infinite or NaN.
func finiteOr(x expr.Node, otherwise float64) expr.Node {
	g := x.Graph()
	return expr.Where(x.Abs().Less(g.Const(math.Inf(1))), x, g.Const(otherwise))
}

// row holds one row of observations. Where seen is 0, the value is ignored.
type row struct {
	values, noise, seen []expr.Node
}

// update is what the measurement of one variable did to a belief.
type update struct {
	gain []expr.Node
	// innovation is the value less its prediction, and precision is one over
	// the variance predicted for that. Both are 0 for a missing value.
	innovation, precision expr.Node
}

// observe conditions a belief on the variables of a row in turn, by Kalman's
// update. It returns minus the log density of the row too.
func observe(p model.Population, b belief, in []expr.Node, r row) (next belief, updates []update, cost expr.Node) {
	// Variances are multiplied in groups that cannot underflow, to save logarithms.
	const group = 4
	g, n := in[0].Graph(), len(b.mean)
	zero, one := g.Const(0), g.Const(1)
	offsets, errors := p.Expect(p.Zeros(n), in)
	cost, product := zero, one
	for v, seen := range r.seen {
		column, noise := b.covariance[v], errors[v].Add(r.noise[v])
		variance := expr.Where(seen, column[v].Add(noise), one)
		u := update{innovation: r.values[v].Sub(offsets[v]).Sub(b.mean[v]).Mul(seen), precision: variance.Inverse().Mul(seen)}
		next = belief{}
		for i, c := range column {
			u.gain = append(u.gain, c.Mul(u.precision))
			next.mean = append(next.mean, b.mean[i].Add(u.gain[i].Mul(u.innovation)))
		}
		// This form of the observed row does not cancel when the noise is small.
		kept := expr.Where(seen, noise.Mul(u.precision), one)
		next.covariance = symmetric(n, func(i, j int) expr.Node {
			if i == v || j == v {
				return b.covariance[i][j].Mul(kept)
			}
			return b.covariance[i][j].Sub(u.gain[i].Mul(column[j]))
		})
		b, updates = next, append(updates, u)
		cost, product = cost.Add(u.innovation.Square().Mul(u.precision)).Add(seen.Scale(draws.LogTwoPi)), product.Mul(variance.Max(zero))
		if v%group == group-1 || v == len(r.seen)-1 {
			cost, product = cost.Add(product.Log()), one
		}
	}
	return b, updates, cost.Scale(0.5)
}
