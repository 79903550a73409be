// Package bridge estimates the evidence by bridge sampling.
package bridge

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

const (
	// Points is the most proposals in the evidence of a run by NUTS. A first try takes one
	// in firstTry of them, and settles the matter if its standard error is below ampleError.
	Points, firstTry, ampleError = 2500, 5, 0.02
	// mostDraws is the most draws in that of a run that follows the map.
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

// ToNormal estimates the evidence of a run by NUTS, from at most count evaluations.
func ToNormal(r *run.Run, t *target.Unbounded, metric *hamiltonian.Metric, count int) run.Evidence {
	// A normal with many widths cannot be fitted to few draws.
	const drawsPerWidth = 10
	if count < Points || drawsPerWidth*len(t.Bounds) > Points/firstTry {
		count = min(count, Points-Points/firstTry)
		return toNormal(r, t, metric, count, Points-Points/firstTry)
	}
	few := count / firstTry
	if e := toNormal(r, t, metric, few, few); e.Variance > 0 && e.Variance < ampleError*ampleError {
		return e
	}
	return toNormal(r, t, metric, count-few, count-few)
}

// toNormal bridges between some draws of the later half and count points
// from a normal in unbounded coordinates. The normal has the shape of NUTS'
// metric, and takes its centre and widths from the earlier half: fitting it to
// the same draws would bias the estimate (Gronau and others 2017).
func toNormal(r *run.Run, t *target.Unbounded, metric *hamiltonian.Metric, count, draws int) run.Evidence {
	n, half := len(t.Bounds), run.Shortest(r.Chains)/2
	if half < 4 {
		return run.Evidence{}
	}
	colour, whiten, logVolume := metric.Normal(n)
	points, costs := numeric.Matrix(hamiltonian.Lanes, n), make([]float64, hamiltonian.Lanes)
	// whitened visits some of a chain's draws in the metric's units, with their costs in unbounded coordinates.
	whitened := func(c *run.Chain, k, end, stride int, visit func(z []float64, cost float64)) {
		for k < end {
			lanes := 0
			for ; lanes < len(points) && k < end; lanes, k = lanes+1, k+stride {
				costs[lanes] = c.Costs[k] - t.Space.Free(points[lanes], c.Row(k))
			}
			whiten(points[:lanes])
			for lane, z := range points[:lanes] {
				visit(z, costs[lane])
			}
		}
	}
	stride := half/max(draws/len(r.Chains), 4) + 1
	centre, widths, seen := make([]float64, n), make([]float64, n), 0.0
	for _, c := range r.Chains {
		whitened(c, 0, half, (stride+1)/2, func(z []float64, _ float64) {
			seen++
			share := 1 / seen
			for i, v := range z { // Welford's running mean and sum of squares
				shift := v - centre[i]
				centre[i] += shift * share
				widths[i] += shift * (v - centre[i])
			}
		})
	}
	for i, squares := range widths {
		widths[i] = math.Sqrt(squares / seen)
		logVolume += math.Log(widths[i]) + math.Log(2*math.Pi)/2
	}

	drawn := make([][]float64, len(r.Chains))
	for j, c := range r.Chains {
		drawn[j] = make([]float64, 0, half/stride+1)
		whitened(c, half, 2*half, stride, func(z []float64, cost float64) {
			var squares float64
			for i, v := range z {
				miss := (v - centre[i]) / widths[i]
				squares += miss * miss
			}
			drawn[j] = append(drawn[j], logVolume+squares/2-cost)
		})
	}
	rng, proposed := run.NewSource(r.Seed, run.EvidenceStream), make([]float64, count)
	for weights := range slices.Chunk(proposed, hamiltonian.Lanes) {
		for k, z := range points[:len(weights)] {
			weights[k] = logVolume + kernel.Normals(z, rng.Uint64())/2
			for i, e := range z {
				z[i] = centre[i] + widths[i]*e
			}
		}
		colour(points[:len(weights)])
		t.Evaluate(costs, nil, points[:len(weights)])
		floats.Sub(weights, costs[:len(weights)])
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
