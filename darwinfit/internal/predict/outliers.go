package predict

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
)

// Oddity says how an outlier shows.
type Oddity int

// The oddities.
const (
	// Unpredicted is far from the fit's prediction.
	Unpredicted Oddity = iota
	// First is a population's first value, which has no prediction.
	First
	// Absorbed is far from the values on both sides, and not from the
	// prediction. The fit has bent to explain it, as by strong selection.
	Absorbed
	// Discounted is a census.Stray.
	Discounted
	// Last is a last value that is far from its prediction or from the one before.
	// No later one bears it out or belies it.
	Last
)

// Outlier is an observation that is far from what the others suggest.
type Outlier struct {
	census.Moment
	Variable int
	// Score is its size as a normal score.
	Score float64
	Oddity
}

// Outliers returns the observations whose scores exceed a limit that any of them
// would exceed only with the given chance, if the model were right, and the strays.
// A last count has half that chance to itself.
func Outliers(all []Residuals, chance float64) (outliers []Outlier, limit float64) {
	count := 0
	for _, r := range all {
		count += len(r.Values)
	}
	limit = -distuv.UnitNormal.Quantile(chance / 2 / float64(count))
	alone := -distuv.UnitNormal.Quantile(chance / 4) // for a value that is singled out beforehand
	for _, r := range all {
		before := len(outliers)
		add := func(o Oddity, time, score float64) {
			outliers = append(outliers, Outlier{census.Moment{Population: r.Track.Name, Time: time}, r.Variable, score, o})
		}
		judge := func(o Oddity, time, score float64) {
			if score > limit {
				add(o, time, score)
			}
		}
		first := r.Track.FirstValue(r.Variable)
		judge(First, r.Track.Time[first.Step], first.Score)
		discounted := math.NaN()
		if stray := r.Track.Strays[r.Variable]; stray.Doubt > 0 {
			discounted = r.Track.Time[stray.Step]
			add(Discounted, discounted, stray.Score)
		}
		for k, v := range r.Values {
			if last := k == len(r.Values)-1; last && (math.Abs(v) > limit || r.last.Score > alone) {
				add(Last, r.Time[k], max(math.Abs(v), r.last.Score))
			} else if r.Time[k] != discounted {
				judge(Unpredicted, r.Time[k], math.Abs(v))
			}
		}
		if len(outliers) == before {
			for _, spike := range r.Track.Spikes(r.Variable, limit) {
				add(Absorbed, r.Track.Time[spike.Step], max(spike.Score, limit))
			}
		}
	}
	return outliers, limit
}
