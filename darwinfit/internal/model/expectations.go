package model

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Expectations is a named set of default priors: the numbers in them that depend
// on the kind of study. Package prior builds the priors from it.
type Expectations struct {
	Name string
	// ReturnRate is that at which ln density returns to its mean, given a score
	// that is about standard normal.
	ReturnRate func(score expr.Node) expr.Node
	// Sigma is the median of σ times the typical change of ln density. The
	// smaller it is, the more a trait is expected to matter to growth.
	Sigma float64
	// ErrorShare is the median of the observation sd over the process sd.
	ErrorShare float64
	// MeanGrowth is the sd of growth at the means, in sds of its long-run noise.
	MeanGrowth float64
	// Habitat is the sd of the capacity's trend, in typical changes of ln density.
	Habitat float64
	// Follows expects the population to follow that trend, and a fall to be steeper than a rise.
	Follows bool
	// Drift is the median of sd_drift in the same unit, and DriftWidth the sd of its logarithm.
	Drift, DriftWidth float64
	// Damping, Fading and Tails are the values at which those parameters are held.
	Damping, Fading, Tails float64
	// Shape is the median of theta, or 0 if that is 1 unless the user names it.
	Shape float64
}

// expectations returns those of a study. bench/environment learns those of counts
// alone from collections of series, and it, bench/backtest and bench/keeping measure what they do.
func expectations(s Spec) Expectations {
	if s.Expectations != nil {
		return *s.Expectations
	}
	c := s.Census
	e := Expectations{Name: "counts and traits", Sigma: 0.7, ErrorShare: 0.6, MeanGrowth: 0.6, Habitat: 0.22,
		Drift: 0.06, DriftWidth: 0.3, Damping: 0.05, Fading: 0.04, Tails: 0.2}
	rate, rateWidth := 0.3, 1.1
	switch {
	case slices.ContainsFunc(c.Where(census.Variable.IsTrait), c.Selected):
		// A study that follows each recruit misses few animals.
		e.Name, e.ErrorShare, rate, rateWidth = "records of individuals", 0.3, 0.4, 0.9
	case len(c.Variables) > len(c.Densities()):
	case s.HiddenTrait || len(c.Variables) > 1 || len(c.Populations) > 1 || !s.Drifting:
		// Counts are often indices of large areas, which are more weakly regulated.
		e.Name, e.Sigma, e.ErrorShare, e.Habitat, rate, rateWidth = "counts", 10, 1.1, 0.27, 0.08, 1.3
	default:
		_, changes := c.Observations(0)
		// A noisy series is more strongly regulated, and more of its noise is error.
		noisiness := min(max(math.Log(draws.RootMeanSquare(changes)/0.3), -1.5), 1.5)
		lean := func(value, power float64) float64 {
			return value * math.Exp(power*math.Round(noisiness*0x1p10)*0x1p-10)
		}
		e = Expectations{Name: "one series of counts", Sigma: 10, ErrorShare: lean(1.28, 0.25), MeanGrowth: 0.78, Habitat: lean(0.19, -1.5),
			Drift: lean(0.059, -0.25), DriftWidth: 0.25, Damping: 0.06, Fading: 0.04, Tails: 0.37, Shape: 0.27}
		rate, rateWidth = lean(0.17, 0.5), 1.2
	}
	// Several populations have a trend each, and classes have no capacity.
	e.Follows = len(c.Populations) == 1 && !c.Classed()
	// A stock that has borne a catch replaces it by density dependence, and a
	// changing world must not explain away what the catch does.
	const telling = 0.02 // the mean harvest that is half believed to matter
	harvest := 0.0
	for _, density := range c.Densities() {
		harvest = max(harvest, c.MeanHarvest(density))
	}
	fished := func(usual, stock float64) float64 {
		return usual * math.Pow(stock/usual, harvest*harvest/(harvest*harvest+telling*telling))
	}
	// A stock that has only fallen hardly shows its rate, and too high a guess would advise too high a catch.
	e.ReturnRate = bentLogNormal(fished(rate, 0.08), fished(rateWidth, 0.9))
	e.MeanGrowth, e.Habitat, e.Drift = fished(e.MeanGrowth, 0.8), fished(e.Habitat, 0.01), fished(e.Drift, 0.02)
	return e
}

// flexible reports that the shape of competition is estimated by default. A
// given b0 or c0 was meant for Ricker's shape, and a yield needs a known one.
func (b *builder) flexible() bool {
	named := func(kind Kind) bool { return b.sourced(Slot{Name: string(kind), general: string(kind)}).Named() }
	return b.Expected.Shape > 0 && !b.unfitted && b.MeanHarvest(0) == 0 && !named(B0) && !named(C0)
}

// bentLogNormal is lognormal, but bends toward a rate of 3, since faster ones are chaotic.
func bentLogNormal(median, width float64) func(expr.Node) expr.Node {
	const most = 3.0
	return func(score expr.Node) expr.Node {
		return LogNormal(score, median, width).Square().Inverse().Shift(1 / (most * most)).Sqrt().Inverse()
	}
}

// TypicalSigma is the median of a trait's default σ, in standard units.
func (m *Model) TypicalSigma(trait int) float64 {
	return m.Expected.Sigma / m.Frame.Variables[m.Variables[trait].Density].Change
}
