// Package diagnostics finds R-hat and effective sample sizes.
package diagnostics

import "math"

// Diagnostic is sfpl.Diagnostic, which describes its fields.
type Diagnostic struct{ RHat, ESSBulk, ESSTail, CDFError float64 }

// BandFactor turns the standard error of a CDF at its median, 0.5/√N, into
// CDFError: half of Kolmogorov's 95% band for the whole CDF, 1.36/√N.
const BandFactor = 1.36

// Diagnoser diagnoses one quantity after another in the same memory.
type Diagnoser struct {
	ranking
	split []float64
	below indicator
}

// Diagnose saves the rest of its work if ESSBulk is below least. ESSTail is
// then infinite. Its CDFError is a plain standard error, without BandFactor.
func (g *Diagnoser) Diagnose(chains [][]float64, least float64) Diagnostic {
	var length int
	nan := math.NaN()
	if g.split, length = SplitChains(g.split, chains); length < 2 {
		return Diagnostic{nan, nan, nan, nan}
	}
	n := len(g.split)
	if g.Rank(g.split); math.IsNaN(g.Sorted[0]) || math.IsNaN(g.Sorted[n-1]) {
		return Diagnostic{nan, nan, nan, nan}
	} else if g.Sorted[0] == g.Sorted[n-1] {
		return Diagnostic{RHat: 1, ESSBulk: float64(n), ESSTail: float64(n)}
	}
	scores := g.split // the ranking has all that it needs of the draws
	g.normalScores(scores)
	d := Diagnostic{ESSTail: math.Inf(1)}
	d.ESSBulk, d.RHat = mixing(scores, length)
	d.CDFError = math.Sqrt(DrawVariance / d.ESSBulk)
	if d.ESSBulk < least {
		return d
	}

	// The CDF at a quantile p is the mean of an indicator, with the variance p(1−p)/ESS.
	// Draws that balance each other place the median well, and err most at the quartiles.
	dropped, marked := middles(chains, length), 0
	g.below.reset(n/length, length)
	for _, p := range [...]float64{0.05, 0.25, 0.5, 0.75, 0.95} {
		count := g.upToQuantile(p, dropped)
		g.below.mark(g.places[marked:count])
		size := g.below.effectiveSize()
		marked = count
		if d.CDFError = max(d.CDFError, math.Sqrt(p*(1-p)/size)); p == 0.05 || p == 0.95 {
			d.ESSTail = min(d.ESSTail, size)
		}
	}
	g.foldedScores(scores)
	if folded := splitRHat(scores, length); folded > d.RHat {
		d.RHat = folded
	}
	return d
}

// middles returns the draws that splitting drops from chains of odd length.
// ArviZ and Stan take their quantiles over all draws.
func middles(chains [][]float64, length int) (dropped []float64) {
	for _, c := range chains {
		if len(c) == 2*length {
			return nil
		}
		dropped = append(dropped, c[length])
	}
	return dropped
}

// DrawVariance is the variance of one draw's CDF at the median.
const DrawVariance = 0.25

const (
	// MaxRHat is the R-hat above which chains are held to disagree.
	MaxRHat = 1.01
	// LeastESS is the effective size below which R-hat and the tails are unreliable.
	LeastESS = 400
)
