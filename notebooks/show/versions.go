package show

import (
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/darwinlab/darwinlab/internal/version"
)

// Versions shows the seed and the versions that made the notebook's results.
func Versions(seed uint64) {
	header := []string{"seed", "darwinlab", "Go"}
	values := []string{strconv.FormatUint(seed, 10), version.Number, runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH}
	names := map[string]string{
		"github.com/go-gota/gota":    "gota",
		"github.com/janpfeifer/gonb": "GoNB",
		"gonum.org/v1/gonum":         "gonum",
		"gonum.org/v1/plot":          "gonum/plot",
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if name, ok := names[module.Path]; ok {
				header, values = append(header, name), append(values, module.Version)
			}
		}
	}
	Table([][]string{header, values})
}
