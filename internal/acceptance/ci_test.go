package acceptance

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestASkippedTestFailsCI(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: t.TempDir()}
	writeFile(t, filepath.Join(sh.dir, "go.mod"), "module study\ngo 1.26\n")
	writeFile(t, filepath.Join(sh.dir, "study_test.go"), `package study
import "testing"
func TestPasses(t *testing.T) {}
func TestFails(t *testing.T) { t.Fail() }
func TestSkipsAPart(t *testing.T) { t.Run("part", (*testing.T).SkipNow) }
`)
	for test, passes := range map[string]bool{"TestPasses": true, "TestFails": false, "TestSkipsAPart": false} {
		out, err := sh.command(filepath.Join(checkout, ".ci", "no-skips"), "go", "test", "-v", "-run", test).CombinedOutput()
		if (err == nil) != passes || !strings.Contains(string(out), test) {
			t.Errorf("%s ended with error %v:\n%s", test, err, out)
		}
	}

	runsTests, guarded := regexp.MustCompile(`^[^#]*\b(go test|make test|make acceptance)\b`), regexp.MustCompile(`\.ci/no-skips .*[ =]-v\b`)
	for line := range strings.Lines(readFile(filepath.Join(checkout, ".ci", "run"))) {
		if runsTests.MatchString(line) && !guarded.MatchString(line) {
			t.Errorf(".ci/run would miss a skip here; put .ci/no-skips in front, and add -v: %s", line)
		}
	}
}
