package hamiltonian

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// The metric is the linear map that brings the target nearest to a standard
// normal in Fisher divergence. Its covariance C solves C·Cov(g)·C = Cov(x),
// for draws x with gradients g. On a Gaussian that is exact from any n + 1
// points, even ones that have not yet spread over it.

const (
	// maxDense is the most parameters for which all of C is estimated.
	maxDense = 256
	// maxFitted is the most draws that choose the axes of a low-rank C, and each takes drawsPerAxis.
	maxFitted, drawsPerAxis = 160, 3
	// ridge keeps the covariances invertible, relative to their diagonals.
	ridge = 1e-12
	// lowRankRidge draws a low-rank C towards I where the draws say nothing.
	lowRankRidge = 1e-5
)

// sample holds draws and their gradients, as differences from their own chain's means.
type sample struct {
	x, g            [][]float64
	chains, workers int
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

// fitLowRank finds C within the directions in which half of the draws differ most
// from their gradients. Most of its axes are noise, so their variances are measured
// afresh on the other draws, where noise comes out typical and is dropped.
func (s *sample) fitLowRank(m *Metric) {
	half := min(len(s.x)/2, maxFitted)
	basis := s.misfits(half, half/drawsPerAxis)
	if basis == nil {
		return
	}
	_, within, ok := solveFisher(s.project(s.x[:half], basis), s.project(s.g[:half], basis), lowRankRidge)
	if !ok {
		return
	}
	rank, n := basis.Dims()
	axes := mat.NewDense(rank, n, nil)
	parallel.Each(rank, s.workers, func(_, j int) { kernel.Combine(axes.RawRowView(j), within.RawRowView(j), basis.RawMatrix().Data) })
	variances, spreadG := columnSquares(s.project(s.x[half:], axes)), columnSquares(s.project(s.g[half:], axes))
	for j := range variances {
		if variances[j] = math.Sqrt(variances[j] / spreadG[j]); !(variances[j] > 0 && isFinite(variances[j])) {
			return
		}
	}
	m.setAxes(variances, axes, coarse)
}

// misfits returns as rows up to count principal components of x − g in the first draws, or nil if
// it has none. On a standard normal that difference is 0, so it shows a faulty direction
// among thousands from far fewer draws than x alone would.
func (s *sample) misfits(draws, count int) *mat.Dense {
	const independent = 1e-12 // of the greatest variance
	n := len(s.x[0])
	differences, products := make([]float64, draws*n), mat.NewSymDense(draws, nil)
	parallel.Each(draws, s.workers, func(_, r int) { floats.SubTo(differences[r*n:][:n], s.x[r], s.g[r]) })
	parallel.Each(draws, s.workers, func(_, r int) { gramRow(products, r, differences) })
	// The components are sums of the rows, weighted by the eigenvectors of their dot products.
	squares, weights, _ := principalAxes(products)
	rank := 0
	for rank < min(count, len(squares)) && squares[draws-1-rank] > independent*squares[draws-1] {
		rank++
	}
	if rank == 0 {
		return nil
	}
	basis := mat.NewDense(rank, n, nil)
	parallel.Each(rank, s.workers, func(_, j int) {
		kernel.Combine(basis.RawRowView(j), weights.RawRowView(draws-1-j), differences)
		floats.Scale(1/math.Sqrt(squares[draws-1-j]), basis.RawRowView(j))
	})
	return basis
}

// project returns each vector's components along the rows of axes.
func (s *sample) project(vectors [][]float64, axes *mat.Dense) [][]float64 {
	rank, _ := axes.Dims()
	out := rowsOf(len(vectors), rank)
	parallel.Each(len(vectors), s.workers, func(_, r int) { kernel.Dots(out[r], vectors[r], axes.RawMatrix().Data) })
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
	products := mat.NewSymDense(n, nil)
	for i := range n {
		gramRow(products, i, vectors)
	}
	return products
}

// gramRow fills one row of their upper triangle.
func gramRow(products *mat.SymDense, i int, vectors []float64) {
	n := products.SymmetricDim()
	length := len(vectors) / n
	kernel.Dots(products.RawSymmetric().Data[i*n+i:(i+1)*n], vectors[i*length:][:length], vectors[i*length:])
}

// couplings returns 1/ρ² for the correlation ρ of each coordinate with its gradient.
// On a Gaussian that is 1/(1 − R²), for a regression on the other coordinates.
func (s *sample) couplings() []float64 {
	couplings, products := columnSquares(s.x), make([]float64, len(s.x[0]))
	for r, x := range s.x {
		for i, g := range s.g[r] {
			products[i] += x[i] * g
		}
	}
	for i, squares := range columnSquares(s.g) {
		couplings[i] *= squares / (products[i] * products[i])
	}
	return couplings
}
