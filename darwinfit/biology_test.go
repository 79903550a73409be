package darwinfit_test

import (
	"context"
	"encoding/json"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func orFatal[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func countsOf(counts ...float64) darwinfit.Series {
	s := darwinfit.Series{Density: counts}
	for k := range counts {
		s.Time = append(s.Time, float64(2000+k))
	}
	return s
}

func simulated(t *testing.T, sim darwinfit.Simulation, values map[string]float64) darwinfit.Series {
	t.Helper()
	return orFatal(darwinfit.Simulate(t.Context(), orFatal(sim.WithValues(values))(t)))(t).Series
}

// quickly fits a model in a stable environment, with few draws.
func quickly(t *testing.T, s darwinfit.Series, fitness string) *darwinfit.Result {
	t.Helper()
	return orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: fitness, Environment: darwinfit.StableEnvironment, Draws: 400}))(t)
}

// wantRecovered checks each value to 3.5 standard errors, which must be below half of it.
func wantRecovered(t *testing.T, r *darwinfit.Result, truth map[string]float64) {
	t.Helper()
	for name, want := range truth {
		if p, _ := r.Parameter(name); !(math.Abs(p.Median-want) < 3.5*p.SE && p.SE < math.Abs(want)/2) {
			t.Errorf("%s = %.4g ± %.2g, want %g", name, p.Median, p.SE, want)
		}
	}
}

func withNoise(truth map[string]float64, start float64) map[string]float64 {
	values := map[string]float64{"start[density]": start, "sd_process[density]": 0.06, "sd_observation[density]": 0.02}
	for name, v := range truth {
		values[name] = v
	}
	return values
}

func TestNamedModelsStepAsWritten(t *testing.T) {
	const r, k = 0.7, 200
	for name, c := range map[string]struct {
		extra map[string]float64
		next  func(x, previous float64) float64
	}{
		"ricker":         {nil, func(x, _ float64) float64 { return x * math.Exp(r*(1-x/k)) }},
		"gompertz":       {nil, func(x, _ float64) float64 { return x * math.Pow(k/x, r) }},
		"Beverton-Holt":  {nil, func(x, _ float64) float64 { return x * math.Exp(r) / (1 + math.Expm1(r)*x/k) }},
		"theta-logistic": {map[string]float64{"theta": 2}, func(x, _ float64) float64 { return x * math.Exp(r*(1-x*x/k/k)) }},
		"allee":          {map[string]float64{"allee": 15}, func(x, _ float64) float64 { return x * math.Exp(r*(1-x/k)) * x / (x + 15) * (k + 15) / k }},
		"delayed":        {map[string]float64{"delay": 0.5}, func(x, previous float64) float64 { return x * math.Pow(k/x, r) * math.Sqrt(x/previous) }},
	} {
		values := map[string]float64{"r": r, "K": k, "start[density]": 40}
		for name, v := range c.extra {
			values[name] = v
		}
		x := simulated(t, darwinfit.Simulation{Fitness: name, Length: 4}, values).Density
		if want := c.next(x[2], x[1]); !(math.Abs(x[3]/want-1) < 1e-12) {
			t.Errorf("%s steps from %v to %g, want %g", name, x[:3], x[3], want)
		}
	}
}

func TestCollapseUnderAFormula(t *testing.T) {
	s := simulated(t, darwinfit.Simulation{Fitness: "allee"}, map[string]float64{"r": 0.5, "K": 500, "allee": 50, "start[density]": 10})
	if !(s.LogDensity[99] < -1000) {
		t.Errorf("below Allee's threshold, ln density ends at %g", s.LogDensity[99])
	}
	sim := orFatal(darwinfit.Simulation{Fitness: "log(2 - density)"}.WithValues(map[string]float64{"start[density]": 3}))(t)
	if _, err := darwinfit.Simulate(t.Context(), sim); err == nil || !strings.Contains(err.Error(), "not a finite number in population 1 at time 1") {
		t.Errorf("got %v", err)
	}
}

func TestNamedModelsAreRecovered(t *testing.T) {
	for name, truth := range map[string]map[string]float64{
		"beverton-holt": {"r": 0.5, "K": 500},
		"allee":         {"r": 0.9, "K": 500, "allee": 40},
		"delayed":       {"r": 0.4, "K": 500, "delay": 0.6},
	} {
		wantRecovered(t, quickly(t, simulated(t, darwinfit.Simulation{Fitness: name, Length: 60, Seed: 1}, withNoise(truth, 40)), name), truth)
	}
}

func TestTwoSpecies(t *testing.T) {
	truth := map[string]float64{"c0@hare": 0.002, "c0@lynx": 0.01, "interaction[hare,lynx]": -0.008, "interaction[lynx,hare]": 0.003}
	values := withNoise(truth, 30)
	values["b0@hare"], values["b0@lynx"] = math.E, 0.8
	r := quickly(t, simulated(t, darwinfit.Simulation{Species: []string{"hare", "lynx"}, Length: 60, Seed: 1}, values), "")
	wantRecovered(t, r, truth)

	s := orFatal(r.Findings())(t).Stability
	effect, _ := r.Parameter("interaction[hare,lynx]")
	own, _ := r.Parameter("c0@lynx")
	if math.Abs(s.Interactions[0][1].Median/effect.Median-1) > 0.01 || math.Abs(s.Interactions[1][1].Median/own.Median+1) > 0.01 {
		t.Errorf("the matrix is %v, with interaction[hare,lynx] = %g and c0@lynx = %g", s.Interactions, effect.Median, own.Median)
	}
	// Both growths are zero where 1 = 0.002·H + 0.008·L and −ln 0.8 = 0.003·H − 0.01·L.
	hares := (1 - 0.8*math.Log(0.8)) / 0.0044
	if e := s.Equilibrium[0]; s.ChanceStable < 0.99 || r.ChanceStable() != s.ChanceStable || math.Abs(e.Median-hares) > e.Upper-e.Lower {
		t.Errorf("stable with probability %g at %v, want %g", s.ChanceStable, e, hares)
	}
	if table := s.Table(); len(table) != 3 || len(table[0]) != 3 || !strings.Contains(s.String(), "for each of lynx") {
		t.Errorf("the table is %q", table)
	}
}

func TestExclusionIsNoCoexistence(t *testing.T) {
	values := withNoise(map[string]float64{"b0": 2, "c0": 0.001, "interaction[A,B]": -0.0005, "interaction[B,A]": -0.0014}, 100)
	if s := orFatal(quickly(t, simulated(t, darwinfit.Simulation{Species: []string{"A", "B"}, Length: 40, Seed: 1}, values), "").Stability())(t); s.ChanceStable > 0.05 {
		t.Errorf("B is being excluded, yet the probability of coexistence is %g", s.ChanceStable)
	}
}

// The prey's defence costs it growth, and saves it from the predator.
const predation = `where(is(prey),
	r - density/500 - cost*size*size - a*density(predator)*exp(-size),
	a*density(prey)*exp(-mean(size, prey))/2 - 0.3 - density/400 - size*size)`

func TestFormulaOfSpeciesAndTraits(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	truth := map[string]float64{"r@prey": 1, "cost@prey": 0.5, "a": 0.005}
	values := withNoise(truth, 60)
	values["sd_process[size]"], values["sd_observation[size]"], values["sigma[size]"] = 0.03, 0.01, 0.2
	sim := orFatal(darwinfit.Simulation{Fitness: predation, Species: []string{"predator", "prey"}, TraitNames: []string{"size"}, Length: 40, Seed: 1}.WithValues(values))(t)

	all := orFatal(sim.Dynamics())(t).Equilibria()
	if len(all) != 1 || !all[0].Stable {
		t.Fatalf("the equilibria are %v", all)
	}
	predators, own, prey, size := all[0].State[0], all[0].State[1], all[0].State[2], all[0].State[3]
	eaten := 0.005 * math.Exp(-size)
	for i, force := range []float64{1 - prey/500 - size*size/2 - eaten*predators, eaten*predators - size, eaten*prey/2 - 0.3 - predators/400, own} {
		if math.Abs(force) > 1e-8 {
			t.Errorf("force %d is %g at %v", i, force, all[0].State)
		}
	}

	o := darwinfit.Options{Fitness: predation, Environment: darwinfit.StableEnvironment, Draws: 400, Fixed: map[string]float64{"sigma[size]": 0.2},
		Priors: map[string]darwinfit.Prior{"r": darwinfit.Normal(1, 0.5), "cost": darwinfit.LogNormal(1, 1), "a": darwinfit.LogNormal(0.01, 1)}}
	r := orFatal(darwinfit.Fit(t.Context(), orFatal(darwinfit.Simulate(t.Context(), sim))(t).Series, o))(t)
	wantRecovered(t, r, map[string]float64{"r@prey": 1, "cost@prey": 0.5, "a@prey": 0.005, "a@predator": 0.005})

	path := filepath.Join(t.TempDir(), "fit")
	if err := r.Save(path); err != nil {
		t.Fatal(err)
	}
	var reports [2][]byte
	for i, r := range []*darwinfit.Result{r, orFatal(darwinfit.Load(path))(t)} {
		reports[i] = orFatal(json.Marshal(darwinfit.Report{Result: r, Forecast: orFatal(r.Forecast(2))(t), Findings: orFatal(r.Findings())(t)}))(t)
	}
	if !slices.Equal(reports[0], reports[1]) || !strings.Contains(string(reports[0]), `"chance_stable":`) {
		t.Errorf("the fit reports\n%s\nand once loaded\n%s", reports[0], reports[1])
	}
}

func TestSweepFindsKnownBifurcations(t *testing.T) {
	for _, c := range []struct {
		fitness, parameter string
		values             map[string]float64
		from, to           float64
		want               darwinfit.Change
	}{
		{"ricker", "r", map[string]float64{"r": 1, "K": 5e5}, 0.5, 3, darwinfit.Change{Value: 2, Kind: darwinfit.Flip}},
		{"delayed", "delay", map[string]float64{"r": 0.5, "K": 50, "delay": 0}, 0, 1.4, darwinfit.Change{Value: 1, Kind: darwinfit.NeimarkSacker}},
		// A constant catch has no equilibrium past the maximum sustainable yield, rK/4.
		{"log(1 + 0.4*(1 - density/100) - catch/density)", "catch", map[string]float64{"catch": 1}, 1, 14, darwinfit.Change{Value: 10, Kind: darwinfit.Fold}},
	} {
		d := orFatal(orFatal(darwinfit.Simulation{Fitness: c.fitness}.WithValues(c.values))(t).Dynamics())(t)
		diagram := orFatal(d.Sweep(t.Context(), c.parameter, c.from, c.to))(t)
		if got := diagram.Changes; len(got) != 1 || got[0].Kind != c.want.Kind || math.Abs(got[0].Value-c.want.Value) > 1e-4 {
			t.Errorf("%s changes at %v, want %v", c.fitness, got, c.want)
		}
		if first, last := diagram.Slices[0], diagram.Slices[len(diagram.Slices)-1]; c.fitness == "ricker" &&
			!(math.Abs(first.Lyapunov-math.Log(0.5)) < 1e-9 && last.Lyapunov > 0.3 && math.Abs(first.Orbit[0][0]-5e5) < 1e-3) {
			t.Errorf("the exponents run from %g to %g, and the first orbit is at %v", first.Lyapunov, last.Lyapunov, first.Orbit[0])
		}
	}
}

func TestSweepRefuses(t *testing.T) {
	d := orFatal(orFatal(darwinfit.Simulation{Fitness: "ricker"}.WithValues(map[string]float64{"r": 1, "K": 50}))(t).Dynamics())(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, err := range map[string]error{
		"depend on r and K":      second(d.Sweep(t.Context(), "sd_process[density]", 0, 1)),
		"K cannot run from -1":   second(d.Sweep(t.Context(), "K", -1, 1)),
		"r cannot run from 2":    second(d.Sweep(t.Context(), "r", 2, math.NaN())),
		"the Dynamics are empty": second(new(darwinfit.Dynamics).Sweep(t.Context(), "r", 1, 2)),
		context.Canceled.Error(): second(d.Sweep(cancelled, "r", 1, 2)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestEquilibriaMatchTheClosedForm(t *testing.T) {
	for _, competition := range []darwinfit.Competition{darwinfit.FixedCompetition, darwinfit.RelativeCompetition} {
		sim := orFatal(darwinfit.NewSimulation([]string{"a", "b"}, map[string]float64{"optimum[a]": 300, "w[a]": 20, "kappa[a]": 0.02, "sigma[a]": 30, "sigma[a,b]": 0.5}))(t)
		sim.Model.Competition = competition
		want, eigenvalues := orFatal(sim.Model.Equilibrium())(t), orFatal(sim.Model.Eigenvalues())(t)
		got := orFatal(sim.Dynamics())(t).Equilibria()
		if len(got) != 1 || math.Abs(math.Log(got[0].State[0])-want.LogDensity)+math.Abs(got[0].State[1]-want.Traits[0])+math.Abs(real(got[0].Eigenvalues[0]-eigenvalues[0])) > 1e-7 {
			t.Errorf("got %v, want %v with %v", got, want, eigenvalues)
		}
	}
}

func TestBadFormulas(t *testing.T) {
	s := countsOf(31, 40, 38, 52, 61, 47, 55, 70)
	s.Traits = []darwinfit.Trait{{Name: "body mass", Mean: []float64{3, 4, 3, 5, 4, 6, 5, 4}}}
	for formula, want := range map[string][]string{
		"0.5 * (1 - density/50":      {"column 22"},
		"0.5 - lgo(density)":         {"column 7", "lgo"},
		"0.5 - density^2":            {"column 14", "pow"},
		"0.5 - mean(weight)":         {"column 7", `"weight" is none`},
		`0.5 - column("mass")`:       {"column 7", `"mass" is not a trait`},
		"0.5 - density(wolves)":      {"column 7", "not a species"},
		"0.5 - sd_drift*density":     {"column 7", "another name"},
		"0.5 - crowding*density":     {"crowding", "--prior 'crowding=normal(0,1)'", "--fix crowding=1"},
		"rickers":                    {"ricker", "beverton-holt"},
		"beverton holt":              {"beverton-holt"},
		"0.5 - density/50 + log(-1)": {"not a finite number", "2000 to 2006"},
	} {
		_, err := darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: formula, Draws: 100})
		if err == nil || slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
			t.Errorf("%s: got %v, want %q", formula, err, want)
		}
	}
	for formula, want := range map[string]string{
		"0.5 + log(1 - density/50)":                        "not a finite number at the values observed at 2003 to 2004 and 2006",
		"0.5 - density/100":                                "does not use body mass",
		`0.1*mean("body mass") - density/100`:              "uses only the mean of body mass",
		`1 - density/50 - pow(column("body mass")-4, 2)/9`: "",
	} {
		r := quickly(t, s, formula)
		notes := strings.Join(slices.Concat(r.Notes, r.Warnings), " ")
		if !strings.Contains(notes, want) || want == "" && strings.Contains(notes, "fitness function") {
			t.Errorf("%s: the notes are %q, want %q", formula, notes, want)
		}
	}
}

func TestFuturesWithNoFitnessAreNamed(t *testing.T) {
	r := quickly(t, countsOf(31.5, 40.1, 38.1, 52.1, 45.1, 47, 55, 58), "0.1 + sqrt(70 - density)/1000")
	if f := orFatal(r.Forecast(10))(t); len(f.Notes) != 1 || !strings.Contains(f.Notes[0], "not a finite number") || strings.Contains(f.String(), "NaN") {
		t.Errorf("the forecast is\n%s", f)
	}
}

func TestRivalsKeepTheirOwnParameters(t *testing.T) {
	// The named models' r is positive, and means something else.
	o := darwinfit.Options{Fitness: "0.5 + r*density", Fixed: map[string]float64{"r": -0.01}, Environment: darwinfit.StableEnvironment, Draws: 200}
	c := orFatal(darwinfit.Compare(t.Context(), countsOf(31, 40, 38, 52, 61, 47, 55, 70, 44), o))(t)
	if len(c.Rivals) < 8 || c.Rivals[0].Name != "your formula" {
		t.Errorf("the rivals are %v", c.Rivals)
	}
}

func TestHarvest(t *testing.T) {
	truth := map[string]float64{"r": 0.5, "K": 1000}
	removals := slices.Concat(slices.Repeat([]float64{0}, 10), slices.Repeat([]float64{120}, 12), slices.Repeat([]float64{-50}, 4), slices.Repeat([]float64{30}, 14))
	r := quickly(t, simulated(t, darwinfit.Simulation{Fitness: "ricker", Length: 40, Removals: removals, Seed: 1}, withNoise(truth, 1000)), "ricker")
	wantRecovered(t, r, truth)

	plan := func(name string, catch float64) darwinfit.Scenario {
		s := darwinfit.Scenario{Name: name, Removals: slices.Repeat([]float64{catch}, 20)}
		for k := range 20 {
			s.Time = append(s.Time, float64(40+k))
		}
		return s
	}
	f := orFatal(r.ForecastUnder(20, plan("light", 80), plan("heavy", 400)))(t)
	want := 1000.0
	for range 100 {
		want = (want - 80) * math.Exp(0.5*(1-(want-80)/1000))
	}
	light, heavy := f.Fans[0].Estimates[19], f.Fans[1].Estimates[19]
	if math.Abs(light.Median/want-1) > 0.06 || !(0.5 < heavy.Lower && heavy.Upper < 1.5) || len(f.Notes) != 1 || !strings.HasPrefix(f.Notes[0], "heavy: In 100% of the futures") {
		t.Errorf("the stock ends at %v, want %g, and at %v, with the notes %q", light, want, heavy, f.Notes)
	}
}

func TestDoubtfulRemovalsAreNamed(t *testing.T) {
	s := countsOf(310.5, 400, 380, 520, 610, 470, 550, 700, 440, 500)
	for want, removals := range map[string][]float64{
		"The removals exceed the density at 2004": {0, 0, 0, 0, 700, 0, 0, 0, 0, 0},
		"are never more than 0.2% of density":     {0, 0, 0, 0, 0, 0, 0, 0, 0, 1},
	} {
		s.Removals = removals
		r := quickly(t, s, "ricker")
		if text := r.String() + orFatal(r.Forecast(3))(t).String(); !strings.Contains(strings.Join(slices.Concat(r.Notes, r.Warnings), " "), want) || strings.Contains(text, "NaN") {
			t.Errorf("want %q and no NaN in\n%s", want, text)
		}
	}
}

func TestEffortAndSurveyErrors(t *testing.T) {
	s := countsOf(310, 400, 380, 520, 410, 470, 450, 2400, 2200, 500, 430, 390) // One alone would be a stray.
	plain := quickly(t, s, "gompertz")
	s.DensitySE = []float64{10, 10, 10, 10, 10, 10, 10, 5000, 5000, 10, 10, 10}
	if got := quickly(t, s, "gompertz").Paths[0].Estimates[7]; got.Upper > 700 || plain.Paths[0].Estimates[7].Upper < 1000 {
		t.Errorf("a poor survey is read as %v, and without its error as %v", got, plain.Paths[0].Estimates[7])
	}
	s.DensitySE, s.Effort = nil, []float64{3, 3, 3, 3, 3, 3, 3, 15, 15, 3, 3, 3}
	if got := quickly(t, s, "gompertz").Paths[0]; got.Observed[7] != 480 || got.Estimates[7].Upper > 600 {
		t.Errorf("five times the effort is read as %g, %v", got.Observed[7], got.Estimates[7])
	}
}

func TestExtinction(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	zeros := make([]float64, 8)
	for name, c := range map[string]struct {
		counts      []float64
		least, most float64 // of the chance within a year
	}{
		"a decline to zeros":        {append([]float64{22, 18, 25, 17, 14, 16, 9, 11, 6, 7, 3, 4, 1}, zeros...), 0.9, 1},
		"a crash to zeros":          {append([]float64{12, 15, 9, 18, 6, 13, 17, 8, 14}, zeros...), 0.9, 1},
		"a slow decline to zeros":   {append([]float64{9, 9, 8, 8, 7, 6, 6, 5, 4, 4, 3, 2, 1, 1}, zeros...), 0.9, 1},
		"zeros after a comeback":    {append([]float64{5, 0, 3, 9, 2, 0, 0, 4, 7, 1}, zeros...), 0.9, 1},
		"a zero among counts":       {[]float64{12, 5, 0, 3, 9, 14, 8, 13, 7, 10}, 0, 0.05},
		"a steady, long-lived herd": {[]float64{5, 5, 6, 5, 5, 4, 5, 5, 6, 6, 5, 5, 4, 5}, 0, 0.001},
	} {
		r := orFatal(darwinfit.Fit(t.Context(), countsOf(c.counts...), darwinfit.Options{Draws: 100}))(t)
		f := orFatal(r.Forecast(3))(t)
		fan := f.Fans[0]
		if fan.Extinct[0] < c.least || fan.Extinct[0] > c.most || !slices.IsSorted(fan.Extinct) || c.least > 0 && !strings.Contains(f.String(), "extinct by then") {
			t.Errorf("%s: the chances are %v in\n%s", name, fan.Extinct, f)
		}
		if slices.ContainsFunc(fan.Draws[2], func(x float64) bool { return x != math.Round(x) }) {
			t.Errorf("%s: the forecast has parts of animals", name)
		}
	}
	if fan := orFatal(quickly(t, countsOf(3.5, 4.2, 2.1, 5, 3.3, 1), "ricker").Forecast(1))(t).Fans[0]; fan.Extinct != nil {
		t.Errorf("densities that are not animals have the chances %v", fan.Extinct)
	}
}

// A critical branching process with Poisson offspring has died out by step k
// with probability q(k), where q(k+1) = exp(q(k) − 1) for one founder.
func TestExtinctionMatchesABranchingProcess(t *testing.T) {
	const steps, founders, populations = 10, 6, 4000
	one := 0.0
	for range steps {
		one = math.Exp(one - 1)
	}
	want := math.Pow(one, founders)
	tolerance := 4 * math.Sqrt(want*(1-want)/populations)

	sim := orFatal(darwinfit.Simulation{Fitness: "0", Individuals: true, Length: steps + 1, Populations: populations}.WithValues(map[string]float64{"start[density]": founders}))(t)
	e := orFatal(darwinfit.Simulate(t.Context(), sim))(t)
	var dead, first []float64
	for i, path := range e.Trajectories {
		dead, first = append(dead, math.Exp(-1e3*math.Exp(path[steps].LogDensity))), append(first, e.Series.Density[i*(steps+1)])
	}
	if mean, variance := stat.MeanVariance(first, nil); math.Abs(stat.Mean(dead, nil)-want) > tolerance || math.Abs(mean-founders) > 0.2 || math.Abs(variance-founders) > 0.6 {
		t.Errorf("%.3f of the simulations die out, want %.3f; the first counts have mean %g and variance %g", stat.Mean(dead, nil), want, mean, variance)
	}

	o := darwinfit.Options{Fitness: "growth", ObservationError: darwinfit.NoObservationError, Draws: 100,
		Fixed: map[string]float64{"sd_process[density]": 1e-6}, Priors: map[string]darwinfit.Prior{"growth": darwinfit.Normal(0, 1e-6)}}
	r := orFatal(darwinfit.Fit(t.Context(), countsOf(8, 12, 7, 10, 5, 9, founders), o))(t)
	f := orFatal(r.Forecast(steps))(t)
	if got := f.Fans[0].Extinct[steps-1]; math.Abs(got-want) > tolerance || !reflect.DeepEqual(f.Fans[0].Draws, orFatal(r.Forecast(steps))(t).Fans[0].Draws) {
		t.Errorf("the forecast's chance is %.3f, want %.3f and the same futures each time", got, want)
	}
}

func TestCullsAndReleasesOfFewAnimals(t *testing.T) {
	s := countsOf(9, 7, 10, 6, 8, 5, 7, 9, 6, 8)
	cull := darwinfit.Scenario{Time: []float64{2009, 2011}, Removals: []float64{30, -15}}
	fan := orFatal(quickly(t, s, "gompertz").ForecastUnder(3, cull))(t).Fans[0]
	if fan.Extinct[0] != 1 || slices.Max(fan.Draws[1]) != 0 || fan.Estimates[2].Median < 5 {
		t.Errorf("after a cull of all and a later release, the chances are %v and the counts %v", fan.Extinct, fan.Estimates)
	}
}

func TestRoughLikelihoodIsNamed(t *testing.T) {
	const warning = "The fast likelihood"
	mild := quickly(t, countsOf(12, 15, 9, 14, 8, 13, 17, 10, 6, 12, 16, 9, 11, 5, 14), "ricker")
	if c := orFatal(mild.CheckFilter())(t); c.Spread > 1 || strings.Contains(mild.String(), warning) {
		t.Errorf("mild counts give %+v", c)
	}
	// One normal belief cannot follow chaos through this much error.
	s := simulated(t, darwinfit.Simulation{Fitness: "ricker", Length: 40, Seed: 1},
		map[string]float64{"r": 3.2, "K": 100, "start[density]": 50, "sd_process[density]": 0.1, "sd_observation[density]": 0.5})
	if r := quickly(t, s, "ricker"); !strings.Contains(r.String(), warning) {
		t.Errorf("no warning, with %+v", orFatal(r.CheckFilter())(t))
	}
}
