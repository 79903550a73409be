package mixture

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

// pair returns a mixture of two components in three dimensions.
func pair(t *testing.T) Mixture {
	t.Helper()
	a, okA := NewStudent([]float64{1, -2, 0}, mat.NewSymDense(3, []float64{2, 1.2, 0.1, 1.2, 1, 0, 0.1, 0, 0.3}), 40)
	b, okB := NewStudent([]float64{-3, 4, 1}, mat.NewSymDense(3, []float64{0.5, -0.3, 0, -0.3, 1, 0.4, 0, 0.4, 2}), 40)
	if !okA || !okB {
		t.Fatal("scale matrices refused")
	}
	return Mixture{a}.With(b, 0.3)
}

func sample(m Mixture, count int, rng *rand.Rand) [][]float64 {
	columns := make([][]float64, len(m[0].Mean))
	for i := range columns {
		columns[i] = make([]float64, count)
	}
	new(Sampler).Draw(columns, make([]int, count), m, rng)
	return columns
}

func TestDensityMatchesGonum(t *testing.T) {
	m, rng := pair(t), rand.New(rand.NewPCG(1, 2))
	const count = 37
	columns, got := sample(m, count, rng), make([]float64, count)
	var density Density
	density.LogProbs(got, m, columns)
	for k := range count {
		x := []float64{columns[0][k], columns[1][k], columns[2][k]}
		var want float64
		for _, s := range m {
			reference, _ := distmv.NewStudentsT(s.Mean, s.Scale(), s.DoF, nil)
			want += s.Weight * reference.Prob(x)
		}
		single, _ := density.Source(m, x, rng)
		if want = math.Log(want); math.Abs(got[k]-want) > 1e-11 || math.Abs(single-want) > 1e-11 {
			t.Errorf("at %v: log density %g in a batch and %g alone, want %g", x, got[k], single, want)
		}
	}
}

func TestRefitFindsBothComponents(t *testing.T) {
	truth, rng := pair(t), rand.New(rand.NewPCG(3, 4))
	const count = 4000
	pooled, _ := truth.Pool(40)
	fitted, _ := fitMixture(pooled, sample(truth, count, rng), count, rng)

	fresh, want, got := sample(truth, count, rng), make([]float64, count), make([]float64, count)
	var density Density
	density.LogProbs(want, truth, fresh)
	density.LogProbs(got, fitted, fresh)
	var divergence float64
	for k := range want {
		divergence += (want[k] - got[k]) / count
	}
	// Each fitted parameter costs 1/(2·count), and a single component about 1.
	if divergence > 0.03 {
		t.Errorf("%d components are %.3f nats from the truth", len(fitted), divergence)
	}
}

// curved draws a funnel whose centre line bends: x₀ ~ N(ln²x₂, x₂²), beside an unrelated x₁.
func curved(count int, rng *rand.Rand) (columns [][]float64, logProbs []float64) {
	columns = make([][]float64, 3)
	for range count {
		a, b, c := rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()
		for i, v := range []float64{a*a + math.Exp(a)*c, 1e3 * b, math.Exp(a)} {
			columns[i] = append(columns[i], v)
		}
		logProbs = append(logProbs, -(a*a+b*b+c*c+3*math.Log(2*math.Pi))/2-2*a-math.Log(1e3))
	}
	return columns, logProbs
}

func TestRefitStraightensACurvedFunnel(t *testing.T) {
	const count = 2000
	rng := rand.New(rand.NewPCG(5, 6))
	columns, _ := curved(count, rng)
	start, _ := Moments(columns, 40)
	m, gain := Refit(Map{Mixture: Mixture{start}}, columns, [][2]float64{{-1e9, 1e9}, {-1e9, 1e9}, {0, 1e9}}, count, rng)

	fresh, want := curved(count, rng)
	got := m.LogProbs(fresh)
	if divergence := (floats.Sum(want) - floats.Sum(got)) / count; math.Abs(divergence) > 0.03 || gain < 0.5 {
		t.Fatalf("the map gained %.2f nats, and is %.3f from the truth", gain, divergence)
	}

	// Every way through the warp and back must agree.
	straight, stretches := m.Warp.StraightenAll(fresh)
	x, scratch := []float64{fresh[0][7], fresh[1][7], fresh[2][7]}, make([]float64, 3)
	alone := m.Warp.Straighten(x, scratch) + m.Warp.LogStretch()
	if !floats.EqualApprox([]float64{x[0], alone}, []float64{straight[0][7], stretches[7]}, 1e-10) {
		t.Errorf("alone %v with stretch %g, in a batch %g with %g", x, alone, straight[0][7], stretches[7])
	}
	m.Warp.Bend(x, scratch)
	back := make([]float64, count)
	new(Bender).Bend(m.Warp, straight, back)
	if !floats.EqualApprox(straight[0], fresh[0], 1e-10) || !floats.EqualApprox(back, stretches, 1e-10) || math.Abs(x[2]-fresh[2][7]) > 1e-10 ||
		!floats.EqualApprox(straight[2], fresh[2], 1e-10) {
		t.Error("bending does not undo straightening")
	}
}
