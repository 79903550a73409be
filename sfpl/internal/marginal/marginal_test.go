package marginal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
)

func TestSmoothingKeepsTheCDFOfSkewedDraws(t *testing.T) {
	const size = 4000
	truth := distuv.LogNormal{Sigma: 2, Src: rand.NewPCG(1, 1)}
	draws := make([]float64, size)
	for k := range draws {
		draws[k] = truth.Rand()
	}
	slices.Sort(draws)
	knots := PlaceKnots(draws, box.Interval{Max: draws[size-1]})
	masses, total := Smooth(knots, EmpiricalCDF(draws, knots), size), 0.0
	for j, mass := range masses {
		// Kolmogorov's band holds the whole CDF in 99.9% of samples.
		if total += mass; mass < 0 || math.Abs(total-truth.CDF(knots[j+1])) > 1.95/math.Sqrt(size) {
			t.Fatalf("cell %d of %d has the mass %g, and the CDF is %g at %g", j, len(masses), mass, total, knots[j+1])
		}
	}
}

func TestMonotoneMassesMendADip(t *testing.T) {
	if got := MonotoneMasses([]float64{0, 0.6, 0.4, 1}); !floats.EqualApprox(got, []float64{0.5, 0, 0.5}, 1e-15) {
		t.Errorf("got %v", got)
	}
}
