package show

import (
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func TestAMisspeltParameterIsNotZero(t *testing.T) {
	fit := &darwinfit.Result{Parameters: []darwinfit.Parameter{{Name: "b0"}, {Name: "kappa[mass]", SE: 2}}}
	if p := Parameter(fit, "kappa[mass]"); p.SE != 2 {
		t.Errorf("got %+v", p)
	}
	if _, err := findParameter(fit, "kapa[mass]"); err == nil || !strings.Contains(err.Error(), "b0, kappa[mass]") {
		t.Errorf("got error %v, want one that lists the names", err)
	}
	if _, err := findParameter(nil, "b0"); err == nil {
		t.Error("no fit gave a parameter")
	}
}

func TestAMisspeltQuantityOrFanIsNotZero(t *testing.T) {
	findings := &darwinfit.Findings{Quantities: []darwinfit.Quantity{
		{Name: "lag", Variable: "mass", Meaning: "wanted"}, {Name: "lag", Variable: "wing"},
		{Name: "capacity", Variable: "count", Population: "east"}, {Name: "capacity", Variable: "count", Population: "west"},
	}}
	count := darwinfit.Path{Variable: "count"}
	forecast := &darwinfit.Forecast{Fans: []darwinfit.Fan{{Path: count, Scenario: "dry"}, {Path: count, Scenario: "wet", Extinct: []float64{1}}}}
	if q, f := Quantity(findings, "lag", "mass"), Fan(forecast, "count", "wet"); q.Meaning != "wanted" || f.Extinct == nil {
		t.Errorf("got %+v and %+v", q, f)
	}
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		`("lag", "mass"), ("lag", "wing")`:   failure(findQuantity(findings, "lag", "Mass")),
		"for 2 populations":                  failure(findQuantity(findings, "capacity", "count")),
		"no findings":                        failure(findQuantity(nil, "lag", "mass")),
		`("count", "dry"), ("count", "wet")`: failure(findFan(forecast, "count", "damp")),
		`no ("pairs", "dry")`:                failure(findFan(forecast, "pairs", "dry")),
		"no forecast":                        failure(findFan(nil, "count", "")),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %s", err, want)
		}
	}
}
