package darwinfit_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/data"
)

// cohorts returns the captures of a simulator that shares no code with the fit.
func cohorts(t *testing.T, w individuals.Cohorts, columns data.Columns) darwinfit.Series {
	t.Helper()
	captures, err := w.Simulate()
	if err != nil {
		t.Fatal(err)
	}
	columns.Individuals = true
	s, err := data.Series(dataframe.LoadStructs(captures), columns)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func findingsOf(t *testing.T, r *darwinfit.Result) *darwinfit.Findings {
	t.Helper()
	f, err := r.Findings()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// wantWithin allows twice the half-width of the 90% interval, which is 3.3 standard errors.
func wantWithin(t *testing.T, what string, e darwinfit.Estimate, truth, widest float64) {
	t.Helper()
	if width := e.Upper - e.Lower; !(math.Abs(e.Median-truth) < width && width < widest) {
		t.Errorf("%s is %+v, want %g and an interval narrower than %g", what, e, truth, widest)
	}
}

func TestClassesOfSimulatedAnimals(t *testing.T) {
	if testing.Short() {
		t.Skip("it fits three classes with a trait")
	}
	w := individuals.Cohorts{Years: 35, YearClasses: 0.7, Shrinking: 0.002, Seed: 1}
	r := mustFit(t, cohorts(t, w, data.Columns{Traits: []string{"Size"}, Class: "Age"}), darwinfit.Options{Draws: 400, Seed: 1})
	f, elasticities := findingsOf(t, r), 0.0
	for age, truth := range []float64{0, 0, -0.26} {
		class := strconv.Itoa(age)
		slope, _ := f.OfClass("slope", "Size", class)
		wantWithin(t, "the slope of "+class, slope.Estimate, truth, 0.25)
		wantWithin(t, "the survival of "+class, parameter(t, r, "survival["+class+"]").Estimate, w.Survivals()[age], 0.3)
	}
	for _, q := range f.Quantities {
		if q.Name == "elasticity" {
			elasticities += q.Median
		}
	}
	if math.Abs(elasticities-1) > 0.1 {
		t.Errorf("the elasticities add up to %g", elasticities)
	}

	saved, err := r.MarshalBinary()
	loaded := new(darwinfit.Result)
	if err != nil || loaded.UnmarshalBinary(saved) != nil {
		t.Fatal("the fit cannot be saved and loaded: ", err)
	}
	forecast, err := loaded.Forecast(1)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := forecast.Totals[0].Draws[0][0], forecast.Fans[0].Draws[0][0]+forecast.Fans[2].Draws[0][0]+forecast.Fans[4].Draws[0][0]; math.Abs(got/want-1) > 1e-12 {
		t.Errorf("a future's total is %g, and its classes add up to %g", got, want)
	}
	report, _ := json.Marshal(darwinfit.Report{Findings: f, Forecast: forecast})
	if !mentions([]string{string(report)}, `"class":"2"`, `"to":"0"`, `"change_by_composition"`, `"generation_time"`, `"lambda"`) {
		t.Errorf("the JSON lacks the classes: %s", report)
	}
}

func TestTypedTransitionsAndApparentSurvival(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes two fits")
	}
	w := individuals.Cohorts{Years: 35, YearClasses: 0.7, Seed: 2}
	s := cohorts(t, w, data.Columns{Class: "Age"})
	r := mustFit(t, s, darwinfit.Options{Draws: 400, Seed: 1,
		Transitions: []string{"0>1=young", "1>2", "2>2", "1>0=b*exp(-density/600)", "2>0=b*exp(-density/600)"},
		Priors:      map[string]darwinfit.Prior{"young": darwinfit.Uniform(0, 1), "b": darwinfit.LogNormal(2, 1)}})
	wantWithin(t, "young", parameter(t, r, "young").Estimate, 0.4, 0.1)
	wantWithin(t, "b", parameter(t, r, "b").Estimate, 2.2*math.Exp(-0.7*0.7/2), 1.5) // the median year's

	for row, class := range s.Class {
		if class == "0" {
			s.Density[row] /= 4
		}
	}
	r = mustFit(t, s, darwinfit.Options{Draws: 400, Seed: 1})
	if wantWithin(t, "the apparent survival", parameter(t, r, "survival[0]").Estimate, 1.6, 0.4); !mentions(r.Warnings, "survival[0]", "catchability[0]") {
		t.Errorf("no warning names it: %q", r.Warnings)
	}
}

func TestLifeCyclesThatAreRefused(t *testing.T) {
	s := cohorts(t, individuals.Cohorts{Years: 8, Seed: 1}, data.Columns{Class: "Age"})
	for transitions, want := range map[string]string{
		"0>1 1>old 2>0":     `no class "old": the classes are 0, 1 and 2`,
		"0>1 1>2 2>2":       "nothing breeds",
		"0>1 1>2 2>0=0":     "nothing breeds",
		"0>1 1>0":           "leads to 2",
		"0>1 0>1 1>2 2>0":   "given twice",
		"0 1>2":             "write FROM>TO",
		"0>1 1>2 2>0=young": "young",
	} {
		_, err := darwinfit.Fit(t.Context(), s, darwinfit.Options{Transitions: strings.Fields(transitions)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", transitions, err, want)
		}
	}
}

// The slopes were found by least squares, apart from this module.
func TestSlopesOfClassesInTheField(t *testing.T) {
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" || testing.Short() {
		t.Skip("it fits the field data in DARWINLAB_REFERENCE_DATA")
	}
	trout, err := data.TroutBySize().Series()
	if err != nil {
		t.Fatal(err)
	}
	ewes, err := data.ReadSeries(filepath.Join(folder, "field-data", "soay-ewes.csv"), data.Format{},
		data.Columns{Individuals: true, Traits: []string{"mass_kg"}, Class: "age:1,2", Survived: "survived"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		series    darwinfit.Series
		slopes    []float64
		tolerance float64 // one standard error
	}{{trout, []float64{-0.02, -0.29}, 0.06}, {ewes, []float64{-0.071, -0.145, -0.097}, 0.03}} {
		f := findingsOf(t, mustFit(t, c.series, darwinfit.Options{Draws: 400, Seed: 1}))
		for i, class := range c.series.Classes {
			if slope, _ := f.OfClass("slope", c.series.Traits[0].Name, class); !(math.Abs(slope.Median-c.slopes[i]) < c.tolerance) {
				t.Errorf("the slope of %s is %+v, want %g", class, slope.Estimate, c.slopes[i])
			}
		}
	}
}
