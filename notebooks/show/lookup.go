package show

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Parameter returns a fit's parameter of the given name. If there is none, it
// fails the cell with the names that there are.
func Parameter(fit *darwinfit.Result, name string) darwinfit.Parameter {
	return Must(findParameter(fit, name))
}

func findParameter(fit *darwinfit.Result, name string) (darwinfit.Parameter, error) {
	if fit == nil {
		return darwinfit.Parameter{}, errors.New("there is no fit to take a parameter from: check the error that Fit returned")
	}
	p, found := fit.Parameter(name)
	if found {
		return p, nil
	}
	var names []string
	for _, p := range fit.Parameters {
		names = append(names, p.Name)
	}
	return p, fmt.Errorf("the fit has no parameter %q: choose from %s", name, strings.Join(names, ", "))
}

// Quantity returns the finding of the given name for a variable. If there is
// none, or one for each of several populations or species, it fails the cell.
func Quantity(findings *darwinfit.Findings, name, variable string) darwinfit.Quantity {
	return Must(findQuantity(findings, name, variable))
}

func findQuantity(findings *darwinfit.Findings, name, variable string) (darwinfit.Quantity, error) {
	if findings == nil {
		return darwinfit.Quantity{}, errors.New("there are no findings to take a quantity from: check the error that Findings returned")
	}
	return findOne(findings.Quantities, "Findings.Quantities", [2]string{name, variable},
		func(q darwinfit.Quantity) [2]string { return [2]string{q.Name, q.Variable} })
}

// OfClass is Quantity for one class of a life cycle, or with "" for all of them together.
func OfClass(findings *darwinfit.Findings, name, variable, class string) darwinfit.Quantity {
	if findings != nil {
		others := func(q darwinfit.Quantity) bool { return q.Class != class }
		findings = &darwinfit.Findings{Quantities: slices.DeleteFunc(slices.Clone(findings.Quantities), others)}
	}
	return Quantity(findings, name, variable)
}

// Fan returns the forecast of a variable under a scenario, which is "" for a
// plain forecast. If there is none, or one for each of several populations or
// species, it fails the cell.
func Fan(forecast *darwinfit.Forecast, variable, scenario string) darwinfit.Fan {
	return Must(findFan(forecast, variable, scenario))
}

func findFan(forecast *darwinfit.Forecast, variable, scenario string) (darwinfit.Fan, error) {
	if forecast == nil {
		return darwinfit.Fan{}, errNoForecast
	}
	return findOne(forecast.Fans, "Forecast.Fans", [2]string{variable, scenario},
		func(f darwinfit.Fan) [2]string { return [2]string{f.Variable, f.Scenario} })
}

var errNoForecast = errors.New("there is no forecast: check the error that Forecast returned")

// findOne returns the only element of a list that has the wanted names.
func findOne[T any](list []T, listName string, want [2]string, namesOf func(T) [2]string) (T, error) {
	var none T
	var found []T
	var known []string
	for _, element := range list {
		names := namesOf(element)
		if names == want {
			found = append(found, element)
		}
		known = append(known, fmt.Sprintf("(%q, %q)", names[0], names[1]))
	}
	slices.Sort(known)
	switch len(found) {
	case 0:
		return none, fmt.Errorf("%s has no (%q, %q): choose from %s", listName, want[0], want[1], strings.Join(slices.Compact(known), ", "))
	case 1:
		return found[0], nil
	}
	return none, fmt.Errorf("%s has (%q, %q) for %d populations or species: range over it to choose one", listName, want[0], want[1], len(found))
}
