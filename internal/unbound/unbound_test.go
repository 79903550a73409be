package unbound

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

func TestCoordinatesInvertAndKnowTheirSlopes(t *testing.T) {
	for _, c := range []Coordinate{{}, {2, 5}, {5, -1}, {0, 1e30}, {1, math.Inf(1)}, {1, math.Inf(-1)}} {
		for _, u := range []float64{-7, -0.3, 0, 2, 6} {
			x, logSlope := c.Confine(u)
			slope := fd.Derivative(func(u float64) float64 { x, _ := c.Confine(u); return x }, u, &fd.Settings{Formula: fd.Central, Step: 1e-4})
			if back, again := c.Free(x); math.Abs(back-u) > 1e-10 || math.Abs(again-logSlope) > 1e-10 || math.Abs(math.Log(math.Abs(slope))-logSlope) > 1e-6 {
				t.Errorf("%v at %g: back at %g, with log slopes %g and %g against a slope of %g", c, u, back, logSlope, again, slope)
			}
		}
	}
}

func TestSpaceAgreesWithFiniteDifferences(t *testing.T) {
	s := NewSpace([]Coordinate{{0, 10}, {}, {3, -3}})
	u, x, back := []float64{-2, 0.5, 1}, make([]float64, 3), make([]float64, 3)
	cost := func(u []float64) float64 {
		logJacobian := s.Confine(x, u)
		return floats.Dot(x, x)/2 - logJacobian
	}
	want := fd.Gradient(nil, cost, u, &fd.Settings{Formula: fd.Central})
	logJacobians := make([]float64, 2)
	s.ConfineEach(logJacobians, [][]float64{back, x}, [][]float64{{4, 0, -9}, u})
	if math.Abs(s.Free(back, x)-logJacobians[1]) > 1e-12 || !floats.EqualApprox(back, u, 1e-12) {
		t.Errorf("%v came back as %v", u, back)
	}
	if s.ChainRule(1, x); !floats.EqualApprox(x, want, 1e-7) {
		t.Errorf("gradient %v, want %v", x, want)
	}
}
