// Package density holds the distributions of one variable that formulas know:
// the log density, the log of each tail, and random draws. They have Stan's
// names and order of arguments, and include their constants.
package density

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/expr"
)

type node = expr.Node

// Distribution is a family such as the normal. Its functions take the outcome,
// and then the parameters.
type Distribution struct {
	Arguments []Argument
	Discrete  bool

	// TailsAreCalls says that LogTails rests on Graph.Map, and has its limits.
	TailsAreCalls bool

	// Location is the place of the location among the arguments, or 0 if there is
	// none. The scale comes next. If Logarithmic, they are those of the outcome's log.
	Location    int
	Logarithmic bool

	// shapes counts the first parameters, which set the power of y at 0 and of 1 − y at 1.
	shapes int

	// density holds inside the support. With a location, x[0] is the residual
	// (y − location)/scale, and the result is the density of y.
	density func(x []node) node
	// tails gives ln P(Y ≤ y) and ln P(Y > y) in the same way. It may be nil.
	tails func(x []node) (lower, upper node)
	draw  func(r *rand.Rand, p []float64) float64
}

// Argument is the outcome or a parameter.
type Argument struct {
	Name   string
	Domain Domain
}

// Domain is the values that an argument may have.
type Domain struct {
	// Text completes "it must be".
	Text string
	// under and over hold beyond each end, and may be nil. x is all the arguments.
	under, over func(v node, x []node) node
	whole       bool
}

func lessThan(limit float64) func(node, []node) node {
	return func(v node, _ []node) node { return below(v, limit) }
}

func moreThan(limit float64) func(node, []node) node {
	return func(v node, _ []node) node { return above(v, limit) }
}

func underArgument(k int) func(node, []node) node {
	return func(v node, x []node) node { return v.Less(x[k]) }
}

func overArgument(k int) func(node, []node) node {
	return func(v node, x []node) node { return x[k].Less(v) }
}

// The domains that several distributions share.
var (
	Real        = Domain{Text: "a number"}
	Positive    = Domain{Text: "above 0", under: func(v node, _ []node) node { return v.LessEq(constant(v, 0)) }}
	NonNegative = Domain{Text: "0 or more", under: lessThan(0)}
	Probability = Domain{Text: "from 0 to 1", under: lessThan(0), over: moreThan(1)}
	Count       = Domain{Text: "a whole number, 0 or more", under: lessThan(0), whole: true}

	binary    = Domain{Text: "0 or 1", under: lessThan(0), over: moreThan(1), whole: true}
	successes = Domain{Text: "a whole number from 0 to the number of trials", under: lessThan(0), over: overArgument(1), whole: true}
)

// tests returns the conditions that each put v outside the domain.
func (d Domain) tests(v node, x []node) (tests []node) {
	if d.under != nil {
		tests = append(tests, d.under(v, x))
	}
	if d.over != nil {
		tests = append(tests, d.over(v, x))
	}
	if d.whole {
		tests = append(tests, v.Floor().Equal(v).Not())
	}
	return tests
}

// Outside holds where v is outside the domain. x is all the arguments.
func (d Domain) Outside(v expr.Node, x []expr.Node) expr.Node {
	return anyOf(v, d.tests(v, x), func(node) bool { return true })
}

// OutsideByData holds where the data alone put v outside the domain.
func (d Domain) OutsideByData(v expr.Node, x []expr.Node) expr.Node {
	return anyOf(v, d.tests(v, x), expr.Node.IsData)
}

func anyOf(like node, tests []node, counts func(node) bool) node {
	holds := constant(like, 0)
	for _, test := range tests {
		if counts(test) {
			holds = or(holds, test)
		}
	}
	return holds
}

// AtEdge holds where the outcome is at an end of its support, at which the density
// is 0 or infinite for almost every value of a shape that is to be learned.
func (d *Distribution) AtEdge(x []expr.Node) expr.Node {
	holds := constant(x[0], 0)
	for end := range d.shapes {
		if !x[1+end].IsData() {
			holds = or(holds, x[0].Equal(constant(x[0], float64(end))))
		}
	}
	return holds
}

// Find returns the named distribution, or nil.
func Find(name string) *Distribution {
	if d := continuous[name]; d != nil {
		return d
	}
	return discrete[name]
}

// Names lists the distributions.
func Names() []string {
	return slices.Concat(slices.Sorted(maps.Keys(continuous)), slices.Sorted(maps.Keys(discrete)))
}

// Residual returns (y − location)/scale, or the outcome if there is no location.
func (d *Distribution) Residual(x []expr.Node) expr.Node {
	y := x[0]
	if d.Logarithmic {
		y = y.Log()
	}
	if d.Location == 0 {
		return y
	}
	return y.Sub(x[d.Location]).Div(x[d.Location+1])
}

// LogDensity returns the log density or probability, which is −∞ outside the support.
func (d *Distribution) LogDensity(x []expr.Node) expr.Node {
	return d.LogDensityGiven(d.Residual(x), x)
}

// LogDensityGiven is LogDensity for a residual that is known.
func (d *Distribution) LogDensityGiven(residual expr.Node, x []expr.Node) expr.Node {
	density := d.density(append([]node{residual}, x[1:]...))
	if d.Logarithmic {
		density = density.Sub(x[0].Log())
	}
	return impossibleIf(d.Arguments[0].Domain.Outside(x[0], x), density)
}

// HasTails reports whether LogTails may be called.
func (d *Distribution) HasTails() bool { return d.tails != nil }

// LogTails returns ln P(Y ≤ y) and ln P(Y > y), for any y.
func (d *Distribution) LogTails(x []expr.Node) (lower, upper expr.Node) {
	x = slices.Clone(x)
	if d.Discrete {
		x[0] = x[0].Floor()
	}
	y, support := x[0], d.Arguments[0].Domain
	// Nothing lies before the start of the support, or after its end.
	before, after := y.Equal(constant(y, math.Inf(-1))), y.Equal(constant(y, math.Inf(1)))
	if support.under != nil {
		before = support.under(y, x)
	}
	if support.over != nil && d.Discrete {
		after = support.over(y.Shift(1), x)
	} else if support.over != nil {
		after = support.over(y, x)
	}
	lower, upper = d.tails(append([]node{d.Residual(x)}, x[1:]...))
	zero := constant(y, 0)
	return impossibleIf(before, expr.Where(after, zero, lower)), expr.Where(before, zero, impossibleIf(after, upper))
}

// Draw returns a random outcome for the parameters, or NaN if they are invalid.
// It is fixed by the seed and the stream, and draws that differ in either are
// independent.
func (d *Distribution) Draw(seed, stream expr.Node, parameters []expr.Node) expr.Node {
	x := append([]node{constant(seed, 0)}, parameters...)
	args := []node{seed, stream}
	for k, p := range parameters {
		args = append(args, expr.Where(d.Arguments[k+1].Domain.Outside(p, x), constant(p, math.NaN()), p))
	}
	return seed.Graph().Map(drawing{d}, args...)
}

type drawing struct{ *Distribution }

// generator is seeded afresh for each draw, which takes less time than making one.
type generator struct {
	source rand.PCG
	rng    *rand.Rand
}

var generators = sync.Pool{New: func() any {
	g := new(generator)
	g.rng = rand.New(&g.source)
	return g
}}

func (d drawing) Value(x []float64) float64 {
	p := x[2:]
	if slices.ContainsFunc(p, math.IsNaN) {
		return math.NaN()
	}
	g := generators.Get().(*generator)
	g.source.Seed(mix(math.Float64bits(x[0])), mix(math.Float64bits(x[1])))
	y := d.draw(g.rng, p)
	generators.Put(g)
	if d.Location > 0 {
		y = p[d.Location-1] + p[d.Location]*y
	}
	if d.Logarithmic {
		return math.Exp(y)
	}
	return y
}

func (drawing) Slope([]float64, int) float64 { return 0 }

// mix spreads numbers that share most of their bits (the last step of SplitMix64:
// Steele, Lea and Flood, OOPSLA 2014).
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
