package targets

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Skewed returns targets that span many orders of magnitude or pile up at a wall.
func Skewed() []Target {
	return []Target{LogNormal(3), Gamma(0.1), Gamma(2), Beta(0.1, 0.1), Beta(0.5, 3)}
}

// LogNormal has one parameter, whose log is N(0, sigma²), on [0, 1e9].
func LogNormal(sigma float64) Target {
	return single(fmt.Sprintf("Lognormal(%g)", sigma), 1e9, distuv.LogNormal{Sigma: sigma}.CDF,
		func(x float64) float64 { return math.Log(x) * (1 + math.Log(x)/(2*sigma*sigma)) },
		func(x float64) float64 { return (1 + math.Log(x)/(sigma*sigma)) / x })
}

// Gamma has one parameter, with the given shape and a rate of 1, on [0, 50].
func Gamma(shape float64) Target {
	return single(fmt.Sprintf("Gamma(%g)", shape), 50, distuv.Gamma{Alpha: shape, Beta: 1}.CDF,
		func(x float64) float64 { return x + (1-shape)*math.Log(x) },
		func(x float64) float64 { return 1 + (1-shape)/x })
}

// Beta has one parameter, on [0, 1].
func Beta(a, b float64) Target {
	return single(fmt.Sprintf("Beta(%g, %g)", a, b), 1, distuv.Beta{Alpha: a, Beta: b}.CDF,
		func(x float64) float64 { return (1-a)*math.Log(x) + (1-b)*math.Log1p(-x) },
		func(x float64) float64 { return (1-a)/x - (1-b)/(1-x) })
}

func single(name string, upper float64, cdf, cost, slope func(float64) float64) Target {
	return Target{
		Name: name, Lower: []float64{0}, Upper: []float64{upper},
		Cost:     func(x []float64) float64 { return cost(x[0]) },
		Gradient: func(grad, x []float64) { grad[0] = slope(x[0]) },
		CDF:      func(_ int, x float64) float64 { return cdf(x) },
	}
}

// Product has the parameters of all the parts, which are independent of each
// other. Each part must have a Gradient.
func Product(parts ...Target) Target {
	t := Target{Name: "Product"}
	var first, owner []int // each part's first parameter, and each parameter's part
	for k, p := range parts {
		first = append(first, len(t.Lower))
		t.Lower, t.Upper = append(t.Lower, p.Lower...), append(t.Upper, p.Upper...)
		for range p.Lower {
			owner = append(owner, k)
		}
	}
	own := func(k int, x []float64) []float64 { return x[first[k]:][:len(parts[k].Lower)] }
	t.Cost = func(x []float64) (sum float64) {
		for k, p := range parts {
			sum += p.Cost(own(k, x))
		}
		return sum
	}
	t.Gradient = func(grad, x []float64) {
		for k, p := range parts {
			p.Gradient(own(k, grad), own(k, x))
		}
	}
	t.CDF = func(i int, x float64) float64 { return parts[owner[i]].CDF(i-first[owner[i]], x) }
	return t
}
