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

// The worlds in this file are simulated apart from darwinfit.

// breed takes one step of Ricker's model with Poisson births.
func breed(animals, capacity float64, rng *rand.Rand) float64 {
	const r, noise = 0.4, 0.15
	if animals == 0 {
		return 0
	}
	return distuv.Poisson{Lambda: animals * math.Exp(r*(1-animals/capacity)+noise*rng.NormFloat64()), Src: rng}.Rand()
}

const steadyYears = 25

// steadySeries returns the counts of a population that has not died out.
func steadySeries(capacity float64, rng *rand.Rand) (series darwinfit.Series) {
	for series.Time == nil || series.Density[steadyYears-1] == 0 {
		series = darwinfit.Series{}
		for year, animals := 0, capacity; year < steadyYears; year++ {
			animals = breed(animals, capacity, rng)
			series.Time, series.Density = append(series.Time, float64(year)), append(series.Density, animals)
		}
	}
	return series
}

// steady sets the stated risk of dying out beside the true one, after 25 steady years.
func (s study) steady() error {
	const futures = 200
	fmt.Println("| Capacity | Years ahead | Median stated risk | Mean stated risk | Share that die out |\n|---|---|---|---|---|")
	for _, c := range []struct {
		capacity float64
		ahead    int
	}{{1000, 100}, {400, 100}, {60, 100}, {8, horizon}} {
		stated, actual := make([]float64, s.replicates), make([]float64, s.replicates)
		_, err := each(s.replicates, func(i int) (bool, error) {
			rng := rand.New(rand.NewPCG(uint64(i), 3))
			series := steadySeries(c.capacity, rng)
			for range futures {
				animals := series.Density[steadyYears-1]
				for range c.ahead {
					animals = breed(animals, c.capacity, rng)
				}
				actual[i] += one(animals == 0) / futures
			}
			fit, err := darwinfit.Fit(context.Background(), series, s.seeded(i))
			if err != nil {
				return false, err
			}
			forecast, err := fit.Forecast(c.ahead)
			if err == nil {
				stated[i] = forecast.Fans[0].Extinct[c.ahead-1]
			}
			return true, err
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %g | %d | %.3f | %.3f | %.3f |\n", c.capacity, c.ahead, median(stated), stat.Mean(stated, nil), stat.Mean(actual, nil))
	}
	return nil
}

// stocks fits Ricker stocks that a rising catch has fished down for 40 years. Each is
// surveyed in the unit of the catch, or by an index.
func (s study) stocks() error {
	const years, capacity, noise, surveyError = 40, 10_000, 0.05, 0.1
	fmt.Println("| r | Index | Median capacity over the truth | Intervals that hold it | Median yield over the truth | Intervals that hold it |\n|---|---|---|---|---|---|")
	for _, c := range []struct{ r, catchability float64 }{{0.2, 1}, {0.5, 1}, {0.2, 1e-4}, {0.5, 1e-4}} {
		r := c.r
		inside, yields, yieldInside := make([]float64, s.replicates), make([]float64, s.replicates), make([]float64, s.replicates)
		var yield float64
		for escaped := 1.0; escaped < capacity; escaped++ {
			yield = max(yield, escaped*math.Expm1(r*(1-escaped/capacity)))
		}
		ratios, err := each(s.replicates, func(i int) (float64, error) {
			rng := rand.New(rand.NewPCG(uint64(i), 4))
			var series darwinfit.Series
			stock := float64(capacity)
			for year := range years {
				catch := min(1.3*r*capacity/4*float64(year)/years, stock/2)
				series.Time, series.Removals = append(series.Time, float64(year)), append(series.Removals, catch)
				series.Density = append(series.Density, c.catchability*stock*math.Exp(surveyError*rng.NormFloat64()))
				stock -= catch
				stock *= math.Exp(r*(1-stock/capacity) + noise*rng.NormFloat64())
			}
			fit, err := darwinfit.Fit(context.Background(), series, s.seeded(i))
			if err != nil {
				return 0, err
			}
			findings, err := fit.Findings()
			if err != nil {
				return 0, err
			}
			q, _ := findings.Quantity("capacity", "density")
			inside[i] = one(holds(q.Estimate, c.catchability*capacity))
			msy, _ := findings.Quantity("msy", "density")
			yields[i], yieldInside[i] = msy.Median/yield, one(holds(msy.Estimate, yield))
			return q.Median / c.catchability / capacity, nil
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %g | %v | %.2f | %.0f%% | %.2f | %.0f%% |\n", r, c.catchability != 1, median(ratios), 100*stat.Mean(inside, nil), median(yields), 100*stat.Mean(yieldInside, nil))
	}
	return nil
}

// seasons scores forecasts of two years of months that have no seasons, with and without the check for them.
func (s study) seasons() error {
	const months, ahead = 60, 24
	scores, err := each(s.replicates, func(i int) (scores [2]float64, err error) {
		rng := rand.New(rand.NewPCG(uint64(i), 5))
		var series darwinfit.Series
		for k, y := 0, 0.0; k < months+ahead; k++ {
			y = 0.8*y + 0.1*rng.NormFloat64()
			series.Time, series.Density = append(series.Time, 2000+float64(k)/12), append(series.Density, 500*math.Exp(y+0.1*rng.NormFloat64()))
		}
		for j, seasons := range []darwinfit.Seasons{darwinfit.AutoSeasons, darwinfit.NoSeasons} {
			o := s.seeded(i)
			o.Seasons = seasons
			fit, err := darwinfit.Fit(context.Background(), darwinfit.Series{Time: series.Time[:months], Density: series.Density[:months]}, o)
			if err != nil {
				return scores, err
			}
			forecast, err := fit.Forecast(ahead)
			if err != nil {
				return scores, err
			}
			for k, e := range forecast.Fans[0].Estimates {
				scores[j] += intervalScore(math.Log(e.Lower), math.Log(e.Upper), math.Log(series.Density[months+k]))
			}
		}
		return scores, nil
	})
	var ratios []float64
	for _, pair := range scores {
		ratios = append(ratios, pair[0]/pair[1])
	}
	if err == nil {
		fmt.Printf("With the check for seasons, the mean score is %.3f of that without.\n", stat.Mean(ratios, nil))
	}
	return err
}

func median(values []float64) float64 {
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}
