// Package dynamics evaluates the Darwinian map without noise, at given numbers
// in the data's own units.
package dynamics

import (
	"math"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Map holds the parameters of a darwinfit.Model, whose lengths must agree.
type Map struct {
	B0, C0               float64
	W, Kappa, U, Optimum []float64 // U and Optimum may be nil, for zeros
	Sigma                [][]float64
	Relative             bool
}

// Quantity is a function of the state, which is ln density and then the traits.
type Quantity int

// The quantities, with the number of values that each has for n traits.
const (
	Load      Quantity = iota // 1
	Advantage                 // 1: what the traits take off ln z
	Energy                    // 1
	Gradient                  // n: the selection gradient
	Step                      // n+1: the next state
	Jacobian                  // (n+1)²: its derivatives, by rows
)

// Evaluate stores a quantity in dst, and returns dst.
func (m Map) Evaluate(dst []float64, q Quantity, logDensity float64, traits []float64) []float64 {
	pool := evaluators(shape{q, len(traits), m.Relative, m.C0 == 0})
	e := pool.Get().(*evaluator)
	defer pool.Put(e)
	in := append(append(e.in[0][:0], logDensity, m.B0, m.C0), traits...)
	for _, values := range [][]float64{m.W, m.Kappa, m.U, m.Optimum} {
		in = in[:len(in)+len(traits)]
		if part := in[len(in)-len(traits):]; copy(part, values) == 0 {
			clear(part)
		}
	}
	for _, row := range m.Sigma {
		in = append(in, row...)
	}
	e.machine.Eval(e.out[:], e.in[:])
	copy(dst, e.out[0])
	return dst
}

// Scalar returns a quantity that has one value.
func (m Map) Scalar(q Quantity, logDensity float64, traits []float64) float64 {
	var value [1]float64
	return m.Evaluate(value[:], q, logDensity, traits)[0]
}

type evaluator struct {
	machine *expr.Machine
	in, out [1][]float64
}

// shape is all that a compiled quantity depends on.
type shape struct {
	quantity  Quantity
	traits    int
	relative  bool
	uncrowded bool // c0 is 0, and the density may be past what a float64 holds
}

// compiled remembers the code of each shape, since a Model is a plain value
// with nowhere to keep it. No result depends on what it holds.
var compiled sync.Map

func evaluators(s shape) *sync.Pool {
	if pool, ok := compiled.Load(s); ok {
		return pool.(*sync.Pool)
	}
	inputs, outputs := s.build()
	code := model.MustCompile(inputs, outputs...)
	pool, _ := compiled.LoadOrStore(s, &sync.Pool{New: func() any {
		return &evaluator{code.NewMachine(), [1][]float64{make([]float64, inputs)}, [1][]float64{make([]float64, len(outputs))}}
	}})
	return pool.(*sync.Pool)
}

// build takes its inputs in the order in which Evaluate stores them.
func (s shape) build() (inputs int, outputs []expr.Node) {
	g, n := expr.NewGraph(), s.traits
	take := func(count int) []expr.Node {
		nodes := make([]expr.Node, count)
		for i := range nodes {
			nodes[i], inputs = g.Input(inputs), inputs+1
		}
		return nodes
	}
	y, b0, c0, traits := take(1)[0], take(1)[0], take(1), take(n)
	values := map[model.Kind][]expr.Node{model.W: take(n), model.Kappa: take(n), model.U: take(n), model.Optimum: take(n)}
	sigma := take(n * n)
	if s.uncrowded {
		c0[0] = expr.Node{}
	}
	p := model.Paper(g, n, s.relative, func(key model.Key) expr.Node {
		switch i := key.Variable - 1; key.Kind {
		case model.B0:
			if s.quantity == Energy {
				return g.Const(0)
			}
			return b0.Log()
		case model.C0:
			return c0[0]
		case model.W:
			return values[key.Kind][i].Square().Inverse()
		case model.Sigma:
			return sigma[i*n+i]
		case model.Covariance:
			return sigma[i*n+key.Other-1]
		default:
			return values[key.Kind][i]
		}
	})
	state, in := append([]expr.Node{y}, traits...), p.Zeros(p.InputCount())
	next := func(state []expr.Node) []expr.Node { return p.Step(state, in).Next(state) }
	switch load, advantage := p.Crowding(0, state, in); s.quantity {
	case Load:
		return inputs, []expr.Node{load}
	case Advantage:
		return inputs, []expr.Node{advantage}
	case Energy:
		return inputs, []expr.Node{p.Step(state, in).Forces[0].Neg()}
	case Gradient:
		return inputs, p.Step(state, in).Forces[1:]
	case Step:
		return inputs, next(state)
	}
	return inputs, slices.Concat(model.Differentiate(state, next)...)
}

// LinkStrength returns S = Σᵢ wᵢ²κᵢ².
func (m Map) LinkStrength() float64 {
	sum := 0.0
	for i, w := range m.W {
		sum += w * w * m.Kappa[i] * m.Kappa[i]
	}
	return sum
}

// EquilibriumLoad returns the z at which the population neither grows nor
// evolves: the positive root of z + S·z²/2 = ln b0.
func (m Map) EquilibriumLoad() float64 {
	r := math.Log(m.B0)
	return 2 * r / (1 + math.Sqrt(1+2*m.LinkStrength()*r))
}

// Balanced returns the state with load z at which the selection gradient is zero.
func (m Map) Balanced(z float64) (logDensity float64, traits []float64) {
	traits = make([]float64, len(m.W))
	copy(traits, m.Optimum)
	for i, w := range m.W {
		traits[i] += w * w * m.Kappa[i] * z
	}
	return math.Log(z) - math.Log(m.C0) + m.Scalar(Advantage, 0, traits), traits
}
