package findings

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// netRate returns the speed at which a trait's optimum moves away from what
// plasticity gives, if the covariates keep to their trends.
func netRate(l *model.Model, row []float64, t *filter.Track, trait int) float64 {
	get := func(kind model.Kind, driver int) float64 {
		if at := l.At(model.Key{Kind: kind, Variable: trait, Driver: driver}, t.Site); at >= 0 {
			return row[at]
		}
		return 0
	}
	rate := get(model.Trend, model.TimeDriver) / l.Frame.Drivers[model.TimeDriver].Scale
	for j, d := range l.Drivers {
		if d.Covariate != census.Calendar {
			rate += (get(model.Shift, j) - get(model.Plasticity, j)) * t.Covariates[d.Covariate].Slope / l.Frame.Drivers[j].Scale
		}
	}
	return rate
}

// criticalRate returns the fastest movement of one trait's optimum under which
// a sparse population still grows (Lynch and Lande 1993).
//
// Optima that move by v in a step are followed at the lag L = W·Σ⁻¹·v, with the
// wᵢ² on the diagonal of W. The lag costs Σᵢ Lᵢ²/(2wᵢ²) in log growth, and the
// population persists while that is below ln b0. For one trait the limit is
//
//	v = (σ/w)·√(2 ln b0)
func criticalRate(l *model.Model, row []float64, site, trait int) float64 {
	density := l.Variables[trait].Density
	traits := l.Traits(density)
	sigma, unit := mat.NewSymDense(len(traits), nil), mat.NewVecDense(len(traits), nil)
	for i, a := range traits {
		for j, b := range traits {
			sigma.SetSym(i, j, row[l.At(model.Pair(a, b), site)])
		}
		if sigma.At(i, i) == 0 && a != trait {
			sigma.SetSym(i, i, 1) // a trait that cannot evolve plays no part
		}
	}
	unit.SetVec(slices.Index(traits, trait), 1)
	var factor mat.Cholesky
	var gradient mat.VecDense
	if !factor.Factorize(sigma) {
		return 0
	}
	_ = factor.SolveVecTo(&gradient, unit) // it only warns of a large condition number
	var cost float64
	for i, a := range traits {
		cost += gradient.AtVec(i) * gradient.AtVec(i) / row[l.At(model.Key{Kind: model.W, Variable: a}, site)] / 2
	}
	return math.Sqrt(max(row[l.At(model.Key{Kind: model.B0, Variable: density}, site)], 0) / cost)
}
