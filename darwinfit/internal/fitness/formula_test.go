package fitness_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/internal/fitness"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
)

func TestAFormulaKnowsWhatItDependsOn(t *testing.T) {
	c := fixture.Census(t, fixture.Birds(), false)
	f, err := fitness.Read("a - count/room - b*previous*0 + pull*mean(mass) + lag(rain, 2) + rain", c)
	if err != nil {
		t.Fatal(err)
	}
	want := []fitness.FreeName{{Symbol: "a"}, {Symbol: "room", Size: 1}, {Symbol: "pull"}}
	if !slices.Equal(f.Free[0], want) || f.Delayed || f.Selected != nil || !slices.Equal(f.Used, []int{0, 1}) || !slices.Equal(f.Lags(0), []int{0, 2}) {
		t.Errorf("got %+v", f)
	}
	if _, err := fitness.Read("lag(mass, 1)", c); err == nil || !strings.Contains(err.Error(), "lag takes a covariate") {
		t.Errorf("a lagged trait gives %v", err)
	}
}

func TestNamedModelsAreKnownHoweverTheyAreWritten(t *testing.T) {
	c := fixture.Census(t, fixture.Birds(), false)
	for source, want := range map[string]string{
		" Gompertz": "gompertz", "-r*log(count/K)": "gompertz", "r*(1 - pow(density/K, theta))": "theta-logistic",
		"r*(1 - density/room)": "", "r*(1 - density/K) + rain/1000": "", "r*max(1 - density/K, -50)": "",
	} {
		f, err := fitness.Read(source, c)
		if err != nil || (f.Named == nil) != (want == "") || f.Named != nil && f.Named.Name != want {
			t.Errorf("%s is %+v, want %q (%v)", source, f, want, err)
		}
	}
}
