package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

const (
	maxComponents = 12
	iterations    = 6
)

// fitMixture returns the best mixture for the points, if any, and its
// penalised mean log density. Correlations shrink toward the frame's.
func fitMixture(frame Student, columns [][]float64, size float64, rng *rand.Rand) (best Mixture, score float64) {
	f := newFitter(frame, columns, size)
	score = math.Inf(-1)
	offer := func(m Mixture, parameters float64) {
		if s := f.expect(m) - frame.LogVolume() - parameters/size; s > score {
			if coloured, ok := f.colour(m); ok {
				best, score = coloured, s
			}
		}
	}

	// Few points can still tell the centre and the widths.
	n := float64(len(columns))
	everything := slices.Repeat([]float64{1}, len(f.logs))
	if s, _, ok := f.component(everything, math.Inf(1)); ok {
		offer(Mixture{s}, 2*n)
	}
	s, parameters, ok := f.component(everything, n)
	if !ok {
		return best, score
	}
	offer(Mixture{s}, parameters)

	m, peak, failures := Mixture{s}, f.expect(Mixture{s})-parameters/size, 0
	for failures < 2 && len(m) < maxComponents && size > float64(len(m)+1)*3*(n+1) {
		f.split(m, rng)
		count := min(len(m)+max(len(m)/2, 1), maxComponents)
		for range iterations {
			if m, parameters = f.maximise(count); m == nil {
				return best, score
			}
			count = len(m)
			f.expect(m)
		}
		offer(m, parameters)
		if s := stat.Mean(f.logs, nil) - parameters/size; s > peak {
			peak = s
		} else {
			failures++
		}
	}
	return best, score
}

// fitter runs expectation–maximisation on points whitened by a frame.
type fitter struct {
	frame    Student
	columns  [][]float64
	worth    float64 // of a point, in independent points
	density  Density
	logs     []float64
	centred  [][]float64
	weighted []float64
}

func newFitter(frame Student, columns [][]float64, size float64) *fitter {
	count := len(columns[0])
	f := &fitter{frame: frame, worth: size / float64(count), logs: make([]float64, count), weighted: make([]float64, count)}
	for i := range columns {
		f.centred = append(f.centred, slices.Clone(columns[i]))
		floats.AddConst(-frame.Mean[i], f.centred[i])
		f.columns = append(f.columns, make([]float64, count))
		kernel.Affine(f.columns[i], 0, row(frame.Inverse, i), f.centred)
	}
	return f
}

// expect shares the points among m's components, and returns their mean log density.
func (f *fitter) expect(m Mixture) float64 {
	f.density.LogProbs(f.logs, m, f.columns)
	for _, share := range f.density.shares[:len(m)] {
		floats.Div(share, f.density.totals)
	}
	return stat.Mean(f.logs, nil)
}

// maximise fits count components to their shares, and drops those with too few points.
func (f *fitter) maximise(count int) (m Mixture, parameters float64) {
	var total float64
	for _, share := range f.density.shares[:count] {
		if s, p, ok := f.component(share, float64(len(f.columns))); ok {
			m, parameters, total = append(m, s), parameters+p+1, total+s.Weight
		}
	}
	for k := range m {
		m[k].Weight /= total
	}
	return m, parameters
}

// component fits one component to weighted points. Its correlations shrink
// as if prior more points had shown none. It also returns the effective
// number of its parameters.
func (f *fitter) component(share []float64, prior float64) (s Student, parameters float64, ok bool) {
	n, total := len(f.columns), floats.Sum(share)
	size := total * f.worth
	if size < 3 {
		return s, 0, false
	}
	kept := size / (size + prior)
	mean, scale := make([]float64, n), mat.NewSymDense(n, nil)
	for i, c := range f.columns {
		mean[i] = kernel.Dot(share, c) / total
		kernel.Affine(f.centred[i], -mean[i], []float64{1}, f.columns[i:])
		kernel.Mul(f.weighted, share, f.centred[i])
		scale.SetSym(i, i, kernel.Dot(f.weighted, f.centred[i])/total*(size+2)/size)
		for j := 0; j < i && kept > 0; j++ {
			scale.SetSym(i, j, kept*kernel.Dot(f.weighted, f.centred[j])/total)
		}
	}
	s, ok = NewStudent(mean, scale, f.frame.DoF)
	s.Weight = total / float64(len(share))
	return s, float64(2*n) + kept*float64(n*(n-1)/2), ok
}

// split cuts the shares of the heaviest components of m in two, and appends
// the new halves. Each cut crosses the direction in which the component's
// points are most skewed, which is where one ellipse fits them worst.
func (f *fitter) split(m Mixture, rng *rand.Rand) {
	order := make([]int, len(m))
	weights := make([]float64, len(m))
	for k, s := range m {
		weights[k] = -s.Weight
	}
	floats.Argsort(weights, order)
	shares := f.density.shares[:len(m)]
	direction, z, pull := make([]float64, len(f.columns)), f.centred, f.weighted
	for _, k := range order[:max(len(m)/2, 1)] {
		half := make([]float64, len(f.logs))
		clear(pull)
		for i := range z {
			inverse := row(m[k].Inverse, i)
			kernel.Affine(z[i], -floats.Dot(inverse, m[k].Mean[:i+1]), inverse, f.columns)
			floats.Add(pull, kernel.Mul(half, z[i], z[i]))
		}
		for p, w := range shares[k] {
			pull[p] = w * min(pull[p], 5*float64(len(z)))
		}
		for i := range direction {
			direction[i] = kernel.Dot(pull, z[i]) + 1e-3*rng.NormFloat64()
		}
		kernel.Affine(half, 0, direction, z)
		for p, side := range half {
			if half[p] = 0; side > 0 {
				half[p], shares[k][p] = shares[k][p], 0
			}
		}
		shares = append(shares, half)
	}
	f.density.shares = shares
}

// colour moves m from the frame's coordinates to the points' own.
func (f *fitter) colour(m Mixture) (Mixture, bool) {
	n := len(f.columns)
	dense := func(packed []float64) *mat.TriDense {
		t := mat.NewTriDense(n, mat.Lower, nil)
		for i := range n {
			copy(t.RawTriangular().Data[i*n:], row(packed, i))
		}
		return t
	}
	coloured := make(Mixture, len(m))
	for k, s := range m {
		mean := slices.Clone(s.Mean)
		f.frame.Colour(mean)
		var factor mat.Dense
		factor.Mul(dense(f.frame.Factor), dense(s.Factor))
		var scale mat.SymDense
		scale.SymOuterK(1, &factor)
		c, ok := NewStudent(mean, &scale, s.DoF)
		if !ok {
			return nil, false
		}
		c.Weight = s.Weight
		coloured[k] = c
	}
	return coloured, true
}
