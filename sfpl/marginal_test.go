package sfpl_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/sfpl"
)

var everywhere = sfpl.Interval{Min: math.Inf(-1), Max: math.Inf(1)}

// checkDistribution checks that CDF, Prob and Quantile describe one distribution.
func checkDistribution(t *testing.T, m sfpl.Marginal) {
	t.Helper()
	previous := m.Quantile(0)
	for k := 1; k < 500; k++ {
		p := float64(k) / 500
		x := m.Quantile(p)
		h := 1e-4 * (x - previous)
		slope := (m.CDF(x+h) - m.CDF(x-h)) / (2 * h)
		if !(x > previous && math.Abs(m.CDF(x)-p) < 1e-8 && math.Abs(slope/m.Prob(x)-1) < 0.01 && m.Prob(x) <= m.Prob(m.Mode())*(1+1e-9)) {
			t.Fatalf("at p = %g: quantile %g after %g, CDF %g, slope %g, density %g", p, x, previous, m.CDF(x), slope, m.Prob(x))
		}
		previous = x
	}
}

func TestNewMarginal(t *testing.T) {
	const count = 5000
	rng := rand.New(rand.NewPCG(1, 1))
	type law interface {
		distuv.Quantiler
		CDF(float64) float64
		Prob(float64) float64
	}
	positive := sfpl.Interval{Max: math.Inf(1)}
	for name, test := range map[string]struct {
		law    law
		bounds sfpl.Interval
	}{
		"normal":         {distuv.Normal{Mu: 1e6, Sigma: 0.1}, everywhere},
		"exponential":    {distuv.Exponential{Rate: 3}, positive},
		"uniform":        {distuv.Uniform{Min: -1, Max: 2}, sfpl.Interval{Min: -1, Max: 2}},
		"over decades":   {distuv.LogNormal{Sigma: 3}, positive},
		"Cauchy's tails": {distuv.StudentsT{Sigma: 1, Nu: 1}, everywhere},
	} {
		t.Run(name, func(t *testing.T) {
			draws := make([]float64, count)
			for k := range draws {
				draws[k] = test.law.Quantile(rng.Float64())
			}
			m, err := sfpl.NewMarginal(draws, test.bounds)
			if err != nil {
				t.Fatal(err)
			}
			checkDistribution(t, m)
			if e := cdfError(m, test.law.CDF); e > 2/math.Sqrt(count) {
				t.Errorf("CDF error %.4f", e)
			}
			// A histogram with 50 bins would be off by 10% on average.
			var roughness float64
			for k := 1; k < 100; k++ {
				x := test.law.Quantile(float64(k) / 100)
				roughness += squared(m.Prob(x)/test.law.Prob(x)-1) / 99
			}
			if roughness = math.Sqrt(roughness); roughness > 0.1 {
				t.Errorf("the density is off by %.3f on average", roughness)
			}
			if mean, sd := stat.MeanStdDev(draws, nil); math.Abs(m.Mean()-mean) > 0.05*sd || name == "normal" && math.Abs(m.StdDev()/sd-1) > 0.01 {
				t.Errorf("mean %g and sd %g, but the draws have %g and %g", m.Mean(), m.StdDev(), mean, sd)
			}
		})
	}
}

func TestNewMarginalOfOddDraws(t *testing.T) {
	for _, draws := range [][]float64{{3}, {3, 3, 3}, {1, 2}, {1, 1, 1, 1, 2}, {0, 5e-324, 1}, {1, 1 + 3e-16}, {-1e300, 0, 1e300}} {
		m, err := sfpl.NewMarginal(draws, everywhere)
		if median := m.Quantile(0.5); err != nil || !(draws[0] <= median && median <= draws[len(draws)-1]) || m.CDF(1e308) != 1 {
			t.Errorf("%v: median %g, error %v", draws, median, err)
		}
	}
	for _, draws := range [][]float64{nil, {1, math.NaN()}, {math.Inf(1)}, {1, -1}} {
		if _, err := sfpl.NewMarginal(draws, sfpl.Interval{Max: math.Inf(1)}); err == nil {
			t.Errorf("%v: no error", draws)
		}
	}
}

// autoregression returns chains with a unit variance and a lag-one correlation.
func autoregression(chains, length int, correlation float64, rng *rand.Rand) [][]float64 {
	draws := make([][]float64, chains)
	for k := range draws {
		x := rng.NormFloat64()
		for range length {
			x = correlation*x + math.Sqrt(1-correlation*correlation)*rng.NormFloat64()
			draws[k] = append(draws[k], x)
		}
	}
	return draws
}

func TestDiagnose(t *testing.T) {
	slow(t)
	rng := rand.New(rand.NewPCG(1, 2))
	for _, correlation := range []float64{-0.3, 0, 0.8, 0.98} {
		const size = 10_000
		length := int(size / 4 * (1 + correlation) / (1 - correlation))
		// The estimate of an effective size of 10,000 has a standard error of about 4%.
		if d := sfpl.Diagnose(autoregression(4, length, correlation, rng)); math.Abs(d.ESSBulk/size-1) > 0.15 || d.RHat > 1.003 {
			t.Errorf("correlation %g: %+v, want a bulk ESS of %d", correlation, d, size)
		}
	}
	for name, spoil := range map[string]func(x float64, k int) float64{
		"shifted":  func(x float64, _ int) float64 { return x + 0.7 },
		"narrower": func(x float64, _ int) float64 { return x / 2 },
		"drifting": func(x float64, k int) float64 { return x + float64(k-500)/400 },
	} {
		chains := autoregression(4, 1000, 0, rng)
		for k, x := range chains[0] {
			chains[0][k] = spoil(x, k)
		}
		if d := sfpl.Diagnose(chains); d.RHat < 1.02 {
			t.Errorf("one %s chain gives an R-hat of %.3f", name, d.RHat)
		}
	}
	if d := sfpl.Diagnose([][]float64{{1, 2, 3}}); !math.IsNaN(d.RHat) {
		t.Errorf("three draws give %+v", d)
	}
}

func TestCDFErrorAllowsForDrawsThatBalanceEachOther(t *testing.T) {
	const trials = 100
	rng, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		chains := autoregression(4, 1000, -0.7, rng)
		sorted, largest := slices.Sorted(slices.Values(slices.Concat(chains...))), 0.0
		for k, x := range sorted {
			largest = max(largest, math.Abs(normalCDF(0, 1)(x)-(float64(k)+0.5)/float64(len(sorted))))
		}
		if largest < 2*sfpl.Diagnose(chains).CDFError {
			covered++
		}
	}
	// The aim is 95, with a standard error of 2.2.
	if covered < 86 {
		t.Errorf("twice CDFError covered the error in %d of %d trials", covered, trials)
	}
}
