package simulate

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
)

func TestGrowthFollowsALaggedCovariate(t *testing.T) {
	rain := []float64{1, 5, 2, 0} // whose mean is 2
	s, err := New(World{Fitness: "g", Covariates: []census.Column{{Name: "rain", Values: rain}}, Length: 4, Populations: 1,
		Values: map[string]float64{"g": 0.1, "growth[rain,lag 1]": 0.5}, Defaults: map[string]float64{}})
	if err != nil {
		t.Fatal(err)
	}
	outcomes, err := s.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if y := outcomes[0].True; math.Abs(y[3][0]-y[2][0]-(0.1+0.5*(5-2))) > 1e-9 {
		t.Errorf("ln density is %v", y)
	}
}

func TestSensitivitiesAreThoseOfTheFormula(t *testing.T) {
	s, err := New(World{Fitness: "a - density/room", Length: 2, Populations: 1,
		Values: map[string]float64{"a": 1, "room": 50, "start[density]": 20, "sd_process[density]": 0.1}, Defaults: map[string]float64{}})
	if err != nil {
		t.Fatal(err)
	}
	names, slopes, err := s.Sensitivities(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := slopes(0, 0).RawRowView(0); !slices.Equal(names, []string{"a", "room"}) || !floats.EqualApprox(got, []float64{1 / 0.1, 20.0 / 2500 / 0.1}, 1e-12) {
		t.Errorf("the slopes by %v are %v", names, got)
	}
}
