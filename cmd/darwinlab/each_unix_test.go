//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAKilledBatchResumesToTheSameBytes(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many fits")
	}
	file := tableFile(t, "scheme.csv", succeed(t, "", "simulate --populations 60 --length 25 --set sd_process[density]=0.1 --set sd_process[trait1]=0.1"))
	const words = "fit --json --each population --trait trait1 --method transitions --draws 100 --out"
	unbroken, broken := t.TempDir(), t.TempDir()
	want := succeed(t, "", words, unbroken, file)

	// With its output unread the program fills the pipe, so it cannot end before the signal.
	cmd := program(t, words, broken, file)
	lines, err := cmd.StdoutPipe()
	noError(t, err)
	noError(t, cmd.Start())
	_, err = bufio.NewReader(lines).ReadString('\n')
	noError(t, err)
	noError(t, cmd.Process.Kill())
	wantExit(t, cmd.Wait(), -1)
	if _, err := os.Stat(filepath.Join(broken, "parameters.csv")); err == nil {
		t.Fatal("the run ended before it was killed")
	}

	got, stderr, status := darwinlab(t.Context(), "", words, broken, file, "--threads", "3")
	if status != 0 || got != want || !strings.Contains(stderr, "An earlier run had done") {
		t.Errorf("the second run has status %d, says %q, and prints %d bytes for %d", status, stderr, len(got), len(want))
	}
	if differences, err := exec.Command("diff", "-rq", unbroken, broken).CombinedOutput(); err != nil {
		t.Errorf("the folders differ (%v): %s", err, differences)
	}
}
