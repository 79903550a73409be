package storage

import (
	"testing"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

func TestValidRefusesARunThatContradictsItself(t *testing.T) {
	for name, damage := range map[string]func(*run.Run){
		"":                 func(*run.Run) {},
		"a nil chain":      func(r *run.Run) { r.Chains[0] = nil },
		"a draw outside":   func(r *run.Run) { r.Chains[0].Columns[0][0] = 2 },
		"a missing cost":   func(r *run.Run) { r.Chains[0].Costs = nil },
		"too few knots":    func(r *run.Run) { r.Nodes++ },
		"a map of nothing": func(r *run.Run) { r.Method = run.Adaptive },
	} {
		knots := [][]float64{{0, 0.25, 0.5, 0.75, 1}}
		c := run.NewChain(run.NewSource(1, 1), []float64{0.5}, 0).Restarted(knots)
		c.Record()
		r := &run.Run{Method: run.Grid, D: 1, Nodes: 2, Bounds: []box.Interval{{Max: 1}}, Knots: knots, Chains: []*run.Chain{c}}
		r, err := r.Saved()
		if err != nil {
			t.Fatal(err)
		}
		if damage(r); Valid(r, 1, 1) != (name == "") {
			t.Errorf("%q is misjudged", name)
		}
	}
}
