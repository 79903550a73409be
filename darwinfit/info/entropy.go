package info

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// normalised returns weights scaled to sum to 1.
func normalised(weights []float64) ([]float64, error) {
	total := floats.Sum(weights)
	if !(total > 0) || !finite(total) || slices.Min(weights) < 0 {
		return nil, errors.New("info: the weights are not a distribution: give finite numbers of 0 or more, at least one above 0")
	}
	return floats.ScaleTo(make([]float64, len(weights)), 1/total, weights), nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Entropy returns the entropy of the discrete distribution that is proportional
// to p, such as counts or growth factors.
func Entropy(p []float64) (float64, error) {
	p, err := normalised(p)
	return stat.Entropy(p), err
}

// KL returns the divergence between the discrete distributions that are
// proportional to p and q. It is +Inf if q rules out something that p allows.
func KL(p, q []float64) (float64, error) {
	if len(p) != len(q) {
		return 0, fmt.Errorf("info: p has %d outcomes and q has %d: give both the same", len(p), len(q))
	}
	p, errP := normalised(p)
	q, errQ := normalised(q)
	if err := cmp.Or(errP, errQ); err != nil {
		return 0, err
	}
	return stat.KullbackLeibler(p, q), nil
}

// Gaussian is a normal distribution in any number of dimensions.
type Gaussian struct {
	Mean []float64
	// Covariance is given by rows. Only its upper triangle is read.
	Covariance [][]float64
}

// factor returns the lower Cholesky factor of the covariance.
func (g Gaussian) factor() (*mat.TriDense, error) {
	n := len(g.Mean)
	if n == 0 || len(g.Covariance) != n || slices.ContainsFunc(g.Covariance, func(row []float64) bool { return len(row) != n }) {
		return nil, fmt.Errorf("info: the Gaussian has %d means: give at least one, and a row and column of Covariance for each", n)
	}
	var chol mat.Cholesky
	if !chol.Factorize(mat.NewSymDense(n, slices.Concat(g.Covariance...))) {
		return nil, errors.New("info: the Gaussian's covariance is not positive definite: it must have spread in every direction")
	}
	var lower mat.TriDense
	chol.LTo(&lower)
	return &lower, nil
}

func logDet(factor *mat.TriDense) (sum float64) {
	n, _ := factor.Dims()
	for i := range n {
		sum += math.Log(factor.At(i, i))
	}
	return sum
}

// GaussianEntropy returns the differential entropy of p.
func GaussianEntropy(p Gaussian) (float64, error) {
	factor, err := p.factor()
	if err != nil {
		return 0, err
	}
	return float64(len(p.Mean))*math.Log(2*math.Pi*math.E)/2 + logDet(factor), nil
}

// GaussianKL returns the divergence between two Gaussians. With Cholesky factors
// P and Q of their covariances, and d the difference of their means, it is
//
//	(|Q⁻¹P|² + |Q⁻¹d|² − n)/2 + ln det Q − ln det P.
func GaussianKL(p, q Gaussian) (float64, error) {
	a, errP := p.factor()
	b, errQ := q.factor()
	if err := cmp.Or(errP, errQ); err != nil {
		return 0, err
	}
	n := len(p.Mean)
	if n != len(q.Mean) {
		return 0, mismatch(n, len(q.Mean))
	}
	var solved mat.Dense
	solved.Augment(a, mat.NewVecDense(n, floats.SubTo(make([]float64, n), p.Mean, q.Mean)))
	// mat's solvers would mind a condition number that only reflects the units.
	blas64.Trsm(blas.Left, blas.NoTrans, 1, b.RawTriangular(), solved.RawMatrix())
	values := solved.RawMatrix().Data
	return (floats.Dot(values, values)-float64(n))/2 + logDet(b) - logDet(a), nil
}

func mismatch(p, q int) error {
	return fmt.Errorf("info: p has %d dimensions and q has %d: give both the same", p, q)
}

// Density is a continuous distribution of one variable. An sfpl.Marginal is
// one, and so are the continuous distributions of gonum's distuv.
type Density interface {
	Prob(x float64) float64
	Quantile(p float64) float64
}

// integrate visits points of p with weights that sum to 1. They are evenly
// spaced in normal score, which reaches well into both tails.
func integrate(p Density, visit func(x, weight float64)) {
	const reach, points = 6.0, 600
	const step = 2 * reach / points
	for k := range points {
		score := -reach + (float64(k)+0.5)*step
		// A learned density can be 0 where its CDF is flat.
		if x := p.Quantile(distuv.UnitNormal.CDF(score)); p.Prob(x) != 0 {
			visit(x, step*distuv.UnitNormal.Prob(score))
		}
	}
}

// logProb keeps its digits in a far tail, if p can.
func logProb(p Density, x float64) float64 {
	if exact, ok := p.(distuv.LogProber); ok {
		return exact.LogProb(x)
	}
	return math.Log(p.Prob(x))
}

// DensityEntropy returns the differential entropy of p, by quadrature, or NaN if p is nil.
func DensityEntropy(p Density) float64 {
	if p == nil {
		return math.NaN()
	}
	sum := 0.0
	integrate(p, func(x, weight float64) { sum -= weight * logProb(p, x) })
	return sum
}

// DensityKL returns the divergence between two densities, by quadrature. It is
// +Inf if q is 0 where p is not, as a marginal learned from draws is beyond them.
// It is NaN if either is nil.
func DensityKL(p, q Density) float64 {
	if p == nil || q == nil {
		return math.NaN()
	}
	sum := 0.0
	integrate(p, func(x, weight float64) { sum += weight * (logProb(p, x) - logProb(q, x)) })
	return sum
}
