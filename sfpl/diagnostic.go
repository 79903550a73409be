package sfpl

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	// CDFError is the standard error of the marginal CDF, where it is largest.
	CDFError float64
}

// Diagnose returns the diagnostics of one quantity from its draws by chain.
// Longer chains are cut to the shortest. All fields are NaN if a draw is NaN
// or a chain has fewer than four. A constant has an RHat of 1 and no error.
func Diagnose(chains [][]float64) Diagnostic { return new(diagnoser).diagnose(chains, 0) }

// diagnoser diagnoses one quantity after another in the same memory.
type diagnoser struct {
	ranker              order.Ranker
	ranked, folded      []order.Item
	split, work, scores []float64
}

// diagnose saves the rest of its work if ESSBulk is below least. ESSTail is
// then infinite.
func (g *diagnoser) diagnose(chains [][]float64, least float64) Diagnostic {
	var length int
	if g.split, length = splitChains(g.split, chains); length < 2 || floats.HasNaN(g.split) {
		nan := math.NaN()
		return Diagnostic{nan, nan, nan, nan}
	}
	n := len(g.split)
	if g.ranked = g.ranker.Rank(g.split); g.ranked[0].Value == g.ranked[n-1].Value {
		return Diagnostic{RHat: 1, ESSBulk: float64(n), ESSTail: float64(n)}
	}
	g.work = resized(g.work, n)
	g.normalScores(g.ranked)
	d := Diagnostic{ESSTail: math.Inf(1)}
	d.ESSBulk, d.RHat = mixing(g.work, length)
	d.CDFError = math.Sqrt(drawVariance / d.ESSBulk)
	if d.ESSBulk < least {
		return d
	}

	// The CDF at a quantile p is the mean of an indicator, with the variance p(1−p)/ESS.
	ordered := withMiddles(g.ranked, chains, length)
	for _, p := range [...]float64{0.05, 0.5, 0.95} {
		quantile := ordered[int(p*float64(len(ordered)-1))].Value
		for i, x := range g.split {
			// The sign of the difference gives 1 or 0 with no branch to mispredict.
			g.work[i] = float64(int64(^math.Float64bits(quantile-x+0) >> 63))
		}
		size := effectiveSize(g.work, length)
		if d.CDFError = max(d.CDFError, math.Sqrt(p*(1-p)/size)); p != 0.5 {
			d.ESSTail = min(d.ESSTail, size)
		}
	}
	g.fold()
	g.normalScores(g.folded)
	if folded := splitRHat(g.work, length); folded > d.RHat {
		d.RHat = folded
	}
	return d
}

// sorted returns the draws that were diagnosed last, in order.
func (g *diagnoser) sorted() []float64 {
	g.work = resized(g.work, len(g.ranked))
	for k, item := range g.ranked {
		g.work[k] = item.Value
	}
	return g.work
}

// withMiddles puts back the draws that splitting drops from chains of odd
// length. ArviZ and Stan take their quantiles over all draws.
func withMiddles(ranked []order.Item, chains [][]float64, length int) []order.Item {
	if slices.ContainsFunc(chains, func(c []float64) bool { return len(c) == 2*length }) {
		return ranked
	}
	ranked = slices.Clone(ranked)
	for _, c := range chains {
		at, _ := slices.BinarySearchFunc(ranked, c[length], func(p order.Item, x float64) int { return cmp.Compare(p.Value, x) })
		ranked = slices.Insert(ranked, at, order.Item{Value: c[length]})
	}
	return ranked
}

// fold sorts the draws' distances from their median, by merging outward from
// the middle. There is an even number of them.
func (g *diagnoser) fold() {
	ranked, n := g.ranked, len(g.ranked)
	below, above := n/2-1, n/2
	median := (ranked[below].Value + ranked[above].Value) / 2
	g.folded = resized(g.folded, n)
	for i := range g.folded {
		if above == n || below >= 0 && median-ranked[below].Value < ranked[above].Value-median {
			g.folded[i] = order.Item{Value: median - ranked[below].Value, Index: ranked[below].Index}
			below--
		} else {
			g.folded[i] = order.Item{Value: ranked[above].Value - median, Index: ranked[above].Index}
			above++
		}
	}
}

// normalScores stores in work each value's rank r, with ties averaged, as Blom's
// normal quantile Φ⁻¹((r − 3/8)/(n + 1/4)).
func (g *diagnoser) normalScores(ranked []order.Item) {
	n := len(ranked)
	// scores is by twice the rank. Its upper half mirrors the lower.
	if len(g.scores) != 2*n+1 {
		g.scores = resized(g.scores, 2*n+1)
		for twice := 2; twice <= n+1; twice++ {
			g.scores[twice] = math.Sqrt2 * math.Erfinv((float64(twice)-0.75)/(float64(n)+0.25)-1)
			g.scores[2*n+2-twice] = -g.scores[twice]
		}
	}
	for first, end := 0, 0; first < n; first = end {
		for end = first + 1; end < n && ranked[end].Value == ranked[first].Value; {
			end++
		}
		for _, r := range ranked[first:end] {
			g.work[r.Index] = g.scores[first+1+end]
		}
	}
}
