package sfpl

import "gonum.org/v1/gonum/floats"

// drawVariance is the variance of one draw's CDF at the median.
const drawVariance = 0.25

// conditionalSum adds up the conditional distributions of one parameter. Their
// average is the marginal, with less noise than the draws' (Gelfand and Smith 1990).
type conditionalSum struct {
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

// addLine adds the conditional on a line, with its CDF at the quartiles.
func (s *conditionalSum) addLine(masses []float64, probes [3]float64) {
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

// add adds the conditional on an axis. Its probes lie at the quartiles of the sum so far.
func (s *conditionalSum) add(masses, series []float64) {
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

func (s *conditionalSum) merge(other conditionalSum) {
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

// variance returns the largest variance of the conditional CDFs.
func (s conditionalSum) variance() float64 {
	// unseen allows for one rare, large correction that has not come yet.
	const unseen = 0.02
	if s.Count < 4 {
		return drawVariance
	}
	n, largest := float64(s.Count), 0.0
	for k, sum := range s.Probes {
		largest = max(largest, (s.Squares[k]-sum*sum/n)/(n-1))
	}
	return min(largest+unseen/n, drawVariance)
}

// effectiveCount returns the number of independent conditionals that are worth
// as much as these: Count·(1 − ρ)/(1 + ρ), as for an autoregression. Where lines
// are refused, as at a pole, many in a row start from one point. Their
// correlation ρ is 1 less half the mean squared change over the variance.
func (s conditionalSum) effectiveCount() float64 {
	const leastPairs, mostCorrelation = 30, 0.98
	n := float64(s.Count)
	variance := (floats.Sum(s.Squares[:]) - floats.Dot(s.Probes[:], s.Probes[:])/n) / n
	if s.Pairs < leastPairs || !(variance > 0) {
		return n
	}
	correlation := min(max(1-floats.Sum(s.Changes[:])/float64(2*s.Pairs)/variance, 0), mostCorrelation)
	return n * (1 - correlation) / (1 + correlation)
}

// Sweep describes the marginals as learned up to one sweep over the axes.
type Sweep struct {
	// Average and Spread are the means, over the free parameters, of the
	// marginals' means and standard deviations: the paper's av and s.
	Average, Spread float64
	// Modes holds each marginal's mode.
	Modes []float64
}

// cellsPerNode is the number of cells between two nodes, under Grid and Collocation.
const cellsPerNode = 4

// tableCells returns the number of cells in which those methods sum conditionals.
func tableCells(method Method, nodes int) int {
	if method == Grid {
		nodes--
	}
	return cellsPerNode * nodes
}
