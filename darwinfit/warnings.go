package darwinfit

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Thresholds of the warnings. docs/results.md explains each.
const (
	maxRHat      = 1.01
	trustedESS   = 400
	barelyLearnt = 0.2
	halfLearnt   = 0.5
	tradeOff     = 0.8 // rank correlation
)

// unconverged names the parameters that miss R-hat's bound or the given ESS.
func (r *Result) unconverged(ess float64) []string {
	var names []string
	for _, p := range r.Parameters {
		if !p.Fixed && !(p.RHat < maxRHat && p.ESSBulk >= ess && p.ESSTail >= min(ess, trustedESS)) {
			names = append(names, p.Name)
		}
	}
	return names
}

func (r *Result) convergenceWarnings(goal float64) []string {
	ess := min(goal, trustedESS)
	names := r.unconverged(ess)
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("The chains have not converged for %s (R-hat of %g or more, or an ESS below %.0f), so do not rely on this fit. "+
		"The model may explain these data in several unrelated ways: fix a parameter that you know, or ask for more draws.", text.Join(names), maxRHat, ess)}
}

// warningPrefix marks the notes of a Series that are warnings.
const warningPrefix = "Warning: "

func (r *Result) dataWarnings() []string {
	var warnings []string
	for _, note := range r.Series.Notes {
		if warning, ok := strings.CutPrefix(note, warningPrefix); ok {
			warnings = append(warnings, warning)
		}
	}
	return append(warnings, caution.Data(&r.fitted.Layout)...)
}

func (r *Result) sameStepWarnings() []string {
	together := caution.SameStep(&r.fitted.Layout, r.draws)
	if together == nil {
		return nil
	}
	return []string{text.Join(together) + ". Selection acts a step later, so the likely cause is " + caution.YearClasses +
		". What the fit says about selection may be such an effect."}
}

// learningWarnings names what the data left open.
func (r *Result) learningWarnings() []string {
	var warnings, unlearnt, pairs []string
	var loose []Parameter
	var ranks [][]float64
	rows := draws.Thin(r.draws, 1000)
	for i, p := range r.Parameters {
		if p.Fixed || p.PriorDraws == nil || r.fitted.Slots[r.slots[i]].Hierarchical() {
			continue
		}
		if p.Learned < barelyLearnt {
			unlearnt = append(unlearnt, p.Name)
		}
		if p.Learned < halfLearnt {
			loose, ranks = append(loose, p), append(ranks, draws.Ranks(r.fitted.Column(rows, r.slots[i])))
		}
	}
	for i, p := range loose {
		for j, q := range loose[:i] {
			if correlation := stat.Correlation(ranks[i], ranks[j], nil); math.Abs(correlation) > tradeOff {
				pairs = append(pairs, fmt.Sprintf("%s and %s only trade off (rank correlation %.2f): the data pin down a combination, "+
					"but neither alone. Fix one if you know it.", q.Name, p.Name, correlation))
			}
		}
	}
	if unlearnt != nil {
		warnings = append(warnings, "These data say little about "+text.Join(unlearnt)+
			": the posterior is much the same as the prior, so do not report it as a finding.")
	}
	return append(warnings, pairs...)
}
