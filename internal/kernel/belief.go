package kernel

import "math"

// Belief is the extended Kalman filter's Gaussian law of the state. It is the
// pure-Go twin of the filter's vector kernels, and serves smoothers and
// forecasts, which need more than the likelihood.
type Belief struct {
	// Mean has one element for each component of the state.
	Mean []float64
	// Covariance is a symmetric matrix, by rows.
	Covariance []float64
	// Jacobian is that of the last step predicted, by rows.
	Jacobian []float64

	scratch []float64
}

// NewBelief returns a zero Belief for the given number of traits.
func NewBelief(traits int) *Belief {
	m := traits + 1
	return &Belief{
		Mean:       make([]float64, m),
		Covariance: make([]float64, m*m),
		Jacobian:   make([]float64, m*m),
		scratch:    make([]float64, m*m),
	}
}

// Start sets b to the law of t's first state, before anything is observed.
func (b *Belief) Start(s *System, t *Track) {
	m := len(b.Mean)
	clear(b.Covariance)
	for i := range m {
		b.Mean[i] = t.Mean[i] + s.StartMean[i]
		b.Covariance[i*m+i] = t.Variance[i] + s.StartVariance[i]
	}
}

// Predict moves b on by one step of s. The mean is right to second order: it
// gains half the trace of the step's Hessian times the covariance. The
// covariance is right to first order, and to second in the cost of selection.
func (b *Belief) Predict(s *System) {
	m := len(b.Mean)
	n := m - 1
	traits, cov, jac := b.Mean[1:], b.Covariance, b.Jacobian

	logLoad, logLoadVariance := s.LogLoad+b.Mean[0], cov[0]
	for i, kappa := range s.Kappa {
		row := cov[(i+1)*m:][:m]
		logLoad -= kappa * traits[i]
		logLoadVariance += kappa * (dot(s.Kappa, row[1:]) - 2*row[0])
	}
	load := math.Exp(logLoad)
	meanLoad := load * (1 + logLoadVariance/2)

	change := b.scratch[:m]
	change[0] = s.Growth - meanLoad
	jac[0] = 1 - load
	for i, trait := range traits {
		meanSquare := trait*trait + cov[(i+1)*(m+1)]
		change[0] += s.Slope[i]*trait - s.Curvature[i]*meanSquare/2
		jac[i+1] = s.Slope[i] - s.Curvature[i]*trait + s.Kappa[i]*load

		pull, row := s.Pull[i*n:][:n], jac[(i+1)*m:][:m]
		change[i+1] = s.Drift[i] - dot(pull, traits) + s.Response[i]*meanLoad
		row[0] = s.Response[i] * load
		for j, kappa := range s.Kappa {
			row[j+1] = -pull[j] - row[0]*kappa
		}
		row[i+1]++
	}
	for i, d := range change {
		b.Mean[i] += d
	}
	selection := b.selectionVariance(s.Curvature)
	b.spread(s.Process)
	cov[0] += selection
}

// selectionVariance returns the variance of the cost of selection that its
// tangent misses. Without it, a trait that is uncertain about its optimum would
// seem to leave density certain, and the likelihood would grow false peaks.
func (b *Belief) selectionVariance(curvature []float64) float64 {
	var sum float64
	for i, c := range curvature {
		for j, v := range b.Covariance[(i+1)*len(b.Mean)+1:][:len(curvature)] {
			sum += c * v * curvature[j] * v
		}
	}
	return sum / 2
}

// spread replaces the covariance P by J·P·Jᵀ + diag(process).
func (b *Belief) spread(process []float64) {
	m := len(b.Mean)
	cov, jac, product := b.Covariance, b.Jacobian, b.scratch
	for i := range m {
		for j := range m {
			product[i*m+j] = dot(jac[i*m:][:m], cov[j*m:][:m])
		}
	}
	for i := range m {
		for j := range i + 1 {
			v := dot(product[i*m:][:m], jac[j*m:][:m])
			cov[i*m+j], cov[j*m+i] = v, v
		}
		cov[i*m+i] += process[i]
	}
}

// Observe conditions b on a measurement of one component whose error has the
// variance noise. It returns the surprise, value minus its predicted mean, and
// the variance predicted for that.
func (b *Belief) Observe(component int, value, noise float64) (innovation, variance float64) {
	m := len(b.Mean)
	cov, column := b.Covariance, b.scratch[:m]
	copy(column, cov[component*m:])
	innovation, variance = value-b.Mean[component], column[component]+noise
	for i, c := range column {
		gain := c / variance
		b.Mean[i] += gain * innovation
		for j := range i + 1 {
			v := cov[i*m+j] - gain*column[j]
			cov[i*m+j], cov[j*m+i] = v, v
		}
	}
	// This form of the observed row does not cancel when noise is small.
	kept := noise / variance
	for i, c := range column {
		cov[i*m+component], cov[component*m+i] = c*kept, c*kept
	}
	return innovation, variance
}

func dot(x, y []float64) float64 {
	y = y[:len(x)]
	var sum float64
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}
