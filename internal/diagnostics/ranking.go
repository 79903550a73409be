package diagnostics

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/order"
)

// ranking is a set of draws in order. A chain that refuses a move repeats its
// draw, so ties are common and come at random. They are gathered into levels
// once, without branches, and all later work is done by level.
type ranking struct {
	sorter order.Sorter
	Sorted []float64
	// levelOf holds each draw's level, and below[l] counts the draws under level l.
	levelOf, below []int32
	// quantiles holds the normal score for twice a rank.
	quantiles []float64
	scores    []float64 // by level
	outward   []int32
}

func (r *ranking) Rank(draws []float64) {
	var indices []int32
	r.Sorted, indices = r.sorter.Sort(draws)
	levelOf, below := order.Resized(r.levelOf, len(draws)), order.Resized(r.below, len(draws)+1)
	level, previous := int32(0), r.Sorted[0]
	below[0] = 0
	for k, x := range r.Sorted {
		level += oneIf(x > previous)
		levelOf[indices[k]], below[level+1], previous = level, int32(k+1), x
	}
	r.levelOf, r.below, r.scores = levelOf, below[:level+2], order.Resized(r.scores, len(draws))
}

// normalScores stores in dst each draw's rank r, with ties averaged, as Blom's
// normal quantile Φ⁻¹((r − 3/8)/(n + 1/4)).
func (r *ranking) normalScores(dst []float64) {
	n := len(r.Sorted)
	if len(r.quantiles) != 2*n+1 {
		r.quantiles = order.Resized(r.quantiles, 2*n+1)
		for twice := 2; twice <= n+1; twice++ {
			r.quantiles[twice] = math.Sqrt2 * math.Erfinv((float64(twice)-0.75)/(float64(n)+0.25)-1)
			r.quantiles[2*n+2-twice] = -r.quantiles[twice]
		}
	}
	for l, end := range r.below[1:] {
		r.scores[l] = r.quantiles[r.below[l]+1+end]
	}
	r.spread(dst)
}

// foldedScores is normalScores, which must come first, for the draws' distances
// from their median. There is an even number of draws.
func (r *ranking) foldedScores(dst []float64) {
	middle, levels := len(r.Sorted)/2, int32(len(r.below)-1)
	median := (r.Sorted[middle-1] + r.Sorted[middle]) / 2
	// Each level's distance stands in scores until it has been ranked.
	distances, down := r.Distinct(), int32(-1)
	for l, x := range distances {
		distances[l], down = math.Abs(x-median), down+oneIf(x < median)
	}
	// The levels are merged outward from the median.
	r.outward = order.Resized(r.outward, len(r.Sorted))[:0]
	outward, up := r.outward, down+1
	for down >= 0 && up < levels {
		lower := oneIf(distances[down] < distances[up])
		outward, down, up = append(outward, up+lower*(down-up)), down-lower, up+1-lower
	}
	for ; down >= 0; down-- {
		outward = append(outward, down)
	}
	for ; up < levels; up++ {
		outward = append(outward, up)
	}
	var nearer int32
	for first, end := 0, 0; first < len(outward); first = end {
		within := nearer
		for end = first; end == first || end < len(outward) && distances[outward[end]] == distances[outward[first]]; end++ {
			within += r.below[outward[end]+1] - r.below[outward[end]]
		}
		for _, l := range outward[first:end] {
			r.scores[l] = r.quantiles[nearer+1+within]
		}
		nearer = within
	}
	r.spread(dst)
}

// Distinct returns the value of each level. It overwrites the scores.
func (r *ranking) Distinct() []float64 {
	values := r.scores[:len(r.below)-1]
	for l := range values {
		values[l] = r.Sorted[r.below[l]]
	}
	return values
}

// spread stores in dst the score of each draw's level.
func (r *ranking) spread(dst []float64) {
	dst = dst[:len(r.levelOf)]
	for i, l := range r.levelOf {
		dst[i] = r.scores[l]
	}
}

// upToQuantile returns the greatest draw that is no more than the p quantile of
// the draws and some others together, or −Inf.
func (r *ranking) upToQuantile(p float64, others []float64) float64 {
	rank := int(p * float64(len(r.Sorted)+len(others)-1))
	for k := min(rank, len(r.Sorted)-1); k >= 0; k-- {
		place := k
		for _, x := range others {
			place += int(oneIf(x < r.Sorted[k]))
		}
		if place <= rank {
			return r.Sorted[k]
		}
	}
	return math.Inf(-1)
}

// oneIf compiles to code with no branch.
func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
