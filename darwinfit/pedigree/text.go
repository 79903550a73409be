package pedigree

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/darwinlab/darwinlab/internal/text"
)

// Named is a Quantity with the name and the meaning that the tables give it.
type Named struct {
	Name, Meaning string
	Quantity
}

// Quantities returns those that the result has, under the names h2[T],
// additive[T], permanent[T], residual[T] and breeding_trend[T].
func (r *Result) Quantities() []Named {
	var all []Named
	add := func(kind, meaning string, q Quantity) {
		if q.Draws != nil {
			all = append(all, Named{kind + "[" + r.Trait + "]", meaning, q})
		}
	}
	add("h2", "heritability", r.Heritability)
	add("additive", "variance of the founders' breeding values", r.Additive)
	add("permanent", "variance that lasts for life, but is not inherited", r.Permanent)
	add("residual", "the rest of the variance", r.Residual)
	if r.Trend != nil {
		add("breeding_trend", "change in the mean breeding value in a unit of time", r.Trend.Slope)
	}
	return all
}

func (q Quantity) centre() string { return text.Within(q.Median, q.Upper-q.Lower) }

func (q Quantity) interval() string {
	return text.Within(q.Lower, q.Upper-q.Lower) + " to " + text.Within(q.Upper, q.Upper-q.Lower)
}

// Findings says in sentences how heritable the trait is, and whether it has evolved.
func (r *Result) Findings() []string {
	sentences := []string{fmt.Sprintf("The pedigree puts the heritability of %s at %s (%s), from %s of %s.",
		r.Trait, r.Heritability.centre(), r.Heritability.interval(), text.Plural(r.Records, "record"), text.Plural(r.Animals, "animal"))}
	if t := r.Trend; t != nil {
		verdict := "so drift could account for it"
		if t.Exceeds >= 1-tailMass {
			verdict = "so drift is unlikely to account for it"
		}
		sentences = append(sentences, fmt.Sprintf("Its breeding values change by %s (%s) in a unit of time. Drift alone stays within ±%.2g nine times in ten. "+
			"The chance that the trend goes further than drift's is %s, %s.", t.Slope.centre(), t.Slope.interval(), t.Drift, text.Chance(t.Exceeds), verdict))
	}
	return sentences
}

// String returns a table of the quantities, with the findings, notes and warnings.
func (r *Result) String() string {
	rows := [][]string{{"quantity", "median", "90% interval", "R-hat", "ESS", "meaning"}}
	for _, q := range r.Quantities() {
		rows = append(rows, []string{q.Name, q.centre(), q.interval(), text.Fixed(q.RHat, 2), text.Fixed(q.ESS, 0), q.Meaning})
	}
	var page text.Page
	page.Table("The animal model of "+r.Trait, rows)
	prior := fmt.Sprintf("As a prior for h2[%s] in a fit that adjusts for nothing, it is beta(%.4g,%.4g).", r.Trait, r.Prior.A, r.Prior.B)
	page.List("Findings", append(r.Findings(), prior))
	page.List("Notes", r.Notes)
	page.List("Warnings", r.Warnings)
	return page.String()
}

// MarshalJSON writes all but the draws and the breeding values. A number that is not finite is null.
func (r *Result) MarshalJSON() ([]byte, error) {
	type object = map[string]any
	number := func(x float64) *float64 {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil
		}
		return &x
	}
	parameters := object{}
	for _, q := range r.Quantities() {
		parameters[q.Name] = object{"estimate": number(q.Median), "lower": number(q.Lower), "upper": number(q.Upper), "rhat": number(q.RHat), "ess_bulk": number(q.ESS)}
	}
	all := object{"trait": r.Trait, "records": r.Records, "animals": r.Animals, "parameters": parameters, "drift": nil,
		"prior": object{"family": r.Prior.Family, "a": number(r.Prior.A), "b": number(r.Prior.B)},
		"notes": append([]string{}, r.Notes...), "warnings": append([]string{}, r.Warnings...)}
	if r.Trend != nil {
		all["drift"] = object{"within": number(r.Trend.Drift), "exceeded": number(r.Trend.Exceeds)}
	}
	return json.Marshal(all)
}
