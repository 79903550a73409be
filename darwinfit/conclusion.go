package darwinfit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/verdict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// conclude answers in a few sentences whether the population keeps up with its
// environment, and how sure that is.
func conclude(r *Result, quantities []Quantity, sites []*findings.Site) string {
	m := r.fitted
	var sentences []string
	if r.Options.Method == Posterior && r.convergenceWarnings(r.Options.goal().MinESS) != nil {
		sentences = append(sentences, "The chains have not converged, so do not rely on what follows.")
	}
	if r.warns(warning.OddFirst) {
		sentences = append(sentences, "A first value may be mistyped, and what follows rests on it.")
	}
	for v, variable := range m.Variables[:m.Measured()] {
		if m.Classed() {
			sentences = append(sentences, classWords(m.Model, quantities)...)
			break
		}
		own := func(kind findings.Kind) []Quantity {
			return draws.Pick(quantities, func(i int) bool {
				q := quantities[i]
				return q.Name == string(kind) && q.Variable == variable.Name && q.Species == variable.Species
			})
		}
		if variable.IsDensity() {
			sentences = append(sentences, densityWords(r, v, own))
		} else {
			sentences = append(sentences, traitWords(m.Model, variable, own))
		}
	}
	sentences = append(sentences, verdict.KeepingUp(m.Model, sites), effectWords(r))
	if caution.SameStep(m.Model, r.draws) != nil {
		sentences = append(sentences, "Trait and density also change together within a step, as year classes would make them, so what looks like selection may not be.")
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

func densityWords(r *Result, v int, own func(findings.Kind) []Quantity) string {
	m := r.fitted
	name, fell := m.Variables[v].Title(), 0
	for site := range m.Populations {
		path := r.Paths[site*len(m.Variables)+v]
		end := len(path.Time) - 1
		first, last := path.Estimates[0], path.Estimates[end]
		if len(m.Populations) == 1 {
			capacity := own(findings.CapacityNow)[0]
			words := "The carrying capacity is now " + capacity.words().Words() + "."
			if capacity.Lower == 0 || capacity.unbounded() {
				words = "The data cannot pin down today's carrying capacity."
			}
			if capacity.Median == 0 {
				words = "As things are now, it more likely than not shrinks at any density."
			}
			return fmt.Sprintf("From %s to %s, %s went from about %s to %s. %s", m.Date(path.Time[0]), m.Date(path.Time[end]), name,
				text.Within(first.Median, 0), text.Within(last.Median, 0), words)
		} else if last.Median < first.Median {
			fell++
		}
	}
	words := fmt.Sprintf("Over the series, %s fell in %d of %d populations.", name, fell, len(m.Populations))
	for _, q := range own(findings.Synchrony) {
		words += fmt.Sprintf(" They share %s (%s to %s) of the variance of their shocks.", text.Percent(q.Median), text.Percent(q.Lower), text.Percent(q.Upper))
	}
	return words
}

func traitWords(m *model.Model, v census.Variable, own func(findings.Kind) []Quantity) string {
	slopes := own(findings.Slope)
	if len(m.Populations) > 1 {
		rose := draws.Pick(slopes, func(i int) bool { return slopes[i].Lower > 0 })
		fell := draws.Pick(slopes, func(i int) bool { return slopes[i].Upper < 0 })
		return fmt.Sprintf("Mean %s clearly rose in %d and fell in %d.", v.Title(), len(rose), len(fell))
	}
	words := fmt.Sprintf("Mean %s changed by %s %s.", v.Title(), slopes[0].words().Words(), m.PerStep())
	if selected := own(findings.Selection); selected != nil {
		words += fmt.Sprintf(" Over the series, selection moved it by %s.", selected[0].words().Words())
	}
	return words
}

// effectWords names the effects of covariates and of other species whose sign is clear.
func effectWords(r *Result) string {
	var settled, open []string
	for i, p := range r.Parameters {
		s := r.fitted.Slots[r.slots[i]]
		if p.Fixed || s.Hierarchical() || s.Role != model.Forcing {
			continue
		} else if p.Lower > 0 || p.Upper < 0 {
			settled = append(settled, p.Name+" = "+p.words().Words())
		} else {
			open = append(open, p.Name)
		}
	}
	switch {
	case settled != nil:
		return "Effects whose sign is clear: " + text.Join(settled) + "."
	case open != nil:
		return "The data leave the sign of " + text.Join(open) + " open."
	}
	return ""
}
