package darwinfit

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/verdict"
)

// pinned is what release 7a4ed85 gave for a fit that it saved.
type pinned struct {
	Report any
	Paths  [][]Estimate
	Points []struct {
		Model         string
		Row           map[string]float64
		LogLikelihood float64
	}
	LongRun         map[string]Estimate
	LongRunEvidence []float64

	result *Result
	text   string
}

func eachPinned(t *testing.T, test func(*testing.T, pinned)) {
	paths, _ := filepath.Glob("testdata/release1/*.fit")
	if len(paths) < 8 {
		t.Fatalf("only %d pinned fits were found", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			read := func(extension string) []byte {
				data, err := os.ReadFile(strings.TrimSuffix(path, "fit") + extension)
				if err != nil {
					t.Fatal(err)
				}
				return data
			}
			p := pinned{text: string(read("txt")), result: new(Result)}
			if err := json.Unmarshal(read("json"), &p); err != nil {
				t.Fatal(err)
			} else if err := p.result.UnmarshalBinary(read("fit")); err != nil {
				t.Fatal(err)
			}
			test(t, p)
		})
	}
}

// missingFrom names the first value of a JSON document that another lacks. Keys may be added.
func missingFrom(got, want any, path string) string {
	switch want := want.(type) {
	case map[string]any:
		for key, v := range want {
			object, _ := got.(map[string]any)
			if missing := missingFrom(object[key], v, path+"/"+key); missing != "" {
				return missing
			}
		}
		return ""
	case []any:
		list, _ := got.([]any)
		for i := 0; i < len(want) && len(list) == len(want); i++ {
			if missing := missingFrom(list[i], want[i], fmt.Sprint(path, "/", i)); missing != "" {
				return missing
			}
		}
		if len(list) == len(want) {
			return ""
		}
	case float64:
		if v, ok := got.(float64); ok && scalar.EqualWithinAbsOrRel(v, want, 1e-9, 1e-9) {
			return ""
		}
	default:
		if got == want {
			return ""
		}
	}
	return fmt.Sprintf("%s is %v, want %v", path, got, want)
}

func TestReleasedFitsGiveTheirNumbers(t *testing.T) {
	// Since then the title counts the rows, the forecast names its time and adds a
	// total, and several populations have checks of their own.
	added := regexp.MustCompile(`It\s+uses\s+\d+\s+rows\s+at\s+\d+\s+times\.|(?s:The total of all.*)`)
	check := func(t *testing.T, p pinned, r *Result) {
		report := reportOf(t, r, 4)
		report.Below, report.Forecast.TimeName = 100, ""
		report.Checks.Sites, report.Checks.Statistics = nil, slices.DeleteFunc(report.Checks.Statistics, func(s Statistic) bool {
			return s.Name == "correlation of changes between sites" || s.Name == "typical one-step change in the total"
		})
		if got, want := strings.Fields(added.ReplaceAllString(report.String(), "")), strings.Fields(p.text); !slices.Equal(got, want) {
			at := 0
			for at < min(len(got), len(want)) && got[at] == want[at] {
				at++
			}
			t.Errorf("after %q it prints %q, want %q", got[max(at-8, 0):at], got[at:min(at+8, len(got))], want[at:min(at+8, len(want))])
		}
		var got any
		if data, err := json.Marshal([]any{report, r.saved().Paths}); err != nil || json.Unmarshal(data, &got) != nil {
			t.Fatal(err)
		}
		var paths any
		if data, err := json.Marshal(p.Paths); err != nil || json.Unmarshal(data, &paths) != nil {
			t.Fatal(err)
		}
		if missing := missingFrom(got, []any{p.Report, paths}, ""); missing != "" {
			t.Error(missing)
		}
	}
	eachPinned(t, func(t *testing.T, p pinned) {
		check(t, p, p.result)
		again := new(Result)
		if data, err := p.result.MarshalBinary(); err != nil || again.UnmarshalBinary(data) != nil {
			t.Fatalf("it cannot be saved in the newest format and read again: %v", err)
		}
		check(t, p, again)
	})
}

func TestReleasedLikelihoodsAgree(t *testing.T) {
	eachPinned(t, func(t *testing.T, p pinned) {
		m := p.result.fitted.Model
		rivals := verdict.Rivals(m, "")
		for _, point := range p.Points {
			links := rivals[slices.IndexFunc(rivals, func(r verdict.Rival) bool { return r.Name == point.Model })].Links
			row := make([]float64, len(m.Slots))
			for at, s := range m.Slots {
				row[at] = point.Row[s.Name]
			}
			if got := filter.New(m.With(links)).LogLikelihoods([][]float64{row})[0]; !scalar.EqualWithinAbsOrRel(got, point.LogLikelihood, 1e-9, 1e-9) {
				t.Errorf("%s: the log-likelihood is %.12g, want %.12g", point.Model, got, point.LogLikelihood)
			}
		}
	})
}

func TestNewFitsAgreeWithReleasedOnes(t *testing.T) {
	eachPinned(t, func(t *testing.T, p pinned) {
		o := p.result.Options
		o.Workers, o.Draws, o.MinESS = 1, 0, 0
		r, err := Fit(t.Context(), p.result.Series, o)
		if err != nil {
			t.Fatal(err)
		}
		for _, parameter := range r.Parameters {
			want, all := p.LongRun[parameter.Name], slices.Concat(parameter.Draws...)
			if o.Method == Transitions {
				if old, _ := p.result.Parameter(parameter.Name); !(math.Abs(parameter.Median-old.Median) <= 0.25*old.SE) {
					t.Errorf("%s is %v, want %v", parameter.Name, parameter.Median, old.Median)
				}
				continue
			}
			for share, edge := range map[float64]float64{0.05: want.Lower, 0.5: want.Median, 0.95: want.Upper} {
				below := float64(len(slices.DeleteFunc(slices.Clone(all), func(v float64) bool { return v > edge }))) / float64(len(all))
				// The long run had an ESS of 10,000.
				sd := math.Sqrt(share * (1 - share) * (1/min(parameter.ESSBulk, parameter.ESSTail) + 1e-4))
				if !parameter.Fixed && !(math.Abs(below-share) < 4.5*sd) {
					t.Errorf("%s: %.3f of the draws lie below the release's quantile %g", parameter.Name, below, share)
				}
			}
		}
		if want := p.LongRunEvidence; o.Method == Posterior && !(math.Abs(r.LogEvidence-want[0]) < 4.5*math.Hypot(r.LogEvidenceError, want[1])) {
			t.Errorf("the log evidence is %.3f ± %.3f, want %.3f", r.LogEvidence, r.LogEvidenceError, want[0])
		}
	})
}
