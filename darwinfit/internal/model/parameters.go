package model

// table lists the parameters, in the order in which a fit reports them.
// docs/contributing.md shows how to add one.
func table() []parameter {
	return []parameter{
		{kind: B0, of: darwinian(eachSpecies), form: Logarithm, prior: b0Prior,
			meaning: "growth factor of a sparse population at the optimum"},
		{kind: C0, of: darwinian(eachSpecies), form: Logarithm, unit: perDensity, prior: c0Prior,
			meaning: "competition: fall in log growth for each unit of density"},
		{kind: W, of: darwinian(eachTrait), form: Precision, unit: power(1), prior: wPrior,
			meaning: "width of stabilising selection: smaller is stronger"},
		{kind: Kappa, of: darwinian(eachTrait), unit: power(-1), prior: kappaPrior,
			meaning: "competitive advantage of one more unit of the trait"},
		{kind: U, of: darwinian(eachTrait), unit: located, // fixed by convention
			meaning: "trait value at which competition is c0"},
		{kind: Optimum, of: darwinian(eachTrait), unit: located, prior: optimumPrior,
			meaning: "trait value that maximises births"},
		{kind: Free, of: eachFreeName,
			meaning: "parameter of the fitness function"},
		{kind: Sigma, of: eachTrait, positive: true, unit: power(2), prior: sigmaPrior,
			meaning: "speed of trait change: heritable variance, if it is evolution"},
		{kind: Covariance, name: "sigma", of: eachPair, unit: product, prior: covariancePrior,
			meaning: "heritable covariance of the two traits"},
		{kind: Process, of: eachVariable, form: Variance, unit: power(1), prior: processPrior,
			meaning: "real random change in one step"},
		{kind: Observation, of: eachMeasurement, form: Variance, unit: power(1), prior: observationPrior,
			meaning: "measurement error"},
		{kind: Start, of: eachHiddenStart, unit: located, prior: startPrior,
			meaning: "first value of the hidden trait"},

		{kind: Theta, of: darwinian(eachShape), positive: true, prior: thetaPrior,
			meaning: "shape of competition: 1 is Ricker's, and near 0 Gompertz's"},
		{kind: Drift, of: drifting(eachSpecies), form: Variance, prior: driftPrior,
			meaning: "lasting random change of log growth in one step"},
		{kind: Trend, of: darwinian(drifting(eachMeasuredTrait)), unit: perDriver, prior: centred(TrendWidth),
			meaning: "movement of the optimum in one step"},
		{kind: Correlation, of: drifting(eachMeasuredTrait), prior: correlationPrior,
			meaning: "correlation of one step's shocks to the trait and to density"},
		{kind: Growth, of: eachEffect(Growth), unit: perDriver, prior: growthPrior,
			meaning: "rise in log growth for one unit of the covariate"},
		{kind: Plasticity, of: eachEffect(Plasticity), unit: perDriver, prior: centred(PlasticityWidth),
			meaning: "direct change of the trait for one unit of the covariate"},
		{kind: Shift, name: "optimum", of: eachEffect(Shift), unit: perDriver, prior: centred(ShiftWidth),
			meaning: "movement of the optimum for one unit of the covariate"},
		{kind: Interaction, of: eachOtherSpecies, unit: perOtherDensity, prior: interactionPrior,
			meaning: "change in the first species' log growth for each unit of the second's density"},
		{kind: YearSD, of: pooled(eachSpecies), form: Variance, prior: yearSDPrior,
			meaning: "shock to ln density that all sites share in one step"},
		{kind: YearSD, of: pooled(eachMeasuredTrait), form: Variance, unit: power(1), prior: yearSDPrior,
			meaning: "passing shift of the trait that all sites share in one year"},
	}
}
