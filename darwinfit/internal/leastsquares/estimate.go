// Package leastsquares is the transitions method: weighted least squares on
// one-step predictions, by Levenberg–Marquardt, in the data's own units.
package leastsquares

import (
	"context"
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// minDraws is the fewest draws that give a 90% interval.
const minDraws = 40

// Estimate fits the paper's model, and returns at least count rows of parameters
// from the normal approximation around the estimate, with any warnings.
func Estimate(ctx context.Context, m *model.Model, count int, rng *rand.Rand, report func(stage string, fraction float64)) ([][]float64, []string, error) {
	if m.Drifting || m.Pooled || m.Removals || m.Effects != nil || m.Formula != nil || len(m.Densities()) > 1 || m.Shared(model.Theta, 0) >= 0 {
		return nil, nil, errors.New("darwinfit: the transitions method fits only the paper's model: one species in a stable environment, " +
			"completely pooled, with no covariates, removals or other fitness function. Use the posterior method")
	}
	if len(m.Priors) > 0 {
		return nil, nil, errors.New("darwinfit: the transitions method has no priors: fix those parameters, or use the posterior method")
	}
	estimate := fitMeasuredTraits
	if m.Hidden() {
		estimate = fitHiddenTrait
	}
	report("least squares", 0)
	f, err := estimate(ctx, m)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if err != nil {
		return nil, nil, err
	}

	report("drawing", 0.8)
	if !f.nearlyNormal(rng) {
		f.warn("The fit worsens much faster or slower around the estimate than the normal approximation assumes, so the intervals " +
			"are rough and forecasts are unreliable. Use the posterior method, or fix the parameters that you know.")
	}
	// Each draw has a mirror image, so that the medians are the estimates.
	half := (max(count, minDraws) + 1) / 2
	rows := make([][]float64, 2*half)
	for k := range half {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		// The noise's size is itself an estimate, hence Student's t.
		scores := f.scores(rng)
		floats.Scale(noiseFactor(f.spare, rng), scores)
		rows[k] = f.drawAt(f.moved(scores), rng)
		floats.Scale(-1, scores)
		rows[half+k] = f.drawAt(f.moved(scores), rng)
	}
	report("drawing", 1)
	return rows, f.warnings, nil
}
