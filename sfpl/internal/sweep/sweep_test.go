package sweep

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

func TestBothSolversFindANormalConditional(t *testing.T) {
	const nodes = 60
	p := target.Problem{Bounds: []box.Interval{{Min: -6, Max: 8}, {Min: -9, Max: 9}}, Cost: func(x []float64) float64 { return (x[0] - x[1]) * (x[0] - x[1]) / 2 }}
	on := target.New(t.Context(), p, 1)
	for method, s := range map[run.Method]solver{run.Grid: newGrid(on, nodes), run.Collocation: newCollocation(on, newSineBasis(nodes))} {
		masses := make([]float64, run.TableCells(method, nodes))
		_, flawed := s.solve(masses, []float64{0, 1}, 0)
		for j := range masses {
			x := -6 + 14*float64(j+1)/float64(len(masses))
			if got := floats.Sum(masses[:j+1]) / floats.Sum(masses); flawed || math.Abs(got-distuv.UnitNormal.CDF(x-1)) > 1e-5 {
				t.Fatalf("method %d: the CDF is %g at %g", method, got, x)
			}
		}
	}
}
