package posterior

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// LOO is leave-one-out cross-validation by Pareto-smoothed importance sampling
// (Vehtari, Gelman and Gabry 2017; Vehtari, Simpson, Gelman, Yao and Gabry 2024).
type LOO struct {
	// ELPD is the sum of the log densities with which each observation is
	// predicted from the others, and SE its standard error. Higher is better.
	ELPD, SE float64
	// Parameters is their effective number, p_loo.
	Parameters float64
	// Pointwise holds each observation's part of ELPD.
	Pointwise []float64
	// ParetoK holds the shape of the tail of each one's weights. It is −Inf where they have no tail.
	ParetoK []float64
	// GoodK is the highest shape that this number of draws can be trusted with.
	GoodK float64
	// LogLikelihood and Efficiency are what it was found from.
	LogLikelihood [][]float64
	Efficiency    float64
}

// NewLOO takes a row for each draw, with the log likelihood of each observation.
// Efficiency is the draws' effective number over their number: 1 if they are independent.
func NewLOO(logLikelihood [][]float64, efficiency float64) (*LOO, error) {
	if err := checkLOO(logLikelihood, efficiency); err != nil {
		return nil, fmt.Errorf("posterior: %w", err)
	}
	draws, n := float64(len(logLikelihood)), len(logLikelihood[0])
	tail := int(draws / 5)
	if draws*efficiency > 225 {
		tail = max(int(3*math.Sqrt(draws/efficiency)), leastTail)
	}
	tail = min(tail, len(logLikelihood)-1)
	l := &LOO{
		Pointwise: make([]float64, n), ParetoK: make([]float64, n), GoodK: min(1-1/math.Log10(draws), 0.7),
		LogLikelihood: logLikelihood, Efficiency: efficiency,
	}
	inSample := make([]float64, n)
	parallel.Each(n, runtime.GOMAXPROCS(0), func(_, i int) {
		// An observation is left out by weighing each draw by 1/likelihood.
		logs := column(logLikelihood, i)
		inSample[i] = floats.LogSumExp(logs) - math.Log(draws)
		floats.Scale(-1, logs)
		order.Sort(logs)
		weights := slices.Clone(logs)
		l.ParetoK[i] = smoothTail(weights, tail)
		total := floats.LogSumExp(weights)
		floats.Sub(weights, logs)
		l.Pointwise[i] = floats.LogSumExp(weights) - total
	})
	l.ELPD, l.SE = floats.Sum(l.Pointwise), math.Sqrt(float64(n)*stat.Variance(l.Pointwise, nil))
	l.Parameters = floats.Sum(inSample) - l.ELPD
	return l, nil
}

// leastTail is the fewest weights to which a Pareto distribution is fitted.
const leastTail = 5

func checkLOO(logLikelihood [][]float64, efficiency float64) error {
	if len(logLikelihood) < 5*leastTail {
		return fmt.Errorf("it needs %d draws, and has %d", 5*leastTail, len(logLikelihood))
	}
	if !(efficiency > 0) || notFinite(efficiency) {
		return fmt.Errorf("the efficiency is %g: give a positive number, such as 1", efficiency)
	}
	for _, row := range logLikelihood {
		if len(row) == 0 || len(row) != len(logLikelihood[0]) {
			return errors.New("every draw needs one log likelihood for each observation")
		}
		if i := slices.IndexFunc(row, notFinite); i >= 0 {
			return fmt.Errorf("the log likelihood of observation %d is %g in some draw", i, row[i])
		}
	}
	return nil
}

// smoothTail shifts sorted log weights to a maximum of 0, and replaces the last
// of them by the quantiles of a generalised Pareto distribution. It returns its shape.
func smoothTail(logWeights []float64, length int) (k float64) {
	floats.AddConst(-logWeights[len(logWeights)-1], logWeights)
	first := len(logWeights) - length
	tail, cutoff := logWeights[first:], math.Exp(logWeights[first-1])
	const rounding = 1e-12
	if tail[0] > -rounding {
		return math.Inf(-1)
	}
	excess := make([]float64, length)
	for j, w := range tail {
		excess[j] = math.Exp(w) - cutoff
	}
	k, sigma := fitPareto(excess)
	if notFinite(k) || !(sigma > 0) {
		return math.Inf(1)
	}
	for j := range tail {
		p := (float64(j) + 0.5) / float64(length)
		tail[j] = min(math.Log(cutoff+sigma*math.Expm1(-k*math.Log1p(-p))/k), 0)
	}
	return k
}

// fitPareto is Zhang and Stephens' (2009) estimate from sorted values: the mean
// of θ = −k/σ over a grid, weighed by the profile likelihood. It then shrinks k
// towards 0.5 by the worth of ten values.
func fitPareto(x []float64) (k, sigma float64) {
	const priorSize, priorK = 10, 0.5
	n, quartile := float64(len(x)), x[int(float64(len(x))/4-0.5)]
	if quartile <= x[0] {
		// A chain that refuses moves repeats its draws. Any scale of the data will do for the grid.
		quartile = max(quartile, stat.Mean(x, nil))
	}
	shape := func(theta float64) (sum float64) {
		for _, v := range x {
			sum += math.Log1p(-theta * v)
		}
		return sum / n
	}
	grid := make([]float64, 30+int(math.Sqrt(n)))
	weights := make([]float64, len(grid))
	for j := range grid {
		grid[j] = 1/x[len(x)-1] + (1-math.Sqrt(float64(len(grid))/(float64(j)+0.5)))/(3*quartile)
		k := shape(grid[j])
		weights[j] = n * (math.Log(-grid[j]/k) - k - 1)
	}
	highest := floats.Max(weights)
	for j, w := range weights {
		weights[j] = math.Exp(w - highest)
	}
	theta := stat.Mean(grid, weights)
	k = shape(theta)
	return (n*k + priorSize*priorK) / (n + priorSize), -k / theta
}

// Unreliable returns the indices of the observations whose ParetoK is above GoodK.
func (l *LOO) Unreliable() (indices []int) {
	for i, k := range l.ParetoK {
		if k > l.GoodK {
			indices = append(indices, i)
		}
	}
	return indices
}

// Rank is one model's place in a [Comparison].
type Rank struct {
	Name string
	*LOO
	// Difference is its ELPD less the best model's, and DifferenceSE the standard
	// error of that. It is far less than SE where the models err alike.
	Difference, DifferenceSE float64
}

// Comparison ranks models by their LOO, the best first.
type Comparison []Rank

// Compare ranks models of the same observations.
func Compare(results ...*Result) (c Comparison, _ error) {
	if len(results) < 2 || slices.Contains(results, nil) {
		return nil, errors.New("posterior: a comparison needs two results or more, none of them nil")
	}
	var outcomes []float64
	for k, r := range results {
		name := cmp.Or(r.Name, fmt.Sprint("model ", k+1))
		switch {
		case r.LOO == nil:
			return nil, fmt.Errorf("posterior: %s has no LOO to compare: mark its likelihood with observe, and read its warnings", name)
		case len(r.LOO.Pointwise) != len(results[0].LOO.Pointwise):
			return nil, fmt.Errorf("posterior: %s has %d observations, and %s has %d: observe the same ones in each",
				name, len(r.LOO.Pointwise), c[0].Name, len(c[0].Pointwise))
		case r.Outcomes != nil && outcomes != nil && !slices.Equal(r.Outcomes, outcomes):
			return nil, fmt.Errorf("posterior: %s observes other values than an earlier model, so their densities cannot be compared: "+
				"observe the same outcome on the same scale, as with lognormal_lpdf(y, ...) in place of normal_lpdf(log(y), ...)", name)
		case r.Outcomes != nil:
			outcomes = r.Outcomes
		}
		c = append(c, Rank{Name: name, LOO: r.LOO})
	}
	slices.SortStableFunc(c, func(a, b Rank) int { return cmp.Compare(b.ELPD, a.ELPD) })
	for k := range c {
		differences := floats.SubTo(make([]float64, len(c[0].Pointwise)), c[k].Pointwise, c[0].Pointwise)
		// ArviZ divides this variance by n, and that of SE by n − 1.
		c[k].Difference, c[k].DifferenceSE = floats.Sum(differences), math.Sqrt(float64(len(differences))*stat.PopVariance(differences, nil))
	}
	return c, nil
}
