package hamiltonian

import (
	"context"
	"math"

	"github.com/darwinlab/darwinlab/internal/leastsq"
)

// Tails is a rising function that gives a standard normal v two tails of any
// weight from normal to exponential, as the log of a scale has:
//
//	f(v) = T₀ + T₁·v + T₂·v(q − v)/2 + T₃·v(q + v)/2      q = √(1 + v²)
//
// The last two terms go as −v² on the left and v² on the right.
type Tails [4]float64

// terms returns the value of each term at v, and its first two derivatives.
func terms(v float64) (values, slopes, bends Tails) {
	q := math.Sqrt(1 + v*v)
	left, right, odd := q-v, q+v, v*(1.5+v*v)/(q*q*q)
	return Tails{1, v, v * left / 2, v * right / 2}, Tails{0, 1, left * left / (2 * q), right * right / (2 * q)}, Tails{0, 0, odd - 1, odd + 1}
}

func (f *Tails) dot(x *Tails) float64 { return f[0]*x[0] + f[1]*x[1] + f[2]*x[2] + f[3]*x[3] }

// at returns f(v), f′(v) and f″(v).
func (f *Tails) at(v float64) (value, slope, bend float64) {
	values, slopes, bends := terms(v)
	return f.dot(&values), f.dot(&slopes), f.dot(&bends)
}

// solve returns the v at which f is t, by Newton's method.
func (f *Tails) solve(t float64) (v float64) {
	const mostSteps, negligible = 100, 1e-9 // The last step squares the error.
	for range mostSteps {
		value, slope, _ := f.at(v)
		step := (t - value) / slope
		if v += step; !(math.Abs(step) > negligible) {
			break
		}
	}
	return v
}

// tailsFit holds draws of a variable t, and the slopes of its cost there. Its
// residuals are v less the cost's slope in v, which is 0 on a standard normal.
type tailsFit struct{ t, slopes []float64 }

// fitTails returns the Tails of least Fisher divergence.
func fitTails(t, slopes []float64) Tails {
	const flattest, iterations = 0.05, 4
	f := Tails{0, 1}
	leastsq.Minimize(context.Background(), tailsFit{t, slopes}, f[:],
		leastsq.Settings{Free: []int{0, 1, 2, 3}, Lower: []float64{math.Inf(-1), flattest, 0, 0}, Iterations: iterations})
	return f
}

func (p tailsFit) residual(f *Tails, r int) (v, residual float64) {
	v = f.solve(p.t[r])
	_, slope, bend := f.at(v)
	return v, v - p.slopes[r]*slope + bend/slope
}

// SumSquares implements leastsq.Problem.
func (p tailsFit) SumSquares(x []float64) (sum float64) {
	for r := range p.t {
		_, residual := p.residual((*Tails)(x), r)
		sum += residual * residual
	}
	return sum
}

// Linearise implements leastsq.Problem.
func (p tailsFit) Linearise(x []float64, add func(float64, []float64)) {
	var fall Tails
	for r, g := range p.slopes {
		f := (*Tails)(x)
		v, residual := p.residual(f, r)
		values, slopes, bends := terms(v)
		slope, bend, qq := f.dot(&slopes), f.dot(&bends), 1+v*v
		third := 1.5 * (f[2] + f[3]) / (qq * qq * math.Sqrt(qq))
		alongV := 1 - g*bend + third/slope - bend*bend/(slope*slope)
		for k := range fall {
			fall[k] = (alongV*values[k]-bends[k]+slopes[k]*bend/slope)/slope + g*slopes[k]
		}
		add(residual, fall[:])
	}
}
