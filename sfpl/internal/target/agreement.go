package target

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// A problem's optional functions repeat what Cost says, and a slip in one would
// give a wrong answer in silence. The checks here refuse a problem only on
// firm evidence, since a cost may be noisy, chaotic or full of kinks.

const (
	// costTolerance is the relative difference that rounding may explain, even in float32.
	costTolerance = 1e-6
	// slopeTolerance is the same for a gradient against finite differences.
	slopeTolerance = 1e-3
	// Above wildCost, parts of a cost may have lost all their digits, so that it
	// rises in steps which no gradient shows. Only a gross miss counts there.
	wildCost, grossMiss = 1e6, 0.3
	// checkedPoints fills the lanes of a batch, and leaves one point over.
	checkedPoints = 9
	// checkedDirections is the most directions along which a gradient is checked.
	checkedDirections = 16
	// slopeSteps is the number of step lengths tried, each 1/e² of the one before.
	// A whole ratio would let a rounded cost give the same wrong slope twice.
	slopeSteps = 8
)

// SameCost reports whether rounding may explain the difference.
func SameCost(a, b float64) bool {
	const huge = 1e100 // two ways to compute such a cost may overflow differently
	return min(a, b) > huge || math.Abs(a-b) <= costTolerance*(1+math.Abs(min(a, b)))
}

// agreement checks a problem's optional functions against its Cost.
type agreement struct {
	*Target
	rng   *rand.Rand
	limit int // of the target's evaluations
	// centre has a finite cost, and widths says how far from it to look.
	centre, widths []float64
}

// CheckAgreement aborts if NewBatch, NewAxis, Gradient or NewGradientBatch
// disagrees with Cost within about widths of centre. It checks as much as its
// budget allows.
func (t *Target) CheckAgreement(centre, widths []float64, budget int) {
	p := t.Problem
	if !p.hasOptionalFunctions() || len(centre) == 0 {
		return
	}
	a := agreement{t, rand.New(rand.NewPCG(1, 1)), t.Evaluations + budget, centre, widths}
	points := numeric.Matrix(checkedPoints, len(centre))
	if !a.affords(4 * checkedPoints) {
		return
	}
	want, got := make([]float64, checkedPoints), make([]float64, checkedPoints)
	for k, x := range points {
		for i := range x {
			x[i] = a.near(i)
		}
		want[k] = t.CostAt(x)
	}
	if p.NewBatch != nil {
		t.CostsAt(got, points)
		a.compare("NewBatch", got, want, points)
	}
	grads := numeric.Matrix(checkedPoints, len(centre))
	if p.NewGradientBatch != nil {
		t.GradientsAt(got, grads, points)
		a.compare("NewGradientBatch", got, want, points)
	}
	if p.NewAxis != nil {
		a.checkAxes()
	}
	// The last point of finite cost shows whether a batch keeps its gradients in order.
	for k, x := range slices.Backward(points[:checkedPoints-1]) {
		if numeric.IsFinite(want[k]) && p.HasGradient() {
			a.checkGradients(x, want[k], grads[k])
			return
		}
	}
}

func (a agreement) affords(evaluations int) bool { return a.Evaluations+evaluations <= a.limit }

// near returns a random value of parameter i, near the centre and off the walls.
func (a agreement) near(i int) float64 {
	b := a.Bounds[i]
	span := box.Interval{Min: b.Clamp(a.centre[i] - a.widths[i]), Max: b.Clamp(a.centre[i] + a.widths[i])}
	return span.Min + (0.1+0.8*a.rng.Float64())*span.Width()
}

func (a agreement) compare(field string, got, want []float64, points [][]float64) {
	for k, x := range points {
		if SameCost(got[k], want[k]) || !a.affords(1) {
			continue
		}
		// Where a nudge in the last digits moves the cost as much, rounding is to blame.
		nudged := slices.Clone(x)
		for i, b := range a.Bounds {
			nudged[i] = b.Clamp(x[i] * (1 + 1e-13))
		}
		if !(math.Abs(a.CostAt(nudged)-want[k]) > math.Abs(got[k]-want[k])/100) {
			panic(Abort{fmt.Errorf("sfpl: Problem.%s gives the cost %.10g at %s, where Problem.Cost gives %.10g: make them agree, or leave %s nil",
				field, got[k]/a.scale, Brief(a.Expand(x)), want[k]/a.scale, field)})
		}
	}
}

func (a agreement) checkAxes() {
	const count = 2 // values on each axis
	n := len(a.centre)
	for _, i := range a.rng.Perm(n)[:min(n, checkedDirections)] {
		if !a.affords(2 * count) {
			return
		}
		var values, got, want [count]float64
		points := numeric.Matrix(count, n)
		for k, x := range points {
			copy(x, a.centre)
			values[k] = a.near(i)
			x[i] = values[k]
			want[k] = a.CostAt(x)
		}
		a.AlongAxis(got[:], a.centre, i, values[:])
		a.compare("NewAxis", got[:], want[:], points)
	}
}

// checkGradients checks both kinds of gradient at x, along each axis or, if
// there are many, along random blends of a few.
func (a agreement) checkGradients(x []float64, cost float64, batched []float64) {
	var fields []string
	var grads [][]float64
	if a.Problem.NewGradientBatch != nil {
		fields, grads = append(fields, "NewGradientBatch"), append(grads, batched)
	}
	if a.Problem.Gradient != nil && a.affords(1) {
		fields, grads = append(fields, "Gradient"), append(grads, make([]float64, len(x)))
		a.GradientAt(grads[len(grads)-1], x)
	}
	direction, groups := make([]float64, len(x)), min(len(x), checkedDirections)
	for group := range groups {
		clear(direction)
		var names []string
		for i := group; i < len(x); i += groups {
			room := min(x[i]-a.Bounds[i].Min, a.Bounds[i].Max-x[i], a.widths[i])
			direction[i], names = room*(0.5+a.rng.Float64()/2), append(names, a.Problem.name(a.Free[i]))
		}
		var slopes []float64
		for _, grad := range grads {
			slopes = append(slopes, floats.Dot(grad, direction))
		}
		if k, measured := a.refute(slopes, x, cost, direction); k >= 0 {
			unit := direction[group] * a.scale
			panic(Abort{fmt.Errorf("sfpl: Problem.%s gives the slope %.6g along %s at %s, where differences of Problem.Cost give %.6g: make them agree, or leave %s nil",
				fields[k], slopes[k]/unit, List(names), Brief(a.Expand(x)), measured/unit, fields[k])})
		}
	}
}

// refute returns the index of a slope that central differences contradict, and
// their value, or −1. They count only if three step lengths in a row give the
// same value, from both sides, and no length confirms the slope.
func (a agreement) refute(slopes, x []float64, cost float64, direction []float64) (wrong int, measured float64) {
	confirmed, settled, previous, repeats := make([]bool, len(slopes)), false, math.NaN(), 0
	points, costs, tolerance := numeric.Matrix(2, len(x)), make([]float64, 2), slopeTolerance
	if math.Abs(cost/a.scale) > wildCost {
		tolerance = grossMiss
	}
	for k := range slopeSteps {
		if !a.affords(2) {
			return -1, 0
		}
		h := math.Exp(float64(-2*k)) / 100
		for side, y := range points {
			costs[side] = a.CostAt(box.Along(y, a.Bounds, x, numeric.Alternate(side)*h, direction))
		}
		slope, bend := (costs[0]-costs[1])/(2*h), (costs[0]-2*cost+costs[1])/h
		rounding := 1e-14 * math.Abs(cost) / h
		if rounding > slopeTolerance*math.Abs(slope) && k > 2 {
			break
		}
		for j, s := range slopes {
			confirmed[j] = confirmed[j] || math.Abs(s-slope) <= tolerance*math.Abs(slope)+rounding
		}
		if !slices.Contains(confirmed, false) {
			return -1, 0
		}
		if same := math.Abs(slope-previous) < slopeTolerance/10*math.Abs(slope) && math.Abs(bend) < math.Abs(slope)/10; !same {
			repeats = 0
		} else if repeats++; repeats >= 2 {
			settled, measured = true, slope
		}
		previous = slope
	}
	if !settled {
		return -1, 0
	}
	return slices.Index(confirmed, false), measured
}

// CheckAnywhere checks the problem's optional functions, if it has any, at the
// user's start or at the best of a few random points.
func (t *Target) CheckAnywhere(start []float64, budget int) {
	const tries = 8
	if !t.Problem.hasOptionalFunctions() || budget <= 2*tries {
		return
	}
	found := t.StartAt(start)
	if found == nil {
		found = t.Scatter(rand.New(rand.NewPCG(1, 1)), tries, tries, true)
	}
	if found != nil {
		x := slices.MinFunc(found, ByCost).X
		t.CheckAgreement(x, RoughWidths(x, t.Bounds), budget-t.Evaluations)
	}
}
