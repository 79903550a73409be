package acceptance

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The lists in testdata/released hold what releases have promised. They only grow.
var released = filepath.Join(checkout, "internal", "acceptance", "testdata", "released")

var releasing = flag.String("release", "", "add what this `program` writes, and docs/api.txt, to testdata/released")

// promises returns the lines of a released list. For a release, it first adds those that are new.
func promises(t *testing.T, list string, now []string) []string {
	t.Helper()
	path := filepath.Join(released, list)
	lines := slices.DeleteFunc(strings.Split(readFile(path), "\n"), func(line string) bool { return line == "" })
	if *releasing != "" {
		for _, line := range now {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
		writeFile(t, path, strings.Join(lines, "\n")+"\n")
	}
	if len(lines) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return lines
}

func TestReleasedListsOnlyGrow(t *testing.T) {
	sh := inCheckout(t)
	changes := sh.run("git", "log", "--format=", "--numstat", "--", released) + sh.run("git", "diff", "--numstat", "HEAD", "--", released)
	for change := range strings.Lines(changes) {
		if fields := strings.Fields(change); len(fields) == 3 && fields[1] != "0" {
			t.Errorf("%s lines were taken out of %s", fields[1], fields[2])
		}
	}
}

// releasedRuns are command lines that between them write every kind of key and column.
var releasedRuns = []struct{ name, words string }{
	{"one-trait", "fit --draws 400 --forecast 2 --below 400 --check --compare --backtest --out one-trait"},
	{"populations", "fit --example trout-by-section --draws 400 --fix b0=2 --forecast 2 --out populations"},
	{"simulated", "simulate --trait a --trait b --populations 2 --length 30 --set sd_process[density]=0.1 --set sd_process[a]=0.1 --set sd_process[b]=0.1 --out simulated/table.csv"},
	{"tiny", "simulate --length 3 --set start[density]=1e-310 --out tiny/table.csv"},
	{"transitions", "fit simulated/table.csv --trait a --trait b --population population --method transitions --out transitions"},
	{"series", "series --example trout-by-section"},
	{"counts", "series --example bison"},
	{"hidden", "fit counts/printed.csv --hidden-trait --draws 400 --out hidden"},
}

// TestReleasedOutputs holds the command to the files, JSON keys and CSV columns
// of every release. A column keeps its place too, so new ones go after it.
func TestReleasedOutputs(t *testing.T) {
	t.Parallel()
	program := *releasing
	if program == "" {
		program = buildCommand(t)
	}
	sh := shell{t: t, dir: t.TempDir()}
	var now []string
	for _, run := range releasedRuns {
		folder := filepath.Join(sh.dir, run.name)
		check(t, os.Mkdir(folder, 0o755))
		if printed := sh.run(append([]string{program}, strings.Fields(run.words)...)...); strings.HasPrefix(run.words, "series") {
			writeFile(t, filepath.Join(folder, "printed.csv"), printed)
		}
		for _, file := range must(os.ReadDir(folder)) {
			for _, feature := range fileFeatures(t, filepath.Join(folder, file.Name())) {
				now = append(now, run.name+"/"+file.Name()+" "+feature)
			}
		}
	}
	for _, feature := range promises(t, "outputs.txt", now) {
		if !slices.Contains(now, feature) {
			t.Errorf("a release wrote this, and it is gone or different: %s", feature)
		}
	}
}

// fileFeatures lists what a user's script can rely on in a file.
func fileFeatures(t *testing.T, path string) []string {
	features := []string{"is written"}
	switch filepath.Ext(path) {
	case ".csv":
		for i, name := range must(csv.NewReader(strings.NewReader(readFile(path))).Read()) {
			features = append(features, fmt.Sprintf("column %d is %s", i+1, name))
		}
	case ".json":
		var document any
		check(t, json.Unmarshal([]byte(readFile(path)), &document))
		keys := jsonKeys("", document)
		slices.Sort(keys)
		features = append(features, slices.Compact(keys)...)
	}
	return features
}

// jsonKeys lists the path to each value, with the value's type.
func jsonKeys(path string, value any) []string {
	var keys []string
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			keys = append(keys, jsonKeys(path+"."+key, member)...)
		}
	case []any:
		keys = []string{path + " is a list"}
		for _, element := range value {
			if _, sentence := element.(string); !sentence { // A fit need not have any notes or warnings.
				keys = append(keys, jsonKeys(path+"[]", element)...)
			}
		}
	case string:
		keys = []string{path + " is text"}
	case bool:
		keys = []string{path + " is true or false"}
	default: // A number that is not finite is null.
		keys = []string{path + " is a number"}
	}
	return keys
}
