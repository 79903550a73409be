package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAReportKeepsTheRedListAndTheCatch(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws two folders of figures")
	}
	stock := succeed(t, "", "simulate --fitness ricker --set r=0.6 --set K=1000 --set start[density]=1000 --set sd_process[density]=0.05 --removals 110 --length 25")
	_, rows, _ := strings.Cut(stock, ",")
	folder := t.TempDir()
	first := succeed(t, "year,"+rows, "fit - --removals removals --draws 200 --forecast 5 --below 400 --risk 0.1 --generation-time 4 --figures svg --out", folder)
	for _, want := range []string{"maximum sustainable yield", "The largest constant catch", "Red List criteria, for a generation of 4 years"} {
		if !strings.Contains(first, want) {
			t.Errorf("no %q in:\n%s", want, first)
		}
	}
	if again := succeed(t, "", "report --figures svg --out", folder, folder); again != first {
		t.Errorf("the report is\n%s\nand the fit was\n%s", again, first)
	}
	for _, name := range []string{"kobe.svg", "red_list.csv", "index.csv"} {
		if _, err := os.Stat(filepath.Join(folder, name)); err != nil {
			t.Error(err)
		}
	}
	if _, stderr, status := darwinlab(t.Context(), "", "fit --risk 10"); status == 0 || !strings.Contains(stderr, "a chance such as 0.1") {
		t.Errorf("a risk of 10 gives %d: %s", status, stderr)
	}
}
