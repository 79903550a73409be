package prior

import (
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// A decoder works out one row.
//
// The named parameters trade off along curved ridges, so the sampler moves in
// other coordinates: the rates that a series shows directly. A default prior is
// a function of its own coordinate, which is standard normal a priori, and of
// the parameters that it leans on. Those are worked out on demand, so any of
// them can be fixed or given another prior while the whole stays proper.
type decoder struct {
	*model.Model
	g         *expr.Graph
	links     model.Link
	defaults  map[model.Kind]rule
	fromPrior bool

	inputs, row []expr.Node // by slot
	cost        expr.Node   // minus the log prior density of the coordinates
	responses   []expr.Node // each state's change at the means, once a prior has needed it

	// For parameters that differ between sites or years.
	families  map[model.Key]*family
	summaries map[[2]int]siteSummary // by site and variable
}

// A rule is a default prior. It returns the value that a row holds.
type rule func(*decoder, model.Slot) expr.Node

// value returns a slot of the row.
func (d *decoder) value(at int) expr.Node {
	if d.row[at] != (expr.Node{}) {
		return d.row[at]
	}
	switch s := d.Slots[at]; {
	case s.Held():
		d.row[at] = d.g.Const(s.Standard(s.Value))
	case s.Source == model.Derived:
		d.row[at] = d.defaults[fromOthers](d, s)
	case s.HasPrior():
		d.row[at] = d.given(at)
	case s.Kind == model.Year: // which adds its own cost, as a site's value does
		d.row[at] = d.defaults[model.Year](d, s)
	case s.Hierarchical():
		d.row[at] = d.defaults[ownValue](d, s)
	default:
		prior, listed := d.defaults[s.Kind]
		if !listed {
			prior = weak
		}
		d.row[at] = prior(d, s)
		d.cost = d.cost.Add(model.NormalCost(d.inputs[at])) // last, since a prior may change its input
	}
	return d.row[at]
}

// These stand among the defaults for a site's own value of any parameter, and for one that follows from others.
const ownValue, fromOthers model.Kind = "own value", "from others"

// weak is the default of a kind that has no other: about 0 or, if it must be
// positive, about 1, in standard units.
func weak(d *decoder, s model.Slot) expr.Node {
	const width = 0.3
	if s.Positive() && s.Form != model.Logarithm {
		return model.LogNormal(d.score(s), 1, 1)
	}
	return d.score(s).Scale(width)
}

// given returns a slot whose prior is in the data's units.
func (d *decoder) given(at int) expr.Node {
	s, value := d.Slots[at], d.inputs[at]
	if !d.fromPrior {
		var cost expr.Node
		value, cost = s.Prior.Sample(value, s.Positive())
		d.cost = d.cost.Add(cost)
	}
	if !math.IsInf(s.Max, 1) {
		d.require(d.g.Const(s.Min).Less(value).Mul(value.Less(d.g.Const(s.Max))))
	}
	return s.Pack(value)
}

// require makes the points at which a condition fails impossible.
func (d *decoder) require(condition expr.Node) {
	d.cost = d.cost.Add(expr.Where(condition, d.g.Const(0), d.g.Const(math.Inf(1))))
}

// get returns a shared parameter, or 0 if the model has none.
func (d *decoder) get(key model.Key) expr.Node { return d.orZero(d.At(key, model.AllSites)) }

func (d *decoder) orZero(at int) expr.Node {
	if at < 0 {
		return d.g.Const(0)
	}
	return d.value(at)
}

// of is get for a parameter of one variable.
func (d *decoder) of(kind model.Kind, variable int) expr.Node {
	return d.orZero(d.Shared(kind, variable))
}

// byDefault reports that a variable's parameter is estimated under its default prior.
func (d *decoder) byDefault(kind model.Kind, variable int) bool {
	at := d.Shared(kind, variable)
	return at >= 0 && d.Slots[at].Source == model.DefaultPrior
}

// score returns a slot's coordinate, stretched.
func (d *decoder) score(s model.Slot) expr.Node { return stretched(d.inputs[d.At(s.Key, s.Site)]) }

// stretched returns t = z(1 + 0.05z²), whose tails are like those of Student's t
// with six degrees of freedom. Plentiful data can then overrule a prior.
func stretched(z expr.Node) expr.Node {
	const stretch = 0.05
	return z.Square().Scale(stretch).Shift(1).Mul(z)
}

// scoreOf is score for a variable's shared parameter.
func (d *decoder) scoreOf(kind model.Kind, variable int) expr.Node {
	return d.score(d.Slots[d.Shared(kind, variable)])
}

func atMost(x expr.Node, limit float64) expr.Node { return x.Min(x.Graph().Const(limit)) }

func square(x float64) float64 { return x * x }
