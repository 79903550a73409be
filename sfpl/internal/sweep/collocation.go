package sweep

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// sineBasis tabulates the terms of a sine series on [0, 1]. Chains share it.
type sineBasis struct {
	// slopes and bends hold the first and second derivatives at the L−1
	// interior nodes, and table the values at the right edges of the cells.
	slopes, bends, table *mat.Dense
}

func newSineBasis(terms int) *sineBasis {
	cells := run.TableCells(run.Collocation, terms)
	b := &sineBasis{mat.NewDense(terms-1, terms, nil), mat.NewDense(terms-1, terms, nil), mat.NewDense(cells, terms, nil)}
	for l := range terms {
		k := marginal.Frequency(l)
		for j := range terms - 1 {
			sin, cos := math.Sincos(k * float64(j+1) / float64(terms))
			b.slopes.Set(j, l, k*cos)
			b.bends.Set(j, l, -k*k*sin)
		}
		for j := range cells {
			b.table.Set(j, l, math.Sin(k*float64(j+1)/float64(cells)))
		}
	}
	return b
}

// collocation is the paper's solver. It asks a sine series of L terms to obey
// y″ + (V′/D)·y′ = 0 at L−1 interior nodes, and to reach 1 at the upper bound.
type collocation struct {
	target              *target.Target
	basis               *sineBasis
	system              *mat.Dense
	lu                  mat.LU
	right, series, cdf  *mat.VecDense
	forces, nodes, work []float64
	point, gradient     []float64
}

func newCollocation(t *target.Target, basis *sineBasis) *collocation {
	cells, terms := basis.table.Dims()
	c := &collocation{
		target: t, basis: basis, system: mat.NewDense(terms, terms, nil),
		right: mat.NewVecDense(terms, nil), series: mat.NewVecDense(terms, nil), cdf: mat.NewVecDense(cells, nil),
		forces: make([]float64, terms-1), nodes: make([]float64, 2*terms-2), work: make([]float64, 2*terms-2),
		point: make([]float64, len(t.Free)), gradient: make([]float64, len(t.Free)),
	}
	for l := range terms {
		c.system.Set(terms-1, l, numeric.Alternate(l))
	}
	c.right.SetVec(terms-1, 1)
	return c
}

// differentiate stores V′/D at the nodes, with the axis scaled to [0, 1].
func (c *collocation) differentiate(x []float64, i int) {
	b := c.target.Bounds[i]
	node := func(j int) float64 { return b.Min + b.Width()*float64(j+1)/float64(len(c.forces)+1) }
	if c.target.Problem.HasGradient() {
		copy(c.point, x)
		for j := range c.forces {
			c.point[i] = node(j)
			c.target.GradientAt(c.gradient, c.point)
			c.forces[j] = c.gradient[i] * b.Width()
		}
		return
	}
	const step = 1e-6
	for k := range c.nodes {
		c.nodes[k] = node(k/2) + numeric.Alternate(k)*step*b.Width()
	}
	c.target.AlongAxis(c.work, x, i, c.nodes)
	for j := range c.forces {
		c.forces[j] = (c.work[2*j] - c.work[2*j+1]) / (2 * step)
	}
}

func (c *collocation) solve(masses, x []float64, i int) (series []float64, flawed bool) {
	c.differentiate(x, i)
	for j, force := range c.forces {
		if !numeric.IsFinite(force) {
			// The equation needs a smooth cost. Without one, do what can be done.
			force, flawed = 0, true
		}
		floats.AddScaledTo(c.system.RawRowView(j), c.basis.bends.RawRowView(j), force, c.basis.slopes.RawRowView(j))
	}
	c.lu.Factorize(c.system)
	// A poor condition number is common here, and any harm shows in the CDF.
	_ = c.lu.SolveVecTo(c.series, false, c.right)
	if series = c.series.RawVector().Data; !numeric.IsFinite(floats.Sum(series)) {
		clear(series)
	}
	c.cdf.MulVec(c.basis.table, c.series)

	// Ripples this small misplace less mass than any run can resolve.
	const harmless = 0.01
	highest := 0.0
	for j, y := range c.cdf.RawVector().Data {
		flawed = flawed || y < highest-harmless
		masses[j] = max(min(y, 1)-min(highest, 1), 0)
		highest = max(highest, y)
	}
	return series, flawed
}
