package formula_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// calibration is a model, and a simulator of its prior and data that shares no
// code with it.
type calibration struct {
	source   string
	simulate func(rng *rand.Rand) (truth map[string]float64, data formula.Data)
	// Replacing the first of these by the second in the source makes it wrong.
	fault [2]string
}

var calibrations = map[string]calibration{
	"simplex": {
		"p := simplex(4)\nreturn -dirichlet_lpdf(p, []float64{0.5, 1, 2, 3}) - sum(categorical_lpmf(y, p))",
		func(rng *rand.Rand) (map[string]float64, formula.Data) {
			p := distmv.NewDirichlet([]float64{0.5, 1, 2, 3}, rng).Rand(nil)
			category := distuv.NewCategorical(p, rng)
			return map[string]float64{"p[0]": p[0], "p[1]": p[1], "p[3]": p[3]}, formula.Data{"y": []float64{category.Rand(), category.Rand(), category.Rand()}}
		},
		[2]string{"return", "return -sum(log(p))"}, // the Jacobian twice
	},
	"ordered": {
		"x := ordered(4)\nreturn -sum(normal_lpdf(x, 0, 1)) - sum(normal_lpdf(y, x, 1))",
		func(rng *rand.Rand) (map[string]float64, formula.Data) {
			x := slices.Sorted(slices.Values([]float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}))
			y := slices.Clone(x)
			for i := range y {
				y[i] += rng.NormFloat64()
			}
			return map[string]float64{"x[0]": x[0], "x[1]": x[1], "x[3]": x[3]}, formula.Data{"y": y}
		},
		[2]string{"return", "return -sum(log(x[1:]-x[:3]))"}, // a Jacobian that does not belong
	},
	"correlation": {
		"L := cholesky_corr(3)\nR := tcrossprod(L)\nkeep(R)\nreturn -lkj_corr_cholesky_lpdf(L, 2) - sum(multi_normal_cholesky_lpdf(y, 0, L))",
		func(rng *rand.Rand) (map[string]float64, formula.Data) {
			// The correlations of a Wishart matrix with 2η + 2 degrees of freedom are LKJ(η).
			wishart, _ := distmat.NewWishart(mat.NewDiagDense(3, []float64{1, 1, 1}), 6, rng)
			r := mat.NewSymDense(3, nil)
			wishart.RandSymTo(r)
			sd := []float64{math.Sqrt(r.At(0, 0)), math.Sqrt(r.At(1, 1)), math.Sqrt(r.At(2, 2))}
			for i := range sd {
				for j := range i + 1 {
					r.SetSym(i, j, r.At(i, j)/sd[i]/sd[j])
				}
			}
			normal, _ := distmv.NewNormal(make([]float64, 3), r, rng)
			truth := map[string]float64{"R[1][0]": r.At(1, 0), "R[2][0]": r.At(2, 0), "R[2][1]": r.At(2, 1)}
			return truth, formula.Data{"y": [][]float64{normal.Rand(nil), normal.Rand(nil), normal.Rand(nil)}}
		},
		[2]string{"(L, 2)", "(L, 8)"},
	},
	"ode": {
		`r, k := param(0.5, 2), param(4, 12)
		n := column(ode_rk45(func(t, n) { return r * n * (1 - n/k) }, []float64{1}, 0, times), 0)
		return -sum(normal_lpdf(y, n, 0.5))`,
		func(rng *rand.Rand) (map[string]float64, formula.Data) {
			r, k, times := 0.5+1.5*rng.Float64(), 4+8*rng.Float64(), []float64{1, 2, 4}
			var y []float64
			for _, t := range times {
				y = append(y, k/(1+(k-1)*math.Exp(-r*t))+0.5*rng.NormFloat64())
			}
			return map[string]float64{"r": r, "k": k}, formula.Data{"times": times, "y": y}
		},
		[2]string{", 0, times", ", 0.3, times"},
	},
}

// miscalibration returns the largest of the standard scores for the mean and the
// variance of each true value's rank among its draws.
func (c calibration) miscalibration(t *testing.T, source string) (worst float64) {
	const worlds = 150
	ranks := map[string][]float64{}
	for world := range uint64(worlds) {
		truth, data := c.simulate(rand.New(rand.NewPCG(world, 9)))
		m := newModel(t, source, data)
		res := must[*sfpl.Result](t)(sfpl.Learn(t.Context(), m.Problem, sfpl.Options{Seed: world + 1, Draws: 400, Workers: 1}))
		rows := must[[][]float64](t)(m.Values(res.Draws, 0))
		for name, v := range truth {
			draws := slices.Sorted(slices.Values(columnOf(rows, slices.Index(m.Names, name))))
			ranks[name] = append(ranks[name], stat.CDF(v, stat.Empirical, draws, nil))
		}
	}
	for _, u := range ranks {
		// A uniform rank has the variance 1/12, and its squared distance from ½ has 1/180.
		spread := stat.MomentAbout(2, u, 0.5, nil)
		worst = max(worst, math.Abs(stat.Mean(u, nil)-0.5)*math.Sqrt(12*worlds), math.Abs(spread-1.0/12)*math.Sqrt(180*worlds))
	}
	return worst
}

// This is simulation-based calibration (Talts and others, 2018).
func TestConstraintsAndEquationsAreCalibrated(t *testing.T) {
	if testing.Short() {
		t.Skip("this takes half a minute")
	}
	const limit = 3.5 // one of the 22 scores passes it in 1% of runs
	for name, c := range calibrations {
		t.Run(name, func(t *testing.T) {
			right, wrong := c.miscalibration(t, c.source), c.miscalibration(t, strings.Replace(c.source, c.fault[0], c.fault[1], 1))
			t.Logf("the worst score is %.1f, and %.1f with a fault", right, wrong)
			if !(right < limit && wrong > limit) {
				t.Errorf("only the second should pass %v", limit)
			}
		})
	}
}
