package show

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// cacheKey digests everything that can affect the call of Cache at the given
// line of GoNB's program, and as little else as it can.
func cacheKey(source string, line int, packages map[string]builtPackage) (string, error) {
	p, err := parseProgram(source, packages)
	if err != nil {
		return "", err
	}
	needs, err := p.needs(line)
	if err != nil {
		return "", err
	}

	inputs := []string{needs.name}
	inputs = append(inputs, needs.code...)
	used := map[string]bool{}
	for _, path := range needs.imports {
		used[path] = true
		for _, dependency := range packages[path].dependencies {
			used[dependency] = true
		}
	}
	for _, path := range slices.Sorted(maps.Keys(used)) {
		inputs = append(inputs, path, packages[path].buildID)
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		inputs = append(inputs, fmt.Sprint(build.Settings))
	}
	for _, name := range needs.strings {
		inputs = append(inputs, fileDigests(name)...)
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", inputs))), nil
}

type builtPackage struct {
	name, buildID string
	dependencies  []string
}

// builtPackages describes, by import path, the packages in the cell's program.
// A build ID changes with a package's source and embedded files.
var builtPackages = sync.OnceValues(func() (map[string]builtPackage, error) {
	list := exec.Command("go", "list", "-export", "-deps", "-f", `{{.ImportPath}} {{.Name}} id={{.BuildID}} {{join .Deps " "}}`)
	list.Dir = os.Getenv(protocol.GONB_TMP_DIR_ENV)
	var complaint bytes.Buffer
	list.Stderr = &complaint
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("show.Cache cannot list the cell's packages: %w\n%s", err, &complaint)
	}
	packages := map[string]builtPackage{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		packages[fields[0]] = builtPackage{fields[1], fields[2], fields[3:]}
	}
	return packages, nil
})

// fileDigests digests the files that name is the path or the pattern of. Most
// strings name none. A file that cannot be read is left for its reader to report.
func fileDigests(name string) []string {
	matches, _ := filepath.Glob(name)
	var digests []string
	for _, path := range slices.Compact(append([]string{name}, matches...)) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if f, err := os.Open(path); err == nil {
			hash := sha256.New()
			_, err := io.Copy(hash, f)
			digests = append(digests, fmt.Sprintf("%s %x %v %v", path, hash.Sum(nil), err, f.Close()))
		}
	}
	return digests
}
