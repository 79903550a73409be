package darwinfit_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/sfpl"
)

// site is one to simulate, from its first year to its last.
type site struct {
	name        string
	capacity    float64
	first, last int
	// noise multiplies the site's own shocks, if it is not 0.
	noise float64
}

// rickerSites simulates counts that return at the rate 0.7, with own shocks of sd 0.1.
func rickerSites(seed uint64, yearSD float64, sites ...site) (s darwinfit.Series) {
	const burnIn, years = 10, 40
	rng, shocks := rand.New(rand.NewPCG(seed, 0)), make([]float64, burnIn+years)
	for t := range shocks {
		shocks[t] = yearSD * rng.NormFloat64()
	}
	for _, p := range sites {
		for t, x := -burnIn, p.capacity; t <= p.last; t++ {
			if t >= p.first {
				s.Population, s.Time, s.Density = append(s.Population, p.name), append(s.Time, float64(t)), append(s.Density, x*math.Exp(0.03*rng.NormFloat64()))
			}
			x *= math.Exp(0.7*(1-x/p.capacity) + shocks[burnIn+t] + 0.1*max(p.noise, 1)*rng.NormFloat64())
		}
	}
	return s
}

// stableRicker is the quickest model with sites. It is told the counts' error, since
// a random walk that is badly counted looks much like a regulated population.
func stableRicker() darwinfit.Options {
	return brief(darwinfit.Options{Fitness: "ricker", Environment: darwinfit.StableEnvironment, Seed: 1,
		Fixed: map[string]float64{"sd_observation[density]": 0.03}})
}

func unequalSites() []site {
	return []site{{"small", 40, 1, 20, 0}, {"large", 4000, 5, 20, 0}, {"ended", 400, 1, 16, 0}, {"new", 900, 18, 20, 0}}
}

func mustForecast(t *testing.T, r *darwinfit.Result, steps int) *darwinfit.Forecast {
	t.Helper()
	f, err := r.Forecast(steps)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestRaggedSitesEachGetTheirOwnCapacityAndForecast(t *testing.T) {
	s := rickerSites(1, 0.15, unequalSites()...)
	s.Density[7] = math.NaN()
	o := stableRicker()
	o.Fixed["r"] = 0.7
	r := mustFit(t, s, o)
	f, want := mustForecast(t, r, 2), 0.0
	for _, p := range unequalSites() {
		wantNear(t, r, map[string]float64{"K@" + p.name: p.capacity}, 0.2)
		fan := f.Fans[slices.IndexFunc(f.Fans, func(fan darwinfit.Fan) bool { return fan.Population == p.name })]
		if e := fan.Estimates[1]; fan.Time[0] != float64(p.last+1) || !(e.Lower < p.capacity && p.capacity < e.Upper && e.Upper < 3*e.Lower) {
			t.Errorf("%s holds %g until %d, and is forecast from %g at %v", p.name, p.capacity, p.last, fan.Time[0], e)
		}
		want += p.capacity
	}
	wantNear(t, r, map[string]float64{"sd_year": 0.15}, 0.4)
	if total := f.Totals[0]; total.Time[0] != 21 || math.Abs(math.Log(total.Estimates[1].Median/want)) > 0.15 {
		t.Errorf("the total is forecast from %g at %v, want about %g", total.Time[0], total.Estimates[1], want)
	}
	// Four sites leave the typical one open by at least their own standard error.
	if typical := parameter(t, r, "K"); typical.Upper < 5*typical.Lower {
		t.Errorf("the typical capacity is %v, though the four differ a hundredfold", typical.Estimate)
	}

	t.Run("futures share their years", func(t *testing.T) {
		byName := map[string][]float64{}
		for _, fan := range f.Fans {
			byName[fan.Population] = fan.Draws[0]
		}
		// The truth is 0.15²/(0.15² + 0.1² + 0.03²) = 0.67.
		if c := stat.Correlation(byName["small"], byName["large"], nil); c < 0.4 || c > 0.85 {
			t.Errorf("two sites' futures have the correlation %.2f", c)
		}
	})
	t.Run("save and load", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "fit")
		if err := r.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := darwinfit.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if loaded.String() != r.String() || !reflect.DeepEqual(mustForecast(t, loaded, 2).Totals[0].Draws, f.Totals[0].Draws) {
			t.Errorf("the loaded fit or its forecast differs:\n%v\nwant\n%v", loaded, r)
		}
	})
	t.Run("a site that is always zero", func(t *testing.T) {
		for year := range 25 {
			s.Population, s.Time, s.Density = append(s.Population, "empty"), append(s.Time, float64(year)), append(s.Density, 0)
		}
		with := mustFit(t, s, o)
		if !mentions(with.Warnings, `"empty"`, "left out") || !reflect.DeepEqual(with.Table(), r.Table()) {
			t.Errorf("the site is not named, or changes the fit:\n%v\nwant\n%v", with, r)
		}
	})
}

func manySites(count, years int) (sites []site) {
	for i := range count {
		sites = append(sites, site{string(rune('A' + i)), 50 * math.Pow(100, float64(i)/float64(count-1)), 1, years, 0})
	}
	return sites
}

// The work of the warm-up is its evaluations times their size, which shows in the
// memory that it asks for. bench/environment times whole fits.
func TestTenTimesTheSitesIsAboutTenTimesTheWork(t *testing.T) {
	if testing.Short() {
		t.Skip("it tunes the sampler to 1,000 sites")
	}
	work := func(count int) (evaluations, bytes float64) {
		sites := manySites(count, 6)
		for i := range sites {
			sites[i].name = strconv.Itoa(i)
		}
		s, o := rickerSites(1, 0.05, sites...), stableRicker()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var before, after runtime.MemStats
		o.Workers, o.Progress = 1, func(p sfpl.Progress) {
			if p.Stage == "sampling" && evaluations == 0 {
				runtime.ReadMemStats(&after)
				evaluations, bytes = float64(p.Evaluations), float64(after.TotalAlloc-before.TotalAlloc)
				stop()
			}
		}
		runtime.ReadMemStats(&before)
		if _, err := darwinfit.Fit(ctx, s, o); !errors.Is(err, context.Canceled) {
			t.Fatalf("%d sites never began to sample: %v", count, err)
		}
		return evaluations, bytes
	}
	fewEvaluations, fewBytes := work(100)
	// Hamiltonian steps grow as the fourth root of the dimension, which makes 1.8.
	evaluations, bytes := work(1000)
	if evaluations > 3*fewEvaluations || bytes > 15*fewBytes {
		t.Errorf("1,000 sites take %.1f times the evaluations of 100, and %.1f times the bytes", evaluations/fewEvaluations, bytes/fewBytes)
	}
}

// A random walk takes each site's level from its first row. If regulation had to
// find every capacity anew, it would lose by far.
func TestShortSeriesOfUnlikeSizeAreSeenToBeRegulated(t *testing.T) {
	s, o := rickerSites(2, 0, manySites(26, 7)...), stableRicker()
	regulated := mustFit(t, s, o)
	o.Fixed["r"] = 1e-9
	if walk := mustFit(t, s, o); !(regulated.LogEvidence > walk.LogEvidence) {
		t.Errorf("the log evidence is %.1f, and that of a random walk %.1f", regulated.LogEvidence, walk.LogEvidence)
	}
	wantNear(t, regulated, map[string]float64{"r": 0.7}, 0.35)
}

func TestLargeSitesWithLargeTraitsAreNoEvidenceOfALink(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	// Between the sites, ln size changes by 0.3 for each unit of mass: up, and then down.
	var kappas []darwinfit.Parameter
	for _, step := range []float64{3, -3} {
		s, rng := rickerSites(3, 0, manySites(6, 10)...), rand.New(rand.NewPCG(3, 1))
		s.Traits = []darwinfit.Trait{{Name: "mass"}}
		for _, name := range s.Population {
			s.Traits[0].Mean = append(s.Traits[0].Mean, step*float64(name[0]-'A')+0.2*rng.NormFloat64())
		}
		kappas = append(kappas, parameter(t, mustFit(t, s, brief(darwinfit.Options{ObservationError: darwinfit.NoObservationError,
			Pooling: darwinfit.PartialPooling, Seed: 1, Fixed: map[string]float64{"sigma[mass]": 0.5}})), "kappa[mass]"))
	}
	// At an ESS of 100, the difference of two medians has an error of 0.18 standard errors.
	if up, down := kappas[0], kappas[1]; math.Abs(up.Median-down.Median) > 0.7*up.SE {
		t.Errorf("kappa is %v if large sites have large traits, and %v if small ones", up.Estimate, down.Estimate)
	}
}

func TestChecksNameANoisySiteAndIgnoredSynchrony(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	sites := manySites(5, 25)
	sites[2].noise = 4
	s, o := rickerSites(4, 0, sites...), stableRicker()
	check := func(s darwinfit.Series, o darwinfit.Options) (*darwinfit.Result, *darwinfit.Checks) {
		r := mustFit(t, s, o)
		c, err := r.Check()
		if err != nil {
			t.Fatal(err)
		}
		return r, c
	}
	if _, c := check(s, o); len(c.Sites) != 5 || !mentions(c.Warnings, `"C"`, "--by-site 'sd_process[density]'") {
		t.Errorf("the noisy site is not named:\n%v", c)
	}
	o.BySite = []string{"sd_process[density]"}
	r, c := check(s, o)
	if wantNear(t, r, map[string]float64{"sd_process[density]@C": 0.4, "sd_process[density]@A": 0.1}, 0.35); mentions(c.Warnings, "--by-site") {
		t.Errorf("a site is still named:\n%v", c)
	}

	o = stableRicker()
	o.Pooling = darwinfit.CompletePooling
	alike := rickerSites(5, 0.15, site{"A", 100, 1, 25, 0}, site{"B", 100, 1, 25, 0}, site{"C", 100, 1, 25, 0})
	if _, c := check(alike, o); !mentions(c.Warnings, "correlation of changes between sites") {
		t.Errorf("complete pooling passes on synchronous sites:\n%v", c)
	}
}

func TestBacktestScoresEachSiteAndTheTotal(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := rickerSites(6, 0.1, site{"A", 100, 1, 16, 0}, site{"B", 1000, 1, 16, 0}, site{"C", 300, 1, 14, 0})
	h, err := darwinfit.Backtest(t.Context(), s, stableRicker())
	if err != nil {
		t.Fatal(err)
	}
	var forecasts []int
	var squares float64
	for _, skill := range h.Sites {
		if forecasts = append(forecasts, skill.Forecasts); skill.Population != "" {
			squares += float64(skill.Forecasts) * skill.Error * skill.Error
		}
	}
	if !slices.Equal(forecasts, []int{4, 4, 2, 4}) || math.Abs(math.Sqrt(squares/10)-h.Skills[0].Error) > 1e-12 {
		t.Errorf("the sites' skills do not make up the whole:\n%v", h)
	}
	total := h.Totals[0]
	for k, time := range total.Time {
		var observed, medians float64
		for _, p := range h.Paths {
			if at := slices.Index(p.Time, time); at >= 0 {
				observed, medians = observed+p.Observed[at], medians+p.Estimates[at].Median
			}
		}
		if math.Abs(total.Observed[k]/observed-1) > 1e-12 || math.Abs(total.Estimates[k].Median/medians-1) > 0.03 {
			t.Errorf("at %g the total is %g and is forecast at %v, want %g and about %g", time, total.Observed[k], total.Estimates[k], observed, medians)
		}
	}
	wantKey(t, darwinfit.Report{Hindcast: h}, "backtest_by_site", 4)
}

func wantKey(t *testing.T, r darwinfit.Report, key string, entries int) {
	t.Helper()
	var out map[string]any
	if encoded, err := json.Marshal(r); err != nil || json.Unmarshal(encoded, &out) != nil {
		t.Fatal("the report is no JSON: ", err)
	}
	if list, _ := out[key].([]any); len(list) != entries {
		t.Errorf("%s is %v, want %d entries", key, out[key], entries)
	}
}

func TestComparisonScoresEachSite(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := rickerSites(7, 0.05, site{"A", 100, 1, 15, 0}, site{"B", 5000, 1, 15, 0}, site{"ended", 700, 1, 10, 0})
	c, err := darwinfit.Compare(t.Context(), s, brief(darwinfit.Options{Environment: darwinfit.StableEnvironment, Seed: 1,
		Fixed: map[string]float64{"kappa[hidden]": 0, "sd_observation[density]": 0.03}}))
	if err != nil {
		t.Fatal(err)
	}
	if walk := c.Rivals[slices.IndexFunc(c.Rivals, func(r darwinfit.Rival) bool { return r.Name == "random walk" })]; !(walk.LogEvidence < -1) || len(c.Sites) != 2 {
		t.Fatalf("the random walk does not lose, or the sites that were forecast are not two:\n%v", c)
	}
	// With little synchrony, the sites' scores nearly add up.
	sums := floats.AddTo(make([]float64, len(c.Rivals)), c.Sites[0].Scores, c.Sites[1].Scores)
	for i, r := range c.Rivals {
		if got, want := sums[i]-sums[0], r.Score-c.Rivals[0].Score; math.Abs(got-want) > 1 {
			t.Errorf("%s scores %.1f over the sites, and %.1f as a whole", r.Name, got, want)
		}
	}
	wantKey(t, darwinfit.Report{Comparison: c}, "comparison_by_site", 2)
}

func TestAFormulasCapacityDiffersBetweenSites(t *testing.T) {
	s := rickerSites(8, 0, site{"A", 50, 1, 12, 0}, site{"B", 5000, 1, 12, 0})
	for _, c := range []struct {
		formula string
		prior   darwinfit.Prior
		want    map[string]float64
	}{
		{"r * (1 - density/x)", darwinfit.Uniform(0, 10000), map[string]float64{"x@A": 50, "x@B": 5000}},
		{"r - x*density", darwinfit.LogNormal(0.001, 2), map[string]float64{"x@A": 0.7 / 50, "x@B": 0.7 / 5000}},
		{"x - r*log(density)", darwinfit.Normal(0, 3), nil},
	} {
		o := stableRicker()
		o.Fitness, o.Priors, o.Fixed["r"] = c.formula, map[string]darwinfit.Prior{"x": c.prior}, 0.7
		r := mustFit(t, s, o)
		if wantNear(t, r, c.want, 0.15); mentions(r.Warnings, "one capacity everywhere") != (c.want == nil) {
			t.Errorf("%s has the warnings %q", c.formula, r.Warnings)
		}
	}
}

func TestSimulatedSitesDifferAndShareTheirYears(t *testing.T) {
	const sites, years = 300, 300
	simulate := func(length, populations int, values map[string]float64) *darwinfit.Ensemble {
		values["b0"], values["start[density]"] = math.E, 100
		sim := namedSimulation(t, []string{"T"}, values)
		sim.Length, sim.Populations, sim.Seed = length, populations, 1
		return runSimulation(t, sim)
	}
	near := func(name string, got, want, standardError float64) {
		if math.Abs(got-want) > 4*standardError {
			t.Errorf("%s is %.3f, want %.3f ± %.3f", name, got, want, standardError)
		}
	}
	var sizes, traits []float64
	for _, path := range simulate(200, sites, map[string]float64{"sd_site[c0]": 1, "sd_site[optimum[T]]": 2}).Trajectories {
		sizes, traits = append(sizes, path[199].LogDensity), append(traits, path[199].Traits[0])
	}
	near("the sd of ln size", stat.StdDev(sizes, nil), 1, 1/math.Sqrt(2*sites))
	near("the sd of the trait", stat.StdDev(traits, nil), 2, 2/math.Sqrt(2*sites))
	near("their correlation", stat.Correlation(sizes, traits, nil), 0, 1/math.Sqrt(sites))

	var growths []float64
	for _, path := range simulate(2, sites, map[string]float64{"sd_site[b0]": 0.3}).Trajectories {
		growths = append(growths, path[1].LogDensity)
	}
	near("the sd of ln b0", stat.StdDev(growths, nil), 0.3, 0.3/math.Sqrt(2*sites))

	// Both variables return in one step, so that each year's value is its shock.
	pair := simulate(years, 2, map[string]float64{"kappa[T]": 0, "w[T]": 100, "sigma[T]": 1e4,
		"sd_year": 0.05, "sd_process[density]": 0.05, "sd_year[T]": 0.3, "sd_process[T]": 0.1}).Trajectories
	near("the synchrony of density", stat.Correlation(pair[0].LogDensities(), pair[1].LogDensities(), nil), 0.5, 0.75/math.Sqrt(years))
	near("the synchrony of the trait", stat.Correlation(pair[0].Trait(0), pair[1].Trait(0), nil), 0.9, 0.19/math.Sqrt(years))

	if _, err := darwinfit.NewSimulation([]string{"T"}, map[string]float64{"sd_year": -1}); err == nil || !strings.Contains(err.Error(), "sd_year") {
		t.Errorf("a negative sd_year gives %v", err)
	}
}
