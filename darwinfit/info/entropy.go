package info

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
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

func (g Gaussian) normal() (*distmv.Normal, error) {
	n := len(g.Mean)
	if n == 0 || len(g.Covariance) != n || slices.ContainsFunc(g.Covariance, func(row []float64) bool { return len(row) != n }) {
		return nil, fmt.Errorf("info: the Gaussian has %d means: give at least one, and a row and column of Covariance for each", n)
	}
	normal, ok := distmv.NewNormal(g.Mean, mat.NewSymDense(n, slices.Concat(g.Covariance...)), nil)
	if !ok {
		return nil, errors.New("info: the Gaussian's covariance is not positive definite: it must have spread in every direction")
	}
	return normal, nil
}

// GaussianEntropy returns the differential entropy of p.
func GaussianEntropy(p Gaussian) (float64, error) {
	normal, err := p.normal()
	if err != nil {
		return 0, err
	}
	return normal.Entropy(), nil
}

// GaussianKL returns the divergence between two Gaussians.
func GaussianKL(p, q Gaussian) (float64, error) {
	a, errP := p.normal()
	b, errQ := q.normal()
	if err := cmp.Or(errP, errQ); err != nil {
		return 0, err
	}
	if a.Dim() != b.Dim() {
		return 0, mismatch(a.Dim(), b.Dim())
	}
	return distmv.KullbackLeibler{}.DistNormal(a, b), nil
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

// DensityEntropy returns the differential entropy of p, by quadrature.
func DensityEntropy(p Density) float64 {
	sum := 0.0
	integrate(p, func(x, weight float64) { sum -= weight * logProb(p, x) })
	return sum
}

// DensityKL returns the divergence between two densities, by quadrature. It is
// +Inf if q is 0 where p is not, as a marginal learned from draws is beyond them.
func DensityKL(p, q Density) float64 {
	sum := 0.0
	integrate(p, func(x, weight float64) { sum += weight * (logProb(p, x) - logProb(q, x)) })
	return sum
}
