package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

// gappyTrack simulates s, and then loses some values and some runs of rows.
func gappyTrack(rng *rand.Rand, s *System, rows int) Track {
	m := len(s.Process)
	t := Track{
		Mean: make([]float64, m), Variance: slices.Repeat([]float64{0.05}, m),
		Values: simulate(rng, s, rows, 0.2), Noise: make([][]float64, rows),
	}
	for row, values := range t.Values {
		if row%9 > 6 {
			t.Values[row] = nil
		} else if row%3 == 1 {
			values[rng.IntN(m)] = math.NaN()
			t.Noise[row] = make([]float64, m)
			t.Noise[row][rng.IntN(m)] = 0.03
		}
	}
	return t
}

func TestFilterMatchesTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for traits := range 7 {
		systems := randomSystems(rng, len(extremes), traits)
		f := NewFilter(traits, []Track{gappyTrack(rng, &systems[0], 30), gappyTrack(rng, &systems[0], 12)})
		for k, e := range extremes {
			e.change(&systems[k])
		}
		got := make([]float64, len(systems))
		f.LogLikelihood(got, systems)
		for k, e := range extremes {
			want := f.logLikelihoodGo(&systems[k])
			if !near(got[k], want, 1e-11) || math.IsInf(want, -1) != e.impossible {
				t.Errorf("%d traits, %s: got %v, and %v from the twin", traits, e.name, got[k], want)
			}
		}
	}
}

func TestFilterLanesAreIndependent(t *testing.T) {
	const guard = 12345.0
	rng := rand.New(rand.NewPCG(3, 1))
	for traits := range 4 {
		systems := randomSystems(rng, 37, traits)
		f := NewFilter(traits, []Track{gappyTrack(rng, &systems[0], 20)})
		alone := make([]float64, len(systems))
		for k := range systems {
			extremes[k%len(extremes)].change(&systems[k])
			f.Clone().LogLikelihood(alone[k:], systems[k:k+1])
		}
		for start := range systems {
			got := slices.Repeat([]float64{guard}, len(systems)-start+1)
			f.LogLikelihood(got, systems[start:])
			if want := append(slices.Clone(alone[start:]), guard); !slices.Equal(got, want) {
				t.Fatalf("%d traits, from system %d: got %v, want %v", traits, start, got, want)
			}
		}
	}
}

// A linear system's observations are jointly Gaussian, so their density needs
// no filter at all.
func TestFilterIsExactOnLinearSystem(t *testing.T) {
	const traits, m, rows = 2, 3, 12
	rng := rand.New(rand.NewPCG(4, 1))
	systems := randomSystems(rng, 1, traits)
	s := &systems[0]
	track := gappyTrack(rng, s, rows)
	s.LogLoad = math.Inf(-1)
	clear(s.Curvature)

	// observe maps standard normal shocks to the observed states.
	var values, noise []float64
	observe := func(dst, shocks []float64) {
		values, noise = values[:0], noise[:0]
		state := make([]float64, m)
		for row := range rows {
			state = step(s, state)
			for c := range m {
				if row == 0 {
					state[c] = track.Mean[c] + s.StartMean[c] + math.Sqrt(track.Variance[c]+s.StartVariance[c])*shocks[c]
				} else {
					state[c] += math.Sqrt(s.Process[c]) * shocks[row*m+c]
				}
			}
			for c, v := range track.Values[row] {
				if !math.IsNaN(v) {
					dst[len(values)] = state[c]
					values, noise = append(values, v), append(noise, s.Observation[c])
					if track.Noise[row] != nil {
						noise[len(noise)-1] += track.Noise[row][c]
					}
				}
			}
		}
	}
	mean, shocks := make([]float64, rows*m), make([]float64, rows*m)
	observe(mean, shocks)
	loadings := mat.NewDense(len(values), len(shocks), nil)
	fd.Jacobian(loadings, observe, shocks, &fd.JacobianSettings{Step: 1})
	var cov mat.SymDense
	cov.SymOuterK(1, loadings)
	for i, v := range noise {
		cov.SetSym(i, i, cov.At(i, i)+v)
	}
	joint, _ := distmv.NewNormal(mean[:len(values)], &cov, nil)

	got := make([]float64, 1)
	NewFilter(traits, []Track{track}).LogLikelihood(got, systems)
	if want := joint.LogProb(values); !near(got[0], want, 1e-12) {
		t.Errorf("got %v, want %v", got[0], want)
	}
}

func TestPredictMatchesFiniteDifferences(t *testing.T) {
	const traits, m = 2, 3
	s := &randomSystems(rand.New(rand.NewPCG(5, 1)), 1, traits)[0]
	mean := []float64{0.3, -0.7, 0.9}
	cov := mat.NewSymDense(m, []float64{0.3, 0.1, -0.05, 0.1, 0.4, 0.2, -0.05, 0.2, 0.5})
	b := NewBelief(traits)
	copy(b.Mean, mean)
	copy(b.Covariance, cov.RawSymmetric().Data)
	b.Predict(s)

	jacobian := mat.NewDense(m, m, nil)
	fd.Jacobian(jacobian, func(dst, x []float64) { copy(dst, step(s, x)) }, mean, &fd.JacobianSettings{Formula: fd.Central})
	if got := mat.NewDense(m, m, b.Jacobian); !mat.EqualApprox(got, jacobian, 1e-8) {
		t.Errorf("Jacobian is %v, want %v", got, jacobian)
	}
	var want mat.Dense
	want.Product(jacobian, cov, jacobian.T())
	want.Add(&want, mat.NewDiagDense(m, s.Process))
	// Without competition the step is quadratic, and so adds tr((HP)²)/2.
	quadratic := *s
	quadratic.LogLoad = math.Inf(-1)
	var curved mat.Dense
	curved.Mul(hessian(&quadratic, 0, mean), cov)
	curved.Pow(&curved, 2)
	want.Set(0, 0, want.At(0, 0)+curved.Trace()/2)
	if got := mat.NewDense(m, m, b.Covariance); !mat.EqualApprox(got, &want, 1e-8) {
		t.Errorf("covariance is %v, want %v", got, want)
	}
	for c := range m {
		want.Mul(hessian(s, c, mean), cov)
		if want := step(s, mean)[c] + want.Trace()/2; !near(b.Mean[c], want, 1e-6) {
			t.Errorf("mean %d is %v, want %v", c, b.Mean[c], want)
		}
	}
}

func hessian(s *System, component int, at []float64) *mat.SymDense {
	var h mat.SymDense
	fd.Hessian(&h, func(x []float64) float64 { return step(s, x)[component] }, at, &fd.Settings{Formula: fd.Central, Step: 1e-4})
	return &h
}

// completeFilter has 33 rows and nothing missing, like the trout.
func completeFilter(traits int) (*Filter, []System) {
	rng := rand.New(rand.NewPCG(6, 1))
	systems := randomSystems(rng, batchLanes, traits)
	zeros := make([]float64, traits+1)
	return NewFilter(traits, []Track{{Mean: zeros, Variance: zeros, Values: simulate(rng, &systems[0], 33, 0.2)}}), systems
}

func TestNothingAllocates(t *testing.T) {
	f, systems := completeFilter(1)
	transitions := NewTransitions(columns(simulate(rand.New(rand.NewPCG(7, 1)), &systems[0], 50, 0.1)))
	dst := make([]float64, len(systems))
	if n := testing.AllocsPerRun(5, func() {
		f.LogLikelihood(dst, systems)
		transitions.LogLikelihood(dst, systems)
		Tanh(dst, dst[:7])
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkFilter(b *testing.B) {
	dst := make([]float64, batchLanes)
	for _, traits := range []int{1, 2, 5} {
		f, systems := completeFilter(traits)
		for _, batch := range []int{16, 4, 1} {
			timeEach(b, fmt.Sprintf("traits=%d/batch=%d", traits, batch), batch, func() { f.LogLikelihood(dst, systems[:batch]) })
		}
		timeEach(b, fmt.Sprintf("traits=%d/go", traits), 1, func() { f.logLikelihoodGo(&systems[0]) })
	}
}
