package info

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Information is what a planned study can be expected to tell about the model.
type Information struct {
	// Names holds the unknown parameters. The others are taken as known.
	Names []string
	// Matrix is the Fisher information in the whole study: the mean over the
	// simulated studies.
	Matrix *mat.SymDense
	// StdErrors[i][k] is the least standard error of parameter i that the
	// first k+1 states of each population allow: +Inf until there is one. It
	// is the median over the studies, since a rare outbreak can dominate the mean.
	StdErrors [][]float64
}

// LengthNeeded returns the number of states of each population that bring the
// named parameter's standard error down to the one given.
func (f *Information) LengthNeeded(name string, stdError float64) (int, error) {
	i := slices.Index(f.Names, name)
	if i < 0 {
		return 0, fmt.Errorf("info: %q is not among the unknowns: use %s", name, strings.Join(f.Names, ", "))
	}
	curve := f.StdErrors[i]
	k := slices.IndexFunc(curve, func(se float64) bool { return se <= stdError })
	if k < 0 {
		return 0, fmt.Errorf("info: %d states leave %s with a standard error of %.3g, above %g: plan a longer study or more populations",
			len(curve), name, curve[len(curve)-1], stdError)
	}
	return k + 1, nil
}

// ModelFisher returns the Fisher information that the study in sim holds about
// the named parameters of its fitness function, inheritance and covariates, or
// about all of them if none is named. It simulates up to 41 such studies.
//
// The study needs process noise in every component, and no observation error.
// Such error only loses information, so with it a study must be longer still.
func ModelFisher(ctx context.Context, sim darwinfit.Simulation, unknown ...string) (*Information, error) {
	const mostStudies, mostStates, defaultLength = 41, 100_000, 100
	populations, studies := cmp.Or(sim.Populations, 1), 1
	if populations > 0 {
		studies = min(max(mostStates/cmp.Or(sim.Length, defaultLength)/populations, 1), mostStudies)
	}
	sim.Populations = studies * populations
	names, slopes, err := sim.Sensitivities(ctx, unknown...)
	if err != nil {
		return nil, err
	}

	n := len(names)
	f := &Information{Names: names, Matrix: mat.NewSymDense(n, nil), StdErrors: make([][]float64, n)}
	matrices, stdErrors := make([]*mat.SymDense, studies), mat.NewDense(studies, n, nil)
	for s := range matrices {
		matrices[s] = mat.NewSymDense(n, nil)
	}
	for k := range cmp.Or(sim.Length, defaultLength) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for s, matrix := range matrices {
			for p := 0; k > 0 && p < populations; p++ {
				matrix.SymRankK(matrix, 1, slopes(s*populations+p, k-1).T())
			}
			stdErrors.SetRow(s, stdErrorsOf(matrix))
		}
		for i := range n {
			f.StdErrors[i] = append(f.StdErrors[i], slices.Sorted(slices.Values(mat.Col(nil, i, stdErrors)))[studies/2])
		}
	}
	for _, matrix := range matrices {
		f.Matrix.AddSym(f.Matrix, matrix)
	}
	f.Matrix.ScaleSym(1/float64(studies), f.Matrix)
	return f, nil
}

// stdErrorsOf returns the standard errors that an information matrix allows.
func stdErrorsOf(information *mat.SymDense) []float64 {
	// Scaling to correlations keeps the test of rank free of the parameters' units.
	n := information.SymmetricDim()
	scale := func(i int) float64 { return cmp.Or(math.Sqrt(information.At(i, i)), 1) }
	scaled := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			scaled.SetSym(i, j, information.At(i, j)/(scale(i)*scale(j)))
		}
	}
	var eigen mat.EigenSym
	if !finite(mat.Sum(scaled)) || !eigen.Factorize(scaled, true) {
		return slices.Repeat([]float64{math.Inf(1)}, n)
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values, stdErrors := eigen.Values(nil), make([]float64, n)
	for i := range n {
		variance := 0.0
		for k, value := range values {
			if part := vectors.At(i, k) * vectors.At(i, k); value > 1e-12 {
				variance += part / value
			} else if part > 1e-10 {
				variance = math.Inf(1)
			}
		}
		stdErrors[i] = math.Sqrt(variance) / scale(i)
	}
	return stdErrors
}

// Curves holds the two curves of Kwessi's figure 1. Element k of each belongs
// to t = k+1.
type Curves struct {
	// Successive is D(Θₜ, Θₜ₊₁). It falls to 0 as the ensemble settles.
	Successive []float64
	// FromStart is D(Θ₁, Θₜ₊₁). It levels off at the same time.
	FromStart []float64
}

// KLCurves returns the divergences between the traits' distributions at
// different times, across an ensemble of trajectories of equal length. Each
// distribution is taken as Gaussian, so the ensemble needs spread at every time.
func KLCurves(ensemble []darwinfit.Trajectory) (Curves, error) {
	if len(ensemble) < 2 || slices.ContainsFunc(ensemble, func(t darwinfit.Trajectory) bool { return len(t) != len(ensemble[0]) }) {
		return Curves{}, errors.New("info: the KL curves need an ensemble: give many trajectories of one length")
	}
	var curves Curves
	var first, last Gaussian
	rows := make([][]float64, len(ensemble))
	for k := range ensemble[0] {
		for p, path := range ensemble {
			rows[p] = path[k].Traits
		}
		now, err := gaussianOf(rows)
		if err != nil {
			return Curves{}, fmt.Errorf("time %d: %w", k+1, err)
		}
		if k == 0 {
			first, last = now, now
			continue
		}
		successive, errLast := GaussianKL(last, now)
		fromStart, errFirst := GaussianKL(first, now)
		if err := cmp.Or(errLast, errFirst); err != nil {
			return Curves{}, fmt.Errorf("time %d: %w: scatter the starts and add process noise", k+1, err)
		}
		curves.Successive, curves.FromStart, last = append(curves.Successive, successive), append(curves.FromStart, fromStart), now
	}
	return curves, nil
}
