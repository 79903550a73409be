package diagnostics

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/order"
)

// SplitChains returns the halves of all chains, end to end, and their length.
// It uses the buffer if that is large enough.
func SplitChains(buffer []float64, chains [][]float64) (split []float64, length int) {
	if len(chains) == 0 {
		return nil, 0
	}
	n := len(chains[0])
	for _, c := range chains {
		n = min(n, len(c))
	}
	length = n / 2
	split = order.Resized(buffer, 2*length*len(chains))[:0]
	for _, c := range chains {
		split = append(append(split, c[:length]...), c[n-length:n]...)
	}
	return split, length
}

// centre subtracts from each chain its mean. It returns the sum of the squares
// that are left, and the variance between the means.
func centre(x []float64, length int) (squares, between float64) {
	means := make([]float64, 0, len(x)/length)
	for c := range slices.Chunk(x, length) {
		mean := stat.Mean(c, nil)
		kernel.Affine(c, -mean, []float64{1}, [][]float64{c})
		means = append(means, mean)
	}
	return kernel.Dot(x, x), stat.Variance(means, nil)
}

// variances turns those into the mean variance within chains, and the variance of the pooled chains.
func variances(chains, length int, squares, between float64) (within, pooled float64) {
	return squares / float64(chains*(length-1)), squares/float64(chains*length) + between
}

// splitRHat returns R-hat = √(pooled/within) for chains that lie end to end in x, which it overwrites.
func splitRHat(x []float64, length int) float64 {
	squares, between := centre(x, length)
	within, pooled := variances(len(x)/length, length, squares, between)
	return math.Sqrt(pooled / within)
}

// EffectiveSize returns N/(1 + 2·Σρₜ) for chains of the given length that lie end
// to end in x, which it overwrites. Geyer's (1992) initial monotone sequence
// decides where the sum of autocorrelations ends.
func EffectiveSize(x []float64, length int) float64 {
	size, _ := mixing(x, length)
	return size
}

// mixing returns EffectiveSize and splitRHat together.
func mixing(x []float64, length int) (size, rHat float64) {
	squares, between := centre(x, length)
	return geyer(len(x)/length, length, squares, between, autocovariance(x, length))
}

// geyer is mixing, given what centre returns and the mean autocovariance by lag.
func geyer(chains, length int, squares, between float64, covariance func(lag int) float64) (size, rHat float64) {
	n := float64(chains * length)
	within, pooled := variances(chains, length, squares, between)
	if pooled == 0 {
		return n, 1
	}
	correlation := func(lag int) float64 { return 1 - (within-covariance(lag))/pooled }

	time, limit := -1.0, math.Inf(1)
	even, odd := 1.0, correlation(1)
	for lag := 2; lag < length-2 && even+odd > 0; lag += 2 {
		limit = min(limit, even+odd)
		time += 2 * limit
		even, odd = correlation(lag), correlation(lag+1)
	}
	return n / max(time+max(even, 0), 1/math.Log10(n)), math.Sqrt(pooled / within)
}

// autocovariance returns the mean autocovariance of centred chains by lag.
// Chains that mix well need few lags, so it saves the FFT for the others.
func autocovariance(x []float64, length int) func(lag int) float64 {
	const directLags = 200
	var all []float64
	return func(lag int) float64 {
		if lag < directLags {
			var sum float64
			for c := x; len(c) > 0; c = c[length:] {
				sum += kernel.Dot(c[lag:length], c[:length-lag])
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
