package figure

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
	"github.com/darwinlab/darwinlab/sfpl"
)

// learned has a narrow peak, a density against a wall, a fixed parameter,
// two plain ones and a correlated pair.
var learned = sync.OnceValues(func() (*sfpl.Result, error) {
	wide := sfpl.Interval{Min: -10, Max: 10}
	return sfpl.Learn(context.Background(), sfpl.Problem{
		Names:  []string{"narrow", "wall", "fixed", "c", "d", "a", "b"},
		Bounds: []sfpl.Interval{{Min: 0, Max: 10}, {Min: 0, Max: 10}, {Min: 1, Max: 1}, wide, wide, wide, wide},
		Cost: func(x []float64) float64 {
			return x[1] + math.Pow(floats.Norm([]float64{(x[0] - 3.7) / 1e-4, x[3], x[4], x[5], 4 * (x[6] - x[5])}, 2), 2)/2
		},
	}, sfpl.Options{Seed: 1, MaxEvaluations: 100_000})
})

func must[T any](t *testing.T, compute func() (T, error)) T {
	t.Helper()
	v, err := compute()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestMarginalsResolveANarrowPeak(t *testing.T) {
	res := must(t, learned)
	f := Marginals(res)
	if len(f.Plots) != 6 {
		t.Fatalf("got %d panels, want the 6 free parameters", len(f.Plots))
	}
	p := f.Plots[0]
	if p.X.Min > 3.7-2.5e-4 || p.X.Max < 3.7+2.5e-4 || p.X.Max-p.X.Min > 1e-3 {
		t.Errorf("the axis is [%.5f, %.5f], want 3.7 with 2.5 to 5 sd on each side", p.X.Min, p.X.Max)
	}
	curves := drawn(p, Blue)
	curve := curves[len(curves)-1]
	if len(curve.x) < 100 {
		t.Errorf("the peak has only %d points", len(curve.x))
	}
	for i := 1; i < len(curve.x)-1; i++ {
		if want := res.Marginals[0].Prob(curve.x[i]); math.Abs(curve.y[i]-want) > 1 {
			t.Fatalf("the curve at %.6f is %g, want %g", curve.x[i], curve.y[i], want)
		}
	}
	if wall := f.Plots[1]; wall.X.Scale != (ruler.Scale{}) || wall.X.Min > 0 {
		t.Errorf("an exponential density has scale %v from %g, want a linear one that shows 0", wall.X.Scale, wall.X.Min)
	}
	wantError(t, Marginals(res, "fixed"), "choose from narrow, wall, c")
}

func TestSkewedMarginalsGetALogAxis(t *testing.T) {
	law := distuv.LogNormal{Sigma: 3}
	draws := apply(func(i float64) float64 { return law.Quantile(math.Mod(i*math.Phi, 1)) }, counting(20_000))
	m := must(t, func() (sfpl.Marginal, error) { return sfpl.NewMarginal(draws, sfpl.Interval{Min: 0, Max: 1e9}) })
	res := &sfpl.Result{Names: []string{"x"}, Marginals: []sfpl.Marginal{m}, Diagnostics: make([]sfpl.Diagnostic, 1)}
	for name, f := range map[string]*Figure{
		"Marginals": Marginals(res),
		"smoothed":  Plot(Axes{LogX: true}, smoothed("", draws, ruler.Scale{Log: true})),
	} {
		curves := drawn(f.Plots[0], Blue)
		curve := curves[len(curves)-1]
		if decades := math.Log10(f.Plots[0].X.Max / f.Plots[0].X.Min); !(6 < decades && decades < 11) {
			t.Errorf("%s: the axis spans %.1f decades", name, decades)
		}
		for i, x := range curve.x {
			if want := x * law.Prob(x); math.Abs(curve.y[i]-want) > 0.015 {
				t.Fatalf("%s: the density of ln x at %g is %.3f, want %.3f", name, x, curve.y[i], want)
			}
		}
	}
}

func TestSmoothedDensitiesShowOnlyRealModes(t *testing.T) {
	modes := func(draws []float64) (count int) {
		y := smoothed("", draws, ruler.Scale{}).y
		// A mode rises and falls by a twentieth of the peak.
		step, extreme, rising := slices.Max(y)/20, 0.0, true
		for _, v := range y {
			switch {
			case rising == (v > extreme):
				extreme = v
			case math.Abs(v-extreme) > step:
				if rising {
					count++
				}
				extreme, rising = v, !rising
			}
		}
		return count
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		one := apply(func(float64) float64 { return random.NormFloat64() }, counting(2000))
		two := apply(func(v float64) float64 { return v + 4*float64(random.IntN(2)) }, one)
		if got := []int{modes(one), modes(two)}; got[0] != 1 || got[1] != 2 {
			t.Errorf("got %v modes, want 1 and 2", got)
		}
	}
}

func TestBulkDropsThinTailsButKeepsSmallModes(t *testing.T) {
	cauchy := bulk(ruler.Scale{}, distuv.StudentsT{Sigma: 1, Nu: 1}.Quantile)
	if cauchy[0] > -5 || cauchy[1] > 20 {
		t.Errorf("a Cauchy density is shown on %.3g, want about ±15", cauchy)
	}
	twoModes := bulkOf(ruler.Scale{}, slices.Concat(normalScores(9700, 0, 1), normalScores(300, 50, 1)))
	if twoModes[0] > -2.5 || twoModes[1] < 50 {
		t.Errorf("a mode of 3%% at 50 is not shown on %.3g", twoModes)
	}
}

func TestTracesShowEachChain(t *testing.T) {
	res := must(t, learned)
	p := Traces(res, "a").Plots[0]
	for k, chain := range res.Trace(5) {
		line := drawn(p, nthColour(k))[0]
		wantClose(t, "draws", line.y, apply(func(draw float64) float64 { return chain[int(math.Round(draw))-1] }, line.x))
		if last := line.x[len(line.x)-1]; len(line.x) > traceDraws || last < 0.99*float64(len(chain)) {
			t.Errorf("chain %d has %d points, up to draw %g of %d", k, len(line.x), last, len(chain))
		}
	}
}

func TestOneWildDrawDoesNotFlattenATrace(t *testing.T) {
	ends := traceRange(ruler.Scale{}, [][]float64{normalScores(1000, 0, 1), append(normalScores(999, 0, 1), 1e9)})
	if ends[0] > -3 || ends[1] < 3 || ends[1] > 10 {
		t.Errorf("the axis is %.3g", ends)
	}
}

func TestPairsKeepTheCorrelatedParameters(t *testing.T) {
	f := Pairs(must(t, learned))
	wantTexts(t, f, "The 5 most correlated of 6 parameters")
	p := f.Plots[4*5+3]
	x, y := dots(p, Blue)
	if r := stat.Correlation(x, y, nil); p.X.Label.Text != "a" || f.Plots[4*5].Y.Label.Text != "b" || !(r > 0.9) {
		t.Errorf("the last pair is of %s, with correlation %.2f; want a and b, with 0.97", p.X.Label.Text, r)
	}
	if f.Plots[1] != nil {
		t.Error("there is a panel above the diagonal")
	}
}

func TestConvergenceEndsAtTheDiagnostics(t *testing.T) {
	res := must(t, learned)
	least := math.Inf(1)
	for _, i := range []int{0, 1, 3, 4, 5, 6} {
		least = min(least, sfpl.Diagnose(res.Trace(i)).ESSBulk)
	}
	line := drawn(Convergence(res).Plots[1], Blue)[0]
	wantClose(t, "the ESS at full length", []float64{line.y[floats.MaxIdx(line.x)]}, []float64{least})

	swept := &sfpl.Result{History: []sfpl.Sweep{{Average: 1, Spread: 5}, {Average: 2, Spread: 4}}}
	f := Convergence(swept, swept)
	wantClose(t, "av and s of run 2", slices.Concat(drawn(f.Plots[0], Red)[0].y, drawn(f.Plots[1], Red)[0].y), []float64{1, 2, 5, 4})
}
