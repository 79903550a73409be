package report

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/safefile"
)

// The manifest lists the files that Save wrote, in the format of sha256sum.
const (
	manifestFile    = "darwinlab.sha256"
	manifestHeading = "# The files that darwinlab wrote here. The next fit replaces or removes those that are unchanged.\n"
)

// A folder knows which of its files are a fit's, and which the user's own.
type folder struct {
	path    string
	written []entry
}

type entry struct{ digest, name string }

func readFolder(path string) (*folder, error) {
	f := &folder{path: path}
	content, err := os.ReadFile(f.join(manifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		f.adoptFirstRelease()
		return f, nil
	} else if err != nil {
		return nil, err
	}
	list, ours := strings.CutPrefix(strings.ReplaceAll(string(content), "\r", ""), manifestHeading)
	if !ours {
		return nil, f.inTheWay(manifestFile)
	}
	for line := range strings.Lines(list) {
		if digest, name, _ := strings.Cut(strings.TrimSpace(line), "  "); filepath.IsLocal(name) && name == filepath.Base(name) {
			f.written = append(f.written, entry{digest, name})
		}
	}
	return f, nil
}

// firstReleaseFigures maps the figures of v0.1.0, which wrote no manifest, to
// the key of summary.json that says that they were drawn.
var firstReleaseFigures = map[string]string{
	"paths.png": "parameters", "posteriors.png": "parameters", "pairs.png": "parameters", "traces.png": "draws",
	"forecast.png": "forecast", "comparison.png": "comparison", "checks.png": "checks", "residuals.png": "checks", "backtest.png": "backtest",
}

func (f *folder) adoptFirstRelease() {
	var summary map[string]json.RawMessage
	if content, err := os.ReadFile(f.join("summary.json")); err != nil || json.Unmarshal(content, &summary) != nil || f.digest(FitFile) == "" {
		return
	}
	for name, key := range firstReleaseFigures {
		if part := string(summary[key]); part != "" && part != "[]" && f.digest(name) != "" {
			f.written = append(f.written, entry{f.digest(name), name})
		}
	}
}

// alwaysReplaced reports whether v0.1.0 wrote a file of this name, whatever was there.
func alwaysReplaced(name string) bool {
	return firstReleaseFigures[name] != "" || slices.Contains([]string{FitFile, "summary.txt", "summary.json", "draws.csv"}, name)
}

func (f *folder) join(name string) string { return filepath.Join(f.path, name) }

// digest returns "" for anything but a regular file that can be read.
func (f *folder) digest(name string) string {
	if info, err := os.Stat(f.join(name)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, err := os.Open(f.join(name))
	if err != nil {
		return ""
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, content); errors.Join(err, content.Close()) != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (f *folder) inTheWay(name string) error {
	return fmt.Errorf("%s is your own file, or has been edited, so it was left as it is: move it, or choose another folder", f.join(name))
}

func (f *folder) check(name string) error {
	if err := safefile.Check(f.join(name)); err != nil || alwaysReplaced(name) {
		return err
	}
	if digest := f.digest(name); digest != "" && !slices.Contains(f.written, entry{digest, name}) {
		return f.inTheWay(name)
	}
	return nil
}

func (f *folder) write(file file) error {
	if err := f.check(file.name); err != nil {
		return err
	}
	return safefile.Write(f.join(file.name), func(w io.Writer) error {
		hash := sha256.New()
		if err := file.write(io.MultiWriter(w, hash)); err != nil {
			return err
		}
		// Listed before it takes its place, the file is known however the program ends.
		f.written = append(f.written, entry{fmt.Sprintf("%x", hash.Sum(nil)), file.name})
		return f.writeManifest()
	})
}

// keepOnly removes the fits' files that are not named, and leaves in the
// manifest what is then in the folder.
func (f *folder) keepOnly(names []string) (removed []string, err error) {
	slices.SortFunc(f.written, func(a, b entry) int { return strings.Compare(a.name+" "+a.digest, b.name+" "+b.digest) })
	f.written = slices.DeleteFunc(slices.Compact(f.written), func(e entry) bool {
		if f.digest(e.name) != e.digest {
			return true // It has been replaced, or edited and so made the user's own.
		}
		if slices.Contains(names, e.name) {
			return false
		}
		failure := safefile.Check(f.join(e.name))
		if failure == nil {
			failure = os.Remove(f.join(e.name))
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s is left from an earlier fit: %w", e.name, failure))
			return false
		}
		removed = append(removed, e.name)
		return true
	})
	return removed, errors.Join(err, f.writeManifest())
}

func (f *folder) writeManifest() error {
	content := manifestHeading
	for _, e := range f.written {
		content += e.digest + "  " + e.name + "\n"
	}
	return safefile.Write(f.join(manifestFile), func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}
