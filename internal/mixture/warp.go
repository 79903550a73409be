package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/unbound"
)

// driverLimit caps, in standard deviations, how far a warp extrapolates.
const driverLimit = 5

// Warp straightens curved ridges and funnels, which no few ellipses can
// follow. Taking the coordinates in some order, it replaces each by its
// residual from a regression on those before, whose mean may be quadratic and
// whose spread may be log-linear. A nil Warp changes nothing.
type Warp []Link

// Link is the regression of one coordinate on the standardised ones before it.
type Link struct {
	Index int
	// Unbound first takes the log or logit of a coordinate that is near a wall.
	Unbound    unbound.Coordinate
	Centre, SD float64 // standardise the coordinate
	LogSD      float64
	Intercept  float64
	Slopes     []float64
	Products   []Term
	Spreads    []Term // of the log spread, with J unused
}

// Term is a coefficient of coordinates I and J, counted in the warp's order.
type Term struct {
	I, J        int
	Coefficient float64
}

// Valid reports whether w, which may have come from a file, is a warp of n coordinates.
func (w Warp) Valid(n int) bool {
	for k, l := range w {
		looksAhead := func(t Term) bool { return min(t.I, t.J) < 0 || max(t.I, t.J) >= k }
		if l.Index < 0 || l.Index >= n || len(l.Slopes) > k || slices.ContainsFunc(l.Products, looksAhead) || slices.ContainsFunc(l.Spreads, looksAhead) {
			return false
		}
	}
	return w == nil || len(w) == n
}

func limited(u float64) float64 {
	// This is quicker than min and max, which must look for NaN.
	if math.Abs(u) > driverLimit {
		return math.Copysign(driverLimit, u)
	}
	return u
}

func (l *Link) predict(u []float64) (mean, logSpread float64) {
	mean = l.Intercept
	for j, v := range u[:len(l.Slopes)] {
		mean += l.Slopes[j] * v
	}
	for _, t := range l.Products {
		mean += t.Coefficient * limited(u[t.I]) * limited(u[t.J])
	}
	for _, t := range l.Spreads {
		logSpread += t.Coefficient * limited(u[t.I])
	}
	return mean, logSpread
}

// Straighten replaces a point by its residuals, and returns the log of the
// factor by which that stretches volumes, apart from LogStretch. It uses
// scratch, which is as long as x.
func (w Warp) Straighten(x, scratch []float64) (logStretch float64) {
	for k := range w {
		l := &w[k]
		mean, logSpread := l.predict(scratch)
		u, logSlope := l.Unbound.Free(x[l.Index])
		logStretch -= logSlope
		scratch[k] = (u - l.Centre) / l.SD
		x[l.Index] = scratch[k] - mean
		if l.Spreads != nil {
			x[l.Index] *= math.Exp(-logSpread)
			logStretch -= logSpread
		}
	}
	return logStretch
}

// Bend undoes Straighten, and returns what Straighten would.
func (w Warp) Bend(y, scratch []float64) (logStretch float64) {
	for k := range w {
		l := &w[k]
		mean, logSpread := l.predict(scratch)
		residual := y[l.Index]
		if l.Spreads != nil {
			residual *= math.Exp(logSpread)
			logStretch -= logSpread
		}
		scratch[k] = mean + residual
		x, logSlope := l.Unbound.Confine(l.Centre + l.SD*scratch[k])
		y[l.Index], logStretch = x, logStretch-logSlope
	}
	return logStretch
}

// LogStretch returns the part of the log stretch that is the same everywhere.
func (w Warp) LogStretch() float64 {
	var sum float64
	for k := range w {
		sum -= w[k].LogSD
	}
	return sum
}

// StraightenAll returns many points straightened, and the whole log stretch at each.
func (w Warp) StraightenAll(columns [][]float64) (straight [][]float64, logStretches []float64) {
	logStretches = make([]float64, len(columns[0]))
	if w == nil {
		return columns, logStretches
	}
	for _, c := range columns {
		straight = append(straight, slices.Clone(c))
	}
	var b Bender
	b.reset(w, logStretches)
	for k := range w {
		l, x := &w[k], straight[w[k].Index]
		l.Unbound.FreeAll(x, logStretches)
		b.predict(l, logStretches)
		kernel.Affine(b.standard[k], -l.Centre/l.SD, []float64{1 / l.SD}, straight[l.Index:])
		b.limit(k)
		if floats.SubTo(x, b.standard[k], b.mean); l.Spreads != nil {
			floats.Div(x, b.spread)
		}
	}
	return straight, logStretches
}

// Bender bends many points at once. It holds scratch space, so each goroutine
// needs its own. The zero Bender is ready for use.
type Bender struct {
	standard, drivers [][]float64
	mean, spread      []float64
}

// Bend bends the first len(logStretches) points in place, and adds the whole
// log stretch at each to logStretches.
func (b *Bender) Bend(w Warp, columns [][]float64, logStretches []float64) {
	if w == nil {
		return
	}
	b.reset(w, logStretches)
	for k := range w {
		l, y := &w[k], columns[w[k].Index][:len(logStretches)]
		if b.predict(l, logStretches); l.Spreads != nil {
			kernel.Mul(y, y, b.spread)
		}
		floats.AddTo(b.standard[k], b.mean, y)
		b.limit(k)
		kernel.Affine(y, l.Centre, []float64{l.SD}, b.standard[k:])
		l.Unbound.ConfineAll(y, logStretches)
	}
}

func (b *Bender) reset(w Warp, logStretches []float64) {
	count := len(logStretches)
	if len(b.standard) != len(w) {
		b.standard, b.drivers = make([][]float64, len(w)), make([][]float64, len(w))
	}
	for k := range w {
		b.standard[k], b.drivers[k] = resize(b.standard[k], count), resize(b.drivers[k], count)
	}
	b.mean, b.spread = resize(b.mean, count), resize(b.spread, count)
	floats.AddConst(w.LogStretch(), logStretches)
}

func (b *Bender) limit(k int) {
	drivers := b.drivers[k]
	for p, u := range b.standard[k][:len(drivers)] {
		drivers[p] = limited(u)
	}
}

// predict sets the mean and the spread of a link, and accounts for the spread's stretch.
func (b *Bender) predict(l *Link, logStretches []float64) {
	mean := b.mean
	kernel.Affine(mean, l.Intercept, l.Slopes, b.standard)
	for _, t := range l.Products {
		u, v := b.drivers[t.I][:len(mean)], b.drivers[t.J][:len(mean)]
		for p := range mean {
			mean[p] += t.Coefficient * u[p] * v[p]
		}
	}
	if l.Spreads == nil {
		return
	}
	clear(b.spread)
	for _, t := range l.Spreads {
		floats.AddScaled(b.spread, t.Coefficient, b.drivers[t.I])
	}
	floats.Sub(logStretches, b.spread)
	kernel.Exp(b.spread, b.spread)
}
