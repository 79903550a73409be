package darwinfit

import (
	"context"
	"math/rand/v2"
	"slices"
)

// Fit estimates the Darwinian model from a series. By default it samples the
// posterior of the state-space model, under priors that are built on the
// data's own scales and shrink toward "no evolution", until every parameter
// has converged. Read the result's Warnings before its numbers.
//
// A fault in the series is reported as a *SeriesError. If ctx is cancelled,
// Fit returns ctx's error with a result from the draws so far, or with nil.
func Fit(ctx context.Context, s Series, o Options) (*Result, error) {
	st, err := newStudy(s, o)
	if err != nil {
		return nil, err
	}
	if o.Method == Transitions {
		return st.fitTransitions(ctx)
	}
	return st.fitPosterior(ctx)
}

func (st *study) fitPosterior(ctx context.Context) (*Result, error) {
	s, err := st.sample(ctx, allLinks, st.options.goal())
	if s == nil {
		return nil, err
	}
	goal := s.settings.MinESS
	r := st.newResult(s.rows, s.Chains)
	// The sampler watches its own coordinates, and the named parameters may lag.
	const mostExtensions = 4
	for range mostExtensions {
		if err != nil || len(r.unconverged(goal)) == 0 || s.Evaluations > s.settings.MaxEvaluations*9/10 {
			break
		}
		var more *sample
		if more, err = s.extend(ctx, 1.3); more != nil {
			s, r = more, st.newResult(more.rows, more.Chains)
		}
	}
	r.LogEvidence, r.LogEvidenceError, r.Evaluations = st.inDataUnits(s.LogEvidence), s.LogEvidenceError, s.Evaluations
	if err != nil {
		r.Warnings = append(r.Warnings, "The fit was interrupted, and these results rest on the draws so far.")
	}
	r.complete()
	r.Warnings = slices.Concat(r.Warnings, r.convergenceWarnings(goal), st.dataWarnings(), s.conflictWarnings(),
		r.outlierWarnings(), r.noiseWarnings(), r.reachWarnings(), r.learningWarnings())
	return r, err
}

func (st *study) fitTransitions(ctx context.Context) (*Result, error) {
	draws, warnings, err := estimateTransitions(ctx, st)
	if err != nil {
		return nil, err
	}
	rows := make([][]float64, len(draws))
	for i, d := range draws {
		rows[i] = st.rowOf(d)
	}
	r := st.newResult(rows, 1)
	r.complete()
	r.Warnings = append(warnings, st.dataWarnings()...)
	return r, nil
}

// Each use of random numbers has a stream of its own, apart from the sampler's.
const (
	priorStream = 1<<63 + iota
	forecastStream
	checkStream
)

func (st *study) random(stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(st.options.Seed, stream))
}
