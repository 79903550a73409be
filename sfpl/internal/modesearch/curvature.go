package modesearch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// maxWidthProbes bounds the search for one width.
const maxWidthProbes = 14

// WidthsBudget is the most that shapeAt spends on the widths along n directions.
func WidthsBudget(n int) int { return n * (2*maxWidthProbes + 1) }

// hessianBudget is what shapeAt spends on the curvature.
func hessianBudget(p target.Problem, n int) int {
	if p.HasGradient() {
		return 2 * n * p.EvaluationsPerGradient()
	}
	return n*(n+1) + 1
}

// degreesOfFreedom gives the map's components tails that are as much heavier
// than a normal's in any dimension.
func degreesOfFreedom(n int) float64 { return float64(6 + 3*n) }

// shapeAt returns a normal that fits the target around a mode, within a
// budget of at least WidthsBudget. The curvature only supplies its principal
// directions. Their widths are measured, and so stay right where the cost is
// flat, has a corner or runs into a wall.
func shapeAt(t *target.Target, m target.Point, budget int) mixture.Student {
	n := len(m.X)
	m.X = slices.Clone(m.X)
	axes := numeric.Matrix(n, n)
	for i, axis := range axes {
		axis[i] = min(t.Bounds[i].Width()/1000, 1+math.Abs(m.X[i]))
	}
	build := func() (mixture.Student, bool) {
		var scale mat.SymDense
		scale.SymOuterK(1, mat.NewDense(n, n, slices.Concat(axes...)).T())
		return mixture.NewStudent(slices.Clone(m.X), &scale, degreesOfFreedom(n))
	}
	for _, axis := range axes {
		measure(t, &m, axis)
	}
	separate, _ := build()
	if n == 1 || budget < 2*WidthsBudget(n)+hessianBudget(t.Problem, n) {
		return separate
	}
	if axes = principalAxes(t, m.X, axes); axes == nil {
		return separate
	}
	for _, axis := range axes {
		measure(t, &m, axis)
	}
	if joint, ok := build(); ok {
		return joint
	}
	return separate
}

// measure scales a direction to the target's width along it. Where one side
// is much the wider, as at a wall, it moves the centre that way.
func measure(t *target.Target, centre *target.Point, direction []float64) {
	ahead := width(t, *centre, direction, 1)
	floats.Scale(-1, direction)
	guess := ahead
	if guess == 0 {
		guess = 1
	}
	behind := width(t, *centre, direction, guess)
	if max(ahead, behind) > 2*min(ahead, behind) {
		x := box.Along(make([]float64, len(direction)), t.Bounds, centre.X, (behind-ahead)/2, direction)
		if cost := t.CostAt(x); cost < centre.Cost+2 {
			*centre = target.Point{X: x, Cost: cost}
		}
	}
	if width := (ahead + behind) / 2; width > 0 {
		floats.Scale(width, direction)
	}
}

// width returns the standard deviation, in steps of the direction, of the
// half normal whose cost rises as the target's does.
func width(t *target.Target, centre target.Point, direction []float64, guess float64) float64 {
	wall := box.Chord(t.Bounds, centre.X, direction).Max
	if !(wall > 0) {
		return 0
	}
	x := make([]float64, len(direction))
	near, far := 0.0, math.Inf(1)
	step := min(guess, wall)
	for range maxWidthProbes {
		rise := t.CostAt(box.Along(x, t.Bounds, centre.X, step, direction)) - centre.Cost
		switch {
		case rise > 2:
			far = step
		case rise > 0.2:
			return min(step/math.Sqrt(2*rise), wall)
		case step == wall:
			return 0.6 * wall
		default:
			near = step
		}
		step = min(step/math.Sqrt(2*min(max(rise, 1e-4), 1e6)), wall)
		if near > 0 && numeric.IsFinite(far) {
			if step = math.Sqrt(near * far); far < 1.5*near {
				return 0.6 * step
			}
		}
	}
	return step
}

// hessianStep is the step of a difference, as a share of the target's width. It
// is small, to see a narrow ridge past the higher terms.
const hessianStep = 0.02

// principalAxes returns the eigenvectors of the cost's curvature at x, from
// differences along axes of the target's width. It returns nil if the cost
// is not finite nearby.
func principalAxes(t *target.Target, x []float64, axes [][]float64) [][]float64 {
	const flattest = 1e-8 // curvature, in those widths
	n := len(x)
	x, steps := slices.Clone(x), make([]float64, n)
	for i, b := range t.Bounds {
		steps[i] = hessianStep * math.Abs(axes[i][i])
		x[i] = box.Interval{Min: b.Min + steps[i], Max: b.Max - steps[i]}.Clamp(x[i])
	}
	hessian := mat.NewSymDense(n, nil)
	if t.Problem.HasGradient() {
		hessianFromGradients(t, hessian, x, steps)
	} else {
		hessianFromCosts(t, hessian, x, steps)
	}
	var eigen mat.EigenSym
	if !numeric.IsFinite(mat.Sum(hessian)) || !eigen.Factorize(hessian, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	principal := numeric.Matrix(n, n)
	for k, value := range eigen.Values(nil) {
		for i := range n {
			principal[k][i] = vectors.At(i, k) * steps[i] / hessianStep / math.Sqrt(max(math.Abs(value), flattest))
		}
	}
	return principal
}

// hessianFromCosts stores the Hessian in units of the widths. The second
// difference along axes i and j together is Hᵢᵢ + 2·Hᵢⱼ + Hⱼⱼ.
func hessianFromCosts(t *target.Target, hessian *mat.SymDense, x, steps []float64) {
	n, centre := len(x), t.CostAt(x)
	points, costs := numeric.Matrix(2*n, n), make([]float64, 2*n)
	for i := range n {
		for k, y := range points[:2*i+2] {
			copy(y, x)
			for _, j := range [...]int{i, k / 2} {
				y[j] = t.Bounds[j].Clamp(x[j] + numeric.Alternate(k)*steps[j])
			}
		}
		t.CostsAt(costs, points[:2*i+2])
		bend := func(j int) float64 {
			return (costs[2*j] - centre + costs[2*j+1] - centre) / (hessianStep * hessianStep)
		}
		hessian.SetSym(i, i, bend(i))
		for j := range i {
			hessian.SetSym(i, j, (bend(j)-hessian.At(i, i)-hessian.At(j, j))/2)
		}
	}
}

// hessianFromGradients does the same by central differences of the gradient.
func hessianFromGradients(t *target.Target, hessian *mat.SymDense, x, steps []float64) {
	n := len(x)
	points, grads, costs := numeric.Matrix(2*n, n), numeric.Matrix(2*n, n), make([]float64, 2*n)
	for k, y := range points {
		copy(y, x)
		y[k/2] = t.Bounds[k/2].Clamp(x[k/2] + numeric.Alternate(k)*steps[k/2])
	}
	// Wider batches would have a formula compiled once more, for this alone.
	for k := 0; k < 2*n; k += hamiltonian.Lanes {
		t.GradientsAt(costs[k:], grads[k:], points[k:min(k+hamiltonian.Lanes, 2*n)])
	}
	change := func(i, j int) float64 { return (grads[2*i][j] - grads[2*i+1][j]) * steps[j] }
	for i := range n {
		for j := range i + 1 {
			hessian.SetSym(i, j, (change(i, j)+change(j, i))/(4*hessianStep*hessianStep))
		}
	}
	if !numeric.IsFinite(floats.Sum(costs)) {
		hessian.SetSym(0, 0, math.NaN())
	}
}
