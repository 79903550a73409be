package model

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Layout arranges the parameters of a model in a row.
type Layout struct {
	Spec
	Links Links
	Slots []Slot
	// Held holds, by name and in the data's units, the values that the user or
	// a convention fixed.
	Held map[string]float64
	// Locals lists the parameters that one population's step depends on.
	Locals []Key

	index map[place]int
}

type place struct {
	Key
	site int
}

func (l *Layout) add(s Slot) {
	if _, known := l.index[place{s.Key, 0}]; !s.Latent() && !s.spreads() && !l.Has(s.Key) && !known {
		l.Locals = append(l.Locals, s.Key)
	}
	l.index[place{s.Key, s.Site}] = len(l.Slots)
	l.Slots = append(l.Slots, s)
}

// At returns the index of the slot that holds a parameter for a population:
// its own, or else the shared one. It is -1 if the model has no such parameter.
func (l *Layout) At(key Key, site int) int {
	if at, ok := l.index[place{key, site}]; ok {
		return at
	} else if at, ok := l.index[place{key, AllSites}]; ok {
		return at
	}
	return -1
}

// Shared returns the index of the shared slot of a variable's parameter, or -1.
func (l *Layout) Shared(kind Kind, variable int) int { return l.At(Key{kind, variable, 0}, AllSites) }

// YearAt returns the index of a variable's year effect at a calendar step, or -1.
func (l *Layout) YearAt(variable, step int) int { return l.At(Key{Year, variable, step}, AllSites) }

// Has reports that the model has a shared slot for the parameter.
func (l *Layout) Has(key Key) bool { return l.At(key, AllSites) >= 0 }

// Find returns the index of the slot of the given name, or -1.
func (l *Layout) Find(name string) int {
	return slices.IndexFunc(l.Slots, func(s Slot) bool { return s.Name == name })
}

// Pair returns the key of Σ's element for two traits of one species.
func Pair(a, b int) Key {
	if a == b {
		return Key{Sigma, a, 0}
	}
	return Key{Covariance, max(a, b), min(a, b)}
}

// HeldAt returns the value of a slot in the data's units, if it is fixed.
func (l *Layout) HeldAt(at int) (float64, bool) {
	if at < 0 {
		return 0, false
	}
	v, ok := l.Held[l.Slots[at].Name]
	return v, ok
}

// NamedAt reports that the user fixed a slot or gave it a prior.
func (l *Layout) NamedAt(at int) bool { return at >= 0 && l.Named(l.Slots[at].Name) }

// Value returns a slot of a row in the data's units. A fixed one keeps every digit.
func (l *Layout) Value(row []float64, at int) float64 {
	if v, ok := l.HeldAt(at); ok {
		return v
	}
	return l.Slots[at].Natural(row[at])
}

// Column returns one slot of every row, in the data's units.
func (l *Layout) Column(rows [][]float64, at int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = l.Slots[at].Natural(row[at])
	}
	return values
}

// Mirrored reports that the data cannot tell a hidden trait from its negative,
// so that the sign of kappa is a convention.
func (l *Layout) Mirrored() bool {
	if !l.Hidden() {
		return false
	}
	for at, s := range l.Slots {
		if (s.Kind == Start || s.Kind == Kappa) && l.NamedAt(at) {
			return false
		}
	}
	u, fixedU := l.HeldAt(l.Shared(U, hiddenTrait))
	optimum, fixedOptimum := l.HeldAt(l.Shared(Optimum, hiddenTrait))
	return fixedU && fixedOptimum && u == optimum
}

// hiddenTrait is the index of a hidden trait among the variables.
const hiddenTrait = 1

// loadDependsOnTraits reports that z holds the factor exp(−κ·(Θ−U)).
func (l *Layout) loadDependsOnTraits() bool { return l.Links.TraitToDensity && !l.Relative }

// KnownNoise returns a variable's typical known variance, in standard units.
func (l *Layout) KnownNoise(variable int) float64 {
	return l.Frame.Variables[variable].Variance(l.Variables[variable].TypicalNoise)
}

// idle reports that a slot plays no part under the model's links.
func (l *Layout) idle(at int) bool {
	s := l.Slots[at]
	switch hidden := l.Variables[s.A].Hidden; {
	case s.spreads():
		return l.idle(s.B) || s.Kind != SiteSD && !l.followsFirst(s.B)
	case hidden && !l.Links.TraitToDensity:
		return true
	case s.Kind == Process, s.Kind == Observation, s.Kind == Correlation, s.Kind == YearSD, s.Kind == Year:
		return false
	case !l.Links.Regulation:
		return true
	case s.Kind == Kappa:
		return !l.Links.DensityToTrait
	case s.Kind == Sigma:
		// Without its effect on density, a trait shows σ only in products.
		return !l.Links.TraitToDensity && !l.NamedAt(at)
	case s.Kind == Growth:
		return !l.Links.Weather
	case s.Kind == Plasticity, s.Kind == Shift:
		return !l.Links.Plasticity
	}
	return false
}

// Free returns the slots that are estimated. Each has one coordinate of the sampler.
func (l *Layout) Free() []int {
	all := make([]int, len(l.Slots))
	for at := range all {
		all[at] = at
	}
	return draws.Pick(all, func(at int) bool {
		_, held := l.HeldAt(at)
		return !held && !l.idle(at)
	})
}

// InDataUnits converts a log density of all the data from standard units.
func (l *Layout) InDataUnits(logDensity float64) float64 {
	for _, p := range l.Populations {
		for _, row := range p.Values[1:] {
			logDensity += l.LogJacobian(row)
		}
	}
	return logDensity
}

// LogJacobian is what the log density of one row gains in the data's units.
func (l *Layout) LogJacobian(row []float64) (sum float64) {
	for v, value := range row {
		if !math.IsNaN(value) {
			sum -= math.Log(l.Frame.Variables[v].Scale)
		}
	}
	return sum
}

// Natural converts a variable from standard units to a density or a trait.
func (l *Layout) Natural(variable int, v float64) float64 {
	v = l.Frame.Variables[variable].Natural(v)
	if l.Variables[variable].IsDensity() {
		return min(math.Exp(v), math.MaxFloat64)
	}
	return v
}

// NaturalEstimate is Natural for an estimate.
func (l *Layout) NaturalEstimate(variable int, e draws.Estimate) draws.Estimate {
	return e.Map(func(v float64) float64 { return l.Natural(variable, v) })
}

// OptimumMoves reports that the built-in optimum can move away from the traits:
// by a trend, or through a covariate.
func (l *Layout) OptimumMoves() bool {
	return l.Formula == nil && slices.ContainsFunc(l.Locals, func(k Key) bool { return k.Kind == Trend || k.Kind == Shift || k.Kind == Plasticity })
}

// followsFirst reports that the sites' values of a shared slot are regressed on
// their first rows. They are not if the user has said how far they spread.
func (l *Layout) followsFirst(shared int) bool {
	s := l.Slots[shared]
	return l.SizeLike(s) && !l.Variables[s.A].Hidden && !l.NamedAt(l.At(Key{SiteSD, s.A, shared}, AllSites))
}
