package problems

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/sfpl"
)

type reference struct {
	Michalewicz struct {
		Argmin []float64
		Min    map[int]float64
	}
	XOR struct {
		Points []struct {
			X, Gradient []float64
			Cost        float64
		}
		BoxAverage float64 `json:"box_average"`
	}
	RobotArm struct{ X, Y []float64 } `json:"robot_arm"`
}

func readReference(t *testing.T) (ref reference) {
	t.Helper()
	text, err := os.ReadFile("testdata/reference.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &ref); err != nil {
		t.Fatal(err)
	}
	return ref
}

func randomPoint(rng *rand.Rand, p sfpl.Problem) (x []float64) {
	for _, b := range p.Bounds {
		x = append(x, b.Min+rng.Float64()*(b.Max-b.Min))
	}
	return x
}

func TestKnownValues(t *testing.T) {
	ref := readReference(t).Michalewicz
	fill := func(n int, x float64) []float64 { return slices.Repeat([]float64{x}, n) }
	for i, c := range []struct {
		problem sfpl.Problem
		x       []float64
		want    float64
	}{
		{Michalewicz(2), ref.Argmin[:2], ref.Min[2]},
		{Michalewicz(5), ref.Argmin[:5], ref.Min[5]},
		{Michalewicz(10), ref.Argmin, ref.Min[10]},
		{Schwefel(10), fill(10, 420.968746), 0},
		{Rastrigin(20, 1.3), fill(20, 1.3), 0},
		{Rastrigin(2, 1), []float64{1.5, 3}, 20.25 + 4},
		{RotatedRastrigin(5, 1.3), fill(5, 1.3), 0},
		// The first row of Q is a unit step from dimple to dimple.
		{RotatedRastrigin(2, 0), []float64{math.Cos(math.Pi / 8), math.Sin(math.Pi / 8)}, 1},
		{Rosenbrock(10), fill(10, 1), 0},
		{Rosenbrock(2), []float64{-1.2, 1}, 24.2},
		{PartialXOR(3), fill(9, 0), 0.75},
	} {
		if got := c.problem.Cost(c.x); math.Abs(got-c.want) > 1e-10 {
			t.Errorf("case %d: cost %.12g, want %.12g", i, got, c.want)
		}
	}
}

func TestGradients(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for i, p := range []sfpl.Problem{
		Michalewicz(5), Schwefel(3), Rastrigin(3, 1.3), RotatedRastrigin(5, 1.3), Rosenbrock(4), XOR(), PartialXOR(2),
	} {
		got := make([]float64, len(p.Bounds))
		for range 20 {
			x := randomPoint(rng, p)
			p.Gradient(got, x)
			if want := fd.Gradient(nil, p.Cost, x, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(got, want, 1e-5) {
				t.Errorf("problem %d at %v: gradient %v, want %v", i, x, got, want)
			}
		}
	}
}

func TestXOR(t *testing.T) {
	ref, p := readReference(t).XOR, XOR()
	grad := make([]float64, 9)
	for _, want := range ref.Points {
		p.Gradient(grad, want.X)
		if cost := p.Cost(want.X); math.Abs(cost/want.Cost-1) > 1e-10 || !floats.EqualApprox(grad, want.Gradient, 1e-12) {
			t.Errorf("cost %g and gradient %v, want %+v", cost, grad, want)
		}
	}
	rng := rand.New(rand.NewPCG(1, 0))
	costs := make([]float64, 100_000)
	for i := range costs {
		costs[i] = p.Cost(randomPoint(rng, p))
	}
	if mean, sd := stat.MeanStdDev(costs, nil); math.Abs(mean-ref.BoxAverage) > 4*stat.StdErr(sd, float64(len(costs))) {
		t.Errorf("box average %g, want %g", mean, ref.BoxAverage)
	}
}

func TestRobotArm(t *testing.T) {
	ref := readReference(t).RobotArm
	if y1, y2 := ArmPosition(ref.X[0], ref.X[1]); !floats.EqualApprox([]float64{y1, y2}, ref.Y, 1e-11) {
		t.Errorf("position (%g, %g), want %v", y1, y2, ref.Y)
	}
	const cases = 5000
	angles, positions := RobotArm(cases, 1)
	var noise []float64
	left := 0.0
	for i := range cases {
		x1, x2 := angles[i][0], angles[i][1]
		if math.Abs(x1) < 0.453 || math.Abs(x1) > 1.932 || x2 < 0.534 || x2 > 3.142 {
			t.Fatalf("angles (%g, %g) are out of range", x1, x2)
		}
		if x1 < 0 {
			left++
		}
		y1, y2 := ArmPosition(x1, x2)
		noise = append(noise, positions[i][0]-y1, positions[i][1]-y2)
	}
	if sd := stat.StdDev(noise, nil); math.Abs(sd/0.1-1) > 4/math.Sqrt(4*cases) {
		t.Errorf("noise has sd %g, want 0.1", sd)
	}
	if math.Abs(left-cases/2) > 4*math.Sqrt(cases)/2 {
		t.Errorf("%g of %d first angles are negative, want half", left, cases)
	}
}
