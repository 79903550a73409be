package census

import (
	"fmt"
	"math"
	"slices"
)

// FewAnimals is the number below which a normal belief about ln density is rough.
const FewAnimals = 20

// CountingVariance is about the variance of the logarithm of a Poisson count.
func CountingVariance(count float64) float64 { return 1 / (count + 0.5) }

// Counting says what a species' densities are.
type Counting int

const (
	// Continuous densities are not numbers of animals.
	Continuous Counting = iota
	// Plenty are animals whose chance births and deaths a fit has taken into its
	// process noise. Only a Stepwise census has them.
	Plenty
	// Whole densities are animals, with chance births, deaths and sightings.
	Whole
)

// PoissonShare returns the variance of a count at a relative effort, as a share
// of Poisson's. The further the effort is from the usual, the less the count can
// be a census.
func (v Variable) PoissonShare(exposure float64) float64 {
	if v.Sighting == 0 {
		return 0
	}
	return 1 - (1-v.Sighting)*min(exposure, 1/exposure)
}

// steadiness describes one species' counts.
type steadiness struct {
	// whole is the share of them that are whole numbers.
	whole, smallest float64
	// changes is the mean of (change in count)² / count. bends is half of the same
	// for the change of that change, which a trend does not inflate.
	changes, bends float64
	evenEffort     bool
}

func (c counter) steadiness(lines []timeline) steadiness {
	s := steadiness{smallest: math.Inf(1), evenEffort: true}
	var counts, changes, bends float64
	// contrast is the square of a weighted sum of the rows' densities, over the
	// variance that Poisson counts would give it.
	contrast := func(rows []int, weights ...float64) (ratio, defined float64) {
		var sum, variance, counted, effort float64
		for i, row := range rows {
			sum += weights[i] * c.count(row) / c.exposure(row)
			variance += weights[i] * weights[i] / c.exposure(row)
			counted, effort = counted+c.count(row), effort+c.exposure(row)
		}
		if counted == 0 {
			return 0, 0
		}
		return sum * sum / (variance * counted / effort), 1
	}
	for _, l := range lines {
		rows := slices.DeleteFunc(slices.Clone(l.rows), func(row int) bool { return math.IsNaN(c.count(row)) })
		for k, row := range rows {
			count := c.count(row)
			if counts++; c.table.Density != nil && count == math.Round(count) {
				s.whole++
			}
			s.smallest, s.evenEffort = min(s.smallest, count), s.evenEffort && c.exposure(row) == 1
			if k >= 1 {
				ratio, defined := contrast(rows[k-1:k+1], 1, -1)
				s.changes, changes = s.changes+2*ratio, changes+defined
			}
			if k >= 2 {
				ratio, defined := contrast(rows[k-2:k+1], 1, -2, 1)
				s.bends, bends = s.bends+3*ratio, bends+defined
			}
		}
	}
	s.whole, s.changes, s.bends = s.whole/counts, s.changes/max(changes, 1), s.bends/max(bends, 1)
	return s
}

// readAnimals says how much of a species' noise is that of whole animals.
//
// Poisson counting makes the squared change from one count to the next twice
// their mean, and Poisson births and deaths add the mean once more. Counts that
// are steadier than that, as in a census of long-lived animals, get less of each.
// They would otherwise be given a risk of extinction that their past belies.
func (v *Variable) readAnimals(s steadiness, exact, surveyed bool) {
	const leastDemographic, leastSighting, poisson = 0.05, 0.01, 3
	// Births have their full variance sooner than sightings do. With that, simulated
	// populations of about 8 are given the risk that they run.
	const fullBirths = 2
	// A few fractions, such as means of two visits, leave the counts animals.
	animals := min(4*s.whole-2, 1)
	if !(animals > 0) || (exact || surveyed) && !s.evenEffort {
		return
	}
	dispersion := min(s.changes, s.bends)
	v.Counting, v.Demographic = Whole, max(animals*min(dispersion/fullBirths, 1), leastDemographic)
	if exact {
		v.Demographic = max(animals*min(s.changes, 1), leastDemographic)
	} else if !surveyed {
		v.Sighting = max(animals*min((dispersion-1)/(poisson-1), 1), leastSighting)
	}
}

// readStepwise is readAnimals for a Stepwise census.
func (v *Variable) readStepwise(s steadiness, effort, given bool) {
	const countingAlone, leastDemographic = 2, 0.2
	demographic := min(max(s.changes, leastDemographic), 1)
	switch {
	case s.whole < 1:
	case s.smallest >= FewAnimals:
		v.Counting, v.Demographic = Plenty, demographic
	case !effort && (given || s.changes < countingAlone):
		v.Counting, v.Demographic = Whole, demographic
	case !given:
		v.Counting, v.Demographic, v.Sighting = Whole, 1, 1
	}
}

// Scarcity rises from 0 to 1 as the fewest animals of any species fall from
// FewAnimals to half of that. It says how far a fit needs the particle filter.
func (c *Census) Scarcity() (scarcity float64) {
	for v, variable := range c.Variables {
		if variable.Counting != Whole {
			continue
		} else if c.Stepwise {
			return 1
		}
		values, _ := c.Observations(v)
		for _, y := range values {
			scarcity = max(scarcity, min(2-2*math.Exp(y)/FewAnimals, 1))
		}
	}
	return scarcity
}

// Individuals reports that some species is counted in small numbers of animals.
func (c *Census) Individuals() bool { return c.Scarcity() > 0 }

// Chancy reports that some species has chance births and deaths.
func (c *Census) Chancy() bool {
	return slices.ContainsFunc(c.Variables, func(v Variable) bool { return v.Counting == Whole })
}

// counted says in words how a species' counts are read, or returns "".
func (v Variable) counted() string {
	if v.Counting != Whole {
		return ""
	}
	return fmt.Sprintf("%s is in small whole numbers, so they are taken as animals, with chance births and deaths (%.2g of Poisson's variance) "+
		"and sightings (%.2g of it). If many animals go uncounted, or the numbers are an index or in thousands, the chance of extinction is too high.",
		v.Title(), v.Demographic, v.Sighting)
}
