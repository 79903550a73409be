package acceptance

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// reader returns the path of R or Python, as "make acceptance" installs them.
func reader(program string) string { return filepath.Join(checkout, ".env", "readers", "bin", program) }

// Each script reads a CSV file with no options. For each row it prints a line of
// NAME=VALUE, separated by tabs, with a # before each value that it took as a number.
var readers = map[string][]string{
	"pandas": {reader("python"), "-c", `
import sys, pandas
table = pandas.read_csv(sys.argv[1])
for row in table.to_dict("records"):
    print("\t".join(f"{k}={'#' if table[k].dtype.kind in 'if' else ''}{v}" for k, v in row.items()))`},
	"R": {reader("Rscript"), "-e", `table <- read.csv(commandArgs(TRUE)[1])`, "-e",
		`cells <- Map(function(k, v) paste0(k, "=", if (is.numeric(v)) sprintf("#%.17g", as.numeric(v)) else v), names(table), table)`, "-e",
		`writeLines(do.call(paste, c(unname(cells), sep = intToUtf8(9))))`},
}

type row map[string]string

func readTable(sh shell, program, path string) (rows []row) {
	sh.t.Helper()
	for line := range strings.Lines(sh.run(append(readers[program], path)...)) {
		r := row{}
		for cell := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\t") {
			name, value, _ := strings.Cut(cell, "=")
			r[name] = value
		}
		rows = append(rows, r)
	}
	return rows
}

type object = map[string]any

// wantNumbers compares a row with the numbers of its JSON object. Neither
// reader rounds correctly: pandas keeps 17 digits, leading zeros among them.
func wantNumbers(t *testing.T, r row, o any) {
	t.Helper()
	members, _ := o.(object)
	compared := 0
	for key, value := range members {
		if want, ok := value.(float64); ok {
			var got float64
			if _, err := fmt.Sscanf(r[key], "#%g", &got); err != nil || !(math.Abs(got-want) <= 1e-12*math.Abs(want)) && !(want == math.MaxFloat64 && got > want) {
				t.Errorf("%s is %q and in the JSON %v, in the row %v", key, r[key], want, r)
			}
			compared++
		}
	}
	if compared < 3 {
		t.Errorf("the JSON has %v for the row %v", o, r)
	}
}

// findObject returns the object of a JSON list that has the given members.
func findObject(list any, members object) object {
next:
	for _, element := range list.([]any) {
		for key, value := range members {
			// A label that the JSON leaves out is an empty cell, which pandas reads as nan.
			if got := element.(object)[key]; got == nil && (value == "" || value == "nan") {
				continue
			} else if got != value && fmt.Sprint("#", got) != strings.TrimSuffix(fmt.Sprint(value), ".0") {
				continue next
			}
		}
		return element.(object)
	}
	return nil
}

func TestResultsLeaveTheProgram(t *testing.T) {
	t.Parallel()
	// The trait's name is markup and a formula, and a site's needs quotes.
	const trait, site = "=<b>x</b>", `Old, "growth"`
	program, sh := buildCommand(t), shell{t: t, dir: t.TempDir(), env: []string{"LC_ALL=C.UTF-8"}}
	table := sh.run(program, "series", "--example", "trout-by-section")
	_, rows, _ := strings.Cut(table, "\n")
	first, _, _ := strings.Cut(rows, ",")
	writeFile(t, filepath.Join(sh.dir, "sites.csv"), strings.NewReplacer("length_mm", trait, "\n"+first+",", "\n\"Old, \"\"growth\"\"\",").Replace(table))
	writeFile(t, filepath.Join(sh.dir, "counts.csv"), sh.run(program, "series"))
	sh.run(program, "fit", "sites.csv", "--population", "population", "--trait", trait, "--draws", "400", "--out", "saved")
	sh.run(program, "report", "saved", "--forecast", "3", "--below", "200", "--compare", "--backtest", "--horizon", "2", "--out", "sites")
	sh.run(program, "fit", "counts.csv", "--hidden-trait", "--draws", "400", "--out", "hidden")
	var sites, hidden object
	check(t, json.Unmarshal([]byte(readFile(filepath.Join(sh.dir, "sites", "summary.json"))), &sites))
	check(t, json.Unmarshal([]byte(readFile(filepath.Join(sh.dir, "hidden", "summary.json"))), &hidden))

	for name := range readers {
		t.Run(name, func(t *testing.T) {
			sh := shell{t, sh.dir, sh.env}
			each := func(path string, count int, expected func(row) any) {
				for _, r := range readTable(sh, name, path) {
					if o := expected(r); o != nil {
						wantNumbers(t, r, o)
						count--
					}
				}
				if count != 0 {
					t.Errorf("%s has %d rows too few", path, count)
				}
			}
			parameters, models := sites["parameters"].(object), sites["comparison"].(object)["models"]
			each("sites/parameters.csv", len(parameters), func(r row) any { return parameters[r["parameter"]] })
			each("sites/comparison.csv", len(models.([]any)), func(r row) any { return findObject(models, object{"name": r["model"]}) })
			each("sites/forecast.csv", 2*len(sites["forecast"].([]any)), func(r row) any {
				step := findObject(sites["forecast"], object{"population": r["population"], "time": r["time"]})
				if r["variable"] == "'"+trait { // The apostrophe keeps a spreadsheet from running it.
					return step["traits"].(object)[trait]
				}
				step["density"].(object)["chance_below"] = step["chance_below"]
				return step["density"]
			})
			each("sites/forecast_totals.csv", len(sites["forecast_totals"].([]any)), func(r row) any {
				return findObject(sites["forecast_totals"], object{"time": r["time"]})["density"]
			})
			each("sites/forecast_lags.csv", len(sites["forecast"].([]any)), func(r row) any {
				return findObject(sites["forecast"], object{"population": r["population"], "time": r["time"]})["lags"].(object)[trait]
			})
			each("sites/backtest.csv", len(sites["backtest"].([]any)), func(r row) any {
				return findObject(sites["backtest"], object{"variable": strings.TrimPrefix(r["variable"], "'"), "horizon": r["horizon"]})
			})
			quantities := sites["findings"].(object)["quantities"].([]any)
			each("sites/findings.csv", len(quantities), func(r row) any {
				members := object{"name": r["finding"], "variable": strings.TrimPrefix(r["variable"], "'"), "population": r["population"]}
				switch r["finding"] {
				case "outrun":
					return nil
				case "synchrony":
					delete(members, "population")
				}
				return findObject(quantities, members)
			})
			if curves := readTable(sh, name, "sites/curves.csv"); len(curves) != 4*66 || !strings.HasPrefix(curves[0]["estimate"], "#") {
				t.Errorf("curves.csv has %d rows, and starts with %v", len(curves), curves[0])
			}
			each("hidden/states.csv", len(hidden["hidden_trait"].([]any)), func(r row) any {
				if r["variable"] == "count" {
					return nil
				}
				return findObject(hidden["hidden_trait"], object{"time": r["time"]})
			})
			wantText(t, fmt.Sprint(readTable(sh, name, "sites/states.csv")), "population:"+site, "variable:'"+trait)
			if draws := len(readTable(sh, name, "sites/draws.csv")); float64(draws) != sites["draws"] {
				t.Errorf("there are %d draws, and in the JSON %v", draws, sites["draws"])
			}
		})
	}

	t.Run("report", func(t *testing.T) {
		// The page goes alone to another folder, as it would by mail.
		alone := filepath.Join(t.TempDir(), "report.html")
		check(t, os.Rename(filepath.Join(sh.dir, "sites", "report.html"), alone))
		b := openTab(t)
		b.wantSelfContained(alone, func() {
			wantText(t, b.MustElement("body").MustText(), "kappa["+trait+"]", site, "scores by site", "forecasts by site", "Each site's noise")
			if b.MustHas("b") || !b.MustEval(`() => document.images.length >= 8 && [...document.images].every(e => e.naturalWidth > 0)`).Bool() {
				t.Error("the user's text became markup, or a figure is missing")
			}
		})
	})
}
