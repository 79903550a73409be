package posteriors

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/sfpl"
)

// referenceName numbers a vector from 1, as Stan does.
func referenceName(name string) string {
	base, index, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	if i, err := strconv.Atoi(index); err == nil {
		return fmt.Sprintf("%s[%d]", base, i+1)
	}
	if name == "theta1" || name == "theta2" {
		return name + "[1]"
	}
	return name
}

// Each marginal's CDF is compared at five quantiles of posteriordb's draws.
func TestTenPosteriorsMatchTheirReferences(t *testing.T) {
	if testing.Short() {
		t.Skip("it samples ten posteriors on five seeds")
	}
	root := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if root == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	// The references are 10,000 draws, thinned until nearly independent. One of
	// the 2,000 comparisons strays by more than limit standard errors in 1% of runs.
	const ess, referenceESS, limit = 4000, 10_000, 4.6
	for _, name := range []string{
		"ar-k", "arma", "correlated-regression", "diamonds", "earnings", "eight-schools", "gauss-mix", "hmm", "kidiq", "mesquite",
	} {
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(root, "posteriors", name)
			model, err := Read(name, filepath.Join(folder, "data.json"))
			check(t, err)
			problem, err := model.Compile()
			check(t, err)
			text, err := os.ReadFile(filepath.Join(folder, "reference.json"))
			check(t, err)
			var reference struct{ Parameters map[string]map[string]float64 }
			check(t, json.Unmarshal(text, &reference))

			worst := 0.0
			for seed := uint64(1); seed <= 5; seed++ {
				res, err := sfpl.Learn(t.Context(), problem, sfpl.Options{Seed: seed, MinESS: ess})
				check(t, err)
				if len(res.Warnings) > 0 {
					t.Errorf("seed %d warns: %q", seed, res.Warnings)
				}
				for i, m := range res.Marginals {
					known := reference.Parameters[referenceName(res.Names[i])]
					for _, percent := range []int{5, 25, 50, 75, 95} {
						p := float64(percent) / 100
						got := m.CDF(known[fmt.Sprintf("q%02d", percent)])
						errors := math.Abs(got-p) / math.Sqrt(p*(1-p)*(1.0/ess+1.0/referenceESS))
						if worst = max(worst, errors); !(errors <= limit) {
							t.Errorf("seed %d: the CDF of %s is %.4f at its %d%% quantile", seed, res.Names[i], got, percent)
						}
					}
				}
			}
			t.Logf("the worst miss is %.1f standard errors", worst)
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
