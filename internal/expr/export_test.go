package expr

// RowsLeft returns the most rows that a sum or a loop in n always passes over,
// once n has been folded.
func RowsLeft(n Node) (rows int) {
	folded, err := fold([]Node{n})
	if err != nil {
		panic(err)
	}
	n = folded[0]
	for _, part := range n.g.all(n.g.reach([]id{n.id}, func(id) bool { return true })) {
		if part.op() == opLoop || part.op() == opSum && part.def().args[1] == 0 {
			rows = max(rows, part.rows().count)
		}
	}
	return rows
}

// Plain evaluates n as it was written, one row at a time.
func Plain(n Node, x []float64) float64 { return plain([]Node{n}, x)[0] }
