package model

import (
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of the noises. docs/model.md gives them in words.
const (
	noiseCentre, noiseWidth = 0.7, 1.0    // total sd, in typical changes; log scale
	shareWidth              = 0.6         // of observation sd over process sd; log scale
	leastNoise, leastExact  = 0.01, 0.001 // process sd, in typical changes; with exact measurements

	// mostHiddenNoise caps a hidden trait's process variance, in standard units.
	// With more, the trait would cross the optimum unseen, and one normal
	// belief could not follow it.
	mostHiddenNoise = 1.0

	correlationWidth = 0.4 // of the shocks to density and a trait; atanh scale
)

// LeastVariance is added to a default process variance. Without it, data with no
// noise at all would shrink the posterior to a ridge too thin to sample. It is
// larger where a trait may be mismeasured, since very smooth counts would then
// bend the trait's path to their own, in many separate ways.
func (l *Layout) LeastVariance(variable int) float64 {
	sd := leastNoise
	if l.Exact {
		sd = leastExact
	}
	return square(sd * l.Frame.Variables[variable].Change)
}

// totalNoise is the sum of a variable's two variances, which a series measures
// well. It leaves their split open.
func (d *decoder) totalNoise(kind Kind, variable int) expr.Node {
	return logNormal(d.scoreOf(kind, variable), square(noiseCentre*d.Frame.Variables[variable].Change), 2*noiseWidth)
}

// noiseRatio is the observation variance over the process variance.
func (d *decoder) noiseRatio(variable int) expr.Node {
	if !d.byDefault(Observation, variable) {
		return d.g.Const(0)
	}
	return logNormal(d.scoreOf(Observation, variable), square(d.expected().errorShare), 2*shareWidth)
}

func (d *decoder) processShare(variable int) expr.Node {
	return d.totalNoise(Process, variable).Div(d.noiseRatio(variable).Shift(1))
}

func processPrior(d *decoder, s Slot) expr.Node {
	variance := d.processShare(s.A)
	if d.Variables[s.A].Hidden {
		variance = variance.Inverse().Shift(1 / mostHiddenNoise).Inverse()
	}
	return variance.Shift(d.LeastVariance(s.A))
}

func observationPrior(d *decoder, s Slot) expr.Node {
	if !d.byDefault(Process, s.A) {
		return d.totalNoise(Observation, s.A)
	}
	return d.processShare(s.A).Mul(d.noiseRatio(s.A))
}

func correlationPrior(d *decoder, s Slot) expr.Node { return d.score(s).Scale(correlationWidth).Tanh() }

// measurementVariance is that of a typical measurement of a variable.
func (d *decoder) measurementVariance(variable int) expr.Node {
	return d.of(Observation, variable).Shift(d.KnownNoise(variable))
}

// longRunNoise is the noise against which a variable's mean change is seen, if
// it returns to its mean at the given rate. A prior in this unit keeps the
// posterior from narrowing into a funnel.
func (d *decoder) longRunNoise(variable int, rate expr.Node) expr.Node {
	const floor = 0.1 // in typical changes squared
	change := d.Frame.Variables[variable].Change
	return d.of(Process, variable).Add(atMost(rate, 1).Square().Mul(d.measurementVariance(variable))).Shift(floor * change * change).Sqrt()
}
