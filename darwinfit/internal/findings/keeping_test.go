package findings

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

func TestTheFastestSpeedIsWhereGrowthEnds(t *testing.T) {
	// Growth of r − u²/2 ends at u = √(2r), even beyond the lags that were tried.
	for _, r := range []float64{-0.1, 0.001, 0.7, 9} {
		var growths, speeds []float64
		for i := range triedLags {
			u := lagSpacing * float64(i)
			growths, speeds = append(growths, r-u*u/2), append(speeds, u)
		}
		if got, want := fastest(growths, speeds), math.Sqrt(2*max(r, 0)); math.Abs(got-want) > 1e-9 {
			t.Errorf("with r = %g it is %g, want %g", r, got, want)
		}
	}
}

func TestSlopesHoldTheTruthThroughAutocorrelation(t *testing.T) {
	const series, truth, memory = 400, 0.05, 0.5
	rng, held := rand.New(rand.NewPCG(1, 2)), 0.0
	for range series {
		path, departure := make([]float64, 40), rng.NormFloat64()/math.Sqrt(1-memory*memory)
		for k := range path {
			path[k], departure = truth*float64(k)+departure, memory*departure+rng.NormFloat64()
		}
		sample := make([]float64, 200)
		for i := range sample {
			sample[i] = slope(path, rng)
		}
		if e := draws.Summarise(sample); e.Lower <= truth && truth <= e.Upper {
			held++
		}
	}
	// Errors that ignored the autocorrelation would hold it two times in three.
	if share := held / series; math.Abs(share-0.9) > 3*math.Sqrt(0.09/series) {
		t.Errorf("the 90%% intervals hold the truth %.2f of the time", share)
	}
}
