package leastsquares

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/leastsq"
	"github.com/darwinlab/darwinlab/internal/text"
)

const (
	// roundingNoise is the least noise credited to a residual, relative to the
	// numbers that it is the difference of. It gives exact data finite weights.
	roundingNoise = 1e-14
)

// fit is a least-squares estimate with its normal approximation.
type fit struct {
	problem  leastsq.Problem
	x        []float64
	solution *leastsq.Solution
	// spare is the number of residuals left over by the parameters.
	spare    float64
	warnings []warning.Warning
	// drawAt converts a point, which it may change, to a row of the model's parameters.
	drawAt func(x []float64, rng *rand.Rand) []float64
}

func (f *fit) scores(rng *rand.Rand) []float64 {
	scores := make([]float64, len(f.solution.Axes))
	for k := range scores {
		scores[k] = rng.NormFloat64()
	}
	return scores
}

func (f *fit) moved(scores []float64) []float64 {
	x := slices.Clone(f.x)
	f.solution.Move(x, scores)
	return x
}

// nearlyNormal reports whether χ² rises at most draws about as the
// approximation says. On exact data rounding adds a little to each rise.
func (f *fit) nearlyNormal(rng *rand.Rand) bool {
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

func (f *fit) warn(code warning.Code, parameters []string, format string, args ...any) {
	f.warnings = append(f.warnings, code.Say(format, args...).About(parameters...))
}

// reachesZero reports that a free element's 90% interval holds zero or lies
// below it.
func (f *fit) reachesZero(i int) bool {
	variance := f.solution.Variance(i)
	return variance > 0 && f.x[i] < draws.TailScore*math.Sqrt(variance)
}

// straddlesZero reports that a free element's 90% interval holds zero.
func (f *fit) straddlesZero(i int) bool {
	return math.Abs(f.x[i]) < draws.TailScore*math.Sqrt(f.solution.Variance(i))
}

// approximate sets the normal approximation around f.x. It fails if the data
// leave some direction wholly open; name gives each element's parameter.
func (f *fit) approximate(free []int, converged bool, name func(i int) string) error {
	var ok bool
	if f.solution, ok = leastsq.Linearise(f.problem, f.x, free).Solve(nil); !ok {
		return errors.New("darwinfit: the model overflows on these data: check that the fixed parameters are in the data's units")
	}
	var open []string
	for _, i := range slices.Sorted(slices.Values(f.solution.Undetermined)) {
		open = append(open, name(i))
	}
	if len(open) > 0 {
		return fmt.Errorf("darwinfit: these data do not determine %s by least squares: fix what you know of them, or use the posterior method", text.Join(open))
	}
	if !converged {
		f.warn(warning.Unconverged, nil, "The search for the best fit did not settle, so the estimates may be off. "+
			"Use the posterior method, or fix the parameters that you know.")
	}
	return nil
}

// set stores a parameter, given in the data's units, in a row.
func set(m *model.Model, row []float64, at int, v float64) {
	if at >= 0 {
		row[at] = m.Slots[at].Standard(v)
	}
}

// boundedExp keeps a draw far out in a tail finite and positive.
func boundedExp(x float64) float64 { return math.Exp(min(max(x, -700), 700)) }
