package expr

import "slices"

// plain evaluates the outputs at x, one operation and one row at a time.
func plain(outputs []Node, x []float64) []float64 {
	g := outputs[0].g
	v := make([]float64, len(g.nodes))
	results := map[id][]float64{}
	history := map[id][][]float64{} // each loop's state at the start of each row
	inRow := func(body []id, row int) {
		for _, i := range body {
			switch n := &g.nodes[i]; n.op {
			case opState:
			case opData:
				v[i] = g.columns.items[n.ref][row]
			case opGather:
				vector, index := g.at(i).gathered()
				v[i] = v[vector.item(index[row]).id]
			default:
				v[i] = n.op.compute(v[n.args[0]], v[n.args[1]], v[n.args[2]])
			}
		}
	}
	read := func(ids []id) []float64 {
		values := make([]float64, len(ids))
		for k, i := range ids {
			values[k] = v[i]
		}
		return values
	}
	restore := func(loop id, row int) {
		for ; loop != 0; loop = g.at(loop).loop().forward {
			for k, state := range g.at(loop).loop().states {
				v[state] = history[loop][row][k]
			}
		}
	}
	for _, i := range g.reach(idsOf(outputs), func(id) bool { return true }) {
		n, d := g.at(i), g.nodes[i]
		switch {
		case d.inRow() || d.op == opVector:
		case d.op == opConst:
			v[i], _ = n.Value()
		case d.op == opInput:
			v[i] = x[d.ref]
		case d.op == opElement:
			v[i] = results[d.args[0]][d.ref]
		case d.op == opSum:
			body := g.body(d.args[0])
			for row := range n.rows().count {
				inRow(body, row)
				v[i] += v[d.args[0]]
			}
		case d.op == opScatter:
			vector, index := n.arg(1).gathered()
			body := g.body(d.args[0])
			results[i] = make([]float64, vector.size())
			for row, k := range index {
				restore(d.args[2], row)
				inRow(body, row)
				results[i][k] += v[d.args[0]]
			}
		case d.op == opLoop:
			l := n.loop()
			body, state := g.body(l.next...), read(l.init)
			history[i] = make([][]float64, l.rows.count)
			for row := range l.rows.count {
				if l.forward != 0 {
					row = l.rows.count - 1 - row
				}
				history[i][row] = slices.Clone(state)
				restore(i, row)
				inRow(body, row)
				state = read(l.next)
			}
			results[i] = state
		default:
			v[i] = d.op.compute(v[d.args[0]], v[d.args[1]], v[d.args[2]])
		}
	}
	return read(idsOf(outputs))
}
