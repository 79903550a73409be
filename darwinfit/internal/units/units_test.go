package units_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

func TestStandardUnitsIgnoreThoseOfTheData(t *testing.T) {
	drivers := []census.Driver{{Covariate: census.Calendar}, {Covariate: 0}}
	table, other := fixture.Birds(), fixture.Birds()
	floats.Scale(1e6, other.Density)
	floats.Scale(1e-3, other.Traits[0].Mean)
	floats.AddConst(40, other.Traits[0].Mean)
	a, b := units.Measure(fixture.Census(t, table, false), drivers, false), units.Measure(fixture.Census(t, other, false), drivers, false)
	mean, sd := stat.MeanStdDev(table.Traits[0].Mean, nil)
	if got := a.Variables[1].Standard(21); math.Abs(got-(21-mean)/sd) > 1e-7 || got != b.Variables[1].Standard(40.021) {
		t.Errorf("a mass of 21 is %v, and in other units %v", got, b.Variables[1].Standard(40.021))
	}
	if got := math.Exp(a.Variables[0].Centre); math.Abs(got-stat.Mean(table.Density, nil)) > 1e-9 || a.Variables[0].Change != b.Variables[0].Change {
		t.Errorf("the unit of density is %g, and the frames are %v and %v", got, a, b)
	}
	if got, want := a.Variables[1].Follows[1], stat.Correlation(table.Traits[0].Mean, table.Covariates[0].Values, nil); math.Abs(got-want) > 1e-3 {
		t.Errorf("mass follows rain by %g, want %g", got, want)
	}
}
