package leastsquares

import (
	"context"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/leastsq"
)

// search returns the best minimum that it finds, and whether it converged.
// Given κ the problem is nearly linear, so the starts differ in κ alone. It
// stops once the fit is exact or a second start confirms it.
func (p *stepsProblem) search(ctx context.Context, base []float64, free []int) (best []float64, converged bool) {
	// A small known noise would make a narrow valley of its equation from the first step.
	known := p.knownNoise
	p.knownNoise = slices.Repeat([]float64{math.NaN()}, len(known))
	best, least := base, math.Inf(1)
	for x := range p.starts(ctx, base, free) {
		settled := p.descend(ctx, x, free, p.traits+1, 60)
		cost := p.reweigh(x)
		confirmed := settled && math.Abs(cost-least) < 0.01
		if cost < least {
			best, least = x, cost
		}
		if confirmed || p.fitsExactly(x) {
			break
		}
	}
	p.knownNoise = known
	return best, p.descend(ctx, best, free, p.traits+1, 500) || p.fitsExactly(best)
}

func (p *stepsProblem) fitsExactly(x []float64) bool {
	for c, sum := range p.squares(x) {
		if !(math.Sqrt(sum/p.counts[c]) <= p.rounding[c]) {
			return false
		}
	}
	return true
}

// descend fits the given elements to the given number of equations.
func (p *stepsProblem) descend(ctx context.Context, x []float64, free []int, equations, iterations int) bool {
	p.equations = equations
	defer func() { p.equations = p.traits + 1 }()
	return leastsq.Minimize(ctx, p, x, leastsq.Settings{Free: free, Iterations: iterations})
}

// starts yields copies of base, each with a guess at κ and the rest fitted to it.
func (p *stepsProblem) starts(ctx context.Context, base []float64, free []int) iter.Seq[[]float64] {
	n := p.traits
	freeBelow := func(end int) []int {
		count, _ := slices.BinarySearch(free, end)
		return free[:count]
	}
	set := func(x []float64, i int, v float64) {
		if slices.Contains(free, i) {
			x[i] = v
		}
	}
	withKappa := func(x, kappa []float64) []float64 {
		x = slices.Clone(x)
		for i, v := range kappa {
			set(x, p.kappa+i, v)
		}
		p.descend(ctx, x, freeBelow(p.kappa), 1, 4)
		p.descend(ctx, x, free[len(freeBelow(p.sigma)):], n+1, 1)
		return x
	}
	return func(yield func([]float64) bool) {
		responses := p.responses()
		if kappa := p.solveSigma(base, responses); kappa != nil && !yield(withKappa(base, kappa)) {
			return
		}

		// The density's equation alone gives z and the pull toward the optimum.
		// A regression of each trait on those then gives Σ and Σκ.
		x := withKappa(base, nil)
		p.descend(ctx, x, freeBelow(p.sigma), 1, 20)
		rows := p.regress(n+1, func(row []float64, k int) { p.forces.at(row, x, p.from[k]) })
		pushes := make([]float64, n)
		for i, row := range rows {
			pushes[i] = row[0]
			for j := range i + 1 {
				set(x, p.pair(i, j), (row[j+1]+rows[j][i+1])/2)
			}
		}
		if !yield(withKappa(x, p.solveSigma(x, pushes))) {
			return
		}

		for _, size := range []float64{0.3, 0, 1.5, -0.3, -1.5, 0.05} {
			kappa := make([]float64, n)
			for i := range kappa {
				kappa[i] = size * math.Copysign(1, responses[i]) / p.spread[i] / math.Sqrt(float64(n))
			}
			if !yield(withKappa(base, kappa)) {
				return
			}
		}
	}
}

// responses estimates Σκ. The density's equation gives z as a quadratic in the
// traits minus Δy, and with that each trait's equation is a linear regression.
func (p *stepsProblem) responses() []float64 {
	var responses []float64
	for _, row := range p.regress(2+2*p.traits, func(row []float64, k int) {
		row[0], row[1] = p.from[k][0]-p.to[k][0], 1
		for j, theta := range p.from[k][1:] {
			t := theta - p.centre[j]
			row[2+2*j], row[3+2*j] = t, t*t
		}
	}) {
		responses = append(responses, row[0])
	}
	return responses
}

// regress returns the coefficients of each trait's change on the terms that fill
// stores for transition k.
func (p *stepsProblem) regress(terms int, fill func(row []float64, k int)) [][]float64 {
	all, row := make([]int, terms), make([]float64, terms)
	for j := range all {
		all[j] = j
	}
	coefficients := draws.Filled(p.traits, terms, 0)
	for i := range coefficients {
		system := leastsq.NewSystem(all)
		for k, from := range p.from {
			if fill(row, k); draws.AllFinite(row...) && !math.IsNaN(p.to[k][i+1]) {
				system.Add(p.to[k][i+1]-from[i+1], row)
			}
		}
		if solution, ok := system.Solve(nil); ok {
			solution.AddStep(coefficients[i], 0)
		}
	}
	return coefficients
}

// solveSigma returns Σ⁻¹v for the Σ in x, or nil if some of its diagonal is
// still unknown.
func (p *stepsProblem) solveSigma(x, v []float64) []float64 {
	n := p.traits
	sigma := mat.NewDense(n, n, nil)
	sigma.Apply(func(i, j int, _ float64) float64 { return x[p.pair(i, j)] }, sigma)
	var solution mat.VecDense
	if solution.SolveVec(sigma, mat.NewVecDense(n, v)) != nil {
		return nil
	}
	return solution.RawVector().Data
}
