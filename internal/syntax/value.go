package syntax

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// Value is a scalar, which is an expr.Node, or a vector, a matrix or a function.
type Value any

// shortVector is the greatest length at which arithmetic goes element by
// element, since a loop would cost more than it saves.
const shortVector = 8

// vector has two forms, and makes either from the other when it is needed.
type vector struct {
	g     *expr.Graph
	n     int
	each  expr.Node   // one expression for all the elements, over g.Rows(n)
	items []expr.Node // one for each element
}

// matrix is kept by columns, since data have many rows and few columns.
type matrix struct {
	rows    int
	columns []*vector
}

// Vector returns the vector of the given elements.
func Vector(g *expr.Graph, items []expr.Node) Value { return listed(g, items) }

// Column returns a vector of data.
func Column(g *expr.Graph, values []float64) Value { return column(g, values) }

// Matrix returns a matrix of data. Its rows must have one length.
func Matrix(g *expr.Graph, rows [][]float64) Value {
	m, values := &matrix{rows: len(rows)}, make([]float64, len(rows))
	for j := 0; len(rows) > 0 && j < len(rows[0]); j++ {
		for i, row := range rows {
			values[i] = row[j]
		}
		m.columns = append(m.columns, column(g, values))
	}
	return m
}

func listed(g *expr.Graph, items []expr.Node) *vector {
	return &vector{g: g, n: len(items), items: items}
}

func column(g *expr.Graph, values []float64) *vector {
	return &vector{g: g, n: len(values), each: g.Rows(len(values)).Data(values)}
}

func (v *vector) rows() expr.Row { return v.g.Rows(v.n) }

func (v *vector) whole() expr.Node {
	if v.each == (expr.Node{}) {
		v.each = v.rows().Gather(v.items, count(0, v.n))
	}
	return v.each
}

func (v *vector) item(i int) expr.Node {
	if v.items != nil {
		return v.items[i]
	}
	return v.rows().At(v.each, i)
}

// pick returns the expression that is v[index[i]] in row i of to.
func (v *vector) pick(to expr.Row, index []int) expr.Node {
	if v.items != nil {
		return to.Gather(v.items, index)
	}
	return v.rows().Pick(v.each, to, index)
}

// subset returns the vector of the elements at the indices.
func (v *vector) subset(index []int) *vector {
	if len(index) > shortVector {
		return &vector{g: v.g, n: len(index), each: v.pick(v.g.Rows(len(index)), index)}
	}
	items := make([]expr.Node, len(index))
	for k, i := range index {
		items[k] = v.item(i)
	}
	return listed(v.g, items)
}

func (m *matrix) subset(index []int) *matrix {
	picked := &matrix{rows: len(index)}
	for _, c := range m.columns {
		picked.columns = append(picked.columns, c.subset(index))
	}
	return picked
}

// count returns from, from + 1, …, to − 1.
func count(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}

// columnsOf returns the vectors that make up a value.
func columnsOf(v Value) []*vector {
	switch v := v.(type) {
	case *vector:
		return []*vector{v}
	case *matrix:
		return v.columns
	}
	return nil
}

// shallowCopy returns a value whose elements can be set without changing v.
func shallowCopy(v Value) Value {
	switch v := v.(type) {
	case *vector:
		return &vector{v.g, v.n, v.each, slices.Clone(v.items)}
	case *matrix:
		m := &matrix{rows: v.rows}
		for _, c := range v.columns {
			m.columns = append(m.columns, shallowCopy(c).(*vector))
		}
		return m
	}
	return v
}

// describe names a value's shape. Values of one shape have one description.
func describe(v Value) string {
	switch v := v.(type) {
	case expr.Node:
		return "a scalar"
	case *vector:
		return fmt.Sprintf("a vector of %d", v.n)
	case *matrix:
		return fmt.Sprintf("a %d × %d matrix", v.rows, len(v.columns))
	}
	return "a function"
}

func sameShape(a, b Value) bool {
	switch a := a.(type) {
	case *vector:
		b, ok := b.(*vector)
		return ok && a.n == b.n
	case *matrix:
		b, ok := b.(*matrix)
		return ok && a.rows == b.rows && len(a.columns) == len(b.columns)
	}
	return describe(a) == describe(b)
}

// pieces returns a value's elements, by columns.
func pieces(v Value) (list []expr.Piece) {
	if n, ok := v.(expr.Node); ok {
		return expr.Pieces(n)
	}
	for _, c := range columnsOf(v) {
		if c.each == (expr.Node{}) || c.items != nil && c.n <= shortVector {
			list = append(list, expr.Pieces(c.items...)...)
		} else {
			list = append(list, expr.Piece{Node: c.each, Len: c.n})
		}
	}
	return list
}

// isData reports whether the data fix all of a value.
func isData(v Value) bool {
	return !slices.ContainsFunc(pieces(v), func(p expr.Piece) bool { return !p.Node.IsData() })
}

// fromResults returns the vector of the results first, first + stride, and so on.
func fromResults(g *expr.Graph, results expr.Results, first, stride, n int) *vector {
	index := make([]int, n)
	for i := range index {
		index[i] = first + i*stride
	}
	if n > shortVector {
		return &vector{g: g, n: n, each: results.In(g.Rows(n), index)}
	}
	items := make([]expr.Node, n)
	for i, k := range index {
		items[i] = results.At(k)
	}
	return listed(g, items)
}

// byColumns returns the matrix whose columns a function makes.
func byColumns(rows, columns int, column func(j int) *vector) *matrix {
	m := &matrix{rows: rows}
	for j := range columns {
		m.columns = append(m.columns, column(j))
	}
	return m
}
