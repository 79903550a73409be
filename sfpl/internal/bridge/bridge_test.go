package bridge

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

// The target is exp(−x²/2), whose integral is √(2π), and the proposal a shifted, wider normal.
func TestBridgeFindsAKnownIntegralOrGivesUp(t *testing.T) {
	estimate := func(shift float64) run.Evidence {
		rng := rand.New(rand.NewPCG(1, 1))
		q := distuv.Normal{Mu: shift, Sigma: 1.5, Src: rng}
		logWeight := func(x float64) float64 { return -x*x/2 - q.LogProb(x) }
		var proposed, drawn []float64
		for range 4000 {
			proposed, drawn = append(proposed, logWeight(q.Rand())), append(drawn, logWeight(rng.NormFloat64()))
		}
		return bridge(proposed, [][]float64{drawn[:2000], drawn[2000:]})
	}
	if e := estimate(1); math.Abs(e.Log-math.Log(2*math.Pi)/2) > 3*math.Sqrt(e.Variance) || e.Variance > 1e-3 {
		t.Errorf("got %+v", e)
	}
	if e := estimate(20); e.Variance != 0 {
		t.Errorf("with no overlap it gave %+v", e)
	}
}
