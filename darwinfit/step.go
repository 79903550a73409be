package darwinfit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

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
		if !allFinite(m.Kappa[i], element(m.U, i), element(m.Optimum, i)) || !allFinite(m.Sigma[i]...) {
			return fmt.Errorf("darwinfit: kappa, u, optimum or sigma of trait %d is not finite: give each a number", i+1)
		}
	}
	return checkCovariance(m.Sigma)
}

// checkCovariance checks that sigma is symmetric and positive semi-definite.
func checkCovariance(sigma [][]float64) error {
	const rounding = 1e-10
	n := len(sigma)
	if n == 0 {
		return nil
	}
	// Correlations keep the check free of the traits' units.
	correlation := mat.NewSymDense(n, nil)
	for i, row := range sigma {
		if row[i] < 0 {
			return fmt.Errorf("darwinfit: sigma of trait %d is %g: give a variance of 0 or more", i+1, row[i])
		}
		correlation.SetSym(i, i, 1)
		for j := range i {
			scale := math.Sqrt(row[i]) * math.Sqrt(sigma[j][j])
			if math.Abs(row[j]-sigma[j][i]) > rounding*scale {
				return fmt.Errorf("darwinfit: Sigma[%d][%d] is %g but Sigma[%d][%d] is %g: make Sigma symmetric", i, j, row[j], j, i, sigma[j][i])
			}
			if row[j] != 0 {
				correlation.SetSym(i, j, min(max(row[j]/scale, -2), 2))
			}
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, false) || eigen.Values(nil)[0] < -rounding {
		return errors.New("darwinfit: Sigma is not a covariance matrix: make its off-diagonal elements smaller")
	}
	return nil
}

func (m Model) wellShaped() bool {
	n := len(m.W)
	return len(m.Kappa) == n && len(m.Sigma) == n &&
		(m.U == nil || len(m.U) == n) && (m.Optimum == nil || len(m.Optimum) == n) &&
		!slices.ContainsFunc(m.Sigma, func(row []float64) bool { return len(row) != n })
}

func (m Model) accepts(s State) bool { return len(s.Traits) == len(m.W) && m.wellShaped() }

// Load returns the competitive load z at s.
func (m Model) Load(s State) float64 {
	if !m.accepts(s) {
		return math.NaN()
	}
	return math.Exp(s.LogDensity + m.logCompetition(s.Traits))
}

// logCompetition returns ln(z/x).
func (m Model) logCompetition(traits []float64) float64 {
	sum := math.Log(m.C0)
	if m.Competition == FixedCompetition {
		for i, theta := range traits {
			sum -= m.Kappa[i] * (theta - element(m.U, i))
		}
	}
	return sum
}

// Energy returns E at s. The growth factor there is B0·exp(−E).
func (m Model) Energy(s State) float64 {
	if !m.accepts(s) {
		return math.NaN()
	}
	return m.Load(s) + m.mismatch(s.Traits)
}

// mismatch returns the part of E that is due to stabilising selection.
func (m Model) mismatch(traits []float64) float64 {
	sum := 0.0
	for i, theta := range traits {
		d := (theta - element(m.Optimum, i)) / m.W[i]
		sum += d * d / 2
	}
	return sum
}

// SelectionGradient returns g at s: the slope of an individual's log fitness
// against each of its traits.
func (m Model) SelectionGradient(s State) []float64 {
	if !m.accepts(s) {
		return slices.Repeat([]float64{math.NaN()}, len(s.Traits))
	}
	z := m.Load(s)
	g := make([]float64, len(s.Traits))
	for i, theta := range s.Traits {
		g[i] = m.gradient(i, theta, z)
	}
	return g
}

func (m Model) gradient(i int, theta, z float64) float64 {
	return m.Kappa[i]*z - (theta-element(m.Optimum, i))/(m.W[i]*m.W[i])
}

// Step returns the state that follows s, without noise.
func (m Model) Step(s State) State {
	if !m.accepts(s) {
		return State{LogDensity: math.NaN(), Traits: m.SelectionGradient(s)}
	}
	next := State{Traits: make([]float64, len(s.Traits))}
	m.advance(&next, s)
	return next
}

// advance stores the state that follows s in next, which must not share its traits.
func (m Model) advance(next *State, s State) {
	z := math.Exp(s.LogDensity + m.logCompetition(s.Traits))
	next.LogDensity = s.LogDensity + (math.Log(m.B0) - m.mismatch(s.Traits) - z)
	clear(next.Traits)
	for j, theta := range s.Traits {
		g := m.gradient(j, theta, z)
		for i, row := range m.Sigma {
			next.Traits[i] += row[j] * g
		}
	}
	// Adding the whole change at once rounds the trait only once.
	for i, theta := range s.Traits {
		next.Traits[i] += theta
	}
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
	r := math.Log(m.B0)
	s := m.equilibriumAt(2 * r / (1 + math.Sqrt(1+2*m.linkStrength()*r)))
	if !s.finite() {
		return State{}, errors.New("darwinfit: nothing stops the density or a trait from growing: an equilibrium needs c0 above 0 and finite w")
	}
	return s, nil
}

// equilibriumAt returns the state with load z at which selection is in balance.
func (m Model) equilibriumAt(z float64) State {
	traits := make([]float64, len(m.W))
	for i, w := range m.W {
		traits[i] = element(m.Optimum, i) + w*w*m.Kappa[i]*z
	}
	return State{LogDensity: math.Log(z) - m.logCompetition(traits), Traits: traits}
}

// linkStrength returns S = Σᵢ wᵢ²κᵢ².
func (m Model) linkStrength() float64 {
	sum := 0.0
	for i, w := range m.W {
		sum += w * w * m.Kappa[i] * m.Kappa[i]
	}
	return sum
}

func (s State) finite() bool { return allFinite(s.LogDensity) && allFinite(s.Traits...) }

func (s State) clone() State { return State{s.LogDensity, slices.Clone(s.Traits)} }

// element returns values[i], where nil stands for zeros.
func element(values []float64, i int) float64 {
	if values == nil {
		return 0
	}
	return values[i]
}

func allFinite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}
