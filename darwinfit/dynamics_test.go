package darwinfit_test

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/reference"
)

// eachReferenceModel runs check on every reference set under both kinds of competition.
func eachReferenceModel(t *testing.T, check func(t *testing.T, m darwinfit.Model, s darwinfit.State, want reference.Dynamics)) {
	for _, set := range reference.Load(t).Sets {
		m := darwinfit.Model{B0: set.B0, C0: set.C0, W: set.W, Kappa: set.K, U: set.U, Sigma: set.Sigma}
		s := darwinfit.State{LogDensity: math.Log(set.X), Traits: set.Theta}
		t.Run(set.Name+"/fixed", func(t *testing.T) { check(t, m, s, set.Fixed) })
		m.Competition = darwinfit.RelativeCompetition
		t.Run(set.Name+"/relative", func(t *testing.T) { check(t, m, s, set.Relative) })
	}
}

func oneTraitModel(b0, w, kappa, sigma float64, c darwinfit.Competition) darwinfit.Model {
	return darwinfit.Model{B0: b0, C0: 0.1, W: []float64{w}, Kappa: []float64{kappa}, Sigma: [][]float64{{sigma}}, Competition: c}
}

func stateVector(s darwinfit.State) []float64 { return append([]float64{s.LogDensity}, s.Traits...) }

func TestModelMatchesReference(t *testing.T) {
	eachReferenceModel(t, func(t *testing.T, m darwinfit.Model, s darwinfit.State, want reference.Dynamics) {
		matchState := func(name string, got darwinfit.State, want reference.State) {
			reference.Match(t, name+" density", 1e-10, []float64{math.Exp(got.LogDensity)}, want.X)
			reference.Match(t, name+" traits", 1e-10, got.Traits, want.Theta...)
		}
		reference.Match(t, "E and ln G", 1e-10, []float64{m.Energy(s), m.Step(s).LogDensity - s.LogDensity}, want.E, want.LnG)
		reference.Match(t, "g", 1e-10, m.SelectionGradient(s), want.G...)

		e, err := darwinfit.Simulate(t.Context(), darwinfit.Simulation{Model: m, Start: s, Length: 201})
		if err != nil {
			t.Fatal(err)
		}
		matchState("step", m.Step(s), want.AfterSteps[1])
		for steps, state := range want.AfterSteps {
			matchState("simulated", e.Trajectories[0][steps], state)
		}

		rest, err := m.Equilibrium()
		if err != nil {
			t.Fatal(err)
		}
		matchState("equilibrium", rest, want.Equilibrium.State)
		reference.Match(t, "equilibrium load", 1e-10, []float64{m.Load(rest)}, want.Equilibrium.Z)
		values, err := m.Eigenvalues()
		if err != nil {
			t.Fatal(err)
		}
		var moduli []float64
		for _, v := range values {
			moduli = append(moduli, cmplx.Abs(v))
		}
		reference.Match(t, "moduli", 1e-10, moduli, want.Equilibrium.Moduli...)
	})
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	eachReferenceModel(t, func(t *testing.T, m darwinfit.Model, s darwinfit.State, _ reference.Dynamics) {
		m.Optimum = []float64{0.3, -0.2, 0.5}[:len(m.W)]
		size := len(m.W) + 1
		want := mat.NewDense(size, size, nil)
		fd.Jacobian(want, func(y, x []float64) {
			copy(y, stateVector(m.Step(darwinfit.State{LogDensity: x[0], Traits: x[1:]})))
		}, stateVector(s), &fd.JacobianSettings{Formula: fd.Central})
		reference.Match(t, "Jacobian", 1e-8, m.Jacobian(s).RawMatrix().Data, want.RawMatrix().Data...)

		// Under relative competition g is the slope for a mutant among residents at s.
		mutant := m
		if m.Competition == darwinfit.RelativeCompetition {
			mutant.Competition, mutant.U = darwinfit.FixedCompetition, s.Traits
		}
		slope := fd.Gradient(nil, func(traits []float64) float64 {
			return -mutant.Energy(darwinfit.State{LogDensity: s.LogDensity, Traits: traits})
		}, s.Traits, &fd.Settings{Formula: fd.Central})
		reference.Match(t, "g", 1e-8, m.SelectionGradient(s), slope...)

		rest, err := m.Equilibrium()
		if err != nil {
			t.Fatal(err)
		}
		reference.Match(t, "step from equilibrium", 1e-13, stateVector(m.Step(rest)), stateVector(rest)...)
	})
}

func TestFirstBifurcationMatchesReference(t *testing.T) {
	kinds := map[string]darwinfit.BifurcationKind{"flip": darwinfit.Flip, "trait_flip": darwinfit.TraitFlip, "neimark_sacker": darwinfit.NeimarkSacker}
	for _, want := range reference.Load(t).FirstBifurcation {
		m := oneTraitModel(0, want.W, want.Kappa, want.Sigma, darwinfit.FixedCompetition)
		m.C0, m.U = want.C0, []float64{want.U}
		if want.Variant == "u_equals_theta" {
			m.Competition = darwinfit.RelativeCompetition
		}
		got, err := m.FirstBifurcation()
		if err != nil || got.Kind != kinds[want.Kind] {
			t.Errorf("%+v: got %+v, %v", want, got, err)
		}
		reference.Match(t, "z and b0", 1e-10, []float64{got.Load, got.B0}, want.Z, want.B0)
	}
	got, err := oneTraitModel(2, 1, 0.5, 2.5, darwinfit.RelativeCompetition).FirstBifurcation()
	if want := (darwinfit.Bifurcation{Kind: darwinfit.TraitFlip, B0: 1}); err != nil || got != want {
		t.Errorf("with Σ/w² above 2: got %+v, %v, want %+v", got, err, want)
	}
}

func TestOrbitsSettleOnlyBelowTheFirstBifurcation(t *testing.T) {
	eachReferenceModel(t, func(t *testing.T, m darwinfit.Model, _ darwinfit.State, _ reference.Dynamics) {
		b, err := m.FirstBifurcation()
		if err != nil {
			t.Fatal(err)
		}
		for _, factor := range []float64{0.97, 1.03} {
			m.B0 = factor * b.B0
			rest, err := m.Equilibrium()
			if err != nil {
				t.Fatal(err)
			}
			s := darwinfit.State{LogDensity: rest.LogDensity + 1e-3, Traits: rest.Traits}
			for range 3000 {
				s = m.Step(s)
			}
			if gap := math.Abs(s.LogDensity - rest.LogDensity); (gap < 1e-6) != (factor < 1) {
				t.Errorf("at %g times the bifurcation's b0 the orbit ends %g from the equilibrium", factor, gap)
			}
		}
	})
}

func TestLyapunovIsTheLogSpectralRadiusAtAStableEquilibrium(t *testing.T) {
	eachReferenceModel(t, func(t *testing.T, m darwinfit.Model, s darwinfit.State, want reference.Dynamics) {
		got, err := m.Lyapunov(t.Context(), s, 0)
		if err != nil {
			t.Fatal(err)
		}
		reference.Match(t, "exponent", 1e-6, []float64{got}, math.Log(want.Equilibrium.Moduli[0]))
	})
}

func TestLyapunovMatchesTheSeparationOfChaoticOrbits(t *testing.T) {
	for _, c := range []darwinfit.Competition{darwinfit.FixedCompetition, darwinfit.RelativeCompetition} {
		m := oneTraitModel(30, 1, 0.3, 0.1, c)
		const steps, gap = 5000, 1e-8
		a, b := darwinfit.State{Traits: []float64{0}}, darwinfit.State{LogDensity: gap, Traits: []float64{0}}
		got, err := m.Lyapunov(t.Context(), a, steps)
		if err != nil {
			t.Fatal(err)
		}
		want := 0.0
		for k := -steps / 5; k < steps; k++ {
			a, b = m.Step(a), m.Step(b)
			dy, dt := b.LogDensity-a.LogDensity, b.Traits[0]-a.Traits[0]
			stretch := math.Hypot(dy, dt) / gap
			b.LogDensity, b.Traits[0] = a.LogDensity+dy/stretch, a.Traits[0]+dt/stretch
			if k >= 0 {
				want += math.Log(stretch) / steps
			}
		}
		if want < 0.1 || math.Abs(got-want) > 1e-3 {
			t.Errorf("competition %d: exponent %g, but two orbits part at %g, which should be chaotic", c, got, want)
		}
	}
}

func TestBadModelsAreRefusedByName(t *testing.T) {
	for want, spoil := range map[string]func(*darwinfit.Model){
		"b0 is 0":               func(m *darwinfit.Model) { m.B0 = 0 },
		"dies out":              func(m *darwinfit.Model) { m.B0 = 0.9 },
		"c0 is NaN":             func(m *darwinfit.Model) { m.C0 = math.NaN() },
		"needs c0 above 0":      func(m *darwinfit.Model) { m.C0 = 0 },
		"w of trait 2":          func(m *darwinfit.Model) { m.W[1] = -1 },
		"another size":          func(m *darwinfit.Model) { m.U = []float64{1} },
		"not finite":            func(m *darwinfit.Model) { m.Kappa[0] = math.Inf(1) },
		"symmetric":             func(m *darwinfit.Model) { m.Sigma[0][1] = 0.01 },
		"not a covariance":      func(m *darwinfit.Model) { m.Sigma[0][1], m.Sigma[1][0] = 0.2, 0.2 },
		"variance of 0 or more": func(m *darwinfit.Model) { m.Sigma[1][1] = -1 },
		"Competition":           func(m *darwinfit.Model) { m.Competition = 7 },
	} {
		m := darwinfit.Model{B0: 2, C0: 1, W: []float64{1, 1}, Kappa: []float64{1, 1}, Sigma: [][]float64{{0.1, 0}, {0, 0.1}}}
		spoil(&m)
		if _, err := m.Eigenvalues(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	m, s := oneTraitModel(2, 1, 1, 0.1, darwinfit.FixedCompetition), darwinfit.State{Traits: []float64{1, 2}}
	if sum := m.Energy(s) + m.Load(s); !math.IsNaN(sum) || !math.IsNaN(m.Step(s).Traits[1]) || !math.IsNaN(m.Jacobian(s).At(2, 2)) {
		t.Error("a state with too many traits should give NaN")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Lyapunov(ctx, darwinfit.State{}, math.MaxInt); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got error %v", err)
	}
}
