package darwinfit_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// rowsOf returns the given rows of a series with one trait.
func rowsOf(s darwinfit.Series, rows ...int) darwinfit.Series {
	part := darwinfit.Series{Traits: []darwinfit.Trait{{Name: s.Traits[0].Name}}}
	for _, row := range rows {
		part.Time, part.Density = append(part.Time, s.Time[row]), append(part.Density, s.Density[row])
		part.Traits[0].Mean = append(part.Traits[0].Mean, s.Traits[0].Mean[row])
		if s.Population != nil {
			part.Population = append(part.Population, s.Population[row])
		}
	}
	return part
}

func wantSameFit(t *testing.T, a, b darwinfit.Series) *darwinfit.Result {
	t.Helper()
	got, want := mustFit(t, a, brief(darwinfit.Options{})), mustFit(t, b, brief(darwinfit.Options{}))
	if !reflect.DeepEqual(got.Parameters, want.Parameters) || got.String() != want.String() {
		t.Errorf("the fits differ:\n%v\n%v", got, want)
	}
	return got
}

func TestAZeroIsUsedByAStatedRule(t *testing.T) {
	s := darwinfit.Series{Time: []float64{1, 2, 3, 4, 5}, Density: []float64{12, 5, 0, 3, 9}}
	r := mustFit(t, s, brief(darwinfit.Options{}))
	if !mentions(r.Notes, "zero at 3", "read as 0.5") || strings.Contains(r.String(), "NaN") {
		t.Errorf("got\n%v", r)
	}
	s.Density[2] = math.NaN()
	with, without := r.Paths[0].Estimates[2].Median, mustFit(t, s, brief(darwinfit.Options{})).Paths[0].Estimates[2].Median
	if !(with < without/1.5) || r.Paths[0].Observed[2] != 0 {
		t.Errorf("density is %.2g at the zero, and %.2g if it is missing", with, without)
	}
}

func TestASkippedYearIsAnEmptyRow(t *testing.T) {
	whole := fieldLike(t, 5, 1, 3)
	skipped := rowsOf(whole, 0, 1, 3, 4)
	whole.Density[2], whole.Traits[0].Mean[2] = math.NaN(), math.NaN()
	r := wantSameFit(t, skipped, whole)
	if !mentions(r.Notes, "Nothing was observed at 2003") || !slices.Equal(r.Paths[0].Time, whole.Time) {
		t.Errorf("times %v and notes %q", r.Paths[0].Time, r.Notes)
	}
}

func TestRowsMayComeInAnyOrder(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := fieldLike(t, 12, 3, 4)
	wantSameFit(t, s, rowsOf(s, rand.New(rand.NewPCG(1, 1)).Perm(len(s.Time))...))
}

func TestEveryHoleIsNoted(t *testing.T) {
	s := fieldLike(t, 20, 1, 5)
	mass, nan := &s.Traits[0], math.NaN()
	mass.SE = slices.Repeat([]float64{0.5}, 20)
	s.Density[0], mass.Mean[3], mass.Mean[4], mass.Mean[5], mass.SE[8], s.Density[19], mass.Mean[19] = nan, nan, nan, nan, nan, nan, nan
	s.Step, s.Time[12] = 1, s.Time[12]+0.2
	r := mustFit(t, s, brief(darwinfit.Options{}))
	for _, want := range []string{"density is missing at 2001", "mass is missing at 2004 to 2006", "no standard error at 2009", "2020 are empty", "2013.2"} {
		if !mentions(r.Notes, want) {
			t.Errorf("no note says %q: %q", want, r.Notes)
		}
	}
}

func TestUnitsChangeNothingElse(t *testing.T) {
	s := fieldLike(t, 25, 1, 6)
	s.Density[9], s.Traits[0].SE = 0, slices.Repeat([]float64{0.5}, 25)
	const perCount, perMass, shift = 1e6, 1e-3, 1000
	other := darwinfit.Series{Traits: []darwinfit.Trait{{Name: "mass", SE: slices.Repeat([]float64{0.5 * perMass}, 25)}}}
	for row, time := range s.Time {
		other.Time, other.Density = append(other.Time, (time-2001)/12), append(other.Density, perCount*s.Density[row])
		other.Traits[0].Mean = append(other.Traits[0].Mean, shift+perMass*s.Traits[0].Mean[row])
	}
	a, b := mustFit(t, s, brief(darwinfit.Options{})), mustFit(t, other, brief(darwinfit.Options{}))
	check := func(what string, old, got darwinfit.Estimate, origin, unit float64) {
		t.Helper()
		for _, pair := range [][2]float64{{old.Median, got.Median}, {old.Lower, got.Lower}, {old.Upper, got.Upper}} {
			if back := (pair[1] - origin) / unit; !scalar.EqualWithinRel(back, pair[0], 1e-8) {
				t.Errorf("%s: %v becomes %v in the old units", what, pair[0], back)
			}
		}
	}
	for name, change := range map[string][2]float64{"b0": {0, 1}, "c0": {0, 1 / perCount}, "w[mass]": {0, perMass}, "kappa[mass]": {0, 1 / perMass},
		"u[mass]": {shift, perMass}, "optimum[mass]": {shift, perMass}, "sigma[mass]": {0, perMass * perMass},
		"sd_process[density]": {0, 1}, "sd_process[mass]": {0, perMass}, "sd_observation[density]": {0, 1}, "sd_observation[mass]": {0, perMass}} {
		check(name, parameter(t, a, name).Estimate, parameter(t, b, name).Estimate, change[0], change[1])
	}
	fa, errA := a.Forecast(3)
	fb, errB := b.Forecast(3)
	if err := errors.Join(errA, errB); err != nil {
		t.Fatal(err)
	}
	for c, change := range [][2]float64{{0, perCount}, {shift, perMass}} {
		check("path", a.Paths[c].Estimates[9], b.Paths[c].Estimates[9], change[0], change[1])
		check("forecast", fa.Fans[c].Estimates[2], fb.Fans[c].Estimates[2], change[0], change[1])
	}
}

func TestFaultsNameTheirRowAndColumn(t *testing.T) {
	type series = darwinfit.Series
	for _, c := range []struct {
		spoil        func(*series)
		row          int
		column, says string
	}{
		{func(s *series) { s.Time[7] = s.Time[3] }, 7, "time", "2004 appears twice"},
		{func(s *series) { s.Density[4] = -3 }, 4, "density", "negative"},
		{func(s *series) { s.Time[12] = 20013 }, 12, "time", "20013"},
		{func(s *series) { s.Time[12] = 213 }, 12, "time", "213 is"},
		{func(s *series) { s.Time[12] = 2013.07 }, 12, "time", "whole steps"},
		{func(s *series) { s.Time[2] = math.NaN() }, 2, "time", "missing"},
		{func(s *series) { s.Density[2] = math.Inf(1) }, 2, "density", "infinite"},
		{func(s *series) { s.Traits[0].Mean[5] = math.Inf(-1) }, 5, "mass", "too large"},
		{func(s *series) { s.Traits[0].SE = slices.Repeat([]float64{-1}, 20) }, 0, "mass SE", "standard error"},
		{func(s *series) { s.Density = s.Density[1:] }, -1, "density", "19 values for 20 times"},
		{func(s *series) { s.Traits = append(s.Traits, s.Traits[0]) }, -1, "mass", "name of its own"},
		{func(s *series) { s.Traits[0].Mean = slices.Repeat([]float64{0.1}, 20) }, -1, "mass", "constant through time, so w[mass]"},
		{func(s *series) { s.Density = slices.Repeat([]float64{7}, 20) }, -1, "density", "constant"},
		{func(s *series) { s.Density = make([]float64, 20) }, -1, "density", "zero or missing"},
		{func(s *series) { *s = rowsOf(*s, 0, 1, 2) }, -1, "density", "b0, c0 and the noise cannot be estimated"},
		{func(s *series) { *s = series{} }, -1, "time", "no rows"},
		{func(s *series) { s.Time = make([]float64, darwinfit.MaxRows+1) }, -1, "time", "limit is 200000"},
		{func(s *series) { s.Traits = slices.Repeat(s.Traits, darwinfit.MaxTraits+1) }, -1, "mass", "limit is 10"},
		{func(s *series) {
			*s = series{Step: 1, Density: make([]float64, 5000)}
			for row := range s.Density {
				s.Time = append(s.Time, float64(row*darwinfit.MaxGap))
			}
		}, -1, "time", "limit is 400000"},
	} {
		s := fieldLike(t, 20, 1, 1)
		c.spoil(&s)
		_, err := darwinfit.Fit(t.Context(), s, darwinfit.Options{})
		var fault *darwinfit.SeriesError
		if !errors.As(err, &fault) || fault.Row != c.row || fault.Column != c.column || !strings.Contains(fault.Problem, c.says) {
			t.Errorf("got %v, want %q at index %d of %s", err, c.says, c.row, c.column)
		}
	}
}

func TestTheStepIsTheLargestThatFits(t *testing.T) {
	for want, times := range map[string][]float64{
		"2":       {0, 4, 10, 14, 20},
		"a month": {2000, 2000.083, 2000.167, 2000.25, 2000.417}, // months, rounded
	} {
		r := mustFit(t, darwinfit.Series{Time: times, Density: []float64{30, 45, 38, 52, 41}}, brief(darwinfit.Options{}))
		if !mentions(r.Notes, fmt.Sprint("One step of the model is ", want)) {
			t.Errorf("times %v: want a step of %s, got notes %q", times, want, r.Notes)
		}
	}
}
