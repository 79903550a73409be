// Backtest fits and backtests every long series of vertebrate-series.csv on
// default settings, and prints the table in docs/accuracy.md. The environment
// variable DARWINLAB_REFERENCE_DATA names the folder that holds field-data.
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
	"runtime"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// longSeries is the least number of years with both a count and a trait.
const longSeries = 20

type study struct {
	id     string
	series darwinfit.Series

	rHat, ess   float64 // the worst over the parameters
	evaluations int
	warnings    []string // their codes
	skills      []darwinfit.Skill
}

func main() {
	seed := flag.Uint64("seed", 1, "seed of every fit")
	fitOnly := flag.Bool("fit-only", false, "check convergence, and skip the backtests")
	climate := flag.Bool("temperature", false, "read vertebrate-climate.csv, with its temperatures as a covariate")
	stable := flag.Bool("stable", false, "fit the paper's model, in a stable environment")
	tuning := flag.Bool("tuning", false, "leave out the held-out half of the series")
	draws := flag.Int("draws", 0, "draws of each fit")
	flag.Parse()
	log.SetFlags(0)
	studies, err := readStudies(os.Getenv("DARWINLAB_REFERENCE_DATA"), *climate)
	if err != nil {
		log.Fatal(err)
	}
	if *tuning {
		studies = half(studies, 0)
	}
	options := darwinfit.Options{Seed: *seed, Workers: 1, Draws: *draws}
	if *stable {
		options.Environment = darwinfit.StableEnvironment
	}
	err = parallel.For(len(studies), runtime.GOMAXPROCS(0), func(i int) error {
		return studies[i].run(options, *fitOnly)
	})
	if err != nil {
		log.Fatal(err)
	}
	summarise("All", studies)
	if !*tuning {
		summarise("Held-out half", half(studies, 1))
	}
}

// half returns every other study. The first half tuned the priors.
func half(studies []study, first int) (chosen []study) {
	for i := first; i < len(studies); i += 2 {
		chosen = append(chosen, studies[i])
	}
	return chosen
}

func readStudies(folder string, climate bool) ([]study, error) {
	if folder == "" {
		return nil, errors.New("set DARWINLAB_REFERENCE_DATA to the folder that holds field-data/vertebrate-series.csv")
	}
	file, covariates := "vertebrate-series.csv", []string(nil)
	if climate {
		file, covariates = "vertebrate-climate.csv", []string{"temperature"}
	}
	frame, err := data.Read(filepath.Join(folder, "field-data", file), data.Format{})
	if err != nil {
		return nil, err
	}
	var studies []study
	for _, id := range slices.Compact(slices.Sorted(slices.Values(frame.Col("ID").Records()))) {
		s, err := data.Series(frame, data.Columns{Time: "Year", Density: "Pop_mean", Covariates: covariates,
			Traits: []string{"Trait_mean"}, TraitSEs: []string{"Trait_SE"}, Where: map[string][]string{"ID": {id}}})
		if err != nil {
			return nil, err
		}
		complete := 0
		for row, count := range s.Density {
			if !math.IsNaN(count + s.Traits[0].Mean[row]) {
				complete++
			}
		}
		if complete >= longSeries {
			studies = append(studies, study{id: id, series: s})
		}
	}
	return studies, nil
}

func (s *study) run(o darwinfit.Options, fitOnly bool) error {
	fit, err := darwinfit.Fit(context.Background(), s.series, o)
	if err != nil {
		return fmt.Errorf("series %s: %w", s.id, err)
	}
	s.ess, s.evaluations = math.Inf(1), fit.Evaluations
	for _, p := range fit.Parameters {
		if !p.Fixed {
			s.rHat, s.ess = max(s.rHat, p.RHat), min(s.ess, p.ESSBulk)
		}
	}
	for _, c := range fit.Cautions {
		s.warnings = append(s.warnings, c.Code)
	}
	line := fmt.Sprintf("series %3s: R-hat %.4f, ESS %5.0f, %7d evaluations, warnings %v", s.id, s.rHat, s.ess, s.evaluations, s.warnings)
	if !fitOnly {
		h, err := darwinfit.Backtest(context.Background(), s.series, o)
		if err != nil {
			return fmt.Errorf("series %s: %w", s.id, err)
		}
		s.skills = h.Skills
		line += fmt.Sprintf(", relative errors %.2f and %.2f", h.Skills[0].RelativeError, h.Skills[1].RelativeError)
	}
	log.Print(line)
	return nil
}

func summarise(title string, studies []study) {
	rHat, ess, warned := 0.0, math.Inf(1), 0
	for _, s := range studies {
		warned += min(len(s.warnings), 1)
		rHat, ess = max(rHat, s.rHat), min(ess, s.ess)
	}
	fmt.Printf("\n%s, %d series: largest R-hat %.4f, smallest bulk ESS %.0f, %d with warnings\n", title, len(studies), rHat, ess, warned)
	if len(studies) == 0 || studies[0].skills == nil {
		return
	}
	fmt.Println("\n| Variable | Forecasts | Relative error | Without the best series | Series that beat the naive forecast | Inside the 90% interval |")
	fmt.Println("|---|---|---|---|---|---|")
	for c, name := range []string{"ln density", "trait"} {
		var logRatios []float64
		var forecasts, inside float64
		wins := 0
		for _, s := range studies {
			skill := s.skills[c]
			logRatios = append(logRatios, math.Log(skill.RelativeError))
			forecasts += float64(skill.Forecasts)
			inside += float64(skill.Forecasts) * skill.Coverage
			if skill.RelativeError < 1 {
				wins++
			}
		}
		slices.Sort(logRatios)
		fmt.Printf("| %s | %.0f | %.3f | %.3f | %d | %.1f%% |\n", name, forecasts, math.Exp(stat.Mean(logRatios, nil)),
			math.Exp(stat.Mean(logRatios[1:], nil)), wins, 100*inside/forecasts)
	}
}
