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
func (m Mixture) Pick(rng *rand.Rand) *Student { return &m[m.pick(rng)] }

func (m Mixture) pick(rng *rand.Rand) int {
	u := rng.Float64()
	for k := range len(m) - 1 {
		if u -= m[k].Weight; u < 0 {
			return k
		}
	}
	return len(m) - 1
}

// Sampler draws many points at once. It holds scratch space, so each goroutine
// needs its own. The zero Sampler is ready for use.
type Sampler struct {
	sources, ends []int
	part          [][]float64
	spreads       []float64
}

// Draw fills the columns with independent draws from m. It groups them by
// component, so that the arithmetic runs in vectors: take them in the order
// that it stores in places, which has one element for each.
func (s *Sampler) Draw(columns [][]float64, places []int, m Mixture, rng *rand.Rand) {
	s.sources, s.ends = s.sources[:0], slices.Grow(s.ends[:0], len(m))[:len(m)]
	clear(s.ends)
	for k := range places {
		source := m.pick(rng)
		s.sources, places[k] = append(s.sources, source), s.ends[source]
		s.ends[source]++
	}
	start := 0
	for c, count := range s.ends {
		if count > 0 {
			s.fill(columns, start, start+count, &m[c], rng)
		}
		start += count
		s.ends[c] = start
	}
	for k, source := range s.sources {
		if source > 0 {
			places[k] += s.ends[source-1]
		}
	}
}

// fill draws the points from start to end from one component.
func (s *Sampler) fill(columns [][]float64, start, end int, from *Student, rng *rand.Rand) {
	s.spreads, s.part = resize(s.spreads, end-start), s.part[:0]
	for k := range s.spreads {
		s.spreads[k] = from.Spread(rng, 0, 0)
	}
	for _, column := range columns {
		z := column[start:end]
		kernel.Normals(z, rng.Uint64())
		s.part = append(s.part, kernel.Mul(z, z, s.spreads))
	}
	for i, z := range slices.Backward(s.part) {
		kernel.Affine(z, from.Mean[i], row(from.Factor, i), s.part)
	}
}

// Pool returns one component with the centre and the scale of them all.
func (m Mixture) Pool(dof float64) (Student, bool) {
	if len(m) == 1 {
		return m[0].withDoF(dof), true
	}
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
		if k > 0 && s.sharesShape(&m[0]) {
			copy(logs, d.totals)
		} else {
			kernel.Distances(logs, columns, s.Mean, s.Inverse, d.point)
		}
		if k == 0 {
			copy(d.totals, logs)
		}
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
		d.totals[k] = m[k].LogProb(floats.Dot(d.point, d.point))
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
