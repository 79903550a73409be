package darwinfit_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// A failed Fit returns nil, which a notebook's next cell may well go on to use.
func TestANilResultGivesErrors(t *testing.T) {
	result := reflect.ValueOf((*darwinfit.Result)(nil))
	for i := range result.NumMethod() {
		method, name := result.Method(i), result.Type().Method(i).Name
		var arguments []reflect.Value
		for k := range method.Type().NumIn() {
			arguments = append(arguments, reflect.Zero(method.Type().In(k)))
		}
		call := method.Call
		if method.Type().IsVariadic() {
			call = method.CallSlice
		}
		values := call(arguments)
		// The JSON of no result is valid.
		if last := values[len(values)-1]; last.Type() == reflect.TypeFor[error]() && last.IsNil() && name != "MarshalJSON" {
			t.Errorf("%s returned no error", name)
		}
	}
}

func TestNilAnalysesPrint(t *testing.T) {
	for _, analysis := range []interface {
		String() string
		Table() [][]string
	}{
		(*darwinfit.Checks)(nil), (*darwinfit.Comparison)(nil), (*darwinfit.Findings)(nil),
		(*darwinfit.Forecast)(nil), (*darwinfit.Hindcast)(nil), (*darwinfit.Stability)(nil),
	} {
		if analysis.String() != "<nil>" || analysis.Table() != nil {
			t.Errorf("a nil %T prints as %q", analysis, analysis.String())
		}
	}
}

func TestANilContextIsAnError(t *testing.T) {
	var none context.Context
	s, errs := fieldLike(t, 20, 1, 1), map[string]error{}
	_, errs["Fit"] = darwinfit.Fit(none, s, darwinfit.Options{})
	_, errs["Compare"] = darwinfit.Compare(none, s, darwinfit.Options{})
	_, errs["Backtest"] = darwinfit.Backtest(none, s, darwinfit.Options{})
	_, errs["Simulate"] = darwinfit.Simulate(none, darwinfit.Simulation{})
	_, errs["Lyapunov"] = darwinfit.Model{}.Lyapunov(none, darwinfit.State{}, 10)
	_, errs["Sweep"] = new(darwinfit.Dynamics).Sweep(none, "b0", 1, 2)
	for name, err := range errs {
		if err == nil || !strings.Contains(err.Error(), "context is nil") {
			t.Errorf("%s gave the error %v", name, err)
		}
	}
}

func TestOneTraitInTwoUnitsIsRefused(t *testing.T) {
	s := fieldLike(t, 20, 1, 1)
	again := darwinfit.Trait{Name: "kilograms"}
	for _, grams := range s.Traits[0].Mean {
		again.Mean = append(again.Mean, grams/1000)
	}
	s.Traits = append(s.Traits, again)
	if _, err := darwinfit.Fit(t.Context(), s, darwinfit.Options{}); err == nil || !strings.Contains(err.Error(), "kilograms") || !strings.Contains(err.Error(), "mass") {
		t.Errorf("got the error %v, want one that names both columns", err)
	}
}
