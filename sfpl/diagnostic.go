package sfpl

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/order"
)

// Diagnostic says how well the chains have explored one parameter. RHat and
// the effective sample sizes are those of Vehtari, Gelman, Simpson, Carpenter
// and Bürkner (2021), as Stan and ArviZ report them.
type Diagnostic struct {
	// RHat is the rank-normalised split R-hat. Above 1.01 the chains disagree.
	RHat float64
	// ESSBulk is the number of independent draws that would place the centre as well.
	ESSBulk float64
	// ESSTail is the same for the 5% and 95% quantiles.
	ESSTail float64
	// CDFError is the likely size of the marginal CDF's largest error. In about
	// 95% of runs the whole CDF lies within twice this of the truth.
	CDFError float64
}

// bandFactor turns the standard error of a CDF at its median, 0.5/√N, into
// CDFError: half of Kolmogorov's 95% band for the whole CDF, 1.36/√N.
const bandFactor = 1.36

// Diagnose returns the diagnostics of one quantity from its draws by chain.
// Longer chains are cut to the shortest. All fields are NaN if a draw is NaN
// or a chain has fewer than four. A constant has an RHat of 1 and no error.
func Diagnose(chains [][]float64) Diagnostic {
	d := new(diagnoser).diagnose(chains, 0)
	d.CDFError *= bandFactor
	return d
}

// diagnoser diagnoses one quantity after another in the same memory.
type diagnoser struct {
	ranking
	split, work []float64
}

// diagnose saves the rest of its work if ESSBulk is below least. ESSTail is
// then infinite. Its CDFError is a plain standard error, without bandFactor.
func (g *diagnoser) diagnose(chains [][]float64, least float64) Diagnostic {
	var length int
	nan := math.NaN()
	if g.split, length = splitChains(g.split, chains); length < 2 {
		return Diagnostic{nan, nan, nan, nan}
	}
	n := len(g.split)
	if g.rank(g.split); math.IsNaN(g.sorted[0]) || math.IsNaN(g.sorted[n-1]) {
		return Diagnostic{nan, nan, nan, nan}
	} else if g.sorted[0] == g.sorted[n-1] {
		return Diagnostic{RHat: 1, ESSBulk: float64(n), ESSTail: float64(n)}
	}
	g.work = order.Resized(g.work, n)
	g.normalScores(g.work)
	d := Diagnostic{ESSTail: math.Inf(1)}
	d.ESSBulk, d.RHat = mixing(g.work, length)
	d.CDFError = math.Sqrt(drawVariance / d.ESSBulk)
	if d.ESSBulk < least {
		return d
	}

	// The CDF at a quantile p is the mean of an indicator, with the variance p(1−p)/ESS.
	dropped := middles(chains, length)
	for _, p := range [...]float64{0.05, 0.5, 0.95} {
		quantile, work := g.upToQuantile(p, dropped), g.work[:len(g.split)]
		for i, x := range g.split {
			work[i] = float64(oneIf(x <= quantile))
		}
		size := effectiveSize(g.work, length)
		if d.CDFError = max(d.CDFError, math.Sqrt(p*(1-p)/size)); p != 0.5 {
			d.ESSTail = min(d.ESSTail, size)
		}
	}
	g.foldedScores(g.work)
	if folded := splitRHat(g.work, length); folded > d.RHat {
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
