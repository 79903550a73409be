// Power measures how often darwinfit.Compare claims a link between trait and
// density on simulated series, and prints the tables in docs/accuracy.md.
//
// Each series with no link draws its own settings: return rates of 0.1–1.2 for density
// and 0.1–1 for the trait, a process sd of 0.05–0.4 in ln density, and measurement
// errors of 0–1.5 times the process sd. Shared weather is given as a covariate, and
// half of the mistyped rows are the first.
//
// At a strength of 1, one sd of density moves the trait by one process sd in a step, or
// the trait's cost to growth varies by one process sd of ln density. Density returns to
// its mean at 0.5 a step, and the trait at 0.4. The process sd of ln density is 0.15,
// and measurement errors are half the process sd.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// years is the length of the series with no link.
const years = 40

// study gives each simulated series a seed of its own.
type study struct {
	options darwinfit.Options
	seed    uint64
}

// A claim is something that a fit may say of a series.
type claim func(darwinfit.Series, darwinfit.Options) (bool, error)

// linked returns Compare's verdict, without waiting for its forecast scores.
func linked(s darwinfit.Series, o darwinfit.Options) (bool, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	o.Progress = func(p sfpl.Progress) {
		if p.Stage != "evidence" {
			cancel()
		}
	}
	c, err := darwinfit.Compare(ctx, s, o)
	if c == nil || err != nil && !errors.Is(err, context.Canceled) {
		return false, err
	}
	log.Printf("seed %d: %s", o.Seed, c.Conclusion)
	return c.Linked, nil
}

// competitive reports that the interval of kappa excludes zero.
func competitive(s darwinfit.Series, o darwinfit.Options) (bool, error) {
	fit, err := darwinfit.Fit(context.Background(), s, o)
	if err != nil {
		return false, err
	}
	kappa, _ := fit.Parameter("kappa[T]")
	return kappa.Lower > 0 || kappa.Upper < 0, nil
}

// count returns the number of series of which a claim is made.
func (s *study) count(replicates int, made claim, next func(seed uint64) (darwinfit.Series, error)) int {
	var count atomic.Int64
	err := parallel.For(replicates, runtime.GOMAXPROCS(0), func(i int) error {
		o := s.options
		o.Seed = s.seed + uint64(i)
		series, err := next(o.Seed)
		if err != nil {
			return err
		}
		yes, err := made(series, o)
		if yes {
			count.Add(1)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	s.seed += uint64(replicates)
	return int(count.Load())
}

func (s *study) falseClaims(replicates int) {
	fmt.Println("| Series | False claims |\n|---|---|")
	for _, d := range decoys() {
		n := s.count(replicates, linked, func(seed uint64) (darwinfit.Series, error) {
			rng := rand.New(rand.NewPCG(seed, 1<<40))
			w := unlinked(rng)
			if d.before != nil {
				d.before(&w)
			}
			series, err := w.series(years, seed)
			if err == nil && d.after != nil {
				d.after(w, &series, rng)
			}
			return series, err
		})
		fmt.Printf("| %s | %d of %d |\n", d.name, n, replicates)
	}
	n := s.count(replicates, competitive, func(seed uint64) (darwinfit.Series, error) { return movingOptimum(years, seed) })
	fmt.Printf("| A moving optimum: the interval of κ excludes its true 0 | %d of %d |\n", n, replicates)
}

func (s *study) power(replicates int, lengths []int) {
	typical := world{load: 0.5, pull: 0.4, process: 0.15, countError: 0.075, traitError: 0.5}
	fmt.Println("\n| Link | Strength | Years | Found |\n|---|---|---|---|")
	for _, link := range []string{"density → trait", "trait → density"} {
		for _, strength := range []float64{1, 2} {
			w := typical
			if w.cost = strength; link == "density → trait" {
				w.response, w.cost = strength, 0
			}
			for _, length := range lengths {
				n := s.count(replicates, linked, func(seed uint64) (darwinfit.Series, error) { return w.series(length, seed) })
				fmt.Printf("| %s | %g | %d | %d of %d |\n", link, strength, length, n, replicates)
			}
		}
	}
}

func main() {
	options := darwinfit.Options{Workers: 1}
	nulls := flag.Int("nulls", 40, "series of each kind with no link")
	replicates := flag.Int("replicates", 20, "series for each strength and length")
	stable := flag.Bool("stable", false, "fit the paper's model, in a stable environment")
	flag.IntVar(&options.Draws, "draws", 0, "draws of each fit")
	flag.Parse()
	log.SetFlags(0)
	if *stable {
		options.Environment = darwinfit.StableEnvironment
	}
	if *nulls > 0 {
		(&study{options, 1}).falseClaims(*nulls)
	}
	if *replicates > 0 {
		(&study{options, 1 << 20}).power(*replicates, []int{20, 40})
	}
}
