package neural

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// plainCost is a network's loss as one would write it without this package.
func plainCost(sizes []int, inputs, outputs [][]float64, loss func(z, y float64) float64) func([]float64) float64 {
	return func(weights []float64) (sum float64) {
		in, out := make([]float64, slices.Max(sizes)), make([]float64, slices.Max(sizes))
		for r, row := range inputs {
			copy(in, row)
			w := weights
			for l, units := range sizes[1:] {
				for j := range units {
					z := w[sizes[l]]
					for i, x := range in[:sizes[l]] {
						z += w[i] * x
					}
					if out[j], w = z, w[sizes[l]+1:]; l < len(sizes)-2 {
						out[j] = math.Tanh(z)
					}
				}
				in, out = out, in
			}
			for j, y := range outputs[r] {
				sum += loss(in[j], y)
			}
		}
		return sum
	}
}

func labelsOf(outputs [][]float64) (labels [][]float64) {
	for _, y := range outputs {
		labels = append(labels, []float64{max(math.Copysign(1, y[0]), 0), max(math.Copysign(1, y[1]), 0)})
	}
	return labels
}

var shapes = [][]int{{}, {3}, {4, 3}, {1, 5, 2}}

func TestCostMatchesPlainLoops(t *testing.T) {
	x, y := problems.RobotArm(23, 1)
	rng := rand.New(rand.NewPCG(1, 0))
	for _, hidden := range shapes {
		regression := must(NewPosterior(x, y, Options{Hidden: hidden, Unscaled: true, Noise: 0.1, Bound: 1}))
		labelling := must(NewPosterior(x, labelsOf(y), Options{Hidden: hidden, Unscaled: true, Task: Classification, Bound: 1}))
		for p, plain := range map[*Posterior]func([]float64) float64{
			regression: plainCost(regression.sizes, x, y, func(z, y float64) float64 { return (z - y) * (z - y) / 0.02 }),
			labelling: plainCost(labelling.sizes, x, labelsOf(y), func(z, y float64) float64 {
				return -distuv.Bernoulli{P: 1 / (1 + math.Exp(-z))}.LogProb(y)
			}),
		} {
			// One weight changes at a time, so most units come from the last call.
			cost, w := p.Problem().Cost, p.smallWeights(rng)
			for i := range w {
				w[i] = rng.Float64()
				if got, want := cost(w), plain(w); math.Abs(got/want-1) > 1e-12 {
					t.Errorf("%+v: cost %g, want %g", p.options, got, want)
				}
			}
		}
	}
}

func TestGradientAndAxisMatchCost(t *testing.T) {
	x, y := problems.RobotArm(23, 1)
	rng := rand.New(rand.NewPCG(1, 0))
	for _, hidden := range shapes {
		for _, o := range []Options{{}, {Noise: 0.3}, {Bound: 2}, {Task: Classification}} {
			o.Hidden = hidden
			p := must(NewPosterior(x, map[Task][][]float64{Regression: y, Classification: labelsOf(y)}[o.Task], o))
			problem, w := p.Problem(), p.smallWeights(rng)
			grad := make([]float64, len(w))
			problem.Gradient(grad, w)
			if want := fd.Gradient(nil, problem.Cost, w, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(grad, want, 1e-6) {
				t.Errorf("%+v: gradient %v, want %v", o, grad, want)
			}

			along, values := problem.NewAxis(), []float64{-2, 0, 0.3, 2}
			got, fresh := make([]float64, len(values)), make([]float64, len(values))
			for axis := range w {
				along(got, w, axis, values)
				if problem.NewAxis()(fresh, w, axis, values); !slices.Equal(got, fresh) {
					t.Errorf("%+v, weight %d: earlier calls changed the costs from %v to %v", o, axis, fresh, got)
				}
				for k, v := range values {
					if w[axis] = v; math.Abs(got[k]/problem.Cost(w)-1) > 1e-11 {
						t.Errorf("%+v, weight %d at %g: cost %g, want %g", o, axis, v, got[k], problem.Cost(w))
					}
				}
				w[axis] = rng.NormFloat64()
			}
		}
	}
}

func TestSpreadIntegratesOutItsWidth(t *testing.T) {
	s := spread{count: 5, guess: 0.7, trust: 3}
	prior := distuv.InverseGamma{Alpha: s.trust / 2, Beta: s.trust * s.guess * s.guess / 2}
	moment := func(sum, power float64) float64 {
		return quad.Fixed(func(u float64) float64 {
			variance := math.Exp(u)
			return prior.Prob(variance) * math.Pow(variance, 1+power-2.5) * math.Exp(-sum/(2*variance))
		}, -8, 12, 200, nil, 0)
	}
	if got, want := s.cost(9)-s.cost(1), math.Log(moment(1, 0)/moment(9, 0)); math.Abs(got-want) > 1e-9 {
		t.Errorf("cost rises by %g, want %g", got, want)
	}
	if got, want := s.deviation(9), math.Sqrt(moment(9, 1)/moment(9, 0)); math.Abs(got-want) > 1e-9 {
		t.Errorf("deviation %g, want %g", got, want)
	}
}

func TestBadInput(t *testing.T) {
	two := [][]float64{{0}, {1}}
	for want, c := range map[string]struct {
		x, y    [][]float64
		options Options
	}{
		"no data":              {nil, nil, Options{}},
		"2 rows of inputs":     {two, two[:1], Options{}},
		"inputs[1] has 2":      {[][]float64{{0}, {1, 2}}, two, Options{}},
		"outputs[1][0] is NaN": {two, [][]float64{{0}, {math.NaN()}}, Options{}},
		"outputs[0][0] is -1":  {two, [][]float64{{-1}, {1}}, Options{Task: Classification}},
		"overflow":             {[][]float64{{0}, {1e200}}, two, Options{Unscaled: true}},
		"Options.Hidden[1]":    {two, two, Options{Hidden: []int{2, 0}}},
		"Options.Noise is -1":  {two, two, Options{Noise: -1}},
		"Options.Noise has":    {two, two, Options{Noise: 1, Task: Classification}},
		"Options.Task":         {two, two, Options{Task: 2}},
		"limit is 100000":      {two, two, Options{Hidden: []int{1000, 1000}}},
		"lower Options.Draws":  {two, two, Options{Hidden: []int{1000}, Draws: 100_000}},
	} {
		if _, err := Fit(t.Context(), c.x, c.y, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

// BenchmarkArmSweep times one sweep of the paper's robot arm experiment.
func BenchmarkArmSweep(b *testing.B) {
	x, y := problems.RobotArm(200, 1)
	// This noise makes the cost the mean, over cases, of the squared error.
	p := must(NewPosterior(x, y, Options{Unscaled: true, Bound: 1, Noise: 10}))
	fast := p.Problem()
	plain := plainCost(p.sizes, x, y, func(z, y float64) float64 { return (z - y) * (z - y) / 200 })
	for _, c := range []struct {
		name    string
		problem sfpl.Problem
		method  sfpl.Method
	}{
		{"grid", fast, sfpl.Grid},
		{"collocation-plain-cost", sfpl.Problem{Cost: plain, Bounds: fast.Bounds}, sfpl.Collocation},
		{"collocation-vector-gradient", fast, sfpl.Collocation},
	} {
		b.Run(c.name, func(b *testing.B) {
			must(sfpl.Learn(b.Context(), c.problem, sfpl.Options{Method: c.method, D: 0.00125, Nodes: 300, Draws: b.N, Chains: 1, Workers: 1}))
		})
	}
}
