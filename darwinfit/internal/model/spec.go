package model

import (
	"fmt"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

// Spec says which model is wanted for a census.
type Spec struct {
	*census.Census
	Frame units.Frame

	// Drivers holds time, at TimeDriver, and then each covariate at each lag in use.
	Drivers []census.Driver
	Effects []Effect

	// Relative measures competition against the mean traits.
	Relative bool
	// Drifting adds a drift of growth, a trend of the optimum and correlated shocks.
	Drifting bool
	// Pooled lets populations differ in c0, its trend, the optimum and the parameters
	// named in BySite, and share year effects.
	Pooled bool
	BySite []string
	// Formula replaces the Darwinian fitness function, if it is not nil.
	Formula *Formula

	// Fixed and Priors are the user's, by name and in the data's units.
	Fixed  map[string]float64
	Priors map[string]Prior
}

// TimeDriver is the index of time among the drivers.
const TimeDriver = 0

// Effect is the action of a driver on one kind of parameter.
type Effect struct {
	// On is Growth, Plasticity or Shift.
	On     Kind
	Driver int
	// Label is the E in names such as growth[E].
	Label string
}

// EffectLabel returns the Label of a covariate's effect at a lag.
func EffectLabel(covariate string, lag int) string {
	if lag == 0 {
		return covariate
	}
	return fmt.Sprintf("%s,lag %d", covariate, lag)
}

// Named reports that the user fixed a parameter or gave it a prior.
func (s *Spec) Named(name string) bool {
	_, fixed := s.Fixed[name]
	_, prior := s.Priors[name]
	return fixed || prior
}

// Links says which parts of a model are at work. Its simpler rivals lack some.
type Links struct {
	Regulation     bool // density and traits are drawn back to an equilibrium
	TraitToDensity bool
	DensityToTrait bool
	Weather        bool // covariates act on growth
	Plasticity     bool // covariates act on the traits or their optimum
}

// AllLinks returns those of the whole model.
func AllLinks() Links { return Links{true, true, true, true, true} }
