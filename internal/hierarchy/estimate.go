package hierarchy

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/internal/descent"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// evidence is what the rest of the model says of one effect: I and m.
type evidence struct{ precision, centre float64 }

const (
	rounds              = 6
	evaluationsPerRound = 200
	// probes is the number of pairs of points at which curvature is measured.
	probes = 8
	// weakest is the Iτ² below which an effect is plainly non-centred.
	weakest = 0.02
	// farthest bounds a log or a logit of a bounded parameter, and widest any other.
	farthest, widest = 200, 1e100
)

// estimate finds each effect's evidence, in rounds like those of the EM algorithm.
//
// A round minimises the mean cost at z + ε and z − ε, for random signs ε. Unlike the
// mode, that has the effects' uncertainty in it, so no scale collapses (deterministic
// variational inference: Giordano, Ingram and Broderick, JMLR 25, 2024). The
// curvature in each z, which would be 1 if I were right, then corrects I.
// If no point with a finite cost is found, the effects stay non-centred.
func (c *change) estimate(ctx context.Context) ([]evidence, error) {
	found := make([]evidence, len(c.moved))
	if len(found) == 0 {
		return nil, nil
	}
	p, err := c.newPilot(found)
	if err != nil {
		return nil, err
	}
	u, ok := p.start()
	for round := 0; ok && round < rounds; round++ {
		u = p.descend(ctx, u)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		previous := slices.Clone(found)
		settled := p.update(u)
		if !isFinite(p.cost(u)) {
			return previous, nil
		}
		if settled && round > 0 {
			break
		}
	}
	return found, nil
}

// pilot evaluates the cost at a point u, which holds z in the place of each moved
// effect, and a log or a logit in the place of each bounded parameter.
type pilot struct {
	*change
	found        []evidence
	machine      *expr.Machine
	rng          *rand.Rand
	signs        []float64
	lower, upper []float64

	costs         []float64
	points, grads [][]float64
}

func (c *change) newPilot(found []evidence) (*pilot, error) {
	g, n := c.g, len(c.Lower)
	p := &pilot{change: c, found: found, rng: rand.New(rand.NewPCG(1, 1)), signs: make([]float64, len(found)), costs: make([]float64, 2)}
	p.lower, p.upper = slices.Repeat([]float64{-widest}, n), slices.Repeat([]float64{widest}, n)
	cost := c.Results[0].Sub(*c.Results[1]).Sub(c.logJacobian)
	outputs, _ := g.Resolve(append([]expr.Node{cost}, c.watched()...), c.definitions)
	uses, confined, logSlopes := g.Parts(outputs...), map[expr.Node]expr.Node{}, g.Const(0)
	for i := range n {
		if u := g.Input(i); uses(u) {
			x, logSlope := confine(u, c.Lower[i], c.Upper[i])
			confined[u], logSlopes = x, logSlopes.Add(logSlope)
			if x != u {
				p.lower[i], p.upper[i] = -farthest, farthest
			}
		}
	}
	outputs = g.Substitute(outputs, confined)
	outputs[0] = outputs[0].Sub(logSlopes)
	inputs := n + 3*len(found)
	program, err := expr.Compile(inputs, outputs...)
	if err != nil {
		return nil, err
	}
	p.machine = program.NewMachine()
	for range p.costs {
		p.points, p.grads = append(p.points, make([]float64, inputs)), append(p.grads, make([]float64, inputs))
	}
	p.toss()
	return p, nil
}

// confine maps the line to an interval, and returns the log of its slope but for
// a constant.
func confine(u expr.Node, lower, upper float64) (x, logSlope expr.Node) {
	g := u.Graph()
	switch noLower, noUpper := math.IsInf(lower, -1), math.IsInf(upper, 1); {
	case lower == upper:
		return g.Const(lower), g.Const(0)
	case noLower && noUpper:
		return u, g.Const(0)
	case noUpper:
		return u.Exp().Shift(lower), u
	case noLower:
		return u.Exp().Neg().Shift(upper), u
	}
	// A wide interval starts near 0, or one unit from the wall that is nearer to 0.
	width := upper - lower
	margin := min(1, width/2)
	start := min(max(0, lower+margin), upper-margin)
	u = u.Shift(math.Log(max(start-lower, margin) / max(upper-start, margin)))
	return u.Logistic().Scale(width).Shift(lower), u.Softplus().Add(u.Neg().Softplus()).Neg()
}

func (p *pilot) toss() {
	for k := range p.signs {
		p.signs[k] = float64(2*p.rng.IntN(2) - 1)
	}
}

// place sets the two points at u ± spread × the signs.
func (p *pilot) place(u []float64, spread float64) {
	for side, point := range p.points {
		copy(point, u)
		for k, e := range p.moved {
			own := point[len(u)+3*k:]
			own[0], own[1], own[2] = u[e.Coordinate]+spread*float64(1-2*side)*p.signs[k], p.found[k].precision, p.found[k].centre
		}
	}
}

func (p *pilot) cost(u []float64) float64 {
	p.place(u, 1)
	p.machine.Costs(p.costs, p.points)
	if mean := (p.costs[0] + p.costs[1]) / 2; isFinite(mean) {
		return mean
	}
	return math.Inf(1)
}

func (p *pilot) gradient(grad, u []float64) {
	p.place(u, 1)
	p.machine.Gradients(p.costs, p.grads, p.points)
	mean := func(i int) float64 { return (p.grads[0][i] + p.grads[1][i]) / 2 }
	for i := range grad {
		grad[i] = mean(i)
	}
	for k, e := range p.moved {
		grad[e.Coordinate] = mean(len(u) + 3*k)
	}
}

// start returns a point with a finite cost: the origin, or one near it.
func (p *pilot) start() (u []float64, ok bool) {
	const tries, reach = 100, 2
	u = make([]float64, len(p.lower))
	for range tries {
		if isFinite(p.cost(u)) {
			return u, true
		}
		for i := range u {
			u[i] = reach * (2*p.rng.Float64() - 1)
		}
	}
	return u, false
}

func (p *pilot) descend(ctx context.Context, u []float64) []float64 {
	// The widths change fast at first, so they are measured twice.
	const passes, steps, leastGain = 2, 25, 1e-3
	objective := descent.Objective{
		Costs: func(costs []float64, points [][]float64) {
			costs[0] = math.Inf(1)
			if ctx.Err() == nil {
				costs[0] = p.cost(points[0])
			}
		},
		Gradient: p.gradient, Lower: p.lower, Upper: p.upper,
	}
	l := descent.NewLimited(objective, u, p.cost(u), 1)
	for pass := 0; pass < passes && ctx.Err() == nil; pass++ {
		l.Rescale()
		l.Descend(steps, leastGain, evaluationsPerRound)
	}
	return l.X
}

// update sets the evidence from the curvature at u, and moves each z so that its
// effect stays where it is. It reports whether little has changed.
func (p *pilot) update(u []float64) (settled bool) {
	curvatures := make([]float64, len(p.moved))
	for range probes {
		p.toss()
		p.place(u, 1)
		p.machine.Gradients(p.costs, p.grads, p.points)
		for k := range curvatures {
			i := len(u) + 3*k
			curvatures[k] += p.signs[k] * (p.grads[0][i] - p.grads[1][i]) / (2 * probes)
		}
	}
	outputs := make([]float64, 1+3*len(p.moved))
	p.place(u, 0)
	p.machine.Eval([][]float64{outputs}, p.points[:1])
	settled = true
	for k, e := range p.moved {
		location, scale, residual := outputs[1+3*k], outputs[2+3*k], outputs[3+3*k]
		// Noise from the other effects may make a curvature too small, or negative.
		const leastCurvature, near = 0.25, 2
		curvature := max(curvatures[k], leastCurvature)
		strength := curvature*(1+p.found[k].precision*scale*scale) - 1
		// Effects of one precision share most of their arithmetic, so few are used.
		precision := math.Exp2(math.Round(2*math.Log2(strength/(scale*scale))) / 2)
		next := evidence{precision, location + scale*residual + residual/(scale*precision)}
		settled = settled && (1/float64(near) < curvature && curvature < near || strength < weakest)
		p.found[k], u[e.Coordinate] = next, 0
		if !(strength >= weakest) || !isFinite(next.centre) || !isFinite(precision) {
			p.found[k], u[e.Coordinate] = evidence{}, residual
		}
	}
	return settled
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
