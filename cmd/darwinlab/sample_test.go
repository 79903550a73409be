package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/data"
)

type sampled struct {
	Parameters map[string]struct {
		Estimate, Lower, Upper, Mean, SD float64
		ESSBulk                          float64 `json:"ess_bulk"`
	}
	Warnings   []string
	Models     map[string]sampled
	Comparison []struct{ Model string }
}

func sampleJSON(t *testing.T, stdin string, args ...string) (s sampled) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, stdin, "sample --json", args...)), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// inSampleFolder changes to a new folder with a table and two models of it.
func inSampleFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	table := "x,y\n"
	for i := range 40 {
		table += fmt.Sprintln(i, ",", 3+0.5*float64(i)+math.Sin(float64(i*i)))
	}
	for name, content := range map[string]string{
		"d.csv":      table,
		"flat.model": "a, s := param(), param(0, inf)\nreturn -sum(observe(normal_lpdf(y, a, s)))",
		"line.model": "\ufeffa, b, s := param(), param(), param(0, inf)\r\nreturn -sum(observe(normal_lpdf(y, a+b*x, s)))\r\n",
	} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSampleWritesWhatItPrints(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	inSampleFolder(t)
	s := sampleJSON(t, "", "flat.model", "line.model", "--data", "d.csv", "--ess", "400", "--out", "out", "--figures", "svg")
	b := s.Models["line"].Parameters["b"]
	if s.Comparison[0].Model != "line" || math.Abs(b.Mean-0.5) > 4*b.SD {
		t.Errorf("got %+v", s)
	}
	draws, err := data.Read("out/line.draws.csv", data.Format{})
	if err != nil || math.Abs(stat.Mean(draws.Col("b").Float(), nil)-b.Mean) > 1e-12 {
		t.Errorf("the draws do not give the mean (error %v)", err)
	}
	page, err := os.ReadFile("out/report.html")
	if err != nil || strings.Count(string(page), "<img") != 10 || !strings.Contains(string(page), "line predicts better than flat") {
		t.Errorf("the page lacks a figure or the verdict (error %v)", err)
	}
	if one := sampleJSON(t, "", "line.model", "--data", "d.csv", "--ess", "400", "--threads", "1"); one.Parameters["b"] != b {
		t.Errorf("one thread gave %+v, and all gave %+v", one.Parameters["b"], b)
	}
}

func TestSampleMinimizeIsLeastSquares(t *testing.T) {
	inSampleFolder(t)
	frame, _ := data.Read("d.csv", data.Format{})
	a, b := stat.LinearRegression(frame.Col("x").Float(), frame.Col("y").Float(), nil, false)
	p := sampleJSON(t, "", "line.model", "--data", "d.csv", "--minimize", "--out", "out").Parameters
	if math.Abs(p["a"].Estimate-a)+math.Abs(p["b"].Estimate-b) > 1e-5 {
		t.Errorf("got %+v, want %g and %g", p, a, b)
	}
}

func TestSampleRefusals(t *testing.T) {
	inSampleFolder(t)
	for words, want := range map[string]string{
		"":                                      "name the file",
		"none.model":                            "none.model",
		"line.model":                            "line.model: line 2, column",
		"line.model line.model":                 "two models are called",
		"line.model --data d.csv --data d.csv":  "has x too",
		"line.model --minimize --draws 5":       "makes no draws",
		"line.model --data d.csv --figures pdf": "need --out",
		"line.model --data d.csv --max-evaluations 5": "--max-evaluations is 5",
	} {
		if stdout, stderr, status := darwinlab(t.Context(), "", "sample "+words); status == 0 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%q ended with status %d and %q, want %q", words, status, stderr, want)
		}
	}
}

// A reference is the mean and sd of a value, with the effective draws behind them.
type reference struct{ Mean, SD, ess float64 }

// referenceOf reads a posterior's reference draws' summary, in names that count from 0.
func referenceOf(t *testing.T, folder string) map[string]reference {
	var file struct{ Parameters map[string]reference }
	content, err := os.ReadFile(filepath.Join(folder, "reference.json"))
	if err == nil {
		err = json.Unmarshal(content, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	known := map[string]reference{}
	for name, r := range file.Parameters {
		known[regexp.MustCompile(`\[\d+`).ReplaceAllStringFunc(name, func(index string) string {
			i, _ := strconv.Atoi(index[1:])
			return fmt.Sprint("[", i-1)
		})] = reference{r.Mean, r.SD, 10_000}
	}
	return known
}

// bench/posteriors checks the same texts at five quantiles, and the last against quadrature.
func TestSampleMatchesTheReferencePosteriors(t *testing.T) {
	// One of the 2,000 comparisons strays by more than limit standard errors in 1% of runs.
	const limit = 4.6
	root := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if root == "" || testing.Short() {
		t.Skip("this needs DARWINLAB_REFERENCE_DATA, and a minute")
	}
	for _, name := range strings.Fields(`ar-k arma correlated-regression diamonds earnings eight-schools eight-schools.centred
		gauss-mix gp-poisson hmm kidiq mesquite radon capture-recapture`) {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(root, "posteriors", strings.TrimSuffix(name, ".centred"))
			run := func(model string, seed int) sampled {
				return sampleJSON(t, "", "../../bench/posteriors/declared/"+model+".model", "--data", filepath.Join(folder, "data.json"), "--seed", fmt.Sprint(seed))
			}
			known := map[string]reference{}
			switch name {
			case "radon":
				for value, p := range run("radon.non-centred", 6).Parameters {
					if !strings.HasPrefix(value, "z[") {
						known[value] = reference{p.Mean, p.SD, p.ESSBulk}
					}
				}
			case "capture-recapture":
				known["omega"] = reference{0.35, 0.09, 1000} // to the digits given
			default:
				known = referenceOf(t, folder)
			}
			worst := 0.0
			for seed := 1; seed <= 5; seed++ {
				s := run(name, seed)
				if len(s.Warnings) > 0 {
					t.Errorf("seed %d warns: %q", seed, s.Warnings)
				}
				for value, want := range known {
					got, found := s.Parameters[value]
					if name == "eight-schools.centred" && strings.HasPrefix(value, "theta_trans") {
						continue // which only the non-centred form has
					}
					se := want.SD * math.Sqrt(1/min(got.ESSBulk, 4000)+1/want.ess)
					// An sd is as uncertain as a mean where the kurtosis is 5, and twice as uncertain at 17.
					miss := max(math.Abs(got.Mean-want.Mean), math.Abs(got.SD-want.SD)/2) / se
					if worst = max(worst, miss); !found || !(miss < limit) {
						t.Errorf("seed %d: %s is %g ± %g, want %g ± %g", seed, value, got.Mean, got.SD, want.Mean, want.SD)
					}
				}
			}
			t.Logf("the worst miss among %d values is %.1f standard errors", len(known), worst)
		})
	}
}

func TestSampleReadsAHeaderInAnotherCase(t *testing.T) {
	const rows = "1,2.1\n2,3.9\n3,6.2\n4,7.8\n"
	want := succeed(t, "", "sample --minimize testdata/line.model --data", tableFile(t, "lower.csv", "time,density\n"+rows))
	got := succeed(t, "", "sample --minimize testdata/line.model --data", tableFile(t, "upper.csv", "TIME,Density\n"+rows))
	if table, _, _ := strings.Cut(want, "\nNotes"); !strings.HasPrefix(got, table) || !strings.Contains(got, "Density was taken as") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	model := "a := param()\nreturn square(a - sum(n))"
	if _, stderr, _ := darwinlab(t.Context(), model, "sample - --data", tableFile(t, "letters.csv", "x,N\n"+rows)); !strings.Contains(stderr, "unknown name n") {
		t.Errorf("n was taken for N: %s", stderr)
	}
}
