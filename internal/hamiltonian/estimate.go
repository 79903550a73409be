package hamiltonian

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// The metric is the linear map that brings the target nearest to a standard
// normal in Fisher divergence. Its covariance C solves C·Cov(g)·C = Cov(x),
// for draws x with gradients g. On a Gaussian that is exact from any n + 1
// points, even ones that have not yet spread over it.

const (
	// maxDense is the most parameters for which all of C is estimated.
	maxDense = 256
	// maxFitted is the most draws whose span is searched for a low-rank C.
	maxFitted = 40
	// ridge keeps the covariances invertible, relative to their diagonals.
	ridge = 1e-12
	// lowRankRidge draws a low-rank C towards I where the draws say nothing.
	lowRankRidge = 1e-5
	// A chain is left out of the metric if its squared gradients are more than
	// stray times the median chain's.
	stray = 30
)

// sample holds draws and their gradients, as differences from their own chain's means.
type sample struct {
	x, g   [][]float64
	chains int
}

// add centres one chain's draws and gradients, and adds them.
func (s *sample) add(x, g [][]float64) {
	s.x, s.g = append(s.x, centred(x)...), append(s.g, centred(g)...)
	s.chains++
}

func centred(rows [][]float64) [][]float64 {
	// Measuring from the first row gives an exact 0 if the rows are all the same.
	n := len(rows[0])
	out, mean, values := make([][]float64, len(rows)), make([]float64, n), make([]float64, n*len(rows))
	for r, row := range rows {
		out[r] = floats.SubTo(values[r*n:][:n:n], row, rows[0])
		floats.AddScaled(mean, 1/float64(len(rows)), out[r])
	}
	for _, row := range out {
		floats.Sub(row, mean)
	}
	return out
}

// determines reports whether there are enough draws to estimate all of C.
func (s *sample) determines() bool {
	n := len(s.x[0])
	return n <= maxDense && len(s.x)-s.chains >= 2*n
}

// standardise returns the diagonal metric, and puts the sample in its units.
// A parameter that has not moved keeps its old scale.
func (s *sample) standardise(old Metric) Metric {
	n := len(s.x[0])
	m := DiagonalMetric(old.Scale[:n])
	spreadX, spreadG := columnSquares(s.x), columnSquares(s.g)
	for i := range n {
		if scale := math.Sqrt(math.Sqrt(spreadX[i]) / math.Sqrt(spreadG[i])); scale > 0 && isFinite(scale) {
			m.Scale[i] = scale
		}
	}
	for r := range s.x {
		floats.Div(s.x[r], m.Scale[:n])
		floats.Mul(s.g[r], m.Scale[:n])
	}
	return m
}

func columnSquares(rows [][]float64) []float64 {
	sums := make([]float64, len(rows[0]))
	for _, row := range rows {
		for i, v := range row {
			sums[i] += v * v
		}
	}
	return sums
}

// fitDense gives m the whole of C.
func (s *sample) fitDense(m *Metric) {
	if variances, axes, ok := solveFisher(s.x, s.g, 0); ok {
		m.setAxes(variances, axes, worthStretching(len(variances)))
	}
}

// fitLowRank finds C within the span of some draws and their gradients. Most
// of its axes are noise, so their variances are measured afresh on the other
// draws, where noise comes out typical and is dropped.
func (s *sample) fitLowRank(m *Metric) {
	half := len(s.x) / 2
	var x, g [][]float64
	for k := range min(half, maxFitted) {
		r := k * half / min(half, maxFitted)
		x, g = append(x, s.x[r]), append(g, s.g[r])
	}
	basis := orthonormalBasis(append(x[:len(x):len(x)], g...))
	if basis == nil {
		return
	}
	_, within, ok := solveFisher(project(x, basis), project(g, basis), lowRankRidge)
	if !ok {
		return
	}
	rank, n := basis.Dims()
	axes := mat.NewDense(rank, n, nil)
	for j := range rank {
		kernel.Combine(axes.RawRowView(j), within.RawRowView(j), basis.RawMatrix().Data)
	}
	variances, spreadG := columnSquares(project(s.x[half:], axes)), columnSquares(project(s.g[half:], axes))
	for j := range variances {
		if variances[j] = math.Sqrt(variances[j] / spreadG[j]); !(variances[j] > 0 && isFinite(variances[j])) {
			return
		}
	}
	m.setAxes(variances, axes, coarse)
}

// orthonormalBasis returns rows that span the vectors, or nil if all are 0. It
// is Gram–Schmidt, applied twice for accuracy.
func orthonormalBasis(vectors [][]float64) *mat.Dense {
	const independent = 1e-8 // of a vector's length
	n := len(vectors[0])
	var basis, amounts []float64
	rest, part := make([]float64, n), make([]float64, n)
	for _, v := range vectors {
		copy(rest, v)
		for range 2 {
			kernel.Dots(amounts, rest, basis)
			kernel.Combine(part, amounts, basis)
			floats.Sub(rest, part)
		}
		if length := math.Sqrt(kernel.Dot(rest, rest)); length > independent*math.Sqrt(kernel.Dot(v, v)) && len(amounts) < n {
			floats.Scale(1/length, rest)
			basis, amounts = append(basis, rest...), append(amounts, 0)
		}
	}
	if len(amounts) == 0 {
		return nil
	}
	return mat.NewDense(len(amounts), n, basis)
}

// project returns each vector's components along the rows of axes.
func project(vectors [][]float64, axes *mat.Dense) [][]float64 {
	rank, _ := axes.Dims()
	out := make([][]float64, len(vectors))
	for r, v := range vectors {
		out[r] = make([]float64, rank)
		kernel.Dots(out[r], v, axes.RawMatrix().Data)
	}
	return out
}

// solveFisher returns the eigenvalues of C, and its eigenvectors as rows. With
// Cov(g) = UᵀU and U·Cov(x)·Uᵀ = V·Λ·Vᵀ, C is F·Fᵀ for F = U⁻¹·V·Λ^¼.
func solveFisher(x, g [][]float64, extra float64) (variances []float64, axes *mat.Dense, ok bool) {
	var cholesky mat.Cholesky
	if !cholesky.Factorize(covariance(g, extra)) {
		return nil, nil, false
	}
	var u, inverse mat.TriDense
	cholesky.UTo(&u)
	n := len(x[0])
	upper, spread := mat.DenseCopyOf(&u), mat.DenseCopyOf(covariance(x, extra))
	values, v, ok := principalAxes(mat.NewSymDense(n, dotRows(dotRows(upper, spread), upper).RawMatrix().Data))
	if !ok || inverse.InverseTri(&u) != nil {
		return nil, nil, false
	}
	for j, value := range values {
		floats.Scale(math.Sqrt(math.Sqrt(value)), v.RawRowView(j))
	}
	return principalAxes(gram(dotRows(mat.DenseCopyOf(&inverse), v).RawMatrix().Data, n))
}

// dotRows returns A·Bᵀ for square matrices, several times sooner than gonum does.
func dotRows(a, b *mat.Dense) *mat.Dense {
	n, _ := a.Dims()
	product := mat.NewDense(n, n, nil)
	for i := range n {
		kernel.Dots(product.RawRowView(i), a.RawRowView(i), b.RawMatrix().Data)
	}
	return product
}

// covariance returns that of centred rows, with extra added to its diagonal.
func covariance(rows [][]float64, extra float64) *mat.SymDense {
	n := len(rows[0])
	columns, weight := make([]float64, n*len(rows)), 1/math.Sqrt(float64(len(rows)))
	for r, row := range rows {
		for i, v := range row {
			columns[i*len(rows)+r] = weight * v
		}
	}
	c := gram(columns, n)
	for i := range n {
		c.SetSym(i, i, (1+ridge)*c.At(i, i)+extra)
	}
	return c
}

// gram returns the dot products of n vectors that lie one after another.
func gram(vectors []float64, n int) *mat.SymDense {
	products, length := make([]float64, n*n), len(vectors)/n
	for i := range n {
		kernel.Dots(products[i*n+i:(i+1)*n], vectors[i*length:][:length], vectors[i*length:])
	}
	return mat.NewSymDense(n, products)
}

// window returns the latest draws of the chains that have not strayed.
func (s *Sampler) window() *sample {
	steepness, scaled := make([]float64, len(s.Chains)), make([]float64, s.Chains[0].Size)
	for k, c := range s.Chains {
		for _, g := range c.WarmUp.Gradients {
			kernel.Mul(scaled, g, s.Metric.Scale)
			steepness[k] += kernel.Dot(scaled, scaled)
		}
	}
	limit, window := stray*median(steepness), new(sample)
	for k, c := range s.Chains {
		if !(steepness[k] > limit) {
			window.add(c.WarmUp.Draws, c.WarmUp.Gradients)
		}
	}
	return window
}
