// Package verdict weighs a model against its rivals, and says what that shows.
package verdict

import (
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Rival is one model of a comparison.
type Rival struct {
	Name, Meaning string
	// Fitness is as in the options, and Links says which parts are at work.
	Fitness string
	Links   model.Links
	// plain names it in a sentence, if its Name will not do.
	plain string
}

// Linked reports that the rival is Darwinian, with a link between trait and density.
func (r Rival) Linked() bool {
	return r.Fitness == "" && (r.Links.TraitToDensity || r.Links.DensityToTrait)
}

// Rivals returns the model that the user asked for, and then its rivals. No two
// are alike. m is the Darwinian model of the data, and fitness the user's.
func Rivals(m *model.Model, fitness string) []Rival {
	all := model.AllLinks()
	var rivals []Rival
	if fitness != "" {
		rivals = append(rivals, namedRival(fitness))
	}
	rivals = append(rivals, Rival{Name: "Darwinian", Meaning: "trait and density affect each other", Links: all})
	if fitness == "" {
		rivals = append(rivals,
			Rival{Name: "trait → density", Meaning: "the trait affects growth, but density does not select (kappa = 0)",
				Links: model.Links{Regulation: true, TraitToDensity: true, Weather: true, Plasticity: true}},
			Rival{Name: "density → trait", Meaning: "the trait follows density, but does not affect growth",
				Links: model.Links{Regulation: true, DensityToTrait: true, Weather: true, Plasticity: true}})
	}
	rivals = append(rivals,
		Rival{Name: "Ricker", Meaning: "density is regulated, and the trait drifts on its own", Links: model.Links{Regulation: true},
			plain: "plain density dependence (Ricker)"},
		Rival{Name: "random walk", Meaning: "nothing is regulated", plain: "a random walk"},
		Rival{Name: "environment alone", Meaning: "as Ricker, and the covariates act on growth", Links: model.Links{Regulation: true, Weather: true},
			plain: "the environment alone"},
		Rival{Name: "plasticity alone", Meaning: "as Ricker, and the covariates act on growth and on the trait",
			Links: model.Links{Regulation: true, Weather: true, Plasticity: true}})

	candidates := slices.Clone(rivals)
	rivals = slices.DeleteFunc(rivals, func(r Rival) bool { return r.Fitness == "" && hasTwin(m, candidates, r) })
	// The released model keeps its released rivals.
	if m.Measured() == len(m.Densities()) && (m.Drifting || fitness != "") {
		for _, named := range model.NamedModels() {
			if !slices.ContainsFunc(rivals, func(r Rival) bool { return r.Name == named.Title }) {
				rivals = append(rivals, namedRival(named.Name))
			}
		}
	}
	if fitness != "" && rivals[0].Name == "Ricker" {
		rivals = slices.DeleteFunc(rivals, func(r Rival) bool { return r.Name == "Ricker" && r.Fitness == "" })
	}
	return rivals
}

func namedRival(fitness string) Rival {
	for _, named := range model.NamedModels() {
		if strings.EqualFold(strings.TrimSpace(fitness), named.Name) {
			return Rival{Name: named.Title, Meaning: named.Meaning, Fitness: fitness, Links: model.AllLinks(), plain: "the " + named.Title + " model"}
		}
	}
	return Rival{Name: "your formula", Meaning: fitness, Fitness: fitness, Links: model.AllLinks()}
}

// atWork returns the links without those that have nothing to act through.
func atWork(m *model.Model, k model.Links) model.Links {
	acts := func(kinds ...model.Kind) bool {
		return slices.ContainsFunc(m.Slots, func(s model.Slot) bool {
			v, held := m.Held[s.Name]
			return slices.Contains(kinds, s.Kind) && (!held || v != 0)
		})
	}
	k.TraitToDensity = k.TraitToDensity && acts(model.W)
	// A hidden trait that does not affect growth leaves no trace.
	k.DensityToTrait = k.DensityToTrait && acts(model.Kappa) && (k.TraitToDensity || !m.Hidden())
	k.Weather = k.Weather && acts(model.Growth)
	k.Plasticity = k.Plasticity && acts(model.Plasticity, model.Shift)
	return k
}

// hasTwin reports that another rival is the same model as r, and should stand
// for both: one with no link if the model has none, and otherwise an earlier one.
func hasTwin(m *model.Model, rivals []Rival, r Rival) bool {
	same := atWork(m, r.Links)
	linked := same.TraitToDensity || same.DensityToTrait
	first := slices.IndexFunc(rivals, func(other Rival) bool {
		return other.Fitness == "" && atWork(m, other.Links) == same && other.Linked() == linked
	})
	return first >= 0 && rivals[first].Name != r.Name
}
