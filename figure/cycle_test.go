package figure

import (
	"math"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/lifecycle"
)

func TestLifeCycleShowsItsRates(t *testing.T) {
	a, err := lifecycle.Matrix{Classes: []string{"young", "adult"}, Rates: [][]float64{{0, 1.2}, {0.3, 0.9}}}.Analyse()
	if err != nil {
		t.Fatal(err)
	}
	wantTexts(t, LifeCycle(a), "young", "adult", "1.2", "0.3", "0.9", "births", "survival")
	x, _ := dots(Elasticities(a).Plots[0], Blue)
	if len(x) != 3 || math.Abs(x[0]-0.6) > 0.01 {
		t.Errorf("the elasticities are drawn at %v, want 0.6 for the adults' survival", x)
	}
	wantError(t, LifeCycle(nil), "no life cycle")
	wantError(t, FitElasticities(&darwinfit.Findings{}), "no life cycle")
	wantError(t, Classes(&darwinfit.Result{}), "no classes")
}
