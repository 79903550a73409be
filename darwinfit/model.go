package darwinfit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/dynamics"
)

// Competition is the way in which traits change the strength of competition.
type Competition int

const (
	// FixedCompetition measures traits against the constant U, so that the
	// competitive load is z = c0·x·exp(−κ·(Θ−U)). It is the default.
	FixedCompetition Competition = iota
	// RelativeCompetition measures an individual's traits against the
	// population's means. They then feel selection, but z = c0·x.
	RelativeCompetition
)

// Model is the Darwinian map of density x and mean traits Θ:
//
//	E = Σᵢ (θᵢ−μᵢ)²/(2wᵢ²) + z      gᵢ = −(θᵢ−μᵢ)/wᵢ² + κᵢ·z
//	ln x′ = ln x + ln b0 − E        Θ′ = Θ + Σ·g
//
// Its slices have one element for each trait.
type Model struct {
	// B0 is the growth factor of a sparse population at the optimum.
	B0 float64
	// C0 is the strength of competition for each unit of density.
	C0 float64
	// W is the width of stabilising selection: the smaller, the stronger.
	W []float64
	// Kappa is the competitive advantage that one unit of the trait gives.
	Kappa []float64
	// U is the trait value at which competition has strength C0. Nil means zeros.
	U []float64
	// Optimum is μ, the trait value that maximises births. Nil means zeros.
	Optimum []float64
	// Sigma is the symmetric matrix Σ of heritable trait covariances, by rows.
	// It sets the speed of evolution.
	Sigma [][]float64
	// Competition selects the form of z.
	Competition Competition
}

// State is a population at one time. It holds ln x, since x itself can underflow.
type State struct {
	LogDensity float64
	Traits     []float64
}

// Validate reports the first thing that is wrong with the model. Methods that
// return no error give NaN for a model or state whose lengths disagree.
func (m Model) Validate() error {
	switch {
	case !(m.B0 > 0) || math.IsInf(m.B0, 1):
		return fmt.Errorf("darwinfit: b0 is %g: give a finite growth factor above 0", m.B0)
	case !(m.C0 >= 0) || math.IsInf(m.C0, 1):
		return fmt.Errorf("darwinfit: c0 is %g: give a finite strength of competition, 0 or more", m.C0)
	case m.Competition != FixedCompetition && m.Competition != RelativeCompetition:
		return errors.New("darwinfit: Model.Competition is unknown: use FixedCompetition or RelativeCompetition")
	case !m.wellShaped():
		return fmt.Errorf("darwinfit: Model.W has %d traits, but Kappa, U, Optimum or Sigma has another size: "+
			"give each one element, and Sigma one row and column, for each trait", len(m.W))
	}
	for i, w := range m.W {
		if !(w > 0) {
			return fmt.Errorf("darwinfit: w of trait %d is %g: give a width above 0, or +Inf for no stabilising selection", i+1, w)
		}
		if !draws.AllFinite(m.Kappa[i], element(m.U, i), element(m.Optimum, i)) || !draws.AllFinite(m.Sigma[i]...) {
			return fmt.Errorf("darwinfit: kappa, u, optimum or sigma of trait %d is not finite: give each a number", i+1)
		}
	}
	return dynamics.CheckCovariance(m.Sigma)
}

func (m Model) wellShaped() bool {
	n := len(m.W)
	return len(m.Kappa) == n && len(m.Sigma) == n &&
		(m.U == nil || len(m.U) == n) && (m.Optimum == nil || len(m.Optimum) == n) &&
		!slices.ContainsFunc(m.Sigma, func(row []float64) bool { return len(row) != n })
}

func (m Model) accepts(s State) bool { return len(s.Traits) == len(m.W) && m.wellShaped() }

// formulas returns the model as the package that evaluates it takes it.
func (m Model) formulas() dynamics.Map {
	return dynamics.Map{B0: m.B0, C0: m.C0, W: m.W, Kappa: m.Kappa, U: m.U, Optimum: m.Optimum, Sigma: m.Sigma,
		Relative: m.Competition != FixedCompetition}
}

// evaluate returns a quantity of the given size at s.
func (m Model) evaluate(q dynamics.Quantity, size int, s State) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, size)
	if m.accepts(s) && size > 0 {
		m.formulas().Evaluate(values, q, s.LogDensity, s.Traits)
	}
	return values
}

// Load returns the competitive load z at s.
func (m Model) Load(s State) float64 { return m.evaluate(dynamics.Load, 1, s)[0] }

// Energy returns E at s. The growth factor there is B0·exp(−E).
func (m Model) Energy(s State) float64 { return m.evaluate(dynamics.Energy, 1, s)[0] }

// SelectionGradient returns g at s: the slope of an individual's log fitness
// against each of its traits.
func (m Model) SelectionGradient(s State) []float64 {
	return m.evaluate(dynamics.Gradient, len(s.Traits), s)
}

// Step returns the state that follows s, without noise.
func (m Model) Step(s State) State {
	next := m.evaluate(dynamics.Step, len(s.Traits)+1, s)
	return State{next[0], next[1:]}
}

// Jacobian returns the derivative of Step at s. Row and column 0 belong to
// ln density, and the others to the traits.
func (m Model) Jacobian(s State) *mat.Dense {
	size := len(s.Traits) + 1
	return mat.NewDense(size, size, m.evaluate(dynamics.Jacobian, size*size, s))
}

// Equilibrium returns the one fixed point with a density above 0, stable or
// not. There is none unless B0 exceeds 1.
func (m Model) Equilibrium() (State, error) {
	if err := m.Validate(); err != nil {
		return State{}, err
	}
	if m.B0 <= 1 {
		return State{}, fmt.Errorf("darwinfit: b0 is %g, so the population dies out: an equilibrium needs b0 above 1", m.B0)
	}
	s := m.equilibriumAt(m.formulas().EquilibriumLoad())
	if !s.finite() {
		return State{}, errors.New("darwinfit: nothing stops the density or a trait from growing: an equilibrium needs c0 above 0 and finite w")
	}
	return s, nil
}

// equilibriumAt returns the state with load z at which selection is in balance.
func (m Model) equilibriumAt(z float64) State {
	logDensity, traits := m.formulas().Balanced(z)
	return State{logDensity, traits}
}

func (s State) finite() bool { return draws.AllFinite(s.LogDensity) && draws.AllFinite(s.Traits...) }

// element returns values[i], where nil stands for zeros.
func element(values []float64, i int) float64 {
	if values == nil {
		return 0
	}
	return values[i]
}
