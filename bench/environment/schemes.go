package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// A scheme holds counts by site and year, with NaN where nobody went.
type scheme struct {
	counts [][]float64
	// trend is the percent change a year of the expected total.
	trend float64
}

// newScheme makes a log-linear world with no density dependence. Each site has a
// level, a slope and a wandering of its own, and all share the years' luck.
func newScheme(sites, years int, rng *rand.Rand) (s scheme) {
	slope, luck, totals := 0.12*(rng.Float64()-0.5), make([]float64, years), make([]float64, years)
	for year := range luck {
		luck[year] = 0.1 * rng.NormFloat64()
	}
	for range sites {
		level, own, wandering := math.Log(20)+0.8*rng.NormFloat64(), slope+0.02*rng.NormFloat64(), 0.2*rng.NormFloat64()
		counts := make([]float64, years)
		for year := range counts {
			wandering = 0.5*wandering + 0.17*rng.NormFloat64()
			expected := math.Exp(level + own*float64(year-years/2) + luck[year] + wandering)
			totals[year] += expected
			if counts[year] = (distuv.Poisson{Lambda: expected, Src: rng}).Rand(); rng.IntN(3) == 0 {
				counts[year] = math.NaN()
			}
		}
		s.counts = append(s.counts, counts)
	}
	s.trend = percentTrend(totals)
	return s
}

func percentTrend(totals []float64) float64 {
	logs := make([]float64, len(totals))
	for year, total := range totals {
		logs[year] = math.Log(total)
	}
	_, slope := stat.LinearRegression(floats.Span(make([]float64, len(logs)), 1, float64(len(logs))), logs, nil, false)
	return 100 * math.Expm1(slope)
}

func (s scheme) series() (all darwinfit.Series) {
	for site, counts := range s.counts {
		for year, count := range counts {
			if !math.IsNaN(count) {
				all.Time, all.Density, all.Population = append(all.Time, float64(2000+year)), append(all.Density, count), append(all.Population, fmt.Sprint(site))
			}
		}
	}
	return all
}

// regression returns the trend of a Poisson regression on site and year, by
// iterative proportional fitting. It leaves one site out, unless that is -1.
func (s scheme) regression(without int) float64 {
	effects := make([]float64, len(s.counts[0]))
	floats.AddConst(1, effects)
	for range 30 {
		seen, expected := make([]float64, len(effects)), make([]float64, len(effects))
		for site, counts := range s.counts {
			var sum, exposure float64
			for year, count := range counts {
				if !math.IsNaN(count) {
					sum, exposure = sum+count, exposure+effects[year]
				}
			}
			for year, count := range counts {
				if !math.IsNaN(count) && site != without {
					seen[year], expected[year] = seen[year]+count, expected[year]+sum/exposure
				}
			}
		}
		floats.DivTo(effects, seen, expected)
	}
	return percentTrend(effects)
}

// robust returns the regression's 90% interval, from the jackknife over sites.
func (s scheme) robust() darwinfit.Estimate {
	trends := make([]float64, len(s.counts))
	for site := range trends {
		trends[site] = s.regression(site)
	}
	centre, half := s.regression(-1), 1.645*math.Sqrt(float64(len(trends)-1)*stat.PopVariance(trends, nil))
	return darwinfit.Estimate{Median: centre, Lower: centre - half, Upper: centre + half}
}

func (s study) trendOf(world scheme, seed int) (darwinfit.Estimate, error) {
	fit, err := darwinfit.Fit(context.Background(), world.series(), s.seeded(seed))
	if err != nil {
		return darwinfit.Estimate{}, err
	}
	findings, err := fit.Findings()
	if err != nil {
		return darwinfit.Estimate{}, err
	}
	q, _ := findings.Quantity("percent_per_step", "density")
	return q.Estimate, nil
}

// schemes sets the trend of 50 sites by 15 years against a regression's.
func (s study) schemes() error {
	const sites, years = 50, 15
	ours, theirs, misses := make([]float64, s.replicates), make([]float64, s.replicates), make([]float64, s.replicates)
	widths, err := each(s.replicates, func(i int) (float64, error) {
		world := newScheme(sites, years, rand.New(rand.NewPCG(uint64(i), 6)))
		e, err := s.trendOf(world, i)
		peer := world.robust()
		ours[i], theirs[i], misses[i] = one(holds(e, world.trend)), one(holds(peer, world.trend)), (e.Median-world.trend)*math.Copysign(1, world.trend)
		return (e.Upper - e.Lower) / (peer.Upper - peer.Lower), err
	})
	if err == nil {
		fmt.Printf("The interval holds the trend in %.0f%% of %d schemes, and the regression's in %.0f%%. It is %.2f times as wide. The trend's size is off by %+.2f points on average.\n",
			100*stat.Mean(ours, nil), s.replicates, 100*stat.Mean(theirs, nil), median(widths), stat.Mean(misses, nil))
	}
	return err
}

// growth times a scheme of 30 years at two sizes.
func (s study) growth() error {
	for _, sites := range []int{100, 1000} {
		world, start := newScheme(sites, 30, rand.New(rand.NewPCG(1, 7))), time.Now()
		e, err := s.trendOf(world, 1)
		if err != nil {
			return err
		}
		fmt.Printf("%d sites take %.1f s, and give %.2f for a trend of %.2f.\n", sites, time.Since(start).Seconds(), e, world.trend)
	}
	return nil
}
