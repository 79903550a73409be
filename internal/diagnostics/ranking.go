package diagnostics

import (
	"math"
	"sort"

	"github.com/darwinlab/darwinlab/internal/order"
)

// ranking is a set of draws in order. A chain that refuses a move repeats its
// draw, so ties are common and come at random. No branch here depends on them.
type ranking struct {
	sorter order.Sorter
	Sorted []float64
	// places holds where each of Sorted stood among the draws.
	places []int32
	// quantiles holds the normal score for twice a rank.
	quantiles []float64

	// The rest is scratch space.
	values          []float64
	outward, firsts []int32
}

func (r *ranking) Rank(draws []float64) { r.Sorted, r.places = r.sorter.Sort(draws) }

// normalScores stores in dst each draw's rank r, with ties averaged, as Blom's
// normal quantile Φ⁻¹((r − 3/8)/(n + 1/4)).
func (r *ranking) normalScores(dst []float64) {
	if n := len(r.Sorted); len(r.quantiles) != 2*n+1 {
		r.quantiles = order.Resized(r.quantiles, 2*n+1)
		step := 0.5 / (float64(n) + 0.25)
		normalQuantiles(r.quantiles[2:n+2], 1.25*step, step)
		for twice := 2; twice <= n; twice++ {
			r.quantiles[2*n+2-twice] = -r.quantiles[twice]
		}
	}
	r.score(dst, r.Sorted, r.places)
}

// normalQuantiles stores Φ⁻¹(first + k·step) in dst[k], up to the median. Most come
// from Taylor's series about an exact one z, in powers of w = Δp/φ(z), to within 1e-12.
func normalQuantiles(dst []float64, first, step float64) {
	const reach = 0.01 // of w·(1 + |z|)
	for k := 0; k < len(dst); {
		z := math.Sqrt2 * math.Erfinv(2*(first+float64(k)*step)-1)
		unit := step * math.Sqrt(2*math.Pi) * math.Exp(z*z/2)
		c2, c3, c4, c5 := z/2, (1+2*z*z)/6, z*(7+6*z*z)/24, (7+z*z*(46+24*z*z))/120
		near := dst[k:min(k+1+int(reach/(unit*(1-z))), len(dst))]
		for j := range near {
			w := float64(j) * unit
			near[j] = z + w*(1+w*(c2+w*(c3+w*(c4+w*c5))))
		}
		k += len(near)
	}
}

// score stores in dst[places[k]] the normal score of the k-th of some rising values.
func (r *ranking) score(dst, values []float64, places []int32) {
	r.firsts = order.Resized(r.firsts, len(values))
	firsts, quantiles, places := r.firsts[:len(values)], r.quantiles, places[:len(values)]
	first, previous := int32(0), values[0]
	for k, x := range values {
		first = max(first, int32(k)&-oneIf(x > previous))
		firsts[k], previous = first, x
	}
	end := int32(len(values))
	for k := len(values) - 1; k >= 0; k-- {
		first := firsts[k]
		dst[places[k]] = quantiles[first+1+end]
		end += (first - end) & -oneIf(first == int32(k))
	}
}

// foldedScores is normalScores, which must come first, for the draws' distances
// from their median. There is an even number of draws.
func (r *ranking) foldedScores(dst []float64) {
	n := len(r.Sorted)
	r.values, r.outward = order.Resized(r.values, n), order.Resized(r.outward, n)
	median, distances := (r.Sorted[n/2-1]+r.Sorted[n/2])/2, dst[:n]
	for k, x := range r.Sorted {
		distances[k] = math.Abs(x - median)
	}
	// The two halves are merged from the median and from the ends at once, since
	// each step must wait for the one before. Distances are in the order of their bits.
	values, outward, places := r.values[:n], r.outward[:n], r.places[:n]
	down, up, low, high := n/2-1, n/2, 0, n-1
	for k := range n / 2 {
		lower := int(oneIf(math.Float64bits(distances[down]) < math.Float64bits(distances[up])))
		near := up + (down-up)&-lower
		values[k], outward[k], down, up = distances[near], places[near], down-lower, up+1-lower

		higher := int(oneIf(math.Float64bits(distances[low]) < math.Float64bits(distances[high])))
		far := low + (high-low)&-higher
		values[n-1-k], outward[n-1-k], low, high = distances[far], places[far], low+1-higher, high-higher
	}
	r.score(dst, values, outward)
}

// Distinct returns the draws in order, without ties. It is valid until the next call.
func (r *ranking) Distinct() []float64 {
	r.values = order.Resized(r.values, len(r.Sorted))
	values, last, previous := r.values, 0, r.Sorted[0]
	for _, x := range r.Sorted {
		last += int(oneIf(x > previous))
		values[last], previous = x, x
	}
	return values[:last+1]
}

// upToQuantile returns the number of draws that are no more than the p quantile of
// the draws and some others together.
func (r *ranking) upToQuantile(p float64, others []float64) int {
	rank := int(p * float64(len(r.Sorted)+len(others)-1))
	for k := min(rank, len(r.Sorted)-1); k >= 0; k-- {
		place := k
		for _, x := range others {
			place += int(oneIf(x < r.Sorted[k]))
		}
		if place <= rank {
			return sort.Search(len(r.Sorted), func(j int) bool { return r.Sorted[j] > r.Sorted[k] })
		}
	}
	return 0
}

// oneIf compiles to code with no branch.
func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
