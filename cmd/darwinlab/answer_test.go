package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// counts returns a table of one count at each time.
func counts(header string, n int, row func(k int, noise float64) (time string, count float64), seed uint64) string {
	rng, table := rand.New(rand.NewPCG(seed, 3)), header+",count\n"
	for k := range n {
		time, count := row(k, math.Exp(0.1*rng.NormFloat64()))
		table += fmt.Sprintf("%s,%.4g\n", time, count)
	}
	return table
}

func wantPatterns(t *testing.T, printed string, patterns map[string]bool) {
	t.Helper()
	for pattern, wanted := range patterns {
		if regexp.MustCompile(strings.ReplaceAll(pattern, " ", `\s+`)).MatchString(printed) != wanted {
			t.Errorf("%q should match %v in\n%s", pattern, wanted, printed)
		}
	}
}

func TestYearlyMeansOfBisonGiveNoLagAndNoPlasticity(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws a whole report")
	}
	folder := t.TempDir()
	wantPatterns(t, succeed(t, "", "fit --example bison --draws 400 --figures svg --out", folder), map[string]bool{
		`weight_lb lag the data cannot tell`: true, `\noptimum\[weight_lb\] the data cannot tell`: true, `\nb0 the data cannot tell`: true,
		`Mean weight_lb rose by`: true, `cannot tell whether the trait's change is evolution`: true, `change_by_plasticity|plasticity\[`: false,
	})
	files := contentsOf(t, folder)
	if files["lag.svg"] != "" || strings.Contains(files["posteriors.svg"], ">b0<") || !strings.Contains(files["posteriors.svg"], ">c0<") {
		t.Error("what the data do not bound is drawn, or what they do is not")
	}
}

func TestMeansSayNothingOfTheOptimumsMovement(t *testing.T) {
	table := succeed(t, "", "simulate --trait mean_mass --length 30 --set start[density]=100 --set sd_process[density]=0.1 "+
		"--set sd_process[mean_mass]=0.1 --set plasticity[mean_mass,rain]=1 --set growth[rain]=0.2")
	answer, _, _ := strings.Cut(succeed(t, table, "fit - --trait mean_mass --covariate rain --draws 200"), "Darwinian model")
	wantPatterns(t, answer, map[string]bool{`Each unit of rain raises mean_mass by`: true, `optimal|Mean mean`: false, `estimated at \d\d+\.`: false})
}

func TestACollapsedPopulationHasNoCapacityInWords(t *testing.T) {
	table := counts("year", 30, func(k int, noise float64) (string, float64) {
		return fmt.Sprint(1990 + k), 1e5 * math.Exp(-0.25*float64(k)) * noise
	}, 1)
	wantPatterns(t, succeed(t, table, "fit - --draws 400 --environment stable --fix b0=0.78"), map[string]bool{
		`capacity none it shrinks at any density`: true, `count fell by 2\d`: true, `∞| 0 to 0 `: false,
	})
	printed := succeed(t, table, "fit - --draws 400")
	wantPatterns(t, printed, map[string]bool{`shrinks at any density|cannot tell what the carrying capacity is`: true, `latest carrying capacity`: false})
	checkWords(t, printed)
}

func TestMonthsAreWrittenAsMonths(t *testing.T) {
	table := counts("date", 38, func(k int, noise float64) (string, float64) {
		return fmt.Sprintf("%d-%02d-15", 2000+k/12, 1+k%12), 500 * math.Exp(0.02*float64(k)) * noise
	}, 1)
	wantPatterns(t, succeed(t, table, "fit - --draws 400 --forecast 2"), map[string]bool{
		`From 2000-01 to 2003-02, the trend line of count rose by [^)]*\) a month`: true, `\n2003-03 `: true, `20\d\d\.\d|0\.0833`: false,
	})
}

func TestSitesFollowTheAnswerInATableOfTheirOwn(t *testing.T) {
	if testing.Short() {
		t.Skip("it fits 55 sites")
	}
	table := succeed(t, "", "simulate --populations 55 --length 8 --set sd_site[c0]=1 --set sd_process[density]=0.1 --set start[density]=100")
	printed := succeed(t, table, "fit - --population population --fitness ricker --environment stable --draws 200")
	shared, sites, _ := strings.Cut(printed, "Each site's own parameters")
	wantPatterns(t, shared, map[string]bool{`summed over 55 populations`: true, `\nsd_site\[K\]`: true, `@`: false})
	if rows := regexp.MustCompile(`(?m)^\d+ +[\d.]+ \([\d.]+ to [\d.]+\)$`).FindAllString(sites, -1); len(rows) != 55 {
		t.Errorf("%d of the 55 sites have a row in\n%s", len(rows), sites)
	}
	table = succeed(t, "", "simulate --populations 3 --length 12 --set sd_process[density]=0.1 --set start[density]=100")
	wantPatterns(t, succeed(t, table, "fit - --population population --hidden-trait --environment stable --pooling complete --draws 200"),
		map[string]bool{`\npopulation start\[hidden\]\n`: true, `\nstart\[`: false})
}

// A founded population starts far below its capacity, and that is no slip of the pen.
func TestAFirstValueThatIsOnlyLowIsNotCalledMistyped(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many fits")
	}
	const worlds, byChance = 20, 2 // At a true rate of 1%, three or more have a chance of 0.001.
	doubted := 0
	for seed := range worlds {
		table := succeed(t, "", "simulate --fitness ricker --length 25 --set r=0.9 --set K=1000 --set start[density]=30 "+
			"--set sd_process[density]=0.1 --set sd_observation[density]=0.05 --seed", fmt.Sprint(seed))
		if strings.Contains(succeed(t, table, "fit - --fitness ricker --environment stable --draws 100"), "mistyped") {
			doubted++
		}
	}
	if doubted > byChance {
		t.Errorf("%d of %d first values are doubted", doubted, worlds)
	}
	for odd, wanted := range []bool{true, false} {
		table := counts("year", 25, func(k int, noise float64) (string, float64) {
			if k == odd {
				noise /= 10
			}
			return fmt.Sprint(1990 + k), 1000 * noise
		}, 1)
		wantPatterns(t, succeed(t, table, "fit - --draws 200"), map[string]bool{"mistyped": wanted})
	}
}

func TestAtMostAQuarterOfRealSeriesGetAWarning(t *testing.T) {
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if testing.Short() || folder == "" {
		t.Skip("it fits 52 series from DARWINLAB_REFERENCE_DATA")
	}
	_, stderr, _ := darwinlab(t.Context(), "", "fit --each ID --density Pop_mean --trait Trait_mean --trait-se Trait_SE",
		filepath.Join(folder, "field-data", "vertebrate-climate.csv"))
	var warned int
	_, summary, _ := strings.Cut(stderr, "Fitted ")
	if _, err := fmt.Sscanf(summary, "52 of 52 series, %d with", &warned); err != nil || warned > 13 {
		t.Errorf("got %s", stderr)
	}
	t.Log(summary)
}

func TestClassesWithoutATraitAreSaved(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws a whole report")
	}
	folder := t.TempDir()
	succeed(t, "", "fit ../../data/sets/trout-by-size.csv --class class --draws 200 --out", folder)
	wantFiles(t, folder, "life_cycle.png", "findings.csv", "report.html")
}
