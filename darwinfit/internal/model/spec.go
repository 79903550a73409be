package model

import (
	"fmt"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

// Spec says which model is wanted for a census.
type Spec struct {
	Census *census.Census

	// Fitness is a formula or a model's name. "" means the paper's terms.
	Fitness string
	// Transitions replaces the default life cycle of a census with classes.
	Transitions []string
	// Effects says how covariates act. One that neither they nor Fitness name acts in every way.
	Effects []Effect
	// Relative measures competition against the mean traits.
	Relative bool
	// Drifting adds the terms of a changing environment.
	Drifting bool
	// Seasons adds a yearly cycle to each variable that shows one.
	Seasons bool
	// Pooled lets several populations differ in size, in their optimum and in the
	// parameters that BySite names, and share good and bad years.
	Pooled bool
	BySite []string
	// HiddenTrait gives the paper's terms a trait, if a lone species has none.
	HiddenTrait bool

	// Fixed and Priors are the user's, by name and in the data's units. A name
	// without its species holds for each species that is not named apart.
	Fixed  map[string]float64
	Priors map[string]Prior

	// Cut holds the links that a rival lacks.
	Cut Link

	// Keep, if set, leaves out the parameters whose names it refuses. A saved
	// fit uses it to be today's model less the terms that came after it.
	Keep func(name string) bool
	// Units, if set, may change the standard units that the data give.
	Units func(*units.Frame)
	// Expectations, if set, replaces the default priors.
	Expectations *Expectations
}

// Effect is the action of a covariate, at a lag, on one kind of parameter.
type Effect struct {
	Covariate string
	// On is Growth, Plasticity, Shift, or "" for all three, but for a Shift that is given apart.
	On  Kind
	Lag int
}

// EffectLabel returns the E in names such as growth[E], for a covariate that
// acts in one way at several lags.
func EffectLabel(covariate string, lag int) string {
	if lag == 0 {
		return covariate
	}
	return fmt.Sprintf("%s,lag %d", covariate, lag)
}

// Link is a set of the causal links by which rival models differ.
type Link int

// The links. To cut one is to leave out the terms that it runs through, but for
// TraitToDensity, without which selection is soft.
const (
	Regulation     Link = 1 << iota // density and traits are drawn back to an equilibrium
	TraitToDensity                  // selection costs growth
	DensityToTrait                  // crowding selects
	Weather                         // covariates act on growth
	Response                        // covariates act on the traits or their optimum

	AllLinks = Regulation | TraitToDensity | DensityToTrait | Weather | Response
)
