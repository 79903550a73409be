package leastsquares_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/leastsquares"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

func TestExactStepsGiveTheirParameters(t *testing.T) {
	truth := map[string]float64{"b0": 3, "c0": 0.01, "w[T]": 2, "kappa[T]": 0.4, "optimum[T]": 0, "sigma[T]": 0.3}
	counts, traits := []float64{5.5}, []float64{2.5}
	for k := range 30 {
		z := 0.01 * counts[k] * math.Exp(-0.4*traits[k])
		counts, traits = append(counts, counts[k]*3*math.Exp(-traits[k]*traits[k]/8-z)), append(traits, traits[k]+0.3*(0.4*z-traits[k]/4))
	}
	table := fixture.Counts(counts...)
	table.Traits = []census.Trait{{Name: "T", Mean: traits}}
	spec := model.Spec{Census: fixture.Census(t, table, true), Fixed: map[string]float64{"u[T]": 0}}
	estimate := func(m *model.Model) ([][]float64, error) {
		rows, _, err := leastsquares.Estimate(t.Context(), m, 1, rand.New(rand.NewPCG(1, 2)), func(string, float64) {})
		return rows, err
	}
	m := fixture.Model(t, spec)
	rows, err := estimate(m)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range truth {
		if got := m.Value(rows[0], m.Find(name)); math.Abs(got-want) > 1e-6 {
			t.Errorf("%s is %g, want %g", name, got, want)
		}
	}
	spec.Drifting = true
	if _, err := estimate(fixture.Model(t, spec)); err == nil || !strings.Contains(err.Error(), "only the paper's model") {
		t.Errorf("a drifting environment gives %v", err)
	}
}
