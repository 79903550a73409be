package darwinfit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Forecast is the distribution of the next observations.
type Forecast struct {
	// Fans holds density and then each trait, for one species, one population
	// and one scenario after another.
	Fans []Fan
	// Lags holds each measured trait's optimum less its true mean, in the same
	// order. It is nil where the optimum cannot move.
	Lags []Fan
	// Totals holds the sum of the densities of several populations or classes, after the
	// last observation in any of them.
	Totals []Fan
	// TimeName labels the times.
	TimeName string
	// Notes says what the forecast assumes.
	Notes []string
	// Step is the length of a step, in the units of time.
	Step float64
}

// Fan is the forecast of one variable of one population. Its Observed values
// are all NaN.
type Fan struct {
	Path
	// Draws[k][i] is the value at Time[k] in the i-th simulated future. The
	// fans of one forecast share their futures.
	Draws [][]float64
	// Scenario is the name of its scenario, if there is one.
	Scenario string
	// Extinct[k] is the probability that the population will have died out by
	// Time[k]. It is nil unless the densities are whole numbers of animals.
	Extinct []float64

	// Groups is the same for neighbouring futures that share their parameters, and
	// Lifetimes holds the steps that each lasts. The risks' intervals come from these.
	Groups    []int
	Lifetimes []float64
}

// ChanceBelow returns, for each time, the chance that the variable will have
// been observed below the level at least once by then.
func (f Fan) ChanceBelow(level float64) []float64 {
	return predict.ShareEnded(f.stepsAbove(level), len(f.Draws))
}

// Forecast simulates the observations of the given number of steps after each
// population's last. It carries the uncertainty of the parameters, of the last
// state, of the process and of measurement. Covariates take the values that the
// series gives for those times, and otherwise follow their own past. The fit's
// seed fixes the outcome.
func (r *Result) Forecast(steps int) (*Forecast, error) {
	return r.forecast(steps, []predict.Scenario{{}})
}

// StepsAhead returns the number of steps after the last observation for which
// the series gives covariates or removals.
func (r *Result) StepsAhead() int {
	r = r.orEmpty()
	steps := 0
	for i := 0; r.fitted != nil && i < len(r.fitted.Populations); i++ {
		p := &r.fitted.Populations[i]
		steps = max(steps, p.Ahead()-lead(r.fitted.Census, p))
	}
	return steps
}

// lead counts the steps from a population's last observation to the last in any.
func lead(c *census.Census, p *census.Population) int { return c.End() + 1 - p.First - len(p.Time) }

// ForecastUnder is Forecast under each of the scenarios. They share their random
// numbers, so that they differ only by what they say. With 0 steps it goes as far
// as the scenarios reach.
func (r *Result) ForecastUnder(steps int, scenarios ...Scenario) (*Forecast, error) {
	r = r.orEmpty()
	if r.fitted == nil || len(scenarios) == 0 {
		return r.Forecast(cmp.Or(steps, r.StepsAhead()))
	}
	var all []predict.Scenario
	reach := 0
	for i, s := range scenarios {
		own := predict.Scenario{Name: cmp.Or(s.Name, fmt.Sprint("scenario ", i+1)), Time: s.Time, Population: s.Population,
			Covariates: columnsOf(s.Covariates), Removals: s.Removals}
		if slices.ContainsFunc(all, func(other predict.Scenario) bool { return other.Name == own.Name }) {
			return nil, fmt.Errorf("darwinfit: two scenarios are called %q: give each a name of its own", own.Name)
		}
		last, err := own.Check(r.fitted.Census)
		if err != nil {
			return nil, err
		}
		all, reach = append(all, own), max(reach, last)
	}
	f, err := r.forecast(cmp.Or(steps, reach), all)
	if err != nil {
		return nil, err
	}
	for _, s := range scenarios {
		f.Notes = append(f.Notes, s.Notes...)
	}
	return f, nil
}

func (r *Result) forecast(steps int, scenarios []predict.Scenario) (*Forecast, error) {
	if r = r.orEmpty(); r.fitted == nil {
		return nil, errNotFitted
	}
	futures, err := r.futures(steps, len(scenarios))
	if err != nil {
		return nil, err
	}
	return r.forecastFrom(r.present(futures), steps, futures, scenarios)
}

// futures returns how many a forecast can afford.
func (r *Result) futures(steps, scenarios int) (int, error) {
	const mostValues, most, least = 10_000_000, 4000, 200
	m := r.fitted
	if most := MaxForecast / len(m.Populations) / scenarios; steps < 1 || steps > most {
		return 0, fmt.Errorf("darwinfit: cannot forecast %d steps: give from 1 to %d, since the limit is %d over all populations and scenarios", steps, most, MaxForecast)
	}
	return min(most, max(mostValues/(steps*len(m.Variables)*len(m.Populations)*scenarios), least)), nil
}

// present returns the start of so many futures. Several share each draw, which shows how sure a risk is.
func (r *Result) present(futures int) *predict.Present {
	const sharing = 4
	return predict.NewPresent(r.fitted, draws.Thin(r.draws, r.fitted.Affordable(futures/sharing)), r.Options.random(particleStream))
}

func (r *Result) forecastFrom(now *predict.Present, steps, futures int, scenarios []predict.Scenario) (*Forecast, error) {
	m := r.fitted
	f := &Forecast{TimeName: m.TimeName, Step: m.Step}
	for _, s := range scenarios {
		forecaster, err := predict.NewForecaster(now, s, futures, r.Options.random(forecastStream), filter.NewYears(r.Options.Seed))
		if err == nil {
			err = f.add(m, forecaster, s.Name, steps, futures)
		}
		if err != nil {
			return nil, err
		}
		f.Notes = append(f.Notes, s.Notes(m.Census, steps)...)
	}
	for _, trait := range caution.LostOptima(m.Model, r.draws) {
		for i, lag := range f.Lags {
			f.Lags[i].Unbounded = lag.Unbounded || lag.Variable == m.Variables[trait].Name && lag.Species == m.Variables[trait].Species
		}
	}
	f.noteSmallCounts(m.Census, now)
	if unseen := m.OffSeason(steps); unseen != nil {
		f.Notes = append(f.Notes, "Nothing was ever counted at the time of year of "+m.List(unseen)+
			". Do not use the forecast for those times. A risk that spans them counts them as surveys too.")
	}
	if slices.ContainsFunc(f.Fans, func(fan Fan) bool { return slices.ContainsFunc(fan.Estimates, Estimate.unbounded) }) {
		f.Notes = append(f.Notes, "An interval with no upper end holds futures in which nothing checks growth: forecast fewer steps.")
	}
	return f, nil
}

// hasTotal reports that there are several populations or classes, and that they can be
// followed to the same times.
func hasTotal(m *filter.Filter) bool {
	return (len(m.Populations) > 1 || m.Classed()) && !slices.ContainsFunc(m.Populations, func(p census.Population) bool {
		return lead(m.Census, &p) > MaxGap
	})
}

// add simulates every population under one scenario.
func (f *Forecast) add(m *filter.Filter, forecaster *predict.Forecaster, scenario string, steps, futures int) error {
	var labels []int
	vacant := map[int]predict.Vacancy{} // of each species
	newFan := func(p *census.Population, variable int, sample [][]float64) Fan {
		fan := Fan{Path: newPath(m.Census, p, m.Variables[variable]), Draws: sample[:steps], Scenario: scenario, Groups: labels}
		for k, values := range fan.Draws {
			fan.Time = append(fan.Time, p.Time[len(p.Time)-1]+float64(k+1)*m.Step)
			fan.Observed, fan.Estimates = append(fan.Observed, math.NaN()), append(fan.Estimates, summarise(values))
		}
		return fan
	}
	totals, last := map[int][][]float64{}, 0.0
	if hasTotal(m) {
		for _, density := range m.Seniors() {
			totals[density] = draws.Filled(steps, futures, 0)
		}
	}
	for site := range m.Populations {
		p, ahead := &m.Populations[site], 0
		if len(totals) > 0 {
			ahead = lead(m.Census, p)
		}
		if ahead == 0 {
			last = p.Time[len(p.Time)-1]
		}
		out, err := forecaster.Simulate(site, ahead+steps)
		if err != nil {
			return err
		}
		labels = out.Labels
		for v, sample := range out.Measured {
			fan := newFan(p, v, sample)
			if out.Extinct[v] != nil {
				fan.Extinct, fan.Lifetimes = out.Extinct[v][:steps], out.Lifetimes[v]
				vacant[m.Senior(v)] = vacant[m.Senior(v)].With(out.Empty[v][ahead:])
			}
			if v == 0 {
				f.noteEndings(fan, out, m.Delicate())
			}
			if f.Fans = append(f.Fans, fan); out.Lags[v] != nil {
				f.Lags = append(f.Lags, newFan(p, v, out.Lags[v]))
			}
			for k, sums := range totals[m.Senior(v)] {
				floats.Add(sums, sample[ahead+k])
			}
		}
	}
	for _, density := range slices.Sorted(maps.Keys(totals)) {
		total := newFan(&census.Population{Time: []float64{last}}, density, totals[density])
		total.Class, total.Lifetimes = "", vacant[density].Lifetimes()
		f.Totals = append(f.Totals, total)
	}
	return nil
}

// Chance is the probability of an event. Lower and Upper hold 90% of the values
// that it takes over the parameters: how sure the risk itself is. They are NaN
// for an event in the past.
type Chance struct {
	Probability, Lower, Upper float64
}

func (c Chance) interval() string {
	if math.IsNaN(c.Lower) || text.Percent(c.Lower) == text.Percent(c.Upper) {
		return ""
	}
	return text.Percent(c.Lower) + " to " + text.Percent(c.Upper)
}

// chances returns, for each time, that of having come to the end of a lifetime, in steps.
func (f Fan) chances(lifetimes []float64) []Chance {
	labels := f.Groups
	if len(labels) != len(lifetimes) { // The fan is not a forecast's own.
		labels = make([]int, len(lifetimes))
		for i := range labels {
			labels[i] = i
		}
	}
	all := make([]Chance, len(f.Draws))
	for k := range all {
		c := &all[k]
		c.Probability, c.Lower, c.Upper = predict.Chance(labels, func(i int) bool { return lifetimes[i] <= float64(k) })
	}
	return all
}

// RiskBelow is [Fan.ChanceBelow] with intervals.
//
// Several futures share each draw of the parameters, and how often they agree gives the
// risk's variance. The interval is that of the beta distribution with that mean and
// variance.
func (f Fan) RiskBelow(level float64) []Chance { return f.chances(f.stepsAbove(level)) }

// stepsAbove returns the steps that each future lasts before it is first seen below a level.
func (f Fan) stepsAbove(level float64) (lifetimes []float64) {
	for k, values := range slices.Backward(f.Draws) {
		for len(lifetimes) < len(values) {
			lifetimes = append(lifetimes, math.Inf(1))
		}
		for i, v := range values {
			if v < level {
				lifetimes[i] = float64(k)
			}
		}
	}
	return lifetimes
}

// RiskExtinct is Extinct with intervals. For a total it is the chance that every site
// has been empty at one time. It is nil unless the densities are whole animals.
func (f Fan) RiskExtinct() []Chance {
	if f.Lifetimes == nil {
		var given []Chance
		for _, p := range f.Extinct {
			given = append(given, Chance{p, math.NaN(), math.NaN()})
		}
		return given
	}
	return f.chances(f.Lifetimes)
}

// whole returns the fan of a species' total over its sites and classes, or an empty one.
func (f *Forecast) whole(species string) Fan {
	fans := f.Totals
	if fans == nil && f.Fans[0].Population == f.Fans[len(f.Fans)-1].Population {
		fans = f.Fans
	}
	if i := slices.IndexFunc(fans, func(fan Fan) bool { return fan.Trait < 0 && fan.Species == species }); i >= 0 {
		return fans[i]
	}
	return Fan{}
}
