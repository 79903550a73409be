package darwinfit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// noiseStudy returns a study of white noise with traits in unlike units.
func noiseStudy(t *testing.T, traits int, o Options) *study {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	s := Series{Traits: make([]Trait, traits)}
	for k := range 20 {
		s.Time, s.Density = append(s.Time, float64(k)), append(s.Density, 300*math.Exp(0.3*rng.NormFloat64()))
		for i := range s.Traits {
			s.Traits[i].Name = string(rune('A' + i))
			s.Traits[i].Mean = append(s.Traits[i].Mean, math.Pow(10, float64(i))*(5+rng.NormFloat64()))
		}
	}
	st, err := newStudy(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return st
}

func TestSystemTakesTheModelsStep(t *testing.T) {
	for _, competition := range []Competition{FixedCompetition, RelativeCompetition} {
		st := noiseStudy(t, 3, Options{Competition: competition, Fixed: map[string]float64{"u[B]": 40}})
		rows := newCoordinates(st, allLinks).priorRows(50, st.random(priorStream))
		from := []float64{5.5, 4, 60, 480}
		for d, system := range st.systemsOf(rows, allLinks) {
			model := st.modelOf(func(at int) float64 { return st.layout.slots[at].natural(rows[d][at]) })
			if model.B0 > 1e30 {
				continue // its logarithm has cancelled too many digits
			}
			next := model.Step(State{LogDensity: from[0], Traits: from[1:]})
			b := kernel.NewBelief(3)
			for c, v := range from {
				b.Mean[c] = (v - st.frame.Centre[c]) / st.frame.Scale[c]
			}
			b.Predict(&system)
			for c, want := range append([]float64{next.LogDensity}, next.Traits...) {
				if got := st.frame.Centre[c] + st.frame.Scale[c]*b.Mean[c]; !scalar.EqualWithinAbsOrRel(got, want, 1e-9, 1e-9) {
					t.Fatalf("competition %d, draw %d: component %d steps to %v, but the model's to %v", competition, d, c, got, want)
				}
			}
			if back := st.rowOf(draw{Model: model}); !floats.EqualApprox(back[:st.layout.process], rows[d][:st.layout.process], 1e-9) {
				t.Fatalf("the model's row is %v, want %v", back, rows[d])
			}
		}
	}
}

func TestSigmaStaysACovarianceMatrix(t *testing.T) {
	st := noiseStudy(t, 4, Options{Fixed: map[string]float64{"sigma[A,C]": 300}, Priors: map[string]Prior{"sigma[B,D]": Normal(0, 1e5)}})
	rows := newCoordinates(st, allLinks).priorRows(500, st.random(priorStream))
	if len(rows) < 100 || len(rows) == 500 {
		t.Fatalf("%d of 500 draws were kept: the given covariances should rule out some, not most", len(rows))
	}
	for _, row := range rows {
		m := st.modelOf(func(at int) float64 { return st.layout.slots[at].natural(row[at]) })
		sigma := mat.NewSymDense(4, nil)
		for i := range 4 {
			for j := range 4 {
				sigma.SetSym(i, j, m.Sigma[i][j])
			}
		}
		if !new(mat.Cholesky).Factorize(sigma) || math.Abs(m.Sigma[0][2]-300) > 1e-9 {
			t.Fatalf("Σ is %v: want it positive definite, with 300 for A and C", m.Sigma)
		}
	}
}

func TestRivalsLackTheirLinks(t *testing.T) {
	st := noiseStudy(t, 1, Options{})
	for _, r := range st.rivals() {
		rows := newCoordinates(st, r.links).priorRows(1, st.random(priorStream))
		b := kernel.NewBelief(1)
		b.Mean[1] = 1
		b.Predict(&st.systemsOf(rows, r.links)[0])
		got := links{regulation: b.Jacobian[0] != 1 && b.Jacobian[3] != 1, traitToDensity: b.Jacobian[1] != 0, densityToTrait: b.Jacobian[2] != 0}
		if got != r.links {
			t.Errorf("%s: the Jacobian %v shows %+v, want %+v", r.name, b.Jacobian, got, r.links)
		}
	}
}

func TestPriorsMapScoresToTheirQuantiles(t *testing.T) {
	cut := distuv.Normal{Mu: 1, Sigma: 2}
	for _, c := range []struct {
		prior    Prior
		positive bool
		cdf      func(float64) float64
	}{
		{Normal(1, 2), false, cut.CDF},
		{Normal(1, 2), true, func(x float64) float64 { return (cut.CDF(x) - cut.CDF(0)) / cut.Survival(0) }},
		{LogNormal(3, 0.5), true, distuv.LogNormal{Mu: math.Log(3), Sigma: 0.5}.CDF},
		{Uniform(-1, 4), false, distuv.Uniform{Min: -1, Max: 4}.CDF},
		{Uniform(-1, 4), true, distuv.Uniform{Min: 0, Max: 4}.CDF},
		{LogUniform(0.1, 10), true, func(x float64) float64 { return (math.Log10(x) + 1) / 2 }},
	} {
		for z := -6.0; z <= 6; z += 0.5 {
			if got, want := c.cdf(c.prior.atScore(z, c.positive)), distuv.UnitNormal.CDF(z); !(math.Abs(got-want) < 1e-12) {
				t.Errorf("%v, positive %t: score %g has rank %g, want %g", c.prior, c.positive, z, got, want)
			}
		}
	}
}
