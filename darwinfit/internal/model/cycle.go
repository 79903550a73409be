package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fitness"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/text"
)

// The kinds of parameter that classes bring.
const (
	ClassSurvival Kind = "survival of a class"
	Fecundity     Kind = "fecundity"
	Crowding      Kind = "crowding"
	Catchability  Kind = "catchability"
	ClassTrend    Kind = "class_trend"
	GrowthTrend   Kind = "trend of growth"
	Covariation   Kind = "correlation of classes"
)

// readCycle reads the Spec's transitions. By default each class survives into the
// next, the last one stays, and all but the first breed.
func (b *builder) readCycle() error {
	if !b.Classed() {
		return nil
	}
	b.Title, b.Description = "Life cycle", "a matrix population model (Caswell 2001)"
	classes := b.Densities()
	for i := 0; len(b.spec.Transitions) == 0 && i < len(classes); i++ {
		b.Cycle = append(b.Cycle, Passage{From: classes[i], To: classes[min(i+1, len(classes)-1)]})
		if i > 0 {
			b.Cycle = append(b.Cycle, Passage{From: classes[i], To: classes[0], Birth: true})
		}
	}
	for _, source := range b.spec.Transitions {
		if err := b.addPassage(source); err != nil {
			return fmt.Errorf("darwinfit: the transition %q: %w", source, err)
		}
	}
	return nil
}

// addPassage reads FROM>TO or FROM>TO=FORMULA. The sign >> marks births, as
// does a passage from a later class to the first.
func (b *builder) addPassage(source string) error {
	ends, rate, typed := strings.Cut(source, "=")
	var p Passage
	var unknown []string
	found := false
	// A label may hold the sign itself, so each one is tried.
	for at := 0; at < len(ends) && !found; at++ {
		if ends[at] != '>' {
			continue
		}
		to, birth := strings.CutPrefix(ends[at+1:], ">")
		p = Passage{From: b.class(ends[:at]), To: b.class(to), Birth: birth}
		if found = min(p.From, p.To) >= 0; unknown == nil {
			unknown = slices.DeleteFunc([]string{ends[:at], to}, func(label string) bool { return b.class(label) >= 0 })
		}
	}
	switch {
	case !found && unknown == nil:
		return fmt.Errorf("write FROM>TO or FROM>TO=FORMULA, with two of the classes %s", b.classNames(b.Densities()))
	case !found:
		return fmt.Errorf("there is no class %q: the classes are %s", strings.TrimSpace(unknown[0]), b.classNames(b.Densities()))
	}
	p.Birth = p.Birth || p.To == 0 && p.From != 0
	if slices.ContainsFunc(b.Cycle, func(other Passage) bool { return other.Key() == p.Key() }) {
		return fmt.Errorf("that of %s to %s is given twice: give it once, or mark births with >>", b.Variables[p.From].Class, b.Variables[p.To].Class)
	}
	if isZero(rate) {
		return nil
	}
	if typed {
		var err error
		if p.formula, err = fitness.ReadRate(rate, b.Census, p.From); err != nil {
			return err
		}
	}
	b.Cycle = append(b.Cycle, p)
	return nil
}

func isZero(formula string) bool {
	value, err := strconv.ParseFloat(strings.TrimSpace(formula), 64)
	return err == nil && value == 0
}

// class returns the density of the class with a label, or -1.
func (b *builder) class(label string) int {
	return slices.IndexFunc(b.Variables, func(v census.Variable) bool { return v.Class == strings.TrimSpace(label) })
}

func (b *builder) classNames(densities []int) string {
	var names []string
	for _, v := range densities {
		names = append(names, b.Variables[v].Class)
	}
	return text.Join(names)
}

// usual reports that the paper's terms give the births of some class.
func (b *builder) usual() bool {
	return b.formula == nil && (!b.Classed() || slices.ContainsFunc(b.Cycle, func(p Passage) bool { return p.Birth && !p.typed() }))
}

// passages returns an instance for each birth, or each other passage, that has the usual rate.
func (b *builder) passages(birth bool) (list []instance) {
	for _, p := range b.Cycle {
		if p.typed() || p.Birth != birth {
			continue
		}
		label := b.Variables[p.From].Class
		if !b.alone(p) {
			label += ">" + b.Variables[p.To].Class
		}
		list = append(list, instance{Key: Key{Variable: p.From, Other: p.To}, site: AllSites, labels: []string{label}})
	}
	return list
}

// alone reports that a class has no other passage of the same sort.
func (m *Model) alone(p Passage) bool {
	return !slices.ContainsFunc(m.Cycle, func(q Passage) bool { return q.From == p.From && q.Birth == p.Birth && q.To != p.To })
}

// Mature returns the densities of the classes from the first that breeds on, or of all if none does.
func (m *Model) Mature() []int {
	classes := m.Densities()
	return classes[max(slices.IndexFunc(classes, func(class int) bool {
		return slices.ContainsFunc(m.Cycle, func(p Passage) bool { return p.Birth && p.From == class })
	}), 0):]
}

// recorded reports that the fates of individuals give the rate of a passage.
func (b *builder) recorded(p Passage) bool {
	lived, died, _ := b.Fates(p.From)
	return !p.Birth && !p.typed() && b.alone(p) && lived+died > 0
}

// cycleTerms are those of a species with classes. The other terms of the species
// belong to its last class, and projection.go applies them to all.
func (b *builder) cycleTerms() []Term {
	if !b.Classed() {
		return nil
	}
	var free, catchable []instance
	for _, p := range b.Cycle {
		if b.recorded(p) && p.From != p.To && b.Senior(p.From) != p.From {
			catchable = append(catchable, b.labelled(p.From))
		}
		for i := 0; p.typed() && i < len(p.formula.Free[p.From]); i++ {
			in := instance{Key: Key{Variable: b.Senior(0), Symbol: p.formula.Free[p.From][i].Symbol}, site: AllSites}
			if !slices.ContainsFunc(free, func(other instance) bool { return other.Key == in.Key }) {
				free = append(free, in)
			}
		}
	}
	for _, density := range b.Densities() {
		in := b.labelled(density)
		if b.names(Catchability, in) && !slices.ContainsFunc(catchable, func(other instance) bool { return other.Key == in.Key }) {
			catchable = append(catchable, in)
		}
	}
	junior := func(list []instance) []instance {
		return slices.DeleteFunc(list, func(in instance) bool { return b.Senior(in.Variable) == in.Variable })
	}
	return []Term{
		{Name: "classes", of: b.species(), Cites: []string{caswell, lande1982}, Notes: b.cycleNotes(catchable), Warnings: b.cycleWarnings(),
			Method: "The classes " + b.classNames(b.Densities()) + " were projected by a matrix (Caswell 2001), and selection is the gradient of its ln λ (Lande 1982)."},
		{Name: "survival of classes", of: b.passages(false),
			evidence: func(v view) expr.Node {
				if !b.recorded(Passage{From: v.of.Variable, To: v.of.Other}) {
					return v.g.Const(0)
				}
				return fateEvidence(v)
			},
			parameters: []parameter{{kind: ClassSurvival, name: "survival", bounds: positive(), describe: b.describeSurvival,
				meaning: "share that lives through a step, at the mean density and traits"}}},
		{Name: "fecundity of classes", of: b.passages(true),
			parameters: []parameter{{kind: Fecundity, held: "log_fecundity", form: Logarithm,
				meaning: "young at the next count for each individual, at the mean density and traits"}}},
		{Name: "crowded births", link: Regulation, of: when(b.usual(), b.species()), adds: adds(logFitness, `-load`)},
		{Name: "crowded survival", link: Regulation, of: when(b.passages(false) != nil, b.species()),
			parameters: []parameter{{kind: Crowding, meaning: "fall in the log odds of survival at twice the mean density"}},
			adds:       adds(hazard, `crowding * exp(log_density - advantage)`)},
		{Name: "typed transitions", Delicate: true, of: when(b.typedRates() != nil, b.species())},
		{Name: "their parameters", of: free, parameters: []parameter{{kind: Free, meaning: "parameter of a transition", describe: func(s *Slot) {
			if strings.HasPrefix(b.sourced(*s).Prior.Family, "log") {
				s.Min = 0
			}
		}}}},
		{Name: "catchability", of: catchable,
			parameters: []parameter{{kind: Catchability, role: Nuisance, form: Logarithm, describe: suggested(Prior{"lognormal", 1, 0.7}),
				meaning: "chance of being counted, against that of a class with no such parameter"}}},
		{Name: "trends of classes", link: Regulation, of: when(b.spec.Drifting, b.classTraits()),
			Method: "Each class's mean trait has a linear trend of its own, which its optimum shares.",
			parameters: []parameter{{kind: ClassTrend, role: Nuisance, unit: perDriver,
				meaning: "steady change of the class's mean in one step"}},
			adds: adds(unselected, `class_trend * time`)},
		// This stands in for a drift and a trend of the capacity, and lets the shares of classes change for good.
		{Name: "trend of growth", link: Regulation, of: when(b.spec.Drifting, b.inClasses(b.each(b.Densities()))),
			Method:     "The log of the rates into each class has a linear trend.",
			parameters: []parameter{{kind: GrowthTrend, name: "trend", role: Nuisance, unit: perDriver, meaning: "steady change, in one step, of the log of the rates into the class"}},
			adds:       adds(gain, `trend * time`)},
		{Name: "deviations of classes", link: Regulation, of: junior(b.classTraits()),
			parameters: []parameter{{kind: Persistence, role: Nuisance, bounds: between(-1, 1),
				meaning: "share of a shock to the mean trait that is left a step later"}},
			adds: []addition{{to: fading, function: func(v view) expr.Node {
				return v.parse(`persistence - 1`).Mul(v.state[v.of.Variable].Sub(v.inherited(v.of.Variable)))
			}}}},
		{Name: "shocks that classes share", of: when(b.spec.Drifting, junior(b.inClasses(b.each(b.Densities())))),
			parameters: []parameter{{kind: Covariation, name: "correlation", role: Nuisance, bounds: between(-1, 1),
				meaning: "correlation of one step's shocks to this class and to the last"}},
			adds: adds(together, `correlation`)},
	}
}

// labelled returns the instance of a class, with its label in brackets.
func (b *builder) labelled(density int) instance {
	return instance{Key: Key{Variable: density}, site: AllSites, labels: []string{b.Variables[density].Class}}
}

// describeSurvival bounds the survival that counts cannot distort: that of those who stay, and any that was recorded.
func (b *builder) describeSurvival(s *Slot) {
	if s.Variable == s.Other || b.recorded(Passage{From: s.Variable, To: s.Other}) {
		s.Max = 1
	}
}

func (b *builder) cycleNotes(catchable []instance) []string {
	notes := []string{"The classes are " + b.classNames(b.Densities()) + ", the youngest first. A parameter with no class holds for all, " +
		"about each one's own mean traits, and is stated for the last."}
	apparent := slices.DeleteFunc(b.Densities(), func(v int) bool {
		return b.Senior(v) == v || slices.ContainsFunc(catchable, func(in instance) bool { return in.Variable == v })
	})
	if len(apparent) > 0 {
		notes = append(notes, fmt.Sprintf("Counts cannot tell how easily a class is caught from how well it survives. If that differs for %s, "+
			"survival, fecundity, the stable structure, reproductive values and sensitivities are off by the ratio; λ, the generation time and "+
			"elasticities are not. Records of survival (--survived) or a prior on catchability[%s] tell the two apart.",
			b.classNames(apparent), b.Variables[apparent[0]].Class))
	}
	for v, variable := range b.Variables {
		if variable.IsTrait() && b.Senior(v) != v && b.Selected(v) {
			return append(notes, "Only the last class's records of recruits are used to measure selection.")
		}
	}
	return notes
}

// cycleWarnings names the records of survival that no parameter takes.
func (b *builder) cycleWarnings() []warning.Warning {
	unused := slices.DeleteFunc(b.Densities(), func(v int) bool {
		lived, died, _ := b.Fates(v)
		return lived+died == 0 || slices.ContainsFunc(b.Cycle, func(p Passage) bool { return p.From == v && b.recorded(p) })
	})
	if len(unused) == 0 {
		return nil
	}
	return []warning.Warning{warning.Apparent.Say("The records of survival of %s are not used, which needs one transition of survivors, with no formula.", b.classNames(unused))}
}

const caswell = "Caswell, H. (2001). Matrix Population Models, 2nd edition. Sinauer, Sunderland."
