package boltzmann

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Unsupervised learns by Theorem 2, from ln x alone of samples that follow the
// density ∝ exp(−E). That depends on the parameters only through S = Σᵢ wᵢ²κᵢ²
// and C = c0·exp(κ·(U−μ)), which are the result's two values. Under relative
// competition S is 0 and C is c0.
func Unsupervised(ctx context.Context, logDensities []float64, o Options) (*Result, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	l, err := newLearner(o, len(logDensities), 2)
	if err != nil {
		return nil, err
	}
	if k := slices.IndexFunc(logDensities, func(y float64) bool { return !finite(y) }); k >= 0 {
		return nil, fmt.Errorf("boltzmann: ln x of sample %d is %g: give densities above 0", k+1, logDensities[k])
	}
	mean, variance := stat.MeanVariance(logDensities, nil)
	if !(variance > 0 && variance < 1e4) {
		return nil, fmt.Errorf("boltzmann: ln x has variance %g: give the logarithms of densities that vary", variance)
	}
	l.task = &unsupervised{learner: l, logDensities: logDensities, grid: newGrid(logDensities, exactSpacing)}
	// Under the model ln x has variance S + π²/6, so this start is a rough one.
	r, err := l.learn(ctx, []float64{variance / 2, variance/2 - mean}, []string{"S", "C"})
	if err != nil {
		return nil, err
	}
	r.Warnings = append(r.Warnings, "Densities alone identify only S = Σw²κ² and C = c0·exp(κ·(U−μ)): "+
		"not W, K, the number of traits or any trait's value.")
	if r.Values[0] < 2*r.StdErrors[0] {
		r.Warnings = append(r.Warnings, "S may be zero: the densities show no sign of a trait that changes competition.")
	}
	r.warnIfSerial(logDensities)
	return r, nil
}

// unsupervised is the task of Theorem 2, in S and ln C.
//
// The score is the mean gradient of E over the joint density minus that given x.
// By parts, the gradient's mean is that of (z−z²)/2 for S and of z for ln C.
type unsupervised struct {
	*learner
	logDensities []float64
	grid         *grid
}

func loadGradient(z, zz float64) []float64 { return []float64{(z - zz) / 2, z} }

func (t *unsupervised) values(x []float64) (values, slopes []float64) {
	return []float64{x[0], math.Exp(x[1])}, []float64{1, math.Exp(x[1])}
}

// confine keeps S at 0 or above. C follows, so as to keep the mean of ln x.
func (t *unsupervised) confine(x []float64) {
	if x[0] < 0 {
		x[0], x[1] = 0, x[1]-x[0]
	}
}

func (t *unsupervised) loss(x []float64) float64 {
	return x[0]/2 - x[1] - t.grid.meanLogMass(math.Sqrt(x[0]), x[1])
}

// negativePhase returns the mean gradient over the joint density. Under it z is
// exponential, so the mean is the same at every S and C.
func (t *unsupervised) negativePhase(ctx context.Context, x []float64, draws int) ([]float64, error) {
	if t.Phase == Exact {
		return loadGradient(1, 2), nil
	}
	// z² is several times noisier than a score.
	loads, err := drawLoads(ctx, math.Sqrt(x[0]), x[1], 10*draws, t.rng.Uint64())
	return loadGradient(stat.Mean(loads, nil), floats.Dot(loads, loads)/float64(len(loads))), err
}

func (t *unsupervised) scores(ctx context.Context, x []float64, visit func([]float64)) error {
	negative, err := t.negativePhase(ctx, x, t.drawsPerPass())
	if err != nil {
		return err
	}
	scores := make([][]float64, len(t.grid.nodes))
	for i, y := range t.grid.nodes {
		mean := newTilt(math.Sqrt(x[0]), x[1]+y).moments()
		scores[i] = floats.SubTo(make([]float64, 2), negative, loadGradient(mean.z, mean.zz))
	}
	score := make([]float64, 2)
	for k := range t.logDensities {
		clear(score)
		t.grid.addAt(score, k, scores)
		visit(score)
	}
	return nil
}

func (t *unsupervised) noisyScores(ctx context.Context, x []float64, calls int) (func(dst, x []float64, k int), error) {
	negative, err := t.negativePhase(ctx, x, calls)
	return func(dst, x []float64, k int) {
		_, z := newTilt(math.Sqrt(x[0]), x[1]+t.logDensities[k]).draw(t.rng)
		floats.SubTo(dst, negative, loadGradient(z, z*z))
	}, err
}
