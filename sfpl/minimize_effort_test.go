package sfpl_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

const effortCap = 30_000

// effort returns the median number of evaluations, over seeds, that Minimize
// takes to reach goal, and the number of seeds that never did.
func effort(t *testing.T, seeds int, goal float64, problem func(seed uint64) sfpl.Problem) (median, failures int) {
	t.Helper()
	var counts []int
	for seed := range uint64(seeds) {
		ctx, cancel := context.WithCancel(t.Context())
		p, calls, count := problem(seed+1), 0, math.MaxInt
		cost := p.Cost
		p.Gradient, p.Cost = nil, func(x []float64) float64 {
			calls++
			v := cost(x)
			if v <= goal {
				count = min(count, calls)
				cancel()
			}
			return v
		}
		_, err := sfpl.Minimize(ctx, p, sfpl.Options{Seed: seed + 1, MaxEvaluations: effortCap, Workers: 1})
		cancel()
		if err != nil && !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		if counts = append(counts, count); count > effortCap {
			failures++
		}
	}
	slices.Sort(counts)
	t.Logf("median %d, failed %d of %d", counts[seeds/2], failures, seeds)
	return counts[seeds/2], failures
}

func always(p sfpl.Problem) func(uint64) sfpl.Problem { return func(uint64) sfpl.Problem { return p } }

// turned returns f of n variables, rotated at random about a random centre in
// the middle half of [−reach, reach]ⁿ.
func turned(n int, reach float64, f func(z []float64) float64) func(uint64) sfpl.Problem {
	return func(seed uint64) sfpl.Problem {
		rng := rand.New(rand.NewPCG(seed, 0))
		q, centre := mat.NewDense(n, n, nil), make([]float64, n)
		q.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, q)
		var qr mat.QR
		qr.Factorize(q)
		qr.QTo(q)
		for i := range centre {
			centre[i] = reach * (rng.Float64() - 0.5)
		}
		offset, z := make([]float64, n), make([]float64, n)
		return boxed(func(x []float64) float64 {
			floats.SubTo(offset, x, centre)
			for i := range z {
				z[i] = floats.Dot(q.RawRowView(i), offset)
			}
			return f(z)
		}, slices.Repeat([]float64{-reach, reach}, n)...)
	}
}

// The peers' counts are the best of SciPy's dual_annealing and
// differential_evolution and of CMA-ES with restarts.
func TestMinimizeEffortAgainstPeers(t *testing.T) {
	for _, c := range []struct {
		name    string
		problem func(uint64) sfpl.Problem
		minimum float64
		peer    int
	}{
		{"Michalewicz", always(problems.Michalewicz(10)), -9.66015171564, 9542},
		{"Rastrigin", always(problems.Rastrigin(20, 1.3)), 0, 11515},
		{"Schwefel", always(problems.Schwefel(10)), 0, 1440},
		{"Rosenbrock", always(problems.Rosenbrock(10)), 0, 1463},
		{"rotated Rastrigin", always(problems.RotatedRastrigin(5, 1.3)), 0, 20692},
		{"randomly rotated Rastrigin", turned(5, 5.12, problems.Rastrigin(5, 0).Cost), 0, 20692},
	} {
		t.Run(c.name, func(t *testing.T) {
			if median, _ := effort(t, 25, c.minimum+1e-4, c.problem); median >= c.peer {
				t.Errorf("median of %d evaluations, want fewer than %d", median, c.peer)
			}
		})
	}
}

// None of these was used to choose the search's settings.
func TestMinimizeEffortOnOtherKinds(t *testing.T) {
	slow(t)
	sum := func(term func(z float64) float64) func([]float64) float64 {
		return func(z []float64) (s float64) {
			for _, v := range z {
				s += term(v)
			}
			return s
		}
	}
	for _, c := range []struct {
		name    string
		problem func(uint64) sfpl.Problem
		minimum float64
	}{
		{"Styblinski–Tang", always(boxed(sum(func(x float64) float64 { return (x*x*x*x - 16*x*x + 5*x) / 2 }),
			slices.Repeat([]float64{-5, 5}, 30)...)), -39.16616570377 * 30},
		{"Griewank", turned(10, 600, func(z []float64) float64 {
			product := 1.0
			for i, v := range z {
				product *= math.Cos(v / math.Sqrt(float64(i+1)))
			}
			return 1 + floats.Dot(z, z)/4000 - product
		}), 0},
		{"eggholder", always(boxed(func(x []float64) float64 {
			y := x[1] + 47
			return -y*math.Sin(math.Sqrt(math.Abs(x[0]/2+y))) - x[0]*math.Sin(math.Sqrt(math.Abs(x[0]-y)))
		}, -512, 512, -512, 512)), -959.640662721},
		{"staircase", turned(10, 100, sum(func(z float64) float64 { return squared(math.Round(z)) })), 0},
		{"largest coordinate", turned(10, 100, func(z []float64) float64 { return floats.Norm(z, math.Inf(1)) }), 0},
		{"Lennard-Jones", always(boxed(func(x []float64) (energy float64) {
			for i := 0; i < len(x); i += 3 {
				for j := 0; j < i; j += 3 {
					attraction := math.Pow(floats.Distance(x[i:i+3], x[j:j+3], 2), -6)
					energy += 4 * attraction * (attraction - 1)
				}
			}
			return energy
		}, slices.Repeat([]float64{-2, 2}, 21)...)), -16.505384},
		{"damped wave fit", always(boxed(func(b []float64) (s float64) {
			for t := 0.0; t < 10; t += 0.2 {
				s += squared(b[0]*math.Exp(-b[1]*t)*math.Sin(b[2]*t+b[3]) - 3*math.Exp(-0.2*t)*math.Sin(7*t+1))
			}
			return s
		}, 0, 100, 0, 10, 0, 15, -4, 4)), 0},
		{"inside a ball", turned(5, 2, func(z []float64) float64 {
			if floats.Norm(z, 2) > 1 {
				return math.Inf(1)
			}
			return z[0]
		}), -1},
	} {
		t.Run(c.name, func(t *testing.T) {
			if median, _ := effort(t, 11, c.minimum+1e-4, c.problem); median > effortCap {
				t.Error("the median run did not find the minimum")
			}
		})
	}
}

func TestMinimizeEffortOnNIST(t *testing.T) {
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	saturation := func(b []float64, x float64) float64 { return b[0] * (1 - math.Exp(-b[1]*x)) }
	cubics := func(b []float64, x float64) float64 {
		return (b[0] + x*(b[1]+x*(b[2]+x*b[3]))) / (1 + x*(b[4]+x*(b[5]+x*b[6])))
	}
	for name, model := range map[string]func([]float64, float64) float64{"BoxBOD": saturation, "Misra1a": saturation, "Thurber": cubics} {
		starts, certified, xs, ys := readNIST(t, filepath.Join(folder, "nist", name+".dat"))
		cost := func(b []float64) (s float64) {
			for i, x := range xs {
				s += squared(ys[i] - model(b, x))
			}
			return s
		}
		// The boxes are multiples of the larger of NIST's two starts.
		for box, span := range map[string][2]float64{"0 to 3": {0, 3}, "0 to 10": {0, 10}, "-10 to 10": {-10, 10}} {
			var limits []float64
			for _, start := range starts {
				limits = append(limits, span[0]*start, span[1]*start)
			}
			t.Run(name+" "+box, func(t *testing.T) {
				if _, failures := effort(t, 25, certified*(1+1e-6), always(boxed(cost, limits...))); failures > 0 {
					t.Errorf("%d seeds missed the certified value", failures)
				}
			})
		}
	}
}

func readNIST(t *testing.T, path string) (starts []float64, certified float64, xs, ys []float64) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	number := func(s string) float64 {
		v, err := strconv.ParseFloat(s, 64)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	for i, line := range strings.Split(string(text), "\n") {
		switch words := strings.Fields(line); {
		case i >= 60 && len(words) == 2:
			ys, xs = append(ys, number(words[0])), append(xs, number(words[1]))
		case i >= 40 && len(words) == 6 && words[1] == "=":
			starts = append(starts, max(number(words[2]), number(words[3])))
		case strings.HasPrefix(line, "Residual Sum of Squares:"):
			certified = number(words[4])
		}
	}
	return starts, certified, xs, ys
}
