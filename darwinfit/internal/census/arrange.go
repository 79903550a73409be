package census

import (
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Rules says how a table is to be read.
type Rules struct {
	// Exact takes the measurements to have no error.
	Exact bool
	// SkipEmptySites leaves out populations whose every count is zero.
	SkipEmptySites bool
	// Individuals takes whole counts as numbers of animals.
	Individuals bool
	// Stepwise is as in a Census.
	Stepwise bool
	// OwnSteps infers the step from each population's own intervals, even in a rota.
	OwnSteps bool
	// Index takes the densities as an index of the stock. Catchability is its own, if that is known.
	Index        bool
	Catchability float64
}

// arranger holds what Arrange works out before it fills in the populations.
type arranger struct {
	*Census
	table    Table
	counters []counter // by variable
	log      journal
}

// Arrange validates a table, and lays it out on the model's steps.
func Arrange(s Table, rules Rules) (*Census, error) {
	lines, step, err := s.schedule(rules.OwnSteps)
	if err != nil {
		return nil, err
	}
	a := &arranger{table: s, log: journal{}, Census: &Census{TimeName: s.TimeName, InDays: s.InDays, DayZero: s.DayZero, Step: step, Origin: math.Inf(1), Exact: rules.Exact, Stepwise: rules.Stepwise,
		Removals: slices.ContainsFunc(s.Removals, func(v float64) bool { return math.Abs(v) > 0 })}}
	for _, c := range s.Covariates {
		a.Covariates = append(a.Covariates, c.Name)
	}
	if err := a.guessCatchability(rules); err != nil {
		return nil, err
	}
	for _, species := range s.groups() {
		// An empty class fills again from the others, so whole animals are not followed.
		if err := a.addSpecies(species, lines, rules.Individuals && s.Class == nil && a.Catchability == 0); err != nil {
			return nil, err
		}
	}
	var empty []string
	for len(lines) > 0 {
		end := 1
		for end < len(lines) && lines[end].name == lines[0].name {
			end++
		}
		if rules.SkipEmptySites && s.alwaysZero(lines[:end]) {
			empty = append(empty, fmt.Sprintf("%q", lines[0].name))
		} else if err := a.addPopulation(lines[:end]); err != nil {
			return nil, err
		}
		lines = lines[end:]
	}
	a.year = a.yearLength()
	shift := 0.0
	for i := range a.Populations {
		p := &a.Populations[i]
		shift = max(shift, math.Abs(math.Remainder(p.Time[0]-a.Origin, step)))
		p.First = int(math.Round(min((p.Time[0]-a.Origin)/step, math.MaxInt32)))
	}
	if empty != nil {
		a.Warnings = append(a.Warnings, warning.EmptySite.Say("Nothing was ever counted in %s: such a population is left out of the fit and of the forecasts.", text.Join(empty)))
	}
	a.writeNotes()
	if shift > step/10 {
		a.Notes = append(a.Notes, fmt.Sprintf("The populations were counted at different times. In totals and in what they share, each is moved to the nearest common step, "+
			"by up to %.3g units of %s. A shorter --step avoids that.", shift, a.TimeName))
	}
	a.Warnings = append(a.Warnings, a.slightRemovals()...)
	return a.Census, nil
}

func (s Table) alwaysZero(lines []timeline) bool {
	return !slices.ContainsFunc(lines, func(l timeline) bool {
		return slices.ContainsFunc(l.rows, func(row int) bool { return draws.Finite(s.logDensity(row)) })
	})
}

// addSpecies adds a species' density, and the traits that were measured on it.
func (a *arranger) addSpecies(species string, lines []timeline, individuals bool) error {
	var rows []int
	lines = draws.Pick(lines, func(i int) bool { return lines[i].species == species })
	for _, l := range lines {
		rows = append(rows, l.rows...)
	}
	// typical returns the mean of the known variances. The rows are in order, so
	// the order of the table does not change its last bit.
	typical := func(known bool, variance func(row int) float64) float64 {
		var sds []float64
		for _, row := range rows {
			if known && !a.Exact && !math.IsNaN(variance(row)) {
				sds = append(sds, math.Sqrt(variance(row)))
			}
		}
		if sds == nil {
			return 0
		}
		return math.Pow(draws.RootMeanSquare(sds), 2)
	}
	c := newCounter(a.table, rows)
	density := Variable{Name: a.table.DensityName, Key: "density", Species: species, Density: len(a.Variables), Trait: -1,
		TypicalNoise: typical(a.table.DensitySE != nil, c.surveyVariance), Zero: c.zero}
	if a.table.Class != nil {
		density.Species, density.Class = "", species
	}
	if surveyed := a.table.DensitySE != nil; individuals && a.Stepwise {
		density.readStepwise(c.steadiness(lines), a.table.Effort != nil, a.Exact || surveyed)
	} else if individuals {
		density.readAnimals(c.steadiness(lines), a.Exact, surveyed)
	}
	if math.IsNaN(c.zero) {
		return Faultf(-1, density.Title(), "every count is zero or missing, so nothing can be estimated")
	}
	a.Variables, a.counters = append(a.Variables, density), append(a.counters, c)
	for i, t := range a.table.Traits {
		if species != "" && !slices.ContainsFunc(rows, func(row int) bool { return !math.IsNaN(t.Mean[row]) }) {
			continue
		}
		a.counters = append(a.counters, c)
		a.Variables = append(a.Variables, Variable{Name: t.Name, Key: t.Name, Species: density.Species, Class: density.Class, Density: density.Density, Trait: i, OneSex: t.OneSex,
			TypicalNoise: typical(t.SE != nil, func(row int) float64 { return t.SE[row]*t.SE[row] + 0*t.Mean[row] })})
	}
	return nil
}

// placed is a row of the table on a step of its population.
type placed struct {
	row, step int
	density   int // the variable of its species
}

// align puts the rows of a population's species on common steps, of which 0 is
// that of the first observation. It also returns the number of steps to the last.
func (a *arranger) align(lines []timeline) (rows []placed, steps int) {
	s := a.table
	for _, l := range lines {
		density := slices.IndexFunc(a.Variables, func(v Variable) bool { return v.Group() == l.species })
		offset := math.Round((s.Time[l.rows[0]] - s.Time[lines[0].rows[0]]) / a.Step)
		for k, row := range l.rows {
			rows = append(rows, placed{row, l.steps[k] + int(min(max(offset, -2*MaxSteps), 2*MaxSteps)), density})
		}
	}
	slices.SortStableFunc(rows, func(a, b placed) int { return a.step - b.step })
	first, last := math.MaxInt, math.MinInt
	for _, r := range rows {
		if !s.isEmpty(r.row) {
			first, last = min(first, r.step), max(last, r.step)
		}
	}
	for i, r := range rows {
		if (r.step < first || r.step > last) && !s.hasDrivers(r.row) {
			a.log.add(event{kind: emptyEnd}, lines[0].name, s.Time[r.row])
		}
		rows[i].step -= first
	}
	if first > last {
		return nil, 0
	}
	return rows, last - first + 1
}

func (a *arranger) addPopulation(lines []timeline) error {
	rows, steps := a.align(lines)
	if steps == 0 {
		return nil
	} else if rows[len(rows)-1].step-rows[0].step >= MaxSteps {
		return Faultf(-1, a.TimeName, "the species span more than the limit of %d steps: check their times", MaxSteps)
	}
	n, nan := len(a.Variables), math.NaN()
	p := Population{Name: lines[0].name, Time: slices.Repeat([]float64{nan}, steps),
		Values: draws.Filled(steps, n, nan), Noise: draws.Filled(steps, n, 0), Shown: draws.Filled(steps, n, nan)}
	if a.table.Effort != nil {
		p.Exposure = draws.Filled(steps, n, 1)
	}
	for _, r := range rows {
		if 0 <= r.step && r.step < steps {
			p.Time[r.step] = a.table.Time[r.row]
			a.measure(&p, r)
		}
	}
	for k := range steps {
		if math.IsNaN(p.Time[k]) {
			p.Time[k] = p.Time[k-1] + a.Step
		}
		if !slices.ContainsFunc(p.Values[k], draws.Finite) {
			a.log.add(event{kind: gap}, p.Name, p.Time[k])
			continue
		}
		if k > 0 && math.Abs((p.Time[k]-p.Time[k-1])/a.Step-1) > 2*inferredSlack {
			a.log.add(event{kind: offStep}, p.Name, p.Time[k])
		}
		for v, value := range p.Values[k] {
			if math.IsNaN(value) {
				a.log.add(event{missingValue, v}, p.Name, p.Time[k])
			}
		}
	}
	for _, v := range a.Densities() {
		if !a.Stepwise {
			p.weighZeros(v, math.Exp(a.Variables[v].Zero))
		}
	}
	a.addSamples(&p, rows)
	a.addRemovals(&p, rows)
	if err := a.addCovariates(&p, rows); err != nil {
		return err
	}
	a.Origin, a.Populations = min(a.Origin, p.Time[0]), append(a.Populations, p)
	return nil
}

// measure copies the observations of one row into its population.
func (a *arranger) measure(p *Population, r placed) {
	s, c := a.table, a.counters[r.density]
	if s.isEmpty(r.row) {
		return
	}
	a.Rows++
	values, noise, shown := p.Values[r.step], p.Noise[r.step], p.Shown[r.step]
	known := func(v int, variance float64) {
		if math.IsNaN(variance) {
			variance = a.Variables[v].TypicalNoise
			a.log.add(event{missingError, v}, p.Name, p.Time[r.step])
		}
		noise[v] = variance
	}
	y := s.logDensity(r.row)
	if p.Exposure != nil && !math.IsNaN(y) {
		p.Exposure[r.step][r.density] = c.exposure(r.row)
	}
	switch {
	case math.IsNaN(y):
	case math.IsInf(y, -1):
		values[r.density], noise[r.density], shown[r.density] = c.zero-math.Log(c.exposure(r.row)), zeroVariance, 0
		a.log.add(event{zeroCount, r.density}, p.Name, p.Time[r.step])
	default:
		values[r.density], shown[r.density] = y-math.Log(c.exposure(r.row)), c.count(r.row)/c.exposure(r.row)
		if s.DensitySE != nil && !a.Exact {
			known(r.density, c.surveyVariance(r.row))
		} else {
			noise[r.density] = a.Variables[r.density].PoissonShare(c.exposure(r.row)) * CountingVariance(c.count(r.row))
		}
	}
	for v := r.density + 1; v < len(a.Variables) && !a.Variables[v].IsDensity(); v++ {
		t := s.Traits[a.Variables[v].Trait]
		values[v], shown[v] = t.Mean[r.row], t.Mean[r.row]
		if t.SE != nil && !math.IsNaN(values[v]) && !a.Exact {
			known(v, t.SE[r.row]*t.SE[r.row])
		}
	}
}

// record lays out the values of a column in the rows that keep accepts.
func record(column []float64, rows []placed, keep func(placed) bool) Record {
	r := Record{First: rows[0].step, Values: slices.Repeat([]float64{math.NaN()}, rows[len(rows)-1].step-rows[0].step+1)}
	for _, at := range rows {
		if keep(at) && !math.IsNaN(column[at.row]) {
			r.Values[at.step-r.First] = column[at.row]
		}
	}
	return r
}

func (a *arranger) addRemovals(p *Population, rows []placed) {
	p.Removals = make([]Record, len(a.Variables))
	for _, v := range a.Densities() {
		if a.table.Removals == nil {
			continue
		}
		p.Removals[v] = record(a.table.Removals, rows, func(r placed) bool { return r.density == v })
		for k, shown := range p.Shown {
			if a.Taken(p.Removals[v].Given(k)) > shown[v] {
				a.log.add(event{overdrawn, v}, p.Name, p.Time[k])
			}
		}
	}
}

func (a *arranger) addCovariates(p *Population, rows []placed) error {
	for _, c := range a.table.Covariates {
		r := record(c.Values, rows, func(placed) bool { return true })
		for _, at := range rows {
			if v := c.Values[at.row]; !math.IsNaN(v) && v != r.Given(at.step) {
				return Faultf(at.row, c.Name, "the species or classes have different values at one time, but share their covariates: give one value")
			}
		}
		if !r.fitLine(len(p.Time)) {
			return Faultf(-1, c.Name, "it has no value%s up to the last observation: give some, or leave the covariate out", text.InPopulation(p.Name))
		}
		p.Covariates = append(p.Covariates, r)
	}
	return nil
}

func (a *arranger) writeNotes() {
	if name := a.StepName(); a.Step != 1 && name != "" {
		a.Notes = append(a.Notes, "One step of the model is a "+name+", and all rates are for one step.")
	} else if a.Step != 1 {
		a.Notes = append(a.Notes, "One step of the model is "+a.Lasting(a.Step)+", and all rates are for one step.")
	}
	a.Notes = append(a.Notes, a.log.describe(a.Census)...)
	for _, t := range append([]Trait{{Name: a.table.DensityName, SE: a.table.DensitySE}}, a.table.Traits...) {
		if t.SE != nil && a.Exact {
			a.Notes = append(a.Notes, fmt.Sprintf("The standard errors of %s are not used, since measurements are taken as exact.", t.Name))
		}
	}
	for _, v := range a.Densities() {
		if a.table.Effort != nil {
			a.Notes = append(a.Notes, fmt.Sprintf("%s is scaled to the median effort, %.6g, in the fit, the paths and the forecasts.",
				a.Variables[v].Title(), a.counters[v].effort))
		}
		if note := a.Variables[v].counted(); note != "" && a.Individuals() {
			a.Notes = append(a.Notes, note)
		}
	}
}
