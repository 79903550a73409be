package filter_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// A random walk that is measured with error has changes whose covariance is tridiagonal.
func TestTheLikelihoodOfARandomWalk(t *testing.T) {
	const process, miss = 0.2, 0.1
	table := fixture.Counts(310.5, 400, 380, 520, 410)
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, table, false), Cut: model.AllLinks})
	covariance, changes := mat.NewSymDense(4, nil), make([]float64, 4)
	for k := range changes {
		changes[k] = math.Log(table.Density[k+1] / table.Density[k])
		if covariance.SetSym(k, k, process*process+2*miss*miss); k > 0 {
			covariance.SetSym(k, k-1, -miss*miss)
		}
	}
	normal, _ := distmv.NewNormal(make([]float64, 4), covariance, nil)
	f, rows := filter.New(m), [][]float64{fixture.Row(m, map[string]float64{"sd_process[density]": process, "sd_observation[density]": miss})}
	bank, stepwise := f.Follow(f.Tracks[0], rows), 0.0
	for range changes {
		bank.Advance()
		stepwise += bank.LogDensity(0)
	}
	if got, want := f.LogLikelihoods(rows)[0], normal.LogProb(changes); math.Abs(got-want) > 1e-6 || math.Abs(stepwise-want) > 1e-6 {
		t.Errorf("the log-likelihood is %g, and step by step %g, want %g", got, stepwise, want)
	}
}

func TestRecordsAreScoredByTheFitnessFunction(t *testing.T) {
	const w, optimum, jitter = 3.0, 17.0, 0.8
	likelihood := func(gradient, curvature float64) float64 {
		table := fixture.Birds()
		one := func(v float64) []float64 { return append([]float64{v}, slices.Repeat([]float64{math.NaN()}, 7)...) }
		own := &table.Traits[0]
		own.SD, own.Pivot, own.Gradient, own.GradientSE, own.Curvature, own.CurvatureSE = one(2), one(18.5), one(gradient), one(0.05), one(curvature), one(0.04)
		table.Covariates = nil
		m := fixture.Model(t, model.Spec{Census: fixture.Census(t, table, false)})
		return filter.New(m).LogLikelihoods([][]float64{fixture.Row(m, map[string]float64{"b0": 2, "c0": 0.001, "w[mass]": w, "optimum[mass]": optimum, "sd_optimum[mass]": jitter,
			"sd_phenotype[mass]": 2, "survival": 0.4, "sd_process[density]": 0.2, "sd_process[mass]": 1})})[0]
	}
	slope := distuv.Normal{Mu: (optimum - 18.5) / (w * w), Sigma: math.Hypot(0.05, jitter/(w*w))}
	bend := distuv.Normal{Mu: -1 / (w * w), Sigma: 0.04}
	want := slope.LogProb(-0.3) + bend.LogProb(-0.05) - slope.LogProb(0) - bend.LogProb(0)
	if got := likelihood(-0.3, -0.05) - likelihood(0, 0); math.Abs(got-want) > 1e-5 {
		t.Errorf("other records change the log-likelihood by %g, want %g", got, want)
	}
}
