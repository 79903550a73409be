package data_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

func TestAnIndexComparesTrendsWhoseStepsDiffer(t *testing.T) {
	trend := darwinfit.Trend{Category: "moderate increase", PerStep: darwinfit.Estimate{Median: 21},
		Path: darwinfit.Path{Time: []float64{2000, 2002}, Estimates: make([]darwinfit.Estimate, 2), Observed: make([]float64, 2)}}
	index := data.Index(trend)
	if step, yearly := index.Col("step").Float()[0], index.Col("percent_per_year").Float()[0]; step != 2 || math.Abs(yearly-10) > 1e-9 {
		t.Errorf("21%% in two years is %g%% a year, in steps of %g", yearly, step)
	}
}

func TestWeeklyDatesAreKnownToCountDays(t *testing.T) {
	for _, sum := range []bool{false, true} {
		s, err := data.ParseSeries(strings.NewReader("visit,count\n2018-01-01,5\n2018-01-08,6\n2018-01-15,7\n"), data.Format{}, data.Columns{Time: "visit", Sum: sum, Per: "day"})
		if err != nil || !s.InDays {
			t.Errorf("got %+v, %v", s, err)
		}
	}
}

func TestFatesThatAreYearsLateAreUnknown(t *testing.T) {
	// Of two animals, both may well have died.
	for animals, unknown := range map[int]bool{40: true, 2: false} {
		table := "year,lived\n"
		for i := range 5 * animals {
			year := i / animals
			table += fmt.Sprintf("%d,%t\n", 2000+year, year < 3 && i%2 == 0)
		}
		s, err := data.ParseSeries(strings.NewReader(table), data.Format{}, data.Columns{Individuals: true, Survived: "lived"})
		if err != nil || math.IsNaN(s.Survived[3]) != unknown || s.Survived[2] != float64(animals/2) {
			t.Errorf("with %d a year, the survivors are %v: %v", animals, s.Survived, err)
		}
	}
}
