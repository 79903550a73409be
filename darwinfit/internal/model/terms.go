package model

import (
	"math"
	"slices"
)

// terms lists every term that a model can have, in the order in which a fit
// reports their parameters. One with no instances is left out.
// docs/contributing.md shows how to add one, and scene.go has the names that
// their formulas may use.
func (b *builder) terms() []Term {
	return slices.Concat(b.cycleTerms(), b.paperTerms(), b.typedTerms(), b.inheritanceTerms(), b.individualTerms(), b.noiseTerms(), b.hiddenTerms(),
		b.environmentTerms(), b.longRunTerms(), b.seasonTerms(), b.neighbourTerms(), b.yearTerms())
}

// paperTerms is the Darwinian model of Kwessi. An individual with the traits φ
// leaves G descendants in one step:
//
//	ln G = ln b0 − Σᵢ (φᵢ−μᵢ)²/(2wᵢ²) − c0·x·exp(−Σᵢ κᵢ(φᵢ−uᵢ))
func (b *builder) paperTerms() []Term {
	species, traits := when(b.usual(), b.species()), when(b.usual(), b.traits())
	return []Term{
		{Name: "birth", Paper: true, link: Regulation, of: when(!b.Classed(), species), Cites: []string{kwessi},
			Setting: map[bool]string{false: "fixed", true: "relative"}[b.spec.Relative] + " competition",
			parameters: []parameter{{kind: B0, held: "log_b0", form: Logarithm,
				meaning: "growth factor of a sparse population at the optimum"}},
			adds: adds(logFitness, `log_b0 - load`)},
		// The power of density is taken inside the exponential, since a density alone can underflow.
		{Name: "competition", Paper: true, link: Regulation, vanishes: true, of: species,
			parameters: []parameter{{kind: C0, form: Logarithm, unit: perDensity, size: -1,
				meaning: "competition: fall in log growth for each unit of density"}},
			adds: adds(load, `c0 * exp((1+bend)*(log_density-habitat) - advantage)`)},
		// Over individuals with the variance P, w² becomes w² + P, and fitness loses a factor w/√(w² + P).
		{Name: "stabilising selection", Paper: true, link: Regulation | TraitToDensity, of: traits,
			parameters: []parameter{{kind: W, held: "precision", form: Precision, unit: power(1),
				meaning: "width of stabilising selection: smaller is stronger"}},
			adds: adds(logFitness, `-(precision*pow(trait-peak, 2)/(1+precision*variance) + log1p(precision*variance)) / 2`)},
		{Name: "competitive advantage", Paper: true, link: Regulation | TraitToDensity | DensityToTrait, soft: b.spec.Relative, of: traits,
			parameters: []parameter{
				{kind: Kappa, unit: power(-1), meaning: "competitive advantage of one more unit of the trait"},
				{kind: U, unit: located, common: true, meaning: "trait value at which competition is c0"}},
			adds: adds(advantage, `kappa * (trait-u)`)},
		{Name: "optimum", Paper: true, link: Regulation, of: traits,
			parameters: []parameter{{kind: Optimum, unit: located, size: 1, meaning: "trait value that maximises births"}},
			adds:       adds(peak, `optimum`)},
	}
}

// inheritanceTerms hold Σ, by which step.go turns selection into a response.
func (b *builder) inheritanceTerms() []Term {
	return []Term{
		{Name: "heritable variance", Paper: true, link: Regulation, of: b.traits(),
			Method: "Mean traits respond to the selection gradient (Lande 1979).", Cites: []string{lande1979},
			parameters: []parameter{{kind: Sigma, bounds: positive(), unit: power(2),
				meaning:  "speed of trait change: heritable variance, if it is evolution",
				describe: func(s *Slot) { s.Common = len(b.Traits(b.Variables[s.Variable].Density)) > 1 || b.varies(s.Variable) }}}},
		{Name: "heritable covariance", Paper: true, link: Regulation, of: b.pairs(),
			parameters: []parameter{{kind: Covariance, name: "sigma", unit: product, common: true,
				meaning: "heritable covariance of the two traits"}}},
	}
}

func (b *builder) noiseTerms() []Term {
	scale := func(s *Slot) {
		if b.Variables[s.Variable].IsDensity() {
			s.Meaning += " (sd of ln density)"
		}
	}
	return []Term{
		{Name: "process noise", Paper: true, of: b.variables(len(b.Variables)),
			parameters: []parameter{{kind: Process, role: Nuisance, form: Variance, unit: power(1), describe: scale,
				meaning: "real random change in one step"}},
			adds: adds(shock, `sd_process * exp(unrest)`)},
		{Name: "measurement error", Paper: true, of: when(!b.Exact, b.variables(b.Measured())),
			parameters: []parameter{{kind: Observation, held: "error_variance", role: Nuisance, form: Variance, unit: power(1),
				meaning: "measurement error",
				describe: func(s *Slot) {
					if scale(s); b.Variables[s.Variable].TypicalNoise > 0 {
						s.Meaning += " beyond the given standard errors"
					}
				}}},
			adds: adds(blur, `error_variance`)},
	}
}

// environmentTerms are those of a changing world (Chevin, Lande and Mace 2010).
func (b *builder) environmentTerms() []Term {
	drifting, paper := b.spec.Drifting, b.usual()
	return []Term{
		{Name: "shape of competition", link: Regulation, optional: !b.flexible(), of: when(paper, b.species()),
			parameters: []parameter{{kind: Theta, bounds: positive(), meaning: "shape of competition: 1 is Ricker's, and near 0 Gompertz's"}},
			adds:       adds(bend, `theta - 1`)},
		b.driftTerm(),
		{Name: "trend of the capacity", link: Regulation, of: when(drifting && b.roomy(), b.variables(1)),
			parameters: []parameter{{kind: Habitat, name: "trend", role: Nuisance, unit: perDriver,
				meaning: "steady change of ln carrying capacity in one step"}},
			adds: adds(habitat, `trend * time`)},
		// Only records can show that an optimum moves away from the trends that classes have.
		{Name: "trend of the optimum", link: Regulation, optional: b.Classed() && !slices.ContainsFunc(b.Traits(b.Senior(0)), b.Selected),
			of: when(drifting && paper, b.measuredTraits()), Cites: []string{chevin},
			Method:     "The optimum has a linear trend (Chevin, Lande and Mace 2010).",
			parameters: []parameter{{kind: Trend, role: Nuisance, unit: perDriver, meaning: "movement of the optimum in one step"}},
			adds:       adds(peak, `trend * time`)},
		{Name: "shared shocks", of: when(drifting, b.classTraits()),
			Method: "The shocks to density and traits in one step may be correlated.",
			parameters: []parameter{{kind: Correlation, role: Nuisance, bounds: between(-1, 1), common: true,
				meaning: "correlation of one step's shocks to the trait and to density"}},
			adds: adds(together, `correlation`)},
		{Name: "covariates of growth", link: Regulation | Weather, of: b.driven(Growth, b.classes()), Method: b.effectWords(Growth, "log growth"),
			parameters: []parameter{{kind: Growth, role: Forcing, unit: perDriver, meaning: "rise in log growth for one unit of the covariate"}},
			adds:       adds(gain, `growth * driver`)},
		{Name: "plasticity", link: Regulation | Response, of: b.driven(Plasticity, b.classTraits()), Method: b.effectWords(Plasticity, "the traits"),
			parameters: []parameter{{kind: Plasticity, role: Forcing, unit: perDriver, meaning: "direct change of the trait for one unit of the covariate"}},
			adds:       adds(plastic, `plasticity * driver`)},
		{Name: "covariates of the optimum", link: Regulation | Response, of: b.driven(Shift, b.measuredTraits()), Method: b.effectWords(Shift, "the optimum"),
			parameters: []parameter{{kind: Shift, name: "optimum", role: Forcing, unit: perDriver,
				meaning: "movement of the optimum for one unit of the covariate"}},
			adds: adds(peak, `optimum * driver`)},
	}
}

// neighbourTerms are what other species and people do.
func (b *builder) neighbourTerms() []Term {
	return []Term{
		{Name: "interactions", link: Regulation, of: when(b.formula == nil || !b.formula.Coupled, b.otherSpecies()),
			Method: "The growth of each species depends on the densities of the others.",
			parameters: []parameter{{kind: Interaction, role: Forcing, unit: perOtherDensity,
				meaning:  "change in the first species' log growth for each unit of the second's density",
				describe: func(s *Slot) { s.Name = s.general }}},
			adds: adds(gain, `interaction * other_density`)},
		{Name: "removals", Delicate: true, of: when(b.Removals, b.classes()), Method: "Removals were taken out after each count.",
			adds: []addition{{to: harvest, function: logSurvival}}},
		// An index is q times the stock, so a catch takes q times itself from the index: see logSurvival.
		{Name: "relative index", of: when(b.Catchability > 0, b.species()), Method: "Density was taken as an index, in proportion to the stock.",
			parameters: []parameter{{kind: Index, name: string(Catchability), role: Nuisance, form: Logarithm, common: true,
				unit:    func(m *Model, _ Key) (origin, unit float64) { return math.Log(m.Catchability), 1 },
				meaning: "the index of a stock of one unit of the removals"}}},
	}
}

// The works that terms cite.
const (
	chevin    = "Chevin, L.-M., Lande, R. and Mace, G. M. (2010). Adaptation, plasticity, and extinction in a changing environment. PLoS Biology 8, e1000357."
	kwessi    = "Kwessi, E. On Using Relative Information to Estimate Traits in a Darwinian Evolution Population Dynamics."
	lande1979 = "Lande, R. (1979). Quantitative genetic analysis of multivariate evolution, applied to brain:body size allometry. Evolution 33, 402–416."
)
