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

func TestAValueIsKeptWholeOrRefused(t *testing.T) {
	type hidden struct{ Shown, count int }
	type holder struct {
		N       int
		Done    chan bool
		Count   *int
		Any     any
		Options []sfpl.Options
		Costs   map[string]*sfpl.Problem
	}
	for want, value := range map[string]holder{
		"channel in the field Done":           {Done: make(chan bool)},
		"function in the field Progress":      {Options: []sfpl.Options{{}, {Progress: Progress}}},
		"function in the field Cost":          {Costs: map[string]*sfpl.Problem{"a": {Cost: func([]float64) float64 { return 0 }}}},
		"pointer to zero in the field Count":  {Count: new(0)},
		"unexported value in the field count": {Any: hidden{count: 1}},
		"":                                    {N: 1, Count: new(2), Any: 0.5, Options: []sfpl.Options{{Seed: 3}}},
	} {
		got, err := loadOrCompute(filepath.Join(t.TempDir(), "kept"), func() (holder, error) { return value, nil })
		if want == "" && (err != nil || !reflect.DeepEqual(got, value)) {
			t.Errorf("got %+v, %v; want %+v", got, err, value)
		}
		if want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("got error %v, want one about the %s", err, want)
		}
	}
}
