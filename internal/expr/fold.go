package expr

func fold(outputs []Node) []Node {
	w := &rewriter{from: outputs[0].g, to: NewGraph(), done: map[id]Node{}, special: func(Node) Node { return Node{} }}
	return w.rewriteAll(idsOf(outputs))
}
