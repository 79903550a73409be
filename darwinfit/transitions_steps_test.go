package darwinfit

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/darwinlab/darwinlab/internal/reference"
)

func TestStepsGradientsMatchFiniteDifferences(t *testing.T) {
	sim, err := NewSimulation([]string{"a", "b", "c"}, map[string]float64{"start[a]": 1, "start[b]": -1})
	if err != nil {
		t.Fatal(err)
	}
	e, err := Simulate(t.Context(), sim)
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []Competition{FixedCompetition, RelativeCompetition} {
		st, err := newStudy(e.Series, Options{Method: Transitions, Competition: c})
		if err != nil {
			t.Fatal(err)
		}
		p := newStepsProblem(st)
		p.locate()
		x, got, terms, from := make([]float64, p.size), make([]float64, p.size), p.newTerms(), p.from[12]
		for i := range x {
			x[i] = rng.Float64() - 0.3
		}
		for component := range p.equations {
			want := fd.Gradient(nil, func(x []float64) float64 {
				p.predict(terms, x, from)
				return terms.change[component]
			}, x, &fd.Settings{Formula: fd.Central})
			p.predict(terms, x, from)
			p.differentiate(got, terms, x, from, component)
			reference.Match(t, "gradient", 1e-8, got, want...)
		}
	}
}
