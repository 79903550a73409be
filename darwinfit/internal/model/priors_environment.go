package model

import "github.com/darwinlab/darwinlab/internal/expr"

// The default priors of the environment. Each shrinks toward no effect.
var (
	TrendWidth      = 0.5 // sds of the trait that the optimum moves in one sd of time
	GrowthWidth     = 0.4 // typical changes of ln density, for one sd of a covariate or of another species
	PlasticityWidth = 0.5 // sds of the trait, for one sd of a covariate
	ShiftWidth      = 1.0 // the same, for the optimum

	DriftCentre, DriftWidth = 0.15, 1.0 // sd of the drift, in typical changes of ln density; log scale
	ThetaCentre, ThetaWidth = 0.5, 0.0  // log scale
)

// centred returns the prior of the given width about zero.
func centred(width float64) func(*decoder, Slot) expr.Node {
	return func(d *decoder, s Slot) expr.Node { return d.score(s).Scale(width) }
}

func growthPrior(d *decoder, s Slot) expr.Node {
	return d.score(s).Scale(GrowthWidth * d.Frame.Variables[s.A].Change)
}

func interactionPrior(d *decoder, s Slot) expr.Node {
	return growthPrior(d, s).Scale(1 / d.Frame.Variables[s.B].Spread)
}

func driftPrior(d *decoder, s Slot) expr.Node {
	return logNormal(d.score(s), DriftCentre*d.Frame.Variables[s.A].Change, DriftWidth).Square()
}

func thetaPrior(d *decoder, s Slot) expr.Node { return logNormal(d.score(s), ThetaCentre, ThetaWidth) }
