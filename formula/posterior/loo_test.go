package posterior_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/formula/posterior"
)

// logLikelihood is that of normal observations, one an outlier, at quasi-random draws of their mean.
func logLikelihood(draws int, scale float64) (rows [][]float64) {
	for k := 1; k <= draws; k++ {
		normal := distuv.Normal{Mu: 0.4 * distuv.UnitNormal.Quantile(math.Mod(float64(k)*0.6180339887498949, 1)), Sigma: scale}
		var row []float64
		for _, y := range []float64{-1, -0.3, 0, 0.2, 0.9, 1.5, 7} {
			row = append(row, normal.LogProb(y))
		}
		rows = append(rows, row)
	}
	return rows
}

func TestLOOAgreesWithArviZ(t *testing.T) {
	var reference struct {
		Difference, DifferenceSE float64
		Cases                    []struct {
			posterior.LOO
			Draws int
			Scale float64
		}
	}
	content, err := os.ReadFile("testdata/arviz.json")
	check(t, err)
	check(t, json.Unmarshal(content, &reference))
	numbers := func(l *posterior.LOO) []float64 {
		return slices.Concat([]float64{l.ELPD, l.SE, l.Parameters, l.GoodK}, l.Pointwise, l.ParetoK)
	}
	var results []*posterior.Result
	for _, c := range reference.Cases {
		got, err := posterior.NewLOO(logLikelihood(c.Draws, c.Scale), c.Efficiency)
		check(t, err)
		if miss := floats.Distance(numbers(got), numbers(&c.LOO), math.Inf(1)); !(miss < 1e-9) {
			t.Errorf("%d draws: off by %g:\n%v\n%v", c.Draws, miss, numbers(got), numbers(&c.LOO))
		}
		results = append(results, &posterior.Result{LOO: got})
	}
	c, err := posterior.Compare(results[:2]...)
	check(t, err)
	if c[0].Name != "model 2" || !(math.Abs(c[1].Difference-reference.Difference)+math.Abs(c[1].DifferenceSE-reference.DifferenceSE) < 1e-9) {
		t.Errorf("got\n%vwant %v ± %v", c, reference.Difference, reference.DifferenceSE)
	}
	if !slices.Equal(c[1].Unreliable(), []int{6}) || !strings.Contains(c.Notes()[0], "cannot be trusted") {
		t.Errorf("the outlier is not flagged:\n%v", c)
	}
}

func TestLOOOfOddDraws(t *testing.T) {
	constant := slices.Repeat([][]float64{{-2}}, 100)
	if l, err := posterior.NewLOO(constant, 1); err != nil || math.Abs(l.ELPD+2) > 1e-12 || l.Unreliable() != nil {
		t.Errorf("a constant likelihood gave %+v and the error %v", l, err)
	}
	for want, rows := range map[string][][]float64{
		"needs 25 draws": constant[:24], "is -Inf": append(constant[:50:50], []float64{math.Inf(-1)}), "for each observation": append(constant[:50:50], nil),
	} {
		if _, err := posterior.NewLOO(rows, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
