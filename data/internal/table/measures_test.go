package table

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

func warningsOf(t *testing.T, values []float64) string {
	cells, err := New(dataframe.New(series.New(values, series.Float, "x")))
	if err == nil {
		_, err = cells.Measures("x")
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(*cells.Notes, " ")
}

func TestCodesStandOutAndTrueValuesDoNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, world := range map[string]struct {
		draw  func() float64
		codes []float64
	}{
		"daily rain":   {func() float64 { return math.Round(100*max(0, random.ExpFloat64()-0.7)) / 10 }, []float64{9988, 999.9, -1, -99, -8888}},
		"temperatures": {func() float64 { return math.Round(50+60*random.NormFloat64()) / 10 }, []float64{-99.9, 9988, -7777}},
		"counts":       {func() float64 { return math.Round(40 * math.Exp(random.NormFloat64())) }, []float64{99999, -1, -9}},
	} {
		const trials = 300
		alarms := 0
		for trial := range trials {
			values := make([]float64, []int{20, 60, 400}[trial%3])
			for i := range values {
				values[i] = world.draw()
			}
			if warningsOf(t, values) != "" {
				alarms++
			}
			code := world.codes[random.IntN(len(world.codes))]
			if got := warningsOf(t, slices.Insert(values, 4, code)); !strings.Contains(got, "5") || !strings.Contains(got, "--na") {
				t.Errorf("%g among %s gave %q", code, name, got)
			}
		}
		if alarms > trials/100 {
			t.Errorf("%d of %d clean columns of %s had a warning", alarms, trials, name)
		}
	}
}
