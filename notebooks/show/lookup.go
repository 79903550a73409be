package show

import (
	"errors"
	"fmt"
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
