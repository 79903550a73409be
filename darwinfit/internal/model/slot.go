package model

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// Kind names a kind of parameter.
type Kind string

// The kinds that code refers to. One that only a term's formula uses needs no constant.
const (
	B0          Kind = "b0"
	C0          Kind = "c0"
	W           Kind = "w"
	Kappa       Kind = "kappa"
	U           Kind = "u"
	Optimum     Kind = "optimum"
	Sigma       Kind = "sigma"
	Covariance  Kind = "sigma of a pair"
	Process     Kind = "sd_process"
	Observation Kind = "sd_observation"
	Start       Kind = "start"
	Theta       Kind = "theta"
	Habitat     Kind = "habitat"
	Trend       Kind = "trend"
	Drift       Kind = "sd_drift"
	Damping     Kind = "damping"
	Tails       Kind = "tails"
	Season      Kind = "season"
	Correlation Kind = "correlation"
	Growth      Kind = "growth"
	Plasticity  Kind = "plasticity"
	Shift       Kind = "optimum by covariate"
	Interaction Kind = "interaction"
	Index       Kind = "catchability of an index"
	Free        Kind = "free name"
	YearSD      Kind = "sd_year"
	Year        Kind = "year"
	SiteSD      Kind = "sd_site"
	SiteSlope   Kind = "slope_site"
	SiteRest    Kind = "sd_rest"
	StartSD     Kind = "sd_start"
)

// Key identifies a parameter. The fields that its kind has no use for are zero.
type Key struct {
	Kind Kind
	// Variable is the trait that it belongs to, or for a whole species its density.
	Variable int
	// Other is the second variable of a pair.
	Other int
	// Driver is the covariate, at a lag, of an effect.
	Driver int
	// Step is the calendar step of a year effect, or the wave of a season.
	Step int
	// Of is the slot whose spread between sites it describes.
	Of int
	// Symbol is a free name of a formula.
	Symbol string
}

// Pair returns the key of Σ's element for two traits of one species.
func Pair(a, b int) Key {
	if a == b {
		return Key{Kind: Sigma, Variable: a}
	}
	return Key{Kind: Covariance, Variable: max(a, b), Other: min(a, b)}
}

// Role is the part that a parameter plays in a report.
type Role int

// The roles.
const (
	Biology  Role = iota // it shapes the dynamics at rest
	Forcing              // it is the effect of a covariate or of another species
	Nuisance             // it describes noise or a changing world
	Spread               // it says how sites differ
	Latent               // it is sampled, but not reported
)

// Form is the way in which a row of draws holds a parameter: as the filter needs it.
type Form int

// The forms.
const (
	Plain     Form = iota // as it is
	Logarithm             // ln b0 and ln c0
	Precision             // 1/w²
	Variance              // a standard deviation, squared
)

// Source says where a parameter's value or prior comes from.
type Source int

// The sources.
const (
	DefaultPrior   Source = iota
	SuggestedPrior        // a named model's
	UsersPrior
	UsersValue
	Convention // a value that data cannot identify
	Derived    // it follows from other parameters
)

// AllSites is the Site of a slot that populations share.
const AllSites = -1

// Slot describes one element of a row of draws, which is in standard units.
type Slot struct {
	Key
	// Site is the index of its population, or AllSites.
	Site          int
	Name, Meaning string
	Role          Role
	Form          Form
	// Min and Max bound it in the data's units. Most are infinite.
	Min, Max float64
	// In the data's units the parameter, or its logarithm, is
	// Origin + Unit × its value in standard units.
	Origin, Unit float64
	// Size is 1 if it rises with a site's size or mean trait, -1 if it falls
	// with a site's size, and otherwise 0.
	Size float64
	// Common reports that it cannot differ between sites.
	Common bool

	// Source says which of Value and Prior holds, if either. Both are in the data's units.
	Source Source
	Value  float64
	Prior  Prior

	// general is its name without its species.
	general string
}

// Names returns those by which a user may give it a value: its own, and that without its species.
func (s Slot) Names() []string { return []string{s.Name, s.general} }

// Held reports that the parameter is not estimated.
func (s Slot) Held() bool { return s.Source == UsersValue || s.Source == Convention }

// HasPrior reports that Prior holds, and not a default one.
func (s Slot) HasPrior() bool { return s.Source == SuggestedPrior || s.Source == UsersPrior }

// Named reports that it was given a value or a prior by name.
func (s Slot) Named() bool { return s.Source == UsersValue || s.HasPrior() }

// Positive reports that the parameter cannot be negative.
func (s Slot) Positive() bool { return s.Min == 0 }

// Hierarchical reports that the slot is a site's or a year's, drawn from a
// distribution that other parameters set.
func (s Slot) Hierarchical() bool { return s.Kind == Year || s.Site != AllSites && s.Kind != Start }

// Natural converts an element of a row to the data's units.
func (s Slot) Natural(v float64) float64 {
	switch s.Form {
	case Logarithm:
		return min(math.Exp(s.Origin+v), math.MaxFloat64)
	case Precision:
		v = 1 / math.Sqrt(v)
	case Variance:
		v = math.Sqrt(v)
	}
	return s.Origin + s.Unit*v
}

// Standard is the inverse of Natural.
func (s Slot) Standard(v float64) float64 {
	if s.Form == Logarithm {
		return math.Log(v) - s.Origin
	}
	v = (v - s.Origin) / s.Unit
	switch s.Form {
	case Precision:
		return 1 / (v * v)
	case Variance:
		return v * v
	}
	return v
}

// Pack is Standard for an expression.
func (s Slot) Pack(v expr.Node) expr.Node {
	if s.Form == Logarithm {
		return v.Log().Shift(-s.Origin)
	}
	v = v.Shift(-s.Origin).Scale(1 / s.Unit)
	switch s.Form {
	case Precision:
		return v.Square().Inverse()
	case Variance:
		return v.Square()
	}
	return v
}
