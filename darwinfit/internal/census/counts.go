package census

import (
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

const (
	// zeroVariance leaves the value that stands for a zero count uncertain by a
	// factor of two.
	zeroVariance = math.Ln2 * math.Ln2
	// FewAnimals is the count below which chance births, deaths and sightings matter.
	FewAnimals = 20
)

// counter turns one species' counts into ln densities with known variances.
type counter struct {
	table Table
	// zero is the ln count that stands for a zero, or NaN if no count is positive.
	zero float64
	// effort is the median effort, to which all counts are scaled.
	effort float64
}

func newCounter(s Table, rows []int) counter {
	var logs, efforts []float64
	for _, row := range rows {
		y := s.logDensity(row)
		if draws.Finite(y) {
			logs = append(logs, y)
		}
		if s.Effort != nil && !math.IsNaN(y) {
			efforts = append(efforts, s.Effort[row])
		}
	}
	c := counter{table: s, zero: logOfZero(logs)}
	if efforts != nil {
		c.effort = draws.Summarise(efforts).Median
	}
	return c
}

// logOfZero returns the ln count of half an animal, if the logarithms of the
// positive counts show what one animal is in their units.
func logOfZero(logs []float64) float64 {
	if logs == nil {
		return math.NaN()
	}
	// The smallest count is taken to be the fewest animals that make every count
	// whole. A limit keeps a zero among large counts from swamping the fit.
	const mostAnimals = 10
	smallest, animals := slices.Min(logs), 1.0
	fractional := func(y float64) bool { return math.Abs(math.Remainder(animals*math.Exp(y-smallest), 1)) > 1e-4 }
	for animals < mostAnimals && slices.ContainsFunc(logs, fractional) {
		animals++
	}
	return smallest - math.Log(2*animals)
}

// count returns a row's count as it was given.
func (c counter) count(row int) float64 {
	if y := c.table.logDensity(row); c.table.Density == nil || math.IsNaN(y) {
		return math.Exp(y)
	}
	return c.table.Density[row]
}

// exposure returns a row's effort over the median.
func (c counter) exposure(row int) float64 {
	if c.table.Effort == nil {
		return 1
	}
	return c.table.Effort[row] / c.effort
}

// surveyVariance returns the variance of ln density that a row's standard error
// implies for a lognormal error, ln(1 + (se/x)²). It is NaN if there is none.
func (c counter) surveyVariance(row int) float64 {
	if ratio := c.table.DensitySE[row] / c.count(row); draws.Finite(ratio * ratio) {
		return math.Log1p(ratio * ratio)
	}
	return math.NaN()
}

// CountingVariance is about the variance of the logarithm of a Poisson count.
func CountingVariance(count float64) float64 { return 1 / (count + 0.5) }

// Counting says what a species' densities are.
type Counting int

const (
	// Continuous densities are not numbers of animals.
	Continuous Counting = iota
	// Plenty are whole numbers too large for chance births, deaths and sightings
	// to matter, though they may in a forecast.
	Plenty
	// Sampled are small whole numbers, each a Poisson count of the animals.
	Sampled
	// Tallied are small whole numbers with no such error: a census.
	Tallied
)

// Few reports that chance births and deaths matter to the fit.
func (c Counting) Few() bool { return c == Sampled || c == Tallied }

// classify says what the counts in the given timelines are, and returns their
// demographic variance for each animal.
//
// Poisson counting alone makes the squared change from one count to the next
// twice their mean, and Poisson births and deaths add the mean once more. Counts
// that are steadier than that, as in a census of long-lived animals, would
// otherwise be given a risk of extinction that their past belies.
func (c counter) classify(lines []timeline, exact bool) (kind Counting, demographic float64) {
	const countingAlone, leastDemographic = 2, 0.2
	var squares, changes float64
	smallest := math.Inf(1)
	for _, l := range lines {
		last := math.NaN()
		for _, row := range l.rows {
			count := c.count(row)
			if math.IsNaN(count) {
				continue
			} else if c.table.Density == nil || count != math.Round(count) {
				return Continuous, 0
			}
			smallest, count = min(smallest, count), count/c.exposure(row)
			if mean := (count + last) / 2; mean > 0 {
				squares, changes = squares+(count-last)*(count-last)/mean, changes+1
			}
			last = count
		}
	}
	dispersion, given := squares/max(changes, 1), exact || c.table.DensitySE != nil
	demographic = min(max(dispersion, leastDemographic), 1)
	switch {
	case smallest >= FewAnimals:
		return Plenty, demographic
	case c.table.Effort != nil && given:
		return Continuous, 0
	case c.table.Effort == nil && (given || dispersion < countingAlone):
		return Tallied, demographic
	}
	return Sampled, 1
}

// slightRemovals names removals so small beside the counts that they are likely
// to be in other units.
func (c *Census) slightRemovals() (warnings []warning.Warning) {
	const slight = 0.005
	for _, density := range c.Densities() {
		most := 0.0
		for _, p := range c.Populations {
			for k, row := range p.Shown {
				if share := math.Abs(p.Removals[density].Given(k)) / row[density]; share > most {
					most = share
				}
			}
		}
		if 0 < most && most < slight {
			warnings = append(warnings, warning.SlightRemovals.Say("The removals are never more than %.2g%% of %s, so they change next to nothing: "+
				"check that both are in the same units.", 100*most, c.Variables[density].Title()))
		}
	}
	return warnings
}

// counted says in words how a species' small counts are read, or returns "".
func (v Variable) counted() string {
	const index = " If many animals go uncounted, or the numbers are an index or in thousands, the chance of extinction is too high."
	switch v.Counting {
	case Sampled:
		return v.Title() + " is in small whole numbers, so they are taken as animals, with chance births, deaths and sightings." + index
	case Tallied:
		return fmt.Sprintf("%s is in small whole numbers, so they are taken as a census of animals, with chance births and deaths "+
			"(a demographic variance of %.2g for each).%s", v.Title(), v.Demographic, index)
	}
	return ""
}
