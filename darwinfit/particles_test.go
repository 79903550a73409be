package darwinfit

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/prior"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// yearly returns a series of the given counts.
func yearly(counts ...float64) Series {
	s := Series{Density: counts}
	for k := range counts {
		s.Time = append(s.Time, float64(k))
	}
	return s
}

// filterAt returns the filter of a model, with a row of the given values, or of those that it fixes.
func filterAt(t testing.TB, s Series, o Options, values map[string]float64) (*filter.Filter, []float64) {
	t.Helper()
	_, m, err := prepare(s, o)
	if err != nil {
		t.Fatal(err)
	}
	var row []float64
	for _, slot := range m.Slots {
		v, ok := slot.Value, slot.Held()
		if !ok {
			if v, ok = values[slot.Name]; !ok {
				t.Fatalf("%s has no value", slot.Name)
			}
		}
		row = append(row, slot.Standard(v))
	}
	return filter.New(m), row
}

// wantParticles checks the mean of many runs of the particle filter, which is
// unbiased, to four of its standard errors.
func wantParticles(t *testing.T, f *filter.Filter, row []float64, arrivals, want float64) {
	t.Helper()
	p, track := f.NewParticles(400, rand.New(rand.NewPCG(1, 2))), f.Tracks[0]
	p.Arrivals = arrivals
	ratios, start := make([]float64, 40), f.Follow(track, [][]float64{row}).Belief(0)
	for i := range ratios {
		p.Start(track, row, 0, start)
		for range len(track.Time) - 1 {
			ratios[i] += p.Advance()
		}
		ratios[i] = math.Exp(ratios[i] - want)
	}
	mean, sd := stat.MeanStdDev(ratios, nil)
	if se := stat.StdErr(sd, float64(len(ratios))); !(math.Abs(mean-1) < 4*se && se < 0.08) {
		t.Errorf("the particles' likelihood is %.3f ± %.3f times the exact one", mean, se)
	} else {
		t.Logf("%.3f ± %.3f", mean, se)
	}
}

// Gompertz's model is linear in ln x, so all the data are one multivariate normal.
func TestBothFiltersAreExactOnALinearModel(t *testing.T) {
	const r, capacity, process, observation, drift, n = 0.4, 50, 0.15, 0.1, 0.05, 21
	s := yearly(31.5, 40, 38, 52, 61, 47, 55, math.NaN(), 70, 58, 44, 49, 36, 41, 57, 66, 72, 54, 60, 45, 50)
	floats.AddConst(0.25, s.Density) // so that they are not animals
	for _, environment := range []Environment{StableEnvironment, DriftingEnvironment} {
		// Each variable is its mean plus weights on the first error, the shocks and the drift's steps.
		mean, weights := math.Log(s.Density[0]), make([]float64, 2*n)
		weights[0] = observation
		var means, data, rows []float64
		for k := 1; k < n; k++ {
			mean += r * (math.Log(capacity) - mean)
			floats.Scale(1-r, weights)
			weights[k] = process
			// The drift is a random walk out from the middle of the series.
			for j := min(k-1, n/2); environment == DriftingEnvironment && j < max(k-1, n/2); j++ {
				weights[n+j] += drift
			}
			if y := math.Log(s.Density[k]); !math.IsNaN(y) {
				means, data, rows = append(means, mean), append(data, y), append(rows, weights...)
			}
		}
		var covariance mat.SymDense
		covariance.SymOuterK(1, mat.NewDense(len(data), 2*n, rows))
		for i := range data {
			covariance.SetSym(i, i, covariance.At(i, i)+observation*observation)
		}
		normal, _ := distmv.NewNormal(means, &covariance, nil)
		want := normal.LogProb(data)

		o := Options{Fitness: "gompertz", Environment: environment}
		if environment == DriftingEnvironment {
			o.Fixed = map[string]float64{"damping": 0}
		}
		f, row := filterAt(t, s, o,
			map[string]float64{"r": r, "K": capacity, "sd_process[density]": process, "sd_observation[density]": observation, "sd_drift": drift, "trend[density]": 0})
		if got := f.LogLikelihoods([][]float64{row})[0]; !(math.Abs(got-want) < 1e-6) {
			t.Errorf("the Kalman filter gives %.8f, want %.8f", got, want)
		}
		wantParticles(t, f, row, 0, want)
	}
}

// With whole animals the model is a hidden Markov chain, whose likelihood the
// forward algorithm gives.
func TestParticlesMatchTheForwardAlgorithm(t *testing.T) {
	const r, capacity, process, most = 0.5, 8, 0.25, 70
	// overNormal integrates over a normal error by the midpoint rule.
	overNormal := func(sd float64, f func(e float64) float64) (sum float64) {
		for z := -5.9; z < 6; z += 0.2 {
			sum += 0.2 * distuv.UnitNormal.Prob(z) * f(sd*z)
		}
		return sum
	}
	poisson := func(k, mean float64) float64 {
		if k < 0 {
			return 0
		} else if mean == 0 {
			return math.Max(1-k, 0)
		}
		return distuv.Poisson{Lambda: mean}.Prob(k)
	}
	rounded := func(k, centre, sd float64) float64 {
		if centre == 0 {
			return math.Max(1-k, 0)
		}
		d := distuv.LogNormal{Mu: math.Log(centre), Sigma: sd}
		return d.CDF(k+0.5) - d.CDF(max(k-0.5, 0))
	}
	for name, c := range map[string]struct {
		counts                []float64
		observation, arrivals float64
	}{
		"Poisson counts":   {[]float64{9, 3, 12, 5, 0, 4, math.NaN(), 11, 2, 7, 0, 0}, 0.2, 0},
		"arrivals":         {[]float64{6, 1, 0, 0, 0, 2, 9, 3, 12, 4}, 0.2, 0.5},
		"a precise census": {[]float64{9, 7, 10, 6, 4, 5, 2, 4, 1, 0, 0}, 0.05, 0},
		"between the two":  {[]float64{9, 5, 10, 6, 4, 7, 2, 4, 1, 0, 0}, 0.2, 0},
		"a rough census":   {[]float64{9, 7, 10, 6, 4, 5, 2, 4, 1, 0, 0}, 0.4, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f, row := filterAt(t, yearly(c.counts...), Options{Fitness: "ricker", Environment: StableEnvironment},
				map[string]float64{"r": r, "K": capacity, "sd_process[density]": process, "sd_observation[density]": c.observation})
			births, sightings := f.Variables[0].Demographic, f.Variables[0].Sighting
			t.Logf("births have %.2f of Poisson's variance, and sightings %.2f", births, sightings)
			first := c.observation*c.observation + sightings/(c.counts[0]+0.5)
			chances, steps := make([]float64, most), mat.NewDense(most, most, nil)
			for i := range chances {
				n := float64(i)
				chances[i] = rounded(n, c.counts[0], math.Sqrt(first))
				for j := range most {
					steps.Set(j, i, overNormal(process, func(e float64) float64 {
						mean := n * math.Exp(r*(1-n/capacity)+e)
						if n == 0 {
							mean = c.arrivals
						}
						sure, more := math.Modf((1 - births) * mean)
						return (1-more)*poisson(float64(j)-sure, births*mean) + more*poisson(float64(j)-sure-1, births*mean)
					}))
				}
			}
			chances[0], chances[1] = 0, chances[0]+chances[1]
			for _, count := range c.counts[1:] {
				var next mat.VecDense
				next.MulVec(steps, mat.NewVecDense(most, chances))
				chances = next.RawVector().Data
				for i := 0; i < most && !math.IsNaN(count); i++ {
					seen := (1-sightings)*rounded(count, float64(i), c.observation) +
						sightings*overNormal(c.observation, func(e float64) float64 { return poisson(count, float64(i)*math.Exp(e)) })
					chances[i] *= seen * max(count, 1) // as a density of ln count
				}
			}
			wantParticles(t, f, row, c.arrivals, math.Log(floats.Sum(chances)))
		})
	}
}

// builtInAndTyped returns the built-in model, and the same as a formula, with
// the same priors.
func builtInAndTyped(t testing.TB, competition Competition) (s Series, builtIn, typed Options, values map[string]float64) {
	values = map[string]float64{"b0": 3, "c0": 0.002, "w[mass]": 2, "kappa[mass]": 0.2, "optimum[mass]": 20, "sigma[mass]": 0.8,
		"sd_process[density]": 0.1, "sd_process[mass]": 0.2, "sd_observation[density]": 0.05, "sd_observation[mass]": 0.1}
	sim, err := NewSimulation([]string{"mass"}, values)
	if err != nil {
		t.Fatal(err)
	}
	sim.Length, sim.Start.LogDensity = 40, math.Log(200)
	e, err := Simulate(context.Background(), sim)
	if err != nil {
		t.Fatal(err)
	}
	builtIn = Options{Competition: competition, Environment: StableEnvironment, Workers: 1, Fixed: map[string]float64{"u[mass]": 20}, Priors: map[string]Prior{}}
	typed = Options{Environment: StableEnvironment, Workers: 1, Priors: map[string]Prior{},
		Fitness: "log(b0) - pow(mass-optimum, 2)/(2*w*w) - c0*density*exp(-kappa*(mass-" + []string{"20", "mean(mass)"}[competition] + "))"}
	for name, free := range map[string]string{"b0": "b0", "c0": "c0", "w[mass]": "w", "kappa[mass]": "kappa", "optimum[mass]": "optimum", "sigma[mass]": "sigma[mass]"} {
		prior := LogNormal(values[name], 0.3)
		if free == "optimum" {
			prior = Normal(values[name], 0.5)
		}
		builtIn.Priors[name], typed.Priors[free], values[free] = prior, prior, values[name]
	}
	return e.Series, builtIn, typed, values
}

func TestTypedFormulaHasTheBuiltInLikelihood(t *testing.T) {
	for _, competition := range []Competition{FixedCompetition, RelativeCompetition} {
		s, builtIn, typed, values := builtInAndTyped(t, competition)
		for _, drifting := range []bool{false, true} {
			if drifting {
				builtIn.Environment, typed.Environment, builtIn.Fixed["trend[mass]"] = DriftingEnvironment, DriftingEnvironment, 0
				values["sd_drift"], values["correlation[mass]"], values["trend[density]"] = 0.02, -0.3, 0
			}
			a, rowA := filterAt(t, s, builtIn, values)
			b, rowB := filterAt(t, s, typed, values)
			if want, got := a.LogLikelihoods([][]float64{rowA})[0], b.LogLikelihoods([][]float64{rowB})[0]; !(math.Abs(got-want) < 1e-9) {
				t.Errorf("competition %d, drifting %t: the formula gives %.12f, and the built-in model %.12f", competition, drifting, got, want)
			}
		}
	}
}

// BenchmarkTypedFormula times the built-in model beside the same as a formula:
// the gradient at 64 points, and a whole fit.
func BenchmarkTypedFormula(b *testing.B) {
	s, builtIn, typed, values := builtInAndTyped(b, FixedCompetition)
	for i, o := range []Options{builtIn, typed} {
		name := []string{"built-in", "typed"}[i]
		b.Run("gradient/"+name, func(b *testing.B) {
			f, _ := filterAt(b, s, o, values)
			g := expr.NewGraph()
			row, cost := prior.Decode(f.Model, g, false)
			machine := model.MustCompile(len(f.Free()), cost.Add(f.Cost(g, row))).NewMachine()
			costs, points, gradients := make([]float64, 64), make([][]float64, 64), make([][]float64, 64)
			for i := range points {
				points[i], gradients[i] = make([]float64, len(f.Free())), make([]float64, len(f.Free()))
			}
			for b.Loop() {
				machine.Gradients(costs, gradients, points)
			}
		})
		b.Run("fit/"+name, func(b *testing.B) {
			for o.Seed = 0; b.Loop(); o.Seed++ {
				if _, err := Fit(context.Background(), s, o); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
