package expr

import "slices"

// product is a value in a row, as three factors. Any may be the constant 1.
type product struct {
	coefficient Node // depends on the point alone
	data        Node // depends on the data alone
	rest        Node // depends on both
}

func (p product) times(q product) product {
	return product{p.coefficient.Mul(q.coefficient), p.data.Mul(q.data), p.rest.Mul(q.rest)}
}

// withConstantOutside moves data that are the same in every row to the coefficient.
func (p product) withConstantOutside() product {
	if p.data.op() != opConst {
		return p
	}
	return product{p.coefficient.Mul(p.data), p.data.g.Const(1), p.rest}
}

func (n Node) isSquare() bool { return n.op() == opMul && n.arg(0) == n.arg(1) }

const (
	// maxTerms bounds the products in one expansion.
	maxTerms = 256
	// maxExpansion bounds the products that are made for one graph.
	maxExpansion = 200_000
)

// expander writes values as sums of products.
//
// It never multiplies two sums out, since (x − a)² = x² − 2ax + a² loses the
// digits that x and a share.
type expander struct {
	g        *Graph
	factored map[id]product
	expanded map[id][]product
	made     int
	budget   int64 // for the graph's columnWork
}

// newExpander may spend work in proportion to the number of values of data.
func newExpander(g *Graph, values int) *expander {
	const leastWork, workPerValue = 50_000_000, 100
	return &expander{g: g, factored: map[id]product{}, expanded: map[id][]product{}, budget: leastWork + workPerValue*int64(values)}
}

// exhausted reports that the rest must be left as it was written.
func (e *expander) exhausted() bool { return e.g.columnWork > e.budget || e.g.err != nil }

// factor writes n as one product.
func (e *expander) factor(n Node) product {
	p, ok := e.factored[n.id]
	if ok {
		return p
	}
	one := e.g.Const(1)
	switch p = (product{one, one, one}); {
	case n.IsData():
		p.data = n
	case !n.def().inRow():
		p.coefficient = n
	case n.op() == opNeg:
		p = e.factor(n.arg(0))
		p.data = p.data.Neg()
	case n.op() == opMul:
		p = e.factor(n.arg(0)).times(e.factor(n.arg(1)))
	case n.op() == opDiv:
		a, b := e.factor(n.arg(0)), e.factor(n.arg(1))
		if p = (product{a.coefficient.Div(b.coefficient), a.data.Div(b.data), a.rest}); !b.rest.is(1) {
			p.rest = a.rest.Div(b.rest)
		}
	case n.op() == opSqrt && e.isScaledData(n.arg(0)):
		a := e.factor(n.arg(0))
		p.coefficient, p.data = a.coefficient.Sqrt(), a.data.Sqrt()
	case n.op() == opLog && e.isScaledData(n.arg(0)):
		a := e.factor(n.arg(0))
		p.rest = a.coefficient.Log().Add(a.data.Log())
	default:
		p.rest = n
	}
	e.factored[n.id] = p
	return p
}

// isScaledData reports whether n is a coefficient times positive data.
func (e *expander) isScaledData(n Node) bool {
	p := e.factor(n)
	return p.rest.is(1) && !e.exhausted() && !slices.ContainsFunc(columnOf(p.data), func(v float64) bool { return v < 0 || !isModerate(v) })
}

// expand writes n as a sum of products, no two of which differ only in their data.
func (e *expander) expand(n Node) []product {
	terms, ok := e.expanded[n.id]
	if ok {
		return terms
	}
	p := e.factor(n)
	add := func(of Node, scale product) {
		for _, q := range e.expand(of) {
			if !scale.coefficient.is(1) || !scale.data.is(1) {
				q = q.times(scale)
			}
			at := slices.IndexFunc(terms, func(t product) bool { return t.coefficient == q.coefficient && t.rest == q.rest })
			if e.made++; at < 0 {
				terms = append(terms, q)
			} else {
				terms[at].data = terms[at].data.Add(q.data)
			}
		}
	}
	if o := p.rest.op(); (o == opAdd || o == opSub) && e.made < maxExpansion {
		scale := product{p.coefficient, p.data, e.g.Const(1)}
		if add(p.rest.arg(0), scale); o == opSub {
			scale.data = scale.data.Neg()
		}
		add(p.rest.arg(1), scale)
	}
	if terms == nil || len(terms) > maxTerms || e.made >= maxExpansion {
		terms = []product{p}
	}
	e.expanded[n.id] = terms
	return terms
}

// collect adds up the products that differ only in their coefficients.
func collect(terms []product) (collected []product) {
	for _, p := range terms {
		p = p.withConstantOutside()
		if at := slices.IndexFunc(collected, func(t product) bool { return t.data == p.data && t.rest == p.rest }); at < 0 {
			collected = append(collected, p)
		} else {
			collected[at].coefficient = collected[at].coefficient.Add(p.coefficient)
		}
	}
	return collected
}

// join returns the sum of the products.
func (e *expander) join(terms []product) Node {
	total := e.g.Const(0)
	for _, p := range collect(terms) {
		total = total.Add(p.coefficient.Mul(p.data.Mul(p.rest)))
	}
	return total
}

// Regroup returns the nodes as sums over their distinct parts that change from row to
// row. What multiplies each part is then added up once, outside the rows.
func (g *Graph) Regroup(nodes []Node) []Node {
	e, regrouped := newExpander(g, g.columns.size), make([]Node, len(nodes))
	for k, n := range nodes {
		regrouped[k] = e.join(e.expand(n))
	}
	return regrouped
}
