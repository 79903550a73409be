package targets

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
)

// Logistic is the posterior of a logistic regression on simulated data: 30
// rows for each of n covariates, which have correlation 0.8^|i−j|, under
// N(0, 2²) priors. Its marginals come from the given number of importance
// draws from a Student t around the mode.
func Logistic(n, draws int) Target {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	// Each row is multiplied by its label, ±1.
	rows := mat.NewDense(30*n, n, nil)
	for r := range 30 * n {
		row, z := rows.RawRowView(r), rng.NormFloat64()
		var score float64
		for i := range row {
			z = 0.8*z + 0.6*rng.NormFloat64()
			row[i], score = z, score+z*math.Cos(2*float64(i))
		}
		if rng.Float64() > 1/(1+math.Exp(-score)) {
			floats.Scale(-1, row)
		}
	}
	t := Target{Name: fmt.Sprintf("Logistic, %d-d", n), Lower: repeat(-10, n), Upper: repeat(10, n)}
	t.Cost = func(x []float64) float64 {
		cost, product := floats.Dot(x, x)/8, 1.0
		for r := range 30 * n {
			// One logarithm serves many rows.
			if product *= 1 + math.Exp(-floats.Dot(rows.RawRowView(r), x)); product > 1e50 {
				cost, product = cost+math.Log(product), 1
			}
		}
		return cost + math.Log(product)
	}
	mode, covariance := logisticMode(rows)
	proposal, _ := distmv.NewStudentsT(mode, covariance, float64(10*n), rng)

	const cells, span = 2000, 20 // in standard deviations
	place := func(i int, x float64) float64 {
		return min(max((x-mode[i])/math.Sqrt(covariance.At(i, i))/span+0.5, 0), 0.9999) * cells
	}
	cdfs, x, least := mat.NewDense(n, cells+1, nil), make([]float64, n), t.Cost(mode)
	for range draws {
		proposal.Rand(x)
		weight := math.Exp(least - t.Cost(x) - proposal.LogProb(x))
		for i, v := range x {
			cdfs.RawRowView(i)[int(place(i, v))+1] += weight
		}
	}
	for i := range n {
		cdf := floats.CumSum(cdfs.RawRowView(i), cdfs.RawRowView(i))
		floats.Scale(1/cdf[cells], cdf)
	}
	t.CDF = func(i int, x float64) float64 {
		j, part := math.Modf(place(i, x))
		return (1-part)*cdfs.At(i, int(j)) + part*cdfs.At(i, int(j)+1)
	}
	return t
}

// logisticMode runs Newton's method, and returns the mode and the inverse curvature there.
func logisticMode(rows *mat.Dense) ([]float64, *mat.SymDense) {
	count, n := rows.Dims()
	x, covariance := mat.NewVecDense(n, nil), mat.NewSymDense(n, nil)
	for range 20 {
		curvature, descent := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
		for i := range n {
			curvature.SetSym(i, i, 0.25)
		}
		descent.ScaleVec(-0.25, x)
		for r := range count {
			miss := 1 / (1 + math.Exp(mat.Dot(rows.RowView(r), x)))
			descent.AddScaledVec(descent, miss, rows.RowView(r))
			curvature.SymRankOne(curvature, miss*(1-miss), rows.RowView(r))
		}
		var chol mat.Cholesky
		if !chol.Factorize(curvature) || chol.InverseTo(covariance) != nil {
			panic("targets: the prior no longer keeps the curvature positive")
		}
		var step mat.VecDense
		step.MulVec(covariance, descent)
		x.AddVec(x, &step)
	}
	return x.RawVector().Data, covariance
}
