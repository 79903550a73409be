package model

import (
	"math"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/lifecycle"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The step of three classes is held against a matrix that is written out by hand,
// and its selection against finite differences of that matrix's ln λ.
func TestProjectionIsTheMatrix(t *testing.T) {
	table := census.Table{TimeName: "year", DensityName: "count", Classes: []string{"a", "b", "c"}, Traits: []census.Trait{{Name: "size"}}}
	for row := range 18 {
		class, wobble := row/6, math.Sin(float64(row*row))
		table.Time, table.Class = append(table.Time, float64(row%6)), append(table.Class, table.Classes[class])
		table.Density = append(table.Density, (3+wobble)*100/float64(1+class))
		table.Traits[0].Mean = append(table.Traits[0].Mean, float64(1+class)*(10+wobble))
	}
	c, err := census.Arrange(table, census.Rules{})
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]float64{"survival[a]": 0.4, "survival[b]": 0.6, "survival[c]": 0.7, "fecundity[b]": 0.5, "fecundity[c]": 1.5,
		"crowding": 0.3, "c0": 0.002, "w[size]": 4, "optimum[size]": 32, "sigma[size]": 1, "catchability[a]": 0.5}
	m, err := New(Spec{Census: c, Fixed: values})
	if err != nil {
		t.Fatal(err)
	}
	g := expr.NewGraph()
	var locals []expr.Node
	for _, at := range m.LocalSlots(0) {
		if v, held := m.HeldAt(at); held {
			locals = append(locals, g.Const(m.Slots[at].Standard(v)))
		} else {
			locals = append(locals, g.Const(0))
		}
	}
	p, centre := m.Bind(g, locals), func(v int) float64 { return m.Natural(v, 0) }
	matrix := func(total, shift float64) [][]float64 {
		usual := centre(0) + centre(2) + centre(4)
		lag := 32 - centre(5)
		births := math.Exp(-0.002*(total-usual) - ((lag-shift)*(lag-shift)-lag*lag)/32)
		live := func(s float64) float64 { return 1 / (1 + (1-s)/s*math.Exp(0.3*(total/usual-1))) }
		// Half of the first class is seen.
		return [][]float64{{0, 0.25 * births, 0.75 * births}, {2 * live(0.4), 0, 0}, {0, live(0.6), live(0.7)}}
	}
	step := func(counts []float64, shift float64) []float64 {
		state := p.Zeros(len(m.States))
		for class, count := range counts {
			state[2*class], state[2*class+1] = g.Const(math.Log(count/centre(2*class))), g.Const(shift/m.Frame.Variables[2*class+1].Scale)
		}
		out := [][]float64{make([]float64, len(state))}
		MustCompile(0, p.Step(state, p.Zeros(m.InputCount())).Forces...).NewMachine().Eval(out, [][]float64{{}})
		return out[0]
	}

	counts := []float64{400, 90, 150}
	forces := step(counts, 0.7)
	for class, row := range matrix(640, 0.7) {
		want := row[0]*counts[0] + row[1]*counts[1] + row[2]*counts[2]
		if got := counts[class] * math.Exp(forces[2*class]); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("class %d goes to %g, want %g", class, got, want)
		}
	}
	logLambda := func(shift float64) float64 {
		a, err := lifecycle.Matrix{Rates: matrix(centre(0)+centre(2)+centre(4), shift)}.Analyse()
		if err != nil {
			t.Fatal(err)
		}
		return math.Log(a.Lambda)
	}
	forces = step([]float64{centre(0), centre(2), centre(4)}, 0)
	if got, want := forces[5]/m.Frame.Variables[5].Scale, (logLambda(1e-4)-logLambda(-1e-4))/2e-4; math.Abs(got/want-1) > 1e-6 {
		t.Errorf("the selection gradient is %g, want %g", got, want)
	}
}
