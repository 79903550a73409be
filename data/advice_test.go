package data_test

import (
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
	s, err := data.ParseSeries(strings.NewReader("visit,count\n2018-01-01,5\n2018-01-08,6\n2018-01-15,7\n"), data.Format{}, data.Columns{Time: "visit"})
	if err != nil || !s.InDays {
		t.Errorf("got %+v, %v", s, err)
	}
}
