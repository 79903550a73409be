package hamiltonian

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// target is a cost with some quantities whose law is uniform on [0, 1].
type target struct {
	size     int
	cost     func(grad, x []float64) float64
	uniforms func(x []float64) []float64
}

func (t target) gradients(workers int) []Gradient {
	return slices.Repeat([]Gradient{func(costs []float64, grads, points [][]float64) {
		for k, x := range points {
			costs[k] = t.cost(grads[k], x)
		}
	}}, workers)
}

func (t target) starts(chains int) [][]float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	starts := make([][]float64, chains)
	for k := range starts {
		for range t.size {
			starts[k] = append(starts[k], 2*rng.Float64()-1)
		}
	}
	return starts
}

var normalCDF = distuv.UnitNormal.CDF

// spiked is a normal whose scales run from 1/span to span. In those units its
// variance is spike along the diagonal, and 1 across it.
func spiked(n int, span, spike float64) target {
	scales := floats.LogSpan(make([]float64, n), 1/span, span)
	mean := func(x []float64) (m float64) {
		for i, v := range x {
			m += v / scales[i]
		}
		return m / float64(n)
	}
	return target{n, func(grad, x []float64) (cost float64) {
		pull := (1/spike - 1) * mean(x)
		for i, v := range x {
			grad[i] = (v/scales[i] + pull) / scales[i]
			cost += v * grad[i] / 2
		}
		return cost
	}, func(x []float64) []float64 {
		return []float64{normalCDF(mean(x) * math.Sqrt(float64(n)/spike)), normalCDF((x[0]/scales[0] - x[n-1]/scales[n-1]) / math.Sqrt2)}
	}}
}

// logGamma is the log of a gamma variable: skewed, with one steep side.
var logGamma = target{1, func(grad, x []float64) float64 {
	grad[0] = math.Exp(x[0]) - 2
	return math.Exp(x[0]) - 2*x[0]
}, func(x []float64) []float64 { return []float64{distuv.Gamma{Alpha: 2, Beta: 1}.CDF(math.Exp(x[0]))} }}

var banana = target{2, func(grad, x []float64) float64 {
	r := x[1] - x[0]*x[0]/2
	grad[0], grad[1] = x[0]-r*x[0], r
	return (x[0]*x[0] + r*r) / 2
}, func(x []float64) []float64 { return []float64{normalCDF(x[0]), normalCDF(x[1] - x[0]*x[0]/2)} }}

// hierarchy has effects z that are standard normal a priori, each measured once
// as y = e^v·z with a unit error. Its first parameter is v, with a flat prior.
func hierarchy(effects int) target {
	y := make([]float64, effects)
	for i := range y {
		y[i] = math.Sqrt2 * distuv.UnitNormal.Quantile((float64(i)+0.5)/float64(effects))
	}
	// Given v the y are normal, so its marginal needs only a sum over a grid.
	grid := floats.Span(make([]float64, 4001), -1, 1)
	cdf := make([]float64, len(grid))
	for k, v := range grid {
		variance := 1 + math.Exp(2*v)
		cdf[k] = math.Exp(-float64(effects)/2*math.Log(variance/2) - floats.Dot(y, y)*(1/variance-0.5)/2)
	}
	floats.CumSum(cdf, cdf)
	return target{effects + 1, func(grad, x []float64) (cost float64) {
		scale := math.Exp(x[0])
		grad[0] = 0
		for i, z := range x[1:] {
			miss := scale*z - y[i]
			cost, grad[0], grad[i+1] = cost+(z*z+miss*miss)/2, grad[0]+miss*scale*z, z+miss*scale
		}
		return cost
	}, func(x []float64) []float64 {
		k, _ := slices.BinarySearch(grid, x[0])
		scale := math.Exp(x[0])
		precision := 1 + scale*scale
		return []float64{cdf[min(k, len(cdf)-1)] / cdf[len(cdf)-1], normalCDF((x[1] - scale*y[0]/precision) * math.Sqrt(precision))}
	}}
}

// twice has two independent copies of a target. A Funnel can serve only one.
func twice(t target) target {
	n := t.size
	return target{2 * n, func(grad, x []float64) float64 { return t.cost(grad[:n], x[:n]) + t.cost(grad[n:], x[n:]) },
		func(x []float64) []float64 { return append(t.uniforms(x[:n]), t.uniforms(x[n:])...) }}
}

// funnel is Neal's, with a skewed neck: e^v is a gamma variable, and the precision
// of the other parameters, whose mean is v.
func funnel(others int) target {
	const shape = 4
	return target{others + 1, func(grad, x []float64) float64 {
		precision, power := math.Exp(x[0]), shape+float64(others)/2
		cost := precision - power*x[0]
		grad[0] = precision - power
		for i, y := range x[1:] {
			grad[i+1] = precision * (y - x[0])
			cost, grad[0] = cost+grad[i+1]*(y-x[0])/2, grad[0]+grad[i+1]*((y-x[0])/2-1)
		}
		return cost
	}, func(x []float64) []float64 {
		return []float64{distuv.Gamma{Alpha: shape, Beta: 1}.CDF(math.Exp(x[0])), normalCDF((x[1] - x[0]) * math.Exp(x[0]/2))}
	}}
}

// walled is a normal that has the given cost above 1.
func walled(beyond float64) target {
	return target{1, func(grad, x []float64) float64 {
		if grad[0] = x[0]; x[0] > 1 {
			return beyond
		}
		return x[0] * x[0] / 2
	}, func(x []float64) []float64 { return []float64{normalCDF(x[0]) / normalCDF(1)} }}
}

// nearWall has such a wall in each of six coordinates, so paths often end there.
var nearWall = target{6, func(grad, x []float64) float64 {
	copy(grad, x)
	if floats.Max(x) > 1 {
		return math.Inf(1)
	}
	return floats.Dot(x, x) / 2
}, nil}

func TestClosedForms(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const chains = 16
	for _, c := range []struct {
		name string
		target
		draws     int
		kind      string
		leapfrogs float64 // the most for each draw
	}{
		{"scales", spiked(10, 1e4, 1), 2000, "diagonal", 2.5},
		{"ridge", spiked(10, 100, 1e8), 2000, "dense", 2.5},
		{"slab", spiked(20, 100, 1e-6), 2000, "dense", 2.5},
		{"ridge of 100", spiked(100, 10, 1e3), 300, "low-rank", 2.5},
		{"ridge of 1,000", spiked(1000, 10, 1e3), 100, "low-rank", 6},
		{"hierarchy", hierarchy(1000), 500, "", 4},
		{"two hierarchies", twice(hierarchy(500)), 500, "", 16},
		{"funnel", funnel(9), 2000, "", 4},
		{"log gamma", logGamma, 20000, "diagonal", 5},
		{"banana", banana, 5000, "", 12},
		{"wall", walled(math.Inf(1)), 5000, "diagonal", 12},
		{"ruled out", walled(math.NaN()), 5000, "diagonal", 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := New(c.starts(chains), Options{Seed: 1})
			// Each chain's means of the first two Legendre polynomials, which should be 0.
			means := mat.NewDense(chains, 2*len(c.uniforms(c.starts(1)[0])), nil)
			err := s.Draw(t.Context(), c.gradients(1), c.draws, func(k int, x []float64, _ float64) {
				for j, u := range c.uniforms(x) {
					means.RawRowView(k)[2*j] += (2*u - 1) * math.Sqrt(3) / float64(c.draws)
					means.RawRowView(k)[2*j+1] += (6*u*u - 6*u + 1) * math.Sqrt(5) / float64(c.draws)
				}
			})
			if err != nil {
				t.Fatal(err)
			}
			for j := range means.RawMatrix().Cols {
				mean, deviation := stat.MeanStdDev(mat.Col(nil, j, means), nil)
				// The chains are independent, so this is Student's t with 15 degrees of freedom.
				if math.Abs(mean) > 4*deviation/math.Sqrt(chains) {
					t.Errorf("statistic %d has mean %.4f ± %.4f, want 0", j, mean, deviation/math.Sqrt(chains))
				}
				if efficiency := 1 / (deviation * deviation * float64(c.draws)); efficiency < 0.05 {
					t.Errorf("statistic %d has %.3f effective draws for each draw", j, efficiency)
				}
			}
			stats := s.Stats()
			leapfrogs := float64(stats.Leapfrogs) / float64(stats.Draws)
			t.Logf("%s metric, step %.2f, %.1f leapfrogs a draw, %+v", s.Metric.Kind(), s.Step, leapfrogs, stats)
			if c.kind != "" && s.Metric.Kind() != c.kind || leapfrogs > c.leapfrogs {
				t.Errorf("want a %s metric and at most %g leapfrogs a draw", c.kind, c.leapfrogs)
			}
			if c.size > 2 && !s.QuarterTurns || c.name == "wall" && s.QuarterTurns {
				t.Errorf("QuarterTurns is %t", s.QuarterTurns)
			}
			// A normal has nowhere to diverge, and a wall must be reported unless the target rules it out.
			if (c.size > 2 || c.name == "ruled out") && stats.Divergences > 0 || c.name == "wall" && stats.Divergences == 0 {
				t.Errorf("%d divergences", stats.Divergences)
			}
		})
	}
}

// Neal's funnel is too narrow in its neck for the step that suits the rest.
func TestRetriesEnterANeckExactly(t *testing.T) {
	const chains, draws, sd, neck = 32, 8000, 0.8, 0.05
	neal := target{2, func(grad, x []float64) float64 {
		precision := math.Exp(-2 * x[0])
		grad[0], grad[1] = x[0]/(sd*sd)+1-x[1]*x[1]*precision, x[1]*precision
		return x[0]*x[0]/(2*sd*sd) + x[0] + x[1]*grad[1]/2
	}, nil}
	s, shares := New(neal.starts(chains), Options{Seed: 1, Diagonal: true}), make([]float64, chains)
	if err := s.Draw(t.Context(), neal.gradients(1), draws, func(k int, x []float64, _ float64) {
		if normalCDF(x[0]/sd) < neck {
			shares[k] += 1.0 / draws
		}
	}); err != nil {
		t.Fatal(err)
	}
	mean, deviation := stat.MeanStdDev(shares, nil)
	if se := deviation / math.Sqrt(chains); math.Abs(mean-neck) > 3.5*se || se > neck/20 {
		t.Errorf("the neck holds %.4f ± %.4f, want %g", mean, se, neck)
	}
	if stats := s.Stats(); stats.Divergences > stats.Draws/1000 {
		t.Errorf("%d of %d draws diverged", stats.Divergences, stats.Draws)
	}
}

func TestAGradientThatIsNaNFreezesNoChain(t *testing.T) {
	const chains, draws = 8, 2000
	cut := spiked(3, 1, 50)
	whole := cut.cost
	cut.cost = func(grad, x []float64) float64 {
		if cost := whole(grad, x); x[0] < 11 {
			return cost
		}
		floats.AddConst(math.NaN(), grad)
		return math.NaN()
	}
	s, moves, last := New(cut.starts(chains), Options{Seed: 1}), make([]float64, chains), make([]float64, chains)
	err := s.Draw(t.Context(), cut.gradients(1), draws, func(k int, x []float64, _ float64) {
		if x[0] != last[k] {
			moves[k], last[k] = moves[k]+1, x[0]
		}
	})
	if err != nil || floats.Min(moves) < draws/4 || s.Metric.Kind() != "dense" {
		t.Errorf("under a %s metric the chains moved %v times, with the error %v", s.Metric.Kind(), moves, err)
	}
}

func TestPathsAreSaturatedWhereNUTSIs(t *testing.T) {
	normal := spiked(6, 1, 1)
	s := New(normal.starts(4), Options{Seed: 1})
	for k, deep := range []bool{true, false} {
		before := s.Stats().Saturated
		if err := s.Draw(t.Context(), normal.gradients(1), 500*(k+1), func(int, []float64, float64) {}); err != nil {
			t.Fatal(err)
		}
		if share := float64(s.Stats().Saturated-before) / 2000; deep != (share == 0) || !deep && share < 0.8 {
			t.Errorf("with a depth of %d, %.2f of the draws are saturated", s.Options.MaxDepth, share)
		}
		s.Step, s.Options.MaxDepth = 0.01, 4
	}
}

func TestWorkersCancellingAndGobChangeNothing(t *testing.T) {
	t.Run("NUTS", func(t *testing.T) { checkSameDraws(t, nearWall, false) })
	t.Run("quarter turns", func(t *testing.T) { checkSameDraws(t, spiked(6, 10, 50), true) })
	t.Run("a funnel", func(t *testing.T) { checkSameDraws(t, funnel(5), true) })
	t.Run("several turns a draw", func(t *testing.T) { checkSameDraws(t, twice(hierarchy(2*manyParameters)), true) })
}

func checkSameDraws(t *testing.T, problem target, quarterTurns bool) {
	const chains, total = 11, 30
	run := func(workers, patience int) ([][]float64, Stats) {
		s, draws := New(problem.starts(chains), Options{Seed: 3, WarmUp: 30}), make([][]float64, chains)
		for {
			ctx, cancel := context.WithCancel(t.Context())
			gradients, calls := problem.gradients(workers), 0
			inner := gradients[0]
			gradients[0] = func(costs []float64, grads, points [][]float64) {
				if calls++; calls == patience {
					cancel()
				}
				inner(costs, grads, points)
			}
			err := s.Draw(ctx, gradients, total, func(k int, x []float64, _ float64) { draws[k] = append(draws[k], x...) })
			cancel()
			if err == nil {
				if !s.Valid(problem.size) || s.Valid(problem.size+1) {
					t.Error("want a sampler that is valid for its own size alone")
				}
				if s.QuarterTurns != quarterTurns || (s.Turns > 1) != (problem.size > manyParameters) {
					t.Errorf("QuarterTurns is %t and Turns %d", s.QuarterTurns, s.Turns)
				}
				return draws, s.Stats()
			}
			var saved bytes.Buffer
			loaded := new(Sampler)
			if err := errors.Join(gob.NewEncoder(&saved).Encode(s), gob.NewDecoder(&saved).Decode(loaded)); err != nil {
				t.Fatal(err)
			}
			s = loaded
		}
	}
	want, wantStats := run(1, 0)
	if len(want[0]) != total*problem.size {
		t.Fatalf("got %d values, want %d", len(want[0]), total*problem.size)
	}
	for _, c := range [][2]int{{3, 0}, {20, 0}, {1, 150}, {2, 131}} {
		if got, stats := run(c[0], c[1]); !reflect.DeepEqual(got, want) || stats != wantStats {
			t.Errorf("%d workers, cancelled every %d calls: the run differs", c[0], c[1])
		}
	}
}

func TestMetricOfWhitens(t *testing.T) {
	for n, kind := range map[int]string{3: "dense", 50: "low-rank"} {
		covariance := mat.NewSymDense(n, nil)
		for i := range n {
			for j := range i + 1 {
				covariance.SetSym(i, j, 0.3*float64((i+1)*(j+1)))
			}
			covariance.SetSym(i, i, float64((i+1)*(i+1)))
		}
		m := MetricOf(covariance)
		colour, whiten, logDet := m.Normal(n)
		factor := mat.NewDense(n, n, nil)
		for i := range n {
			row := factor.RawRowView(i)
			row[i] = 1
			colour([][]float64{row})
			back := slices.Clone(row)
			if whiten([][]float64{back}); math.Abs(back[i]-1) > 1e-9 || math.Abs(floats.Norm(back, 1)-1) > 1e-9 {
				t.Fatalf("%d parameters: axis %d comes back as %v", n, i, back)
			}
		}
		var got mat.Dense
		got.Mul(factor.T(), factor)
		want, _ := mat.LogDet(covariance)
		if m.Kind() != kind || !mat.EqualApprox(&got, covariance, 1e-9) || math.Abs(2*logDet-want) > 1e-9 {
			t.Errorf("%d parameters: a %s metric of log determinant %g, want %g, misses the covariance", n, m.Kind(), logDet, want/2)
		}
	}
}

func TestLeapfrogTurnsANormalExactly(t *testing.T) {
	const centre, z0, p0 = 3.0, 3.7, -1.1
	for _, angle := range []float64{0.01, 0.6, longestStep, -1} {
		step := newLeapfrog(math.Abs(angle)).times(math.Copysign(1, angle))
		p := p0 - step.kick*(z0-centre)
		z := z0 + step.drift*p
		p -= step.kick * (z - centre)
		sin, cos := math.Sincos(angle)
		if want := []float64{centre + (z0-centre)*cos + p0*sin, p0*cos - (z0-centre)*sin}; !floats.EqualApprox([]float64{z, p}, want, 1e-14) {
			t.Errorf("a step of %g ends at %g, %g, want %v", angle, z, p, want)
		}
	}
}

func TestImpossibleStart(t *testing.T) {
	if err := New([][]float64{{0}, {2}}, Options{}).Tune(t.Context(), walled(math.NaN()).gradients(1)); !errors.Is(err, ErrStart) {
		t.Errorf("got %v, want ErrStart", err)
	}
}

// BenchmarkLeapfrog times the sampler's own work, on a cost that takes little.
func BenchmarkLeapfrog(b *testing.B) {
	for _, n := range []int{3, 10, 26, 100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			problem := spiked(n, 1, 100)
			s, gradients := New(problem.starts(Lanes), Options{}), problem.gradients(1)
			ignore := func(int, []float64, float64) {}
			if err := s.Draw(b.Context(), gradients, 0, ignore); err != nil {
				b.Fatal(err)
			}
			b.ResetTimer()
			if err := s.Draw(b.Context(), gradients, b.N, ignore); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(s.Stats().Leapfrogs), "ns/leapfrog")
		})
	}
}
