package darwinfit_test

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// study is a simulation, and how to fit it.
type study struct {
	sim     darwinfit.Simulation
	values  map[string]float64
	options darwinfit.Options
	effort  bool
	// want holds the starts of names that the fit must have among its parameters.
	want []string
}

const studyLength = 12

func features() map[string]func(*study) {
	return map[string]func(*study){
		"typed": func(s *study) {
			s.sim.Fitness = "a - density/room - cost*size*size"
			s.options.Fitness = s.sim.Fitness
			maps.Copy(s.values, map[string]float64{"a": 0.6, "room": 1 / s.values["c0"], "cost": 0.1})
			s.options.Priors = map[string]darwinfit.Prior{"a": darwinfit.Normal(0.5, 0.3), "room": darwinfit.LogNormal(s.values["room"], 0.5), "cost": darwinfit.LogNormal(0.1, 0.5)}
			delete(s.values, "b0")
			delete(s.values, "c0")
			s.want = append(s.want, "cost")
		},
		"lag": func(s *study) {
			s.values["growth[rain,lag 1]"] = 0.1
			s.options.Effects = append(s.options.Effects, darwinfit.Effect{Covariate: "rain", On: darwinfit.OnGrowth, Lag: 1})
			s.want = append(s.want, "growth[rain]")
		},
		"optimum": func(s *study) {
			s.values["optimum[size,heat]"] = 0.5
			s.options.Effects = append(s.options.Effects, darwinfit.Effect{Covariate: "heat", On: darwinfit.OnOptimum})
			s.want = append(s.want, "optimum[size,heat]")
		},
		"sites": func(s *study) { s.sim.Populations, s.want = 2, append(s.want, "sd_year", "sd_site[") },
		"species": func(s *study) {
			s.sim.Species, s.want = []string{"A", "B"}, append(s.want, "interaction[A,B]")
		},
		"removals": func(s *study) { s.sim.Removals = slices.Repeat([]float64{0, 1}, studyLength/2) },
		"effort":   func(s *study) { s.effort = true },
		"few": func(s *study) {
			s.sim.Individuals, s.values["c0"], s.values["start[density]"] = true, 0.04, 15
		},
	}
}

func (s *study) series(t *testing.T) darwinfit.Series {
	removals := s.sim.Removals
	if s.sim.Species != nil { // a simulation harvests only a lone species
		s.sim.Removals = nil
	}
	series := simulated(t, s.sim, s.values)
	if removals != nil {
		series.Removals = slices.Repeat(removals, len(series.Time)/studyLength)
	}
	for k := 0; s.effort && k < len(series.Time); k++ {
		series.Effort = append(series.Effort, float64(1+k%3/2))
		series.Density[k] *= series.Effort[k]
	}
	return series
}

func TestEveryPairOfFeaturesCombines(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes some two hundred fits")
	}
	names := slices.Sorted(maps.Keys(features())) // "typed" comes after "few", whose c0 it reads
	for i, second := range names {
		for _, first := range names[:i] {
			t.Run(first+" and "+second, func(t *testing.T) {
				t.Parallel()
				// Twelve rows need no forecast scores, which would take most of the time.
				s := &study{sim: darwinfit.Simulation{TraitNames: []string{"size"}, Length: studyLength, Seed: 1}, options: darwinfit.Options{Draws: 100, MinESS: 1, Workers: 1},
					values: map[string]float64{"b0": 2, "c0": 0.005, "start[density]": 120, "sd_process[density]": 0.1, "sd_process[size]": 0.2}}
				features()[first](s)
				features()[second](s)
				series := s.series(t)
				fit := orFatal(darwinfit.Fit(t.Context(), series, s.options))(t)
				for _, name := range s.want {
					if !slices.ContainsFunc(fit.Parameters, func(p darwinfit.Parameter) bool { return strings.HasPrefix(p.Name, name) }) {
						t.Errorf("the fit has no %s", name)
					}
				}
				loaded := new(darwinfit.Result)
				if err := loaded.UnmarshalBinary(orFatal(fit.MarshalBinary())(t)); err != nil {
					t.Fatal(err)
				}
				var reports [2]string
				for i, r := range []*darwinfit.Result{fit, loaded} {
					forecast := orFatal(r.Forecast(1))(t)
					last, next := r.Paths[0].Estimates[studyLength-1], forecast.Fans[0].Estimates[0]
					if !(next.Lower < last.Upper && last.Lower < next.Upper && next.Upper < 10*last.Upper) {
						t.Errorf("from %v the forecast is %v", last, next)
					}
					reports[i] = string(orFatal(json.Marshal(darwinfit.Report{Result: r, Forecast: forecast, Findings: orFatal(r.Findings())(t)}))(t))
				}
				if reports[0] != reports[1] {
					t.Error("the loaded fit reports something else")
				}
				rivals := orFatal(darwinfit.Compare(t.Context(), series, s.options))(t).Rivals
				if len(rivals) < 4 || slices.ContainsFunc(rivals, func(r darwinfit.Rival) bool { return math.IsNaN(r.LogEvidence) }) {
					t.Errorf("the rivals are %v", rivals)
				}
			})
		}
	}
}

func TestANamedModelIsItsFormula(t *testing.T) {
	s := countsOf(310, 400, 380, 520, 410, 470, 450, 340, 440, 500, 430, 390)
	fit := func(fitness string) *darwinfit.Result {
		return orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: fitness, Draws: 100}))(t)
	}
	named := fit("ricker")
	for _, typed := range []string{"r*(1 - density/K)", "r - density*r/K"} {
		if got := fit(typed); !reflect.DeepEqual(got.Parameters, named.Parameters) {
			t.Errorf("%s gives\n%v\nand the named model\n%v", typed, got, named)
		}
	}
	if _, err := darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: "r*(1 - density/K/2)"}); err == nil {
		t.Error("another formula was given Ricker's priors")
	}
}

func TestAFormulaHasLagsAndAnOptimum(t *testing.T) {
	rain := darwinfit.Covariate{Name: "rain", Values: []float64{1, 5, 2, 0}}
	x := simulated(t, darwinfit.Simulation{Fitness: "lag(rain, 1)/10", Length: 4, Covariates: []darwinfit.Covariate{rain}}, nil).Density
	if got := math.Log(x[3] / x[2]); math.Abs(got-0.5) > 1e-12 {
		t.Errorf("the third step has log growth %g, want a tenth of the second rain", got)
	}
	// This function peaks at a size of 4, and is not quadratic.
	const fitness = "0.5 - density/200 + 4*log(size/4) - (size-4)"
	s := simulated(t, darwinfit.Simulation{Fitness: fitness, TraitNames: []string{"size"}, Length: 12},
		map[string]float64{"start[size]": 3, "start[density]": 80, "sd_process[density]": 0.1, "sd_process[size]": 0.05})
	r := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: fitness, ObservationError: darwinfit.NoObservationError, Draws: 100}))(t)
	curves := orFatal(r.Findings())(t).Curves
	lag := curves[slices.IndexFunc(curves, func(c darwinfit.Curve) bool { return c.Name == "lag" })]
	for k, mean := range s.Traits[0].Mean {
		if got := lag.Estimates[k].Median; math.Abs(got-(4-mean)) > 1e-5 {
			t.Errorf("at a mean of %g the lag is %g", mean, got)
		}
	}
}

func TestARivalsMeaningIsTrueOfIt(t *testing.T) {
	s := simulated(t, darwinfit.Simulation{TraitNames: []string{"size"}, Length: 10}, map[string]float64{"sd_process[density]": 0.1, "sd_process[size]": 0.1})
	c := orFatal(darwinfit.Compare(t.Context(), s, darwinfit.Options{Draws: 100, Fixed: map[string]float64{"kappa[size]": 0}}))(t)
	if len(c.Rivals) != 3 || !strings.Contains(c.Rivals[0].Meaning, "density does not select") {
		t.Errorf("the rivals are %v", c.Rivals)
	}
}
