package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// quickstart counts how often the intervals hold the truth of the first notebook.
func (s study) quickstart() error {
	truth := map[string]float64{"b0": 3, "c0": 0.002, "w[size]": 5, "kappa[size]": 0.1, "optimum[size]": 20, "sigma[size]": 4,
		"sd_process[density]": 0.25, "sd_process[size]": 0.2, "sd_observation[density]": 0.1, "sd_observation[size]": 0.1}
	values := maps.Clone(truth)
	values["start[density]"], values["start[size]"] = 20, 14
	fits, err := each(s.replicates, func(i int) (*darwinfit.Result, error) {
		sim, err := darwinfit.NewSimulation([]string{"size"}, values)
		if err != nil {
			return nil, err
		}
		sim.Length, sim.Seed = 60, uint64(i+1)
		e, err := darwinfit.Simulate(context.Background(), sim)
		if err != nil {
			return nil, err
		}
		o := s.seeded(i)
		o.Fixed = map[string]float64{"u[size]": 20}
		return darwinfit.Fit(context.Background(), e.Series, o)
	})
	if err != nil {
		return err
	}
	fmt.Println("| Parameter | Truth | Mean estimate | Intervals that hold the truth |\n|---|---|---|---|")
	var shares []float64
	for _, name := range slices.Sorted(maps.Keys(truth)) {
		var inside, medians []float64
		for _, fit := range fits {
			p, _ := fit.Parameter(name)
			inside, medians = append(inside, one(holds(p.Estimate, truth[name]))), append(medians, p.Median)
		}
		shares = append(shares, stat.Mean(inside, nil))
		fmt.Printf("| %s | %g | %.3g | %.0f%% |\n", name, truth[name], stat.Mean(medians, nil), 100*stat.Mean(inside, nil))
	}
	fmt.Printf("| all | | | %.0f%% |\n", 100*stat.Mean(shares, nil))
	return nil
}

// decline is a population that shrinks by 4% a year, because its capacity does
// or because nothing regulates it. It is simulated apart from darwinfit.
type decline struct {
	name       string
	regulation float64 // the rate at which ln density returns to the falling capacity
	trait      bool    // a trait that plays no part was measured too
}

const (
	declineRate, declineNoise, declineError = -0.04, 0.1, 0.05
	declineYears                            = 30
)

// step moves ln density from the given year to the next.
func (d decline) step(y float64, year int, rng *rand.Rand) float64 {
	return y + declineRate + d.regulation*(declineRate*float64(year)-y) + declineNoise*rng.NormFloat64()
}

// simulate returns a series, a threshold at 0.65 of its last count, and the true
// risk of a count below that within ten years.
func (d decline) simulate(rng *rand.Rand) (series darwinfit.Series, threshold, actual float64) {
	const start, futures = 2000, 1000
	count := func(y float64) float64 { return start * math.Exp(y+declineError*rng.NormFloat64()) }
	var y, trait float64
	var traits []float64
	for year := range declineYears {
		if year > 0 {
			y, trait = d.step(y, year-1, rng), trait/2+rng.NormFloat64()
		}
		series.Time, series.Density, traits = append(series.Time, float64(year)), append(series.Density, count(y)), append(traits, 50+trait)
	}
	if d.trait {
		series.Traits = []darwinfit.Trait{{Name: "T", Mean: traits}}
	}
	threshold = 0.65 * series.Density[declineYears-1]
	for range futures {
		for k, future := 0, y; k < horizon; k++ {
			if future = d.step(future, declineYears-1+k, rng); count(future) < threshold {
				actual += 1.0 / futures
				break
			}
		}
	}
	return series, threshold, actual
}

// risks returns the stated risk and the true one.
func (d decline) risks(o darwinfit.Options) (stated, actual float64, err error) {
	series, threshold, actual := d.simulate(rand.New(rand.NewPCG(o.Seed, 1)))
	fit, err := darwinfit.Fit(context.Background(), series, o)
	if err != nil {
		return 0, 0, err
	}
	forecast, err := fit.Forecast(horizon)
	if err != nil {
		return 0, 0, err
	}
	return forecast.Fans[0].ChanceBelow(threshold)[horizon-1], actual, nil
}

func declineKinds() []decline {
	return []decline{
		{"Unregulated, counts alone", 0, false}, {"Falling capacity, counts alone", 0.3, false},
		{"Unregulated, with a trait", 0, true}, {"Falling capacity, with a trait", 0.3, true},
	}
}

// declines sets the stated risk of crossing a threshold against the share that cross it.
func (s study) declines() error {
	fmt.Println("| Decline | Stated risk | Share that cross | Standard error of the gap |\n|---|---|---|---|")
	for _, d := range declineKinds() {
		actual := make([]float64, s.replicates)
		stated, err := each(s.replicates, func(i int) (stated float64, err error) {
			stated, actual[i], err = d.risks(s.seeded(i))
			return stated, err
		})
		if err != nil {
			return err
		}
		gaps := floats.SubTo(make([]float64, len(stated)), stated, actual)
		fmt.Printf("| %s | %.3f | %.3f | %.3f |\n", d.name, stat.Mean(stated, nil), stat.Mean(actual, nil), stat.StdErr(stat.StdDev(gaps, nil), float64(len(gaps))))
	}
	return nil
}
