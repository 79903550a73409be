package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// applyTo returns f at each of xs, in every back end's narrowest code.
func applyTo(f func(*Kernel, Value) Value, xs []float64) map[Backend][]float64 {
	k, results := new(Kernel), map[Backend][]float64{}
	k.Store(Address{Frame, 0}, f(k, k.Load(Address{Frame, 0})))
	for _, b := range Backends() {
		code := Assemble(b, b.Lanes()[0], 1, []*Kernel{k})
		m := Memory{Frame: Aligned(code.FrameLen)}
		for _, x := range xs {
			m.Frame[0] = x
			code.Run(0, 1, &m)
			results[b] = append(results[b], m.Frame[0])
		}
	}
	return results
}

func TestElementaryFunctionsMatchPackageMath(t *testing.T) {
	xs := []float64{0, 1, -1, 0.75, 1.5, 700, -700, -745, 800, -800, 699.9, -699.9, -708.5, -720, 709, 1e-300, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		xs = append(xs, rng.NormFloat64()*math.Exp(3*rng.NormFloat64()-1))
	}
	periodic := func(f func(float64) float64) func(float64) float64 {
		return func(x float64) float64 {
			if math.Abs(x) >= 0x1p40 {
				return math.NaN()
			}
			return f(x)
		}
	}
	for name, c := range map[string]struct {
		got  func(*Kernel, Value) Value
		want func(float64) float64
	}{
		"exp":        {(*Kernel).Exp, math.Exp},
		"log":        {(*Kernel).Log, math.Log},
		"log1p":      {(*Kernel).Log1p, math.Log1p},
		"log1pDecay": {(*Kernel).Log1pDecay, func(x float64) float64 { return math.Log1p(math.Exp(-math.Abs(x))) }},
		"logistic":   {(*Kernel).Logistic, func(x float64) float64 { return math.Exp(min(x, 0)) / (1 + math.Exp(-math.Abs(x))) }},
		"tanh":       {(*Kernel).Tanh, math.Tanh},
		"sin":        {(*Kernel).Sin, periodic(math.Sin)},
		"cos":        {(*Kernel).Cos, periodic(math.Cos)},
		"1.5 to the": {func(k *Kernel, x Value) Value { return k.Pow(k.Const(1.5), k.Tanh(x)) }, func(x float64) float64 { return math.Pow(1.5, math.Tanh(x)) }},
	} {
		results := applyTo(c.got, xs)
		for b, values := range results {
			for i, got := range values {
				// Both sides err by a few units in the last place.
				want := c.want(xs[i])
				if got != want && !(math.Abs(got-want) <= 1e-15*math.Abs(want)+5e-324) && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("%v: %s %v is %v, want %v", b, name, xs[i], got, want)
				}
				if twin := results[PureGo][i]; got != twin && !math.IsNaN(twin) {
					t.Errorf("%v: %s %v is %v, but %v in pure Go", b, name, xs[i], got, twin)
				}
			}
		}
	}
}

// The interpreter has its own exp and log, which treat ordinary and extreme lanes apart.
func TestMixedLanesGiveTheBitsOfThePrimitives(t *testing.T) {
	xs := []float64{0, 0.3, -1, 5e-324, 1e-310, 0x1p-1022, math.MaxFloat64, 709.7, 709.9, -745.1, -745.2, -710, 1e9, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, f := range []func(*Kernel, Value) Value{(*Kernel).Exp, (*Kernel).Log, (*Kernel).Tanh} {
		k := new(Kernel)
		k.Store(Address{Frame, 0}, f(k, k.Load(Address{Frame, 0})))
		code := Assemble(PureGo, len(xs), 1, []*Kernel{k})
		m := Memory{Frame: Aligned(code.FrameLen)}
		copy(m.Frame, xs)
		code.Run(0, 1, &m)
		for b, alone := range applyTo(f, xs) {
			for i, want := range alone {
				if got := m.Frame[i]; got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("%v gives %v in a vector, and %v on %v", xs[i], got, want, b)
				}
			}
		}
	}
}
