//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// asProgram names the variable under which the test binary is the command itself.
const asProgram = "DARWINLAB_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// program returns the command as a process of its own, which is killed if it hangs.
func program(t *testing.T, words string, more ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	// Tests that run under nohup or in a script's background ignore these. The
	// program would inherit that, but it does not inherit a handler.
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	cmd := exec.CommandContext(ctx, os.Args[0], append(strings.Fields(words), more...)...)
	cmd.Env = append(cmd.Environ(), asProgram+"=1")
	return cmd
}

func wantExit(t *testing.T, err error, status int) {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != status {
		t.Errorf("the program ended with %v, want status %d", err, status)
	}
}

func TestAClosedPipeLosesNothing(t *testing.T) {
	folder := t.TempDir()
	reader, writer, err := os.Pipe()
	noError(t, err)
	noError(t, reader.Close())
	var complaints strings.Builder
	cmd := program(t, quickFit+" --out", folder)
	cmd.Stdout, cmd.Stderr = writer, &complaints
	if err := cmd.Run(); err != nil || strings.Contains(complaints.String(), "pipe") {
		t.Errorf("the program ended with %v: %s", err, &complaints)
	}
	wantFiles(t, folder, savedFit, "parameters.csv", "report.html")
}

func TestTheFirstInterruptEndsAWaitForInput(t *testing.T) {
	cmd := program(t, "fit -")
	stdin, err := cmd.StdinPipe()
	noError(t, err)
	noError(t, cmd.Start())
	// This is more than a pipe holds, so the program is reading by the time that it is written.
	_, err = io.Copy(stdin, bytes.NewReader(bytes.Repeat([]byte("2011,12\n"), 20_000)))
	noError(t, err)
	noError(t, cmd.Process.Signal(os.Interrupt))
	wantExit(t, cmd.Wait(), statusInterrupted)
}

func TestSignalsLeaveNoTemporaryFile(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes a long table")
	}
	for _, signals := range [][]os.Signal{{syscall.SIGTERM}, {syscall.SIGHUP, syscall.SIGTERM}} {
		folder := t.TempDir()
		cmd := program(t, "simulate --length 200000 --trait a --trait b --trait c --set sd_process[a]=0.1 --out", filepath.Join(folder, "table.csv"))
		noError(t, cmd.Start())
		for deadline := time.Now().Add(time.Minute); len(filesIn(t, folder)) == 0; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("nothing was written")
			}
		}
		for _, s := range signals {
			noError(t, cmd.Process.Signal(s))
		}
		_ = cmd.Wait() // It may have finished the table, or not.
		if left := strings.Join(filesIn(t, folder), " "); left != "" && left != "table.csv" {
			t.Errorf("after %v the folder holds %s", signals, left)
		}
	}
}

func TestAFitThatIsStoppedWhileItSavesLeavesTheOldOne(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws and saves whole reports")
	}
	folder := t.TempDir()
	succeed(t, "", quickFit+" --figures svg --out", folder)
	before := contentsOf(t, folder)
	// A second signal ends the program at once, and a kill leaves the cleaning to the next run.
	for _, signals := range [][]os.Signal{{syscall.SIGHUP, syscall.SIGTERM}, {syscall.SIGKILL}} {
		cmd := program(t, quickFit+" --seed 2 --draws 20000 --figures svg --out", folder)
		noError(t, cmd.Start())
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			if _, err := os.Stat(filepath.Join(folder, ".darwinlab-work", "new", savedFit)); err == nil {
				break
			} else if time.Now().After(deadline) {
				t.Fatal("nothing was written")
			}
		}
		for _, s := range signals {
			noError(t, cmd.Process.Signal(s))
		}
		if cmd.Wait() == nil {
			t.Fatal("the fit was saved before the signal came")
		}
		if signals[0] == syscall.SIGKILL {
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			darwinlab(cancelled, "", "fit --out", folder)
		}
		if !maps.Equal(contentsOf(t, folder), before) {
			t.Errorf("after %v the folder holds %q, not all as they were", signals, filesIn(t, folder))
		}
	}
}

func TestAnUnwritablePlaceFailsBeforeTheFit(t *testing.T) {
	// The fit would fail at once with this context, and its status differs.
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, obstruct := range map[string]func(path string) error{
		"read-only":       func(path string) error { return os.WriteFile(path, nil, 0o444) },
		"your own file":   func(path string) error { return os.Mkdir(path, 0o755) },
		"has been edited": func(path string) error { return os.Symlink("absent/summary.txt", path) },
	} {
		folder := t.TempDir()
		noError(t, obstruct(filepath.Join(folder, "summary.txt")))
		if _, stderr, status := darwinlab(cancelled, "", "fit --out", folder); status != statusFailed || !strings.Contains(stderr, want) {
			t.Errorf("status %d and message %q, want %q", status, stderr, want)
		}
	}
}

func TestTheOutputFileIsGuarded(t *testing.T) {
	folder := t.TempDir()
	kept, link, target := filepath.Join(folder, "kept.csv"), filepath.Join(folder, "link.csv"), filepath.Join(folder, "target.csv")
	noError(t, os.WriteFile(kept, nil, 0o444))
	if _, stderr, status := darwinlab(t.Context(), "", "simulate --out", kept); status != statusFailed || !strings.Contains(stderr, "read-only") {
		t.Errorf("status %d and message %q", status, stderr)
	}
	noError(t, os.Symlink(target, link))
	succeed(t, "", "simulate --out", link)
	if content, err := os.ReadFile(target); string(content) != succeed(t, "", "simulate") {
		t.Errorf("the dangling link's target holds %q (%v)", content, err)
	}
}
