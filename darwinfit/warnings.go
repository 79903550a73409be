package darwinfit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/order"
)

// Thresholds of the warnings. docs/results.md explains each.
const (
	maxRHat      = 1.01
	trustedESS   = 400
	fewSteps     = 15
	barelyLearnt = 0.2
	halfLearnt   = 0.5
	tradeOff     = 0.8 // rank correlation
	mostlyNoise  = 0.5
	farOptimum   = 20  // width of its interval, in the trait's standard deviations
	conflict     = 3.0 // standard deviations of a given prior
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
		"The model may explain these data in several unrelated ways: fix a parameter that you know, or ask for more draws.", joinWords(names), maxRHat, ess)}
}

// conflictWarnings names the parameters that the data push far into a prior's tail.
func (s *sample) conflictWarnings() []string {
	var warnings []string
	for j, a := range s.axes {
		var mean float64
		for _, point := range s.Draws {
			mean += point[j] / float64(len(s.Draws))
		}
		name := s.study.layout.slots[a.slot].name
		switch {
		case a.prior != nil && math.Abs(mean) > conflict:
			warnings = append(warnings, fmt.Sprintf("The data push %s to the edge of its prior, %v: check the prior and its units, or widen it.", name, *a.prior))
		case math.Abs(mean) > reach-1:
			warnings = append(warnings, fmt.Sprintf("The data push %s to the edge of its default prior, so its interval cannot be trusted: "+
				"check the fixed values, or give it a prior.", name))
		}
	}
	st, l := s.study, &s.study.layout
	for c := range st.measured() {
		noisy := func(row []float64) bool { return row[l.process+c]+row[l.observation+c] > 4*st.leastVariance(c) }
		if s.axisOf[l.process+c] >= 0 && st.typicalNoise[c] == 0 && !slices.ContainsFunc(s.rows, noisy) {
			warnings = append(warnings, fmt.Sprintf("%s has less noise than the default priors allow, so the intervals are too wide. "+
				"For exact data use the transitions method.", st.variable(c)))
		}
	}
	return warnings
}

func (st *study) dataWarnings() []string {
	var warnings []string
	if _, changes := st.observations(0); len(changes) < fewSteps && st.options.Method == Posterior {
		warnings = append(warnings, fmt.Sprintf("The counts show only %s, so the priors shape much of this result.", plural(len(changes), "change")))
	}
	for _, p := range st.populations {
		seen, last, longest, after := 0, 0, 0, 0
		for k, row := range p.values {
			if slices.ContainsFunc(row, isFinite) {
				if k-last > longest {
					longest, after = k-last, last
				}
				seen, last = seen+1, k
			}
		}
		if longest > max(seen, 10) {
			warnings = append(warnings, fmt.Sprintf("The gap from %s to %s%s is longer than all the observed steps together: check those times.",
				formatTime(p.time[after]), formatTime(p.time[after+longest]), inPopulation(p.name)))
		}
	}
	if st.hidden {
		warnings = append(warnings, "No trait was measured. The hidden trait stands for anything slow that the counts reveal, "+
			"which may be age structure, food or weather rather than evolution.")
	}
	return warnings
}

func (st *study) conventionNotes() []string {
	l := &st.layout
	var notes []string
	if st.hidden {
		note := "Counts alone cannot show a trait's origin, unit or sign. The fixed u, optimum and sigma settle its origin and unit"
		if st.mirrored() {
			note += ", and kappa ≥ 0 its sign"
		}
		return append(notes, note+".")
	}
	for i := range st.traits {
		if !st.named(l.u + i) {
			notes = append(notes, l.slots[l.u+i].name+" is fixed at the trait's mean, since data cannot tell it apart from c0.")
		}
		for j := range i {
			name := l.slots[l.pair(i, j)].name
			if _, fixed := st.fixed[name]; fixed && !st.named(l.pair(i, j)) {
				notes = append(notes, name+" is fixed at 0, since the variances were fixed and it was not named.")
			}
		}
	}
	return notes
}

// growthNotes gives the growth factor that the data show directly, when b0 is
// a long extrapolation from it.
func (r *Result) growthNotes() []string {
	if b0 := r.Parameters[atB0]; r.study.hidden || b0.Upper < 3*b0.Lower {
		return nil
	}
	var factors []float64
	for _, s := range r.study.systemsOf(thin(r.draws, 1000), allLinks) {
		factors = append(factors, math.Exp(s.Growth))
	}
	e := estimateOf(factors)
	return []string{fmt.Sprintf("At the mean traits a sparse population grows by a factor of %s (%s) in a step. "+
		"b0 carries that to the optimum, which may lie far from any trait that was seen.", formatMedian(e), formatInterval(e))}
}

// noiseWarnings names the traits that the fit puts down to measurement error.
func (r *Result) noiseWarnings() []string {
	var warnings []string
	st := r.study
	for c := 1; c < st.measured(); c++ {
		var variances []float64 // as parts of the trait's whole variance
		for _, row := range thin(r.draws, 1000) {
			variances = append(variances, row[st.layout.observation+c]+st.frame.standardVariance(c, st.typicalNoise[c]))
		}
		if estimateOf(variances).Lower > mostlyNoise {
			warnings = append(warnings, fmt.Sprintf("Most of the variation in %s is put down to measurement error, "+
				"so what the fit says about selection on it rests mainly on the counts.", st.names[c]))
		}
	}
	return warnings
}

// reachWarnings names each optimum that may lie far from any trait that was seen.
func (r *Result) reachWarnings() []string {
	var warnings []string
	st := r.study
	for c := 1; c < st.measured(); c++ {
		p, _ := r.Parameter(st.layout.slots[st.layout.optimum+c-1].name)
		if p.Upper-p.Lower > farOptimum*st.frame.Scale[c] {
			warnings = append(warnings, fmt.Sprintf("%s may lie far outside the observed range of %s, where selection would only push one way. "+
				"It and b0 are then extrapolations: do not report them, or give %[1]s a prior.", p.Name, st.names[c]))
		}
	}
	return warnings
}

// learningWarnings names what the data left open.
func (r *Result) learningWarnings() []string {
	var warnings, unlearnt, pairs []string
	var loose []Parameter
	var ranks [][]float64
	rows := thin(r.draws, 1000)
	for i, p := range r.Parameters {
		if p.Fixed || p.PriorDraws == nil {
			continue
		}
		if p.Learned < barelyLearnt {
			unlearnt = append(unlearnt, p.Name)
		}
		if p.Learned < halfLearnt {
			loose, ranks = append(loose, p), append(ranks, ranksOf(r.study.column(rows, r.slots[i])))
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
		warnings = append(warnings, "These data say little about "+joinWords(unlearnt)+
			": the posterior is much the same as the prior, so do not report it as a finding.")
	}
	return append(warnings, pairs...)
}

func ranksOf(values []float64) []float64 {
	ranks := make([]float64, len(values))
	for rank, item := range order.Rank(values) {
		ranks[item.Index] = float64(rank)
	}
	return ranks
}
