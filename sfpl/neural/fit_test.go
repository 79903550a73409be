package neural

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

// score returns the root mean squared error on fresh arm data, and the part of
// them that the 90% intervals cover.
func score(e *Ensemble, seed uint64) (rmse, coverage float64) {
	x, y := problems.RobotArm(2000, seed)
	for r, row := range must(e.Predict(x, 0.9)) {
		for j, p := range row {
			if rmse += (p.Mean - y[r][j]) * (p.Mean - y[r][j]) / 4000; p.Lower < y[r][j] && y[r][j] < p.Upper {
				coverage += 1.0 / 4000
			}
		}
	}
	return math.Sqrt(rmse), coverage
}

func TestArm(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains a whole network")
	}
	x, y := problems.RobotArm(200, 1)
	e := must(Fit(t.Context(), x, y, Options{Seed: 1}))
	rmse, coverage := score(e, 2)
	t.Logf("Fit: error %.4f, coverage %.3f, R-hat %.3f, %d evaluations", rmse, coverage, e.RHat, e.Evaluations)
	if rmse > 1.3*problems.ArmNoise || coverage < 0.85 || coverage > 0.95 {
		t.Errorf("Fit: error %.4f and coverage %.3f, want at most 0.13 and 0.85 to 0.95", rmse, coverage)
	}
	rmse, coverage = score(must(MaximumLikelihood(t.Context(), x, y, Options{Seed: 1})), 2)
	t.Logf("MaximumLikelihood: error %.4f, coverage %.3f", rmse, coverage)
	if rmse > 1.3*problems.ArmNoise {
		t.Errorf("MaximumLikelihood: error %.4f, want at most 0.13", rmse)
	}
}

// With inputs of ±1, a linear model's slope and bias are independent normals.
// The box cuts the slope's just above its mean.
func TestFitDrawsFromAKnownPosterior(t *testing.T) {
	x, y := [][]float64{{-1}, {-1}, {1}, {1}}, [][]float64{{-1.1}, {-0.5}, {0.9}, {1.1}}
	e := must(Fit(t.Context(), x, y, Options{Hidden: []int{}, Unscaled: true, Noise: 0.4, Bound: 1, Draws: 8000}))
	for i, mean := range []float64{0.9, 0.1} {
		law := distuv.Normal{Mu: mean, Sigma: 0.2}
		var u, tails []float64
		for _, w := range e.Weights {
			p := (law.CDF(w[i]) - law.CDF(-1)) / (law.CDF(1) - law.CDF(-1))
			u, tails = append(u, p), append(tails, math.Abs(2*p-1))
		}
		for _, uniform := range [][]float64{u, tails} {
			ess := sfpl.Diagnose(slices.Collect(slices.Chunk(uniform, len(u)/4))).ESSBulk
			if got := stat.Mean(uniform, nil); !(ess > 1000) || math.Abs(got-0.5) > 4/math.Sqrt(12*ess) {
				t.Errorf("weight %d: a uniform statistic has mean %.4f, with an ESS of %.0f", i, got, ess)
			}
		}
	}
}

func TestClassification(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains a whole network")
	}
	rng := rand.New(rand.NewPCG(1, 0))
	// The chance of a 1 is high inside a ring, which no linear model can follow.
	// The third input is irrelevant.
	chance := func(x []float64) float64 { return 1 / (1 + math.Exp(3*(x[0]*x[0]+x[1]*x[1]-1.4))) }
	var x, y [][]float64
	for range 700 {
		row := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		x, y = append(x, row), append(y, []float64{distuv.Bernoulli{P: chance(row), Src: rng}.Rand()})
	}
	e := must(Fit(t.Context(), x[:200], y[:200], Options{Task: Classification, Hidden: []int{8}, Draws: 100}))
	var miss, covered float64
	for r, row := range must(e.Predict(x[200:], 0.9)) {
		truth := chance(x[200+r])
		if miss += math.Abs(row[0].Mean-truth) / 500; row[0].Lower-0.01 < truth && truth < row[0].Upper+0.01 {
			covered += 1.0 / 500
		}
	}
	// A constant guess misses by 0.36.
	if t.Logf("miss %.3f, covered %.3f", miss, covered); miss > 0.15 || covered < 0.7 {
		t.Errorf("probabilities miss by %.3f, and their intervals cover %.2f", miss, covered)
	}
}

func TestWorkersUnitsAndGobChangeNothing(t *testing.T) {
	x, y := problems.RobotArm(16, 1)
	o := Options{Hidden: []int{2}, Draws: 20, Workers: 1}
	first := must(Fit(t.Context(), x, y, o))
	want := must(first.Predict(x, 0.8))

	var saved bytes.Buffer
	var loaded Ensemble
	if err := errors.Join(gob.NewEncoder(&saved).Encode(first), gob.NewDecoder(&saved).Decode(&loaded)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(must(loaded.Predict(x, 0.8)), want) {
		t.Error("gob changed the predictions")
	}

	// Powers of two rescale without rounding, which the paths would magnify.
	for r := range x {
		x[r][0], y[r][1] = x[r][0]/1024, y[r][1]*1024
		p := &want[r][1]
		*p = Prediction{p.Mean * 1024, p.StdDev * 1024, p.Lower * 1024, p.Upper * 1024}
	}
	o.Workers = 8
	if got := must(must(Fit(t.Context(), x, y, o)).Predict(x, 0.8)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got[0], want[0])
	}
}

func TestConstantColumnsAndOneRow(t *testing.T) {
	for _, rows := range []int{1, 10} {
		x, y := slices.Repeat([][]float64{{0.1, 0}}, rows), slices.Repeat([][]float64{{5}}, rows)
		p := must(must(Fit(t.Context(), x, y, Options{Hidden: []int{2}, Draws: 20})).Predict(x, 0.9))[0][0]
		if !(p.Lower < 5 && 5 < p.Upper && math.Abs(p.Mean-5) < 1) {
			t.Errorf("%d rows: got %+v, want about 5", rows, p)
		}
	}
}

func TestShortFitWarns(t *testing.T) {
	x, y := problems.RobotArm(16, 1)
	if e := must(Fit(t.Context(), x, y, Options{Hidden: []int{2}, Draws: 1})); len(e.Warnings) == 0 {
		t.Errorf("no warning from %d draws, with R-hat %g", len(e.Weights), e.RHat)
	}
}

func TestCancel(t *testing.T) {
	x, y := problems.RobotArm(16, 1)
	for stage, networks := range map[string]int{"warm-up": 0, "sampling": 1} {
		ctx, cancel := context.WithCancel(t.Context())
		e, err := Fit(ctx, x, y, Options{Workers: 1, Progress: func(p sfpl.Progress) {
			if p.Stage == stage {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) || (e == nil) != (networks == 0) || e != nil && len(e.Weights) != networks {
			t.Errorf("cancelled in %s: got %+v and error %v", stage, e, err)
		}
	}
}

func TestPredictAgainstAKnownMixture(t *testing.T) {
	identity := []Scale{{Unit: 1}}
	e := &Ensemble{Layers: []int{1, 1}, Scaling: Scaling{identity, identity}, Weights: [][]float64{{1, 0}, {1, 100}}, Noise: [][]float64{{1}, {2}}}
	var x [][]float64
	for r := range 600 {
		x = append(x, []float64{float64(r)})
	}
	// Each tail of 5% is a tenth of one network's normal.
	z := distuv.UnitNormal.Quantile(0.9)
	for r, row := range must(e.Predict(x, 0.9)) {
		if p, at := row[0], float64(r); p.Mean != at+50 || p.StdDev != 50 || math.Abs(p.Lower-at+z) > 1e-6 || math.Abs(p.Upper-at-100-2*z) > 1e-6 {
			t.Fatalf("at %d: got %+v", r, p)
		}
	}
	if got := must(e.Outputs([]float64{3})); !reflect.DeepEqual(got, [][]float64{{3, 103}}) {
		t.Errorf("outputs %v, want [[3 103]]", got)
	}
	_, badLevel := e.Predict(x, 90)
	_, badRow := e.Outputs([]float64{1, 2})
	_, empty := new(Ensemble).Predict(x, 0.9)
	e.Weights[1] = e.Weights[1][:1:1]
	_, ragged := e.Predict(x, 0.9)
	if badLevel == nil || badRow == nil || empty == nil || ragged == nil {
		t.Errorf("got %v, %v, %v and %v, want four errors", badLevel, badRow, empty, ragged)
	}
}

func TestNilArguments(t *testing.T) {
	x, y := problems.RobotArm(16, 1)
	var ctx context.Context
	var e *Ensemble
	var errs []error
	add := func(_ any, err error) { errs = append(errs, err) }
	add(Fit(ctx, x, y, Options{}))
	add(Fit(t.Context(), nil, nil, Options{}))
	add(MaximumLikelihood(ctx, x, y, Options{}))
	add(e.Predict(x, 0.9))
	add(e.Outputs(x[0]))
	for _, p := range []*Posterior{nil, {}} {
		add(p.Ensemble([][]float64{{}}))
		add(sfpl.Learn(t.Context(), p.Problem(), sfpl.Options{}))
	}
	if i := slices.Index(errs, nil); i >= 0 {
		t.Errorf("call %d gave no error", i)
	}
}
