package census

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

func (s Table) checkShape() error {
	rows := len(s.Time)
	densities := len(s.Density)
	if s.Density == nil {
		densities = len(s.LogDensity)
	}
	const uneven = "it has %d values for %d times: give one for each row, with NaN where it is missing"
	switch {
	case rows == 0:
		return Faultf(-1, s.TimeName, "the series has no rows")
	case rows > MaxRows:
		return Faultf(-1, s.TimeName, "the series has %d rows and the limit is %d: fit a part of it", rows, MaxRows)
	case len(s.Traits) > MaxTraits:
		return Faultf(-1, s.Traits[MaxTraits].Name, "the series has %d traits and the limit is %d: choose fewer", len(s.Traits), MaxTraits)
	case densities != rows:
		return Faultf(-1, s.DensityName, uneven, densities, rows)
	case s.Population != nil && len(s.Population) != rows:
		return Faultf(-1, "population", "it has %d labels for %d times: give one for each row, or none", len(s.Population), rows)
	case s.Species != nil && len(s.Species) != rows:
		return Faultf(-1, "species", "it has %d labels for %d times: give one for each row, or none", len(s.Species), rows)
	case len(s.species()) > MaxSpecies:
		return Faultf(-1, "species", "there are %d species and the limit is %d: choose fewer, or fit each alone", len(s.species()), MaxSpecies)
	case len(s.Covariates) > MaxCovariates:
		return Faultf(-1, s.Covariates[MaxCovariates].Name, "the series has %d covariates and the limit is %d: choose fewer", len(s.Covariates), MaxCovariates)
	case s.Step < 0 || !draws.Finite(s.Step):
		return Faultf(-1, s.TimeName, "the step is %g: give a positive step, or 0 to have it worked out", s.Step)
	}
	taken := map[string]bool{"": true, "density": true, s.DensityName: true}
	for _, t := range s.Traits {
		switch {
		case taken[t.Name]:
			return Faultf(-1, t.Name, "a trait needs a name of its own, other than \"density\" and the other columns' names")
		case len(t.Mean) != rows:
			return Faultf(-1, t.Name, uneven, len(t.Mean), rows)
		case t.SE != nil && len(t.SE) != rows:
			return Faultf(-1, t.Name+" SE", uneven, len(t.SE), rows)
		}
		taken[t.Name] = true
	}
	for _, c := range s.Covariates {
		if taken[c.Name] {
			return Faultf(-1, c.Name, "a covariate needs a name of its own, other than \"density\" and the other columns' names")
		} else if len(c.Values) != rows {
			return Faultf(-1, c.Name, uneven, len(c.Values), rows)
		}
		taken[c.Name] = true
	}
	for _, c := range s.extras() {
		if c.Values != nil && len(c.Values) != rows {
			return Faultf(-1, c.Name, uneven, len(c.Values), rows)
		}
	}
	return s.checkClasses()
}

// LargestValue keeps the squares of traits and log densities finite.
const LargestValue = 1e100

func (s Table) checkValues() error {
	for _, c := range slices.Concat(s.Covariates, s.extras()) {
		if row := slices.IndexFunc(c.Values, func(v float64) bool { return math.Abs(v) > LargestValue }); row >= 0 {
			return Faultf(row, c.Name, "%g is too large: correct it, or mark it as missing", c.Values[row])
		}
	}
	for row, time := range s.Time {
		if !(math.Abs(time) <= LargestValue) {
			return Faultf(row, s.TimeName, "the time is missing or not finite: give one, or remove the row")
		}
		if s.Density != nil && s.Density[row] < 0 {
			return Faultf(row, s.DensityName, "%g is negative, which no count can be: correct it, or mark it as missing", s.Density[row])
		}
		if y := s.logDensity(row); math.Abs(y) > LargestValue && !math.IsInf(y, -1) {
			return Faultf(row, s.DensityName, "the density is infinite: correct it, or mark it as missing")
		}
		if s.DensitySE != nil && s.DensitySE[row] < 0 {
			return Faultf(row, s.DensityName+" SE", "%g cannot be a standard error: correct it, or mark it as missing", s.DensitySE[row])
		}
		if y := s.logDensity(row); s.Effort != nil && !math.IsNaN(y) && !(s.Effort[row] > 0 || s.Effort[row] == 0 && math.IsInf(y, -1)) {
			return Faultf(row, "effort", "the count has no positive effort: give one, or mark the count as missing")
		}
		for _, t := range s.Traits {
			if math.Abs(t.Mean[row]) > LargestValue {
				return Faultf(row, t.Name, "%g is too large: correct it, or mark it as missing", t.Mean[row])
			}
			if t.SE != nil && (t.SE[row] < 0 || t.SE[row] > LargestValue) {
				return Faultf(row, t.Name+" SE", "%g cannot be a standard error: correct it, or mark it as missing", t.SE[row])
			}
		}
	}
	return s.checkSamples()
}
