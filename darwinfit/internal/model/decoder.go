package model

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// A decoder turns the sampler's coordinates into a row of parameters.
//
// The named parameters trade off along curved ridges, so the sampler moves in
// other coordinates: the rates that a series shows directly. A default prior is
// a function of its own coordinate, which is standard normal a priori, and of
// the parameters that it leans on. Those are worked out on demand, so any of
// them can be fixed or given another prior while the whole stays proper.
type decoder struct {
	*Layout
	g *expr.Graph
	// defaults holds each slot's default prior.
	defaults []func(*decoder, Slot) expr.Node
	// fromPrior takes the inputs as a draw from the prior: a parameter's own
	// value where the user gave the prior, and otherwise a standard normal number.
	fromPrior bool

	inputs, row []expr.Node // by slot
	cost        expr.Node   // minus the log prior density of the coordinates

	// Under partial pooling.
	families  map[Key]*family
	summaries map[[2]int]siteSummary // by site and variable
}

// value returns a slot of the row.
func (d *decoder) value(at int) expr.Node {
	if d.row[at] != (expr.Node{}) {
		return d.row[at]
	}
	s := d.Slots[at]
	held, isHeld := d.HeldAt(at)
	prior, given := d.Priors[s.Name]
	switch {
	case d.idle(at):
		d.row[at] = d.g.Const(0)
		if s.Kind == Sigma && d.Links.Regulation && !d.Variables[s.A].Hidden {
			d.row[at] = d.g.Const(d.typicalSigma(s.A))
		}
	case isHeld:
		d.row[at] = d.g.Const(s.Standard(held))
	case given:
		d.row[at] = d.given(at, prior)
	default:
		d.row[at] = d.defaults[at](d, s)
		if !s.Hierarchical() { // those add their own cost
			d.cost = d.cost.Add(normalCost(d.inputs[at]))
		}
	}
	return d.row[at]
}

// given returns a slot whose prior is in the data's units.
func (d *decoder) given(at int, prior Prior) expr.Node {
	s, value := d.Slots[at], d.inputs[at]
	if !d.fromPrior {
		var cost expr.Node
		value, cost = prior.sample(value, s.Positive())
		d.cost = d.cost.Add(cost)
	}
	if s.Kind == Correlation {
		d.require(value.Abs().Less(d.g.Const(s.Max)))
	}
	if s.Form == Logarithm {
		return value.Log().Shift(-s.Origin)
	}
	value = value.Shift(-s.Origin).Scale(1 / s.Unit)
	switch s.Form {
	case Precision:
		return value.Square().Inverse()
	case Variance:
		return value.Square()
	}
	return value
}

// require makes the points at which a condition fails impossible.
func (d *decoder) require(condition expr.Node) {
	d.cost = d.cost.Add(expr.Where(condition, d.g.Const(0), d.g.Const(math.Inf(1))))
}

// get returns a shared parameter, or 0 if the model has none.
func (d *decoder) get(kind Kind, a, b int) expr.Node {
	if at := d.At(Key{kind, a, b}, AllSites); at >= 0 {
		return d.value(at)
	}
	return d.g.Const(0)
}

// of is get for a parameter of one variable.
func (d *decoder) of(kind Kind, variable int) expr.Node { return d.get(kind, variable, 0) }

// byDefault reports that a variable's parameter is estimated under its default prior.
func (d *decoder) byDefault(kind Kind, variable int) bool {
	at := d.Shared(kind, variable)
	return at >= 0 && d.inputs[at] != (expr.Node{}) && !d.NamedAt(at)
}

// score returns a slot's coordinate ξ as t = ξ(1 + 0.05ξ²), whose tails are like
// those of Student's t with six degrees of freedom. Plentiful data can then
// overrule a prior.
func (d *decoder) score(s Slot) expr.Node {
	const stretch = 0.05
	z := d.inputs[d.At(s.Key, s.Site)]
	return z.Square().Scale(stretch).Shift(1).Mul(z)
}

// scoreOf is score for a variable's shared parameter.
func (d *decoder) scoreOf(kind Kind, variable int) expr.Node {
	return d.score(d.Slots[d.Shared(kind, variable)])
}

// logNormal returns median·exp(width·t).
func logNormal(t expr.Node, median, width float64) expr.Node {
	return t.Scale(width).Shift(math.Log(median)).Exp()
}

func atMost(x expr.Node, limit float64) expr.Node { return x.Min(x.Graph().Const(limit)) }

// typicalSigma is the median of a trait's default σ.
func (l *Layout) typicalSigma(trait int) float64 {
	return l.expected().sigma / l.Frame.Variables[l.Variables[trait].Density].Change
}
