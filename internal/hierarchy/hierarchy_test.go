package hierarchy

import (
	"math"
	"testing"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// Each effect has one normal observation, so its new coordinate must be a standard
// normal at every scale, and what is left must be the scale's marginal likelihood.
func TestNormalEffectsBecomeStandardNormal(t *testing.T) {
	y, precisions := []float64{3, -2, 1, -1}, []float64{1, 4, 64, 1024}
	g := expr.NewGraph()
	scale, logJacobian := g.Input(len(y)), g.Const(0)
	cost := scale
	m := Model{Results: []*expr.Node{&cost, &logJacobian}}
	for j := range y {
		e := Effect{Coordinate: j, Location: g.Const(0), Scale: scale, Residual: g.Variable()}
		miss := g.Input(j).Shift(-y[j])
		cost = cost.Add(e.Residual.Square().Scale(0.5)).Add(scale.Log()).Add(miss.Square().Scale(precisions[j] / 2))
		m.Effects, m.Lower, m.Upper = append(m.Effects, e), append(m.Lower, math.Inf(-1)), append(m.Upper, math.Inf(1))
	}
	m.Lower, m.Upper = append(m.Lower, 0), append(m.Upper, math.Inf(1))
	if err := Standardise(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	p, err := expr.Compile(len(y)+1, cost.Sub(logJacobian))
	if err != nil {
		t.Fatal(err)
	}
	for _, tau := range []float64{1e-200, 0.1, 2, 100} {
		x, costs, want := []float64{1, -1, 0.5, 0, tau}, []float64{0}, tau
		for j := range y {
			gain := 1 + precisions[j]*tau*tau
			want += (x[j]*x[j] + math.Log(gain) + y[j]*y[j]*precisions[j]/gain) / 2
		}
		p.NewMachine().Costs(costs, [][]float64{x})
		// The descents stop a little short, so each z is centred only to about 0.1.
		if !(math.Abs(costs[0]-want) < 0.5) {
			t.Errorf("at the scale %g the cost is %v, want %v", tau, costs[0], want)
		}
	}
}
