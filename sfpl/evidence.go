package sfpl

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/mixture"
)

// logEvidence averages the runs' estimates by their precision. If they
// scatter more than their errors allow, the error grows to match.
func logEvidence(runs []*run) (estimate, standardError float64) {
	var estimates, precisions []float64
	for _, r := range runs {
		if e, variance := r.bridge(); isFinite(e) && variance > 0 {
			estimates, precisions = append(estimates, e), append(precisions, 1/variance)
		}
	}
	if estimates == nil {
		return math.NaN(), math.NaN()
	}
	estimate = stat.Mean(estimates, precisions)
	var scatter float64
	for k, e := range estimates {
		scatter += precisions[k] * (e - estimate) * (e - estimate) / float64(max(len(estimates)-1, 1))
	}
	return estimate, math.Sqrt(max(scatter, 1) / floats.Sum(precisions))
}

// bridge estimates the log evidence by Meng and Wong's bridge sampling,
// between the draws and the jumps' proposals from the map. It takes no
// evaluations of its own.
func (r *run) bridge() (estimate, variance float64) {
	var proposed, drawn []float64 // ln(p/q), and then p/q
	kept := shortest(r.Chains)
	stride := kept/maxLogWeights + 1
	length := (kept + stride - 1) / stride
	if r.Method != Adaptive || length < 4 {
		return math.NaN(), 0
	}
	for _, c := range r.Chains {
		proposed = append(proposed, c.LogWeights...)
		columns := make([][]float64, len(c.Columns))
		for i, column := range c.Columns {
			columns[i] = every(stride, column[:kept])
		}
		m := mixture.Map{Warp: r.Plan.Warp, Mixture: r.Plan.Map}
		drawn = append(drawn, m.LogWeights(columns, every(stride, c.Costs[:kept]))...)
	}
	if len(proposed) < 4 {
		return math.NaN(), 0
	}
	shift := stat.Mean(drawn, nil)
	for _, x := range [][]float64{proposed, drawn} {
		for k := range x {
			x[k] = min(x[k]-shift, 300)
		}
		kernel.Exp(x, x)
	}
	// The draws are correlated, so they count for less than their number.
	odds := float64(len(drawn)) / 4 / float64(len(proposed))
	above, below := make([]float64, len(proposed)), make([]float64, len(drawn))
	ratio := 1.0
	for range 200 {
		for k, w := range proposed {
			above[k] = w / (odds*w + ratio)
		}
		for k, w := range drawn {
			below[k] = 1 / (odds*w + ratio)
		}
		previous := ratio
		if ratio = stat.Mean(above, nil) / stat.Mean(below, nil); !(math.Abs(ratio/previous-1) > 1e-6) {
			break
		}
	}
	spread := func(x []float64) float64 {
		mean, sd := stat.MeanStdDev(x, nil)
		return sd / mean
	}
	// The draws are mostly accepted proposals, so the two errors are not
	// independent. Adding them covers any correlation.
	sd := spread(above)/math.Sqrt(float64(len(above))) +
		spread(below)/math.Sqrt(effectiveSize(splitChains(slices.Collect(slices.Chunk(below, length)))))
	return shift + math.Log(ratio), sd * sd
}
