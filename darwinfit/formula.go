package darwinfit

import (
	"context"
	"errors"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
)

// explain replaces the sampler's failure by its cause, if that is the user's formula.
func (d design) explain(ctx context.Context, f *filter.Filter, err error) error {
	if ctx.Err() != nil {
		return err
	} else if problem := caution.Undefined(f, posterior.PriorRows(f.Model, priorDraws, d.options.random(priorStream))); problem != "" {
		return errors.New("darwinfit: under these priors the fitness function is " + problem)
	}
	return err
}

func (r *Result) formulaWarnings() []string {
	if problem := caution.Undefined(r.fitted, r.draws); problem != "" {
		return []string{"The fitness function is " + problem + ". The fit can only put those values down to measurement error."}
	}
	return nil
}
