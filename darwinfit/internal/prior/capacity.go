package prior

import (
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

func habitatPrior(d *decoder, s model.Slot) expr.Node {
	if d.Has(model.YearSD, s.Variable) {
		return oftenSmall(d.score(s)).Scale(d.habitatWidth(s.Variable))
	}
	if d.Expected.Follows {
		return followedPrior(d, s)
	}
	return d.score(s).Scale(d.habitatWidth(s.Variable))
}

// followedPrior is that of the trend of a capacity that one population follows.
//
// Counts pin this trend down where regulation is strong, and leave it to the prior where
// it is weak. A short run can miss that second part, which is wide and faint. So the sampler
// moves it in units of a guess, as it does a site's value. The posterior stays the same.
func followedPrior(d *decoder, s model.Slot) expr.Node {
	// A rise seldom lasts as a fall does, so its prior is a third as wide.
	const fall, rise, bend = 1.5, 0.5, 0.1 // the bend is in typical changes
	trend := func(coordinate expr.Node) expr.Node {
		t := stretched(coordinate)
		rising := t.Scale(d.Expected.Habitat / bend).Logistic()
		return t.Scale(d.habitatWidth(s.Variable)).Mul(rising.Scale(rise - fall).Shift(fall))
	}
	at := d.At(s.Key, s.Site)
	// Under a c0 of the user's, the rate in the guess would itself depend on the trend.
	if !d.fromPrior && (d.byDefault(model.C0, s.Variable) || !d.Has(model.C0, s.Variable)) {
		d.inputs[at] = d.about(d.inputs[at], d.trendGuess(s.Variable).through(trend, d.summary(0, s.Variable).slope))
	}
	return trend(d.inputs[at])
}

// trendGuess estimates the capacity's trend, less the slope of ln density, from the
// trends of the other forces on growth.
func (d *decoder) trendGuess(density int) guess {
	h := d.trendAt(0, density)
	along := mat.Row(nil, model.TimeDriver, d.DriverCorrelations())
	growth := d.effect(density, model.AllSites, along, model.Growth)
	for _, trait := range d.Traits(density) {
		if trait >= d.Measured() || !d.Has(model.W, trait) {
			continue
		}
		slope := d.summary(0, trait).slope
		if !d.Relative() {
			h.centre = h.centre.Sub(d.of(model.Kappa, trait).Scale(slope))
		}
		closing := d.effect(trait, model.AllSites, along, model.Trend, model.Shift).Neg().Shift(slope)
		growth = growth.Add(d.curvature(trait).Mul(d.of(model.Optimum, trait)).Mul(closing))
	}
	h.centre = h.centre.Sub(growth.Div(d.rate(density).Shift(leastRate)))
	return h
}

// through turns a guess at how far a rising function lies from a value into one at its argument.
func (h guess) through(f func(expr.Node) expr.Node, value float64) guess {
	const reach, step, span = 4, 1.0 / 256, 0.1
	at := func(x float64) float64 {
		y, _ := f(h.centre.Graph().Const(x)).Value()
		return y
	}
	x := step*float64(sort.Search(2*reach/step, func(k int) bool { return at(step*float64(k)-reach) >= value })) - reach
	slope := (at(x+span) - at(x-span)) / (2 * span)
	return guess{centre: h.centre.Scale(1 / slope).Shift(x), precision: h.precision.Scale(slope * slope)}
}

// about returns a standard normal score whose posterior is about standard normal in
// the coordinate z, if a guess at it is good. If the guess is poor, the sampler's box must
// still reach the truth, so z has Tukey's heavy tails, z·exp(hz²/2), and the width has a floor.
func (d *decoder) about(z expr.Node, h guess) expr.Node {
	const heaviness, leastWidth = 0.1, 0.03
	left, exponent := h.precision.Shift(1).Inverse(), z.Square().Scale(heaviness/2)
	width := left.Shift(leastWidth * leastWidth).Sqrt().Mul(exponent.Exp())
	d.cost = d.cost.Sub(width.Mul(exponent.Scale(2).Shift(1)).Log())
	return h.precision.Mul(left).Mul(h.centre).Add(width.Mul(z))
}
