package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const quickEach = " --each population --fitness ricker --draws 100 --forecast 2"

func simulatedScheme(t *testing.T, sites string) string {
	return succeed(t, "", "simulate --length 15 --set sd_process[density]=0.2 --set start[density]=50 --populations "+sites)
}

func TestALabelIsTheSameAloneAndInAShard(t *testing.T) {
	table := simulatedScheme(t, "4") + "9,1,50,0\n"
	stdout, stderr, status := darwinlab(t.Context(), table, "fit - --json --check --shard 1/2"+quickEach)
	lines := strings.Split(strings.TrimSpace(stdout), "\n")
	if status != statusFailed || len(lines) != 3 || !strings.Contains(lines[2], `"error":`) || !strings.Contains(stderr, `"9": `) {
		t.Fatalf("status %d, %d lines and the message %q", status, len(lines), stderr)
	}
	var inShard, alone map[string]any
	noError(t, json.Unmarshal([]byte(lines[1]), &inShard))
	label, _ := inShard["label"].(string)
	noError(t, json.Unmarshal([]byte(succeed(t, table, "fit - --json --check"+strings.Replace(quickEach, "--each population", "--where population="+label, 1))), &alone))
	for key, want := range alone {
		if key != "notes" && !reflect.DeepEqual(inShard[key], want) { // The notes count the table's other rows.
			t.Errorf("%s is %v in the shard, and %v alone", key, inShard[key], want)
		}
	}
}

func TestSeriesPrintsWhatEachFits(t *testing.T) {
	const wide = "site,2001,2002,2003,2004,2005,2006\nnorth,NULL,510,420,630,440,550\n=south,380,290,470,360,450,NULL\n"
	const flags = " --each site --fitness ricker --draws 100"
	long := succeed(t, wide, "series - --each site")
	want := succeed(t, wide, "fit -"+flags)
	if got := succeed(t, long, "fit -"+flags); got != want || !strings.HasPrefix(got, "label,parameter,estimate,") || strings.Count(long, "\n") != 11 {
		t.Errorf("the table\n%s\ngives\n%s\nwant\n%s", long, got, want)
	}
}

func TestAChangedScenarioIsNotResumed(t *testing.T) {
	table, folder, plan := simulatedScheme(t, "2"), t.TempDir(), tableFile(t, "cull.csv", "time,removals\n15,5\n16,5\n")
	succeed(t, table, "fit -"+quickEach, "--scenario", plan, "--out", folder)
	if forecast, err := os.ReadFile(filepath.Join(folder, "forecast.csv")); err != nil || strings.Count(string(forecast), ",cull") != 4 {
		t.Errorf("the forecast is %s (%v)", forecast, err)
	}
	noError(t, os.WriteFile(plan, []byte("time,removals\n15,9\n16,9\n"), 0o600))
	if _, stderr, _ := darwinlab(t.Context(), table, "fit -"+quickEach, "--scenario", plan, "--out", folder); !strings.Contains(stderr, "other settings (scenarios") {
		t.Errorf("the message is %q", stderr)
	}
}

func TestFaultsInBatchesNameTheirRemedy(t *testing.T) {
	table, folder := simulatedScheme(t, "2"), filepath.Join(t.TempDir(), "first")
	succeed(t, table, "fit - --shard 1/2"+quickEach+" --out", folder)
	for _, c := range []struct {
		words, want string
		more        []string
	}{
		{"fit - --shard 1/2", "needs --each", nil},
		{"fit - --each population --shard 0/2", "from 1 to N", nil},
		{"fit - --each population --shard 3/2", "from 1 to N", nil},
		{"fit - --each site", `no column "site"`, nil},
		{"fit - --each population --below 3", "--forecast", nil},
		{"fit - --each population --figures pdf", "no figures", nil},
		{"fit - --shard 1/2 --check" + quickEach + " --out", "other settings", []string{folder}},
		{"merge", "--out", []string{folder}},
		{"merge --out", "missing: 2.", []string{t.TempDir(), folder}},
	} {
		if stdout, stderr, status := darwinlab(t.Context(), table, c.words, c.more...); stdout != "" || status == 0 || !strings.Contains(stderr, c.want) {
			t.Errorf("darwinlab %s: status %d, output %q and message %q; want %q", c.words, status, stdout, stderr, c.want)
		}
	}
}
