// Package unbound maps parameters that lie between walls to the whole line. A
// density that piles up at a wall, or spans many orders of magnitude beside
// one, is an ordinary bump in the new coordinate.
package unbound

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// leastGap keeps the log of a distance finite on the wall itself.
const leastGap = 1e-300

// vectorLength is the number of values that kernel takes at a time.
const vectorLength = 4

// Coordinate is the change from a parameter x to the logit
//
//	u = ln(|x − Near| / |Far − x|),
//
// or to the log u = ln|x − Near| if Far is infinite, on the side of its sign.
// The zero Coordinate is the identity.
type Coordinate struct{ Near, Far float64 }

// IsIdentity reports whether u is x.
func (c Coordinate) IsIdentity() bool { return c.Near == c.Far }

// IsLog reports whether u is the log of the distance from Near.
func (c Coordinate) IsLog() bool { return math.IsInf(c.Far, 0) }

// Side is 1 if x lies above Near, and −1 if it lies below.
func (c Coordinate) Side() float64 { return math.Copysign(1, c.Far-c.Near) }

// Free returns u for a given x, and ln|dx/du|.
func (c Coordinate) Free(x float64) (u, logSlope float64) {
	if c.IsIdentity() {
		return x, 0
	}
	near := math.Log(max(c.Side()*(x-c.Near), leastGap))
	if c.IsLog() {
		return near, near
	}
	far := math.Log(max(c.Side()*(c.Far-x), leastGap))
	return near - far, near + far - math.Log(math.Abs(c.Far-c.Near))
}

// Confine undoes Free.
func (c Coordinate) Confine(u float64) (x, logSlope float64) {
	switch {
	case c.IsIdentity():
		return u, 0
	case c.IsLog():
		return c.Near + c.Side()*math.Exp(u), u
	}
	odds := math.Exp(-math.Abs(u))
	return c.place(u, odds/(1+odds)), math.Log(math.Abs(c.Far-c.Near)) - math.Abs(u) - 2*math.Log(1+odds)
}

// FreeAll replaces each x by its u, and subtracts ln|dx/du| from its log density.
func (c Coordinate) FreeAll(x, logDensities []float64) {
	switch {
	case c.IsLog():
		side := c.Side()
		for k, v := range x {
			x[k] = max(side*(v-c.Near), leastGap)
		}
		kernel.Log(x, x)
		floats.Sub(logDensities, x)
	case !c.IsIdentity():
		applyAll(c.Free, x, logDensities)
	}
}

// ConfineAll replaces each u by its x, and subtracts ln|dx/du| from its log density.
func (c Coordinate) ConfineAll(u, logDensities []float64) {
	switch {
	case c.IsLog():
		floats.Sub(logDensities, u)
		kernel.Exp(u, u)
		floats.Scale(c.Side(), u)
		floats.AddConst(c.Near, u)
	case !c.IsIdentity():
		applyAll(c.Confine, u, logDensities)
	}
}

func applyAll(change func(float64) (float64, float64), values, logDensities []float64) {
	for k, v := range values {
		changed, logSlope := change(v)
		values[k], logDensities[k] = changed, logDensities[k]-logSlope
	}
}

// place measures a share of the interval from the wall that u is closer to, so
// that x keeps its digits at both.
func (c Coordinate) place(u, share float64) float64 {
	if u > 0 {
		return c.Far - (c.Far-c.Near)*share
	}
	return c.Near + (c.Far-c.Near)*share
}

// Space changes whole points, each of whose coordinates is a logit or the
// identity. It holds scratch space, so each goroutine needs its own.
type Space struct {
	coordinates []Coordinate
	logits      []int
	logWidths   float64
	// At the latest points: the odds, dx/du, and d ln|dx/du| / du of each logit.
	odds, slopes, bends []float64
	products            []float64
}

// NewSpace returns the space of the given coordinates.
func NewSpace(coordinates []Coordinate) *Space {
	s := &Space{coordinates: coordinates}
	for i, c := range coordinates {
		if !c.IsIdentity() {
			s.logits = append(s.logits, i)
			s.logWidths += math.Log(math.Abs(c.Far - c.Near))
		}
	}
	return s
}

// Free stores in u the coordinates of x, and returns the log of the Jacobian |dx/du|.
func (s *Space) Free(u, x []float64) (logJacobian float64) {
	copy(u, x)
	for _, i := range s.logits {
		var logSlope float64
		u[i], logSlope = s.coordinates[i].Free(x[i])
		logJacobian += logSlope
	}
	return logJacobian
}

// Confine undoes Free.
func (s *Space) Confine(x, u []float64) (logJacobian float64) {
	// Vector code repays its start only on several values.
	if len(s.logits) < vectorLength {
		copy(x, u)
		for _, i := range s.logits {
			var logSlope float64
			x[i], logSlope = s.coordinates[i].Confine(u[i])
			logJacobian += logSlope
		}
		return logJacobian
	}
	var found [1]float64
	s.ConfineEach(found[:], [][]float64{x}, [][]float64{u})
	return found[0]
}

// ConfineEach is Confine for several points, which share its vector code.
func (s *Space) ConfineEach(logJacobians []float64, xs, us [][]float64) {
	for p, u := range us {
		copy(xs[p], u)
		logJacobians[p] = s.logWidths
	}
	n := len(s.logits)
	if n == 0 {
		return
	}
	if len(s.slopes) < n*len(us) {
		whole := func(count int) []float64 { return make([]float64, count+vectorLength) }
		s.odds, s.products, s.slopes, s.bends = whole(n*len(us)), whole(len(us)), make([]float64, n*len(us)), make([]float64, n*len(us))
	}
	for p, u := range us {
		odds, sum := s.odds[p*n:][:n], 0.0
		for k, i := range s.logits {
			odds[k] = -math.Abs(u[i])
			sum += odds[k]
		}
		logJacobians[p] += sum
	}
	odds := padded(s.odds, n*len(us))
	kernel.Exp(odds, odds)
	// One logarithm serves many factors, none of which exceeds 2.
	const largestProduct = 1e300
	for p, u := range us {
		x, odds, slopes, bends, product := xs[p], odds[p*n:][:n], s.slopes[p*n:][:n], s.bends[p*n:][:n], 1.0
		for k, i := range s.logits {
			c, total := s.coordinates[i], 1+odds[k]
			share := odds[k] / total
			slopes[k], bends[k] = (c.Far-c.Near)*share*(1-share), math.Copysign(1-2*share, -u[i])
			x[i] = c.place(u[i], share)
			if product *= total; product > largestProduct {
				logJacobians[p], product = logJacobians[p]-2*math.Log(product), 1
			}
		}
		s.products[p] = product
	}
	logs := padded(s.products, len(us))
	kernel.Log(logs, logs)
	for p := range us {
		logJacobians[p] -= 2 * logs[p]
	}
}

// padded returns the first n values, and ones to fill a vector.
func padded(x []float64, n int) []float64 {
	for ; n%vectorLength != 0; n++ {
		x[n] = 1
	}
	return x[:n]
}

// ChainRule turns the gradient of a cost V(x), at the p-th of the points of the last
// ConfineEach, into that of V − ln|dx/du| in u.
func (s *Space) ChainRule(p int, gradient []float64) {
	slopes, bends := s.slopes[p*len(s.logits):], s.bends[p*len(s.logits):]
	for k, i := range s.logits {
		gradient[i] = gradient[i]*slopes[k] - bends[k]
	}
}
