package folder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Manifest is the file that lists a result's files, in the format of sha256sum.
const Manifest = "darwinlab.sha256"

const heading = "# The files that darwinlab wrote here. The next %s replaces or removes those that are unchanged.\n"

type manifest struct {
	kind    string // "" if the folder has no manifest
	entries []entry
}

type entry struct{ digest, name string }

func readManifest(folder string) (m manifest, err error) {
	path := filepath.Join(folder, Manifest)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err != nil {
		return m, err
	}
	first, list, _ := strings.Cut(string(content), "\n")
	if _, err := fmt.Sscanf(first, heading, &m.kind); err != nil {
		return manifest{}, inTheWay(path)
	}
	for line := range strings.Lines(list) {
		if digest, name, _ := strings.Cut(strings.TrimSpace(line), "  "); plainName(name) {
			m.entries = append(m.entries, entry{digest, name})
		}
	}
	return m, nil
}

// plainName reports that a name reaches only a file of the folder itself.
func plainName(name string) bool {
	return filepath.IsLocal(name) && name == filepath.Base(name) && name != Manifest
}

func (m manifest) bytes() []byte {
	content := fmt.Appendf(nil, heading, m.kind)
	for _, e := range m.entries {
		content = fmt.Appendf(content, "%s  %s\n", e.digest, e.name)
	}
	return content
}

// digest returns "" for anything but a regular file that can be read. A link is
// not one: only the user makes links.
func digest(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, err := os.Open(path)
	if err != nil {
		return ""
	}
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	if errors.Join(err, content.Close()) != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}
