package sfpl

import "github.com/darwinlab/darwinlab/internal/parallel"

// summarise turns runs into a result with length draws in each chain. It
// digests the free parameters' draws unless that has been done.
func summarise(names []string, runs []*run, length int, digests []digest, workers int) *Result {
	first := runs[0]
	res := &Result{Names: names, History: first.Chains[0].History, runs: runs}
	free, bounds := freeParameters(first.Bounds)
	res.Marginals, res.Diagnostics = make([]Marginal, len(names)), make([]Diagnostic, len(names))
	done := digests != nil
	if !done {
		digests = make([]digest, len(free))
	}
	const draws, evidence, parameters = 0, 1, 2 // the jobs, none of which can fail
	diagnosers := make([]diagnoser, min(workers, parameters+len(free)))
	_ = parallel.ForWorker(parameters+len(free), workers, func(worker, job int) error {
		switch i := job - parameters; job {
		case draws:
			res.setDraws(length)
		case evidence:
			res.LogEvidence, res.LogEvidenceError = logEvidence(runs)
		default:
			if !done {
				digests[i] = newDigest(runs, i, bounds[i], thinnedTrace(runs, i, length), 0, &diagnosers[worker])
			}
			if res.Diagnostics[free[i]] = digests[i].Diagnostic; first.Method == Adaptive {
				res.Marginals[free[i]] = digests[i].marginal(runs, i, bounds[i])
			} else {
				res.Marginals[free[i]] = averagedMarginal(runs, i, bounds[i])
			}
		}
		return nil
	})
	for i, b := range first.Bounds {
		if size := float64(len(res.Draws)); b.width() == 0 {
			res.Marginals[i], res.Diagnostics[i] = Marginal{bounds: b}, Diagnostic{RHat: 1, ESSBulk: size, ESSTail: size}
		}
	}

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
	res.Warnings = append(res.warnings(free, digests), total.warnings()...)
	return res
}

// thinnedTrace returns the draws of free parameter i that a result of the given length shows.
func thinnedTrace(runs []*run, i, length int) (draws [][]float64) {
	for _, r := range runs {
		stride := shortest(r.Chains) / length
		for _, c := range r.Chains {
			column := c.Columns[i]
			if stride > 1 {
				column = every(stride, column)
			}
			draws = append(draws, column[:length])
		}
	}
	return draws
}
