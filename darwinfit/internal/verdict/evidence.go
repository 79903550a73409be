// Package verdict weighs a model against its rivals, and says what that shows.
package verdict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
)

// Weighing is the evidence of each rival.
type Weighing struct {
	Rivals []model.Rival
	Runs   []*posterior.Run
	// Evidence holds the log evidences, in the data's units.
	Evidence []float64
}

// Weigh samples each rival with fit.
func Weigh(ctx context.Context, rivals []model.Rival, fit func(context.Context, model.Rival) (*posterior.Run, error)) (*Weighing, error) {
	w := &Weighing{Rivals: rivals}
	for _, r := range rivals {
		run, err := fit(ctx, r)
		if err != nil {
			return nil, err
		}
		w.Runs, w.Evidence = append(w.Runs, run), append(w.Evidence, run.Evidence())
	}
	return w, nil
}

// Unsound returns the rivals whose evidence cannot be trusted.
func (w *Weighing) Unsound() []model.Rival {
	return draws.Pick(w.Rivals, func(i int) bool { return !w.Runs[i].Converged() || math.IsNaN(w.Evidence[i]) })
}

// best returns the index of the best rival with a link, or of the best without.
// It is -1 if there is none.
func (w *Weighing) best(linked bool) int {
	best := -1
	for i, r := range w.Rivals {
		if r.Linked == linked && (best < 0 || w.Evidence[i] > w.Evidence[best]) {
			best = i
		}
	}
	return best
}

// LogBayesFactor sets the mean evidence of the rivals with a link against the
// best of those without. It is NaN if no rival has a link.
func (w *Weighing) LogBayesFactor() (value, samplingError float64) {
	linked, unlinked := w.best(true), w.best(false)
	if linked < 0 {
		return math.NaN(), math.NaN()
	}
	evidence := draws.Pick(w.Evidence, func(i int) bool { return w.Rivals[i].Linked })
	return floats.LogSumExp(evidence) - math.Log(float64(len(evidence))) - w.Evidence[unlinked],
		math.Hypot(w.Runs[linked].LogEvidenceError, w.Runs[unlinked].LogEvidenceError)
}

// decisive is the Bayes factor from which a link is claimed or denied.
const decisive = 3

// ShowsLink reports that the Bayes factor is decisive by more than twice its error.
func (w *Weighing) ShowsLink() bool {
	value, samplingError := w.LogBayesFactor()
	return value-2*samplingError > math.Log(decisive) && w.Unsound() == nil
}

// OddRow returns the most extreme outlier under the best rival without a link.
// Normal noise cannot explain such a value, so any model that can bend toward it
// wins by far.
func (w *Weighing) OddRow() (odd census.Moment, found bool) {
	const chance = 0.05
	run := w.Runs[w.best(false)]
	outliers, _ := predict.Outliers(predict.AllResiduals(run.Filter, draws.Thin(run.Rows, run.Filter.Affordable(200))), chance)
	if outliers == nil {
		return odd, false
	}
	worst := slices.MaxFunc(outliers, func(a, b predict.Outlier) int { return cmp.Compare(a.Score, b.Score) })
	// The row after a wrong value is a surprise too.
	for _, o := range outliers {
		if gap := worst.Time - o.Time; o.Population == worst.Population && o.Variable == worst.Variable && 0 < gap && gap < 1.5*run.Filter.Step {
			return o.Moment, true
		}
	}
	return worst.Moment, true
}

// underOtherPriors returns the least and the greatest log Bayes factor when the
// default priors of the links are half or twice as wide, or expect a slower or
// faster response. The draws are reweighted, so it costs no fit.
func (w *Weighing) underOtherPriors() (least, greatest float64) {
	least, _ = w.LogBayesFactor()
	greatest = least
	for _, other := range []struct {
		kind  model.Kind
		prior distuv.Normal // of the coordinate, which is standard normal by default
	}{
		{model.Kappa, distuv.Normal{Sigma: 0.5}}, {model.Kappa, distuv.Normal{Sigma: 2}},
		{model.Sigma, distuv.Normal{Mu: -0.75, Sigma: 1}}, {model.Sigma, distuv.Normal{Mu: 0.75, Sigma: 1}},
	} {
		changed := Weighing{w.Rivals, w.Runs, slices.Clone(w.Evidence)}
		for i, run := range w.Runs {
			logWeights := make([]float64, len(run.Draws))
			for j, at := range run.Filter.Free() {
				for d := 0; run.Filter.Slots[at].Kind == other.kind && !run.Filter.NamedAt(at) && d < len(logWeights); d++ {
					logWeights[d] += other.prior.LogProb(run.Draws[d][j]) - distuv.UnitNormal.LogProb(run.Draws[d][j])
				}
			}
			changed.Evidence[i] += floats.LogSumExp(logWeights) - math.Log(float64(len(logWeights)))
		}
		value, _ := changed.LogBayesFactor()
		least, greatest = min(least, value), max(greatest, value)
	}
	return least, greatest
}
