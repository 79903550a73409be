// Command accuracy measures the sampler for docs/accuracy.md. It prints the CDF
// error of sfpl.Learn on six targets after 100,000 evaluations, beside that of
// axis moves and of ideal independent draws. With -coverage it prints
// how often twice CDFError bounds the true error.
//
// The error is taken at the percentiles 1 to 99, and warm-up counts. Axis moves have 32
// nodes. The box is ±10 unless it is given below.
//
//   - The normal has unit variances, and a correlation of 0.95 in each pair.
//   - The regressions have 30 simulated rows for each covariate, correlations of 0.8 to
//     the power of their distance, and N(0, 2²) priors. The truth is from 2,000,000 and
//     500,000 importance draws, whose own error is in the figures.
//   - The two modes are 30% of N(−3, 0.5²) and 70% of N(3, 1), on the diagonal.
//   - The banana is x₁ ~ N(0, 1) on ±6, and x₂ ~ N(x₁², 0.1²) on −5 to 40.
//   - The funnel is Neal's: x₁ ~ N(0, 3²) on ±15, and the rest N(0, exp x₁) on ±1000.
//
// Coverage scores the first parameter of 40 runs of each of nine targets, with and
// without a gradient, by default and to a MinESS of 1,000. They are the four above that
// are not regressions, Lognormal(3) on 0 to 1e9, Gamma(0.1) and Gamma(2) on 0 to 50,
// Beta(0.1, 0.1) and Beta(0.5, 3).
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

const (
	budget = 100_000
	seeds  = 5
	// perDraw is what an independent draw is charged: a generous guess at NUTS.
	perDraw = 15
)

func main() {
	coverage := flag.Bool("coverage", false, "compare CDFError with the true error")
	if flag.Parse(); *coverage {
		printCoverage()
		return
	}
	fmt.Println("| Target | Adaptive | Axis moves | Independent draws |\n|---|---|---|---|")
	for _, t := range []targets.Target{
		targets.Gaussian(10, 0.95), targets.Logistic(7, 2_000_000), targets.Logistic(30, 500_000),
		targets.TwoModes(5), targets.Banana(0.1), targets.Funnel(10),
	} {
		fmt.Printf("| %s | %s | %s | %s |\n", t.Name, summary(t, learn(sfpl.Adaptive)), summary(t, learn(sfpl.Grid)), summary(t, independent))
	}
}

// A trial returns one run's CDF error, and whether the run warned.
type trial func(t targets.Target, seed uint64) (float64, bool)

func summary(t targets.Target, run trial) string {
	var errs []float64
	warnings := 0
	for seed := range uint64(seeds) {
		e, warned := run(t, seed)
		if errs = append(errs, e); warned {
			warnings++
		}
	}
	slices.Sort(errs)
	text := fmt.Sprintf("%.2g (%.2g–%.2g)", errs[seeds/2], errs[0], errs[seeds-1])
	if warnings > 0 {
		text += fmt.Sprintf(", %d warned", warnings)
	}
	return text
}

func learn(method sfpl.Method) trial {
	return func(t targets.Target, seed uint64) (float64, bool) {
		res, err := sfpl.Learn(context.Background(), problemOf(t), sfpl.Options{Seed: seed, Method: method, Nodes: 32, MaxEvaluations: budget})
		if err != nil {
			log.Fatal(err)
		}
		return targets.Error(t, res.Marginals), res.Warnings != nil
	}
}

// sample is a sorted set of draws.
type sample []float64

func (s sample) Quantile(p float64) float64 { return stat.Quantile(p, stat.Empirical, s, nil) }

// independent needs no draws from the target, since the CDF error of
// independent draws is the same for every continuous marginal.
func independent(t targets.Target, seed uint64) (float64, bool) {
	rng := rand.New(rand.NewPCG(seed, uint64(len(t.Lower))))
	samples := make([]sample, len(t.Lower))
	for i := range samples {
		for range budget / perDraw {
			samples[i] = append(samples[i], rng.Float64())
		}
		slices.Sort(samples[i])
	}
	return targets.Error(targets.Target{CDF: func(_ int, x float64) float64 { return x }}, samples), false
}
