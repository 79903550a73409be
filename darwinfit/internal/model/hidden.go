package model

import (
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

// A hidden trait is a state that nothing measures. It follows a lone species' density.
const (
	// HiddenTrait is its index among the variables.
	HiddenTrait = 1
	hiddenName  = "hidden"
	// hiddenSigma is the heritable variance that sets its unit.
	hiddenSigma = 0.1
)

// OfHiddenTrait reports that a name is that of one of its parameters.
func OfHiddenTrait(name string) bool {
	return strings.Contains(name, "["+hiddenName+"]") || strings.HasPrefix(name, string(Start)+"["+hiddenName+",")
}

func (b *builder) hidden() bool { return b.Measured() < len(b.Variables) }

// addHidden adds the trait, if it is wanted and could leave a trace in the counts.
func (b *builder) addHidden() {
	if b.spec.HiddenTrait && b.formula == nil && len(b.Variables) == 1 && b.spec.Cut&TraitToDensity == 0 {
		b.Variables = append(slices.Clip(b.Variables), census.Variable{Name: hiddenName, Key: hiddenName})
	}
}

func (b *builder) hiddenTerms() []Term {
	var starts []instance
	for site, p := range b.Populations {
		starts = append(starts, instance{Key: Key{Variable: HiddenTrait}, site: site, labels: []string{strings.TrimSuffix(hiddenName+","+p.Name, ",")}})
	}
	return []Term{{Name: "hidden trait", Paper: true, of: when(b.hidden(), starts),
		Method: "No trait was measured, so one hidden trait was estimated from the counts.",
		Warnings: []warning.Warning{warning.HiddenTrait.Say("No trait was measured. The hidden trait stands for anything slow that the counts reveal, " +
			"which may be age structure, food or weather rather than evolution.")},
		parameters: []parameter{{kind: Start, role: Nuisance, unit: located, common: true, meaning: "first value of the hidden trait"}},
		adds:       adds(origin, `start`)}}
}

// hiddenUnits returns those in which the hidden trait's conventional sigma is a typical one.
func (b *builder) hiddenUnits() units.Variable {
	assumed := func(kind Kind, otherwise float64) float64 {
		name := string(kind) + "[" + hiddenName + "]"
		if v, ok := b.spec.Fixed[name]; ok {
			return v
		} else if p, ok := b.spec.Priors[name]; ok {
			return p.AtScore(0, false)
		}
		return otherwise
	}
	unit := units.Identity(1, len(b.Drivers)).Variables[0]
	centre, scale := assumed(Optimum, 0), math.Sqrt(assumed(Sigma, hiddenSigma)/b.TypicalSigma(HiddenTrait))
	if scale > 0 && draws.AllFinite(scale, centre) {
		unit.Axis = units.Axis{Centre: centre, Scale: scale}
	}
	return unit
}
