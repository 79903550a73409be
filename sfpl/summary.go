package sfpl

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// summarise turns runs into a result with length draws in each chain. It
// computes the free parameters' diagnostics unless they are given.
func summarise(names []string, runs []*run, length int, diagnostics []Diagnostic, workers int) *Result {
	first := runs[0]
	res := &Result{Names: names, History: first.Chains[0].History, runs: runs}
	res.setDraws(length)
	for _, b := range first.Bounds {
		res.Marginals = append(res.Marginals, Marginal{bounds: b})
		res.Diagnostics = append(res.Diagnostics, Diagnostic{RHat: 1, ESSBulk: float64(len(res.Draws)), ESSTail: float64(len(res.Draws))})
	}
	free, bounds := freeParameters(first.Bounds)
	// No job can fail. The last one finds the evidence.
	_ = parallel.For(len(free)+1, workers, func(i int) error {
		if i == len(free) {
			res.LogEvidence, res.LogEvidenceError = logEvidence(runs)
			return nil
		}
		draws := res.Trace(free[i])
		var d Diagnostic
		if diagnostics != nil {
			d = diagnostics[i]
		} else {
			d = Diagnose(draws)
		}
		var weights []float64
		weights, d.CDFError = blend(runs, i, d.ESSBulk)
		if first.Method == Adaptive {
			res.Marginals[free[i]] = blendedMarginal(runs, i, bounds[i], slices.Concat(draws...), weights, d.CDFError)
		} else {
			res.Marginals[free[i]] = averagedMarginal(runs, i, bounds[i])
		}
		res.Diagnostics[free[i]] = d
		return nil
	})

	var total tally
	for _, r := range runs {
		total.add(r.tally())
		for _, c := range r.Chains {
			res.Repairs += c.Repairs
			for _, sum := range c.Sums {
				res.Conditionals += sum.Count
			}
		}
	}
	res.Evaluations = total.Evaluations
	res.Warnings = append(res.warnings(free), total.warnings()...)
	return res
}

// setDraws fills in Draws, Costs and Chains from the runs.
func (r *Result) setDraws(length int) {
	r.Chains = 0
	for _, run := range r.runs {
		r.Chains += len(run.Chains)
	}
	free, _ := freeParameters(r.runs[0].Bounds)
	r.Draws, r.Costs = matrix(r.Chains*length, len(r.Names)), make([]float64, 0, r.Chains*length)
	for _, run := range r.runs {
		stride := shortest(run.Chains) / length
		for _, c := range run.Chains {
			for k := range length {
				x := r.Draws[len(r.Costs)]
				for i, b := range run.Bounds {
					x[i] = b.Min
				}
				for i, column := range c.Columns {
					x[free[i]] = column[k*stride]
				}
				r.Costs = append(r.Costs, c.Costs[k*stride]*run.D)
			}
		}
	}
}

// sumConditionals adds up the chains' conditionals of free parameter i.
func sumConditionals(chains []*chain, i int) conditionalSum {
	var total conditionalSum
	for _, c := range chains {
		if c.Sums == nil {
			continue
		}
		s := c.Sums[i]
		if total.Masses == nil {
			total.Masses, total.Series = make([]float64, len(s.Masses)), make([]float64, len(s.Series))
		}
		total.Count += s.Count
		floats.Add(total.Masses, s.Masses)
		floats.Add(total.Series, s.Series)
		floats.Add(total.Probes[:], s.Probes[:])
		floats.Add(total.Squares[:], s.Squares[:])
	}
	return total
}

// variance returns the largest variance of the conditional CDFs. It allows
// for a rare, large correction that has not been seen yet.
func (s conditionalSum) variance() float64 {
	const draw = 0.25 // the variance of one draw's CDF at the median
	if s.Count < 4 {
		return draw
	}
	n, largest := float64(s.Count), 0.0
	for k, sum := range s.Probes {
		largest = max(largest, (s.Squares[k]-sum*sum/n)/(n-1))
	}
	return min(largest+0.02/n, draw)
}

// blend weighs two estimates of free parameter i's CDF: the conditionals of
// each run, and the draws, whose effective size is given. It returns the
// runs' weights that give the least variance, and the standard error.
func blend(runs []*run, i int, size float64) (weights []float64, standardError float64) {
	if !(size >= 1) {
		size = 1
	}
	weights = make([]float64, len(runs))
	var precision, variance float64
	for k, r := range runs {
		sum := sumConditionals(r.Chains, i)
		weights[k] = float64(sum.Count) / sum.variance()
		precision, variance = precision+weights[k], variance+float64(sum.Count)
	}
	if precision == 0 {
		return weights, 0.5 / math.Sqrt(size)
	}
	// Both estimates share the error that comes from where the chains have
	// been. Each also has one of its own.
	variance /= precision
	shared := variance / size
	if runs[0].Method != Adaptive {
		return weights, math.Sqrt(shared)
	}
	ofDraws := 0.25/size - shared
	share := ofDraws / (ofDraws + 1/precision)
	floats.Scale(share/precision, weights)
	return weights, math.Sqrt(shared + share/precision)
}

// blendedMarginal returns free parameter i's marginal under the adaptive method.
func blendedMarginal(runs []*run, i int, bounds Interval, draws, weights []float64, standardError float64) Marginal {
	order.Sort(draws)
	span := Interval{draws[0], draws[len(draws)-1]}
	if span.Min == span.Max {
		// One thin cell, but not so thin that its density overflows.
		end := max(math.Nextafter(span.Min, math.Inf(1)), span.Min+1/maxBound)
		return newMarginal(bounds, []float64{span.Min, end}, []float64{1})
	}
	span = padded(span, len(draws), bounds)
	if floats.Sum(weights) > 0.5 {
		// Conditionals see further into the tails than draws do.
		margin := span.width() / 4
		span = Interval{bounds.clamp(span.Min - margin), bounds.clamp(span.Max + margin)}
	}
	knots := placeKnots(draws, span)
	cdf := empiricalCDF(draws, knots)
	floats.Scale(1-floats.Sum(weights), cdf)
	for k, r := range runs {
		if weights[k] > 0 {
			lines := newMarginal(bounds, r.Knots[i], monotoneMasses(cumulate(sumConditionals(r.Chains, i).Masses)))
			for j, x := range knots {
				cdf[j] += weights[k] * lines.CDF(x)
			}
		}
	}
	return newMarginal(bounds, knots, smooth(knots, cdf, 0.25/(standardError*standardError)))
}

// averagedMarginal returns free parameter i's marginal as the paper does: the
// plain average of its conditionals.
func averagedMarginal(runs []*run, i int, bounds Interval) Marginal {
	var chains []*chain
	for _, r := range runs {
		chains = append(chains, r.Chains...)
	}
	sum := sumConditionals(chains, i)
	m := newMarginal(bounds, runs[0].Knots[i], sum.Masses)
	if len(sum.Series) > 0 {
		floats.Scale(1/float64(sum.Count), sum.Series)
		m.series = sum.Series
	}
	return m
}
