package expr

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// With P = L·Lᵀ, tr(H·P) is the sum of the second derivatives along L's columns.
func TestCurvaturesMatchSecondDifferences(t *testing.T) {
	for seed := range uint64(200) {
		r := generator{rand.New(rand.NewPCG(seed, 2)), NewGraph()}
		var inputs []Node
		for i := range randomInputs {
			inputs = append(inputs, r.g.Input(i))
		}
		pool := r.grow(inputs, 12)
		f := pool[len(pool)-1].Add(r.g.Sum(3, func(row Row) Node { return row.Data(r.column(3)).Mul(r.pick(pool)).Sin() }))

		x, columns := r.column(randomInputs), [][]float64{r.column(randomInputs), r.column(randomInputs)}
		covariance := make([][]Node, randomInputs)
		for i := range covariance {
			for j := range randomInputs {
				covariance[i] = append(covariance[i], r.g.Const(columns[0][i]*columns[0][j]+columns[1][i]*columns[1][j]))
			}
		}
		const step = 1e-4
		want := 0.0
		for _, along := range columns {
			up, down := slices.Clone(x), slices.Clone(x)
			for i, v := range along {
				up[i], down[i] = x[i]+step*v, x[i]-step*v
			}
			want += (plain([]Node{f}, up)[0] - 2*plain([]Node{f}, x)[0] + plain([]Node{f}, down)[0]) / (step * step)
		}
		if got := plain(r.g.Curvatures([]Node{f}, inputs, covariance), x)[0]; !near(got, want, 1e-3) {
			t.Errorf("seed %d: the curvature is %v, want %v", seed, got, want)
		}
	}
}
