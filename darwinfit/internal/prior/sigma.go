package prior

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of Σ.
const (
	sigmaWidth, sigmaScatter = 1.5, 0.7 // of ln σ, and between traits
	partialWidth             = 0.35     // of the partial correlations; atanh scale
)

// sigmaPrior lets a species' traits share most of the uncertainty of their σ.
func sigmaPrior(d *decoder, s model.Slot) expr.Node {
	traits := d.Traits(d.Variables[s.Variable].Density)
	traits = draws.Pick(traits, func(i int) bool { return d.byDefault(model.Sigma, traits[i]) })
	sum, n := d.g.Const(0), float64(len(traits))
	for _, trait := range traits {
		sum = sum.Add(d.scoreOf(model.Sigma, trait))
	}
	shared := sum.Scale((sigmaWidth*math.Sqrt(n) - sigmaScatter) / n)
	return model.LogNormal(d.score(s).Scale(sigmaScatter).Add(shared), d.TypicalSigma(s.Variable), 1)
}

// speed is the σ on which a trait's other priors lean.
func (d *decoder) speed(trait int) expr.Node {
	sigma := d.of(model.Sigma, trait)
	if v, ok := sigma.Value(); ok && v == 0 {
		return d.g.Const(d.TypicalSigma(trait))
	}
	return sigma
}

// covariancePrior makes a covariance from a partial correlation, which always
// leaves Σ positive definite (Lewandowski, Kurowicka and Joe 2009).
func covariancePrior(d *decoder, s model.Slot) expr.Node {
	sigma, _ := d.cholesky(d.Variables[s.Variable].Density)
	first := d.Variables[s.Variable].Density + 1
	return sigma[s.Variable-first][s.Other-first]
}

// cholesky builds a species' Σ with its Cholesky factor, row by row. It returns
// Σ below the diagonal, and the part of each variance that is left for the
// factor's diagonal.
func (d *decoder) cholesky(density int) (sigma [][]expr.Node, left []expr.Node) {
	traits := d.Traits(density)
	factor := make([][]expr.Node, len(traits))
	sigma, left = make([][]expr.Node, len(traits)), make([]expr.Node, len(traits))
	for i, a := range traits {
		left[i] = d.of(model.Sigma, a)
		for j, b := range traits[:i] {
			implied, at := d.g.Const(0), d.At(model.Pair(a, b), model.AllSites)
			for k := range j {
				implied = implied.Add(factor[i][k].Mul(factor[j][k]))
			}
			var element, covariance expr.Node
			if d.inputs[at] != (expr.Node{}) && !d.NamedAt(at) {
				element = d.score(d.Slots[at]).Scale(partialWidth).Tanh().Mul(left[i].Sqrt())
				covariance = implied.Add(element.Mul(factor[j][j]))
			} else if covariance, element = d.value(at), d.g.Const(0); covariance != implied {
				element = covariance.Sub(implied).Div(factor[j][j])
			}
			factor[i], sigma[i] = append(factor[i], element), append(sigma[i], covariance)
			left[i] = left[i].Sub(element.Square())
		}
		factor[i] = append(factor[i], left[i].Sqrt())
	}
	return sigma, left
}

// requireCovariance rules out the points at which covariances that the user
// gave leave Σ with a negative variance in some direction.
func (d *decoder) requireCovariance() {
	if !slices.ContainsFunc(d.Slots, func(s model.Slot) bool { return s.Kind == model.Covariance && s.Named() }) {
		return
	}
	for _, density := range d.Seniors() {
		_, left := d.cholesky(density)
		for _, variance := range left {
			d.require(d.g.Const(0).LessEq(variance))
		}
	}
}
