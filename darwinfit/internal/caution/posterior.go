package caution

import (
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/prior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Unexplored puts in a user's terms the sampler's doubts that R-hat cannot show.
func Unexplored(r *sfpl.Result) []warning.Warning {
	if !slices.ContainsFunc(r.Cautions, func(w sfpl.Warning) bool { return w.Code == sfpl.WarnDivergent || w.Code == sfpl.WarnMissedModes }) {
		return nil
	}
	return []warning.Warning{warning.Unexplored.Say("The sampler may have missed a part of the posterior, which R-hat cannot show, so the intervals may be too narrow. " +
		"Compare fits with other seeds, or fix a parameter that you know.")}
}

// Conflicts names the parameters that the data push far into a prior's tail.
func Conflicts(run *posterior.Run) []warning.Warning {
	const givenTail = 3 // standard deviations of a given prior
	var warnings []warning.Warning
	f := run.Filter
	for j, at := range f.Free() {
		var mean float64
		for _, point := range run.Draws {
			mean += point[j] / float64(len(run.Draws))
		}
		s := f.Slots[at]
		switch {
		case s.HasPrior() && math.Abs(mean) > givenTail:
			warnings = append(warnings, warning.PriorConflict.Say("The data push %s to the edge of its prior, %v: check the prior and its units, or widen it.", s.Name, s.Prior).About(s.Name))
		case s.Hierarchical() && math.Abs(mean) > posterior.SiteReach*0.9:
			warnings = append(warnings, warning.PriorConflict.Say("%s is at the edge of where the sampler looks for it, so do not rely on this fit: "+
				"that site or year is unlike the others. Check its rows, or fit the sites apart.", s.Name).About(s.Name))
		case !s.Hierarchical() && math.Abs(mean) > posterior.Reach-1:
			warnings = append(warnings, warning.PriorConflict.Say("The data push %s to the edge of its default prior, so its interval cannot be trusted: "+
				"check the fixed values, or give it a prior.", s.Name).About(s.Name))
		}
	}
	for v, variable := range f.Variables[:f.Measured()] {
		process := f.Shared(model.Process, v)
		noisy := func(row []float64) bool {
			return row[process]+errorVariance(f.Model, row, v) > 4*prior.LeastVariance(f.Model, v)
		}
		if slices.Contains(f.Free(), process) && variable.TypicalNoise == 0 && !slices.ContainsFunc(run.Rows, noisy) {
			warnings = append(warnings, warning.TooSmooth.Say("%s has less noise than the default priors allow, so the intervals are too wide. "+
				"For exact data use the transitions method.", variable.Title()))
		}
	}
	return warnings
}

// errorVariance is that of a typical measurement, in standard units.
func errorVariance(l *model.Model, row []float64, variable int) float64 {
	if at := l.Shared(model.Observation, variable); at >= 0 {
		return row[at] + l.KnownNoise(variable)
	}
	return l.KnownNoise(variable)
}

// Surprising is the tail probability at which a check fails.
const Surprising = 0.01

// Outliers names the observations that are too far from their predictions, or from their neighbours.
func Outliers(f *filter.Filter, rows [][]float64) []warning.Warning {
	// A long series has a narrow posterior, which few draws stand for.
	const steps, mostDraws = 2000, 50
	outliers, limit := predict.Outliers(predict.AllResiduals(f, draws.Thin(rows, min(steps/f.Span()+1, mostDraws))), Surprising)
	var warnings []warning.Warning
	for len(outliers) > 0 {
		first := outliers[0]
		var moments []census.Moment
		for len(outliers) > 0 && outliers[0].Variable == first.Variable && outliers[0].Population == first.Population && outliers[0].Oddity == first.Oddity {
			moments, outliers = append(moments, outliers[0].Moment), outliers[1:]
		}
		name, when := f.Variables[first.Variable].Title(), f.List(moments)
		switch first.Oddity {
		case predict.First:
			warnings = append(warnings, warning.OddFirst.Say("%s at %s, its first value, is far from the next, and the fit takes it on trust: check the record.", name, when))
		case predict.Last:
			warnings = append(warnings, warning.OddLast.Say("%s at %s, its last value, is far from what came before. "+
				"Until the next, a slip and a real change look alike, and the fit goes part of the way: check the record, and fit again without it.", name, when))
		case predict.Absorbed:
			warnings = append(warnings, warning.Spike.Say("%s at %s is far from the values on both sides, and the fit's conclusions may rest on explaining it: check the record, and fit again without it.", name, when))
		case predict.Discounted:
			warnings = append(warnings, warning.Outlier.Say("%s at %s is far from the values on both sides, so the fit gives it less weight. "+
				"If it is a low count, forecasts give even odds that such crashes recur: check the record, and leave it empty if it is wrong.", name, when))
		case predict.Unpredicted:
			warnings = append(warnings, warning.Outlier.Say("%s at %s is more than %.1f standard deviations from its prediction: check the record.", name, when, limit))
		}
	}
	return warnings
}

// Traits names those that the fit puts down to measurement error, and those
// whose optimum may lie far from any value that was seen.
func Traits(l *model.Model, rows [][]float64) (marks []warning.Warning) {
	const mostlyNoise = 0.5 // of the trait's variance
	for _, v := range l.Census.Where(census.Variable.IsTrait) {
		var variances []float64
		for _, row := range draws.Thin(rows, 1000) {
			variances = append(variances, errorVariance(l, row, v))
		}
		if draws.Summarise(variances).Lower > mostlyNoise {
			marks = append(marks, warning.MostlyError.Say("Most of the variation in %s is put down to measurement error, "+
				"so what the fit says about selection on it rests mainly on the counts.", l.Variables[v].Title()))
		}
	}
	for _, v := range FarOptima(l, rows) {
		about := []string{l.Slots[l.Shared(model.Optimum, v)].Name}
		if b0 := l.Shared(model.B0, l.Variables[v].Density); b0 >= 0 {
			about = append(about, l.Slots[b0].Name)
		}
		marks = append(marks, warning.FarOptimum.Say("%s may lie far outside the observed range of %s, where selection would only push one way. "+
			"It and b0 are then extrapolations: do not report them, or give %[1]s a prior.", about[0], l.Variables[v].Title()).About(about...))
	}
	return marks
}

// LostOptima returns the traits whose optimum could be anywhere. One may appear twice.
func LostOptima(m *model.Model, rows [][]float64) []int {
	neutral := slices.DeleteFunc(m.Census.Where(census.Variable.IsTrait), func(trait int) bool { return !m.Neutral(trait) })
	return append(FarOptima(m, rows), neutral...)
}

// FarOptima returns the measured traits whose optimum the data do not bound: its
// interval is wide beside the spread of the means, and beside that among individuals.
func FarOptima(l *model.Model, rows [][]float64) (traits []int) {
	const ofMeans, ofIndividuals = 20, 6 // standard deviations
	for _, v := range l.Census.Where(census.Variable.IsTrait) {
		far := ofMeans * l.Frame.Variables[v].Scale
		if at := l.Shared(model.Phenotype, v); at >= 0 {
			far = max(far, ofIndividuals*l.Value(rows[0], at))
		}
		if at := l.Shared(model.Optimum, v); at >= 0 {
			if e := draws.Summarise(l.Column(rows, at)); e.Upper-e.Lower > far {
				traits = append(traits, v)
			}
		}
	}
	return traits
}

// SameStep names the traits whose shocks go with those to density in the same
// step. Selection cannot do that, since it acts a step later.
func SameStep(l *model.Model, rows [][]float64) (findings []string) {
	for at, s := range l.Slots {
		if s.Kind != model.Correlation || s.Held() {
			continue
		}
		if e := draws.Summarise(l.Column(rows, at)); e.Lower > 0 || e.Upper < 0 {
			findings = append(findings, fmt.Sprintf("%s and density change together within a step (correlation %s)", l.Variables[s.Variable].Title(), e.Words()))
		}
	}
	return findings
}

// LikelyCause is that of what SameStep finds.
const LikelyCause = "year classes, as when a good year adds many young animals, or weather that is not among the covariates"

// YearClasses warns of what SameStep finds.
func YearClasses(m *model.Model, rows [][]float64) []warning.Warning {
	together := SameStep(m, rows)
	if together == nil {
		return nil
	}
	return []warning.Warning{warning.SameStep.Say("%s. Selection acts a step later, so the likely cause is %s. "+
		"What the fit says about selection may be such an effect. %s", text.Join(together), LikelyCause, ClassesToTry(m))}
}

// ClassesToTry says how to take year classes out of what SameStep finds.
func ClassesToTry(m *model.Model) string {
	if m.Classed() {
		return "Finer classes, or the weather as a covariate, may take it away."
	}
	trait := m.Variables[m.Census.Where(census.Variable.IsTrait)[0]].Name
	return fmt.Sprintf("Fit the classes apart: give --class a column of ages, or for records of individuals try --class %s:CUT, "+
		"with a CUT that parts the young from the old.", trait)
}

// Apparent names the survivals that are likely to exceed 1.
func Apparent(m *model.Model, rows [][]float64) (warnings []warning.Warning) {
	for at, s := range m.Slots {
		if s.Kind != model.ClassSurvival || s.Held() {
			continue
		}
		if e := draws.Summarise(m.Column(rows, at)); e.Median > 1 {
			warnings = append(warnings, warning.Apparent.Say("%s is %s, which no survival can be. That class is harder to catch than the next, or animals arrive "+
				"from elsewhere, and counts cannot tell either from survival. Give records of survival (--survived), or a value or prior to catchability[%s].",
				s.Name, e.Words(), m.Variables[s.Variable].Class).About(s.Name))
		}
	}
	return warnings
}
