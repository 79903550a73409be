package sfpl_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

func readJSON(t *testing.T, path string, value any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Each limit is about one and a half times the median that bench/accuracy measures.
func TestLearnAccuracyOnHardShapes(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	slow(t)
	for _, test := range []struct {
		target targets.Target
		limit  float64
	}{
		{targets.Gaussian(10, 0.95), 0.00012}, {targets.TwoModes(5), 0.0055}, {targets.Banana(0.1), 0.0055}, {targets.Funnel(10), 0.0075},
	} {
		var errs []float64
		for seed := range uint64(5) {
			res := mustLearn(t, problemOf(test.target), sfpl.Options{Seed: seed, MaxEvaluations: 100_000})
			e := targets.Error(test.target, res.Marginals)
			if e > 0.02 && res.Warnings == nil {
				t.Errorf("%s, seed %d: a CDF error of %.3f, and no warning", test.target.Name, seed, e)
			}
			errs = append(errs, e)
		}
		if slices.Sort(errs); errs[2] > test.limit {
			t.Errorf("%s: CDF errors %.4f, want a median of at most %g", test.target.Name, errs, test.limit)
		}
	}
}

// Written plainly, a hierarchical model is a funnel whose density is infinite at a wall.
func TestLearnACentredHierarchy(t *testing.T) {
	y := []float64{43.1, 48.7, 55.9, 51.2, 57.4, 46.0}
	p := boxed(func(x []float64) float64 {
		cost := math.Log1p(squared(x[1] / 5))
		for j, effect := range x[2:] {
			cost += math.Log(x[1]) + (squared((effect-x[0])/x[1])+squared((y[j]-effect)/3))/2
		}
		return cost
	}, append([]float64{-1e4, 1e4, 0, 1e3}, slices.Repeat([]float64{-1e4, 1e4}, len(y))...)...)
	// The effects and their mean integrate out in closed form.
	density := func(tau float64) float64 {
		v := tau*tau + 9
		return math.Pow(v, -2.5) * math.Exp(-5*stat.Variance(y, nil)/(2*v)) / (1 + squared(tau/5))
	}
	total := quad.Fixed(density, 0, 200, 400, nil, 0)
	res := mustLearn(t, p, sfpl.Options{Seed: 1, MinESS: 2000})
	e := cdfError(res.Marginals[1], func(tau float64) float64 { return quad.Fixed(density, 0, tau, 50, nil, 0) / total })
	if e > 3*res.Diagnostics[1].CDFError || res.Evaluations > 500_000 {
		t.Errorf("CDF error %.4f\n%v", e, res)
	}
}

func TestLearnWarnsWhenChainsDisagree(t *testing.T) {
	res := mustLearn(t, problemOf(targets.TwoModes(5)), sfpl.Options{Seed: 1, Method: sfpl.Grid, Chains: 24, Draws: 1200})
	if !warned(res, "disagree", "x1") {
		t.Errorf("axis moves cannot pass between the modes, but the warnings are %q", res.Warnings)
	}
}

// The posterior of bench/data is narrow in its box, in each of nine parameters.
func TestLearnTheDarwinianPosterior(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	slow(t)
	file, err := os.ReadFile("../bench/data/darwin.csv")
	if err != nil {
		t.Fatal(err)
	}
	var steps [][2][3]float64 // ln density and two traits, before and after
	var before, after [3]float64
	for _, line := range strings.Fields(string(file))[1:] {
		var population, time int
		if _, err := fmt.Sscanf(line, "%d,%d,%g,%g,%g", &population, &time, &after[0], &after[1], &after[2]); err != nil {
			t.Fatal(err)
		}
		if after[0] = math.Log(after[0]); time > 0 {
			steps = append(steps, [2][3]float64{before, after})
		}
		before = after
	}
	p := boxed(func(x []float64) float64 {
		d1, d2 := 1/squared(x[2]), 1/squared(x[3])
		var s0, s1, s2 float64
		for i := range steps {
			from, to := &steps[i][0], &steps[i][1]
			z := math.Exp(x[1] + from[0] - x[4]*from[1] - x[5]*from[2])
			s0 += squared(to[0] - from[0] - x[0] + (d1*squared(from[1])+d2*squared(from[2]))/2 + z)
			s1 += squared(to[1] - from[1] - 0.2*(x[4]*z-d1*from[1]))
			s2 += squared(to[2] - from[2] - 0.3*(x[5]*z-d2*from[2]))
		}
		return (s0/squared(x[6])+s1/squared(x[7])+s2/squared(x[8]))/2 + float64(len(steps))*math.Log(x[6]*x[7]*x[8])
	}, 0, 3, -8, 0, 0.5, 10, 0.5, 10, -2, 2, -2, 2, 0.01, 1, 0.01, 1, 0.01, 1)
	p.Names = []string{"ln_b0", "ln_c0", "w[trait1]", "w[trait2]", "kappa[trait1]", "kappa[trait2]", "sd_process[density]", "sd_process[trait1]", "sd_process[trait2]"}

	var reference map[string]struct{ Percentiles []float64 }
	readJSON(t, "../bench/data/darwin-posterior.json", &reference)
	res := mustLearn(t, p, sfpl.Options{Seed: 1, MaxEvaluations: 100_000})
	var mean float64
	for i, m := range res.Marginals {
		var largest float64
		for k := range 99 {
			largest = max(largest, math.Abs(m.CDF(reference[p.Names[i]].Percentiles[k])-float64(k+1)/100))
		}
		mean += largest / float64(len(res.Marginals))
	}
	t.Logf("CDF error %.5f after %d evaluations", mean, res.Evaluations)
	if mean > 0.005 || res.Warnings != nil {
		t.Errorf("CDF error %.4f\n%v", mean, res)
	}
}

// TestLearnReferencePosteriors runs three models of posteriordb.
func TestLearnReferencePosteriors(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	slow(t)
	root := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if root == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	var data struct {
		Y, Sigma []float64
		Score    []float64 `json:"kid_score"`
		IQ       []float64 `json:"mom_iq"`
	}
	kidIQ := boxed(func(x []float64) float64 {
		var squares float64
		for n, y := range data.Score {
			squares += squared(y - x[0] - x[1]*data.IQ[n])
		}
		return math.Log1p(squared(x[2]/2.5)) + float64(len(data.Score))*math.Log(x[2]) + squares/(2*x[2]*x[2])
	}, -1000, 1000, -100, 100, 0, 1000)
	kidIQ.Names = []string{"beta[1]", "beta[2]", "sigma"}

	mix := boxed(func(x []float64) float64 {
		if x[0] >= x[1] {
			return math.Inf(1)
		}
		cost := (x[0]*x[0]+x[1]*x[1]+x[2]*x[2]+x[3]*x[3])/8 - 4*math.Log(x[4]*(1-x[4]))
		first, second, product := math.Log(x[4]/x[2]), math.Log((1-x[4])/x[3]), 1.0
		for _, y := range data.Y {
			a, b := first-squared((y-x[0])/x[2])/2, second-squared((y-x[1])/x[3])/2
			cost, product = cost-max(a, b), product*(1+math.Exp(-math.Abs(a-b)))
		}
		return cost - math.Log(product)
	}, -20, 20, -20, 20, 0, 20, 0, 20, 0, 1)
	mix.Names = []string{"mu[1]", "mu[2]", "sigma[1]", "sigma[2]", "theta"}

	schools := boxed(func(x []float64) float64 {
		cost := x[0]*x[0]/50 + math.Log1p(squared(x[1]/5))
		for j, z := range x[2:] {
			cost += (z*z + squared((data.Y[j]-x[0]-x[1]*z)/data.Sigma[j])) / 2
		}
		return cost
	}, append([]float64{-100, 100, 0, 200}, slices.Repeat([]float64{-20, 20}, 8)...)...)
	schools.Names = []string{"mu", "tau"}
	for j := range 8 {
		schools.Names = append(schools.Names, fmt.Sprintf("theta_trans[%d]", j+1))
	}

	for name, p := range map[string]sfpl.Problem{"kidiq": kidIQ, "gauss-mix": mix, "eight-schools": schools} {
		var reference struct {
			Parameters map[string]struct{ Q05, Q25, Q50, Q75, Q95 float64 }
		}
		readJSON(t, filepath.Join(root, "posteriors", name, "data.json"), &data)
		readJSON(t, filepath.Join(root, "posteriors", name, "reference.json"), &reference)
		res := mustLearn(t, p, sfpl.Options{Seed: 1})
		if name == "eight-schools" {
			// The reference's own error takes up 0.01 of the tolerance, and one run in ten would exceed the rest by chance.
			var err error
			if res, err = sfpl.Merge(res, mustLearn(t, p, sfpl.Options{Seed: 2}), mustLearn(t, p, sfpl.Options{Seed: 3})); err != nil {
				t.Fatal(err)
			}
		}
		var worst float64
		for i, m := range res.Marginals {
			q := reference.Parameters[p.Names[i]]
			for p, x := range map[float64]float64{0.05: q.Q05, 0.25: q.Q25, 0.5: q.Q50, 0.75: q.Q75, 0.95: q.Q95} {
				worst = max(worst, math.Abs(m.CDF(x)-p))
			}
		}
		t.Logf("%s: largest CDF error %.4f after %d evaluations", name, worst, res.Evaluations)
		if worst > 0.016 || res.Evaluations > 300_000 || res.Warnings != nil {
			t.Errorf("%s: CDF error %.4f\n%v", name, worst, res)
		}
	}
}
