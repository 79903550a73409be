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
	return c.place(u, odds/(1+odds)), math.Log(math.Abs(c.Far-c.Near)) - math.Abs(u) - 2*math.Log1p(odds)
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
	// At the latest point: the odds, dx/du, and d ln|dx/du| / du of each logit.
	odds, slopes, bends []float64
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
	n := len(s.logits)
	s.odds, s.slopes, s.bends = make([]float64, n, (n+vectorLength-1)/vectorLength*vectorLength), make([]float64, n), make([]float64, n)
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
	if copy(x, u); len(s.logits) == 0 {
		return 0
	}
	logJacobian = s.logWidths
	for k, i := range s.logits {
		s.odds[k] = -math.Abs(u[i])
		logJacobian += s.odds[k]
	}
	// Vector code repays its start only on several values.
	if len(s.logits) < vectorLength {
		for k := range s.logits {
			s.odds[k] = math.Exp(s.odds[k])
		}
	} else {
		padded := s.odds[:cap(s.odds)]
		clear(padded[len(s.odds):])
		kernel.Exp(padded, padded)
	}
	// One logarithm serves many factors, none of which exceeds 2.
	const largestProduct = 1e300
	product := 1.0
	for k, i := range s.logits {
		c, total := s.coordinates[i], 1+s.odds[k]
		share := s.odds[k] / total
		s.slopes[k], s.bends[k] = (c.Far-c.Near)*share*(1-share), math.Copysign(1-2*share, -u[i])
		x[i] = c.place(u[i], share)
		if product *= total; product > largestProduct {
			logJacobian, product = logJacobian-2*math.Log(product), 1
		}
	}
	return logJacobian - 2*math.Log(product)
}

// ChainRule turns the gradient of a cost V(x), at the point that was confined
// last, into that of V − ln|dx/du| in u.
func (s *Space) ChainRule(gradient []float64) {
	for k, i := range s.logits {
		gradient[i] = gradient[i]*s.slopes[k] - s.bends[k]
	}
}
