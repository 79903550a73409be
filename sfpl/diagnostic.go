package sfpl

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/kernel"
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
func Diagnose(chains [][]float64) Diagnostic { return diagnose(chains, 0) }

// diagnose saves the work on the tails if ESSBulk is below least. ESSTail is
// then infinite.
func diagnose(chains [][]float64, least float64) Diagnostic {
	split, length := splitChains(chains)
	if length < 2 || floats.HasNaN(split) {
		nan := math.NaN()
		return Diagnostic{nan, nan, nan, nan}
	}
	n := len(split)
	ranked := order.Rank(split)
	if ranked[0].Value == ranked[n-1].Value {
		return Diagnostic{RHat: 1, ESSBulk: float64(n), ESSTail: float64(n)}
	}
	work := make([]float64, n)
	normalScores(work, ranked)
	d := Diagnostic{RHat: splitRHat(work, length), ESSTail: math.Inf(1)}
	d.ESSBulk = effectiveSize(work, length)
	d.CDFError = 0.5 / math.Sqrt(d.ESSBulk)
	if d.ESSBulk < least {
		return d
	}

	ordered := withMiddles(ranked, chains, length)
	for _, p := range []float64{0.05, 0.95} {
		quantile := ordered[int(p*float64(len(ordered)-1))].Value
		for i, x := range split {
			work[i] = 0
			if x <= quantile {
				work[i] = 1
			}
		}
		d.ESSTail = min(d.ESSTail, effectiveSize(work, length))
	}
	normalScores(work, fold(ranked))
	if folded := splitRHat(work, length); folded > d.RHat {
		d.RHat = folded
	}
	return d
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

// splitChains returns the halves of all chains, end to end, and their length.
func splitChains(chains [][]float64) (split []float64, length int) {
	if len(chains) == 0 {
		return nil, 0
	}
	n := len(chains[0])
	for _, c := range chains {
		n = min(n, len(c))
	}
	length = n / 2
	split = make([]float64, 0, 2*length*len(chains))
	for _, c := range chains {
		split = append(append(split, c[:length]...), c[n-length:n]...)
	}
	return split, length
}

// fold returns the sorted distances from the median of an even number of
// sorted values, by merging outward from the middle.
func fold(ranked []order.Item) []order.Item {
	n := len(ranked)
	below, above := n/2-1, n/2
	median := (ranked[below].Value + ranked[above].Value) / 2
	folded := make([]order.Item, n)
	for i := range folded {
		if above == n || below >= 0 && median-ranked[below].Value < ranked[above].Value-median {
			folded[i] = order.Item{Value: median - ranked[below].Value, Index: ranked[below].Index}
			below--
		} else {
			folded[i] = order.Item{Value: ranked[above].Value - median, Index: ranked[above].Index}
			above++
		}
	}
	return folded
}

// normalScores stores each value's rank, with ties averaged, as a normal quantile.
func normalScores(dst []float64, ranked []order.Item) {
	n := len(ranked)
	for first, end := 0, 0; first < n; first = end {
		for end = first + 1; end < n && ranked[end].Value == ranked[first].Value; {
			end++
		}
		p := (float64(first+1+end)/2 - 0.375) / (float64(n) + 0.25)
		score := math.Sqrt2 * math.Erfinv(2*p-1)
		for _, r := range ranked[first:end] {
			dst[r.Index] = score
		}
	}
}

// centre subtracts from each chain its mean. It returns the mean variance
// within chains, and the variance of the pooled chains.
func centre(x []float64, length int) (within, pooled float64) {
	means := make([]float64, 0, len(x)/length)
	for c := range slices.Chunk(x, length) {
		mean := stat.Mean(c, nil)
		floats.AddConst(-mean, c)
		means = append(means, mean)
	}
	squares := kernel.Dot(x, x)
	return squares / float64(len(x)-len(means)), squares/float64(len(x)) + stat.Variance(means, nil)
}

func splitRHat(x []float64, length int) float64 {
	within, pooled := centre(slices.Clone(x), length)
	return math.Sqrt(pooled / within)
}

// effectiveSize applies Geyer's initial monotone sequence to chains of the
// given length that lie end to end in x, which it overwrites.
func effectiveSize(x []float64, length int) float64 {
	n := float64(len(x))
	within, pooled := centre(x, length)
	if pooled == 0 {
		return n
	}
	covariance := autocovariance(x, length)
	correlation := func(lag int) float64 { return 1 - (within-covariance(lag))/pooled }

	time, limit := -1.0, math.Inf(1)
	even, odd := 1.0, correlation(1)
	for lag := 2; lag < length-2 && even+odd > 0; lag += 2 {
		limit = min(limit, even+odd)
		time += 2 * limit
		even, odd = correlation(lag), correlation(lag+1)
	}
	return n / max(time+max(even, 0), 1/math.Log10(n))
}

// autocovariance returns the mean autocovariance of centred chains by lag.
// Chains that mix well need few lags, so it saves the FFT for the others.
func autocovariance(x []float64, length int) func(lag int) float64 {
	const directLags = 200
	var all []float64
	return func(lag int) float64 {
		if lag < directLags {
			var sum float64
			for c := range slices.Chunk(x, length) {
				sum += kernel.Dot(c[lag:], c[:length-lag])
			}
			return sum / float64(len(x))
		}
		if all == nil {
			size := 2 << int(math.Ceil(math.Log2(float64(length))))
			fft := fourier.NewFFT(size)
			padded, power := make([]float64, size), make([]complex128, size/2+1)
			for c := range slices.Chunk(x, length) {
				copy(padded, c)
				for k, z := range fft.Coefficients(nil, padded) {
					power[k] += complex(real(z)*real(z)+imag(z)*imag(z), 0)
				}
			}
			all = fft.Sequence(padded, power)
			floats.Scale(1/float64(size)/float64(len(x)), all)
		}
		return all[lag]
	}
}
