package posteriors

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// The references are 10,000 draws, thinned until nearly independent. One of the
// 6,000 comparisons strays by more than limit standard errors in 1% of runs.
const goal, referenceESS, limit = 2000, 10_000, 4.8

var percents = []int{5, 25, 50, 75, 95}

// folderOf returns the reference data for a model such as radon.non-centred.
func folderOf(t *testing.T, name string) string {
	root := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if root == "" || testing.Short() {
		t.Skip("this needs DARWINLAB_REFERENCE_DATA, and some seconds")
	}
	posterior, _, _ := strings.Cut(name, ".")
	return filepath.Join(root, "posteriors", posterior)
}

// sample returns the draws of each value as named, and fails on a warning.
func sample(t *testing.T, name string, seed uint64, ess float64) map[string]trace {
	t.Helper()
	source, err := Declared(name)
	check(t, err)
	data, err := ReadData(filepath.Join(folderOf(t, name), "data.json"))
	check(t, err)
	model, err := formula.NewModel(t.Context(), source, nil, data)
	check(t, err)
	res, err := sfpl.Learn(t.Context(), model.Problem, sfpl.Options{Seed: seed, MinESS: ess})
	check(t, err)
	t.Logf("seed %d: %d evaluations", seed, res.Evaluations)
	if len(res.Warnings) > 0 {
		t.Errorf("seed %d warns: %q", seed, res.Warnings)
	}
	rows, err := model.Values(res.Draws, seed)
	check(t, err)
	traces := map[string]trace{}
	for j, name := range model.Names {
		column := make([]float64, len(rows))
		for i, row := range rows {
			column[i] = row[j]
		}
		d := sfpl.Diagnose(slices.Collect(slices.Chunk(column, len(rows)/res.Chains)))
		traces[name] = trace{slices.Sorted(slices.Values(column)), min(d.ESSBulk, d.ESSTail)}
	}
	return traces
}

// trace is one value's draws in order of size, and the lesser of their effective sizes.
type trace struct {
	sorted []float64
	ess    float64
}

// compare checks the draws of five seeds at the quantiles that known gives, and
// returns how many values it knew.
func compare(t *testing.T, name string, known func(value string, percent int) (float64, bool)) (compared int) {
	worst := 0.0
	for seed := uint64(1); seed <= 5; seed++ {
		compared = 0
		for value, draws := range sample(t, name, seed, goal) {
			if _, ok := known(value, 50); !ok {
				continue
			}
			compared++
			for _, percent := range percents {
				at, _ := known(value, percent)
				p, got := float64(percent)/100, stat.CDF(at, stat.Empirical, draws.sorted, nil)
				errors := math.Abs(got-p) / math.Sqrt(p*(1-p)*(1/min(goal, draws.ess)+1.0/referenceESS))
				worst = max(worst, errors)
				if !(errors <= limit) {
					t.Errorf("seed %d: the CDF of %s is %.4f at its %d%% quantile", seed, value, got, percent)
				}
			}
		}
	}
	t.Logf("the worst miss is %.1f standard errors", worst)
	return compared
}

func TestDeclaredPosteriorsMatchTheirReferences(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for name, values := range map[string]int{
		"ar-k": 7, "arma": 4, "correlated-regression": 6, "diamonds": 26, "earnings": 3, "eight-schools": 18,
		"eight-schools.centred": 10, "gauss-mix": 5, "gp-poisson": 13, "hmm": 6, "kidiq": 3, "mesquite": 8,
	} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(folderOf(t, name), "reference.json"))
			check(t, err)
			var reference struct{ Parameters map[string]map[string]float64 }
			check(t, json.Unmarshal(text, &reference))
			compared := compare(t, name, func(value string, percent int) (float64, bool) {
				q, ok := reference.Parameters[referenceName(value)][fmt.Sprintf("q%02d", percent)]
				return q, ok
			})
			if compared != values {
				t.Errorf("%d values were compared, want %d", compared, values)
			}
		})
	}
}

func TestCentredRadonMatchesTheNonCentred(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	reference := sample(t, "radon.non-centred", 6, referenceESS)
	compared := compare(t, "radon", func(value string, percent int) (float64, bool) {
		return stat.Quantile(float64(percent)/100, stat.Empirical, reference[value].sorted, nil), true
	})
	if compared != 90 {
		t.Errorf("%d values were compared, want 90", compared)
	}
}

// The animals' effects are integrated out by quadrature, which leaves a grid of
// three parameters.
func TestCaptureRecaptureMatchesQuadrature(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const name, cells, nodes, occasions = "capture-recapture", 80, 60, 5
	data, err := ReadData(filepath.Join(folderOf(t, name), "data.json"))
	check(t, err)
	var caught [occasions + 1]float64
	for _, y := range data["y"].([]float64) {
		caught[int(y)]++
	}
	animals := data["M"].(float64)
	var omegas, ps, sigmas, totals, squares, weights []float64
	for cell := range cells * cells {
		// The grid is even in √p, since p is near 0.
		root, sigma := (float64(cell/cells)+0.5)/cells, 5*(float64(cell%cells)+0.5)/cells
		p := root * root
		var chances [occasions + 1]float64
		for y := range chances {
			chances[y] = quad.Fixed(func(e float64) float64 {
				each := 1 / (1 + (1-p)/p*math.Exp(-sigma*e))
				return distuv.UnitNormal.Prob(e) * math.Pow(each, float64(y)) * math.Pow(1-each, float64(occasions-y))
			}, -7, 7, nodes, nil, 0)
		}
		for k := range cells {
			omega := (float64(k) + 0.5) / cells
			unseen := 1 - omega + omega*chances[0]
			logWeight := math.Log(root) + caught[0]*math.Log(unseen)
			for y := 1; y <= occasions; y++ {
				logWeight += caught[y] * math.Log(omega*chances[y])
			}
			exists := omega * chances[0] / unseen
			total := animals - caught[0] + caught[0]*exists
			omegas, ps, sigmas, weights = append(omegas, omega), append(ps, p), append(sigmas, sigma), append(weights, math.Exp(logWeight))
			totals, squares = append(totals, total), append(squares, total*total+caught[0]*exists*(1-exists))
		}
	}
	const ess = 1000
	for seed := uint64(1); seed <= 5; seed++ {
		draws := sample(t, name, seed, ess)
		squared := trace{ess: draws["N"].ess}
		for _, n := range draws["N"].sorted {
			squared.sorted = append(squared.sorted, n*n)
		}
		draws["N²"] = squared
		for value, grid := range map[string][]float64{"omega": omegas, "p": ps, "sigma": sigmas, "N": totals, "N²": squares} {
			got, sd := stat.MeanStdDev(draws[value].sorted, nil)
			if want := stat.Mean(grid, weights); !(math.Abs(got-want) <= 4*sd/math.Sqrt(min(ess, draws[value].ess))) {
				t.Errorf("seed %d: the mean of %s is %.4g, want %.4g", seed, value, got, want)
			}
		}
	}
}
