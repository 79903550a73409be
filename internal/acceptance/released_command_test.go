package acceptance

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// releasedRuns are command lines that between them write every kind of key and column.
var releasedRuns = []struct{ name, words string }{
	{"one-trait", "fit --draws 400 --forecast 2 --below 400 --check --compare --backtest --horizon 2 --out one-trait"},
	{"populations", "fit --example trout-by-section --draws 400 --fix b0=2 --forecast 2 --out populations"},
	{"simulated", "simulate --trait a --trait b --populations 2 --length 30 --set sd_process[density]=0.1 --set sd_process[a]=0.1 --set sd_process[b]=0.1 --out simulated/table.csv"},
	{"tiny", "simulate --length 3 --set start[density]=1e-310 --out tiny/table.csv"},
	{"transitions", "fit simulated/table.csv --trait a --trait b --population population --method transitions --out transitions"},
	{"series", "series --example trout-by-section"},
	{"counts", "series --example bison"},
	{"hidden", "fit counts/printed.csv --hidden-trait --draws 400 --out hidden"},
	{"weather", "fit --example kangaroo-rats-rain --draws 400 --scenario dry.csv --out weather"},
	{"forest", "simulate --species a --species b --length 30 --set sd_process[density]=0.1 --set start[density]=100 --out forest/table.csv"},
	{"species", "fit forest/table.csv --species species --draws 400 --forecast 2 --out species"},
	{"animals", "simulate --whole-animals --length 30 --set start[density]=10 --set c0=0.1 --out animals/table.csv"},
	{"few", "fit animals/table.csv --fitness ricker --draws 400 --forecast 2 --out few"},
	{"batch", "fit --example trout-by-section --each population --draws 400 --forecast 2 --out batch"},
}

// TestReleasedCommand holds the command to the flags, files, JSON keys and CSV
// columns that the releases' docs name.
func TestReleasedCommand(t *testing.T) {
	t.Parallel()
	path := filepath.Join(released, "command.txt")
	promised := linesOf(path)
	if *releasing != "" {
		named := map[string]bool{}
		for _, page := range userDocs(*releasing, "*.md") {
			for _, word := range words.FindAllString(readFile(page), -1) {
				named[word] = true
			}
		}
		for _, feature := range commandOffers(t, buildRelease(t)) {
			subject, _, _ := strings.Cut(feature, " is ")
			if all := words.FindAllString(subject, -1); named[all[len(all)-1]] {
				promised = append(promised, feature)
			}
		}
		slices.Sort(promised)
		writeFile(t, path, strings.Join(slices.Compact(promised), "\n")+"\n")
		return
	}
	if len(promised) == 0 {
		t.Fatalf("%s is empty", path)
	}
	now := commandOffers(t, buildCommand(t))
	for _, feature := range promised {
		if !slices.Contains(now, feature) {
			broken(t, "gone or different: "+feature)
		}
	}
}

var words = regexp.MustCompile(`[\w-]+`)

// commandOffers lists what a user's script can rely on. Each line's subject ends in the word that the docs would use.
func commandOffers(t *testing.T, program string) (features []string) {
	flagAndChoice := regexp.MustCompile(`^darwinlab \S+ \S+( [a-z]+\b)?`)
	for _, feature := range commandFeatures(t, program) {
		features = append(features, flagAndChoice.FindString(feature))
	}
	sh := shell{t: t, dir: t.TempDir()}
	writeFile(t, filepath.Join(sh.dir, "dry.csv"), "year,summer_rain_mm\n2003,200\n2004,200\n")
	for _, run := range releasedRuns {
		folder := filepath.Join(sh.dir, run.name)
		check(t, os.Mkdir(folder, 0o755))
		if printed := sh.run(append([]string{program}, strings.Fields(run.words)...)...); strings.HasPrefix(run.words, "series") {
			writeFile(t, filepath.Join(folder, "printed.csv"), printed)
		}
		for _, file := range must(os.ReadDir(folder)) {
			if !strings.HasPrefix(file.Name(), ".") {
				features = append(features, fileFeatures(t, filepath.Join(folder, file.Name()))...)
			}
		}
	}
	return features
}

func fileFeatures(t *testing.T, path string) []string {
	name := filepath.Base(path)
	features := []string{strings.TrimSuffix(name, filepath.Ext(name)) + " is written as " + name}
	switch filepath.Ext(name) {
	case ".csv":
		for _, column := range must(csv.NewReader(strings.NewReader(readFile(path))).Read()) {
			kind, _, _ := strings.Cut(column, "[") // Parameters head the columns of the draws.
			features = append(features, name+" has "+kind)
		}
	case ".json":
		var document any
		check(t, json.Unmarshal([]byte(readFile(path)), &document))
		features = append(features, jsonKeys("JSON ", document)...)
	}
	return features
}

// jsonKeys lists the path to each value, with the value's type.
func jsonKeys(path string, value any) []string {
	var keys []string
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if slices.Contains([]string{".parameters", ".traits", ".lags"}, filepath.Ext(path)) {
				key = "*" // It is a name from the data.
			}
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
