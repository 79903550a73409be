package dynamics_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/internal/dynamics"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

func TestRickersEquilibrium(t *testing.T) {
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, fixture.Counts(310.5, 400, 380, 520), false), Fitness: "ricker"})
	s := dynamics.NewSkeleton(m)
	for _, r := range []float64{0.5, 2.5} {
		s.Bind(fixture.Row(m, map[string]float64{"r": r, "K": 700}))
		rests := s.Search(s.Starts([]float64{0}, true))
		if len(rests) != 1 || math.Abs(m.Natural(0, rests[0].Variables[0])-700) > 1e-6 || cmplx.Abs(rests[0].Eigenvalues[0]-complex(1-r, 0)) > 1e-8 || rests[0].Stable() != (r < 2) {
			t.Errorf("at r = %g it rests at %v, want K with the eigenvalue 1 − r", r, rests)
		}
	}
}

func TestACovarianceMustBeOne(t *testing.T) {
	if dynamics.CheckCovariance([][]float64{{1e-12, 0.9}, {0.9, 1e12}}) != nil || dynamics.CheckCovariance([][]float64{{1e-12, 1.1}, {1.1, 1e12}}) == nil {
		t.Error("correlations of 0.9 and 1.1 are not told apart in unlike units")
	}
}
