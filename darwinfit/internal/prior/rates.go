package prior

import (
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of selection and competition. doc.go gives them in words.
const (
	// The rates at which density and a trait return to their means, before
	// softplus makes them positive.
	returnCentre, returnWidth = 0.3, 0.3
	softness                  = 0.15

	meanChangeWidth   = 0.4  // the change of a trait at the means, in sds of its long-run noise
	responseWidth     = 0.2  // σκz times the spread of density, in trait sds
	feedbackWidth     = 0.15 // κ²z, or κz under relative competition, in typical changes of ln density
	foldedKappa       = 0.7  // about the median of |t|, for a kappa that is positive by convention
	catchabilityWidth = 0.7  // about the census's guess; log scale
	mostCompetitive   = 2    // the most of a trait's return that competition may supply
)

// softplus leaves large values nearly as they are, and bends the others so that
// they fall exponentially toward 0.
func softplus(v expr.Node) expr.Node { return v.Scale(1 / softness).Softplus().Scale(softness) }

// theta is the power of density in the load.
func (d *decoder) theta(density int) expr.Node {
	if d.Shared(model.Theta, density) < 0 {
		return d.g.Const(1)
	}
	return d.of(model.Theta, density)
}

// thetaPrior lies between Gompertz's shape and Ricker's.
func thetaPrior(d *decoder, s model.Slot) expr.Node {
	const width = 0.8 // logit scale
	return d.score(s).Scale(width).Shift(math.Log(d.Expected.Shape / (1 - d.Expected.Shape))).Logistic()
}

// baseLoad is z at the mean density and traits. A c0 that is given holds at U
// and not at the means, and serves as it is for the priors of κ and w.
//
// Where generations overlap z is ln R0, which differs far less between species
// than a rate for one step does. Such a rate would make the long-lived seem able
// to follow almost any change.
func (d *decoder) baseLoad(density int) expr.Node {
	if !d.byDefault(model.C0, density) {
		return d.of(model.C0, density).Exp()
	}
	if d.Has(model.Survival, density) {
		return model.LogNormal(d.scoreOf(model.C0, density), generationCentre, generationWidth).Div(d.theta(density))
	}
	return d.Expected.ReturnRate(d.scoreOf(model.C0, density)).Div(d.theta(density).Mul(d.turnover(density)))
}

// crowding is the log of the mean density that the habitat's trend v leaves,
// against the mean density itself. For a lognormal x and t in standard units,
// ln E[x·exp(−v·t)] − ln E[x] = v²/2 − v·cov(ln x, t).
func (d *decoder) crowding(density int) expr.Node {
	v := d.of(model.Habitat, density)
	return v.Mul(v.Scale(0.5).Shift(-d.Frame.Variables[density].Follows[model.TimeDriver]))
}

// harvest is about the log growth that removals take in a step.
func (d *decoder) harvest(density int) expr.Node {
	return d.of(model.Index, density).Exp().Scale(d.MeanHarvest(density))
}

// relief is ln z at the series' means, less ln c0.
func (d *decoder) relief(density int) expr.Node {
	sum := d.crowding(density).Sub(d.harvest(density)).Mul(d.theta(density))
	for _, trait := range d.Traits(density) {
		if !d.Relative() {
			sum = sum.Add(d.of(model.Kappa, trait).Mul(d.of(model.U, trait)))
		}
	}
	return sum
}

// load is z at the mean density and traits.
func (d *decoder) load(density int) expr.Node {
	if d.byDefault(model.C0, density) {
		return d.baseLoad(density)
	}
	return d.of(model.C0, density).Add(d.relief(density)).Exp()
}

// returnRate is the rate at which ln density returns to its mean.
func (d *decoder) returnRate(density int) expr.Node {
	if !d.Has(model.C0, density) {
		return d.g.Const(returnCentre)
	}
	return d.load(density).Mul(d.theta(density)).Mul(d.turnover(density))
}

func c0Prior(d *decoder, s model.Slot) expr.Node {
	logC0 := d.baseLoad(s.Variable).Log().Sub(d.relief(s.Variable))
	if d.unmeasured() && !d.Relative() {
		offset, _ := d.hiddenOffset()
		logC0 = logC0.Add(d.of(model.Kappa, model.HiddenTrait).Mul(d.of(model.Optimum, model.HiddenTrait).Add(offset)))
	}
	return logC0
}

// kappaPrior takes as its unit the κ at which the larger of its two effects, on
// the trait and on density, is as large as the priors expect.
func kappaPrior(d *decoder, s model.Slot) expr.Node {
	density := d.Variables[s.Variable].Density
	unit, load := d.Frame.Variables[density], d.baseLoad(density)
	onTrait := d.speed(s.Variable).Mul(load).Mul(d.theta(density)).Scale(unit.Spread / responseWidth)
	onDensity := load.Scale(1 / (feedbackWidth * unit.Change))
	if d.links&model.TraitToDensity == 0 {
		onDensity = d.g.Const(0)
	} else if d.Relative() {
		onDensity = onDensity.Square()
	}
	onDensity = onDensity.Add(d.of(model.Phenotype, s.Variable).Scale(1 / square(advantageWidth)))
	size := d.score(s)
	if d.Mirrored(s.Variable) && d.settled() {
		size = d.settledKappa(size)
	} else if d.Mirrored(s.Variable) {
		size = model.LogNormal(size, foldedKappa, 1)
	}
	return size.Div(onTrait.Square().Add(onDensity).Sqrt())
}

// wPrior is set on the trait's rate of return, σ/w² + σκ²z, of which a series
// shows only the sum.
func wPrior(d *decoder, s model.Slot) expr.Node {
	if d.varies(s.Variable) {
		return amongIndividuals(widthCentre, widthSpread)(d, s).Inverse()
	}
	rate := d.score(s).Scale(returnWidth).Shift(returnCentre)
	if !d.Relative() {
		rate = rate.Sub(atMost(d.speed(s.Variable).Mul(d.of(model.Kappa, s.Variable).Square()).Mul(d.baseLoad(d.Variables[s.Variable].Density)), mostCompetitive))
	}
	pull := softplus(rate)
	if s.Variable >= d.Measured() {
		// To counts, a trait that overshoots the optimum looks like one that does not.
		pull = pull.Div(pull.Square().Shift(1).Sqrt())
	}
	return pull.Div(d.speed(s.Variable))
}

// pull is σ/w², the rate at which stabilising selection returns a trait.
func (d *decoder) pull(trait int) expr.Node { return d.speed(trait).Mul(d.curvature(trait)) }

// optimumPrior is set on the trait's change at the means, σ(μ/w² + κz), less
// the trend that the optimum itself has.
func optimumPrior(d *decoder, s model.Slot) expr.Node {
	gradient := d.score(s).Scale(gradientWidth).Div(d.of(model.Phenotype, s.Variable).Sqrt())
	if !d.varies(s.Variable) {
		change := d.score(s).Scale(meanChangeWidth).Mul(d.longRunNoise(s.Variable, d.pull(s.Variable)))
		gradient = change.Add(d.of(model.Trend, s.Variable).Scale(1 / d.Frame.Drivers[model.TimeDriver].Scale)).Div(d.speed(s.Variable))
	}
	return gradient.Sub(d.of(model.Kappa, s.Variable).Mul(d.load(d.Variables[s.Variable].Density))).Div(d.curvature(s.Variable))
}

// b0Prior is set on the growth of ln density at the means, beyond the trend of
// its capacity. A steady decline would otherwise be a surprise to both priors.
func b0Prior(d *decoder, s model.Slot) expr.Node {
	balance, doubt := d.balance(s.Variable)
	if d.Expected.Follows {
		balance = balance.Add(d.of(model.Habitat, s.Variable).Scale(1 / d.Frame.Drivers[model.TimeDriver].Scale).Div(d.turnover(s.Variable)))
	}
	return balance.Add(d.score(s).Scale(d.Expected.MeanGrowth).Mul(d.longRunNoise(s.Variable, d.returnRate(s.Variable)).Square().Add(doubt.Square()).Sqrt()).Div(d.turnover(s.Variable)))
}

// balance returns the ln b0 at which a species would neither grow nor shrink on
// average, and the doubt about that where it rests on a hidden trait.
func (d *decoder) balance(density int) (logB0, doubt expr.Node) {
	// For a lognormal density of mean 1, E x^θ = (1 + cv²)^(θ(θ−1)/2).
	theta, spread := d.theta(density), d.Frame.Variables[density].Spread
	logB0 = d.load(density).Mul(theta.Mul(theta.Shift(-1)).Scale(math.Log1p(spread*spread) / 2).Exp()).Add(d.harvest(density))
	logB0 = logB0.Add(d.turnover(density).Log())
	for _, other := range d.Densities() {
		logB0 = logB0.Sub(d.get(model.Key{Kind: model.Interaction, Variable: density, Other: other}).Div(d.turnover(density)))
	}
	if d.links&model.TraitToDensity == 0 {
		return logB0, d.g.Const(0)
	} else if d.settled() {
		return logB0.Add(d.hiddenCost()).Add(d.wanderingCost()), d.g.Const(0)
	} else if d.unmeasured() {
		cost := d.hiddenCost()
		return logB0.Add(cost), cost.Scale(2)
	}
	for _, trait := range d.Traits(density) {
		lag := d.curvature(trait).Mul(d.of(model.Optimum, trait).Square().Add(d.lagVariance(trait)))
		logB0 = logB0.Add(lag.Add(d.of(model.W, trait).Mul(d.of(model.Phenotype, trait)).Log1p()).Scale(0.5))
	}
	return logB0, d.g.Const(0)
}

// lagVariance is about the variance through time of a trait's distance from its optimum.
func (d *decoder) lagVariance(trait int) expr.Node {
	// The measured means have variance 1, of which this much is real.
	variance, noise := d.g.Const(1), d.measurementVariance(trait).Add(d.of(model.YearSD, trait))
	if v, ok := noise.Value(); !ok || v > 0 {
		process, pull := d.of(model.Process, trait), atMost(d.pull(trait), 1)
		variance = process.Div(process.Add(noise.Mul(pull).Mul(pull.Neg().Shift(2))))
	}
	slopes, correlations := make([]expr.Node, len(d.Drivers)), d.DriverCorrelations()
	for j, follows := range d.Frame.Variables[trait].Follows {
		if slopes[j] = d.get(model.Key{Kind: model.Shift, Variable: trait, Driver: j}); j == model.TimeDriver {
			slopes[j] = d.of(model.Trend, trait)
		}
		shared := slopes[j].Shift(-2 * follows)
		for i, earlier := range slopes[:j] {
			shared = shared.Add(earlier.Scale(2 * correlations.At(i, j)))
		}
		variance = variance.Add(slopes[j].Mul(shared))
	}
	return variance
}
