package model

import (
	"maps"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// The kinds of parameter that variation among individuals brings.
const (
	Phenotype    Kind = "sd_phenotype"
	Heritability Kind = "h2"
	Persistence  Kind = "persistence"
	Lasting      Kind = "sd_lasting"
	Jitter       Kind = "sd_optimum"
	Survival     Kind = "survival"
)

// individualTerms let individuals differ (Lande 1976, 1982). With P their
// variance, s their survival and F the fitness of the other terms,
//
//	ln x′ = ln x + ln(s + E[F])      Φ = Θ + B·E + η      Θ′ = Θ + h²·P·∂ln(s + E[F])/∂Φ
//
// P bounds the response to selection, so the fast returns of a mean must go to
// the deviation η, which is not inherited.
func (b *builder) individualTerms() []Term {
	wanted := b.usesRecords()
	varied := slices.DeleteFunc(b.measuredTraits(), func(in instance) bool { return !b.varies(in.Variable) })
	recorded := slices.DeleteFunc(slices.Clone(varied), func(in instance) bool { return !wanted || !b.Selected(in.Variable) })
	// Selection that was measured on recruits says how fast a trait changes only
	// once it is known how fast recruits replace the rest.
	surviving := slices.DeleteFunc(b.species(), func(in instance) bool {
		lived, died, _ := b.Fates(in.Variable)
		selected := slices.ContainsFunc(recorded, func(trait instance) bool { return b.Variables[trait.Variable].Density == in.Variable })
		return b.Classed() || !(wanted && lived+died > 0) && !selected && !b.names(Survival, in)
	})
	oneSex := slices.DeleteFunc(b.measuredTraits(), func(in instance) bool { return !b.Variables[in.Variable].OneSex || !wanted })
	return []Term{
		{Name: "variance among individuals", of: varied, Cites: []string{lande1976},
			Method: "Individuals differ, and the heritable share of their variance sets the response to selection (Lande 1976).",
			parameters: []parameter{{kind: Phenotype, held: "phenotypic_variance", form: Variance, unit: power(1), common: true,
				meaning: "standard deviation among individuals", describe: b.suggestSpread}},
			evidence: spreadEvidence,
			adds:     adds(spread, `phenotypic_variance`)},
		{Name: "heritability", link: Regulation, of: varied,
			parameters: []parameter{{kind: Heritability, role: Nuisance, bounds: between(0, 1), common: true,
				meaning: "heritability: the share of that variance which is inherited", describe: suggested(Prior{"beta", 1.2, 2.2})}}},
		{Name: "a deviation that is not inherited", link: Regulation, optional: b.unfitted, of: varied,
			Method: "The shocks to a mean trait fade as an autoregression, apart from a small lasting part.",
			parameters: []parameter{
				{kind: Persistence, role: Nuisance, bounds: between(-1, 1), common: true, meaning: "share of a shock to the mean trait that is left a step later"},
				{kind: Lasting, role: Nuisance, form: Variance, unit: power(1), meaning: "lasting random change of the mean trait in one step, as by genetic drift"}},
			state: &hiddenState{State: State{Name: "deviation", Part: true},
				change: `(persistence-1) * deviation`, shock: `sd_lasting`, start: `0`, doubt: `shock*shock / (1-persistence*persistence)`}},
		{Name: "one sex", link: Regulation, of: oneSex, Method: "A trait that one sex expresses responds half as fast.",
			adds: adds(unexpressed, `0.5`)},
		{Name: "records of recruits", of: recorded,
			Method: "Each time's recruits were regressed on the traits given their total, and the coefficients were fitted by the same fitness function, " +
				"whose optimum jitters.",
			parameters: []parameter{{kind: Jitter, role: Nuisance, form: Variance, unit: power(1), meaning: "passing shift of the optimum in one step"}}},
		{Name: "survivors", of: surviving,
			parameters: []parameter{{kind: Survival, bounds: between(0, 1), common: true,
				meaning: "chance that an individual lives through a step", describe: suggested(Prior{"beta", 1.5, 2})}},
			evidence: fateEvidence},
		{Name: "overlapping generations", link: Regulation, of: surviving, Cites: []string{lande1982},
			Method: "Individuals survive whatever their traits, so generations overlap (Lande 1982).",
			adds:   []addition{{to: survival, function: func(v view) expr.Node { return v.value(v.of.key(Survival)) }}}},
	}
}

// usesRecords is false for exact measurements in a stable environment, which ask for the paper's model.
func (b *builder) usesRecords() bool { return !b.Exact || b.spec.Drifting }

// varies reports that the data or the user give a trait's variance among individuals.
func (b *builder) varies(trait int) bool {
	if trait >= b.Measured() {
		return false
	}
	sd, _ := b.AmongIndividuals(trait)
	return b.usesRecords() && sd > 0 || b.names(Phenotype, b.each([]int{trait})[0])
}

// names reports that the user gave a value or a prior to an instance of a kind.
func (b *builder) names(kind Kind, in instance) bool {
	return b.sourced(b.describe(parameter{kind: kind}, in)).Named()
}

func suggested(p Prior) func(*Slot) {
	return func(s *Slot) { s.Source, s.Prior = SuggestedPrior, p }
}

// suggestSpread centres a wide prior on the standard deviations in the data.
func (b *builder) suggestSpread(s *Slot) {
	if sd, _ := b.AmongIndividuals(s.Variable); sd > 0 {
		suggested(Prior{"lognormal", sd, 0.5})(s)
	}
}

// spreadEvidence takes the pooled standard deviation as lognormal about the true one.
func spreadEvidence(v view) expr.Node {
	sd, doubt := v.AmongIndividuals(v.of.Variable)
	if sd == 0 {
		return v.g.Const(0)
	}
	seen := v.Frame.Variables[v.of.Variable].Variance(sd * sd)
	return v.value(v.of.key(Phenotype)).Scale(1 / seen).Log().Scale(0.5 / doubt).Square().Scale(0.5)
}

// fateEvidence is the binomial quasi-likelihood of those that lived and died (Wedderburn 1974).
func fateEvidence(v view) expr.Node {
	lived, died, dispersion := v.Fates(v.of.Variable)
	s := v.value(v.of.key(v.term.parameters[0].kind))
	return s.Log().Scale(lived).Add(s.Neg().Log1p().Scale(died)).Scale(-1 / dispersion)
}

// Evidence returns minus the log-likelihood of the data that bear on single
// parameters, apart from the series. It leaves out those that are fixed.
func (p Population) Evidence() expr.Node {
	total := p.g.Const(0)
	for i := range p.Terms {
		t := &p.Terms[i]
		for j := 0; t.evidence != nil && j < len(t.of); j++ {
			if _, held := p.HeldAt(p.At(t.of[j].key(t.parameters[0].kind), AllSites)); !held {
				total = total.Add(t.evidence(view{p.scene(nil, nil), t, t.of[j]}))
			}
		}
	}
	return total
}

// deriveSigma makes σ = h²·P, or h² = σ/P if the user has named σ.
func (b *builder) deriveSigma(trait int) {
	sigma, h2, sd := &b.Slots[b.Shared(Sigma, trait)], &b.Slots[b.Shared(Heritability, trait)], b.Slots[b.Shared(Phenotype, trait)]
	sigma.Meaning = "heritable variance, which sets the speed of evolution"
	derived, from, value := sigma, h2, h2.Value*sd.Value*sd.Value
	if sigma.Named() && h2.Source == SuggestedPrior {
		derived, from, value = h2, sigma, sigma.Value/(sd.Value*sd.Value)
	}
	if derived.Source = Derived; from.Held() && sd.Held() {
		derived.Source, derived.Value = Convention, value
	}
}

// averaged returns the log of the mean of exp(f) over the individuals of a
// species, by Gauss–Hermite quadrature along each trait that varies among them.
func (v view) averaged(f func(view) expr.Node) expr.Node {
	const inner, outer, innerWeight = 0.7419637843027259, 2.3344142183389773, 0.4541241452319315
	centre := f(v)
	total := centre
	for _, trait := range v.Traits(v.of.Variable) {
		variance := v.variance(trait)
		if value, constant := variance.Value(); constant && value == 0 {
			continue
		}
		at := func(node float64) expr.Node {
			own := map[int]expr.Node{}
			maps.Copy(own, v.own)
			own[trait] = v.trait(trait).Add(variance.Sqrt().Scale(node))
			return f(view{v.with(own, v.sparse), v.term, v.of})
		}
		pair := func(node, weight float64) expr.Node { return at(node).LogAddExp(at(-node)).Shift(math.Log(weight)) }
		total = total.Sub(centre).Add(pair(inner, innerWeight).LogAddExp(pair(outer, 0.5-innerWeight)))
	}
	return total
}

// Recruits returns the log of the recruits that an individual expects, if one of
// its traits is measured at the given value and the others are at their means,
// with the first two derivatives of that by the trait.
func (p Population) Recruits(trait int, value expr.Node, state, in []expr.Node) (level, gradient, curvature expr.Node) {
	z, s := p.g.Variable(), p.scene(state, in)
	s.individual = true
	level = s.with(map[int]expr.Node{trait: z}, false).sum(logFitness, trait)
	gradient = p.g.Derivative(level, z)
	all := p.g.Substitute([]expr.Node{level, gradient, p.g.Derivative(gradient, z)}, map[expr.Node]expr.Node{z: value.Sub(s.sum(passing, trait)).Sub(s.sum(unselected, trait))})
	return all[0], all[1], all[2]
}

// Jitter returns the variance of a trait's optimum from step to step. It shows
// only in records: the counts see it as process noise.
func (p Population) Jitter(trait int) expr.Node { return p.value(Key{Kind: Jitter, Variable: trait}) }

// Bounded reports that something other than the yearly means limits how fast a
// trait can answer selection.
func (m *Model) Bounded(trait int) bool {
	return m.Has(Heritability, trait) || m.NamedAt(m.Shared(Sigma, trait))
}

// Placed reports that something other than the yearly means says where a
// trait's optimum lies and how it moves: records of recruits that show
// selection, or the user.
func (m *Model) Placed(trait int) bool {
	open := func(s Slot) bool {
		ofOptimum := s.Variable == trait && slices.Contains([]Kind{W, Optimum, Trend, Shift}, s.Kind)
		return s.Site == AllSites && (ofOptimum && !s.Named() || s.Kind == Free && !s.Held())
	}
	return !slices.ContainsFunc(m.Slots, open) || m.Has(Jitter, trait) && m.ShowsSelection(trait)
}

// Neutral reports that a trait has records of recruits, which fail to place its
// optimum. How that moves is then the prior's guess.
func (m *Model) Neutral(trait int) bool { return m.Has(Jitter, trait) && !m.Placed(trait) }

const (
	lande1976 = "Lande, R. (1976). Natural selection and random genetic drift in phenotypic evolution. Evolution 30, 314–334."
	lande1982 = "Lande, R. (1982). A quantitative genetic theory of life history evolution. Ecology 63, 607–615."
)
