package darwinfit

import (
	"cmp"
	"context"
	"errors"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/leastsquares"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

// Fit estimates the Darwinian model, or that of o.Fitness, from a series. By
// default it samples the posterior of the state-space model until every parameter
// has converged. The priors are built on the data's own scales, and shrink toward
// "no evolution" and "no change in the environment". Read the result's Warnings
// before its numbers.
//
// A fault in the series is reported as a *SeriesError. If ctx is cancelled,
// Fit returns ctx's error with a result from the draws so far, or with nil.
func Fit(ctx context.Context, s Series, o Options) (*Result, error) {
	if ctx == nil {
		return nil, errNoContext
	}
	d, m, err := prepare(s, o)
	switch {
	case err != nil:
		return nil, err
	case o.Method == Transitions:
		return d.fitTransitions(ctx, filter.New(m))
	case m.Free() == nil:
		return nil, errors.New("darwinfit: every parameter is fixed, so there is nothing to fit: free one")
	}
	return d.fitPosterior(ctx, filter.New(m))
}

func (d design) fitPosterior(ctx context.Context, f *filter.Filter) (*Result, error) {
	goal := d.options.goal()
	run, err := posterior.Sample(ctx, f, goal)
	if run == nil {
		return nil, d.explain(ctx, f, err)
	}
	tilt := predict.NewTilt(f, run.Rows, d.options.random(particleStream))
	r := d.newResult(f, tilt.Resample(run.Rows, run.Chains), run.Chains)
	// The sampler watches its own coordinates, and the named parameters may lag.
	const mostExtensions, growth = 4, 1.3
	for range mostExtensions {
		if err != nil || len(r.unconverged(goal.MinESS)) == 0 || run.Evaluations > run.Settings.MaxEvaluations*9/10 {
			break
		}
		var more *posterior.Run
		if more, err = run.Extend(ctx, growth); more != nil {
			run, r = more, d.newResult(f, tilt.Resample(more.Rows, more.Chains), more.Chains)
		}
	}
	r.LogEvidence, r.LogEvidenceError, r.Evaluations = run.Evidence(), run.LogEvidenceError, run.Evaluations
	var interrupted []warning.Warning
	if err != nil {
		interrupted = append(interrupted, warning.Interrupted.Say("The fit was interrupted, and these results rest on the draws so far."))
	}
	r.complete()
	r.Warnings, r.Cautions = publish(interrupted, r.convergenceWarnings(goal.MinESS), caution.Unexplored(run.Result),
		caution.Undefined(f, r.draws), r.filterWarnings(false), caution.Short(f.Census), r.dataWarnings(), caution.Conflicts(run),
		caution.Outliers(f, r.draws), caution.YearClasses(f.Model, r.draws), caution.Apparent(f.Model, r.draws))
	_, r.Marks = publish(caution.Traits(f.Model, r.draws), r.learningMarks())
	return r, err
}

// explain replaces the sampler's failure by its cause, if that is the user's formula.
func (d design) explain(ctx context.Context, f *filter.Filter, err error) error {
	if ctx.Err() != nil {
		return err
	}
	if problem := caution.NotFinite(f, posterior.PriorRows(f.Model, priorDraws, d.options.random(priorStream))); problem != "" {
		return errors.New("darwinfit: under these priors the fitness function is " + problem)
	}
	return err
}

func (d design) fitTransitions(ctx context.Context, f *filter.Filter) (*Result, error) {
	const defaultDraws = 4000
	o := d.options
	rows, warnings, err := leastsquares.Estimate(ctx, f.Model, cmp.Or(o.Draws, defaultDraws), o.random(transitionsStream), o.report)
	if err != nil {
		return nil, exported(err)
	}
	r := d.newResult(f, rows, 1)
	r.complete()
	r.Warnings, r.Cautions = publish(warnings, r.dataWarnings())
	return r, nil
}
