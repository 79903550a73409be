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
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// pinned is what a release gave for a fit that it saved.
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
	first  bool // it is from the first release
}

func eachPinned(t *testing.T, test func(*testing.T, pinned)) {
	paths, _ := filepath.Glob("testdata/release*/*.fit")
	if len(paths) < 16 {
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
			p := pinned{text: string(read("txt")), result: new(Result), first: strings.Contains(path, "release1")}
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
		// Elements may be added too.
		for i, element := range want {
			at := slices.IndexFunc(list, func(v any) bool { return missingFrom(v, element, "") == "" })
			if at < 0 && len(list) > 0 {
				return missingFrom(list[0], element, fmt.Sprint(path, "/", i))
			} else if at < 0 {
				return fmt.Sprint(path, "/", i, " is missing")
			}
			list = list[at+1:]
		}
		return ""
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

// withdraw takes out what the release said wrongly, and the conclusion that rested
// on it: findings that yearly means cannot give.
func (p *pinned) withdraw() {
	wrong := regexp.MustCompile(`.*\b(critical_rate|outrun|change_by_selection|change_by_noise)\b.*`)
	p.text = wrong.ReplaceAllString(p.text, "")
	// An interval of no width is now put in words, and no covariate means no plasticity.
	p.text = regexp.MustCompile(`\S+ to \S+|.*change_by_plasticity +0 +0 to 0.*`).ReplaceAllStringFunc(p.text, func(found string) string {
		if lower, upper, _ := strings.Cut(found, " to "); lower == upper || strings.Contains(found, "change_by_plasticity") {
			return ""
		}
		return found
	})
	// Sites' rows and the total's forecast have moved. The JSON still pins their numbers.
	p.text = regexp.MustCompile(`(?m)^\S+@.*|^start\[hidden,.*|The total of all.*\n\n(.+\n)+`).ReplaceAllString(p.text, "")
	if findings, ok := p.Report.(map[string]any)["findings"].(map[string]any); ok {
		findings["quantities"] = slices.DeleteFunc(findings["quantities"].([]any), func(q any) bool {
			own := q.(map[string]any)
			return wrong.MatchString(own["name"].(string)) || own["name"] == "change_by_plasticity" && own["lower"] == own["upper"]
		})
		for _, key := range []string{"conclusion", "notes", "outrun"} {
			delete(findings, key)
		}
	}
}

// printed matches the numbers of a report.
var printed = regexp.MustCompile(`-?\d[\d.]*(?:e[-+]\d+)?`)

func TestReleasedFitsGiveTheirNumbers(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	check := func(t *testing.T, p pinned, r *Result) {
		report := reportOf(t, r, 4)
		report.Below = 100
		if p.first { // several populations have since got checks of their own
			report.Checks.Statistics = slices.DeleteFunc(report.Checks.Statistics, func(s Statistic) bool {
				return s.Name == "correlation of changes between sites" || s.Name == "typical one-step change in the total"
			})
		} else if findings, err := r.Findings(); err != nil {
			t.Fatal(err)
		} else {
			if report.Findings = findings; findings.KeepsUp != "cannot tell" || slices.ContainsFunc(findings.Outrun, func(r Risk) bool { return !math.IsNaN(r.Probability) }) {
				t.Errorf("yearly means give a verdict: %s", findings.Conclusion)
			}
		}
		// What the data do not bound is no longer shown, but must still be there.
		shown := *r
		shown.Parameters, report.Result = slices.Clone(r.Parameters), &shown
		for i := range shown.Parameters {
			shown.Parameters[i].Unbounded = false
		}
		for i := range report.Forecast.Lags {
			report.Forecast.Lags[i].Unbounded = false
		}
		for i := 0; report.Findings != nil && i < len(report.Findings.Quantities); i++ {
			report.Findings.Quantities[i].Unbounded = false
		}
		// Words may change and numbers be added, but each that was printed still is, in its order.
		now := printed.FindAllString(report.String(), -1)
		for i, number := range printed.FindAllString(p.text, -1) {
			at := slices.Index(now, number)
			if at < 0 {
				t.Fatalf("printed number %d, %s, is missing from\n%s", i, number, report)
			}
			now = now[at+1:]
		}
		var got, paths any
		if data, err := json.Marshal([]any{report, r.saved().Paths}); err != nil || json.Unmarshal(data, &got) != nil {
			t.Fatal(err)
		}
		if data, err := json.Marshal(p.Paths); err != nil || json.Unmarshal(data, &paths) != nil {
			t.Fatal(err)
		}
		if missing := missingFrom(got, []any{p.Report, paths}, ""); missing != "" {
			t.Error(missing)
		}
	}
	eachPinned(t, func(t *testing.T, p pinned) {
		p.withdraw()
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
		rivals, err := p.result.fitted.Rivals()
		if err != nil {
			t.Fatal(err)
		}
		for _, point := range p.Points {
			m := p.result.fitted.Model
			if point.Model != "" {
				m = rivals[slices.IndexFunc(rivals, func(r model.Rival) bool { return r.Name == point.Model })].Model
			}
			row := make([]float64, len(m.Slots))
			for at, s := range m.Slots {
				row[at] = point.Row[s.Name]
			}
			if got := filter.New(m).LogLikelihoods([][]float64{row})[0]; !scalar.EqualWithinAbsOrRel(got, point.LogLikelihood, 1e-9, 1e-9) {
				t.Errorf("%s: the log-likelihood is %.12g, want %.12g", point.Model, got, point.LogLikelihood)
			}
		}
	})
}

func TestNewFitsAgreeWithReleasedOnes(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	eachPinned(t, func(t *testing.T, p pinned) {
		o := p.result.Options
		if o.Method == Posterior && o.Environment == StableEnvironment {
			return // its priors were not those of today
		}
		if _, m, err := prepare(p.result.Series, o); err != nil {
			t.Fatal(err)
		} else if m.Chancy() || m.Removals {
			return // whole counts and harvests have since got other models
		}
		o.Workers, o.Draws, o.MinESS = 1, 0, 0
		// By default a covariate may now move the optimum too.
		if _, m, err := prepare(p.result.Series, o); err == nil {
			for _, s := range m.Slots {
				if _, had := p.LongRun[s.Name]; !had && s.Kind == model.Shift {
					o = o.WithFixed(s.Name, 0)
				}
			}
		}
		if o.Environment == DriftingEnvironment { // its drift was not damped
			o = o.WithFixed("damping", 0)
		}
		d, m, err := prepare(p.result.Series, o)
		if err != nil {
			t.Fatal(err)
		}
		m.Expected.Follows = false // its priors of b0 and of the capacity's trend were apart
		fit := d.fitPosterior
		if o.Method == Transitions {
			fit = d.fitTransitions
		}
		r, err := fit(t.Context(), filter.New(m))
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
