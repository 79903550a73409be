package model

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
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
}

// expectations returns those of a study. Counts alone are often indices of large
// areas, which are more weakly regulated than the populations whose traits are
// measured. A study that follows each recruit misses few animals.
// bench/environment, bench/backtest and bench/keeping measure what these numbers do.
func expectations(s Spec) Expectations {
	switch {
	case s.Expectations != nil:
		return *s.Expectations
	case len(s.Census.Variables) == len(s.Census.Densities()):
		return Expectations{Name: "counts alone", ReturnRate: bentLogNormal(0.08, 1.3), Sigma: 10, ErrorShare: 1.1, MeanGrowth: 0.6, Habitat: 0.27}
	case slices.ContainsFunc(s.Census.Where(census.Variable.IsTrait), s.Census.Selected):
		return Expectations{Name: "records of individuals", ReturnRate: bentLogNormal(0.4, 0.9), Sigma: 0.7, ErrorShare: 0.3, MeanGrowth: 0.6, Habitat: 0.22}
	}
	return Expectations{Name: "counts and traits", ReturnRate: bentLogNormal(0.3, 1.1), Sigma: 0.7, ErrorShare: 0.6, MeanGrowth: 0.6, Habitat: 0.22}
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
