package model

import "github.com/darwinlab/darwinlab/internal/expr"

// The default priors of the environment. Each shrinks toward no effect.
const (
	trendWidth      = 0.5 // sds of the trait that the optimum moves in one sd of time
	growthWidth     = 0.4 // typical changes of ln density, for one sd of a covariate or of another species
	plasticityWidth = 0.8 // sds of the trait, for one sd of a covariate
	shiftWidth      = 1.0 // the same, for the optimum

	driftCentre, driftWidth = 0.06, 0.3 // sd of the drift, in typical changes of ln density; log scale
)

// centred returns the prior of the given width about zero.
func centred(width float64) func(*decoder, Slot) expr.Node {
	return func(d *decoder, s Slot) expr.Node { return d.score(s).Scale(width) }
}

func growthPrior(d *decoder, s Slot) expr.Node {
	return d.score(s).Scale(growthWidth * d.Frame.Variables[s.A].Change)
}

func interactionPrior(d *decoder, s Slot) expr.Node {
	return growthPrior(d, s).Scale(1 / d.Frame.Variables[s.B].Spread)
}

func habitatPrior(d *decoder, s Slot) expr.Node {
	if d.Pooled {
		return oftenSmall(d.score(s)).Scale(d.habitatWidth(s.A))
	}
	return d.score(s).Scale(d.habitatWidth(s.A))
}

func (l *Layout) habitatWidth(density int) float64 {
	return l.expected().habitat * l.Frame.Variables[density].Change * l.Frame.Drivers[TimeDriver].Scale
}

func driftPrior(d *decoder, s Slot) expr.Node {
	return logNormal(d.score(s), driftCentre*d.Frame.Variables[s.A].Change, driftWidth).Square()
}

// oftenSmall keeps the tails of a score, and gathers its middle about 0. Many
// sites can show a trend of their capacities to be tiny. Under one site's prior
// that would be such a surprise that a random walk would win the comparison.
func oftenSmall(t expr.Node) expr.Node {
	const least, stretch = 0.15, 0.05
	return t.Square().Scale(stretch).Shift(least).Mul(t)
}
