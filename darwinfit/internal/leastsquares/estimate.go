// Package leastsquares is the transitions method: weighted least squares on
// one-step predictions, by Levenberg–Marquardt, in the data's own units.
//
// Each equation is weighted by its own noise, which makes the sum the KL divergence
// from the observed steps to the model's. The search starts from linear regressions,
// and works in 1/w², c0 and Σ. On exact data the noise is taken to be that of rounding.
// The draws come in mirrored pairs, so each median is the estimate or close to it.
//
// With a hidden trait, each prediction starts from a blend of the last count and the
// last prediction, which also gives sd_observation[density]. Exact measurements switch
// the blend off.
package leastsquares

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

// minDraws is the fewest draws that give a 90% interval.
const minDraws = 40

// Estimate fits the paper's model, and returns at least count rows of parameters
// from the normal approximation around the estimate, with any warnings.
func Estimate(ctx context.Context, m *model.Model, count int, rng *rand.Rand, report func(stage string, fraction float64)) ([][]float64, []warning.Warning, error) {
	if err := m.OnlyPaper("transitions"); err != nil {
		return nil, nil, err
	}
	if slices.ContainsFunc(m.Slots, model.Slot.HasPrior) {
		return nil, nil, errors.New("darwinfit: the transitions method has no priors: fix those parameters, or use the posterior method")
	}
	estimate := fitMeasuredTraits
	if m.Measured() < len(m.Variables) {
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
		f.warn(warning.Approximation, nil, "The fit worsens much faster or slower around the estimate than the normal approximation assumes, so the intervals "+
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
