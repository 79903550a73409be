package darwinfit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// systemsOf returns the system of each row.
func (st *study) systemsOf(rows [][]float64, k links) []kernel.System {
	systems := kernel.NewSystems(len(rows), st.traits)
	for i, row := range rows {
		st.setSystem(&systems[i], row, k)
		for c, v := range systems[i].Process {
			// A noiseless step to an exact measurement would have the filter divide 0 by 0.
			systems[i].Process[c] = max(v, 1e-30)
		}
	}
	return systems
}

// newPaths returns each population's paths for its first few components, with
// the observations and room for the estimates.
func (st *study) newPaths(components int) []Path {
	var paths []Path
	for _, p := range st.populations {
		for c := range components {
			observed := slices.Clone(p.counts)
			if c > 0 {
				for k, row := range p.values {
					observed[k] = row[c]
				}
			}
			paths = append(paths, Path{Population: p.name, Variable: st.variable(c), Trait: c - 1,
				Time: slices.Clone(p.time), Observed: observed, Estimates: make([]Estimate, len(p.time))})
		}
	}
	return paths
}

// smooth estimates the true state at every step from all the data. Its bands
// are those of the normal with the mean and variance of the mixture over draws.
func (st *study) smooth(rows [][]float64) []Path {
	m := len(st.names)
	paths := st.newPaths(m)
	if st.complete() {
		for _, p := range paths {
			for k, v := range p.Observed {
				p.Estimates[k] = Estimate{v, v, v}
			}
		}
		return paths
	}
	rows = thin(rows, st.affordable(200))
	systems := st.systemsOf(rows, allLinks)
	for i, track := range st.tracks() {
		s := newSmoother(st.traits, &track)
		sums, squares := make([]float64, len(s.means)), make([]float64, len(s.means))
		var count float64
		for d := range systems {
			st.setStart(&systems[d], rows[d], i)
			if s.run(&systems[d]); isFinite(floats.Sum(s.means) + floats.Sum(s.variances)) {
				count++
				for j, mean := range s.means {
					sums[j] += mean
					squares[j] += mean*mean + s.variances[j]
				}
			}
		}
		for j := range sums {
			k, c, mean := j/m, j%m, sums[j]/count
			half := tailScore * math.Sqrt(max(squares[j]/count-mean*mean, 0))
			paths[i*m+c].Estimates[k] = Estimate{st.frame.natural(c, mean), st.frame.natural(c, mean-half), st.frame.natural(c, mean+half)}
		}
	}
	return paths
}

// smoother is the Bryson–Frazier smoother for the extended Kalman filter. It
// inverts no matrix, so exact measurements and noiseless steps do it no harm.
type smoother struct {
	track  *kernel.Track
	belief *kernel.Belief
	m      int

	// What the forward pass leaves, step after step.
	means, variances       []float64 // predicted; then smoothed
	covariances, jacobians []float64 // m×m
	gains                  []float64 // m for each component
	surprises, precisions  []float64 // innovation over its variance, and one over that variance

	// The gradient and curvature of the later data's log-likelihood in the state.
	gradient, curvature, scratch []float64
}

func newSmoother(traits int, track *kernel.Track) *smoother {
	m, steps := traits+1, len(track.Values)
	s := &smoother{track: track, belief: kernel.NewBelief(traits), m: m,
		gradient: make([]float64, m), curvature: make([]float64, m*m), scratch: make([]float64, m*m)}
	for _, v := range []*[]float64{&s.means, &s.variances, &s.surprises, &s.precisions} {
		*v = make([]float64, steps*m)
	}
	for _, v := range []*[]float64{&s.covariances, &s.jacobians, &s.gains} {
		*v = make([]float64, steps*m*m)
	}
	return s
}

func (s *smoother) run(system *kernel.System) {
	s.forward(system)
	clear(s.gradient)
	clear(s.curvature)
	m := s.m
	for k := len(s.track.Values) - 1; k >= 0; k-- {
		for c, v := range slices.Backward(s.track.Values[k]) {
			if j := k*m + c; !math.IsNaN(v) {
				s.unobserve(c, s.gains[j*m:][:m], s.surprises[j], s.precisions[j])
			}
		}
		for c := range m {
			row := s.covariances[(k*m+c)*m:][:m]
			s.means[k*m+c] += floats.Dot(row, s.gradient)
			s.variances[k*m+c] = row[c]
			for i, v := range row {
				s.variances[k*m+c] -= v * floats.Dot(s.curvature[i*m:][:m], row)
			}
		}
		s.unstep(s.jacobians[k*m*m:][:m*m])
	}
}

func (s *smoother) forward(system *kernel.System) {
	b, m := s.belief, s.m
	b.Start(system, s.track)
	for k, values := range s.track.Values {
		if k > 0 {
			b.Predict(system)
		}
		copy(s.means[k*m:], b.Mean)
		copy(s.covariances[k*m*m:], b.Covariance)
		copy(s.jacobians[k*m*m:], b.Jacobian)
		for c, v := range values {
			if math.IsNaN(v) {
				continue
			}
			j := k*m + c
			gain := s.gains[j*m:][:m]
			copy(gain, b.Covariance[c*m:])
			innovation, variance := b.Observe(c, v, s.track.Noise[k][c]+system.Observation[c])
			floats.Scale(1/variance, gain)
			s.surprises[j], s.precisions[j] = innovation/variance, 1/variance
		}
	}
}

// unobserve carries the gradient and curvature back over one measurement.
func (s *smoother) unobserve(c int, gain []float64, surprise, precision float64) {
	m, product := s.m, s.scratch[:s.m]
	s.gradient[c] += surprise - floats.Dot(gain, s.gradient)
	for i := range product {
		product[i] = floats.Dot(s.curvature[i*m:][:m], gain)
	}
	for i, v := range product {
		s.curvature[i*m+c] -= v
		s.curvature[c*m+i] -= v
	}
	s.curvature[c*m+c] += floats.Dot(gain, product) + precision
}

// unstep carries them back over a step with the Jacobian J: to Jᵀg and JᵀCJ.
func (s *smoother) unstep(jacobian []float64) {
	m := s.m
	times := func(dst, row []float64) {
		clear(dst)
		for i, v := range row {
			floats.AddScaled(dst, v, jacobian[i*m:][:m])
		}
	}
	times(s.scratch[:m], s.gradient)
	copy(s.gradient, s.scratch)
	for i := range m {
		times(s.scratch[i*m:][:m], s.curvature[i*m:][:m])
	}
	clear(s.curvature)
	for i := range m {
		for j := range m {
			floats.AddScaled(s.curvature[j*m:][:m], jacobian[i*m+j], s.scratch[i*m:][:m])
		}
	}
}
