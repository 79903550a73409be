package show

import (
	"errors"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

func mustTabulate(t *testing.T, v any) table {
	t.Helper()
	got, err := tabulate(v)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestFrameKeepsItsNumbers(t *testing.T) {
	got := mustTabulate(t, dataframe.New(
		series.New([]float64{1e-8, math.NaN(), 1.0 / 3, 20240131}, series.Float, "x"),
		series.New([]int{2, 3, 4, 5}, series.Int, data.RowColumn),
	))
	if want := [][]string{{"x"}, {"1e-08"}, {""}, {"0.333333"}, {"20240131"}}; !reflect.DeepEqual(got.rows, want) {
		t.Errorf("got %q, want %q", got.rows, want)
	}
}

func TestLongFrameShowsBothEnds(t *testing.T) {
	values := make([]int, 1000)
	for i := range values {
		values[i] = i
	}
	got := strings.Join(strings.Fields(mustTabulate(t, dataframe.New(series.New(values, series.Int, "n"))).text()), " ")
	if want := "n 0 1 2 3 4 5 6 7 8 9 … 990 991 992 993 994 995 996 997 998 999 1000 rows in all."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextStaysText(t *testing.T) {
	got := table{rows: [][]string{{"<i>"}, {"<i>"}}, remarks: []string{"<i>"}}.html()
	if strings.Count(got, "&lt;i&gt;") != 3 {
		t.Errorf("not all escaped:\n%s", got)
	}
}

func TestResultsKeepTheirWarnings(t *testing.T) {
	warned := []string{"mind"}
	for _, result := range []any{
		&darwinfit.Result{Warnings: warned}, &darwinfit.Comparison{Warnings: warned},
		&darwinfit.Hindcast{Warnings: warned}, &darwinfit.Checks{Warnings: warned},
	} {
		if got := strings.Join(remarks(result), "\n"); !strings.Contains(got, "Warning: mind") {
			t.Errorf("%T: got remarks %q", result, got)
		}
	}
}

func TestWrongThingsAreRefused(t *testing.T) {
	for _, v := range []any{nil, 3, dataframe.DataFrame{Err: errors.New("broken")}} {
		if _, err := tabulate(v); err == nil {
			t.Errorf("%T gave a table", v)
		}
		if _, err := render(v); err == nil {
			t.Errorf("%T gave a figure", v)
		}
	}
}

func TestTablesKeepToTheTagsThatSanitisersAllow(t *testing.T) {
	page := table{rows: [][]string{{"name", "meaning"}, {"b0", strings.Repeat("a long sentence ", 3)}}, remarks: []string{"mind"}}.html()
	// From clean_html in nbconvert's filters/strings.py.
	allowed := strings.Fields("a abbr acronym b blockquote code em i li ol strong ul div pre span table tr td")
	for _, tag := range regexp.MustCompile(`<(\w+)`).FindAllStringSubmatch(page, -1) {
		if !slices.Contains(allowed, tag[1]) {
			t.Errorf("nbconvert would spell out <%s> as text", tag[1])
		}
	}
}
