package expr

import "slices"

// Curvatures returns tr(H·P) for each node, where H is its Hessian in some
// variables and P their covariance. To second order, half of that is what their
// spread adds to the node's mean.
//
// It goes from node to node, and never forms a Hessian. So a term that many of
// the nodes share, or that holds few of the variables, is cheap.
func (g *Graph) Curvatures(nodes, variables []Node, covariance [][]Node) []Node {
	m := &moments{g, variables, map[[2]id]Node{}, map[id]Node{}, map[id]bool{}}
	for i, a := range variables {
		m.random[a.id], m.curvatures[a.id] = true, g.Const(0)
		for j, b := range variables {
			m.covariances[[2]id{a.id, b.id}] = covariance[i][j]
		}
	}
	curvatures := make([]Node, len(nodes))
	for i, n := range nodes {
		curvatures[i] = m.curvature(n)
	}
	return curvatures
}

// moments remembers what has been worked out for each node.
type moments struct {
	g           *Graph
	variables   []Node
	covariances map[[2]id]Node // the younger node first
	curvatures  map[id]Node
	random      map[id]bool
}

// covariance returns ∇aᵀ·P·∇b.
func (m *moments) covariance(a, b Node) Node {
	if !m.isRandom(a) || !m.isRandom(b) {
		return m.g.Const(0)
	}
	if a.id < b.id {
		a, b = b, a
	}
	pair := [2]id{a.id, b.id}
	c, ok := m.covariances[pair]
	if !ok {
		if slices.Contains(m.variables, a) {
			a, b = b, a
		}
		c = m.through(a, func(operand Node, chain func(Node) Node) Node { return chain(m.covariance(operand, b)) })
		m.covariances[pair] = c
	}
	return c
}

func (m *moments) curvature(n Node) Node {
	if !m.isRandom(n) {
		return m.g.Const(0)
	}
	c, ok := m.curvatures[n.id]
	if !ok {
		c = m.through(n, func(operand Node, chain func(Node) Node) Node {
			return chain(m.curvature(operand)).Add(m.covariance(chain(m.g.Const(1)), operand))
		})
		m.curvatures[n.id] = c
	}
	return c
}

// through adds up a term for each of n's random operands. chain multiplies by
// n's partial derivative in that operand.
func (m *moments) through(n Node, term func(operand Node, chain func(Node) Node) Node) Node {
	sum := m.g.Const(0)
	if !n.op().isArithmetic() { // which is taken whole
		for _, v := range m.variables {
			sum = sum.Add(term(v, m.g.Derivative(n, v).Mul))
		}
		return sum
	}
	if cond, a, b, ok := n.choice(); ok {
		same := func(t Node) Node { return t }
		return Where(cond, term(a, same), term(b, same))
	}
	for k, operand := range m.g.all(m.g.operands(n.id)) {
		if m.isRandom(operand) {
			sum = sum.Add(term(operand, func(t Node) Node { return n.chain(k, t) }))
		}
	}
	return sum
}

// isRandom reports whether n depends on the variables.
func (m *moments) isRandom(n Node) bool {
	random, ok := m.random[n.id]
	if !ok {
		random = slices.ContainsFunc(m.g.all(m.g.operands(n.id)), m.isRandom)
		m.random[n.id] = random
	}
	return random
}
