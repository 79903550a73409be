package pedigree

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Result is the posterior of the animal model for one trait, in the trait's units.
type Result struct {
	Trait string
	// Records counts those that were used, and Animals those whom they are of.
	Records, Animals int

	// Heritability is Additive over the sum of the three variances.
	Heritability Quantity
	// Permanent has no draws unless some animal has repeated records.
	Additive, Permanent, Residual Quantity

	// Prior is the beta distribution with the posterior's mean and variance, for
	// h2[Trait] in a fit of the population. It is a share of Variance, which is that
	// among the records of one time as they stand, with nothing adjusted for.
	Prior    darwinfit.Prior
	Variance float64

	// Trend is nil unless the records are of different animals at different times.
	Trend *Trend
	// BreedingValues has every animal of the pedigree and the records, in order of ID.
	BreedingValues []BreedingValue

	Notes, Warnings []string
}

// Quantity is a median, a 90% interval, and the draws that they come from.
type Quantity struct {
	darwinfit.Estimate
	// Draws holds them by chain.
	Draws [][]float64
	// RHat and ESS are those of [sfpl.Diagnose], the second for the bulk.
	RHat, ESS float64
}

// Trend is the change in the mean breeding value of the animals that were recorded.
// It is taken from whole draws, since a line through the posterior means is
// falsely sure (Hadfield et al. 2010).
type Trend struct {
	// Slope is the change in one unit of time.
	Slope Quantity
	// Drift is the size of slope, up or down, that drift alone in this pedigree
	// would stay within nine times in ten.
	Drift float64
	// Exceeds is the probability that Slope goes further, in its median's direction,
	// than a history of drift alone. It is 0.5 where the data say nothing.
	Exceeds float64
}

// BreedingValue is the posterior of an animal's, as a deviation from the founders' expected value.
type BreedingValue struct {
	ID       string
	Mean, SD float64
	// Records counts the animal's own.
	Records int
}

const tailMass = 0.05

func newQuantity(draws [][]float64) Quantity {
	sorted := slices.Concat(draws...)
	slices.Sort(sorted)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.LinInterp, sorted, nil) }
	d := sfpl.Diagnose(draws)
	return Quantity{darwinfit.Estimate{Median: quantile(0.5), Lower: quantile(tailMass), Upper: quantile(1 - tailMass)}, draws, d.RHat, d.ESSBulk}
}

func (m *model) summarise(trait string, runs []*run, ess int) *Result {
	variance := func(of func(variances) float64) Quantity {
		return newQuantity(trace(runs, func(s shares) float64 { return of(s.variances()) * m.scale * m.scale }))
	}
	r := &Result{Trait: trait, Records: len(m.observations), Animals: len(m.observations) - int(m.within.freedom),
		Heritability: newQuantity(trace(runs, shares.heritability)), Prior: m.matchBeta(runs), Variance: m.spread, BreedingValues: m.breedingValues(runs)}
	r.Additive = variance(func(v variances) float64 { return v.additive })
	r.Residual = variance(func(v variances) float64 { return v.residual })
	if m.repeated() {
		r.Permanent = variance(func(v variances) float64 { return v.permanent })
	}
	if m.trend != nil {
		r.Trend = m.judgeTrend(runs, slices.Concat(r.Additive.Draws...))
	}

	const vagueWidth, leastTrendESS = 0.6, 100
	h := r.Heritability
	if !converged(sfpl.Diagnostic{RHat: h.RHat, ESSBulk: h.ESS}, ess) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("Sampling stopped with an ESS of %.0f and an R-hat of %.3f for h2, so its figures are rough.", h.ESS, h.RHat))
	}
	if r.Trend != nil && r.Trend.Slope.ESS < leastTrendESS {
		r.Warnings = append(r.Warnings, fmt.Sprintf("The trend has an ESS of only %.0f, so its figures are rough: ask for a larger ESS.", r.Trend.Slope.ESS))
	}
	if h.Upper-h.Lower > vagueWidth {
		r.Warnings = append(r.Warnings, "The data say little of h2, whose interval is not much narrower than its prior's: it needs more relatives with records.")
	}
	return r
}

// pool returns the mean over the tallied draws of all chains.
func pool(runs []*run, sums func(*run) []float64) []float64 {
	mean := make([]float64, len(sums(runs[0])))
	for _, r := range runs {
		floats.AddScaled(mean, 1/(r.tallied*float64(len(runs))), sums(r))
	}
	return mean
}

func (m *model) matchBeta(runs []*run) darwinfit.Prior {
	adjusted := m.adjustedVariance(pool(runs, func(r *run) []float64 { return r.effectSums }))
	draws := trace(runs, func(s shares) float64 { return s.variances().additive / (math.Exp(s.logTotal) + adjusted) })
	return betaWith(stat.PopMeanVariance(slices.Concat(draws...), nil))
}

func betaWith(mean, variance float64) darwinfit.Prior {
	size := mean*(1-mean)/variance - 1
	return darwinfit.Prior{Family: "beta", A: mean * size, B: (1 - mean) * size}
}

func (m *model) breedingValues(runs []*run) []BreedingValue {
	means := pool(runs, func(r *run) []float64 { return r.sums })
	squares := pool(runs, func(r *run) []float64 { return r.squares })
	values := make([]BreedingValue, len(m.ids))
	for i, id := range m.ids {
		values[i] = BreedingValue{ID: id, Mean: means[i] * m.scale, SD: math.Sqrt(max(squares[i]-means[i]*means[i], 0)) * m.scale}
		if i < m.informed {
			values[i].Records = int(m.classes[m.class[i]].records)
		}
	}
	slices.SortFunc(values, func(a, b BreedingValue) int { return strings.Compare(a.ID, b.ID) })
	return values
}

// judgeTrend needs no simulation of drift. The slope is linear in the breeding
// values, so under drift it is normal, with a variance that the pedigree gives.
func (m *model) judgeTrend(runs []*run, additive []float64) *Trend {
	var slopes [][]float64
	for _, r := range runs {
		slopes = append(slopes, floats.ScaleTo(make([]float64, len(r.slopes)), m.scale, r.slopes))
	}
	t := &Trend{Slope: newQuantity(slopes)}
	drift := m.variance(m.trend)
	t.Drift = distuv.UnitNormal.Quantile(1-tailMass) * math.Sqrt(drift*stat.Mean(additive, nil))
	direction := math.Copysign(1, t.Slope.Median)
	for k, slope := range slices.Concat(slopes...) {
		t.Exceeds += distuv.UnitNormal.CDF(direction*slope/math.Sqrt(drift*additive[k])) / float64(len(additive))
	}
	return t
}

// priorFor returns Prior as a share of the variance among a series' individuals. That
// is less than the records' if it is adjusted, or if an animal's records were averaged.
func (r *Result) priorFor(s darwinfit.Series) darwinfit.Prior {
	const highest, leastShape = 0.95, 0.25
	var squares, freedom float64
	for _, t := range s.Traits {
		for row := 0; t.Name == r.Trait && row < min(len(t.SD), len(t.Measured)); row++ {
			last := row >= len(s.Class) || len(s.Classes) == 0 || s.Class[row] == s.Classes[len(s.Classes)-1]
			if n := t.Measured[row] - 1; last && n > 0 && t.SD[row] > 0 {
				squares, freedom = squares+n*t.SD[row]*t.SD[row], freedom+n
			}
		}
	}
	if squares == 0 || r.Variance == 0 {
		return r.Prior
	}
	beta, ratio := distuv.Beta{Alpha: r.Prior.A, Beta: r.Prior.B}, r.Variance*freedom/squares
	mean := min(ratio*beta.Mean(), max(highest, beta.Mean()))
	return betaWith(mean, min(ratio*ratio*beta.Variance(), mean*(1-mean)/(1+leastShape/min(mean, 1-mean))))
}

// Inform returns the options of a fit of the series, with the prior of h2[Trait] under
// which its sigma is the additive variance. It changes nothing if they name either.
func (r *Result) Inform(s darwinfit.Series, o darwinfit.Options) darwinfit.Options {
	h2, sigma := "h2["+r.Trait+"]", "sigma["+r.Trait+"]"
	priors := map[string]darwinfit.Prior{h2: r.priorFor(s)}
	maps.Copy(priors, o.Priors)
	_, fixed := o.Fixed[h2]
	_, bounded := o.Fixed[sigma]
	if _, given := o.Priors[sigma]; !fixed && !bounded && !given {
		o.Priors = priors
	}
	return o
}
