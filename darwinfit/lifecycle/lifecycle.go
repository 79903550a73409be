// Package lifecycle analyses a projection matrix: the rates at which each age or
// stage of a population gives rise to the others in one step, x′ = M·x.
// The definitions are those of Caswell (2001), Matrix Population Models.
package lifecycle

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/text"
)

// MaxClasses limits the classes of a Matrix.
const MaxClasses = 500

// Matrix is a life cycle with constant rates.
type Matrix struct {
	// Classes names the classes, the youngest first. The default is their numbers.
	Classes []string
	// Rates[i][j] is the number in class i that one individual of class j leaves
	// a step later: columns are from, and rows are to.
	Rates [][]float64
	// Births is the part of Rates that is reproduction. The default is the whole
	// first row, so give it if individuals can stay in the first class.
	Births [][]float64
}

// Analysis is what follows from a Matrix in the long run.
type Analysis struct {
	// Matrix has its defaults filled in.
	Matrix
	// Lambda is the factor by which the population grows in a step.
	Lambda float64
	// Structure is the stable share of each class, u.
	Structure []float64
	// ReproductiveValues, v, is what an individual of each class adds to the
	// future population, against one of the first class that adds anything.
	ReproductiveValues []float64
	// GenerationTime is the mean age of parents in steps, λ·vᵀu / vᵀ·Births·u
	// (Bienvenu and Legendre 2015).
	GenerationTime float64
	// Sensitivities[i][j] is ∂λ/∂Rates[i][j], and Elasticities[i][j] is
	// ∂ln λ/∂ln Rates[i][j]. The elasticities add up to 1.
	Sensitivities, Elasticities [][]float64
}

// Analyse finds the growth rate, the stable structure and what they depend on.
func (m Matrix) Analyse() (*Analysis, error) {
	m, err := m.completed()
	if err != nil {
		return nil, err
	}
	n := len(m.Rates)
	a := &Analysis{Matrix: m, Sensitivities: square(n), Elasticities: square(n)}
	var u, v []float64
	if a.Lambda, u, v, err = dominant(m.Rates); err != nil {
		return nil, err
	}
	floats.Scale(1/floats.Sum(u), u)
	floats.Scale(1/v[slices.IndexFunc(v, positive)], v)
	a.Structure, a.ReproductiveValues = u, v
	total, newborn := floats.Dot(v, u), 0.0
	for i := range n {
		for j := range n {
			a.Sensitivities[i][j] = v[i] * u[j] / total
			a.Elasticities[i][j] = a.Sensitivities[i][j] * m.Rates[i][j] / a.Lambda
			newborn += a.Sensitivities[i][j] * m.Births[i][j]
		}
	}
	a.GenerationTime = a.Lambda / newborn
	return a, nil
}

func positive(v float64) bool { return v > 0 }

func square(n int) [][]float64 { return slices.Collect(slices.Chunk(make([]float64, n*n), n)) }

// dominant returns the largest real eigenvalue, with its right and left vectors.
func dominant(rates [][]float64) (lambda float64, right, left []float64, err error) {
	const rounding, distinct = 1e-13, 1e-9
	n := len(rates)
	var eigen mat.Eigen
	if !eigen.Factorize(mat.NewDense(n, n, slices.Concat(rates...)), mat.EigenBoth) {
		return 0, nil, nil, errors.New("lifecycle: the eigenvalues cannot be found: check the sizes of the rates")
	}
	// Where all breed at one age, others have the same modulus but a smaller real part.
	values, at := eigen.Values(nil), 0
	for i, value := range values {
		if real(value) > real(values[at]) {
			at = i
		}
	}
	lambda = real(values[at])
	if !(lambda > 0) {
		return 0, nil, nil, errors.New("lifecycle: no newborn lives to breed, so the population ends: check the rates of survival")
	}
	for i, value := range values {
		if i != at && cmplx.Abs(value-values[at]) < distinct*lambda {
			return 0, nil, nil, errors.New("lifecycle: separate parts of the cycle grow at the same rate, so it has no one stable structure: analyse them apart")
		}
	}
	column := func(vectorsTo func(*mat.CDense)) []float64 {
		var vectors mat.CDense
		vectorsTo(&vectors)
		sizes := make([]float64, n)
		for i := range sizes {
			if size := cmplx.Abs(vectors.At(i, at)); size > rounding {
				sizes[i] = size
			}
		}
		return sizes
	}
	return lambda, column(eigen.VectorsTo), column(eigen.LeftVectorsTo), nil
}

// completed checks m, and fills in its defaults.
func (m Matrix) completed() (Matrix, error) {
	n := len(m.Rates)
	ragged := func(rows [][]float64) bool {
		return len(rows) != n || slices.ContainsFunc(rows, func(row []float64) bool { return len(row) != n })
	}
	switch {
	case n == 0 || n > MaxClasses:
		return m, fmt.Errorf("lifecycle: the matrix has %d rows: give from 1 to %d", n, MaxClasses)
	case ragged(m.Rates) || m.Births != nil && ragged(m.Births):
		return m, fmt.Errorf("lifecycle: the matrix is not square: give %d rows of %[1]d rates", n)
	case m.Classes != nil && len(m.Classes) != n:
		return m, fmt.Errorf("lifecycle: there are %d names for %d classes: give one for each", len(m.Classes), n)
	}
	for len(m.Classes) < n {
		m.Classes = append(m.Classes, strconv.Itoa(len(m.Classes)+1))
	}
	if m.Births == nil {
		m.Births = square(n)
		copy(m.Births[0], m.Rates[0])
	}
	for i, row := range m.Rates {
		for j, rate := range row {
			if !(rate >= 0) || math.IsInf(rate, 1) {
				return m, fmt.Errorf("lifecycle: the rate from %s to %s is %g: give a finite one of 0 or more", m.Classes[j], m.Classes[i], rate)
			}
			if births := m.Births[i][j]; !(0 <= births && births <= rate) {
				return m, fmt.Errorf("lifecycle: the births from %s to %s are %g: give a part of that rate, which is %g", m.Classes[j], m.Classes[i], births, rate)
			}
		}
	}
	if !slices.ContainsFunc(slices.Concat(m.Births...), positive) {
		return m, fmt.Errorf("lifecycle: nothing breeds, since no class gives rise to %s: columns are from and rows are to, so put the fecundities in the first row", m.Classes[0])
	}
	return m, nil
}

const decimals = 4

// Table returns each class's stable share and reproductive value as rows of text,
// the header first.
func (a *Analysis) Table() [][]string {
	if a == nil {
		return nil
	}
	rows := [][]string{{"class", "stable share", "reproductive value"}}
	for i, class := range a.Classes {
		rows = append(rows, []string{class, text.Fixed(a.Structure[i], decimals), text.Fixed(a.ReproductiveValues[i], decimals)})
	}
	return rows
}

// RateTable returns each rate above 0 with its sensitivity and elasticity, as rows
// of text, the header first.
func (a *Analysis) RateTable() [][]string {
	if a == nil {
		return nil
	}
	rows := [][]string{{"from", "to", "rate", "sensitivity", "elasticity"}}
	for j, from := range a.Classes {
		for i, to := range a.Classes {
			if rate := a.Rates[i][j]; rate > 0 {
				rows = append(rows, []string{from, to, text.Fixed(rate, decimals), text.Fixed(a.Sensitivities[i][j], decimals), text.Fixed(a.Elasticities[i][j], decimals)})
			}
		}
	}
	return rows
}

// String returns λ, the generation time and both tables.
func (a *Analysis) String() string {
	if a == nil {
		return "<nil>"
	}
	var p text.Page
	p.Table(fmt.Sprintf("λ is %.4f, and a generation takes %.1f steps.", a.Lambda, a.GenerationTime), a.Table())
	p.WriteString("\n")
	p.Table("What λ depends on:", a.RateTable())
	return p.String()
}
