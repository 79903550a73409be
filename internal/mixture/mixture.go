package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// Mixture is a sum of components whose weights add up to 1.
type Mixture []Student

// Pick returns a component at random, by weight.
func (m Mixture) Pick(rng *rand.Rand) *Student {
	u := rng.Float64()
	for k := range len(m) - 1 {
		if u -= m[k].Weight; u < 0 {
			return &m[k]
		}
	}
	return &m[len(m)-1]
}

// Rand stores a draw in dst.
func (m Mixture) Rand(dst []float64, rng *rand.Rand) {
	s := m.Pick(rng)
	spread := s.Spread(rng, 0, 0)
	for i := range dst {
		dst[i] = spread * rng.NormFloat64()
	}
	s.Colour(dst)
}

// Pool returns one component with the centre and the scale of them all.
func (m Mixture) Pool(dof float64) (Student, bool) {
	n := len(m[0].Mean)
	mean, offset := make([]float64, n), make([]float64, n)
	for _, s := range m {
		floats.AddScaled(mean, s.Weight, s.Mean)
	}
	sum := mat.NewSymDense(n, nil)
	for _, s := range m {
		part := s.Scale()
		part.SymRankOne(part, 1, mat.NewVecDense(n, floats.SubTo(offset, s.Mean, mean)))
		part.ScaleSym(s.Weight, part)
		sum.AddSym(sum, part)
	}
	return NewStudent(mean, sum, dof)
}

// With returns a new mixture in which s has the given weight.
func (m Mixture) With(s Student, weight float64) Mixture {
	wider := append(slices.Clone(m), s)
	for k := range m {
		wider[k].Weight *= 1 - weight
	}
	wider[len(m)].Weight = weight
	return wider
}

// Density evaluates a mixture. It holds scratch space, so each goroutine
// needs its own. The zero Density is ready for use.
type Density struct {
	// shares[k][p] is in proportion to component k's density at point p, and
	// totals[p] is their sum.
	shares [][]float64
	totals []float64
	point  []float64
}

func resize(x []float64, n int) []float64 { return slices.Grow(x[:0], n)[:n] }

// LogProbs stores the log density of each point in dst.
func (d *Density) LogProbs(dst []float64, m Mixture, columns [][]float64) {
	for len(d.shares) < len(m) {
		d.shares = append(d.shares, nil)
	}
	d.point, d.totals = resize(d.point, len(columns)*kernel.DistanceScratch), resize(d.totals, len(dst))
	for k := range m {
		s, logs := &m[k], resize(d.shares[k], len(dst))
		d.shares[k] = logs
		kernel.Distances(logs, columns, s.Mean, s.Inverse, d.point)
		kernel.Affine(logs, 1, []float64{1 / s.DoF}, d.shares[k:])
		kernel.Log(logs, logs)
		kernel.Affine(logs, math.Log(s.Weight)+s.LogPeak, []float64{-(s.DoF + float64(len(columns))) / 2}, d.shares[k:])
	}
	copy(dst, d.shares[0])
	for _, logs := range d.shares[1:len(m)] {
		for p, v := range logs {
			if v > dst[p] {
				dst[p] = v
			}
		}
	}
	clear(d.totals)
	for _, logs := range d.shares[:len(m)] {
		floats.Sub(logs, dst)
		kernel.Exp(logs, logs)
		floats.Add(d.totals, logs)
	}
	d.point = resize(d.point, len(dst))
	kernel.Log(d.point, d.totals)
	floats.Add(dst, d.point)
}

// Source returns the log density at x, and a component drawn by the chance
// that x came from it.
func (d *Density) Source(m Mixture, x []float64, rng *rand.Rand) (logProb float64, source *Student) {
	d.point, d.totals = resize(d.point, len(x)), resize(d.totals, len(m))
	for k := range m {
		m[k].Whiten(d.point, x)
		d.totals[k] = m[k].logProb(floats.Dot(d.point, d.point))
	}
	logProb = floats.LogSumExp(d.totals)
	u := rng.Float64()
	for k := range len(m) - 1 {
		if u -= math.Exp(d.totals[k] - logProb); u < 0 {
			return logProb, &m[k]
		}
	}
	return logProb, &m[len(m)-1]
}
