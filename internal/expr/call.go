package expr

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/machine"
)

// call is one use of a machine.Operation. Its arguments and results are not
// nodes one by one, so a matrix adds only a few nodes to the graph.
type call struct {
	operation          machine.Operation
	arguments, results int
	known              []float64 // the arguments that the data fix, and zeros
	links              []link    // the others
	operands           []id

	// forward is set in the call that carries another's adjoints.
	forward id

	// While a gradient is built, these collect the adjoints of the results: in
	// bulk, and one by one.
	returning []link
	weighted  []int32
	weights   []Node
}

// link adds the elements of a vector, a slice, a scatter or a table, times a
// weight if there is one, to some of a call's arguments.
type link struct {
	from, weight id
	to           []int32
}

func (n Node) call() *call { return n.g.calls[n.def().ref] }

func (g *Graph) newCall(c *call) Node {
	c.operands = nil
	for _, l := range c.links {
		c.operands = append(c.operands, l.from, l.weight)
		if g.nodes[l.from].inRow() {
			g.fail("a whole operation cannot change from row to row of a loop")
		}
	}
	c.operands = slices.DeleteFunc(append(c.operands, c.forward), func(i id) bool { return i == 0 })
	g.calls = append(g.calls, c)
	return g.intern(key{op: opCall, ref: int32(len(g.calls) - 1)})
}

func (g *Graph) vector(items []Node) Node {
	return g.intern(key{op: opVector, ref: g.vectors.add(idsOf(items))})
}

// slice returns some of a call's results.
func (n Node) slice(index []int32) Node {
	return n.g.intern(key{op: opSlice, args: [3]id{n.id}, ref: n.g.indices.add(index)})
}

// index returns that of a gather or a slice.
func (n Node) index() []int32 { return n.g.indices.items[n.def().ref] }

// size returns how many values n holds outside rows.
func (n Node) size() int {
	switch n.op() {
	case opVector:
		return len(n.g.operands(n.id))
	case opSlice:
		return len(n.index())
	case opScatter:
		return n.arg(1).arg(0).size()
	case opTable:
		return int(n.def().ref)
	}
	return 1
}

// item returns an element of a vector or a slice.
func (n Node) item(k int32) Node {
	if n.op() == opSlice {
		return n.g.element(n.arg(0), n.index()[k])
	}
	return n.g.at(n.g.operands(n.id)[k])
}

func (n Node) items() []Node {
	items := make([]Node, n.size())
	for k := range items {
		items[k] = n.item(int32(k))
	}
	return items
}

func (g *Graph) element(of Node, k int32) Node {
	return g.intern(key{op: opElement, args: [3]id{of.id}, ref: k})
}

// upTo returns 0, 1, …, n − 1.
func upTo(n int) []int32 {
	index := make([]int32, n)
	for k := range index {
		index[k] = int32(k)
	}
	return index
}

// compose returns outer[inner[k]] for each k.
func compose[T int | int32](outer []int32, inner []T) []T {
	index := make([]T, len(inner))
	for k, i := range inner {
		index[k] = T(outer[i])
	}
	return index
}

func convert[To, From int | int32](index []From) []To {
	converted := make([]To, len(index))
	for k, i := range index {
		converted[k] = To(i)
	}
	return converted
}
