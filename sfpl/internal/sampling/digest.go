package sampling

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Digest is all that one free parameter's marginal needs from the draws.
type Digest struct {
	diagnostics.Diagnostic
	// Noise is the standard error of the CDF, where it is largest.
	Noise float64
	// Unreachable is the probability that lies too close to a wall for a float64.
	Unreachable float64
	// Weights holds the share of each run's conditionals in the marginal.
	Weights []float64
	// CDF is that of the draws, at the knots.
	Knots, CDF []float64
	// Size is the number of independent draws that would be as noisy.
	Size float64
}

// Digester digests one parameter after another in the same memory.
type Digester struct {
	run.Tracer
	diagnostics.Diagnoser
}

// Digest digests free parameter i, with length draws from each chain. If their
// ESSBulk is below least, it stops at the diagnostics.
func (d *Digester) Digest(runs []*run.Run, i int, bounds box.Interval, length int, least float64) Digest {
	draws := d.Trace(runs, i, length)
	g := Digest{Diagnostic: d.Diagnose(draws, least)}
	g.Weights, g.Noise = blend(runs, i, diagnostics.DrawVariance/(g.CDFError*g.CDFError))
	g.CDFError = diagnostics.BandFactor * g.Noise
	if g.ESSBulk < least || runs[0].Method != run.Adaptive {
		return g
	}
	if math.IsNaN(g.RHat) {
		d.Rank(slices.Concat(draws...))
	}
	sorted := d.Sorted
	g.Unreachable = max(unreachable(sorted, bounds.Min, 1), unreachable(sorted, bounds.Max, -1))
	g.CDFError += g.Unreachable

	span := box.Interval{Min: sorted[0], Max: sorted[len(sorted)-1]}
	if span.Width() < marginal.Thinnest {
		// One thin cell, but not so thin that its density overflows.
		g.Knots = []float64{span.Min, max(math.Nextafter(span.Min, math.Inf(1)), span.Min+1/target.MaxBound)}
		return g
	}
	distinct := d.Distinct()
	spread := len(distinct)
	if g.ESSBulk < float64(spread) {
		spread = int(g.ESSBulk) + 1 // neighbouring draws leave wider gaps than independent ones
	}
	span = marginal.Padded(span, spread, bounds)
	if floats.Sum(g.Weights) > 0.5 {
		// Conditionals see further into the tails than draws do.
		margin := span.Width() / 4
		span = box.Interval{Min: bounds.Clamp(span.Min - margin), Max: bounds.Clamp(span.Max + margin)}
	}
	g.Knots = marginal.KnotsAmong(distinct, span)
	g.CDF, g.Size = marginal.EmpiricalCDF(sorted, g.Knots), diagnostics.DrawVariance/(g.Noise*g.Noise)
	if floats.Sum(g.Weights) == 0 {
		// Draws that balance each other place the centre better than independent ones, but are as lumpy.
		g.Size = min(g.Size, float64(len(sorted)))
	}
	return g
}

// unreachable estimates the probability within one float64 of a wall, which no
// draw can show. The box lies on the given side of it. Under a power law, the
// masses between distances in a fixed ratio form a geometric series, so it sums
// that from the two nearest terms.
func unreachable(sorted []float64, wall, side float64) float64 {
	const ratio, leastDraws = 1024, 10
	gap := math.Abs(math.Nextafter(wall, math.Inf(int(side))) - wall)
	within := func(distance float64) float64 {
		if side > 0 {
			return float64(sort.SearchFloat64s(sorted, wall+distance))
		}
		return float64(len(sorted) - sort.SearchFloat64s(sorted, wall-distance))
	}
	near := within(ratio * gap)
	far := within(ratio*ratio*gap) - near
	if near < leastDraws || near+far == float64(len(sorted)) {
		return 0
	}
	shrinkage := min(near/far, 0.9)
	lost := near * shrinkage / (1 - shrinkage)
	return lost / (lost + float64(len(sorted)))
}

// blend weighs two estimates of free parameter i's CDF: the conditionals of
// each run, and the draws, whose effective size is given. It returns the
// runs' weights that give the least variance, and the standard error.
func blend(runs []*run.Run, i int, size float64) (weights []float64, standardError float64) {
	if !(size >= 1) || math.IsInf(size, 1) {
		size = 1
	}
	weights = make([]float64, len(runs))
	var precision, count float64
	for k, r := range runs {
		sum := run.SumConditionals(r.Chains, i)
		weights[k] = sum.EffectiveCount() / sum.Variance()
		precision, count = precision+weights[k], count+sum.EffectiveCount()
	}
	if precision == 0 {
		return weights, math.Sqrt(diagnostics.DrawVariance / size)
	}
	// Both estimates share the error that comes from where the chains have
	// been. Each also has one of its own.
	shared := count / precision / size
	if runs[0].Method != run.Adaptive {
		return weights, math.Sqrt(shared)
	}
	ofDraws := diagnostics.DrawVariance/size - shared
	share := ofDraws / (ofDraws + 1/precision)
	floats.Scale(share/precision, weights)
	return weights, math.Sqrt(shared + share/precision)
}
