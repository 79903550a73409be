package prior

import (
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of the noises. doc.go gives them in words.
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
func LeastVariance(m *model.Model, variable int) float64 {
	sd := leastNoise
	if m.Exact {
		sd = leastExact
	}
	return square(sd * m.Frame.Variables[variable].Change)
}

// totalNoise is the sum of a variable's two variances, which a series measures
// well. It leaves their split open.
func (d *decoder) totalNoise(kind model.Kind, variable int) expr.Node {
	return model.LogNormal(d.scoreOf(kind, variable), square(noiseCentre*d.Frame.Variables[variable].Change), 2*noiseWidth)
}

// noiseRatio is the observation variance over the process variance.
func (d *decoder) noiseRatio(variable int) expr.Node {
	if !d.byDefault(model.Observation, variable) {
		return d.g.Const(0)
	}
	return model.LogNormal(d.scoreOf(model.Observation, variable), square(d.Expected.ErrorShare), 2*shareWidth)
}

func (d *decoder) processShare(variable int) expr.Node {
	return d.totalNoise(model.Process, variable).Div(d.noiseRatio(variable).Shift(1))
}

func processPrior(d *decoder, s model.Slot) expr.Node {
	variance := d.processShare(s.Variable)
	if s.Variable >= d.Measured() {
		variance = variance.Inverse().Shift(1 / mostHiddenNoise).Inverse()
	}
	return variance.Shift(LeastVariance(d.Model, s.Variable))
}

func observationPrior(d *decoder, s model.Slot) expr.Node {
	if !d.byDefault(model.Process, s.Variable) {
		return d.totalNoise(model.Observation, s.Variable)
	}
	return d.processShare(s.Variable).Mul(d.noiseRatio(s.Variable))
}

func correlationPrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(correlationWidth).Tanh()
}

// measurementVariance is that of a typical measurement of a variable.
func (d *decoder) measurementVariance(variable int) expr.Node {
	return d.of(model.Observation, variable).Shift(d.KnownNoise(variable))
}

// longRunNoise is the noise against which a variable's mean change is seen, if
// it returns to its mean at the given rate. A prior in this unit keeps the
// posterior from narrowing into a funnel.
func (d *decoder) longRunNoise(variable int, rate expr.Node) expr.Node {
	const floor = 0.1 // in typical changes squared
	change := d.Frame.Variables[variable].Change
	return d.of(model.Process, variable).Add(atMost(rate, 1).Square().Mul(d.measurementVariance(variable))).Shift(floor * change * change).Sqrt()
}
