package filter

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Smoothed is the state at every step of a track, given all its observations
// and one draw of the parameters.
type Smoothed struct {
	// Row is that draw.
	Row []float64
	// Means and Variances are by step and component. Offsets is by step and
	// variable: what plasticity adds to the state.
	Means, Variances, Offsets [][]float64
}

// Smooth calls visit for each draw under which the filter stays finite. What it
// is given is overwritten by the next call.
//
// This is the modified Bryson–Frazier smoother (Bierman 1977). It inverts no
// matrix, so exact measurements and noiseless steps do it no harm.
func (f *Filter) Smooth(t *Track, rows [][]float64, visit func(*Smoothed)) {
	steps, n := len(t.Time), len(f.States)
	s := &smoother{program: f.advancing(), gradient: make([]float64, n), curvature: draws.Filled(n, n, 0), scratch: draws.Filled(n, n, 0),
		Smoothed: Smoothed{Means: draws.Filled(steps, n, 0), Variances: draws.Filled(steps, n, 0), Offsets: draws.Filled(steps, len(f.Variables), 0)}}
	f.forward(t, rows, func(draw int, history [][]float64) {
		if s.Row = rows[draw]; s.backward(history) {
			visit(&s.Smoothed)
		}
	})
}

type smoother struct {
	Smoothed
	*program
	// The gradient and curvature, in the state, of the later data's log-likelihood.
	gradient           []float64
	curvature, scratch [][]float64
}

// backward smooths from the outputs of the forward pass, and reports whether
// all is finite.
func (s *smoother) backward(history [][]float64) bool {
	n, sum := len(s.gradient), 0.0
	clear(s.gradient)
	for _, row := range s.curvature {
		clear(row)
	}
	for k, out := range slices.Backward(history) {
		for v, precision := range slices.Backward(s.of(out, precisions)) {
			s.unobserve(v, s.of(out, gains)[v*n:][:n], s.of(out, innovations)[v]*precision, precision)
		}
		belief, row := s.of(out, predicted), s.scratch[0]
		for c := range n {
			for i := range row {
				row[i] = belief[n+triangle(c, i)]
			}
			s.Means[k][c], s.Variances[k][c] = belief[c]+floats.Dot(row, s.gradient), row[c]
			for i, v := range row {
				s.Variances[k][c] -= v * floats.Dot(s.curvature[i], row)
			}
			sum += s.Means[k][c] + s.Variances[k][c]
		}
		floats.SubTo(s.Offsets[k], s.of(out, expected), belief[:len(s.Offsets[k])])
		s.unstep(s.of(out, jacobian))
	}
	return draws.Finite(sum)
}

// unobserve carries the gradient and curvature back over one measurement.
func (s *smoother) unobserve(v int, gain []float64, surprise, precision float64) {
	product := s.scratch[0]
	s.gradient[v] += surprise - floats.Dot(gain, s.gradient)
	for i, row := range s.curvature {
		product[i] = floats.Dot(row, gain)
	}
	for i, x := range product {
		s.curvature[i][v] -= x
		s.curvature[v][i] -= x
	}
	s.curvature[v][v] += floats.Dot(gain, product) + precision
}

// unstep carries them back over a step with the Jacobian J: to Jᵀg and JᵀCJ.
func (s *smoother) unstep(jacobian []float64) {
	n := len(s.gradient)
	times := func(dst, row []float64) {
		clear(dst)
		for i, v := range row {
			floats.AddScaled(dst, v, jacobian[i*n:][:n])
		}
	}
	times(s.scratch[0], s.gradient)
	copy(s.gradient, s.scratch[0])
	for i, row := range s.curvature {
		times(s.scratch[i], row)
		clear(row)
	}
	for i, row := range s.scratch {
		for j := range n {
			floats.AddScaled(s.curvature[j], jacobian[i*n+j], row)
		}
	}
}
