// Classes measures fits of life cycles, and prints the figures in docs/accuracy.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/sfpl"
)

func main() {
	recoveries := flag.Int("recovery", 50, "simulated populations whose slopes and survivals are to be recovered")
	links := flag.Int("links", 50, "simulated populations in which a link is looked for")
	soay := flag.Bool("soay", true, "score forecasts of the Soay sheep, from DARWINLAB_REFERENCE_DATA")
	draws := flag.Int("draws", 400, "draws of each fit")
	seed := flag.Uint64("seed", 1, "seed of the first population")
	flag.Parse()
	log.SetFlags(0)
	o := darwinfit.Options{Draws: *draws, MinESS: 50, Seed: *seed}
	recovery(*recoveries, o)
	falseLinks(*links, o)
	if *soay {
		forecasts(o)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// world has strong year classes and shrinking adults, and no link between size and numbers.
func world(seed uint64) (individuals.Cohorts, darwinfit.Series) {
	w := individuals.Cohorts{Years: 35, YearClasses: 0.7, Shrinking: 0.002, Seed: seed}
	return w, must(data.Series(dataframe.LoadStructs(must(w.Simulate())), data.Columns{Individuals: true, Traits: []string{"Size"}, Class: "Age"}))
}

func indicator(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func recovery(n int, o darwinfit.Options) {
	var found, slopes, survivals int
	holds := func(e darwinfit.Estimate, truth float64) int { return indicator(e.Lower <= truth && truth <= e.Upper) }
	for i := 1; i <= n; i, o.Seed = i+1, o.Seed+1 {
		w, s := world(o.Seed)
		fit := must(darwinfit.Fit(context.Background(), s, o))
		findings := must(fit.Findings())
		for age, truth := range []float64{0, 0, -w.Shrinking * w.Sizes()[2]} {
			slope, _ := findings.OfClass("slope", "Size", strconv.Itoa(age))
			survival, _ := fit.Parameter(fmt.Sprintf("survival[%d]", age))
			slopes, survivals = slopes+holds(slope.Estimate, truth), survivals+holds(survival.Estimate, w.Survivals()[age])
			found += indicator(truth < 0 && slope.Upper < 0)
		}
		fmt.Printf("shrinking found in %d of %d; the truth is inside %d slopes and %d survivals of %d\n", found, i, slopes, survivals, 3*i)
	}
}

func falseLinks(n int, o darwinfit.Options) {
	linked := 0
	for i := 1; i <= n; i, o.Seed = i+1, o.Seed+1 {
		_, s := world(o.Seed)
		// The verdict is known before the forecast scores, which take far longer.
		ctx, stop := context.WithCancel(context.Background())
		o.Progress = func(p sfpl.Progress) {
			if p.Stage == "forecast scores" {
				stop()
			}
		}
		c, err := darwinfit.Compare(ctx, s, o)
		stop()
		if c == nil || err != nil && !errors.Is(err, context.Canceled) {
			log.Fatal(err)
		}
		linked += indicator(c.Linked)
		fmt.Printf("linked in %d of %d; ln Bayes factor %.1f ± %.1f, %d warnings\n", linked, i, c.LogBayesFactor, c.LogBayesFactorError, len(c.Warnings))
	}
}

// forecasts scores the total of females in each year of the later half, from the years before.
func forecasts(o darwinfit.Options) {
	const first, last = 1997, 2008
	table := must(data.Read(filepath.Join(os.Getenv("DARWINLAB_REFERENCE_DATA"), "field-data", "soay-counts.csv"), data.Format{}))
	whole := data.Columns{Wide: []string{"lambs", "yearlings", "adults"}, Sum: true}
	totals := must(data.Series(table, whole))
	classed := data.Columns{Wide: whole.Wide, Class: "class"}
	for _, columns := range []data.Columns{whole, classed} {
		var squares, naive float64
		inside := 0
		for year := first; year <= last; year++ {
			columns.Conditions = []string{fmt.Sprint("year<", year)}
			f := must(must(darwinfit.Fit(context.Background(), must(data.Series(table, columns)), o)).Forecast(1))
			e, at := append(f.Totals, f.Fans...)[0].Estimates[0], slices.Index(totals.Time, float64(year))
			seen := totals.Density[at]
			squares, naive = squares+math.Pow(math.Log(e.Median/seen), 2), naive+math.Pow(math.Log(totals.Density[at-1]/seen), 2)
			inside += indicator(e.Lower <= seen && seen <= e.Upper)
		}
		const n = last - first + 1
		fmt.Printf("classes %t: error of the ln total %.4f (same as last year: %.3f), %d of %d inside\n", columns.Class != "", math.Sqrt(squares/n), math.Sqrt(naive/n), inside, n)
	}
}
