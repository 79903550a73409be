package diagnostics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// scoresByCounting ranks each value by counting the others.
func scoresByCounting(x []float64) (scores []float64) {
	for _, v := range x {
		below, equal := floats.Count(func(u float64) bool { return u < v }, x), floats.Count(func(u float64) bool { return u == v }, x)
		rank := float64(below) + float64(equal+1)/2
		scores = append(scores, distuv.UnitNormal.Quantile((rank-0.375)/(float64(len(x))+0.25)))
	}
	return scores
}

func TestRankingMatchesCounting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var r ranking
	for _, n := range []int{4, 600, 10, 300} {
		// A coarse grid makes ties, also between the two sides of the median.
		for _, grid := range []float64{1, 4, 1e9} {
			all := make([]float64, n+3)
			for i := range all {
				all[i] = math.Round(grid * rng.NormFloat64())
			}
			draws, got := all[:n], make([]float64, n)
			r.Rank(draws)
			if r.normalScores(got); !floats.EqualApprox(got, scoresByCounting(draws), 1e-9) {
				t.Errorf("%d draws on a grid of %g have wrong scores", n, grid)
			}
			sorted, distances := slices.Sorted(slices.Values(draws)), make([]float64, n)
			for i, x := range draws {
				distances[i] = math.Abs(x - (sorted[n/2-1]+sorted[n/2])/2)
			}
			if r.foldedScores(got); !floats.EqualApprox(got, scoresByCounting(distances), 1e-9) {
				t.Errorf("%d draws on a grid of %g have wrong folded scores", n, grid)
			}
			for _, p := range []float64{0.05, 0.5, 0.95} {
				quantile, count := slices.Sorted(slices.Values(all))[int(p*float64(len(all)-1))], r.upToQuantile(p, all[n:])
				if count != len(slices.DeleteFunc(slices.Clone(draws), func(x float64) bool { return x > quantile })) {
					t.Errorf("%d draws on a grid of %g: %d is not the number up to the %g quantile, %g", n, grid, count, p, quantile)
				}
			}
		}
	}
}
