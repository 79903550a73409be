package census

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/text"
)

// Waves is the most sines and cosines that a yearly cycle has: two harmonics.
const Waves = 4

// InYears reports that times count years: they are calendar years, or their column says so.
func (c *Census) InYears() bool {
	const anyShortStep = 0.1
	name := strings.ToLower(c.TimeName)
	finer := slices.ContainsFunc([]string{"day", "week", "month"}, func(unit string) bool { return strings.Contains(name, unit) })
	return !c.InDays && (dated(c.Origin, anyShortStep) || strings.HasPrefix(name, "year") && !finer)
}

// yearLength returns the length of a year in the unit of the times, or 0 if that is not known.
func (c *Census) yearLength() float64 {
	unit := c.timeUnit()
	if unit == "" && strings.EqualFold(c.TimeName, "date") { // numbers under that name are a spreadsheet's days
		unit = "day"
	}
	switch unit {
	case "year":
		return 1
	case "month":
		return 12
	case "week":
		return daysInYear / 7
	case "day":
		return daysInYear
	}
	return 0
}

// StepInYears returns the length of a step in years, or 0 if the times are not of a calendar.
func (c *Census) StepInYears() float64 {
	if !c.InYears() && !c.InDays {
		return 0
	}
	return c.Step / c.year
}

// StepsInYear returns their number where they are parts of a year, and otherwise 1.
// Days, weeks and months must span two years, or they may be a culture's, which has none.
func (c *Census) StepsInYear() int {
	if c.InYears() {
		return c.Clock().StepsInYear(c.Origin)
	} else if !c.spansTwoYears() {
		return 1
	}
	return max(int(math.Round(c.year/c.Step)), 1)
}

// Yearly reports that a trend has a rate for a year: times are years, or dates that span two.
func (c *Census) Yearly() bool { return c.InYears() || !c.DayZero.IsZero() && c.spansTwoYears() }

func (c *Census) spansTwoYears() bool {
	return c.year > 0 && (float64(c.End())+1.5)*c.Step >= 2*c.year
}

// WaveCount returns the number of waves that the steps can tell apart.
func (c *Census) WaveCount() int {
	const oneHarmonic, twoHarmonics = 0.51, 0.21 // the longest steps that show them, in years
	switch year := c.year; {
	case c.Step >= oneHarmonic*year:
		return 0
	case c.Step > twoHarmonics*year:
		return Waves / 2
	}
	return Waves
}

// Waves returns their values at a calendar step. They start at New Year, if the
// times tell when that is.
func (c *Census) Waves(step int) []float64 {
	newYear := c.Clock().DaysTo(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC))
	waves := make([]float64, c.WaveCount())
	for j := 0; j < len(waves); j += 2 {
		waves[j+1], waves[j] = math.Sincos(math.Pi * float64(j+2) * math.Mod((c.Origin-newYear+float64(step)*c.Step)/c.year, 1))
	}
	return waves
}

// Seasonal reports that a variable shows a yearly cycle, over two years or more.
// It is the F test of the waves in a regression of each value on the one before.
func (c *Census) Seasonal(variable int) bool {
	const level, plain = 0.01, 2
	if c.WaveCount() == 0 || !c.spansTwoYears() {
		return false
	}
	var design, response []float64
	for _, p := range c.Populations {
		values, _ := p.Observations(variable)
		mean, last := stat.Mean(values, nil), math.NaN()
		for k, row := range p.Values {
			if math.IsNaN(row[variable]) {
				continue
			} else if !math.IsNaN(last) {
				design = append(append(design, 1, last-mean), c.Waves(p.First+k)...)
				response = append(response, row[variable]-mean)
			}
			last = row[variable]
		}
	}
	n, columns := len(response), plain+c.WaveCount()
	if n < 2*columns {
		return false
	}
	x, y := mat.NewDense(n, columns, design), mat.NewVecDense(n, response)
	without, _ := residualSquares(x.Slice(0, n, 0, plain), y)
	with, rank := residualSquares(x, y)
	if rank <= plain || !(with < without) {
		return false
	}
	f := distuv.F{D1: float64(rank - plain), D2: float64(n - rank)}
	return with == 0 || f.Survival((without-with)/f.D1/(with/f.D2)) < level
}

// OffSeason returns those of so many steps after the last that fall at a time of
// year with no count in any year. It is nil unless steps divide two years or more.
func (c *Census) OffSeason(steps int) (moments []Moment) {
	const near = 1.0 / 16 // of a year, which is less than a month
	if c.StepsInYear() == 1 || !c.spansTwoYears() {
		return nil
	}
	counted := make([]bool, c.End()+1)
	for _, p := range c.Populations {
		for k, row := range p.Values {
			if slices.ContainsFunc(c.Densities(), func(v int) bool { return !math.IsNaN(row[v]) }) {
				counted[p.First+k] = true
			}
		}
	}
	for step := c.End() + 1; step <= c.End()+steps; step++ {
		seen := false
		for k := 0; k < len(counted) && !seen; k++ {
			seen = counted[k] && math.Abs(math.Remainder(float64(step-k)*c.Step, c.year)) <= max(near*c.year, c.Step/2)
		}
		if !seen {
			moments = append(moments, Moment{Time: c.Origin + float64(step)*c.Step})
		}
	}
	return moments
}

// residualSquares returns those of a least-squares fit, and the rank of its
// design. Counts in only some months leave that short.
func residualSquares(x mat.Matrix, y *mat.VecDense) (squares float64, rank int) {
	const tolerance = 1e-6
	var svd mat.SVD
	if !svd.Factorize(x, mat.SVDThin) {
		return math.NaN(), 0
	}
	var slopes, misses mat.VecDense
	rank = svd.Rank(tolerance)
	svd.SolveVecTo(&slopes, y, rank)
	misses.MulVec(x, &slopes)
	misses.SubVec(&misses, y)
	return mat.Dot(&misses, &misses), rank
}

// PerStep says "a year" where that is what a step is, and otherwise "a step".
func (c *Census) PerStep() string {
	if name := c.StepName(); name != "" {
		return "a " + name
	} else if unit := c.timeUnit(); unit != "" {
		return fmt.Sprintf("every %.3g %ss", c.Step, unit)
	}
	return "a step"
}

// Lasting writes a length of time with its unit.
func (c *Census) Lasting(length float64) string {
	if unit := c.timeUnit(); unit != "" {
		return fmt.Sprintf("%.6g %ss", length, unit)
	}
	return fmt.Sprintf("%.6g units of %s", length, c.TimeName)
}

// timeUnit returns what times count, or "" if their column does not say.
func (c *Census) timeUnit() string {
	if c.InYears() {
		return "year"
	} else if c.InDays {
		return "day"
	} else if name := strings.TrimSuffix(strings.ToLower(c.TimeName), "s"); slices.Contains([]string{"month", "week", "day", "hour", "generation"}, name) {
		return name
	}
	return ""
}

// StepName returns the length of a step in one word, or "" if there is none.
func (c *Census) StepName() string {
	if c.Step == 1 {
		return c.timeUnit()
	} else if c.Step == 7 && c.timeUnit() == "day" {
		return "week"
	} else if !c.InYears() {
		return ""
	}
	for name, inYear := range map[string]float64{"quarter": 4, "month": 12, "fortnight": 26.09, "week": 52.18, "day": 365.25} {
		if math.Abs(c.Step*inYear-1) < 0.01 {
			return name
		}
	}
	return ""
}

// When is Date with the time's name, where the number alone would not read as a time.
func (c *Census) When(time float64) string {
	const anyShortStep = 0.1
	if !c.DayZero.IsZero() || !c.InDays && dated(c.Origin, anyShortStep) {
		return c.Date(time)
	}
	if c.InDays {
		return "day " + c.Date(time)
	}
	return cmp.Or(c.TimeName, "time") + " " + c.Date(time)
}

// AtTime is When with its preposition.
func (c *Census) AtTime(time float64) string {
	if c.InYears() {
		return "in " + c.When(time)
	} else if !c.DayZero.IsZero() {
		return "on " + c.When(time)
	}
	return "at " + c.When(time)
}

// List names moments, with runs of successive steps joined.
func (c *Census) List(moments []Moment) string {
	const mostRuns = 30
	var runs []string
	for i := 0; i < len(moments); {
		if len(runs) == mostRuns {
			runs = append(runs, text.Plural(len(moments)-i, "more time"))
			break
		}
		first := moments[i]
		last := first
		for i++; i < len(moments) && moments[i].Population == last.Population && moments[i].Time-last.Time < 1.5*c.Step; i++ {
			last = moments[i]
		}
		run := c.Date(first.Time)
		if last != first {
			run += " to " + c.Date(last.Time)
		}
		if first.Population != "" {
			run += " (" + first.Population + ")"
		}
		runs = append(runs, run)
	}
	return text.Join(runs)
}
