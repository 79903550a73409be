package darwinfit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/dynamics"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Eigenvalues returns those of the Jacobian at the equilibrium, largest
// modulus first. The equilibrium is stable if the first modulus is below 1.
func (m Model) Eigenvalues() ([]complex128, error) {
	s, err := m.Equilibrium()
	if err != nil {
		return nil, err
	}
	return m.eigenvaluesAt(m.Load(s))
}

// eigenvaluesAt returns the eigenvalues of the equilibrium whose load is z.
func (m Model) eigenvaluesAt(z float64) ([]complex128, error) {
	values := dynamics.Eigenvalues(m.Jacobian(m.equilibriumAt(z)))
	if values == nil {
		return nil, errors.New("darwinfit: the Jacobian's eigenvalues cannot be computed: check that w, kappa and sigma are in the same units")
	}
	return values, nil
}

// BifurcationKind is the way in which an equilibrium loses its stability.
type BifurcationKind int

const (
	// Flip starts a cycle of two steps, in which the density overshoots.
	Flip BifurcationKind = iota + 1
	// TraitFlip starts a cycle of two steps, in which evolution overshoots.
	TraitFlip
	// NeimarkSacker starts longer cycles, in which traits and density chase
	// each other. Of the built-in models, only relative competition has it.
	NeimarkSacker
	// Fold ends the equilibrium: it meets another, or a species dies out.
	Fold
)

// String returns the kind's name.
func (k BifurcationKind) String() string {
	switch k {
	case Flip:
		return "flip"
	case TraitFlip:
		return "trait flip"
	case NeimarkSacker:
		return "Neimark–Sacker"
	case Fold:
		return "fold"
	}
	return fmt.Sprintf("BifurcationKind(%d)", int(k))
}

// Bifurcation is a point at which the equilibrium loses its stability.
type Bifurcation struct {
	Kind BifurcationKind
	// B0 is the growth factor there, and Load is the equilibrium's z.
	B0, Load float64
}

// FirstBifurcation raises b0 from 1, whatever m.B0 is, and returns the point at
// which the equilibrium first becomes unstable. That is a TraitFlip at b0 = 1
// if the traits overshoot even without competition.
func (m Model) FirstBifurcation() (Bifurcation, error) {
	m.B0 = math.E
	if _, err := m.Equilibrium(); err != nil {
		return Bifurcation{}, err
	}
	// The load rises with b0. Past 2n+2 the trace alone shows instability, so
	// the scan ends. It comes first because stability can return at a larger load.
	const scanStep = 1.0 / 128
	var (
		lower, upper = 0.0, math.Inf(1)
		leading      complex128
	)
	for z := 0.0; upper-lower > 1e-14; z = min(lower+scanStep, (lower+upper)/2) {
		values, err := m.eigenvaluesAt(z)
		if err != nil {
			return Bifurcation{}, err
		}
		if dynamics.Unstable(values[0]) {
			upper, leading = z, values[0]
		} else {
			lower = z
		}
	}
	b := Bifurcation{Kind: Flip, B0: math.Exp(upper + m.formulas().LinkStrength()*upper*upper/2), Load: upper}
	switch {
	case math.Abs(imag(leading)) > 1e-6:
		b.Kind = NeimarkSacker
	case upper == 0, m.Competition == FixedCompetition && upper < 2:
		b.Kind = TraitFlip
	}
	return b, nil
}

// Lyapunov returns the largest Lyapunov exponent, for each step, of the orbit
// from start. It averages over the given number of steps, after a fifth as many
// to settle; 0 means 10,000. A positive exponent means chaos.
func (m Model) Lyapunov(ctx context.Context, start State, steps int) (float64, error) {
	if ctx == nil {
		return 0, errNoContext
	}
	sim, err := Simulation{Model: m, Start: start}.withDefaults()
	if err != nil {
		return 0, err
	}
	if steps < 0 {
		return 0, fmt.Errorf("darwinfit: cannot average over %d steps: give 1 or more, or 0 for the default", steps)
	}
	steps = cmp.Or(steps, 10_000)

	size := len(m.W) + 1
	s := sim.Start
	tangent, image := dynamics.NewTangent(size), mat.NewVecDense(size, nil)
	sum := 0.0
	for k := -steps / 5; k < steps; k++ {
		if k%4096 == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		image.MulVec(m.Jacobian(s), tangent)
		stretch := image.Norm(2)
		if stretch == 0 {
			return math.Inf(-1), nil
		}
		tangent.ScaleVec(1/stretch, image)
		if k >= 0 {
			sum += math.Log(stretch)
		}
		if s = m.Step(s); !s.finite() {
			return 0, errors.New("darwinfit: the orbit overflows, so it has no Lyapunov exponent: lower sigma or b0, or start nearer the equilibrium")
		}
	}
	return sum / float64(steps), nil
}

// ChanceStable returns the probability, over the fit's draws, that the model
// has an equilibrium with a density above 0 and that it is stable.
func (r *Result) ChanceStable() float64 {
	r = r.orEmpty()
	models := r.Models(4000)
	if r.fitted != nil && models == nil {
		s, _ := r.Stability()
		return s.ChanceStable
	}
	stable := 0
	for _, m := range models {
		if values, err := m.Eigenvalues(); err == nil && !dynamics.Unstable(values[0]) {
			stable++
		}
	}
	return float64(stable) / float64(len(models))
}

// Models returns the models of at most n evenly spaced draws: those of a typical
// site, in the middle of the series and at the covariates' means. It is nil for a
// fit that a Model cannot hold: one of Options.Fitness, of theta, of survival, of a
// trait of one sex, or of several species. A variance among individuals is taken into b0 and w.
func (r *Result) Models(n int) []Model {
	r = r.orEmpty()
	var models []Model
	for _, row := range draws.Thin(r.draws, n) {
		if m, ok := r.modelOf(func(at int) float64 { return r.fitted.Value(row, at) }); ok {
			models = append(models, m)
		}
	}
	return models
}

// MedianModel returns the model whose parameters are the medians, or the zero
// Model where Models is nil. Where parameters trade off it may fit the data worse
// than any one draw, so prefer Models for predictions.
func (r *Result) MedianModel() Model {
	m, _ := r.modelOf(func(at int) float64 { return r.Parameters[slices.Index(r.slots, at)].Median })
	return m
}

func (r *Result) modelOf(value func(at int) float64) (Model, bool) {
	r = r.orEmpty()
	f := r.fitted
	if f == nil || !f.IsPaper() {
		return Model{}, false
	}
	m := Model{B0: value(f.Shared(model.B0, 0)), C0: value(f.Shared(model.C0, 0)), Competition: r.Options.Competition}
	for _, a := range f.Traits(0) {
		m.W, m.Kappa = append(m.W, value(f.Shared(model.W, a))), append(m.Kappa, value(f.Shared(model.Kappa, a)))
		m.U, m.Optimum = append(m.U, value(f.Shared(model.U, a))), append(m.Optimum, value(f.Shared(model.Optimum, a)))
		if at := f.Shared(model.Phenotype, a); at >= 0 { // the mean fitness of all is wider and lower than one's
			width := math.Hypot(m.W[a-1], value(at))
			m.B0, m.W[a-1] = m.B0*m.W[a-1]/width, width
		}
		var row []float64
		for _, b := range f.Traits(0) {
			row = append(row, value(f.At(model.Pair(a, b), model.AllSites)))
		}
		m.Sigma = append(m.Sigma, row)
	}
	return m, true
}
