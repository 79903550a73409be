package census

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

// Census holds observations with one row for every step of the model.
type Census struct {
	TimeName string
	// Step is the length of a step, and Origin the time of the first
	// observation. Calendar steps count from there.
	Step, Origin float64
	// InDays reports that times count days, whatever their name.
	InDays bool
	// DayZero is then the date of time 0, if that is known.
	DayZero time.Time
	// year is the length of one in the unit of the times, or 0.
	year float64
	// Variables holds ln density and then the traits, for one species after another.
	Variables
	Covariates  []string
	Populations []Population

	// Exact reports that measurements are taken to have no error.
	Exact bool
	// Stepwise reports that counts are read as for a fit that v0.2.0 saved, whose
	// draws hold only under its rules.
	Stepwise bool
	// Removals reports that animals were taken out or released.
	Removals bool
	// Catchability, if the densities are an index of the stock, is a first guess
	// at the index of one unit of the removals. Otherwise it is 0.
	Catchability float64

	// Rows counts the table's rows that hold an observation.
	Rows int
	// Notes says what was done about each gap and zero, and Warnings what is doubtful.
	Notes    []string
	Warnings []warning.Warning
}

// Variable is a species' ln density, or one of its mean traits.
type Variable struct {
	// Name is its column's name, and Key its name within those of parameters.
	Name, Key string
	// Species and Class are "" if there is only one.
	Species, Class string
	// Density is the index of its species' or class's density among the variables.
	Density int
	// Trait is its index among the table's traits, or -1 for density.
	Trait int
	// OneSex marks a trait that only one sex expresses.
	OneSex bool
	// TypicalNoise is the mean of its known variances. It stands in for a
	// missing standard error, and for those of future measurements.
	TypicalNoise float64

	// Counting says what a density's values are. If they are whole, Demographic
	// is the variance of the number that one animal leaves in a step, and
	// Sighting that of a count at the usual effort, as a share of Poisson's.
	Counting              Counting
	Demographic, Sighting float64
	// Zero is the ln density that stands for a count of zero.
	Zero float64
}

// IsDensity reports that the variable is not a trait.
func (v Variable) IsDensity() bool { return v.Trait < 0 }

// IsTrait reports that it is.
func (v Variable) IsTrait() bool { return v.Trait >= 0 }

// Group returns the label of the variable's species or class, or "". No census has both.
func (v Variable) Group() string { return cmp.Or(v.Species, v.Class) }

// Title names the variable in a sentence.
func (v Variable) Title() string {
	if v.Group() == "" {
		return v.Name
	}
	return v.Name + " of " + v.Group()
}

// Variables is a list of them.
type Variables []Variable

// Densities returns the indices of those that are densities.
func (all Variables) Densities() []int { return all.Where(Variable.IsDensity) }

// Traits returns the indices of the traits of the species with the given density.
func (all Variables) Traits(density int) []int {
	return all.Where(func(v Variable) bool { return v.IsTrait() && v.Density == density })
}

// Where returns the indices of those that keep accepts.
func (all Variables) Where(keep func(Variable) bool) (kept []int) {
	for i, v := range all {
		if keep(v) {
			kept = append(kept, i)
		}
	}
	return kept
}

// Population holds one row for each step, from its first observation to its last.
type Population struct {
	Name string
	// First is the calendar step of its first row.
	First int
	Time  []float64
	// Values holds the measurements by step and variable, with NaN where one is
	// missing. Noise holds their known variances. Shown is Values as a user
	// knows them: densities in place of their logarithms, and zeros as zeros.
	Values, Noise, Shown [][]float64
	// Exposure holds the effort behind each count over the median effort. It is
	// nil if there is no effort.
	Exposure [][]float64
	// samples holds, by step and variable, what is known of individuals. It is
	// nil if nothing is.
	samples [][]Sample

	// Covariates holds a record for each, and Removals one for each variable
	// that is a density. They may start before the observations and end after.
	Covariates, Removals []Record
}

// Exposed returns the relative effort behind a count, which is 1 by default.
func (p *Population) Exposed(step, variable int) float64 {
	if p.Exposure == nil || step >= len(p.Time) {
		return 1
	}
	return p.Exposure[step][variable]
}

// Record is a column on a population's steps.
type Record struct {
	// First is the step of Values[0], which is negative before the first observation.
	First  int
	Values []float64
	// Level + Slope × step is the least-squares line through a covariate.
	Level, Slope float64
}

// Given returns the value at a step, or NaN.
func (r Record) Given(step int) float64 {
	if k := step - r.First; 0 <= k && k < len(r.Values) {
		return r.Values[k]
	}
	return math.NaN()
}

// Past returns the values that are given before a step, and their steps.
func (r Record) Past(before int) (steps, values []float64) {
	for k := r.First; k < before; k++ {
		if v := r.Given(k); !math.IsNaN(v) {
			steps, values = append(steps, float64(k)), append(values, v)
		}
	}
	return steps, values
}

// LeastForTrend is the fewest values of a covariate whose line has a slope.
const LeastForTrend = 5

// fitLine fits the line to the values before a step, since the future must not
// shape a fit. It reports whether there are any.
func (r *Record) fitLine(before int) bool {
	steps, values := r.Past(before)
	if r.Level, r.Slope = stat.Mean(values, nil), 0; len(values) >= LeastForTrend {
		r.Level, r.Slope = stat.LinearRegression(steps, values, nil, false)
	}
	return values != nil
}

// Line returns the covariate's trend line at a step.
func (r Record) Line(step int) float64 { return r.Level + r.Slope*float64(step) }

// At returns the covariate at a step, with its trend line standing in for a missing value.
func (r Record) At(step int) float64 {
	if v := r.Given(step); !math.IsNaN(v) {
		return v
	}
	return r.Line(step)
}

// Driver is a covariate at a lag, or time itself.
type Driver struct {
	// Covariate is an index into Census.Covariates, or Calendar.
	Covariate, Lag int
}

// Calendar is the Covariate of the Driver that counts steps.
const Calendar = -1

// Drive returns the value of a driver at one of the population's steps.
func (p *Population) Drive(d Driver, step int) float64 {
	if d.Covariate == Calendar {
		return float64(p.First + step)
	}
	return p.Covariates[d.Covariate].At(step - d.Lag)
}

// Ahead counts the steps after the last observation that have a covariate or a removal.
func (p *Population) Ahead() int {
	ahead := 0
	for _, r := range slices.Concat(p.Covariates, p.Removals) {
		for k, v := range r.Values {
			if !math.IsNaN(v) {
				ahead = max(ahead, r.First+k+1-len(p.Time))
			}
		}
	}
	return ahead
}

// PlansRemovals reports that some are given for steps after the last observation.
func (p *Population) PlansRemovals() bool {
	return slices.ContainsFunc(p.Removals, func(r Record) bool {
		later := r.Values[min(max(len(p.Time)-r.First, 0), len(r.Values)):]
		return slices.ContainsFunc(later, func(v float64) bool { return math.Abs(v) > 0 })
	})
}

// Observations returns the population's measurements of a variable, and the
// changes between successive ones, scaled as for a random walk across gaps.
func (p *Population) Observations(variable int) (values, changes []float64) {
	last := -1
	for k, row := range p.Values {
		if v := row[variable]; !math.IsNaN(v) {
			if last >= 0 {
				changes = append(changes, (v-p.Values[last][variable])/math.Sqrt(float64(k-last)))
			}
			values, last = append(values, v), k
		}
	}
	return values, changes
}

// Observations joins those of all the populations.
func (c *Census) Observations(variable int) (values, changes []float64) {
	for i := range c.Populations {
		v, d := c.Populations[i].Observations(variable)
		values, changes = append(values, v...), append(changes, d...)
	}
	return values, changes
}

// Returned reports that some count of zero is followed by a positive one.
func (c *Census) Returned() bool {
	for _, p := range c.Populations {
		for _, density := range c.Densities() {
			zero := slices.IndexFunc(p.Shown, func(row []float64) bool { return row[density] == 0 })
			if zero >= 0 && slices.ContainsFunc(p.Shown[zero:], func(row []float64) bool { return row[density] > 0 }) {
				return true
			}
		}
	}
	return false
}

// Span counts the steps of all populations.
func (c *Census) Span() int {
	total := 0
	for _, p := range c.Populations {
		total += len(p.Time)
	}
	return total
}

// End returns the calendar step of the last observation.
func (c *Census) End() int {
	end := 0
	for _, p := range c.Populations {
		end = max(end, p.First+len(p.Time)-1)
	}
	return end
}

// Times returns, in order, the times at which anything was observed.
func (c *Census) Times() []float64 {
	var times []float64
	for _, p := range c.Populations {
		for k, row := range p.Values {
			if slices.ContainsFunc(row, draws.Finite) {
				times = append(times, p.Time[k])
			}
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// Complete reports that every variable is known exactly at every step.
func (c *Census) Complete() bool {
	for _, p := range c.Populations {
		for k, row := range p.Values {
			if !draws.AllFinite(row...) || slices.Max(p.Noise[k]) > 0 {
				return false
			}
		}
	}
	return c.Exact
}

// Affordable returns the wanted number of draws, or fewer for a series so long
// that filtering it for each would outlast the fit.
func (c *Census) Affordable(wanted int) int {
	const steps, least = 500_000, 40
	return min(wanted, max(steps/c.Span(), least))
}
