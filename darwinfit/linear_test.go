package darwinfit

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
)

// A linear model's states and measurements are jointly normal, which gives
// every answer in closed form, with no recursion in common with the filter.

// affine is a constant, in element 0, plus a sum of independent standard normals.
type affine [200]float64

func (a affine) plus(weight float64, b affine) affine {
	for i, v := range b {
		a[i] += weight * v
	}
	return a
}

func (a affine) covariance(b affine) (sum float64) {
	for i := 1; i < len(a); i++ {
		sum += a[i] * b[i]
	}
	return sum
}

type jointNormal struct {
	sources  int
	measured []affine
	values   []float64
}

func (j *jointNormal) normal(mean, sd float64) affine {
	a := affine{mean}
	j.sources++
	a[j.sources] = sd
	return a
}

func (j *jointNormal) measure(a affine, sd, value float64) {
	if !math.IsNaN(value) {
		j.measured, j.values = append(j.measured, a.plus(1, j.normal(0, sd))), append(j.values, value)
	}
}

func (j *jointNormal) distribution(of ...affine) *distmv.Normal {
	mean, cov := make([]float64, len(of)), mat.NewSymDense(len(of), nil)
	for i, a := range of {
		mean[i] = a[0]
		for k, b := range of {
			cov.SetSym(i, k, a.covariance(b))
		}
	}
	n, _ := distmv.NewNormal(mean, cov, nil)
	return n
}

// given returns the distribution of a, given all the measurements.
func (j *jointNormal) given(a affine) distuv.Normal {
	indices := make([]int, len(j.values))
	for i := range indices {
		indices[i] = i + 1
	}
	n, _ := j.distribution(append([]affine{a}, j.measured...)...).ConditionNormal(indices, j.values, nil)
	return n.MarginalNormalSingle(0, nil)
}

// The formula makes growth and selection linear in the trait.
func TestSmootherMatchesTheJointNormal(t *testing.T) {
	nan, weather := math.NaN(), []float64{1, -2, 0, 3, -1, 0.5, -1.5}
	logs, trait := []float64{5, 5.3, nan, 5.9, nan, 6.5, 6.1}, []float64{-1, -0.2, nan, nan, 1.1, 0.4, 0}
	s := Series{Time: []float64{0, 1, 2, 3, 4, 5, 6}, LogDensity: logs, Traits: []Trait{{Name: "T", Mean: trait, SE: []float64{0, 0, 0, 0, 0, 0.3, 0}}},
		Covariates: []Covariate{{"E", weather}}}
	r := fromPrior(t, s, Options{Fitness: "0.1 + 0.6*mean(T) + (T - mean(T))*(0.2 - 0.3*mean(T))", Fixed: map[string]float64{
		"sigma[T]": 1, "sd_process[density]": 0.2, "sd_process[T]": 0.5, "sd_observation[density]": 0.3, "sd_observation[T]": 0.4,
		"sd_drift": 0.1, "damping": 0, "correlation[T]": 0.6, "growth[E]": 0.05, "plasticity[T,E]": 0.25, "optimum[T,E]": 0}}, 1)

	var j jointNormal
	drift := make([]affine, len(logs)) // a random walk in both directions from the middle
	for k := 1; k <= 3; k++ {
		drift[3+k], drift[3-k] = j.normal(0, 0.1).plus(1, drift[2+k]), j.normal(0, 0.1).plus(1, drift[4-k])
	}
	states := []affine{j.normal(5, 0.3), j.normal(-1, 0.4)}
	for k := 1; k < len(logs); k++ {
		y, mean, shock := states[2*k-2], states[2*k-1], j.normal(0, 1)
		y = affine{0.1 + 0.05*weather[k-1]}.plus(1, y).plus(0.6, mean).plus(1, drift[k-1]).plus(0.2, shock)
		mean = j.normal(0.2+0.25*(weather[k]-weather[k-1]), 0.5*0.8).plus(0.7, mean).plus(0.5*0.6, shock)
		j.measure(y, 0.3, logs[k])
		j.measure(mean, math.Hypot(0.4, s.Traits[0].SE[k]), trait[k])
		states = append(states, y, mean)
	}
	r.complete()
	for i, state := range states {
		got, want := r.Paths[i%2].Estimates[i/2].words(), j.given(state)
		if i%2 == 0 {
			got = got.Map(math.Log)
		}
		// Standard units round the data to eight digits.
		if !(math.Abs(got.Median-want.Mu)+math.Abs(got.Upper-want.Quantile(0.95)) < 1e-6) {
			t.Errorf("step %d, variable %d: %v, want mean %v and sd %v", i/2, i%2, got, want.Mu, want.Sigma)
		}
	}

	// Histories drawn backwards have the same means and variances.
	const count = 4000
	samples, f := make([][]float64, len(logs)), r.fitted
	f.Histories(f.Tracks[0], slices.Repeat(r.draws, count), r.Options.random(0), func(_ int, history [][]float64) {
		for k, state := range history {
			samples[k] = append(samples[k], state[2])
		}
	})
	for k, sample := range samples {
		mean, sd := stat.MeanStdDev(sample, nil)
		if k == 3 {
			if mean != 0 || sd > 1e-9 {
				t.Errorf("the drift in the middle is %v ± %v, want 0", mean, sd)
			}
		} else if want := j.given(drift[k]); !(max(math.Abs(mean-want.Mu), math.Sqrt2*math.Abs(sd-want.Sigma)) < 4*want.Sigma/math.Sqrt(count)) {
			t.Errorf("the drift at step %d is %v ± %v, want %v ± %v", k, mean, sd, want.Mu, want.Sigma)
		}
	}
}

// With no competition and no selection on density, ln density is a random walk
// whose drift is ln b0, and the trait is an autoregression.
func TestFitMatchesTheExactAnswersOfALinearModel(t *testing.T) {
	const rows, ahead = 14, 3
	rng := rand.New(rand.NewPCG(3, 4))
	s := Series{Traits: []Trait{{Name: "T"}}}
	trait := &s.Traits[0]
	for k := range rows {
		s.Time, s.Density = append(s.Time, float64(2000+k)), append(s.Density, 50*math.Exp(0.05*float64(k)+0.2*rng.NormFloat64()))
		trait.Mean, trait.SE = append(trait.Mean, 70+5*rng.NormFloat64()), append(trait.SE, 1.5)
	}
	s.Density[4], trait.Mean[4], s.Density[7], trait.Mean[9] = math.NaN(), math.NaN(), math.NaN(), math.NaN()
	r, err := Fit(t.Context(), s, Options{Draws: 8000, MinESS: 4000, Environment: StableEnvironment,
		Fixed: map[string]float64{"c0": 1e-200, "kappa[T]": 0, "w[T]": 1e6, "sigma[T]": 0.4e12,
			"sd_process[density]": 0.1, "sd_observation[density]": 0.15, "sd_process[T]": 3, "sd_observation[T]": 2},
		Priors: map[string]Prior{"b0": LogNormal(1, 0.1), "optimum[T]": Normal(65, 10)}})
	if err != nil {
		t.Fatal(err)
	}

	var j jointNormal
	growth, optimum := j.normal(0, 0.1), j.normal(65, 10)
	errorSD := []float64{0.15, 2.5}
	states := [][2]affine{{j.normal(math.Log(s.Density[0]), errorSD[0]), j.normal(trait.Mean[0], errorSD[1])}}
	for k := 1; k < rows+ahead; k++ {
		last := states[k-1]
		states = append(states, [2]affine{j.normal(0, 0.1).plus(1, last[0]).plus(1, growth), j.normal(0, 3).plus(0.6, last[1]).plus(0.4, optimum)})
		if k < rows {
			j.measure(states[k][0], errorSD[0], math.Log(s.Density[k]))
			j.measure(states[k][1], errorSD[1], trait.Mean[k])
		}
	}

	if want := j.distribution(j.measured...).LogProb(j.values); !(math.Abs(r.LogEvidence-want) < 5*r.LogEvidenceError+0.002) {
		t.Errorf("log evidence %.4f ± %.4f, want %.4f", r.LogEvidence, r.LogEvidenceError, want)
	}
	// A 5% quantile from n draws has a standard error of 2.1/√n standard deviations.
	check := func(what string, e Estimate, logScale bool, want distuv.Normal, draws float64) {
		t.Helper()
		for p, got := range map[float64]float64{0.05: e.Lower, 0.5: e.Median, 0.95: e.Upper} {
			if logScale {
				got = math.Log(got)
			}
			if !(math.Abs(got-want.Quantile(p)) < 4.5*2.1/math.Sqrt(draws)*want.Sigma) {
				t.Errorf("%s: quantile %g is %.4f, want %.4f (sd %.4f)", what, p, got, want.Quantile(p), want.Sigma)
			}
		}
	}
	b0, _ := r.Parameter("b0")
	mu, _ := r.Parameter("optimum[T]")
	check("b0", b0.Estimate, true, j.given(growth), 4000)
	check("optimum", mu.Estimate, false, j.given(optimum), 4000)
	f, err := r.Forecast(ahead)
	if err != nil {
		t.Fatal(err)
	}
	for c := range 2 {
		// The draws behind a path matter only through the little that parameters move it.
		for k, e := range r.Paths[c].Estimates {
			check("path of "+r.Paths[c].Variable, e, c == 0, j.given(states[k][c]), 4000)
		}
		for k, e := range f.Fans[c].Estimates {
			check("forecast of "+f.Fans[c].Variable, e, c == 0, j.given(states[rows+k][c].plus(1, j.normal(0, errorSD[c]))), 2500)
		}
	}
	want := j.given(states[rows][0].plus(1, j.normal(0, errorSD[0])))
	if got := f.Fans[0].ChanceBelow(math.Exp(want.Quantile(0.3))); math.Abs(got[0]-0.3) > 0.04 || got[2] < got[0]+0.05 {
		t.Errorf("the chances of a fall are %v, want them to rise from 0.3", got)
	}
}

// The scores of successive forecasts sum to the rise in the evidence, whether
// each comes from a new fit or from reweighting the last.
func TestForecastScoresSumToTheRiseInEvidence(t *testing.T) {
	d, m, err := prepare(noiseSeries(1), Options{Draws: 2000,
		Fixed:  map[string]float64{"u[A]": 5, "optimum[A]": 5, "kappa[A]": 0.05, "w[A]": 5, "sigma[A]": 20, "c0": 0.003, "sd_process[A]": 1},
		Priors: map[string]Prior{"b0": LogNormal(2.5, 0.3), "sd_process[density]": LogNormal(0.3, 0.5)}, ObservationError: NoObservationError})
	if err != nil {
		t.Fatal(err)
	}
	evidence := func(rows int) float64 {
		s := d.series
		r, err := Fit(t.Context(), Series{Time: s.Time[:rows], Density: s.Density[:rows], Traits: []Trait{{Name: "A", Mean: s.Traits[0].Mean[:rows]}}}, d.options)
		if err != nil {
			t.Fatal(err)
		}
		return r.LogEvidence
	}
	want := evidence(20) - evidence(predict.LeastPast)
	for _, refitBelow := range []float64{0, math.Inf(1)} {
		scores, _, err := predict.Roll{Fit: d.refit(m), RefitBelow: refitBelow, Progress: func(float64) {}}.Run(t.Context(), m.Census)
		// 500 draws leave the sum an error of about 0.04.
		if got := floats.Sum(scores); err != nil || len(scores) != 20-predict.LeastPast || !(math.Abs(got-want) < 0.2) {
			t.Errorf("refitting below %g: %d scores sum to %.3f, want %.3f (%v)", refitBelow, len(scores), got, want, err)
		}
	}
}

// With no selection, a trait is a random walk plus an autoregression, so its
// measurements are jointly normal given the first.
func TestTheDeviationsLikelihoodIsAJointNormal(t *testing.T) {
	const shock, lasting, memory, miss = 0.7, 0.3, 0.6, 0.4
	s := noiseSeries(1)
	both := func(values map[string]float64) float64 {
		fixed := map[string]float64{"r": 0, "sd_process[density]": 0.3, "sd_observation[density]": 0.1, "sd_phenotype[A]": 2, "h2[A]": 0.3}
		maps.Copy(fixed, values)
		f, row := filterAt(t, s, Options{Fitness: "r", Environment: StableEnvironment, Fixed: fixed}, nil)
		return f.InDataUnits(f.LogLikelihoods([][]float64{row})[0])
	}
	alone := func(shock, lasting, memory float64) float64 {
		n, y := len(s.Time)-1, s.Traits[0].Mean
		passing := func(lag int) float64 {
			return shock * shock * math.Pow(memory, math.Abs(float64(lag))) / (1 - memory*memory)
		}
		covariance := mat.NewSymDense(n, nil)
		for i := 1; i <= n; i++ {
			for j := 1; j <= i; j++ {
				covariance.SetSym(i-1, j-1, lasting*lasting*float64(j)+passing(i-j)-passing(i)-passing(j)+passing(0)+miss*miss*float64(1+j/i))
			}
		}
		normal, _ := distmv.NewNormal(slices.Repeat(y[:1], n), covariance, nil)
		return normal.LogProb(y[1:])
	}
	// The counts' part is the same in both, and drops out.
	got := both(map[string]float64{"sd_process[A]": shock, "sd_lasting[A]": lasting, "persistence[A]": memory, "sd_observation[A]": miss}) -
		both(map[string]float64{"sd_process[A]": 1, "sd_lasting[A]": 0, "persistence[A]": 0, "sd_observation[A]": miss})
	if want := alone(shock, lasting, memory) - alone(1, 0, 0); math.Abs(got-want) > 1e-6 {
		t.Errorf("the log-likelihoods differ by %.8f, want %.8f", got, want)
	}
}
