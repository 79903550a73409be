package expr

import (
	"math/bits"
	"slices"

	"github.com/darwinlab/darwinlab/internal/machine"
)

// Piece is a run of values: those of Node in each of Graph.Rows(Len).
type Piece struct {
	Node Node
	Len  int
}

// Pieces returns one piece for each scalar.
func Pieces(scalars ...Node) []Piece {
	pieces := make([]Piece, len(scalars))
	for k, n := range scalars {
		pieces[k] = Piece{n, 1}
	}
	return pieces
}

// Apply returns the results of an operation whose arguments are the pieces, one
// after another. If the data fix them all, it is computed now.
func (g *Graph) Apply(operation machine.Operation, pieces []Piece) Results {
	if g.callValues += TotalLen(pieces) + operation.Results(); g.callValues > MaxCallValues {
		g.fail("the matrices and other whole operations take and give more than %d values", MaxCallValues)
	}
	if g.err != nil {
		return Results{g: g}
	}
	c := g.connect(operation, pieces)
	if len(c.links) > 0 {
		return Results{g: g, call: g.newCall(c)}
	}
	values := make([]float64, c.results)
	if g.callWork += operation.Work(); g.callWork > MaxWork {
		g.fail("the matrices of the data take more than %d operations", MaxWork)
	}
	if g.err == nil {
		operation.NewWorker().Forward([][]float64{values}, [][]float64{c.known})
	}
	return Results{g: g, values: values}
}

// Array returns the values of the pieces, to be read in any order.
func (g *Graph) Array(pieces []Piece) Results { return g.Apply(copying(TotalLen(pieces)), pieces) }

// List returns a stand-in for all the values of the pieces. Its only use is as
// an output of Compile, for Machine.Eval.
func (g *Graph) List(pieces []Piece) Node {
	total := TotalLen(pieces)
	return g.newCall(g.connect(copying(total), pieces)).slice(upTo(total))
}

// TotalLen returns the number of values in the pieces.
func TotalLen(pieces []Piece) (total int) {
	for _, p := range pieces {
		total += p.Len
	}
	return total
}

// copying is the operation whose results are its arguments.
type copying int

func (c copying) Results() int              { return int(c) }
func (c copying) Work() int64               { return int64(c) }
func (c copying) NewWorker() machine.Worker { return c }

func (c copying) Forward(results, arguments [][]float64) {
	for k, row := range arguments {
		copy(results[k], row)
	}
}

func (c copying) Reverse(slopes, weights, _, _ [][]float64) { c.Forward(slopes, weights) }

// Function is a function of a few numbers that Go code computes.
type Function interface {
	Value(x []float64) float64
	// Slope returns the derivative by x[k].
	Slope(x []float64, k int) float64
}

// Map returns f of the arguments. They may change with one set of rows, but not
// with a loop's state, since all the rows are computed beforehand.
func (g *Graph) Map(f Function, args ...Node) Node {
	rows, ok := g.RowsOf(args...)
	if !ok {
		return g.fail("this function cannot take a value that a loop carries, or a vector that changes in a loop")
	}
	pieces, each := make([]Piece, len(args)), convert[int](upTo(rows.count))
	for k, a := range args {
		pieces[k] = Piece{rows.Pick(a, g.Rows(rows.count), each), rows.count}
	}
	results := g.Apply(&mapping{f: f, rows: rows.count, arity: len(args)}, pieces)
	if !slices.ContainsFunc(args, Node.InRow) {
		return results.At(0)
	}
	return results.In(rows, each)
}

// mapping is the operation that applies a Function to each row.
type mapping struct {
	f           Function
	rows, arity int
	x           []float64
}

func (m *mapping) Results() int { return m.rows }

func (m *mapping) Work() int64 {
	const typical = 200
	return typical * int64(m.rows)
}

func (m *mapping) NewWorker() machine.Worker {
	return &mapping{m.f, m.rows, m.arity, make([]float64, m.arity)}
}

func (m *mapping) row(arguments []float64, i int) []float64 {
	for k := range m.x {
		m.x[k] = arguments[k*m.rows+i]
	}
	return m.x
}

func (m *mapping) Forward(results, arguments [][]float64) {
	for point, values := range results {
		for i := range values {
			values[i] = m.f.Value(m.row(arguments[point], i))
		}
	}
}

func (m *mapping) Reverse(slopes, weights, _, arguments [][]float64) {
	for point := range slopes {
		clear(slopes[point])
		for i, weight := range weights[point] {
			for k := 0; k < m.arity && weight != 0; k++ {
				slopes[point][k*m.rows+i] = weight * m.f.Slope(m.row(arguments[point], i), k)
			}
		}
	}
}

// leastTable is the number of scalars of one shape from which they are computed
// by a loop.
const leastTable = 32

// connect returns a call whose pieces of one shape share a loop. So a matrix is
// one pass over its elements, whether it was written by columns or by elements.
func (g *Graph) connect(operation machine.Operation, pieces []Piece) *call {
	c := &call{operation: operation, arguments: TotalLen(pieces), results: operation.Results()}
	c.known = make([]float64, c.arguments)
	var families []*family
	byShape, shapes, at := map[uint64]*family{}, map[id]uint64{}, 0
	for _, p := range pieces {
		if p.Node.IsData() {
			p.copyTo(c.known[at:])
		} else if p.Len > 0 {
			shape := p.Node.shape(shapes)
			if byShape[shape] == nil {
				byShape[shape] = &family{g: g, unified: map[string]Node{}}
				families = append(families, byShape[shape])
			}
			byShape[shape].add(p, at)
		}
		at += p.Len
	}
	var (
		loose  []Node
		places []int32
	)
	for _, f := range families {
		if len(f.to) < leastTable {
			loose, places = append(loose, f.scalars(f.members)...), append(places, f.to...)
		} else {
			c.links = append(c.links, link{from: f.source().id, to: f.to})
		}
	}
	if len(loose) > 0 {
		c.links = append(c.links, link{from: g.vector(loose).id, to: places})
	}
	return c
}

// copyTo stores the values of a piece that the data fix.
func (p Piece) copyTo(dst []float64) {
	if v, ok := p.Node.Value(); ok {
		for k := range p.Len {
			dst[k] = v
		}
		return
	}
	copy(dst, p.Node.g.column(p.Node.id, p.Len))
}

// shape is a hash of n's operations that ignores which data and which inputs
// they are applied to.
func (n Node) shape(known map[id]uint64) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	if n.IsData() {
		return 1
	}
	if source := n.source(); source != 0 {
		return uint64(source) << 8
	}
	if !n.op().isArithmetic() {
		return 2
	}
	hash, ok := known[n.id]
	if !ok {
		hash = uint64(n.op())
		for _, a := range n.g.operands(n.id) {
			hash = bits.RotateLeft64(hash*multiplier, 29) ^ n.g.at(a).shape(known)
		}
		known[n.id] = hash
	}
	return hash
}

// source returns the call of which n is a result, or 0.
func (n Node) source() id {
	switch {
	case n.op() == opElement && n.arg(0).op() == opCall:
		return n.arg(0).id
	case n.op() == opGather && n.arg(0).op() == opSlice:
		return n.arg(0).arg(0).id
	}
	return 0
}

// family is the pieces of one shape.
type family struct {
	g       *Graph
	members []Node
	lengths []int
	to      []int32 // the argument that each value is
	unified map[string]Node
}

func (f *family) add(p Piece, at int) {
	f.members, f.lengths = append(f.members, p.Node), append(f.lengths, p.Len)
	for k := range p.Len {
		f.to = append(f.to, int32(at+k))
	}
}

// source returns a slice or a table of the family's values.
func (f *family) source() Node {
	term := f.unify(f.members, 0)
	if term.op() == opGather && term.source() != 0 {
		return term.arg(0)
	}
	return f.g.Rows(len(f.to)).table(term)
}

// deepestScalar is the depth at which unify stops looking into scalars.
const deepestScalar = 24

// unify returns one expression whose rows hold the values of the nodes, which
// are a part of each member (anti-unification: Plotkin, Machine Intelligence 5, 1970).
func (f *family) unify(nodes []Node, depth int) Node {
	first, rows := nodes[0], f.g.Rows(len(f.to))
	all := func(holds func(Node) bool) bool {
		return !slices.ContainsFunc(nodes, func(n Node) bool { return !holds(n) })
	}
	scalars := all(func(n Node) bool { return !n.def().inRow() })
	if f.g.err != nil || scalars && isUniform(nodes) {
		return first
	}
	name := string(bytesOf(idsOf(nodes)))
	result, ok := f.unified[name]
	switch {
	case ok:
	case all(Node.IsData):
		values, at := make([]float64, len(f.to)), 0
		for k, n := range nodes {
			Piece{n, f.lengths[k]}.copyTo(values[at:])
			at += f.lengths[k]
		}
		result = rows.Data(values)
	case first.source() != 0 && all(func(n Node) bool { return n.source() == first.source() }):
		result = rows.gatherFrom(f.g.at(first.source()).slice(f.resultsRead(nodes)), upTo(len(f.to)))
	case first.op().isArithmetic() && (!scalars || depth < deepestScalar && len(f.unified) < maxTerms) &&
		all(func(n Node) bool { return n.op() == first.op() }):
		var args []Node
		for j := range f.g.operands(first.id) {
			parts := make([]Node, len(nodes))
			for k, n := range nodes {
				parts[k] = n.arg(j)
			}
			args = append(args, f.unify(parts, depth+1))
		}
		result = f.g.apply(first.op(), args...)
	default:
		values, each := f.scalars(nodes), convert[int](upTo(len(f.to)))
		if !scalars && values[0].op().isArithmetic() {
			result = f.g.Array(Pieces(values...)).In(rows, each)
		} else {
			result = rows.Gather(values, each)
		}
	}
	f.unified[name] = result
	return result
}

// resultsRead returns which of a call's results each value of the nodes is.
func (f *family) resultsRead(nodes []Node) []int32 {
	index := make([]int32, 0, len(f.to))
	for k, n := range nodes {
		if n.op() == opGather {
			index = append(index, compose(n.arg(0).index(), n.index())...)
			continue
		}
		for range f.lengths[k] {
			index = append(index, n.def().ref)
		}
	}
	return index
}

// scalars returns the values of the nodes one by one.
func (f *family) scalars(nodes []Node) []Node {
	values := make([]Node, 0, len(f.to))
	for k, n := range nodes {
		for i := range f.lengths[k] {
			values = append(values, f.g.Rows(f.lengths[k]).At(n, i))
		}
	}
	return values
}
