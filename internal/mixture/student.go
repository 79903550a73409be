// Package mixture fits and draws from mixtures of multivariate Student t
// distributions, which serve the sampler as a map of its target.
//
// Many points are passed as columns: columns[i][k] is coordinate i of point k.
package mixture

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Student is one component of a mixture.
type Student struct {
	Weight float64
	DoF    float64
	Mean   []float64
	// Factor is the lower Cholesky factor of the scale matrix, and Inverse is
	// its inverse. Both are packed by rows.
	Factor, Inverse []float64
	// LogPeak is the log of the density at the mean.
	LogPeak float64
}

// row returns row i of a packed lower triangle.
func row(packed []float64, i int) []float64 { return packed[i*(i+1)/2:][:i+1] }

// NewStudent returns a component of weight 1, or false if the scale matrix
// is not positive definite.
func NewStudent(mean []float64, scale mat.Symmetric, dof float64) (Student, bool) {
	// mat.Cholesky would take longer over a condition number, which only reflects the units.
	n := len(mean)
	work := mat.NewSymDense(n, nil)
	work.CopySym(scale)
	upper, ok := lapack64.Potrf(work.RawSymmetric())
	packed := func() []float64 {
		lower := make([]float64, 0, n*(n+1)/2)
		for i := range n {
			for j := range i + 1 {
				lower = append(lower, upper.Data[j*upper.Stride+i])
			}
		}
		return lower
	}
	s := Student{Mean: mean, Factor: packed()}
	if volume := s.LogVolume(); !ok || math.IsNaN(volume) || math.IsInf(volume, 0) || !lapack64.Trtri(upper) {
		return Student{}, false
	}
	s.Inverse = packed()
	return s.withDoF(dof), true
}

// Spherical returns the component of n coordinates whose centre is 0 and whose scale is I.
func Spherical(n int, dof float64) Student {
	s := Student{Mean: make([]float64, n), Factor: make([]float64, n*(n+1)/2)}
	for i := range n {
		row(s.Factor, i)[i] = 1
	}
	s.Inverse = s.Factor
	return s.withDoF(dof)
}

// withDoF returns a component of weight 1 that shares s's centre and scale.
// Its density at a whitened distance r is exp(LogPeak)·(1 + r²/ν)^(−(ν+n)/2).
func (s Student) withDoF(dof float64) Student {
	n := float64(len(s.Mean))
	upper, _ := math.Lgamma((dof + n) / 2)
	lower, _ := math.Lgamma(dof / 2)
	s.Weight, s.DoF, s.LogPeak = 1, dof, upper-lower-n/2*math.Log(dof*math.Pi)-s.LogVolume()
	return s
}

// sharesShape reports whether one of the two came from the other by withDoF.
func (s *Student) sharesShape(other *Student) bool {
	return &s.Mean[0] == &other.Mean[0] && &s.Inverse[0] == &other.Inverse[0]
}

// Valid reports whether s, which may have come from a file, is a component in n dimensions.
func (s *Student) Valid(n int) bool {
	return len(s.Mean) == n && len(s.Factor) == n*(n+1)/2 && len(s.Inverse) == len(s.Factor) &&
		s.DoF >= 1 && !math.IsInf(s.DoF, 0) && s.Weight >= 0
}

// Scale returns the scale matrix.
func (s *Student) Scale() *mat.SymDense {
	scale := mat.NewSymDense(len(s.Mean), nil)
	for i := range s.Mean {
		for j := range i + 1 {
			scale.SetSym(i, j, floats.Dot(row(s.Factor, i)[:j+1], row(s.Factor, j)))
		}
	}
	return scale
}

// Widths returns the square roots of the scale matrix's diagonal.
func (s *Student) Widths() []float64 {
	widths := make([]float64, len(s.Mean))
	for i := range widths {
		widths[i] = floats.Norm(row(s.Factor, i), 2)
	}
	return widths
}

// LogVolume returns the log of the determinant of Factor.
func (s *Student) LogVolume() float64 {
	var sum float64
	for i := range s.Mean {
		sum += math.Log(row(s.Factor, i)[i])
	}
	return sum
}

// Column stores column j of Factor in dst.
func (s *Student) Column(dst []float64, j int) {
	clear(dst[:j])
	for i := j; i < len(dst); i++ {
		dst[i] = row(s.Factor, i)[j]
	}
}

// Whiten stores Inverse·(x−Mean) in dst, which may be x.
func (s *Student) Whiten(dst, x []float64) {
	floats.SubTo(dst, x, s.Mean)
	multiply(dst, s.Inverse)
}

// SquaredDistance returns Mahalanobis' from the mean, or some value past limit if it is greater.
func (s *Student) SquaredDistance(x []float64, limit float64) (squares float64) {
	for i := 0; i < len(x) && squares <= limit; i++ {
		var z float64
		for j, weight := range row(s.Inverse, i) {
			z += weight * (x[j] - s.Mean[j])
		}
		squares += z * z
	}
	return squares
}

// Colour undoes Whiten, in place.
func (s *Student) Colour(z []float64) {
	multiply(z, s.Factor)
	floats.Add(z, s.Mean)
}

// multiply replaces x by its product with a packed lower triangle.
func multiply(x, packed []float64) {
	const longRow = 12 // from which a call to vector code pays
	for i := len(x) - 1; i >= 0; i-- {
		var sum float64
		r := row(packed, i)
		if i >= longRow {
			x[i] = floats.Dot(r, x[:len(r)])
			continue
		}
		for j, v := range x[:len(r)] {
			sum += r[j] * v
		}
		x[i] = sum
	}
}

// LogProb returns the weighted log density at a squared whitened distance.
func (s *Student) LogProb(distance float64) float64 {
	return math.Log(s.Weight) + s.LogPeak - (s.DoF+float64(len(s.Mean)))/2*math.Log(1+distance/s.DoF)
}

// Spread draws the standard deviation of the normal that a point came from,
// seeing the t as a mixture of normals. The point lies at a squared whitened
// distance in dim dimensions; with both 0, nothing is known of it.
func (s *Student) Spread(rng *rand.Rand, distance float64, dim int) float64 {
	precision := distuv.Gamma{Alpha: (s.DoF + float64(dim)) / 2, Beta: (s.DoF + distance) / 2, Src: rng}
	return 1 / math.Sqrt(precision.Rand())
}
