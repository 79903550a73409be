package sfpl

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/bridge"
	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/sampling"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// summarise turns runs into a result with length draws in each chain. It
// digests the free parameters' draws unless that has been done. Own is as in setDraws.
func summarise(names []string, runs []*run.Run, length int, digests []sampling.Digest, workers int, own bool) *Result {
	first := runs[0]
	res := &Result{Names: names, History: first.Chains[0].History, runs: runs}
	free, bounds := box.FreeParameters(first.Bounds)
	res.Marginals, res.Diagnostics = make([]Marginal, len(names)), make([]Diagnostic, len(names))
	done := digests != nil
	if !done {
		digests = make([]sampling.Digest, len(free))
	}
	const draws, evidence, parameters = 0, 1, 2 // the jobs
	digesters := make([]sampling.Digester, min(workers, parameters+len(free)))
	parallel.Each(parameters+len(free), workers, func(worker, job int) {
		switch i := job - parameters; job {
		case draws:
			res.setDraws(length, own)
		case evidence:
			res.LogEvidence, res.LogEvidenceError = bridge.LogEvidence(runs)
		default:
			if !done {
				digests[i] = digesters[worker].Digest(runs, i, bounds[i], length, 0)
			}
			res.Diagnostics[free[i]] = Diagnostic(digests[i].Diagnostic)
			if first.Method == Adaptive {
				res.Marginals[free[i]] = blendedMarginal(digests[i], runs, i, bounds[i])
			} else {
				res.Marginals[free[i]] = averagedMarginal(runs, i, bounds[i])
			}
		}
	})
	for i, b := range first.Bounds {
		res.Marginals[i].bounds = b // infinite ones too
		if size := float64(len(res.Draws)); b.Width() == 0 {
			res.Marginals[i], res.Diagnostics[i] = Marginal{bounds: b}, Diagnostic{RHat: 1, ESSBulk: size, ESSTail: size}
		}
	}

	var total target.Tally
	for _, r := range runs {
		total.Add(r.Total())
		for _, c := range r.Chains {
			res.Repairs += c.Repairs
			for _, sum := range c.Sums {
				res.Conditionals += sum.Count
			}
		}
	}
	res.Evaluations = total.Evaluations
	if first.Method == Adaptive {
		total.FirstNaN = res.nearbyNaN()
	}
	res.setCautions(append(res.cautions(free, digests), notANumber(total)...))
	return res
}

// blendedMarginal returns free parameter i's marginal under the adaptive method: the
// blend of its draws and its conditionals, smoothed as far as its noise allows.
func blendedMarginal(g sampling.Digest, runs []*run.Run, i int, bounds Interval) Marginal {
	if g.CDF == nil {
		return newMarginal(bounds, g.Knots, []float64{1})
	}
	floats.Scale(1-floats.Sum(g.Weights), g.CDF)
	for k, r := range runs {
		if g.Weights[k] > 0 {
			lines := newMarginal(bounds, r.Knots[i], marginal.MonotoneMasses(numeric.Cumulate(run.SumConditionals(r.Chains, i).Masses)))
			for j, x := range g.Knots {
				g.CDF[j] += g.Weights[k] * lines.CDF(x)
			}
		}
	}
	return newMarginal(bounds, g.Knots, marginal.Smooth(g.Knots, g.CDF, g.Size))
}

// averagedMarginal returns free parameter i's marginal as the paper does: the
// plain average of its conditionals.
func averagedMarginal(runs []*run.Run, i int, bounds Interval) Marginal {
	var chains []*run.Chain
	for _, r := range runs {
		chains = append(chains, r.Chains...)
	}
	sum := run.SumConditionals(chains, i)
	m := newMarginal(bounds, runs[0].Knots[i], sum.Masses)
	if len(sum.Series) > 0 {
		floats.Scale(1/float64(sum.Count), sum.Series)
		m.series = sum.Series
	}
	return m
}

// mostCopied is the most numbers that a result copies from its runs into Draws.
const mostCopied = 1_000_000

// setDraws fills in Draws, Costs and Chains from the runs. If no other result has
// those, many draws stay where they are.
func (r *Result) setDraws(length int, own bool) {
	r.Chains = 0
	for _, each := range r.runs {
		r.Chains += len(each.Chains)
	}
	bounds := r.runs[0].Bounds
	free, _ := box.FreeParameters(bounds)
	count, whole := r.Chains*length, len(free) == len(bounds)
	lend := own && whole && count*len(bounds) > mostCopied
	if r.Costs = make([]float64, 0, count); lend {
		r.Draws = make([][]float64, count)
	} else {
		r.Draws = numeric.Matrix(count, len(bounds))
	}
	for _, each := range r.runs {
		stride := run.Shortest(each.Chains) / length
		for _, c := range each.Chains {
			for k := range length {
				switch row, draw := c.Row(k*stride), &r.Draws[len(r.Costs)]; {
				case lend:
					*draw = row
				case whole:
					copy(*draw, row)
				default:
					for i, b := range bounds {
						(*draw)[i] = b.Min
					}
					for j, i := range free {
						(*draw)[i] = row[j]
					}
				}
				r.Costs = append(r.Costs, c.Costs[k*stride]*each.D)
			}
			if lend {
				c.Lend()
			}
		}
	}
}

// checkDraws returns an error if the user has changed draws that the runs share.
func (r *Result) checkDraws() error {
	for _, each := range r.runs {
		if slices.ContainsFunc(each.Chains, (*run.Chain).Altered) {
			return errors.New("sfpl: Result.Draws was changed in place, and a large result keeps no other copy: change a copy of the rows instead")
		}
	}
	return nil
}
