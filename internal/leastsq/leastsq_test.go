package leastsq

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/reference"
)

func TestSystemMatchesTheNormalEquations(t *testing.T) {
	const rows = 700 // several blocks and a part
	rng := rand.New(rand.NewPCG(1, 1))
	a, b, system := mat.NewDense(rows, 3, nil), mat.NewVecDense(rows, nil), NewSystem([]int{0, 1, 2})
	for k := range rows {
		v := rng.NormFloat64()
		a.SetRow(k, []float64{1, 100 * (v + 2), v + rng.Float64()})
		b.SetVec(k, v+rng.NormFloat64())
		system.Add(b.AtVec(k), a.RawRowView(k))
	}
	var want mat.VecDense
	var covariance mat.Dense
	covariance.Mul(a.T(), a)
	if want.SolveVec(a, b) != nil || covariance.Inverse(&covariance) != nil {
		t.Fatal("singular")
	}
	solution, _ := system.Solve(nil)
	x := make([]float64, 3)
	solution.AddStep(x, 0)
	reference.Match(t, "solution", 1e-12, x, want.RawVector().Data...)
	reference.Match(t, "variance", 1e-12, []float64{solution.Variance(2)}, covariance.At(2, 2))

	// Holding the last element at zero is the same as leaving its column out.
	solution.Condition(x, 2, 0)
	want.Reset()
	if want.SolveVec(a.Slice(0, rows, 0, 2), b) != nil {
		t.Fatal("singular")
	}
	reference.Match(t, "conditioned", 1e-12, x, want.AtVec(0), want.AtVec(1), 0)
}

func TestSolveNamesWhatIsUndetermined(t *testing.T) {
	system := NewSystem([]int{0, 1, 2, 3})
	for k := range 10 {
		system.Add(1, []float64{1, float64(k), 0, 3 * float64(k)})
	}
	solution, _ := system.Solve(nil)
	if got := slices.Sorted(slices.Values(solution.Undetermined)); !slices.Equal(got, []int{1, 2, 3}) {
		t.Errorf("undetermined: %v, want [1 2 3]", got)
	}
	system.Add(math.NaN(), []float64{1, 1, 1, 1})
	if _, ok := system.Solve(nil); ok {
		t.Error("a NaN was not reported")
	}
}

// valley is Rosenbrock's function, with standard deviations of 1e-4 and 1e-3.
type valley struct{}

func (valley) Linearise(x []float64, add func(float64, []float64)) {
	add(1e4*(x[0]*x[0]-x[1]), []float64{-2e4 * x[0], 1e4})
	add(1e3*(1-x[0]), []float64{1e3, 0})
}

func (v valley) SumSquares(x []float64) (sum float64) {
	v.Linearise(x, func(r float64, _ []float64) { sum += r * r })
	return sum
}

func TestMinimizeFollowsAValleyToItsEndOrABound(t *testing.T) {
	for _, end := range []float64{1, 0.5} {
		x := []float64{-1.2, 1}
		if !Minimize(t.Context(), valley{}, x, Settings{Free: []int{0, 1}, Upper: []float64{end * end * 2, 9}, Iterations: 100}) {
			t.Error("no convergence")
		}
		reference.Match(t, "minimum", 1e-4, x, end, end*end)
	}
}
