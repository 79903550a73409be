package darwinfit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/leastsq"
)

const (
	// roundingNoise is the least noise credited to a residual, relative to the
	// numbers that it is the difference of. It gives exact data finite weights.
	roundingNoise = 1e-14
	// transitionsStream keeps the draws' random numbers apart from all others.
	transitionsStream = 0x7472616e73
)

// transitionsFit is a least-squares estimate with its normal approximation.
type transitionsFit struct {
	problem  leastsq.Problem
	x        []float64
	solution *leastsq.Solution
	// spare is the number of residuals left over by the parameters.
	spare    float64
	warnings []string
	// drawAt converts a point, which it may change, to the data's units.
	drawAt func(x []float64, rng *rand.Rand) draw
}

// estimateTransitions is the Transitions method.
func estimateTransitions(ctx context.Context, st *study) ([]draw, []string, error) {
	if len(st.options.Priors) > 0 {
		return nil, nil, errors.New("darwinfit: the transitions method has no priors: fix those parameters, or use the posterior method")
	}
	estimate := fitMeasuredTraits
	if st.hidden {
		estimate = fitHiddenTrait
	}
	st.report("least squares", 0)
	fit, err := estimate(ctx, st)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if err != nil {
		return nil, nil, err
	}

	st.report("drawing", 0.8)
	rng := st.random(transitionsStream)
	if !fit.nearlyNormal(rng) {
		fit.warn("The fit worsens much faster or slower around the estimate than the normal approximation assumes, so the intervals " +
			"are rough and forecasts are unreliable. Use the posterior method, or fix the parameters that you know.")
	}
	// Each draw has a mirror image, so that the medians are the estimates.
	half := (max(cmp.Or(st.options.Draws, 4000), minTransitionDraws) + 1) / 2
	draws := make([]draw, 2*half)
	for k := range half {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		// The noise's size is itself an estimate, hence Student's t.
		scores := fit.scores(rng)
		floats.Scale(noiseFactor(fit.spare, rng), scores)
		draws[k] = fit.drawAt(fit.moved(scores), rng)
		floats.Scale(-1, scores)
		draws[half+k] = fit.drawAt(fit.moved(scores), rng)
	}
	st.report("drawing", 1)
	return draws, fit.warnings, nil
}

// minTransitionDraws is the fewest draws that give a 90% interval.
const minTransitionDraws = 40

func (f *transitionsFit) scores(rng *rand.Rand) []float64 {
	scores := make([]float64, len(f.solution.Axes))
	for k := range scores {
		scores[k] = rng.NormFloat64()
	}
	return scores
}

func (f *transitionsFit) moved(scores []float64) []float64 {
	x := slices.Clone(f.x)
	f.solution.Move(x, scores)
	return x
}

// nearlyNormal reports whether χ² rises at most draws about as the
// approximation says. On exact data rounding adds a little to each rise.
func (f *transitionsFit) nearlyNormal(rng *rand.Rand) bool {
	const trials = 12
	least, misfits := f.problem.SumSquares(f.x), 0
	for range trials {
		scores := f.scores(rng)
		expected := floats.Dot(scores, scores)
		if rise := f.problem.SumSquares(f.moved(scores)) - least; !(math.Abs(rise-expected) < 2*expected+5) {
			misfits++
		}
	}
	return misfits < trials/2
}

// noiseFactor draws the ratio of a noise's true sd to its estimate.
func noiseFactor(spare float64, rng *rand.Rand) float64 {
	return math.Sqrt(spare / distuv.ChiSquared{K: spare, Src: rng}.Rand())
}

func (f *transitionsFit) warn(format string, args ...any) {
	f.warnings = append(f.warnings, fmt.Sprintf(format, args...))
}

// reachesZero reports that a free element's 90% interval holds zero or lies
// below it.
func (f *transitionsFit) reachesZero(i int) bool {
	variance := f.solution.Variance(i)
	return variance > 0 && f.x[i] < tailScore*math.Sqrt(variance)
}

// straddlesZero reports that a free element's 90% interval holds zero.
func (f *transitionsFit) straddlesZero(i int) bool {
	return math.Abs(f.x[i]) < tailScore*math.Sqrt(f.solution.Variance(i))
}

// approximate sets the normal approximation around f.x. It fails if the data
// leave some direction wholly open; name gives each element's parameter.
func (f *transitionsFit) approximate(free []int, converged bool, name func(i int) string) error {
	var ok bool
	if f.solution, ok = leastsq.Linearise(f.problem, f.x, free).Solve(nil); !ok {
		return errors.New("darwinfit: the model overflows on these data: check that the fixed parameters are in the data's units")
	}
	var open []string
	for _, i := range slices.Sorted(slices.Values(f.solution.Undetermined)) {
		open = append(open, name(i))
	}
	if len(open) > 0 {
		return fmt.Errorf("darwinfit: these data do not determine %s by least squares: fix what you know of them, or use the posterior method", joinWords(open))
	}
	if !converged {
		f.warn("The search for the best fit did not settle, so the estimates may be off. " +
			"Use the posterior method, or fix the parameters that you know.")
	}
	return nil
}

// fixedAt returns the value of a slot's parameter, if it is fixed.
func (st *study) fixedAt(at int) (float64, bool) {
	v, ok := st.fixed[st.layout.slots[at].name]
	return v, ok
}

// boundedExp keeps a draw far out in a tail finite and positive.
func boundedExp(x float64) float64 { return math.Exp(min(max(x, -700), 700)) }
