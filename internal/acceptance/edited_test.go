package acceptance

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// strictClaims makes show.Claim fail, as it does under make test.
const strictClaims = "DARWINLAB_STRICT_CLAIMS=1"

// An edit is what a user does to a copy of a notebook, in a folder of their own.
type edit struct {
	name, notebook string
	// lesson says that the edit is to the lesson. Otherwise that is left out,
	// since the user's part must need only the first cell.
	lesson  bool
	replace []string // old and new, in turn
	files   map[string]string
	want    func(t *testing.T, printed, dir string)
}

var edits = []edit{
	{
		name: "own ages", notebook: "12-life-cycles",
		replace: []string{`File: ""`, `File: "ages.csv"`, `Individuals: true,`, ``, `{"length"}`, `{}`, `"length:75"`, `"age"`},
		files:   map[string]string{"ages.csv": ages()},
		want: func(t *testing.T, printed, _ string) {
			wantNumber(t, printed, `\nsurvival\[0\] +(\S+)`, 0.3, 0.05)
		},
	},
	{
		name: "own table and scenarios", notebook: "07-your-own-data",
		replace: []string{
			`File:   ""`, `File: "nests.csv"`, `"year"`, `"season"`, `"count"`, `"nests"`, `{"weight_lb"}`, `{}`, `{"weight_lb_se"}`, `{}`,
			`// Covariates:  []string{"rain"}`, `Covariates: []string{"snow_cm"}`, `Below:     200`, `Below: 300`,
			`Scenarios: []string{}`, `Scenarios: []string{"mild.csv", "harsh.csv"}`, `Folder:    ""`, `Folder: "results"`,
		},
		files: map[string]string{"nests.csv": nests(), "mild.csv": winters(30), "harsh.csv": winters(75)},
		want: func(t *testing.T, printed, dir string) {
			wantSnow(t, printed, "mild", "harsh")
			wantText(t, readFile(filepath.Join(dir, "results", "report.html")), "harsh")
			if strings.Contains(readFile(filepath.Join(dir, "study.ipynb")), "Konza") {
				t.Error("the example's credit is still there")
			}
		},
	},
	{
		name: "own weather", notebook: "08-changing-climate",
		replace: []string{
			`File: ""`, `File: "nests.csv"`, `"year"`, `"season"`, `"count"`, `"nests"`, `"effort"`, `""`, `{"weight_g"}`, `{}`, `{"weight_g_se"}`, `{}`,
			`"summer_rain_mm"`, `"snow_cm"`, `{"dry": -1, "wet": 1}`, `{"green": -1}`, `Below:     200`, `Below: 300`,
			`Scenarios: []string{}`, `Scenarios: []string{"harsh.csv"}`,
		},
		files: map[string]string{"nests.csv": nests(), "harsh.csv": winters(75)},
		want:  func(t *testing.T, printed, _ string) { wantSnow(t, printed, "green", "harsh") },
	},
	{
		name: "own formula and file", notebook: "09-your-own-model",
		replace: []string{
			"ld50, slope := param(0, inf), param()", "rate := param(0, inf)", "p := 1 / (1 + exp(-slope * log(dose / ld50)))", "",
			"lognormal_lpdf(ld50, log(5), 2) + normal_lpdf(slope, 0, 5)", "exponential_lpdf(rate, 1)",
			"binomial_lpmf(dead, n, p)", "poisson_lpmf(calls_heard, rate)", `File: ""`, `File: "calls.csv"`,
		},
		files: map[string]string{"calls.csv": "night,calls heard\n1,3\n2,0\n3,5\n4,2\n"},
		want: func(t *testing.T, printed, _ string) {
			// The posterior is gamma(11, 5), and Z = 10! / (5¹¹ 3! 5! 2!).
			wantNumber(t, printed, `\nrate +(\S+)`, 2.2, 0.06)
			wantNumber(t, printed, `ln Z is (\S+)`, math.Log(3628800/(math.Pow(5, 11)*6*120*2)), 0.05)
			wantNumber(t, printed, `value\nrate +(\S+)`, 2, 1e-4)
		},
	},
	{
		name: "own fitness and table", notebook: "10-your-own-biology",
		replace: []string{
			"r - cost*mass - log(1 + density/(room*mass*mass))", "r - density/room - harm*(snow_cm-50)",
			`"cost": darwinfit.LogNormal(0.2, 1)`, `"harm": darwinfit.Normal(0, 0.05)`, "LogNormal(50, 1)", "LogNormal(500, 1)",
			`File:    ""`, `File: "nests.csv"`,
			`Time: "year", Density: "count", Traits: []string{"mass"}`, `Time: "season", Density: "nests", Covariates: []string{"snow_cm"}`,
		},
		files: map[string]string{"nests.csv": nests()},
		want: func(t *testing.T, printed, _ string) {
			wantNumber(t, printed, `\nharm +(\S+)`, snowHarm, 0.002)
			wantNumber(t, printed, `a stable equilibrium at nests = (\d+)`, 500, 50)
			wantNumber(t, printed, `is lost at r = (\S+) \(flip\)`, 2, 0.05) // as Ricker's map is
		},
	},
	{
		name: "own records", notebook: "11-keeping-up",
		replace: []string{`File: ""`, `File: "broods.csv"`, `Survived:    "survived",`, "", `Density:     "count",`, "", `{"temperature"}`, `{}`},
		files:   map[string]string{"broods.csv": broods()},
		want: func(t *testing.T, printed, _ string) {
			wantNumber(t, printed, `\nw\[day\] +(\S+)`, 10, 1.5)
			wantNumber(t, printed, `\nsd_phenotype\[day\] +(\S+)`, 5, 0.2)
		},
	},
	{
		name: "a lesson whose equilibrium stays stable", notebook: "10-your-own-biology", lesson: true,
		replace: []string{"density/room*exp(-edge*(size-mean(size)))", "log(1 + density/room*exp(-edge*(size-mean(size))))"},
		want: func(t *testing.T, printed, _ string) {
			wantText(t, printed, "From r = 0.5 to 6, the equilibrium never loses its stability.", "differs from the original example's")
		},
	},
}

const snowHarm = 0.01 // to log growth, for each centimetre

// nests follows Ricker's map with a capacity of 500 at the usual snow of 50 ± 15 cm.
// Twenty-five more centimetres each winter would halve that.
func nests() string {
	random, count, table := rand.New(rand.NewPCG(1, 2)), 200.0, "season,nests,snow_cm\n"
	for season := 1981; season <= 2020; season++ {
		snow := 50 + 15*random.NormFloat64()
		table += fmt.Sprintf("%d,%.0f,%.1f\n", season, count, snow)
		count *= math.Exp(0.5*(1-count/500) - snowHarm*(snow-50) + 0.03*random.NormFloat64())
	}
	return table
}

// ages has young of which three in ten survive, and adults of which six in ten do.
func ages() string {
	random, young, adults, table := rand.New(rand.NewPCG(1, 2)), 400.0, 300.0, []string{"year,age,count"}
	for year := 1991; year <= 2020; year++ {
		table = append(table, fmt.Sprintf("%d,0,%.0f\n%d,1,%.0f", year, young, year, adults))
		young, adults = 400*math.Exp(0.6*random.NormFloat64()), (0.3*young+0.6*adults)*math.Exp(0.03*random.NormFloat64())
	}
	return strings.Join(table, "\n")
}

// broods has about 300 birds a year, whose recruits peak on day 120 with a width of 10 days.
func broods() string {
	random, table := rand.New(rand.NewPCG(1, 2)), []string{"year,day,recruits"}
	for year := 2001; year <= 2025; year++ {
		for range 280 + random.IntN(40) {
			day, recruits := 120+5*random.NormFloat64(), 0
			for range 4 {
				if random.Float64() < 0.28*math.Exp(-(day-120)*(day-120)/200) {
					recruits++
				}
			}
			table = append(table, fmt.Sprintf("%d,%.1f,%d", year, day, recruits))
		}
	}
	return strings.Join(table, "\n")
}

func winters(snow float64) string {
	table := "season,snow_cm\n"
	for season := 2021; season <= 2030; season++ {
		table += fmt.Sprintf("%d,%g\n", season, snow)
	}
	return table
}

func wantSnow(t *testing.T, printed, safe, harmful string) {
	t.Helper()
	const risk = `”, the chance that nests falls below 300 at least once by 2030 is (?:below |above )?(\d+)%`
	wantNumber(t, printed, `\ngrowth\[snow_cm\] +(\S+)`, -snowHarm, 0.002)
	wantNumber(t, printed, safe+risk, 0, 5)
	wantNumber(t, printed, harmful+risk, 100, 20)
}

// wantNumber checks the number that a pattern's group first matches.
func wantNumber(t *testing.T, printed, pattern string, want, tolerance float64) {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(printed)
	if match == nil {
		t.Errorf("no %s in:\n%s", pattern, printed)
		return
	}
	if got, err := strconv.ParseFloat(match[1], 64); err != nil || !(math.Abs(got-want) <= tolerance) {
		t.Errorf("got %q, want %g ± %g", match[0], want, tolerance)
	}
}

func holding(text string) func(cell) bool {
	return func(c cell) bool { return c.Type == "code" && strings.Contains(string(c.Source), text) }
}

// code returns the code cells of the edited notebook.
func (e edit) code(t *testing.T) (sources []string) {
	t.Helper()
	cells := readNotebook(t, filepath.Join(checkout, "notebooks", e.notebook+".ipynb")).Cells
	cells = slices.DeleteFunc(cells, func(c cell) bool { return c.Type != "code" })
	if own := slices.IndexFunc(cells, holding("type Settings struct")); own > 1 && !e.lesson {
		cells = slices.Delete(cells, 1, own)
	}
	for pair := range slices.Chunk(e.replace, 2) {
		at := slices.IndexFunc(cells, holding("var settings ="))
		if e.lesson {
			at = slices.IndexFunc(cells, holding(pair[0]))
		}
		if at < 0 || !holding(pair[0])(cells[at]) {
			t.Fatalf("there is no %s to edit", pair[0])
		}
		cells[at].Source = text(strings.Replace(string(cells[at].Source), pair[0], pair[1], 1))
	}
	for _, c := range cells {
		sources = append(sources, string(c.Source))
	}
	return sources
}

func TestEditedNotebooksRunToTheEnd(t *testing.T) {
	for _, e := range edits {
		t.Run(e.notebook+" "+e.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for name, content := range e.files {
				writeFile(t, filepath.Join(dir, name), content)
			}
			path := filepath.Join(dir, "study.ipynb")
			writeNotebook(t, path, e.code(t)...)
			inCheckout(t).run("make", "notebooks", `NOTEBOOKS="`+path+`"`)
			printed := ""
			for _, c := range readNotebook(t, path).Cells {
				if c.failed() {
					t.Fatalf("this cell failed:\n%s\n%s", c.Source, c.printed())
				}
				printed += c.printed()
			}
			e.want(t, printed, dir)
		})
	}
}

// TestNotebooksInviteEditsInOnePlace holds the style that docs/contributing.md gives.
func TestNotebooksInviteEditsInOnePlace(t *testing.T) {
	eachNotebook(t, func(t *testing.T, name string, n notebook) {
		if slices.ContainsFunc(n.Cells, holding("show.Check(")) {
			t.Error("show.Check would stop a reader who changes the example: use show.Claim")
		}
		at := slices.IndexFunc(n.Cells, holding("var settings ="))
		if at < 0 {
			return
		}
		if first := n.Cells[slices.IndexFunc(n.Cells, holding(""))]; !strings.HasPrefix(string(first.Source), "%reset\n") {
			t.Error("start the first cell with %reset, or a misspelt setting leaves the old one in force")
		}
		if slices.ContainsFunc(n.Cells[at:], holding("show.Claim(")) {
			t.Error("a claim judges the user's part: make that text from the results")
		}
		if !slices.ContainsFunc(edits, func(e edit) bool { return e.notebook == name && !e.lesson }) {
			t.Error("no test edits its settings: add one to edits")
		}
	})
}

func TestAFalseClaimFailsMakeTest(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "claim.ipynb")
	writeNotebook(t, path, "%noautoget\nimport \""+module+"/notebooks/show\"\n%%\nshow.Claim(false, \"the lag is %d days\", 3)")
	// As in the project's own notebooks, no failure is expected.
	writeFile(t, path, strings.ReplaceAll(readFile(path), string(must(json.Marshal(expectsFailure))), "[]"))
	out, err := inCheckout(t).command("make", "test-notebooks", `NOTEBOOKS="`+path+`"`).CombinedOutput()
	if err == nil {
		t.Error("make test-notebooks passed")
	}
	wantText(t, string(out), "this claim is false: the lag is 3 days")
}
