package expr

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/internal/simd"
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
		rows := []int{1, 2, 7, 64, 75, 131, 259}[r.IntN(7)]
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

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	})
}

// checkBackends compares each back end with the plain evaluator, and demands the
// same bits from all of them, in batches of every size.
func checkBackends(t *testing.T, name string, cost Node, points [][]float64) {
	t.Helper()
	inputs := len(points[0])
	oracle := append([]Node{cost}, cost.g.gradient(cost, inputs)...)
	var first [][]float64
	for _, backend := range simd.Backends() {
		p, err := CompileFor(backend, inputs, cost)
		if err != nil {
			t.Fatal(err)
		}
		m := p.NewMachine()
		checkLines(t, fmt.Sprint(name, ", ", backend), m, points)
		for _, n := range []int{len(points), 8, 3, 1} {
			costs, alone, grads := make([]float64, n), make([]float64, n), matrix(n, inputs)
			m.Gradients(costs, grads, points[len(points)-n:])
			m.Costs(alone, points[len(points)-n:])
			if !sameBits(costs, alone) {
				t.Errorf("%s, %v: costs are %v with the gradient and %v without", name, backend, costs, alone)
			}
			for k := range n {
				got := append([]float64{costs[k]}, grads[k]...)
				if len(first) < len(points) {
					first = append(first, got)
				}
				if want := first[len(points)-n+k]; !sameBits(got, want) {
					t.Errorf("%s, %v, point %d of %d: got %v, but at first %v", name, backend, k, n, got, want)
				}
			}
		}
	}
	for _, k := range []int{0, len(points) - 1} {
		if want := plain(oracle, points[k]); !slices.EqualFunc(first[k], want, func(a, b float64) bool { return near(a, b, 1e-10) }) {
			t.Errorf("%s: got %v, want %v", name, first[k], want)
		}
	}
}

// checkLines demands that Along gives the bits that Costs does.
func checkLines(t *testing.T, name string, m *Machine, points [][]float64) {
	t.Helper()
	for axis := range points[0] {
		var values, want []float64
		for _, other := range points {
			x, cost := slices.Clone(points[0]), []float64{0}
			x[axis] = other[axis]
			m.Costs(cost, [][]float64{x})
			values, want = append(values, x[axis]), append(want, cost[0])
		}
		got := make([]float64, len(values))
		if m.Along(got, points[0], axis, values); !sameBits(got, want) {
			t.Errorf("%s, along axis %d: got %v, want %v", name, axis, got, want)
		}
	}
}

func TestBackendsAgreeOnRandomGraphs(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	t.Log("back ends:", simd.Backends())
	for seed := range uint64(100) {
		cost, points := randomCase(seed, 19)
		checkBackends(t, fmt.Sprint("seed ", seed), cost, points)
	}
}

// Rows are taken in tiles and blocks, so each remainder needs a test.
func TestBackendsAgreeOnEveryRemainderOfRows(t *testing.T) {
	const inputs = 7
	for rows := leastTiled - 1; rows < 15*simd.TileLanes; rows += 7 {
		r := generator{rand.New(rand.NewPCG(uint64(rows), 2)), NewGraph()}
		var vector []Node
		for i := range inputs {
			vector = append(vector, r.g.Input(i))
		}
		design := r.g.Sum(rows, func(row Row) Node {
			logit := r.g.Const(0)
			for _, slope := range vector {
				logit = logit.Add(slope.Mul(row.Data(r.column(rows))))
			}
			return logit.Softplus()
		})
		index := make([]int, rows)
		for i := range index {
			index[i] = r.IntN(3)
		}
		effects := r.g.Sum(rows, func(row Row) Node { return row.Gather(vector, index).Mul(row.Data(r.column(rows))).Sin() })
		points := make([][]float64, 19)
		for k := range points {
			points[k] = r.column(inputs)
		}
		checkBackends(t, fmt.Sprint(rows, " rows"), design.Add(effects), points)
	}
}

// The longer a loop, the less of it is kept for the gradient.
func TestLongLoopsHaveTheSameGradient(t *testing.T) {
	const states, costly, cheap = 1, 8, 16
	for _, rows := range []int{100, cachedTape/(states+costly+cheap) + 1, cachedTape/(states+costly) + 1} {
		g := NewGraph()
		cost := g.Loop(rows, []Node{g.Input(0)}, func(_ Row, state []Node) []Node {
			for range costly {
				state[0] = state[0].Mul(g.Input(1)).Add(g.Input(0)).Sqrt()
			}
			return state
		})[0]
		p, err := Compile(2, cost)
		if err != nil {
			t.Fatal(err)
		}
		// The loop settles where x² = bx + a, which for a = 3 and b = 2 is at 3.
		costs, grads := []float64{0}, matrix(1, 2)
		p.NewMachine().Gradients(costs, grads, [][]float64{{3, 2}})
		if !near(costs[0], 3, 1e-14) || !near(grads[0][0], 0.25, 1e-14) || !near(grads[0][1], 0.75, 1e-14) {
			t.Errorf("%d rows: cost %v and gradient %v, want 3 and [0.25 0.75]", rows, costs[0], grads[0])
		}
	}
}
