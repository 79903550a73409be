package sampling

import (
	"testing"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
	"github.com/darwinlab/darwinlab/sfpl/internal/warmup"
)

func TestToGoalEndsAtTheGoalOrSaysThatItDidNot(t *testing.T) {
	p := target.Problem{Bounds: []box.Interval{{Min: -9, Max: 9}}, Cost: func(x []float64) float64 { return x[0] * x[0] }}
	for budget, unmet := range map[int]bool{6000: true, 100_000: false} {
		j, err := run.NewJob(t.Context(), p, run.Options{MinESS: 8000, MaxEvaluations: budget})
		if err != nil {
			t.Fatal(err)
		}
		j.Run = &run.Run{}
		if err := warmup.Start(j); err != nil {
			t.Fatal(err)
		}
		end, err := ToGoal(j)
		if err != nil || end.Unmet != unmet || j.Total().Evaluations > min(budget, 30_000) || !unmet && end.Digests[0].ESSBulk < 8000 {
			t.Errorf("a budget of %d gave %+v after %d evaluations, with the error %v", budget, end, j.Total().Evaluations, err)
		}
	}
}
