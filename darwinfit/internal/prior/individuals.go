package prior

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors where individuals are known to vary. Selection is then set
// against their standard deviation √P, as studies of it are, and not against the
// speed at which the mean returns.
const (
	widthCentre, widthSpread    = 3.2, 0.8   // w over √P; log scale
	gradientWidth               = 0.25       // the selection gradient at the means, times √P
	advantageWidth              = 0.1        // kappa times √P
	jitterCentre, jitterWidth   = 0.5, 0.8   // sd of the optimum's jitter, over √P; log scale
	lastingCentre, lastingWidth = 0.04, 0.8  // sd of the lasting noise, over √P: drift among some hundreds
	memoryCentre, memoryWidth   = 0.35, 0.45 // persistence; atanh scale
)

// The prior of ln R0, on the log scale. A sparse population of birds grows about
// e-fold in a generation, however long that is (Niel and Lebreton 2005).
const generationCentre, generationWidth = 1, 0.7

// varies reports that a trait has a variance among individuals.
func (d *decoder) varies(trait int) bool { return d.Has(model.Phenotype, trait) }

// derived returns σ = h²·P, or h² from the same.
func (d *decoder) derived(s model.Slot) expr.Node {
	if s.Kind == model.Sigma {
		return d.of(model.Heritability, s.Variable).Mul(d.of(model.Phenotype, s.Variable))
	}
	return d.of(model.Sigma, s.Variable).Div(d.of(model.Phenotype, s.Variable))
}

// curvature is that of mean log fitness, 1/(w² + P).
func (d *decoder) curvature(trait int) expr.Node {
	precision := d.of(model.W, trait)
	return precision.Div(precision.Mul(d.of(model.Phenotype, trait)).Shift(1))
}

// turnover is the share of a steady population that recruits replace in a step.
func (d *decoder) turnover(density int) expr.Node {
	if d.Classed() {
		return d.g.Const(classTurnover)
	}
	return d.of(model.Survival, density).Neg().Shift(1)
}

// reach is the unit in which an optimum moves: the sd of the means and of individuals together.
func (d *decoder) reach(trait int) expr.Node { return d.of(model.Phenotype, trait).Shift(1).Sqrt() }

// moving returns the prior of a movement of the optimum, of the given width.
func moving(width float64) rule {
	return func(d *decoder, s model.Slot) expr.Node { return d.score(s).Scale(width).Mul(d.reach(s.Variable)) }
}

// trendPrior expects little of a trend in the optimum beyond what the covariates
// or the trends of classes explain, where records can tell the two apart. Its tails stay as they are, in
// case the covariates are the wrong ones.
func trendPrior(d *decoder, s model.Slot) expr.Node {
	score := d.score(s)
	explained := func(other model.Slot) bool { return other.Kind == model.Shift && other.Variable == s.Variable }
	if d.Has(model.Jitter, s.Variable) && (slices.ContainsFunc(d.Slots, explained) || d.Has(model.ClassTrend, s.Variable)) {
		score = oftenSmall(score)
	}
	return score.Scale(trendWidth).Mul(d.reach(s.Variable))
}

// amongIndividuals returns the prior of a variance whose root is about the given multiple of √P.
func amongIndividuals(median, width float64) rule {
	return func(d *decoder, s model.Slot) expr.Node {
		return model.LogNormal(d.score(s), median, width).Square().Mul(d.of(model.Phenotype, s.Variable))
	}
}

func persistencePrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(memoryWidth).Shift(memoryCentre).Tanh().Scale(0.98)
}
