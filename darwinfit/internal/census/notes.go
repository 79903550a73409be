package census

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// eventKind is a way in which a row can be other than plain.
type eventKind int

const (
	gap eventKind = iota
	missingValue
	missingError
	zeroCount
	offStep
	emptyEnd
	missingCovariate
	overdrawn
)

// event is such a kind, with the variable or covariate that it befell.
type event struct {
	kind    eventKind
	subject int
}

// journal records where each event happened, so that none passes in silence.
type journal map[event][]Moment

func (j journal) add(e event, population string, time float64) {
	j[e] = append(j[e], Moment{population, time})
}

// describe says in words what was done about each event.
func (j journal) describe(c *Census) []string {
	var notes []string
	for _, e := range slices.SortedFunc(maps.Keys(j), func(a, b event) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.subject, b.subject))
	}) {
		when, note := c.List(j[e]), ""
		switch e.kind {
		case gap:
			note = fmt.Sprintf("Nothing was observed at %s: the model steps across the gap.", when)
		case missingValue:
			note = fmt.Sprintf("%s is missing at %s: the rest of the row is used.", c.Variables[e.subject].Title(), when)
		case missingError:
			note = fmt.Sprintf("%s has no standard error at %s: the root mean square of the others, %.3g, is used.",
				c.Variables[e.subject].Title(), when, math.Sqrt(c.Variables[e.subject].TypicalNoise))
		case zeroCount:
			note = fmt.Sprintf("%s is zero at %s: a zero is read as %.4g, known only to a factor of two. "+
				"That is half the counts' common unit, or a twentieth of the smallest count if they have none that large. "+
				"If there was no survey, leave the count empty instead.",
				c.Variables[e.subject].Title(), when, math.Exp(c.Variables[e.subject].Zero))
			if !c.Stepwise {
				note += " Where few were expected, as at a low effort, it says less than that."
			}
			if c.Variables[e.subject].Counting == Whole {
				note += " Forecasts take it as no animal seen: before a positive count, that means missed animals or new arrivals."
			}
		case offStep:
			note = fmt.Sprintf("The rows at %s are not a whole step after those before: each is placed on the nearest step.", when)
		case emptyEnd:
			note = fmt.Sprintf("The rows at %s are empty and lie outside the observed span: they are left out.", when)
		case missingCovariate:
			note = fmt.Sprintf("%s is missing at %s: its straight trend through time stands in, and the row is kept.", c.Covariates[e.subject], when)
		case overdrawn:
			note = fmt.Sprintf("The removals exceed the %s at %s: the model takes the count as too low, or leaves a remnant. "+
				"Check that both are in the same units.", c.Variables[e.subject].Title(), when)
		}
		notes = append(notes, note)
	}
	return notes
}

// Missing names the values of the given drivers that a fit needs, and that the data lack.
func (c *Census) Missing(drivers []Driver) []string {
	log := journal{}
	for j := range c.Covariates {
		var lags []int
		for _, d := range drivers {
			if d.Covariate == j {
				lags = append(lags, d.Lag)
			}
		}
		for i := 0; lags != nil && i < len(c.Populations); i++ {
			p := &c.Populations[i]
			for k := -slices.Max(lags); k < len(p.Time)-slices.Min(lags); k++ {
				if math.IsNaN(p.Covariates[j].Given(k)) {
					log.add(event{missingCovariate, j}, p.Name, p.Time[max(k, 0)]+float64(min(k, 0))*c.Step)
				}
			}
		}
	}
	return log.describe(c)
}
