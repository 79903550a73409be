package folder

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

type contents = map[string]string

// The two results share a name, and a whole file, and each has a name of its own.
func first() contents  { return contents{"a.csv": "first", "same.txt": "same", "gone.png": "first"} }
func second() contents { return contents{"a.csv": "second", "same.txt": "same", "more.pdf": "second"} }

func filesOf(c contents) (files []File) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		files = append(files, Bytes(name, []byte(c[name])))
	}
	return files
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, name, content string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(path, name), []byte(content), 0o644))
}

// holding returns a folder with a result, and a file of the user's.
func holding(t *testing.T, c contents) string {
	t.Helper()
	path := t.TempDir()
	put(t, path, "notes.txt", "mine")
	_, err := Write(path, "fit", filesOf(c))
	check(t, err)
	return path
}

// read gives a folder within the folder as "".
func read(t *testing.T, path string) contents {
	t.Helper()
	entries, err := os.ReadDir(path)
	check(t, err)
	c := contents{}
	for _, e := range entries {
		content, _ := os.ReadFile(filepath.Join(path, e.Name()))
		c[e.Name()] = string(content)
	}
	return c
}

func expect(t *testing.T, path string, want contents) {
	t.Helper()
	if got := read(t, path); !maps.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want one with %q", err, want)
	}
}

func TestAResultReplacesTheLast(t *testing.T) {
	path := holding(t, first())
	removed, err := Write(path, "fit", filesOf(second()))
	check(t, err)
	want := second()
	want["notes.txt"] = "mine"
	want[Manifest] = "# The files that darwinlab wrote here. The next fit replaces or removes those that are unchanged.\n" +
		"16367aacb67a4a017c8da8ab95682ccb390863780f7114dda0a0e0c55644c7c4  a.csv\n" + // from sha256sum
		"16367aacb67a4a017c8da8ab95682ccb390863780f7114dda0a0e0c55644c7c4  more.pdf\n" +
		"0967115f2813a3541eaef77de9d9d5773f1c0c04314b0bbfe4ff3b3b1c55b5d5  same.txt\n"
	expect(t, path, want)
	if !slices.Equal(removed, []string{"gone.png"}) {
		t.Errorf("%q were removed", removed)
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	path := holding(t, first())
	before := read(t, path)
	for i := range len(second()) {
		files := filesOf(second())
		files[i] = Stream(files[i].Name, func(w io.Writer) error {
			_, _ = w.Write(make([]byte, 10_000))
			return errors.New("the disk is full")
		})
		_, err := Write(path, "fit", files)
		expectError(t, err, "the disk is full")
		expect(t, path, before)
	}
}

// moves counts those of replacing first by second: each result's files and its manifest.
const moves = 8

// sabotaged opens a folder in which a move of the given number calls fault instead.
func sabotaged(t *testing.T, path string, number int, fault func() error) *Folder {
	f, err := Open(path, "fit")
	check(t, err)
	f.rename = func(from, to string) error {
		if number--; number == 0 {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: fault()}
		}
		return os.Rename(from, to)
	}
	return f
}

func TestAFailedMoveKeepsBothResults(t *testing.T) {
	whole := read(t, holding(t, second()))
	delete(whole, "notes.txt")
	for number := 1; number <= moves; number++ {
		path := holding(t, first())
		want := read(t, path)
		want["new"] = ""
		f := sabotaged(t, path, number, func() error { return errors.New("it is in use") })
		_, err := f.Replace(filesOf(second()))
		f.Close()
		expectError(t, err, "it is in use")
		expectError(t, err, filepath.Join(path, "new"))
		expect(t, path, want)
		expect(t, filepath.Join(path, "new"), whole)
	}
}

// kill ends the work at a move as SIGKILL would, with no cleaning up, and reports whether it got that far.
func kill(t *testing.T, f *Folder, work func()) (killed bool) {
	done := make(chan bool)
	go func() {
		killed := true
		defer func() { done <- killed }()
		work()
		killed = false
	}()
	killed = <-done
	f.forget()
	check(t, f.lock.Close())
	return killed
}

func die() error {
	runtime.Goexit()
	return nil
}

func TestAKillNeverMixesResultsAndIsUndone(t *testing.T) {
	for number := 1; number <= moves; number++ {
		// The restoring is killed too, at each of its moves, and at last not at all.
		for again := 1; again <= number && (again == 1 || !testing.Short()); again++ {
			path := holding(t, first())
			before := read(t, path)
			f := sabotaged(t, path, number, die)
			if !kill(t, f, func() { _, _ = f.Replace(filesOf(second())) }) {
				t.Fatalf("there is no move %d", number)
			}
			left := read(t, path)
			values := slices.Collect(maps.Values(left))
			if slices.Contains(values, "first") && slices.Contains(values, "second") || number > 1 && left[Manifest] != "" {
				t.Errorf("a kill at move %d leaves %q", number, left)
			}

			f = sabotaged(t, t.TempDir(), again, die)
			f.path = path
			kill(t, f, func() { _ = f.tidy() })
			check(t, Restore(path))
			check(t, Prepare(path, "fit"))
			expect(t, path, before)
		}
	}
}

func TestTheNextRunClearsAKilledWrite(t *testing.T) {
	path := holding(t, first())
	f, err := Open(path, "fit")
	check(t, err)
	kill(t, f, func() {
		_, _ = f.Replace(append(filesOf(second()), File{"last", func(string) error { return die() }}))
	})
	if left := read(t, path); left["a.csv"] != "first" || !exists(filepath.Join(path, workFolder)) {
		t.Errorf("the kill left %q", left)
	}
	_, err = Write(path, "fit", filesOf(second()))
	check(t, err)
	expect(t, path, read(t, holding(t, second())))
}

func TestWhatTheUserChangedStays(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"edited":    func(path string) error { return os.WriteFile(path, []byte("mine"), 0o644) },
		"read-only": func(path string) error { return os.Chmod(path, 0o444) },
		"a folder":  func(path string) error { return errors.Join(os.Remove(path), os.Mkdir(path, 0o755)) },
	} {
		t.Run(name, func(t *testing.T) {
			path := holding(t, first())
			check(t, change(filepath.Join(path, "a.csv")))
			before := read(t, path)
			expectError(t, Prepare(path, "fit", "a.csv"), "a.csv is")
			expect(t, path, before)
			for _, aside := range []string{"new", "new-2"} {
				_, err := Write(path, "fit", filesOf(second()))
				expectError(t, err, filepath.Join(path, aside))
				before[aside] = ""
				expect(t, path, before)
			}

			removed, err := Write(path, "fit", filesOf(contents{"other.txt": "third"}))
			check(t, err)
			if kept, there := read(t, path)["a.csv"]; !there || kept != before["a.csv"] || len(removed) != 2 {
				t.Errorf("a result with no such file leaves %q of it, and removes %q", kept, removed)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	path := holding(t, first())
	before := read(t, path)
	expectError(t, Prepare(path, "batch"), "holds a fit")
	expectError(t, CheckInputs(path, "absent", filepath.Join(path, ".", "gone.png")), "gone.png is an input")
	check(t, CheckInputs(path, filepath.Join(path, "notes.txt")))
	_, err := Write(path, "fit", filesOf(contents{"../up": ""}))
	expectError(t, err, "cannot name")

	f, err := Open(path, "fit")
	check(t, err)
	expectError(t, Prepare(path, "fit"), "another run")
	f.Close()
	expect(t, path, before)

	put(t, path, Manifest, "mine")
	expectError(t, Prepare(path, "fit"), Manifest+" is your own")
}

func TestAManifestReachesOnlyItsOwnFolder(t *testing.T) {
	path := t.TempDir()
	list := manifest{"fit", []entry{{"abc", "../notes.txt"}, {"abc", "/notes.txt"}, {"abc", "paths.png"}, {"nonsense", ""}}}
	put(t, path, Manifest, strings.ReplaceAll(string(list.bytes()), "\n", "\r\n"))
	if got, err := readManifest(path); err != nil || !slices.Equal(got.entries, []entry{{"abc", "paths.png"}}) {
		t.Errorf("the manifest gave %q (%v)", got, err)
	}
}
