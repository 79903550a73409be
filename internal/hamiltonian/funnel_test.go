package hamiltonian

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestFunnelAgainstDifferences(t *testing.T) {
	const n = 8
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(count int, scale float64) (v []float64) {
		for range count {
			v = append(v, scale*rng.NormFloat64())
		}
		return v
	}
	for range 20 {
		f := &Funnel{Hub: rng.IntN(n), Tails: Tails{0.3, 0.6, rng.Float64(), rng.Float64()}, Haste: 1.1, Low: -0.5, High: 1.5,
			Shifts: random(features*n, 1), Spreads: random(features*n, 0.2), Mirror: random(n, 1)}
		floats.Scale(1/floats.Norm(f.Mirror, 2), f.Mirror)
		for k := range features {
			f.Shifts[k*n+f.Hub], f.Spreads[k*n+f.Hub] = 0, 0
			f.Totals[k] = floats.Sum(f.Spreads[k*n:][:n])
		}
		b, z, slope, w := newBent(n), random(n, 1), random(n, 1), make([]float64, n)
		want := fd.Gradient(nil, func(z []float64) float64 {
			f.open(&b, w, z)
			return floats.Dot(slope, w) - b.logJacobian
		}, z, &fd.Settings{Formula: fd.Central})
		jacobian := mat.NewDense(n, n, nil)
		fd.Jacobian(jacobian, func(w, z []float64) { f.open(&b, w, z) }, z, &fd.JacobianSettings{Formula: fd.Central})
		logDet, _ := mat.LogDet(jacobian)

		f.open(&b, w, z)
		f.close(&b, w)
		if f.pull(&b, slope, z); !floats.EqualApprox(w, z, 1e-10) || !floats.EqualApprox(slope, want, 1e-6) || math.Abs(b.logJacobian-logDet) > 1e-6 {
			t.Fatalf("%v comes back as %v, with the slope %v, want %v, and a log Jacobian of %g, want %g", z, w, slope, want, b.logJacobian, logDet)
		}
	}
}

func TestFitTailsFindsTheTrueOnes(t *testing.T) {
	want := Tails{-0.2, 0.7, 0.4, 0.1}
	var values, slopes []float64
	for _, v := range floats.Span(make([]float64, 40), -2.5, 2.5) {
		value, slope, bend := want.at(v)
		values, slopes = append(values, value), append(slopes, (v+bend/slope)/slope)
	}
	if got := fitTails(values, slopes); !floats.EqualApprox(got[:], want[:], 0.01) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyAFunnelGetsOne(t *testing.T) {
	for hub, problem := range map[int]target{0: funnel(9), -1: spiked(10, 100, 1e4)} {
		s, got := New(problem.starts(Lanes), Options{Seed: 1}), -1
		moved, grad := slices.Repeat([]float64{1}, problem.size), make([]float64, problem.size)
		keep := func(k int, x []float64, cost float64) {
			if want := problem.cost(grad, x); math.Abs(cost-want) > 1e-9*(1+math.Abs(want)) {
				t.Fatalf("a draw has the cost %g, want %g", cost, want)
			}
			if s.Chains[k].Stats.Draws == 10 {
				s.Chains[k].MoveTo(moved)
			}
		}
		err := s.Draw(t.Context(), problem.gradients(1), 20, keep)
		if s.Funnel != nil {
			got = s.Funnel.Hub
			s.LeaveFunnel()
		}
		if err = errors.Join(err, s.Draw(t.Context(), problem.gradients(1), 40, keep)); err != nil || got != hub || !s.Valid(problem.size) {
			t.Errorf("the hub is %d, want %d; error %v", got, hub, err)
		}
	}
}
