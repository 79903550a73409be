// Package loglinear reduces each of many groups of counts to the slope and the
// curvature of their logarithm, in a form that a later model can take as normal
// observations.
//
// Within a group, the counts are multinomial given their total, with
//
//	ln E[count] = constant + Σⱼ (βⱼ·xⱼ + γⱼ·xⱼ²/2)
//
// A small group's own maximum of the likelihood is biased, or infinite. So each
// likelihood is expanded to second order about the group's coefficients in a mixed
// model, in which β varies between groups and γ does not. What is returned is the
// peak and the curvature of that expansion: the working response of Breslow and
// Clayton (1993). It is linear in the counts, and not shrunk.
//
// Use slopes and curvatures together, as a likelihood. In small groups a weighted
// mean of the curvatures alone is too low, by what the slopes say of it.
//
// The errors allow for one overdispersion, pooled over all groups. Over thousands of
// simulated groups, the pooled curvature had no bias at 14 counted in a group, and was
// a tenth too weak at three.
package loglinear

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Row is a count, and the values of the variables that go with it. All are finite.
type Row struct {
	X     []float64
	Count float64
}

// Parabola is what one group says of ln E[count] along one variable.
type Parabola struct {
	// Pivot is where the errors of Slope and Curvature are uncorrelated.
	Pivot                  float64
	Slope, SlopeSE         float64
	Curvature, CurvatureSE float64
}

// Fit returns a parabola for each group and variable, and the dispersion by
// which their variances were multiplied. A group has none if its counts are all
// zero, or if it has too few distinct rows.
func Fit(groups [][]Row) (parabolas [][]Parabola, dispersion float64) {
	parabolas = make([][]Parabola, len(groups))
	var used []*group
	for i, rows := range groups {
		if slices.ContainsFunc(rows, func(r Row) bool { return r.Count > 0 }) && len(rows) > 2*len(rows[0].X) {
			used = append(used, newGroup(i, rows))
		}
	}
	if used == nil {
		return parabolas, 1
	}
	scale := standardise(used)
	m := newMixedModel(used, len(scale))
	m.fit()
	for _, g := range used {
		parabolas[g.index] = g.parabolas(scale, m.dispersion)
	}
	return parabolas, m.dispersion
}

// A group holds its k variables about their means, and then their halved squares.
type group struct {
	index  int
	mean   []float64
	terms  *mat.Dense
	counts []float64
	total  float64
	expansion
}

func newGroup(index int, rows []Row) *group {
	// Rounding must not depend on the order of the rows.
	rows = slices.SortedFunc(slices.Values(rows), func(a, b Row) int { return cmp.Or(slices.Compare(a.X, b.X), cmp.Compare(a.Count, b.Count)) })
	k := len(rows[0].X)
	g := &group{index: index, mean: make([]float64, k), terms: mat.NewDense(len(rows), 2*k, nil)}
	for i, r := range rows {
		g.counts = append(g.counts, r.Count)
		g.total += r.Count
		for j, x := range r.X {
			g.mean[j] += (x - g.mean[j]) / float64(i+1)
		}
	}
	for i, r := range rows {
		for j, x := range r.X {
			g.terms.Set(i, j, x-g.mean[j])
		}
	}
	return g
}

// standardise divides each variable by its spread within groups, which it
// returns, and fills in the squares.
func standardise(groups []*group) (scale []float64) {
	k := len(groups[0].mean)
	for j := range k {
		var norm, n float64
		for _, g := range groups {
			norm = math.Hypot(norm, mat.Norm(g.terms.ColView(j), 2))
			n += float64(len(g.counts))
		}
		scale = append(scale, cmp.Or(norm/math.Sqrt(n), 1))
		for _, g := range groups {
			for i := range g.counts {
				x := g.terms.At(i, j) / scale[j]
				g.terms.Set(i, j, x)
				g.terms.Set(i, k+j, x*x/2)
			}
		}
	}
	return scale
}

// parabolas takes one step of Newton's method from the group's expansion.
func (g *group) parabolas(scale []float64, dispersion float64) (all []Parabola) {
	const worstCondition = 1e10
	var factor mat.Cholesky
	var covariance mat.SymDense
	if !factor.Factorize(g.information) || factor.Cond() > worstCondition || factor.InverseTo(&covariance) != nil {
		return nil
	}
	var peak mat.VecDense
	peak.MulVec(&covariance, g.score)
	peak.AddVec(&peak, g.at)
	for j, s := range scale {
		q := len(scale) + j
		pivot := -covariance.At(j, q) / covariance.At(q, q)
		all = append(all, Parabola{
			Pivot:       g.mean[j] + pivot*s,
			Slope:       (peak.AtVec(j) + pivot*peak.AtVec(q)) / s,
			SlopeSE:     math.Sqrt(dispersion*(covariance.At(j, j)+pivot*covariance.At(j, q))) / s,
			Curvature:   peak.AtVec(q) / (s * s),
			CurvatureSE: math.Sqrt(dispersion*covariance.At(q, q)) / (s * s),
		})
	}
	return all
}
