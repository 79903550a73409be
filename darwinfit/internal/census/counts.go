package census

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// zeroVariance leaves the value that stands for a zero count uncertain by a
// factor of two, at the least.
const zeroVariance = math.Ln2 * math.Ln2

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

// weighZeros gives each zero of a density the weight that its effort earns. A
// Poisson zero where m animals are expected has the log-likelihood −m, whose
// slope in ln density is −m too. The stand-in and its variance keep that pull at
// the population's mean, so a zero says next to nothing where m is small.
func (p *Population) weighZeros(density int, half float64) {
	var counted, effort float64
	for k, row := range p.Shown {
		if !math.IsNaN(row[density]) {
			counted += row[density] * p.Exposed(k, density)
			effort += p.Exposed(k, density)
		}
	}
	for k, row := range p.Shown {
		halves := counted / effort * p.Exposed(k, density) / half
		if row[density] == 0 && halves > 0 && draws.Finite(halves) {
			p.Values[k][density] = math.Log(counted/effort) - math.Log1p(halves)
			p.Noise[k][density] = max(2*math.Log1p(halves)/halves, zeroVariance)
		}
	}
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
