package lifecycle_test

import (
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/lifecycle"
)

// whales is the matrix of Brault and Caswell (1993).
func whales() lifecycle.Matrix {
	return lifecycle.Matrix{Rates: [][]float64{{0, 0.0043, 0.1132, 0}, {0.9775, 0.9111, 0, 0}, {0, 0.0736, 0.9534, 0}, {0, 0, 0.0452, 0.9804}}}
}

func ExampleMatrix_Analyse() {
	a, err := lifecycle.Matrix{Classes: []string{"young", "adult"}, Rates: [][]float64{{0, 1.2}, {0.3, 0.9}}}.Analyse()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("λ = %.2f, with the shares %.2f\n", a.Lambda, a.Structure)
	// Output: λ = 1.20, with the shares [0.50 0.50]
}

func analyse(t *testing.T, m lifecycle.Matrix) *lifecycle.Analysis {
	t.Helper()
	a, err := m.Analyse()
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestKillerWhales(t *testing.T) {
	a := analyse(t, whales())
	got := append(append([]float64{a.Lambda, a.Elasticities[1][1], a.Elasticities[2][2]}, a.Structure...), a.ReproductiveValues...)
	want := []float64{1.025441, 0.3363, 0.5386, 0.0370, 0.3161, 0.3229, 0.3240, 1, 1.0490, 1.5713, 0}
	if floats.Distance(got, want, math.Inf(1)) > 0.5e-4 {
		t.Errorf("got %.5f, want %.5f", got, want)
	}
}

func TestSensitivitiesAreDerivatives(t *testing.T) {
	const step = 1e-7
	a := analyse(t, whales())
	for i, row := range a.Sensitivities {
		for j, got := range row {
			m := whales()
			m.Rates[i][j] += step
			if want := (analyse(t, m).Lambda - a.Lambda) / step; math.Abs(got-want) > 1e-5 {
				t.Errorf("from %d to %d: got %g, want %g", j, i, got, want)
			}
		}
	}
}

func TestGenerationTime(t *testing.T) {
	for name, c := range map[string]struct {
		matrix       lifecycle.Matrix
		lambda, time float64
	}{
		"one class":        {lifecycle.Matrix{Rates: [][]float64{{1}}, Births: [][]float64{{0.25}}}, 1, 4},
		"breeding at once": {lifecycle.Matrix{Rates: [][]float64{{0, 0, 32}, {0.5, 0, 0}, {0, 0.5, 0}}}, 2, 3},
	} {
		if a := analyse(t, c.matrix); math.Abs(a.Lambda-c.lambda) > 1e-12 || math.Abs(a.GenerationTime-c.time) > 1e-12 {
			t.Errorf("%s: λ is %g and the generation time %g, want %g and %g", name, a.Lambda, a.GenerationTime, c.lambda, c.time)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, rates := range map[string][][]float64{
		"0 rows":              nil,
		"not square":          {{1, 2}, {3}},
		"from 1 to 2 is -0.5": {{0, 2}, {-0.5, 0}},
		"from 2 to 1 is NaN":  {{0, math.NaN()}, {0.5, 0}},
		"nothing breeds":      {{0, 0}, {0.5, 0.9}},
		"lives to breed":      {{0, 2}, {0, 0}},
		"separate parts":      {{1, 0}, {0, 1}},
	} {
		if _, err := (lifecycle.Matrix{Rates: rates}).Analyse(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
