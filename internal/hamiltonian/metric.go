package hamiltonian

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

const (
	// A direction is worth stretching if its variance, after scaling, is further
	// than a factor from 1. That is fine up to mostForFine parameters. It is coarse
	// for more, where stretching is dear, and for a variance that few draws gave.
	fine, coarse, mostForFine = 1.1, 1.5, 128
	// Up to this size a dense matrix is as quick as any low-rank one.
	alwaysDense = 32
)

func worthStretching(n int) float64 {
	if n <= mostForFine {
		return fine
	}
	return coarse
}

// Metric is the linear map x = S·B·z under which the target is near a standard
// normal in z. S is diagonal, and B = I + Σ Gains[j]·uⱼ·uⱼᵀ for orthonormal uⱼ.
// Every vector in it is padded.
type Metric struct {
	// Scale is the diagonal of S.
	Scale []float64
	// Directions holds the uⱼ of a low-rank B, one after another.
	Directions, Gains []float64
	// Dense holds the columns of B instead, where that is quicker.
	Dense []float64
}

// DiagonalMetric returns the metric for independent parameters with the given
// standard deviations.
func DiagonalMetric(deviations []float64) Metric {
	scale := make([]float64, padded(len(deviations)))
	copy(scale, deviations)
	return Metric{Scale: scale}
}

// MetricOf returns the metric for a covariance with a positive diagonal. It is
// diagonal if the covariance is not positive definite.
func MetricOf(covariance mat.Symmetric) Metric {
	n := covariance.SymmetricDim()
	deviations, correlation := make([]float64, n), mat.NewSymDense(n, nil)
	for i := range n {
		deviations[i] = math.Sqrt(covariance.At(i, i))
		for j := range i + 1 {
			correlation.SetSym(j, i, covariance.At(i, j)/deviations[i]/deviations[j])
		}
	}
	m := DiagonalMetric(deviations)
	if variances, axes, ok := principalAxes(correlation); ok {
		m.setAxes(variances, axes, worthStretching(n))
	}
	return m
}

// Kind returns "diagonal", "low-rank" or "dense".
func (m *Metric) Kind() string {
	switch {
	case m.isDiagonal():
		return "diagonal"
	case len(m.Dense) > 0:
		return "dense"
	}
	return "low-rank"
}

func (m *Metric) isDiagonal() bool { return len(m.Dense) == 0 && len(m.Gains) == 0 }

// scratch is the memory that stretching takes.
type scratch struct {
	weights []float64
	columns [][]float64
}

// stretch stores B·v in dst.
func (m *Metric) stretch(dst, v []float64, s *scratch) {
	if len(m.Dense) > 0 {
		kernel.Combine(dst, v, m.Dense)
		return
	}
	rank := len(m.Gains)
	if len(s.weights) != rank+1 {
		s.weights, s.columns = make([]float64, rank+1), make([][]float64, rank+1)
	}
	kernel.Dots(s.weights[:rank], v, m.Directions)
	for j, gain := range m.Gains {
		s.weights[j], s.columns[j] = gain*s.weights[j], m.Directions[j*len(v):][:len(v)]
	}
	s.weights[rank], s.columns[rank] = 1, v
	kernel.Affine(dst, 0, s.weights, s.columns)
}

// whiten stores B·S·gradient in slope. The gradient is not padded, and work is.
func (m *Metric) whiten(slope, gradient, work []float64, s *scratch) {
	if m.isDiagonal() {
		kernel.Mul(slope[:len(gradient)], m.Scale, gradient)
		return
	}
	kernel.Mul(work[:len(gradient)], m.Scale, gradient)
	m.stretch(slope, work, s)
}

// stretchEach is stretch for several vectors. They share the reading of a dense matrix.
func (m *Metric) stretchEach(dst, vectors [][]float64, s *scratch) {
	if len(m.Dense) > 0 {
		kernel.CombineEach(dst, vectors, m.Dense)
		return
	}
	for k, v := range vectors {
		m.stretch(dst[k], v, s)
	}
}

// Normal describes the metric of n coordinates as a normal distribution. Colour
// replaces each v by S·B·v, whiten undoes that, and logDet is ln det(S·B). The two
// functions share scratch space.
func (m *Metric) Normal(n int) (colour, whiten func(vectors [][]float64), logDet float64) {
	stride := padded(n)
	inverse, logDet := m.inverse(n)
	var in, out [Lanes][]float64
	for k := range in {
		in[k], out[k] = make([]float64, stride), make([]float64, stride)
	}
	var spare scratch
	units, shrinks := slices.Repeat([]float64{1}, n), make([]float64, n)
	floats.DivTo(shrinks, units, m.Scale[:n])
	change := func(before []float64, by *Metric, after []float64) func([][]float64) {
		return func(vectors [][]float64) {
			for part := range slices.Chunk(vectors, Lanes) {
				for k, v := range part {
					kernel.Mul(in[k][:n], v, before)
				}
				by.stretchEach(out[:len(part)], in[:len(part)], &spare)
				for k, v := range part {
					kernel.Mul(v, out[k], after)
				}
			}
		}
	}
	colour, whiten = change(units, m, m.Scale), change(shrinks, &inverse, units)
	return colour, whiten, logDet
}

// inverse returns the metric whose B is the inverse of m's, and ln det(S·B).
func (m *Metric) inverse(n int) (inverse Metric, logDet float64) {
	stride := padded(n)
	inverse = Metric{Scale: m.Scale, Directions: m.Directions}
	for _, s := range m.Scale[:n] {
		logDet += math.Log(s)
	}
	for _, gain := range m.Gains {
		inverse.Gains, logDet = append(inverse.Gains, 1/(1+gain)-1), logDet+math.Log1p(gain)
	}
	if len(m.Dense) > 0 {
		inverse.Dense = make([]float64, len(m.Dense))
		view := func(data []float64) *mat.Dense {
			return mat.NewDense(stride, stride, data).Slice(0, n, 0, n).(*mat.Dense)
		}
		det, _ := mat.LogDet(view(m.Dense))
		if logDet += det; view(inverse.Dense).Inverse(view(m.Dense)) != nil {
			logDet = math.NaN()
		}
	}
	return inverse, logDet
}

// rowSquares returns the squared length of each row of B.
func (m *Metric) rowSquares() []float64 {
	stride := len(m.Scale)
	if len(m.Dense) > 0 {
		return columnSquares(slices.Collect(slices.Chunk(m.Dense, stride)))
	}
	squares := slices.Repeat([]float64{1}, stride)
	for j, gain := range m.Gains {
		for i, u := range m.Directions[j*stride:][:stride] {
			squares[i] += gain * (2 + gain) * u * u
		}
	}
	return squares
}

// fits reports whether the metric's vectors have the lengths for n coordinates.
func (m *Metric) fits(n int) bool {
	stride := padded(n)
	return len(m.Scale) == stride && len(m.Gains) <= n && len(m.Directions) == len(m.Gains)*stride &&
		(len(m.Dense) == 0 || len(m.Dense) == stride*stride)
}

// setAxes gives B the cheapest form that whitens the given variances, which lie
// along the orthonormal rows of axes. Other directions have the typical
// variance of these, which goes into S, and so may those within the factor worth
// of it. It overwrites variances.
func (m *Metric) setAxes(variances []float64, axes *mat.Dense, worth float64) {
	_, n := axes.Dims()
	stride, typical := padded(n), median(variances)
	floats.Scale(math.Sqrt(typical), m.Scale)
	floats.Scale(1/typical, variances)
	var worthy []int
	for j, v := range variances {
		if max(v, 1/v) > worth {
			worthy = append(worthy, j)
		}
	}
	if len(worthy) == 0 {
		return
	}
	if n > alwaysDense && 2*len(worthy) < n {
		m.Directions = make([]float64, len(worthy)*stride)
		for k, j := range worthy {
			copy(m.Directions[k*stride:], axes.RawRowView(j))
			m.Gains = append(m.Gains, math.Sqrt(variances[j])-1)
		}
		return
	}
	m.Dense = make([]float64, stride*stride)
	for i := range n {
		column := m.Dense[i*stride:][:n]
		column[i] = 1
		for j, v := range variances {
			floats.AddScaled(column, (math.Sqrt(v)-1)*axes.At(j, i), axes.RawRowView(j))
		}
	}
}

// principalAxes returns the eigenvalues of a, and its eigenvectors as rows. It
// fails unless a is positive definite.
func principalAxes(a *mat.SymDense) (values []float64, axes *mat.Dense, ok bool) {
	var eigen mat.EigenSym
	if !isFinite(mat.Norm(a, 1)) || !eigen.Factorize(a, true) {
		return nil, nil, false
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values = eigen.Values(nil)
	return values, mat.DenseCopyOf(vectors.T()), values[0] > 0
}
