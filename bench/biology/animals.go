package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// population follows Ricker's model with Poisson births. Its log growth falls by
// decline each year. It shares no code with the simulator of darwinfit.
type population struct {
	r, capacity, noise, decline float64
	rng                         *rand.Rand
}

// past is the number of years that are counted.
const past = 25

func (p population) poisson(mean float64) float64 {
	if mean == 0 {
		return 0
	}
	return distuv.Poisson{Lambda: mean, Src: p.rng}.Rand()
}

func (p population) next(animals float64, year int) float64 {
	return p.poisson(animals * math.Exp(p.r*(1-animals/p.capacity)-p.decline*float64(year)+p.noise*p.rng.NormFloat64()))
}

// survey returns the counts, and the animals at the last.
func (p population) survey(count func(population, float64) float64) (s darwinfit.Series, animals float64) {
	animals = math.Round(p.capacity)
	for year := range past {
		animals = p.next(animals, year)
		s.Time, s.Density = append(s.Time, float64(year)), append(s.Density, count(p, animals))
	}
	return s, animals
}

// risk returns the share of many futures in which the animals die out.
func (p population) risk(animals float64, years int) (share float64) {
	const futures = 400
	for range futures {
		left := animals
		for year := range years {
			left = p.next(left, past+year)
		}
		if left == 0 {
			share += 1.0 / futures
		}
	}
	return share
}

// trial is one row of the study of extinction.
type trial struct {
	counts    string
	count     func(population, float64) float64
	declining bool
	// known fits Ricker's model in a stable environment, in place of the default.
	known bool
}

// extinction prints stated ten-year risks beside the share that die out.
func extinction(s study) {
	exact := func(_ population, animals float64) float64 { return animals }
	half := func(p population, animals float64) float64 {
		return distuv.Binomial{N: animals, P: 0.5, Src: p.rng}.Rand()
	}
	edges := []float64{0, 0.1, 0.3, 2}
	fmt.Println("| Counts | Truth | Fit | All | Stated below 0.1 | 0.1 to 0.3 | Above 0.3 |\n|---|---|---|---|---|---|---|")
	for _, t := range []trial{
		{"exact", exact, false, false}, {"exact", exact, false, true}, {"exact", exact, true, false},
		{"Poisson", population.poisson, false, false}, {"Poisson", population.poisson, false, true}, {"Poisson", population.poisson, true, false},
		{"half are seen", half, false, false},
	} {
		pairs := replicate(s, t.statedAndTrue)
		fmt.Printf("| %s | %s | %s | %s |", t.counts, map[bool]string{false: "steady", true: "declining"}[t.declining],
			map[bool]string{false: "default", true: "stable Ricker"}[t.known], calibration(pairs, 0, 2))
		for i := range len(edges) - 1 {
			fmt.Printf(" %s |", calibration(pairs, edges[i], edges[i+1]))
		}
		fmt.Println()
	}
	fmt.Println()
}

// statedAndTrue draws populations until one's last count is from 5 to 20, and returns its risks.
func (t trial) statedAndTrue(rng *rand.Rand) ([2]float64, error) {
	const ahead = 10
	for {
		p := population{between(rng, 0, 0.5), between(rng, 5, 20), between(rng, 0.05, 0.5), 0, rng}
		if t.declining {
			p.capacity, p.decline = 3*p.capacity, between(rng, 0, 0.02)
		}
		series, animals := p.survey(t.count)
		if last := series.Density[past-1]; last < 5 || last > 20 {
			continue
		}
		o := options("", rng)
		if t.known {
			o.Fitness, o.Environment = "ricker", darwinfit.StableEnvironment
		}
		fit, err := darwinfit.Fit(context.Background(), series, o)
		if err != nil {
			return [2]float64{}, err
		}
		forecast, err := fit.Forecast(ahead)
		if err != nil {
			return [2]float64{}, err
		}
		return [2]float64{forecast.Fans[0].Extinct[ahead-1], p.risk(animals, ahead)}, nil
	}
}

// calibration writes the mean stated and true risks, the standard error of their
// difference, and the number of series, for those whose stated risk is in a range.
func calibration(pairs [][2]float64, low, high float64) string {
	var stated, truth, gaps []float64
	for _, p := range pairs {
		if low <= p[0] && p[0] < high {
			stated, truth, gaps = append(stated, p[0]), append(truth, p[1]), append(gaps, p[0]-p[1])
		}
	}
	if len(gaps) < 2 {
		return "too few"
	}
	return fmt.Sprintf("%.2f, %.2f ± %.2f (%d)", stat.Mean(stated, nil), stat.Mean(truth, nil), stat.StdDev(gaps, nil)/math.Sqrt(float64(len(gaps))), len(gaps))
}

// filterError prints the fast likelihood's error against the particle filter's,
// for Poisson counts that end above zero.
func filterError(s study) {
	noises := []float64{0.1, 0.3, 0.6}
	fmt.Printf("| Capacity | Noise %g | Noise %g | Noise %g |\n|---|---|---|---|\n", noises[0], noises[1], noises[2])
	for _, capacity := range []float64{3, 10, 30, 300} {
		fmt.Printf("| %g |", capacity)
		for _, noise := range noises {
			checks := replicate(s, func(rng *rand.Rand) (darwinfit.FilterCheck, error) {
				for {
					series, _ := population{0.5, capacity, noise, 0, rng}.survey(population.poisson)
					if series.Density[len(series.Density)-1] == 0 {
						continue
					}
					fit, err := darwinfit.Fit(context.Background(), series, options("ricker", rng))
					if err != nil {
						return darwinfit.FilterCheck{}, err
					}
					return fit.CheckFilter()
				}
			})
			var spreads, offsets []float64
			for _, c := range checks {
				if !math.IsNaN(c.Spread) {
					spreads, offsets = append(spreads, c.Spread), append(offsets, c.Offset)
				}
			}
			warned := slices.DeleteFunc(checks, func(c darwinfit.FilterCheck) bool { return c.Warning == "" })
			fmt.Printf(" %s; %s; %d of %d |", meanWithError(spreads), meanWithError(offsets), len(warned), s.replicates)
		}
		fmt.Println()
	}
}

func meanWithError(x []float64) string {
	mean, sd := stat.MeanStdDev(x, nil)
	return fmt.Sprintf("%.2f ± %.2f", mean, stat.StdErr(sd, float64(len(x))))
}
