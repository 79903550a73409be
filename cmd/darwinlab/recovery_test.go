package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/boltzmann"
)

// assignments returns a flag for each value whose name keep accepts.
func assignments(flag string, values map[string]float64, keep func(name string) bool) (words []string) {
	for name, v := range values {
		if keep(name) {
			words = append(words, flag, fmt.Sprintf("%s=%v", name, v))
		}
	}
	return words
}

func startingWith(prefixes ...string) func(string) bool {
	return func(name string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
}

func TestPapersSystemsAreRecoveredFromCSV(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many fits")
	}
	const systems, eta = 350, 0.001
	file := filepath.Join(t.TempDir(), "system.csv")
	var held, correct int
	for seed := range uint64(systems) {
		sim := boltzmann.PaperSystem(seed)
		if e, err := darwinfit.Simulate(t.Context(), sim); err != nil {
			t.Fatal(err)
		} else if e.Series.Density == nil {
			continue
		}
		m := sim.Model
		values := map[string]float64{"b0": m.B0, "c0": m.C0}
		for i, trait := range []string{"[a]", "[b]"} {
			values["w"+trait], values["kappa"+trait], values["u"+trait] = m.W[i], m.Kappa[i], m.U[i]
			values["optimum"+trait], values["sigma"+trait], values["start"+trait] = 0, m.Sigma[i][i], sim.Start.Traits[i]
		}
		succeed(t, "", "simulate --trait a --trait b --length 200", append(assignments("--set", values, startingWith("")), "--out", file)...)
		got := decode(t, succeed(t, "", "fit --time time --density density --trait a --trait b --method transitions --draws 40 --json",
			append(assignments("--fix", values, startingWith("b0", "c0", "u[", "optimum", "sigma")), file)...)).Parameters
		miss := func(kind string) float64 {
			return math.Hypot(got[kind+"[a]"].Estimate-values[kind+"[a]"], got[kind+"[b]"].Estimate-values[kind+"[b]"])
		}
		if held++; miss("w") <= eta && miss("kappa") <= eta {
			correct++
		}
	}
	t.Logf("%d correct of the %d systems that a float64 holds", correct, held)
	if held < systems*9/10 || float64(correct) < 0.99*float64(held) {
		t.Error("want 99% correct")
	}
}

func TestSimulateThenFitRecoversTheParameters(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many fits")
	}
	file := filepath.Join(t.TempDir(), "study.csv")
	for method, flags := range map[string]string{"transitions": "--draws 400", "posterior": "--observation-error none --draws 400"} {
		var covered, intervals float64
		for _, n := range []int{1, 2, 5} {
			values := map[string]float64{"b0": 4, "c0": 0.02, "sd_process[density]": 0.05, "start[density]": 30, "sd_start[density]": 0.7}
			traits := ""
			for i, kappa := range []float64{0.3, -0.2, 0.15, 0.1, -0.1}[:n] {
				k, name := float64(i), fmt.Sprint("t", i)
				for kind, v := range map[string]float64{
					"w": 2 + k/2, "kappa": kappa, "optimum": 10 * k, "u": 10*k + 1, "sigma": 0.3 + k/10, "sd_process": 0.05, "sd_start": 1.5,
				} {
					values[kind+"["+name+"]"] = v
				}
				traits += " --trait " + name
			}
			for _, competition := range []string{"fixed", "relative"} {
				shared := traits + " --competition " + competition
				succeed(t, "", fmt.Sprint("simulate --populations 20 --length 15 --seed ", n, shared), append(assignments("--set", values, startingWith("")), "--out", file)...)
				got := decode(t, succeed(t, "", "fit --time time --density density --population population --json --method "+method+" "+flags+shared,
					append(assignments("--fix", values, startingWith("u[")), file)...)).Parameters
				for name, p := range got {
					if p.Fixed {
						continue
					}
					// A 90% interval is 3.3 standard errors wide. Covariances are truly 0.
					want, se := values[name], (p.Upper-p.Lower)/3.29
					if !(math.Abs(p.Estimate-want) < 4.5*se) || startingWith("b0", "c0", "w[", "kappa")(name) && se > math.Abs(want)/2 {
						t.Errorf("%s,%s: %s is %g in [%g, %g], want %g", method, shared, name, p.Estimate, p.Lower, p.Upper, want)
					}
					if intervals++; p.Lower <= want && want <= p.Upper {
						covered++
					}
				}
			}
		}
		t.Logf("%s: %.0f of %.0f intervals hold the truth", method, covered, intervals)
		// Errors within a fit are correlated, so count a third of the intervals as independent.
		if covered/intervals < 0.9-3*math.Sqrt(0.09*3/intervals) {
			t.Errorf("%s: too few of the 90%% intervals hold the truth", method)
		}
	}
}
