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

// noteEndings names the futures of a fan's population that end by a removal of
// more than there is, or where a fitness function has no value.
func (f *Forecast) noteEndings(fan Fan, out predict.Futures, formula bool) {
	const worthNaming = 0.01
	note := func(share float64, what string) {
		words := fmt.Sprintf("In %s of the futures%s, %s", text.Percent(share), text.InPopulation(fan.Population), what)
		if fan.Scenario != "" {
			words = fan.Scenario + ": " + words
		}
		f.Notes = append(f.Notes, words)
	}
	last := len(fan.Time) - 1
	if out.Overdrawn[last] >= worthNaming {
		note(out.Overdrawn[last], "a removal before "+text.Time(fan.Time[last])+" is more than there is to take. That leaves no animal, or a thousandth of the mean density.")
	}
	if formula && out.Broken >= worthNaming {
		note(out.Broken, "the fitness function reaches a state at which it is not a finite number. That is taken as the end of the population.")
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
