package census

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Sample is what the recorded individuals of one step say of one variable.
// darwinfit.Series and darwinfit.Trait define the fields. The zero value says nothing.
type Sample struct {
	// AtRisk and Survived belong to a density.
	AtRisk, Survived float64
	// SD is 0 if it is not known, and Measured is then 0 too. Measured alone is 0
	// if the table gives neither it nor a standard error, from which it follows.
	SD, Measured float64
	// These are all 0 if the step has no estimate of selection.
	Pivot, Gradient, GradientSE, Curvature, CurvatureSE float64
}

// Sample returns what individuals say of a variable at one of the population's steps.
func (p *Population) Sample(step, variable int) Sample {
	if step >= len(p.samples) {
		return Sample{}
	}
	return p.samples[step][variable]
}

// eachSample visits those of a variable in every population.
func (c *Census) eachSample(variable int, visit func(Sample)) {
	for _, p := range c.Populations {
		for _, row := range p.samples {
			visit(row[variable])
		}
	}
}

// ShowsSelection reports that recruits depend on a trait. It is a χ² test at 5%
// of three things together: the mean gradient, its trend through time, and the
// mean curvature where that is of a peak.
func (c *Census) ShowsSelection(trait int) bool {
	const level, tested = 0.05, 3
	var times, gradients, weights []float64
	var bend, bendWeight float64
	for _, p := range c.Populations {
		for k, row := range p.samples {
			if s := row[trait]; s.GradientSE > 0 {
				times, gradients, weights = append(times, float64(p.First+k)), append(gradients, s.Gradient), append(weights, 1/(s.GradientSE*s.GradientSE))
				weight := 1 / (s.CurvatureSE * s.CurvatureSE)
				bend, bendWeight = bend+weight*s.Curvature, bendWeight+weight
			}
		}
	}
	if times == nil {
		return false
	}
	middle, mean := stat.Mean(times, weights), stat.Mean(gradients, weights)
	var slope, slopeWeight float64
	for i, t := range times {
		slope += weights[i] * (t - middle) * gradients[i]
		slopeWeight += weights[i] * (t - middle) * (t - middle)
	}
	squares := mean * mean * floats.Sum(weights)
	if floats.Min(times) < floats.Max(times) {
		squares += slope * slope / slopeWeight
	}
	if bend < 0 {
		squares += bend * bend / bendWeight
	}
	return distuv.ChiSquared{K: tested}.Survival(squares) < level
}

// AmongIndividuals returns a trait's pooled standard deviation within steps, or 0
// if none is given, and the standard error of its logarithm.
func (c *Census) AmongIndividuals(trait int) (sd, doubt float64) {
	const assumed, leastDoubt = 20, 0.005 // individuals, where their number is not given
	var variances, freedoms []float64
	c.eachSample(trait, func(s Sample) {
		if s.SD > 0 {
			variances, freedoms = append(variances, s.SD*s.SD), append(freedoms, max(cmp.Or(s.Measured, assumed)-1, 1))
		}
	})
	if variances == nil {
		return 0, 0
	}
	// Steps may differ by more than their samples explain.
	mean, scatter := stat.MeanStdDev(variances, freedoms)
	doubt = max(1/math.Sqrt(2*floats.Sum(freedoms)), leastDoubt)
	if n := float64(len(variances)); n > 1 {
		doubt = max(doubt, scatter/mean/2/math.Sqrt(n))
	}
	return math.Sqrt(mean), doubt
}

// Selected reports that records show selection on a trait in some step that the series goes on from.
func (c *Census) Selected(trait int) bool {
	return slices.ContainsFunc(c.Populations, func(p Population) bool {
		return slices.ContainsFunc(p.samples[:max(len(p.samples)-1, 0)], func(row []Sample) bool { return row[trait].GradientSE > 0 })
	})
}

// Fates returns how many recorded individuals of a species lived through a step
// and how many did not, with Pearson's measure of how much steps differ. That is 1
// if they differ only by chance.
func (c *Census) Fates(density int) (lived, died, dispersion float64) {
	var steps, squares float64
	c.eachSample(density, func(s Sample) { lived, died = lived+s.Survived, died+s.AtRisk-s.Survived })
	share := lived / (lived + died)
	c.eachSample(density, func(s Sample) {
		if miss := s.Survived - share*s.AtRisk; s.AtRisk > 0 && lived*died > 0 {
			steps, squares = steps+1, squares+miss*miss/(s.AtRisk*share*(1-share))
		}
	})
	return lived, died, max(squares/max(steps-1, 1), 1)
}

// samplesBefore returns the first steps' samples, as they stood at the last of
// them: who survives that step, and who recruits, is known only at the next.
func samplesBefore(samples [][]Sample, end int) [][]Sample {
	if samples == nil {
		return nil
	}
	last := make([]Sample, len(samples[end-1]))
	for v, s := range samples[end-1] {
		last[v] = Sample{SD: s.SD, Measured: s.Measured}
	}
	return append(slices.Clone(samples[:end-1]), last)
}

func (t Trait) selectionColumns() []Column {
	return []Column{{t.Name + " Pivot", t.Pivot}, {t.Name + " Gradient", t.Gradient}, {t.Name + " GradientSE", t.GradientSE},
		{t.Name + " Curvature", t.Curvature}, {t.Name + " CurvatureSE", t.CurvatureSE}}
}

func (s Table) survivalColumns() []Column {
	return []Column{{"AtRisk", s.AtRisk}, {"Survived", s.Survived}}
}

// sampleColumns returns the optional columns that sum up records of individuals.
func (s Table) sampleColumns() []Column {
	columns := s.survivalColumns()
	for _, t := range s.Traits {
		columns = append(columns, Column{t.Name + " SD", t.SD}, Column{t.Name + " Measured", t.Measured})
		columns = append(columns, t.selectionColumns()...)
	}
	return columns
}

func (s Table) checkSamples() error {
	if err := checkTogether(s.survivalColumns()); err != nil {
		return err
	}
	for row, survived := range s.Survived {
		if survived < 0 || survived > s.AtRisk[row] {
			return Faultf(row, "Survived", "%g of %g individuals cannot survive: correct one of them", survived, s.AtRisk[row])
		}
	}
	for _, t := range s.Traits {
		if err := checkTogether(t.selectionColumns()); err != nil {
			return err
		}
		for _, c := range []Column{{t.Name + " SD", t.SD}, {t.Name + " Measured", t.Measured}} {
			if row := slices.IndexFunc(c.Values, func(v float64) bool { return v < 0 }); row >= 0 {
				return Faultf(row, c.Name, "%g is negative, which it cannot be: correct it, or mark it as missing", c.Values[row])
			}
		}
		for _, c := range []Column{{t.Name + " GradientSE", t.GradientSE}, {t.Name + " CurvatureSE", t.CurvatureSE}} {
			if row := slices.IndexFunc(c.Values, func(v float64) bool { return v <= 0 }); row >= 0 {
				return Faultf(row, c.Name, "%g cannot be its standard error: give a positive one", c.Values[row])
			}
		}
	}
	return nil
}

// checkTogether checks that each row has a value in all the columns, or in none.
func checkTogether(columns []Column) error {
	for _, given := range columns {
		for row, v := range given.Values {
			lacking := slices.IndexFunc(columns, func(c Column) bool { return c.Values == nil || math.IsNaN(c.Values[row]) })
			if lacking >= 0 && !math.IsNaN(v) {
				return Faultf(row, columns[lacking].Name, "it is missing, but %s is given: give both or neither", given.Name)
			}
		}
	}
	return nil
}

func (a *arranger) addSamples(p *Population, rows []placed) {
	s := a.table
	if !slices.ContainsFunc(s.sampleColumns(), func(c Column) bool { return c.Values != nil }) {
		return
	}
	p.samples = make([][]Sample, len(p.Time))
	for k := range p.samples {
		p.samples[k] = make([]Sample, len(a.Variables))
	}
	for _, r := range rows {
		if r.step < 0 || r.step >= len(p.Time) {
			continue
		}
		p.samples[r.step][r.density] = Sample{AtRisk: orZero(s.AtRisk, r.row), Survived: orZero(s.Survived, r.row)}
		for v := r.density + 1; v < len(a.Variables) && !a.Variables[v].IsDensity(); v++ {
			p.samples[r.step][v] = s.Traits[a.Variables[v].Trait].sample(r.row)
		}
	}
}

func (t Trait) sample(row int) Sample {
	s := Sample{SD: orZero(t.SD, row), Pivot: orZero(t.Pivot, row), Gradient: orZero(t.Gradient, row), GradientSE: orZero(t.GradientSE, row),
		Curvature: orZero(t.Curvature, row), CurvatureSE: orZero(t.CurvatureSE, row)}
	if s.SD == 0 {
		return s
	}
	s.Measured = orZero(t.Measured, row)
	if se := orZero(t.SE, row); s.Measured == 0 && se > 0 {
		s.Measured = (s.SD / se) * (s.SD / se)
	}
	return s
}

func orZero(column []float64, row int) float64 {
	if column == nil || math.IsNaN(column[row]) {
		return 0
	}
	return column[row]
}
