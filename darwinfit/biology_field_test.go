package darwinfit_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/sfpl"
)

func fieldTable(t *testing.T, name string, columns data.Columns) darwinfit.Series {
	t.Helper()
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	return orFatal(data.ReadSeries(filepath.Join(folder, "field-data", name), data.Format{}, columns))(t)
}

func TestWolvesLowerTheGrowthOfMoose(t *testing.T) {
	s := fieldTable(t, "isle-royale.csv", data.Columns{Time: "year", Wide: []string{"wolves", "moose"}, Species: "species"})
	p, _ := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 1000}))(t).Parameter("interaction[moose,wolves]")
	// An independent fit gave about −0.009.
	if t.Log(p.Estimate); p.Upper >= 0 || math.Abs(p.Median+0.009) > p.SE {
		t.Errorf("a wolf changes the moose's log growth by %v", p.Estimate)
	}
}

func TestBlowfliesPreferADelay(t *testing.T) {
	s := fieldTable(t, "blowflies.csv", data.Columns{Time: "day", Where: map[string][]string{"set": {"2"}}})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, err := darwinfit.Compare(ctx, s, darwinfit.Options{Draws: 400, Progress: func(p sfpl.Progress) {
		if p.Stage != "evidence" {
			cancel()
		}
	}})
	if c == nil {
		t.Fatal(err)
	}
	if t.Log(c); !slices.ContainsFunc(c.Rivals, func(r darwinfit.Rival) bool { return r.Name == "delayed" && r.Probability > 0.95 }) {
		t.Error("the delayed model is not the best")
	}
}

func TestHalibutUnderTwoHarvests(t *testing.T) {
	s := fieldTable(t, "halibut.csv", data.Columns{Density: "ssb", Removals: "land"})
	if r := quickly(t, s, "ricker"); !slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "same units") }) {
		t.Errorf("landings in other units than the stock give the warnings %q", r.Warnings)
	}
	// The landings are in millions of pounds, and the stock's numbers suit tonnes.
	floats.Scale(453.592, s.Removals)
	r := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: "ricker", Draws: 1000}))(t)
	years := []float64{1981, 1982, 1983, 1984, 1985}
	f := orFatal(r.ForecastUnder(5,
		darwinfit.Scenario{Name: "light", Time: years, Removals: slices.Repeat([]float64{10_000}, 5)},
		darwinfit.Scenario{Name: "heavy", Time: years, Removals: slices.Repeat([]float64{22_000}, 5)}))(t)
	if t.Log(f); !(f.Fans[1].Estimates[4].Median < f.Fans[0].Estimates[4].Lower) {
		t.Error("the harvests are not told apart")
	}
}

func TestEffortExplainsPortalsFirstYear(t *testing.T) {
	s := orFatal(data.KangarooRatsWithRain().Series())(t)
	s.Covariates = nil
	first := func() (darwinfit.Estimate, float64) {
		path := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 400}))(t).Paths[0]
		return path.Estimates[0], path.Estimates[1].Median
	}
	with, next := first()
	s.Effort = nil
	without, _ := first()
	if t.Log(with, next, without); with.Median < next || with.Median < 1.3*without.Median {
		t.Errorf("1977 is read as %v with effort and %v without, and 1978 as %g", with, without, next)
	}
}
