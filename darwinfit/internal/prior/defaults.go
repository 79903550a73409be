package prior

import "github.com/darwinlab/darwinlab/darwinfit/internal/model"

// defaults lists the default prior of each kind of parameter.
func defaults() map[model.Kind]rule {
	return map[model.Kind]rule{
		model.B0: b0Prior, model.C0: c0Prior, model.W: wPrior, model.Kappa: kappaPrior, model.Optimum: optimumPrior,
		model.Theta: thetaPrior, model.Sigma: sigmaPrior, model.Covariance: covariancePrior,
		model.Process: processPrior, model.Observation: observationPrior, model.Correlation: correlationPrior,
		model.Start: startPrior, model.StartSD: startSDPrior,
		model.Season: seasonPrior, model.Drift: driftPrior, model.Habitat: habitatPrior, model.Trend: trendPrior,
		model.Growth: growthPrior, model.Plasticity: centred(plasticityWidth), model.Shift: moving(shiftWidth), model.Interaction: interactionPrior,
		model.Persistence: persistencePrior, model.Lasting: amongIndividuals(lastingCentre, lastingWidth), model.Jitter: amongIndividuals(jitterCentre, jitterWidth),
		model.ClassSurvival: ratePrior, model.Fecundity: ratePrior, model.Crowding: crowdingPrior,
		model.ClassTrend: classTrendPrior, model.GrowthTrend: growthPrior, model.Covariation: covariationPrior,
		model.YearSD: yearSDPrior, model.Year: yearPrior,
		model.SiteSD: siteSDPrior, model.SiteSlope: siteSlopePrior, model.SiteRest: siteRestPrior, ownValue: sitePrior,
	}
}
