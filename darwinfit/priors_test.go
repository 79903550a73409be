package darwinfit

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
)

func TestSigmaStaysACovarianceMatrix(t *testing.T) {
	o := Options{Environment: StableEnvironment, Fixed: map[string]float64{"sigma[A,C]": 70}, Priors: map[string]Prior{"sigma[B,D]": Normal(0, 2.3e4)}}
	models := fromPrior(t, noiseSeries(4), o, 500).Models(500)
	if len(models) < 100 || len(models) == 500 {
		t.Fatalf("%d of 500 draws were kept: the given covariances should rule out some, not most", len(models))
	}
	for _, m := range models {
		sigma := mat.NewSymDense(4, nil)
		for i := range 4 {
			for j := range 4 {
				sigma.SetSym(i, j, m.Sigma[i][j])
			}
		}
		if !new(mat.Cholesky).Factorize(sigma) || math.Abs(m.Sigma[0][2]-70) > 1e-9 {
			t.Fatalf("Σ is %v: want it positive definite, with 70 for A and C", m.Sigma)
		}
	}
}

func TestRivalsLackTheirLinks(t *testing.T) {
	s := noiseSeries(2)
	s.Covariates, s.Traits = []Covariate{{"E", s.Traits[1].Mean}}, s.Traits[:1]
	m := fromPrior(t, s, Options{}, 4).fitted.Model
	rivals, err := m.Rivals()
	if err != nil {
		t.Fatal(err)
	}
	const both = model.Regulation | model.Weather | model.Response
	want := []model.Link{model.AllLinks, both | model.TraitToDensity, both | model.DensityToTrait, model.Regulation, 0, model.Regulation | model.Weather, both}
	for i, r := range rivals {
		f := filter.New(r.Model)
		mover := f.NewMover(1)
		mover.Bind(0, posterior.PriorRows(f.Model, 1, Options{}.random(priorStream))[0], 0)
		// change returns the step of ln density and of the measured trait.
		change := func(logDensity, trait, weather float64) (float64, float64) {
			now, next := mover.Inputs(0)
			now[f.DriverInput(1)], next[f.DriverInput(1)] = weather, weather
			copy(mover.State(0), []float64{logDensity, trait})
			mover.Move(1)
			means, _ := mover.Measurements(0)
			return means[0] - logDensity, means[1] - trait
		}
		growth, response := change(0, 0, 0)
		crowded, selected := change(1, 0, 0)
		larger, _ := change(0, 1, 0)
		warmer, plastic := change(0, 0, 1)
		differ := func(a, b float64) bool { return math.Abs(a-b) > 1e-12 }
		var got model.Link
		for link, shown := range map[model.Link]bool{model.Regulation: differ(crowded, growth), model.TraitToDensity: differ(larger, growth),
			model.DensityToTrait: differ(selected, response), model.Weather: differ(warmer, growth), model.Response: differ(plastic, response)} {
			if shown {
				got |= link
			}
		}
		if got != want[i] || r.Links() != got {
			t.Errorf("%s shows %05b and declares %05b, want %05b", r.Name, got, r.Links(), want[i])
		}
	}
	if len(rivals) != 7 {
		t.Errorf("there are %d rivals, want 7", len(rivals))
	}
}
