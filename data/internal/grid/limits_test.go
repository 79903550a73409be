package grid

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestLimitsAreRefusedInLittleMemory(t *testing.T) {
	wide := strings.Repeat("1,", 899) + "1\n"
	for name, c := range map[string]struct {
		content string
		size    int64
		want    string
	}{
		"bytes":          {size: 1 << 30, want: "limit of 64 MB"},
		"rows":           {content: "a,b\n" + strings.Repeat("1,2\n", maxRows+1), want: "limit of 1048576 rows"},
		"columns":        {content: strings.Repeat("1,", maxColumns) + "1\n", want: "limit of 1000 columns"},
		"one long row":   {content: strings.Repeat("1,", 4_000_000), want: "limit of 1000 columns"},
		"cells":          {content: strings.Repeat(wide, maxCells/900+1), want: "limit of 10000000 cells"},
		"one wide row":   {content: strings.Repeat("a,", 900) + "\n" + strings.Repeat("1,2\n", 500_000), want: "limit of 10000000 cells"},
		"unpacked bytes": {content: zipOfZeros(t, maxUnpackedBytes+1), want: "limit of 256 MB"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "big")
			if err := errors.Join(os.WriteFile(path, []byte(c.content), 0o600), os.Truncate(path, max(c.size, int64(len(c.content))))); err != nil {
				t.Fatal(err)
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Read(path, Options{})
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > 3*uint64(len(c.content))+16<<20 {
				t.Errorf("refusing %d bytes took %d", len(c.content), used)
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got the error %v, want one with %q", err, c.want)
			}
		})
	}
}

// zipOfZeros returns an archive whose one part claims to unpack to size bytes.
func zipOfZeros(t *testing.T, size uint64) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.CreateRaw(&zip.FileHeader{Name: "content.xml", UncompressedSize64: size, CompressedSize64: 10})
	if err == nil {
		_, err = part.Write(make([]byte, 10))
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestOtherArchivesAreRefused(t *testing.T) {
	_, err := Parse(strings.NewReader(zipOfZeros(t, 10)), 0, Options{})
	if err == nil || !strings.Contains(err.Error(), "not an xlsx workbook") {
		t.Errorf("got the error %v", err)
	}
}
