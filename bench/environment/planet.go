package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// horizon is the number of years held out.
const horizon = 10

// skill is that of one series' forecast.
type skill struct {
	ratio       float64 // of the interval score to a random walk's
	early, late float64 // coverage in the two halves of the horizon
}

// planet forecasts the last ten years of each Living Planet series. The odd
// rows of the table tuned the priors, and the even rows were held out.
func (s study) planet() error {
	frame, err := fieldData("living-planet.csv")
	if err != nil {
		return err
	}
	runs := longestRuns(frame)
	fmt.Println("| Series | Number | Score | Geometric mean | Without the 3 worst | Coverage in years 1–5 | In years 6–10 |\n|---|---|---|---|---|---|---|")
	var all []skill
	for half, name := range []string{"Tuning half", "Held-out half"} {
		skills, err := each((len(runs)+1-half)/2, func(i int) (skill, error) { return s.forecastLastYears(runs[2*i+half], 2*i+half) })
		if err != nil {
			return err
		}
		if printSkills(name, skills); s.tuningOnly {
			return nil
		}
		all = append(all, skills...)
	}
	printSkills("All", all)
	return nil
}

// longestRuns returns each row's longest unbroken run of positive values.
func longestRuns(frame dataframe.DataFrame) []darwinfit.Series {
	longest, current := make([]darwinfit.Series, frame.Nrow()), make([]darwinfit.Series, frame.Nrow())
	for _, name := range frame.Names() {
		year, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		for row, value := range frame.Col(name).Float() {
			run := &current[row]
			if !(value > 0) {
				*run = darwinfit.Series{}
				continue
			}
			if run.Time, run.Density = append(run.Time, float64(year)), append(run.Density, value); len(run.Time) > len(longest[row].Time) {
				longest[row] = *run
			}
		}
	}
	return longest
}

func (s study) forecastLastYears(run darwinfit.Series, row int) (skill, error) {
	n := len(run.Time) - horizon
	fit, err := darwinfit.Fit(context.Background(), darwinfit.Series{Time: run.Time[:n], Density: run.Density[:n]}, s.seeded(row))
	if err != nil {
		return skill{}, fmt.Errorf("row %d: %w", row+1, err)
	}
	forecast, err := fit.Forecast(horizon)
	if err != nil {
		return skill{}, fmt.Errorf("row %d: %w", row+1, err)
	}
	var variance, ours, walk float64
	for k := 1; k < n; k++ {
		variance += math.Pow(math.Log(run.Density[k]/run.Density[k-1]), 2) / float64(n-1)
	}
	var inside []float64
	for k, e := range forecast.Fans[0].Estimates {
		last, truth := math.Log(run.Density[n-1]), math.Log(run.Density[n+k])
		reach := distuv.UnitNormal.Quantile(0.95) * math.Sqrt(variance*float64(k+1))
		// A whole count of 0 has no logarithm, and is scored as half an animal.
		if e.Lower == 0 {
			e.Lower, e.Upper = min(0.5, slices.Min(run.Density[:n])/2), max(e.Upper, 0.5)
		}
		ours, walk = ours+intervalScore(math.Log(e.Lower), math.Log(e.Upper), truth), walk+intervalScore(last-reach, last+reach, truth)
		inside = append(inside, one(holds(e, run.Density[n+k])))
	}
	result := skill{ours / walk, stat.Mean(inside[:horizon/2], nil), stat.Mean(inside[horizon/2:], nil)}
	log.Printf("row %3d: %2d years, %8d evaluations, score %.3f, coverage %.1f and %.1f", row+1, n, fit.Evaluations, result.ratio, result.early, result.late)
	return result, nil
}

// intervalScore is the width of a 90% interval, plus 2/0.1 times the distance by
// which it misses (Gneiting and Raftery 2007).
func intervalScore(lower, upper, truth float64) float64 {
	return upper - lower + 20*max(lower-truth, truth-upper, 0)
}

func printSkills(name string, skills []skill) {
	var ratios, early, late []float64
	for _, s := range skills {
		ratios, early, late = append(ratios, s.ratio), append(early, s.early), append(late, s.late)
	}
	slices.Sort(ratios)
	mean, sd := stat.MeanStdDev(ratios, nil)
	fmt.Printf("| %s | %d | %.3f ± %.3f | %.3f | %.3f | %.3f | %.3f |\n", name, len(skills), mean, stat.StdErr(sd, float64(len(ratios))),
		stat.GeometricMean(ratios, nil), stat.Mean(ratios[:len(ratios)-3], nil), stat.Mean(early, nil), stat.Mean(late, nil))
}
