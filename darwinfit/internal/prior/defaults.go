package prior

import (
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Decode returns a row of parameters as a function of the graph's inputs, of
// which there is one for each free slot, and minus the log of their prior density.
//
// With fromPrior, an input is the parameter itself where it has a given prior,
// and otherwise a standard normal number. The cost then only says whether the
// point is possible.
func Decode(m *model.Model, g *expr.Graph, fromPrior bool) (row []expr.Node, cost expr.Node) {
	d := &decoder{Model: m, g: g, links: m.Links(), defaults: defaults(), fromPrior: fromPrior, cost: g.Const(0),
		inputs: make([]expr.Node, len(m.Slots)), row: make([]expr.Node, len(m.Slots)),
		families: map[model.Key]*family{}, summaries: map[[2]int]siteSummary{}}
	for j, at := range m.Free() {
		d.inputs[at] = g.Input(j)
	}
	for at := range m.Slots {
		d.value(at)
	}
	d.requireCovariance()
	d.toTypical()
	return d.row, d.cost
}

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
		model.Index:  centred(catchabilityWidth),
		model.YearSD: yearSDPrior, model.Year: yearPrior,
		model.SiteSD: siteSDPrior, model.SiteSlope: siteSlopePrior, model.SiteRest: siteRestPrior, ownValue: sitePrior, fromOthers: (*decoder).derived,
	}
}
