package individuals

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Cohorts is a population of animals that grow through three ages: 0, 1, and 2 or
// more. Their size has no effect on their fate, and density has none on their size.
// About a thousand are alive, and three in five are caught each year.
type Cohorts struct {
	Years int
	// YearClasses is the standard deviation of the log of a year's recruits.
	YearClasses float64
	// Fishing is the steady fall, in a year, of the survival of the oldest.
	Fishing float64
	// Shrinking is the share of their mean size that the oldest lose in a year.
	Shrinking float64
	Seed      uint64
}

// Capture is an animal that was caught in one year.
type Capture struct {
	Year, Age int
	Size      float64
}

// Survivals returns the chance of living through a year at each age, in the middle of the study.
func (Cohorts) Survivals() [3]float64 { return [3]float64{0.4, 0.6, 0.7} }

// Sizes returns the mean size at each age, in the middle of the study.
func (Cohorts) Sizes() [3]float64 { return [3]float64{60, 100, 130} }

// Simulate follows each animal, and returns the captures of the years from 1.
func (c Cohorts) Simulate() ([]Capture, error) {
	const (
		mostYears, settling, founders = 1000, 20, 300
		births, room, caught          = 2.2, 1000.0, 0.6
		// Sizes vary by these shares: of an animal for life, of its cohort, and of an age in one year.
		ownSD, cohortSD, yearSD = 0.08, 0.01, 0.01
	)
	if c.Years < 1 || c.Years > mostYears || !(0 <= c.YearClasses && c.YearClasses <= 2) || !(math.Abs(c.Fishing)+math.Abs(c.Shrinking) <= 0.2) {
		return nil, errors.New("individuals: give Cohorts 1 to 1000 Years, YearClasses from 0 to 2, and Fishing and Shrinking within 0.2 together")
	}
	type animal struct {
		age  int
		size float64
	}
	rng := rand.New(rand.NewPCG(c.Seed, 0))
	var alive []animal
	var captures []Capture
	for range founders {
		alive = append(alive, animal{2, 1})
	}
	for year := 1 - settling; year <= c.Years; year++ {
		fromMiddle := float64(max(year, 1)) - float64(c.Years+1)/2
		var next []animal
		breeders, survivals := 0.0, c.Survivals()
		survivals[2] -= c.Fishing * fromMiddle
		for _, a := range alive {
			breeders += float64(min(a.age, 1))
			if rng.Float64() < survivals[a.age] {
				next = append(next, animal{min(a.age+1, 2), a.size})
			}
		}
		luck := c.YearClasses * (rng.NormFloat64() - c.YearClasses/2)
		cohort := 1 + cohortSD*rng.NormFloat64()
		for range int(distuv.Poisson{Lambda: breeders * births * math.Exp(luck-float64(len(alive))/room), Src: rng}.Rand()) {
			next = append(next, animal{0, cohort + ownSD*rng.NormFloat64()})
		}
		alive = next
		sizes := c.Sizes()
		sizes[2] *= 1 - c.Shrinking*fromMiddle
		for age := range sizes {
			sizes[age] *= 1 + yearSD*rng.NormFloat64()
		}
		for _, a := range alive {
			if year > 0 && rng.Float64() < caught {
				captures = append(captures, Capture{year, a.age, a.size * sizes[a.age]})
			}
		}
	}
	return captures, nil
}
