package predict

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Scenario holds what a forecast takes as given. Package darwinfit documents it.
type Scenario struct {
	Name       string
	Time       []float64
	Population []string
	Covariates []census.Column
	Removals   []float64
}

func (s Scenario) errorf(format string, args ...any) error {
	return fmt.Errorf("darwinfit: scenario %q: %s", s.Name, fmt.Sprintf(format, args...))
}

// Check refuses a scenario that does not fit the census, and returns the number
// of steps that it reaches past the last observation.
func (s Scenario) Check(c *census.Census) (reach int, err error) {
	columns := s.Covariates
	if s.Removals != nil {
		columns = append(slices.Clone(columns), census.Column{Name: "removals", Values: s.Removals})
	}
	for j, column := range columns {
		switch {
		case j < len(s.Covariates) && c.Covariates == nil:
			return 0, s.errorf("it gives %q, but the fit has no covariate: fit again with one", column.Name)
		case j < len(s.Covariates) && !slices.Contains(c.Covariates, column.Name):
			return 0, s.errorf("%q is not a covariate of the fit, which has %s", column.Name, text.Join(c.Covariates))
		case len(column.Values) != len(s.Time):
			return 0, s.errorf("%s has %d values for %d times: give one for each row", column.Name, len(column.Values), len(s.Time))
		case slices.ContainsFunc(column.Values, func(v float64) bool { return math.Abs(v) > census.LargestValue }):
			return 0, s.errorf("%s has a value that is too large: correct it, or mark it as missing", column.Name)
		}
	}
	switch {
	case columns == nil:
		return 0, s.errorf("it has no covariate and no removals: give one of them for each time")
	case s.Population != nil && len(s.Population) != len(s.Time):
		return 0, s.errorf("it has %d population labels for %d times: give one for each row, or none", len(s.Population), len(s.Time))
	case s.Removals != nil && len(c.Densities()) > 1:
		return 0, s.errorf("its removals do not say which species or class is taken: give them as later rows of the series instead")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.Population))) {
		if !slices.ContainsFunc(c.Populations, func(p census.Population) bool { return p.Name == name }) {
			return 0, s.errorf("%q is not a population of the fit", name)
		}
	}
	future := false
	for i := range c.Populations {
		p := &c.Populations[i]
		rows, err := s.rowsByStep(p, c.Clock())
		if err != nil {
			return 0, err
		}
		for ahead := range rows {
			future = future || ahead > 0 || s.Removals != nil ||
				slices.ContainsFunc(p.Covariates, func(r census.Record) bool { return math.IsNaN(r.Given(len(p.Time) - 1)) })
			reach = max(reach, ahead-(c.End()+1-p.First-len(p.Time)), 1)
		}
	}
	if !future {
		return 0, s.errorf("it has no time after the last observation: give times after %s", c.When(c.Origin+float64(c.End())*c.Step))
	}
	return reach, nil
}

// rowsByStep returns the scenario's rows for a population, by their steps after
// its last observation. Earlier rows are left out.
func (s Scenario) rowsByStep(p *census.Population, clock census.Clock) (map[int]int, error) {
	const slack = 0.35 // of a step
	rows := map[int]int{}
	for row, time := range s.Time {
		steps := (time - p.Time[len(p.Time)-1]) / clock.Step
		ahead := int(math.Round(min(max(steps, -1), census.MaxSteps)))
		if _, twice := rows[ahead]; math.IsNaN(steps) {
			return nil, s.errorf("row %d has no time: give one, or remove the row", row+1)
		} else if ahead < 0 || s.Population != nil && s.Population[row] != p.Name {
			continue
		} else if math.Abs(math.Remainder(steps, 1)) > slack {
			return nil, s.errorf("%s is not a whole number of steps of %g after the last observation: correct the time", clock.Label(time), clock.Step)
		} else if twice {
			return nil, s.errorf("%s appears twice%s: keep one row for each time", clock.Label(time), text.InPopulation(p.Name))
		}
		rows[ahead] = row
	}
	return rows, nil
}

// given returns each covariate and the scenario's removals, from a population's
// last step on. The scenario comes before the series' own later rows, but not before
// a covariate that was seen at the last step. NaN marks what neither gives.
func (s Scenario) given(c *census.Census, p *census.Population, steps int) (covariates [][]float64, removals []float64) {
	covariates, removals = draws.Filled(len(c.Covariates), steps+1, 0), slices.Repeat([]float64{math.NaN()}, steps+1)
	for j, r := range p.Covariates {
		for k := range steps + 1 {
			covariates[j][k] = r.Given(len(p.Time) - 1 + k)
		}
	}
	rows, _ := s.rowsByStep(p, c.Clock()) // Check has seen any error
	for ahead, row := range rows {
		if ahead > steps {
			continue
		} else if s.Removals != nil {
			removals[ahead] = s.Removals[row]
		}
		for _, column := range s.Covariates {
			own := covariates[slices.Index(c.Covariates, column.Name)]
			if v := column.Values[row]; !math.IsNaN(v) && (ahead > 0 || math.IsNaN(own[0])) {
				own[ahead] = v
			}
		}
	}
	return covariates, removals
}

// Notes says what a forecast under the scenario assumes, and where it leaves
// the range of the data.
func (s Scenario) Notes(c *census.Census, steps int) []string {
	const margin = 0.25 // of a covariate's observed range
	var open, novel, notes []string
	unplanned := false
	for i := range c.Populations {
		p := &c.Populations[i]
		covariates, removals := s.given(c, p, steps)
		for j, values := range covariates {
			_, past := p.Covariates[j].Past(len(p.Time))
			low, high := slices.Min(past), slices.Max(past)
			if floats.HasNaN(values) {
				open = append(open, c.Covariates[j])
			}
			if slices.ContainsFunc(values, func(v float64) bool { return max(low-v, v-high) > margin*(high-low) }) {
				novel = append(novel, c.Covariates[j])
			}
		}
		for k, planned := range removals[:steps] {
			unplanned = unplanned || c.Removals && math.IsNaN(planned) &&
				!slices.ContainsFunc(p.Removals, func(r census.Record) bool { return !math.IsNaN(r.Given(len(p.Time) - 1 + k)) })
		}
	}
	add := func(names []string, format string) {
		if names != nil {
			notes = append(notes, fmt.Sprintf(format, text.Join(slices.Compact(slices.Sorted(slices.Values(names))))))
		}
	}
	add(open, "Future values of %s that are not given are uncertain, and follow the past trend and scatter.")
	add(novel, "The future values of %s lie well outside those that were seen. The forecast assumes that effects stay linear there.")
	if unplanned {
		notes = append(notes, "Nothing is removed in future steps for which no removal is given.")
	}
	for i := range notes {
		if s.Name != "" {
			notes[i] = s.Name + ": " + notes[i]
		}
	}
	return notes
}
