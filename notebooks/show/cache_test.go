package show

import (
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/sfpl"
)

func TestOnlySuccessIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept")
	failure := errors.New("no")
	if _, err := loadOrCompute(path, func() ([]float64, error) { return []float64{0}, failure }); !errors.Is(err, failure) {
		t.Fatalf("got error %v, want %v", err, failure)
	}
	want := []float64{1e-300, math.Inf(-1)}
	for _, computed := range [][]float64{want, {2}} {
		got, err := loadOrCompute(path, func() ([]float64, error) { return computed, nil })
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestFieldsThatGobWouldDrop(t *testing.T) {
	type row struct {
		Mean  float64
		count int
	}
	type tree struct{ Branches []*tree }
	for _, test := range []struct {
		value any
		want  string
	}{
		{map[string][]row{"a": {{count: 1}}}, "count"},
		{dataframe.DataFrame{}, "columns"},
		{tree{}, ""},
		{[]*sfpl.Result{}, ""},
		{sfpl.Minimum{}, ""},
		{darwinfit.Report{}, ""}, // It holds one of each of darwinfit's results.
	} {
		lost := lostField(reflect.TypeOf(test.value), map[reflect.Type]bool{})
		if field, _, _ := strings.Cut(lost, " "); field != test.want {
			t.Errorf("%T: lost field %q, want %q", test.value, lost, test.want)
		}
	}
}
