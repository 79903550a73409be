package darwinfit

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/findings"
	"github.com/darwinlab/darwinlab/darwinfit/internal/trend"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Trend is the change of a species' true density, summed over all its sites and
// classes with the gaps filled. It says what happened at those sites, and not
// whether that will go on.
type Trend struct {
	// Path is the index: the total as a percentage of that at the first time.
	Path
	// Logs[k][i] is the logarithm of the total at Time[k] in the i-th draw.
	Logs [][]float64
	// PerStep is the percent change in a step along the least-squares line through
	// the logarithms. Change is that from the first time to the last or, where
	// steps are parts of a year, from the first year to the last.
	PerStep, Change Estimate
	// Category is TRIM's: "strong increase", "moderate increase", "stable",
	// "uncertain", "moderate decline" or "steep decline". It is "" unless times are years,
	// or dates that span two years.
	Category string
	// Sites holds percent_per_step and percent_change for each of several populations.
	Sites []Quantity
}

// Trends returns one for each species. [Result.Findings] has them too.
func (r *Result) Trends() ([]Trend, error) { return r.trends(false) }

// trends may leave out the classes that are too young to breed.
func (r *Result) trends(mature bool) ([]Trend, error) {
	// Many sites get enough draws for a 95% interval, unless the series is too long to hold them.
	const mostDraws, enough, mostValues = 500, 200, 2_000_000
	r = r.orEmpty()
	m := r.fitted
	if m == nil {
		return nil, errNotFitted
	}
	seniors, times := m.Seniors(), make([]float64, m.End()+1)
	for k := range times {
		times[k] = m.Origin + float64(k)*m.Step
	}
	slopes, changes := map[[2]int][]float64{}, map[[2]int][]float64{} // by site and species
	totals := findings.Totals(m, mature, draws.Thin(r.draws, max(m.Affordable(mostDraws), min(enough, mostValues/len(times)))), r.Options.random(trendStream),
		func(site, species int, logs []float64) {
			if key, own := [2]int{site, species}, m.Populations[site].Time; len(m.Populations) > 1 && len(own) > 1 {
				for k, density := range logs {
					logs[k] = math.Log(density)
				}
				slopes[key] = append(slopes[key], trend.Percent(trend.Slope(own, logs)*m.Step))
				changes[key] = append(changes[key], trend.Percent(trend.Change(logs, wholeCycle(m.StepsInYear(), own))))
			}
		})
	var all []Trend
	for i, histories := range totals {
		if histories == nil {
			return nil, errors.New("darwinfit: there is no total to follow, since some step has no population or the model overflows: fit periods that do not overlap apart")
		}
		v := m.Variables[seniors[i]]
		v.Class = ""
		t := newTrend(newPath(m.Census, &census.Population{}, v), times, histories, m.Yearly(), m.StepsInYear())
		for site, p := range m.Populations {
			if key := [2]int{site, i}; slopes[key] != nil {
				t.Sites = append(t.Sites, percents(Path{Population: p.Name, Species: v.Species, Variable: v.Name}, summarise(slopes[key]), summarise(changes[key]))...)
			}
		}
		all = append(all, t)
	}
	return all, nil
}

// wholeCycle returns the number of steps in a year, if there are two whole years of them, and otherwise 1.
func wholeCycle(steps int, times []float64) int {
	if 2*steps <= len(times) {
		return steps
	}
	return 1
}

// newTrend sums up draws of the history of ln density.
func newTrend(path Path, times []float64, histories [][]float64, categorised bool, cycle int) Trend {
	t := Trend{Path: path, Logs: draws.Filled(len(times), len(histories), 0)}
	var yearly, perStep, changes []float64
	step := (times[len(times)-1] - times[0]) / float64(len(times)-1)
	for d, logs := range histories {
		slope := trend.Slope(times, logs)
		yearly, perStep = append(yearly, trend.Percent(slope*path.Clock.YearLength())), append(perStep, trend.Percent(slope*step))
		changes = append(changes, trend.Percent(trend.Change(logs, wholeCycle(cycle, times))))
		for k, v := range logs {
			t.Logs[k][d] = v
		}
	}
	t.Time, t.Observed = times, slices.Repeat([]float64{math.NaN()}, len(times))
	for _, logs := range t.Logs {
		since := draws.Summarise(floats.SubTo(make([]float64, len(logs)), logs, t.Logs[0]))
		t.Estimates = append(t.Estimates, Estimate(since.Map(func(v float64) float64 { return 100 * math.Exp(v) })))
	}
	if t.PerStep, t.Change = summarise(perStep), summarise(changes); categorised {
		t.Category = trend.Category(yearly)
	}
	return t
}

func percents(of Path, perStep, change Estimate) []Quantity {
	quantity := func(kind findings.Kind, e Estimate) Quantity {
		return Quantity{Name: string(kind), Meaning: kind.Meaning(), Population: of.Population, Species: of.Species, Variable: of.Variable, Estimate: e}
	}
	return []Quantity{quantity(findings.PercentPerStep, perStep), quantity(findings.PercentChange, change)}
}

// Table returns the index as rows of text, the header first.
func (t Trend) Table() [][]string {
	rows := [][]string{{"time", "index", "90% interval"}}
	for k, e := range t.Estimates {
		if rows = append(rows, []string{t.Clock.Label(t.Time[k]), e.words().Centre(), e.words().Interval()}); k == 0 {
			rows[1][2] = "the base"
		}
	}
	return rows
}

// String returns the trend in two sentences.
func (t Trend) String() string {
	if len(t.Time) < 2 {
		return "There is no trend."
	}
	step, per := t.Time[1]-t.Time[0], "a step"
	if step == t.Clock.YearLength() && t.Category != "" {
		per = "a year"
	}
	return fmt.Sprintf("From %s to %s, %s. %s", t.Clock.Label(t.Time[0]), t.Clock.Label(t.Time[len(t.Time)-1]), t.rate(t.title(), per), t.ends())
}

func (t Trend) title() string { return census.Variable{Name: t.Variable, Species: t.Species}.Title() }

// rate gives the change along the least-squares line, and its category, as a clause.
func (t Trend) rate(name, per string) string {
	steps := len(t.Time) - 1
	if t.PerStep.clear() {
		name = "the trend line of " + name
	}
	words := name + " " + t.PerStep.moved("%", per)
	if whole := trend.Percent(float64(steps) * math.Log1p(t.PerStep.Median/100)); t.PerStep.clear() && whole > -99.5 && whole < 1e5 {
		words += ", or " + roughly(whole) + "% in all"
	}
	if t.Category == "" {
		return words
	}
	if t.PerStep.clear() && (t.Category == trend.Stable || t.Category == trend.Uncertain) {
		return fmt.Sprintf("%s, though TRIM's stricter 95%% interval says %q", words, t.Category)
	}
	return fmt.Sprintf("%s: TRIM's %q", words, t.Category)
}

// roughly writes the size of a number with two digits.
func roughly(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Abs(v), 'e', 1, 64), 64)
	return "about " + text.Within(rounded, 0)
}

// reversed reports that the last time is clearly on the other side of the first from where the trend points.
func (t Trend) reversed() bool {
	return t.PerStep.clear() && t.Change.clear() && t.PerStep.Median*t.Change.Median < 0
}

// ends sets the last time against the first.
func (t Trend) ends() string {
	const opening = "Comparing only the two ends, "
	if !t.Change.clear() {
		return fmt.Sprintf("%s%s was not clearly higher or lower at the last: %s.", opening, t.title(), t.Change.brief("+", "%"))
	}
	return fmt.Sprintf("%s%s was %s %s at the last.", opening, t.title(), t.Change.size("%"), t.Change.sense("higher", "lower"))
}

// Indicator returns the geometric mean of several species' trends, with their
// uncertainty carried through (Soldaat et al. 2017). Species may join late or
// leave early. It goes through the trends twice, and reads only their Time, Logs,
// Clock and Category. The interval is for these species, and not for others like them.
func Indicator(trends iter.Seq[Trend]) (Trend, error) {
	const count, mostTimes = 200, 5000
	if trends == nil {
		trends = slices.Values([]Trend{})
	}
	seen, categorised, finest := map[float64]bool{}, true, math.Inf(1)
	var clock census.Clock
	for t := range trends {
		if !t.whole() {
			return Trend{}, errors.New("darwinfit: a trend lacks its draws: give those that Result.Trends returned")
		}
		if len(seen) == 0 {
			clock.DayZero = t.Clock.DayZero
		} else if clock.DayZero.IsZero() != t.Clock.DayZero.IsZero() {
			return Trend{}, errors.New("darwinfit: some trends count days, and others do not: put them on the same steps")
		}
		for _, time := range t.timesOn(clock) {
			seen[time] = true
		}
		categorised, finest = categorised && t.Category != "", min(finest, t.Time[1]-t.Time[0])
	}
	times := trend.EvenTimes(slices.Sorted(maps.Keys(seen)), finest, mostTimes)
	if times == nil {
		return Trend{}, fmt.Errorf("darwinfit: an indicator needs trends that span from 2 to %d common times: put them on the same steps", mostTimes)
	}
	clock.Step = times[1] - times[0]
	mean := trend.NewIndicator(times, count)
	for t := range trends {
		mean.Add(t.timesOn(clock), t.Logs)
	}
	histories := mean.Logs()
	if gap := slices.IndexFunc(histories[0], math.IsNaN); gap >= 0 {
		return Trend{}, fmt.Errorf("darwinfit: no species spans %s to %s: make an indicator for each period", clock.Label(times[gap-1]), clock.Label(times[gap]))
	}
	return newTrend(Path{Variable: "the indicator", Trait: -1, Clock: Clock(clock)}, times, histories, categorised, clock.StepsInYear(times[0])), nil
}

// timesOn returns the trend's times on another clock, whose days may count from another date.
func (t Trend) timesOn(clock census.Clock) []float64 {
	times := slices.Clone(t.Time)
	floats.AddConst(clock.DaysTo(t.Clock.DayZero), times)
	return times
}

// whole reports that the trend has rising times, and as many finite draws at each.
func (t Trend) whole() bool {
	for k, logs := range t.Logs {
		if len(t.Time) != len(t.Logs) || len(logs) == 0 || len(logs) != len(t.Logs[0]) || !draws.AllFinite(logs...) || !draws.Finite(t.Time[k]) || k > 0 && t.Time[k] <= t.Time[k-1] {
			return false
		}
	}
	return len(t.Logs) > 1
}
