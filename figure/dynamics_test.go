package figure

import (
	"math"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func evolving(t *testing.T, c darwinfit.Competition) (darwinfit.Model, darwinfit.State, *darwinfit.Ensemble) {
	m := darwinfit.Model{B0: 3, C0: 0.1, W: []float64{1}, Kappa: []float64{0.5}, Sigma: [][]float64{{0.1}}, Competition: c}
	rest, err := m.Equilibrium()
	if err != nil {
		t.Fatal(err)
	}
	e, err := darwinfit.Simulate(t.Context(), darwinfit.Simulation{Model: m, TraitNames: []string{"mass"}, Length: 30})
	if err != nil {
		t.Fatal(err)
	}
	return m, rest, e
}

func passesThrough(traces []trace, x, y, tolerance float64) bool {
	return slices.ContainsFunc(traces, func(line trace) bool {
		for i := range line.x {
			if math.Hypot(line.x[i]-x, line.y[i]-y) < tolerance {
				return true
			}
		}
		return false
	})
}

func TestTrajectoriesAndPortraitDrawTheStates(t *testing.T) {
	m, rest, e := evolving(t, darwinfit.FixedCompetition)
	s := e.Trajectories[0][9]
	f := Trajectories(e)
	wantTexts(t, f, "ln density", "mass")
	if !passesThrough(drawn(f.Plots[0], Blue), 10, s.LogDensity, 1e-6) || !passesThrough(drawn(f.Plots[1], Blue), 10, s.Traits[0], 1e-6) {
		t.Error("the trajectories miss the tenth state")
	}
	portrait := PhasePortrait(m, 0, e.Trajectories...).Plots[0]
	if !passesThrough(drawn(portrait, Blue), s.Traits[0], s.LogDensity, 1e-6) {
		t.Error("the portrait misses the tenth state")
	}
	for _, colour := range []Colour{Red, Green} {
		if !passesThrough(drawn(portrait, colour), rest.Traits[0], rest.LogDensity, 0.03) {
			t.Error("a curve of no change misses the equilibrium")
		}
	}
}

func TestLandscapePeaksAtTheEquilibrium(t *testing.T) {
	for _, c := range []darwinfit.Competition{darwinfit.FixedCompetition, darwinfit.RelativeCompetition} {
		m, rest, _ := evolving(t, c)
		curve := drawn(Landscape(m, 0).Plots[0], Green)[0]
		top := slices.Index(curve.y, slices.Max(curve.y))
		if math.Abs(curve.x[top]-rest.Traits[0]) > 0.03 || math.Abs(curve.y[top]-1) > 1e-3 {
			t.Errorf("competition %d: the peak is at (%g, %g), want (%g, 1)", c, curve.x[top], curve.y[top], rest.Traits[0])
		}
	}
}

func TestBifurcationsBranchAtTheFlip(t *testing.T) {
	m, _, _ := evolving(t, darwinfit.FixedCompetition)
	f := Bifurcations(m, 10, 14)
	wantTexts(t, f, "first bifurcation: flip")
	spread := func(b0 float64) float64 {
		var densities []float64
		for _, dot := range drawn(f.Plots[0], Blue) {
			if math.Abs(dot.x[0]-b0) < 0.1 {
				densities = append(densities, dot.y[0])
			}
		}
		return slices.Max(densities) / slices.Min(densities)
	}
	if before, after := spread(11.5), spread(13); before > 1.05 || after < 1.3 {
		t.Errorf("the densities differ by a factor of %g before the flip at 12.2, and %g after it", before, after)
	}
}

func TestDynamicsFiguresReportBadInput(t *testing.T) {
	m, _, _ := evolving(t, darwinfit.FixedCompetition)
	wantError(t, Trajectories(nil), "empty")
	wantError(t, PhasePortrait(m, 1), "no trait 1")
	wantError(t, Landscape(darwinfit.Model{}, 0), "b0")
	wantError(t, Bifurcations(m, 5, 2), "rising")
}
