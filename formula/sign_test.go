package formula_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/formula"
)

func TestALogDensityIsNotTakenForItsCost(t *testing.T) {
	const declared = "a, s := param(-5, 5), param(0.5, 10)\n"
	for body, refused := range map[string]bool{
		"return normal_lpdf(1, a-2, s)": true,
		"m := a - 1\nlp := 0.0\nfor i := range 2 {\nlp += observe(normal_lpdf(i, m, s))\n}\nreturn lp": true,
		"f := func(x float64) float64 { return normal_lpdf(x, a, s) }\nreturn f(1) + f(-1)":            true,
		"f := func(x float64) float64 { return normal_lpdf(x, a, s) }\nreturn -f(1)":                   false,
		"lp := normal_lpdf(1, a, s)\nreturn -1 * lp":                                                   false,
		"lp := normal_lpdf(1, a, s)\nlp *= -1\nreturn lp":                                              false,
		"cost := normal_lccdf(0, a, s)\ncost -= normal_lpdf(1, a, s)\nreturn cost":                     false,
		"lp := normal_lpdf(1, a, s)\nkeep(lp)\nreturn a*a + s":                                         false,
	} {
		_, err := formula.NewModel(t.Context(), declared+body, nil, nil)
		mistake, _ := errors.AsType[*formula.Error](err)
		if (err != nil) != refused || refused && (mistake == nil || mistake.Line != 2+strings.Count(body, "\n") || !strings.Contains(mistake.Cause, "minus the log density")) {
			t.Errorf("%q gave %v", body, err)
		}
	}
}
