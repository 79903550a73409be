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
}

// add adds a conditional. Its probes lie at the quartiles of the sum so far.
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
	s.Count += other.Count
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
