package hamiltonian

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// Funnel is a change of coordinates for a target in which one parameter, the hub,
// moves and widens the others, as a scale does. No linear metric can undo that.
// It is one layer of an autoregressive flow, used as in NeuTra (Hoffman and others 2019):
//
//	t = Tails(Haste·z[Hub])      φ = (1, t, √(1 + t²) − its mean)
//	wᵢ = φ·Shiftsᵢ + exp(φ·Spreadsᵢ)·zᵢ, but w[Hub] = t
//	x = Centre + S·B·H·w
//
// S·B is the metric. H is the reflection under which x[Hub] depends on t alone.
// The Jacobian is exact, so a poor Funnel is slow and not wrong. Every vector in it is padded.
type Funnel struct {
	Hub   int
	Tails Tails
	// Haste makes the hub turn sooner, as far as it is still slower than a normal.
	Haste float64
	// Shifts and Spreads hold one vector for each of φ, with 0 for the hub.
	Shifts, Spreads []float64
	// Low and High bound the t at which the Spreads are taken.
	Low, High float64
	// Totals holds the sum of each vector of Spreads.
	Totals [features]float64
	// Mirror is the unit normal of H.
	Mirror []float64
	Centre []float64
	// Undo has the inverse of B.
	Undo Metric
	// PlainStep is the step that suited the metric alone.
	PlainStep float64
}

const features = 3

// featuresAt returns φ, whose parts are uncorrelated for a standard normal t.
// Each grows no faster than t, so that they stay tame beyond the draws of warm-up.
func featuresAt(t float64) [features]float64 {
	const meanHyperbola = 1.354
	return [...]float64{1, t, math.Sqrt(1+t*t) - meanHyperbola}
}

// bent is what a Funnel works out at one point.
type bent struct {
	t, slope, bend float64 // Tails, and its derivatives
	widths, spare  []float64
	// logJacobian is ln |∂w/∂z|.
	logJacobian float64
}

func newBent(size int) bent {
	return bent{widths: make([]float64, padded(size)), spare: make([]float64, padded(size))}
}

// hubAt returns t, and its first two derivatives.
func (f *Funnel) hubAt(z float64) (t, slope, bend float64) {
	t, slope, bend = f.Tails.at(f.Haste * z)
	return t, f.Haste * slope, f.Haste * f.Haste * bend
}

// place finds all that depends on the hub's z alone. It leaves the shifts in b.spare.
func (f *Funnel) place(b *bent, hub float64) {
	b.t, b.slope, b.bend = f.hubAt(hub)
	phi := featuresAt(b.t)
	kernel.Combine(b.spare, phi[:], f.Shifts)
	if !f.within(b.t) {
		phi = f.boundedFeatures(b.t)
	}
	kernel.Combine(b.widths, phi[:], f.Spreads)
	kernel.Exp(b.widths, b.widths)
	b.logJacobian = f.logJacobian(phi, b.slope)
}

func (f *Funnel) within(t float64) bool { return f.Low <= t && t <= f.High }

func (f *Funnel) boundedFeatures(t float64) [features]float64 {
	return featuresAt(min(max(t, f.Low), f.High))
}

func (f *Funnel) logJacobian(phi [features]float64, slope float64) float64 {
	return f.Totals[0] + f.Totals[1]*phi[1] + f.Totals[2]*phi[2] + math.Log(slope)
}

// reflect replaces v by H·v.
func (f *Funnel) reflect(v []float64) { floats.AddScaled(v, -2*kernel.Dot(v, f.Mirror), f.Mirror) }

// open stores H·w in dst, for a given z.
func (f *Funnel) open(b *bent, dst, z []float64) {
	f.place(b, z[f.Hub])
	kernel.MulAdd(dst, b.widths, z, b.spare)
	dst[f.Hub] = b.t
	f.reflect(dst)
}

// close undoes open, in place.
func (f *Funnel) close(b *bent, v []float64) {
	f.reflect(v)
	hub := f.Tails.solve(v[f.Hub]) / f.Haste
	f.place(b, hub)
	floats.Sub(v, b.spare)
	floats.Div(v, b.widths)
	v[f.Hub] = hub
}

// pull turns the gradient of a cost in H·w into that of the cost less logJacobian in z.
// b comes from open or close at z.
func (f *Funnel) pull(b *bent, gradient, z []float64) {
	var byFeature, bySpread [features - 1]float64
	f.reflect(gradient)
	kernel.Dots(byFeature[:], gradient, f.Shifts[len(z):])
	if kernel.Mul(gradient, gradient, b.widths); f.within(b.t) {
		kernel.Dots(bySpread[:], kernel.Mul(b.spare, gradient, z), f.Spreads[len(z):])
		for k, v := range bySpread {
			byFeature[k] += v - f.Totals[k+1]
		}
	}
	inT := gradient[f.Hub] + byFeature[0] + byFeature[1]*b.t/math.Sqrt(1+b.t*b.t)
	gradient[f.Hub] = inT*b.slope - b.bend/b.slope
}

// locate stores in z the coordinates of a point x, which is not padded.
func (f *Funnel) locate(b *bent, z, x []float64, m *Metric, s *scratch) {
	clear(b.spare)
	for i, v := range x {
		b.spare[i] = (v - f.Centre[i]) / m.Scale[i]
	}
	f.Undo.stretch(z, b.spare, s)
	f.close(b, z)
}

// fits reports whether the vectors have the lengths for n coordinates.
func (f *Funnel) fits(n int) bool {
	stride := padded(n)
	return 0 <= f.Hub && f.Hub < n && f.Undo.fits(n) &&
		slices.Equal([]int{len(f.Shifts), len(f.Spreads), len(f.Mirror), len(f.Centre)}, []int{features * stride, features * stride, stride, stride})
}
