package expr

import (
	"math"
	"slices"
)

// maxLevel bounds how deeply loops and sums nest.
const maxLevel = 31

// Row stands for each of a number of rows in turn. An expression that is made
// from its Data and Gather has one value in each row.
type Row struct {
	g     *Graph
	count int
	level uint8
}

// Rows returns a Row that belongs to no Sum or Loop, so that an expression can
// serve as a vector of n elements. Such expressions may be combined only if
// they have the same n.
func (g *Graph) Rows(n int) Row { return Row{g: g, count: n} }

// within calls build with a Row that differs from those of the enclosing bodies.
func (g *Graph) within(n int, build func(Row)) {
	if g.open == maxLevel {
		g.fail("loops are nested more than %d deep", maxLevel)
	}
	outer := g.open
	g.open = min(outer+1, maxLevel)
	defer func() { g.open = outer }()
	build(Row{g, max(n, 0), g.open})
}

// Sum returns the sum of body over n independent rows. It calls body once. A
// Sum that depends on the row of an enclosing Sum or Loop is written out.
func (g *Graph) Sum(n int, body func(row Row) Node) (total Node) {
	g.within(n, func(row Row) { total = row.Sum(body(row)) })
	return total
}

// Len returns the number of rows.
func (r Row) Len() int { return r.count }

func (r Row) bit() uint32 { return 1 << r.level }

// Varies reports whether n changes from one of r's rows to the next.
func (r Row) Varies(n Node) bool { return n.def().levels&r.bit() != 0 }

// Data returns column[i] in row i. It is a constant if the column has one value.
func (r Row) Data(column []float64) Node {
	switch {
	case len(column) != r.count:
		return r.g.fail("a column has %d values for %d rows", len(column), r.count)
	case r.count == 0:
		return r.g.Const(0)
	case isUniform(column):
		return r.g.Const(column[0])
	}
	return r.g.intern(key{op: opData, level: r.level, ref: r.g.columns.add(column)})
}

// Gather returns vector[index[i]] in row i.
func (r Row) Gather(vector []Node, index []int) Node {
	if len(index) != r.count {
		return r.g.fail("an index has %d values for %d rows", len(index), r.count)
	}
	// Only the elements that are used are kept, in the order of their first use.
	var used []id
	places, compact := make(map[id]int32), make([]int32, len(index))
	for i, k := range index {
		if k < 0 || k >= len(vector) || vector[k].g != r.g {
			return r.g.fail("row %d asks for element %d, which a vector of %d lacks", i, k, len(vector))
		}
		place, ok := places[vector[k].id]
		if !ok {
			place = int32(len(used))
			places[vector[k].id], used = place, append(used, vector[k].id)
		}
		compact[i] = place
	}
	return r.gather(r.g.all(used), compact)
}

func (r Row) gather(vector []Node, index []int32) Node {
	g := r.g
	column := func(value func(k int32) float64) Node {
		values := make([]float64, len(index))
		for i, k := range index {
			values[i] = value(k)
		}
		return r.Data(values)
	}
	switch {
	case !slices.ContainsFunc(vector, func(n Node) bool { return n.op() != opConst }):
		return column(func(k int32) float64 { v, _ := vector[k].Value(); return v })
	case isUniform(vector):
		return vector[0]
	case slices.ContainsFunc(vector, r.Varies):
		// The elements are not in memory before the loop starts, so each is tried.
		chosen, places := vector[0], column(func(k int32) float64 { return float64(k) })
		for k := 1; k < len(vector); k++ {
			chosen = Where(places.Equal(g.Const(float64(k))), vector[k], chosen)
		}
		return chosen
	}
	return r.gatherFrom(g.vector(vector), index)
}

func (r Row) gatherFrom(vector Node, index []int32) Node {
	return r.g.intern(key{op: opGather, level: r.level, args: [3]id{vector.id}, ref: r.g.indices.add(index)})
}

// table returns the vector of a term's values in the rows.
func (r Row) table(term Node) Node {
	if term.def().levels&^r.bit() != 0 {
		r.g.fail("a whole operation cannot change from row to row of a loop")
	}
	return r.g.intern(key{op: opTable, level: r.level, args: [3]id{term.id}, ref: int32(r.count)})
}

// Results are those of an operation.
type Results struct {
	g      *Graph
	call   Node
	values []float64 // in place of the call, if the data fix them
}

// At returns result k.
func (r Results) At(k int) Node {
	if r.g.err != nil {
		return r.g.Const(math.NaN())
	}
	if r.call == (Node{}) {
		return r.g.Const(r.values[k])
	}
	return r.g.element(r.call, int32(k))
}

// In returns result index[i] in row i.
func (r Results) In(rows Row, index []int) Node {
	if r.g.err != nil {
		return r.g.Const(math.NaN())
	}
	if r.call != (Node{}) {
		return rows.gatherFrom(r.call.slice(convert[int32](index)), upTo(len(index)))
	}
	column := make([]float64, len(index))
	for i, k := range index {
		column[i] = r.values[k]
	}
	return rows.Data(column)
}

// gathered returns the vector and the index of a gather.
func (n Node) gathered() (vector Node, index []int32) { return n.arg(0), n.index() }

// Sum returns the sum of term over the rows.
func (r Row) Sum(term Node) Node {
	g := r.g
	if term.g != g {
		return g.fail("the term of a sum is missing, or belongs to another graph")
	}
	switch {
	case r.count == 0:
		return g.Const(0)
	case !r.Varies(term):
		return term.Scale(float64(r.count))
	case term.def().levels != r.bit():
		total := g.Const(0)
		for i := 0; i < r.count && g.err == nil; i++ {
			total = total.Add(r.At(term, i))
		}
		return total
	case term.IsData():
		return g.Const(compensatedSum(g.column(term.id, r.count)))
	}
	return r.sumIf(term, Node{})
}

// sumIf is a sum that stays a loop. If there is a condition, the sum's value is
// undefined where that is 0.
func (r Row) sumIf(term, condition Node) Node {
	return r.g.intern(key{op: opSum, level: r.level, args: [3]id{term.id, condition.id}, ref: int32(r.count)})
}

// rows returns the rows that a sum, a gather, a scatter, a table or a loop runs over.
func (n Node) rows() Row {
	d := n.def()
	switch d.op {
	case opScatter:
		return n.arg(1).rows()
	case opGather:
		return Row{n.g, len(n.g.indices.items[d.ref]), d.level}
	case opLoop:
		return n.g.loops[d.ref].rows
	}
	return Row{n.g, int(d.ref), d.level}
}

// RowsOf returns the rows with which the nodes change, or one row if they do not.
// It reports false if there are two sets, or if they change with a loop's state.
func (g *Graph) RowsOf(nodes ...Node) (rows Row, ok bool) {
	rows, levels := g.Rows(1), uint32(0)
	for _, n := range g.all(g.body(idsOf(nodes)...)) {
		switch d := n.def(); d.op {
		case opData:
			rows = Row{g, len(g.columns.items[d.ref]), d.level}
		case opGather:
			rows = n.rows()
		case opState:
			return rows, false
		}
		levels |= n.def().levels
	}
	return rows, levels&^rows.bit() == 0
}

// Values returns n's value in each row, if the data of these rows fix it. The
// caller must not change the result.
func (r Row) Values(n Node) ([]float64, bool) {
	if !n.IsData() || n.def().levels&^r.bit() != 0 {
		return nil, false
	}
	return r.g.column(n.id, r.count), true
}

// compensatedSum adds with the error of each addition carried along (Knuth's
// two-sum), which gonum's version does not do safely for infinite terms.
func compensatedSum(values []float64) float64 {
	var sum, lost float64
	for _, v := range values {
		next := sum + v
		part := next - sum
		lost += (sum - (next - part)) + (v - part)
		sum = next
	}
	if sum-sum != 0 {
		return sum
	}
	return sum + lost
}

// At returns n's value in row i.
func (r Row) At(n Node, i int) Node {
	switch d := n.def(); {
	case !r.Varies(n):
		return n
	case d.op == opData:
		return r.g.Const(r.g.columns.items[d.ref][i])
	}
	return r.at(i, map[id]Node{}).rewrite(n.id)
}

// at returns a rewriter that fixes the row, and makes the given replacements.
func (r Row) at(i int, done map[id]Node) *rewriter {
	g := r.g
	return r.rewriter(done, func(w *rewriter, leaf Node) Node {
		if leaf.op() == opData {
			return g.Const(g.columns.items[leaf.def().ref][i])
		}
		vector, index := leaf.gathered()
		return w.rewrite(vector.item(index[i]).id)
	})
}

// Pick returns the expression whose value in row i of to is n's value in row
// index[i] of r.
func (r Row) Pick(n Node, to Row, index []int) Node {
	g := r.g
	return r.rewriter(map[id]Node{}, func(_ *rewriter, leaf Node) Node {
		if leaf.op() == opData {
			column, picked := g.columns.items[leaf.def().ref], make([]float64, len(index))
			for i, k := range index {
				picked[i] = column[k]
			}
			return to.Data(picked)
		}
		vector, inner := leaf.gathered()
		picked := make([]int, len(index))
		for i, k := range index {
			picked[i] = int(inner[k])
		}
		if vector.op() == opSlice {
			return Results{g: g, call: vector.arg(0)}.In(to, compose(vector.index(), picked))
		}
		return to.Gather(vector.items(), picked)
	}).rewrite(n.id)
}

// rewriter returns one that replaces r's data and gathers.
func (r Row) rewriter(done map[id]Node, replace func(*rewriter, Node) Node) *rewriter {
	w := &rewriter{from: r.g, to: r.g, done: done}
	w.special = func(n Node) Node {
		switch d := n.def(); {
		case !r.Varies(n):
			return n
		case (d.op == opData || d.op == opGather) && d.level == r.level:
			return replace(w, n)
		}
		return Node{}
	}
	return w
}
