// Package bridge estimates the evidence by bridge sampling.
package bridge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

const (
	// mostDraws is the most draws in the evidence of a run that follows the map.
	mostDraws = 10_000
	// leastOverlap is the effective number of points that the target and the
	// proposal must have in common. With fewer, even the error is unknown.
	leastOverlap = 5
)

// LogEvidence averages the runs' estimates by their precision. If they
// scatter more than their errors allow, the error grows to match.
func LogEvidence(runs []*run.Run) (estimate, standardError float64) {
	var estimates, precisions []float64
	for _, r := range runs {
		var e run.Evidence
		if r.NUTS != nil && !r.NUTS.Jumps {
			e = r.NUTS.Evidence
		} else if r.Method == run.Adaptive {
			e = bridgeToMap(r)
		}
		if numeric.IsFinite(e.Log) && e.Variance > 0 {
			estimates, precisions = append(estimates, e.Log), append(precisions, 1/e.Variance)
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

// bridgeToMap bridges between the draws and the jumps' proposals from the map.
// It takes no evaluations of its own.
func bridgeToMap(r *run.Run) run.Evidence {
	var proposed []float64
	var drawn [][]float64
	kept := run.Shortest(r.Chains)
	stride := kept/max(mostDraws/len(r.Chains), 4) + 1
	columns := numeric.Matrix(len(r.Chains[0].X), (kept+stride-1)/stride)
	for _, c := range r.Chains {
		proposed = append(proposed, c.LogWeights...)
		for i, column := range columns {
			c.Column(column, i, 0, stride)
		}
		m := mixture.Map{Warp: r.Tuning.Warp, Mixture: r.Tuning.Map}
		drawn = append(drawn, m.LogWeights(columns, numeric.Every(stride, c.Costs[:kept])))
	}
	return bridge(proposed, drawn)
}

// bridge is Meng and Wong's (1996) bridge sampling. It takes the log weights
// ln w = ln(p/q) of independent points from a normalised q, and those of each
// chain's draws from p. The evidence Z = ∫p is the fixed point of
//
//	Z = mean over q of w/(s·w + Z)  ÷  mean over p of 1/(s·w + Z),
//
// where s is the effective number of draws for each point from q.
func bridge(proposed []float64, chains [][]float64) run.Evidence {
	const maxIterations, settled, largestLog = 200, 1e-6, 300
	drawn, length := slices.Concat(chains...), len(chains[0])
	if length < 4 || len(proposed) < 4 {
		return run.Evidence{}
	}
	shift := stat.Mean(drawn, nil)
	for _, x := range [][]float64{proposed, drawn} {
		for k := range x {
			x[k] = min(x[k]-shift, largestLog)
		}
		kernel.Exp(x, x)
	}
	// The draws are correlated, so they count for less than their number.
	odds := float64(len(drawn)) / 4 / float64(len(proposed))
	above, below := make([]float64, len(proposed)), make([]float64, len(drawn))
	ratio := 1.0
	for range maxIterations {
		for k, w := range proposed {
			above[k] = w / (odds*w + ratio)
		}
		for k, w := range drawn {
			below[k] = 1 / (odds*w + ratio)
		}
		// Going halfway, in logs, stops the iteration from swinging where p and q overlap little.
		change := stat.Mean(above, nil) / stat.Mean(below, nil) / ratio
		if math.Abs(math.Log(change)) > 1 {
			change = math.Sqrt(change)
		}
		if ratio *= change; !(math.Abs(change-1) > settled) {
			break
		}
	}
	spread := func(x []float64) float64 {
		mean, sd := stat.MeanStdDev(x, nil)
		return sd / mean
	}
	// Kish's effective number of points.
	overlap := func(x []float64) float64 { return float64(len(x)) / (1 + spread(x)*spread(x)) }
	if !(min(overlap(above), overlap(below)) >= min(leastOverlap, float64(len(drawn))/4)) {
		return run.Evidence{}
	}
	// The draws may be accepted proposals, so the two errors need not be
	// independent. Adding them covers any correlation.
	sd := spread(above)/math.Sqrt(float64(len(above))) +
		spread(below)/math.Sqrt(diagnostics.EffectiveSize(diagnostics.SplitChains(nil, slices.Collect(slices.Chunk(below, length)))))
	return run.Evidence{Log: shift + math.Log(ratio), Variance: sd * sd}
}
