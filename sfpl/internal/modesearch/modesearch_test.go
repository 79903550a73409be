package modesearch

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

func TestFindWeighsTwoModes(t *testing.T) {
	// 30% of N(−3, 0.5²) and 70% of N(3, 1), on the diagonal.
	mixture := targets.TwoModes(2)
	p := target.Problem{Cost: mixture.Cost, Bounds: []box.Interval{{Min: -10, Max: 10}, {Min: -10, Max: 10}}}
	j, err := run.NewJob(t.Context(), p, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	j.Run = &run.Run{}
	found, err := Find(j, rand.New(rand.NewPCG(1, 1)))
	if err != nil || len(found.Modes) != 2 || j.MissedModes {
		t.Fatalf("got %+v and the error %v", found, err)
	}
	heavy, light := found.Modes[0], found.Modes[1]
	if odds := math.Exp(heavy.logMass() - light.logMass()); math.Abs(heavy.X[0]-3)+math.Abs(light.X[1]+3) > 0.1 || math.Abs(odds-7.0/3) > 0.1 {
		t.Errorf("the modes are at %v and %v, with odds of %g", heavy.X, light.X, odds)
	}
}

func TestADescentIntoANeckGivesWayToItsMouth(t *testing.T) {
	// Two effects with the scale x₁, which is exponential.
	cost := func(x []float64) float64 { return x[0] + 2*math.Log(x[0]) + floats.Dot(x[1:], x[1:])/(2*x[0]*x[0]) }
	funnel := target.New(t.Context(), target.Problem{Cost: cost, Bounds: []box.Interval{{Max: 100}, {Min: -99, Max: 99}, {Min: -99, Max: 99}}}, 1)
	var path []target.Point
	for s := 64.0; s > 1e-300; s /= 8 {
		x := []float64{s, s / 2, -s / 2}
		path = append(path, target.Point{X: x, Cost: cost(x)})
	}
	if got := beforeCollapse(funnel, path[:100], 10_000); got.X[0] != 1 || !fellToWall(funnel.Bounds, path, path[99].X) {
		t.Errorf("it chose %v", got)
	}
}
