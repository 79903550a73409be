package boltzmann

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

var errNoContext = errors.New("boltzmann: the context is nil: give context.Background() if you have no other")

// machine is a valid model in the terms that reduce exp(−E) to one dimension.
// In units of w and measured from the optimum, the traits are standard normal
// but for their component v along axis, which sets z = C·x·exp(−√S·v).
type machine struct {
	darwinfit.Model
	rootS, logC float64
	axis        []float64
}

// newMachine checks m, and fills in what E does not need.
func newMachine(m darwinfit.Model) (machine, error) {
	n := len(m.W)
	m.B0, m.Sigma = 1, slices.Repeat([][]float64{make([]float64, n)}, n)
	if m.U == nil {
		m.U = make([]float64, n)
	}
	if m.Optimum == nil {
		m.Optimum = make([]float64, n)
	}
	if err := m.Validate(); err != nil {
		return machine{}, err
	}
	b := reduce(m)
	if n == 0 || math.IsInf(slices.Max(m.W), 1) || !finite(b.rootS*b.rootS+b.logC) {
		return machine{}, errors.New("boltzmann: exp(−E) is not a density: give at least one trait, c0 above 0 and finite w")
	}
	return b, nil
}

func reduce(m darwinfit.Model) machine {
	b := machine{Model: m, logC: math.Log(m.C0), axis: make([]float64, len(m.W))}
	if m.Competition == darwinfit.RelativeCompetition {
		return b
	}
	for i, kappa := range m.Kappa {
		b.rootS = math.Hypot(b.rootS, m.W[i]*kappa)
		b.logC += kappa * (m.U[i] - m.Optimum[i])
	}
	for i, kappa := range m.Kappa {
		if b.rootS > 0 {
			b.axis[i] = m.W[i] * kappa / b.rootS
		}
	}
	return b
}

func (b machine) check(s darwinfit.State) error {
	if len(s.Traits) != len(b.W) || !finite(s.LogDensity) || slices.ContainsFunc(s.Traits, func(v float64) bool { return !finite(v) }) {
		return fmt.Errorf("boltzmann: the state %v needs a density above 0 and %d finite traits", s, len(b.W))
	}
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// logVolume returns ln Z where there is no competition.
func (b machine) logVolume() float64 {
	sum := 0.0
	for _, w := range b.W {
		sum += math.Log(w * math.Sqrt(2*math.Pi))
	}
	return sum
}

func (b machine) tiltAt(logDensity float64) tilt { return newTilt(b.rootS, b.logC+logDensity) }

// traitsAt stores in traits a draw whose component along the axis is v.
func (b machine) traitsAt(traits []float64, v float64, rng *rand.Rand) {
	for i := range traits {
		traits[i] = rng.NormFloat64()
		v -= b.axis[i] * traits[i]
	}
	for i := range traits {
		traits[i] = b.Optimum[i] + b.W[i]*(traits[i]+b.axis[i]*v)
	}
}

// energyGradient stores in dst the derivatives of E by each ln w and then each κ.
func (b machine) energyGradient(dst []float64, s darwinfit.State) {
	z := 0.0
	if b.Competition == darwinfit.FixedCompetition {
		z = b.Load(s)
	}
	for i, theta := range s.Traits {
		t := (theta - b.Optimum[i]) / b.W[i]
		dst[i], dst[len(b.W)+i] = -t*t, -z*(theta-b.U[i])
	}
}

// exactPhase returns the mean of energyGradient over the traits, given x.
func (b machine) exactPhase(logDensity float64) []float64 {
	mean, n := b.tiltAt(logDensity).moments(), len(b.W)
	phase := make([]float64, 2*n)
	for i, e := range b.axis {
		phase[i] = -1 - e*e*(mean.vv-1)
		if b.Competition == darwinfit.FixedCompetition {
			phase[n+i] = -b.W[i]*e*mean.zv - (b.Optimum[i]-b.U[i])*mean.z
		}
	}
	return phase
}

// Moments describes the density ∝ exp(−E) of the traits at one x.
type Moments struct {
	// LogZ is the log of the integral of exp(−E) over the traits, so that a
	// state's log density is −E − LogZ.
	LogZ       float64
	Mean       []float64
	Covariance [][]float64
}

// Conditional returns the moments of the traits given ln x. For any number of
// traits they take one integral in one dimension.
func Conditional(m darwinfit.Model, logDensity float64) (Moments, error) {
	b, err := newMachine(m)
	if err == nil {
		err = b.check(darwinfit.State{LogDensity: logDensity, Traits: b.Optimum})
	}
	if err != nil {
		return Moments{}, err
	}
	mean := b.tiltAt(logDensity).moments()
	c := Moments{LogZ: b.logVolume() + mean.logMass}
	for i, w := range b.W {
		c.Mean = append(c.Mean, b.Optimum[i]+w*b.axis[i]*mean.v)
		row := make([]float64, len(b.W))
		for j := range row {
			row[j] = w * b.axis[i] * b.W[j] * b.axis[j] * (mean.vv - mean.v*mean.v - 1)
		}
		row[i] += w * w
		c.Covariance = append(c.Covariance, row)
	}
	return c, nil
}

// Gradient holds derivatives by each w and each κ.
type Gradient struct {
	W, Kappa []float64
}

// gradientOf converts derivatives by ln w and κ.
func (b machine) gradientOf(values []float64) Gradient {
	n := len(b.W)
	for i, w := range b.W {
		values[i] /= w
	}
	return Gradient{values[:n:n], values[n:]}
}

// PositivePhase returns the gradient of E at s.
func PositivePhase(m darwinfit.Model, s darwinfit.State) (Gradient, error) {
	b, err := newMachine(m)
	if err == nil {
		err = b.check(s)
	}
	if err != nil {
		return Gradient{}, err
	}
	values := make([]float64, 2*len(b.W))
	b.energyGradient(values, s)
	return b.gradientOf(values), nil
}

// NegativePhase returns the mean gradient of E over the model's own traits at
// ln x. The gradient of ln P(Θ|x) in Theorem 1 is this minus the positive phase.
func NegativePhase(ctx context.Context, m darwinfit.Model, logDensity float64, o Options) (Gradient, error) {
	if ctx == nil {
		return Gradient{}, errNoContext
	}
	b, err := newMachine(m)
	if err == nil {
		err = errors.Join(o.validate(), b.check(darwinfit.State{LogDensity: logDensity, Traits: b.Optimum}))
	}
	if err != nil {
		return Gradient{}, err
	}
	if o.Phase == Exact {
		return b.gradientOf(b.exactPhase(logDensity)), nil
	}
	const draws = 40_000
	pool, err := b.drawTraits(ctx, logDensity, draws, o.Seed)
	if err != nil {
		return Gradient{}, err
	}
	return b.gradientOf(b.meanPhase(logDensity, pool)), nil
}

// maxSampledValues keeps a sample to a few hundred megabytes.
const maxSampledValues = 10_000_000

// Sample returns independent draws of (x, Θ) from the density ∝ exp(−E).
func Sample(m darwinfit.Model, count int, seed uint64) ([]darwinfit.State, error) {
	b, err := newMachine(m)
	if err != nil {
		return nil, err
	}
	if limit := maxSampledValues / (len(b.W) + 1); count < 0 || count > limit {
		return nil, fmt.Errorf("boltzmann: cannot draw %d samples: ask for 0 to %d", count, limit)
	}
	rng := rand.New(rand.NewPCG(seed, 0x73616d706c65))
	samples := make([]darwinfit.State, count)
	for k := range samples {
		// Integrating x out shifts v by √S, and leaves z exponential.
		v := b.rootS + rng.NormFloat64()
		samples[k] = darwinfit.State{LogDensity: math.Log(rng.ExpFloat64()) + b.rootS*v - b.logC, Traits: make([]float64, len(b.W))}
		b.traitsAt(samples[k].Traits, v, rng)
	}
	return samples, nil
}
