package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/sfpl"
)

func fieldData(file string) string {
	return filepath.Join(os.Getenv("DARWINLAB_REFERENCE_DATA"), "field-data", file)
}

// gryphons compares the CPU time to an ESS of 1000 for h². Ours is that of a whole
// process. MCMCglmm's is that of its two calls, scaled from a run of about that ESS.
func (s study) gryphons() error {
	const ess, iterations = 1000, 40_000
	names := []string{"darwinlab", "plain", "expanded"}
	seconds, draws := make([][]float64, len(names)), make([][]float64, len(names))
	for seed := 1; seed <= s.replicates; seed++ {
		used, numbers, err := measureFit(0, 0, seed)
		if err != nil {
			return err
		}
		seconds[0], draws[0] = append(seconds[0], used), append(draws[0], numbers[2:]...)
		for k := 1; k < len(names); k++ {
			_, numbers, err := measure(s.rscript, "bench/pedigree/gryphons.R", fieldData(""), names[k], strconv.Itoa(iterations), strconv.Itoa(seed))
			if err != nil {
				return err
			}
			reached := sfpl.Diagnose([][]float64{numbers[1:]}).ESSBulk
			seconds[k], draws[k] = append(seconds[k], numbers[0]*ess/reached), append(draws[k], numbers[1:]...)
		}
	}
	fmt.Println("| Sampler | h² | 95% interval | CPU seconds | Times ours |\n|---|---|---|---|---|")
	for k, name := range []string{"darwinlab", "MCMCglmm", "MCMCglmm, parameter-expanded"} {
		slices.Sort(draws[k])
		q := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, draws[k], nil) }
		fmt.Printf("| %s | %.3f | %.3f to %.3f | %.2f | %.0f |\n", name, q(0.5), q(0.025), q(0.975), median(seconds[k]), median(seconds[k])/median(seconds[0]))
	}
	return nil
}

// scaling makes a randomly mating population ten times as large, and ten times as long.
func (s study) scaling() error {
	fmt.Println("| Adults | Years | Animals | CPU seconds | Times the first | Memory, MB | Times the first |\n|---|---|---|---|---|---|---|")
	var first [2]float64
	for k, shape := range [][2]int{{150, 30}, {1500, 30}, {150, 300}} {
		var seconds, megabytes, animals []float64
		for seed := 1; seed <= s.replicates; seed++ {
			used, numbers, err := measureFit(shape[0], shape[1], seed)
			if err != nil {
				return err
			}
			seconds, megabytes, animals = append(seconds, used), append(megabytes, numbers[0]), append(animals, numbers[1])
		}
		if k == 0 {
			first = [2]float64{median(seconds), median(megabytes)}
		}
		fmt.Printf("| %d | %d | %.0f | %.1f | %.1f | %.0f | %.1f |\n", shape[0], shape[1], median(animals),
			median(seconds), median(seconds)/first[0], median(megabytes), median(megabytes)/first[1])
	}
	return nil
}

// coverage counts the 90% intervals that hold the truth, in worlds under selection.
func (s study) coverage() error {
	worlds := 20 * s.replicates
	var heritability, trend int
	for seed := range worlds {
		w := individuals.Songbirds()
		w.Size, w.Years, w.Seed = 150, 20, uint64(seed)
		w.Heritability, w.Permanent = []float64{0.1, 0.3, 0.5}[seed%3], 0.15
		w.OneSex, w.Sampled, w.Lag = seed%2 == 1, []float64{1, 0.7}[seed/2%2], float64(seed%5)
		history, err := individuals.Simulate(context.Background(), w)
		if err != nil {
			return err
		}
		r, err := fitHistory(history, pedigree.Options{ESS: 200})
		if err != nil {
			return err
		}
		if h := r.Heritability; h.Lower < w.Heritability && w.Heritability < h.Upper {
			heritability++
		}
		if slope := trueSlope(history); r.Trend.Slope.Lower < slope && slope < r.Trend.Slope.Upper {
			trend++
		}
	}
	fmt.Printf("Of %d intervals, %d hold the true h², and %d the true trend.\n", worlds, heritability, trend)
	return nil
}

// trueSlope is that of the yearly mean breeding value of the animals that were measured.
func trueSlope(history *individuals.Study) float64 {
	measured := slices.DeleteFunc(slices.Clone(history.Records), func(r individuals.Record) bool { return math.IsNaN(r.Trait) })
	counts := map[int]float64{}
	for _, r := range measured {
		counts[r.Year]++
	}
	var years, values, weights []float64
	for _, r := range measured {
		years, values, weights = append(years, float64(r.Year)), append(values, r.BreedingValue), append(weights, 1/counts[r.Year])
	}
	_, slope := stat.LinearRegression(years, values, weights, false)
	return slope
}

func fitHistory(history *individuals.Study, o pedigree.Options) (*pedigree.Result, error) {
	set := data.Simulated(history, "day")
	return fit(&data.Table{Frame: set.Frame}, set.Columns, o)
}

func fitGryphons(o pedigree.Options) (*pedigree.Result, error) {
	parents, err := data.ReadTable(fieldData("gryphon-pedigree.csv"), data.Format{})
	if err != nil {
		return nil, err
	}
	records, err := data.ReadTable(fieldData("gryphons.csv"), data.Format{})
	if err != nil {
		return nil, err
	}
	return fit(records, data.Columns{Traits: []string{"birth_weight"}, Pedigree: parents}, o)
}

func fit(t *data.Table, c data.Columns, o pedigree.Options) (*pedigree.Result, error) {
	p, records, err := t.Relatives(c)
	if err != nil {
		return nil, err
	}
	return pedigree.Fit(context.Background(), p, records[0], o)
}

// fitOnce fits a simulated population, or the gryphons for a size of 0. It prints
// the megabytes that the process took from the system, the animals, and the draws of h².
func fitOnce(job string) (err error) {
	w := individuals.Songbirds()
	w.Permanent, w.Warming = 0.15, 0
	if _, err := fmt.Sscan(job, &w.Size, &w.Years, &w.Seed); err != nil {
		return err
	}
	var r *pedigree.Result
	var history *individuals.Study
	o := pedigree.Options{Seed: w.Seed, Workers: 1}
	if w.Size == 0 {
		r, err = fitGryphons(o)
	} else if history, err = individuals.Simulate(context.Background(), w); err == nil {
		r, err = fitHistory(history, o)
	}
	if err != nil {
		return err
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(os.Stderr, job, warning)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Println(float64(memory.Sys)/1e6, len(r.BreedingValues))
	for _, h2 := range slices.Concat(r.Heritability.Draws...) {
		fmt.Println(h2)
	}
	return nil
}
