// Package hierarchy chooses the coordinates in which the effects of a
// hierarchical model are sampled.
//
// An effect θ ~ Normal(μ, τ) with a τ that is learned makes a funnel. Writing it
// as μ + τz moves the funnel to where the data are strong (Papaspiliopoulos,
// Roberts and Sköld, Statistical Science 22, 2007). If the data say that θ is
// about m with a precision I, its posterior given μ and τ is normal, so
//
//	θ = μ + τr,   r = τI(m − μ)/(1 + Iτ²) + z/√(1 + Iτ²)
//
// makes z a standard normal at every τ (Osmundsen, Kleppe and Liesenfeld,
// J. Comput. Graph. Stat. 30, 2021). That is non-centred where Iτ² is small, and
// centred where it is large. Any I and m give the same posterior, since the
// Jacobian is exact: they only set how fast it is sampled.
package hierarchy

import (
	"context"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// Effect is an input whose prior has a location and a scale.
type Effect struct {
	Coordinate      int
	Location, Scale expr.Node
	// Residual is the variable that stands for (θ − Location)/Scale in the prior.
	Residual expr.Node
	// Logarithmic says that all this holds of the input's log.
	Logarithmic bool
	// Contested says that it has several priors, as in a mixture. It stays as written.
	Contested bool
}

// Model is a posterior on a box.
type Model struct {
	// Results are the places of all that is computed from the inputs. The first
	// is the cost, and the second the log of the Jacobian so far.
	Results      []*expr.Node
	Lower, Upper []float64
	Effects      []Effect
}

// Standardise rewrites the results in the new coordinates, adds their Jacobian,
// and updates the box. It takes some hundreds of gradients.
func Standardise(ctx context.Context, m Model) error {
	if len(m.Effects) == 0 {
		return nil
	}
	g := m.Effects[0].Residual.Graph()
	uses := g.Parts(*m.Results[0])
	moved := slices.DeleteFunc(slices.Clone(m.Effects), func(e Effect) bool { return e.Contested || !uses(e.Residual) })
	c := newChange(m, moved)
	if _, ok := g.Resolve(c.watched(), c.definitions); !ok {
		// Some effect's location or scale depends on the effect itself.
		c = newChange(m, nil)
	}
	found, err := c.estimate(ctx)
	if err != nil {
		return err
	}
	final := map[expr.Node]expr.Node{}
	for k, e := range c.moved {
		z, precision, centre := c.inputs(k)
		final[z], final[precision], final[centre] = g.Input(e.Coordinate), g.Const(found[k].precision), g.Const(found[k].centre)
		m.Lower[e.Coordinate] = -m.Upper[e.Coordinate]
	}
	*m.Results[1] = m.Results[1].Add(c.logJacobian)
	expr.Rewrite(m.Results, func(nodes []expr.Node) []expr.Node {
		nodes, _ = g.Resolve(nodes, c.definitions)
		return g.Substitute(nodes, final)
	})
	return nil
}

// change is the change of coordinates. Each moved effect's z, I and m are further
// inputs, after the model's own.
type change struct {
	Model
	g           *expr.Graph
	moved       []Effect
	definitions map[expr.Node]expr.Node
	logJacobian expr.Node
}

func (c *change) inputs(k int) (z, precision, centre expr.Node) {
	first := len(c.Lower) + 3*k
	return c.g.Input(first), c.g.Input(first + 1), c.g.Input(first + 2)
}

func newChange(m Model, moved []Effect) *change {
	g := m.Effects[0].Residual.Graph()
	c := &change{Model: m, g: g, moved: moved, definitions: map[expr.Node]expr.Node{}, logJacobian: g.Const(0)}
	for _, e := range m.Effects {
		value := g.Input(e.Coordinate)
		if e.Logarithmic {
			value = value.Log()
		}
		c.definitions[e.Residual] = value.Sub(e.Location).Div(e.Scale)
	}
	for k, e := range moved {
		z, precision, centre := c.inputs(k)
		gain := precision.Mul(e.Scale.Square()).Shift(1) // of the posterior's precision over the prior's
		pull := precision.Mul(e.Scale).Div(gain).Mul(centre.Sub(e.Location))
		c.definitions[e.Residual] = pull.Add(z.Mul(gain.Sqrt().Inverse()))
		value := e.Location.Add(e.Scale.Mul(e.Residual))
		c.logJacobian = c.logJacobian.Add(e.Scale.Log()).Sub(gain.Log().Scale(0.5))
		if e.Logarithmic {
			value, c.logJacobian = value.Exp(), c.logJacobian.Add(value)
		}
		c.definitions[g.Input(e.Coordinate)] = value
	}
	return c
}

// watched returns each moved effect's location, scale and residual.
func (c *change) watched() (nodes []expr.Node) {
	for _, e := range c.moved {
		nodes = append(nodes, e.Location, e.Scale, e.Residual)
	}
	return nodes
}
