package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const smallStudy = "simulate --individuals --trait day --length 8 --set size=80 --set h2[day]=0.6"

func TestSimulatedRecordsAreReadBack(t *testing.T) {
	const columns = " - --trait day --covariate temperature"
	const ofRecords = " --individuals --id id --recruits recruits --survived survived --density count"
	records := succeed(t, "", smallStudy+" --set sampled=0.9 --one-sex day")
	yearly := succeed(t, records, "series"+columns+ofRecords)
	if again := succeed(t, yearly, "series"+columns+" --trait-se day_se --trait-sd day_sd"); again != yearly || !strings.Contains(yearly, "day_gradient") {
		t.Errorf("the summary\n%s\nwas read back as\n%s", yearly, again)
	}
	if out := succeed(t, records, "fit"+columns+ofRecords+" --mother mother --father father --draws 100"); !strings.Contains(out, "The pedigree puts the heritability of day") {
		t.Errorf("the fit says nothing of the pedigree:\n%s", out)
	}
	if out := succeed(t, "", "series --example great-tits"); !strings.Contains(out, "spring_temperature,lay_date_sd,lay_date_n,lay_date_pivot") {
		t.Errorf("the example lacks its summaries:\n%s", out)
	}
}

func TestHeritability(t *testing.T) {
	folder := t.TempDir()
	records, values := filepath.Join(folder, "records.csv"), filepath.Join(folder, "values.csv")
	succeed(t, "", smallStudy, "--out", records)
	const command = "heritability --trait day --adjust sex --ess 100 --json"
	out := succeed(t, "", command, records, "--pedigree", records, "--breeding-values", values)
	var result struct {
		Traits []struct{ Parameters map[string]estimate }
	}
	if err := json.Unmarshal([]byte(out), &result); err != nil || len(result.Traits) != 1 {
		t.Fatalf("%v: %s", err, out)
	}
	if h := result.Traits[0].Parameters["h2[day]"]; h.Lower < 0.25 || h.Upper < 0.5 || h.Upper > 0.85 {
		t.Errorf("h2 is %+v, want about 0.6", h)
	}
	if own := succeed(t, "", command, records, "--mother", "mother", "--father", "father"); !strings.HasSuffix(own, out[strings.Index(out, `"parameters"`):]) {
		t.Errorf("the records' own parents give\n%s\nbut as a pedigree they give\n%s", own, out)
	}
	if table, err := os.ReadFile(values); err != nil || !strings.HasPrefix(string(table), "trait,id,mean,sd,records\nday,1,") {
		t.Errorf("the breeding values are %.80s (%v)", table, err)
	}
	for want, args := range map[string][]string{
		"overwritten":         {command, records, "--mother", "mother", "--estimates", records},
		"--pedigree":          {command, records},
		"name the file":       {command + " --mother mother"},
		"give --individuals":  {"fit --trait day --mother mother", records},
		"in place of --each":  {"fit --individuals --mother mother --each sex", records},
		"w[trait1]":           {"simulate --individuals --set w[day]=3"},
		"survival is 2":       {"simulate --individuals --set survival=2"},
		"cannot be named":     {"simulate --individuals --trait year"},
		"needs --individuals": {"simulate --one-sex day"},
	} {
		if _, stderr, status := darwinlab(t.Context(), "", args[0], args[1:]...); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%q ended with status %d and %q, want %q", args, status, stderr, want)
		}
	}
}
