package prior

import (
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of the environment. Each shrinks toward no effect.
const (
	trendWidth      = 0.5 // sds of the trait that the optimum moves in one sd of time
	growthWidth     = 0.4 // typical changes of ln density, for one sd of a covariate or of another species
	plasticityWidth = 0.8 // sds of the trait, for one sd of a covariate
	shiftWidth      = 1.0 // the same, for the optimum
)

// centred returns the prior of the given width about zero.
func centred(width float64) rule {
	return func(d *decoder, s model.Slot) expr.Node { return d.score(s).Scale(width) }
}

func growthPrior(d *decoder, s model.Slot) expr.Node {
	return d.score(s).Scale(growthWidth * d.Frame.Variables[s.Variable].Change)
}

func interactionPrior(d *decoder, s model.Slot) expr.Node {
	return growthPrior(d, s).Scale(1 / d.Frame.Variables[s.Other].Spread)
}

// seasonPrior lets the yearly wave be as high as the variable's spread, and the half-yearly one half that.
func seasonPrior(d *decoder, s model.Slot) expr.Node {
	width := 1.0
	if spread := d.Frame.Variables[s.Variable].Spread; d.Variables[s.Variable].IsDensity() {
		width = math.Sqrt(math.Log1p(spread * spread))
	}
	return d.score(s).Scale(width / float64(1+s.Step/2))
}

func (d *decoder) habitatWidth(density int) float64 {
	return d.Expected.Habitat * d.Frame.Variables[density].Change * d.Frame.Drivers[model.TimeDriver].Scale
}

func driftPrior(d *decoder, s model.Slot) expr.Node {
	return model.LogNormal(d.score(s), d.Expected.Drift*d.Frame.Variables[s.Variable].Change, d.Expected.DriftWidth).Square()
}

// oftenSmall keeps the tails of a score, and gathers its middle about 0. Many
// sites can show a trend of their capacities to be tiny. Under one site's prior
// that would be such a surprise that a random walk would win the comparison.
func oftenSmall(t expr.Node) expr.Node {
	const least, stretch = 0.15, 0.05
	return t.Square().Scale(stretch).Shift(least).Mul(t)
}
