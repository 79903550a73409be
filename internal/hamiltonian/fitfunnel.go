package hamiltonian

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// A coordinate's misfit is the variance of z less its slope: its part of the
// Fisher divergence from a standard normal.
const (
	// A hub with less than leastMisfit does not repay a Funnel's arithmetic.
	leastMisfit = 0.06
	// A Funnel must leave no more than this share of it.
	mostLeft = 0.5
	// What is left hastens the hub, up to a limit that keeps it from overshooting its tails.
	mostHaste = 0.2
)

// fitFunnel returns a Funnel for the latest draws and the present metric, or nil if none helps.
func (s *Sampler) fitFunnel() *Funnel {
	n, m := s.Chains[0].Size, &s.Metric
	var x, gradients [][]float64
	for _, c := range s.settled() {
		x, gradients = append(x, c.WarmUp.Draws...), append(gradients, c.WarmUp.Gradients...)
	}
	f := &Funnel{Centre: make([]float64, padded(n)), PlainStep: s.Step, Low: math.Inf(-1), High: math.Inf(1)}
	f.Undo, _ = m.inverse(n)
	for _, row := range x {
		floats.AddScaled(f.Centre[:n], 1/float64(len(x)), row)
	}
	w, g := rowsOf(len(x), padded(n)), rowsOf(len(x), padded(n))
	s.eachRow(len(x), func(c *Chain, r int) {
		floats.DivTo(c.work[:n], floats.SubTo(c.work[:n], x[r], f.Centre[:n]), m.Scale[:n])
		clear(c.work[n:])
		f.Undo.stretch(w[r], c.work, &c.spare)
		kernel.Mul(c.work[:n], gradients[r], m.Scale)
		m.stretch(g[r], c.work, &c.spare)
	})
	if !s.chooseHub(f, w, g) {
		return nil
	}
	s.eachRow(len(w), func(_ *Chain, r int) {
		f.reflect(w[r])
		f.reflect(g[r])
	})
	before := misfitsOf(w, g)
	if f.fitOthers(w, g, n, s.workers); !isFinite(floats.Sum(f.Shifts) + floats.Sum(f.Spreads)) {
		return nil
	}
	f.Tails, f.Haste = Tails{0, 1}, 1
	z, slopes := rowsOf(len(w), padded(n)), rowsOf(len(w), padded(n))
	closeRow := func(c *Chain, r int) { f.closeAt(&c.bent, z[r], slopes[r], w[r], g[r]) }
	s.eachRow(len(w), closeRow)
	f.Tails = fitTails(column(z, f.Hub), column(slopes, f.Hub))
	s.eachRow(len(w), closeRow)
	after := misfitsOf(z, slopes)
	if !(after[f.Hub] < mostLeft*before[f.Hub] && floats.Sum(after) < floats.Sum(before)) {
		return nil
	}
	f.bound(column(w, f.Hub))
	f.Haste += min(after[f.Hub], mostHaste)
	return f
}

// eachRow shares rows among the workers, and lends each a chain's scratch space.
func (s *Sampler) eachRow(count int, work func(spare *Chain, r int)) {
	parallel.Each(count, min(s.workers, len(s.Chains)), func(worker, r int) { work(s.Chains[worker], r) })
}

// bound holds the widths still where a long tail goes beyond the draws. A scale that
// nears 0 mostly stops mattering, and a chain would be stuck where its widths ran on.
func (f *Funnel) bound(hubs []float64) {
	const long, oneIn = 0.1, 40
	slices.Sort(hubs)
	if f.Tails[2] > long {
		f.Low = hubs[len(hubs)/oneIn]
	}
	if f.Tails[3] > long {
		f.High = hubs[len(hubs)-1-len(hubs)/oneIn]
	}
}

// chooseHub finds the parameter along which the whitened draws differ most from their
// slopes, and the Mirror that makes it an axis. It reports whether they differ enough.
func (s *Sampler) chooseHub(f *Funnel, w, g [][]float64) bool {
	m, stride := &s.Metric, len(s.Metric.Scale)
	coloured := rowsOf(len(w), stride)
	s.eachRow(len(w), func(c *Chain, r int) { m.stretch(coloured[r], floats.SubTo(c.work, w[r], g[r]), &c.spare) })
	// Parameter i is the dot product of w with row i of B.
	misfits, lengths := columnSquares(centred(coloured)), m.rowSquares()
	most := 0.0
	for i, squares := range misfits {
		if misfit := squares / lengths[i] / float64(len(w)); misfit > most {
			f.Hub, most = i, misfit
		}
	}
	axis := make([]float64, stride)
	axis[f.Hub], f.Mirror = 1/math.Sqrt(lengths[f.Hub]), make([]float64, stride)
	m.stretch(f.Mirror, axis, new(scratch))
	f.Mirror[f.Hub]++ // B is positive definite, so nothing cancels.
	floats.Scale(1/floats.Norm(f.Mirror, 2), f.Mirror)
	return most > leastMisfit
}

// fitOthers sets the Shifts and Spreads. Their errors add up in the hub's slope, so
// each half of the draws is fitted alone, and a vector shrinks as far as the two disagree.
func (f *Funnel) fitOthers(w, g [][]float64, n, workers int) {
	stride, ends := len(f.Mirror), [...]int{0, len(w) / 2, len(w)}
	var halves [2][]float64
	parallel.Each(2, workers, func(_, k int) { halves[k] = f.regress(w[ends[k]:ends[k+1]], g[ends[k]:ends[k+1]], n) })
	first, second := halves[0], halves[1]
	for k := 0; k < len(first); k += stride {
		a, b := first[k:][:stride], second[k:][:stride]
		agreed := max(floats.Dot(a, b), 0)
		if floats.Add(a, b); agreed > 0 {
			agreed *= 2 / floats.Dot(a, a)
		}
		floats.Scale(agreed, a)
	}
	f.Shifts, f.Spreads = first[:features*stride], first[features*stride:]
	for k := range f.Totals {
		f.Totals[k] = floats.Sum(f.Spreads[k*stride:][:stride])
	}
}

// regress returns the Shifts and then the Spreads that give each coordinate its
// least misfit, by the Gauss–Newton method.
func (f *Funnel) regress(w, g [][]float64, n int) []float64 {
	const unknowns, iterations, damping = 2 * features, 3, 1.0
	stride, count := len(f.Mirror), len(w)
	phi := make([]float64, features*count)
	for r, row := range w {
		for k, value := range featuresAt(row[f.Hub]) {
			phi[k*count+r] = value
		}
	}
	found, jacobian := make([]float64, unknowns*stride), make([]float64, unknowns*count)
	shrinks, sums, residuals := make([]float64, count), make([]float64, count), make([]float64, count)
	step := blas64.General{Rows: unknowns, Cols: 1, Stride: 1, Data: make([]float64, unknowns)}
	for i := range n {
		var fitted [unknowns]float64
		for iteration := 0; iteration < iterations && i != f.Hub; iteration++ {
			kernel.Combine(sums, fitted[:features], phi)
			kernel.Combine(shrinks, fitted[features:], phi)
			kernel.Exp(shrinks, shrinks)
			for r, width := range shrinks {
				shrinks[r] = 1 / width
				z, slope := (w[r][i]-sums[r])*shrinks[r], g[r][i]*width
				sums[r], residuals[r] = z+slope, z-slope
			}
			for k := range features {
				kernel.Mul(jacobian[k*count:][:count], phi[k*count:], shrinks)
				kernel.Mul(jacobian[(features+k)*count:][:count], phi[k*count:], sums)
			}
			products := gram(jacobian, unknowns)
			for k := range unknowns {
				products.SetSym(k, k, products.At(k, k)+damping)
			}
			factor, ok := lapack64.Potrf(products.RawSymmetric()) // mat.Cholesky would take longer over its condition number
			if !ok {
				break
			}
			kernel.Dots(step.Data, residuals, jacobian)
			lapack64.Potrs(factor, step)
			floats.Add(fitted[:], step.Data)
		}
		for k, value := range fitted {
			found[k*stride+i] = value
		}
	}
	return found
}

// closeAt stores the z of a w, and the slope there.
func (f *Funnel) closeAt(b *bent, z, slope, w, g []float64) {
	copy(z, w)
	copy(slope, g)
	f.reflect(z)
	f.reflect(slope)
	f.close(b, z)
	f.pull(b, slope, z)
}

func misfitsOf(z, slopes [][]float64) []float64 {
	misfits := make([]float64, len(z[0]))
	for r, row := range z {
		for i, v := range row {
			misfits[i] += (v - slopes[r][i]) * (v - slopes[r][i]) / float64(len(z))
		}
	}
	return misfits
}
