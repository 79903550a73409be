package prior_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/prior"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// decode returns the parameters by name, and the cost, with every coordinate at the same value.
func decode(m *model.Model, coordinate float64) (map[string]float64, float64) {
	row, cost := prior.Decode(m, expr.NewGraph(), false)
	free, out := len(m.Free()), make([]float64, len(row)+1)
	model.MustCompile(free, append(row, cost)...).NewMachine().Eval([][]float64{out}, [][]float64{slices.Repeat([]float64{coordinate}, free)})
	values := map[string]float64{}
	for at, s := range m.Slots {
		values[s.Name] = m.Value(out, at)
	}
	return values, out[len(row)]
}

func TestTheCentreOfThePriorsIsAtRest(t *testing.T) {
	table := fixture.Counts(310.5, 400, 380, 520)
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, table, false)})
	values, cost := decode(m, 0)
	if capacity := math.Log(values["b0"]) / values["c0"]; math.Abs(capacity/stat.Mean(table.Density, nil)-1) > 1e-9 {
		t.Errorf("the capacity is %g, want the mean count", capacity)
	}
	if want := -float64(len(m.Free())) * distuv.UnitNormal.LogProb(0); math.Abs(cost-want) > 1e-12 {
		t.Errorf("the cost is %g, want that of standard normal coordinates, %g", cost, want)
	}
}

func TestSigmaIsAShareOfTheVariance(t *testing.T) {
	table := fixture.Birds()
	table.Traits[0].SD = slices.Repeat([]float64{2}, len(table.Time))
	for _, fixed := range []map[string]float64{nil, {"sigma[mass]": 1}, {"h2[mass]": 0.3}} {
		v, _ := decode(fixture.Model(t, model.Spec{Census: fixture.Census(t, table, false), Fixed: fixed}), 0.4)
		if want := v["h2[mass]"] * v["sd_phenotype[mass]"] * v["sd_phenotype[mass]"]; math.Abs(v["sigma[mass]"]/want-1) > 1e-9 {
			t.Errorf("with %v fixed, sigma is %g, want %g", fixed, v["sigma[mass]"], want)
		}
	}
}

func TestTheLongLivedAreNotExpectedToLeaveMoreYoung(t *testing.T) {
	table := fixture.Counts(310.5, 400, 380, 520)
	for _, survival := range []float64{0.1, 0.95} {
		v, _ := decode(fixture.Model(t, model.Spec{Census: fixture.Census(t, table, false), Fixed: map[string]float64{"survival": survival}}), 0)
		if lifetime := v["b0"] / (1 - survival); math.Abs(lifetime/math.E-1) > 1e-9 {
			t.Errorf("with a survival of %g, R0 is expected to be %g, want e", survival, lifetime)
		}
	}
}

func TestNoClassIsExpectedToBreedMoreThanAnother(t *testing.T) {
	table, means := census.Table{TimeName: "year", DensityName: "count", Classes: []string{"a", "b", "c", "d", "e"}}, []float64{500, 300, 150, 100, 50}
	for class, mean := range means {
		for year, share := range []float64{0.8, 1.1, 0.9, 1.2, 1, 1} {
			table.Time, table.Class, table.Density = append(table.Time, float64(year)), append(table.Class, table.Classes[class]), append(table.Density, share*mean)
		}
	}
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, table, false)})
	centre, _ := decode(m, 0)
	high, _ := decode(m, 2)
	for _, class := range table.Classes[1:] {
		name := "fecundity[" + class + "]"
		if want := means[0] / floats.Sum(means[1:]); math.Abs(centre[name]/want-1) > 1e-6 {
			t.Errorf("%s is expected to be %g, want %g", name, centre[name], want)
		}
		// Where the first classes take large shares, some must still be left for the last.
		if high[name] < 1e-4 {
			t.Errorf("%s falls to %g", name, high[name])
		}
	}
}
