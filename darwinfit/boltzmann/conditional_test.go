package boltzmann_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/boltzmann"
	"github.com/darwinlab/darwinlab/internal/reference"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func flat(g boltzmann.Gradient) []float64 { return slices.Concat(g.W, g.Kappa) }

func eachReference(t *testing.T, check func(*testing.T, darwinfit.Model, darwinfit.State, reference.Dynamics, reference.Boltzmann)) {
	for _, set := range reference.Load(t).Sets {
		m := darwinfit.Model{C0: set.C0, W: set.W, Kappa: set.K, U: set.U, Sigma: set.Sigma}
		s := darwinfit.State{LogDensity: math.Log(set.X), Traits: set.Theta}
		t.Run(set.Name+"/fixed", func(t *testing.T) { check(t, m, s, set.Fixed, set.BoltzmannFixed) })
		m.Competition = darwinfit.RelativeCompetition
		t.Run(set.Name+"/relative", func(t *testing.T) { check(t, m, s, set.Relative, set.BoltzmannRelative) })
	}
}

func TestPhasesAndMomentsMatchReference(t *testing.T) {
	eachReference(t, func(t *testing.T, m darwinfit.Model, s darwinfit.State, dynamics reference.Dynamics, want reference.Boltzmann) {
		c := must(boltzmann.Conditional(m, s.LogDensity))
		reference.Match(t, "ln Z and ln P", 1e-8, []float64{c.LogZ, -m.Energy(s) - c.LogZ}, want.LnZ, want.LnP)
		reference.Match(t, "mean", 1e-8, c.Mean, want.Mean...)
		reference.Match(t, "covariance", 1e-8, slices.Concat(c.Covariance...), slices.Concat(want.Cov...)...)

		positive := flat(must(boltzmann.PositivePhase(m, s)))
		reference.Match(t, "∂E", 1e-10, positive, slices.Concat(dynamics.DEDW, dynamics.DEDKappa)...)
		score := flat(must(boltzmann.NegativePhase(t.Context(), m, s.LogDensity, boltzmann.Options{})))
		floats.Sub(score, positive)
		reference.Match(t, "∂ ln P", 1e-8, score, slices.Concat(want.DLnPDW, want.DLnPDKappa)...)
	})
}

func TestPhasesMatchFiniteDifferences(t *testing.T) {
	eachReference(t, func(t *testing.T, m darwinfit.Model, s darwinfit.State, _ reference.Dynamics, _ reference.Boltzmann) {
		n := len(m.W)
		m.Optimum = []float64{0.4, -0.3, 1}[:n]
		slope := func(f func(darwinfit.Model) float64) []float64 {
			return fd.Gradient(nil, func(x []float64) float64 {
				moved := m
				moved.W, moved.Kappa = x[:n], x[n:]
				return f(moved)
			}, slices.Concat(m.W, m.Kappa), &fd.Settings{Formula: fd.Central})
		}
		reference.Match(t, "positive phase", 1e-7, flat(must(boltzmann.PositivePhase(m, s))),
			slope(func(m darwinfit.Model) float64 { return m.Energy(s) })...)
		for _, y := range []float64{-700, s.LogDensity, 12} {
			reference.Match(t, "negative phase", 1e-5, flat(must(boltzmann.NegativePhase(t.Context(), m, y, boltzmann.Options{}))),
				slope(func(m darwinfit.Model) float64 { return -must(boltzmann.Conditional(m, y)).LogZ })...)
		}
	})
}

// twoTraits has S = 0.72 and C = 0.2·exp(0.33).
var twoTraits = darwinfit.Model{
	C0: 0.2, W: []float64{1.5, 1}, Kappa: []float64{0.4, -0.6}, U: []float64{1.7, 0.25}, Optimum: []float64{0.5, 0},
}

// agree fails unless the mean of the values is want, to five standard errors.
func agree(t *testing.T, name string, values []float64, want float64) {
	t.Helper()
	mean, sd := stat.MeanStdDev(values, nil)
	if se := sd / math.Sqrt(float64(len(values))); !(math.Abs(mean-want) < 5*se && se < 0.02) {
		t.Errorf("%s = %g ± %g, want %g", name, mean, se, want)
	}
}

func TestNegativePhaseFromSFPLAgreesWithTheExactOne(t *testing.T) {
	const runs = 12
	exact := flat(must(boltzmann.NegativePhase(t.Context(), twoTraits, 2, boltzmann.Options{})))
	drawn := make([][]float64, len(exact))
	for seed := range uint64(runs) {
		for i, v := range flat(must(boltzmann.NegativePhase(t.Context(), twoTraits, 2, boltzmann.Options{Phase: boltzmann.SFPL, Seed: seed}))) {
			drawn[i] = append(drawn[i], v)
		}
	}
	for i, want := range exact {
		t.Logf("exact %.4f, drawn %.4f with sd %.4f", want, stat.Mean(drawn[i], nil), stat.StdDev(drawn[i], nil))
		agree(t, "negative phase", drawn[i], want)
	}
}

// Under a density ∝ exp(−E) each variable times E's slope along it has mean 1.
func TestSamplesObeyEquipartition(t *testing.T) {
	m := twoTraits
	m.Sigma = [][]float64{{0, 0}, {0, 0}}
	products := make([][]float64, 4)
	for _, s := range must(boltzmann.Sample(m, 40_000, 1)) {
		g := m.SelectionGradient(s)
		for i, v := range []float64{m.Load(s), -s.Traits[0] * g[0], -s.Traits[1] * g[1], 1 + s.Traits[0]*g[1]} {
			products[i] = append(products[i], v)
		}
	}
	for _, values := range products {
		agree(t, "product", values, 1)
	}
}
