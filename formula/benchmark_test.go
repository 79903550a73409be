package formula_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// typical lists one model of each kind. Random effects have a group for every ten rows.
var typical = []struct{ name, source string }{
	{"regression", `-sum(normal_lpdf(y, a + b*x, s))`},
	{"logistic", `-sum(bernoulli_logit_lpmf(y > 1, a + b*x))`},
	{"mixture", `-sum(logaddexp(log(w) + normal_lpdf(y, a, s), log(1-w) + normal_lpdf(y, b, s)))`},
	{"effects", `-sum(normal_lpdf(u, 0, 1)) - sum(poisson_log_lpmf(k, a + b*x + s*u[group]))`},
	{"recursion", `
		mean, variance, cost := a, 1.0, 0.0
		for _, v := range y {
			total := variance + s*s
			cost += (log(total) + pow(v-mean, 2)/total) / 2
			mean = a + w*(mean + variance/total*(v-mean) - a)
			variance = w*w*variance*s*s/total + b*b
		}
		return cost`},
}

// batch is the number of points that sfpl's chains ask for at once.
const batch = 8

// workload is a typical model's input, and room for a batch of its results.
type workload struct {
	source        string
	parameters    []formula.Parameter
	data          formula.Data
	costs         []float64
	grads, points [][]float64
}

func newWorkload(name, source string, rows int) workload {
	d := newFixture(rows)
	w := workload{source: source, data: formula.Data{"x": d.x, "y": d.y, "k": d.k, "group": d.group}, costs: make([]float64, batch)}
	w.parameters = []formula.Parameter{{Name: "a", Max: 1}, {Name: "b", Max: 1}, {Name: "s", Max: 1}, {Name: "w", Max: 1}}
	size := len(w.parameters)
	if name == "effects" {
		w.parameters, size = append(w.parameters, formula.Parameter{Name: "u", Len: rows / 10, Max: 1}), size+rows/10
		for i := range d.group {
			d.group[i] = i / 10
		}
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range batch {
		x := make([]float64, size)
		for i := range x {
			x[i] = 0.2 + 0.6*rng.Float64()
		}
		w.grads, w.points = append(w.grads, make([]float64, size)), append(w.points, x)
	}
	return w
}

// compile also takes a first batch of costs and gradients, which makes the machine code.
func (w workload) compile(tb testing.TB) sfpl.Problem {
	problem, err := formula.Compile(w.source, w.parameters, w.data)
	if err != nil {
		tb.Fatal(err)
	}
	problem.NewBatch()(w.costs, w.points)
	problem.NewGradientBatch()(w.costs, w.grads, w.points)
	return problem
}

func BenchmarkCompile(b *testing.B) {
	for _, m := range typical {
		for _, rows := range []int{1000, 100_000} {
			b.Run(fmt.Sprint(m.name, "/", rows), func(b *testing.B) {
				w := newWorkload(m.name, m.source, rows)
				b.ReportAllocs()
				for b.Loop() {
					w.compile(b)
				}
			})
		}
	}
}

func BenchmarkGradient(b *testing.B) {
	for _, m := range typical {
		b.Run(m.name, func(b *testing.B) {
			w := newWorkload(m.name, m.source, 1000)
			gradients := w.compile(b).NewGradientBatch()
			for b.Loop() {
				gradients(w.costs, w.grads, w.points)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch), "ns/point")
		})
	}
}

func TestMemoryGrowsNoFasterThanTheData(t *testing.T) {
	allocated := func(w workload) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		w.compile(t)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	// Slices and maps grow in steps, so their sizes may be up to twice what is needed.
	const rows, factor, slack = 2000, 16, 2
	for _, m := range typical {
		small, large := allocated(newWorkload(m.name, m.source, rows)), allocated(newWorkload(m.name, m.source, factor*rows))
		if large > slack*factor*small {
			t.Errorf("%s: %d times the rows take %.1f times the memory", m.name, factor, large/small)
		}
	}
}

func TestEvaluatingAllocatesNothing(t *testing.T) {
	for _, m := range typical {
		w := newWorkload(m.name, m.source, 200)
		gradients := w.compile(t).NewGradientBatch()
		if n := testing.AllocsPerRun(3, func() { gradients(w.costs, w.grads, w.points) }); n != 0 {
			t.Errorf("%s: %v allocations for each batch", m.name, n)
		}
	}
}
