package neural

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// meanLeaps is the average length of a Hamiltonian path. Paths must be long,
// since the data pin some mixtures of weights far more tightly than others.
const meanLeaps = 300

// chain samples a posterior by Hamiltonian Monte Carlo.
//
// Every reordering of a network's units is another mode, with a curved shape
// of its own, so the dense map that sfpl.Learn fits gains little and costs n²
// a step. Here a chain learns only a step size for each group of weights.
type chain struct {
	*evaluator
	rng         *rand.Rand
	w           []float64
	level       float64 // the cost at w
	evaluations int

	step      float64
	stiffness []float64 // each group's mean squared gradient, lately

	trial, momentum, force, steps []float64
}

func (p *Posterior) newChain(stream uint64) *chain {
	n := len(p.groupOf)
	c := &chain{
		evaluator: p.newEvaluator(), rng: rand.New(rand.NewPCG(p.options.Seed, stream)),
		step: 0.05, stiffness: make([]float64, len(p.groups)), evaluations: 2,
		trial: make([]float64, n), momentum: make([]float64, n), force: make([]float64, n), steps: make([]float64, n),
	}
	c.w = p.smallWeights(c.rng)
	c.level = c.cost(c.w)
	c.measureStiffness(1)
	return c
}

// smallWeights returns a start at which no unit is saturated.
func (p *Posterior) smallWeights(rng *rand.Rand) []float64 {
	w := make([]float64, len(p.groupOf))
	for i, g := range p.groupOf {
		w[i] = min(p.groups[g].guess, p.bound()) * (2*rng.Float64() - 1)
	}
	return w
}

// measureStiffness blends the gradient at w into the estimate. In equilibrium
// the mean squared gradient equals the mean curvature.
func (c *chain) measureStiffness(share float64) {
	for g := range c.stiffness {
		c.stiffness[g] *= 1 - share
	}
	c.gradient(c.force, c.w)
	for i, g := range c.groupOf {
		c.stiffness[g] += share * (c.force[i]*c.force[i] + 1/(c.bound()*c.bound())) / float64(c.groups[g].count)
	}
}

// tune makes a move and adapts the steps to it, less as done rises from 0 to 1.
func (c *chain) tune(ctx context.Context, done float64) {
	const wanted = 0.85
	// Short paths find the step size cheaply.
	chance := c.move(ctx, int(meanLeaps*min(0.05+2*done, 1)))
	c.step *= math.Exp((1.1 - done) * (chance - wanted))
	if done < 0.8 {
		c.measureStiffness(max(0.5-1.5*done, 0.05))
		c.evaluations++
	}
}

// move follows one path, which bounces off the walls of the box, and returns
// the chance with which its end was accepted.
func (c *chain) move(ctx context.Context, leaps int) (chance float64) {
	leaps = 1 + leaps/2 + c.rng.IntN(leaps)
	step, bound := c.step*(0.3+c.rng.Float64()), c.bound()
	energy := c.level
	for i, g := range c.groupOf {
		c.steps[i], c.momentum[i] = step/math.Sqrt(c.stiffness[g]), c.rng.NormFloat64()
		energy += c.momentum[i] * c.momentum[i] / 2
	}
	copy(c.trial, c.w)
	for leap := 0; ; leap++ {
		c.gradient(c.force, c.trial)
		c.evaluations++
		kick := 1.0
		if leap == 0 || leap == leaps {
			kick = 0.5
		}
		kinetic := 0.0
		for i, f := range c.force {
			c.momentum[i] -= kick * c.steps[i] * f
			kinetic += c.momentum[i] * c.momentum[i] / 2
		}
		if math.IsNaN(kinetic) || ctx.Err() != nil {
			return 0
		}
		if leap == leaps {
			energy -= kinetic
			break
		}
		for i, p := range c.momentum {
			x := c.trial[i] + c.steps[i]*p
			if math.Abs(x) > bound {
				x, c.momentum[i] = math.Copysign(2*bound, x)-x, -p
			}
			if math.Abs(x) > bound {
				return 0
			}
			c.trial[i] = x
		}
	}
	level := c.cost(c.trial)
	c.evaluations++
	if chance = min(math.Exp(energy-level), 1); c.rng.Float64() < chance {
		c.w, c.level = slices.Clone(c.trial), level
	} else if math.IsNaN(chance) {
		return 0
	}
	return chance
}
