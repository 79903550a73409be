package marginal

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// ConditionalSum adds up the conditional distributions of one parameter. Their
// average is the marginal, with less noise than the draws' (Gelfand and Smith 1990).
type ConditionalSum struct {
	Count  int
	Masses []float64 // by cell
	Series []float64 // the sine coefficients, under Collocation
	// Probes and Squares sum each CDF and its square at the quartiles, which
	// tells how much the conditionals vary.
	Probes, Squares [3]float64
	// Changes sums the squared change of each probe from the Latest, over Pairs
	// of lines, which tells how much one conditional repeats the one before.
	Changes, Latest [3]float64
	Pairs           int
}

// AddLine adds the conditional on a line, with its CDF at the quartiles.
func (s *ConditionalSum) AddLine(masses []float64, probes [3]float64) {
	floats.Add(s.Masses, masses)
	for k, cdf := range probes {
		s.Probes[k] += cdf
		s.Squares[k] += cdf * cdf
		if s.Count > 0 {
			s.Changes[k] += (cdf - s.Latest[k]) * (cdf - s.Latest[k])
		}
	}
	s.Pairs += min(s.Count, 1)
	s.Count, s.Latest = s.Count+1, probes
}

// Add adds the conditional on an axis. Its probes lie at the quartiles of the sum so far.
func (s *ConditionalSum) Add(masses, series []float64) {
	s.Count++
	floats.Add(s.Masses, masses)
	floats.Add(s.Series, series)
	var average, own float64
	k := 0
	for j, mass := range masses {
		average, own = average+s.Masses[j]/float64(s.Count), own+mass
		for ; k < len(s.Probes) && average >= float64(k+1)/4; k++ {
			s.Probes[k] += own - average
			s.Squares[k] += (own - average) * (own - average)
		}
	}
}

// Merge adds another chain's sum.
func (s *ConditionalSum) Merge(other ConditionalSum) {
	if s.Masses == nil {
		s.Masses, s.Series = make([]float64, len(other.Masses)), make([]float64, len(other.Series))
	}
	s.Count, s.Pairs = s.Count+other.Count, s.Pairs+other.Pairs
	floats.Add(s.Changes[:], other.Changes[:])
	floats.Add(s.Masses, other.Masses)
	floats.Add(s.Series, other.Series)
	floats.Add(s.Probes[:], other.Probes[:])
	floats.Add(s.Squares[:], other.Squares[:])
}

// Variance returns the largest variance of the conditional CDFs.
func (s ConditionalSum) Variance() float64 {
	// unseen allows for one rare, large correction that has not come yet.
	const unseen = 0.02
	if s.Count < 4 {
		return diagnostics.DrawVariance
	}
	return min(s.SeenVariance()+unseen/float64(s.Count), diagnostics.DrawVariance)
}

// SeenVariance is the same for two or more, with no allowance for what they have not shown.
func (s ConditionalSum) SeenVariance() float64 {
	n, largest := float64(s.Count), 0.0
	for k, sum := range s.Probes {
		largest = max(largest, (s.Squares[k]-sum*sum/n)/(n-1))
	}
	return largest
}

// EffectiveCount returns the number of independent conditionals that are worth
// as much as these: Count·(1 − ρ)/(1 + ρ), as for an autoregression. Where lines
// are refused, as at a pole, many in a row start from one point. Their
// correlation ρ is 1 less half the mean squared change over the variance.
func (s ConditionalSum) EffectiveCount() float64 {
	const leastPairs, mostCorrelation = 30, 0.98
	n := float64(s.Count)
	variance := (floats.Sum(s.Squares[:]) - floats.Dot(s.Probes[:], s.Probes[:])/n) / n
	if s.Pairs < leastPairs || !(variance > 0) {
		return n
	}
	correlation := min(max(1-floats.Sum(s.Changes[:])/float64(2*s.Pairs)/variance, 0), mostCorrelation)
	return n * (1 - correlation) / (1 + correlation)
}

// Frequency returns the angular frequency of term l, counted from 0.
func Frequency(l int) float64 { return (float64(l) + 0.5) * math.Pi }

// SineMoments returns the first two moments on [0, 1] of the CDF with these sine coefficients.
func SineMoments(coefficients []float64) (first, second float64) {
	first, second = 1, 1
	for l, a := range coefficients {
		k := Frequency(l)
		first -= a / k
		second -= 2 * a * numeric.Alternate(l) / (k * k)
	}
	return first, second
}
