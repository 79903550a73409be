package trend

import (
	"math"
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

// EvenTimes returns times in even steps that hold the given ones, which must rise, or
// nil if that takes fewer than two or too many. Times that differ by a small part
// of the finest step of any species are one, written with other rounding.
func EvenTimes(given []float64, finest float64, most int) (times []float64) {
	const slack = 0.15
	var distinct []float64
	step := math.Inf(1)
	for _, time := range given {
		if distinct == nil {
			distinct = []float64{time}
		} else if gap := time - distinct[len(distinct)-1]; gap > slack*finest {
			distinct, step = append(distinct, time), min(step, gap)
		}
	}
	if len(distinct) < 2 || (distinct[len(distinct)-1]-distinct[0])/step >= float64(most) {
		return nil
	}
	for k, time := range distinct[:len(distinct)-1] {
		gap := distinct[k+1] - time
		for i, parts := 0.0, math.Round(gap/step); i < parts; i++ {
			times = append(times, time+gap*i/parts)
		}
	}
	return append(times, distinct[len(distinct)-1])
}

// NewIndicator returns an empty one. The times must rise, and hold those of every species.
func NewIndicator(times []float64, count int) *Indicator {
	return &Indicator{times, draws.Filled(count, len(times)-1, 0), make([]float64, len(times)-1)}
}

// Add takes a species' draws of ln density, by time. Between its own times, its
// change is spread evenly.
func (x *Indicator) Add(times []float64, logs [][]float64) {
	for k := range len(times) - 1 {
		from, to := x.nearest(times[k]), x.nearest(times[k+1])
		for at := from; at < to; at++ {
			share := (x.times[at+1] - x.times[at]) / (x.times[to] - x.times[from])
			x.species[at]++
			for d, changes := range x.changes {
				own := d * len(logs[k]) / len(x.changes)
				changes[at] += share * (logs[k+1][own] - logs[k][own])
			}
		}
	}
}

func (x *Indicator) nearest(time float64) int {
	at, _ := slices.BinarySearch(x.times, time)
	if at == len(x.times) || at > 0 && time-x.times[at-1] < x.times[at]-time {
		return at - 1
	}
	return at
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
