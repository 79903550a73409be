package expr

import "fmt"

// column computes a node that the data fix. The caller must not change the result.
func (g *Graph) column(root id, rows int) []float64 {
	if n := &g.nodes[root]; n.op == opData {
		return g.columns.items[n.ref]
	}
	return g.computeColumns([]id{root}, rows)[0]
}

// computeColumns computes several such nodes, and what they share only once.
func (g *Graph) computeColumns(roots []id, rows int) [][]float64 {
	// Rows are taken a block at a time, so that parts need little memory.
	const block = 128
	parts := g.reach(roots, func(id) bool { return true })
	g.columnWork += int64(len(parts)) * int64(rows)
	values := make(map[id][]float64, len(parts)+1)
	for _, i := range append(parts, 0) {
		values[i] = make([]float64, min(block, rows))
	}
	columns := make([][]float64, len(roots))
	for j := range columns {
		columns[j] = make([]float64, rows)
	}
	for start := 0; start < rows; start += block {
		for _, i := range parts {
			n, dst := &g.nodes[i], values[i][:min(block, rows-start)]
			switch n.op {
			case opData:
				copy(dst, g.columns.items[n.ref][start:])
			case opConst:
				v, _ := g.at(i).Value()
				for k := range dst {
					dst[k] = v
				}
			default:
				a, b, c := values[n.args[0]], values[n.args[1]], values[n.args[2]]
				for k := range dst {
					dst[k] = n.op.compute(a[k], b[k], c[k])
				}
			}
		}
		for j, root := range roots {
			copy(columns[j][start:], values[root])
		}
	}
	return columns
}

// columnOf is column for a node whose number of rows is not at hand. A constant has one.
func columnOf(n Node) []float64 {
	for _, part := range n.g.body(n.id) {
		if d := &n.g.nodes[part]; d.op == opData {
			return n.g.column(n.id, len(n.g.columns.items[d.ref]))
		}
	}
	return n.g.column(n.id, 1)
}

// tabulate computes each function of the data that meets a parameter in the outputs.
func tabulate(outputs []Node) (map[id][]float64, error) {
	g := outputs[0].g
	rows, listed := make([]int, len(g.nodes)), make([]bool, len(g.nodes))
	byRows, size := map[int][]id{}, 0
	for _, i := range g.reach(idsOf(outputs), func(id) bool { return true }) {
		n := &g.nodes[i]
		if n.op == opData {
			rows[i] = len(g.columns.items[n.ref])
		}
		for _, a := range g.operands(i) {
			if n.isColumn() {
				rows[i] = max(rows[i], rows[a])
			} else if operand := &g.nodes[a]; operand.isColumn() && operand.op != opData && !listed[a] {
				byRows[rows[a]], listed[a], size = append(byRows[rows[a]], a), true, size+rows[a]
			}
		}
	}
	if size > MaxValues {
		return nil, fmt.Errorf("the arithmetic needs more than %d values of data: use fewer rows", MaxValues)
	}
	table := map[id][]float64{}
	for count, roots := range byRows {
		for j, column := range g.computeColumns(roots, count) {
			table[roots[j]] = column
		}
	}
	return table, nil
}
