package model

import "math"

// Kind names a row of the table of parameters.
type Kind string

// The kinds that the code refers to. A parameter that only fitness.go uses
// needs no constant.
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
	Correlation Kind = "correlation"
	Growth      Kind = "growth"
	Plasticity  Kind = "plasticity"
	Shift       Kind = "optimum by covariate"
	Interaction Kind = "interaction"
	Free        Kind = "free name"
	YearSD      Kind = "sd_year"
	Year        Kind = "year"
	SiteSD      Kind = "sd_site"
	SiteSlope   Kind = "slope_site"
	SiteRest    Kind = "sd_rest"
	StartSD     Kind = "sd_start"
)

// Key identifies a parameter. A is the variable that it belongs to: a trait, or
// for a whole species its density. B is a second variable, a driver, a calendar
// step or a free name, as the kind needs.
type Key struct {
	Kind Kind
	A, B int
}

// Form is the way in which a row of draws holds a parameter: as the filter needs it.
type Form int

// The forms.
const (
	Plain     Form = iota // as it is
	Logarithm             // ln b0 and ln c0
	Precision             // 1/w²
	Variance              // a standard deviation, squared
)

// AllSites is the Site of a slot that populations share.
const AllSites = -1

// Slot describes one element of a row of draws, which is in standard units.
type Slot struct {
	Key
	// Site is the index of its population, or AllSites.
	Site          int
	Name, Meaning string
	Form          Form
	// Min and Max bound it in the data's units. Most are infinite.
	Min, Max float64
	// In the data's units the parameter, or its logarithm, is
	// Origin + Unit × its value in standard units.
	Origin, Unit float64

	// suggested marks a prior among the Spec's that is not the user's, but a named model's.
	suggested bool
}

// Positive reports that the parameter cannot be negative.
func (s Slot) Positive() bool { return s.Min == 0 }

// Latent reports that the slot is sampled but not reported.
func (s Slot) Latent() bool {
	return s.Kind == Year || s.Kind == SiteSlope || s.Kind == SiteRest || s.Kind == StartSD
}

// spreads reports that the slot says how sites differ in the parameter of slot B.
func (s Slot) spreads() bool { return s.Kind == SiteSD || s.Kind == SiteSlope || s.Kind == SiteRest }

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

func square(x float64) float64 { return x * x }
