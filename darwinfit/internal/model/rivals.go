package model

import (
	"maps"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/fitness"
)

// Rival is one model of a comparison.
type Rival struct {
	*Model
	// Name heads its row, and InSentence names it in a sentence.
	Name, InSentence, Meaning string
	// Linked reports that it is Darwinian, with a link between trait and density.
	Linked bool
	// Chosen marks the fitness function that the user gave.
	Chosen bool
}

const bothWays = TraitToDensity | DensityToTrait

// Rivals returns m and then its rivals. No two are alike. They share the user's
// priors and fixed values for the parameters that they keep.
func (m *Model) Rivals() ([]Rival, error) {
	var rivals []Rival
	paper, err := m.withFitness("")
	if err != nil {
		return nil, err
	}
	typed := m.spec.Fitness
	if m.typedRates() != nil {
		typed = strings.Join(m.spec.Transitions, "; ")
	}
	if typed != "" {
		rivals = append(rivals, Rival{Model: m, Name: "your formula", InSentence: "your formula", Meaning: typed, Chosen: true})
		if n := m.named(); n != nil {
			rivals[0].Name, rivals[0].InSentence, rivals[0].Meaning = n.Title, "the "+n.Title+" model", n.Meaning
		}
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(rivals, func(r Rival) bool { return r.Name == name })
	}
	var seen []Link
	for _, c := range lesserModels() {
		lesser, err := paper.Without(c.cut)
		if err != nil {
			return nil, err
		}
		// Fixed values, or the lack of a trait, may leave two of them the same. The
		// first stands for both, unless its name promises a link that it lacks.
		links := lesser.Links()
		linked, oneWay := links&bothWays != 0, c.cut&bothWays != 0 && c.cut&bothWays != bothWays
		if slices.Contains(seen, links) || linked != (c.cut&bothWays != bothWays) || oneWay && typed != "" {
			continue
		}
		if at := lesser.Shared(Theta, 0); c.name == "Ricker" && at >= 0 && !lesser.NamedAt(at) {
			c.name, c.inSentence = "regulation of any shape", "regulation of any shape"
		}
		if seen = append(seen, links); !taken(c.name) {
			rivals = append(rivals, Rival{Model: lesser, Name: c.name, InSentence: c.inSentence, Meaning: lesser.meaning(), Linked: linked})
		}
	}
	// With no trait, m itself has one of the lesser names.
	if at := slices.IndexFunc(rivals, func(r Rival) bool { return r.Links() == m.Links() }); m.spec.Fitness == "" && at > 0 {
		rivals = slices.Concat(rivals[at:at+1], rivals[:at], rivals[at+1:])
	}
	for _, n := range fitness.NamedModels() {
		if m.Measured() > len(m.Densities()) || m.Classed() || taken(n.Title) {
			continue
		}
		other, err := m.withFitness(n.Name)
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, Rival{Model: other, Name: n.Title, InSentence: "the " + n.Title + " model", Meaning: n.Meaning})
	}
	return rivals, nil
}

type lesserModel struct {
	name, inSentence string
	cut              Link
}

func lesserModels() []lesserModel {
	return []lesserModel{
		{"Darwinian", "the Darwinian model", 0},
		{"trait → density", "the trait → density model", DensityToTrait},
		{"density → trait", "the density → trait model", TraitToDensity},
		{"Ricker", "plain density dependence (Ricker)", AllLinks &^ Regulation},
		{"random walk", "a random walk", AllLinks},
		{"environment alone", "the environment alone", bothWays | Response},
		{"plasticity alone", "plasticity alone", bothWays},
	}
}

// meaning says which links are at work.
func (m *Model) meaning() string {
	switch links := m.Links(); {
	case links&bothWays == bothWays:
		return "trait and density affect each other"
	case links&TraitToDensity != 0:
		return "the trait affects growth, but density does not select (kappa = 0)"
	case links&DensityToTrait != 0:
		return "the trait follows density, but does not affect growth"
	case links&Response != 0:
		return "as Ricker, and the covariates act on growth and on the trait"
	case links&Weather != 0:
		return "as Ricker, and the covariates act on growth"
	case links == 0:
		return "nothing is regulated"
	case len(m.Variables) > len(m.Densities()):
		return "density is regulated, and the trait drifts on its own"
	}
	return "density is regulated"
}

// named returns the named model that m is, or nil.
func (m *Model) named() *fitness.Named {
	if m.spec.Fitness == "" {
		return nil
	}
	f, _ := fitness.Read(m.spec.Fitness, m.Census) // it was accepted before
	return f.Named
}

// withFitness returns m with another fitness function. The r or K of a user's
// own formula need not mean what a named model's does, so they are not passed on.
func (m *Model) withFitness(source string) (*Model, error) {
	own := m.spec.Fitness != "" && m.named() == nil || m.typedRates() != nil
	return m.variant(func(s *Spec) {
		s.Transitions = slices.Clone(s.Transitions)
		for i, transition := range s.Transitions {
			if ends, rate, _ := strings.Cut(transition, "="); !isZero(rate) {
				s.Transitions[i] = ends
			}
		}
		if source != s.Fitness || own {
			s.Keep, s.Units = nil, nil // they were for the other function
		}
		s.Fitness, s.Fixed, s.Priors = source, maps.Clone(s.Fixed), maps.Clone(s.Priors)
		for _, slot := range m.Slots {
			if own && slot.Kind == Free {
				for _, name := range slot.Names() {
					delete(s.Fixed, name)
					delete(s.Priors, name)
				}
			}
		}
	})
}
