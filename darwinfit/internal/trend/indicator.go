package trend

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Indicator is the geometric mean of several species' indices, draw by draw
// (Soldaat et al. 2017). It is chained: each interval takes the mean change of
// the species that span it, so one that joins late or leaves early makes no jump.
type Indicator struct {
	times   []float64
	changes [][]float64 // by draw and interval
	species []float64   // by interval
}

// NewIndicator returns an empty one. The times must rise, and hold those of every species.
func NewIndicator(times []float64, count int) *Indicator {
	return &Indicator{times, draws.Filled(count, len(times)-1, 0), make([]float64, len(times)-1)}
}

// Add takes a species' draws of ln density, by time. Between its own times, its
// change is spread evenly.
func (x *Indicator) Add(times []float64, logs [][]float64) {
	at, _ := slices.BinarySearch(x.times, times[0])
	for k := range len(times) - 1 {
		for ; x.times[at] < times[k+1]; at++ {
			share := (x.times[at+1] - x.times[at]) / (times[k+1] - times[k])
			x.species[at]++
			for d, changes := range x.changes {
				own := d * len(logs[k]) / len(x.changes)
				changes[at] += share * (logs[k+1][own] - logs[k][own])
			}
		}
	}
}

// Logs returns the draws of its logarithm, each from 0. An interval that no species spans gives NaN.
func (x *Indicator) Logs() [][]float64 {
	logs := draws.Filled(len(x.changes), len(x.times), 0)
	for d, changes := range x.changes {
		for k, sum := range changes {
			logs[d][k+1] = logs[d][k] + sum/x.species[k]
		}
	}
	return logs
}
