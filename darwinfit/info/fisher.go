package info

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// difference returns the step of a finite difference at x, as a share of x.
func difference(x, share float64) float64 {
	if x == 0 {
		return share
	}
	return share * math.Abs(x)
}

var errNoParameters = errors.New("info: there are no parameters: give the point at which to measure the information")

// Fisher returns the Fisher information in one observation from a family of
// densities, at the given parameters: the covariance of the score. The
// densities' support must not depend on the parameters.
func Fisher(family func(parameters []float64) Density, at []float64) (*mat.SymDense, error) {
	n := len(at)
	if n == 0 {
		return nil, errNoParameters
	}
	steps, above, below := make([]float64, n), make([]Density, n), make([]Density, n)
	for i, v := range at {
		steps[i] = difference(v, 1e-5)
		up, down := slices.Clone(at), slices.Clone(at)
		up[i], down[i] = v+steps[i], v-steps[i]
		above[i], below[i] = family(up), family(down)
	}
	information, score := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	integrate(family(at), func(x, weight float64) {
		for i, step := range steps {
			score.SetVec(i, (logProb(above[i], x)-logProb(below[i], x))/(2*step))
		}
		information.SymRankOne(information, weight, score)
	})
	if !finite(mat.Sum(information)) {
		return nil, errors.New("info: the score is not finite: the family's support must not move with its parameters")
	}
	return information, nil
}

// KLHessian returns the Hessian at the given parameters of kl, the divergence
// between the member of a family there and the member at kl's argument. That
// equals the Fisher information, for a discrete family too.
func KLHessian(kl func(parameters []float64) float64, at []float64) (*mat.SymDense, error) {
	n := len(at)
	if n == 0 {
		return nil, errNoParameters
	}
	hessian, point := mat.NewSymDense(n, nil), make([]float64, n)
	fd.Hessian(hessian, func(offsets []float64) float64 {
		for i, v := range at {
			point[i] = v + offsets[i]*difference(v, 1)
		}
		return kl(point)
	}, make([]float64, n), &fd.Settings{Formula: fd.Central, Step: 1e-4})
	for i := range n {
		for j := range i + 1 {
			hessian.SetSym(i, j, hessian.At(i, j)/(difference(at[i], 1)*difference(at[j], 1)))
		}
	}
	return hessian, nil
}

// Jeffreys returns the density of Jeffreys' prior, up to a constant, where the
// Fisher information is as given: √det I. It is 0 if that is singular, and NaN if it is nil.
func Jeffreys(information mat.Symmetric) float64 {
	if information == nil {
		return math.NaN()
	}
	var chol mat.Cholesky
	if !chol.Factorize(information) {
		return 0
	}
	return math.Exp(chol.LogDet() / 2)
}

// SimplexFisher returns the Fisher information of the frequencies that are
// proportional to p: a diagonal matrix of their inverses.
func SimplexFisher(p []float64) (*mat.DiagDense, error) {
	p, err := normalised(p)
	if err != nil {
		return nil, err
	}
	for i := range p {
		p[i] = 1 / p[i]
	}
	return mat.NewDiagDense(len(p), p), nil
}

// Replicator returns the rate at which selection changes the frequencies that
// are proportional to p, given each type's fitness.
//
// It is the gradient of mean fitness in the metric of SimplexFisher. Its squared
// length there is the rate at which mean fitness rises, and the variance of
// fitness: Fisher's fundamental theorem.
func Replicator(p, fitness []float64) ([]float64, error) {
	if len(p) != len(fitness) {
		return nil, fmt.Errorf("info: there are %d frequencies and %d fitnesses: give one of each for each type", len(p), len(fitness))
	}
	p, err := normalised(p)
	if err != nil {
		return nil, err
	}
	mean := floats.Dot(p, fitness)
	for i := range p {
		p[i] *= fitness[i] - mean
	}
	return p, nil
}
