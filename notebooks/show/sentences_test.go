package show

import (
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func TestRisksNameWhatTheForecastHolds(t *testing.T) {
	path := func(variable, population string, trait int) darwinfit.Path {
		return darwinfit.Path{Variable: variable, Population: population, Trait: trait, Time: []float64{2030, 2031}}
	}
	// Of the four futures, the first dips and recovers, and the second falls late.
	draws := [][]float64{{5, 20, 20, 20}, {20, 5, 20, 20}}
	forecast := &darwinfit.Forecast{
		Totals: []darwinfit.Fan{{Path: path("nests", "", -1), Scenario: "hot", Draws: [][]float64{{20}, {20}}}},
		Fans: []darwinfit.Fan{
			{Path: path("nests", "east", -1), Scenario: "hot", Draws: draws, Extinct: []float64{0, 0.25}},
			{Path: path("mass", "east", 0), Scenario: "hot", Draws: draws},
		},
	}
	want := []string{
		"Under “hot”, the chance that total nests falls below 10 at least once by 2031 is below 1%.",
		`Under “hot”, the chance that nests in population "east" falls below 10 at least once by 2031 is 50%.`,
		`Under “hot”, the chance of extinction in population "east" by 2031 is 25%.`,
	}
	if got := risks(forecast, 10); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := risks(forecast, 0); !slices.Equal(got, want[2:]) {
		t.Errorf("with no level, got %q", got)
	}
}

// Ricker's map flips at r = 2, Beverton and Holt's never does, and a constant loss has no equilibrium.
func TestSentencesOnDynamics(t *testing.T) {
	for fitness, want := range map[string][2]string{
		"r - density/K": {"There is a stable equilibrium at density = 100.",
			"From r = 0.5 to 3, a stable equilibrium is lost at r = 2 (flip)."},
		"3.5 - r - density/K": {"There is an unstable equilibrium at density = 250.",
			"From r = 0.5 to 3, a stable equilibrium is gained at r = 1.5 (flip)."},
		"r - log(1 + density/K)": {"There is a stable equilibrium at density = 171.828.",
			"From r = 0.5 to 3, the equilibrium never loses its stability."},
		"-r - density/K": {"No equilibrium was found with a density above zero.",
			"From r = 0.5 to 3, no stable equilibrium was found."},
	} {
		sim := Must(darwinfit.Simulation{Fitness: fitness}.WithValues(map[string]float64{"r": 1, "K": 100, "start[density]": 50}))
		d := Must(sim.Dynamics())
		got := [2]string{equilibria(d.Variables, d.Equilibria()), bifurcations(Must(d.Sweep(t.Context(), "r", 0.5, 3)))}
		if got != want {
			t.Errorf("%s: got %q", fitness, got)
		}
	}
}
