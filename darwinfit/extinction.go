package darwinfit

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/internal/text"
)

// atRisk reports that some population dies out in some future.
func atRisk(groups []fanGroup) bool {
	return slices.ContainsFunc(groups, func(g fanGroup) bool {
		return slices.ContainsFunc(g.density.Extinct, func(chance float64) bool { return chance > 0 })
	})
}

// noteOverdrawn names a planned removal that the population may be unable to give.
func (f *Forecast) noteOverdrawn(fan Fan, chances []float64) {
	const worthNaming = 0.01
	last := len(fan.Time) - 1
	if first := slices.IndexFunc(chances[:last+1], func(chance float64) bool { return chance >= worthNaming }); first >= 0 {
		note := fmt.Sprintf("In %s of the futures%s, a removal before %s is more than there is to take. That first happens in 1%% or more before %s. "+
			"It leaves no animal, or a thousandth of a density.",
			text.Percent(chances[last]), text.InPopulation(fan.Population), text.Time(fan.Time[last]), text.Time(fan.Time[first]))
		if fan.Scenario != "" {
			note = fan.Scenario + ": " + note
		}
		f.Notes = append(f.Notes, note)
	}
}

// noteSmallCounts says what the chance of extinction rests on.
func (f *Forecast) noteSmallCounts(c *census.Census, now *predict.Present) {
	if now.Rough {
		f.Notes = append(f.Notes, "The fit's likelihood is too rough for these small counts to be corrected in full, so the intervals and chances are rough too.")
	}
	if c.Individuals() && c.Returned() {
		f.Notes = append(f.Notes, "The counts have come back from zero before, so animals may arrive from elsewhere, and an extinction here need not last.")
	}
}
