package loglinear

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ridge is the precision of a weak prior on the common coefficients, in standard
// units. It keeps them finite where the counts are few.
const ridge = 0.25

// An expansion is a group's log likelihood to second order about a point.
type expansion struct {
	at, score   *mat.VecDense
	information *mat.SymDense
	// uncertainty is the posterior covariance of the group's own slopes, and tilt
	// is the part of score that is due to it.
	uncertainty *mat.SymDense
	tilt        *mat.VecDense
	// misfit is the sum of squared residuals, and chance what a multinomial would give.
	misfit, chance float64
}

// A mixedModel has common coefficients, about which each group's slopes vary.
type mixedModel struct {
	groups     []*group
	common     *mat.VecDense
	variance   []float64 // of each slope between groups
	dispersion float64
}

func newMixedModel(groups []*group, k int) *mixedModel {
	const firstVariance = 0.05
	m := &mixedModel{groups: groups, common: mat.NewVecDense(2*k, nil), variance: make([]float64, k), dispersion: 1}
	floats.AddConst(firstVariance, m.variance)
	for _, g := range groups {
		g.at = mat.NewVecDense(2*k, nil)
	}
	return m
}

// fit leaves each group expanded about its coefficients. The result is not
// sensitive to that point, so it need not be found exactly.
func (m *mixedModel) fit() {
	const mostSteps, tolerance = 50, 1e-5
	m.expand()
	for range mostSteps {
		moved := m.step()
		m.reestimate()
		m.expand()
		if moved < tolerance {
			return
		}
	}
}

// shares returns each row's expected share of the total, and the log likelihood.
func (g *group) shares(at *mat.VecDense) (shares []float64, logLikelihood float64) {
	shares = make([]float64, len(g.counts))
	mat.NewVecDense(len(shares), shares).MulVec(g.terms, at)
	floats.AddConst(-floats.LogSumExp(shares), shares)
	logLikelihood = floats.Dot(g.counts, shares)
	for i, logShare := range shares {
		shares[i] = math.Exp(logShare)
	}
	return shares, logLikelihood
}

func (m *mixedModel) expand() {
	for _, g := range m.groups {
		g.expand(m.variance, m.dispersion)
	}
}

func (g *group) expand(variance []float64, dispersion float64) {
	n, k := len(g.counts), len(variance)
	shares, _ := g.shares(g.at)
	var centre mat.VecDense
	centre.MulVec(g.terms.T(), mat.NewVecDense(n, shares))
	centred := mat.DenseCopyOf(g.terms)
	weighted := mat.NewDense(n, 2*k, nil)
	g.misfit, g.chance = 0, 0
	for i, share := range shares {
		expected := g.total * share
		floats.Sub(centred.RawRowView(i), centre.RawVector().Data)
		floats.ScaleTo(weighted.RawRowView(i), math.Sqrt(expected), centred.RawRowView(i))
		g.misfit += (g.counts[i] - expected) * (g.counts[i] - expected)
		g.chance += expected * (1 - share)
	}
	g.information = mat.NewSymDense(2*k, nil)
	g.information.SymOuterK(1, weighted.T())

	precision := mat.NewSymDense(k, nil)
	precision.ScaleSym(1/dispersion, g.information.SliceSym(0, k))
	for j, v := range variance {
		precision.SetSym(j, j, precision.At(j, j)+1/v)
	}
	g.uncertainty = inverse(precision)

	// The score is averaged over the slopes' posterior, as in Laplace's approximation.
	// At its mode alone, the curvature would be too low by about 1/total.
	var spread mat.Dense
	spread.Mul(centred.Slice(0, n, 0, k), g.uncertainty)
	for i := range shares {
		shares[i] *= -g.total / 2 * floats.Dot(spread.RawRowView(i), centred.RawRowView(i)[:k])
	}
	g.tilt, g.score = new(mat.VecDense), new(mat.VecDense)
	g.tilt.MulVec(centred.T(), mat.NewVecDense(n, shares))
	g.score.MulVec(centred.T(), mat.NewVecDense(n, g.counts))
	g.score.AddVec(g.score, g.tilt)
}

// inverse inverts a matrix that a prior has made positive definite. It gives
// zeros, and so no step, if overflow has spoilt that.
func inverse(a *mat.SymDense) *mat.SymDense {
	inverted := mat.NewSymDense(a.SymmetricDim(), nil)
	var factor mat.Cholesky
	if factor.Factorize(a) {
		_ = factor.InverseTo(inverted) // A poor condition number only slows the search.
	}
	return inverted
}

// step takes a step of Newton's method, halved until it gains, and returns its length.
func (m *mixedModel) step() (moved float64) {
	const shortest = 1e-6
	common, own := m.direction()
	before := m.objective(0, common, own)
	length := 1.0
	for !(m.objective(length, common, own) >= before) {
		if length /= 2; length < shortest {
			return 0
		}
	}
	m.common.AddScaledVec(m.common, length, common)
	for i, g := range m.groups {
		g.at.AddScaledVec(g.at, length, own[i])
		moved = max(moved, length*mat.Norm(own[i], math.Inf(1)))
	}
	return moved
}

// direction returns Newton's step for the common coefficients and for each
// group's, by eliminating the groups' deviations from the equations.
func (m *mixedModel) direction() (common *mat.VecDense, own []*mat.VecDense) {
	k := len(m.variance)
	score := mat.NewVecDense(2*k, nil)
	score.ScaleVec(-ridge, m.common)
	information := mat.NewSymDense(2*k, nil)
	for j := range 2 * k {
		information.SetSym(j, j, ridge)
	}
	// A group's deviations move by alone − coupling × the common step.
	alone, coupling := make([]mat.VecDense, len(m.groups)), make([]mat.Dense, len(m.groups))
	for i, g := range m.groups {
		var full, absorbed mat.Dense
		full.Scale(1/m.dispersion, g.information)
		cross := full.Slice(0, k, 0, 2*k)
		pull := mat.NewVecDense(k, nil)
		for j, v := range m.variance {
			pull.SetVec(j, g.score.AtVec(j)/m.dispersion-(g.at.AtVec(j)-m.common.AtVec(j))/v)
		}
		alone[i].MulVec(g.uncertainty, pull)
		coupling[i].Mul(g.uncertainty, cross)
		absorbed.Mul(cross.T(), &coupling[i])
		for a := range 2 * k {
			score.SetVec(a, score.AtVec(a)+g.score.AtVec(a)/m.dispersion-mat.Dot(coupling[i].ColView(a), pull))
			for b := range a + 1 {
				information.SetSym(a, b, information.At(a, b)+full.At(a, b)-absorbed.At(a, b))
			}
		}
	}
	common = new(mat.VecDense)
	common.MulVec(inverse(information), score)
	for i := range m.groups {
		step := mat.VecDenseCopyOf(common)
		for j := range k {
			step.SetVec(j, step.AtVec(j)+alone[i].AtVec(j)-mat.Dot(coupling[i].RowView(j), common))
		}
		own = append(own, step)
	}
	return common, own
}

// objective is the log posterior at a point along a step, with the tilts held still.
func (m *mixedModel) objective(length float64, commonStep *mat.VecDense, own []*mat.VecDense) float64 {
	var common, at mat.VecDense
	common.AddScaledVec(m.common, length, commonStep)
	sum := -ridge * mat.Dot(&common, &common) / 2
	for i, g := range m.groups {
		at.AddScaledVec(g.at, length, own[i])
		_, logLikelihood := g.shares(&at)
		sum += (logLikelihood + mat.Dot(g.tilt, &at)) / m.dispersion
		for j, v := range m.variance {
			deviation := at.AtVec(j) - common.AtVec(j)
			sum -= deviation * deviation / (2 * v)
		}
	}
	return sum
}

// reestimate updates the dispersion, and the variances by Schall's (1991) rule.
func (m *mixedModel) reestimate() {
	const leastVariance, mostVariance = 1e-6, 4
	var misfit, chance float64
	for _, g := range m.groups {
		misfit += g.misfit
		chance += g.chance
	}
	if chance > 0 {
		m.dispersion = max(misfit/chance, 1)
	}
	for j, v := range m.variance {
		var squares, freedom float64
		for _, g := range m.groups {
			deviation := g.at.AtVec(j) - m.common.AtVec(j)
			squares += deviation * deviation
			freedom += 1 - g.uncertainty.At(j, j)/v
		}
		if freedom > 0 {
			m.variance[j] = min(max(squares/freedom, leastVariance), mostVariance)
		}
	}
}
