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
