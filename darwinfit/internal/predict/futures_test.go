package predict

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

func TestARandomWalkSpreadsAsTheRootOfTime(t *testing.T) {
	const sd, futures, steps = 0.2, 4000, 9
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, fixture.Counts(310.5, 400, 380, 520), true), Cut: model.AllLinks})
	rng := rand.New(rand.NewPCG(1, 2))
	now := NewPresent(filter.New(m), [][]float64{fixture.Row(m, map[string]float64{"sd_process[density]": sd})}, rng)
	forecaster, err := NewForecaster(now, Scenario{}, futures, rng, filter.NewYears(1))
	if err != nil {
		t.Fatal(err)
	}
	out, err := forecaster.Simulate(0, steps)
	if err != nil {
		t.Fatal(err)
	}
	var changes []float64
	for _, count := range out.Measured[0][steps-1] {
		changes = append(changes, math.Log(count/520)/(sd*math.Sqrt(steps)))
	}
	if mean, spread := stat.MeanStdDev(changes, nil); math.Abs(mean) > 4/math.Sqrt(futures) || math.Abs(spread-1) > 4/math.Sqrt(2*futures) {
		t.Errorf("the standardised changes are %g ± %g", mean, spread)
	}
}

func TestOriginsAreTheLaterHalfAfterTwelve(t *testing.T) {
	for rows, want := range map[int]int{12: 0, 20: 8, 40: 20} {
		if got := Origins(fixture.Census(t, fixture.Counts(floats.Span(make([]float64, rows), 10.5, 90)...), false)); len(got) != want {
			t.Errorf("%d rows have the origins %v", rows, got)
		}
	}
}
