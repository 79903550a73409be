package expr

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const randomInputs = 4

// generator makes random smooth expressions of moderate size.
type generator struct {
	*rand.Rand
	g *Graph
}

func (r generator) pick(from []Node) Node { return from[r.IntN(len(from))] }

// grow adds count operations on the nodes in the pool.
func (r generator) grow(pool []Node, count int) []Node {
	pool = slices.Clone(pool)
	for range count {
		a, b, c := r.pick(pool), r.pick(pool[len(pool)/2:]), r.pick(pool)
		positive := b.Square().Shift(0.5)
		choices := []func() Node{
			func() Node { return a.Add(b) },
			func() Node { return a.Sub(b) },
			func() Node { return a.Mul(b.Tanh()).Sub(c) },
			func() Node { return c.Sub(a.Sin().Mul(b)) },
			func() Node { return a.Div(positive) },
			func() Node { return positive.Pow(a.Cos()) },
			func() Node { return a.Min(b.Shift(0.1)).Add(c.Max(a.Shift(0.3))) },
			func() Node { return Where(b.Shift(-0.1).LessEq(r.g.Const(0)), a, b.Sqrt().Add(b.Log())) },
			func() Node { return a.Less(b.Shift(0.123)).Mul(c) },
			func() Node { return positive.Neg().Exp() },
			func() Node { return positive.Log1p().Add(a.Shift(0.17).Abs()) },
			func() Node { return a.Softplus().Sub(b.Logistic()) },
			func() Node { return positive.Sqrt().Lgamma() },
			func() Node { return b.Scale(r.NormFloat64()).Shift(r.NormFloat64()) },
		}
		pool = append(pool, choices[r.IntN(len(choices))]())
	}
	return pool
}

func (r generator) column(n int) []float64 {
	column := make([]float64, n)
	for i := range column {
		column[i] = r.NormFloat64()
	}
	return column
}

// leaves adds a row's data to the pool, and sometimes a gather.
func (r generator) leaves(row Row, pool []Node) []Node {
	leaves := append(slices.Clone(pool), row.Data(r.column(row.Len())), row.Data(r.column(row.Len())))
	if r.IntN(3) == 0 {
		index := make([]int, row.Len())
		for i := range index {
			index[i] = r.IntN(len(pool))
		}
		leaves = append(leaves, row.Gather(pool, index))
	}
	return leaves
}

// cost returns an expression with sums, squares that fold, and recursions.
func (r generator) cost() Node {
	var pool []Node
	for i := range randomInputs {
		pool = append(pool, r.g.Input(i))
	}
	pool = r.grow(pool, 4)
	total := r.pick(pool)
	for range 3 {
		rows := []int{1, 2, 7, 64, 75, 131}[r.IntN(6)]
		var results []Node
		switch r.IntN(3) {
		case 0:
			results = []Node{r.g.Sum(rows, func(row Row) Node {
				body := r.grow(r.leaves(row, pool), 1+r.IntN(40))
				return body[len(body)-1].Add(r.pick(body))
			})}
		case 1:
			results = []Node{r.g.Sum(rows, func(row Row) Node {
				x, y := row.Data(r.column(rows)), row.Data(r.column(rows))
				residual := y.Sub(r.pick(pool)).Add(x.Sub(r.pick(pool)).Square().Mul(r.pick(pool).Tanh()))
				if r.IntN(2) == 0 {
					residual = residual.Add(x.Mul(r.pick(pool).Sin()).Exp().Mul(r.pick(pool)))
				}
				return residual.Square().Scale(0.1).Add(x.Mul(r.pick(pool)))
			})}
		case 2:
			results = r.g.Loop(rows, pool[:1+r.IntN(len(pool))], func(row Row, state []Node) []Node {
				body := r.grow(append(r.leaves(row, pool), state...), 1+r.IntN(40))
				next := make([]Node, len(state))
				for k := range next {
					// Damping keeps the recursion from being chaotic.
					next[k] = []Node{r.pick(state), r.pick(body).Tanh().Scale(0.1), r.pick(state).Scale(0.5).Add(body[len(body)-1].Tanh().Scale(0.1))}[r.IntN(3)]
				}
				return next
			})
		}
		for _, result := range results {
			pool = append(pool, result.Scale(1/float64(rows)).Tanh())
			total = total.Add(result.Scale(1 / float64(rows)))
		}
	}
	return total
}

func randomCase(seed uint64, points int) (Node, [][]float64) {
	r := generator{rand.New(rand.NewPCG(seed, 1)), NewGraph()}
	cost, xs := r.cost(), make([][]float64, points)
	for k := range xs {
		xs[k] = r.column(randomInputs)
	}
	return cost, xs
}

func matrix(rows, columns int) [][]float64 {
	m := make([][]float64, rows)
	for i := range m {
		m[i] = make([]float64, columns)
	}
	return m
}

func near(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want) <= tolerance*(1+math.Abs(want)) || math.IsNaN(got) && math.IsNaN(want)
}

func TestRandomGradientsMatchFiniteDifferences(t *testing.T) {
	for seed := range uint64(200) {
		cost, points := randomCase(seed, 1)
		p, err := Compile(randomInputs, cost)
		if err != nil {
			t.Fatal(err)
		}
		costs, grads := make([]float64, 1), matrix(1, randomInputs)
		p.NewMachine().Gradients(costs, grads, points)
		if want := plain([]Node{cost}, points[0])[0]; !near(costs[0], want, 1e-11) || math.IsNaN(want) {
			t.Errorf("seed %d: cost %v, want %v", seed, costs[0], want)
		}
		for i, got := range grads[0] {
			const step = 1e-7
			up, down := slices.Clone(points[0]), slices.Clone(points[0])
			up[i], down[i] = up[i]+step, down[i]-step
			if want := (plain([]Node{cost}, up)[0] - plain([]Node{cost}, down)[0]) / (2 * step); !near(got, want, 1e-5) {
				t.Errorf("seed %d: slope %d is %v, want %v", seed, i, got, want)
			}
		}
	}
}
