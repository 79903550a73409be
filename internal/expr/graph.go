// Package expr builds arithmetic as a graph, differentiates it, and compiles it
// to vector code.
//
// A Graph holds each distinct expression once. Sums over rows and recursions
// stay loops, however many rows they have, and a whole operation such as a
// Cholesky factorisation is one call. Compile folds what the data fix, and
// returns a Program that runs on many points at once.
//
// A mistake in building a graph, such as a column of the wrong length, is
// remembered, and Compile returns it.
package expr

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"unsafe"
)

// MaxNodes bounds the size of a Graph.
const MaxNodes = 1_000_000

// MaxValues bounds the total length of a Graph's columns and indices.
const MaxValues = 50_000_000

// MaxCallValues bounds the arguments and results of all a Graph's calls.
const MaxCallValues = 10_000_000

type op uint8

const (
	_ op = iota // the node that means none

	// Leaves.
	opConst    // bits holds the value
	opInput    // ref is the coordinate
	opVariable // ref tells variables apart
	opState    // a loop's carried value at the start of a row; ref is as for opVariable
	opData     // ref is the column

	// Structure.
	opVector  // ref is the list of elements
	opGather  // the element of the vector or slice args[0] that index ref picks in each row
	opSum     // args[0] summed over ref rows; needed only where args[1], if any, is not 0
	opScatter // args[0] summed into the elements that gather args[1] reads, in loop args[2] if any
	opLoop    // ref is the loop
	opElement // result ref of the loop, scatter or call args[0]
	opCall    // ref is the call
	opSlice   // the vector of the results of call args[0] that index ref picks
	opTable   // the vector of args[0] in each of ref rows

	// Arithmetic.
	opAdd
	opSub
	opMul
	opDiv
	opPow
	opMin
	opMax
	opLess
	opLessEq
	opEqual
	opWhere
	opLogAddExp // args[2] is args[0] − args[1], or 0 if that is NaN
	opFloor
	opNeg
	opAbs
	opSqrt
	opExp
	opLog
	opLog1p
	opTanh
	opSoftplus
	opLogistic
	opSin
	opCos
)

func (o op) isArithmetic() bool { return o >= opAdd }

// id is a node's place in its graph. Operands come before their users, and 0
// means none.
type id = int32

// key is what makes a node distinct.
type key struct {
	bits  uint64
	args  [3]id
	ref   int32
	op    op
	level uint8 // of the rows that the node reads or closes
	_     [6]byte
}

type node struct {
	key
	levels   uint32 // one bit for each level of rows on which the value depends
	varies   bool   // it depends on more than the data
	gathers  bool   // it depends on a gather in its row
	stateful bool   // it depends on the state of a loop that is still open
	singular bool   // it is in a row, and data that are missing, infinite or 0 may make it other than finite
}

// inRow reports whether the value changes from row to row.
func (n *node) inRow() bool { return n.levels != 0 }

// isColumn reports whether the value is fixed by the row's data alone.
func (n *node) isColumn() bool { return n.inRow() && !n.varies }

// Graph is a set of expressions that share their common parts. It is not safe
// for concurrent use.
type Graph struct {
	nodes       []node
	known       map[key]id
	columns     pool[float64]
	indices     pool[int32]
	vectors     pool[id]
	loops       []*loop
	calls       []*call
	derivatives map[[2]id]Node
	serial      int32 // the last placeholder's number
	open        uint8 // how many bodies of loops and sums are being built
	columnWork  int64 // operations spent on computing columns
	callWork    int64 // and on calls that the data fix
	callValues  int
	err         error

	marks []uint32 // for reach
	epoch uint32
}

// Node is one scalar expression. Nodes are equal if their expressions are the
// same, and the zero Node means none.
type Node struct {
	g  *Graph
	id id
}

// NewGraph returns an empty Graph.
func NewGraph() *Graph {
	return &Graph{nodes: make([]node, 1, 256), known: map[key]id{}, derivatives: map[[2]id]Node{}}
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) }

// Calls returns the number of calls of whole operations, which have no Derivative.
func (g *Graph) Calls() int { return len(g.calls) }

// Err returns the first mistake that was made in building g.
func (g *Graph) Err() error { return g.err }

// fail records a mistake, and returns a stand-in so that building can go on.
func (g *Graph) fail(format string, args ...any) Node {
	if g.err == nil {
		g.err = fmt.Errorf(format, args...)
	}
	return g.Const(math.NaN())
}

// Const returns the constant v.
func (g *Graph) Const(v float64) Node { return g.intern(key{op: opConst, bits: math.Float64bits(v)}) }

// Input returns coordinate i of the point.
func (g *Graph) Input(i int) Node { return g.intern(key{op: opInput, ref: int32(i)}) }

// Variable returns a fresh placeholder, for Derivative and Substitute.
func (g *Graph) Variable() Node {
	g.serial++
	return g.intern(key{op: opVariable, ref: g.serial})
}

// Graph returns the graph that n belongs to.
func (n Node) Graph() *Graph { return n.g }

// Value returns n's value, if it is a constant.
func (n Node) Value() (float64, bool) {
	d := n.def()
	return math.Float64frombits(d.bits), d.op == opConst
}

// IsData reports whether n is a constant or follows from the data of a row.
func (n Node) IsData() bool { return !n.def().varies }

// InRow reports whether n changes from row to row.
func (n Node) InRow() bool { return n.def().inRow() }

// IsStateful reports whether n depends on the state of a Loop that is being built.
func (n Node) IsStateful() bool { return n.def().stateful }

// DependsOn reports whether m is n or a part of it.
func (n Node) DependsOn(m Node) bool {
	parts := n.g.reach([]id{n.id}, func(i id) bool { return i >= m.id })
	return len(parts) > 0 && parts[0] == m.id
}

// Parts returns a test of whether a node is one of the roots or a part of one.
func (g *Graph) Parts(roots ...Node) func(Node) bool {
	parts := g.reach(idsOf(roots), func(id) bool { return true })
	return func(n Node) bool {
		_, found := slices.BinarySearch(parts, n.id)
		return found
	}
}

func (n Node) def() *node { return &n.g.nodes[n.id] }

func (n Node) op() op { return n.def().op }

func (n Node) arg(i int) Node { return Node{n.g, n.def().args[i]} }

func (n Node) is(v float64) bool {
	c, ok := n.Value()
	return ok && c == v
}

func (g *Graph) at(i id) Node { return Node{g, i} }

func (g *Graph) all(ids []id) []Node {
	nodes := make([]Node, len(ids))
	for k, i := range ids {
		nodes[k] = g.at(i)
	}
	return nodes
}

func idsOf(nodes []Node) []id {
	ids := make([]id, len(nodes))
	for k, n := range nodes {
		ids[k] = n.id
	}
	return ids
}

// intern returns the node that k describes, and adds it if it is new.
func (g *Graph) intern(k key) Node {
	if i, ok := g.known[k]; ok {
		return g.at(i)
	}
	if len(g.nodes) >= MaxNodes && g.err == nil {
		g.err = fmt.Errorf("the arithmetic has more than %d operations", MaxNodes)
	}
	if g.columns.size+g.indices.size > MaxValues && g.err == nil {
		g.err = fmt.Errorf("the arithmetic needs more than %d values of data", MaxValues)
	}
	i := id(len(g.nodes))
	g.known[k] = i
	g.nodes = append(g.nodes, node{key: k})
	n := &g.nodes[i]
	for _, a := range g.operands(i) {
		operand := &g.nodes[a]
		n.levels |= operand.levels
		n.varies = n.varies || operand.varies
		n.gathers = n.gathers || operand.gathers
		n.stateful = n.stateful || operand.stateful
		n.singular = n.singular || operand.singular || operand.op == opConst && math.IsInf(math.Float64frombits(operand.bits), 0)
	}
	switch k.op {
	case opInput, opVariable:
		n.varies = true
	case opState:
		n.levels, n.varies, n.stateful = 1<<k.level, true, true
	case opData, opGather:
		n.levels, n.gathers = n.levels|1<<k.level, k.op == opGather
	case opSum, opScatter, opLoop, opCall, opTable:
		n.levels, n.varies, n.stateful, n.gathers = 0, true, false, false
	case opDiv, opPow, opLog, opLog1p:
		n.singular = true
	}
	if k.op == opData {
		n.singular = slices.ContainsFunc(g.columns.items[k.ref], func(v float64) bool { return v-v != 0 })
	}
	n.singular = n.singular && n.inRow()
	return g.at(i)
}

// operands returns the nodes that node i is made from.
func (g *Graph) operands(i id) []id {
	n := &g.nodes[i]
	switch n.op {
	case opVector:
		return g.vectors.items[n.ref]
	case opLoop:
		return g.loops[n.ref].operands
	case opCall:
		return g.calls[n.ref].operands
	}
	count := 0
	for count < len(n.args) && n.args[count] != 0 {
		count++
	}
	return n.args[:count]
}

// reach returns the roots and their parts, operands first. It neither lists
// nor enters a node that follow rejects.
func (g *Graph) reach(roots []id, follow func(id) bool) []id {
	g.marks = append(g.marks, make([]uint32, len(g.nodes)-len(g.marks))...)
	g.epoch++
	var found []id
	visit := func(ids []id) {
		for _, i := range ids {
			if g.marks[i] != g.epoch && follow(i) {
				g.marks[i] = g.epoch
				found = append(found, i)
			}
		}
	}
	visit(roots)
	for k := 0; k < len(found); k++ {
		visit(g.operands(found[k]))
	}
	slices.Sort(found)
	return found
}

// body returns the parts of the roots that change from row to row.
func (g *Graph) body(roots ...id) []id {
	return g.reach(roots, func(i id) bool { return g.nodes[i].inRow() })
}

// pool numbers slices by their contents, so that equal ones make equal nodes.
type pool[T float64 | int32] struct {
	items  [][]T
	byHash map[uint32][]int32
	size   int // the items' total length
}

// add returns the number of the slice that equals s. It keeps a copy of s if
// there is none.
func (p *pool[T]) add(s []T) int32 {
	hash := crc32.ChecksumIEEE(bytesOf(s))
	for _, k := range p.byHash[hash] {
		if bytes.Equal(bytesOf(p.items[k]), bytesOf(s)) {
			return k
		}
	}
	if p.byHash == nil {
		p.byHash = map[uint32][]int32{}
	}
	k := int32(len(p.items))
	p.items, p.size = append(p.items, slices.Clone(s)), p.size+len(s)
	p.byHash[hash] = append(p.byHash[hash], k)
	return k
}

// bytesOf lets slices be compared bit for bit, so that NaN equals NaN.
func bytesOf[T float64 | int32](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

func isUniform[T comparable](s []T) bool {
	return !slices.ContainsFunc(s, func(v T) bool { return v != s[0] })
}
