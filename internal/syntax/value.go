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
