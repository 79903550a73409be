package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var functions = []struct {
	name   string
	vector func(dst, x []float64)
	twin   function
}{{"Exp", Exp, exponential}, {"Log", Log, logarithm}, {"Tanh", Tanh, hyperbolicTangent}}

// arguments covers every binade, the edges of each function and special values.
func arguments() []float64 {
	x := []float64{
		0, math.Inf(1), math.NaN(), math.MaxFloat64, math.SmallestNonzeroFloat64, 0x1p-1022,
		1, math.Nextafter(1, 0), math.Nextafter(1, 2), math.Sqrt2, math.Sqrt2 / 2, math.Ln2 / 2,
		19, 20, 21, 708, 709.4, 709.8, 710, 745, 745.2, 746, 1e4,
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		x = append(x, math.Float64frombits(rng.Uint64()), 709*rng.Float64(), 710+40*rng.Float64(), rng.ExpFloat64())
	}
	for _, v := range x {
		x = append(x, -v)
	}
	return x
}

// ulps counts the float64s between two values. NaN is near only to NaN.
func ulps(a, b float64) uint64 {
	switch {
	case math.IsNaN(a) && math.IsNaN(b):
		return 0
	case math.IsNaN(a) || math.IsNaN(b) || math.IsInf(a, 0) != math.IsInf(b, 0):
		return math.MaxUint64
	}
	x, y := math.Float64bits(a), math.Float64bits(b)
	return max(x, y) - min(x, y)
}

func TestElementwiseMatchesTwin(t *testing.T) {
	x := arguments()
	got, want := make([]float64, len(x)), make([]float64, len(x))
	for _, f := range functions {
		f.vector(got, x)
		f.twin.applyGo(want, x)
		for i, v := range x {
			if vectorised && f.twin == logarithm && 0 < v && v < 0x1p-1022 {
				// On amd64, math.Log treats a subnormal number as if it were normal.
				want[i] = math.Log(v*0x1p100) - 100*math.Ln2
			}
			if ulps(got[i], want[i]) > 4 {
				t.Fatalf("%s(%g) = %g, want %g", f.name, v, got[i], want[i])
			}
		}
	}
}

func TestElementwiseKeepsToItsSlice(t *testing.T) {
	const guard = -12345.0
	x := arguments()[:48]
	for _, f := range functions {
		want := make([]float64, len(x))
		f.vector(want, x)
		for start := range 5 {
			for end := start; end <= len(x); end++ {
				for _, inPlace := range []bool{false, true} {
					got, src := slices.Repeat([]float64{guard}, len(x)+8), x[start:end]
					if inPlace {
						copy(got[start:], src)
						src = got[start:end]
					}
					f.vector(got[start:], src)
					for i, v := range got {
						if inside := start <= i && i < end; inside && ulps(v, want[i]) != 0 || !inside && v != guard {
							t.Fatalf("%s on [%d:%d], in place %t: element %d is %g", f.name, start, end, inPlace, i, v)
						}
					}
				}
			}
		}
	}
}

func TestElementwiseRefusesShortDestination(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Exp wrote past the end of dst")
		}
	}()
	Exp(make([]float64, 4, 8), make([]float64, 8))
}

func BenchmarkElementwise(b *testing.B) {
	x, dst := make([]float64, 256), make([]float64, 256)
	for i := range x {
		x[i] = float64(i+1) / 64
	}
	for _, f := range functions {
		timeEach(b, f.name+"/kernel", len(x), func() { f.vector(dst, x) })
		timeEach(b, f.name+"/go", len(x), func() { f.twin.applyGo(dst, x) })
	}
}

// timeEach benchmarks f, which makes count evaluations.
func timeEach(b *testing.B, name string, count int, f func()) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			f()
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/eval")
	})
}

func ExampleExp() {
	x := []float64{0, 1, math.Inf(-1)}
	Exp(x, x)
	fmt.Printf("%.4f\n", x)
	// Output: [1.0000 2.7183 0.0000]
}
