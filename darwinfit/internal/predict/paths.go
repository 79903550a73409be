// Package predict turns draws of the parameters into statements about the
// observations: smoothed paths, residuals, replicates and forecasts.
package predict

import (
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
)

// Paths estimates a track's true variables from all the data, by variable and
// step, in the data's units. The bands are those of the normal with the mean and
// variance of the mixture over draws.
func Paths(f *filter.Filter, t *filter.Track, rows [][]float64) [][]draws.Estimate {
	n, steps := len(f.Variables), len(t.Time)
	paths := make([][]draws.Estimate, n)
	if f.Exactly() {
		for _, row := range t.Shown {
			for v, value := range row {
				paths[v] = append(paths[v], draws.Estimate{Median: value, Lower: value, Upper: value})
			}
		}
		return paths
	}
	sums, squares, count := draws.Filled(n, steps, 0), draws.Filled(n, steps, 0), 0.0
	f.Smooth(t, rows, func(s *filter.Smoothed) {
		count++
		for k, offsets := range s.Offsets {
			for v, offset := range offsets {
				mean := s.Means[k][v] + offset
				sums[v][k] += mean
				squares[v][k] += mean*mean + s.Variances[k][v]
			}
		}
	})
	for v := range paths {
		for k, sum := range sums[v] {
			mean := sum / count
			half := draws.TailScore * math.Sqrt(max(squares[v][k]/count-mean*mean, 0))
			paths[v] = append(paths[v], f.NaturalEstimate(v, draws.Estimate{Median: mean, Lower: mean - half, Upper: mean + half}))
		}
	}
	return paths
}
